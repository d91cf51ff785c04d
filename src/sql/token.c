#include "sql/token.h"

typedef struct {
    const Dialect *dialect;
    const KeywordIndex *keywords;
    const char *start, *end;
    const char *plain_signs_end; /* a run of + and - up to here is known to be single symbols */
    Token token;                 /* the one being read */
} Lexer;

enum {
    SPACE = 1 << 0,
    SMALL = 1 << 1, /* a-z and _ */
    CAPITAL = 1 << 2,
    DIGIT = 1 << 3,  /* and $, which also cannot start a word */
    SINGLE = 1 << 4, /* a symbol that is never part of a longer token */
    SIGN = 1 << 5,   /* one that is a token wherever a space follows */
    IN_WORD = SMALL | CAPITAL | DIGIT,
};

static unsigned class_of(char c) {
    enum { S = SPACE, L = SMALL, U = CAPITAL, D = DIGIT, P = SINGLE, O = SIGN };
    static const uint8_t classes[UINT8_MAX + 1] = {
        0, 0, 0, 0, 0, 0, 0, 0, 0, S, S, S, S, S, 0, 0, /* tab to carriage return */
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, /* other controls */
        S, 0, 0, 0, D, 0, 0, 0, P, P, O, O, P, O, 0, O, /* space to slash */
        D, D, D, D, D, D, D, D, D, D, 0, 0, O, O, O, 0, /* 0 to ? */
        0, U, U, U, U, U, U, U, U, U, U, U, U, U, U, U, /* @ to O */
        U, U, U, U, U, U, U, U, U, U, U, 0, 0, 0, 0, L, /* P to _ */
        0, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, /* ` to o */
        L, L, L, L, L, L, L, L, L, L, L, 0, 0, 0, 0, 0, /* p to delete */
    };
    return classes[(unsigned char)c];
}

/* The byte at `at`, or 0 past the end. */
static inline char peek(const Lexer *lexer, const char *at) {
    return (char)(at < lexer->end ? *at : '\0');
}

static inline bool is_one_of(char c, const char *set) {
    return c != '\0' && strchr(set, c) != NULL;
}

static inline bool is_ascii_word(char c) {
    return class_of(c) & IN_WORD;
}

static inline bool is_wide(char c) {
    return (unsigned char)c >= 0x80;
}

static inline bool starts_word(char c) {
    return (class_of(c) & (SMALL | CAPITAL)) || is_wide(c);
}

/* The length of the no-break or other wide space at `at`, or 0. */
static size_t wide_space_len(const Lexer *lexer, const char *at) {
    Str rest = {at, (size_t)(lexer->end - at)};
    if (str_starts_with(rest, STR("\xEF\xBB\xBF"))) /* a byte order mark */
        return 3;
    if (!dialect_in(lexer->dialect, HAS_UNICODE_SPACES))
        return 0;
    if (str_starts_with(rest, STR(TOKEN_NO_BREAK_SPACE)))
        return 2;
    if (rest.len > 2 && str_starts_with(rest, STR("\xE2\x80")))
        return (unsigned char)at[2] <= 0x8A || at[2] == '\xAF' ? 3 : 0;
    bool is_space =
        str_starts_with(rest, STR("\xE2\x81\x9F")) || str_starts_with(rest, STR("\xE3\x80\x80"));
    return is_space ? 3 : 0;
}

static const char *skip_line(const Lexer *lexer, const char *at) {
    bool continues = dialect_in(lexer->dialect, HAS_CONTINUED_COMMENTS);
    for (; at < lexer->end && *at != '\n' && *at != '\r'; at++) {
        if (continues && *at == '\\' && peek(lexer, at + 1) == '\n')
            at++;
    }
    return at;
}

/* NULL if the comment is never closed. */
static const char *skip_block_comment(const Lexer *lexer, const char *at) {
    bool nests = dialect_in(lexer->dialect, HAS_NESTED_COMMENTS);
    size_t depth = 1;
    for (at += 2; at + 1 < lexer->end; at++) {
        if (at[0] == '*' && at[1] == '/') {
            if (--depth == 0)
                return at + 2;
            at++;
        } else if (nests && at[0] == '/' && at[1] == '*') {
            depth++;
            at++;
        }
    }
    return NULL;
}

/* The end of the comment or wide space at `at`. It stays at anything else, and at a comment that is
 * never closed. */
static const char *skip_comment(const Lexer *lexer, const char *at) {
    char c = *at, next = peek(lexer, at + 1);
    if ((c == '-' && next == '-') || (c == '#' && dialect_in(lexer->dialect, HAS_HASH_COMMENTS)) ||
        (c == '/' && next == '/' && dialect_in(lexer->dialect, HAS_SLASH_COMMENTS)))
        return skip_line(lexer, at);
    if (c == '/' && next == '*') {
        const char *after = skip_block_comment(lexer, at);
        return after ? after : at;
    }
    return is_wide(c) ? at + wide_space_len(lexer, at) : at;
}

static const char *skip_word(const Lexer *lexer, const char *at) {
    const char *end = lexer->end;
    while (at < end && (is_ascii_word(*at) || (is_wide(*at) && !wide_space_len(lexer, at))))
        at++;
    return at;
}

/* The readers below take a token's first byte, set its kind and return its end. */

static const char *finish(Lexer *lexer, TokenKind kind, const char *end) {
    lexer->token.kind = kind;
    return end;
}

static const char *read_quoted(Lexer *lexer, const char *at, TokenKind kind, bool backslashes) {
    char quote = *at;
    bool triple = kind == TOKEN_STRING && dialect_in(lexer->dialect, HAS_TRIPLE_QUOTES) &&
                  peek(lexer, at + 1) == quote && peek(lexer, at + 2) == quote;
    bool doubles = dialect_in(lexer->dialect, HAS_DOUBLED_QUOTES);
    backslashes |= dialect_in(lexer->dialect, HAS_BACKSLASH_IN_ALL_QUOTES);
    for (at += triple ? 3 : 1; at < lexer->end; at++) {
        if (*at != quote) {
            at += *at == '\\' && backslashes && at + 1 < lexer->end;
        } else if (triple) {
            if (peek(lexer, at + 1) == quote && peek(lexer, at + 2) == quote)
                return finish(lexer, kind, at + 3);
        } else if (doubles && peek(lexer, at + 1) == quote) {
            at++;
        } else {
            return finish(lexer, kind, at + 1);
        }
    }
    return finish(lexer, TOKEN_INVALID, lexer->end);
}

static bool opens_string(const Lexer *lexer, char c) {
    return c == '\'' || (c == '"' && dialect_in(lexer->dialect, HAS_DOUBLE_QUOTED_STRINGS));
}

/* NULL if `word` is no prefix of a string, as in e'..', rb'..' and u&'..'. */
static const char *read_prefixed_string(Lexer *lexer, Str word) {
    const char *quote = word.ptr + word.len;
    char first = ascii_lower(word.ptr[0]);
    char last = ascii_lower(quote[-1]);
    if (first == 'u' && peek(lexer, quote++) != '&')
        return NULL;
    if (!opens_string(lexer, peek(lexer, quote)))
        return NULL;
    const char *prefixes = grammar_of(lexer->dialect)->string_prefixes;
    bool raw = first == 'r' || last == 'r';
    if (!is_one_of(first, prefixes) || !is_one_of(last, prefixes))
        return NULL;
    if (word.len == 2 && !(raw && (first == 'b' || last == 'b')))
        return NULL;
    bool backslashes = first == 'e' || (!raw && dialect_in(lexer->dialect, HAS_BACKSLASH_ESCAPES));
    return read_quoted(lexer, quote, TOKEN_STRING, backslashes);
}

static const char *read_word(Lexer *lexer, const char *at) {
    const char *end = skip_word(lexer, at);
    Str word = {at, (size_t)(end - at)};
    /* Where it is no space it is part of the name, which nobody means. */
    if (!dialect_in(lexer->dialect, HAS_UNICODE_SPACES) &&
        str_find(word, STR(TOKEN_NO_BREAK_SPACE)) != STR_NOT_FOUND)
        return finish(lexer, TOKEN_INVALID, end);
    char next = peek(lexer, end);
    bool may_be_prefix = word.len <= 2 && (next == '&' || opens_string(lexer, next));
    const char *string_end = may_be_prefix ? read_prefixed_string(lexer, word) : NULL;
    if (string_end)
        return string_end;
    lexer->token.keyword = keyword_find_word(lexer->keywords, word);
    return finish(lexer, TOKEN_WORD, end);
}

static const char *skip_digits(const Lexer *lexer, const char *at) {
    bool separators = dialect_in(lexer->dialect, HAS_DIGIT_SEPARATORS);
    while (ascii_is_digit(peek(lexer, at))) {
        at++;
        at += separators && peek(lexer, at) == '_' && ascii_is_digit(peek(lexer, at + 1));
    }
    return at;
}

static const char *read_number(Lexer *lexer, const char *start) {
    if (*start == '0' && is_one_of(peek(lexer, start + 1), "xXoObB") &&
        dialect_in(lexer->dialect, HAS_RADIX_NUMBERS))
        return finish(lexer, TOKEN_NUMBER, skip_word(lexer, start));
    const char *at = skip_digits(lexer, start);
    bool has_point = peek(lexer, at) == '.';
    if (has_point)
        at = skip_digits(lexer, at + 1);
    if (ascii_lower(peek(lexer, at)) == 'e') {
        const char *digits = at + 1 + is_one_of(peek(lexer, at + 1), "+-");
        if (ascii_is_digit(peek(lexer, digits)))
            at = skip_digits(lexer, digits);
    }
    if (!starts_word(peek(lexer, at)) || !dialect_in(lexer->dialect, HAS_NUMBER_SUFFIXES))
        return finish(lexer, TOKEN_NUMBER, at);
    const char *end = skip_word(lexer, at);
    Str suffix = {at, (size_t)(end - at)};
    bool is_number = suffix.len == 0 || str_eq_nocase(suffix, STR("bd")) ||
                     (suffix.len == 1 && is_one_of(ascii_lower(*at), "lsydf"));
    if (is_number)
        return finish(lexer, TOKEN_NUMBER, end);
    return finish(lexer, has_point ? TOKEN_INVALID : TOKEN_WORD, end);
}

/* Ends the token after the next `closer`. */
static const char *read_through(Lexer *lexer, const char *at, Str closer, TokenKind kind) {
    size_t offset = str_find((Str){at, (size_t)(lexer->end - at)}, closer);
    if (offset == STR_NOT_FOUND)
        return finish(lexer, TOKEN_INVALID, lexer->end);
    return finish(lexer, kind, at + offset + closer.len);
}

static const char *read_dollar(Lexer *lexer, const char *start) {
    const char *at = start + 1;
    if (peek(lexer, at) == '{')
        return read_through(lexer, at, STR("}"), TOKEN_PARAMETER);
    bool may_be_tag = !ascii_is_digit(peek(lexer, at));
    while (starts_word(peek(lexer, at)) || ascii_is_digit(peek(lexer, at)))
        at++;
    if (may_be_tag && peek(lexer, at) == '$' && dialect_in(lexer->dialect, HAS_DOLLAR_QUOTES))
        return read_through(lexer, at + 1, (Str){start, (size_t)(at + 1 - start)}, TOKEN_STRING);
    return finish(lexer, at > start + 1 ? TOKEN_PARAMETER : TOKEN_INVALID, at);
}

static const char *read_stage(Lexer *lexer, const char *at) {
    while (at < lexer->end && !ascii_is_space(*at) && !is_one_of(*at, ",();"))
        at++;
    return finish(lexer, TOKEN_PARAMETER, at);
}

/* Postgres takes the longest run of operator characters, but gives back the signs at its end
 * unless it has a character that standard SQL does not use. */
static size_t user_operator_len(Lexer *lexer, const char *start) {
    if (start < lexer->plain_signs_end)
        return 1;
    const char *at = start;
    bool unusual = false;
    for (; is_one_of(peek(lexer, at), "+-*/<>=~!@#%^&|`?"); at++) {
        char next = peek(lexer, at + 1);
        if ((*at == '-' && next == '-') || (*at == '/' && next == '*'))
            break;
        unusual |= !is_one_of(*at, "+-*/<>=");
    }
    lexer->plain_signs_end = at;
    while (!unusual && at > start + 1 && (at[-1] == '+' || at[-1] == '-'))
        at--;
    return (size_t)(at - start);
}

static const char *read_symbol(Lexer *lexer, const char *at) {
    if (*at <= ' ' || *at > '~')
        return finish(lexer, TOKEN_INVALID, at + 1);
    Str text = {at, (size_t)(lexer->end - at)};
    if (str_starts_with(text, STR("/*")))
        return finish(lexer, TOKEN_INVALID, lexer->end);
    size_t run = dialect_in(lexer->dialect, HAS_USER_OPERATORS) ? user_operator_len(lexer, at) : 0;
    if (run > 0)
        text.len = run;
    size_t len = 0;
    Keyword keyword = keyword_find_symbol(lexer->dialect, text, &len);
    if (len < run)
        return finish(lexer, TOKEN_SYMBOL, at + run);
    lexer->token.keyword = keyword;
    return finish(lexer, TOKEN_SYMBOL, at + len);
}

/* The rows after `copy ... from stdin;` are not SQL. */
static bool starts_copy_rows(const Lexer *lexer, const TokenVec *tokens) {
    if (tokens->len < 3 || vec_last(tokens).keyword != ';')
        return false;
    const Token *word = &tokens->items[tokens->len - 2];
    return dialect_in(lexer->dialect, HAS_PSQL_COMMANDS) && word[-1].keyword == KW_FROM &&
           str_eq_nocase((Str){lexer->start + word->at, word->len}, STR("stdin"));
}

static const char *read_token(Lexer *lexer, const char *at) {
    const Dialect *dialect = lexer->dialect;
    char c = *at;
    if (starts_word(c))
        return read_word(lexer, at);
    if (ascii_is_digit(c))
        return read_number(lexer, at);
    switch (c) {
    case '.':
        if (ascii_is_digit(peek(lexer, at + 1)) &&
            (at == lexer->start || !(is_ascii_word(at[-1]) || at[-1] == '`')))
            return read_number(lexer, at);
        /* fall through */
    case '(':
    case ')':
    case ',':
        lexer->token.keyword = (Keyword)c;
        return finish(lexer, TOKEN_SYMBOL, at + 1);
    case '\'':
    case '"':
        if (opens_string(lexer, c))
            return read_quoted(lexer, at, TOKEN_STRING, dialect_in(dialect, HAS_BACKSLASH_ESCAPES));
        return read_quoted(lexer, at, TOKEN_QUOTED, false);
    case '$':
        return read_dollar(lexer, at);
    default:
        break;
    }
    if (c == '`' && dialect_in(dialect, HAS_BACKTICKS))
        return read_quoted(lexer, at, TOKEN_QUOTED, false);
    if (c == '\\' && dialect_in(dialect, HAS_PSQL_COMMANDS))
        return finish(lexer, TOKEN_COMMAND, skip_line(lexer, at));
    if (c == '@' && dialect_in(dialect, HAS_STAGES))
        return read_stage(lexer, at);
    if (c == '@' && dialect_in(dialect, HAS_AT_PARAMETERS)) {
        const char *name = at + 1 + (peek(lexer, at + 1) == '@');
        if (starts_word(peek(lexer, name)))
            return finish(lexer, TOKEN_PARAMETER, skip_word(lexer, name));
    }
    return read_symbol(lexer, at);
}

/* Adds the token at `at`, unless a comment is there. Returns the end of either. */
static const char *add_any_token(Arena *out, Lexer *lexer, const char *at, TokenVec *tokens) {
    const char *end = skip_comment(lexer, at);
    if (end > at)
        return end;
    lexer->token = (Token){.at = (uint32_t)(at - lexer->start)};
    end = starts_copy_rows(lexer, tokens) ? read_through(lexer, at - 1, STR("\n\\."), TOKEN_COMMAND)
                                          : read_token(lexer, at);
    lexer->token.len = (uint32_t)(end - at);
    vec_push(out, tokens, lexer->token);
    return end;
}

static bool is_lone_symbol(const Lexer *lexer, const char *at) {
    if (*at == '.')
        return !ascii_is_digit(peek(lexer, at + 1));
    return class_of(*at) == SINGLE || (class_of(*at) == SIGN && peek(lexer, at + 1) == ' ');
}

/* Nine tokens in ten are ASCII words and punctuation, which no dialect reads in a way of its own.
 * Writes up to `room` of them and returns their count. Moves `*next` past them and any space. */
static size_t read_plain_tokens(const Lexer *lexer, const char **next, Token *tokens, size_t room) {
    const char *at = *next, *end = lexer->end;
    Token *token = tokens;
    while (at < end && token < tokens + room) {
        unsigned class = class_of(*at);
        if (class == SPACE) {
            while (++at < end && *at == ' ')
                continue;
            continue;
        }
        uint32_t offset = (uint32_t)(at - lexer->start);
        if (class & (SMALL | CAPITAL)) {
            const char *after = at + 1;
            while (after < end && (class_of(*after) & IN_WORD))
                class |= class_of(*after++);
            char c = peek(lexer, after);
            if (c == '\'' || c == '"' || c == '&' || is_wide(c))
                break; /* a string's prefix, or more of the word */
            Str word = {at, (size_t)(after - at)};
            *token++ = (Token){offset, (uint32_t)word.len, TOKEN_WORD,
                               keyword_find_word(lexer->keywords, word), !(class & CAPITAL)};
            at = after;
        } else if (is_lone_symbol(lexer, at)) {
            *token++ = (Token){offset, 1, TOKEN_SYMBOL, (Keyword)*at++};
        } else {
            break;
        }
    }
    *next = at;
    return (size_t)(token - tokens);
}

TokenVec token_scan(Arena *out, const Dialect *dialect, Str text) {
    TokenVec tokens = {0};
    if (text.len > TOKEN_MAX_TEXT) {
        vec_push(out, &tokens, (Token){.kind = TOKEN_INVALID});
        text.len = 0;
    }
    const char *at = text.len ? text.ptr : "";
    Lexer lexer = {dialect, keyword_index(dialect), at, at + text.len, at};
    vec_reserve(out, &tokens, text.len / 4 + 4);
    for (;;) {
        if (!starts_copy_rows(&lexer, &tokens))
            tokens.len +=
                read_plain_tokens(&lexer, &at, tokens.items + tokens.len, tokens.cap - tokens.len);
        while (at < lexer.end && class_of(*at) == SPACE)
            at++;
        if (at == lexer.end)
            break;
        at = add_any_token(out, &lexer, at, &tokens);
    }
    vec_push(out, &tokens, (Token){.at = (uint32_t)text.len, .kind = TOKEN_END});
    return tokens;
}
