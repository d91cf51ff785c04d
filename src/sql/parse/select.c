/* select.c - one SELECT: its list, stars and clauses up to QUALIFY. */
#include "sql/parse/syntax.h"

static AstExpr *read_column(Cursor *c) {
    AstExpr *node = syntax_node(c, AST_NAME, c->token->at);
    node->path = syntax_path(c);
    return node;
}

/* column | (column, ...) */
static void read_excluded(Cursor *c, AstExprVec *columns, bool lists_bare) {
    bool listed = cursor_accept(c, '(');
    do
        vec_push(c->out, columns, read_column(c));
    while ((listed || lists_bare) && cursor_next_item(c));
    if (listed)
        cursor_expect(c, ')');
}

/* value AS name | (value AS name, ...) */
static void read_aliased(Cursor *c, AstItemVec *items, AstExpr *(*read_value)(Cursor *)) {
    bool listed = cursor_accept(c, '(');
    do {
        const Token *first = c->token;
        AstItem item = {.expr = read_value(c)};
        item.source = cursor_source_since(c, first);
        item.alias = syntax_alias(c);
        if (item.alias.text.len == 0)
            cursor_fail_expecting(c, "AS");
        vec_push(c->out, items, item);
    } while (listed && cursor_next_item(c));
    if (listed)
        cursor_expect(c, ')');
}

/* `*` [ILIKE pattern] [EXCLUDE ...] [REPLACE ...] [RENAME ...] */
AstExpr *syntax_star(Cursor *c, uint32_t at) {
    AstExpr *node = syntax_star_node(c, at);
    AstStar *star = node->star;
    cursor_advance(c);
    if (cursor_has(c, HAS_STAR_ILIKE) && cursor_accept(c, KW_ILIKE))
        star->ilike = syntax_string(c);
    bool excepts = cursor_has(c, HAS_STAR_EXCEPT) && cursor_sees(c, 1, '(') &&
                   !cursor_sees(c, 2, KW_SELECT) && cursor_accept(c, KW_EXCEPT);
    if (excepts || (cursor_has(c, HAS_STAR_EXCLUDE) && cursor_accept(c, KW_EXCLUDE)))
        read_excluded(c, &star->exclude, false);
    if (cursor_accept_words(c, "replace"))
        read_aliased(c, &star->replace, syntax_expression);
    if (cursor_accept_words(c, "rename"))
        read_aliased(c, &star->rename, read_column);
    return node;
}

static bool at_list_exclude(const Cursor *c) {
    return cursor_at(c, KW_EXCLUDE) && cursor_has(c, HAS_LIST_EXCLUDE);
}

AstItem syntax_item(Cursor *c) {
    AstItem item = {0};
    bool prefixed = cursor_sees(c, 1, ':') && cursor_has(c, HAS_PREFIX_ALIASES);
    if (prefixed) {
        item.alias = syntax_label(c);
        cursor_advance(c);
    }
    const Token *first = c->token;
    item.expr = syntax_expression(c);
    item.source = cursor_source_since(c, first);
    if (prefixed || at_list_exclude(c))
        return item;
    if (cursor_sees(c, 1, '(') && cursor_accept(c, KW_AS))
        item.aliases = syntax_name_list(c);
    else
        item.alias = syntax_alias(c);
    return item;
}

static void read_group_items(Cursor *c, AstGroupVec *items);

static AstGroup group_of(Cursor *c, AstExpr *expr) {
    if (expr->kind != AST_OPERATOR || expr->op != AST_OP_ROW)
        return (AstGroup){AST_GROUP_EXPR, expr};
    AstGroup list = {AST_GROUP_LIST};
    for (size_t i = 0; i < expr->args.len; i++)
        vec_push(c->out, &list.items, (AstGroup){AST_GROUP_EXPR, expr->args.items[i]});
    return list;
}

/* expression | () | (a, b) | ROLLUP (...) | CUBE (...) | GROUPING SETS (...) */
static AstGroup read_group_item(Cursor *c) {
    AstGroup group = {AST_GROUP_LIST};
    if (cursor_accept_pair(c, '(', ')'))
        return group;
    if (cursor_sees(c, 1, '(') && cursor_accept(c, KW_ROLLUP))
        group.kind = AST_GROUP_ROLLUP;
    else if (cursor_sees(c, 1, '(') && cursor_accept(c, KW_CUBE))
        group.kind = AST_GROUP_CUBE;
    else if (cursor_at(c, KW_GROUPING) && cursor_accept_words(c, "grouping sets"))
        group.kind = AST_GROUP_SETS;
    else
        return group_of(c, syntax_expression(c));
    uint32_t entered = cursor_enter(c);
    cursor_expect(c, '(');
    read_group_items(c, &group.items);
    cursor_expect(c, ')');
    cursor_leave(c, entered);
    return group;
}

static void read_group_items(Cursor *c, AstGroupVec *items) {
    do
        vec_push(c->out, items, read_group_item(c));
    while (cursor_next_item(c));
}

static void read_group_by(Cursor *c, AstSelect *select) {
    Cursor after = *c;
    if (cursor_has(c, HAS_GROUP_BY_ALL) && cursor_accept(&after, KW_ALL) &&
        cursor_at_list_end(&after)) {
        cursor_advance(c);
        select->group_all = true;
        return;
    }
    syntax_skip_all(c);
    select->group_distinct = cursor_accept(c, KW_DISTINCT);
    read_group_items(c, &select->group);
    AstGroup whole = {.items = select->group};
    if (cursor_accept_pair(c, KW_WITH, KW_ROLLUP))
        whole.kind = AST_GROUP_ROLLUP;
    else if (cursor_accept_pair(c, KW_WITH, KW_CUBE))
        whole.kind = AST_GROUP_CUBE;
    else
        return;
    select->group = (AstGroupVec){0};
    vec_push(c->out, &select->group, whole);
}

static void read_windows(Cursor *c, AstSelect *select) {
    if (select->windows.len > 0 || !cursor_accept(c, KW_WINDOW))
        return;
    do {
        AstName name = syntax_name(c);
        cursor_expect(c, KW_AS);
        AstWindow *window = syntax_window(c);
        window->name = name;
        vec_push(c->out, &select->windows, window);
    } while (cursor_next_item(c));
}

static void read_opaque_clauses(Cursor *c, AstSelect *select) {
    while (cursor_at(c, KW_CONNECT) || (cursor_at(c, KW_START) && cursor_sees(c, 1, KW_WITH)))
        vec_push(c->out, &select->opaque, syntax_opaque_clause(c, STR("connect by"), 2));
    if (cursor_at(c, KW_USING) && cursor_match(c, 1, "sample"))
        vec_push(c->out, &select->opaque, syntax_sample(c));
}

static void read_clauses(Cursor *c, AstSelect *select) {
    read_opaque_clauses(c, select);
    if (cursor_accept(c, KW_WHERE))
        select->where = syntax_expression(c);
    read_opaque_clauses(c, select);
    if (cursor_accept_pair(c, KW_GROUP, KW_BY))
        read_group_by(c, select);
    if (cursor_accept(c, KW_HAVING))
        select->having = syntax_expression(c);
    read_windows(c, select);
    if (cursor_accept(c, KW_QUALIFY))
        select->qualify = syntax_expression(c);
    read_windows(c, select);
    read_opaque_clauses(c, select);
}

static void read_top(Cursor *c, AstQuery *query) {
    if (cursor_peek(c, 1)->kind == TOKEN_NUMBER && cursor_accept(c, KW_TOP))
        query->limit = syntax_literal(c, AST_NUMBER);
}

/* INTO [TEMPORARY] [TABLE] name, which makes the statement a CREATE TABLE. */
static void read_into(Cursor *c) {
    Statement *statement = c->statement;
    if (!statement || statement->kind != STATEMENT_QUERY || !cursor_accept(c, KW_INTO))
        return;
    statement->kind = STATEMENT_CREATE_TABLE;
    const Token *first = c->token;
    if (!cursor_sees(c, 1, '.') && !cursor_sees(c, 1, KW_FROM)) {
        statement->temporary = cursor_accept_words(c, "temporary|temp");
        if (!statement->temporary && cursor_accept_words(c, "unlogged"))
            syntax_keep_options(c, first);
    }
    cursor_accept(c, KW_TABLE);
    statement->target = syntax_table_path(c);
}

/* [TOP n] [ALL | DISTINCT [ON (...)]] [AS STRUCT] item, ... */
static void read_select_list(Cursor *c, AstQuery *query) {
    AstSelect *select = query->select;
    read_top(c, query);
    select->distinct = cursor_accept(c, KW_DISTINCT);
    if (select->distinct && cursor_accept_pair(c, KW_ON, '(')) {
        syntax_expressions(c, &select->distinct_on);
        cursor_expect(c, ')');
    } else if (!select->distinct) {
        syntax_skip_all(c);
    }
    if (!query->limit)
        read_top(c, query);
    if (cursor_accept(c, KW_AS)) {
        select->as = cursor_at(c, KW_STRUCT) ? AST_AS_STRUCT : AST_AS_VALUE;
        cursor_expect_words(c, "struct|value");
    }
    bool more = !cursor_has(c, HAS_EMPTY_SELECT_LIST) || !cursor_at_list_end(c);
    for (; more; more = cursor_next_column(c))
        vec_push(c->out, &select->items, syntax_item(c));
    if (at_list_exclude(c)) {
        cursor_advance(c);
        read_excluded(c, &select->exclude, true);
    }
    read_into(c);
}

/* SELECT list [FROM ...] clauses | FROM ... [SELECT list] clauses */
AstQuery *syntax_select(Cursor *c) {
    uint32_t at = c->token->at;
    AstFrom *from = cursor_accept(c, KW_FROM) ? syntax_from(c) : NULL;
    AstQuery *query = NULL;
    if (from && !cursor_at(c, KW_SELECT)) {
        query = syntax_select_all(c, from);
    } else {
        query = syntax_query_node(c, AST_QUERY_SELECT, at);
        query->select = NEW(c->out, AstSelect);
        cursor_expect(c, KW_SELECT);
        read_select_list(c, query);
        query->select->from = !from && cursor_accept(c, KW_FROM) ? syntax_from(c) : from;
    }
    read_clauses(c, query->select);
    return query;
}
