/* A column that a grouped select neither groups by nor aggregates.
 *
 * Engines differ in which spellings of a key they recognise, so only a column that no key mentions
 * at all is reported. Nor is what a template writes for columns that it could not know: a star, or
 * a list of positions that only removes duplicates. */
#include "plan/bind/binder.h"
#include "plan/variables.h"

typedef struct {
    Binder *b;
    const Select *select;
    NodeMap allowed; /* all that the keys hold, and all that has been checked */
    NodeVec key_columns;
} Check;

static WalkStep note_key(void *context, const Node *node) {
    Check *check = context;
    if (node_kind(node) == EXPR_COLUMN)
        vec_push(check->b->arena, &check->key_columns, node);
    return node_is_rows(node) ? WALK_PAST : WALK_INTO;
}

/* USING makes two columns of one name alike, and in Postgres a key may be a primary key. */
static bool may_follow_from_keys(const Check *check, const Node *column) {
    for (size_t i = 0; i < check->key_columns.len; i++) {
        const Node *key = check->key_columns.items[i];
        if (str_eq(key->head.name, column->head.name) ||
            (binder_has(check->b, IN_POSTGRES) && key->args[0] == column->args[0]))
            return true;
    }
    return false;
}

static WalkStep stop_at_ungrouped(void *context, const Node *node) {
    const Check *check = context;
    NodeKind kind = node_kind(node);
    const Node *group = check->select->group;
    bool is_input = kind == EXPR_COLUMN || kind == EXPR_CHOICE ||
                    ((kind == EXPR_AGGREGATE || kind == EXPR_WINDOW) && node->index < group->index);
    if (!is_input) {
        /* An unknown function may aggregate its arguments, and a guess may mean an alias. */
        bool is_formula = (kind >= EXPR_CALL && kind <= EXPR_CASE_OF) || kind == EXPR_IF_JOINED;
        return is_formula ? WALK_INTO : WALK_PAST;
    }
    if (kind == EXPR_COLUMN && may_follow_from_keys(check, node))
        return WALK_PAST;
    Variables own = variables_of(check->b->plan, group->args[ARG_INPUT]);
    return variables_mentioned(check->b->plan, &own, node) ? WALK_STOP : WALK_PAST;
}

static bool has_only_positions(const AstGroupVec *groups) {
    size_t ordinal;
    for (size_t i = 0; i < groups->len; i++)
        if (groups->items[i].kind != AST_GROUP_EXPR ||
            !item_is_ordinal(groups->items[i].expr, &ordinal))
            return false;
    return true;
}

void ungrouped_check(Binder *b, const Select *select) {
    const AstSelect *syntax = select->syntax;
    if (!select->group || syntax->group_all ||
        (!select->aggregates && has_only_positions(&syntax->group)))
        return;
    const Node *keys = select->group->args[ARG_KEYS];
    if (keys->holds & (HOLDS_ERROR | HOLDS_GUESS | HOLDS_REST))
        return;

    Check check = {b, select};
    node_walk(b->plan, keys, &check.allowed, note_key, &check);
    for (size_t i = 0; i < select->outputs.len; i++) {
        const Item *item = select->outputs.items[i];
        if (!item->syntax ||
            node_walk(b->plan, item->column.value, &check.allowed, stop_at_ungrouped, &check))
            continue;
        binder_problem(b, syntax->items.items[item->position].expr->at,
                       "'%.*s' reads a column that is neither in GROUP BY nor in an aggregate",
                       STR_ARG(item->column.name))
            ->diag.hint = STR("Add it to GROUP BY, or aggregate it, as with max().");
        return;
    }
}
