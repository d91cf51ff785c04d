/* snapshot.c - one more run of a snapshot: close the versions that ended, and open the new ones.
 *
 * In the SQL, `fresh` is what the query gives now and `live` is the versions that are open. */
#include "project/dbt/python_repr.h"
#include "review/build/task.h"

typedef struct {
    Task *task;
    StrVec keys;
    bool has_key_list, closes_deleted, records_deleted;
    Str id, updated_at, valid_from, valid_to, is_deleted; /* the names of dbt's columns */
    Str now, changed_at, new_id, open_end;                /* expressions */

    Str fresh, live; /* as they stand after FROM */
    Str same_key, is_changed, is_open;
} Snapshot;

static Str fill(const Snapshot *snapshot, const char *pattern, Str one, Str other) {
    return FILL(
        snapshot->task->arena, pattern, {"name", snapshot->task->name}, {"id", snapshot->id},
        {"updated_at", snapshot->updated_at}, {"valid_from", snapshot->valid_from},
        {"valid_to", snapshot->valid_to}, {"is_deleted", snapshot->is_deleted},
        {"now", snapshot->now}, {"changed_at", snapshot->changed_at}, {"new_id", snapshot->new_id},
        {"open_end", snapshot->open_end}, {"fresh", snapshot->fresh}, {"live", snapshot->live},
        {"same_key", snapshot->same_key}, {"is_changed", snapshot->is_changed},
        {"is_open", snapshot->is_open}, {"one", one}, {"other", other});
}

static Str sql(const Snapshot *snapshot, const char *pattern) {
    return fill(snapshot, pattern, (Str){0}, (Str){0});
}

/* ---- Settings ---- */

static Str meta_column(const Task *task, const char *usual) {
    Str chosen = data_text(data_get(data_get(task->config, "snapshot_meta_column_names"), usual));
    return chosen.len > 0 ? chosen : str_from(usual);
}

/* By dbt's macro, which a project may have replaced. */
static bool hash_of(Task *task, StrVec parts, Str last, Str *hash) {
    Buf call = {task->arena};
    buf_add_c(&call, "{{ snapshot_hash_arguments([");
    for (size_t i = 0; i <= parts.len; i++) {
        python_write_string_repr(&call, i < parts.len ? parts.items[i] : last);
        buf_add_char(&call, ',');
    }
    buf_add_c(&call, "]) }}");
    return template_render_text(task, buf_str(&call), hash);
}

static bool read_settings(Task *task, Snapshot *snapshot) {
    Str deletes = data_text(data_get(task->config, "hard_deletes"));
    *snapshot = (Snapshot){
        task,
        task_settings(task, "unique_key"),
        .has_key_list = data_is(data_get(task->config, "unique_key"), DATA_LIST),
        .records_deleted = str_is(deletes, "new_record"),
        .closes_deleted = str_is(deletes, "new_record") || str_is(deletes, "invalidate") ||
                          data_bool_or(data_get(task->config, "invalidate_hard_deletes"), false),
        .id = meta_column(task, "dbt_scd_id"),
        .updated_at = meta_column(task, "dbt_updated_at"),
        .valid_from = meta_column(task, "dbt_valid_from"),
        .valid_to = meta_column(task, "dbt_valid_to"),
        .is_deleted = meta_column(task, "dbt_is_deleted"),
        .changed_at = task_setting(task, "updated_at"),
    };
    bool by_time = str_is(data_text(data_get(task->config, "strategy")), "timestamp");
    if (snapshot->keys.len == 0 ||
        (by_time ? snapshot->changed_at.len : task_settings(task, "check_cols").len) == 0)
        return task_fail(task, "a snapshot needs a unique_key and %s",
                         by_time ? "updated_at" : "check_cols");
    if (!template_render_text(task, STR("{{ snapshot_get_time() }}"), &snapshot->now))
        return false;
    if (snapshot->changed_at.len == 0)
        snapshot->changed_at = snapshot->now;
    Str marker = task_setting(task, "dbt_valid_to_current");
    /* The NULL takes its type from the time. */
    snapshot->open_end = fill(snapshot, "coalesce(nullif({changed_at}, {changed_at}), {one})",
                              marker.len > 0 ? marker : STR("null"), (Str){0});
    snapshot->is_open =
        fill(snapshot,
             marker.len > 0 ? "({valid_to} is null or {valid_to} = {one})" : "{valid_to} is null",
             marker, (Str){0});
    return hash_of(task, snapshot->keys, snapshot->changed_at, &snapshot->new_id);
}

/* The query's rows as new versions, with `more` columns after dbt's. */
static Str versions_of(const Snapshot *snapshot, Str query, Str more) {
    if (snapshot->records_deleted)
        more = fill(snapshot, ", 'False' as {is_deleted}{one}", more, (Str){0});
    return fill(snapshot,
                "select *, {new_id} as {id}, {changed_at} as {updated_at}, "
                "{changed_at} as {valid_from}, {open_end} as {valid_to}{other} "
                "from (\n{one}\n) source_rows",
                query, more);
}

/* ---- Which rows have changed ---- */

/* Keys may be expressions, so each side gets them as columns. Returns those select items. */
static Str name_keys(Snapshot *snapshot) {
    Task *task = snapshot->task;
    bool nulls_match =
        snapshot->has_key_list && dbt_live_flag(task->project, "enable_truthy_nulls_equals_macro");
    Buf items = {task->arena};
    StrVec names = {0};
    for (size_t i = 0; i < snapshot->keys.len; i++) {
        vec_push(task->arena, &names, str_format(task->arena, "downwind_key_%zu", i));
        buf_printf(&items, ", %.*s as %.*s", STR_ARG(snapshot->keys.items[i]),
                   STR_ARG(vec_last(&names)));
    }
    snapshot->same_key = task_each(task, &names,
                                   nulls_match ? "(live.{item} is not distinct from fresh.{item})"
                                               : "live.{item} = fresh.{item}",
                                   " and ");
    return buf_str(&items);
}

static bool find_changes(Snapshot *snapshot, Str query, const StoredColumnVec *existing) {
    Task *task = snapshot->task;
    if (str_is(data_text(data_get(task->config, "strategy")), "timestamp")) {
        snapshot->is_changed = sql(snapshot, "live.{valid_from} < fresh.{updated_at}");
        return true;
    }
    StrVec checked = task_settings(task, "check_cols");
    bool checks_all = str_is(data_text(data_get(task->config, "check_cols")), "all");
    Str table, items = checks_all ? STR("*") : task_each(task, &checked, "{item}", ", ");
    StoredColumnVec columns;
    if (!task_work_table(
            task, "checked",
            fill(snapshot, "select {one} from (\n{other}\n) no_rows limit 0", items, query), &table,
            &columns))
        return false;
    checked = task_quoted_names(task, &columns);
    snapshot->is_changed =
        task_each(task, &checked, "(live.{item} is distinct from fresh.{item})", " or ");
    for (size_t i = 0; i < columns.len; i++)
        if (!task_find_column(existing, columns.items[i].name))
            snapshot->is_changed = STR("true");
    return true;
}

/* ---- Applying them ---- */

#define DELETED                                                                                    \
    "from {live} live left join {fresh} fresh on {same_key} where fresh.downwind_key_0 is null"

/* For each deleted row, its last version once more, marked. */
static bool add_tombstones(const Snapshot *snapshot, const StoredColumnVec *own) {
    Task *task = snapshot->task;
    StrVec names = task_quoted_names(task, own);
    Str id, old_id = sql(snapshot, "live.{id}");
    if (!hash_of(task, (StrVec){&old_id, 1, 1}, snapshot->now, &id))
        return false;
    Str values = str_format(task->arena, "%.*s, %.*s",
                            STR_ARG(task_each(task, &names, "live.{item}", ", ")), STR_ARG(id));
    return task_run(task,
                    fill(snapshot,
                         "insert into {name} ({one}, {id}, {updated_at}, {valid_from}, "
                         "{valid_to}, {is_deleted}) select {other}, {now}, {now}, "
                         "live.{valid_to}, 'True' " DELETED " and not (live.{is_deleted} = 'True')",
                         task_each(task, &names, "{item}", ", "), values));
}

static bool close_versions(const Snapshot *snapshot) {
    Task *task = snapshot->task;
    Str ended =
        sql(snapshot, "select live.{id} as downwind_id, fresh.{updated_at} as downwind_end "
                      "from {live} live join {fresh} fresh on {same_key} where {is_changed}");
    if (snapshot->closes_deleted)
        ended = fill(snapshot, "{one}\nunion all select live.{id}, {now} " DELETED "{other}", ended,
                     sql(snapshot,
                         snapshot->records_deleted ? " and not (live.{is_deleted} = 'True')" : ""));
    return task_run(task,
                    fill(snapshot,
                         "update {name} set {valid_to} = ended.downwind_end from (\n{one}\n) ended "
                         "where {id} = ended.downwind_id and {is_open}",
                         ended, (Str){0}));
}

static bool update(Snapshot *snapshot, Str query) {
    Task *task = snapshot->task;
    Str keys = name_keys(snapshot);
    StoredColumnVec existing, incoming;
    if (!task_columns(task, task->node->relation, &existing) ||
        !find_changes(snapshot, query, &existing) ||
        !task_work_table(task, "fresh", versions_of(snapshot, query, keys), &snapshot->fresh,
                         &incoming))
        return false;
    if (snapshot->records_deleted)
        snapshot->is_changed = sql(snapshot, "{is_changed} or live.{is_deleted} = 'True'");
    incoming.len -= snapshot->keys.len;
    StoredColumnVec own = {incoming.items, incoming.len - 4 - snapshot->records_deleted};
    if (!reshape_widen(task, &own))
        return false;
    for (size_t i = 0; i < own.len; i++)
        if (!task_find_column(&existing, own.items[i].name) &&
            !reshape_add_column(task, &own.items[i]))
            return false;

    StrVec names = task_quoted_names(task, &incoming);
    return task_work_table(
               task, "live",
               fill(snapshot, "select *{one} from {name} where {is_open}", keys, (Str){0}),
               &snapshot->live, NULL) &&
           close_versions(snapshot) &&
           task_run(task, fill(snapshot,
                               "insert into {name} ({one}) select {other} from {fresh} fresh "
                               "left join {live} live on {same_key} "
                               "where live.downwind_key_0 is null or {is_changed}",
                               task_each(task, &names, "{item}", ", "),
                               task_each(task, &names, "fresh.{item}", ", "))) &&
           (!snapshot->records_deleted || add_tombstones(snapshot, &own));
}

bool snapshot_build(Task *task) {
    Snapshot snapshot;
    Str query;
    if (!read_settings(task, &snapshot) || !start_from_deployed(task) ||
        !template_render_sql(task, task->resource, &query, NULL) || !hooks_run_before(task))
        return false;
    return (task->node->start == START_FULL
                ? model_create_table(task, versions_of(&snapshot, query, (Str){0}))
                : update(&snapshot, query)) &&
           hooks_run_after(task);
}
