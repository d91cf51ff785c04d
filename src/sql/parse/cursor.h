/* cursor.h - the parser's place among the tokens, and its errors and limits.
 *
 * Invariant: the first error is kept, and moves the cursor to the end for good. Productions then
 * run out of tokens and return a tree that is thrown away, so none returns NULL or checks for it.
 * Invariant: the cursor moves only forward. Choices are made by looking ahead. */
#pragma once

#include "base/buf.h"
#include "base/diag.h"
#include "sql/ast.h"
#include "sql/script.h"
#include "sql/token.h"

typedef struct {
    Arena *out;
    const Dialect *dialect;
    const Grammar *grammar;
    Str text;
    const Token *token; /* the next one to read */
    const Token *end;   /* a TOKEN_END */
    Diag error;         /* without its place */
    uint32_t error_at;
    uint32_t nesting;     /* productions that are open */
    uint32_t height;      /* no less than that of the trees made in the innermost of them */
    bool colon_ends;      /* in a key of {key: value}, a colon starts no variant path */
    Statement *statement; /* the one being read, if this is a script */
    Buf options;          /* that statement's, so far */
} Cursor;

Cursor cursor_start(Arena *out, const Dialect *dialect, Str text, const Token *first,
                    const Token *end);

void cursor_fail(Cursor *c, const char *format, ...) PRINTF_LIKE(2, 3);
/* Fails with "expected <what>, found <the next token>". */
void cursor_fail_expecting(Cursor *c, const char *what);

static inline bool cursor_failed(const Cursor *c) {
    return diag_failed(&c->error);
}

static inline bool cursor_has(const Cursor *c, unsigned rule) {
    return dialect_in(c->dialect, rule);
}

static inline const Token *cursor_peek(const Cursor *c, size_t ahead) {
    return ahead < (size_t)(c->end - c->token) ? c->token + ahead : c->end;
}

/* Returns the token that it moves past. */
static inline const Token *cursor_advance(Cursor *c) {
    return c->token < c->end ? c->token++ : c->token;
}

static inline bool cursor_at(const Cursor *c, Keyword keyword) {
    return c->token->keyword == keyword;
}

static inline bool cursor_sees(const Cursor *c, size_t ahead, Keyword keyword) {
    return cursor_peek(c, ahead)->keyword == keyword;
}

static inline bool cursor_accept(Cursor *c, Keyword keyword) {
    if (!cursor_at(c, keyword))
        return false;
    c->token++;
    return true;
}

/* Moves past two keywords if both are next. */
static inline bool cursor_accept_pair(Cursor *c, Keyword first, Keyword second) {
    if (!cursor_at(c, first) || !cursor_sees(c, 1, second))
        return false;
    c->token += 2;
    return true;
}

void cursor_expect(Cursor *c, Keyword keyword);

/* These match words by their text, which is in lower case: one word or, a space apart, several.
 * Alternatives are a bar apart, and the first that matches is taken: "nulls first|nulls last". */
size_t cursor_match(const Cursor *c, size_t ahead, const char *phrases); /* the count of words */
bool cursor_accept_words(Cursor *c, const char *phrases);
void cursor_expect_words(Cursor *c, const char *phrases);

static inline bool cursor_at_words(const Cursor *c, const char *phrases) {
    return cursor_match(c, 0, phrases) > 0;
}

static inline bool cursor_sees_label(const Cursor *c, size_t ahead) {
    return token_is_label(cursor_peek(c, ahead));
}

/* Whether the next token closes a bracket, starts a clause or is the end. */
bool cursor_at_list_end(const Cursor *c);
/* Moves past a comma. True if another item follows; a dialect may allow a comma after the last. */
bool cursor_next_item(Cursor *c);
/* The same in a list of columns or CTEs, where more dialects allow it. */
bool cursor_next_column(Cursor *c);

/* The tokens from `first` up to the cursor: as written, normalised, or as words in lower case. */
Str cursor_source_since(const Cursor *c, const Token *first);
Str cursor_text_since(const Cursor *c, const Token *first);
Str cursor_words_since(const Cursor *c, const Token *first);

/* Every recursive production runs between these two, passing on what the first returns. */
uint32_t cursor_enter(Cursor *c);
void cursor_leave(Cursor *c, uint32_t entered);
/* Counts a node that a loop has put on top of the tree so far. */
void cursor_grow(Cursor *c);
