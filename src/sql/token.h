/* token.h - split SQL text into tokens, by a dialect's rules.
 *
 * Invariant: lexing never fails. What is no token, such as an unclosed string, is a TOKEN_INVALID.
 * Invariant: only white space and comments lie between tokens, and the last is a TOKEN_END. */
#pragma once

#include "base/hash.h"
#include "sql/dialect.h"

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
    uint32_t keyword; /* the Keyword of a word or symbol, if it is one; see keyword.h */
} Token;

typedef VEC(Token) TokenVec;

TokenVec token_scan(Arena *out, const Dialect *dialect, Str text);

/* A hash of the text's tokens, which need not parse. It ignores comments, layout, final semicolons
 * and, where the dialect does, the case of bare words. `scratch` holds nothing afterwards that the
 * caller needs. */
Hash token_hash_text(Arena *scratch, const Dialect *dialect, Str text);
