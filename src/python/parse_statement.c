/* parse_statement.c - Python's statements. */
#include "python/parser.h"

static void push_statements(PyParser *parser);

static bool accept_kind(PyParser *parser, PyTokenKind kind) {
    bool seen = py_sees_kind(parser, kind);
    parser->next += seen;
    return seen;
}

static void expect_line_end(PyParser *parser) {
    if (!accept_kind(parser, PY_TOKEN_NEWLINE))
        py_fail(parser, "expected the end of the line");
}

static const PyNode *read_after(PyParser *parser, const char *token) {
    return py_accept(parser, token) ? py_read_expression(parser) : NULL;
}

static void skip_type_parameters(PyParser *parser) {
    if (py_accept(parser, "["))
        py_read_parameters(parser, "]");
}

/* ---- Imports ---- */

static void add_dotted_name(PyParser *parser, Buf *name) {
    buf_add(name, py_take_name(parser));
    while (py_accept(parser, ".")) {
        buf_add_char(name, '.');
        buf_add(name, py_take_name(parser));
    }
}

/* alias := ("*" | name ("." name)*) ["as" name] */
static const PyNode *read_alias(PyParser *parser) {
    PyMark mark = py_mark(parser);
    Buf name = {parser->out};
    if (py_sees(parser, "*"))
        buf_add(&name, py_take(parser));
    else
        add_dotted_name(parser, &name);
    py_push(parser, py_accept(parser, "as") ? py_read_name(parser) : NULL);
    return py_finish(parser, mark, PY_ALIAS, buf_str(&name));
}

/* "from" "."* [dotted name] "import" (aliases | "(" aliases [","] ")") */
static const PyNode *read_import_from(PyParser *parser, PyMark mark) {
    Buf module = {parser->out};
    while (py_sees(parser, ".") || py_sees(parser, "..."))
        buf_add(&module, py_take(parser));
    if (module.len == 0 || !py_sees(parser, "import"))
        add_dotted_name(parser, &module);
    py_expect(parser, "import");
    bool is_bracketed = py_accept(parser, "(");
    do
        py_push(parser, read_alias(parser));
    while (py_accept(parser, ",") && !py_sees(parser, ")"));
    if (is_bracketed)
        py_expect(parser, ")");
    return py_finish(parser, mark, PY_IMPORT_FROM, buf_str(&module));
}

/* ---- Simple statements ---- */

static const PyNode *read_assignment(PyParser *parser, PyMark mark) {
    const PyNode *value = py_read_items(parser);
    Str symbol = py_token_text(parser, py_peek(parser, 0));
    bool is_augmented = py_sees_kind(parser, PY_TOKEN_SYMBOL) && symbol.len > 1 &&
                        str_ends_with(symbol, STR("=")) && !py_sees(parser, ":=");
    if (is_augmented || py_sees(parser, ":")) {
        py_check_target(parser, value);
        py_take(parser);
        py_push(parser, value);
        if (!is_augmented)
            py_push(parser, py_read_expression(parser));
        py_push(parser, is_augmented || py_accept(parser, "=") ? py_read_items(parser) : NULL);
        return is_augmented
                   ? py_finish(parser, mark, PY_AUGMENTED, str_slice(symbol, 0, symbol.len - 1))
                   : py_finish(parser, mark, PY_ANNOTATED, NO_TEXT);
    }
    if (!py_sees(parser, "="))
        return value;
    py_push(parser, NULL);
    for (; py_accept(parser, "="); value = py_read_items(parser)) {
        py_check_target(parser, value);
        py_push(parser, value);
    }
    parser->stack.items[mark.child] = value;
    return py_finish(parser, mark, PY_ASSIGN, NO_TEXT);
}

static const PyNode *read_list_statement(PyParser *parser, PyMark mark, PyKind kind,
                                         const PyNode *(*element)(PyParser *)) {
    Str keyword = py_take(parser);
    do
        py_push(parser, element(parser));
    while (py_accept(parser, ",") && (kind != PY_DELETE || py_sees_expression(parser)));
    return py_finish(parser, mark, kind, kind == PY_GLOBAL ? keyword : NO_TEXT);
}

static const PyNode *read_simple(PyParser *parser) {
    PyMark mark = py_mark(parser);
    if (py_sees(parser, "type") && py_peek(parser, 1)->kind == PY_TOKEN_NAME) {
        py_take(parser);
        Str name = py_take(parser);
        skip_type_parameters(parser);
        py_expect(parser, "=");
        py_push(parser, py_read_expression(parser));
        return py_finish(parser, mark, PY_TYPE_ALIAS, name);
    }
    if (py_accept(parser, "return")) {
        py_push(parser, py_sees_expression(parser) ? py_read_items(parser) : NULL);
        return py_finish(parser, mark, PY_RETURN, NO_TEXT);
    }
    if (py_accept(parser, "raise")) {
        py_push(parser, py_sees_expression(parser) ? py_read_expression(parser) : NULL);
        py_push(parser, read_after(parser, "from"));
        return py_finish(parser, mark, PY_RAISE, NO_TEXT);
    }
    if (py_accept(parser, "assert")) {
        py_push(parser, py_read_expression(parser));
        py_push(parser, read_after(parser, ","));
        return py_finish(parser, mark, PY_ASSERT, NO_TEXT);
    }
    if (py_accept(parser, "from"))
        return read_import_from(parser, mark);
    if (py_sees(parser, "import"))
        return read_list_statement(parser, mark, PY_IMPORT, read_alias);
    if (py_sees(parser, "del"))
        return read_list_statement(parser, mark, PY_DELETE, py_read_expression);
    if (py_sees(parser, "global") || py_sees(parser, "nonlocal"))
        return read_list_statement(parser, mark, PY_GLOBAL, py_read_name);
    if (py_accept(parser, "pass"))
        return py_finish(parser, mark, PY_PASS, NO_TEXT);
    if (py_accept(parser, "break"))
        return py_finish(parser, mark, PY_BREAK, NO_TEXT);
    if (py_accept(parser, "continue"))
        return py_finish(parser, mark, PY_CONTINUE, NO_TEXT);
    return read_assignment(parser, mark);
}

/* line := simple (";" simple)* [";"] NEWLINE */
static void push_line(PyParser *parser) {
    do
        py_push(parser, read_simple(parser));
    while (py_accept(parser, ";") && !py_sees_kind(parser, PY_TOKEN_NEWLINE));
    expect_line_end(parser);
}

/* ---- Compound statements ---- */

static void expect_indent(PyParser *parser) {
    if (!accept_kind(parser, PY_TOKEN_INDENT))
        py_fail(parser, "expected an indented block");
}

/* block := ":" (line | NEWLINE INDENT statements DEDENT) */
static const PyNode *read_block(PyParser *parser) {
    py_expect(parser, ":");
    PyMark mark = py_mark(parser);
    if (accept_kind(parser, PY_TOKEN_NEWLINE)) {
        expect_indent(parser);
        push_statements(parser);
    } else {
        push_line(parser);
    }
    return py_finish(parser, mark, PY_BLOCK, NO_TEXT);
}

static const PyNode *read_block_after(PyParser *parser, const char *keyword) {
    return py_accept(parser, keyword) ? read_block(parser) : NULL;
}

/* An `elif` is an `if` in the `else` block. */
static const PyNode *read_branch(PyParser *parser, PyKind kind) {
    py_descend(parser);
    PyMark mark = py_mark(parser);
    py_take(parser);
    py_push(parser, py_read_item(parser));
    py_push(parser, read_block(parser));
    if (kind == PY_IF && py_sees(parser, "elif")) {
        PyMark otherwise = py_mark(parser);
        py_push(parser, read_branch(parser, PY_IF));
        py_push(parser, py_finish(parser, otherwise, PY_BLOCK, NO_TEXT));
    } else {
        py_push(parser, read_block_after(parser, "else"));
    }
    return py_ascend(parser, py_finish(parser, mark, kind, NO_TEXT));
}

static const PyNode *read_for(PyParser *parser, PyMark mark) {
    py_push(parser, py_read_targets(parser));
    py_expect(parser, "in");
    py_push(parser, py_read_items(parser));
    py_push(parser, read_block(parser));
    py_push(parser, read_block_after(parser, "else"));
    return py_finish(parser, mark, PY_FOR, NO_TEXT);
}

/* Whether the parenthesis that comes next holds everything up to the colon. */
static bool sees_bracketed_items(const PyParser *parser) {
    size_t depth = 0, ahead = 0;
    do {
        depth += py_sees_ahead(parser, ahead, "(");
        depth -= depth > 0 && py_sees_ahead(parser, ahead, ")");
    } while (py_peek(parser, ahead++)->kind != PY_TOKEN_END && depth > 0);
    return ahead > 2 && py_sees_ahead(parser, ahead, ":");
}

/* with := "with" item ("," item)* block, where the items may be in parentheses */
static const PyNode *read_with(PyParser *parser, PyMark mark) {
    bool is_bracketed = sees_bracketed_items(parser) && py_accept(parser, "(");
    py_push(parser, NULL);
    do {
        PyMark item = py_mark(parser);
        py_push(parser, py_sees(parser, "yield") ? py_read_items(parser) : py_read_item(parser));
        const PyNode *target = read_after(parser, "as");
        if (target)
            py_check_target(parser, target);
        py_push(parser, target);
        py_push(parser, py_finish(parser, item, PY_PAIR, NO_TEXT));
    } while (py_accept(parser, ",") && !py_sees(parser, ")"));
    if (is_bracketed)
        py_expect(parser, ")");
    const PyNode *body = read_block(parser);
    parser->stack.items[mark.child] = body;
    return py_finish(parser, mark, PY_WITH, NO_TEXT);
}

/* try := "try" block ("except" ["*"] [type ["as" name]] block)* ["else" block] ["finally" block] */
static const PyNode *read_try(PyParser *parser, PyMark mark) {
    py_push(parser, read_block(parser));
    py_push(parser, NULL);
    py_push(parser, NULL);
    if (!py_sees(parser, "except") && !py_sees(parser, "finally"))
        py_expect(parser, "except");
    for (PyMark handler = py_mark(parser); py_accept(parser, "except"); handler = py_mark(parser)) {
        py_accept(parser, "*");
        py_push(parser, py_sees(parser, ":") ? NULL : py_read_items(parser));
        Str name = py_accept(parser, "as") ? py_take_name(parser) : NO_TEXT;
        py_push(parser, read_block(parser));
        py_push(parser, py_finish(parser, handler, PY_HANDLER, name));
    }
    const PyNode *otherwise = read_block_after(parser, "else");
    const PyNode *finally = read_block_after(parser, "finally");
    parser->stack.items[mark.child + 1] = otherwise;
    parser->stack.items[mark.child + 2] = finally;
    return py_finish(parser, mark, PY_TRY, NO_TEXT);
}

/* `match` is also a name, but no other statement that starts with a name ends in a colon. */
static bool sees_match(const PyParser *parser) {
    if (!py_sees(parser, "match"))
        return false;
    size_t ahead = 1;
    while (py_peek(parser, ahead)->kind != PY_TOKEN_NEWLINE &&
           py_peek(parser, ahead)->kind != PY_TOKEN_END)
        ahead++;
    return py_sees_ahead(parser, ahead - 1, ":");
}

/* match := "match" items ":" NEWLINE INDENT ("case" patterns ["if" item] block)+ DEDENT */
static const PyNode *read_match(PyParser *parser, PyMark mark) {
    py_take(parser);
    py_push(parser, py_read_items(parser));
    py_expect(parser, ":");
    expect_line_end(parser);
    expect_indent(parser);
    while (!parser->problem && !accept_kind(parser, PY_TOKEN_DEDENT)) {
        PyMark branch = py_mark(parser);
        py_expect(parser, "case");
        parser->in_pattern = true;
        py_push(parser, py_read_items(parser));
        parser->in_pattern = false;
        py_push(parser, py_accept(parser, "if") ? py_read_item(parser) : NULL);
        py_push(parser, read_block(parser));
        py_push(parser, py_finish(parser, branch, PY_CASE, NO_TEXT));
    }
    return py_finish(parser, mark, PY_MATCH, NO_TEXT);
}

/* definition := ("@" item NEWLINE)* (["async"] "def" | "class") name signature block */
static const PyNode *read_definition(PyParser *parser) {
    VEC(const PyNode *) decorators = {0};
    while (py_accept(parser, "@")) {
        const PyNode *decorator = py_read_item(parser);
        vec_push(parser->scratch, &decorators, decorator);
        expect_line_end(parser);
    }
    PyMark mark = py_mark(parser);
    bool is_class = py_accept(parser, "class");
    if (!is_class) {
        py_accept(parser, "async");
        py_expect(parser, "def");
    }
    Str name = py_take_name(parser);
    skip_type_parameters(parser);
    if (is_class) {
        PyMark bases = py_mark(parser);
        if (py_accept(parser, "("))
            py_push_arguments(parser);
        py_push(parser, py_finish(parser, bases, PY_BLOCK, NO_TEXT));
        py_push(parser, read_block(parser));
    } else {
        py_expect(parser, "(");
        py_push(parser, py_read_parameters(parser, ")"));
        const PyNode *result = read_after(parser, "->");
        py_push(parser, read_block(parser));
        py_push(parser, result);
    }
    for (size_t i = 0; i < decorators.len; i++)
        py_push(parser, decorators.items[i]);
    return py_finish(parser, mark, is_class ? PY_CLASS : PY_FUNCTION, name);
}

/* NULL if the next statement is a simple one. */
static const PyNode *read_compound(PyParser *parser) {
    PyMark mark = py_mark(parser);
    if (py_sees(parser, "async") &&
        (py_sees_ahead(parser, 1, "for") || py_sees_ahead(parser, 1, "with")))
        py_take(parser);
    if (py_sees(parser, "@") || py_sees(parser, "def") || py_sees(parser, "class") ||
        py_sees(parser, "async"))
        return read_definition(parser);
    if (py_sees(parser, "if") || py_sees(parser, "while"))
        return read_branch(parser, py_sees(parser, "if") ? PY_IF : PY_WHILE);
    if (py_accept(parser, "for"))
        return read_for(parser, mark);
    if (py_accept(parser, "with"))
        return read_with(parser, mark);
    if (py_accept(parser, "try"))
        return read_try(parser, mark);
    return sees_match(parser) ? read_match(parser, mark) : NULL;
}

/* Up to and with the end of the block or the file. */
static void push_statements(PyParser *parser) {
    while (!py_sees_kind(parser, PY_TOKEN_END) && !accept_kind(parser, PY_TOKEN_DEDENT)) {
        if (py_sees_kind(parser, PY_TOKEN_INDENT))
            py_fail(parser, "this line is indented for no reason");
        const PyNode *compound = read_compound(parser);
        if (compound)
            py_push(parser, compound);
        else
            push_line(parser);
    }
}

const PyNode *py_read_file(PyParser *parser) {
    PyMark mark = py_mark(parser);
    push_statements(parser);
    return py_finish(parser, mark, PY_BLOCK, NO_TEXT);
}
