/* Expressions other than names, calls and subqueries. */
#include "base/buf.h"
#include "plan/bind/binder.h"
#include "plan/infer.h"
#include "plan/literals.h"

void expr_bind_all(Binder *b, const Scope *scope, const AstExprVec *exprs, NodeVec *values) {
    vec_reserve(b->arena, values, values->len + exprs->len);
    for (size_t i = 0; i < exprs->len; i++) {
        const Node *value = expr_bind(b, scope, exprs->items[i]);
        vec_push(b->arena, values, value);
    }
}

const Node *expr_sort_key(Binder *b, const AstOrder *order, const Node *value) {
    bool descending = order->direction == AST_DESCENDING;
    bool nulls_first = order->nulls == AST_NULLS_FIRST;
    if (order->nulls == AST_NULLS_DEFAULT)
        nulls_first = bind_rules_nulls_come_first(b->rules, descending);
    if (order->using_operator.len)
        value = MAKE_CALL(b, "ordered using", value, node_keyword(b->plan, order->using_operator),
                          make_number(b, order->nulls));
    unsigned flags = (descending ? SORT_DESCENDING : 0) | (nulls_first ? SORT_NULLS_FIRST : 0);
    return NODE(b->plan, EXPR_SORT_KEY, (uint8_t)flags, value);
}

void expr_bind_order(Binder *b, const Scope *scope, const AstOrderVec *order, NodeVec *keys) {
    for (size_t i = 0; i < order->len; i++) {
        const Node *value = expr_bind(b, scope, order->items[i].expr);
        vec_push(b->arena, keys, expr_sort_key(b, &order->items[i], value));
    }
}

static const Node *bind_literal(Binder *b, const AstExpr *expr) {
    switch (expr->literal) {
    case AST_NULL:
        return make_constant(b, LITERAL_NULL);
    case AST_TRUE:
        return make_constant(b, LITERAL_TRUE);
    case AST_FALSE:
        return make_constant(b, LITERAL_FALSE);
    case AST_NUMBER:
        return node_literal(b->plan, LITERAL_NUMBER, expr->text);
    case AST_STRING:
        return node_literal(b->plan, LITERAL_STRING, expr->text);
    case AST_DEFAULT:
        return node_literal(b->plan, LITERAL_OTHER, STR("default"));
    case AST_BYTES:
        break;
    }
    Buf spelling = {b->arena};
    buf_add_c(&spelling, "b'");
    for (size_t i = 0; i < expr->text.len; i++) {
        char c = expr->text.ptr[i];
        if (c >= ' ' && c <= '~' && c != '\'' && c != '\\')
            buf_add_char(&spelling, c);
        else
            buf_printf(&spelling, "\\x%02x", (unsigned char)c);
    }
    buf_add_char(&spelling, '\'');
    return node_literal(b->plan, LITERAL_OTHER, buf_str(&spelling));
}

/* ---- Operators ---- */

static const Node *operator_call(Binder *b, CallSyntax syntax, Str name, const NodeVec *args) {
    return node_call(b->plan, syntax, name, args->items, args->len);
}

static const Node *other_operator(Binder *b, Str name, const NodeVec *args) {
    if (str_is(name, "array"))
        return operator_call(b, CALL_ARRAY, name, args);
    if (str_is(name, "[]") || str_is(name, "[:]"))
        return operator_call(b, CALL_SUBSCRIPT, name, args);
    bool is_literal = str_is(name, "map") || str_is(name, "object");
    if (args->len == 2 && !is_literal)
        return operator_call(b, CALL_INFIX, name, args);
    if (args->len == 1 && !is_literal)
        return operator_call(b, str_starts_with(name, STR("is ")) ? CALL_POSTFIX : CALL_PREFIX,
                             name, args);
    if (str_is(name, ":") && args->len > 2) {
        const Node *steps[] = {args->items[0], node_call(b->plan, CALL_ARRAY, STR("path"),
                                                         args->items + 1, args->len - 1)};
        return node_call(b->plan, CALL_INFIX, name, steps, COUNTOF(steps));
    }
    /* A function of the same name may take other arguments, as map() does. */
    return operator_call(b, CALL_FUNCTION, str_concat(b->arena, name, STR(" syntax")), args);
}

static const Node *null_test(Binder *b, const AstExpr *expr, const NodeVec *args) {
    const Node *operand = args->items[0];
    bool is_null = expr->op == AST_OP_IS_NULL;
    if (binder_has(b, RULE_FIELDWISE_NULL_TESTS) &&
        (node_is(operand, EXPR_CALL, CALL_ROW) || node_kind(operand) == EXPR_IF_JOINED ||
         infer_family(b->plan, operand) == TYPE_STRUCT)) {
        const Node *inner = operand;
        while (node_kind(inner) == EXPR_IF_JOINED)
            inner = inner->args[ARG_VALUE];
        if (node_is(inner, EXPR_CALL, CALL_ROW) || infer_family(b->plan, inner) == TYPE_STRUCT)
            return operator_call(b, CALL_POSTFIX,
                                 is_null ? STR("has only nulls") : STR("has no nulls"), args);
    }
    const Node *test = NODE(b->plan, EXPR_IS, LITERAL_NULL, operand);
    return is_null ? test : NODE(b->plan, EXPR_NOT, 0, test);
}

static const Node *case_with_else(Binder *b, NodeKind kind, NodeVec *args, bool has_else) {
    if (!has_else)
        vec_push(b->arena, args, make_constant(b, LITERAL_NULL));
    return make_node(b, kind, 0, (Str){0}, args);
}

static const Node *make_operator(Binder *b, const AstExpr *expr, NodeVec *args) {
    static const Comparison comparisons[] = {
        [AST_OP_EQ] = COMPARE_EQ,
        [AST_OP_NE] = COMPARE_NE,
        [AST_OP_LT] = COMPARE_LT,
        [AST_OP_LE] = COMPARE_LE,
        [AST_OP_GT] = COMPARE_GT,
        [AST_OP_GE] = COMPARE_GE,
        [AST_OP_IS_DISTINCT] = COMPARE_DISTINCT,
    };
    const Str unnamed = {0};
    switch (expr->op) {
    case AST_OP_AND:
        return make_node(b, EXPR_AND, 0, unnamed, args);
    case AST_OP_OR:
        return make_node(b, EXPR_OR, 0, unnamed, args);
    case AST_OP_NOT:
        return make_node(b, EXPR_NOT, 0, unnamed, args);
    case AST_OP_EQ:
    case AST_OP_NE:
    case AST_OP_LT:
    case AST_OP_LE:
    case AST_OP_GT:
    case AST_OP_GE:
    case AST_OP_IS_DISTINCT:
        return make_node(b, EXPR_COMPARE, comparisons[expr->op], unnamed, args);
    case AST_OP_IS_NULL:
    case AST_OP_IS_NOT_NULL:
        return null_test(b, expr, args);
    case AST_OP_IS_TRUE:
        return make_node(b, EXPR_IS, LITERAL_TRUE, unnamed, args);
    case AST_OP_IS_FALSE:
        return make_node(b, EXPR_IS, LITERAL_FALSE, unnamed, args);
    case AST_OP_BETWEEN:
        return make_node(b, EXPR_BETWEEN, 0, unnamed, args);
    case AST_OP_IN:
        return make_node(b, EXPR_IN, 0, unnamed, args);
    case AST_OP_CASE:
        return case_with_else(b, EXPR_CASE, args, args->len % 2 == 1);
    case AST_OP_CASE_VALUE:
        return case_with_else(b, EXPR_CASE_OF, args, args->len % 2 == 0);
    case AST_OP_ROW:
        return operator_call(b, CALL_ROW, STR("row"), args);
    case AST_OP_OTHER:
    case AST_OP_ADD:
    case AST_OP_SUBTRACT:
    case AST_OP_MULTIPLY:
    case AST_OP_DIVIDE:
    case AST_OP_MODULO:
    case AST_OP_NEGATE:
    case AST_OP_CONCAT:
    case AST_OP_IN_QUERY:
        break;
    }
    return other_operator(b, expr->text, args);
}

static bool is_conditional(AstOp op) {
    return op == AST_OP_AND || op == AST_OP_OR || op == AST_OP_NOT || op == AST_OP_CASE ||
           op == AST_OP_CASE_VALUE;
}

static const Node *bind_operator(Binder *b, const Scope *scope, const AstExpr *expr) {
    if (subquery_is_compared(expr))
        return subquery_bind_comparison(b, scope, expr);
    if (expr->op == AST_OP_OTHER && str_is(expr->text, "interval"))
        return interval_bind(b, scope, expr);

    NodeVec args = {0};
    if (expr->op == AST_OP_OTHER && str_is(expr->text, "struct")) {
        call_bind_arguments(b, scope, &expr->args, true, &args);
        return operator_call(b, CALL_ROW, expr->text, &args);
    }
    if (scope->sets == SETS_ANY && is_conditional(expr->op) &&
        !binder_has(b, RULE_CONDITIONAL_SETS)) {
        Scope inner = *scope;
        inner.sets = SETS_KNOWN;
        expr_bind_all(b, &inner, &expr->args, &args);
    } else {
        expr_bind_all(b, scope, &expr->args, &args);
    }
    return make_operator(b, expr, &args);
}

/* ---- The other kinds ---- */

/* In Postgres `char 'abc'` and `bit '101'` keep their length, where a cast to either leaves one. */
static Str type_spelling(const Binder *b, const AstExpr *cast) {
    if (cast->cast != AST_CAST_LITERAL || !binder_has(b, IN_POSTGRES))
        return cast->text;
    Str word = str_lower(b->arena, cast->text);
    if (bind_word_in(word, "char character nchar"))
        return STR("bpchar");
    return str_is(word, "bit") ? STR("\"bit\"") : cast->text;
}

static const Node *bind_cast(Binder *b, const Scope *scope, const AstExpr *expr) {
    static const CastKind kinds[] = {[AST_CAST_PLAIN] = CAST_PLAIN,
                                     [AST_CAST_TRY] = CAST_TRY,
                                     [AST_CAST_LITERAL] = CAST_LITERAL,
                                     [AST_CAST_CONSTRUCTOR] = CAST_PLAIN};
    Str spelling = type_spelling(b, expr);
    MapEntry *known = map_entry(b->arena, &b->types, spelling);
    if (!known->value)
        known->value = (void *)type_from_text(b->arena, b->dialect, spelling);
    const Type *type = known->value;
    if (expr->args.len == 1)
        return node_cast(b->plan, kinds[expr->cast], expr_bind(b, scope, expr->args.items[0]),
                         type);
    NodeVec args = {0};
    expr_bind_all(b, scope, &expr->args, &args);
    const Node *formatted = operator_call(b, CALL_FUNCTION, STR("with format"), &args);
    return node_cast(b->plan, kinds[expr->cast], formatted, type);
}

static const Node *bind_lambda(Binder *b, const Scope *scope, const AstExpr *expr) {
    NodeVec args = {0};
    for (size_t i = 0; i < expr->path.len; i++) {
        Str name = str_format(b->arena, "x%zu_%zu", scope->lambda_depth + 1, i + 1);
        vec_push(b->arena, &args, make_node(b, EXPR_PARAMETER, 0, name, &(NodeVec){0}));
    }
    Lambda lambda = {scope->lambda, &expr->path, make_list(b, &args)};
    Scope inner = *scope;
    inner.lambda = &lambda;
    inner.lambda_depth++;
    inner.sets = SETS_NONE;
    const Node *body = expr_bind(b, &inner, expr->args.items[0]);
    /* Parameters with types are cast to them. */
    if (expr->text.len)
        body = MAKE_CALL(b, "with parameters", body, node_keyword(b->plan, expr->text));
    vec_push(b->arena, &args, body);
    return operator_call(b, CALL_LAMBDA, STR("lambda"), &args);
}

/* The position that `$2` or `#2` stands for, from 1, or else 0. */
static size_t column_number(const Binder *b, Str text) {
    int64_t number = 0;
    bool is_marked =
        str_starts_with(text, binder_has(b, RULE_DOLLAR_COLUMNS) ? STR("$") : STR("#"));
    return is_marked && str_to_int(str_slice(text, 1, text.len), &number) && number > 0
               ? (size_t)number
               : 0;
}

static const Node *column_by_number(Binder *b, const Scope *scope, const Scope *owner,
                                    const Columns *columns, const AstExpr *expr, size_t number) {
    binder_note_stars(b, owner->from);
    const Node *value = item_at_ordinal(b, columns, expr, number);
    name_note_read(b, scope, owner, value);
    return value;
}

static const Node *bind_parameter(Binder *b, const Scope *scope, const AstExpr *expr) {
    size_t number = column_number(b, expr->text);
    if (number && scope->from && scope->from->columns.len)
        return column_by_number(b, scope, scope, &scope->from->columns, expr, number);
    const Node *parameter = node_literal(b->plan, LITERAL_OTHER, expr->text);
    /* Each `?` has a value of its own. */
    return str_is(expr->text, "?") ? make_draw(b, scope, parameter) : parameter;
}

static const Node *bind_field(Binder *b, const Scope *scope, const AstExpr *expr) {
    const AstExpr *base = expr->args.items[0];
    size_t number = column_number(b, expr->path.items[0].text);
    const Scope *owner;
    const Range *range = NULL;
    if (number && base->kind == AST_NAME)
        range = name_find_range(b, scope, base->path.items, base->path.len, &owner);
    if (range)
        return column_by_number(b, scope, owner, &range->columns, expr, number);
    return field_named(b, expr_bind(b, scope, base), expr->path.items[0]);
}

/* A star that is neither a select item nor an argument, as in `(t.*)`. */
static const Node *bind_star(Binder *b, const Scope *scope, const AstExpr *expr) {
    Columns columns = {0};
    star_expand(b, scope, expr, &columns, false);
    return make_row(b, STR("columns of"), &columns);
}

static const Node *bind_named(Binder *b, const Scope *scope, const AstExpr *expr) {
    AstName name = expr->path.items[0];
    Column field = {.name = name.text, .key = binder_key(b, name)};
    /* In `{'A': 1}` and `struct_pack(A := 1)` the spelling is data. */
    Str spelling = str_is(expr->text, ":") ? name.text : make_spelling(b, &field);
    return make_named(b, spelling, expr_bind(b, scope, expr->args.items[0]));
}

static const Node *bind_kind(Binder *b, const Scope *scope, const AstExpr *expr) {
    switch (expr->kind) {
    case AST_NAME:
        return name_bind(b, scope, expr->path.items, expr->path.len, NULL);
    case AST_STAR:
        return bind_star(b, scope, expr);
    case AST_LITERAL:
        return bind_literal(b, expr);
    case AST_OPERATOR:
        return bind_operator(b, scope, expr);
    case AST_CALL:
        return call_bind(b, scope, expr);
    case AST_CAST:
        return bind_cast(b, scope, expr);
    case AST_FIELD:
        return bind_field(b, scope, expr);
    case AST_SUBQUERY:
        return subquery_bind(b, scope, expr);
    case AST_LAMBDA:
        return bind_lambda(b, scope, expr);
    case AST_NAMED:
        return bind_named(b, scope, expr);
    case AST_WORD:
        return node_keyword(b->plan, expr->text);
    case AST_PARAMETER:
        return bind_parameter(b, scope, expr);
    case AST_OPAQUE:
        break;
    }
    return opaque_bind_expr(b, scope, expr);
}

/* Whether its value is written somewhere else. */
static bool refers_to_value(const AstExpr *arg) {
    if (arg->kind == AST_OPERATOR && arg->op == AST_OP_NEGATE)
        arg = arg->args.items[0];
    return arg->kind == AST_NAME || arg->kind == AST_PARAMETER || call_is_named(arg, "columns");
}

const Node *expr_keep_literal_types(Binder *b, const AstExprVec *args, const Node *node,
                                    size_t slot) {
    for (size_t i = 0; i < args->len; i++) {
        const AstExpr *arg = args->items[i];
        if (arg->kind == AST_NAMED || arg->kind == AST_STAR || call_is_named(arg, "unpack"))
            continue; /* these bind to modifiers, any number of them */
        while (slot < node->count && node_kind(node->args[slot]) == EXPR_MODIFIER)
            slot++;
        if (slot < node->count && refers_to_value(arg))
            node = literal_keep_type(b->plan, node, slot);
        slot++;
    }
    return node;
}

const Node *expr_bind(Binder *b, const Scope *scope, const AstExpr *expr) {
    if (binder_exhausted(b, expr->at, NULL))
        return make_error(b, (Str){0});
    b->depth++;
    const Node *value = bind_kind(b, scope, expr);
    if (expr->kind == AST_OPERATOR || expr->kind == AST_CAST)
        value = expr_keep_literal_types(b, &expr->args, value, 0);
    b->depth--;
    if (value->depth > PLAN_MOST_DEPTH && binder_exhausted(b, expr->at, value))
        return make_error(b, (Str){0});
    return value;
}
