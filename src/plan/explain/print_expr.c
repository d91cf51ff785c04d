/* Prints expressions as SQL, over table columns. */
#include "plan/bind/rules.h"
#include "plan/explain/printer.h"

static const Node *bare_column(const Node *expr) {
    return node_passes_on(expr) || node_is_guess(expr) ? bare_column(expr->args[0]) : expr;
}

/* An author means the nearest table's column over an outer one's, and an alias over a column that
 * nobody has heard of. */
static const Node *likely_candidate(const Node *first_of) {
    const Node *first = first_of->args[0];
    const Node *last = first_of->args[first_of->count - 1];
    bool is_alias = node_kind(bare_column(last)) != EXPR_COLUMN ||
                    !str_eq(bare_column(first)->head.name, bare_column(last)->head.name);
    bool is_filler = node_is(last, EXPR_LITERAL, LITERAL_NULL); /* of a UNION BY NAME */
    return is_alias && !is_filler ? last : first;
}

const Node *expr_shown_part(Printer *p, const Node *expr) {
    for (;;) {
        NodeKind kind = node_kind(expr);
        if (kind == EXPR_FIRST_OF)
            expr = likely_candidate(expr);
        else if (kind == EXPR_AGGREGATE || kind == EXPR_GROUP_KEY || kind == EXPR_DRAW ||
                 kind == EXPR_ARM || kind == EXPR_VIA ||
                 (kind == EXPR_IF_JOINED && !explain_needs_guard(p->e, expr)))
            expr = expr->args[ARG_VALUE];
        else
            return expr;
    }
}

static bool is_like(const Node *expr) {
    return node_is(expr, EXPR_CALL, CALL_INFIX) &&
           (str_is(expr->head.name, "like") || str_is(expr->head.name, "ilike"));
}

/* Whether NOT goes inside it, as in `x NOT IN (...)`. */
static bool takes_inner_not(const Node *expr) {
    NodeKind kind = node_kind(expr);
    return kind == EXPR_IS || kind == EXPR_IN || kind == EXPR_BETWEEN || is_like(expr) ||
           node_is(expr, EXPR_SUBQUERY, SUBQUERY_IN);
}

Precedence expr_binding(Printer *p, const Node *expr) {
    expr = expr_shown_part(p, expr);
    NodeKind kind = node_kind(expr);
    if (kind == EXPR_OR || kind == EXPR_AND)
        return kind == EXPR_OR ? BINDS_OR : BINDS_AND;
    if (kind == EXPR_NOT)
        return takes_inner_not(expr->args[0]) ? BINDS_COMPARISON : BINDS_NOT;
    if (kind == EXPR_COMPARE || takes_inner_not(expr) ||
        node_is(expr, EXPR_SUBQUERY, SUBQUERY_ANY) || node_is(expr, EXPR_SUBQUERY, SUBQUERY_ALL))
        return BINDS_COMPARISON;
    return kind == EXPR_CALL ? call_binding(expr) : BINDS_PRIMARY;
}

static const char *const literal_words[] = {
    [LITERAL_NULL] = "NULL", [LITERAL_TRUE] = "TRUE", [LITERAL_FALSE] = "FALSE"};

static void print_literal(Printer *p, const Node *literal) {
    Str value = literal->head.name;
    if (literal->head.op < COUNTOF(literal_words)) {
        print_text(p, literal_words[literal->head.op]);
    } else if (literal->head.op == LITERAL_STRING) {
        print_text(p, "'");
        for (size_t i = 0; i < value.len; i++)
            buf_repeat(&p->text, value.ptr[i], value.ptr[i] == '\'' ? 2 : 1);
        print_text(p, "'");
    } else {
        buf_add(&p->text, value);
    }
}

static void print_rest(Printer *p, const Node *rest) {
    print_reading(p, rest->args[0]);
    print_text(p, ".*");
    for (size_t i = 1; i < rest->count; i++) {
        print_text(p, i == 1 ? " EXCEPT (" : ", ");
        print_name(p, rest->args[i]->head.name);
    }
    print_text(p, rest->count > 1 ? ")" : "");
}

static void print_output(Printer *p, const Node *output) {
    const Node *source = nodemap_get(&p->e->sources, output->args[0]);
    if (output->count == 2 && source && node_is_select_list(source)) {
        print_node(p, output->args[1], BINDS_PRIMARY);
        return;
    }
    print_reading(p, output->args[0]);
    if (output->count > 1)
        print_enclosed(p, output, 1, "(", ")");
    print_text(p, ".");
    print_name(p, output->head.name);
}

static void print_sort_key(Printer *p, const Node *key) {
    bool descending = key->head.op & SORT_DESCENDING;
    bool nulls_first = key->head.op & SORT_NULLS_FIRST;
    ColumnUsage outer = p->use;
    p->use = outer == USE_WINDOW_KEY ? outer : USE_SORT_KEY;
    print_node(p, key->args[ARG_VALUE], BINDS_ANY);
    p->use = outer;
    print_text(p, descending ? " DESC" : "");
    if (nulls_first !=
        bind_rules_nulls_come_first(bind_rules_of(plan_dialect(p->e->plan)), descending))
        print_text(p, nulls_first ? " NULLS FIRST" : " NULLS LAST");
}

static void print_cast(Printer *p, const Node *cast) {
    if (cast->head.op == CAST_LITERAL) {
        print_upper(p, cast->head.name);
        print_text(p, " ");
        print_node(p, cast->args[ARG_VALUE], BINDS_PRIMARY);
        return;
    }
    print_text(p, cast->head.op == CAST_TRY ? "TRY_CAST(" : "CAST(");
    print_node(p, cast->args[ARG_VALUE], BINDS_ANY);
    print_text(p, " AS ");
    print_upper(p, cast->head.name);
    print_text(p, ")");
}

static void print_compare(Printer *p, const Node *compare) {
    static const char *const symbols[] = {
        [COMPARE_EQ] = " = ",
        [COMPARE_NE] = " <> ",
        [COMPARE_LT] = " < ",
        [COMPARE_LE] = " <= ",
        [COMPARE_GT] = " > ",
        [COMPARE_GE] = " >= ",
        [COMPARE_NOT_DISTINCT] = " IS NOT DISTINCT FROM ",
        [COMPARE_DISTINCT] = " IS DISTINCT FROM ",
    };
    print_args(p, compare, 0, compare->count, symbols[compare->head.op], BINDS_OPERATOR);
}

static void print_select(Printer *p, const Node *subquery) {
    const Node *columns = subquery->args[SUBQUERY_ARG_COLUMNS];
    print_text(p, columns->count ? "(SELECT " : "(SELECT *");
    print_node(p, columns, BINDS_ANY);
    if (node_kind(subquery->args[SUBQUERY_ARG_ROWS]) != REL_ONE) {
        print_text(p, " FROM ");
        print_node(p, subquery->args[SUBQUERY_ARG_ROWS], BINDS_ANY);
    }
    print_text(p, ")");
}

static void print_subquery_operand(Printer *p, const Node *subquery) {
    if (subquery->count > SUBQUERY_ARG_OPERAND + 1)
        print_enclosed(p, subquery, SUBQUERY_ARG_OPERAND, "(", ")");
    else
        print_args(p, subquery, SUBQUERY_ARG_OPERAND, subquery->count, "", BINDS_OPERATOR);
}

/* For the kinds that `takes_inner_not`. */
static void print_test(Printer *p, const Node *test, bool negated) {
    NodeKind kind = node_kind(test);
    if (kind == EXPR_SUBQUERY)
        print_subquery_operand(p, test);
    else
        print_node(p, test->args[0], BINDS_OPERATOR);
    print_text(p, kind == EXPR_IS ? " IS" : "");
    print_text(p, negated ? " NOT " : " ");

    if (kind == EXPR_IS) {
        print_text(p, literal_words[test->head.op]);
    } else if (kind == EXPR_IN) {
        print_enclosed(p, test, 1, "IN (", ")");
    } else if (kind == EXPR_BETWEEN) {
        print_text(p, "BETWEEN ");
        print_args(p, test, 1, test->count, " AND ", BINDS_OPERATOR);
    } else if (kind == EXPR_SUBQUERY) {
        print_text(p, "IN ");
        print_select(p, test);
    } else {
        print_upper(p, test->head.name);
        print_text(p, " ");
        print_args(p, test, 1, test->count, " ESCAPE ", BINDS_OPERATOR);
    }
}

static void print_subquery(Printer *p, const Node *subquery) {
    SubqueryKind kind = subquery->head.op;
    if (kind == SUBQUERY_ANY || kind == SUBQUERY_ALL) {
        print_subquery_operand(p, subquery);
        buf_printf(&p->text, " %.*s ", STR_ARG(subquery->head.name));
    }
    static const char *const words[] = {
        [SUBQUERY_SCALAR] = "",  [SUBQUERY_EXISTS] = "EXISTS ", [SUBQUERY_IN] = "IN ",
        [SUBQUERY_ANY] = "ANY ", [SUBQUERY_ALL] = "ALL ",       [SUBQUERY_ARRAY] = "ARRAY",
    };
    print_text(p, words[kind]);
    print_select(p, subquery);
}

static void print_case(Printer *p, const Node *node) {
    size_t first = node_kind(node) == EXPR_CASE_OF;
    print_text(p, first ? "CASE " : "CASE");
    print_args(p, node, 0, first, "", BINDS_ANY);
    for (size_t i = first; i + 1 < node->count; i += 2) {
        print_text(p, " WHEN ");
        print_args(p, node, i, i + 2, " THEN ", BINDS_ANY);
    }
    const Node *otherwise = node->args[node->count - 1];
    if (!node_is(otherwise, EXPR_LITERAL, LITERAL_NULL)) {
        print_text(p, " ELSE ");
        print_node(p, otherwise, BINDS_ANY);
    }
    print_text(p, " END");
}

static void print_not(Printer *p, const Node *operand) {
    if (takes_inner_not(operand)) {
        print_test(p, operand, true);
    } else {
        print_text(p, "NOT ");
        print_node(p, operand, BINDS_PRIMARY);
    }
}

/* A bare name that any of several open relations may hold is shown bare. */
static void print_either(Printer *p, const Node *either) {
    const Node *first = expr_shown_part(p, either->args[0]);
    if (node_kind(first) == EXPR_COLUMN)
        print_name(p, first->head.name);
    else
        print_enclosed(p, either, 0, "EITHER(", ")");
}

static void print_parameter(Printer *p, const Node *parameter) {
    print_text(p, "x");
    for (size_t i = 0; i < parameter->head.name.len; i++)
        if (ascii_is_digit(parameter->head.name.ptr[i]))
            buf_add_char(&p->text, parameter->head.name.ptr[i]);
}

static void print_column(Printer *p, const Node *column) {
    const Node *row = column->args[0];
    uint32_t start = (uint32_t)p->text.len;
    print_reading(p, row);
    print_text(p, ".");
    print_name(p, column->head.name);
    const Table *table =
        p->wording ? query_table_of(p->e->query, expansion_original(p->e->expansion, row)) : NULL;
    if (!table)
        return;
    const ReadingName *name = nodemap_get(&p->e->names, row);
    vec_push(p->text.arena, &p->wording->spans,
             (WordedColumn){start,
                            (uint32_t)p->text.len,
                            p->least,
                            name ? &name->number : NULL,
                            {table, column->head.name},
                            p->use});
}

static void print_list(Printer *p, const Node *list) {
    for (size_t i = 0; i < list->count; i++) {
        print_text(p, i ? ", " : "");
        if (node_kind(list->args[i]) == NODE_LIST)
            print_enclosed(p, list->args[i], 0, "(", ")");
        else
            print_node(p, list->args[i], BINDS_ANY);
    }
}

static void print_word(Printer *p, const Node *word) {
    print_upper(p, word->head.name);
}

static void print_unresolved(Printer *p, const Node *error) {
    buf_printf(&p->text, "<unresolved %.*s>", STR_ARG(error->head.name));
}

static void print_logic(Printer *p, const Node *node) {
    if (node_kind(node) == EXPR_NOT)
        print_not(p, node->args[0]);
    else
        print_args(p, node, 0, node->count, node_kind(node) == EXPR_AND ? " AND " : " OR ",
                   BINDS_NOT);
}

static void print_guard(Printer *p, const Node *if_joined) {
    print_text(p, "IF_JOINED(");
    print_node(p, if_joined->args[ARG_VALUE], BINDS_ANY);
    print_text(p, ")");
}

void print_expr(Printer *p, const Node *expr) {
    static void (*const printers[REL_FULL + 1])(Printer *, const Node *) = {
        [NODE_ROW] = print_reading,       [NODE_LIST] = print_list,
        [EXPR_LITERAL] = print_literal,   [EXPR_KEYWORD] = print_word,
        [EXPR_COLUMN] = print_column,     [EXPR_REST] = print_rest,
        [EXPR_OUTPUT] = print_output,     [EXPR_PARAMETER] = print_parameter,
        [EXPR_ERROR] = print_unresolved,  [EXPR_EITHER] = print_either,
        [EXPR_CALL] = print_call,         [EXPR_MODIFIER] = print_modifier,
        [EXPR_SORT_KEY] = print_sort_key, [EXPR_CAST] = print_cast,
        [EXPR_AND] = print_logic,         [EXPR_OR] = print_logic,
        [EXPR_NOT] = print_logic,         [EXPR_COMPARE] = print_compare,
        [EXPR_CASE] = print_case,         [EXPR_CASE_OF] = print_case,
        [EXPR_WINDOW] = print_window,     [EXPR_SUBQUERY] = print_subquery,
        [EXPR_IF_JOINED] = print_guard,   [EXPR_CHOICE] = print_choice,
    };
    const Node *shown = expr_shown_part(p, expr);
    if (shown != expr)
        print_node(p, shown, p->least);
    else if (takes_inner_not(expr))
        print_test(p, expr, false);
    else if (printers[node_kind(expr)])
        printers[node_kind(expr)](p, expr);
}
