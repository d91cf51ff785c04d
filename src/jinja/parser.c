#include "jinja/parser.h"

enum { DEPTH_LIMIT = 500, LONGEST_QUOTED_TOKEN = 40 };

JinjaToken jinja_parser_advance(JinjaParser *parser) {
    JinjaToken token = parser->token;
    parser->token = jinja_lexer_next(&parser->lexer);
    return token;
}

bool jinja_parser_at(const JinjaParser *parser, const char *text) {
    const JinjaToken *token = &parser->token;
    return (token->kind == JINJA_TOKEN_NAME || token->kind == JINJA_TOKEN_SYMBOL) &&
           token->text.ptr[0] == text[0] && str_is(token->text, text);
}

bool jinja_parser_accept(JinjaParser *parser, const char *text) {
    if (!jinja_parser_at(parser, text))
        return false;
    jinja_parser_advance(parser);
    return true;
}

void jinja_parser_expect(JinjaParser *parser, const char *text) {
    if (jinja_parser_accept(parser, text) || jinja_parser_failed(parser))
        return;
    Arena *arena = parser->lexer.arena;
    jinja_parser_fail_expected(parser, str_to_c(arena, str_format(arena, "'%s'", text)));
}

Str jinja_parser_name(JinjaParser *parser) {
    if (parser->token.kind != JINJA_TOKEN_NAME)
        jinja_parser_fail_expected(parser, "a name");
    return jinja_parser_advance(parser).text;
}

bool jinja_parser_failed(const JinjaParser *parser) {
    return diag_failed(parser->lexer.error);
}

void jinja_parser_fail(JinjaParser *parser, const char *format, ...) {
    if (!jinja_parser_failed(parser)) {
        va_list args;
        va_start(args, format);
        *parser->lexer.error = (Diag){{parser->lexer.path, parser->token.line},
                                      str_vformat(parser->lexer.arena, format, args)};
        va_end(args);
    }
    parser->token = (JinjaToken){JINJA_TOKEN_END, parser->token.line};
}

void jinja_parser_fail_expected(JinjaParser *parser, const char *expected) {
    JinjaToken token = parser->token;
    if (token.kind == JINJA_TOKEN_END)
        jinja_parser_fail(parser, "expected %s, but the template ends", expected);
    else if (token.kind == JINJA_TOKEN_STRING)
        jinja_parser_fail(parser, "expected %s, but found a string", expected);
    else
        jinja_parser_fail(parser, "expected %s, but found '%.*s'", expected,
                          STR_ARG(str_slice(token.text, 0, LONGEST_QUOTED_TOKEN)));
}

bool jinja_parser_descend(JinjaParser *parser) {
    if (++parser->depth > DEPTH_LIMIT)
        jinja_parser_fail(parser, "the template passes the parse depth limit of %d", DEPTH_LIMIT);
    return !jinja_parser_failed(parser);
}

JinjaNode *jinja_parser_node(JinjaParser *parser, JinjaNodeKind kind) {
    JinjaNode *node = NEW(parser->lexer.arena, JinjaNode);
    node->kind = kind;
    node->line = parser->token.line;
    return node;
}

void jinja_nodes_add(JinjaNodeList *list, JinjaNode *node) {
    if (list->last)
        list->last->next = node;
    else
        list->first = node;
    list->last = node;
}
