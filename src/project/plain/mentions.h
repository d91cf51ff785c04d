/* mentions.h - the tables that a statement names.
 *
 * Invariant: no table is missed. A name that only looks like one may be listed too. */
#pragma once

#include "sql/script.h"

typedef struct {
    StrVec names, keys; /* of each part, as written and as looked up; empty if there is no table */
    uint32_t at;        /* in the text that was parsed */
} Mention;

typedef VEC(Mention) MentionVec;

typedef struct {
    MentionVec reads;
    bool writes_in_cte;
} Mentions;

/* The results are in `out` and do not refer to the syntax tree. */
Mention mention_of(Arena *out, const Dialect *dialect, const AstNameVec *path);
/* What it reads, without CTEs, and without its target unless it names that again. */
Mentions mentions_in_statement(Arena *out, Arena *scratch, const Dialect *dialect,
                               const Statement *statement);
/* For a text that does not parse: every dotted name in it. */
MentionVec mentions_in_tokens(Arena *out, Arena *scratch, const Dialect *dialect, Str text);
