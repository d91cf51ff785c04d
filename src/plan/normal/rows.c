/* Turns each row source of the plan into an open block. */
#include <assert.h>

#include "plan/normal/rules.h"

/* For a row source that no rule looks into. */
static const Node *norm_leaf(Norm *n, const Node *rows) {
    return block_of(n, norm_args(n, rows));
}

static const Node *inner_join(Norm *n, const Node *left, const Node *right) {
    if (block_is_single_row(right))
        return left;
    return block_is_single_row(left) ? right : block_join(n, left, right);
}

static const Node *full_join(Norm *n, const Node *left, const Node *right, const Node *on) {
    const Node *sides[] = {left, right};
    NodeVec conjuncts = {0};
    add_conjuncts(n, on, &conjuncts);
    return block_of(n, NODE(n->plan, REL_FULL, 0, node_bag(n->plan, &(NodeVec){sides, 2}),
                            node_bag(n->plan, &conjuncts)));
}

static const Node *norm_join(Norm *n, const Node *join) {
    const Node *left = norm_rows(n, join->args[JOIN_ARG_LEFT]);
    const Node *right = norm_rows(n, join->args[JOIN_ARG_RIGHT]);
    const Node *on = norm_predicate(n, join->args[JOIN_ARG_ON]);
    switch ((JoinKind)join->head.op) {
    case JOIN_CROSS:
    case JOIN_INNER:
        return block_filter(n, inner_join(n, left, right), on);
    case JOIN_LEFT:
        return block_left_join(n, left, right, on);
    case JOIN_RIGHT: {
        const Node *preserved = right;
        const Node *padded = left;
        return block_left_join(n, preserved, padded, on);
    }
    case JOIN_FULL:
        return full_join(n, left, right, on);
    case JOIN_SEMI:
        return block_filter(n, left, subquery_exists(n, block_filter(n, right, on)));
    case JOIN_ANTI:
        return block_filter(n, left,
                            logic_negate(n, subquery_exists(n, block_filter(n, right, on))));
    case JOIN_OTHER:
        break;
    }
    return norm_leaf(n, join);
}

/* DISTINCT ON (k) ... ORDER BY o => row_number() OVER (PARTITION BY k ORDER BY o) = 1 */
static const Node *norm_pick(Norm *n, const Node *pick) {
    const Node *row_number = node_call(n->plan, CALL_FUNCTION, STR("row_number"), NULL, 0);
    const Node *frame = node_make(n->plan, (NodeHead){.kind = EXPR_FRAME}, NULL, 0);
    const Node *window = NODE(n->plan, EXPR_WINDOW, 0, row_number, pick->args[ARG_INPUT],
                              pick->args[PICK_ARG_KEYS], pick->args[ARG_ORDER], frame);
    for (size_t i = PICK_ARG_KEYS + 1; i < pick->count; i++)
        window = node_append(n->plan, window, pick->args[i]);
    const Node *is_first =
        compare_values(n, COMPARE_EQ, norm_expr(n, window), literal_from_integer(n, 1));
    return block_filter(n, norm_rows(n, pick->args[ARG_INPUT]), is_first);
}

static const Node *norm_limit(Norm *n, const Node *limit) {
    Sealed *input = block_seal(n, norm_rows(n, limit->args[ARG_INPUT]), LOOKUPS_STAY);
    const Node *normal = norm_args(n, limit);
    const Node *order = settle_order(n, input, normal->args[ARG_ORDER], NULL);
    normal = node_with_arg(n->plan, normal, ARG_ORDER, order);

    int64_t offset;
    if (literal_integer(normal->args[LIMIT_ARG_OFFSET], &offset) && offset == 0)
        normal = node_with_arg(n->plan, normal, LIMIT_ARG_OFFSET, n->null);
    if (normal->args[LIMIT_ARG_COUNT] == n->null && normal->args[LIMIT_ARG_OFFSET] == n->null &&
        order->count == 0)
        return norm_rows(n, limit->args[ARG_INPUT]);
    return block_of(n, normal);
}

static const Node *norm_select_list(Norm *n, const Node *rows) {
    NodeVec calls = {0};
    for (size_t i = 1; i < rows->count; i++) {
        const Node *call = norm_expr(n, rows->args[i]);
        vec_push(n->arena, &calls, call);
    }
    const Node *args[] = {rows->args[0], node_set(n->plan, &calls)};
    return block_of(n, node_make(n->plan, rows->head, args, COUNTOF(args)));
}

static const Node *rows_once(Norm *n, const Node *rows) {
    NodeKind kind = node_kind(rows);
    assert(kind >= REL_ONE && kind <= REL_OPAQUE);
    if (kind == REL_FILTER)
        return block_filter(n, norm_rows(n, rows->args[ARG_INPUT]),
                            norm_predicate(n, rows->args[ARG_PREDICATE]));
    if (kind == REL_SORT) /* whatever relies on the order holds it as an EXPR_SORTED */
        return norm_rows(n, rows->args[ARG_INPUT]);
    if (kind == REL_JOIN)
        return norm_join(n, rows);
    if (kind == REL_GROUP)
        return norm_group(n, rows);
    if (kind == REL_PICK)
        return norm_pick(n, rows);
    if (kind == REL_LIMIT)
        return norm_limit(n, rows);
    if (kind == REL_UNION || kind == REL_INTERSECT || kind == REL_EXCEPT)
        return norm_set_operation(n, rows);
    return node_is_select_list(rows) ? norm_select_list(n, rows) : norm_leaf(n, rows);
}

const Node *norm_rows(Norm *n, const Node *rows) {
    const Node *known = nodemap_get(&n->blocks, rows);
    return known ? known : norm_remember(n, &n->blocks, rows, rows_once(n, rows));
}
