/* Calls: their names, arguments and modifiers, and what kind of function each one is. */
#include "base/buf.h"
#include "plan/bind/binder.h"
#include "plan/bind/shape.h"
#include "plan/literals.h"
#include "sql/parser.h"

typedef struct {
    Str name;
    const Function *function;
    size_t receiver_parts; /* in `a.b.f()`, those that name the first argument */
} Callee;

bool call_is_named(const AstExpr *expr, const char *name) {
    return expr->kind == AST_CALL && expr->call->name.len == 1 &&
           str_eq_nocase(expr->call->name.items[0].text, str_from(name));
}

static Str name_part(Binder *b, AstName part) {
    bool is_exact = part.quoted && b->dialect->table_case != CASE_EXACT;
    return is_exact ? dialect_table_key(b->arena, b->dialect, part.text, true)
                    : str_lower(b->arena, part.text);
}

static Callee find_callee(Binder *b, const AstCall *call) {
    Callee callee = {.name = name_part(b, vec_last(&call->name))};
    callee.function = function_find(b->dialect, callee.name);
    if (call->name.len == 1)
        return callee;

    Str first = name_part(b, call->name.items[0]);
    bool is_system = call->name.len == 2 && bind_word_in(first, "pg_catalog main system");
    if (callee.function && binder_has(b, RULE_METHOD_CALLS) && !is_system) {
        callee.receiver_parts = call->name.len - 1;
        return callee;
    }
    Buf name = {b->arena};
    for (size_t i = 0; i < call->name.len; i++) {
        if (i > 0)
            buf_add_char(&name, '.');
        buf_add(&name, name_part(b, call->name.items[i]));
    }
    callee.name = buf_str(&name);
    if (binder_has(b, RULE_SAFE_PREFIX) && str_is(first, "safe"))
        callee.function =
            function_find(b->dialect, str_slice(callee.name, first.len + 1, SIZE_MAX));
    else if (!str_is(first, "pg_catalog"))
        callee.function = function_find(b->dialect, callee.name);
    return callee;
}

static bool is_aggregate(const Callee *callee, const AstCall *call) {
    if (function_has(callee->function, FN_AGGREGATE) && !function_has(callee->function, FN_SCALAR))
        return true;
    if (call->distinct || call->filter || call->order.len || call->within_group.len)
        return true;
    return str_is(callee->name, "grouping") || str_is(callee->name, "grouping_id");
}

bool call_is_aggregate(Binder *b, const AstExpr *expr) {
    Callee callee = find_callee(b, expr->call);
    return is_aggregate(&callee, expr->call);
}

/* ---- Arguments ---- */

/* In `f(t.*)`, a row that found no match may be NULL instead of a row of NULLs. */
static void add_presence(Binder *b, const Scope *scope, const AstExpr *arg, NodeVec *values) {
    const AstNameVec *path = arg->kind == AST_STAR ? &arg->star->qualifier : NULL;
    const Scope *owner;
    const Range *range =
        path && path->len ? name_find_range(b, scope, path->items, path->len, &owner) : NULL;
    if (range && range->optional_in.len && binder_has(b, RULE_WHOLE_ROWS))
        vec_push(b->arena, values,
                 make_modifier(b, STR("if joined"), make_list(b, &range->optional_in)));
}

static void bind_argument(Binder *b, const Scope *scope, const AstExpr *arg, bool names_fields,
                          NodeVec *values) {
    bool is_unpacked = binder_has(b, RULE_COLUMN_PATTERNS) && call_is_named(arg, "unpack") &&
                       arg->args.len == 1 && star_is_expandable(b, arg->args.items[0]);
    if (arg->kind == AST_STAR || is_unpacked) {
        Columns columns = {0};
        star_expand(b, scope, is_unpacked ? arg->args.items[0] : arg, &columns, false);
        make_fields(b, &columns, values);
        add_presence(b, scope, arg, values);
        return;
    }
    const Node *value = expr_bind(b, scope, arg);
    const AstName *name = names_fields ? output_implicit_name(b, arg) : NULL;
    if (name) {
        Column field = {.name = name->text, .key = binder_key(b, *name)};
        value = make_named(b, make_spelling(b, &field), value);
    }
    vec_push(b->arena, values, value);
}

void call_bind_arguments(Binder *b, const Scope *scope, const AstExprVec *args, bool names_fields,
                         NodeVec *values) {
    for (size_t i = 0; i < args->len; i++)
        bind_argument(b, scope, args->items[i], names_fields, values);
}

static bool is_keyword_position(const Callee *callee, size_t position, size_t count) {
    if (!callee->function || position >= sizeof(unsigned) * 8 ||
        !(callee->function->keyword_arguments & 1U << position))
        return false;
    /* With two arguments these take no unit. */
    return position > 0 || count > 2 ||
           !bind_word_in(callee->name, "datediff date_diff dateadd date_add");
}

static bool is_bare_name(const AstExpr *expr) {
    return expr->kind == AST_NAME && expr->path.len == 1;
}

/* An argument that may be a date part or another word. NULL if it is an ordinary one. */
static const Node *bind_keyword(Binder *b, const Scope *scope, const AstExpr *arg) {
    if (call_is_named(arg, "week") && arg->args.len == 1 && is_bare_name(arg->args.items[0])) {
        Str day = str_lower(b->arena, arg->args.items[0]->path.items[0].text);
        if (str_ends_with(day, STR("day")))
            return node_keyword(b->plan, str_format(b->arena, "week(%.*s)", STR_ARG(day)));
    }
    if (!is_bare_name(arg))
        return NULL;
    Str word = arg->path.items[0].text;
    Str part = date_part_find(b->dialect, word);
    if (part.len)
        return node_keyword(b->plan, part);

    const Column *known;
    const Node *column = name_find(b, scope, arg->path.items, 1, true, &known);
    const Node *keyword = node_keyword(b->plan, str_lower(b->arena, word));
    if (!column)
        return keyword;
    return known ? column : NODE(b->plan, EXPR_FIRST_OF, 0, column, keyword);
}

/* A date part in quotes means the same as a bare one, where the function takes both. */
static const Node *bind_quoted_keyword(Binder *b, const AstExpr *arg) {
    bool is_text = arg->kind == AST_WORD || expr_is_string(arg);
    Str part = is_text ? date_part_find(b->dialect, arg->text) : (Str){0};
    return part.len ? node_keyword(b->plan, part) : NULL;
}

/* A function that is not listed may take date parts too, and trunc() takes one or a number. */
static const Node *bind_unlisted_keyword(Binder *b, const Scope *scope, const AstExpr *arg) {
    if (!is_bare_name(arg) || !date_part_find(b->dialect, arg->path.items[0].text).len)
        return NULL;
    const Node *column = name_find(b, scope, arg->path.items, 1, true, NULL);
    return column ? column : node_keyword(b->plan, str_lower(b->arena, arg->path.items[0].text));
}

static void bind_arguments(Binder *b, const Scope *scope, const AstExpr *expr, const Callee *callee,
                           NodeVec *values) {
    const AstExprVec *args = &expr->args;
    if (args->len == 1 && args->items[0]->kind == AST_STAR && str_is(callee->name, "count")) {
        const AstStar *star = args->items[0]->star;
        if (!expr->call->distinct && !args->items[0]->args.len && !star->qualifier.len &&
            !star->exclude.len && !star->ilike) {
            vec_push(b->arena, values,
                     make_node(b, EXPR_MODIFIER, MODIFIER_STAR, (Str){0}, values));
            return;
        }
    }
    static const char *const field_namers =
        "struct struct_pack struct_insert struct_update union_value arrays_zip xmlforest "
        "xmlattributes";
    bool names_fields = bind_word_in(callee->name, field_namers);
    size_t skipped = values->len;
    vec_reserve(b->arena, values, skipped + args->len);
    for (size_t i = 0; i < args->len; i++) {
        const AstExpr *arg = args->items[i];
        const Node *keyword = NULL;
        if (is_keyword_position(callee, skipped + i, skipped + args->len)) {
            keyword = bind_quoted_keyword(b, arg);
            keyword = keyword ? keyword : bind_keyword(b, scope, arg);
        } else if (i == 0 && arg->kind == AST_WORD && str_is(callee->name, "extract")) {
            keyword = bind_quoted_keyword(b, arg);
        } else if (!callee->function || (i == 1 && str_is(callee->name, "trunc"))) {
            keyword = bind_unlisted_keyword(b, scope, arg);
        }
        if (keyword)
            vec_push(b->arena, values, keyword);
        else
            bind_argument(b, scope, arg, names_fields, values);
    }
}

static void add_modifier(Binder *b, Modifier modifier, const NodeVec *values, NodeVec *args) {
    vec_push(b->arena, args, make_node(b, EXPR_MODIFIER, modifier, (Str){0}, values));
}

static void add_order(Binder *b, const Scope *scope, Modifier modifier, const AstOrderVec *order,
                      NodeVec *args) {
    NodeVec keys = {0};
    expr_bind_order(b, scope, order, &keys);
    if (keys.len)
        add_modifier(b, modifier, &keys, args);
}

static void bind_modifiers(Binder *b, const Scope *scope, const AstCall *call, const Callee *callee,
                           NodeVec *args) {
    if (call->distinct)
        add_modifier(b, MODIFIER_DISTINCT, &(NodeVec){0}, args);
    if (call->nulls == AST_IGNORE_NULLS)
        add_modifier(b, MODIFIER_IGNORE_NULLS, &(NodeVec){0}, args);
    add_order(b, scope, MODIFIER_ORDER_BY, &call->order, args);
    add_order(b, scope, MODIFIER_WITHIN_GROUP, &call->within_group, args);
    if (call->nulls == AST_RESPECT_NULLS &&
        !bind_word_in(callee->name, "lag lead first_value last_value nth_value"))
        vec_push(b->arena, args, make_modifier(b, STR("respect nulls"), NULL));
    if (call->limit) {
        const Node *limit = expr_bind(b, scope, call->limit);
        vec_push(b->arena, args, make_modifier(b, STR("limit"), limit));
    }
    if (call->filter) {
        const Node *predicate = expr_bind(b, scope, call->filter);
        add_modifier(b, MODIFIER_FILTER, &(NodeVec){&predicate, 1, 1}, args);
    }
}

/* Turns ('a', x, 'b', y) into named arguments. False, with no change, if it is anything else. */
static bool pair_names(Binder *b, NodeVec *args) {
    for (size_t i = 0; i < args->len; i += 2)
        if (i + 1 == args->len || !node_is(args->items[i], EXPR_LITERAL, LITERAL_STRING))
            return false;
    args->len /= 2;
    for (size_t i = 0; i < args->len; i++)
        args->items[i] = make_named(b, args->items[2 * i]->head.name, args->items[2 * i + 1]);
    return true;
}

static const Node *bind_callee(Binder *b, const Scope *scope, const AstExpr *expr,
                               const Callee *callee) {
    const AstCall *call = expr->call;
    NodeVec args = {0};
    if (callee->receiver_parts) {
        const Node *receiver = name_bind(b, scope, call->name.items, callee->receiver_parts, NULL);
        vec_push(b->arena, &args, receiver);
    }
    bind_arguments(b, scope, expr, callee, &args);
    bind_modifiers(b, scope, call, callee, &args);

    /* `x.f()` may be a macro of the schema x, or one that is applied to the column x. */
    if (!callee->function && call->name.len > 1 && binder_has(b, RULE_METHOD_CALLS)) {
        const Node *receiver =
            name_find(b, scope, call->name.items, call->name.len - 1, true, NULL);
        if (receiver)
            vec_push(b->arena, &args, make_modifier(b, STR("applied to"), receiver));
    }
    /* A draw in a lambda is made again for each element. */
    if (scope->lambda && !function_has(callee->function, FN_STABLE))
        vec_push(b->arena, &args, make_modifier(b, STR("for each"), scope->lambda->parameters));

    bool is_row =
        !call->over &&
        (bind_word_in(callee->name, "row struct struct_pack") ||
         (callee->function && str_is(callee->name, "named_struct") && pair_names(b, &args)));
    NodeHead head = {.kind = EXPR_CALL,
                     .op = is_row ? CALL_ROW : CALL_FUNCTION,
                     .name = callee->name,
                     .function = callee->function};
    const Node *node = node_make(b->plan, head, args.items, args.len);
    if (callee->receiver_parts)
        node = literal_keep_type(b->plan, node, 0);
    return expr_keep_literal_types(b, &expr->args, node, callee->receiver_parts ? 1 : 0);
}

const Node *call_bind_plain(Binder *b, const Scope *scope, const AstExpr *expr) {
    Callee callee = find_callee(b, expr->call);
    return bind_callee(b, scope, expr, &callee);
}

/* ---- Kinds of function ---- */

/* A call that repeats a GROUP BY key is that key, so it shares the key's draw. */
static const Node *draw_once(Binder *b, const Scope *scope, const Node *value, bool *is_key) {
    Select *select = scope->select;
    const Node *draw = NULL;
    if (select && !select->in_keys && !scope->in_aggregate)
        draw = nodemap_get(&select->key_draws, value);
    *is_key = draw != NULL;
    if (!draw)
        draw = make_draw(b, scope, value);
    if (select && select->in_keys && !select->guesses)
        nodemap_put(b->arena, &select->key_draws, value, draw);
    return draw;
}

static const Node *generate(Binder *b, Select *select, const Node *call) {
    if (!select->generator_row)
        select->generator_row = node_new_row(b->plan, (Str){0});
    vec_push(b->arena, &select->generators, call);
    const Node *output = make_output(b, select->generator_row, STR(SHAPE_EACH), &call, 1);
    if (select->in_keys)
        nodemap_put(b->arena, &select->key_draws, call, output);
    return output;
}

const Node *call_wrap_unknown(Binder *b, const Scope *scope, const AstExpr *expr,
                              const Node *value) {
    bool is_key;
    const Node *draw = draw_once(b, scope, value, &is_key);
    if (is_key || !scope->select)
        return draw;
    if (scope->item)
        vec_push(b->arena, &scope->select->unknown_calls, draw);
    bool is_whole_item = scope->item && scope->item->syntax->expr == expr;
    if (scope->sets == SETS_ANY && (is_whole_item || !binder_has(b, RULE_SETS_ONLY_AS_ITEMS)))
        return generate(b, scope->select, draw);
    return draw;
}

/* The innermost query whose columns were read since `start`, if it can aggregate them. */
static const Scope *aggregating_scope(const Binder *b, const Scope *scope, size_t start) {
    for (const Scope *level = scope; level && binder_has(b, RULE_OUTER_AGGREGATES);
         level = level->outer)
        if (level->select && level->select->last_read > start)
            return level->allows_aggregates ? level : scope;
    return scope;
}

static const Node *bind_aggregate(Binder *b, const Scope *scope, const AstExpr *expr,
                                  const Callee *callee) {
    Scope inner = *scope;
    inner.in_aggregate = true;
    inner.allows_aggregates = inner.allows_windows = false;
    inner.sets = SETS_NONE;
    if (scope->select && scope->select->ungrouped)
        inner.rows = scope->select->ungrouped;
    size_t start = b->reads;
    const Node *call = bind_callee(b, &inner, expr, callee);
    if (scope->pivot_inputs)
        return call;

    const Scope *owner = aggregating_scope(b, scope, start);
    if (!owner->select || !owner->allows_aggregates) {
        binder_problem(b, expr->at, "the aggregate %.*s() cannot be used here",
                       STR_ARG(callee->name))
            ->diag.hint = STR("Filter on it with HAVING, or compute it in a CTE first.");
        return make_error(b, callee->name);
    }
    Select *select = owner->select;
    if (!select->group)
        select->group = NODE(b->plan, REL_GROUP, GROUP_WHOLE, select->ungrouped,
                             node_list(b->plan, NULL, 0), node_new_row(b->plan, (Str){0}));
    select->aggregates = true;
    const Node *aggregate = NODE(b->plan, EXPR_AGGREGATE, 0, call, select->group);
    bool is_stable =
        function_has(callee->function, FN_STABLE) || str_starts_with(callee->name, STR("grouping"));
    return is_stable ? aggregate : make_draw(b, owner, aggregate);
}

static const Node *bind_scalar(Binder *b, const Scope *scope, const AstExpr *expr,
                               const Callee *callee) {
    if (!callee->function) {
        Scope inner = *scope;
        inner.in_unknown_call = true;
        const Node *call = bind_callee(b, &inner, expr, callee);
        return node_is(call, EXPR_CALL, CALL_ROW) ? call : call_wrap_unknown(b, scope, expr, call);
    }
    const Node *call;
    if (scope->sets == SETS_ANY && str_is(callee->name, "coalesce") &&
        !binder_has(b, RULE_CONDITIONAL_SETS)) {
        Scope inner = *scope;
        inner.sets = SETS_KNOWN;
        call = bind_callee(b, &inner, expr, callee);
    } else {
        call = bind_callee(b, scope, expr, callee);
    }

    bool is_key = false;
    if (!function_has(callee->function, FN_STABLE))
        call = draw_once(b, scope, call, &is_key);
    if (is_key || !function_has(callee->function, FN_SET) || !scope->select)
        return call;
    const Node *key = scope->select->in_keys ? NULL : nodemap_get(&scope->select->key_draws, call);
    if (key)
        return key;
    if (scope->sets != SETS_NONE)
        return generate(b, scope->select, call);
    /* The item is bound again with the select list. */
    scope->select->aliases_withheld +=
        scope->select->guesses > 0 || scope->select->stage.sets == SETS_NONE;
    return call;
}

const Node *call_bind(Binder *b, const Scope *scope, const AstExpr *expr) {
    const AstCall *call = expr->call;
    if (call->over)
        return window_bind(b, scope, expr);
    AstNameVec path = {0};
    if (binder_has(b, RULE_IDENTIFIER_CALLS) && call_is_named(expr, "identifier") &&
        expr->args.len == 1 && expr_is_string(expr->args.items[0]) &&
        parser_read_table_name(b->arena, b->dialect, expr->args.items[0]->text, &path)) {
        for (size_t i = 0; i < path.len; i++)
            path.items[i].at = expr->at;
        return name_bind(b, scope, path.items, path.len, NULL);
    }
    if (call->bare && scope->from && binder_has(b, RULE_HIDDEN_BARE_CALLS) &&
        columns_find(&scope->from->columns, binder_key(b, call->name.items[0]), NULL))
        return name_bind(b, scope, call->name.items, 1, NULL);
    if (binder_has(b, RULE_COLUMN_PATTERNS) && call_is_named(expr, "columns")) {
        if (scope->item && scope->item->each)
            return scope->item->each;
        Columns columns = {0};
        star_expand(b, scope, expr, &columns, false);
        return make_row(b, STR("each of"), &columns);
    }
    Callee callee = find_callee(b, call);
    return is_aggregate(&callee, call) ? bind_aggregate(b, scope, expr, &callee)
                                       : bind_scalar(b, scope, expr, &callee);
}
