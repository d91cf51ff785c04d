/* model.c - a dbt model, whichever way it is materialized. */
#include "review/build/task.h"

/* They change no row, but one that is unique or names a lost column fails the build. */
static bool create_indexes(Task *task) {
    const Data *indexes = data_get(task->config, "indexes");
    for (size_t i = 0; task->platform->enforces_constraints && i < data_len(indexes); i++) {
        const Data *index = indexes->items[i];
        StrVec columns = data_texts(task->arena, data_get(index, "columns"));
        Str method = data_text(data_get(index, "type"));
        Str name = str_format(task->arena, "_downwind_index_%zu_%zu%s", task->resource->index, i,
                              task->site->pass->suffix ? task->site->pass->suffix : "");
        if (!RUN(task, "create {unique}index {index} on {name} {using}{method} ({columns})",
                 {"unique",
                  data_bool_or(data_get(index, "unique"), false) ? STR("unique ") : STR("")},
                 {"index", task_quote(task, name)}, {"name", task->name},
                 {"using", method.len > 0 ? STR("using ") : method}, {"method", method},
                 {"columns", task_each(task, &columns, "{item}", ", ")}))
            return false;
    }
    return true;
}

static bool create(Task *task, Str kind, Str query) {
    return RUN(task, "create {kind} {name} as (\n{query}\n)", {"kind", kind}, {"name", task->name},
               {"query", query});
}

bool model_create_table(Task *task, Str query) {
    if (!contract_is_enforced(task))
        return create(task, STR("table"), query) && create_indexes(task);
    return contract_check_columns(task, query) && contract_build(task, query) &&
           create_indexes(task);
}

static bool build_incremental(Task *task) {
    Str query;
    if (!start_from_deployed(task))
        return false;
    task->live.is_incremental = task->node->start != START_FULL;
    if (str_is(incremental_strategy(task->platform, task->resource), "microbatch"))
        return microbatch_build(task);
    return template_render_sql(task, task->resource, &query, NULL) && hooks_run_before(task) &&
           (task->live.is_incremental ? incremental_apply(task, query)
                                      : model_create_table(task, query)) &&
           contract_check_foreign_keys(task) && hooks_run_after(task);
}

bool model_build(Task *task) {
    Str materialization = task->resource->materialization, query;
    if (str_is(materialization, "incremental"))
        return build_incremental(task);
    task->reads_own_past = true;
    bool is_rendered = template_render_sql(task, task->resource, &query, NULL);
    task->reads_own_past = false;
    if (!is_rendered || !hooks_run_before(task))
        return false;
    bool is_built;
    if (str_is(materialization, "table"))
        is_built = model_create_table(task, query) && contract_check_foreign_keys(task);
    else if (str_is(materialization, "view"))
        is_built = contract_check_columns(task, query) && create(task, STR("view"), query);
    else
        is_built = create(task, STR("materialized view"), query) && create_indexes(task);
    return is_built && hooks_run_after(task);
}
