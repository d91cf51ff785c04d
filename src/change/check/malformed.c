#include "change/check/malformed.h"

#include "change/settings.h"
#include "sql/token.h"

/* These adapters put a model's SQL in parentheses, for a view too. */
static bool has_stray_semicolon(const Binding *binding, const BoundVariant *bound) {
    const Dialect *dialect = binding->project->dialect;
    Str sql = bound->variant->sql;
    if (!dialect_in(dialect, IN_POSTGRES | IN_REDSHIFT | IN_DUCKDB | IN_SNOWFLAKE) ||
        settings_is_custom(binding->resource) || str_find_char(sql, ';') == STR_NOT_FOUND)
        return false;
    TokenVec tokens = token_scan(plan_arena(bound->query->plan), dialect, sql);
    return tokens.len > 1 && str_is(token_source(sql, &tokens.items[tokens.len - 2]), ";");
}

typedef struct {
    const Query *query;
    const Resource *model;
    const Node *column;
} Search;

static bool reads_model(const Search *search, const Node *row) {
    const Table *table = query_table_of(search->query, row);
    return table && table->owner == search->model;
}

static WalkStep stop_at_borrowed(void *context, const Node *node) {
    Search *search = context;
    if (node_kind(node) != EXPR_AGGREGATE || node->args[ARG_VALUE]->count != 1)
        return WALK_INTO;
    const Node *value = node->args[ARG_VALUE]->args[0];
    const Node *rows = node->args[ARG_SEEN]->args[ARG_INPUT];
    while (node_kind(rows) == REL_FILTER)
        rows = rows->args[ARG_INPUT];
    if (node_kind(rows) != REL_READ || !reads_model(search, rows->args[0]) ||
        node_kind(value) != EXPR_COLUMN || reads_model(search, value->args[0]))
        return WALK_INTO;
    search->column = value;
    return WALK_STOP;
}

/* In `(select max(x) from {{ this }})`, where the model has no x, that name means the outer
 * query's column. Returns that column, or NULL. */
static const Node *find_borrowed(const Query *query, const Resource *model) {
    Search search = {query, model};
    node_walk(query->plan, query->rows, &(NodeMap){0}, stop_at_borrowed, &search);
    return search.column;
}

Str malformed_describe(Arena *out, const Binding *binding) {
    if (!binding || binding->resource->kind != RESOURCE_MODEL ||
        project_has_statements(binding->project, binding->resource) ||
        diag_failed(&binding->rendering->approximate))
        return (Str){0};
    for (size_t i = 0; i < binding->variants.len; i++) {
        const BoundVariant *bound = &binding->variants.items[i];
        /* The others rest on guesses, and may never run. */
        bool does_run = i == 0 || str_is(bound->variant->label, "incremental");
        if (!does_run || !bound->query)
            continue;
        if (has_stray_semicolon(binding, bound))
            return STR("its SQL ends in a semicolon, which dbt puts inside parentheses");
        const Node *column = i > 0 ? find_borrowed(bound->query, binding->resource) : NULL;
        if (column)
            return str_format(out,
                              "its incremental branch reads %.*s from its own table, but it has no "
                              "such column, so a full build passes and the next run does not",
                              STR_ARG(column->head.name));
    }
    return (Str){0};
}
