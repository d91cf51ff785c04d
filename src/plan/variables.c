#include "plan/variables.h"

void variables_add(Plan *plan, Variables *variables, const Node *row) {
    if (!nodemap_add(plan_arena(plan), &variables->members, row))
        return;
    vec_push(plan_arena(plan), &variables->rows, row);
    variables->bits |= row->row_bits;
}

static void add_rows_among(Plan *plan, const Node *node, NodeVec *inputs) {
    for (size_t i = 0; i < node->count; i++) {
        const Node *arg = node->args[i];
        if (node_is_rows(arg))
            vec_push(plan_arena(plan), inputs, arg);
        else if (node_kind(arg) == NODE_LIST)
            add_rows_among(plan, arg, inputs);
    }
}

NodeVec rows_inputs(Plan *plan, const Node *rows) {
    NodeVec inputs = {0};
    if (node_kind(rows) != REL_INSTANCE)
        add_rows_among(plan, rows, &inputs);
    return inputs;
}

static void add_variables(Plan *plan, const Node *rows, Variables *variables) {
    const Node *own = node_own_row(rows);
    if (own)
        variables_add(plan, variables, own);
    NodeVec inputs = rows_inputs(plan, rows);
    for (size_t i = 0; i < inputs.len; i++)
        add_variables(plan, inputs.items[i], variables);
}

Variables variables_of(Plan *plan, const Node *rows) {
    Variables variables = {0};
    add_variables(plan, rows, &variables);
    return variables;
}

static WalkStep stop_at_member(void *context, const Node *node) {
    const Variables *variables = context;
    if (!(node->row_bits & variables->bits))
        return WALK_PAST;
    /* Its row comes after a value that may be very large. */
    if (node_kind(node) == EXPR_VIA)
        node = node->args[1];
    return node_kind(node) == NODE_ROW && variables_have(variables, node) ? WALK_STOP : WALK_INTO;
}

bool variables_mentioned(Plan *plan, const Variables *variables, const Node *node) {
    if (!(node->row_bits & variables->bits))
        return false;
    NodeMap seen = {0};
    return !node_walk(plan, node, &seen, stop_at_member, (void *)variables);
}

void renaming_add(Renaming *renaming, const Node *from, const Node *to) {
    nodemap_put(plan_arena(renaming->plan), &renaming->done, from, to);
    renaming->bits |= from->row_bits;
}

Renaming renaming_fresh(Plan *plan, const Variables *variables) {
    Renaming renaming = {plan};
    for (size_t i = 0; i < variables->rows.len; i++) {
        const Node *row = variables->rows.items[i];
        renaming_add(&renaming, row, node_new_row(plan, row->head.name));
    }
    return renaming;
}

static const Node *keep_if_untouched(void *context, const Node *node) {
    Renaming *renaming = context;
    if (!(node->row_bits & renaming->bits))
        return node;
    /* The shared body has variables of its own, and may be far larger than what is renamed. */
    bool is_instance = node_is(node, REL_INSTANCE, INSTANCE_CLOSED);
    if (!is_instance && !node_is(node, EXPR_VIA, INSTANCE_CLOSED))
        return NULL;
    size_t slot = is_instance ? 0 : 1;
    return node_with_arg(renaming->plan, node, slot, renaming_apply(renaming, node->args[slot]));
}

const Node *renaming_apply(Renaming *renaming, const Node *node) {
    return node_rewrite(renaming->plan, node, &renaming->done, keep_if_untouched, renaming);
}
