/* operators.c - what an operator runs, by the names of its arguments.
 *
 * There are thousands of operators, and teams derive their own, but they agree on these names. */
#include "base/buf.h"
#include "base/path.h"
#include "project/airflow/state.h"

PyValue *operator_argument(const Operator *task, const char *name) {
    PyValue *found = py_get(task->arguments, name);
    if (!found && task->instance)
        found = map_get(&task->instance->members, str_from(name));
    if (!found)
        found = py_get(py_get(task->arguments, "default_args"), name);
    for (const Group *group = task->group; !found && group; group = group->parent)
        found = py_get(py_get(group->arguments, "default_args"), name);
    return py_is_nothing(found) ? NULL : found;
}

static PyValue *either_argument(const Operator *task, const char *name, const char *other) {
    PyValue *found = operator_argument(task, name);
    return found ? found : operator_argument(task, other);
}

/* ---- Shell commands ---- */

static void read_script(Reading *reading, const Operator *task, PyValue *value) {
    PyValue *text = py_to_text(reading->evaluator, value);
    Str name = str_trim(text->text);
    PyValue *file =
        path_has_extension(name, ".sh .bash") ? template_read(reading, task, name) : NULL;
    StrVec scripts =
        template_pull(reading, task, template_fill(reading, task, file ? file : text)->text);
    for (size_t i = 0; i < scripts.len; i++)
        shell_read_script(reading, task->draft, scripts.items[i],
                          shell_folder_of(operator_argument(task, "cwd")));
}

/* An image with dbt in its name is taken to start dbt. */
static void read_container(Reading *reading, const Operator *task) {
    PyValue *program = either_argument(task, "cmds", "entrypoint");
    PyValue *words = either_argument(task, "arguments", "command");
    Str start = shell_quote_words(reading, program);
    Str rest = py_is(words, PY_TEXT) ? words->text : shell_quote_words(reading, words);
    if (!program && contains(py_text_of(operator_argument(task, "image")), "dbt"))
        start = STR("dbt");
    Str script = str_format(reading->arena, "%.*s %.*s", STR_ARG(start), STR_ARG(rest));
    if (program || words)
        read_script(reading, task, py_text(reading->evaluator, script));
}

static void read_commands(Reading *reading, const Operator *task) {
    PyValueVec scripts =
        str_is(task->type, "@task.bash")
            ? task->draft->results
            : reading_items(reading, either_argument(task, "bash_command", "steps_override"));
    for (size_t i = 0; i < scripts.len; i++)
        if (!py_is_nothing(scripts.items[i]))
            read_script(reading, task, scripts.items[i]);
    if (scripts.len == 0 && str_is(task->type, "DbtCloudRunJobOperator"))
        reading_gap(reading, task->draft,
                    "runs a dbt Cloud job, whose steps are not in this repository");
    else if (scripts.len == 0 && !task->instance)
        read_container(reading, task);
}

/* ---- dbt's operators ---- */

static bool add_selection(Reading *reading, const Operator *task, StrVec *list, PyValue *value) {
    return shell_add_selection(reading, task->draft, list,
                               py_is(value, PY_TEXT) ? template_fill(reading, task, value) : value);
}

static void add_command(Reading *reading, const Operator *task, DbtCommand command,
                        const Operator *options) {
    StrVec selector = {0};
    if (!add_selection(reading, task, &command.select,
                       either_argument(options, "select", "models")) ||
        !add_selection(reading, task, &command.exclude, operator_argument(options, "exclude")) ||
        !add_selection(reading, task, &selector,
                       either_argument(options, "selector", "selector_name")))
        return;
    command.selector = selector.len > 0 ? selector.items[0] : (Str){0};
    if (options->arguments->is_partial && command.select.len == 0)
        reading_gap(reading, task->draft,
                    "runs dbt with arguments that are known only at run time");
    else
        vec_push(reading->arena, &task->draft->task.commands, command);
}

static void read_cosmos(Reading *reading, const Operator *task) {
    PyValue *render = py_get(task->arguments, "render_config");
    const PyCall *project = py_made_by(py_get(task->arguments, "project_config"), "ProjectConfig");
    Operator options = {.arguments = py_made_by(render, "RenderConfig")
                                         ? render->call->keywords
                                         : py_new(reading->evaluator, PY_MAPPING)};
    if (!py_made_by(render, "RenderConfig"))
        options.arguments->is_partial = !py_is_nothing(render) || task->arguments->is_partial;
    DbtCommand command = {STR("build")};
    if (project)
        command.folder = shell_folder_of(py_argument(project, "dbt_project_path", 0));
    if (project && command.folder.len == 0)
        command.folder = shell_folder_of(py_get(project->keywords, "manifest_path"));
    const PyValue *tests = py_get(options.arguments, "test_behavior");
    if (tests && str_is(py_short_name(tests), "NONE")) {
        vec_push(reading->arena, &command.excluded_types, STR("test"));
        vec_push(reading->arena, &command.excluded_types, STR("unit_test"));
    }
    add_command(reading, task, command, &options);
}

/* DbtRunOperator, DbtRunLocalOperator, DbtTestKubernetesOperator and so on. */
static bool read_dbt_operator(Reading *reading, const Operator *task) {
    static const char *const starts[] = {"DbtBuild", "DbtRun", "DbtTest", "DbtSeed", "DbtSnapshot"};
    for (size_t i = 0; i < COUNTOF(starts) && !contains(task->type, "Operation"); i++) {
        if (!str_starts_with(task->type, str_from(starts[i])))
            continue;
        DbtCommand command = {str_lower(reading->arena, str_from(starts[i] + strlen("Dbt")))};
        command.folder = shell_folder_of(either_argument(task, "project_dir", "dir"));
        add_command(reading, task, command, task);
        return true;
    }
    return false;
}

/* ---- SQL ---- */

/* The file that a whole text names, as "load.sql" and "{% include 'load.sql' %}" do. */
static Str file_named_by(Str text) {
    Str rest = text = str_trim(text);
    if (path_has_extension(text, ".sql .hql") && !contains(text, "\n"))
        return text;
    if (!str_starts_with(text, STR("{% include ")) || str_find(text, STR("%}")) != text.len - 2)
        return (Str){0};
    char quote = contains(text, "'") ? '\'' : '"';
    str_take_until(&rest, quote);
    return str_take_until(&rest, quote);
}

/* `writing` goes before a query whose rows are put in a table. */
static void add_sql(Reading *reading, const Operator *task, PyValue *value, Str writing) {
    if (value->type != PY_TEXT) {
        reading_gap(reading, task->draft, "runs SQL that is built at run time");
        return;
    }
    Str name = file_named_by(template_fill(reading, task, value)->text);
    PyValue *text = name.len > 0 ? template_read(reading, task, name) : value;
    if (!text) {
        reading_gap(reading, task->draft, "runs %.*s, which is not found in this repository",
                    STR_ARG(name));
        return;
    }
    text = template_fill(reading, task, text);
    text->text = str_concat(reading->arena, writing, text->text);
    text->is_file &= writing.len == 0;
    Str start = str_trim(text->text);
    if (str_starts_with(start, STR("{{")) && str_find(start, STR("}}")) == start.len - 2)
        reading_gap(reading, task->draft, "runs SQL that is built at run time");
    else
        work_add_sql(reading, task->draft, text);
}

static Str dotted_name(Reading *reading, const PyValue *parts, const char *const *keys) {
    StrVec names = {0};
    for (size_t i = 0; i < 3; i++) {
        PyValue *part = py_get(parts, keys[i]);
        if (!py_is_nothing(part))
            vec_push(reading->arena, &names, py_to_text(reading->evaluator, part)->text);
    }
    return strvec_join(reading->arena, &names, STR("."));
}

static Str writing_to(Reading *reading, const Operator *task, Str table, const PyValue *manner) {
    if (table.len == 0)
        return table;
    table = template_fill(reading, task, py_text(reading->evaluator, table))->text;
    bool appends = str_is(py_text_of(manner), "WRITE_APPEND");
    return str_format(reading->arena, "%s `%.*s` %s",
                      appends ? "INSERT INTO" : "CREATE OR REPLACE TABLE",
                      STR_ARG(str_take_until(&table, '$')), appends ? "" : "AS ");
}

static void read_bigquery_job(Reading *reading, const Operator *task, PyValue *configuration) {
    static const char *const keys[] = {"projectId", "datasetId", "tableId"};
    PyValue *job = py_get(configuration, "query"), *query = py_get(job, "query");
    if (!query && (job || !py_is_whole(configuration, PY_MAPPING)))
        reading_gap(reading, task->draft, "runs a job that is built at run time");
    Str table = dotted_name(reading, py_get(job, "destinationTable"), keys);
    if (query)
        add_sql(reading, task, query,
                writing_to(reading, task, table, py_get(job, "writeDisposition")));
    table = dotted_name(reading, py_get(py_get(configuration, "load"), "destinationTable"), keys);
    if (table.len > 0)
        vec_push(reading->arena, &task->draft->task.outlets, table);
}

static void read_sql(Reading *reading, const Operator *task) {
    PyValue *configuration = operator_argument(task, "configuration");
    if (configuration && contains(task->type, "BigQuery"))
        read_bigquery_job(reading, task, configuration);
    PyValue *sql = either_argument(task, "sql", "hql"), *query = operator_argument(task, "query");
    if (!sql &&
        (work_looks_like_sql(py_text_of(query)) || file_named_by(py_text_of(query)).len > 0))
        sql = query;
    Str table = py_text_of(operator_argument(task, "destination_dataset_table"));
    Str writing = writing_to(reading, task, table, operator_argument(task, "write_disposition"));
    PyValueVec texts =
        str_is(task->type, "@task.sql") ? task->draft->results : reading_items(reading, sql);
    for (size_t i = 0; i < texts.len; i++)
        add_sql(reading, task, texts.items[i], writing);
}

/* ---- Tables ---- */

Str operator_dataset_name(Reading *reading, PyValue *dataset) {
    static const char *const keys[] = {"database", "schema", "name"};
    if (py_made_by(dataset, "Table") && py_get(dataset->call->keywords, "name"))
        return dotted_name(reading, dataset->call->keywords, keys);
    PyValue *uri = dataset->call ? py_argument(dataset->call, "uri", 0) : dataset;
    Str text = py_text_of(uri || !dataset->call ? uri : py_get(dataset->call->keywords, "name"));
    Buf name = {reading->arena};
    for (size_t i = contains(text, "://") ? str_find(text, STR("://")) + 3 : 0; i < text.len; i++)
        buf_add_char(&name, (char)(text.ptr[i] == '/' || text.ptr[i] == ':' ? '.' : text.ptr[i]));
    return buf_str(&name);
}

static void add_tables(Reading *reading, const Operator *task, StrVec *tables, PyValue *given) {
    PyValueVec datasets = reading_items(reading, given);
    for (size_t i = 0; i < datasets.len; i++) {
        PyValue *dataset = datasets.items[i];
        Str name = operator_dataset_name(
            reading, dataset->type == PY_TEXT ? template_fill(reading, task, dataset) : dataset);
        if (name.len > 0)
            vec_push(reading->arena, tables, name);
    }
}

void operator_read_work(Reading *reading, Operator *task) {
    WorkflowTask *result = &task->draft->task;
    add_tables(reading, task, &result->inlets, operator_argument(task, "inlets"));
    add_tables(reading, task, &result->outlets, operator_argument(task, "outlets"));
    add_tables(
        reading, task, &result->inlets,
        either_argument(task, "source_project_dataset_table", "source_project_dataset_tables"));
    add_tables(reading, task, &result->outlets,
               operator_argument(task, "destination_project_dataset_table"));
    if (contains(task->type, "Check"))
        add_tables(reading, task, &result->inlets, operator_argument(task, "table"));

    if (str_is(task->type, "DbtTaskGroup") || str_is(task->type, "DbtDag")) {
        read_cosmos(reading, task);
    } else if (!read_dbt_operator(reading, task)) {
        read_commands(reading, task);
        read_sql(reading, task);
    }
}
