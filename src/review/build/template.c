/* template.c - render a task's templates, and answer what they ask of the warehouse. */
#include "review/build/task.h"

static bool locate(void *context, const Resource *resource, RelationName *name) {
    return task_locate(context, resource, name);
}

static RelationName in_default_database(const Task *task, RelationName name) {
    if (name.database.len == 0)
        name.database = quote_folded(task->arena, task->dialect,
                                     data_text(data_get(task->project->output, "database")));
    return name;
}

static bool describe(void *context, RelationName name, StoredKind *kind, StoredColumnVec *columns,
                     Diag *error) {
    const Task *task = context;
    return connection_describe(task->arena, task->connection, in_default_database(task, name), kind,
                               columns, error);
}

static bool list(void *context, RelationName place, StrVec *names, Diag *error) {
    const Task *task = context;
    place = in_default_database(task, place);
    if (place.schema.len == 0)
        return connection_list_schemas(task->arena, task->connection, place.database, names, error);
    return connection_list_relations(task->arena, task->connection, place, names, error);
}

static bool query(void *context, Str sql, Rows *rows, Diag *error) {
    Task *task = context;
    bool is_done = true;
    sql = rewrite_names(task, sql, task->is_in_hook);
    StatementVec statements = script_parse(task->arena, task->dialect, sql);
    for (size_t i = 0; is_done && i < statements.len; i++) {
        const Statement *statement = &statements.items[i];
        Str text = str_slice(sql, statement->at, statement->end);
        if (task->is_in_hook) {
            is_done = hooks_run_statement(task, sql, statement, rows);
            continue;
        }
        Effect effect = guard_effect(task, sql, statement);
        if (effect == EFFECT_READS)
            is_done = task_query(task, text, rows);
        else if (effect == EFFECT_SESSION || effect == EFFECT_OWN)
            is_done = task_run(task, text);
        else if (effect == EFFECT_OTHERS)
            is_done = task_refuse(task,
                                  "its template runs `%.*s` on a table that the review compares; "
                                  "only a hook may",
                                  STR_ARG(statement->keywords));
        else if (effect != EFFECT_TRANSACTION)
            is_done = task_refuse(task,
                                  "its template runs `%.*s`, which may write outside the review's "
                                  "schema; only a hook may",
                                  STR_ARG(statement->keywords));
        task->changed_session |= effect != EFFECT_READS;
    }
    if (!is_done)
        *error = task->node->why;
    return is_done;
}

Live template_live(Task *task) {
    const Site *site = task->site;
    return (Live){task, locate, describe, list, query, site->started_at, site->invocation_id};
}

static bool rendered(Task *task, const LiveText *text) {
    return !diag_failed(&text->error) ||
           task_stop(task, text->is_unsupported ? BUILD_UNSUPPORTED : BUILD_FAILED, &text->error);
}

bool template_render_sql(Task *task, const Resource *resource, Str *sql, const Data **config) {
    LiveText text = dbt_live_sql(task->project, resource, &task->live, task->worker);
    *sql = rewrite_names(task, text.sql, false);
    if (config)
        *config = text.config;
    return rendered(task, &text);
}

bool template_render_text(Task *task, Str template, Str *text) {
    LiveText result =
        dbt_live_text(task->project, task->resource, template, &task->live, task->worker);
    *text = str_trim(result.sql);
    return rendered(task, &result);
}
