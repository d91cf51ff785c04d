/* pivot.c - PIVOT and UNPIVOT, as suffixes of a table and as DuckDB's statements. */
#include "sql/parse/syntax.h"

bool syntax_at_pivot(const Cursor *c) {
    if (cursor_at(c, KW_UNPIVOT) && cursor_match(c, 1, "include nulls|exclude nulls"))
        return true;
    return (cursor_at(c, KW_PIVOT) || cursor_at(c, KW_UNPIVOT)) && cursor_sees(c, 1, '(');
}

static void read_items(Cursor *c, AstItemVec *items) {
    do
        vec_push(c->out, items, syntax_item(c));
    while (cursor_next_item(c));
}

/* key [IN (value [AS name], ... | query | ANY [ORDER BY ...])] */
static AstPivotKey read_key(Cursor *c) {
    AstPivotKey key = {.key = syntax_operand(c, LEVEL_LIKE)};
    if (!cursor_accept(c, KW_IN))
        return key;
    cursor_expect(c, '(');
    if (syntax_sees_query(c, 0))
        key.query = syntax_query(c);
    else if (!cursor_accept(c, KW_ANY))
        read_items(c, &key.values);
    else if (cursor_accept_pair(c, KW_ORDER, KW_BY))
        key.any_order = syntax_order(c);
    cursor_expect(c, ')');
    return key;
}

static AstFrom *make_pivot(Cursor *c, bool unpivots, AstFrom *input, uint32_t at) {
    AstFrom *node = syntax_from_node(c, unpivots ? AST_FROM_UNPIVOT : AST_FROM_PIVOT, at);
    node->input = input;
    if (unpivots)
        node->unpivot = NEW(c->out, AstUnpivot);
    else
        node->pivot = NEW(c->out, AstPivot);
    cursor_grow(c);
    return node;
}

/* aggregate, ... FOR key... [GROUP BY ...] [DEFAULT ON NULL (value)] */
static void read_pivot_body(Cursor *c, AstPivot *pivot) {
    read_items(c, &pivot->aggregates);
    cursor_expect(c, KW_FOR);
    do
        vec_push(c->out, &pivot->keys, read_key(c));
    while (!cursor_at_list_end(c) && !cursor_at(c, KW_DEFAULT));
    if (cursor_accept_pair(c, KW_GROUP, KW_BY))
        syntax_expressions(c, &pivot->group);
    if (cursor_accept_words(c, "default on null"))
        pivot->default_on_null = syntax_parenthesised(c);
}

static AstExpr *read_label(Cursor *c) {
    bool said = cursor_accept(c, KW_AS);
    if (c->token->kind == TOKEN_STRING || c->token->kind == TOKEN_NUMBER || cursor_at(c, '-'))
        return syntax_operand(c, LEVEL_SIGN);
    AstName name = said ? syntax_label(c) : syntax_alias(c);
    if (name.text.len == 0)
        return NULL;
    AstExpr *label = syntax_node(c, AST_NAME, name.at);
    vec_push(c->out, &label->path, name);
    return label;
}

/* (column | (column, ...)) [[AS] label], ... */
static void read_unpivot_entries(Cursor *c, AstUnpivot *unpivot) {
    do {
        AstUnpivotEntry entry = {0};
        AstExpr *columns = NULL;
        if (syntax_at_name(c) && cursor_peek(c, 1)->kind == TOKEN_STRING) {
            /* A column and its label, which as an expression would be a typed literal. */
            columns = syntax_node(c, AST_NAME, c->token->at);
            columns->path = syntax_path(c);
        } else {
            columns = syntax_expression(c);
        }
        if (columns->kind == AST_OPERATOR && columns->op == AST_OP_ROW)
            entry.columns = columns->args;
        else
            vec_push(c->out, &entry.columns, columns);
        entry.label = read_label(c);
        vec_push(c->out, &unpivot->entries, entry);
    } while (cursor_next_item(c));
}

/* (value | (value, ...)) FOR name IN (entries) */
static void read_unpivot_body(Cursor *c, AstUnpivot *unpivot) {
    unpivot->values = cursor_at(c, '(') ? syntax_name_list(c) : syntax_names(c);
    cursor_expect(c, KW_FOR);
    unpivot->name = syntax_label(c);
    cursor_expect(c, KW_IN);
    cursor_expect(c, '(');
    read_unpivot_entries(c, unpivot);
    cursor_expect(c, ')');
}

AstFrom *syntax_pivot(Cursor *c, AstFrom *input) {
    const Token *keyword = cursor_advance(c);
    bool unpivots = keyword->keyword == KW_UNPIVOT;
    AstFrom *node = make_pivot(c, unpivots, input, keyword->at);
    if (unpivots && !cursor_accept_words(c, "exclude nulls"))
        node->unpivot->include_nulls = cursor_accept_words(c, "include nulls");
    cursor_expect(c, '(');
    if (unpivots)
        read_unpivot_body(c, node->unpivot);
    else
        read_pivot_body(c, node->pivot);
    cursor_expect(c, ')');
    return node;
}

/* [ON key, ...] [USING aggregate, ...] [GROUP BY ...] */
static void read_pivot_clauses(Cursor *c, AstPivot *pivot) {
    for (bool more = cursor_accept(c, KW_ON); more; more = cursor_next_item(c))
        vec_push(c->out, &pivot->keys, read_key(c));
    if (cursor_accept(c, KW_USING))
        read_items(c, &pivot->aggregates);
    if (cursor_accept_pair(c, KW_GROUP, KW_BY))
        syntax_expressions(c, &pivot->group);
}

/* ON entries [INTO NAME name VALUE value, ...] */
static void read_unpivot_clauses(Cursor *c, AstUnpivot *unpivot) {
    cursor_expect(c, KW_ON);
    read_unpivot_entries(c, unpivot);
    if (cursor_accept_words(c, "into name")) {
        unpivot->name = syntax_label(c);
        cursor_expect_words(c, "value|values");
        unpivot->values = cursor_at(c, '(') ? syntax_name_list(c) : syntax_names(c);
    } else {
        unpivot->name = (AstName){STR("name"), c->token->at};
        vec_push(c->out, &unpivot->values, (AstName){STR("value"), c->token->at});
    }
}

AstQuery *syntax_pivot_statement(Cursor *c) {
    const Token *keyword = cursor_advance(c);
    bool unpivots = keyword->keyword == KW_UNPIVOT;
    AstFrom *node = make_pivot(c, unpivots, syntax_from(c), keyword->at);
    if (unpivots)
        read_unpivot_clauses(c, node->unpivot);
    else
        read_pivot_clauses(c, node->pivot);
    return syntax_select_all(c, node);
}
