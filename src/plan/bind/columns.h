/* columns.h - an ordered list of columns, searchable by key in constant time.
 *
 * Invariant: {0} is empty. Lists share their Columns, so a change to one shows in all. */
#pragma once

#include "base/map.h"
#include "plan/node.h"
#include "sql/ast.h"

typedef struct {
    Str name, key;
    const Node *value;
    bool is_rest;
    bool is_merged;     /* by USING */
    bool is_shadowed;   /* by a namesake on the left of a USING join */
    bool is_renumbered; /* its name was taken, and so got a suffix */
    /* It really stands somewhere among the columns of the rest before it, as after REPLACE. */
    bool unplaced;
    Str place_of;           /* the key that it had there, if it was renamed since */
    const AstItem *formula; /* see star_expand */
    StrVec hidden;
    /* Rests with one layout and equal hidden keys hold the same names in the same order. */
    const Node *layout;
} Column;

typedef VEC(Column *) ColumnVec;

typedef struct {
    Column **items;
    size_t len, cap;
    ColumnVec rests;
    struct ColumnIndex *index; /* of a long list; it catches up at each search */
} Columns;

void columns_add(Arena *arena, Columns *columns, Column *column);
void columns_add_all(Arena *arena, Columns *columns, const Columns *more);
/* A list of the columns in this array. */
Columns columns_of_array(Arena *arena, Column *array, size_t count);
/* Adds a copy and returns it. */
Column *columns_add_copy(Arena *arena, Columns *columns, Column column);
/* Copies the list and each column in it. */
Columns columns_copy(Arena *arena, const Columns *columns);

/* The first known column with this key, or NULL. Sets `*twin`, if given, to a second or NULL. */
Column *columns_find(const Columns *columns, Str key, Column **twin);
/* What the rests would hold under this key, or NULL if none can have it. */
const Node *columns_guess(Plan *plan, const Columns *columns, Str key);
/* The known column's value, or else the guess. */
const Node *columns_value(Plan *plan, const Columns *columns, Str key);
/* The values, in a NODE_LIST. */
const Node *columns_list(Plan *plan, const Columns *columns);
/* The values from `start` up to `end`, with what is known of their positions. */
const Node *columns_sequence(Plan *plan, const Columns *columns, size_t start, size_t end);

/* How many columns at the start, and at the end, have a certain position. */
size_t columns_fixed_start(const Columns *columns);
size_t columns_fixed_end(const Columns *columns);
/* The value at this position, counted from 0. NULL if there is certainly none. */
const Node *columns_at(Plan *plan, const Columns *columns, size_t position);

static inline Str columns_place_key(const Column *column) {
    return column->place_of.len ? column->place_of : column->key;
}

/* A rest with a layout of its own. */
Column columns_new_rest(const Node *value);
/* Makes a rest lack these keys. */
void columns_hide(Plan *plan, Column *rest, const StrVec *keys);
/* The keys of the known columns in `wanted` that `columns` does not list. */
StrVec columns_unlisted(Arena *arena, const Columns *columns, const Columns *wanted);
