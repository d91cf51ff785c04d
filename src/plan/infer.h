/* infer.h - the type of an expression.
 *
 * Invariant: a type is returned only when it is certain, down to precision and scale, because
 * proofs rely on it. NULL means unknown, and is also the answer for a literal that takes its type
 * from its context. */
#pragma once

#include "plan/node.h"

const Type *infer_type(Plan *plan, const Node *expr);
/* The type of the column that a table made from it has. A literal then has its default type. */
const Type *infer_stored_type(Plan *plan, const Node *expr);
/* The family alone, which is often known where the exact type is not. TYPE_OTHER if unknown. */
TypeFamily infer_family(Plan *plan, const Node *expr);

/* Whether it is known to be text, or is a string literal. */
bool infer_is_text(Plan *plan, const Node *expr);

/* Whether any NULL argument makes the EXPR_CALL NULL: by FN_STRICT, or for an operator that would
 * be strict but for arrays, by the types of its operands. */
bool infer_is_strict(Plan *plan, const Node *call);
