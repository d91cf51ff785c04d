#include "sql/keyword.h"

#include "base/pool.h"

enum { FIRST_WORD = KW_ALL, WORD_SIZE = 20, SLOT_COUNT = 2048 };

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

struct KeywordIndex {
    Once built;
    Keyword slots[SLOT_COUNT]; /* open addressing */
};

/* The low five bits of a letter are the same in either case. */
static size_t first_slot(Str word) {
    size_t first = word.ptr[0] & 31, last = word.ptr[word.len - 1] & 31;
    return (first * 32 + last + word.len * 521) % SLOT_COUNT;
}

static void add_word(KeywordIndex *index, Keyword keyword) {
    size_t slot = first_slot(str_from(keyword_text(keyword)));
    while (index->slots[slot])
        slot = (slot + 1) % SLOT_COUNT;
    index->slots[slot] = keyword;
}

const KeywordIndex *keyword_index(const Dialect *dialect) {
    static KeywordIndex indexes[DIALECT_COUNT];
    KeywordIndex *index = &indexes[dialect_position(dialect)];
    if (once_begin(&index->built)) {
        for (size_t i = 0; i < COUNTOF(words); i++)
            if (dialect_in(dialect, words[i].known))
                add_word(index, (Keyword)(FIRST_WORD + i));
        once_end(&index->built);
    }
    return index;
}

static bool is_spelled(Keyword keyword, Str word) {
    const char *text = words[keyword - FIRST_WORD].text;
    size_t same = 0;
    while (same < word.len && ascii_lower(word.ptr[same]) == text[same])
        same++;
    return same == word.len && text[same] == '\0';
}

Keyword keyword_find_word(const KeywordIndex *index, Str word) {
    size_t slot = first_slot(word);
    while (index->slots[slot] && !is_spelled(index->slots[slot], word))
        slot = (slot + 1) % SLOT_COUNT;
    return index->slots[slot];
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
