/* Sealing a block: the rules that need all of its conjuncts. */
#include "plan/normal/rules.h"

enum { MOST_CHECKED_CONJUNCTS = 512 };

struct Sealed {
    const Node *block;
    Facts facts;
    LookupVec lookups;
};

static const Node *tested_for_null(const Node *conjunct) {
    return node_is(conjunct, EXPR_IS, LITERAL_NULL) ? conjunct->args[0] : NULL;
}

static NodeVec all_but(Norm *n, const Node *list, size_t skipped) {
    NodeVec rest = {0};
    for (size_t i = 0; i < list->count; i++)
        if (i != skipped)
            vec_push(n->arena, &rest, list->args[i]);
    return rest;
}

const Node *block_drop_implied(Norm *n, const Node *block) {
    const Node *written = block_conjuncts(block);
    for (size_t i = written->count; i-- > 0 && written->count <= MOST_CHECKED_CONJUNCTS;) {
        const Node *conjunct = block_conjuncts(block)->args[i];
        if (node_kind(conjunct) != EXPR_NOT || !tested_for_null(conjunct->args[0]))
            continue;
        NodeVec others = all_but(n, block_conjuncts(block), i);
        const Node *without = node_with_arg(n->plan, block, 1, node_bag(n->plan, &others));
        Supposing is_null = {n, .null_value = tested_for_null(conjunct->args[0])};
        if (supposing_block_rejects(&is_null, without))
            block = without;
    }
    return block;
}

/* Whether `value` is NULL exactly when the left join found no row. */
static bool tells_unmatched(Norm *n, const Node *value, const Node *side) {
    if (!(value->row_bits & side->row_bits))
        return false;
    if (!supposing_is_null(&(Supposing){n, variables_of(n->plan, side)}, value))
        return false;
    if (node_kind(value) == EXPR_IF_JOINED && literal_is_non_null(value->args[ARG_VALUE]))
        return value->args[ARG_SEEN] == rows_anchors(n, side);
    return supposing_block_rejects(&(Supposing){n, .null_value = value}, side);
}

/* A LEFT JOIN B WHERE b.x IS NULL => A WHERE NOT EXISTS (B), if a match cannot have b.x NULL.
 * Whatever still mentions B then reads a row that is always absent. NULL if there is no such join.
 */
static const Node *convert_one_anti_join(Norm *n, const Node *block) {
    const Node *inputs = block_inputs(block);
    const Node *conjuncts = block_conjuncts(block);
    for (size_t c = 0; c < conjuncts->count; c++) {
        const Node *value = tested_for_null(conjuncts->args[c]);
        for (size_t i = 0; value && i < inputs->count; i++) {
            const Node *input = inputs->args[i];
            if (node_kind(input) != REL_OPTIONAL || !tells_unmatched(n, value, input->args[0]))
                continue;
            NodeVec other_inputs = all_but(n, inputs, i);
            NodeVec others = all_but(n, conjuncts, c);
            vec_push(n->arena, &others, logic_negate(n, subquery_exists(n, input->args[0])));
            return block_make(n, &other_inputs, &others);
        }
    }
    return NULL;
}

static const Node *seal_in_place(Norm *n, const Node *block) {
    return sealed_block(block_seal(n, block, LOOKUPS_STAY));
}

static const Node *seal_side(void *context, const Node *block) {
    return seal_in_place(context, block);
}

/* The facts may be used in a left join's ON, since a tuple that breaks them is discarded whatever
 * it matched. That is not so for a full join, whose unmatched rows depend on every tuple. */
static const Node *seal_input(Facts *facts, const Node *input) {
    Norm *n = facts->n;
    if (node_kind(input) == REL_FULL)
        return node_with_arg(n->plan, input, 0,
                             node_map_args(n->plan, input->args[0], seal_side, n));
    if (node_kind(input) != REL_OPTIONAL)
        return input;

    const Node *side = input->args[0];
    NodeVec inputs = {0};
    NodeVec on = {0};
    nodevec_add_args(n->plan, &inputs, block_inputs(side));
    nodevec_add_args(n->plan, &on, facts_apply(facts, block_conjuncts(side)));
    return NODE(n->plan, REL_OPTIONAL, 0, seal_in_place(n, block_make(n, &inputs, &on)));
}

static Sealed *seal(Norm *n, const Node *block, Lookups lookups, const Node *kept) {
    for (const Node *converted; (converted = convert_one_anti_join(n, block));)
        block = converted;
    block = block_push_into_unions(n, block_drop_implied(n, block));

    Sealed *sealed = NEW(n->arena, Sealed);
    sealed->facts.n = n;
    NodeVec conjuncts = facts_learn(&sealed->facts, block);
    NodeVec inputs = {0};
    for (size_t i = 0; i < block_inputs(block)->count; i++) {
        const Node *input = seal_input(&sealed->facts, block_inputs(block)->args[i]);
        vec_push(n->arena, &inputs, input);
    }
    if (lookups != LOOKUPS_STAY) {
        const Node *needed_by = node_list(n->plan, conjuncts.items, conjuncts.len);
        needed_by = kept ? node_append(n->plan, needed_by, kept) : needed_by;
        sealed->lookups = lookups_take(n, lookups, &inputs, needed_by);
    }
    sealed->block = block_make(n, &inputs, &conjuncts);
    return sealed;
}

Sealed *block_seal(Norm *n, const Node *block, Lookups lookups) {
    Sealed *sealed = (Sealed *)nodemap_get(&n->sealed[lookups], block);
    if (!sealed) {
        sealed = seal(n, block, lookups, NULL);
        nodemap_put(n->arena, &n->sealed[lookups], block, sealed);
    }
    return sealed;
}

Sealed *block_seal_keeping(Norm *n, const Node *block, Lookups lookups, const Node *kept) {
    return seal(n, block, lookups, kept);
}

const Node *sealed_block(const Sealed *sealed) {
    return sealed->block;
}

const Node *sealed_apply(Sealed *sealed, const Node *expr) {
    return facts_apply(&sealed->facts, expr);
}

const Node *sealed_settle(Sealed *sealed, const Node *expr) {
    return lookups_attach(sealed->facts.n, &sealed->lookups, sealed_apply(sealed, expr));
}

static const Node *settle_argument(void *context, const Node *node) {
    bool is_syntax = node_kind(node) == EXPR_MODIFIER || node_kind(node) == EXPR_SORT_KEY;
    return is_syntax ? sealed_settle_args(context, node) : sealed_settle(context, node);
}

const Node *sealed_settle_args(Sealed *sealed, const Node *node) {
    return node_map_args(sealed->facts.n->plan, node, settle_argument, sealed);
}

bool sealed_always_has(const Sealed *sealed, const Node *rows) {
    return facts_have_any(&sealed->facts, rows_anchors(sealed->facts.n, rows));
}
