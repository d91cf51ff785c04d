/* Rules for a place where only "is it true?" matters. Each returns NULL to decline. */
#include "plan/normal/rules.h"

/* Elsewhere a comparison is also NULL when it cannot convert a value. */
enum { ONLY_NULLS_COMPARE_NULL = IN_ALL & ~IN_DATABRICKS };

static const Node *is_null(Norm *n, const Node *value) {
    return simplify_is(n, NODE(n->plan, EXPR_IS, LITERAL_NULL, value));
}

/* a IS NOT DISTINCT FROM b => a = b OR (a IS NULL AND b IS NULL), if both have plain types and
 * neither can be a NaN that differs from itself. */
static const Node *expand_not_distinct(Norm *n, const Node *compare) {
    const Node *a = compare->args[0];
    const Node *b = compare->args[1];
    if (!dialect_in(n->dialect, ONLY_NULLS_COMPARE_NULL) || !expr_is_plain(n, a) ||
        !expr_is_plain(n, b) || !values_are_ordered(n, a, b))
        return NULL;
    return logic_pair(n, EXPR_OR, compare_values(n, COMPARE_EQ, a, b),
                      logic_pair(n, EXPR_AND, is_null(n, a), is_null(n, b)));
}

/* The plain value that is NULL exactly when the condition is, or NULL. */
static const Node *source_of_null(Norm *n, const Node *condition) {
    if (node_kind(condition) == EXPR_NOT)
        condition = condition->args[0];
    if (node_kind(condition) == EXPR_COLUMN)
        return expr_is_boolean(n, condition) ? condition : NULL;
    if (node_kind(condition) != EXPR_COMPARE || condition->count != 2 ||
        condition->head.op == COMPARE_NOT_DISTINCT ||
        !dialect_in(n->dialect, ONLY_NULLS_COMPARE_NULL))
        return NULL;
    for (size_t i = 0; i < 2; i++)
        if (literal_is_non_null(condition->args[i]) && expr_is_plain(n, condition->args[1 - i]))
            return condition->args[1 - i];
    return NULL;
}

/* p IS NOT TRUE => NOT p OR x IS NULL, and x IS DISTINCT FROM 1 likewise. */
static const Node *expand_not_true(Norm *n, const Node *test) {
    const Node *condition = NULL;
    if (node_is(test, EXPR_IS, LITERAL_TRUE))
        condition = test->args[0];
    else if (node_is(test, EXPR_COMPARE, COMPARE_NOT_DISTINCT))
        condition = compare_values(n, COMPARE_EQ, test->args[0], test->args[1]);
    const Node *value = condition ? source_of_null(n, condition) : NULL;
    return value ? logic_pair(n, EXPR_OR, logic_negate(n, condition), is_null(n, value)) : NULL;
}

const Node *predicate_complement(Norm *n, const Node *predicate) {
    if (node_kind(predicate) == EXPR_NOT && expr_is_two_valued(predicate))
        return norm_as_predicate(n, predicate->args[0]);
    for (size_t i = 0; node_kind(predicate) == EXPR_OR && predicate->count == 2 && i < 2; i++) {
        const Node *value = source_of_null(n, predicate->args[i]);
        if (value && predicate->args[1 - i] == is_null(n, value))
            return norm_as_predicate(n, logic_negate(n, predicate->args[i]));
    }
    return NULL;
}

static const Node *not_true(Norm *n, const Node *condition) {
    return logic_negate(n, simplify_is(n, NODE(n->plan, EXPR_IS, LITERAL_TRUE, condition)));
}

/* CASE WHEN p THEN q ELSE r END, where q or r is a constant. */
static const Node *two_way(Norm *n, const Node *when, const Node *then, const Node *otherwise) {
    if (otherwise == n->no || otherwise == n->null)
        return logic_pair(n, EXPR_AND, when, then);
    if (then == n->yes)
        return logic_pair(n, EXPR_OR, when, otherwise);
    if (then == n->no || then == n->null)
        return logic_pair(n, EXPR_AND, not_true(n, when), otherwise);
    return otherwise == n->yes ? logic_pair(n, EXPR_OR, not_true(n, when), then) : NULL;
}

static const Node *compare_instead(Norm *n, const Node *compare, size_t slot, const Node *value) {
    return compare_values(n, compare->head.op, slot ? compare->args[0] : value,
                          slot ? value : compare->args[1]);
}

/* Whether an exact number, or else text, meets only literals of its own kind. */
static bool stays_in_family(Norm *n, const Node *value, const Node *a, const Node *b) {
    if (!literal_is_non_null(a) || !literal_is_non_null(b))
        return false;
    if (a->head.op == LITERAL_NUMBER)
        return expr_is_exact_number(n, value) && expr_is_exact_number(n, a) &&
               expr_is_exact_number(n, b);
    return a->head.op == LITERAL_STRING && b->head.op == LITERAL_STRING &&
           infer_is_text(n->plan, value) && !(value->holds & HOLDS_COLLATION) &&
           !literal_adapts_to(n->plan, a, value);
}

/* coalesce(x, 0) > 1 => x > 1, and CASE WHEN p THEN 1 ELSE 0 END = 1 => p, provided:
 *  (1) Nothing is converted but between exact numbers.
 *  (2) The comparison with the default is decided. */
static const Node *compare_choice_of_two(Norm *n, const Node *compare, size_t slot) {
    const Node *choice = compare->args[slot];
    bool is_coalesce = call_is(choice, "coalesce") && choice->count == 2;
    if (!is_coalesce && !(node_kind(choice) == EXPR_CASE && choice->count == 3))
        return NULL;
    const Node *value = choice->args[choice->count - 2];
    const Node *otherwise = choice->args[choice->count - 1];
    if (!stays_in_family(n, value, otherwise, compare->args[1 - slot])) /* (1) */
        return NULL;
    const Node *by_default = compare_instead(n, compare, slot, otherwise);
    if (by_default != n->yes && by_default != n->no) /* (2) */
        return NULL;
    const Node *by_value = compare_instead(n, compare, slot, value);
    if (!is_coalesce)
        return two_way(n, choice->args[0], by_value, by_default);
    return by_default == n->no ? by_value : logic_pair(n, EXPR_OR, by_value, is_null(n, value));
}

static const Node *comparison_as_predicate(Norm *n, const Node *compare) {
    if (compare->count != 2)
        return NULL;
    if (compare->head.op == COMPARE_NOT_DISTINCT)
        return expand_not_distinct(n, compare);
    if (compare->args[0] == n->null || compare->args[1] == n->null)
        return n->no;
    const Node *simpler = compare_with_itself(n, compare);
    for (size_t slot = 0; slot < 2 && !simpler; slot++)
        simpler = compare_choice_of_two(n, compare, slot);
    return simpler;
}

const Node *predicate_restate(Norm *n, const Node *expr) {
    NodeKind kind = node_kind(expr);
    if (kind == EXPR_COMPARE)
        return comparison_as_predicate(n, expr);
    if (kind == EXPR_NOT)
        return expand_not_true(n, expr->args[0]);
    if (kind == EXPR_CASE && expr->count == 3 && expr_is_boolean(n, expr))
        return two_way(n, expr->args[0], expr->args[1], expr->args[2]);
    return NULL;
}
