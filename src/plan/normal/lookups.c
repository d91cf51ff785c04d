/* Left joins that match at most one row.
 *
 * Such a join neither adds nor removes tuples, so it is no part of the rows. It moves into the
 * expressions that read it, as a scalar subquery would. Adding one, with its columns, then leaves
 * the rows and every other column provably the same. */
#include "plan/normal/rules.h"

typedef struct {
    Norm *n;
    const Node *side;
    Variables variables;
} Side;

/* Converting the key for the comparison could make two keys one: '1' and '01' both equal 1.
 * So could the other value's collation. */
static bool compares_unconverted(Norm *n, const Node *key, const Node *other) {
    if (other->holds & HOLDS_COLLATION)
        return false;
    if (node_kind(key) == EXPR_COLUMN && node_kind(other) == EXPR_COLUMN &&
        str_eq(key->head.name, other->head.name) &&
        str_eq(key->args[0]->head.name, other->args[0]->head.name))
        return true;
    return type_same(infer_type(n->plan, key), infer_type(n->plan, other)) ||
           (expr_is_exact_number(n, key) && expr_is_exact_number(n, other)) ||
           (infer_family(n->plan, key) == TYPE_TEXT &&
            node_is(other, EXPR_LITERAL, LITERAL_STRING));
}

static bool is_or_stands_for(const Node *value, const Node *key) {
    for (size_t i = 0; node_kind(value) == EXPR_SAME && i < value->count; i++)
        if (is_or_stands_for(value->args[i], key))
            return true;
    for (size_t i = 0; node_kind(key) == EXPR_SAME && i < key->count; i++)
        if (value == key->args[i])
            return true;
    return value == key;
}

static bool equality_fixes(const Side *side, const Node *equality, const Node *key) {
    bool names_key = false;
    bool names_outside = false;
    for (size_t i = 0; i < equality->count; i++) {
        const Node *value = equality->args[i];
        names_key |= is_or_stands_for(value, key);
        names_outside |= !variables_mentioned(side->n->plan, &side->variables, value) &&
                         compares_unconverted(side->n, key, value);
    }
    return names_key && names_outside;
}

static bool fixes_all(const Side *side, const Node *keys) {
    const Node *on = block_conjuncts(side->side);
    for (size_t k = 0; k < keys->count; k++) {
        bool fixed = false;
        for (size_t i = 0; i < on->count && !fixed; i++)
            fixed = node_is(on->args[i], EXPR_COMPARE, COMPARE_EQ) &&
                    equality_fixes(side, on->args[i], keys->args[k]);
        if (!fixed)
            return false;
    }
    return true;
}

/* The window of a conjunct `row_number() OVER (...) = <number>`, or NULL. */
static const Node *numbered_window(const Node *conjunct) {
    if (!node_is(conjunct, EXPR_COMPARE, COMPARE_EQ) || conjunct->count != 2)
        return NULL;
    for (size_t i = 0; i < 2; i++) {
        const Node *window = conjunct->args[i];
        if (node_kind(window) == EXPR_WINDOW && call_is(window->args[ARG_VALUE], "row_number") &&
            window->args[ARG_VALUE]->count == 0 &&
            node_is(conjunct->args[1 - i], EXPR_LITERAL, LITERAL_NUMBER))
            return window;
    }
    return NULL;
}

static bool is_numbered_once(const Side *side, const Node *input) {
    const Node *on = block_conjuncts(side->side);
    for (size_t i = 0; i < on->count; i++) {
        const Node *window = numbered_window(on->args[i]);
        if (!window)
            continue;
        const Node *seen = block_inputs(window->args[ARG_SEEN]);
        for (size_t j = 0; j < seen->count; j++)
            if (seen->args[j] == input && fixes_all(side, window->args[WINDOW_ARG_PARTITION]))
                return true;
    }
    return false;
}

static bool matches_at_most_once(Norm *n, const Node *optional);

static bool yields_at_most_one(const Side *side, const Node *input) {
    int64_t count;
    if (node_kind(input) == REL_ONE || node_is(input, REL_GROUP, GROUP_WHOLE))
        return true;
    if (node_is(input, REL_LIMIT, 0) && literal_integer(input->args[LIMIT_ARG_COUNT], &count) &&
        count == 1)
        return true;
    if (node_is(input, REL_GROUP, GROUP_KEYS) && fixes_all(side, input->args[ARG_KEYS]))
        return true;
    if (node_kind(input) == REL_OPTIONAL && matches_at_most_once(side->n, input))
        return true;
    return is_numbered_once(side, input);
}

static bool matches_at_most_once(Norm *n, const Node *optional) {
    Side side = {n, optional->args[0], variables_of(n->plan, optional)};
    const Node *inputs = block_inputs(side.side);
    for (size_t i = 0; i < inputs->count; i++)
        if (!yields_at_most_one(&side, inputs->args[i]))
            return false;
    return true;
}

/* Marks the lookups that `root` mentions, and those that their own conditions mention. */
static void mark_needed(Norm *n, const LookupVec *lookups, const Node *root, bool *needed) {
    for (size_t i = 0; i < lookups->len; i++) {
        const Lookup *lookup = &lookups->items[i];
        if (!needed[i] && variables_mentioned(n->plan, &lookup->variables, root)) {
            needed[i] = true;
            mark_needed(n, lookups, lookup->optional, needed);
        }
    }
}

/* A join with exactly one row is the same whether it is inner or left, if other rows are there. */
static void make_totals_optional(Norm *n, NodeVec *inputs) {
    bool has_other = false;
    for (size_t i = 0; i < inputs->len; i++)
        has_other |= node_kind(inputs->items[i]) != REL_OPTIONAL &&
                     !node_is(inputs->items[i], REL_GROUP, GROUP_WHOLE);
    for (size_t i = 0; i < inputs->len && has_other; i++)
        if (node_is(inputs->items[i], REL_GROUP, GROUP_WHOLE))
            inputs->items[i] = NODE(n->plan, REL_OPTIONAL, 0, block_of(n, inputs->items[i]));
}

LookupVec lookups_take(Norm *n, Lookups mode, NodeVec *inputs, const Node *needed_by) {
    make_totals_optional(n, inputs);
    LookupVec candidates = {0};
    NodeVec staying = {0};
    for (size_t i = 0; i < inputs->len; i++) {
        const Node *input = inputs->items[i];
        if (node_kind(input) == REL_OPTIONAL &&
            (mode == LOOKUPS_UNCOUNTED || matches_at_most_once(n, input)))
            vec_push(n->arena, &candidates, (Lookup){input, variables_of(n->plan, input)});
        else
            vec_push(n->arena, &staying, input);
    }

    bool *needed = NEW_ARRAY(n->arena, bool, candidates.len);
    mark_needed(n, &candidates, needed_by, needed);
    mark_needed(n, &candidates, node_list(n->plan, staying.items, staying.len), needed);
    LookupVec taken = {0};
    for (size_t i = 0; i < candidates.len; i++) {
        if (needed[i])
            vec_push(n->arena, &staying, candidates.items[i].optional);
        else
            vec_push(n->arena, &taken, candidates.items[i]);
    }
    *inputs = staying;
    return taken;
}

const Node *lookups_attach(Norm *n, const LookupVec *lookups, const Node *expr) {
    if (lookups->len == 0)
        return expr;
    bool *needed = NEW_ARRAY(n->arena, bool, lookups->len);
    mark_needed(n, lookups, expr, needed);
    NodeVec optionals = {0};
    for (size_t i = 0; i < lookups->len; i++)
        if (needed[i])
            vec_push(n->arena, &optionals, lookups->items[i].optional);
    if (optionals.len == 0)
        return expr;
    return NODE(n->plan, EXPR_LOOKUP, 0, expr, node_bag(n->plan, &optionals));
}
