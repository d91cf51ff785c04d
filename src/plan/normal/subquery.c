/* Subqueries in expressions.
 *
 * A finished subquery is *closed*: its own variables get identities that depend only on what it
 * says, so that two writings of it are one node. The identities hold its height, one more than that
 * of any subquery inside it, which keeps the two from meeting. */
#include "plan/normal/rules.h"
#include "plan/numbering.h"

enum { NUMBER_BITS = 18, MOST_HEIGHT = (CLOSED_VARIABLE >> NUMBER_BITS) - 1 };

static WalkStep note_height(void *context, const Node *node) {
    uint32_t *height = context;
    if (node_kind(node) == NODE_ROW && variable_is_closed(node)) {
        uint32_t own = (node->head.id & ~(uint32_t)CLOSED_VARIABLE) >> NUMBER_BITS;
        *height = own > *height ? own : *height;
    }
    return node->row_bits ? WALK_INTO : WALK_PAST;
}

static const Node *close_subquery(Norm *n, const Node *subquery, const Node *block) {
    Variables own = variables_of(n->plan, block);
    uint32_t height = 0;
    node_walk(n->plan, subquery, &(NodeMap){0}, note_height, &height);
    if (height == MOST_HEIGHT || own.rows.len >> NUMBER_BITS)
        return subquery;

    RootVec stage = {&(Root){subquery}, 1};
    const uint32_t *numbers = number_variables(&(Labelling){n->plan}, &own, &stage, 1);
    Renaming renaming = {n->plan};
    for (size_t i = 0; i < own.rows.len; i++) {
        NodeHead head = own.rows.items[i]->head;
        head.id = CLOSED_VARIABLE | (height + 1) << NUMBER_BITS | numbers[i];
        renaming_add(&renaming, own.rows.items[i], node_make(n->plan, head, NULL, 0));
    }
    return renaming_apply(&renaming, subquery);
}

const Node *subquery_exists(Norm *n, const Node *block) {
    block = block_ignore_duplicates(n, block);
    const Node *rows = sealed_block(block_seal(n, block, LOOKUPS_MOVE));
    const Node *exists =
        NODE(n->plan, EXPR_SUBQUERY, SUBQUERY_EXISTS, rows, node_list(n->plan, NULL, 0));
    return close_subquery(n, exists, block);
}

const Node *norm_subquery(Norm *n, const Node *subquery) {
    SubqueryKind kind = subquery->head.op;
    const Node *block = norm_rows(n, subquery->args[SUBQUERY_ARG_ROWS]);
    if (kind == SUBQUERY_EXISTS)
        return subquery_exists(n, block);
    if (kind != SUBQUERY_SCALAR && kind != SUBQUERY_ARRAY)
        block = block_ignore_duplicates(n, block);

    Sealed *rows = block_seal(n, block, LOOKUPS_STAY);
    const Node *columns =
        sealed_settle_args(rows, norm_expr(n, subquery->args[SUBQUERY_ARG_COLUMNS]));
    const Node *parts[] = {sealed_block(rows), columns};
    const Node *normal = node_make(n->plan, subquery->head, parts, COUNTOF(parts));
    return close_subquery(n, norm_append_marks(n, normal, subquery, SUBQUERY_ARG_OPERAND), block);
}

/* x IN (SELECT y FROM B) => EXISTS (B WHERE x = y), only as a predicate: where IN is NULL, EXISTS
 * is FALSE. So NOT IN is never NOT EXISTS. */
const Node *subquery_in_as_exists(Norm *n, const Node *in) {
    if (in->count != SUBQUERY_ARG_OPERAND + 1 || in->args[SUBQUERY_ARG_COLUMNS]->count != 1)
        return in;
    const Node *operand = in->args[SUBQUERY_ARG_OPERAND];
    if (node_is(operand, EXPR_CALL, CALL_ROW))
        return in;

    Variables own = variables_of(n->plan, in->args[SUBQUERY_ARG_ROWS]);
    Renaming reopening = renaming_fresh(n->plan, &own);
    const Node *block = renaming_apply(&reopening, in->args[SUBQUERY_ARG_ROWS]);
    const Node *column = renaming_apply(&reopening, in->args[SUBQUERY_ARG_COLUMNS]->args[0]);
    const Node *equal = norm_as_predicate(n, compare_values(n, COMPARE_EQ, operand, column));
    return subquery_exists(n, block_filter(n, block, equal));
}
