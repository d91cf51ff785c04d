/* wording.h - an expression as text, with the places where it names table columns.
 *
 * That is enough to put one formula inside another without parsing either: replace a span by the
 * formula of its column, in parentheses if that formula's `binds` is below the span's `least`.
 * Invariant: spans are in order, do not overlap, and lie inside the text. */
#pragma once

#include "plan/query.h"

/* How tightly a construct binds. Where dialects disagree, as on ||, parentheses are printed. */
typedef enum {
    BINDS_ANY,
    BINDS_OR,
    BINDS_AND,
    BINDS_NOT,
    BINDS_COMPARISON,
    BINDS_OPERATOR,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_PREFIX,
    BINDS_PRIMARY,
} Precedence;

/* What the nearest aggregate or window around a column does with it. */
typedef enum { USE_VALUE, USE_AGGREGATED, USE_SORT_KEY, USE_WINDOW_KEY } ColumnUsage;

typedef struct {
    uint32_t start, end; /* bytes */
    Precedence least;
    const Str *reading; /* its number, which tells it from the table's others; may be NULL */
    ColumnRef column;
    ColumnUsage use;
} WordedColumn;

typedef struct {
    Str text;
    Precedence binds;
    bool is_shortened; /* it names shared parts or is cut, so it cannot stand inside another */
    VEC(WordedColumn) spans; /* a bare name that several relations may hold has none */
} Wording;
