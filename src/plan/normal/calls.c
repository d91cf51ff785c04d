/* Calls: synonyms, operators that commute, and text that is joined in steps. */
#include "plan/normal/rules.h"

/* A built-in, and not a function of the user's that has its name. */
bool call_is(const Node *node, const char *name) {
    return node_kind(node) == EXPR_CALL && node->head.function && str_is(node->head.name, name);
}

static const Node *use_synonym(Norm *n, const Node *call) {
    const Function *function = call->head.function;
    /* A prefix such as `safe.` leaves the name longer than its entry's. */
    if (!function || !function->same_as || !str_is(call->head.name, function->name))
        return call;
    return call_named(n, str_from(function->same_as), call->args, call->count);
}

static bool shifts_time(Norm *n, const Node *time, const Node *shift) {
    TypeFamily family = infer_family(n->plan, time);
    TypeFamily by = infer_family(n->plan, shift);
    return dialect_in(n->dialect, IN_DUCKDB | IN_POSTGRES) &&
           (family == TYPE_DATE || family == TYPE_TIMESTAMP) &&
           (by == TYPE_INTERVAL || by == TYPE_INTEGER);
}

/* Only for numbers and times: elsewhere + may join strings, and an unknown type may be anything.
 * Regrouping is for integers alone; see arithmetic.c. */
static bool commutes(Norm *n, const Node *call) {
    if (call->head.op != CALL_INFIX || call->count != 2 ||
        !(call_is(call, "+") || call_is(call, "*")))
        return false;
    const Node *a = call->args[0];
    const Node *b = call->args[1];
    return (expr_is_number(n, a) && expr_is_number(n, b)) || shifts_time(n, a, b) ||
           shifts_time(n, b, a);
}

static bool is_symmetric(Norm *n, const Node *call) {
    if (!call_is(call, "greatest") && !call_is(call, "least"))
        return commutes(n, call);
    /* Of 1.0 and 1.00, Postgres returns the first. */
    if (expr_has_loose_equality(n, call))
        return false;
    NodeVec args = {0};
    nodevec_add_args(n->plan, &args, call);
    for (size_t i = 0; i < args.len; i++)
        if (!expr_is_exact_number(n, args.items[i]) &&
            !type_equality_is_identity(n->dialect, infer_type(n->plan, args.items[i])))
            return false;
    return values_regroup_safely(n, &args) && !values_order_matters(n, &args);
}

static const Node *concatenate(Norm *n, const Node *left, const Node *right) {
    return simplify_call(n, call_named(n, STR("||"), (const Node *[]){left, right}, 2));
}

/* a || (b || c) => a || b || c, and a || 'x' || 'y' => a || 'xy', if all are text. Only a short
 * right side is taken apart, since `s || s` in each of many CTEs doubles it. */
static const Node *regroup_text(Norm *n, const Node *call) {
    enum { DEEPEST = 8 };
    if (!call_is(call, "||") || call->count != 2 || !infer_is_text(n->plan, call))
        return NULL;
    const Node *left = call->args[0];
    const Node *right = call->args[1];
    if (call_is(right, "||") && right->depth <= DEEPEST)
        return concatenate(n, concatenate(n, left, right->args[0]), right->args[1]);
    if (!call_is(left, "||"))
        return NULL;
    const Node *joined = fold_call(n, node_with_arg(n->plan, call, 0, left->args[left->count - 1]));
    return joined ? concatenate(n, left->args[0], joined) : NULL;
}

/* +x => x and -(-x) => x, for a number that is no literal. */
static const Node *drop_signs(Norm *n, const Node *call) {
    if (call->head.op != CALL_PREFIX || !expr_is_number(n, call->args[0]))
        return NULL;
    const Node *value = call->args[0];
    if (call_is(call, "-") && node_is(value, EXPR_CALL, CALL_PREFIX) && call_is(value, "-"))
        value = value->args[0];
    else if (!call_is(call, "+"))
        return NULL;
    return type_same(infer_type(n->plan, call), infer_type(n->plan, value)) &&
                   node_kind(value) != EXPR_LITERAL
               ? value
               : NULL;
}

/* Without a text among its arguments, it might join arrays or bytes. */
static bool is_text_concat(Norm *n, const Node *value) {
    for (size_t i = 0; call_is(value, "concat") && i < value->count; i++)
        if (infer_is_text(n->plan, value->args[i]))
            return true;
    return false;
}

/* concat(concat(a, b), c) => concat(a, b, c), for text. */
static const Node *flatten_concat(Norm *n, const Node *call) {
    enum { MOST_ARGUMENTS = 32 };
    if (!call_is(call, "concat"))
        return NULL;
    NodeVec args = {0};
    for (size_t i = 0; i < call->count; i++) {
        if (is_text_concat(n, call->args[i]))
            nodevec_add_args(n->plan, &args, call->args[i]);
        else
            vec_push(n->arena, &args, call->args[i]);
    }
    bool merged = args.len > call->count && args.len <= MOST_ARGUMENTS;
    return merged ? node_make(n->plan, call->head, args.items, args.len) : NULL;
}

/* x LIKE 'abc' => x = 'abc', provided:
 *  (1) The pattern has no wildcard or escape.
 *  (2) x is neither padded nor collated, which = heeds and LIKE may not. */
static const Node *like_as_equality(Norm *n, const Node *call) {
    if (!call_is(call, "like") || call->count != 2 ||
        !dialect_in(n->dialect, IN_DUCKDB | IN_POSTGRES) ||
        !node_is(call->args[1], EXPR_LITERAL, LITERAL_STRING))
        return NULL;
    for (const char *special = "%_\\"; *special; special++)
        if (str_find_char(call->args[1]->head.name, *special) != STR_NOT_FOUND) /* (1) */
            return NULL;
    const Type *type = infer_type(n->plan, call->args[0]);
    if (!type || !(str_is(type->name, "varchar") || str_is(type->name, "text")) ||
        (call->holds & HOLDS_COLLATION)) /* (2) */
        return NULL;
    return compare_values(n, COMPARE_EQ, call->args[0], call->args[1]);
}

const Node *simplify_call(Norm *n, const Node *call) {
    /* Each returns NULL to decline. */
    static const Node *(*const rules[])(Norm *, const Node *) = {
        fold_call,
        regroup_text,
        flatten_concat,
        regroup_integers,
        drop_signs,
        like_as_equality,
        simplify_conditional_call,
    };
    call = use_synonym(n, call);
    const Node *respelled = spelling_replace(n, call);
    if (respelled)
        return simplify(n, respelled);
    for (size_t i = 0; i < COUNTOF(rules); i++) {
        const Node *simpler = rules[i](n, call);
        if (simpler)
            return simpler;
    }
    if (!is_symmetric(n, call))
        return call;
    NodeHead head = call->head;
    head.unordered = true;
    return node_make(n->plan, head, call->args, call->count);
}
