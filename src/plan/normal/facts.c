/* What holds in every tuple of a block: which rows are present, and which columns are identical.
 *
 * Columns that the conjuncts equate form a class. One EXPR_COMPARE over all its members stands for
 * those conjuncts, and everywhere else an EXPR_SAME stands for any member. Neither favours a
 * member, so it does not matter which of them a query names, or how it chains the equalities. */
#include "plan/normal/rules.h"

typedef struct Class {
    NodeVec members;
    const Node *constant; /* the literal that they all equal, or NULL */
    bool is_own;          /* a conjunct of this very block adds to it */
} Class;

typedef struct {
    Facts *facts;
    NodeMap class_of;
    VEC(Class *) classes; /* a merged one is left empty */
} Learning;

static bool can_be_member(const Node *value) {
    return node_kind(value) == EXPR_COLUMN ||
           (node_kind(value) == EXPR_CHOICE && !(value->holds & HOLDS_SUBQUERY));
}

/* After `a = b`, b may stand for a, provided:
 *  (1) They have the same type. An integer that equals a decimal still prints differently.
 *  (2) Equal values of that type are identical. 0.0 equals -0.0, and under a collation 'a' = 'A'.
 */
static bool makes_identical(Norm *n, const Node *conjunct) {
    if (!node_is(conjunct, EXPR_COMPARE, COMPARE_EQ) || conjunct->args[0] == conjunct->args[1])
        return false;
    const Type *type = infer_type(n->plan, conjunct->args[0]);
    for (size_t i = 0; i < conjunct->count; i++) {
        const Node *value = conjunct->args[i];
        if (!can_be_member(value) || !type_same(type, infer_type(n->plan, value))) /* (1) */
            return false;
    }
    return type_equality_is_identity(n->dialect, type); /* (2) */
}

static void join_class(Learning *learning, Class *class, const Node *member) {
    Arena *arena = learning->facts->n->arena;
    vec_push(arena, &class->members, member);
    nodemap_put(arena, &learning->class_of, member, class);
}

static Class *class_for(Learning *learning, const Node *member) {
    Arena *arena = learning->facts->n->arena;
    Class *class = (Class *)nodemap_get(&learning->class_of, member);
    if (!class) {
        class = NEW(arena, Class);
        vec_push(arena, &learning->classes, class);
        join_class(learning, class, member);
    }
    return class;
}

static void equate(Learning *learning, const Node *conjunct, bool is_own) {
    Class *class = class_for(learning, conjunct->args[0]);
    class->is_own |= is_own;
    for (size_t i = 0; i < conjunct->count; i++) {
        Class *other = (Class *)nodemap_get(&learning->class_of, conjunct->args[i]);
        if (!other)
            join_class(learning, class, conjunct->args[i]);
        if (!other || other == class)
            continue;
        for (size_t j = 0; j < other->members.len; j++)
            join_class(learning, class, other->members.items[j]);
        class->is_own |= other->is_own;
        other->members.len = 0;
    }
}

static void learn_block(Learning *learning, const Node *block, bool is_own) {
    Facts *facts = learning->facts;
    const Node *conjuncts = block_conjuncts(block);
    for (size_t i = 0; i < conjuncts->count; i++)
        if (makes_identical(facts->n, conjuncts->args[i]))
            equate(learning, conjuncts->args[i], is_own);

    const Node *inputs = block_inputs(block);
    for (size_t i = 0; i < inputs->count; i++) {
        const Node *own = node_own_row(inputs->args[i]);
        const Node *below = rows_picked_from(inputs->args[i]);
        if (own)
            variables_add(facts->n->plan, &facts->present, own);
        if (below)
            learn_block(learning, below, false);
    }
}

/* After `x = 10`, 10 may stand for x, if x has the very type that the literal has. */
static const Node *pinned_integer(Norm *n, const Node *conjunct, const Node **literal) {
    const Node *value = conjunct_pins(n, conjunct, literal);
    int64_t ignored;
    if (!value || !can_be_member(value) || !*literal || !literal_integer(*literal, &ignored))
        return NULL;
    const Type *type = infer_type(n->plan, value);
    bool literals_are_32_bits = !dialect_in(n->dialect, IN_SNOWFLAKE | IN_BIGQUERY);
    return literals_are_32_bits &&
                   type_same(type, type_from_text(n->arena, n->dialect, STR("integer")))
               ? value
               : NULL;
}

/* True if the conjunct has given a class its constant. */
static bool pin(Learning *learning, const Node *conjunct) {
    const Node *literal;
    const Node *value = pinned_integer(learning->facts->n, conjunct, &literal);
    if (!value)
        return false;
    Class *class = class_for(learning, value);
    if (class->constant && class->constant != literal)
        return false;
    class->constant = literal;
    class->is_own = true;
    return true;
}

static const Node *over_members(Norm *n, NodeKind kind, unsigned op, const Class *class) {
    NodeHead head = {.kind = kind, .op = (uint8_t)op, .unordered = true};
    return node_make(n->plan, head, class->members.items, class->members.len);
}

/* Each member gets its own `= 10`, so that it does not matter which one the query pinned. */
static void pin_class(Facts *facts, const Class *class, NodeVec *conjuncts) {
    Norm *n = facts->n;
    for (size_t i = 0; i < class->members.len; i++) {
        const Node *member = class->members.items[i];
        nodemap_put(n->arena, &facts->same_as, member, class->constant);
        facts->bits |= member->row_bits;
        if (class->is_own)
            vec_push(n->arena, conjuncts, compare_values(n, COMPARE_EQ, member, class->constant));
    }
}

static void state_class(Facts *facts, const Class *class, NodeVec *conjuncts) {
    Norm *n = facts->n;
    const Node *same = over_members(n, EXPR_SAME, 0, class);
    for (size_t i = 0; i < same->count; i++)
        nodemap_put(n->arena, &facts->same_as, same->args[i], same);
    facts->bits |= same->row_bits;
    if (class->is_own)
        vec_push(n->arena, conjuncts, over_members(n, EXPR_COMPARE, COMPARE_EQ, class));
}

NodeVec facts_learn(Facts *facts, const Node *block) {
    Norm *n = facts->n;
    Learning learning = {facts};
    learn_block(&learning, block, true);
    facts->bits = facts->present.bits;

    /* A second, different constant for a class stays an ordinary conjunct, and turns FALSE. */
    const Node *written = block_conjuncts(block);
    NodeVec ordinary = {0};
    for (size_t i = 0; i < written->count; i++)
        if (!makes_identical(n, written->args[i]) && !pin(&learning, written->args[i]))
            vec_push(n->arena, &ordinary, written->args[i]);

    NodeVec conjuncts = {0};
    for (size_t i = 0; i < learning.classes.len; i++) {
        const Class *class = learning.classes.items[i];
        if (class->constant)
            pin_class(facts, class, &conjuncts);
        else if (class->members.len)
            state_class(facts, class, &conjuncts);
    }
    for (size_t i = 0; i < ordinary.len; i++)
        add_conjuncts(n, norm_as_predicate(n, facts_apply(facts, ordinary.items[i])), &conjuncts);
    return conjuncts;
}

bool facts_have_any(const Facts *facts, const Node *anchors) {
    for (size_t i = 0; i < anchors->count; i++)
        if (variables_have(&facts->present, anchors->args[i]))
            return true;
    return false;
}

static const Node *apply_to_argument(void *context, const Node *node) {
    return facts_apply(context, node);
}

/* The class of an EXPR_SAME from a block that has since merged into this one. */
static const Node *wider_class(const Facts *facts, const Node *same) {
    const Node *class = nodemap_get(&facts->same_as, same->args[0]);
    for (size_t i = 1; i < same->count; i++)
        if (nodemap_get(&facts->same_as, same->args[i]) != class)
            return NULL;
    return class;
}

static const Node *apply_once(Facts *facts, const Node *expr) {
    const Node *class = node_kind(expr) == EXPR_SAME ? wider_class(facts, expr)
                                                     : nodemap_get(&facts->same_as, expr);
    if (class)
        return class;
    if (expr_is_sealed_off(expr))
        return expr;
    if (node_kind(expr) == EXPR_IF_JOINED && facts_have_any(facts, expr->args[ARG_SEEN]))
        return facts_apply(facts, expr->args[ARG_VALUE]);
    return simplify_mapped(facts->n, expr, apply_to_argument, facts);
}

const Node *facts_apply(Facts *facts, const Node *expr) {
    if (!(expr->row_bits & facts->bits))
        return expr;
    const Node *known = nodemap_get(&facts->applied, expr);
    return known ? known : norm_remember(facts->n, &facts->applied, expr, apply_once(facts, expr));
}
