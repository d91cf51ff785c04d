/* shape.h - how structs and arrays pass through expressions.
 *
 * A struct keeps its fields while it is put in an array, picked from a group or carried through a
 * join. The binder follows that to expand `value.*`, and lineage to find the inputs of one field.
 */
#pragma once

#include "plan/node.h"

/* The name of the EXPR_OUTPUT that is one element of its input. */
#define SHAPE_ELEMENT "element"
/* The name of the EXPR_OUTPUT that is one result of a call in a select list. */
#define SHAPE_EACH "each"
/* The name of the MODIFIER_OTHER that holds a rest among the fields of a row. */
#define SHAPE_REST "columns"

/* Whether the node's result is made of whole values of this argument, or of its elements, and
 * what those values hold does not decide which are chosen. */
bool shape_is_carried(const Node *node, size_t slot);
