/* call.c - function calls, their special arguments, and windows. */
#include "sql/parse/syntax.h"

typedef enum {
    FORM_PLAIN,
    FORM_WORDS,    /* keywords may separate the arguments */
    FORM_TRIM,     /* the same, and BOTH, LEADING or TRAILING may come first */
    FORM_EXTRACT,  /* a date part, then FROM */
    FORM_POSITION, /* an operand, then IN */
    FORM_TYPE,     /* the first argument is a type */
    FORM_OPTIONS,  /* clauses that are not modelled may follow an argument */
    FORM_LAMBDA,   /* after the list, `->` makes a lambda */
    FORM_COLUMNS,  /* `->` makes a lambda */
} CallForm;

#define FORM(name, form, dialects)                                                                 \
    { name, sizeof(name) - 1, form, dialects }

static const struct {
    const char *name;
    size_t len;
    CallForm form;
    unsigned dialects;
} forms[] = {
    FORM("extract", FORM_EXTRACT, IN_ALL),
    FORM("date_part", FORM_WORDS, IN_SNOWFLAKE),
    FORM("trim", FORM_TRIM, IN_ALL),
    FORM("position", FORM_POSITION, IN_ALL),
    FORM("substring", FORM_WORDS, IN_ALL),
    FORM("substr", FORM_WORDS, IN_ALL),
    FORM("overlay", FORM_WORDS, IN_ALL),
    FORM("convert", FORM_TYPE, IN_REDSHIFT),
    FORM("listagg", FORM_OPTIONS, IN_ALL),
    FORM("json_array", FORM_OPTIONS, IN_POSTGRES | IN_TRINO),
    FORM("json_arrayagg", FORM_OPTIONS, IN_POSTGRES),
    FORM("json_exists", FORM_OPTIONS, IN_POSTGRES | IN_TRINO),
    FORM("json_object", FORM_OPTIONS, IN_POSTGRES | IN_TRINO),
    FORM("json_objectagg", FORM_OPTIONS, IN_POSTGRES),
    FORM("json_query", FORM_OPTIONS, IN_POSTGRES | IN_TRINO),
    FORM("json_table", FORM_OPTIONS, IN_POSTGRES | IN_TRINO),
    FORM("json_value", FORM_OPTIONS, IN_POSTGRES | IN_TRINO),
    FORM("xmlelement", FORM_OPTIONS, IN_POSTGRES),
    FORM("xmlparse", FORM_OPTIONS, IN_POSTGRES),
    FORM("xmlserialize", FORM_OPTIONS, IN_POSTGRES),
    FORM("xmltable", FORM_OPTIONS, IN_POSTGRES),
    FORM("columns", FORM_COLUMNS, HAS_LAMBDAS_BY_FUNCTION),
    FORM("apply", FORM_LAMBDA, HAS_LAMBDAS_BY_FUNCTION),
    FORM("filter", FORM_LAMBDA, HAS_LAMBDAS_BY_FUNCTION),
    FORM("reduce", FORM_LAMBDA, HAS_LAMBDAS_BY_FUNCTION),
    FORM("array_apply", FORM_LAMBDA, HAS_LAMBDAS_BY_FUNCTION),
    FORM("array_filter", FORM_LAMBDA, HAS_LAMBDAS_BY_FUNCTION),
    FORM("array_reduce", FORM_LAMBDA, HAS_LAMBDAS_BY_FUNCTION),
    FORM("array_transform", FORM_LAMBDA, HAS_LAMBDAS_BY_FUNCTION),
    FORM("list_apply", FORM_LAMBDA, HAS_LAMBDAS_BY_FUNCTION),
    FORM("list_filter", FORM_LAMBDA, HAS_LAMBDAS_BY_FUNCTION),
    FORM("list_reduce", FORM_LAMBDA, HAS_LAMBDAS_BY_FUNCTION),
    FORM("list_transform", FORM_LAMBDA, HAS_LAMBDAS_BY_FUNCTION),
};

static CallForm form_of(const Cursor *c, Str name) {
    for (size_t i = 0; i < COUNTOF(forms); i++) {
        if (forms[i].len == name.len && cursor_has(c, forms[i].dialects) &&
            str_eq_nocase(name, (Str){forms[i].name, forms[i].len}))
            return forms[i].form;
    }
    return FORM_PLAIN;
}

static AstOrder read_order_item(Cursor *c) {
    AstOrder order = {0};
    if (cursor_at(c, KW_ALL) && cursor_has(c, HAS_ORDER_BY_ALL) && !cursor_sees(c, 1, '.'))
        order.expr = syntax_word(c, STR("all"), cursor_advance(c)->at);
    else
        order.expr = syntax_expression(c);
    if (cursor_accept(c, KW_ASC))
        order.direction = AST_ASCENDING;
    else if (cursor_accept(c, KW_DESC))
        order.direction = AST_DESCENDING;
    else if (cursor_peek(c, 1)->kind == TOKEN_SYMBOL && cursor_accept(c, KW_USING))
        order.using_operator = token_source(c->text, cursor_advance(c));
    if (cursor_accept(c, KW_NULLS)) {
        order.nulls = cursor_at_words(c, "first") ? AST_NULLS_FIRST : AST_NULLS_LAST;
        cursor_expect_words(c, "first|last");
    }
    return order;
}

AstOrderVec syntax_order(Cursor *c) {
    AstOrderVec order = {0};
    do
        vec_push(c->out, &order, read_order_item(c));
    while (cursor_next_item(c));
    return order;
}

static AstBound read_bound(Cursor *c) {
    if (cursor_accept_words(c, "unbounded preceding"))
        return (AstBound){AST_UNBOUNDED_PRECEDING};
    if (cursor_accept_words(c, "unbounded following"))
        return (AstBound){AST_UNBOUNDED_FOLLOWING};
    if (cursor_accept_words(c, "current row"))
        return (AstBound){AST_CURRENT_ROW};
    AstExpr *offset = syntax_expression(c);
    AstBoundKind kind = cursor_at_words(c, "preceding") ? AST_PRECEDING : AST_FOLLOWING;
    cursor_expect_words(c, "preceding|following");
    return (AstBound){kind, offset};
}

/* (ROWS | RANGE | GROUPS) (bound | BETWEEN bound AND bound) [EXCLUDE ...] */
static void read_frame(Cursor *c, AstWindow *window) {
    if (cursor_accept(c, KW_ROWS))
        window->unit = AST_FRAME_ROWS;
    else if (cursor_accept(c, KW_RANGE))
        window->unit = AST_FRAME_RANGE;
    else if (cursor_accept_words(c, "groups"))
        window->unit = AST_FRAME_GROUPS;
    else
        return;
    bool between = cursor_accept(c, KW_BETWEEN);
    window->start = read_bound(c);
    window->end.kind = AST_CURRENT_ROW;
    if (between) {
        cursor_expect(c, KW_AND);
        window->end = read_bound(c);
    }
    if (!cursor_accept(c, KW_EXCLUDE))
        return;
    if (cursor_at_words(c, "current"))
        window->exclude = AST_EXCLUDE_CURRENT_ROW;
    else if (cursor_at(c, KW_GROUP))
        window->exclude = AST_EXCLUDE_GROUP;
    else if (cursor_at_words(c, "ties"))
        window->exclude = AST_EXCLUDE_TIES;
    cursor_expect_words(c, "current row|group|ties|no others");
}

AstWindow *syntax_window(Cursor *c) {
    AstWindow *window = NEW(c->out, AstWindow);
    if (!cursor_accept(c, '(')) {
        window->base = syntax_name(c);
        return window;
    }
    if (syntax_at_name(c) && !cursor_sees(c, 1, KW_BY) && !cursor_at_words(c, "rows|range|groups"))
        window->base = syntax_name(c);
    if (cursor_accept_pair(c, KW_PARTITION, KW_BY) || cursor_accept_pair(c, KW_DISTRIBUTE, KW_BY))
        syntax_expressions(c, &window->partition);
    if (cursor_accept_pair(c, KW_ORDER, KW_BY) || cursor_accept_pair(c, KW_SORT, KW_BY))
        window->order = syntax_order(c);
    read_frame(c, window);
    cursor_expect(c, ')');
    return window;
}

/* Whether `x ->`, `(x, y) ->` or Snowflake's `x int ->` is next. */
static bool at_arrow_lambda(const Cursor *c) {
    bool listed = cursor_at(c, '(');
    size_t ahead = listed;
    if (!cursor_sees_label(c, ahead))
        return false;
    if (!listed)
        return cursor_sees(c, 1, KW_ARROW) ||
               (cursor_sees_label(c, 1) && cursor_sees(c, 2, KW_ARROW));
    while (cursor_sees_label(c, ahead) || cursor_sees(c, ahead, ','))
        ahead++;
    return cursor_sees(c, ahead, ')') && cursor_sees(c, ahead + 1, KW_ARROW);
}

static AstExpr *read_arrow_lambda(Cursor *c) {
    const Token *first = c->token;
    bool listed = cursor_accept(c, '(');
    bool typed = false;
    AstNameVec parameters = {0};
    do {
        vec_push(c->out, &parameters, syntax_label(c));
        if (cursor_sees_label(c, 0)) {
            syntax_type(c);
            typed = true;
        }
    } while (listed && cursor_accept(c, ','));
    if (listed)
        cursor_expect(c, ')');
    Str signature = typed ? cursor_text_since(c, first) : (Str){0};
    if (!cursor_accept(c, KW_ARROW))
        cursor_fail_expecting(c, "'->'");
    AstExpr *lambda = syntax_lambda(c, parameters, syntax_expression(c));
    lambda->text = signature;
    return lambda;
}

static AstExpr *wrap_opaque(Cursor *c, AstOpaque *opaque) {
    AstExpr *node = syntax_node(c, AST_OPAQUE, opaque->at);
    node->opaque = opaque;
    return node;
}

/* TABLE t | TABLE(t) | TABLE(query) */
static AstExpr *read_table_argument(Cursor *c) {
    cursor_advance(c);
    bool enclosed = cursor_accept(c, '(');
    AstQuery *query = syntax_sees_query(c, 0) || cursor_at(c, '(')
                          ? syntax_query(c)
                          : syntax_select_all(c, syntax_table(c));
    if (enclosed)
        cursor_expect(c, ')');
    return syntax_subquery(c, AST_SUBQUERY_ROWS, query);
}

static AstExpr *read_value(Cursor *c, bool takes_lambda) {
    const Token *first = c->token;
    if (takes_lambda && at_arrow_lambda(c))
        return read_arrow_lambda(c);
    if (cursor_at(c, KW_LAMBDA) && cursor_sees_label(c, 1)) {
        cursor_advance(c);
        AstNameVec parameters = syntax_names(c);
        cursor_expect(c, ':');
        return syntax_lambda(c, parameters, syntax_expression(c));
    }
    if (cursor_at(c, KW_SELECT) || cursor_at(c, KW_WITH))
        return syntax_subquery(c, AST_SUBQUERY_SCALAR, syntax_query(c));
    if (cursor_at(c, KW_TABLE) && (syntax_sees_query(c, 0) || cursor_sees(c, 1, '('))) {
        uint32_t entered = cursor_enter(c);
        AstExpr *table = read_table_argument(c);
        cursor_leave(c, entered);
        return table;
    }
    if (cursor_sees_label(c, 1) && !first[1].keyword && cursor_accept_words(c, "model")) {
        syntax_table_path(c);
        return wrap_opaque(c, syntax_opaque_end(c, syntax_opaque_begin(c, STR("model")), first));
    }
    return syntax_expression(c);
}

/* [name =>] value [AS name] */
static AstExpr *read_argument(Cursor *c, bool takes_lambda) {
    if (cursor_sees(c, 1, KW_NAMES)) {
        AstName name = syntax_label(c);
        cursor_advance(c);
        return syntax_named(c, name, STR("=>"), read_value(c, takes_lambda));
    }
    AstExpr *value = read_value(c, takes_lambda);
    if (cursor_at(c, KW_AS) && cursor_sees_label(c, 1))
        return syntax_named(c, syntax_alias(c), STR("as"), value);
    return value;
}

static bool accept_as_word(Cursor *c, AstExpr *node, const char *phrases) {
    const Token *first = c->token;
    if (!cursor_accept_words(c, phrases))
        return false;
    syntax_add(c, node, syntax_words_since(c, first));
    return true;
}

/* Reads the start of a special form. True if an ordinary argument must follow. */
static bool read_special_start(Cursor *c, AstExpr *node, CallForm form) {
    const Token *first = c->token;
    if (form == FORM_TRIM) {
        if (!cursor_sees(c, 1, ')') && !cursor_sees(c, 1, ','))
            accept_as_word(c, node, "both|leading|trailing");
        accept_as_word(c, node, "from");
    } else if (form == FORM_EXTRACT && first->kind == TOKEN_WORD) {
        cursor_advance(c);
        if (cursor_at(c, '('))
            syntax_skip(c);
        syntax_add(c, node, syntax_words_since(c, first));
        return accept_as_word(c, node, "from") || cursor_accept(c, ',');
    } else if (form == FORM_POSITION) {
        syntax_add(c, node, syntax_operand(c, LEVEL_LIKE));
        return accept_as_word(c, node, "in") || cursor_accept(c, ',');
    } else if (form == FORM_TYPE) {
        syntax_type(c);
        syntax_add(c, node, syntax_word(c, cursor_text_since(c, first), first->at));
        cursor_expect(c, ',');
    }
    return true;
}

static void read_arguments(Cursor *c, AstExpr *node) {
    const AstNameVec *name = &node->call->name;
    CallForm form = form_of(c, vec_last(name).text);
    bool worded = form == FORM_WORDS || form == FORM_TRIM || form == FORM_EXTRACT;
    for (bool more = read_special_start(c, node, form); more;) {
        bool takes_lambda = cursor_has(c, HAS_ARROW_LAMBDAS) || form == FORM_COLUMNS ||
                            (form == FORM_LAMBDA && node->args.len + (name->len > 1) == 1);
        if (cursor_has(c, HAS_VARIADIC))
            accept_as_word(c, node, "variadic");
        syntax_add(c, node, read_argument(c, takes_lambda));
        more = cursor_next_item(c) ||
               (worded && accept_as_word(c, node, "from|for|placing|similar|escape"));
    }
    if (form == FORM_OPTIONS && !cursor_at(c, ')') && !cursor_at(c, KW_ORDER))
        syntax_add(c, node, wrap_opaque(c, syntax_opaque_rest(c, STR("function options"))));
}

static void read_null_treatment(Cursor *c, AstCall *call) {
    if (call->nulls != AST_NULLS_UNSAID)
        return;
    if (cursor_accept_pair(c, KW_IGNORE, KW_NULLS))
        call->nulls = AST_IGNORE_NULLS;
    else if (cursor_accept_pair(c, KW_RESPECT, KW_NULLS))
        call->nulls = AST_RESPECT_NULLS;
}

/* [IGNORE NULLS] [HAVING MAX value] [ORDER BY ...] [LIMIT count], inside the parentheses. */
static void read_inner_clauses(Cursor *c, AstExpr *node) {
    AstCall *call = node->call;
    read_null_treatment(c, call);
    if (accept_as_word(c, node, "having max|having min"))
        syntax_add(c, node, syntax_expression(c));
    if (cursor_accept_pair(c, KW_ORDER, KW_BY))
        call->order = syntax_order(c);
    if (cursor_accept(c, KW_LIMIT))
        call->limit = syntax_expression(c);
    read_null_treatment(c, call);
}

/* [WITHIN GROUP (...)] [FILTER (...)] [FROM LAST] [IGNORE NULLS] [OVER window] */
static void read_outer_clauses(Cursor *c, AstExpr *node) {
    AstCall *call = node->call;
    if (cursor_accept_pair(c, KW_WITHIN, KW_GROUP)) {
        cursor_expect(c, '(');
        cursor_expect_words(c, "order by");
        call->within_group = syntax_order(c);
        cursor_expect(c, ')');
    }
    if (cursor_accept_pair(c, KW_FILTER, '(')) {
        if (cursor_at(c, KW_WHERE) || !cursor_has(c, HAS_FILTER_WITHOUT_WHERE))
            cursor_expect(c, KW_WHERE);
        call->filter = syntax_expression(c);
        cursor_expect(c, ')');
    }
    if (cursor_at(c, KW_FROM) && cursor_match(c, 2, "over|ignore nulls|respect nulls"))
        accept_as_word(c, node, "from first|from last");
    read_null_treatment(c, call);
    if (cursor_accept(c, KW_OVER))
        call->over = syntax_window(c);
}

AstExpr *syntax_call_node(Cursor *c, AstNameVec name) {
    AstExpr *node = syntax_node(c, AST_CALL, name.items[0].at);
    node->call = NEW(c->out, AstCall);
    node->call->name = name;
    return node;
}

AstExpr *syntax_call(Cursor *c, AstNameVec name, AstExpr *receiver) {
    AstExpr *node = syntax_call_node(c, name);
    if (receiver) {
        node->at = receiver->at;
        node->call->method = true;
        syntax_add(c, node, receiver);
    }
    if (cursor_sees(c, 1, '+') && cursor_sees(c, 2, ')'))
        cursor_fail(c, "outer joins written with (+) are not supported");
    cursor_expect(c, '(');
    node->call->distinct = cursor_accept(c, KW_DISTINCT);
    if (!node->call->distinct)
        syntax_skip_all(c);
    if (!cursor_at(c, ')') && !(cursor_at(c, KW_ORDER) && cursor_sees(c, 1, KW_BY)))
        read_arguments(c, node);
    if (c->token->kind == TOKEN_WORD)
        read_inner_clauses(c, node);
    cursor_expect(c, ')');
    if (c->token->kind == TOKEN_WORD)
        read_outer_clauses(c, node);
    return node;
}
