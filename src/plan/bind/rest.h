/* rest.h - the value that stands for all the unknown columns of an open relation.
 *
 * It is an ordinary expression with a *slot* where a column's name would go. For a table the slot
 * is an EXPR_REST. For any other source it is a keyword or an EXPR_OUTPUT whose name starts with
 * `*`. Slots are found by following the first argument of each wrapper, the field of a field
 * access and all alternatives of a choice, so the rows that a wrapper points to never change. */
#pragma once

#include "plan/node.h"

/* The column that `rest` would hold under this key. */
const Node *rest_column(Plan *plan, const Node *rest, Str key);
/* The same rest, less the columns with these keys. */
const Node *rest_without(Plan *plan, const Node *rest, const StrVec *keys);
/* Whether `formula` can only have bound if this column of a rest exists. False if unsure. */
bool rest_is_relied_on(const Node *guess, const Node *formula);
/* The rest of a table's reading. `hidden` may be in any order. */
const Node *rest_of_table(Plan *plan, const Node *row, const StrVec *hidden);
/* The one value, or an EXPR_EITHER or EXPR_FIRST_OF of the distinct ones. NULL if there is none. */
const Node *rest_alternatives(Plan *plan, NodeKind kind, NodeVec *values);

static inline bool rest_is_slot(Str name) {
    return name.len > 0 && name.ptr[0] == '*';
}
