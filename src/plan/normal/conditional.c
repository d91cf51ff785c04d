/* CASE, and the functions that are a CASE by another name.
 *
 * Every result of a CASE has a say in its type, even one that is never taken. So a result is only
 * dropped or regrouped where that cannot change the type. */
#include "plan/normal/rules.h"

enum { MOST_MERGED_ARGUMENTS = 512 };

typedef struct {
    NodeVec whens;
    NodeVec results; /* one more than `whens`: the last is the ELSE */
} Arms;

static void add_arms(Norm *n, const Node *node, Arms *arms) {
    for (size_t i = 0; i + 1 < node->count; i += 2) {
        const Node *when = norm_as_predicate(n, node->args[i]);
        vec_push(n->arena, &arms->whens, when);
        vec_push(n->arena, &arms->results, node->args[i + 1]);
    }
    vec_push(n->arena, &arms->results, node->args[node->count - 1]);
}

/* ELSE CASE WHEN ... END => WHEN ... */
static Arms read_arms(Norm *n, const Node *node) {
    Arms arms = {0};
    add_arms(n, node, &arms);
    const Node *otherwise = vec_last(&arms.results);
    if (node_kind(otherwise) != EXPR_CASE || otherwise->count > MOST_MERGED_ARGUMENTS)
        return arms;

    Arms merged = {0};
    add_arms(n, node, &merged);
    merged.results.len--;
    add_arms(n, otherwise, &merged);
    return values_regroup_safely(n, &merged.results) ? merged : arms;
}

static bool has_value(const Norm *n, const NodeVec *results) {
    for (size_t i = 0; i < results->len; i++)
        if (results->items[i] != n->null)
            return true;
    return false;
}

/* Drops arms that are never taken: WHEN FALSE, a repeated WHEN, and all after WHEN TRUE. */
static Arms drop_dead_arms(Norm *n, const Arms *arms) {
    Arms live = {0};
    NodeMap seen = {0};
    size_t i = 0;
    for (; i < arms->whens.len && arms->whens.items[i] != n->yes; i++) {
        if (arms->whens.items[i] == n->no || !nodemap_add(n->arena, &seen, arms->whens.items[i]))
            continue;
        vec_push(n->arena, &live.whens, arms->whens.items[i]);
        vec_push(n->arena, &live.results, arms->results.items[i]);
    }
    vec_push(n->arena, &live.results, arms->results.items[i]);

    /* A lone literal would take its type from its context. */
    bool keeps_type = live.whens.len ? has_value(n, &live.results)
                                     : node_kind(live.results.items[0]) != EXPR_LITERAL;
    bool dropped = live.whens.len < arms->whens.len;
    return dropped && keeps_type && values_share_type(n, &arms->results) ? live : *arms;
}

/* WHEN p THEN x ELSE x => ELSE x */
static void drop_last_arms_like_else(Arms *arms) {
    while (arms->whens.len > 1 &&
           arms->results.items[arms->whens.len - 1] == vec_last(&arms->results)) {
        arms->whens.len--;
        arms->results.len--;
    }
}

/* WHEN NOT p THEN a ELSE b => WHEN p THEN b ELSE a, only if p is never NULL: a NULL condition takes
 * the ELSE either way. */
static void turn_last_arm_positive(Norm *n, Arms *arms) {
    size_t last = arms->whens.len - 1;
    const Node *when = arms->whens.items[last];
    if (node_kind(when) != EXPR_NOT || !expr_is_two_valued(when) ||
        values_order_matters(n, &arms->results))
        return;
    const Node *then = arms->results.items[last];
    arms->whens.items[last] = norm_as_predicate(n, when->args[0]);
    arms->results.items[last] = arms->results.items[last + 1];
    arms->results.items[last + 1] = then;
}

static const Node *make_coalesce(Norm *n, const Node *const *args, size_t count) {
    return node_call(n->plan, CALL_FUNCTION, STR("coalesce"), args, count);
}

static const Node *simplify_two_way(Norm *n, const Node *when, const Node *then,
                                    const Node *otherwise) {
    if (then == n->yes && otherwise == n->no)
        return simplify_is(n, NODE(n->plan, EXPR_IS, LITERAL_TRUE, when));
    if (then == n->no && otherwise == n->yes)
        return logic_negate(n, simplify_is(n, NODE(n->plan, EXPR_IS, LITERAL_TRUE, when)));
    if (node_is(when, EXPR_IS, LITERAL_NULL) && when->args[0] == otherwise &&
        !values_order_matters(n, &(NodeVec){(const Node *[]){then, otherwise}, 2}))
        return simplify_call(n, make_coalesce(n, (const Node *[]){otherwise, then}, 2));
    return NODE(n->plan, EXPR_CASE, 0, when, then, otherwise);
}

const Node *simplify_case(Norm *n, const Node *node) {
    Arms written = read_arms(n, node);
    Arms arms = drop_dead_arms(n, &written);
    if (arms.whens.len == 0)
        return arms.results.items[0];
    drop_last_arms_like_else(&arms);
    turn_last_arm_positive(n, &arms);
    if (arms.whens.len == 1)
        return simplify_two_way(n, arms.whens.items[0], arms.results.items[0],
                                arms.results.items[1]);

    NodeVec args = {0};
    for (size_t i = 0; i < arms.whens.len; i++) {
        vec_push(n->arena, &args, arms.whens.items[i]);
        vec_push(n->arena, &args, arms.results.items[i]);
    }
    vec_push(n->arena, &args, vec_last(&arms.results));
    return node_make(n->plan, (NodeHead){.kind = EXPR_CASE}, args.items, args.len);
}

/* CASE x WHEN a ... => CASE WHEN x = a ..., where the engine compares pair by pair. */
const Node *simplify_case_of(Norm *n, const Node *node) {
    NodeVec candidates = {0};
    for (size_t i = 1; i + 1 < node->count; i += 2)
        vec_push(n->arena, &candidates, node->args[i]);
    bool pairwise = dialect_in(n->dialect, IN_DUCKDB | IN_POSTGRES | IN_DATABRICKS);
    if (!pairwise && !values_share_type(n, &candidates))
        return node;

    NodeVec args = {0};
    for (size_t i = 1; i < node->count; i++) {
        const Node *arg = node->args[i];
        if (i % 2 == 1 && i + 1 < node->count)
            arg = compare_values(n, COMPARE_EQ, node->args[0], arg);
        vec_push(n->arena, &args, arg);
    }
    return simplify_case(n,
                         node_make(n->plan, (NodeHead){.kind = EXPR_CASE}, args.items, args.len));
}

static NodeVec coalesce_arguments(Norm *n, const Node *call) {
    NodeVec written = {0};
    NodeVec merged = {0};
    nodevec_add_args(n->plan, &written, call);
    for (size_t i = 0; i < call->count; i++) {
        const Node *arg = call->args[i];
        if (call_is(arg, "coalesce") && arg->count <= MOST_MERGED_ARGUMENTS)
            nodevec_add_args(n->plan, &merged, arg);
        else
            vec_push(n->arena, &merged, arg);
    }
    return merged.len > written.len && values_regroup_safely(n, &merged) ? merged : written;
}

static const Node *simplify_coalesce(Norm *n, const Node *call) {
    NodeVec all = coalesce_arguments(n, call);
    NodeVec args = {0};
    NodeMap seen = {0};
    for (size_t i = 0; i < all.len; i++) {
        const Node *arg = all.items[i];
        bool next_says_same = node_kind(arg) == EXPR_IF_JOINED && i + 1 < all.len &&
                              arg->args[ARG_VALUE] == all.items[i + 1];
        if (arg != n->null && !next_says_same && nodemap_add(n->arena, &seen, arg))
            vec_push(n->arena, &args, arg);
    }

    if (args.len == 0 || (args.len == 1 && node_kind(args.items[0]) == EXPR_LITERAL))
        return call;
    if (args.len == 1)
        return args.items[0];
    if (args.len == 2 && args.items[1] == n->no && expr_is_boolean(n, args.items[0]))
        return simplify_is(n, NODE(n->plan, EXPR_IS, LITERAL_TRUE, args.items[0]));
    return make_coalesce(n, args.items, args.len);
}

/* nullif(a, b) => CASE WHEN a = b THEN NULL ELSE a END, unless the engine might give the result the
 * type that it compared in. */
static const Node *simplify_nullif(Norm *n, const Node *call) {
    NodeVec args = {0};
    nodevec_add_args(n->plan, &args, call);
    if (!dialect_in(n->dialect, IN_DUCKDB) && !values_share_type(n, &args))
        return call;
    const Node *equal = compare_values(n, COMPARE_EQ, call->args[0], call->args[1]);
    return simplify_case(n, NODE(n->plan, EXPR_CASE, 0, equal, n->null, call->args[0]));
}

const Node *simplify_conditional_call(Norm *n, const Node *call) {
    const Node *const *args = call->args;
    for (size_t i = 0; i < call->count; i++)
        if (node_kind(args[i]) == EXPR_MODIFIER)
            return NULL;

    if (call_is(call, "coalesce"))
        return simplify_coalesce(n, call);
    if (call_is(call, "nullif") && call->count == 2)
        return simplify_nullif(n, call);
    if ((call_is(call, "if") || call_is(call, "iff")) && call->count == 3)
        return simplify_case(n, NODE(n->plan, EXPR_CASE, 0, args[0], args[1], args[2]));
    if (call_is(call, "nvl2") && call->count == 3) {
        const Node *is_null = simplify_is(n, NODE(n->plan, EXPR_IS, LITERAL_NULL, args[0]));
        return simplify_case(n, NODE(n->plan, EXPR_CASE, 0, is_null, args[2], args[1]));
    }
    return NULL;
}
