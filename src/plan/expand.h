/* expand.h - make explicit what a bound query leaves implicit, before it is compared.
 *
 * - Each further reading of a CTE becomes a copy with variables of its own. Copies of copies grow
 *   exponentially, so a large CTE stays a REL_INSTANCE.
 * - Whatever the engine may decide freely (ties, LIMIT, the order inside an aggregate) gets a site
 *   as one more argument. Copies share their site, so a CTE read twice is not two CTEs.
 * - Whatever relies on the order of its input also gets the inner sorts that reach it, and the
 *   order of the branches of each UNION ALL.
 * - A bare name goes to the open relation that is known to have such a column. */
#pragma once

#include "base/map.h"
#include "plan/query.h"

/* With more copies than this, a query is taken as it is written, and is not normalised. */
enum { MOST_COPIED_READINGS = 10000 };

/* A query reduced to what a comparison needs. */
typedef struct {
    const Node *rows;
    NodeVec columns;
} Shape;

typedef struct {
    Shape shape;
    /* For a variable of a copy: the variable as written, in the CTE. */
    NodeMap originals;
    /* The bare names that were placed with the help of `known`. */
    NodeVec placed;
} Expansion;

static inline const Node *expansion_original(const Expansion *expansion, const Node *row) {
    const Node *original = nodemap_get(&expansion->originals, row);
    return original ? original : row;
}

/* Columns that open relations certainly have. */
typedef struct {
    Map keys;
} KnownColumns;

/* Adds the columns that the query names. True if an open relation gained one. */
bool known_columns_add(KnownColumns *known, const Query *query);

Expansion expand_shape(Plan *plan, const Shape *bound, const KnownColumns *known);

/* The site of an expanded node, or NULL. */
const Node *node_site(const Node *node);
/* Whether an EXPR_FRAME names every row of the partition. */
bool frame_is_whole(const Node *frame);
/* Whether a call has an ORDER BY or WITHIN GROUP of its own. */
bool call_has_order(const Node *call);
