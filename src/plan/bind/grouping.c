/* GROUP BY: keys, ALL, and grouping sets. */
#include "plan/bind/binder.h"

enum { MOST_SETS = 65536, MOST_CUBE_KEYS = 16, MOST_SPELLING_STEPS = 200 };

/* Each item is a NODE_LIST of keys. */
typedef NodeVec KeySets;

static const Node *bind_key(Binder *b, Select *select, const AstExpr *expr) {
    Scope scope = select->stage;
    if (expr->kind == AST_NAME)
        scope.aliases = b->rules->as_group_key;
    const Node *key = item_by_ordinal(b, &scope, expr);
    if (!key)
        key = expr_bind(b, &scope, expr);
    nodemap_add(b->arena, &select->keys, key);
    return key;
}

static bool has_sets(const AstGroupVec *groups) {
    for (size_t i = 0; i < groups->len; i++) {
        AstGroupKind kind = groups->items[i].kind;
        if (kind != AST_GROUP_EXPR && (kind != AST_GROUP_LIST || has_sets(&groups->items[i].items)))
            return true;
    }
    return false;
}

static void bind_plain_keys(Binder *b, Select *select, const AstGroup *groups, size_t count,
                            NodeVec *keys) {
    for (size_t i = 0; i < count; i++) {
        if (groups[i].kind != AST_GROUP_EXPR) {
            bind_plain_keys(b, select, groups[i].items.items, groups[i].items.len, keys);
            continue;
        }
        const Node *key = bind_key(b, select, groups[i].expr);
        vec_push(b->arena, keys, key);
    }
}

/* ---- Grouping sets ---- */

static KeySets too_many_sets(Binder *b, const AstGroup *group) {
    while (!group->expr && group->items.len)
        group = &group->items.items[0];
    binder_problem(b, group->expr ? group->expr->at : 0,
                   "the GROUP BY is over the limit of %d grouping sets", MOST_SETS)
        ->diag.hint = STR("List the sets that are needed with GROUPING SETS.");
    KeySets sets = {0};
    vec_push(b->arena, &sets, NODE(b->plan, NODE_LIST, 0, make_error(b, STR("grouping sets"))));
    return sets;
}

static KeySets expand_rollup_or_cube(Binder *b, Select *select, const AstGroup *group) {
    size_t count = group->items.len;
    bool is_cube = group->kind == AST_GROUP_CUBE;
    if (is_cube && count > MOST_CUBE_KEYS)
        return too_many_sets(b, group);
    NodeVec units = {0};
    for (size_t i = 0; i < count; i++) {
        NodeVec keys = {0};
        bind_plain_keys(b, select, &group->items.items[i], 1, &keys);
        vec_push(b->arena, &units, make_list(b, &keys));
    }
    KeySets sets = {0};
    size_t set_count = is_cube ? (size_t)1 << count : count + 1;
    for (size_t set = 0; set < set_count && !binder_exhausted(b, 0, NULL); set++) {
        NodeVec keys = {0};
        for (size_t i = 0; i < count; i++)
            if (is_cube ? !(set >> (count - 1 - i) & 1) : i + set < count)
                nodevec_add_args(b->plan, &keys, units.items[i]);
        vec_push(b->arena, &sets, make_list(b, &keys));
    }
    return sets;
}

static KeySets expand_product(Binder *b, Select *select, const AstGroupVec *groups);

static KeySets expand_group(Binder *b, Select *select, const AstGroup *group) {
    KeySets sets = {0};
    switch (group->kind) {
    case AST_GROUP_EXPR: {
        const Node *key = bind_key(b, select, group->expr);
        vec_push(b->arena, &sets, node_list(b->plan, &key, 1));
        return sets;
    }
    case AST_GROUP_LIST:
        return expand_product(b, select, &group->items);
    case AST_GROUP_ROLLUP:
    case AST_GROUP_CUBE:
        return expand_rollup_or_cube(b, select, group);
    case AST_GROUP_SETS:
        break;
    }
    for (size_t i = 0; i < group->items.len; i++) {
        KeySets more = expand_group(b, select, &group->items.items[i]);
        if (sets.len + more.len > MOST_SETS)
            return too_many_sets(b, group);
        nodevec_add_args(b->plan, &sets, make_list(b, &more));
    }
    return sets;
}

static KeySets expand_product(Binder *b, Select *select, const AstGroupVec *groups) {
    KeySets product = {0};
    vec_push(b->arena, &product, node_list(b->plan, NULL, 0));
    for (size_t g = 0; g < groups->len; g++) {
        KeySets factor = expand_group(b, select, &groups->items[g]);
        if (product.len * factor.len > MOST_SETS)
            return too_many_sets(b, &groups->items[g]);
        KeySets next = {0};
        for (size_t i = 0; i < product.len * factor.len && !binder_exhausted(b, 0, NULL); i++) {
            NodeVec keys = {0};
            nodevec_add_args(b->plan, &keys, product.items[i / factor.len]);
            nodevec_add_args(b->plan, &keys, factor.items[i % factor.len]);
            vec_push(b->arena, &next, make_list(b, &keys));
        }
        product = next;
    }
    return product;
}

/* A key is NULL in the sets that lack it, so it must be told from any other column or formula that
 * has the same value once CTEs are inlined. Such columns get a mark before keys are bound. */
typedef struct {
    Binder *b;
    NodeMap owners; /* from a value to the first column that has it */
    size_t marks;
} Separation;

static void note_owner(void *context, Column *column) {
    Separation *separation = context;
    if (!nodemap_get(&separation->owners, column->value))
        nodemap_put(separation->b->arena, &separation->owners, column->value, column);
}

static bool can_be_spelled(const Separation *separation, const Node *value, size_t *steps) {
    NodeKind kind = node_kind(value);
    bool is_formula = kind == EXPR_LITERAL || kind == EXPR_KEYWORD || kind == EXPR_PARAMETER ||
                      (kind >= EXPR_CALL && kind <= EXPR_CASE_OF);
    for (size_t i = 0; is_formula && i < value->count && ++*steps < MOST_SPELLING_STEPS; i++)
        is_formula = nodemap_get(&separation->owners, value->args[i]) ||
                     can_be_spelled(separation, value->args[i], steps);
    return is_formula;
}

static void separate(void *context, Column *column) {
    Separation *separation = context;
    Binder *b = separation->b;
    if (nodemap_get(&separation->owners, column->value) != column ||
        can_be_spelled(separation, column->value, &(size_t){0})) {
        const Node *mark = make_number(b, ++separation->marks);
        column->value = MAKE_CALL(b, "own column", column->value, mark);
    }
}

void grouping_prepare(Binder *b, Select *select) {
    if (!has_sets(&select->syntax->group))
        return;
    Separation separation = {b};
    from_each_column(&select->from, note_owner, &separation);
    from_each_column(&select->from, separate, &separation);
}

typedef struct {
    Binder *b;
    const Select *select;
} Marking;

static const Node *mark_key(void *context, const Node *node) {
    const Marking *marking = context;
    const Select *select = marking->select;
    NodeKind kind = node_kind(node);
    if (kind != EXPR_LITERAL && nodemap_get(&select->keys, node))
        return NODE(marking->b->plan, EXPR_GROUP_KEY, 0, node, select->group);
    bool sees_members =
        (kind == EXPR_AGGREGATE || kind == EXPR_GROUP_KEY) && node->args[ARG_SEEN] == select->group;
    bool is_closed = (node_is_rows(node) && node->index <= select->group->index) ||
                     kind == REL_INSTANCE || kind == EXPR_VIA;
    return sees_members || is_closed ? node : NULL;
}

const Node *grouping_mark_keys(Binder *b, Select *select, const Node *value) {
    if (!select->group || select->group->head.op != GROUP_SETS)
        return value;
    if (nodemap_get(&select->keys, value))
        return NODE(b->plan, EXPR_GROUP_KEY, 0, value, select->group);
    return node_rewrite(b->plan, value, &select->marked, mark_key, &(Marking){b, select});
}

/* ---- GROUP BY ALL ---- */

/* Returns false if it is not certain which items are keys. */
static bool bind_all_keys(Binder *b, Select *select, NodeVec *keys) {
    bool is_certain = true;
    bool reads_columns = false;
    for (size_t i = 0; i < select->outputs.len; i++) {
        Item *item = select->outputs.items[i];
        if (item->has & (ITEM_AGGREGATE | ITEM_WINDOW))
            continue;
        /* An item fails here, or is only a trial, if it names the alias of an aggregate. */
        const Node *key = item_try(b, &select->stage, item);
        if (!key || (!item->reads_columns && binder_has(b, RULE_NO_CONSTANT_KEYS) &&
                     !(key->holds & HOLDS_DRAW)))
            continue;
        is_certain = is_certain && item->column.value;
        reads_columns |= item->reads_columns;
        nodemap_add(b->arena, &select->keys, key);
        vec_push(b->arena, keys, key);
    }
    /* With no rows in, constant keys give no row, but no keys give one. */
    return is_certain && select->unknown_calls.len == 0 && (reads_columns || keys->len == 0);
}

const Node *grouping_bind(Binder *b, Select *select, const Node *rows, bool has_aggregate) {
    const AstSelect *syntax = select->syntax;
    select->ungrouped = rows;
    if (!syntax->group_all && syntax->group.len == 0 && !has_aggregate)
        return rows;

    Scope *stage = select_begin_stage(select, rows, b->rules->in_group_key);
    stage->sets = binder_has(b, RULE_SELECT_SETS) ? SETS_KNOWN : SETS_NONE;
    select->in_keys = true;
    NodeVec keys = {0};
    Grouping grouping = has_sets(&syntax->group) ? GROUP_SETS : GROUP_KEYS;
    bool is_certain = true;
    if (grouping == GROUP_SETS)
        keys = expand_product(b, select, &syntax->group);
    else if (syntax->group_all)
        is_certain = bind_all_keys(b, select, &keys);
    else
        bind_plain_keys(b, select, syntax->group.items, syntax->group.len, &keys);
    select->in_keys = false;

    rows = select_join_generators(b, select, rows);
    if (!is_certain)
        rows = make_opaque(b, STR("group by all"), rows, &keys);
    if (grouping == GROUP_SETS && syntax->group_distinct)
        rows = make_opaque(b, STR("group by distinct"), rows, &(NodeVec){0});
    if (grouping == GROUP_KEYS && keys.len == 0)
        grouping = GROUP_WHOLE;
    select->ungrouped = rows;
    const Node *list = make_list(b, &keys);
    select->group = NODE(b->plan, REL_GROUP, grouping, rows, list, node_new_row(b->plan, (Str){0}));
    return select->group;
}
