/* Prints calls, operators and windows. */
#include "plan/explain/printer.h"

static Precedence infix_binding(Str operator) {
    if (str_is(operator, "+") || str_is(operator, "-"))
        return BINDS_SUM;
    if (str_is(operator, "*") || str_is(operator, "/") || str_is(operator, "%"))
        return BINDS_PRODUCT;
    return BINDS_OPERATOR;
}

Precedence call_binding(const Node *call) {
    CallSyntax syntax = call->head.op;
    if (syntax == CALL_INFIX)
        return infix_binding(call->head.name);
    if (syntax == CALL_PREFIX)
        return BINDS_PREFIX;
    return syntax == CALL_POSTFIX || syntax == CALL_LAMBDA ? BINDS_OR : BINDS_PRIMARY;
}

/* Where dialects agree, the left operand of its own kind needs no parentheses. */
static void print_infix(Printer *p, const Node *call) {
    Precedence own = infix_binding(call->head.name);
    Precedence tighter = own == BINDS_OPERATOR ? BINDS_PREFIX : own + 1;
    const Node *left = call->args[0];
    bool chains = own != BINDS_OPERATOR ||
                  (node_kind(left) == EXPR_CALL && str_eq(left->head.name, call->head.name));
    print_node(p, left, chains ? own : tighter);
    print_text(p, " ");
    print_upper(p, call->head.name);
    print_text(p, " ");
    print_args(p, call, 1, call->count, ", ", tighter);
}

void print_modifier(Printer *p, const Node *modifier) {
    static const struct {
        const char *before, *after;
    } words[] = {
        [MODIFIER_NAMED] = {" => ", ""},
        [MODIFIER_STAR] = {"*", ""},
        [MODIFIER_DISTINCT] = {"DISTINCT ", ""},
        [MODIFIER_IGNORE_NULLS] = {" IGNORE NULLS", ""},
        [MODIFIER_ORDER_BY] = {" ORDER BY ", ""},
        [MODIFIER_WITHIN_GROUP] = {" WITHIN GROUP (ORDER BY ", ")"},
        [MODIFIER_OTHER] = {" ", ""},
        [MODIFIER_FILTER] = {" FILTER (WHERE ", ")"},
    };
    Modifier kind = modifier->head.op;
    if (kind == MODIFIER_NAMED)
        print_name(p, modifier->head.name);
    print_text(p, words[kind].before);
    if (kind == MODIFIER_OTHER) {
        print_upper(p, modifier->head.name);
        print_text(p, modifier->count ? " " : "");
    }
    print_args(p, modifier, 0, modifier->count, ", ", BINDS_ANY);
    print_text(p, words[kind].after);
}

static void print_modifiers(Printer *p, const Node *call, unsigned kinds) {
    for (size_t i = 0; i < call->count; i++)
        if (node_kind(call->args[i]) == EXPR_MODIFIER && (kinds & 1U << call->args[i]->head.op))
            print_modifier(p, call->args[i]);
}

/* As in `extract(year from d)` and `trim(both from s)`, which have no commas. */
static bool separates_arguments(const Node *arg) {
    static const char *const words[] = {"from",     "for",        "in",         "placing",
                                        "similar",  "escape",     "both",       "leading",
                                        "trailing", "having max", "having min", "variadic"};
    return node_kind(arg) == EXPR_KEYWORD && str_is_among(arg->head.name, words, COUNTOF(words));
}

static void print_arguments(Printer *p, const Node *call, size_t count) {
    for (size_t i = 0; i < count && !print_is_full(p); i++) {
        if (i > 0 && !separates_arguments(call->args[i - 1]) && !separates_arguments(call->args[i]))
            print_text(p, ",");
        print_text(p, i > 0 ? " " : "");
        print_node(p, call->args[i], BINDS_ANY);
    }
}

/* A branch of a set operation whose columns are not known; see align_open in bind/sets.c. */
static void print_by_position(Printer *p, const Node *call) {
    enum { SLOT, POSITION, FIRST_LAYOUT, COLUMNS };
    Str slot = call->args[SLOT]->head.name;
    print_text(p, "(");
    print_node(p, call->args[COLUMNS], BINDS_ANY);
    if (str_is(slot, "*")) {
        print_text(p, ") BY POSITION");
    } else if (str_is(slot, "item")) {
        print_text(p, ") AT POSITION ");
        print_node(p, call->args[POSITION], BINDS_ANY);
    } else {
        print_text(p, ") AT THE POSITION OF ");
        print_name(p, slot);
    }
}

static void print_function(Printer *p, const Node *call) {
    if (str_is(call->head.name, "column at the position of") && call->count == 4) {
        print_by_position(p, call);
        return;
    }
    size_t arguments = 0;
    while (arguments < call->count && (node_kind(call->args[arguments]) != EXPR_MODIFIER ||
                                       call->args[arguments]->head.op <= MODIFIER_STAR))
        arguments++;
    print_upper(p, call->head.name);
    if (call->count == 0 && function_has(call->head.function, FN_BARE))
        return;
    ColumnUsage outer = p->use;
    if (outer == USE_VALUE && function_has(call->head.function, FN_AGGREGATE))
        p->use = USE_AGGREGATED;
    print_text(p, "(");
    print_modifiers(p, call, 1U << MODIFIER_DISTINCT);
    print_arguments(p, call, arguments);
    print_modifiers(p, call,
                    1U << MODIFIER_IGNORE_NULLS | 1U << MODIFIER_ORDER_BY | 1U << MODIFIER_OTHER);
    print_text(p, ")");
    print_modifiers(p, call, 1U << MODIFIER_WITHIN_GROUP | 1U << MODIFIER_FILTER);
    p->use = outer;
}

void print_call(Printer *p, const Node *call) {
    CallSyntax syntax = call->head.op;
    bool needs_operand = syntax != CALL_ARRAY && syntax != CALL_ROW;
    switch (call->count == 0 && needs_operand ? CALL_FUNCTION : syntax) {
    case CALL_FUNCTION:
        print_function(p, call);
        break;
    case CALL_INFIX:
        print_infix(p, call);
        break;
    case CALL_PREFIX:
        print_upper(p, call->head.name);
        print_text(p, call->head.name.len > 1 ? " " : "");
        print_args(p, call, 0, call->count, ", ", BINDS_PRIMARY);
        break;
    case CALL_POSTFIX:
        print_args(p, call, 0, call->count, ", ", BINDS_OPERATOR);
        print_text(p, " ");
        print_upper(p, call->head.name);
        break;
    case CALL_FIELD:
        print_node(p, call->args[0], BINDS_PRIMARY);
        for (size_t i = 1; i < call->count; i++) {
            print_text(p, str_is(call->head.name, ":") ? ":" : ".");
            buf_add(&p->text, call->args[i]->head.name);
        }
        break;
    case CALL_SUBSCRIPT:
        print_node(p, call->args[0], BINDS_PRIMARY);
        print_enclosed(p, call, 1, "[", "]");
        break;
    case CALL_ARRAY:
        print_enclosed(p, call, 0, "[", "]");
        break;
    case CALL_ROW:
        print_enclosed(p, call, 0, "(", ")");
        break;
    case CALL_LAMBDA:
        print_text(p, "(");
        print_args(p, call, 0, call->count - 1, ", ", BINDS_ANY);
        print_text(p, ") -> ");
        print_node(p, call->args[call->count - 1], BINDS_ANY);
        break;
    case CALL_INTERVAL:
        print_text(p, "INTERVAL ");
        print_args(p, call, 0, call->count, " ", BINDS_PRIMARY);
        break;
    }
}

static void print_frame(Printer *p, const Node *frame) {
    static const char *const units[] = {
        [FRAME_ROWS] = "ROWS", [FRAME_RANGE] = "RANGE", [FRAME_GROUPS] = "GROUPS"};
    buf_printf(&p->text, "%s BETWEEN ", units[frame->head.op]);
    print_args(p, frame, 0, 2, " AND ", BINDS_ANY);
    if (frame->args[2]->head.name.len) {
        print_text(p, " EXCLUDE ");
        print_node(p, frame->args[2], BINDS_ANY);
    }
}

void print_window(Printer *p, const Node *window) {
    const Node *partition = window->args[WINDOW_ARG_PARTITION];
    const Node *order = window->args[WINDOW_ARG_ORDER];
    const Node *frame = window->args[WINDOW_ARG_FRAME];
    print_node(p, window->args[ARG_VALUE], BINDS_ANY);
    ColumnUsage outer = p->use;
    p->use = USE_WINDOW_KEY;
    print_text(p, partition->count ? " OVER (PARTITION BY " : " OVER (");
    print_node(p, partition, BINDS_ANY);
    if (order->count) {
        print_text(p, partition->count ? " ORDER BY " : "ORDER BY ");
        print_node(p, order, BINDS_ANY);
    }
    if (frame->head.op != FRAME_DEFAULT) {
        print_text(p, partition->count || order->count ? " " : "");
        print_frame(p, frame);
    }
    p->use = outer;
    print_text(p, ")");
}
