/* functions.h - what is known about each dialect's built-in functions and operators.
 *
 * Invariant: each trait that allows a proof is a promise, so a missing one is the safe answer.
 * A function that is not listed may aggregate, be volatile or return a set. */
#pragma once

#include "sql/type.h"

enum {
    FN_SCALAR = 1 << 0,         /* one row in, one value out */
    FN_AGGREGATE = 1 << 1,      /* with FN_SCALAR unset: many rows in, one value out */
    FN_WINDOW = 1 << 2,         /* only valid with OVER */
    FN_SET = 1 << 3,            /* returns rows */
    FN_STABLE = 1 << 4,         /* same arguments, same result, throughout one query */
    FN_CLOCK = 1 << 5,          /* reads the clock or the session, so two queries may disagree */
    FN_STRICT = 1 << 6,         /* any NULL argument makes the result NULL */
    FN_ORDER_FREE = 1 << 7,     /* an aggregate or rank that no order among tied rows can change */
    FN_DUPLICATE_FREE = 1 << 8, /* an aggregate of one argument that DISTINCT cannot change */
    FN_SKIPS_NULLS = 1 << 9,    /* an aggregate of one argument that ignores NULL inputs */
    FN_IGNORES_FRAME = 1 << 10, /* no frame matters, unless the call has its own ORDER BY */
    FN_BARE = 1 << 11,          /* may be written without parentheses, as current_date is */
};

/* How the type of a result follows from the arguments. plan/infer.h applies these. */
typedef enum {
    RESULT_UNKNOWN,
    RESULT_FIXED,        /* `result_type` */
    RESULT_FAMILY,       /* some type of the family of `result_type` */
    RESULT_TEXT,         /* text, if the first argument is: it also takes bytes, lists or ranges */
    RESULT_JOINED,       /* text, if every argument is */
    RESULT_ONLY,         /* that of the only argument */
    RESULT_FIRST_OF_TWO, /* that of the first argument, if there are at most two */
    RESULT_NULLIF,       /* that of the first argument, unless comparing converts it */
    RESULT_COMMON,       /* what all the arguments convert to */
    RESULT_BRANCHES,     /* the same, leaving out the first */
    RESULT_SUM,
    RESULT_AVERAGE,
    RESULT_MAGNITUDE, /* that of the only argument, a number */
    RESULT_ROUNDED,
    RESULT_ARITHMETIC, /* an operator's; its name says which */
} FunctionResult;

typedef struct {
    const char *name; /* lower case; an operator is listed under its symbol or its words */
    unsigned dialects;
    unsigned traits;
    /* A function with the same arguments, result and type, or NULL. It has no synonym itself. */
    const char *same_as;
    /* Bit i is set if a bare word as argument i is a date part or another keyword. */
    unsigned keyword_arguments;
    FunctionResult result;
    const Type *result_type;
} Function;

/* NULL if the dialect has no such built-in. `name` is lower case. */
const Function *function_find(const Dialect *dialect, Str name);
/* The dialect's built-ins in a fixed order. NULL past the last. */
const Function *function_at(const Dialect *dialect, size_t index);

static inline bool function_has(const Function *function, unsigned traits) {
    return function && (function->traits & traits) == traits;
}

/* The canonical spelling of a date part ("day" for "DD" or "days"), or empty if it is not one. */
Str date_part_find(const Dialect *dialect, Str word);
