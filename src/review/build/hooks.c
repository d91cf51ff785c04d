/* hooks.c - the project's own statements before and after a resource is built.
 *
 * They alone may write outside the scratch schema or to another resource's table in it, and then
 * only once in a review, and never to a relation that the project deploys. */
#include "review/build/task.h"

/* A bare name goes by the session's search path, which a profile or an earlier statement sets. */
static const Resource *deployed_namesake(const Task *task, Str name) {
    for (size_t i = 0; i < task->project->resources.len; i++) {
        const Resource *resource = task->project->resources.items[i];
        if (resource->kind <= RESOURCE_SNAPSHOT && str_eq_nocase(resource->identifier, name))
            return resource;
    }
    return NULL;
}

static bool spares(Task *task, const StrVec *keys) {
    const Resource *written =
        keys->len == 1
            ? deployed_namesake(task, keys->items[0])
            : project_find_table(task->project, project_table_key(task->arena, task->project,
                                                                  keys->items, keys->len));
    return !written || written->kind == RESOURCE_SOURCE ||
           task_refuse(task, "a hook would change '%.*s' in %.*s itself", STR_ARG(written->name),
                       STR_ARG(task->project->target));
}

static bool spares_name(Task *task, const AstNameVec *name) {
    StrVec keys = {0};
    for (size_t i = 0; i < name->len; i++)
        vec_push(task->arena, &keys,
                 dialect_table_key(task->arena, task->dialect, name->items[i].text,
                                   name->items[i].quoted));
    return keys.len == 0 || spares(task, &keys);
}

static bool spares_targets(Task *task, const Statement *statement) {
    bool is_spared = spares_name(task, &statement->target);
    for (size_t i = 0; is_spared && i < statement->targets.len; i++)
        is_spared = spares_name(task, &statement->targets.items[i]);
    return is_spared;
}

/* The parser gives no target for a write in a WITH clause, or for a statement that it does not
 * model, so each verb that may begin a statement is followed to the name after it. */
static bool spares_other_names(Task *task, Str sql) {
    const Token *first = token_scan(task->arena, task->dialect, sql).items;
    for (const Token *verb = first; verb->kind != TOKEN_END; verb++) {
        if (!guard_is_word(sql, verb,
                           "insert|update|delete|merge|truncate|copy|refresh|create|drop") ||
            (verb > first && !guard_is_word(sql, verb - 1, "(|)|analyze")))
            continue;
        const Token *name = verb + 1;
        while (guard_is_word(sql, name,
                             "into|from|only|overwrite|or|replace|ignore|table|materialized|view|"
                             "concurrently|if|exists"))
            name++;
        StrVec keys;
        const Token *after = rewrite_read_name(task, sql, name, &keys);
        bool only_reads = guard_is_word(sql, verb, "copy") && guard_is_word(sql, after, "to");
        if (keys.len > 0 && !only_reads && !spares(task, &keys))
            return false;
    }
    return true;
}

/* A later pass only wants the rows again. A named index or constraint would also clash. */
static bool is_worth_repeating(const Task *task, Str sql, const Statement *statement,
                               Effect effect) {
    const Token *first = token_scan(task->arena, task->dialect, sql).items;
    Str lower = str_lower(task->arena, sql);
    if (effect == EFFECT_UNKNOWN)
        return guard_is_word(sql, first, "call|do|select|with|update|insert|delete|merge") &&
               str_find(lower, str_lower(task->arena, task->site->scratch->schema)) !=
                   STR_NOT_FOUND;
    if (effect == EFFECT_OUTSIDE || effect == EFFECT_OTHERS)
        return false;
    return statement->kind != STATEMENT_ALTER ||
           str_find(lower, STR("constraint")) == STR_NOT_FOUND;
}

bool hooks_run_statement(Task *task, Str text, const Statement *statement, Rows *rows) {
    Str sql = str_slice(text, statement->at, statement->end);
    Effect effect = guard_effect(task, text, statement);
    task->changed_session = true;
    if (effect == EFFECT_TRANSACTION) {
        const Token *first = token_scan(task->arena, task->dialect, sql).items;
        if (guard_is_word(sql, first, "rollback"))
            return task_refuse(task, "a hook rolls the transaction back");
        return guard_is_word(sql, first, "begin|start") ? task_begin_transaction(task)
                                                        : task_commit(task);
    }
    if (effect == EFFECT_OUTSIDE && !spares_targets(task, statement))
        return false;
    if ((effect == EFFECT_OUTSIDE || effect == EFFECT_UNKNOWN) && !spares_other_names(task, sql))
        return false;
    /* A hook that selects and keeps no rows is there for what its functions do. */
    if (effect == EFFECT_READS && !rows)
        effect = EFFECT_UNKNOWN;
    if (task->site->pass->suffix && !is_worth_repeating(task, sql, statement, effect))
        return true;
    Diag error = {0};
    if (rows ? connection_query(task->arena, task->connection, sql, rows, &error)
             : connection_execute(task->arena, task->connection, sql, &error))
        return true;
    error.message = str_concat(task->arena, STR("in a hook: "), error.message);
    return task_stop(task, BUILD_FAILED, &error);
}

static bool run_script(Task *task, Str sql) {
    sql = rewrite_names(task, sql, true);
    StatementVec statements = script_parse(task->arena, task->dialect, sql);
    for (size_t i = 0; i < statements.len; i++)
        if (!hooks_run_statement(task, sql, &statements.items[i], NULL))
            return false;
    return true;
}

/* A model is rendered as it would be where it is deployed. A hook sees the target that runs the
 * review, so that what it keeps in `target.schema`, or does only in production, stays out of there.
 */
static bool run_hooks(Task *task, const char *key, bool in_transaction) {
    const Data *hooks = data_get(task->config, key);
    bool is_done = true;
    task->is_in_hook = true;
    task->live.target = connection_target(task->connection)->shown;
    for (size_t i = 0; is_done && i < data_len(hooks); i++) {
        Str sql;
        if (data_bool_or(data_get(hooks->items[i], "transaction"), true) == in_transaction)
            is_done =
                template_render_text(task, data_text(data_get(hooks->items[i], "sql")), &sql) &&
                run_script(task, sql);
    }
    task->is_in_hook = false;
    task->live.target = NULL;
    return is_done;
}

bool hooks_run_before(Task *task) {
    return run_hooks(task, "pre-hook", false) && task_begin_transaction(task) &&
           run_hooks(task, "pre-hook", true) &&
           run_script(task, data_text(data_get(task->config, "sql_header")));
}

bool hooks_run_after(Task *task) {
    return run_hooks(task, "post-hook", true) && task_commit(task) &&
           run_hooks(task, "post-hook", false) && task_commit(task);
}

StrVec build_hooks(Arena *out, const Resource *resource) {
    static const char *const keys[] = {"pre-hook", "sql_header", "post-hook"};
    StrVec listed = {0};
    if (build_is_ephemeral(resource))
        return listed;
    for (size_t k = 0; k < COUNTOF(keys); k++) {
        const Data *value = data_get(resource->config, keys[k]);
        size_t count = data_is(value, DATA_LIST) ? value->len : 1;
        for (size_t i = 0; i < count; i++) {
            const Data *hook = data_is(value, DATA_LIST) ? data_get(value->items[i], "sql") : value;
            Str sql = str_trim(data_text(hook));
            if (sql.len > 0)
                vec_push(out, &listed, str_format(out, "%s: %.*s", keys[k], STR_ARG(sql)));
        }
    }
    return listed;
}
