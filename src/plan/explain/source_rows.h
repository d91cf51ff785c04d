/* source_rows.h - what is known of the table rows that a value is computed from.
 *
 * A condition holds on the rows of one reading if
 *  (1) it is a filter above the reading, or the ON of a join that drops the reading's unmatched
 *      rows. The ON of an outer join holds only on the side that may find no row;
 *  (2) it reads no other reading of the same table, whose rows it would be about.
 * It holds on a value's source rows if it holds on those of every input, and
 *  (3) it comes before each window or aggregate on the way, which saw the rows that it drops. */
#pragma once

#include "base/positions.h"
#include "plan/explain/explain.h"

typedef struct {
    PositionVec conditions; /* among the finder's clauses, ascending */
    const Node *reading;    /* the NODE_ROW, if the value comes from one row of one table */
} SourceRows;

typedef struct {
    Explainer *e;
    const MentionVec *clauses;
    NodeMap parents; /* from a row source to the one directly above */
    NodeMap holding; /* from a row source to the PositionVec of clauses that hold on all of it */
    NodeVec *read;   /* for each clause, the readings whose columns it reads */
    NodeMap found;
} SourceFinder;

/* The explainer has named its readings. */
SourceFinder source_rows_finder(Explainer *e, const MentionVec *clauses);
/* For an expanded value. NULL if it is computed from no row. */
const SourceRows *source_rows_of(SourceFinder *finder, const Node *value);
