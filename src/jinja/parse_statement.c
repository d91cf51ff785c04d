/* parse_statement.c - Jinja's tags, and the entry points of parsing. */
#include "jinja/parser.h"

/* Parses what follows a tag's word, up to the `%}` of its last tag. */
typedef void TagParser(JinjaParser *parser, JinjaStatement *statement);

static const JinjaStatement *parse_statements(JinjaParser *parser);

static JinjaStatement *new_statement(JinjaParser *parser, JinjaStatementKind kind) {
    JinjaStatement *statement = NEW(parser->lexer.arena, JinjaStatement);
    statement->kind = kind;
    statement->line = parser->token.line;
    return statement;
}

static void expect_token(JinjaParser *parser, JinjaTokenKind kind, const char *spelling) {
    if (parser->token.kind != kind)
        jinja_parser_fail_expected(parser, spelling);
    jinja_parser_advance(parser);
}

/* body = ":"? "%}" statements, stopping at the word of the tag that ends it */
static const JinjaStatement *parse_body(JinjaParser *parser) {
    jinja_parser_accept(parser, ":");
    expect_token(parser, JINJA_TOKEN_TAG_CLOSE, "'%}'");
    jinja_parser_descend(parser);
    const JinjaStatement *body = parse_statements(parser);
    parser->depth--;
    return body;
}

static void expect_end(JinjaParser *parser, Str tag, uint32_t line) {
    Str word = parser->token.text;
    if (str_starts_with(word, STR("end")) && str_eq(str_slice(word, 3, word.len), tag)) {
        jinja_parser_advance(parser);
    } else if (parser->token.kind != JINJA_TOKEN_END) {
        jinja_parser_fail(parser, "expected 'end%.*s' for line %u, but found '%.*s'", STR_ARG(tag),
                          line, STR_ARG(word));
    } else if (!jinja_parser_failed(parser)) {
        parser->token.line = line;
        jinja_parser_fail(parser, "'%.*s' is never closed", STR_ARG(tag));
        diag_hint(parser->lexer.arena, parser->lexer.error, "Add {%% end%.*s %%}.", STR_ARG(tag));
    }
}

static JinjaNode *parse_variable(JinjaParser *parser) {
    static const char *const constants[] = {"true", "false", "none", "True", "False", "None"};
    for (size_t i = 0; i < COUNTOF(constants); i++)
        if (jinja_parser_at(parser, constants[i]))
            jinja_parser_fail(parser, "cannot assign to '%s'", constants[i]);
    JinjaNode *node = jinja_parser_node(parser, JINJA_NODE_NAME);
    node->text = jinja_parser_name(parser);
    return node;
}

static JinjaNode *parse_target(JinjaParser *parser);

/* single = name | name "." name | "(" target ")" */
static JinjaNode *parse_single_target(JinjaParser *parser) {
    if (jinja_parser_accept(parser, "(") && jinja_parser_descend(parser)) {
        JinjaNode *inner = parse_target(parser);
        jinja_parser_expect(parser, ")");
        parser->depth--;
        return inner;
    }
    JinjaNode *variable = parse_variable(parser);
    if (!jinja_parser_accept(parser, "."))
        return variable;
    JinjaNode *node = jinja_parser_node(parser, JINJA_NODE_ATTRIBUTE);
    node->subject = variable;
    node->text = jinja_parser_name(parser);
    return node;
}

/* target = single ("," single)* */
static JinjaNode *parse_target(JinjaParser *parser) {
    JinjaNode *first = parse_single_target(parser);
    if (!jinja_parser_at(parser, ","))
        return first;
    JinjaNode *node = jinja_parser_node(parser, JINJA_NODE_TUPLE);
    JinjaNodeList items = {first, first};
    while (jinja_parser_accept(parser, ",") && !jinja_parser_at(parser, ")"))
        jinja_nodes_add(&items, parse_single_target(parser));
    node->items = first;
    return node;
}

/* type = name ("[" (type ",")* "]")?, which annotates a parameter and means nothing here */
static void skip_type(JinjaParser *parser) {
    jinja_parser_name(parser);
    if (jinja_parser_accept(parser, "[") && jinja_parser_descend(parser)) {
        do
            skip_type(parser);
        while (jinja_parser_accept(parser, ","));
        jinja_parser_expect(parser, "]");
        parser->depth--;
    }
}

/* parameters = "(" (name (":" type)? ("=" expression)? ",")* ")" */
static const JinjaNode *parse_parameters(JinjaParser *parser) {
    JinjaNodeList parameters = {0};
    jinja_parser_expect(parser, "(");
    while (!jinja_parser_accept(parser, ")") && !jinja_parser_failed(parser)) {
        if (parameters.last)
            jinja_parser_expect(parser, ",");
        JinjaNode *parameter = parse_variable(parser);
        if (jinja_parser_accept(parser, ":"))
            skip_type(parser);
        if (jinja_parser_accept(parser, "="))
            parameter->operand = jinja_parse_expression(parser);
        else if (parameters.last && parameters.last->operand)
            jinja_parser_fail(parser, "a parameter without a default follows one with a default");
        jinja_nodes_add(&parameters, parameter);
    }
    return parameters.first;
}

static JinjaMacro *new_macro(JinjaParser *parser, Str name) {
    JinjaMacro *macro = NEW(parser->lexer.arena, JinjaMacro);
    *macro = (JinjaMacro){name, parser->lexer.path, parser->token.line};
    return macro;
}

static void parse_macro_body(JinjaParser *parser, JinjaMacro *macro, Str tag) {
    unsigned outer_uses = parser->uses;
    bool outer_in_loop = parser->in_loop;
    parser->uses = 0;
    parser->in_loop = false;
    macro->body = parse_body(parser);
    macro->uses = parser->uses;
    parser->uses |= outer_uses;
    parser->in_loop = outer_in_loop;
    expect_end(parser, tag, macro->line);

    for (const JinjaNode *parameter = macro->parameters; parameter; parameter = parameter->next) {
        if (str_is(parameter->text, "varargs"))
            macro->uses &= ~(unsigned)JINJA_USES_VARARGS;
        else if (str_is(parameter->text, "kwargs"))
            macro->uses &= ~(unsigned)JINJA_USES_KWARGS;
        else if (str_is(parameter->text, "caller"))
            macro->uses &= ~(unsigned)JINJA_USES_CALLER;
    }
}

/* name parameters body "end<tag>" */
static JinjaMacro *parse_definition(JinjaParser *parser, Str tag) {
    JinjaMacro *macro = new_macro(parser, jinja_parser_name(parser));
    macro->parameters = parse_parameters(parser);
    parse_macro_body(parser, macro, tag);
    return macro;
}

static void parse_macro(JinjaParser *parser, JinjaStatement *statement) {
    statement->macro = parse_definition(parser, STR("macro"));
}

/* "call" parameters? expression body "endcall" */
static void parse_call(JinjaParser *parser, JinjaStatement *statement) {
    JinjaMacro *caller = new_macro(parser, STR("caller"));
    if (jinja_parser_at(parser, "("))
        caller->parameters = parse_parameters(parser);
    statement->value = jinja_parse_expression(parser);
    if (statement->value->kind != JINJA_NODE_CALL)
        jinja_parser_fail_expected(parser, "a call");
    parse_macro_body(parser, caller, STR("call"));
    statement->macro = caller;
}

/* "if" tuple body ("elif" tuple body)* ("else" body)? "endif" */
static void parse_if(JinjaParser *parser, JinjaStatement *statement) {
    JinjaStatement *branch = statement;
    for (;;) {
        branch->condition = jinja_parse_tuple(parser, false);
        branch->body = parse_body(parser);
        if (!jinja_parser_accept(parser, "elif"))
            break;
        JinjaStatement *next = new_statement(parser, JINJA_IF);
        branch->otherwise = next;
        branch = next;
    }
    if (jinja_parser_accept(parser, "else"))
        branch->otherwise = parse_body(parser);
    expect_end(parser, STR("if"), statement->line);
}

/* "for" target "in" tuple ("if" expression)? "recursive"? body ("else" body)? "endfor" */
static void parse_for(JinjaParser *parser, JinjaStatement *statement) {
    statement->target = parse_target(parser);
    jinja_parser_expect(parser, "in");
    statement->value = jinja_parse_tuple(parser, false);
    if (jinja_parser_accept(parser, "if"))
        statement->condition = jinja_parse_expression(parser);
    statement->is_recursive = jinja_parser_accept(parser, "recursive");
    bool outer_in_loop = parser->in_loop;
    parser->in_loop = true;
    statement->body = parse_body(parser);
    parser->in_loop = outer_in_loop && !statement->is_recursive;
    if (jinja_parser_accept(parser, "else"))
        statement->otherwise = parse_body(parser);
    parser->in_loop = outer_in_loop;
    expect_end(parser, STR("for"), statement->line);
}

/* "set" target ("=" tuple | ("|" filters)? body "endset") */
static void parse_set(JinjaParser *parser, JinjaStatement *statement) {
    statement->target = parse_target(parser);
    if (jinja_parser_accept(parser, "=")) {
        statement->value = jinja_parse_tuple(parser, true);
        return;
    }
    statement->kind = JINJA_CAPTURE;
    if (jinja_parser_accept(parser, "|"))
        statement->value = jinja_parse_filters(parser, NULL);
    statement->body = parse_body(parser);
    expect_end(parser, STR("set"), statement->line);
}

/* "filter" filters body "endfilter" */
static void parse_filter(JinjaParser *parser, JinjaStatement *statement) {
    statement->value = jinja_parse_filters(parser, NULL);
    statement->body = parse_body(parser);
    expect_end(parser, STR("filter"), statement->line);
}

/* "with" (target "=" expression ",")* body "endwith" */
static void parse_with(JinjaParser *parser, JinjaStatement *statement) {
    JinjaNodeList targets = {0}, values = {0};
    while (parser->token.kind != JINJA_TOKEN_TAG_CLOSE && !jinja_parser_failed(parser)) {
        if (targets.last)
            jinja_parser_expect(parser, ",");
        jinja_nodes_add(&targets, parse_target(parser));
        jinja_parser_expect(parser, "=");
        jinja_nodes_add(&values, jinja_parse_expression(parser));
    }
    statement->target = targets.first;
    statement->value = values.first;
    statement->body = parse_body(parser);
    expect_end(parser, STR("with"), statement->line);
}

static void parse_value(JinjaParser *parser, JinjaStatement *statement) {
    statement->value = jinja_parse_tuple(parser, true);
}

static void parse_jump(JinjaParser *parser, JinjaStatement *statement) {
    if (!parser->in_loop)
        jinja_parser_fail(parser, "'%s' is outside a loop",
                          statement->kind == JINJA_BREAK ? "break" : "continue");
}

static const struct {
    const char *word;
    JinjaStatementKind kind;
    TagParser *parse;
} tags[] = {
    {"set", JINJA_ASSIGN, parse_set},
    {"if", JINJA_IF, parse_if},
    {"for", JINJA_FOR, parse_for},
    {"do", JINJA_DO, parse_value},
    {"macro", JINJA_DEFINE, parse_macro},
    {"call", JINJA_CALLER, parse_call},
    {"filter", JINJA_CAPTURE, parse_filter},
    {"with", JINJA_WITH, parse_with},
    {"print", JINJA_PRINT, parse_value},
    {"break", JINJA_BREAK, parse_jump},
    {"continue", JINJA_CONTINUE, parse_jump},
};

static void fail_unknown_tag(JinjaParser *parser) {
    static const char *const between_templates[] = {"import", "from", "include", "extends",
                                                    "block"};
    for (size_t i = 0; i < COUNTOF(between_templates); i++) {
        if (jinja_parser_at(parser, between_templates[i])) {
            jinja_parser_fail(parser, "'%s' is not supported, as templates cannot load each other",
                              between_templates[i]);
            diag_hint(parser->lexer.arena, parser->lexer.error, "Put the shared text in a macro.");
        }
    }
    if (parser->token.kind == JINJA_TOKEN_NAME)
        jinja_parser_fail(parser, "unknown tag '%.*s'", STR_ARG(parser->token.text));
    jinja_parser_fail_expected(parser, "the name of a tag");
}

/* NULL at a tag that ends a body, or on an error. */
static JinjaStatement *parse_tag(JinjaParser *parser) {
    if (str_starts_with(parser->token.text, STR("end")) || jinja_parser_at(parser, "else") ||
        jinja_parser_at(parser, "elif"))
        return NULL;
    for (size_t i = 0; i < COUNTOF(tags); i++) {
        if (jinja_parser_accept(parser, tags[i].word)) {
            size_t depth = parser->depth;
            JinjaStatement *statement = new_statement(parser, tags[i].kind);
            tags[i].parse(parser, statement);
            expect_token(parser, JINJA_TOKEN_TAG_CLOSE, "'%}'");
            parser->depth = depth;
            return statement;
        }
    }
    fail_unknown_tag(parser);
    return NULL;
}

static JinjaStatement *parse_statement(JinjaParser *parser) {
    JinjaStatement *statement = NULL;
    if (parser->token.kind == JINJA_TOKEN_TEXT) {
        statement = new_statement(parser, JINJA_TEXT);
        statement->text = jinja_parser_advance(parser).text;
    } else if (parser->token.kind == JINJA_TOKEN_PRINT_OPEN) {
        statement = new_statement(parser, JINJA_PRINT);
        jinja_parser_advance(parser);
        parse_value(parser, statement);
        expect_token(parser, JINJA_TOKEN_PRINT_CLOSE, "'}}'");
    } else if (parser->token.kind == JINJA_TOKEN_TAG_OPEN) {
        jinja_parser_advance(parser);
        statement = parse_tag(parser);
    }
    return statement;
}

static const JinjaStatement *parse_statements(JinjaParser *parser) {
    const JinjaStatement *first = NULL, **link = &first;
    for (JinjaStatement *statement; (statement = parse_statement(parser)); link = &statement->next)
        *link = statement;
    return first;
}

static JinjaParser start_parser(Arena *out, Place start, Str source, Diag *failure) {
    JinjaParser parser = {jinja_lexer(out, start, source, failure)};
    jinja_parser_advance(&parser);
    return parser;
}

static bool finish_parser(JinjaParser *parser, Diag *error) {
    if (parser->token.kind != JINJA_TOKEN_END)
        jinja_parser_fail(parser, "'%.*s' has no tag to belong to", STR_ARG(parser->token.text));
    if (jinja_parser_failed(parser))
        *error = *parser->lexer.error;
    return !jinja_parser_failed(parser);
}

const JinjaTemplate *jinja_parse(Arena *out, Place start, Str source, Diag *error) {
    Diag failure = {0};
    JinjaParser parser = start_parser(out, start, source, &failure);
    JinjaTemplate *template = NEW(out, JinjaTemplate);
    template->start = (Place){start.path, start.line ? start.line : 1};
    template->body = parse_statements(&parser);
    return finish_parser(&parser, error) ? template : NULL;
}

const JinjaMacro *jinja_parse_macro(Arena *out, const JinjaBlock *block, void *owner, Diag *error) {
    Diag failure = {0};
    JinjaParser parser =
        start_parser(out, (Place){block->path, block->line}, block->text, &failure);
    expect_token(&parser, JINJA_TOKEN_TAG_OPEN, "'{%'");
    JinjaMacro *macro = parse_definition(&parser, jinja_parser_name(&parser));
    expect_token(&parser, JINJA_TOKEN_TAG_CLOSE, "'%}'");
    macro->stands_alone = true;
    macro->owner = owner;
    return finish_parser(&parser, error) ? macro : NULL;
}
