/* Grouping. DISTINCT and UNION are groupings by all their columns. */
#include "plan/normal/rules.h"

/* Adds the columns that the block allows only one value, which split no group. */
static const Node *keys_with_pinned(Norm *n, const Node *block, const Node *keys) {
    const Node *conjuncts = block_conjuncts(block);
    for (size_t i = 0; i < conjuncts->count; i++) {
        const Node *literal;
        const Node *pinned = conjunct_pins(n, conjuncts->args[i], &literal);
        if (pinned && node_kind(pinned) == EXPR_COLUMN)
            keys = node_append(n->plan, keys, pinned);
    }
    return keys;
}

Partitioning partitioning_of(Norm *n, const Node *block, const Node *keys) {
    Partitioning p = {n, variables_of(n->plan, block)};
    for (size_t i = 0; i < keys->count; i++)
        nodemap_add(n->arena, &p.keys, keys->args[i]);
    return p;
}

/* An aggregate over the groups of an inner grouping is fixed where that grouping's keys are. That
 * needs the grouping to be present: a padded row and the group of NULL keys would look alike. */
static bool aggregate_is_fixed(const Partitioning *p, const Node *aggregate) {
    const Node *group = aggregate->args[ARG_SEEN];
    if (!p->sealed || !node_is(group, REL_GROUP, GROUP_KEYS) ||
        !sealed_always_has(p->sealed, group))
        return false;
    const Node *keys = group->args[ARG_KEYS];
    for (size_t i = 0; i < keys->count; i++)
        if (!nodemap_get(&p->keys, keys->args[i]))
            return false;
    return true;
}

/* Whether the expression is fixed by the keys among its parts. Members of a group have equal keys,
 * which need not be identical: 1.0 and 1.00 differ as text. A comparison cannot tell them apart. */
static bool parts_are_fixed(Partitioning *p, const Node *expr) {
    if (node_kind(expr) == NODE_ROW)
        return !variables_have(&p->varying, expr);
    if (node_kind(expr) == EXPR_AGGREGATE && aggregate_is_fixed(p, expr))
        return true;
    if (node_kind(expr) == EXPR_DRAW)
        return false;
    bool only_compares = node_kind(expr) == EXPR_COMPARE || node_kind(expr) == EXPR_IS;
    for (size_t i = 0; i < expr->count; i++)
        if (!(only_compares && nodemap_get(&p->keys, expr->args[i])) &&
            !partitioning_fixes(p, expr->args[i]))
            return false;
    return true;
}

bool partitioning_fixes(Partitioning *p, const Node *expr) {
    Norm *n = p->n;
    if (!(expr->row_bits & p->varying.bits))
        return true;
    const Node *answer = nodemap_get(&p->fixed, expr);
    if (answer)
        return answer == n->yes;
    bool is_exact_key = nodemap_get(&p->keys, expr) &&
                        type_equality_is_identity(n->dialect, infer_type(n->plan, expr));
    bool fixed = is_exact_key || parts_are_fixed(p, expr);
    norm_remember(n, &p->fixed, expr, fixed ? n->yes : n->no);
    return fixed;
}

const Node *partitioning_split(Partitioning *p, const Node *block, NodeVec *whole) {
    Norm *n = p->n;
    block = block_drop_implied(n, block);
    const Node *conjuncts = block_conjuncts(block);
    NodeVec within = {0};
    for (size_t i = 0; i < conjuncts->count; i++) {
        NodeVec *into = partitioning_fixes(p, conjuncts->args[i]) ? whole : &within;
        vec_push(n->arena, into, conjuncts->args[i]);
    }
    return node_with_arg(n->plan, block, 1, node_bag(n->plan, &within));
}

const Node *sealed_needed_keys(Norm *n, Sealed *sealed, const Node *block, const Node *keys) {
    keys = sealed_apply(sealed, keys);
    Partitioning p = partitioning_of(n, block, keys);
    p.sealed = sealed;
    NodeVec needed = {0};
    for (size_t i = 0; i < keys->count; i++)
        if (!parts_are_fixed(&p, keys->args[i]))
            vec_push(n->arena, &needed, keys->args[i]);
    return node_set(n->plan, &needed);
}

static bool has_loose_key(Norm *n, const Node *group) {
    const Node *keys = group->args[ARG_KEYS];
    for (size_t i = 0; i < keys->count; i++)
        if (expr_has_loose_equality(n, keys->args[i]))
            return true;
    return false;
}

/* A grouping that only keeps one tuple of each group makes no difference to a reader that does not
 * count tuples, unless that reader could tell the members apart: 0.0 and -0.0 differ as text.
 * Its aggregates stay valid, as each points to the rows that it sums up. */
static const Node *input_ignoring_duplicates(Norm *n, const Node *input) {
    if (node_is(input, REL_GROUP, GROUP_KEYS) && !has_loose_key(n, input))
        return block_ignore_duplicates(n, input->args[ARG_INPUT]);
    if (node_kind(input) != REL_UNION)
        return NULL;
    NodeVec branches = {0};
    for (size_t i = 0; i < input->count; i++) {
        const Node *branch = block_ignore_duplicates(n, input->args[i]);
        vec_push(n->arena, &branches, sealed_block(block_seal(n, branch, LOOKUPS_STAY)));
    }
    return block_of(n, union_make(n, &branches));
}

const Node *block_ignore_duplicates(Norm *n, const Node *block) {
    const Node *known = nodemap_get(&n->duplicates_ignored, block);
    if (known)
        return known;
    NodeVec inputs = {0};
    NodeVec conjuncts = {0};
    nodevec_add_args(n->plan, &conjuncts, block_conjuncts(block));
    for (size_t i = 0; i < block_inputs(block)->count; i++) {
        const Node *input = block_inputs(block)->args[i];
        const Node *opened = input_ignoring_duplicates(n, input);
        if (opened) {
            nodevec_add_args(n->plan, &inputs, block_inputs(opened));
            nodevec_add_args(n->plan, &conjuncts, block_conjuncts(opened));
        } else {
            vec_push(n->arena, &inputs, input);
        }
    }
    return norm_remember(n, &n->duplicates_ignored, block, block_make(n, &inputs, &conjuncts));
}

typedef struct {
    Sealed *input;      /* what the aggregates' arguments are settled over */
    const Node *summed; /* the grouping that the aggregates point to */
    const Node *block;  /* its rows */
    bool keys_as_written;
} NormalGroup;

static const Node *group_by_keys(Norm *n, Sealed *input, const Node *block, const Node *keys) {
    const Node *needed = sealed_needed_keys(n, input, block, keys);
    return NODE(n->plan, REL_GROUP, GROUP_KEYS, sealed_block(input), needed);
}

static bool is_among(const Node *item, const Node *list) {
    for (size_t i = 0; i < list->count; i++)
        if (list->args[i] == item)
            return true;
    return false;
}

/* Whether no two tuples of the block have the same keys: it has only one, or it is an INTERSECT or
 * EXCEPT of those columns. */
static bool is_already_distinct(const Node *block, const Node *keys) {
    const Node *inputs = block_inputs(block);
    if (inputs->count != 1)
        return false;
    const Node *input = inputs->args[0];
    if (!node_is(input, REL_INTERSECT, 0) && !node_is(input, REL_EXCEPT, 0))
        return node_is(input, REL_GROUP, GROUP_WHOLE);
    for (size_t i = 0; i < input->args[1]->count; i++)
        if (!is_among(input->args[1]->args[i], keys))
            return false;
    return true;
}

/* A filter that keeps or drops whole groups goes above the grouping, so WHERE and HAVING meet.
 * Not so without keys, where the one row is there even if no input is. */
static NormalGroup norm_keyed(Norm *n, const Node *block, const Node *keys) {
    const Node *unchanged = is_already_distinct(block, keys) ? block : NULL;
    keys = keys_with_pinned(n, block, keys);
    Partitioning p = partitioning_of(n, block, keys);
    NodeVec whole = {0};
    block = partitioning_split(&p, block, &whole);

    NormalGroup group = {block_seal_keeping(n, block, LOOKUPS_MOVE, keys)};
    group.summed = group_by_keys(n, group.input, block, keys);

    /* Which groups there are does not depend on how many tuples each has. */
    const Node *uncounted = block_ignore_duplicates(n, block);
    Sealed *keys_only = block_seal_keeping(n, uncounted, LOOKUPS_UNCOUNTED, keys);
    const Node *rows = group_by_keys(n, keys_only, uncounted, keys);
    group.block = unchanged ? unchanged : block_make(n, &(NodeVec){&rows, 1}, &whole);
    return group;
}

static const Node *as_set(void *context, const Node *keys) {
    Norm *n = context;
    NodeVec items = {0};
    nodevec_add_args(n->plan, &items, keys);
    return node_set(n->plan, &items);
}

/* No grouping set is dropped or merged: one that is repeated repeats its rows. */
static NormalGroup norm_unkeyed(Norm *n, const Node *written, const Node *block, const Node *sets) {
    NormalGroup group = {block_seal_keeping(n, block, LOOKUPS_MOVE, sets)};
    NodeVec settled = {0};
    nodevec_add_args(n->plan, &settled, node_map_args(n->plan, sets, as_set, n));
    group.summed = NODE(n->plan, REL_GROUP, written->head.op, sealed_block(group.input),
                        node_bag(n->plan, &settled), written->args[GROUP_ARG_ROW]);
    group.block = block_of(n, group.summed);
    return group;
}

/* Under grouping sets, `a > 1` and `1 < a` are two keys, each NULL in the sets that lack it. */
static bool would_merge_keys(Norm *n, const Node *sets) {
    NodeMap written_as = {0};
    for (size_t i = 0; i < sets->count; i++) {
        for (size_t j = 0; j < sets->args[i]->count; j++) {
            const Node *key = sets->args[i]->args[j];
            const Node *other = nodemap_get(&written_as, norm_expr(n, key));
            if (other && other != key)
                return true;
            nodemap_put(n->arena, &written_as, norm_expr(n, key), key);
        }
    }
    return false;
}

static const NormalGroup *normal_group(Norm *n, const Node *written) {
    NormalGroup *group = (NormalGroup *)nodemap_get(&n->groupings, written);
    if (group)
        return group;
    const Node *block = norm_rows(n, written->args[ARG_INPUT]);
    const Node *keys = written->args[ARG_KEYS];
    bool keys_as_written = written->head.op == GROUP_SETS && would_merge_keys(n, keys);
    keys = keys_as_written ? keys : norm_expr(n, keys);
    bool has_keys = written->head.op != GROUP_WHOLE && written->head.op != GROUP_SETS;
    group = NEW(n->arena, NormalGroup);
    *group = has_keys ? norm_keyed(n, block, keys) : norm_unkeyed(n, written, block, keys);
    group->keys_as_written = keys_as_written;
    nodemap_put(n->arena, &n->groupings, written, group);
    return group;
}

const Node *norm_group(Norm *n, const Node *group) {
    return normal_group(n, group)->block;
}

const Node *norm_group_key(Norm *n, const Node *key) {
    const NormalGroup *group = normal_group(n, key->args[ARG_SEEN]);
    const Node *value = key->args[ARG_VALUE];
    return NODE(n->plan, EXPR_GROUP_KEY, 0, group->keys_as_written ? value : norm_expr(n, value),
                group->block);
}

/* Also count(x) => count(*), if no tuple that it sees has x NULL. */
static const Node *simplify_over(Norm *n, Sealed *input, const Node *call) {
    call = simplify_aggregate_call(n, sealed_apply(input, call));
    if (!call_is(call, "count") || call->count != 1 || !expr_is_plain(n, call->args[0]) ||
        !supposing_block_rejects(&(Supposing){n, .null_value = call->args[0]}, sealed_block(input)))
        return call;
    return simplify_aggregate_call(n, node_with_arg(n->plan, call, 0, n->yes));
}

const Node *norm_aggregate(Norm *n, const Node *aggregate) {
    const NormalGroup *group = normal_group(n, aggregate->args[ARG_SEEN]);
    const Node *call = norm_expr(n, aggregate->args[ARG_VALUE]);
    /* grouping(k) names a key, and under grouping sets two equal keys are still two keys. */
    if (!node_is(group->summed, REL_GROUP, GROUP_SETS) ||
        !str_starts_with(call->head.name, STR("grouping")))
        call = sealed_settle_args(group->input, simplify_over(n, group->input, call));
    else if (group->keys_as_written)
        call = aggregate->args[ARG_VALUE];
    const Node *normal = NODE(n->plan, EXPR_AGGREGATE, 0, call, group->summed);
    return norm_append_marks(n, normal, aggregate, ARG_SEEN + 1);
}
