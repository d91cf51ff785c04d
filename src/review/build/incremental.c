/* incremental.c - apply new rows to a table by one of dbt's strategies.
 *
 * The aliases are dbt's, since a project's predicates use them. */
#include "review/build/task.h"

#define DEST "DBT_INTERNAL_DEST"
#define SOURCE "DBT_INTERNAL_SOURCE"

typedef struct {
    Task *task;
    Str source;              /* the table of new rows */
    StoredColumnVec written; /* the columns to write */
    Str columns;             /* the same, as a list in SQL */
    StrVec keys, predicates;
    bool has_key_list; /* dbt treats a list of one key otherwise than the key alone */
} Increment;

Str incremental_strategy(const Platform *platform, const Resource *resource) {
    Str strategy = data_text(data_get(resource->config, "incremental_strategy"));
    const Data *key = data_get(resource->config, "unique_key");
    if (strategy.len > 0 && !str_is(strategy, "default"))
        return strategy;
    return str_from(data_len(key) > 0 || data_text(key).len > 0 ? platform->strategies.keyed
                                                                : platform->strategies.keyless);
}

static bool run(const Increment *increment, const char *pattern, Str more) {
    Task *task = increment->task;
    return RUN(task, pattern, {"name", task->name}, {"source", increment->source},
               {"columns", increment->columns}, {"more", more},
               {"keys", task_each(task, &increment->keys, "{item}", ", ")},
               {"predicates", task_each(task, &increment->predicates, " and {item}\n", "")});
}

static bool append(const Increment *increment) {
    return run(increment, "insert into {name} ({columns}) select {columns} from {source}",
               (Str){0});
}

static bool delete_and_insert(const Increment *increment) {
    Task *task = increment->task;
    const char *pattern = "delete from {name} as " DEST " where ({keys}) in "
                          "(select distinct {keys} from {source} as " SOURCE "){predicates}";
    if (dialect_in(task->dialect, IN_DUCKDB) && increment->has_key_list)
        pattern = "delete from {name} as DBT_INCREMENTAL_TARGET using {source} as incoming "
                  "where ({more}{predicates})";
    else if (dialect_in(task->dialect, IN_DUCKDB))
        pattern =
            "delete from {name} where ({keys}) in (select ({keys}) from {source}){predicates}";
    Str matches = task_each(task, &increment->keys,
                            "incoming.{item} = DBT_INCREMENTAL_TARGET.{item}", " and ");
    return (increment->keys.len == 0 || run(increment, pattern, matches)) && append(increment);
}

/* ---- MERGE ---- */

static bool lists_nocase(const StrVec *names, Str name) {
    for (size_t i = 0; i < names->len; i++)
        if (str_eq_nocase(names->items[i], name))
            return true;
    return false;
}

/* Empty where DuckDB is left to match the columns by name. */
static Str assignments(const Increment *increment) {
    Task *task = increment->task;
    StrVec chosen = task_settings(task, "merge_update_columns");
    StrVec excluded = task_settings(task, "merge_exclude_columns");
    bool is_duckdb = dialect_in(task->dialect, IN_DUCKDB);
    const Data *formulas =
        is_duckdb ? data_get(task->config, "merge_update_set_expressions") : NULL;
    if (is_duckdb && chosen.len + excluded.len + data_len(formulas) == 0)
        return (Str){0};
    StrVec all = {0};
    for (size_t i = 0; i < data_len(formulas); i++)
        vec_push(task->arena, &all,
                 FILL(task->arena, "{column} = {formula}", {"column", data_key_at(formulas, i)},
                      {"formula", data_text(formulas->items[i])}));
    size_t count = chosen.len > 0 ? chosen.len : increment->written.len;
    for (size_t i = 0; i < count; i++) {
        Str name = chosen.len > 0 ? chosen.items[i] : increment->written.items[i].name;
        if (!lists_nocase(&excluded, name) && !data_find(formulas, name))
            vec_push(task->arena, &all,
                     FILL(task->arena, "{column} = " SOURCE ".{column}",
                          {"column", chosen.len > 0 ? name : task_quote(task, name)}));
    }
    return task_each(task, &all, "{item}", ", ");
}

static void add_when(Buf *sql, Task *task, const char *when, const char *condition_key) {
    Str condition =
        dialect_in(task->dialect, IN_DUCKDB) ? task_setting(task, condition_key) : STR("");
    buf_printf(sql, "\nwhen %s%s%.*s\nthen ", when, condition.len > 0 ? " and " : "",
               STR_ARG(condition));
}

static bool merge(const Increment *increment) {
    Task *task = increment->task;
    bool is_duckdb = dialect_in(task->dialect, IN_DUCKDB);
    if (data_len(data_get(task->config, "merge_update_columns")) > 0 &&
        data_len(data_get(task->config, "merge_exclude_columns")) > 0)
        return task_fail(task, "it sets both merge_update_columns and merge_exclude_columns");
    bool nulls_match = !is_duckdb && !increment->has_key_list &&
                       dbt_live_flag(task->project, "enable_truthy_nulls_equals_macro");
    Buf sql = {task->arena};
    buf_add(&sql, task_each(task, &increment->keys,
                            nulls_match ? "(" SOURCE ".{item} is not distinct from " DEST ".{item})"
                                        : SOURCE ".{item} = " DEST ".{item}",
                            " and "));
    buf_add_c(&sql, increment->keys.len == 0 ? "false" : "");
    buf_add(&sql, task_each(task, &increment->predicates, " and ({item}\n)", ""));
    if (increment->keys.len > 0) {
        Str changes = assignments(increment);
        add_when(&sql, task, "matched", "merge_update_condition");
        buf_printf(&sql, "update %s%.*s", changes.len > 0 ? "set " : "by name", STR_ARG(changes));
    }
    add_when(&sql, task, "not matched", "merge_insert_condition");
    buf_add(&sql, FILL(task->arena,
                       is_duckdb ? "insert by name" : "insert ({columns}) values ({columns})",
                       {"columns", increment->columns}));
    return run(increment, "merge into {name} as " DEST " using {source} as " SOURCE " on {more}",
               buf_str(&sql));
}

/* ---- One batch of a microbatch model ---- */

static bool replace_batch(const Increment *increment) {
    Task *task = increment->task;
    bool is_merged = dialect_in(task->dialect, IN_POSTGRES);
    if (is_merged != (increment->keys.len > 0))
        return task_fail(task, "on %s a microbatch model %s unique_key", task->platform->title,
                         is_merged ? "needs a" : "cannot have a");
    if (is_merged)
        return merge(increment);
    Str window = FILL(task->arena, "{time} >= '{start}' and {time} < '{end}'",
                      {"time", task_setting(task, "event_time")}, {"start", task->live.batch_start},
                      {"end", task->live.batch_end});
    Str predicates = task_each(task, &increment->predicates, " and ({item}\n)", "");
    return run(increment, "delete from {name} where {more}",
               str_concat(task->arena, window, predicates)) &&
           run(increment,
               "insert into {name} ({columns}) select {columns} from {source} where {more}",
               window);
}

bool incremental_apply(Task *task, Str query) {
    Increment increment = {task, .keys = task_settings(task, "unique_key"),
                           .predicates = task_settings(task, "predicates"),
                           .has_key_list =
                               data_is(data_get(task->config, "unique_key"), DATA_LIST)};
    if (increment.predicates.len == 0)
        increment.predicates = task_settings(task, "incremental_predicates");
    StoredColumnVec incoming;
    if (!contract_check_columns(task, query) ||
        !task_work_table(task, "increment", query, &increment.source, &incoming) ||
        (!contract_is_enforced(task) && !reshape_widen(task, &incoming)) ||
        !reshape_for_increment(task, &incoming, &increment.written))
        return false;
    StrVec names = task_quoted_names(task, &increment.written);
    increment.columns = task_each(task, &names, "{item}", ", ");

    Str strategy = incremental_strategy(task->platform, task->resource);
    if (str_is(strategy, "microbatch"))
        return replace_batch(&increment);
    if (str_is(strategy, "merge"))
        return merge(&increment);
    return str_is(strategy, "append") ? append(&increment) : delete_and_insert(&increment);
}
