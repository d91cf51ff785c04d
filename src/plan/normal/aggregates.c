/* The spellings of one aggregate: FILTER or CASE, count(1) or count(*), a needless DISTINCT. */
#include "plan/normal/rules.h"

/* An aggregate of one argument, with nothing but these modifiers. */
typedef struct {
    Str name;
    const Node *argument; /* a value, or the star */
    bool distinct;
    const Node *filter;
} PlainAggregate;

static bool read_plain_aggregate(Norm *n, const Node *call, PlainAggregate *aggregate) {
    *aggregate = (PlainAggregate){.name = call->head.name, .filter = n->yes};
    for (size_t i = 0; i < call->count; i++) {
        const Node *arg = call->args[i];
        bool is_argument = node_kind(arg) != EXPR_MODIFIER || arg->head.op == MODIFIER_STAR;
        if (is_argument && !aggregate->argument)
            aggregate->argument = arg;
        else if (node_is(arg, EXPR_MODIFIER, MODIFIER_DISTINCT))
            aggregate->distinct = true;
        else if (node_is(arg, EXPR_MODIFIER, MODIFIER_FILTER))
            aggregate->filter = norm_as_predicate(n, arg->args[0]);
        else
            return false;
    }
    if (!aggregate->argument && call_is(call, "count") && dialect_in(n->dialect, IN_DUCKDB))
        aggregate->argument = n->yes;
    return aggregate->argument != NULL;
}

static const Node *bare_modifier(Norm *n, Modifier modifier) {
    return node_make(n->plan, (NodeHead){.kind = EXPR_MODIFIER, .op = modifier}, NULL, 0);
}

static void add_filter(Norm *n, PlainAggregate *aggregate, const Node *predicate) {
    aggregate->filter = norm_as_predicate(n, logic_pair(n, EXPR_AND, aggregate->filter, predicate));
}

/* f(CASE WHEN p THEN x END) => f(x) FILTER (WHERE p), if f ignores NULLs. With ELSE 0 they differ
 * when no row passes. */
static void case_to_filter(Norm *n, PlainAggregate *aggregate) {
    const Node *arg = aggregate->argument;
    if (node_kind(arg) == EXPR_CASE && arg->count == 3 && arg->args[2] == n->null) {
        add_filter(n, aggregate, arg->args[0]);
        aggregate->argument = arg->args[1];
    }
}

/* f(x) FILTER (WHERE x IS NOT NULL) => f(x), if f ignores NULLs. So too for count(*). */
static void drop_null_filter(Norm *n, PlainAggregate *aggregate) {
    const Node *filter = aggregate->filter;
    if (node_kind(filter) != EXPR_NOT || !node_is(filter->args[0], EXPR_IS, LITERAL_NULL))
        return;
    const Node *value = filter->args[0]->args[0];
    bool counts_rows = node_kind(aggregate->argument) == EXPR_MODIFIER;
    if ((counts_rows || aggregate->argument == value) && expr_is_plain(n, value)) {
        aggregate->argument = value;
        aggregate->filter = n->yes;
    }
}

/* Elsewhere count_if gives NULL for no rows, or another type. */
static bool counts_true_values(const Norm *n, const Node *call) {
    return (call_is(call, "countif") || call_is(call, "count_if")) &&
           dialect_in(n->dialect, IN_BIGQUERY | IN_TRINO | IN_DATABRICKS);
}

const Node *simplify_aggregate_call(Norm *n, const Node *call) {
    const Function *function = call->head.function;
    PlainAggregate aggregate;
    if (!function_has(function, FN_AGGREGATE) || !read_plain_aggregate(n, call, &aggregate))
        return call;

    if (function_has(function, FN_DUPLICATE_FREE))
        aggregate.distinct = false;
    if (function_has(function, FN_SKIPS_NULLS))
        case_to_filter(n, &aggregate);
    if (counts_true_values(n, call) && !aggregate.distinct) {
        add_filter(n, &aggregate, aggregate.argument);
        aggregate.name = STR("count");
        aggregate.argument = n->yes;
    }
    if (str_is(aggregate.name, "count") && !aggregate.distinct &&
        literal_is_non_null(aggregate.argument))
        aggregate.argument = bare_modifier(n, MODIFIER_STAR);
    if (function_has(function, FN_SKIPS_NULLS))
        drop_null_filter(n, &aggregate);

    const Node *args[3] = {aggregate.argument};
    size_t count = 1;
    if (aggregate.distinct)
        args[count++] = bare_modifier(n, MODIFIER_DISTINCT);
    if (aggregate.filter != n->yes)
        args[count++] = NODE(n->plan, EXPR_MODIFIER, MODIFIER_FILTER, aggregate.filter);
    return node_call(n->plan, CALL_FUNCTION, aggregate.name, args, count);
}
