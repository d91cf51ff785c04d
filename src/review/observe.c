#include "review/observe.h"

#include "review/keys.h"
#include "review/rules.h"

bool observe_had_relation(const Review *review, const ReviewNode *node) {
    return node->base && !build_is_ephemeral(node->base) &&
           !build_is_temporary(review->diff->base, node->base);
}

RelationName observe_deployed_name(const Review *review, const ReviewNode *node) {
    if (!observe_had_relation(review, node))
        return build_deployed_name(review->arena, review->diff->head, node->resource);
    return build_deployed_name(review->arena, review->diff->base, node->base);
}

static ComparedColumn *snapshot_column(const Review *review, const ReviewNode *node, DataDiff *data,
                                       const char *usual) {
    const Data *renamed = data_get(node->resource->config, "snapshot_meta_column_names");
    Str name = data_text(data_get(renamed, usual));
    ComparedColumn *column = compare_find_column(review->arena, review->diff->head->dialect, data,
                                                 name.len > 0 ? name : str_from(usual));
    return column && compare_has_both(column) ? column : NULL;
}

static Str dating_column(const Resource *snapshot) {
    return snapshot ? data_text(data_get(snapshot->config, "updated_at")) : (Str){0};
}

/* A run never rewrites a snapshot's history, so its current rows show all that a branch does. */
static Str narrow_to_current_rows(const Review *review, const ReviewNode *node, DataDiff *data) {
    static const char *const bookkeeping[] = {"dbt_scd_id", "dbt_updated_at", "dbt_valid_from",
                                              "dbt_valid_to"};
    const ComparedColumn *end = snapshot_column(review, node, data, "dbt_valid_to");
    if (!end)
        return (Str){0};
    /* Another `updated_at` shows in no other column. */
    const ComparedColumn *redated =
        node->base && !str_eq(dating_column(node->base), dating_column(node->resource))
            ? snapshot_column(review, node, data, "dbt_updated_at")
            : NULL;
    for (size_t i = 0; i < COUNTOF(bookkeeping); i++) {
        ComparedColumn *column = snapshot_column(review, node, data, bookkeeping[i]);
        if (column && column != redated)
            column->set_aside = STR("a snapshot's own record; only its current rows are compared");
    }
    Str name = quote_name(review->arena, review->diff->head->dialect, end->name);
    Str open_end = data_text(data_get(node->resource->config, "dbt_valid_to_current"));
    if (open_end.len == 0)
        return str_format(review->arena, "%.*s is null", STR_ARG(name));
    return str_format(review->arena, "(%.*s is null or %.*s = %.*s)", STR_ARG(name), STR_ARG(name),
                      STR_ARG(open_end));
}

static RelationName new_work_table(Observer *observer) {
    Str name = str_format(observer->review->arena, "_downwind_diff_%zu", ++observer->work_tables);
    return (RelationName){observer->scratch->database, observer->scratch->schema, name};
}

static const DataDiff *compare_relations(Observer *observer, ReviewNode *node, RelationName built,
                                         RelationName other, Diag *error) {
    Review *review = observer->review;
    Arena *arena = review->arena;
    const Scratch *scratch = observer->scratch;
    DataDiff *data = NEW(arena, DataDiff);
    connection_set_subject(scratch->connection, str_concat(arena, STR("comparison of "), node->id));
    if (!compare_columns(arena, scratch->connection, built, other, data, error))
        return NULL;

    CompareOptions options = {
        .work = new_work_table(observer),
        .keys = keys_of(review, node),
        .max_rows = review->settings.max_rows,
        .cursor = keys_cursor_of(node),
        .window_hours = review->settings.window_hours,
    };
    rules_apply(review, &node->rules, data);
    if (node->resource->kind == RESOURCE_SNAPSHOT)
        options.filter = narrow_to_current_rows(review, node, data);
    variation_set_aside(&observer->variations, node, data);
    return compare_rows(arena, scratch->connection, &options, data, error) ? data : NULL;
}

/* A view is evaluated anew by each statement, so a copy of it is its second build. Any other model
 * is built again only if that does no more than fill a table. */
static bool build_once_more(Observer *observer, const ReviewNode *node, RelationName *again) {
    Review *review = observer->review;
    Connection *connection = observer->scratch->connection;
    const Dialect *dialect = connection_dialect(connection);
    if (str_is(node->resource->materialization, "view")) {
        *again = new_work_table(observer);
        Str sql = FILL(review->arena, "create table {copy} as select * from {view}",
                       {"copy", quote_relation(review->arena, dialect, *again)},
                       {"view", quote_relation(review->arena, dialect, node->build->relation)});
        return connection_execute(review->arena, connection, sql, &(Diag){0});
    }
    if (node->resource->kind != RESOURCE_MODEL || node->hooks.len > 0 ||
        node->build->start != START_FULL)
        return false;
    BuildPass pass = {review->diff->head, .under = observer->built, .suffix = "__again",
                      .in_full = "it is built twice", .concurrency = 1};
    vec_push(review->arena, &pass.resources, node->resource);
    const BuildNode *result =
        build_find(build_run(review->arena, observer->scratch, &pass), node->id);
    *again = result->relation;
    return result->status == BUILD_DONE;
}

const DataDiff *observe_node(Observer *observer, ReviewNode *node, const BuildNode *build,
                             Diag *error) {
    RelationName deployed = observe_deployed_name(observer->review, node);
    const DataDiff *data = compare_relations(observer, node, build->relation, deployed, error);
    RelationName again;
    /* Before a difference is called drift, see whether the model agrees with itself. */
    if (!data || build != node->build || !variation_is_suspected(observer->review, node, data) ||
        !build_once_more(observer, node, &again))
        return data;
    const DataDiff *twice = compare_relations(observer, node, build->relation, again, &(Diag){0});
    if (!twice || !variation_learn(&observer->variations, node, twice))
        return data;
    return compare_relations(observer, node, build->relation, deployed, error);
}
