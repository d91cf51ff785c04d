/* token.h - split SQL text into tokens, by a dialect's rules.
 *
 * Invariant: lexing never fails. What is no token, such as an unclosed string, is a TOKEN_INVALID.
 * Invariant: only white space and comments lie between tokens, and the last is a TOKEN_END. */
#pragma once

#include "base/hash.h"
#include "sql/keyword.h"

typedef enum {
    TOKEN_END,
    TOKEN_INVALID,
    TOKEN_WORD,   /* a bare name or a keyword */
    TOKEN_QUOTED, /* a quoted name */
    TOKEN_NUMBER,
    TOKEN_STRING,    /* with its prefix and quotes */
    TOKEN_PARAMETER, /* $1, $name, @name, ${name} */
    TOKEN_SYMBOL,    /* punctuation or an operator */
    TOKEN_COMMAND,   /* a psql backslash command, to the end of its line */
} TokenKind;

typedef struct {
    uint32_t at, len;
    TokenKind kind;
    Keyword keyword; /* of a word or symbol, if it is one */
    bool is_lower;   /* a word that is known to have no capital, and so needs no folding */
} Token;

typedef VEC(Token) TokenVec;

/* A text longer than this is one TOKEN_INVALID. */
enum { TOKEN_MAX_TEXT = 1 << 30 };

#define TOKEN_NO_BREAK_SPACE "\xC2\xA0"

TokenVec token_scan(Arena *out, const Dialect *dialect, Str text);

static inline Str token_source(Str text, const Token *token) {
    return (Str){text.ptr + token->at, token->len};
}

/* Whether it is a quoted name or any word, reserved or not. */
static inline bool token_is_label(const Token *token) {
    return token->kind == TOKEN_WORD || token->kind == TOKEN_QUOTED;
}

/* Whether nothing lies between a token and the next. */
static inline bool token_touches_next(const Token *token) {
    return token->kind != TOKEN_END && token->at + token->len == token[1].at;
}

/* The tokens from `first` up to `end`, a space apart, with bare words in lower case wherever their
 * case cannot matter. */
Str token_normalise(Arena *out, const Dialect *dialect, Str text, const Token *first,
                    const Token *end);

/* The name that a TOKEN_QUOTED spells. */
Str token_decode_name(Arena *out, const Dialect *dialect, Str source);

typedef struct {
    Str value;
    char prefix; /* 'b', 'n' or 'x' if it has one of these; otherwise 0 */
    bool sure;   /* false if it has an escape whose meaning we do not vouch for */
} TokenString;

/* What a TOKEN_STRING spells. */
TokenString token_decode_string(Arena *out, const Dialect *dialect, Str source);

/* A hash of the text's tokens, which need not parse. It ignores comments, layout, final semicolons
 * and, where the dialect does, the case of bare words. `scratch` holds nothing afterwards that the
 * caller needs. */
Hash token_hash_text(Arena *scratch, const Dialect *dialect, Str text);
