/* ripple.h - each difference in a relation, with the difference above it that causes it.
 *
 * A verdict's delta says what to rebuild, and widens freely. Ripples keep an added or removed
 * column apart from changed values, since only those leave an old row wrong.
 * Invariant: every chain of `from` ends. */
#pragma once

#include "change/finding.h"
#include "change/retyping.h"

typedef enum {
    RIPPLE_ROWS,
    RIPPLE_VALUES,
    RIPPLE_RETYPED,
    RIPPLE_ADDED,
    RIPPLE_REMOVED,
    RIPPLE_RESPELLED, /* the same column, with its name in another case */
} RippleKind;

typedef struct Ripple {
    const Pair *pair;
    RippleKind kind;
    Evidence evidence;
    Str name, key;             /* both empty for rows; the key for the columns of a star */
    const ColumnDiff *diff;    /* NULL unless the diff lists it */
    Retyping types;            /* the same */
    const struct Ripple *from; /* NULL for the relation's own change */
    bool is_failure;           /* not a difference: the relation fails, or one above it does */
} Ripple;

typedef VEC(const Ripple *) RippleVec;

typedef struct {
    const Ripple *rows;
    /* `rows`, or else a changed column that may decide which rows its table ends up with. */
    const Ripple *rows_for_readers;
    RippleVec columns;
    Map by_key; /* of `columns`, without the respelled ones */
    bool respells;
} Ripples;

/* One for each pair, in `worker->keep`. */
const Ripples *ripple_trace(Revisions *revisions, Worker *worker);

/* NULL if nothing differs. */
const Ripple *ripple_first(const Ripples *ripples);
/* The first of its columns of this kind, or NULL. */
const Ripple *ripple_find(const Ripples *ripples, RippleKind kind);
const Ripple *ripple_root(const Ripple *ripple);
/* "orders.amount", or "orders" for its rows. */
Str ripple_name(Arena *out, const Ripple *ripple);
/* In words, from the root down to this ripple. */
StrVec ripple_steps(Arena *out, const Ripple *ripple);
