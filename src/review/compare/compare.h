/* compare.h - what differs between two relations, worked out by the warehouse that holds them.
 *
 * Invariant: only counts and a few examples come back, so our memory does not grow with the rows.
 * Invariant: a key is used only once it is seen to be unique on both sides.
 * Invariant: same + changed + target_only is the target's rows, and likewise for the branch. If
 * the totals do not add up, the comparison fails. */
#pragma once

#include "review/warehouse/connection.h"
#include "sql/type.h"

enum { EXAMPLES_KEPT = 3, LONGEST_EXAMPLE = 160 };

/* The gap that is allowed is the larger of `absolute` and `relative` times the larger value. */
typedef struct {
    double absolute, relative;
} Tolerance;

/* A NULL value has a NULL `ptr`. */
typedef struct {
    StrVec values; /* of the key, or without one of each column that is compared */
    Str was, now;  /* for a changed value */
} Example;

typedef VEC(Example) ExampleVec;

typedef struct {
    int64_t count;
    ExampleVec examples;
} Tally;

typedef struct {
    Str name, type_text; /* as stored; empty if this side lacks the column */
    const Type *type;
} ColumnSide;

typedef struct {
    Str name, key;
    ColumnSide branch, target;

    /* The caller may set these between the two steps. */
    Str set_aside; /* why its values are not compared */
    Tolerance tolerance;

    /* Without a key, this is the least number of values that differ, and has no examples. */
    Tally changed;
    int64_t tolerated;
} ComparedColumn;

typedef VEC(ComparedColumn *) ComparedColumnVec;

/* Columns that may identify a row. */
typedef struct {
    StrVec names;
    const char *origin; /* such as "its unique_key" */
} KeyCandidate;

typedef VEC(KeyCandidate) KeyCandidateVec;

typedef struct {
    Tally repeated;    /* the keys that more than one row has */
    int64_t null_rows; /* with a NULL in some part of the key */
} KeyFaults;

typedef struct {
    KeyCandidate candidate;
    ComparedColumnVec columns;
    Str unusable; /* why it was not even checked */
    KeyFaults branch, target;
} KeyCheck;

typedef enum {
    METHOD_COUNTS, /* too large: only columns and row counts */
    METHOD_KEYED,
    METHOD_MULTISET,
} CompareMethod;

typedef struct {
    RelationName branch, target;
    ComparedColumnVec columns; /* the branch's, then those that only the target has */
    bool reordered;

    CompareMethod method;
    int64_t branch_rows, target_rows;
    Str cursor, cursor_key, since; /* if only the rows from then on were compared */
    VEC(KeyCheck) keys;            /* those that were tried; with METHOD_KEYED the last was used */
    ComparedColumnVec shown;       /* what the values of an example belong to */
    Tally branch_only, target_only;
    int64_t same, changed;
} DataDiff;

typedef struct {
    RelationName work; /* a table that may be made, in the scratch schema */
    KeyCandidateVec keys;
    Str filter; /* a condition for both sides; may be empty */
    int64_t max_rows;
    Str cursor; /* with `window_hours`, narrows a relation that has more */
    int64_t window_hours;
} CompareOptions;

/* The first step pairs the columns, and reads no row. */
bool compare_columns(Arena *out, Connection *connection, RelationName branch, RelationName target,
                     DataDiff *diff, Diag *error);
bool compare_rows(Arena *out, Connection *connection, const CompareOptions *options, DataDiff *diff,
                  Diag *error);

/* By its name as a user would write it. NULL if neither side has it. */
ComparedColumn *compare_find_column(Arena *scratch, const Dialect *dialect, const DataDiff *diff,
                                    Str written);

static inline bool compare_has_both(const ComparedColumn *column) {
    return column->branch.name.len > 0 && column->target.name.len > 0;
}

static inline bool compare_is_retyped(const ComparedColumn *column) {
    return compare_has_both(column) && !type_same(column->branch.type, column->target.type);
}

static inline bool compare_is_number(const Type *type) {
    return type_is(type, TYPE_INTEGER) || type_is(type, TYPE_DECIMAL) || type_is(type, TYPE_FLOAT);
}

static inline bool compare_has_tolerance(const ComparedColumn *column) {
    return column->tolerance.absolute > 0 || column->tolerance.relative > 0;
}
