#include "sql/keyword.h"

enum { FIRST_WORD = KW_ALL, WORD_SIZE = 20, KEY_SIZE = 8 };

typedef struct {
    char text[WORD_SIZE];
    uint8_t role, known, reserved;
} Word;

static const Word words[] = {
#define X(name, text, role, known, reserved) {text, KEYWORD_##role, known, reserved},
    KEYWORD_WORDS(X)
#undef X
};

/* A symbol comes before any that it starts with. */
static const struct {
    const char *text;
    Keyword keyword;
    unsigned known;
} symbols[] = {
    {"::", KW_DOUBLE_COLON, IN_ALL & ~IN_BIGQUERY},
    {"<=>", KW_NULL_SAFE, IN_DATABRICKS},
    {"<=", KW_AT_MOST, IN_ALL},
    {">=", KW_AT_LEAST, IN_ALL},
    {"<>", KW_UNEQUAL, IN_ALL},
    {"!=", KW_UNEQUAL, IN_ALL},
    {"||", KW_CONCAT, IN_ALL},
    {"->", KW_ARROW, IN_ALL},
    {"=>", KW_NAMES, IN_ALL},
    {":=", KW_NAMES, IN_ALL},
    {"==", '=', IN_DUCKDB | IN_DATABRICKS},
    {">>>", KW_SHIFT, IN_DATABRICKS},
    {">>", KW_SHIFT, IN_ALL},
    {"<<", KW_SHIFT, IN_ALL},
    {"**", KW_POWER, IN_DUCKDB},
    {"//", KW_FLOOR_DIVIDE, IN_DUCKDB},
    {"|>", KW_PIPE, IN_BIGQUERY | IN_DATABRICKS},
    {"?::", KW_TRY_COLONS, IN_DATABRICKS},
};

/* A word's first bytes as a number that sorts as they do. Compilers make this one load. */
static inline uint64_t sort_key(const char *text) {
    const unsigned char *bytes = (const unsigned char *)text;
    return (uint64_t)bytes[0] << 56 | (uint64_t)bytes[1] << 48 | (uint64_t)bytes[2] << 40 |
           (uint64_t)bytes[3] << 32 | (uint64_t)bytes[4] << 24 | (uint64_t)bytes[5] << 16 |
           (uint64_t)bytes[6] << 8 | bytes[7];
}

Keyword keyword_find_word(const Dialect *dialect, Str word) {
    if (word.len < 2 || word.len >= WORD_SIZE)
        return KW_NONE;
    uint64_t key = 0;
    size_t key_len = word.len < KEY_SIZE ? word.len : KEY_SIZE;
    for (size_t i = 0; i < key_len; i++)
        key = key << 8 | (unsigned char)ascii_lower(word.ptr[i]);
    key <<= 8 * (KEY_SIZE - key_len);

    /* A binary search for the last word with no greater key, in a form that needs no branches. */
    const Word *found = words;
    for (size_t count = COUNTOF(words); count > 1; count -= count / 2)
        found += sort_key(found[count / 2].text) <= key ? count / 2 : 0;
    /* The first word is short, so a run of long words that share a key ends before it. */
    for (; sort_key(found->text) == key; found--) {
        if (word.len < KEY_SIZE || str_eq_nocase(word, str_from(found->text)))
            return dialect_in(dialect, found->known) ? FIRST_WORD + (Keyword)(found - words) : 0;
    }
    return KW_NONE;
}

Keyword keyword_find_symbol(const Dialect *dialect, Str text, size_t *len) {
    for (size_t i = 0; text.len > 1 && i < COUNTOF(symbols); i++) {
        const char *symbol = symbols[i].text;
        if (symbol[0] != text.ptr[0] || symbol[1] != text.ptr[1])
            continue;
        if (dialect_in(dialect, symbols[i].known) && str_starts_with(text, str_from(symbol))) {
            *len = strlen(symbol);
            return symbols[i].keyword;
        }
    }
    *len = 1;
    return (Keyword)text.ptr[0];
}

const char *keyword_text(Keyword keyword) {
    return keyword >= FIRST_WORD ? words[keyword - FIRST_WORD].text : NULL;
}

KeywordRole keyword_role(Keyword keyword) {
    return keyword >= FIRST_WORD ? (KeywordRole)words[keyword - FIRST_WORD].role : KEYWORD_PLAIN;
}

bool keyword_is_reserved(const Dialect *dialect, Keyword keyword) {
    return keyword >= FIRST_WORD && dialect_in(dialect, words[keyword - FIRST_WORD].reserved);
}
