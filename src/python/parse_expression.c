/* parse_expression.c - Python's expressions, from the tightest binding to the loosest. */
#include "python/parser.h"

typedef const PyNode *Production(PyParser *parser);

static const PyNode *read_disjunction(PyParser *parser);
static const PyNode *read_arithmetic(PyParser *parser, int least);

const PyNode *py_read_name(PyParser *parser) {
    PyMark mark = py_mark(parser);
    return py_finish(parser, mark, PY_NAME, py_take_name(parser));
}

bool py_sees_expression(const PyParser *parser) {
    static const char *const starters[] = {"(",     "[",    "{",    "-",    "+",
                                           "~",     "*",    "...",  "not",  "lambda",
                                           "await", "None", "True", "False"};
    const PyToken *token = py_peek(parser, 0);
    if (token->kind == PY_TOKEN_SYMBOL || token->kind == PY_TOKEN_KEYWORD)
        return str_is_among(py_token_text(parser, token), starters, COUNTOF(starters));
    return token->kind == PY_TOKEN_NAME || token->kind == PY_TOKEN_NUMBER ||
           token->kind == PY_TOKEN_OPEN_QUOTE;
}

/* ---- Strings ---- */

/* Text is gathered until a field or the end, so that neighbouring pieces make one node. */
typedef struct {
    Buf text;
    PyMark start;
    bool is_raw, is_bytes;
} Pieces;

static void push_text(PyParser *parser, Pieces *pieces) {
    PyMark mark = {pieces->start.token, parser->stack.len};
    if (pieces->text.len > 0)
        py_push(parser, py_finish(parser, mark, PY_STRING, buf_str(&pieces->text)));
    pieces->text = (Buf){parser->out};
}

static void read_pieces(PyParser *parser, Pieces *pieces);

/* field := "{" items ["="] ["!" name] [":" pieces] "}" */
static void push_field(PyParser *parser, Pieces *pieces) {
    size_t token = parser->next;
    py_take(parser);
    const PyNode *value = py_read_items(parser);
    bool shows_code = py_accept(parser, "=");
    if (shows_code)
        buf_add(&pieces->text, str_slice(parser->source, parser->tokens.items[token].at + 1,
                                         py_peek(parser, 0)->at));
    push_text(parser, pieces);

    PyMark mark = {token, parser->stack.len};
    py_push(parser, value);
    Str conversion = py_accept(parser, "!")                ? py_take_name(parser)
                     : shows_code && !py_sees(parser, ":") ? STR("r")
                                                           : NO_TEXT;
    const PyNode *format = NULL;
    if (py_accept(parser, ":")) {
        Pieces inner = {{parser->out}, py_mark(parser), pieces->is_raw};
        read_pieces(parser, &inner);
        push_text(parser, &inner);
        format = py_finish(parser, inner.start, PY_FSTRING, NO_TEXT);
    }
    py_push(parser, format);
    py_expect(parser, "}");
    py_push(parser, py_finish(parser, mark, PY_FIELD, conversion));
}

static void read_pieces(PyParser *parser, Pieces *pieces) {
    for (;;) {
        if (py_sees(parser, "{"))
            push_field(parser, pieces);
        else if (!py_sees_kind(parser, PY_TOKEN_TEXT))
            return;
        else if (pieces->is_raw)
            buf_add(&pieces->text, py_take(parser));
        else
            py_add_unescaped(&pieces->text, py_take(parser), pieces->is_bytes);
    }
}

/* strings := (open_quote pieces close_quote)+ */
static const PyNode *read_strings(PyParser *parser) {
    Pieces pieces = {{parser->out}, py_mark(parser)};
    pieces.is_bytes = py_quote_has(py_token_text(parser, py_peek(parser, 0)), 'b');
    bool is_formatted = false;
    while (py_sees_kind(parser, PY_TOKEN_OPEN_QUOTE)) {
        if (py_quote_has(py_token_text(parser, py_peek(parser, 0)), 'b') != pieces.is_bytes)
            py_fail(parser, "bytes and text cannot be joined");
        Str opening = py_take(parser);
        pieces.is_raw = py_quote_has(opening, 'r');
        is_formatted |= py_quote_has(opening, 'f');
        read_pieces(parser, &pieces);
        py_take(parser);
    }
    if (!is_formatted)
        return py_finish(parser, pieces.start, pieces.is_bytes ? PY_BYTES : PY_STRING,
                         buf_str(&pieces.text));
    push_text(parser, &pieces);
    return py_finish(parser, pieces.start, PY_FSTRING, NO_TEXT);
}

/* ---- Brackets ---- */

static bool sees_clause(const PyParser *parser) {
    return py_sees(parser, "for") || py_sees(parser, "async");
}

/* clauses := (["async"] "for" targets "in" disjunction ("if" disjunction)*)+ */
static void push_clauses(PyParser *parser) {
    while (sees_clause(parser)) {
        PyMark mark = py_mark(parser);
        py_accept(parser, "async");
        py_expect(parser, "for");
        py_push(parser, py_read_targets(parser));
        py_expect(parser, "in");
        do
            py_push(parser, read_disjunction(parser));
        while (py_accept(parser, "if"));
        py_push(parser, py_finish(parser, mark, PY_CLAUSE, NO_TEXT));
    }
}

/* From after the first element: either clauses, or further elements. */
static const PyNode *finish_display(PyParser *parser, PyMark mark, PyKind kind, Production *element,
                                    const char *closer) {
    bool is_comprehension = sees_clause(parser);
    push_clauses(parser);
    while (!is_comprehension && py_accept(parser, ",") && !py_sees(parser, closer))
        py_push(parser, element(parser));
    py_expect(parser, closer);
    if (!is_comprehension)
        return py_finish(parser, mark, kind, NO_TEXT);
    return py_finish(parser, mark, PY_COMPREHENSION,
                     kind == PY_LIST   ? STR("list")
                     : kind == PY_SET  ? STR("set")
                     : kind == PY_DICT ? STR("dict")
                                       : STR("generator"));
}

static const PyNode *finish_pair(PyParser *parser, PyMark mark, const PyNode *key) {
    py_push(parser, key);
    py_expect(parser, key ? ":" : "**");
    py_push(parser, py_read_expression(parser));
    return py_finish(parser, mark, PY_PAIR, NO_TEXT);
}

/* pair := expression ":" expression | "**" expression */
static const PyNode *read_pair(PyParser *parser) {
    PyMark mark = py_mark(parser);
    return finish_pair(parser, mark, py_sees(parser, "**") ? NULL : py_read_expression(parser));
}

static const PyNode *read_braces(PyParser *parser, PyMark mark) {
    if (py_accept(parser, "}"))
        return py_finish(parser, mark, PY_DICT, NO_TEXT);
    PyMark inside = py_mark(parser);
    const PyNode *first = py_sees(parser, "**") ? NULL : py_read_item(parser);
    bool is_set = first && !py_sees(parser, ":");
    py_push(parser, is_set ? first : finish_pair(parser, inside, first));
    return finish_display(parser, mark, is_set ? PY_SET : PY_DICT,
                          is_set ? py_read_item : read_pair, "}");
}

static const PyNode *read_parentheses(PyParser *parser, PyMark mark) {
    if (py_accept(parser, ")"))
        return py_finish(parser, mark, PY_TUPLE, NO_TEXT);
    const PyNode *first = py_sees(parser, "yield") ? py_read_items(parser) : py_read_item(parser);
    if (py_accept(parser, ")"))
        return first;
    py_push(parser, first);
    return finish_display(parser, mark, PY_TUPLE, py_read_item, ")");
}

static const PyNode *read_atom(PyParser *parser) {
    PyMark mark = py_mark(parser);
    if (py_sees_kind(parser, PY_TOKEN_NAME))
        return py_read_name(parser);
    if (py_sees_kind(parser, PY_TOKEN_OPEN_QUOTE))
        return read_strings(parser);
    if (py_sees_kind(parser, PY_TOKEN_NUMBER))
        return py_finish(parser, mark, PY_NUMBER, py_take(parser));
    if (py_accept(parser, "("))
        return read_parentheses(parser, mark);
    if (py_accept(parser, "{"))
        return read_braces(parser, mark);
    if (py_accept(parser, "[")) {
        if (!py_sees(parser, "]"))
            py_push(parser, py_read_item(parser));
        return finish_display(parser, mark, PY_LIST, py_read_item, "]");
    }
    if (!py_sees(parser, "None") && !py_sees(parser, "True") && !py_sees(parser, "False") &&
        !py_sees(parser, "..."))
        py_fail(parser, "expected an expression");
    return py_finish(parser, mark, PY_CONSTANT, py_take(parser));
}

/* ---- Calls, subscripts and attributes ---- */

/* argument := name "=" expression | "**" expression | item [clauses] */
static const PyNode *read_argument(PyParser *parser) {
    PyMark mark = py_mark(parser);
    if (py_sees(parser, "**") || py_sees_ahead(parser, 1, "=")) {
        Str name = py_sees(parser, "**") ? NO_TEXT : py_take_name(parser);
        py_take(parser);
        py_push(parser, py_read_expression(parser));
        return py_finish(parser, mark, PY_KEYWORD, name);
    }
    if (py_accept(parser, "*")) {
        py_push(parser, py_read_expression(parser));
        return py_finish(parser, mark, PY_STARRED, NO_TEXT);
    }
    const PyNode *value = py_read_item(parser);
    if (!sees_clause(parser))
        return value;
    py_push(parser, value);
    push_clauses(parser);
    return py_finish(parser, mark, PY_COMPREHENSION, STR("generator"));
}

void py_push_arguments(PyParser *parser) {
    for (bool more = true; more && !py_sees(parser, ")"); more = py_accept(parser, ","))
        py_push(parser, read_argument(parser));
    py_expect(parser, ")");
}

static const PyNode *read_optional(PyParser *parser) {
    return py_sees_expression(parser) ? py_read_expression(parser) : NULL;
}

/* slice := item | [expression] ":" [expression] [":" [expression]] */
static const PyNode *read_slice(PyParser *parser) {
    PyMark mark = py_mark(parser);
    const PyNode *start = py_sees(parser, ":") ? NULL : py_read_item(parser);
    if (!py_accept(parser, ":"))
        return start;
    py_push(parser, start);
    py_push(parser, read_optional(parser));
    py_push(parser, py_accept(parser, ":") ? read_optional(parser) : NULL);
    return py_finish(parser, mark, PY_SLICE, NO_TEXT);
}

static const PyNode *read_index(PyParser *parser) {
    PyMark mark = py_mark(parser);
    const PyNode *first = read_slice(parser);
    if (first->kind != PY_STARRED && py_accept(parser, "]"))
        return first;
    py_push(parser, first);
    return finish_display(parser, mark, PY_TUPLE, read_slice, "]");
}

/* primary := atom ("." name | "(" arguments ")" | "[" index "]")* */
static const PyNode *read_primary(PyParser *parser) {
    PyMark mark = py_mark(parser);
    const PyNode *node = read_atom(parser);
    for (;;) {
        if (py_accept(parser, ".")) {
            py_push(parser, node);
            node = py_finish(parser, mark, PY_ATTRIBUTE, py_take_name(parser));
        } else if (py_accept(parser, "(")) {
            py_push(parser, node);
            py_push_arguments(parser);
            node = py_finish(parser, mark, PY_CALL, NO_TEXT);
        } else if (py_accept(parser, "[")) {
            py_push(parser, node);
            py_push(parser, read_index(parser));
            node = py_finish(parser, mark, PY_SUBSCRIPT, NO_TEXT);
        } else {
            return node;
        }
    }
}

/* ---- Operators ---- */

enum {
    BINDS_BIT_OR = 1,
    BINDS_BIT_XOR,
    BINDS_BIT_AND,
    BINDS_SHIFT,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_SIGN,
    BINDS_POWER,
    BINDS_AWAIT,
};

/* How tightly the next token binds as an operator between two operands. 0 if it is none. */
static int binding_of_next(const PyParser *parser) {
    Str text = py_token_text(parser, py_peek(parser, 0));
    if (!py_sees_kind(parser, PY_TOKEN_SYMBOL) || text.len == 0 || text.ptr[text.len - 1] == '=')
        return 0;
    switch (text.ptr[0]) {
    case '|':
        return BINDS_BIT_OR;
    case '^':
        return BINDS_BIT_XOR;
    case '&':
        return BINDS_BIT_AND;
    case '<':
    case '>':
        return text.len == 2 ? BINDS_SHIFT : 0;
    case '+':
    case '-':
        return text.len == 1 ? BINDS_SUM : 0;
    case '*':
        return text.len == 1 ? BINDS_PRODUCT : BINDS_POWER;
    case '/':
    case '%':
    case '@':
        return BINDS_PRODUCT;
    default:
        return 0;
    }
}

static const PyNode *read_signed(PyParser *parser) {
    PyMark mark = py_mark(parser);
    bool awaits = py_sees(parser, "await");
    if (!awaits && !py_sees(parser, "-") && !py_sees(parser, "+") && !py_sees(parser, "~"))
        return read_primary(parser);
    Str sign = py_take(parser);
    py_push(parser, read_arithmetic(parser, awaits ? BINDS_AWAIT : BINDS_SIGN));
    return py_finish(parser, mark, PY_UNARY, sign);
}

static const PyNode *read_arithmetic(PyParser *parser, int least) {
    py_descend(parser);
    PyMark mark = py_mark(parser);
    const PyNode *node = read_signed(parser);
    for (int binds; (binds = binding_of_next(parser)) >= least;) {
        Str symbol = py_take(parser);
        py_push(parser, node);
        py_push(parser, read_arithmetic(parser, binds == BINDS_POWER ? BINDS_SIGN : binds + 1));
        node = py_finish(parser, mark, PY_BINARY, symbol);
    }
    return py_ascend(parser, node);
}

/* Empty if there is none. */
static Str take_comparator(PyParser *parser) {
    if (py_sees_kind(parser, PY_TOKEN_SYMBOL)) {
        bool compares = py_sees(parser, "==") || py_sees(parser, "!=") || py_sees(parser, "<") ||
                        py_sees(parser, ">") || py_sees(parser, "<=") || py_sees(parser, ">=");
        return compares ? py_take(parser) : NO_TEXT;
    }
    if (py_accept(parser, "is"))
        return py_accept(parser, "not") ? STR("is not") : STR("is");
    if (py_accept(parser, "not")) {
        py_expect(parser, "in");
        return STR("not in");
    }
    return py_sees(parser, "in") ? py_take(parser) : NO_TEXT;
}

/* inversion := "not" inversion | arithmetic (comparator arithmetic)* */
static const PyNode *read_inversion(PyParser *parser) {
    PyMark mark = py_mark(parser);
    if (py_accept(parser, "not")) {
        py_descend(parser);
        py_push(parser, read_inversion(parser));
        return py_ascend(parser, py_finish(parser, mark, PY_UNARY, STR("not")));
    }
    const PyNode *first = read_arithmetic(parser, BINDS_BIT_OR);
    Str comparator = take_comparator(parser);
    if (comparator.len == 0)
        return first;
    py_push(parser, first);
    for (; comparator.len > 0; comparator = take_comparator(parser)) {
        PyMark link = py_mark(parser);
        py_push(parser, read_arithmetic(parser, BINDS_BIT_OR));
        py_push(parser, py_finish(parser, link, PY_COMPARISON, comparator));
    }
    return py_finish(parser, mark, PY_COMPARE, NO_TEXT);
}

static inline const PyNode *read_joined(PyParser *parser, const char *word, Production *operand) {
    PyMark mark = py_mark(parser);
    const PyNode *first = operand(parser);
    if (!py_sees(parser, word))
        return first;
    py_push(parser, first);
    while (py_accept(parser, word))
        py_push(parser, operand(parser));
    return py_finish(parser, mark, PY_BOOLEAN, str_from(word));
}

static const PyNode *read_conjunction(PyParser *parser) {
    return read_joined(parser, "and", read_inversion);
}

static const PyNode *read_disjunction(PyParser *parser) {
    return read_joined(parser, "or", read_conjunction);
}

/* ---- Whole expressions ---- */

/* parameter := "/" | "*" | ["*" | "**"] name [":" item] ["=" expression] */
static const PyNode *read_parameter(PyParser *parser, bool may_have_type) {
    PyMark mark = py_mark(parser);
    bool is_marked = py_sees(parser, "/") || py_sees(parser, "*") || py_sees(parser, "**");
    Str name = is_marked ? py_take(parser) : py_take_name(parser);
    if (is_marked && !str_is(name, "/") && py_sees_kind(parser, PY_TOKEN_NAME))
        name = str_concat(parser->out, name, py_take(parser));
    py_push(parser, may_have_type && py_accept(parser, ":") ? py_read_item(parser) : NULL);
    py_push(parser, py_accept(parser, "=") ? py_read_expression(parser) : NULL);
    return py_finish(parser, mark, PY_PARAMETER, name);
}

const PyNode *py_read_parameters(PyParser *parser, const char *closer) {
    PyMark mark = py_mark(parser);
    for (bool more = true; more && !py_sees(parser, closer); more = py_accept(parser, ","))
        py_push(parser, read_parameter(parser, closer[0] != ':'));
    py_expect(parser, closer);
    return py_finish(parser, mark, PY_BLOCK, NO_TEXT);
}

/* pattern := arithmetic ["as" name] */
static const PyNode *read_pattern(PyParser *parser) {
    PyMark mark = py_mark(parser);
    const PyNode *pattern = read_arithmetic(parser, BINDS_BIT_OR);
    if (!py_accept(parser, "as"))
        return pattern;
    py_push(parser, py_read_name(parser));
    py_push(parser, pattern);
    return py_finish(parser, mark, PY_NAMED, NO_TEXT);
}

/* expression := "lambda" parameters ":" expression
 *             | disjunction ["if" disjunction "else" expression] */
const PyNode *py_read_expression(PyParser *parser) {
    if (parser->in_pattern)
        return read_pattern(parser);
    py_descend(parser);
    PyMark mark = py_mark(parser);
    if (py_accept(parser, "lambda")) {
        py_push(parser, py_read_parameters(parser, ":"));
        py_push(parser, py_read_expression(parser));
        return py_ascend(parser, py_finish(parser, mark, PY_LAMBDA, NO_TEXT));
    }
    const PyNode *value = read_disjunction(parser);
    if (!py_accept(parser, "if"))
        return py_ascend(parser, value);
    py_push(parser, read_disjunction(parser));
    py_push(parser, value);
    py_expect(parser, "else");
    py_push(parser, py_read_expression(parser));
    return py_ascend(parser, py_finish(parser, mark, PY_CONDITIONAL, NO_TEXT));
}

/* target := ["*"] arithmetic */
static const PyNode *read_target(PyParser *parser) {
    PyMark mark = py_mark(parser);
    if (!py_accept(parser, "*"))
        return read_arithmetic(parser, BINDS_BIT_OR);
    py_push(parser, read_arithmetic(parser, BINDS_BIT_OR));
    return py_finish(parser, mark, PY_STARRED, NO_TEXT);
}

/* item := "*" arithmetic | [name ":="] expression */
const PyNode *py_read_item(PyParser *parser) {
    if (py_sees(parser, "*"))
        return read_target(parser);
    if (!py_sees_ahead(parser, 1, ":="))
        return py_read_expression(parser);
    PyMark mark = py_mark(parser);
    py_push(parser, py_read_name(parser));
    py_take(parser);
    py_push(parser, py_read_expression(parser));
    return py_finish(parser, mark, PY_NAMED, NO_TEXT);
}

static const PyNode *read_bare_tuple(PyParser *parser, Production *element) {
    PyMark mark = py_mark(parser);
    const PyNode *first = element(parser);
    if (!py_sees(parser, ","))
        return first;
    py_push(parser, first);
    while (py_accept(parser, ",") && py_sees_expression(parser))
        py_push(parser, element(parser));
    return py_finish(parser, mark, PY_TUPLE, NO_TEXT);
}

/* items := "yield" "from" expression | "yield" [tuple] | tuple */
const PyNode *py_read_items(PyParser *parser) {
    PyMark mark = py_mark(parser);
    if (!py_accept(parser, "yield"))
        return read_bare_tuple(parser, py_read_item);
    bool delegates = py_accept(parser, "from");
    py_push(parser, delegates                    ? py_read_expression(parser)
                    : py_sees_expression(parser) ? read_bare_tuple(parser, py_read_item)
                                                 : NULL);
    return py_finish(parser, mark, PY_YIELD, delegates ? STR("from") : NO_TEXT);
}

void py_check_target(PyParser *parser, const PyNode *target) {
    PyKind kind = target->kind;
    if (parser->problem || kind == PY_NAME || kind == PY_ATTRIBUTE || kind == PY_SUBSCRIPT)
        return;
    if (kind != PY_TUPLE && kind != PY_LIST && kind != PY_STARRED) {
        py_fail(parser, "this cannot be assigned to");
        parser->problem_at = target->at;
    }
    for (size_t i = 0; !parser->problem && i < target->count; i++)
        py_check_target(parser, target->children[i]);
}

const PyNode *py_read_targets(PyParser *parser) {
    const PyNode *targets = read_bare_tuple(parser, read_target);
    py_check_target(parser, targets);
    return targets;
}
