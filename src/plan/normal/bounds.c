/* Several comparisons of one value, in one AND or OR. All are NULL together, when that value is, so
 * these rules hold in three-valued logic. */
#include "plan/normal/rules.h"

/* `value < limit`, `value <= limit` or their mirror images, with a number as the limit. */
typedef struct {
    const Node *value;
    int64_t limit; /* in millionths, and negated for a lower bound */
    bool is_upper, is_strict;
} Bound;

/* At most nine digits before the point and six after, so that two different numbers also differ
 * as doubles. */
static bool read_millionths(const Node *literal, int64_t *number) {
    enum { MOST_WHOLE_DIGITS = 9, FRACTION_DIGITS = 6, BASE = 10 };
    if (!node_is(literal, EXPR_LITERAL, LITERAL_NUMBER))
        return false;
    Str fraction = literal->head.name;
    Str whole = str_take_until(&fraction, '.');
    if (whole.len > MOST_WHOLE_DIGITS || fraction.len > FRACTION_DIGITS ||
        !str_to_int(whole, number) || (fraction.len && *number < 0))
        return false;
    for (size_t i = 0; i < FRACTION_DIGITS; i++) {
        bool is_written = i < fraction.len;
        if (is_written && !ascii_is_digit(fraction.ptr[i]))
            return false;
        *number = *number * BASE + (is_written ? fraction.ptr[i] - '0' : 0);
    }
    return true;
}

static bool is_ordering(const Node *node) {
    return node_is(node, EXPR_COMPARE, COMPARE_LT) || node_is(node, EXPR_COMPARE, COMPARE_LE);
}

static bool read_bound(Norm *n, const Node *node, Bound *bound) {
    if (!is_ordering(node))
        return false;
    bound->is_upper = read_millionths(node->args[1], &bound->limit);
    if (!bound->is_upper && !read_millionths(node->args[0], &bound->limit))
        return false;
    bound->value = node->args[!bound->is_upper];
    bound->limit = bound->is_upper ? bound->limit : -bound->limit;
    bound->is_strict = node->head.op == COMPARE_LT;
    return expr_is_exact_number(n, bound->value) || expr_is_double(n, bound->value);
}

static bool is_tighter(const Bound *a, const Bound *b) {
    return a->value == b->value && a->is_upper == b->is_upper &&
           (a->limit < b->limit || (a->limit == b->limit && a->is_strict && !b->is_strict));
}

/* x > 1 OR x = 2 => x > 1, and x > 2 AND x <> 1 => x > 2, if x is a number. */
static bool is_settled_by(NodeKind kind, const Node *test, const Bound *bound) {
    if (!node_is(test, EXPR_COMPARE, kind == EXPR_OR ? COMPARE_EQ : COMPARE_NE) || test->count != 2)
        return false;
    size_t at = test->args[1] == bound->value;
    int64_t point;
    if (test->args[at] != bound->value || !read_millionths(test->args[1 - at], &point))
        return false;
    point = bound->is_upper ? point : -point;
    bool is_within = point < bound->limit || (point == bound->limit && !bound->is_strict);
    return is_within == (kind == EXPR_OR);
}

/* Also x > 1 AND x > 2 => x > 2, and x > 1 OR x > 2 => x > 1. */
static bool is_superseded(Norm *n, NodeKind kind, const Node *operand, const Node *operands) {
    Bound own;
    Bound other;
    bool is_bound = read_bound(n, operand, &own);
    for (size_t i = 0; i < operands->count; i++) {
        if (!read_bound(n, operands->args[i], &other))
            continue;
        if (!is_bound
                ? is_settled_by(kind, operand, &other)
                : is_tighter(kind == EXPR_AND ? &other : &own, kind == EXPR_AND ? &own : &other))
            return true;
    }
    return false;
}

static size_t find(const Node *operands, const Node *wanted) {
    size_t i = 0;
    while (i < operands->count && operands->args[i] != wanted)
        i++;
    return i;
}

/* a < b OR a = b => a <= b, and a <= b AND a <> b => a < b, if they have plain types. Returns the
 * operands with one such pair merged, or NULL. */
static const Node *merge_equality(Norm *n, NodeKind kind, const Node *operands, size_t index) {
    const Node *equality = operands->args[index];
    bool is_or = kind == EXPR_OR;
    if (!node_is(equality, EXPR_COMPARE, is_or ? COMPARE_EQ : COMPARE_NE) || equality->count != 2)
        return NULL;
    for (size_t first = 0; first < 2; first++) {
        const Node *a = equality->args[first];
        const Node *b = equality->args[1 - first];
        if (!expr_is_plain(n, a) || !expr_is_plain(n, b) || !values_are_ordered(n, a, b))
            return NULL;
        size_t at = find(operands, compare_values(n, is_or ? COMPARE_LT : COMPARE_LE, a, b));
        if (at == operands->count)
            continue;
        NodeVec merged = {0};
        nodevec_add_args(n->plan, &merged, operands);
        merged.items[at] = merged.items[index] =
            compare_values(n, is_or ? COMPARE_LE : COMPARE_LT, a, b);
        return node_set(n->plan, &merged);
    }
    return NULL;
}

const Node *bounds_merge(Norm *n, NodeKind kind, const Node *operands) {
    enum { MOST_OPERANDS = 32 };
    bool has_ordering = false;
    for (size_t i = 0; i < operands->count && operands->count <= MOST_OPERANDS; i++)
        has_ordering |= is_ordering(operands->args[i]);
    if (!has_ordering || operands->count < 2)
        return operands;

    NodeVec kept = {0};
    for (size_t i = 0; i < operands->count; i++) {
        const Node *merged = merge_equality(n, kind, operands, i);
        if (merged)
            return bounds_merge(n, kind, merged);
        if (!is_superseded(n, kind, operands->args[i], operands))
            vec_push(n->arena, &kept, operands->args[i]);
    }
    return node_bag(n->plan, &kept);
}
