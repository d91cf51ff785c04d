/* literal.c - literals, intervals and the constructors of arrays, structs and maps. */
#include "base/buf.h"
#include "sql/parse/syntax.h"

AstExpr *syntax_literal(Cursor *c, AstLiteral kind) {
    const Token *token = cursor_advance(c);
    AstExpr *node = syntax_node(c, AST_LITERAL, token->at);
    node->literal = kind;
    if (kind == AST_NUMBER)
        node->text = token_source(c->text, token);
    return node;
}

/* Whether the next token is a further piece of the string just read. */
static bool string_continues(const Cursor *c) {
    if (c->token->kind != TOKEN_STRING)
        return false;
    Str gap = str_slice(c->text, c->token[-1].at + c->token[-1].len, c->token->at);
    return cursor_has(c, HAS_ADJACENT_STRINGS) ||
           (cursor_has(c, HAS_CONTINUED_STRINGS) && str_find_char(gap, '\n') != STR_NOT_FOUND);
}

static TokenString read_string_pieces(Cursor *c) {
    Str source = token_source(c->text, cursor_advance(c));
    TokenString whole = token_decode_string(c->out, c->dialect, source);
    if (!string_continues(c))
        return whole;
    /* In Postgres a prefix carries over to the later pieces. */
    whole.sure &= source.ptr[0] == '\'' || cursor_has(c, HAS_ADJACENT_STRINGS);
    Buf value = {c->out};
    buf_add(&value, whole.value);
    while (string_continues(c)) {
        source = token_source(c->text, cursor_advance(c));
        TokenString piece = token_decode_string(c->out, c->dialect, source);
        whole.sure &= piece.sure && piece.prefix == whole.prefix;
        buf_add(&value, piece.value);
    }
    whole.value = buf_str(&value);
    return whole;
}

AstExpr *syntax_string(Cursor *c) {
    const Token *first = c->token;
    AstExpr *node = syntax_node(c, AST_LITERAL, first->at);
    node->literal = AST_STRING;
    if (first->kind != TOKEN_STRING) {
        cursor_fail_expecting(c, "a string");
        return node;
    }
    TokenString string = read_string_pieces(c);
    node->text = string.value;
    if (!string.sure) {
        node->text = cursor_text_since(c, first);
        return syntax_apply(c, AST_OP_OTHER, STR("undecoded"), node, NULL);
    }
    if (string.prefix == 'b' && cursor_has(c, HAS_BYTES_PREFIX))
        node->literal = AST_BYTES;
    else if (string.prefix)
        return syntax_apply(c, AST_OP_OTHER, str_copy(c->out, (Str){&string.prefix, 1}), node,
                            NULL);
    return node;
}

static bool sees_interval_unit(const Cursor *c, size_t ahead) {
    return cursor_match(c, ahead, "day|month|hour|year|minute|second") ||
           (cursor_has(c, HAS_MORE_INTERVAL_UNITS) &&
            cursor_match(c, ahead,
                         "days|months|hours|years|minutes|seconds|week|weeks|quarter|quarters|"
                         "millisecond|milliseconds|microsecond|microseconds|nanosecond|nanoseconds|"
                         "decade|decades|century|centuries|millennium|millennia"));
}

bool syntax_accept_interval_units(Cursor *c) {
    if (!sees_interval_unit(c, 0))
        return false;
    for (int part = 0; part < 2; part++) {
        cursor_advance(c);
        if (cursor_at(c, '('))
            syntax_skip(c);
        if (part > 0 || !sees_interval_unit(c, 1) || !cursor_accept_words(c, "to"))
            break;
    }
    return true;
}

/* Whether a literal, perhaps signed, starts `ahead` tokens on and has a unit after it. */
static bool sees_quantity(const Cursor *c, size_t ahead) {
    ahead += cursor_sees(c, ahead, '-') || cursor_sees(c, ahead, '+');
    TokenKind kind = cursor_peek(c, ahead)->kind;
    return (kind == TOKEN_STRING || kind == TOKEN_NUMBER || kind == TOKEN_PARAMETER) &&
           sees_interval_unit(c, ahead + 1);
}

bool syntax_at_interval(const Cursor *c) {
    return cursor_peek(c, 1)->kind == TOKEN_STRING || sees_quantity(c, 1) ||
           cursor_sees(c, 1, ':') || cursor_has(c, HAS_INTERVAL_EXPRESSIONS) ||
           (cursor_sees(c, 1, '(') && cursor_has(c, HAS_INTERVAL_PARENTHESES));
}

static AstExpr *read_interval_value(Cursor *c) {
    if (cursor_has(c, HAS_INTERVAL_EXPRESSIONS))
        return syntax_expression(c);
    /* Not a primary, which would take the cast in `interval '1 day'::text` for itself. */
    if (c->token->kind == TOKEN_STRING)
        return syntax_string(c);
    return cursor_at(c, '(') ? syntax_parenthesised(c) : syntax_operand(c, LEVEL_SIGN);
}

/* INTERVAL value [unit [TO unit]] [value unit ...] */
AstExpr *syntax_interval(Cursor *c) {
    AstExpr *node = syntax_operator(c, AST_OP_OTHER, STR("interval"), cursor_advance(c)->at);
    do {
        syntax_add(c, node, read_interval_value(c));
        const Token *unit = c->token;
        if (syntax_accept_interval_units(c))
            syntax_add(c, node, syntax_words_since(c, unit));
    } while (cursor_has(c, HAS_INTERVAL_LISTS) && sees_quantity(c, 0));
    return node;
}

AstExpr *syntax_lambda(Cursor *c, AstNameVec parameters, AstExpr *body) {
    AstExpr *node = syntax_node(c, AST_LAMBDA, parameters.items[0].at);
    node->path = parameters;
    syntax_add(c, node, body);
    return node;
}

/* FOR names IN list [IF condition], after the item. */
static void read_comprehension(Cursor *c, AstExpr *node) {
    AstExpr *item = node->args.items[0];
    AstNameVec parameters = syntax_names(c);
    cursor_expect(c, KW_IN);
    node->text = STR("comprehension");
    node->args.items[0] = syntax_expression(c);
    syntax_add(c, node, syntax_lambda(c, parameters, item));
    if (cursor_accept_words(c, "if"))
        syntax_add(c, node, syntax_lambda(c, parameters, syntax_expression(c)));
}

/* [item, ...] */
AstExpr *syntax_array(Cursor *c) {
    AstExpr *node = syntax_operator(c, AST_OP_OTHER, STR("array"), c->token->at);
    uint32_t entered = cursor_enter(c);
    cursor_expect(c, '[');
    for (bool more = !cursor_at(c, ']'); more; more = cursor_next_item(c)) {
        bool is_row = cursor_at(c, '[') && cursor_has(c, HAS_MATRICES);
        syntax_add(c, node, is_row ? syntax_array(c) : syntax_expression(c));
    }
    if (node->args.len == 1 && cursor_accept(c, KW_FOR))
        read_comprehension(c, node);
    cursor_expect(c, ']');
    cursor_leave(c, entered);
    return node;
}

AstExpr *syntax_named(Cursor *c, AstName name, Str separator, AstExpr *value) {
    AstExpr *node = syntax_node(c, AST_NAMED, name.at < value->at ? name.at : value->at);
    node->text = separator;
    vec_push(c->out, &node->path, name);
    syntax_add(c, node, value);
    return node;
}

static void read_struct_field(Cursor *c, AstExpr *node) {
    AstName name = c->token->kind == TOKEN_STRING ? syntax_string_name(c) : syntax_label(c);
    cursor_expect(c, ':');
    syntax_add(c, node, syntax_named(c, name, STR(":"), syntax_expression(c)));
}

static void read_key_and_value(Cursor *c, AstExpr *node) {
    bool outer = c->colon_ends;
    c->colon_ends = true;
    AstExpr *key = syntax_expression(c);
    c->colon_ends = outer;
    syntax_add(c, node, key);
    if (key->kind == AST_STAR)
        return;
    cursor_expect(c, ':');
    syntax_add(c, node, syntax_expression(c));
}

/* [MAP] {key: value, ...} */
AstExpr *syntax_braces(Cursor *c) {
    AstExpr *node = syntax_operator(c, AST_OP_OTHER, STR("object"), c->token->at);
    bool is_map = cursor_accept(c, KW_MAP);
    bool is_struct = !is_map && cursor_has(c, HAS_BRACE_STRUCTS);
    if (is_map || is_struct)
        node->text = is_map ? STR("map") : STR("struct");
    if (cursor_sees(c, 1, '{') || cursor_sees(c, 1, '%'))
        cursor_fail_expecting(c, "an expression");
    cursor_expect(c, '{');
    for (bool more = !cursor_at(c, '}'); more; more = cursor_next_item(c)) {
        if (is_struct)
            read_struct_field(c, node);
        else
            read_key_and_value(c, node);
    }
    cursor_expect(c, '}');
    return node;
}

/* (value [AS name], ...), after STRUCT. */
AstExpr *syntax_struct(Cursor *c) {
    AstExpr *node = syntax_operator(c, AST_OP_OTHER, STR("struct"), c->token->at);
    cursor_expect(c, '(');
    for (bool more = !cursor_at(c, ')'); more; more = cursor_next_item(c)) {
        AstExpr *value = syntax_expression(c);
        AstName name = syntax_alias(c);
        syntax_add(c, node, name.text.len ? syntax_named(c, name, STR("as"), value) : value);
    }
    cursor_expect(c, ')');
    return node;
}
