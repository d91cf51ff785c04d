/* table.c - one item of a FROM clause, with its alias and suffixes. */
#include "sql/parse/syntax.h"

AstFrom *syntax_named_table(Cursor *c) {
    AstFrom *table = syntax_from_node(c, AST_FROM_TABLE, c->token->at);
    table->path = syntax_table_path(c);
    return table;
}

static AstFrom *from_query(Cursor *c, AstQuery *query, uint32_t at) {
    AstFrom *table = syntax_from_node(c, AST_FROM_QUERY, at);
    table->query = query;
    return table;
}

static AstFrom *from_opaque(Cursor *c, AstOpaque *opaque, AstFrom *input) {
    AstFrom *table = syntax_from_node(c, AST_FROM_OPAQUE, opaque->at);
    table->opaque = opaque;
    table->input = input;
    cursor_grow(c);
    return table;
}

/* The next `lead` tokens, and the parentheses after them if there are any. */
static AstOpaque *read_opaque_call(Cursor *c, Str label, size_t lead) {
    const Token *first = c->token;
    AstOpaque *opaque = syntax_opaque_begin(c, label);
    c->token = cursor_peek(c, lead);
    if (cursor_at(c, '('))
        syntax_opaque_step(c, opaque);
    return syntax_opaque_end(c, opaque, first);
}

/* DuckDB's read_csv('a', header = true) names an option, and compares nothing. */
static void name_equals_arguments(Cursor *c, AstExpr *call) {
    for (size_t i = 0; i < call->args.len; i++) {
        const AstExpr *arg = call->args.items[i];
        if (arg->kind != AST_OPERATOR || arg->op != AST_OP_EQ || arg->args.len != 2)
            continue;
        const AstExpr *name = arg->args.items[0];
        if (name->kind == AST_NAME && name->path.len == 1)
            call->args.items[i] =
                syntax_named(c, name->path.items[0], STR("=>"), arg->args.items[1]);
    }
}

static AstFrom *read_table_or_function(Cursor *c) {
    AstFrom *table = syntax_named_table(c);
    syntax_instance_method(c, &table->path);
    if (!cursor_at(c, '(') || table->path.len == 0)
        return table;
    uint32_t entered = cursor_enter(c);
    table->kind = AST_FROM_FUNCTION;
    table->function = syntax_call(c, table->path, NULL);
    table->path = (AstNameVec){0};
    if (cursor_has(c, HAS_EQUALS_ARGUMENTS))
        name_equals_arguments(c, table->function);
    cursor_leave(c, entered);
    return table;
}

/* TABLE(f(...)) | TABLE('name') */
static AstFrom *read_table_keyword(Cursor *c) {
    AstFrom *table = syntax_from_node(c, AST_FROM_TABLE, c->token->at);
    if (!cursor_sees_label(c, 2)) {
        table->path = syntax_spelled_path(c);
        return table;
    }
    c->token += 2;
    table = read_table_or_function(c);
    cursor_expect(c, ')');
    return table;
}

/* (query) | (joins). Which it is may show only after the first item, as in ((a) union (b)). */
static AstFrom *read_parenthesised(Cursor *c) {
    uint32_t at = c->token->at;
    /* Among joins, VALUES may have an alias: (values (1) as t (a)). */
    if (syntax_sees_query(c, 1) && !cursor_sees(c, 1, KW_VALUES))
        return from_query(c, syntax_query_in_parentheses(c), at);
    uint32_t entered = cursor_enter(c);
    cursor_advance(c);
    AstFrom *inner = syntax_from(c);
    if (inner->kind == AST_FROM_QUERY && inner->alias.text.len == 0) {
        inner->query = syntax_query_after(c, (AstWith){0}, inner->query);
        inner->query->parenthesised = true;
    }
    cursor_expect(c, ')');
    cursor_leave(c, entered);
    return inner;
}

/* STREAM table | STREAM(table) */
static AstFrom *read_stream(Cursor *c) {
    const Token *first = cursor_advance(c);
    AstOpaque *opaque = syntax_opaque_end(c, syntax_opaque_begin(c, STR("stream")), first);
    bool enclosed = cursor_accept(c, '(');
    AstFrom *input = read_table_or_function(c);
    if (enclosed)
        cursor_expect(c, ')');
    return from_opaque(c, opaque, input);
}

static AstFrom *read_source(Cursor *c) {
    const Token *first = c->token;
    if (cursor_at(c, '('))
        return read_parenthesised(c);
    if (cursor_at(c, KW_VALUES) && syntax_sees_query(c, 0))
        return from_query(c, syntax_values(c), first->at);
    if (cursor_at(c, KW_TABLE) && cursor_sees(c, 1, '('))
        return read_table_keyword(c);
    if (cursor_at(c, KW_ROWS) && cursor_sees(c, 1, KW_FROM))
        return from_opaque(c, read_opaque_call(c, STR("rows from"), 2), NULL);
    bool is_stage = first->kind == TOKEN_PARAMETER && c->text.ptr[first->at] == '@';
    if (is_stage || first->kind == TOKEN_STRING)
        return from_opaque(c, read_opaque_call(c, STR("file"), 1), NULL);
    if (cursor_at(c, KW_UNPIVOT) && cursor_has(c, HAS_AT_INDEX) && cursor_sees_label(c, 1)) {
        /* Redshift's `unpivot t.object as value at key` */
        AstOpaque *opaque = syntax_opaque_begin(c, STR("unpivot"));
        cursor_advance(c);
        syntax_primary(c);
        return from_opaque(c, syntax_opaque_end(c, opaque, first), NULL);
    }
    if (cursor_has(c, HAS_STREAMS) && cursor_at_words(c, "stream") &&
        (cursor_sees(c, 1, '(') || cursor_sees(c, 2, '.') || cursor_sees(c, 2, '(')))
        return read_stream(c);
    bool only = cursor_accept(c, KW_ONLY);
    AstFrom *table = read_table_or_function(c);
    table->only = only;
    return table;
}

/* (a, b) | (a int, b text) */
static void read_alias_columns(Cursor *c, AstFrom *table) {
    cursor_expect(c, '(');
    do {
        vec_push(c->out, &table->columns, syntax_label(c));
        if (table->column_types.len > 0 || (table->columns.len == 1 && cursor_sees_label(c, 0)))
            vec_push(c->out, &table->column_types, syntax_type(c));
    } while (cursor_next_item(c));
    cursor_expect(c, ')');
}

void syntax_table_alias(Cursor *c, AstFrom *table) {
    if (table->kind == AST_FROM_FUNCTION && cursor_sees(c, 1, '(') && cursor_accept(c, KW_AS)) {
        read_alias_columns(c, table);
        return;
    }
    table->alias = syntax_alias(c);
    if (table->alias.text.len > 0 && cursor_at(c, '('))
        read_alias_columns(c, table);
}

/* AT (...) | BEFORE (...) | [FOR] (VERSION | TIMESTAMP | SYSTEM_TIME) AS OF value. NULL if absent.
 */
static AstOpaque *read_time_travel(Cursor *c) {
    if (cursor_sees(c, 1, '(') && cursor_has(c, HAS_TIME_TRAVEL_CALLS) &&
        cursor_at_words(c, "at|before|end"))
        return read_opaque_call(c, STR("time travel"), 1);
    const Token *first = c->token;
    size_t lead = cursor_at(c, KW_FOR);
    size_t words = cursor_match(c, lead,
                                "version as of|timestamp as of|system_time as of|"
                                "system_version as of|system time as of");
    if (words == 0)
        return NULL;
    c->token += lead + words;
    AstOpaque *opaque = syntax_opaque_begin(c, STR("time travel"));
    syntax_expression(c);
    for (const Token *token = first; token < c->token && !cursor_failed(c); token++) {
        if (token->keyword == KW_SELECT || (token->keyword == KW_FROM && token[-1].keyword == '('))
            cursor_fail(c, "a subquery in AS OF is not supported");
    }
    return syntax_opaque_end(c, opaque, first);
}

/* A suffix that leaves the table's alias and columns as they are. NULL if there is none. */
static AstOpaque *read_row_filter(Cursor *c) {
    bool samples = cursor_has(c, HAS_SAMPLE_KEYWORD) && cursor_at_words(c, "sample") &&
                   (cursor_sees(c, 1, '(') || cursor_match(c, 1, "bernoulli|row|system|block"));
    if (samples || cursor_at(c, KW_TABLESAMPLE))
        return syntax_sample(c);
    return read_time_travel(c);
}

/* A suffix that makes a new table of the one before it. NULL if there is none. */
static AstFrom *read_reshaping(Cursor *c, AstFrom *input) {
    if (syntax_at_pivot(c))
        return syntax_pivot(c, input);
    if (!cursor_sees(c, 1, '('))
        return NULL;
    if (cursor_at_words(c, "match_recognize"))
        return from_opaque(c, read_opaque_call(c, STR("match_recognize"), 1), input);
    if (cursor_has(c, HAS_TIME_TRAVEL_CALLS) && cursor_sees(c, 3, KW_NAMES) &&
        cursor_at_words(c, "changes"))
        return from_opaque(c, read_opaque_call(c, STR("changes"), 1), input);
    return NULL;
}

/* WITH ORDINALITY | WITH OFFSET [[AS] name] | AT name */
static bool accept_counter(Cursor *c, AstFrom *table) {
    if (table->with_ordinality || table->with_offset)
        return false;
    if (cursor_at(c, KW_WITH) && cursor_accept_words(c, "with ordinality")) {
        table->with_ordinality = true;
    } else if (cursor_accept_pair(c, KW_WITH, KW_OFFSET)) {
        table->with_offset = true;
        table->offset_alias = syntax_alias(c);
    } else if (table->alias.text.len && cursor_has(c, HAS_AT_INDEX) && cursor_accept(c, KW_AT)) {
        table->with_offset = true;
        table->offset_alias = syntax_name(c);
    }
    return table->with_ordinality || table->with_offset;
}

static bool has_alias(const AstFrom *table) {
    return table->alias.text.len > 0 || table->columns.len > 0;
}

/* `named` is the part of `table` that an alias would name. */
static AstFrom *read_suffixes(Cursor *c, AstFrom *table, AstFrom *named) {
    while (cursor_sees_label(c, 0)) {
        const Token *first = c->token;
        AstOpaque *filter = read_row_filter(c);
        AstFrom *reshaped = filter ? NULL : read_reshaping(c, table);
        if (filter)
            table = from_opaque(c, filter, table);
        else if (reshaped)
            table = named = reshaped;
        else if (!accept_counter(c, named) && !has_alias(named) &&
                 !cursor_at_words(c, "match_condition"))
            syntax_table_alias(c, named);
        if (c->token == first)
            break;
    }
    return table;
}

AstFrom *syntax_table(Cursor *c) {
    uint32_t at = c->token->at;
    AstName prefix = {0};
    if (cursor_sees(c, 1, ':') && cursor_has(c, HAS_PREFIX_ALIASES)) {
        prefix = syntax_label(c);
        cursor_advance(c);
    }
    bool lateral = cursor_accept(c, KW_LATERAL);
    bool enclosed = cursor_at(c, '(');
    AstFrom *source = read_source(c);
    source->lateral |= lateral;
    if (!enclosed || (source->kind == AST_FROM_QUERY && !has_alias(source))) {
        source->alias = prefix;
        return read_suffixes(c, source, source);
    }
    /* An alias after the parentheses hides those inside. Without one they leave no node. */
    AstFrom *nested = syntax_from_node(c, AST_FROM_NESTED, at);
    nested->input = source;
    nested->alias = prefix;
    nested->lateral = lateral;
    AstFrom *table = read_suffixes(c, nested, nested);
    if (!has_alias(nested) && !nested->with_ordinality && !nested->with_offset)
        *nested = *source;
    return table;
}
