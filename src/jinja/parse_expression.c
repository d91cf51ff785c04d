/* parse_expression.c - Jinja's expressions, from the tightest binding to the loosest. */
#include "jinja/builtins.h"
#include "jinja/parser.h"

/* A node whose subject is what has been parsed so far. Such chains count towards the depth. */
static JinjaNode *wrap(JinjaParser *parser, JinjaNodeKind kind, const JinjaNode *subject) {
    jinja_parser_descend(parser);
    JinjaNode *node = jinja_parser_node(parser, kind);
    node->subject = subject;
    return node;
}

/* Whether another item follows in a list that `closer` ends. Takes the comma, or the closer. */
static bool has_item(JinjaParser *parser, const JinjaNodeList *items, const char *closer) {
    if (items->first && !jinja_parser_accept(parser, ",")) {
        jinja_parser_expect(parser, closer);
        return false;
    }
    return !jinja_parser_accept(parser, closer) && !jinja_parser_failed(parser);
}

static JinjaNode *parse_name(JinjaParser *parser) {
    JinjaNode *node = jinja_parser_node(parser, JINJA_NODE_NAME);
    Str name = jinja_parser_name(parser);
    bool is_true = str_is(name, "true") || str_is(name, "True");
    if (is_true || str_is(name, "false") || str_is(name, "False")) {
        node->kind = JINJA_NODE_BOOL;
        node->integer = is_true;
    } else if (str_is(name, "none") || str_is(name, "None")) {
        node->kind = JINJA_NODE_NONE;
    } else {
        node->text = name;
        parser->uses |= (str_is(name, "varargs") ? JINJA_USES_VARARGS : 0) |
                        (str_is(name, "kwargs") ? JINJA_USES_KWARGS : 0) |
                        (str_is(name, "caller") ? JINJA_USES_CALLER : 0);
    }
    return node;
}

static JinjaNode *parse_strings(JinjaParser *parser) {
    JinjaNode *node = jinja_parser_node(parser, JINJA_NODE_STRING);
    node->text = jinja_parser_advance(parser).text;
    if (parser->token.kind == JINJA_TOKEN_STRING) {
        Buf joined = {parser->lexer.arena};
        buf_add(&joined, node->text);
        while (parser->token.kind == JINJA_TOKEN_STRING)
            buf_add(&joined, jinja_parser_advance(parser).text);
        node->text = buf_str(&joined);
    }
    return node;
}

static JinjaNode *parse_number(JinjaParser *parser) {
    Str text = parser->token.text;
    bool is_int = parser->token.kind == JINJA_TOKEN_INT;
    JinjaNode *node = jinja_parser_node(parser, is_int ? JINJA_NODE_INT : JINJA_NODE_FLOAT);
    JinjaDigits digits;
    if (is_int ? !jinja_read_digits(text, 0, &digits) : !jinja_parse_float(text, &node->real)) {
        jinja_parser_fail(parser,
                          is_int ? "an integer cannot start with a zero" : "a number is too long");
    } else if (is_int && !jinja_parse_int(text, 0, &node->integer)) {
        node->kind = JINJA_NODE_BIG_INT;
        node->text = text;
    }
    jinja_parser_advance(parser);
    return node;
}

/* list = "[" (expression ",")* "]"      dict = "{" (expression ":" expression ",")* "}" */
static JinjaNode *parse_collection(JinjaParser *parser, JinjaNodeKind kind, const char *closer) {
    JinjaNode *node = jinja_parser_node(parser, kind);
    JinjaNodeList items = {0};
    while (has_item(parser, &items, closer)) {
        jinja_nodes_add(&items, jinja_parse_expression(parser));
        if (kind == JINJA_NODE_DICT) {
            jinja_parser_expect(parser, ":");
            jinja_nodes_add(&items, jinja_parse_expression(parser));
        }
    }
    node->items = items.first;
    return node;
}

/* primary = name | string+ | number | list | dict | "(" tuple? ")" */
static JinjaNode *parse_primary(JinjaParser *parser) {
    JinjaTokenKind kind = parser->token.kind;
    if (kind == JINJA_TOKEN_NAME)
        return parse_name(parser);
    if (kind == JINJA_TOKEN_STRING)
        return parse_strings(parser);
    if (kind == JINJA_TOKEN_INT || kind == JINJA_TOKEN_FLOAT)
        return parse_number(parser);
    if (jinja_parser_accept(parser, "["))
        return parse_collection(parser, JINJA_NODE_LIST, "]");
    if (jinja_parser_accept(parser, "{"))
        return parse_collection(parser, JINJA_NODE_DICT, "}");
    if (jinja_parser_accept(parser, "(")) {
        JinjaNode *node = jinja_parser_at(parser, ")") ? jinja_parser_node(parser, JINJA_NODE_TUPLE)
                                                       : jinja_parse_tuple(parser, true);
        jinja_parser_expect(parser, ")");
        return node;
    }
    jinja_parser_fail_expected(parser, "an expression");
    return jinja_parser_node(parser, JINJA_NODE_NONE);
}

static bool next_token_is(const JinjaParser *parser, const char *text) {
    JinjaParser ahead = *parser;
    jinja_parser_advance(&ahead);
    return jinja_parser_at(&ahead, text);
}

/* argument = ("*" | "**" | name "=")? expression */
static JinjaNode *parse_argument(JinjaParser *parser) {
    JinjaNode *node;
    if (jinja_parser_accept(parser, "*")) {
        node = jinja_parser_node(parser, JINJA_NODE_STAR);
    } else if (jinja_parser_accept(parser, "**")) {
        node = jinja_parser_node(parser, JINJA_NODE_DOUBLE_STAR);
    } else if (parser->token.kind == JINJA_TOKEN_NAME && next_token_is(parser, "=")) {
        node = jinja_parser_node(parser, JINJA_NODE_KEYWORD);
        node->text = jinja_parser_name(parser);
        jinja_parser_advance(parser);
    } else {
        return jinja_parse_expression(parser);
    }
    node->subject = jinja_parse_expression(parser);
    return node;
}

static bool is_positional(const JinjaNode *argument) {
    return argument->kind != JINJA_NODE_KEYWORD && argument->kind != JINJA_NODE_STAR &&
           argument->kind != JINJA_NODE_DOUBLE_STAR;
}

/* arguments = (argument ",")* ")" */
static JinjaNode *parse_arguments(JinjaParser *parser) {
    JinjaNodeList arguments = {0};
    while (has_item(parser, &arguments, ")")) {
        JinjaNode *argument = parse_argument(parser);
        if (arguments.last && is_positional(argument) && !is_positional(arguments.last))
            jinja_parser_fail(parser, "a positional argument follows a named or unpacked one");
        jinja_nodes_add(&arguments, argument);
    }
    return arguments.first;
}

static JinjaNode *parse_call(JinjaParser *parser, const JinjaNode *callee) {
    JinjaNode *node = wrap(parser, JINJA_NODE_CALL, callee);
    jinja_parser_expect(parser, "(");
    node->items = parse_arguments(parser);
    return node;
}

static JinjaNode *parse_bound(JinjaParser *parser) {
    if (jinja_parser_at(parser, ":") || jinja_parser_at(parser, "]"))
        return jinja_parser_node(parser, JINJA_NODE_NONE);
    return jinja_parse_expression(parser);
}

/* subscript = (tuple | bound ":" bound (":" bound)?) "]" */
static JinjaNode *parse_subscript(JinjaParser *parser, const JinjaNode *subject) {
    JinjaNode *node = wrap(parser, JINJA_NODE_ITEM, subject);
    JinjaNode *first =
        jinja_parser_at(parser, ":") ? parse_bound(parser) : jinja_parse_tuple(parser, true);
    if (jinja_parser_accept(parser, ":")) {
        JinjaNode *stop = parse_bound(parser);
        if (!jinja_parser_at(parser, "]"))
            jinja_parser_expect(parser, ":");
        stop->next = parse_bound(parser);
        first->next = stop;
        node->kind = JINJA_NODE_SLICE;
        node->items = first;
    } else {
        node->operand = first;
    }
    jinja_parser_expect(parser, "]");
    return node;
}

/* postfix = ("." name | "." integer | "[" subscript | "(" arguments)* */
static JinjaNode *parse_postfix(JinjaParser *parser, JinjaNode *node) {
    for (;;) {
        if (jinja_parser_at(parser, "(")) {
            node = parse_call(parser, node);
        } else if (jinja_parser_accept(parser, "[")) {
            node = parse_subscript(parser, node);
        } else if (!jinja_parser_accept(parser, ".")) {
            return node;
        } else if (parser->token.kind == JINJA_TOKEN_INT) {
            node = wrap(parser, JINJA_NODE_ITEM, node);
            node->operand = parse_number(parser);
        } else {
            node = wrap(parser, JINJA_NODE_ATTRIBUTE, node);
            node->text = jinja_parser_name(parser);
        }
    }
}

/* filters = filter ("|" filter)*      filter = name ("(" arguments)? */
JinjaNode *jinja_parse_filters(JinjaParser *parser, JinjaNode *subject) {
    do {
        subject = wrap(parser, JINJA_NODE_FILTER, subject);
        subject->text = jinja_parser_name(parser);
        while (jinja_parser_accept(parser, ".") && jinja_parser_descend(parser)) {
            Str part = jinja_parser_name(parser);
            subject->text =
                str_format(parser->lexer.arena, "%.*s.%.*s", STR_ARG(subject->text), STR_ARG(part));
        }
        subject->builtin = jinja_find_filter(subject->text);
        if (jinja_parser_accept(parser, "("))
            subject->items = parse_arguments(parser);
    } while (jinja_parser_accept(parser, "|"));
    return subject;
}

static bool at_bare_argument(const JinjaParser *parser) {
    JinjaTokenKind kind = parser->token.kind;
    if (kind == JINJA_TOKEN_NAME)
        return !jinja_parser_at(parser, "else") && !jinja_parser_at(parser, "or") &&
               !jinja_parser_at(parser, "and");
    return kind == JINJA_TOKEN_STRING || kind == JINJA_TOKEN_INT || kind == JINJA_TOKEN_FLOAT ||
           jinja_parser_at(parser, "[") || jinja_parser_at(parser, "{");
}

/* test = "not"? name ("(" arguments | primary postfix)? */
static JinjaNode *parse_test(JinjaParser *parser, const JinjaNode *subject) {
    bool negated = jinja_parser_accept(parser, "not");
    JinjaNode *node = wrap(parser, JINJA_NODE_TEST, subject);
    node->text = jinja_parser_name(parser);
    node->builtin = jinja_find_test(node->text);
    if (jinja_parser_accept(parser, "("))
        node->items = parse_arguments(parser);
    else if (jinja_parser_at(parser, "is"))
        jinja_parser_fail(parser, "tests cannot be chained with 'is'");
    else if (at_bare_argument(parser))
        node->items = parse_postfix(parser, parse_primary(parser));
    return negated ? wrap(parser, JINJA_NODE_NOT, node) : node;
}

/* signed = (("-" | "+") signed | primary) postfix */
static JinjaNode *parse_signed(JinjaParser *parser) {
    if (!jinja_parser_at(parser, "-") && !jinja_parser_at(parser, "+"))
        return parse_postfix(parser, parse_primary(parser));
    JinjaNode *node = wrap(parser, JINJA_NODE_SIGN, NULL);
    node->text = jinja_parser_advance(parser).text;
    node->builtin = jinja_find_native(jinja_signs, node->text);
    node->subject = parse_signed(parser);
    return node;
}

/* filtered = signed ("|" filters | "is" test | "(" arguments)* */
static JinjaNode *parse_filtered(JinjaParser *parser) {
    size_t depth = parser->depth;
    JinjaNode *node = parse_signed(parser);
    for (;;) {
        if (jinja_parser_accept(parser, "|"))
            node = jinja_parse_filters(parser, node);
        else if (jinja_parser_accept(parser, "is"))
            node = parse_test(parser, node);
        else if (jinja_parser_at(parser, "("))
            node = parse_call(parser, node);
        else
            break;
    }
    parser->depth = depth;
    return node;
}

typedef JinjaNode *Production(JinjaParser *parser);

static bool at_any(const JinjaParser *parser, const char *const *symbols) {
    for (; parser->token.kind == JINJA_TOKEN_SYMBOL && *symbols; symbols++)
        if (jinja_parser_at(parser, *symbols))
            return true;
    return false;
}

/* operand (symbol operand)*, grouping to the left, as even `**` does in Jinja. */
static JinjaNode *parse_binary(JinjaParser *parser, const char *const *symbols,
                               Production *operand) {
    size_t depth = parser->depth;
    JinjaNode *node = operand(parser);
    while (at_any(parser, symbols)) {
        node = wrap(parser, JINJA_NODE_BINARY, node);
        node->text = jinja_parser_advance(parser).text;
        node->builtin = jinja_find_native(jinja_operators, node->text);
        node->operand = operand(parser);
    }
    parser->depth = depth;
    return node;
}

static JinjaNode *parse_power(JinjaParser *parser) {
    static const char *const symbols[] = {"**", NULL};
    return parse_binary(parser, symbols, parse_filtered);
}

static JinjaNode *parse_product(JinjaParser *parser) {
    static const char *const symbols[] = {"*", "/", "//", "%", NULL};
    return parse_binary(parser, symbols, parse_power);
}

/* concat = product ("~" product)* */
static JinjaNode *parse_concat(JinjaParser *parser) {
    JinjaNode *first = parse_product(parser);
    if (!jinja_parser_at(parser, "~"))
        return first;
    JinjaNode *node = jinja_parser_node(parser, JINJA_NODE_CONCAT);
    JinjaNodeList items = {first, first};
    while (jinja_parser_accept(parser, "~"))
        jinja_nodes_add(&items, parse_product(parser));
    node->items = first;
    return node;
}

static JinjaNode *parse_sum(JinjaParser *parser) {
    static const char *const symbols[] = {"+", "-", NULL};
    return parse_binary(parser, symbols, parse_concat);
}

/* NULL if no comparison follows. `!=` and `not in` are the negations of `==` and `in`. */
static JinjaNode *parse_comparison(JinjaParser *parser) {
    static const char *const symbols[] = {"==", "!=", "<", "<=", ">", ">=", NULL};
    bool is_not_in = jinja_parser_at(parser, "not") && next_token_is(parser, "in");
    if (!is_not_in && !jinja_parser_at(parser, "in") && !at_any(parser, symbols))
        return NULL;
    JinjaNode *node = jinja_parser_node(parser, JINJA_NODE_COMPARISON);
    node->integer = jinja_parser_accept(parser, "not");
    node->text = jinja_parser_advance(parser).text;
    if (str_is(node->text, "!=")) {
        node->text = STR("==");
        node->integer = true;
    }
    node->builtin = jinja_find_native(jinja_operators, node->text);
    node->operand = parse_sum(parser);
    return node;
}

/* compare = sum comparison* */
static JinjaNode *parse_compare(JinjaParser *parser) {
    JinjaNode *first = parse_sum(parser);
    JinjaNodeList comparisons = {0};
    for (JinjaNode *comparison; (comparison = parse_comparison(parser));)
        jinja_nodes_add(&comparisons, comparison);
    if (!comparisons.first)
        return first;
    JinjaNode *node = jinja_parser_node(parser, JINJA_NODE_COMPARE);
    node->subject = first;
    node->items = comparisons.first;
    return node;
}

/* not = "not" not | compare */
static JinjaNode *parse_not(JinjaParser *parser) {
    if (!jinja_parser_accept(parser, "not"))
        return parse_compare(parser);
    JinjaNode *node = wrap(parser, JINJA_NODE_NOT, NULL);
    node->subject = parse_not(parser);
    parser->depth--;
    return node;
}

static JinjaNode *parse_logical(JinjaParser *parser, const char *word, JinjaNodeKind kind,
                                Production *operand) {
    size_t depth = parser->depth;
    JinjaNode *node = operand(parser);
    while (jinja_parser_accept(parser, word)) {
        node = wrap(parser, kind, node);
        node->operand = operand(parser);
    }
    parser->depth = depth;
    return node;
}

static JinjaNode *parse_and(JinjaParser *parser) {
    return parse_logical(parser, "and", JINJA_NODE_AND, parse_not);
}

static JinjaNode *parse_or(JinjaParser *parser) {
    return parse_logical(parser, "or", JINJA_NODE_OR, parse_and);
}

/* expression = or ("if" or ("else" expression)?)* */
JinjaNode *jinja_parse_expression(JinjaParser *parser) {
    size_t depth = parser->depth;
    jinja_parser_descend(parser);
    JinjaNode *node = parse_or(parser);
    while (jinja_parser_accept(parser, "if")) {
        node = wrap(parser, JINJA_NODE_CHOICE, node);
        node->condition = parse_or(parser);
        if (jinja_parser_accept(parser, "else"))
            node->operand = jinja_parse_expression(parser);
    }
    parser->depth = depth;
    return node;
}

static bool at_tuple_end(const JinjaParser *parser) {
    JinjaTokenKind kind = parser->token.kind;
    return kind == JINJA_TOKEN_PRINT_CLOSE || kind == JINJA_TOKEN_TAG_CLOSE ||
           jinja_parser_at(parser, ")");
}

JinjaNode *jinja_parse_tuple(JinjaParser *parser, bool allows_choice) {
    Production *item = allows_choice ? jinja_parse_expression : parse_or;
    JinjaNode *first = item(parser);
    if (!jinja_parser_at(parser, ","))
        return first;
    JinjaNode *node = jinja_parser_node(parser, JINJA_NODE_TUPLE);
    JinjaNodeList items = {first, first};
    while (jinja_parser_accept(parser, ",") && !at_tuple_end(parser))
        jinja_nodes_add(&items, item(parser));
    node->items = first;
    return node;
}
