/* The way in: which rules apply to which kind of expression. */
#include "plan/normal/rules.h"

Norm *norm_new(Plan *plan) {
    Norm *n = NEW(plan_arena(plan), Norm);
    n->plan = plan;
    n->arena = plan_arena(plan);
    n->dialect = plan_dialect(plan);
    n->yes = node_literal(plan, LITERAL_TRUE, (Str){0});
    n->no = node_literal(plan, LITERAL_FALSE, (Str){0});
    n->null = node_literal(plan, LITERAL_NULL, (Str){0});
    return n;
}

const Node *norm_remember(Norm *n, NodeMap *memory, const Node *key, const Node *result) {
    nodemap_put(n->arena, memory, key, result);
    return result;
}

bool expr_is_sealed_off(const Node *node) {
    NodeKind kind = node_kind(node);
    return kind == EXPR_AGGREGATE || kind == EXPR_GROUP_KEY || kind == EXPR_WINDOW ||
           kind == EXPR_DRAW || kind == EXPR_CHOICE || kind == EXPR_VIA || kind == EXPR_OUTPUT ||
           kind == EXPR_SORTED;
}

static const Node *simplify_literal(Norm *n, const Node *literal) {
    if (literal->head.op == LITERAL_NULL)
        return n->null;
    if (literal->head.op == LITERAL_TRUE)
        return n->yes;
    if (literal->head.op == LITERAL_NUMBER)
        return literal_respell_number(n, literal);
    return literal->head.op == LITERAL_FALSE ? n->no : literal;
}

static const Node *simplify_logic(Norm *n, const Node *node) {
    NodeVec operands = {0};
    nodevec_add_args(n->plan, &operands, node);
    return logic_combine(n, node_kind(node), &operands);
}

static const Node *simplify_not(Norm *n, const Node *node) {
    return logic_negate(n, node->args[0]);
}

/* Exactly one candidate exists, so their order means nothing. */
static const Node *simplify_either(Norm *n, const Node *either) {
    NodeHead head = {.kind = EXPR_EITHER, .unordered = true};
    return node_make(n->plan, head, either->args, either->count);
}

typedef const Node *Rule(Norm *n, const Node *node);

const Node *simplify(Norm *n, const Node *node) {
    static Rule *const rules[REL_FULL + 1] = {
        [EXPR_LITERAL] = simplify_literal, [EXPR_EITHER] = simplify_either,
        [EXPR_CALL] = simplify_call,       [EXPR_CAST] = simplify_cast,
        [EXPR_AND] = simplify_logic,       [EXPR_OR] = simplify_logic,
        [EXPR_NOT] = simplify_not,         [EXPR_COMPARE] = simplify_compare,
        [EXPR_IS] = simplify_is,           [EXPR_IN] = simplify_in,
        [EXPR_BETWEEN] = simplify_between, [EXPR_CASE] = simplify_case,
        [EXPR_CASE_OF] = simplify_case_of,
    };
    Rule *rule = rules[node_kind(node)];
    return rule ? rule(n, node) : node;
}

const Node *simplify_mapped(Norm *n, const Node *node, NodeMapper *map, void *context) {
    const Node *mapped = node_map_args(n->plan, node, map, context);
    return mapped == node ? node : simplify(n, literal_keep_types(n->plan, node, mapped));
}

static const Node *norm_argument(void *context, const Node *node) {
    return norm_expr(context, node);
}

const Node *norm_args(Norm *n, const Node *node) {
    return literal_keep_types(n->plan, node, node_map_args(n->plan, node, norm_argument, n));
}

const Node *norm_append_marks(Norm *n, const Node *normal, const Node *written, size_t first) {
    for (size_t i = first; i < written->count; i++)
        normal = node_append(n->plan, normal, norm_expr(n, written->args[i]));
    return normal;
}

static const Node *norm_draw(Norm *n, const Node *draw) {
    Sealed *seen = block_seal(n, norm_rows(n, draw->args[ARG_SEEN]), LOOKUPS_MOVE);
    const Node *value = sealed_settle(seen, norm_expr(n, draw->args[ARG_VALUE]));
    return NODE(n->plan, EXPR_DRAW, 0, value, sealed_block(seen), node_site(draw));
}

static void add_branch_order(Norm *n, const Node *rows, NodeVec *order) {
    for (size_t i = 0; i < rows->count; i++) {
        if (node_kind(rows->args[i]) == REL_UNION)
            add_branch_order(n, rows->args[i], order);
        else
            vec_push(n->arena, order, rows_anchors(n, norm_rows(n, rows->args[i])));
    }
}

static const Node *norm_sorted(Norm *n, const Node *sorted) {
    const Node *sort = sorted->args[0];
    if (node_kind(sort) == REL_UNION) {
        NodeVec order = {0};
        add_branch_order(n, sort, &order);
        return node_make(n->plan, sorted->head, order.items, order.len);
    }
    Sealed *input = block_seal(n, norm_rows(n, sort), LOOKUPS_MOVE);
    const Node *order = settle_order(n, input, norm_expr(n, sort->args[ARG_ORDER]), NULL);
    return NODE(n->plan, EXPR_SORTED, 0, sealed_block(input), order);
}

const Node *norm_expr(Norm *n, const Node *expr) {
    /* These point to rows, and settle their own arguments over them. */
    static Rule *const rules[REL_FULL + 1] = {
        [EXPR_AGGREGATE] = norm_aggregate, [EXPR_WINDOW] = norm_window,
        [EXPR_DRAW] = norm_draw,           [EXPR_SUBQUERY] = norm_subquery,
        [EXPR_IF_JOINED] = norm_if_joined, [EXPR_CHOICE] = norm_choice,
        [EXPR_SORTED] = norm_sorted,       [EXPR_GROUP_KEY] = norm_group_key,
    };
    if (node_kind(expr) == EXPR_COLUMN)
        return expr;
    const Node *result = nodemap_get(&n->exprs, expr);
    if (result)
        return result;

    if (node_is_rows(expr))
        result = sealed_block(block_seal(n, norm_rows(n, expr), LOOKUPS_STAY));
    else if (rules[node_kind(expr)])
        result = rules[node_kind(expr)](n, expr);
    else if (call_catches_errors(expr))
        result = norm_caught(n, expr);
    else
        result = simplify(n, norm_args(n, expr));
    return norm_remember(n, &n->exprs, expr, result);
}

const Node *norm_predicate(Norm *n, const Node *expr) {
    return norm_as_predicate(n, norm_expr(n, expr));
}

Shape norm_shape(Norm *n, const Shape *shape) {
    Sealed *sealed = block_seal(n, norm_rows(n, shape->rows), LOOKUPS_MOVE);
    Shape normal = {sealed_block(sealed)};
    for (size_t i = 0; i < shape->columns.len; i++) {
        const Node *column = sealed_settle(sealed, norm_expr(n, shape->columns.items[i]));
        column = formula_push_into_union(n, normal.rows, column);
        /* A stored literal has its default type anyway. */
        const Node *literal = literal_under_cast(n->plan, column);
        vec_push(n->arena, &normal.columns, literal ? literal : column);
    }
    return normal;
}
