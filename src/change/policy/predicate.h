/* predicate.h - the condition of a rule. This header is private to change/policy/. */
#pragma once

#include "change/policy/policy.h"

/* In this order, `all` is the least of its operands and `any` the greatest. */
typedef enum { TRUTH_FALSE, TRUTH_UNKNOWN, TRUTH_TRUE } Truth;

typedef enum {
    /* Of the change. */
    FIELD_KIND,
    FIELD_SEMANTIC,
    FIELD_BREAKING,
    /* Of what changed, or of what it reaches. */
    FIELD_MODEL,
    FIELD_COLUMN,
    FIELD_EXPOSURE,
    /* The same, and followed by a path. */
    FIELD_META,
    FIELD_INHERITED_META,
    FIELD_CONFIG,
    FIELD_COUNT,
} Field;

typedef enum {
    OPERATOR_EXISTS,
    OPERATOR_IS,
    OPERATOR_EQ,
    OPERATOR_NE,
    OPERATOR_IN,
    OPERATOR_NOT_IN,
    OPERATOR_MATCHES,
    OPERATOR_INTERSECTS,
    OPERATOR_SUBSET_OF,
    OPERATOR_SUPERSET_OF,
    OPERATOR_GT,
    OPERATOR_GE,
    OPERATOR_LT,
    OPERATOR_LE,
    OPERATOR_COUNT,
} Operator;

/* How a change gets somewhere. Along a path, the latest of these counts. */
typedef enum {
    MECHANISM_PASSED_THROUGH,
    MECHANISM_RENAMED,
    MECHANISM_RECOMPUTED,
    MECHANISM_FILTERS_ROWS,
    MECHANISM_UNKNOWN, /* through a model that is not understood */
} Mechanism;

typedef enum { REACH_MODELS, REACH_COLUMNS, REACH_EXPOSURES } ReachKind;

typedef enum {
    PREDICATE_ALL,
    PREDICATE_ANY,
    PREDICATE_NOT,
    PREDICATE_TEST,
    PREDICATE_REACH,
} PredicateKind;

struct Predicate {
    PredicateKind kind;
    VEC(const Predicate *) operands; /* for a reach, its `where` if it has one */

    /* A test. */
    Str written; /* its key: "meta.tier" */
    Field field;
    Str path;
    Operator op;
    const Data *value;
    const void *pattern; /* compiled, for OPERATOR_MATCHES */

    /* A reach. */
    ReachKind to;
    unsigned mechanisms; /* a bit for each */
    size_t at_least;
};

/* The words for a change's `kind`. */
typedef enum {
    CHANGE_ADDED,
    CHANGE_REMOVED,
    CHANGE_TYPE,
    CHANGE_LOGIC,
    CHANGE_ROWS,
    CHANGE_CONFIG,
    CHANGE_REFACTORED,
    CHANGE_UNKNOWN, /* has no word */
} ChangeKind;

extern const char *const predicate_kind_names[CHANGE_UNKNOWN];
extern const char *const predicate_semantic_names[SEMANTIC_INDETERMINATE + 1];

/* Reads the value of `when`. NULL on an error. */
const Predicate *predicate_read(Arena *out, Policy *policy, const Data *when, Diag *error);
/* Applies a test to a value, which is NULL if it is not set. */
Truth predicate_test(const Predicate *test, const Data *actual);
/* False with an error at the first key of `map` that is not among the words of `known`. */
bool predicate_check_keys(Arena *out, Str path, const Data *map, const char *known, Diag *error);
