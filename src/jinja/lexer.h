/* lexer.h - split a template into text and the tokens inside tags.
 *
 * Invariant: comments, raw blocks and white space control end here. The parser never sees them.
 * Invariant: after an error, every token is JINJA_TOKEN_END. */
#pragma once

#include "base/diag.h"

typedef enum {
    JINJA_TOKEN_END,
    JINJA_TOKEN_TEXT,
    JINJA_TOKEN_PRINT_OPEN,
    JINJA_TOKEN_PRINT_CLOSE,
    JINJA_TOKEN_TAG_OPEN,
    JINJA_TOKEN_TAG_CLOSE,
    JINJA_TOKEN_NAME,
    JINJA_TOKEN_SYMBOL,
    JINJA_TOKEN_STRING,
    JINJA_TOKEN_INT,
    JINJA_TOKEN_FLOAT,
} JinjaTokenKind;

typedef struct {
    JinjaTokenKind kind;
    uint32_t line;
    Str text; /* for a string, its value */
} JinjaToken;

typedef struct {
    Arena *arena;
    Diag *error;
    Str path, source;
    size_t at;
    uint32_t line;
    char closer;     /* inside a tag, the first character of what closes it; else 0 */
    size_t brackets; /* open ones, inside which a tag does not close */
} JinjaLexer;

JinjaLexer jinja_lexer(Arena *out, Place start, Str source, Diag *error);
JinjaToken jinja_lexer_next(JinjaLexer *lexer);

/* The offset of the first "{{", "{%" or "{#" from `at` on, or the size of the text. */
size_t jinja_find_markup(Str text, size_t at);
/* The offset just past the string whose quote is at `at`, or STR_NOT_FOUND. */
size_t jinja_skip_string(Str text, size_t at);
/* If `{% word %}` is at `at`, with or without white space control, the offset past it; else 0. */
size_t jinja_match_bare_tag(Str text, size_t at, Str word);
/* The offset of the first `{% endraw %}` from `at` on, or STR_NOT_FOUND. */
size_t jinja_find_endraw(Str text, size_t at);
