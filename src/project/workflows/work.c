/* work.c - what a task's Python functions would do: the SQL and the dbt commands among it. */
#include "project/workflows/reading.h"

#include <assert.h>

enum { FUEL_PER_FUNCTION = 100000, ORIGIN_LIMIT = 10 };

void work_add_function(Reading *reading, TaskDraft *task, PyValue *function,
                       const PyCall *arguments) {
    if (!py_is(function, PY_CODE) && !py_is(function, PY_PARTIAL))
        return;
    PyCall call = py_new_call(reading->evaluator, function);
    if (arguments) {
        call.positional = arguments->positional;
        py_update(reading->evaluator, call.keywords, arguments->keywords);
    }
    call.keywords->is_partial = true;
    vec_push(reading->arena, &task->functions, call);
}

void work_follow_functions(Reading *reading) {
    for (size_t i = 0; i < reading->tasks.len; i++) {
        TaskDraft *task = reading->running = reading->tasks.items[i];
        for (size_t f = 0; f < task->functions.len; f++) {
            py_refuel(reading->evaluator, FUEL_PER_FUNCTION);
            task->results = py_call_later(reading->evaluator, &task->functions.items[f]);
            if (py_ran_out(reading->evaluator))
                reading_gap(reading, task, "has more code than downwind follows");
        }
    }
    reading->running = NULL;
    py_refuel(reading->evaluator, SIZE_MAX);
}

/* ---- SQL ---- */

bool work_looks_like_sql(Str text) {
    static const char *const verbs[] = {
        "select", "with", "insert",   "update",  "delete", "merge", "create", "alter", "drop",
        "call",   "copy", "truncate", "refresh", "begin",  "set",   "grant",  "use"};
    text = str_trim(text);
    if (str_starts_with(text, STR("--")) || str_starts_with(text, STR("/*")))
        return true;
    size_t length = 0;
    while (length < text.len && !ascii_is_space(text.ptr[length]) && text.ptr[length] != ';')
        length++;
    for (size_t i = 0; length < text.len && i < COUNTOF(verbs); i++)
        if (str_eq_nocase(str_slice(text, 0, length), str_from(verbs[i])))
            return true;
    return false;
}

void work_add_sql(Reading *reading, TaskDraft *task, const PyValue *text) {
    assert(task);
    if (text->text.len == 0)
        return;
    /* A function comes to one statement by many ways, but an operator runs each that it lists. */
    for (size_t i = 0; reading->running && i < task->task.sql.len; i++)
        if (str_eq(task->task.sql.items[i].text, text->text))
            return;
    Place place = text->place.line > 0 ? text->place : task->task.place;
    vec_push(reading->arena, &task->task.sql, (TaskSql){place, text->text, text->is_file});
}

/* The text inside such wrappers as sqlalchemy.text(...) and psycopg's SQL(...).format(...). */
static PyValue *unwrap(PyValue *value) {
    for (size_t steps = 0; value->call && value->origin && steps < ORIGIN_LIMIT; steps++) {
        if (!py_made_by(value, "text") && !py_made_by(value, "SQL") &&
            !str_is(value->call->callee->member, "format"))
            break;
        value = value->origin;
    }
    return value;
}

static void observe_query(Reading *reading, Str method, const PyCall *call) {
    /* Only a database has the first kind, so an unknown argument is unknown SQL. */
    static const char *const surely[] = {"executemany",    "exec_driver_sql", "get_records",
                                         "get_first",      "get_pandas_df",   "get_df",
                                         "read_sql",       "read_sql_query",  "execute",
                                         "execute_string", "run_query"};
    static const char *const perhaps[] = {"run", "query", "sql", "query_and_wait", "execute_query"};
    bool is_sure = str_is_among(method, surely, COUNTOF(surely));
    if (!is_sure && !str_is_among(method, perhaps, COUNTOF(perhaps)))
        return;
    PyValue *given = py_argument(call, py_get(call->keywords, "query") ? "query" : "sql", 0);
    is_sure |= py_get(call->keywords, "sql") != NULL ||
               (call->callee->origin && call->callee->origin->call &&
                str_ends_with(call->callee->origin->call->callee->name, STR("Hook")));
    PyValueVec statements = reading_items(reading, given);
    for (size_t i = 0; i < statements.len; i++) {
        const PyValue *text = unwrap(statements.items[i]);
        if (text->type == PY_TEXT &&
            (work_looks_like_sql(text->text) || (is_sure && text->is_file)))
            work_add_sql(reading, reading->running, text);
        else if (is_sure && (text->type == PY_UNKNOWN || text->is_partial))
            reading_gap(reading, reading->running, "runs SQL that is built at run time");
    }
}

/* ---- dbt ---- */

static void observe_dbt(Reading *reading, const PyCall *call) {
    TaskDraft *task = reading->running;
    PyValue *words = py_argument(call, "args", 0);
    size_t count = task->task.commands.len;
    Str script = str_concat(reading->arena, STR("dbt"), shell_quote_words(reading, words));
    shell_read_script(reading, task, script, shell_folder_of(call->callee->origin));
    if (!task->runs_dbt_assets || task->task.commands.len == count)
        return;
    /* Given the context, Dagster adds the assets' own selection. */
    DbtCommand *command = &vec_last(&task->task.commands);
    const DbtCommand *assets = &task->task.commands.items[0];
    command->folder = assets->folder;
    if (!py_get(call->keywords, "context"))
        return;
    command->select = assets->select;
    command->exclude = assets->exclude;
    command->selector = assets->selector;
}

/* Only a command that names dbt is read, since most have nothing to do with data. */
static void observe_process(Reading *reading, const PyCall *call) {
    PyValue *command = py_argument(call, "args", 0);
    Str script = py_is(command, PY_TEXT) ? command->text : shell_quote_words(reading, command);
    if (str_find(script, STR("dbt")) != STR_NOT_FOUND)
        shell_read_script(reading, reading->running, script,
                          shell_folder_of(py_get(call->keywords, "cwd")));
}

static void observe_push(Reading *reading, const PyCall *call) {
    PyValue *key = py_argument(call, "key", 0), *value = py_argument(call, "value", 1);
    if (!key || !value)
        return;
    MapEntry *entry = map_entry(reading->arena, &reading->running->pushed, py_text_of(key));
    if (!entry->value)
        entry->value = NEW(reading->arena, PyValueVec);
    vec_push(reading->arena, (PyValueVec *)entry->value, value);
}

void work_observe(Reading *reading, const PyCall *call) {
    const PyValue *callee = call->callee;
    Str method = callee->member.len > 0 ? callee->member : py_short_name(callee);
    if (str_starts_with(callee->name, STR("subprocess.")) || str_is(callee->name, "os.system"))
        observe_process(reading, call);
    else if (str_is(callee->member, "cli") ||
             (str_is(callee->member, "invoke") && py_made_by(callee->origin, "dbtRunner")))
        observe_dbt(reading, call);
    else if (str_is(callee->member, "xcom_push"))
        observe_push(reading, call);
    else
        observe_query(reading, method, call);
}
