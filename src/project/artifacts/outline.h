/* outline.h - a template as a list of its texts and tags.
 *
 * Invariant: any text has an outline, also one that our Jinja does not parse. */
#pragma once

#include "base/hash.h"
#include "base/str.h"
#include "base/vec.h"

enum {
    USES_BRANCH = 1 << 0,    /* some of its code may not run */
    USES_RUN = 1 << 1,       /* the target, the environment, flags or is_incremental() */
    USES_WAREHOUSE = 1 << 2, /* the answer to a query, or a relation's columns */
    USES_CLOCK = 1 << 3,
    USES_VAR = 1 << 4,
};

/* Of some code, with every macro that it may call. */
typedef struct {
    unsigned uses;
    Hash code; /* dbt's own macros are left out, so that its version does not count */
    Hash vars; /* the values that dbt_project.yml gives to those that it may read */
} CodeReach;

typedef enum { PIECE_TEXT, PIECE_PRINT, PIECE_STATEMENT } PieceKind;

typedef struct {
    PieceKind kind;
    Str text;        /* a tag's inside, or text less the white space that `-` removes */
    Str word;        /* the first of a tag */
    size_t depth;    /* of the blocks around it; a block's own tags stand outside it */
    CodeReach reach; /* see macros_outline */
} Piece;

typedef VEC(Piece) Outline;

/* Comments are left out. */
Outline outline_split(Arena *out, Str source);
/* Whether a tag reads `words`, white space aside. */
bool outline_tag_is(const Piece *piece, const char *words);
/* Just past the quoted string that starts there, in the inside of a tag. */
size_t outline_string_end(Str text, size_t start);
/* Empty if no word starts there. */
Str outline_word_at(Str text, size_t start);
