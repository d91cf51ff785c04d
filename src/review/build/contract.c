/* contract.c - a model's enforced contract: its columns, their types and its constraints. */
#include "project/dbt/render/adapter.h"
#include "review/build/task.h"

bool contract_is_enforced(const Task *task) {
    return task->resource->kind == RESOURCE_MODEL &&
           data_bool_or(data_get(data_get(task->config, "contract"), "enforced"), false);
}

static Str text_of(const Data *entry, const char *key) {
    return data_text(data_get(entry, key));
}

static Str column_sql(const Task *task, const DocumentedColumn *column) {
    Str name = text_of(column->properties, "name");
    return data_bool_or(data_get(column->properties, "quote"), false) ? task_quote(task, name)
                                                                      : name;
}

static Str type_sql(const Task *task, const DocumentedColumn *column) {
    bool is_aliased =
        data_bool_or(data_get(data_get(task->config, "contract"), "alias_types"), true);
    return is_aliased ? dbt_live_type(task->project, column->data_type) : column->data_type;
}

/* ---- Columns ---- */

/* Except on DuckDB, dbt compares only what its Python driver tells apart. */
static Str comparable_type(const Task *task, Str type) {
    if (dialect_in(task->dialect, IN_DUCKDB))
        return type;
    bool is_array = str_ends_with(type, STR("[]"));
    Str name = str_take_until(&type, '(');
    str_take_until(&type, ')');
    name = adapter_translate("character varying=text|character=text|name=text|smallint=integer|"
                             "real=double precision",
                             str_concat(task->arena, name, is_array ? (Str){0} : type));
    return is_array ? str_concat(task->arena, name, STR("[]")) : name;
}

static bool promised_columns(Task *task, StoredColumnVec *columns) {
    const DocumentedColumnVec *documented = &task->resource->documented;
    StrVec items = {0};
    if (documented->len == 0)
        return task_fail(task, "its contract is enforced, but lists no columns");
    for (size_t i = 0; i < documented->len; i++) {
        const DocumentedColumn *column = &documented->items[i];
        if (column->data_type.len == 0)
            return task_fail(task, "its contract gives '%.*s' no data_type", STR_ARG(column->name));
        vec_push(task->arena, &items,
                 FILL(task->arena, "cast(null as {type}) as {name}",
                      {"type", type_sql(task, column)}, {"name", column_sql(task, column)}));
    }
    Str table,
        query = str_concat(task->arena, STR("select "), task_each(task, &items, "{item}", ", "));
    return task_work_table(task, "promised", query, &table, columns);
}

bool contract_check_columns(Task *task, Str query) {
    if (!contract_is_enforced(task))
        return true;
    Arena *arena = task->arena;
    StoredColumnVec promised = {0}, actual = {0};
    Str table, empty = FILL(arena, "select * from (\n{query}\n) no_rows limit 0", {"query", query});
    if (!promised_columns(task, &promised) ||
        !task_work_table(task, "actual", empty, &table, &actual))
        return false;
    StrVec faults = {0};
    for (size_t i = 0; i < actual.len; i++) {
        const StoredColumn *column = &actual.items[i];
        const StoredColumn *twin = task_find_column(&promised, column->name);
        if (!twin)
            vec_push(arena, &faults,
                     str_format(arena, "'%.*s' is not in it", STR_ARG(column->name)));
        else if (!str_eq(comparable_type(task, column->type), comparable_type(task, twin->type)))
            vec_push(arena, &faults,
                     str_format(arena, "'%.*s' is %.*s and not %.*s", STR_ARG(column->name),
                                STR_ARG(column->type), STR_ARG(twin->type)));
    }
    for (size_t i = 0; i < promised.len; i++)
        if (!task_find_column(&actual, promised.items[i].name))
            vec_push(arena, &faults,
                     str_format(arena, "'%.*s' is missing", STR_ARG(promised.items[i].name)));
    return faults.len == 0 || task_fail(task, "it breaks its contract: %.*s",
                                        STR_ARG(strvec_join(arena, &faults, STR("; "))));
}

/* ---- Constraints ---- */

/* Snowflake and BigQuery enforce only NOT NULL. Names are left out, as a later pass would repeat
 * them, and so are foreign keys, which would tie a deployed table to ours. */
static Str constraint_sql(const Task *task, const Data *constraint, bool is_of_column) {
    Arena *arena = task->arena;
    Str type = text_of(constraint, "type"), expression = text_of(constraint, "expression");
    StrVec columns = data_texts(arena, data_get(constraint, "columns"));
    const char *pattern = "";
    if (str_is(type, "not_null") && is_of_column)
        pattern = "not null {expression}";
    else if (!task->platform->enforces_constraints)
        pattern = "";
    else if (str_is(type, "check") && expression.len > 0)
        pattern = "check ({expression})";
    else if (str_is(type, "unique"))
        pattern = is_of_column ? "unique {expression}" : "unique {expression} ({columns})";
    else if (str_is(type, "primary_key"))
        pattern =
            is_of_column ? "primary key {expression}" : "primary key {expression} ({columns})";
    else if (str_is(type, "custom"))
        pattern = "{expression}";
    return FILL(arena, pattern, {"expression", expression},
                {"columns", strvec_join(arena, &columns, STR(", "))});
}

static Str table_sql(Task *task) {
    const DocumentedColumnVec *documented = &task->resource->documented;
    Buf sql = {task->arena};
    buf_printf(&sql, "create table %.*s (", STR_ARG(task->name));
    for (size_t i = 0; i < documented->len; i++) {
        const DocumentedColumn *column = &documented->items[i];
        buf_printf(&sql, "%s\n  %.*s %.*s", i > 0 ? "," : "", STR_ARG(column_sql(task, column)),
                   STR_ARG(type_sql(task, column)));
        const Data *constraints = data_get(column->properties, "constraints");
        for (size_t k = 0; k < data_len(constraints); k++)
            buf_printf(&sql, " %.*s", STR_ARG(constraint_sql(task, constraints->items[k], true)));
    }
    const Data *constraints = data_get(task->resource->properties, "constraints");
    for (size_t k = 0; k < data_len(constraints); k++) {
        Str constraint = constraint_sql(task, constraints->items[k], false);
        buf_printf(&sql, "%s%.*s", constraint.len > 0 ? ",\n  " : "", STR_ARG(constraint));
    }
    buf_add_c(&sql, "\n)");
    return buf_str(&sql);
}

/* What the warehouse would have enforced is counted instead. */
static bool check_foreign_key(Task *task, const Data *constraint, StrVec near) {
    Arena *arena = task->arena;
    if (!str_is(text_of(constraint, "type"), "foreign_key") ||
        !task->platform->enforces_constraints)
        return true;
    Str to = text_of(constraint, "to"), rest = text_of(constraint, "expression"), table;
    StrVec far = data_texts(arena, data_get(constraint, "to_columns"));
    if (to.len > 0) {
        to = str_format(arena, "{{ %.*s }}", STR_ARG(to));
    } else {
        size_t list = str_rfind_char(rest, '(');
        to = str_slice(rest, 0, list);
        rest = list == STR_NOT_FOUND ? (Str){0} : str_slice(rest, list + 1, rest.len);
        for (Str names = str_take_until(&rest, ')'); names.len > 0;)
            vec_push(arena, &far, str_take_until(&names, ','));
    }
    if (far.len != near.len || far.len == 0)
        return task_refuse(task, "a foreign key of its contract does not list its columns");
    if (!template_render_text(task, to, &table))
        return false;
    StrVec matches = {0};
    for (size_t i = 0; i < near.len; i++)
        vec_push(
            arena, &matches,
            FILL(arena, "far.{far} = near.{near}", {"far", far.items[i]}, {"near", near.items[i]}));
    Rows orphans;
    Str query = FILL(arena,
                     "select 1 from {name} near where {present} "
                     "and not exists (select 1 from {table} far where {matches}) limit 1",
                     {"name", task->name}, {"table", rewrite_names(task, table, false)},
                     {"present", task_each(task, &near, "near.{item} is not null", " and ")},
                     {"matches", task_each(task, &matches, "{item}", " and ")});
    return task_query(task, query, &orphans) &&
           (orphans.rows.len == 0 ||
            task_fail(task, "it breaks the foreign key of its contract on %.*s",
                      STR_ARG(strvec_join(arena, &near, STR(", ")))));
}

bool contract_check_foreign_keys(Task *task) {
    const DocumentedColumnVec *documented = &task->resource->documented;
    bool holds = true;
    if (!contract_is_enforced(task))
        return true;
    for (size_t i = 0; i < documented->len; i++) {
        const Data *constraints = data_get(documented->items[i].properties, "constraints");
        Str column = column_sql(task, &documented->items[i]);
        for (size_t k = 0; holds && k < data_len(constraints); k++)
            holds = check_foreign_key(task, constraints->items[k], (StrVec){&column, 1, 1});
    }
    const Data *constraints = data_get(task->resource->properties, "constraints");
    for (size_t k = 0; holds && k < data_len(constraints); k++)
        holds =
            check_foreign_key(task, constraints->items[k],
                              data_texts(task->arena, data_get(constraints->items[k], "columns")));
    return holds;
}

bool contract_create_table(Task *task, Diag *error) {
    Str sql = table_sql(task);
    StatementVec statements = script_parse(task->arena, task->dialect, sql);
    if (statements.len != 1 || guard_effect(task, sql, &statements.items[0]) != EFFECT_OWN)
        return task_refuse(task,
                           "a constraint of its contract may reach outside the review's schema");
    return connection_execute(task->arena, task->connection, sql, error);
}

bool contract_build(Task *task, Str query) {
    Diag error = {0};
    if (!contract_create_table(task, &error))
        return task_stop(task, BUILD_FAILED, &error);
    StrVec names = {0};
    for (size_t i = 0; i < task->resource->documented.len; i++)
        vec_push(task->arena, &names, column_sql(task, &task->resource->documented.items[i]));
    return RUN(task,
               "insert into {name} ({columns}) select {columns} from (\n{query}\n) model_rows",
               {"name", task->name}, {"columns", task_each(task, &names, "{item}", ", ")},
               {"query", query});
}
