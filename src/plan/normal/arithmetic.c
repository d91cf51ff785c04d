/* Sums and products of integers, in any grouping and order.
 *
 * Only where every step has one known integer type. Such arithmetic is exact or overflows, and
 * proofs ignore errors. Floats round at each step, and decimals change their precision. */
#include "plan/normal/rules.h"

/* `x + x` in each of many CTEs would double the terms each time. */
enum { MOST_TERMS = 8 };

typedef struct {
    const Node *value;
    Hash shape;
} Term;

typedef struct {
    Norm *n;
    const Node *call;
    const Type *type;
    Term terms[MOST_TERMS];
    size_t count;
    int64_t constant; /* all the literals together */
} Chain;

static bool is_step(const Node *node, Str operator) {
    return node_is(node, EXPR_CALL, CALL_INFIX) && node->count == 2 &&
           str_eq(node->head.name, operator);
}

static bool add_terms(Chain *chain, const Node *node) {
    int64_t literal;
    if (literal_integer(node, &literal)) {
        bool adds = call_is(chain->call, "+");
        chain->constant = adds ? chain->constant + literal : chain->constant * literal;
        return chain->constant > INT32_MIN && chain->constant <= INT32_MAX;
    }
    if (!type_same(infer_type(chain->n->plan, node), chain->type) || chain->count == MOST_TERMS)
        return false;
    if (is_step(node, chain->call->head.name))
        return add_terms(chain, node->args[0]) && add_terms(chain, node->args[1]);
    chain->terms[chain->count++] = (Term){node, node_hash(chain->n->plan, node)};
    return true;
}

static int compare_terms(const void *left, const void *right) {
    return hash_compare(((const Term *)left)->shape, ((const Term *)right)->shape);
}

const Node *regroup_integers(Norm *n, const Node *call) {
    enum { LITERAL_BITS = 32 };
    if (!(call_is(call, "+") || call_is(call, "*")) || !is_step(call, call->head.name))
        return NULL;
    int64_t neutral = call_is(call, "*");
    Chain chain = {n, call, infer_type(n->plan, call), .constant = neutral};
    /* A folded literal might not fit a narrower type, and would widen the result. */
    if (!type_is(chain.type, TYPE_INTEGER) || chain.type->precision < LITERAL_BITS ||
        !add_terms(&chain, call) || chain.count == 0)
        return NULL;
    qsort(chain.terms, chain.count, sizeof(Term), compare_terms);

    NodeHead step = call->head;
    step.unordered = true;
    const Node *result = chain.terms[0].value;
    for (size_t i = 1; i < chain.count; i++)
        result = node_make(n->plan, step, (const Node *[]){result, chain.terms[i].value}, 2);
    if (chain.constant != neutral)
        result = node_make(n->plan, step,
                           (const Node *[]){result, literal_from_integer(n, chain.constant)}, 2);
    return type_same(infer_type(n->plan, result), chain.type) ? result : NULL;
}
