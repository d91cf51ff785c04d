/* Window calls, with named windows spelled out. */
#include "plan/bind/binder.h"

static const AstWindow *find_window(Binder *b, const Select *select, AstName name) {
    Str key = binder_key(b, name);
    StrVec names = {0};
    for (size_t i = 0; i < select->syntax->windows.len; i++) {
        const AstWindow *window = select->syntax->windows.items[i];
        if (str_eq(binder_key(b, window->name), key))
            return window;
        vec_push(b->arena, &names, window->name.text);
    }
    BindProblem *problem =
        binder_problem(b, name.at, "no window is called '%.*s'", STR_ARG(name.text));
    binder_suggest(b, problem, name.text, &names, "Define it in a WINDOW clause.");
    return NULL;
}

/* Takes each part that the window lacks from the one it extends. */
static bool inherit(Binder *b, const Select *select, AstWindow *window) {
    AstName first = window->base;
    for (size_t steps = 0; window->base.text.len; steps++) {
        const AstWindow *base = find_window(b, select, window->base);
        if (!base)
            return false;
        if (steps == select->syntax->windows.len) {
            binder_problem(b, first.at, "window '%.*s' extends itself", STR_ARG(first.text))
                ->diag.hint = STR("A window can only extend one that is defined before it.");
            return false;
        }
        AstWindow merged = window->unit == AST_FRAME_NONE ? *base : *window;
        merged.partition = window->partition.len ? window->partition : base->partition;
        merged.order = window->order.len ? window->order : base->order;
        merged.base = base->base;
        *window = merged;
    }
    return true;
}

static const Node *bind_bound(Binder *b, const Scope *scope, const AstBound *bound) {
    static const char *const words[] = {
        [AST_UNBOUNDED_PRECEDING] = "unbounded preceding",
        [AST_PRECEDING] = "preceding",
        [AST_CURRENT_ROW] = "current row",
        [AST_FOLLOWING] = "following",
        [AST_UNBOUNDED_FOLLOWING] = "unbounded following",
    };
    Str word = str_from(words[bound->kind]);
    if (!bound->offset)
        return node_keyword(b->plan, word);
    const Node *offset = expr_bind(b, scope, bound->offset);
    return node_call(b->plan, CALL_POSTFIX, word, &offset, 1);
}

static const Node *bind_frame(Binder *b, const Scope *scope, const AstWindow *window) {
    static const Frame frames[] = {[AST_FRAME_ROWS] = FRAME_ROWS,
                                   [AST_FRAME_RANGE] = FRAME_RANGE,
                                   [AST_FRAME_GROUPS] = FRAME_GROUPS};
    static const char *const exclusions[] = {[AST_EXCLUDE_NO_OTHERS] = "",
                                             [AST_EXCLUDE_CURRENT_ROW] = "current row",
                                             [AST_EXCLUDE_GROUP] = "group",
                                             [AST_EXCLUDE_TIES] = "ties"};
    if (window->unit == AST_FRAME_NONE)
        return make_node(b, EXPR_FRAME, FRAME_DEFAULT, (Str){0}, &(NodeVec){0});
    const Node *start = bind_bound(b, scope, &window->start);
    const Node *end = bind_bound(b, scope, &window->end);
    return NODE(b->plan, EXPR_FRAME, frames[window->unit], start, end,
                node_keyword(b->plan, str_from(exclusions[window->exclude])));
}

const Node *window_bind(Binder *b, const Scope *scope, const AstExpr *expr) {
    Str name = vec_last(&expr->call->name).text;
    if (!scope->allows_windows) {
        binder_problem(b, expr->at, "the window function %.*s() cannot be used here", STR_ARG(name))
            ->diag.hint = STR("Compute it in a CTE, and use it in the query that reads the CTE.");
        return make_error(b, name);
    }
    AstWindow window = *expr->call->over;
    if (!inherit(b, scope->select, &window))
        return make_error(b, name);

    /* Windows stay allowed, since some engines take an alias of one inside another. */
    Scope inner = *scope;
    inner.rows = scope->select->windowed;
    inner.sets = scope->sets == SETS_NONE ? SETS_NONE : SETS_KNOWN;
    const Node *call = call_bind_plain(b, &inner, expr);
    NodeVec partition = {0};
    NodeVec order = {0};
    expr_bind_all(b, &inner, &window.partition, &partition);
    expr_bind_order(b, &inner, &window.order, &order);
    const Node *frame = bind_frame(b, &inner, &window);

    const Node *keys = make_list(b, &partition);
    const Node *value =
        NODE(b->plan, EXPR_WINDOW, 0, call, inner.rows, keys, make_list(b, &order), frame);
    return function_has(call->head.function, FN_STABLE) ? value : make_draw(b, &inner, value);
}

const Node *window_bind_partitioning(Binder *b, const Scope *scope, const AstWindow *window,
                                     const Node *call) {
    NodeVec keys = {0};
    expr_bind_all(b, scope, &window->partition, &keys);
    expr_bind_order(b, scope, &window->order, &keys);
    return MAKE_CALL(b, "over partitions", call, make_list(b, &keys));
}
