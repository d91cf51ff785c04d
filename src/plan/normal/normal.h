/* normal.h - rewrite an expanded query into its normal form.
 *
 * Invariant: the result has the input's columns, types and bag of rows on every database where
 * neither raises an error (for a nondeterministic query, the same possible results). Equal forms
 * prove equivalence; unequal ones prove nothing.
 * Invariant: a rule that lacks a fact declines, and a rule that would grow past its budget
 * declines. Ignorance costs precision, never soundness. */
#pragma once

#include "plan/expand.h"

typedef struct Norm Norm;

/* Remembers its results, and lives in the plan's arena. */
Norm *norm_new(Plan *plan);

Shape norm_shape(Norm *n, const Shape *shape);
/* An expression, without the help of any fact about the rows that it is evaluated on. */
const Node *norm_expr(Norm *n, const Node *expr);
/* The same, for a place where only "is it true?" matters, so that NULL is as good as FALSE. */
const Node *norm_predicate(Norm *n, const Node *expr);
/* The same, for an expression that is already normal. */
const Node *norm_as_predicate(Norm *n, const Node *expr);
