/* query.c - WITH, set operations, VALUES, ORDER BY and LIMIT. */
#include "sql/parse/syntax.h"

/* Whether the token could be the start of a table's name or of an operand. */
static bool sees_operand(const Cursor *c, size_t ahead) {
    const Token *token = cursor_peek(c, ahead);
    if (token->kind == TOKEN_SYMBOL)
        return token->keyword == '(';
    return token->kind != TOKEN_END && keyword_role(token->keyword) < KEYWORD_STOP &&
           token->keyword != KW_NOT;
}

bool syntax_sees_query(const Cursor *c, size_t ahead) {
    switch (cursor_peek(c, ahead)->keyword) {
    case KW_SELECT:
    case KW_WITH:
        return true;
    case KW_FROM:
        return cursor_has(c, HAS_FROM_FIRST);
    case KW_VALUES:
        return cursor_sees(c, ahead + 1, '(') ||
               (cursor_has(c, HAS_BARE_VALUES) &&
                (sees_operand(c, ahead + 1) || cursor_sees(c, ahead + 1, '-')));
    case KW_TABLE:
        return cursor_sees_label(c, ahead + 1) && sees_operand(c, ahead + 1);
    case KW_PIVOT:
    case KW_UNPIVOT:
        return cursor_has(c, HAS_PIVOT_STATEMENTS);
    default:
        return false;
    }
}

AstQuery *syntax_query_in_parentheses(Cursor *c) {
    cursor_expect(c, '(');
    AstQuery *query = syntax_query(c);
    query->parenthesised = true;
    cursor_expect(c, ')');
    return query;
}

static AstExpr *read_cell(Cursor *c) {
    bool alone = cursor_sees(c, 1, ',') || cursor_sees(c, 1, ')');
    if (c->statement && alone && cursor_at(c, KW_DEFAULT))
        return syntax_literal(c, AST_DEFAULT);
    return syntax_expression(c);
}

static AstExpr *read_row(Cursor *c) {
    AstExpr *row = syntax_operator(c, AST_OP_ROW, STR("row"), c->token->at);
    if (!cursor_has(c, HAS_BARE_VALUES) || (cursor_at_words(c, "row") && cursor_sees(c, 1, '('))) {
        cursor_accept_words(c, "row");
        cursor_expect(c, '(');
        do
            syntax_add(c, row, read_cell(c));
        while (cursor_next_item(c));
        cursor_expect(c, ')');
        return row;
    }
    AstExpr *value = syntax_expression(c);
    if (value->kind == AST_OPERATOR && value->op == AST_OP_ROW)
        return value;
    syntax_add(c, row, value);
    return row;
}

AstQuery *syntax_values(Cursor *c) {
    AstQuery *query = syntax_query_node(c, AST_QUERY_VALUES, cursor_advance(c)->at);
    do
        vec_push(c->out, &query->rows, read_row(c));
    while (cursor_next_item(c));
    return query;
}

static AstQuery *read_values_query(Cursor *c) {
    AstQuery *values = syntax_values(c);
    if (!cursor_has(c, HAS_VALUES_ALIAS))
        return values;
    AstFrom *table = syntax_from_node(c, AST_FROM_QUERY, values->at);
    table->query = values;
    syntax_table_alias(c, table);
    return table->alias.text.len > 0 ? syntax_select_all(c, table) : values;
}

static AstQuery *read_branch(Cursor *c) {
    if (cursor_at(c, '('))
        return syntax_query_in_parentheses(c);
    if (!syntax_sees_query(c, 0))
        cursor_fail_expecting(c, "a query");
    if (cursor_at(c, KW_VALUES))
        return read_values_query(c);
    if (cursor_accept(c, KW_TABLE))
        return syntax_select_all(c, syntax_named_table(c));
    if (cursor_at(c, KW_PIVOT) || cursor_at(c, KW_UNPIVOT))
        return syntax_pivot_statement(c);
    return syntax_select(c);
}

/* The count of words such as FULL OUTER before a set operator. */
static size_t set_mode_len(const Cursor *c) {
    if (!cursor_has(c, HAS_SET_MODES))
        return 0;
    return cursor_match(c, 0, "full outer|left outer|full|left|inner|outer");
}

static bool at_set_operator(const Cursor *c, bool intersect) {
    Keyword keyword = cursor_peek(c, set_mode_len(c))->keyword;
    if (intersect)
        return keyword == KW_INTERSECT;
    return keyword == KW_UNION || keyword == KW_EXCEPT || keyword == KW_MINUS;
}

/* [mode] operator [ALL | DISTINCT] [BY NAME [ON (...)] | [STRICT] CORRESPONDING [BY (...)]] */
static AstSet read_set_operator(Cursor *c) {
    AstSet set = {AST_EXCEPT};
    const Token *first = c->token;
    c->token += set_mode_len(c);
    Str mode = cursor_words_since(c, first);
    if (cursor_at(c, KW_UNION) || cursor_at(c, KW_INTERSECT))
        set.op = cursor_at(c, KW_UNION) ? AST_UNION : AST_INTERSECT;
    cursor_advance(c);
    set.all = cursor_accept(c, KW_ALL);
    if (!set.all)
        cursor_accept(c, KW_DISTINCT);
    first = c->token;
    if (!cursor_accept_words(c, "by name|corresponding|strict corresponding")) {
        if (mode.len > 0)
            cursor_fail_expecting(c, "BY NAME or CORRESPONDING");
        return set;
    }
    set.by_name = cursor_words_since(c, first);
    if (mode.len > 0)
        set.by_name = str_format(c->out, "%.*s %.*s", STR_ARG(mode), STR_ARG(set.by_name));
    if (cursor_accept(c, KW_ON) || cursor_accept(c, KW_BY))
        set.by_columns = syntax_name_list(c);
    return set;
}

static bool same_operator(const AstSet *a, const AstSet *b) {
    return a->op == b->op && a->all == b->all && str_eq(a->by_name, b->by_name) &&
           a->by_columns.len == 0 && b->by_columns.len == 0;
}

/* Extends `left` with INTERSECTs, or with the looser UNIONs and EXCEPTs. */
static AstQuery *read_set_chain(Cursor *c, AstQuery *left, bool intersect) {
    AstSet *open = NULL;
    while (at_set_operator(c, intersect)) {
        AstSet next = read_set_operator(c);
        AstQuery *right = read_branch(c);
        if (!intersect)
            right = read_set_chain(c, right, true);
        if (!open || !same_operator(open, &next)) {
            open = arena_copy(c->out, &next, sizeof(next));
            vec_push(c->out, &open->branches, left);
            left = syntax_query_node(c, AST_QUERY_SET, left->at);
            left->set = open;
            cursor_grow(c);
        }
        vec_push(c->out, &open->branches, right);
    }
    return left;
}

static bool at_layout_clause(const Cursor *c) {
    return (cursor_at(c, KW_CLUSTER) || cursor_at(c, KW_DISTRIBUTE) || cursor_at(c, KW_SORT)) &&
           cursor_sees(c, 1, KW_BY);
}

static bool at_locking_clause(const Cursor *c) {
    return cursor_at(c, KW_FOR) && cursor_match(c, 1, "update|share|no key|key share|read only");
}

static bool at_order_or_limit(const Cursor *c) {
    return cursor_at(c, KW_ORDER) || cursor_at(c, KW_LIMIT) || cursor_at(c, KW_OFFSET) ||
           cursor_at(c, KW_FETCH) || at_layout_clause(c) || at_locking_clause(c);
}

bool syntax_at_query_tail(const Cursor *c) {
    return at_set_operator(c, false) || at_set_operator(c, true) || at_order_or_limit(c) ||
           cursor_at(c, KW_PIPE);
}

/* (FIRST | NEXT) [count] [PERCENT] ROWS (ONLY | WITH TIES), after FETCH. */
static void read_fetch(Cursor *c, AstQuery *query) {
    cursor_accept_words(c, "first|next");
    if (cursor_at_words(c, "row|rows")) {
        query->limit = syntax_node(c, AST_LITERAL, c->token->at);
        query->limit->literal = AST_NUMBER;
        query->limit->text = STR("1");
    } else {
        query->limit = syntax_expression(c);
    }
    query->limit_percent = cursor_accept_words(c, "percent");
    cursor_accept_words(c, "row|rows");
    query->with_ties = cursor_accept_words(c, "with ties");
    if (!query->with_ties)
        cursor_accept_words(c, "only");
}

/* LIMIT, OFFSET and FETCH, in any order. */
static void read_limits(Cursor *c, AstQuery *query) {
    for (bool limited = query->limit != NULL;;) {
        if (!query->offset && cursor_accept(c, KW_OFFSET)) {
            query->offset = syntax_expression(c);
            cursor_accept_words(c, "row|rows");
            continue;
        }
        if (limited || !(cursor_at(c, KW_LIMIT) || cursor_at(c, KW_FETCH)))
            return;
        limited = true;
        if (cursor_advance(c)->keyword == KW_FETCH) {
            read_fetch(c, query);
        } else if (!cursor_accept(c, KW_ALL)) {
            query->limit = syntax_expression(c);
            query->limit_percent = cursor_accept(c, '%') || cursor_accept_words(c, "percent");
        }
    }
}

static void read_trailing_clauses(Cursor *c, AstQuery *query) {
    while (at_layout_clause(c) || at_locking_clause(c)) {
        Str label = STR("for update");
        if (at_layout_clause(c))
            label = str_concat(c->out, str_from(keyword_text(c->token->keyword)), STR(" by"));
        vec_push(c->out, &query->trailing, syntax_opaque_clause(c, label, 2));
    }
}

static AstQuery *wrap(Cursor *c, AstQueryKind kind, AstQuery *inner) {
    AstQuery *outer = syntax_query_node(c, kind, inner->at);
    outer->inner = inner;
    return outer;
}

AstQuery *syntax_query_after(Cursor *c, AstWith with, AstQuery *first) {
    uint32_t first_height = first ? c->height : 0;
    uint32_t entered = cursor_enter(c);
    c->height = first_height;
    AstQuery *query = first ? first : read_branch(c);
    query = read_set_chain(c, read_set_chain(c, query, true), false);
    if (at_order_or_limit(c)) {
        if (query->parenthesised)
            query = wrap(c, AST_QUERY_NESTED, query);
        if (cursor_accept_pair(c, KW_ORDER, KW_BY))
            query->order = syntax_order(c);
        read_trailing_clauses(c, query);
        read_limits(c, query);
        read_trailing_clauses(c, query);
    }
    if (cursor_at(c, KW_PIPE)) {
        query = wrap(c, AST_QUERY_OPAQUE, query);
        query->opaque = syntax_opaque_rest(c, STR("pipe"));
    }
    if (with.ctes.len > 0) {
        if (query->parenthesised)
            query = wrap(c, AST_QUERY_NESTED, query);
        query->with = with;
    }
    cursor_leave(c, entered);
    return query;
}

static AstQuery *read_cte_body(Cursor *c) {
    if (!cursor_at(c, '(') || !cursor_match(c, 1, "insert|update|delete|merge"))
        return syntax_query_in_parentheses(c);
    AstQuery *query = syntax_query_node(c, AST_QUERY_OPAQUE, cursor_advance(c)->at);
    query->opaque = syntax_opaque_rest(c, STR("a CTE that writes"));
    cursor_expect(c, ')');
    return query;
}

/* SEARCH ... SET column | CYCLE ... USING column */
static AstOpaque *read_search_or_cycle(Cursor *c) {
    const Token *first = c->token;
    AstOpaque *opaque = syntax_opaque_begin(c, STR("search or cycle"));
    while (cursor_at_words(c, "search|cycle")) {
        Keyword last = cursor_at_words(c, "search") ? KW_SET : KW_USING;
        while (!cursor_failed(c) && !cursor_accept(c, last))
            syntax_opaque_step(c, opaque);
        syntax_label(c);
    }
    return syntax_opaque_end(c, opaque, first);
}

/* name [(columns)] [USING KEY (...)] AS [[NOT] MATERIALIZED] (query) [SEARCH ...] [CYCLE ...] */
static AstCte read_cte(Cursor *c) {
    if (cursor_at_words(c, "function") && cursor_sees_label(c, 1) && !cursor_sees(c, 1, KW_AS))
        cursor_fail(c, "WITH FUNCTION is not supported");
    AstCte cte = {.name = syntax_name(c)};
    if (cursor_at(c, '(') && !syntax_sees_query(c, 1))
        cte.columns = syntax_name_list(c);
    const Token *first = c->token;
    if (cursor_accept_words(c, "using key")) {
        cte.opaque = syntax_opaque_begin(c, STR("using key"));
        syntax_opaque_step(c, cte.opaque);
        syntax_opaque_end(c, cte.opaque, first);
    }
    if (!cursor_at(c, '(') || !cursor_has(c, HAS_CTE_WITHOUT_AS))
        cursor_expect(c, KW_AS);
    if (cursor_accept_words(c, "materialized"))
        cte.materialized = AST_MATERIALIZED;
    else if (cursor_accept_words(c, "not materialized"))
        cte.materialized = AST_NOT_MATERIALIZED;
    cte.query = read_cte_body(c);
    if (!cte.opaque && cursor_at_words(c, "search|cycle"))
        cte.opaque = read_search_or_cycle(c);
    return cte;
}

AstWith syntax_with(Cursor *c) {
    AstWith with = {0};
    if (!cursor_accept(c, KW_WITH))
        return with;
    uint32_t entered = cursor_enter(c);
    with.recursive =
        cursor_sees_label(c, 1) && !cursor_sees(c, 1, KW_AS) && cursor_accept_words(c, "recursive");
    do
        vec_push(c->out, &with.ctes, read_cte(c));
    while (cursor_next_column(c));
    cursor_leave(c, entered);
    return with;
}

AstQuery *syntax_query(Cursor *c) {
    return syntax_query_after(c, syntax_with(c), NULL);
}
