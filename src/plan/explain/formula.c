#include "plan/explain/explain.h"

bool explain_needs_guard(Explainer *e, const Node *if_joined) {
    return norm_expr(e->norm, if_joined) != norm_expr(e->norm, if_joined->args[ARG_VALUE]);
}

static const Node *forget_rows(void *context, const Node *node);

static const Node *without_rows(Explainer *e, const Node *node) {
    if (node_kind(node) == EXPR_COLUMN)
        return node;
    return node_rewrite(e->plan, node, &e->formulas, forget_rows, e);
}

/* Aggregates and windows keep their kind, so that the rules for their spellings still apply. */
static const Node *over_no_rows(Explainer *e, const Node *node, size_t count) {
    const Node *row = node_make(e->plan, (NodeHead){.kind = NODE_ROW}, NULL, 0);
    const Node *rows = NODE(e->plan, REL_ONE, 0, row);
    if (node_kind(node) == EXPR_AGGREGATE)
        rows = NODE(e->plan, REL_GROUP, GROUP_WHOLE, rows, node_list(e->plan, NULL, 0), row);

    const Node *args[WINDOW_ARG_FRAME + 1];
    for (size_t i = 0; i < count; i++)
        args[i] = i == ARG_SEEN ? rows : without_rows(e, node->args[i]);
    return node_make(e->plan, node->head, args, count);
}

static const Node *arms_as_set(Explainer *e, const Node *choice) {
    NodeVec values = {0};
    for (size_t i = 0; i < choice->count; i++) {
        const Node *value = without_rows(e, choice->args[i]->args[ARG_VALUE]);
        vec_push(plan_arena(e->plan), &values, value);
    }
    return node_set(e->plan, &values);
}

static const Node *forget_rows(void *context, const Node *node) {
    Explainer *e = context;
    NodeKind kind = node_kind(node);
    if (kind == EXPR_SUBQUERY || node_is_rows(node))
        return node;
    if (kind == EXPR_AGGREGATE)
        return over_no_rows(e, node, ARG_SEEN + 1);
    if (kind == EXPR_WINDOW)
        return over_no_rows(e, node, WINDOW_ARG_FRAME + 1);
    if (kind == EXPR_CHOICE)
        return arms_as_set(e, node);
    if (kind != EXPR_IF_JOINED && kind != EXPR_DRAW && kind != EXPR_GROUP_KEY)
        return NULL;

    const Node *value = without_rows(e, node->args[ARG_VALUE]);
    if (kind == EXPR_IF_JOINED && explain_needs_guard(e, node))
        return node_call(e->plan, CALL_FUNCTION, STR("if joined"), &value, 1);
    return value;
}

const Node *explain_formula(Explainer *e, const Node *expr) {
    return norm_expr(e->norm, without_rows(e, expr));
}
