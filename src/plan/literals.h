/* literals.h - literals that take their type from the values beside them.
 *
 * In DuckDB `tiny + 1` is a TINYINT, and in several dialects `day = '2024-01-01'` compares dates.
 * Only a literal that is written in that very place adapts. One that comes from a CTE's column or
 * from `1 + 1` has its default type already, so inlining or folding it must spell that type out.
 * Postgres reads a NULL, a ROW(...) and an ARRAY[...] by their place too. */
#pragma once

#include "plan/node.h"

/* A string or a NULL. In Postgres these are text, unless something beside them has another type. */
bool literal_is_untyped(const Node *value);
/* Whether a string or integer literal might take the type of `other`, and not its own default. */
bool literal_adapts_to(Plan *plan, const Node *literal, const Node *other);
/* The node, with this argument wrapped if its place could change its meaning. A literal is then
 * cast to its default type. */
const Node *literal_keep_type(Plan *plan, const Node *node, size_t slot);
/* The same, for each argument that was no literal before a rewrite of the arguments. */
const Node *literal_keep_types(Plan *plan, const Node *before, const Node *after);
/* A value that Postgres compares with `other` although no `=` is written beside it: a USING column,
 * a subquery's column or the operand of a CASE. */
const Node *literal_compared_with(Plan *plan, const Node *value, const Node *other);

/* The literal, if the value is one that is cast to its default type. Else NULL. */
const Node *literal_under_cast(Plan *plan, const Node *value);
