/* lineage.h - which table columns a query's rows and columns depend on.
 *
 * Invariant: if no table's rows change, and no column in `rows`, `values` or `conditions` changes,
 * then neither does that output column. The rebuild set rests on this. */
#pragma once

#include "plan/query.h"

typedef struct {
    ColumnRefVec values;     /* the inputs of its value */
    ColumnRefVec conditions; /* what else decides it, such as a subquery's WHERE; not in `rows` */
    bool is_copy;            /* its one input, passed on unchanged */
    bool aggregates_rows;    /* an aggregate or a window lies on the way */
} ColumnLineage;

typedef struct {
    ColumnRefVec rows;      /* columns that join, filter, group, deduplicate or pick rows */
    TableVec tables;        /* the tables that the result depends on */
    ColumnLineage *columns; /* one for each of the query's columns */
} Lineage;

/* The result is in `out` and does not refer to the plan. A reference with an empty key stands for
 * every column of its table that the table's schema does not list. */
Lineage lineage_of(Arena *out, const Query *query);
