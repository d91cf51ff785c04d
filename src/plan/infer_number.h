/* infer_number.h - the types of numbers and of what is computed from them, for infer.c alone.
 *
 * Here a type may be *vague*: it has a family and no name. NULL still means nothing is known. */
#pragma once

#include "plan/node.h"

const Type *infer_vague(TypeFamily family);
const Type *infer_named(Plan *plan, const char *spelling);

static inline bool infer_in(const Plan *plan, unsigned dialects) {
    return dialect_in(plan_dialect(plan), dialects);
}

static inline bool infer_is_exact(const Type *type) {
    return type && type->name.len > 0;
}

static inline bool infer_is_number(const Type *type) {
    return type_is(type, TYPE_INTEGER) || type_is(type, TYPE_DECIMAL) || type_is(type, TYPE_FLOAT);
}

/* Stands for a DuckDB literal that fits an integer, but becomes narrower beside a narrower type. */
const Type *infer_small_literal(void);

const Type *infer_number_literal(Plan *plan, Str spelling);
/* What two numbers both convert to, as in a CASE. */
const Type *infer_wider(Plan *plan, const Type *a, const Type *b);
/* Also for dates. `symbol` is one of + - * / % and //. */
const Type *infer_arithmetic(Plan *plan, Str symbol, const Type *left, const Type *right);
const Type *infer_sum(Plan *plan, const Type *input);
const Type *infer_average(Plan *plan, const Type *input);
const Type *infer_rounded(Plan *plan, const Type *input);
