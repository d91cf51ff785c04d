/* CASE, and the functions that are a CASE by another name.
 *
 * Every result of a CASE has a say in its type, even one that is never taken. So a result is only
 * dropped or regrouped where that cannot change the type. */
#include "plan/normal/rules.h"

enum { MOST_MERGED_ARGUMENTS = 512, MOST_NESTED_ARGUMENTS = 9, MOST_TESTED_LITERALS = 128 };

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

static const Node *both_or_either(Norm *n, NodeKind kind, const Node *a, const Node *b) {
    return norm_as_predicate(n, logic_pair(n, kind, a, b));
}

/* WHEN p THEN CASE WHEN q THEN a ELSE b END => WHEN p AND q THEN a WHEN p THEN b */
static void add_arms_under(Norm *n, const Node *when, const Node *inner, Arms *arms) {
    Arms own = {0};
    add_arms(n, inner, &own);
    vec_push(n->arena, &own.whens, n->yes);
    for (size_t i = 0; i < own.whens.len; i++) {
        const Node *both = both_or_either(n, EXPR_AND, when, own.whens.items[i]);
        vec_push(n->arena, &arms->whens, both);
        vec_push(n->arena, &arms->results, own.results.items[i]);
    }
}

/* Takes in each CASE that is a result. ELSE CASE WHEN ... END => WHEN ... */
static Arms read_arms(Norm *n, const Node *node) {
    Arms arms = {0};
    add_arms(n, node, &arms);
    Arms merged = {0};
    for (size_t i = 0; i < arms.results.len; i++) {
        const Node *result = arms.results.items[i];
        bool is_else = i == arms.whens.len;
        size_t most = is_else ? MOST_MERGED_ARGUMENTS : MOST_NESTED_ARGUMENTS;
        if (node_kind(result) != EXPR_CASE || result->count > most) {
            vec_push(n->arena, &merged.results, result);
            if (!is_else)
                vec_push(n->arena, &merged.whens, arms.whens.items[i]);
        } else if (is_else) {
            add_arms(n, result, &merged);
        } else {
            add_arms_under(n, arms.whens.items[i], result, &merged);
        }
    }
    return merged.whens.len > arms.whens.len && values_regroup_safely(n, &merged.results) &&
                   !values_order_matters(n, &merged.results)
               ? merged
               : arms;
}

/* Adds the literals of `x = 1 OR x = 2`, and sets `*value` to x unless it is set. False if the
 * condition is of another form, or converts x. */
static bool add_tested_literals(Norm *n, const Node *when, const Node **value, NodeVec *literals) {
    if (node_kind(when) == EXPR_OR) {
        for (size_t i = 0; i < when->count; i++)
            if (!add_tested_literals(n, when->args[i], value, literals))
                return false;
        return true;
    }
    const Node *literal;
    const Node *pinned = conjunct_pins(n, when, &literal);
    if (!pinned || !literal || (*value && *value != pinned) ||
        literals->len == MOST_TESTED_LITERALS)
        return false;
    *value = pinned;
    vec_push(n->arena, literals, literal);
    return true;
}

typedef struct {
    const Node *when, *result;
    Str least; /* of its literals */
} Arm;

static int compare_arms(const void *left, const void *right) {
    return str_compare(((const Arm *)left)->least, ((const Arm *)right)->least);
}

/* The first of the last arms that test one value for different literals. */
static size_t first_exclusive_arm(Norm *n, const Arms *arms) {
    const Node *value = NULL;
    NodeVec literals = {0};
    for (size_t i = arms->whens.len; i-- > 0;) {
        size_t later = literals.len;
        if (!add_tested_literals(n, arms->whens.items[i], &value, &literals))
            return i + 1;
        for (size_t j = later; j < literals.len; j++)
            for (size_t k = 0; k < later; k++)
                if (!literals_surely_differ(literals.items[j], literals.items[k]))
                    return i + 1;
    }
    return 0;
}

static Str least_literal(Norm *n, const Node *when) {
    const Node *value = NULL;
    NodeVec literals = {0};
    add_tested_literals(n, when, &value, &literals);
    Str least = {0};
    for (size_t i = 0; i < literals.len; i++)
        if (i == 0 || str_compare(literals.items[i]->head.name, least) < 0)
            least = literals.items[i]->head.name;
    return least;
}

/* Such arms exclude each other, so their order is free. Those with the same result become one. */
static void sort_exclusive_arms(Norm *n, Arms *arms) {
    size_t first = first_exclusive_arm(n, arms);
    if (first + 1 >= arms->whens.len || values_order_matters(n, &arms->results) ||
        !values_regroup_safely(n, &arms->results))
        return;
    VEC(Arm) sorted = {0};
    for (size_t i = first; i < arms->whens.len; i++) {
        size_t at = 0;
        while (at < sorted.len && sorted.items[at].result != arms->results.items[i])
            at++;
        if (at == sorted.len)
            vec_push(n->arena, &sorted, (Arm){n->no, arms->results.items[i]});
        Arm *arm = &sorted.items[at];
        arm->when = both_or_either(n, EXPR_OR, arm->when, arms->whens.items[i]);
        arm->least = least_literal(n, arm->when);
    }
    vec_sort(&sorted, compare_arms);

    arms->whens.len = first + sorted.len;
    arms->results.items[arms->whens.len] = vec_last(&arms->results);
    arms->results.len = arms->whens.len + 1;
    for (size_t i = 0; i < sorted.len; i++) {
        arms->whens.items[first + i] = sorted.items[i].when;
        arms->results.items[first + i] = sorted.items[i].result;
    }
}

/* WHEN p THEN x WHEN q THEN x => WHEN p OR q THEN x */
static Arms merge_neighbours(Norm *n, const Arms *arms) {
    Arms merged = {0};
    for (size_t i = 0; i < arms->whens.len;) {
        size_t end = i + 1;
        while (end < arms->whens.len && arms->results.items[end] == arms->results.items[i])
            end++;
        const Node *when = arms->whens.items[i];
        if (end > i + 1)
            when = norm_as_predicate(
                n, logic_combine(n, EXPR_OR, &(NodeVec){arms->whens.items + i, end - i}));
        vec_push(n->arena, &merged.whens, when);
        vec_push(n->arena, &merged.results, arms->results.items[i]);
        i = end;
    }
    vec_push(n->arena, &merged.results, vec_last(&arms->results));
    return merged;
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

/* WHEN p IS NOT TRUE THEN a ELSE b => WHEN p THEN b ELSE a. Not so for NOT p: a NULL condition
 * takes the ELSE either way. */
static void turn_last_arm_positive(Norm *n, Arms *arms) {
    size_t last = arms->whens.len - 1;
    const Node *positive = predicate_complement(n, arms->whens.items[last]);
    if (!positive || values_order_matters(n, &arms->results))
        return;
    const Node *then = arms->results.items[last];
    arms->whens.items[last] = positive;
    arms->results.items[last] = arms->results.items[last + 1];
    arms->results.items[last + 1] = then;
}

static const Node *make_coalesce(Norm *n, const Node *const *args, size_t count) {
    return node_call(n->plan, CALL_FUNCTION, STR("coalesce"), args, count);
}

static const Node *simplify_two_way(Norm *n, const Node *when, const Node *then,
                                    const Node *otherwise) {
    if (then == otherwise && node_kind(then) != EXPR_LITERAL)
        return then;
    if (then == n->null && node_is(when, EXPR_IS, LITERAL_NULL) &&
        expr_is_plain(n, when->args[0]) && node_kind(otherwise) != EXPR_LITERAL &&
        supposing_is_null(&(Supposing){n, .null_value = when->args[0]}, otherwise))
        return otherwise;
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
    sort_exclusive_arms(n, &arms);
    arms = merge_neighbours(n, &arms);
    drop_last_arms_like_else(&arms);
    bool regroups = values_regroup_safely(n, &arms.results);
    for (;;) { /* the last arm and the ELSE may together be something simpler, and so on */
        turn_last_arm_positive(n, &arms);
        size_t last = arms.whens.len - 1;
        const Node *tail = simplify_two_way(n, arms.whens.items[last], arms.results.items[last],
                                            arms.results.items[last + 1]);
        if (last == 0)
            return tail;
        if (!regroups || node_kind(tail) == EXPR_CASE || node_kind(tail) == EXPR_LITERAL)
            break;
        arms.results.items[last] = tail;
        arms.results.len--;
        arms.whens.len--;
    }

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
            arg = compare_values(n, COMPARE_EQ, literal_compared_with(n->plan, node->args[0], arg),
                                 arg);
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
    /* What follows a literal is never reached, but has a say in the type. */
    for (size_t i = 1; i + 1 < args.len; i++) {
        if (!literal_is_non_null(args.items[i]))
            continue;
        const Node *reached = make_coalesce(n, args.items, i + 1);
        if (type_same(infer_type(n->plan, reached), infer_type(n->plan, call)))
            args.len = i + 1;
    }

    if (args.len == 0 || (args.len == 1 && node_kind(args.items[0]) == EXPR_LITERAL))
        return call;
    if (args.len == 1)
        return args.items[0];
    if (args.len == 2 && args.items[1] == n->no && expr_is_boolean(n, args.items[0]))
        return simplify_is(n, NODE(n->plan, EXPR_IS, LITERAL_TRUE, args.items[0]));
    if (args.len == 2 && args.items[1] == n->yes && expr_is_boolean(n, args.items[0]))
        return logic_negate(n,
                            simplify_is(n, NODE(n->plan, EXPR_IS, LITERAL_FALSE, args.items[0])));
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
