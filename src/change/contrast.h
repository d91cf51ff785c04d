/* contrast.h - one resource's SQL in both revisions, bound side by side and compared.
 *
 * Each side is bound against its own revision's columns, so the result says what differs when
 * both are given the same inputs. */
#pragma once

#include "change/pair.h"

/* How much of SQL with equal tokens has to be compared all the same. */
typedef enum {
    RECHECK_NOTHING,
    RECHECK_TYPES, /* its inputs differ in types alone */
    RECHECK_ALL,
} Recheck;

typedef struct {
    const Analysis *analyses[SIDE_COUNT]; /* NULL for a side without SQL */
    bool has_query[SIDE_COUNT];           /* its first variant was rendered and parsed */
    bool assumes_names;                   /* see QueryChange */
    RowsDiff rows;
    ColumnDiffVec columns;
    Diag unknown; /* why SQL that differs could not be compared */
    /* What the head names in vain. It was compared as if that were still there. */
    BrokenVec broken;
    /* In the head, the columns that only its SQL has, and those that only its contract has. */
    StrVec unpromised, undelivered;
} Contrast;

/* The relations in `through`, which may be NULL, are replaced by their SQL. The result is in
 * `worker->keep`. */
Contrast contrast_pair(Revisions *revisions, const Pair *pair, Recheck recheck,
                       const PairVec *through, Worker *worker);

/* Adds the differences between two schemas that `columns` does not have yet. */
void contrast_schemas(Arena *out, const Schema *base, const Schema *head, ColumnDiffVec *columns);
/* Adds the changes for whose keys `columns` has none. */
void contrast_add_columns(Arena *out, ColumnDiffVec *columns, const ColumnChangeVec *changes,
                          Str variant);
