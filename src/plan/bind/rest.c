#include "plan/bind/rest.h"

enum { MOST_SEARCH_STEPS = 200 };

typedef struct Refill Refill;

struct Refill {
    Plan *plan;
    Str key;
    const StrVec *hidden;
    const Node *(*fill)(const Refill *refill, const Node *slot);
    NodeMap choices; /* the only nodes that one value can reach by many paths */
};

static const Node *renamed(Plan *plan, const Node *node, Str name) {
    NodeHead head = node->head;
    head.name = name;
    return node_make(plan, head, node->args, node->count);
}

static const Node *refill_slots(void *context, const Node *node) {
    Refill *refill = context;
    NodeKind kind = node_kind(node);
    bool is_named = kind == EXPR_KEYWORD || kind == EXPR_OUTPUT;
    if (kind == EXPR_REST || (is_named && rest_is_slot(node->head.name)))
        return refill->fill(refill, node);

    if (kind == EXPR_CHOICE || node_is_guess(node)) {
        const Node *done = nodemap_get(&refill->choices, node);
        if (!done) {
            done = node_map_args(refill->plan, node, refill_slots, refill);
            nodemap_put(plan_arena(refill->plan), &refill->choices, node, done);
        }
        return done;
    }
    if (is_named || node->count == 0)
        return node;
    size_t slot = node_is(node, EXPR_CALL, CALL_FIELD) ? 1 : ARG_VALUE;
    return node_with_arg(refill->plan, node, slot, refill_slots(refill, node->args[slot]));
}

static const Node *fill_with_key(const Refill *refill, const Node *slot) {
    if (node_kind(slot) == EXPR_REST)
        return node_column(refill->plan, slot->args[0], refill->key, NULL);
    return renamed(refill->plan, slot, refill->key);
}

const Node *rest_column(Plan *plan, const Node *rest, Str key) {
    return refill_slots(&(Refill){plan, key, .fill = fill_with_key}, rest);
}

const Node *rest_of_table(Plan *plan, const Node *row, const StrVec *hidden) {
    Arena *arena = plan_arena(plan);
    StrVec keys = {0};
    for (size_t i = 0; i < hidden->len; i++)
        vec_push(arena, &keys, hidden->items[i]);
    strvec_sort_unique(&keys);

    const Node **args = NEW_ARRAY(arena, const Node *, keys.len + 1);
    args[0] = row;
    for (size_t i = 0; i < keys.len; i++)
        args[i + 1] = node_keyword(plan, keys.items[i]);
    return node_make(plan, (NodeHead){.kind = EXPR_REST}, args, keys.len + 1);
}

static const Node *hide_keys(const Refill *refill, const Node *slot) {
    Arena *arena = plan_arena(refill->plan);
    StrVec hidden = {0};
    for (size_t i = 0; i < refill->hidden->len; i++)
        vec_push(arena, &hidden, refill->hidden->items[i]);
    if (node_kind(slot) != EXPR_REST) {
        strvec_sort_unique(&hidden);
        Str listed = strvec_join(arena, &hidden, STR("\", \""));
        return renamed(
            refill->plan, slot,
            str_format(arena, "%.*s except \"%.*s\"", STR_ARG(slot->head.name), STR_ARG(listed)));
    }
    for (size_t i = 1; i < slot->count; i++)
        vec_push(arena, &hidden, slot->args[i]->head.name);
    return rest_of_table(refill->plan, slot->args[0], &hidden);
}

const Node *rest_without(Plan *plan, const Node *rest, const StrVec *keys) {
    return refill_slots(&(Refill){plan, .hidden = keys, .fill = hide_keys}, rest);
}

const Node *rest_alternatives(Plan *plan, NodeKind kind, NodeVec *values) {
    size_t kept = 0;
    for (size_t i = 0; i < values->len; i++) {
        size_t same = 0;
        while (same < kept && values->items[same] != values->items[i])
            same++;
        if (same == kept)
            values->items[kept++] = values->items[i];
    }
    values->len = kept;
    if (kept < 2)
        return kept ? values->items[0] : NULL;
    return node_make(plan, (NodeHead){.kind = kind}, values->items, kept);
}

static bool relies_on(const Node *formula, const Node *guess, size_t *steps) {
    if (formula == guess)
        return true;
    if (node_is_guess(formula) || node_is_rows(formula))
        return false;
    for (size_t i = 0; i < formula->count && formula->index > guess->index; i++)
        if (++*steps < MOST_SEARCH_STEPS && relies_on(formula->args[i], guess, steps))
            return true;
    return false;
}

bool rest_is_relied_on(const Node *guess, const Node *formula) {
    return relies_on(formula, guess, &(size_t){0});
}
