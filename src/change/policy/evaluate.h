/* evaluate.h - whether a condition holds for one change. For change/policy/ alone. */
#pragma once

#include "change/policy/flow.h"

/* What a rule is asked about: one column, or else the relation as a whole. */
typedef struct {
    const Pair *pair;
    ChangeKind kind;
    Semantic semantic;
    bool breaking;
    const ColumnChange *column; /* may be NULL */
    bool may_be_retyped;        /* its logic changed, and its type is known on one side only */
} Change;

/* Start with the first three set. What it learns is kept in `worker->scratch`. */
typedef struct {
    Revisions *revisions;
    Worker *worker;
    Arena *brief; /* the caller may empty it between changes */
    Flow *flow;
    Map inheritances[SIDE_COUNT], inheritances_as_before;
} Evaluator;

typedef struct {
    Truth truth;
    Str doubt;          /* why it is unknown */
    ReachedVec matched; /* what its reaches found */
} Evaluation;

Evaluation evaluate_change(Evaluator *evaluator, const Predicate *predicate, const Change *change);
/* In `evaluator->brief`. */
ReachedVec evaluate_reach(Evaluator *evaluator, const Change *change, ReachKind kind);
