/* rejection.h - expressions that an engine rejects for the types of their operands.
 *
 * Invariant: nothing is reported of an operand whose type is unknown, nor for an engine that would
 * convert it. tests/test_check_types.py puts each rule to DuckDB and PostgreSQL. */
#pragma once

#include "plan/query.h"

typedef struct {
    const Node *expr;
    Str what; /* "sum of text", "a comparison of text with a number" */
} Rejection;

typedef VEC(Rejection) RejectionVec;

/* Adds those that the query's rows or columns depend on. Texts are in the plan's arena, as the list
 * must be. */
void rejection_find(const Query *query, RejectionVec *found);
