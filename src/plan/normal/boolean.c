/* Three-valued logic.
 *
 * AND and OR form a distributive lattice with de Morgan's laws, so the normal form is a conjunction
 * of disjunctions in which no clause holds another. x meets NOT x only if it is never NULL: with x
 * NULL, `x OR NOT x` is not TRUE.
 *
 * An AND of one operand is that operand made boolean: `n AND n` is not the integer `n`. */
#include "plan/normal/rules.h"

enum { MOST_DISTRIBUTED_CLAUSES = 32, MOST_COMPARED_CLAUSES = 64, MOST_MERGED_OPERANDS = 50000 };

static const Node *make_logic(Norm *n, NodeKind kind, const Node *operands) {
    NodeHead head = {.kind = kind, .unordered = true};
    return node_make(n->plan, head, operands->args, operands->count);
}

static const Node *without_conversion(const Node *expr) {
    return node_kind(expr) == EXPR_AND && expr->count == 1 ? expr->args[0] : expr;
}

static const Node *as_boolean(Norm *n, const Node *operand) {
    if (operand_is_boolean(n, operand))
        return operand;
    return node_make(n->plan, (NodeHead){.kind = EXPR_AND, .unordered = true}, &operand, 1);
}

/* Both have their arguments in index order. */
static bool holds_all_of(const Node *larger, const Node *smaller) {
    size_t found = 0;
    for (size_t i = 0; i < larger->count && found < smaller->count; i++)
        found += larger->args[i] == smaller->args[found];
    return found == smaller->count;
}

static bool is_absorbed(const Node *clause, const NodeMap *members, const NodeVec *clauses) {
    for (size_t i = 0; i < clause->count; i++)
        if (nodemap_get(members, clause->args[i]))
            return true;
    for (size_t i = 0; i < clauses->len && clauses->len <= MOST_COMPARED_CLAUSES; i++)
        if (clauses->items[i] != clause && holds_all_of(clause, clauses->items[i]))
            return true;
    return false;
}

/* a AND (a OR b) => a, and its dual. */
static const Node *absorb(Norm *n, const Node *operands, NodeKind inner) {
    NodeVec clauses = {0};
    for (size_t i = 0; i < operands->count; i++)
        if (node_kind(operands->args[i]) == inner)
            vec_push(n->arena, &clauses, operands->args[i]);
    if (clauses.len == 0)
        return operands;

    NodeMap members = {0};
    for (size_t i = 0; i < operands->count; i++)
        nodemap_add(n->arena, &members, operands->args[i]);
    NodeVec kept = {0};
    for (size_t i = 0; i < operands->count; i++) {
        const Node *operand = operands->args[i];
        if (node_kind(operand) != inner || !is_absorbed(operand, &members, &clauses))
            vec_push(n->arena, &kept, operand);
    }
    return node_bag(n->plan, &kept);
}

static bool is_worth_distributing(const Node *disjuncts) {
    size_t clauses = 1;
    for (size_t i = 0; i < disjuncts->count && clauses <= MOST_DISTRIBUTED_CLAUSES; i++) {
        const Node *disjunct = disjuncts->args[i];
        if (node_kind(disjunct) != EXPR_AND)
            continue;
        clauses *= disjunct->count;
        /* A clause that was itself too large to distribute would make this recur. */
        for (size_t j = 0; j < disjunct->count; j++)
            for (size_t k = 0; k < disjunct->args[j]->count; k++)
                if (node_kind(disjunct->args[j]) == EXPR_OR &&
                    node_kind(disjunct->args[j]->args[k]) == EXPR_AND)
                    return false;
    }
    return clauses > 1 && clauses <= MOST_DISTRIBUTED_CLAUSES;
}

/* (a AND b) OR c => (a OR c) AND (b OR c) */
static const Node *distribute(Norm *n, const Node *disjuncts) {
    size_t slot = 0;
    while (node_kind(disjuncts->args[slot]) != EXPR_AND)
        slot++;
    const Node *conjunction = disjuncts->args[slot];

    NodeVec clauses = {0};
    for (size_t i = 0; i < conjunction->count; i++) {
        NodeVec operands = {0};
        nodevec_add_args(n->plan, &operands, disjuncts);
        operands.items[slot] = conjunction->args[i];
        const Node *clause = logic_combine(n, EXPR_OR, &operands);
        vec_push(n->arena, &clauses, clause);
    }
    return logic_combine(n, EXPR_AND, &clauses);
}

/* In Postgres, a row with some NULL fields neither IS NULL nor IS NOT NULL. */
static bool holds_opposites(Norm *n, const Node *set) {
    for (size_t i = 0; i < set->count && set->count <= MOST_COMPARED_CLAUSES; i++) {
        if (node_kind(set->args[i]) != EXPR_NOT || !expr_is_two_valued(set->args[i]))
            continue;
        const Node *test = set->args[i]->args[0];
        if (node_is(test, EXPR_IS, LITERAL_NULL) && !expr_is_plain(n, test->args[0]))
            continue;
        for (size_t j = 0; j < set->count; j++)
            if (set->args[j] == test)
                return true;
    }
    return false;
}

const Node *logic_combine(Norm *n, NodeKind kind, const NodeVec *operands) {
    const Node *neutral = kind == EXPR_AND ? n->yes : n->no;
    const Node *decisive = kind == EXPR_AND ? n->no : n->yes;
    NodeVec flat = {0};
    for (size_t i = 0; i < operands->len; i++) {
        const Node *operand = without_conversion(operands->items[i]);
        if (operand == decisive)
            return decisive;
        if (node_kind(operand) == kind && operand->count <= MOST_MERGED_OPERANDS)
            nodevec_add_args(n->plan, &flat, operand);
        else if (operand != neutral)
            vec_push(n->arena, &flat, operand);
    }

    const Node *set = absorb(n, node_set(n->plan, &flat), kind == EXPR_AND ? EXPR_OR : EXPR_AND);
    if (holds_opposites(n, set))
        return decisive;
    set = bounds_merge(n, kind, set);
    if (set->count == 0)
        return neutral;
    if (set->count == 1)
        return as_boolean(n, set->args[0]);
    if (kind == EXPR_OR && is_worth_distributing(set))
        return distribute(n, set);
    return make_logic(n, kind, set);
}

const Node *logic_pair(Norm *n, NodeKind kind, const Node *a, const Node *b) {
    return logic_combine(n, kind, &(NodeVec){(const Node *[]){a, b}, 2});
}

static const Node *negate_once(Norm *n, const Node *operand) {
    NodeKind kind = node_kind(operand);
    if (operand == n->yes || operand == n->no)
        return operand == n->yes ? n->no : n->yes;
    if (kind == EXPR_NOT)
        return as_boolean(n, operand->args[0]);
    if (kind == EXPR_AND || kind == EXPR_OR) {
        NodeVec negated = {0};
        for (size_t i = 0; i < operand->count; i++) {
            const Node *negation = logic_negate(n, operand->args[i]);
            vec_push(n->arena, &negated, negation);
        }
        return logic_combine(n, kind == EXPR_AND ? EXPR_OR : EXPR_AND, &negated);
    }
    const Node *opposite = kind == EXPR_COMPARE ? compare_negate(n, operand) : NULL;
    return opposite ? opposite : NODE(n->plan, EXPR_NOT, 0, operand);
}

const Node *logic_negate(Norm *n, const Node *operand) {
    const Node *known = nodemap_get(&n->negations, operand);
    return known ? known : norm_remember(n, &n->negations, operand, negate_once(n, operand));
}

bool expr_is_two_valued(const Node *expr) {
    if (node_kind(expr) == EXPR_NOT)
        expr = expr->args[0];
    return node_kind(expr) == EXPR_IS || node_is(expr, EXPR_SUBQUERY, SUBQUERY_EXISTS) ||
           node_is(expr, EXPR_COMPARE, COMPARE_NOT_DISTINCT);
}

const Node *simplify_is(Norm *n, const Node *is) {
    const Node *operand = is->args[0];
    if (is->head.op == LITERAL_NULL) {
        if (operand == n->null || literal_is_non_null(operand))
            return operand == n->null ? n->yes : n->no;
        return is;
    }
    const Node *wanted = is->head.op == LITERAL_TRUE ? operand : logic_negate(n, operand);
    if (expr_is_two_valued(wanted))
        return wanted;
    const Node *predicate = norm_as_predicate(n, wanted);
    if (predicate == n->yes || predicate == n->no || expr_is_two_valued(predicate))
        return predicate;
    return NODE(n->plan, EXPR_IS, LITERAL_TRUE, predicate);
}

static const Node *predicate_once(Norm *n, const Node *expr) {
    NodeKind kind = node_kind(expr);
    if (expr == n->null)
        return n->no;
    if (node_is(expr, EXPR_IS, LITERAL_TRUE))
        return expr->args[0];
    if (node_is(expr, EXPR_SUBQUERY, SUBQUERY_IN) || node_is(expr, EXPR_SUBQUERY, SUBQUERY_ANY))
        return subquery_in_as_exists(n, expr);
    const Node *restated = predicate_restate(n, expr);
    if (restated)
        return norm_as_predicate(n, restated);
    if (kind != EXPR_AND && kind != EXPR_OR)
        return expr;

    /* Whether AND and OR are TRUE depends only on which operands are. That is not so for NOT. */
    NodeVec operands = {0};
    for (size_t i = 0; i < expr->count; i++) {
        const Node *operand = norm_as_predicate(n, expr->args[i]);
        vec_push(n->arena, &operands, operand);
    }
    return without_conversion(logic_combine(n, kind, &operands));
}

const Node *norm_as_predicate(Norm *n, const Node *expr) {
    const Node *known = nodemap_get(&n->predicates, expr);
    return known ? known : norm_remember(n, &n->predicates, expr, predicate_once(n, expr));
}

void add_conjuncts(Norm *n, const Node *predicate, NodeVec *conjuncts) {
    if (node_kind(predicate) == EXPR_AND)
        nodevec_add_args(n->plan, conjuncts, predicate);
    else if (predicate != n->yes)
        vec_push(n->arena, conjuncts, predicate);
}
