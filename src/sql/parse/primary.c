/* primary.c - the operands of operators, with their casts, subscripts, fields and paths. */
#include "sql/parse/syntax.h"

/* One item in parentheses, where `(select 1) union select 2` is an item too. */
static AstExpr *read_expression_or_query(Cursor *c) {
    AstExpr *expr = syntax_expression(c);
    if (expr->kind != AST_SUBQUERY || expr->subquery != AST_SUBQUERY_SCALAR ||
        !syntax_at_query_tail(c))
        return expr;
    expr->query = syntax_query_after(c, (AstWith){0}, expr->query);
    expr->parenthesised = false;
    return expr;
}

/* A row or a subquery counts as `parenthesised` only in a second pair. */
AstExpr *syntax_parenthesised(Cursor *c) {
    uint32_t at = c->token->at;
    if (cursor_at(c, '(') && syntax_sees_query(c, 1))
        return syntax_subquery(c, AST_SUBQUERY_SCALAR, syntax_query_in_parentheses(c));
    cursor_expect(c, '(');
    AstExpr *expr = read_expression_or_query(c);
    if (cursor_at(c, ',')) {
        expr = syntax_apply(c, AST_OP_ROW, STR("row"), expr, NULL);
        expr->at = at;
        if (cursor_next_item(c))
            syntax_expressions(c, &expr->args);
    } else if (expr->kind == AST_SUBQUERY && !expr->query->parenthesised) {
        expr->query->parenthesised = true; /* ((select 1) union select 2) */
    } else {
        expr->parenthesised = true;
    }
    cursor_expect(c, ')');
    return expr;
}

/* CASE [value] (WHEN a THEN b)... [ELSE c] END */
static AstExpr *read_case(Cursor *c) {
    AstExpr *node = syntax_operator(c, AST_OP_CASE, STR("case"), cursor_advance(c)->at);
    if (!cursor_at(c, KW_WHEN)) {
        node->op = AST_OP_CASE_VALUE;
        node->text = STR("case value");
        syntax_add(c, node, syntax_expression(c));
    }
    cursor_expect(c, KW_WHEN);
    do {
        syntax_add(c, node, syntax_expression(c));
        cursor_expect(c, KW_THEN);
        syntax_add(c, node, syntax_expression(c));
    } while (cursor_accept(c, KW_WHEN));
    if (cursor_accept(c, KW_ELSE))
        syntax_add(c, node, syntax_expression(c));
    cursor_expect(c, KW_END);
    return node;
}

static AstExpr *make_cast(Cursor *c, AstCast kind, Str type, AstExpr *value) {
    AstExpr *node = syntax_node(c, AST_CAST, value->at);
    node->cast = kind;
    node->text = type;
    syntax_add(c, node, value);
    return node;
}

/* CAST(value AS type [FORMAT format] [RENAME FIELDS]) */
static AstExpr *read_cast(Cursor *c) {
    const Token *keyword = cursor_advance(c);
    cursor_expect(c, '(');
    AstExpr *value = syntax_expression(c);
    cursor_expect(c, KW_AS);
    AstCast kind = keyword->keyword == KW_CAST ? AST_CAST_PLAIN : AST_CAST_TRY;
    AstExpr *node = make_cast(c, kind, syntax_type(c), value);
    node->at = keyword->at;
    for (const Token *word = c->token; word->kind == TOKEN_WORD; word = c->token) {
        bool has_value = cursor_accept_words(c, "format|at time zone|collate");
        if (!has_value && !cursor_accept_words(c, "rename fields|add fields"))
            break;
        syntax_add(c, node, syntax_words_since(c, word));
        if (has_value)
            syntax_add(c, node, syntax_operand(c, LEVEL_SIGN));
    }
    cursor_expect(c, ')');
    return node;
}

/* date '2020-01-01' | array<int64>[1] | struct<a int64>(1) */
static AstExpr *read_typed(Cursor *c) {
    uint32_t at = c->token->at;
    bool is_struct = cursor_at(c, KW_STRUCT);
    bool is_array = cursor_at(c, KW_ARRAY);
    const Token *first = c->token;
    if (is_struct) {
        /* As a type, it would take the values' parentheses for its own. */
        cursor_advance(c);
        syntax_skip_angle_brackets(c);
    } else {
        syntax_type(c);
    }
    Str type = cursor_source_since(c, first);
    AstExpr *node = NULL;
    if (is_struct || is_array)
        node =
            make_cast(c, AST_CAST_CONSTRUCTOR, type, is_array ? syntax_array(c) : syntax_struct(c));
    else
        node = make_cast(c, AST_CAST_LITERAL, type, syntax_string(c));
    node->at = at;
    return node;
}

static bool at_typed_literal(const Cursor *c) {
    TokenKind next = c->token[1].kind;
    if (next != TOKEN_WORD)
        return next == TOKEN_STRING;
    size_t words = cursor_match(c, 1, "with time zone|without time zone|precision");
    return words > 0 && cursor_peek(c, words + 1)->kind == TOKEN_STRING;
}

static bool at_angle_constructor(const Cursor *c) {
    return cursor_has(c, HAS_ANGLE_CONSTRUCTORS) &&
           (cursor_sees(c, 1, '<') || cursor_sees(c, 1, KW_UNEQUAL));
}

static AstExpr *read_parameter(Cursor *c, size_t tokens) {
    const Token *first = c->token;
    c->token += tokens;
    AstExpr *node = syntax_node(c, AST_PARAMETER, first->at);
    node->text = cursor_source_since(c, first);
    return node;
}

/* %s | %(name)s. NULL if it is neither. */
static AstExpr *read_percent_placeholder(Cursor *c) {
    size_t last = cursor_sees(c, 1, '(') && cursor_sees(c, 3, ')') ? 4 : 1;
    return cursor_match(c, last, "s") ? read_parameter(c, last + 1) : NULL;
}

/* What follows a path: a call's arguments, `.*` or nothing. */
static AstExpr *read_after_path(Cursor *c, AstNameVec path) {
    syntax_instance_method(c, &path);
    if (cursor_at(c, '('))
        return syntax_call(c, syntax_split_path(c, path), NULL);
    if (cursor_at(c, '.') && cursor_sees(c, 1, '*')) {
        cursor_advance(c);
        AstExpr *node = syntax_star(c, path.items[0].at);
        node->star->qualifier = path;
        return node;
    }
    AstExpr *node = syntax_node(c, AST_NAME, path.items[0].at);
    node->path = path;
    return node;
}

/* Words that change the operand after them: `approximate count(..)`, `connect_by_root name`. */
static bool at_modifier(const Cursor *c) {
    return c->token[1].kind == TOKEN_WORD && !c->token[1].keyword &&
           (cursor_at_words(c, "approximate count|approximate percentile_disc") ||
            (cursor_has(c, HAS_CONNECT_BY) && cursor_at_words(c, "connect_by_root")));
}

static AstExpr *read_named(Cursor *c) {
    if (!syntax_at_name(c) && !(cursor_sees_label(c, 0) && cursor_sees(c, 1, '.')))
        cursor_fail_expecting(c, "an expression");
    if (c->token->kind != TOKEN_WORD)
        return read_after_path(c, syntax_path(c));
    if (at_typed_literal(c))
        return read_typed(c);
    if (at_modifier(c)) {
        const Token *word = cursor_advance(c);
        Str text = cursor_words_since(c, word);
        return syntax_apply(c, AST_OP_OTHER, text, read_after_path(c, syntax_path(c)), NULL);
    }
    if (keyword_role(c->token->keyword) != KEYWORD_CALL || cursor_sees(c, 1, '(') ||
        cursor_sees(c, 1, '.'))
        return read_after_path(c, syntax_path(c));
    AstExpr *node = syntax_call_node(c, syntax_path(c));
    node->call->bare = true;
    return node;
}

static AstExpr *read_keyword_subquery(Cursor *c, AstSubquery kind) {
    uint32_t at = cursor_advance(c)->at;
    AstExpr *node = syntax_subquery(c, kind, syntax_query_in_parentheses(c));
    node->at = at;
    return node;
}

/* Whether parentheses `ahead` tokens on hold a query. */
static bool sees_subquery(const Cursor *c, size_t ahead) {
    size_t inside = ahead;
    while (cursor_sees(c, inside, '('))
        inside++;
    return inside > ahead && syntax_sees_query(c, inside);
}

/* NULL if the next token starts no special form here. */
static AstExpr *read_keyword_form(Cursor *c) {
    bool called = cursor_sees(c, 1, '(');
    switch (c->token->keyword) {
    case KW_NULL:
        return syntax_literal(c, AST_NULL);
    case KW_TRUE:
        return syntax_literal(c, AST_TRUE);
    case KW_FALSE:
        return syntax_literal(c, AST_FALSE);
    case KW_CASE:
        return read_case(c);
    case KW_CAST:
    case KW_TRY_CAST:
    case KW_SAFE_CAST:
        return called ? read_cast(c) : NULL;
    case KW_INTERVAL:
        return syntax_at_interval(c) ? syntax_interval(c) : NULL;
    case KW_EXISTS:
        return sees_subquery(c, 1) ? read_keyword_subquery(c, AST_SUBQUERY_EXISTS) : NULL;
    case KW_ARRAY:
        if (at_angle_constructor(c))
            return read_typed(c);
        if (cursor_has(c, HAS_ARRAY_BRACKETS) && cursor_sees(c, 1, '[')) {
            cursor_advance(c);
            return syntax_array(c);
        }
        if (cursor_has(c, HAS_ARRAY_SUBQUERIES) && sees_subquery(c, 1))
            return read_keyword_subquery(c, AST_SUBQUERY_ARRAY);
        return NULL;
    case KW_STRUCT:
        if (at_angle_constructor(c))
            return read_typed(c);
        return called && cursor_advance(c) ? syntax_struct(c) : NULL;
    case KW_RANGE:
        return at_angle_constructor(c) ? read_typed(c) : NULL;
    case KW_MAP:
        return cursor_sees(c, 1, '{') ? syntax_braces(c) : NULL;
    case KW_IDENTIFIER:
        return called ? read_after_path(c, syntax_spelled_path(c)) : NULL;
    default:
        return NULL;
    }
}

/* DuckDB's *COLUMNS(..) */
static AstExpr *read_unpack(Cursor *c) {
    AstNameVec name = {0};
    vec_push(c->out, &name, (AstName){STR("unpack"), cursor_advance(c)->at});
    AstExpr *node = syntax_call_node(c, name);
    syntax_add(c, node, read_after_path(c, syntax_path(c)));
    return node;
}

/* NULL if the symbol starts no operand. */
static AstExpr *read_symbol_form(Cursor *c) {
    bool touches = token_touches_next(c->token);
    TokenKind next = c->token[1].kind;
    switch (c->token->keyword) {
    case '(':
        return syntax_parenthesised(c);
    case '[':
        return cursor_has(c, HAS_BARE_ARRAYS) ? syntax_array(c) : NULL;
    case '{':
        if (cursor_sees(c, 2, '}') && cursor_has(c, HAS_PYTHON_PLACEHOLDERS))
            return read_parameter(c, 3);
        return syntax_braces(c);
    case '%':
        return cursor_has(c, HAS_PYTHON_PLACEHOLDERS) ? read_percent_placeholder(c) : NULL;
    case '*':
        if (cursor_match(c, 1, "columns") && cursor_sees(c, 2, '('))
            return read_unpack(c);
        return syntax_star(c, c->token->at);
    case '?':
        return read_parameter(c, 1);
    case ':':
        return touches && next != TOKEN_SYMBOL && next > TOKEN_INVALID ? read_parameter(c, 2)
                                                                       : NULL;
    case '#':
        return next == TOKEN_NUMBER && cursor_has(c, HAS_COLUMN_POSITIONS) ? read_parameter(c, 2)
                                                                           : NULL;
    default:
        return NULL;
    }
}

static AstExpr *read_atom(Cursor *c) {
    AstExpr *special = NULL;
    switch (c->token->kind) {
    case TOKEN_NUMBER:
        return syntax_literal(c, AST_NUMBER);
    case TOKEN_STRING:
        return syntax_string(c);
    case TOKEN_PARAMETER:
        return read_parameter(c, 1);
    case TOKEN_WORD:
        if (!c->token->keyword && c->token[1].kind == TOKEN_SYMBOL)
            return read_after_path(c, syntax_path(c));
        special = c->token->keyword ? read_keyword_form(c) : NULL;
        break;
    case TOKEN_SYMBOL:
        special = read_symbol_form(c);
        break;
    case TOKEN_QUOTED:
    case TOKEN_COMMAND:
    case TOKEN_INVALID:
    case TOKEN_END:
        break;
    }
    return special ? special : read_named(c);
}

static AstExpr *read_index(Cursor *c) {
    const Token *first = c->token;
    if (cursor_at(c, '*') && cursor_sees(c, 1, ']'))
        return syntax_word(c, STR("*"), cursor_advance(c)->at);
    if (!cursor_has(c, HAS_SUBSCRIPT_MODES) || !cursor_sees(c, 1, '(') ||
        !cursor_accept_words(c, "offset|safe_offset|ordinal|safe_ordinal"))
        return syntax_expression(c);
    Str mode = cursor_words_since(c, first);
    return syntax_apply(c, AST_OP_OTHER, mode, syntax_parenthesised(c), NULL);
}

static AstExpr *read_slice_bound(Cursor *c) {
    if (cursor_at(c, '-') && cursor_sees(c, 1, ':'))
        return syntax_word(c, STR("-"), cursor_advance(c)->at);
    if (cursor_at(c, ':') || cursor_at(c, ']'))
        return syntax_word(c, STR("none"), c->token->at);
    return syntax_expression(c);
}

/* [index] | [from : to [: step]] */
static AstExpr *read_subscript(Cursor *c, AstExpr *value) {
    bool slices = cursor_has(c, HAS_SLICES);
    if (value->parenthesised && value->kind == AST_OPERATOR && cursor_has(c, HAS_MATRICES) &&
        str_starts_with(value->text, STR("[")))
        value = syntax_apply(c, AST_OP_OTHER, STR("()"), value, NULL);
    cursor_advance(c);
    AstExpr *first = slices && cursor_at(c, ':') ? read_slice_bound(c) : read_index(c);
    AstExpr *node = syntax_apply(c, AST_OP_OTHER, STR("[]"), value, first);
    while (slices && node->args.len < 4 && cursor_accept(c, ':')) {
        node->text = STR("[:]");
        syntax_add(c, node, read_slice_bound(c));
    }
    cursor_expect(c, ']');
    return node;
}

/* :name.name[index]... */
static AstExpr *read_variant_path(Cursor *c, AstExpr *value) {
    AstExpr *node = syntax_apply(c, AST_OP_OTHER, STR(":"), value, NULL);
    while (cursor_at(c, ':') || cursor_at(c, '.') || cursor_at(c, '[')) {
        if (!cursor_at(c, '['))
            cursor_advance(c);
        if (cursor_accept(c, '[')) {
            syntax_add(c, node, syntax_apply(c, AST_OP_OTHER, STR("[]"), read_index(c), NULL));
            cursor_expect(c, ']');
            continue;
        }
        AstExpr *step = syntax_node(c, AST_LITERAL, c->token->at);
        step->literal = AST_STRING;
        step->text = syntax_label(c).text;
        syntax_add(c, node, step);
    }
    return node;
}

/* .* | .field | .method(...) */
static AstExpr *read_member(Cursor *c, AstExpr *value) {
    if (cursor_has(c, HAS_FIELDS_AS_PATHS) && cursor_sees_label(c, 1))
        return read_variant_path(c, value);
    cursor_advance(c);
    AstNameVec path = {0};
    AstExpr *node = NULL;
    if (cursor_at(c, '*')) {
        node = syntax_star(c, value->at);
    } else {
        if (c->token->kind == TOKEN_PARAMETER) {
            AstExpr *position = read_parameter(c, 1);
            vec_push(c->out, &path, (AstName){position->text, position->at});
        } else {
            vec_push(c->out, &path, syntax_label(c));
        }
        if (cursor_at(c, '(') && cursor_has(c, HAS_METHOD_CALLS))
            return syntax_call(c, path, value);
        node = syntax_node(c, AST_FIELD, value->at);
        node->path = path;
    }
    syntax_add(c, node, value);
    return node;
}

AstExpr *syntax_primary(Cursor *c) {
    for (AstExpr *value = read_atom(c);; cursor_grow(c)) {
        if (cursor_accept(c, KW_DOUBLE_COLON))
            value = make_cast(c, AST_CAST_PLAIN, syntax_type(c), value);
        else if (cursor_accept(c, KW_TRY_COLONS))
            value = make_cast(c, AST_CAST_TRY, syntax_type(c), value);
        else if (cursor_at(c, '['))
            value = read_subscript(c, value);
        else if (cursor_at(c, '.'))
            value = read_member(c, value);
        else if (cursor_at(c, ':') && cursor_has(c, HAS_VARIANT_PATHS) && !c->colon_ends)
            value = read_variant_path(c, value);
        else
            return value;
    }
}
