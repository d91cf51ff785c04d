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

/* Results are in `worker->keep`. */
Contrast contrast_pair(Revisions *revisions, const Pair *pair, Recheck recheck, Worker *worker);

/* For a pair with SQL on both sides, with the relations in `through` replaced by their SQL. False
 * unless the rows are then proved the same. Sets only the rows, columns and the head's analysis. */
bool contrast_through(Revisions *revisions, const Pair *pair, const PairVec *through,
                      Worker *worker, Contrast *result);
