/* One SELECT, clause by clause in the order of evaluation. */
#include "plan/bind/binder.h"

Scope *select_begin_stage(Select *select, const Node *rows, AliasRule aliases) {
    Scope *stage = &select->stage;
    stage->rows = rows;
    stage->aliases = aliases;
    stage->allows_aggregates = stage->allows_windows = false;
    stage->sets = SETS_NONE;
    select->stage_number++;
    return stage;
}

Scope select_scope_in_from(Binder *b, Scope scope) {
    Select *select = b->selecting;
    if (!select || b->rules->in_from == ALIAS_NEVER)
        return scope;
    select->stage = scope;
    select->stage.select = select;
    return *select_begin_stage(select, scope.rows, b->rules->in_from);
}

const Node *select_join_generators(Binder *b, Select *select, const Node *rows) {
    if (select->generators.len == 0)
        return rows;
    const Node *generator =
        make_generator(b, STR("select list"), select->generator_row, &select->generators);
    select->generator_row = NULL;
    select->generators = (NodeVec){0};
    return make_cross_join(b, rows, generator);
}

static const Node *bind_filter(Binder *b, Select *select, Clause clause, const AstExpr *condition) {
    const Node *predicate = expr_bind(b, &select->stage, condition);
    return NODE(b->plan, REL_FILTER, clause, select->stage.rows,
                grouping_mark_keys(b, select, predicate));
}

static void bind_from(Binder *b, const Scope *scope, Select *select) {
    const AstSelect *syntax = select->syntax;
    Select *enclosing = b->selecting;
    b->selecting = select;
    select->in_from = true;
    select->from =
        syntax->from ? from_bind(b, scope, scope, syntax->from) : (From){.rows = make_one_row(b)};
    select->in_from = false;
    b->selecting = enclosing;
    select->stage = from_scope(scope, &select->from);
    select->stage.select = select;
}

/* Returns the rows that pass the WHERE. */
static const Node *bind_source(Binder *b, Select *select) {
    const AstSelect *syntax = select->syntax;
    for (size_t i = 0; i < syntax->opaque.len; i++) {
        const AstOpaque *clause = syntax->opaque.items[i];
        select->from.rows = opaque_bind_clause(
            b, select_begin_stage(select, select->from.rows, ALIAS_NEVER), clause);
        if (str_is(clause->label, "connect by"))
            select->level = make_output(b, select->from.rows->args[0], STR("level"), NULL, 0);
    }
    select->bare_reads = 0;
    grouping_prepare(b, select);
    select_begin_stage(select, select->from.rows, ALIAS_NEVER);
    item_expand_all(b, select);
    while (select->placed < select->outputs.len &&
           !select->outputs.items[select->placed]->column.is_rest)
        select->placed++;

    if (!syntax->where)
        return select->from.rows;
    /* WHERE reads columns before any grouping, so it does not show that there is none. */
    size_t bare_reads = select->bare_reads;
    select_begin_stage(select, select->from.rows, b->rules->in_where);
    const Node *rows = bind_filter(b, select, CLAUSE_WHERE, syntax->where);
    select->bare_reads = bare_reads;
    return rows;
}

static bool may_aggregate(Binder *b, const Select *select, const AstQuery *query) {
    const AstSelect *syntax = select->syntax;
    unsigned has = expr_survey(b, syntax->having) | expr_survey(b, syntax->qualify);
    for (size_t i = 0; i < syntax->items.len; i++)
        has |= select->written[i].has;
    for (size_t i = 0; i < query->order.len; i++)
        has |= expr_survey(b, query->order.items[i].expr);
    for (size_t i = 0; i < syntax->windows.len; i++)
        has |= expr_survey_window(b, syntax->windows.items[i]);
    return has & ITEM_AGGREGATE;
}

static const Node *bind_having_and_qualify(Binder *b, Select *select, const Node *rows) {
    const AstSelect *syntax = select->syntax;
    if (syntax->having) {
        /* With nothing to aggregate, some engines make one group and others only filter. */
        if (!select->group)
            rows = make_opaque(b, STR("having without group by"), rows, &(NodeVec){0});
        select_begin_stage(select, rows, b->rules->in_having)->allows_aggregates = true;
        rows = bind_filter(b, select, CLAUSE_HAVING, syntax->having);
    }
    select->windowed = rows;
    if (syntax->qualify) {
        Scope *stage = select_begin_stage(select, rows, b->rules->in_qualify);
        stage->allows_aggregates = stage->allows_windows = true;
        rows = bind_filter(b, select, CLAUSE_QUALIFY, syntax->qualify);
    }
    return rows;
}

static Columns bind_outputs(Binder *b, Select *select) {
    Columns columns = {0};
    vec_reserve(b->arena, &columns, select->outputs.len);
    for (size_t i = 0; i < select->outputs.len; i++) {
        Item *item = select->outputs.items[i];
        item->column.value = item_value(b, &select->stage, item);
        if (item->fields)
            columns_add_all(b->arena, &columns, item->fields);
        else if (!generator_expand_item(b, item, &columns))
            columns_add(b->arena, &columns, &item->column);
    }
    return columns;
}

/* Draws in the select list were bound before it was known that a generator multiplies its rows. */
typedef struct {
    Plan *plan;
    const Node *from, *to;
    size_t first_node;
    NodeMap done;
} Redraw;

static const Node *redraw_node(void *context, const Node *node) {
    Redraw *redraw = context;
    NodeKind kind = node_kind(node);
    if (node->index < redraw->first_node || !(node->holds & HOLDS_DRAW) || kind == EXPR_OUTPUT ||
        kind == EXPR_WINDOW || kind == EXPR_AGGREGATE || node_is_rows(node))
        return node;
    if (kind != EXPR_DRAW || node->args[ARG_SEEN] != redraw->from)
        return NULL;
    const Node *value =
        node_rewrite(redraw->plan, node->args[ARG_VALUE], &redraw->done, redraw_node, redraw);
    return NODE(redraw->plan, EXPR_DRAW, 0, value, redraw->to, node->args[2]);
}

static const Node *finish_value(Binder *b, Select *select, Redraw *redraw, const Node *value) {
    if (redraw->to != redraw->from)
        value = node_rewrite(b->plan, value, &redraw->done, redraw_node, redraw);
    return grouping_mark_keys(b, select, value);
}

static void finish_values(Binder *b, Select *select, Redraw *redraw, NodeVec *values) {
    for (size_t i = 0; i < values->len; i++)
        values->items[i] = finish_value(b, select, redraw, values->items[i]);
}

/* What stands between the clauses and the select list, now that its calls are known. */
static const Node *apply_calls(Binder *b, Select *select, const Node *rows, bool has_bare_column) {
    const AstSelect *syntax = select->syntax;
    bool groups_as_written = syntax->group_all || syntax->group.len;
    if (select->group && !groups_as_written) {
        /* A subquery's aggregate may turn out to belong here, or one of ours to an outer query. */
        if (select->aggregates && select->windowed == select->ungrouped)
            rows = node_with_arg(b->plan, select->group, ARG_INPUT, rows);
        else if (!select->aggregates && rows == select->group)
            rows = select->ungrouped;
    } else if (!select->group && select->unknown_calls.len && !has_bare_column) {
        rows = make_opaque(b, STR("may aggregate"), rows, &select->unknown_calls);
    }
    for (size_t i = 0; i < select->generators.len; i++)
        select->generators.items[i] = grouping_mark_keys(b, select, select->generators.items[i]);
    return select_join_generators(b, select, rows);
}

static bool is_bare_star(const AstItem *item) {
    const AstExpr *expr = item->expr;
    if (expr->kind != AST_STAR || expr->args.len || item->alias.text.len || item->aliases.len)
        return false;
    const AstStar *star = expr->star;
    return !star->qualifier.len && !star->exclude.len && !star->replace.len && !star->rename.len &&
           !star->ilike;
}

/* Whether it is `select * from ...` and no more, as half the selects in a dbt project are. */
static bool only_passes_on(const AstQuery *query) {
    const AstSelect *s = query->select;
    return s->items.len == 1 && is_bare_star(&s->items.items[0]) && s->from && !s->distinct &&
           !s->exclude.len && !s->where && !s->group_all && !s->group.len && !s->having &&
           !s->windows.len && !s->qualify && !s->opaque.len && !query->order.len && !query->limit &&
           !query->offset && !query->trailing.len;
}

static bool has_aliased_column(const From *from) {
    for (size_t i = 0; i < from->ranges.len; i++)
        if (from->ranges.items[i]->aliased)
            return true;
    return false;
}

/* Nothing else will use the columns of FROM, so they need no items and no copies. */
static Relation pass_on(Binder *b, const Select *select) {
    binder_note_stars(b, &select->from);
    b->reads += select->from.columns.len;
    return (Relation){select->from.rows, select->from.columns, select->syntax->as};
}

Relation select_bind(Binder *b, const Scope *scope, const AstQuery *query, bool is_top) {
    const AstSelect *syntax = query->select;
    Select *select = NEW(b->arena, Select);
    select->syntax = syntax;
    item_declare_all(b, select);
    bind_from(b, scope, select);
    if (only_passes_on(query) && !has_aliased_column(&select->from))
        return pass_on(b, select);
    const Node *rows = bind_source(b, select);
    rows = grouping_bind(b, select, rows, may_aggregate(b, select, query));
    rows = bind_having_and_qualify(b, select, rows);

    Scope *stage = select_begin_stage(select, rows, ALIAS_NEVER);
    stage->allows_aggregates = stage->allows_windows = true;
    stage->sets = binder_has(b, RULE_SELECT_SETS) ? SETS_ANY : SETS_NONE;
    Redraw redraw = {b->plan, rows, .first_node = plan_size(b->plan)};
    Relation result = {.columns = bind_outputs(b, select), .as = syntax->as};
    bool has_bare_column = select->bare_reads > 0;
    ungrouped_check(b, select);

    stage->aliases = b->rules->in_order_key;
    stage->sets = stage->sets == SETS_NONE ? SETS_NONE : SETS_KNOWN;
    NodeVec order = relation_order(b, stage, &query->order, &result.columns);
    NodeVec distinct_on = {0};
    for (size_t i = 0; i < syntax->distinct_on.len; i++) {
        const Node *key =
            relation_order_key(b, stage, syntax->distinct_on.items[i], &result.columns);
        vec_push(b->arena, &distinct_on, key);
    }

    bool has_generators = select->generators.len > 0;
    rows = apply_calls(b, select, rows, has_bare_column);
    redraw.to = has_generators ? rows : redraw.from;
    for (size_t i = 0; i < result.columns.len; i++)
        result.columns.items[i]->value =
            finish_value(b, select, &redraw, result.columns.items[i]->value);
    finish_values(b, select, &redraw, &order);
    finish_values(b, select, &redraw, &distinct_on);

    if (distinct_on.len) {
        const Node *sorted = make_list(b, &order);
        rows = NODE(b->plan, REL_PICK, 0, rows, sorted, make_list(b, &distinct_on));
    } else if (syntax->distinct) {
        const Node *keys = columns_list(b->plan, &result.columns);
        rows =
            NODE(b->plan, REL_GROUP, GROUP_DISTINCT, rows, keys, node_new_row(b->plan, (Str){0}));
    }
    stage->rows = rows;
    result.rows = relation_limit(b, stage, query, &order, is_top);
    return result;
}
