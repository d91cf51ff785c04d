/* token_text.c - what tokens spell: their normalised text, and the values of quoted ones. */
#include "base/buf.h"
#include "sql/token.h"

/* Whether the word may be a table's name, a key in JSON or the name of a struct's field. */
static bool case_may_show(const Dialect *dialect, Keyword before, const Token *word) {
    Keyword after = word[1].keyword;
    if (before == '.')
        return true;
    if (keyword_is_reserved(dialect, word->keyword))
        return false;
    bool dashed = dialect_in(dialect, HAS_DASHED_TABLE_NAMES) && (before == '-' || after == '-');
    return dashed || before == KW_AS || after == '.' || after == ':' || after == KW_NAMES;
}

Str token_normalise(Arena *out, const Dialect *dialect, Str text, const Token *first,
                    const Token *end) {
    if (first >= end)
        return (Str){0};
    char *result =
        arena_alloc_raw(out, end[-1].at + end[-1].len - first->at + (size_t)(end - first));
    char *next = result;
    Keyword before = KW_NONE;
    bool in_path = false; /* the steps of a variant path keep their case */
    for (const Token *token = first; token < end; before = token++->keyword) {
        bool folds = token->kind == TOKEN_WORD && !token->is_lower;
        if (folds && dialect_in(dialect, HAS_VARIANT_PATHS))
            folds = before != ':' && !(before == '.' && in_path);
        if (folds && dialect_in(dialect, HAS_CASE_IN_DATA))
            folds = !case_may_show(dialect, before, token);
        if (token->keyword != '.')
            in_path = before == ':' || (before == '.' && in_path) || token->keyword == ']' ||
                      token->keyword == ')';
        const char *source = text.ptr + token->at;
        for (size_t i = 0, len = token->len; i < len; i++)
            *next++ = (char)(folds ? ascii_lower(source[i]) : source[i]);
        *next++ = ' ';
    }
    return (Str){result, (size_t)(next - result) - 1};
}

Hash token_hash_text(Arena *scratch, const Dialect *dialect, Str text) {
    if (text.len > TOKEN_MAX_TEXT)
        return hash_str(text);
    TokenVec tokens = token_scan(scratch, dialect, text);
    const Token *end = &vec_last(&tokens);
    while (end > tokens.items && end[-1].keyword == ';')
        end--;
    return hash_str(token_normalise(scratch, dialect, text, tokens.items, end));
}

/* The value of exactly `count` digits at the start of `text`, or -1. */
static int32_t read_digits(Str text, size_t count, int32_t base) {
    static const char digits[] = "0123456789abcdef";
    int32_t value = 0;
    for (size_t i = 0; i < count; i++) {
        const char *digit =
            i < text.len ? memchr(digits, ascii_lower(text.ptr[i]), (size_t)base) : NULL;
        if (!digit)
            return -1;
        value = value * base + (int32_t)(digit - digits);
    }
    return value;
}

/* Decodes \ooo, \xhh or \uhhhh and returns its length without the backslash, or 0. Dialects
 * disagree on short forms, on surrogates, and on whether \xff is a byte or a character. */
static size_t add_numeric_escape(Buf *value, Str escape) {
    char kind = escape.ptr[0];
    Str digits = str_slice(escape, 1, escape.len);
    int32_t code = read_digits(escape, 3, 8);
    if (kind == 'x' || kind == 'u')
        code = read_digits(digits, kind == 'x' ? 2 : 4, 16);
    if (code < 0 || (code >= 0x80 && kind != 'u') || (code >= 0xD800 && code < 0xE000))
        return 0;
    if (code >= 0x800) {
        buf_add_char(value, (char)(0xE0 | code >> 12));
        buf_add_char(value, (char)(0x80 | (code >> 6 & 0x3F)));
    } else if (code >= 0x80) {
        buf_add_char(value, (char)(0xC0 | code >> 6));
    }
    buf_add_char(value, (char)(code >= 0x80 ? 0x80 | (code & 0x3F) : code));
    return kind == 'u' ? 5 : 3;
}

/* Decodes what follows a backslash and returns its length, or 0 if its meaning is in doubt. */
static size_t add_escape(Buf *value, const Grammar *grammar, Str escape) {
    static const char letters[] = "abfnrtv";
    static const char controls[] = "\a\b\f\n\r\t\v";
    if (escape.len == 0 || escape.ptr[0] == '\0')
        return 0;
    char c = escape.ptr[0];
    bool known = strchr(grammar->escapes, c) != NULL;
    const char *letter = strchr(letters, c);
    if (known && letter) {
        buf_add_char(value, controls[letter - letters]);
        return 1;
    }
    if (known || ascii_is_digit(c))
        return add_numeric_escape(value, escape);
    if (letter || strchr("xXuUZ\r\n", c))
        return 0;
    if (strchr(grammar->kept_escapes, c))
        buf_add_char(value, '\\');
    buf_add_char(value, c);
    return 1;
}

static TokenString decode(Arena *out, const Dialect *dialect, Str body, char quote,
                          bool backslashes) {
    bool doubles = dialect_in(dialect, HAS_DOUBLED_QUOTES) && memchr(body.ptr, quote, body.len);
    if (!doubles && !(backslashes && memchr(body.ptr, '\\', body.len)))
        return (TokenString){.value = body, .sure = true};
    const Grammar *grammar = grammar_of(dialect);
    Buf value = {out};
    bool sure = true;
    for (size_t i = 0; i < body.len; i++) {
        char c = body.ptr[i];
        if (c == '\\' && backslashes) {
            size_t len = add_escape(&value, grammar, str_slice(body, i + 1, body.len));
            i += len;
            if (len > 0)
                continue;
            sure = false;
        } else if (c == quote && doubles) {
            sure &= !dialect_in(dialect, HAS_UNSETTLED_DOUBLED_QUOTES);
            i++;
        }
        buf_add_char(&value, c);
    }
    return (TokenString){.value = buf_str(&value), .sure = sure};
}

Str token_decode_name(Arena *out, const Dialect *dialect, Str source) {
    Str body = {source.ptr + 1, source.len - 2};
    bool backslashes = dialect_in(dialect, HAS_BACKSLASH_IN_ALL_QUOTES);
    return decode(out, dialect, body, source.ptr[0], backslashes).value;
}

TokenString token_decode_string(Arena *out, const Dialect *dialect, Str source) {
    if (source.ptr[0] == '$') {
        size_t tag_len = str_find_char(str_slice(source, 1, source.len), '$') + 2;
        return (TokenString){str_slice(source, tag_len, source.len - tag_len), .sure = true};
    }
    bool backslashes = dialect_in(dialect, HAS_BACKSLASH_ESCAPES);
    bool sure = true;
    char prefix = 0;
    for (; source.ptr[0] != '\'' && source.ptr[0] != '"'; source.ptr++, source.len--) {
        char letter = ascii_lower(source.ptr[0]);
        if (letter == 'e' || letter == 'r')
            backslashes = letter == 'e';
        else if (letter == 'u' || letter == '&')
            sure = false;
        else
            prefix = letter;
    }
    char quote = source.ptr[0];
    bool triple = dialect_in(dialect, HAS_TRIPLE_QUOTES) && source.len >= 6 &&
                  source.ptr[1] == quote && source.ptr[2] == quote;
    size_t quotes = triple ? 3 : 1;
    Str body = {source.ptr + quotes, source.len - 2 * quotes};
    TokenString result = decode(out, dialect, body, quote, backslashes);
    result.prefix = prefix;
    result.sure &= sure;
    return result;
}
