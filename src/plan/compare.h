/* compare.h - decide what differs between two queries.
 *
 * Contract: if `same_rows` holds, then the columns that are not listed, taken together, hold the
 * same bag of rows in both queries, on every database where neither raises an error. If it does
 * not hold, a column that is not listed has the same formula, over rows that may differ.
 * What is listed is not proved different. It is only not proved the same. */
#pragma once

#include "plan/query.h"

typedef enum { COLUMN_ADDED, COLUMN_REMOVED, COLUMN_RETYPED, COLUMN_CHANGED } ColumnChangeKind;

typedef struct {
    Str name; /* "*" for the unknown columns that a star passes on */
    Str key;  /* empty for those */
    ColumnChangeKind kind;
    bool unresolved;        /* a name in its formula did not resolve */
    Str was, now;           /* formulas over table columns; empty on the side that lacks it */
    Str was_type, now_type; /* empty if unknown */
    Str note;               /* what differs, where the two formulas read alike */
} ColumnChange;

typedef VEC(ColumnChange) ColumnChangeVec;

/* A clause that decides which rows a query has, such as {"WHERE", "orders.amount > 0"}. */
typedef struct {
    Str label, text;
} Condition;

typedef VEC(Condition) ConditionVec;

typedef struct {
    bool same_rows;
    /* Not both empty if the rows differ. With the same rows, they are given only where they explain
     * a changed column, as the filter below a sum does. */
    ConditionVec added, removed;
    ColumnChangeVec columns;
    bool reordered; /* the columns that both have stand in another order */
    /* The head names a column of an open relation in a way that the base does not vouch for. The
     * proof holds if the head runs at all, and only running it shows that. */
    bool assumes_names;
} QueryChange;

/* Both queries must be bound in one Plan. The result is in `out` and does not refer to it. */
QueryChange query_compare(Arena *out, const Query *base, const Query *head);
/* The same, but where the rows differ it says no more than that, and the contract does not hold. */
QueryChange query_compare_if_same_rows(Arena *out, const Query *base, const Query *head);
