#include "review/build/task.h"

/* ---- Outcomes ---- */

bool task_stop(Task *task, BuildStatus status, const Diag *why) {
    if (diag_failed(&task->node->why))
        return false;
    const Target *target = connection_target(task->connection);
    Diag told = {why->place.path.len > 0 ? why->place : task->resource->place,
                 target_hide_secrets(task->arena, target, why->message),
                 target_hide_secrets(task->arena, target, why->hint)};
    task->node->status = status;
    task->node->why = diag_copy(task->worker->keep, &told);
    return false;
}

bool task_fail(Task *task, const char *format, ...) {
    va_list args;
    va_start(args, format);
    Diag why = {.message = str_vformat(task->arena, format, args)};
    va_end(args);
    return task_stop(task, BUILD_FAILED, &why);
}

bool task_refuse(Task *task, const char *format, ...) {
    va_list args;
    va_start(args, format);
    Diag why = {.message = str_vformat(task->arena, format, args)};
    va_end(args);
    return task_stop(task, BUILD_UNSUPPORTED, &why);
}

/* ---- Statements ---- */

static bool execute(Task *task, Str sql) {
    Diag error = {0};
    return connection_execute(task->arena, task->connection, sql, &error) ||
           task_stop(task, BUILD_FAILED, &error);
}

bool task_run(Task *task, Str sql) {
    return guard_one_statement(task, sql) && execute(task, sql);
}

static bool query_read_only(Task *task, Str sql, Rows *rows, Diag *error) {
    Arena *arena = task->arena;
    if (!task->platform->has_transactions || task->is_in_transaction)
        return connection_query(arena, task->connection, sql, rows, error);
    if (!connection_execute(arena, task->connection, STR("begin transaction read only"), error))
        return false;
    bool is_read = connection_query(arena, task->connection, sql, rows, error);
    task->changed_session |=
        !connection_execute(arena, task->connection, STR("rollback"), &(Diag){0});
    return is_read;
}

bool task_query(Task *task, Str sql, Rows *rows) {
    Diag error = {0};
    *rows = (Rows){0};
    return guard_one_statement(task, sql) &&
           (query_read_only(task, sql, rows, &error) ||
            task_stop(task, rows->is_beyond_us ? BUILD_UNSUPPORTED : BUILD_FAILED, &error));
}

bool task_begin_transaction(Task *task) {
    if (!task->platform->has_transactions || task->is_in_transaction)
        return true;
    task->is_in_transaction = true;
    return execute(task, STR("begin"));
}

bool task_commit(Task *task) {
    if (!task->is_in_transaction)
        return true;
    task->is_in_transaction = false;
    return execute(task, STR("commit"));
}

/* ---- Relations ---- */

bool task_locate(const Task *task, const Resource *resource, RelationName *name) {
    if (task->resource->kind == RESOURCE_UNIT_TEST) {
        const RelationName *fixture = map_get(&task->fixtures, resource->id);
        if (fixture) {
            *name = *fixture;
            return true;
        }
    }
    if (resource == task->resource && task->reads_own_past)
        return false;
    for (const BuildResult *result = task->site->result; result; result = result->under) {
        const BuildNode *node = build_find(result, resource->id);
        if (node) {
            *name = node->relation;
            return name->identifier.len > 0;
        }
    }
    return false;
}

bool task_describe(Task *task, RelationName name, StoredKind *kind, StoredColumnVec *columns) {
    Diag error = {0};
    return connection_describe(task->arena, task->connection, name, kind, columns, &error) ||
           task_stop(task, BUILD_FAILED, &error);
}

bool task_columns(Task *task, RelationName name, StoredColumnVec *columns) {
    Diag error = {0};
    return connection_columns(task->arena, task->connection, name, columns, &error) ||
           task_stop(task, BUILD_FAILED, &error);
}

RelationName task_work_name(Task *task, const char *purpose) {
    const Site *site = task->site;
    Str identifier =
        str_format(task->arena, "_downwind_%s_%zu_%zu%s", purpose, task->resource->index,
                   task->work_tables.len, site->pass->suffix ? site->pass->suffix : "");
    RelationName name = {site->scratch->database, site->scratch->schema,
                         quote_folded(task->arena, task->dialect, identifier)};
    vec_push(task->arena, &task->work_tables, task_relation(task, name));
    return name;
}

bool task_work_table(Task *task, const char *purpose, Str query, Str *name,
                     StoredColumnVec *columns) {
    RelationName relation = task_work_name(task, purpose);
    *name = task_relation(task, relation);
    return RUN(task, "create table {name} as (\n{query}\n)", {"name", *name}, {"query", query}) &&
           (!columns || task_columns(task, relation, columns));
}

/* ---- Beginning and ending ---- */

void task_begin(Task *task) {
    task->config = task->resource->config;
    task->dialect = connection_dialect(task->connection);
    task->platform = connection_platform(task->connection);
    task->name = task_relation(task, task->node->relation);
    task->live = template_live(task);
    connection_set_subject(task->connection, task->resource->id);
}

void task_end(Task *task) {
    Diag ignored = {0};
    if (task->is_in_transaction)
        task->changed_session |=
            !connection_execute(task->arena, task->connection, STR("rollback"), &ignored);
    for (size_t i = 0; i < task->work_tables.len; i++)
        connection_execute(
            task->arena, task->connection,
            FILL(task->arena, "drop table if exists {name}", {"name", task->work_tables.items[i]}),
            &ignored);
}

/* ---- Pieces of SQL ---- */

Str task_quote(const Task *task, Str name) {
    return quote_name(task->arena, task->dialect, name);
}

Str task_relation(const Task *task, RelationName name) {
    return quote_relation(task->arena, task->dialect, name);
}

Str task_setting(Task *task, const char *key) {
    return rewrite_names(task, data_text(data_get(task->config, key)), true);
}

StrVec task_settings(Task *task, const char *key) {
    StrVec given = data_texts(task->arena, data_get(task->config, key)), pieces = {0};
    for (size_t i = 0; i < given.len; i++)
        if (given.items[i].len > 0)
            vec_push(task->arena, &pieces, rewrite_names(task, given.items[i], true));
    return pieces;
}

Str task_each(const Task *task, const StrVec *items, const char *pattern, const char *separator) {
    Buf sql = {task->arena};
    for (size_t i = 0; i < items->len; i++) {
        buf_add_c(&sql, i > 0 ? separator : "");
        buf_add(&sql, FILL(task->arena, pattern, {"item", items->items[i]}));
    }
    return buf_str(&sql);
}

StrVec task_quoted_names(const Task *task, const StoredColumnVec *columns) {
    StrVec names = {0};
    for (size_t i = 0; i < columns->len; i++)
        vec_push(task->arena, &names, task_quote(task, columns->items[i].name));
    return names;
}

const StoredColumn *task_find_column(const StoredColumnVec *columns, Str name) {
    for (size_t i = 0; i < columns->len; i++)
        if (str_eq(columns->items[i].name, name))
            return &columns->items[i];
    return NULL;
}
