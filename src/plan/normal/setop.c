/* Set operations. A union's branches hold only rows. Each column brings its own value for each
 * branch, so an edit to one column leaves the rows and the other columns alone. */
#include <assert.h>

#include "plan/normal/rules.h"

enum { MOST_FILTERED_BRANCHES = 64, MOST_MERGED_ARMS = 4096 };

static Sealed *seal_branch(Norm *n, const Node *branch) {
    return block_seal(n, norm_rows(n, branch), LOOKUPS_MOVE);
}

static const Node *sole_union(const Node *block) {
    const Node *inputs = block_inputs(block);
    bool is_union = inputs->count == 1 && node_kind(inputs->args[0]) == REL_UNION;
    return is_union && block_conjuncts(block)->count == 0 ? inputs->args[0] : NULL;
}

const Node *union_make(Norm *n, const NodeVec *branches) {
    NodeVec flat = {0};
    for (size_t i = 0; i < branches->len; i++) {
        const Node *inner = sole_union(branches->items[i]);
        if (inner)
            nodevec_add_args(n->plan, &flat, inner);
        else
            vec_push(n->arena, &flat, branches->items[i]);
    }
    NodeHead head = {.kind = REL_UNION, .unordered = true};
    return node_make(n->plan, head, flat.items, flat.len);
}

static bool selects_only(const Node *columns, size_t index, const Node *inner_columns) {
    if (columns->count != inner_columns->count)
        return false;
    for (size_t i = 0; i < columns->count; i++) {
        const Node *column = columns->args[i];
        if (node_kind(column) != EXPR_CHOICE ||
            column->args[index]->args[ARG_VALUE] != inner_columns->args[i])
            return false;
    }
    return true;
}

/* The branches of (A EXCEPT B) EXCEPT C are A, B and C, and likewise for INTERSECT in any
 * grouping, provided:
 *  (1) The operators are the same, ALL included.
 *  (2) The outer one compares exactly the inner one's columns.
 *  (3) No column is converted, so both compare in the same types. */
static void add_matched_branches(Norm *n, const Node *rows, NodeVec *branches) {
    const Node *written = rows->args[0];
    const Node *columns = rows->args[1];
    bool converts = false;
    for (size_t i = 0; i < columns->count; i++)
        converts |= !infer_type(n->plan, columns->args[i]);

    for (size_t i = 0; i < written->count; i++) {
        const Node *branch = written->args[i];
        if ((i == 0 || node_kind(rows) == REL_INTERSECT) &&
            node_is(branch, node_kind(rows), rows->head.op) && /* (1) */
            selects_only(columns, i, branch->args[1]) &&       /* (2) */
            !converts)                                         /* (3) */
            add_matched_branches(n, branch, branches);
        else
            vec_push(n->arena, branches, branch);
    }
}

/* INTERSECT returns the first branch's values, and another's may be equal yet differ: 2 and 2.0. */
static bool first_branch_shows(Norm *n, const Node *columns) {
    for (size_t i = 0; i < columns->count; i++)
        for (size_t arm = 0; arm < columns->args[i]->count; arm++)
            if (expr_has_loose_equality(n, columns->args[i]->args[arm]->args[ARG_VALUE]))
                return true;
    return false;
}

const Node *norm_set_operation(Norm *n, const Node *rows) {
    bool is_union = node_kind(rows) == REL_UNION;
    bool counts_duplicates = is_union || rows->head.op;
    NodeVec branches = {0};
    if (is_union)
        nodevec_add_args(n->plan, &branches, rows);
    else
        add_matched_branches(n, rows, &branches);
    for (size_t i = 0; i < branches.len; i++) {
        const Node *branch = sealed_block(seal_branch(n, branches.items[i]));
        if (!counts_duplicates)
            branch = sealed_block(block_seal(n, block_ignore_duplicates(n, branch), LOOKUPS_STAY));
        branches.items[i] = branch;
    }
    if (is_union)
        return block_of(n, union_make(n, &branches));

    const Node *list = node_bag(n->plan, &branches);
    if (node_kind(rows) == REL_EXCEPT || first_branch_shows(n, rows->args[1])) {
        assert(branches.len > 1);
        NodeVec others = {branches.items + 1, branches.len - 1};
        list = NODE(n->plan, NODE_LIST, 0, branches.items[0], node_bag(n->plan, &others));
    }
    NodeVec columns = {0};
    nodevec_add_args(n->plan, &columns, norm_expr(n, rows->args[1]));
    return block_of(
        n, NODE(n->plan, node_kind(rows), rows->head.op, list, node_set(n->plan, &columns)));
}

static NodeVec arm_values(Norm *n, const NodeVec *arms) {
    NodeVec values = {0};
    for (size_t i = 0; i < arms->len; i++)
        vec_push(n->arena, &values, arms->items[i]->args[ARG_VALUE]);
    return values;
}

/* Whether the value is a column of a set operation inside the branch. In a lateral branch it might
 * instead be one from outside. */
static bool is_inner_choice(Norm *n, const Node *value, const Node *branch) {
    if (node_kind(value) != EXPR_CHOICE || value->count > MOST_MERGED_ARMS)
        return false;
    Variables own = variables_of(n->plan, branch);
    for (size_t i = 0; i < value->count; i++)
        if (!variables_mentioned(n->plan, &own, value->args[i]->args[ARG_SEEN]))
            return false;
    return true;
}

const Node *norm_choice(Norm *n, const Node *choice) {
    NodeVec arms = {0};
    NodeVec merged = {0};
    for (size_t i = 0; i < choice->count; i++) {
        Sealed *branch = seal_branch(n, choice->args[i]->args[ARG_SEEN]);
        const Node *value = sealed_settle(branch, norm_expr(n, choice->args[i]->args[ARG_VALUE]));
        const Node *arm = NODE(n->plan, EXPR_ARM, 0, value, rows_anchors(n, sealed_block(branch)));
        vec_push(n->arena, &arms, arm);
        if (is_inner_choice(n, value, sealed_block(branch)))
            nodevec_add_args(n->plan, &merged, value);
        else
            vec_push(n->arena, &merged, arm);
    }

    NodeVec values = arm_values(n, &merged);
    if (merged.len > arms.len && values_regroup_safely(n, &values))
        arms = merged;
    values = arm_values(n, &arms);
    const Node *distinct = node_set(n->plan, &values);
    if (distinct->count == 1 && literal_is_non_null(distinct->args[0]))
        return distinct->args[0];
    NodeHead head = {.kind = EXPR_CHOICE, .unordered = !values_order_matters(n, &values)};
    return node_make(n->plan, head, arms.items, arms.len);
}

typedef struct {
    Norm *n;
    Variables of_branch;
    NodeMap done;
    bool failed;
} Push;

/* The column's value in one branch, if the union converts none of its values. */
static const Node *value_in_branch(Push *push, const Node *choice) {
    NodeVec arms = {0};
    nodevec_add_args(push->n->plan, &arms, choice);
    NodeVec values = arm_values(push->n, &arms);
    const Node *found = NULL;
    size_t matches = 0;
    for (size_t i = 0; i < arms.len; i++) {
        if (variables_mentioned(push->n->plan, &push->of_branch, arms.items[i]->args[ARG_SEEN])) {
            found = values.items[i];
            matches++;
        }
    }
    /* The column of an INTERSECT or EXCEPT in the branch has several arms there. */
    return matches == 1 && values_share_type(push->n, &values) ? found : NULL;
}

static const Node *restate_for_branch(void *context, const Node *expr) {
    Push *push = context;
    if (!expr->row_bits || push->failed)
        return expr;
    const Node *known = nodemap_get(&push->done, expr);
    if (known)
        return known;

    const Node *result = NULL;
    if (node_kind(expr) == EXPR_CHOICE)
        result = value_in_branch(push, expr);
    else if (node_kind(expr) != NODE_ROW && !expr_is_sealed_off(expr))
        result = simplify_mapped(push->n, expr, restate_for_branch, push);
    push->failed |= !result;
    return result ? norm_remember(push->n, &push->done, expr, result) : expr;
}

/* Filter(p, A UNION ALL B) => Filter(p, A) UNION ALL Filter(p, B), or NULL to decline, provided:
 *  (1) p reads nothing but the union's columns.
 *  (2) The union converts none of them: 10 < 9 is false, but as text it is true. */
static const Node *push_into_union(Norm *n, const Node *rows, const Node *conjunct) {
    if (rows->count > MOST_FILTERED_BRANCHES || !(conjunct->row_bits & rows->row_bits))
        return NULL;
    NodeVec branches = {0};
    for (size_t i = 0; i < rows->count; i++) {
        Push push = {n, variables_of(n->plan, rows->args[i])};
        const Node *restated = restate_for_branch(&push, conjunct);
        if (push.failed)
            return NULL;
        const Node *filtered = block_filter(n, rows->args[i], norm_as_predicate(n, restated));
        vec_push(n->arena, &branches, sealed_block(block_seal(n, filtered, LOOKUPS_STAY)));
    }
    return union_make(n, &branches);
}

/* The same below a grouping of a union, as in a UNION without ALL, if p keeps whole groups. */
static const Node *push_into_input(Norm *n, const Node *input, const Node *conjunct) {
    if (node_kind(input) == REL_UNION)
        return push_into_union(n, input, conjunct);
    if (!node_is(input, REL_GROUP, GROUP_KEYS) || !sole_union(input->args[ARG_INPUT]))
        return NULL;
    const Node *block = input->args[ARG_INPUT];
    Partitioning p = partitioning_of(n, block, input->args[ARG_KEYS]);
    const Node *pushed =
        partitioning_fixes(&p, conjunct) ? push_into_union(n, sole_union(block), conjunct) : NULL;
    return pushed ? node_with_arg(n->plan, input, ARG_INPUT, block_of(n, pushed)) : NULL;
}

const Node *block_push_into_unions(Norm *n, const Node *block) {
    NodeVec inputs = {0};
    NodeVec remaining = {0};
    nodevec_add_args(n->plan, &inputs, block_inputs(block));
    const Node *conjuncts = block_conjuncts(block);
    for (size_t c = 0; c < conjuncts->count; c++) {
        const Node *pushed = NULL;
        for (size_t i = 0; i < inputs.len && !pushed; i++) {
            pushed = push_into_input(n, inputs.items[i], conjuncts->args[c]);
            if (pushed)
                inputs.items[i] = pushed;
        }
        if (!pushed)
            vec_push(n->arena, &remaining, conjuncts->args[c]);
    }
    return remaining.len == conjuncts->count ? block : block_make(n, &inputs, &remaining);
}

/* f(a UNION ALL b) => f(a) UNION ALL f(b), provided:
 *  (1) The union is the block's only input, so one of its branches is always present.
 *  (2) f reads nothing but columns that the union does not convert.
 *  (3) f has a known type, the same in each branch. */
const Node *formula_push_into_union(Norm *n, const Node *block, const Node *formula) {
    const Node *rows = sole_union(block); /* (1) */
    if (!rows || rows->count > MOST_FILTERED_BRANCHES || !formula->row_bits ||
        node_kind(formula) == EXPR_CHOICE)
        return formula;
    NodeVec arms = {0};
    for (size_t i = 0; i < rows->count; i++) {
        Push push = {n, variables_of(n->plan, rows->args[i])};
        const Node *value = restate_for_branch(&push, formula);
        if (push.failed) /* (2) */
            return formula;
        if (!type_same(infer_type(n->plan, value), infer_type(n->plan, formula))) /* (3) */
            return formula;
        vec_push(n->arena, &arms,
                 NODE(n->plan, EXPR_ARM, 0, value, rows_anchors(n, rows->args[i])));
    }
    NodeHead head = {.kind = EXPR_CHOICE, .unordered = true};
    return node_make(n->plan, head, arms.items, arms.len);
}
