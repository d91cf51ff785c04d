/* Blocks: inner joins as a bag of inputs and a set of conjuncts, with left joins among the inputs.
 *
 * A REL_OPTIONAL extends each tuple of the other inputs by its matches, or by nothing if it has
 * none. So it commutes with inner joins and with other left joins, and only what its ON mentions
 * orders it after another. */
#include "plan/normal/rules.h"

const Node *rows_picked_from(const Node *input) {
    bool picks = node_is(input, REL_GROUP, GROUP_KEYS) || node_kind(input) == REL_LIMIT;
    return picks ? input->args[ARG_INPUT] : NULL;
}

const Node *block_make(Norm *n, const NodeVec *inputs, const NodeVec *conjuncts) {
    NodeVec simplest = {0};
    add_conjuncts(n, norm_as_predicate(n, logic_combine(n, EXPR_AND, conjuncts)), &simplest);
    return NODE(n->plan, REL_BLOCK, 0, node_bag(n->plan, inputs), node_bag(n->plan, &simplest));
}

const Node *block_of(Norm *n, const Node *input) {
    return block_make(n, &(NodeVec){&input, 1}, &(NodeVec){0});
}

bool block_is_single_row(const Node *block) {
    const Node *inputs = block_inputs(block);
    return inputs->count == 1 && node_kind(inputs->args[0]) == REL_ONE &&
           block_conjuncts(block)->count == 0;
}

typedef struct {
    NodeVec inputs, conjuncts;
} Parts;

static void add_block(Norm *n, Parts *parts, const Node *block) {
    nodevec_add_args(n->plan, &parts->inputs, block_inputs(block));
    nodevec_add_args(n->plan, &parts->conjuncts, block_conjuncts(block));
}

static bool discards_unmatched(Norm *n, const NodeVec *conjuncts, const Node *side) {
    uint64_t mentioned = 0;
    for (size_t i = 0; i < conjuncts->len; i++)
        mentioned |= conjuncts->items[i]->row_bits;
    if (!(mentioned & side->row_bits))
        return false;

    Supposing unmatched = {n, variables_of(n->plan, side)};
    for (size_t i = 0; i < conjuncts->len; i++)
        if (supposing_rejects(&unmatched, conjuncts->items[i]))
            return true;
    return false;
}

/* An outer join loses the side whose padded rows a conjunct of the same block discards: LEFT
 * becomes INNER, and FULL becomes LEFT. Mentioning the side is not enough: `coalesce(b.x, 0) = 0`
 * and `b.x NOT IN (<no rows>)` both pass a padded row. Returns the join as a block, or NULL. */
static const Node *strengthen(Norm *n, const Node *input, const NodeVec *conjuncts) {
    if (node_kind(input) == REL_OPTIONAL)
        return discards_unmatched(n, conjuncts, input->args[0]) ? input->args[0] : NULL;
    if (node_kind(input) != REL_FULL)
        return NULL;

    const Node *sides = input->args[0];
    for (size_t i = 0; i < 2; i++) {
        if (discards_unmatched(n, conjuncts, sides->args[i])) {
            NodeVec on = {0};
            nodevec_add_args(n->plan, &on, input->args[1]);
            return block_left_join(n, sides->args[i], sides->args[1 - i],
                                   norm_as_predicate(n, logic_combine(n, EXPR_AND, &on)));
        }
    }
    return NULL;
}

/* An ON that becomes a filter may strengthen another join, so this repeats. */
static void strengthen_joins(Norm *n, Parts *parts) {
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < parts->inputs.len; i++) {
            const Node *stronger = strengthen(n, parts->inputs.items[i], &parts->conjuncts);
            if (!stronger)
                continue;
            parts->inputs.items[i] = vec_last(&parts->inputs);
            parts->inputs.len--;
            add_block(n, parts, stronger);
            changed = true;
        }
    }
}

const Node *block_filter(Norm *n, const Node *block, const Node *predicate) {
    if (predicate == n->yes)
        return block;
    Parts parts = {0};
    add_block(n, &parts, block);
    add_conjuncts(n, predicate, &parts.conjuncts);
    strengthen_joins(n, &parts);
    return block_make(n, &parts.inputs, &parts.conjuncts);
}

const Node *block_join(Norm *n, const Node *left, const Node *right) {
    Parts parts = {0};
    add_block(n, &parts, left);
    add_block(n, &parts, right);
    /* A lateral input's filter may discard the other side's padded rows. */
    if (block_conjuncts(right)->count)
        strengthen_joins(n, &parts);
    return block_make(n, &parts.inputs, &parts.conjuncts);
}

/* A LEFT JOIN (B LEFT JOIN C) => (A LEFT JOIN B) LEFT JOIN C, provided:
 *  (1) Nothing else in the side mentions C, so C has no say in whether B matches.
 *  (2) C's ON cannot be TRUE when the side is absent. Otherwise C would join to padded rows. */
static bool can_leave_side(Norm *n, const Parts *side, size_t index, const Variables *of_side) {
    const Node *optional = side->inputs.items[index];
    if (node_kind(optional) != REL_OPTIONAL)
        return false;
    Variables own = variables_of(n->plan, optional);
    for (size_t i = 0; i < side->inputs.len; i++) /* (1) */
        if (i != index && variables_mentioned(n->plan, &own, side->inputs.items[i]))
            return false;
    for (size_t i = 0; i < side->conjuncts.len; i++)
        if (variables_mentioned(n->plan, &own, side->conjuncts.items[i]))
            return false;

    Supposing unmatched = {n};
    for (size_t i = 0; i < of_side->rows.len; i++)
        if (!variables_have(&own, of_side->rows.items[i]))
            variables_add(n->plan, &unmatched.absent, of_side->rows.items[i]);
    return supposing_block_rejects(&unmatched, optional->args[0]); /* (2) */
}

const Node *block_left_join(Norm *n, const Node *left, const Node *right, const Node *predicate) {
    Parts joined = {0};
    Parts side = {0};
    add_block(n, &joined, left);
    add_block(n, &side, block_filter(n, right, predicate));

    /* A join is made after those that it depends on, so from the end, dependants leave first. */
    Variables of_side = variables_of(n->plan, right);
    for (size_t i = side.inputs.len; i-- > 0;) {
        if (!can_leave_side(n, &side, i, &of_side))
            continue;
        vec_push(n->arena, &joined.inputs, side.inputs.items[i]);
        side.inputs.items[i] = vec_last(&side.inputs);
        side.inputs.len--;
    }

    const Node *optional =
        NODE(n->plan, REL_OPTIONAL, 0, block_make(n, &side.inputs, &side.conjuncts));
    vec_push(n->arena, &joined.inputs, optional);
    return block_make(n, &joined.inputs, &joined.conjuncts);
}
