/* jobs.c - jobs of ops and of assets, and the schedules and sensors that start them. */
#include "project/dagster/state.h"

enum { SEARCH_BUDGET = 2000 };

/* ---- Ops ---- */

static void order_after_outputs(Reading *reading, TaskDraft *task, const PyValue *value,
                                size_t *budget) {
    if (!value || *budget == 0)
        return;
    --*budget;
    const Definition *output = dagster_definition(value, DEFINES_OUTPUT);
    if (output)
        reading_order(reading, output->task, task);
    for (size_t i = 0; value->type == PY_SEQUENCE && i < value->items.len; i++)
        order_after_outputs(reading, task, value->items.items[i], budget);
    for (size_t i = 0; value->type == PY_MAPPING && i < value->items.len; i++)
        order_after_outputs(reading, task, value->members.entries.items[i].value, budget);
    if (value->type == PY_UNKNOWN)
        order_after_outputs(reading, task, value->origin, budget);
}

/* Dagster numbers the later calls of one op: `load`, `load_2`. */
static Str take_name(Reading *reading, Str name) {
    Dagster *dagster = reading->dagster;
    Str full = str_concat(reading->arena, dagster->prefix, name), unique = full;
    for (size_t copy = 2;
         !map_add(reading->arena, &dagster->aliases, unique) && py_spend(reading->evaluator, 1);
         copy++)
        unique = str_format(reading->arena, "%.*s_%zu", STR_ARG(full), copy);
    return unique;
}

static PyValue *invoke(Reading *reading, const Definition *callee, const PyCall *given) {
    Dagster *dagster = reading->dagster;
    Str name = take_name(reading, callee->name);
    if (callee->defines == DEFINES_GRAPH) {
        Str outer = dagster->prefix;
        PyCall call = *given;
        call.callee = callee->function;
        dagster->prefix = str_concat(reading->arena, name, STR("."));
        PyValue *result = py_call(reading->evaluator, &call);
        dagster->prefix = outer;
        return result;
    }
    TaskDraft *task = reading_add_task(reading, name, STR("@op"));
    if (str_find_char(name, '{') != STR_NOT_FOUND)
        reading_gap(reading, task, "has a name that is known only at run time");
    reading_join(reading, dagster->job, task);
    size_t budget = SEARCH_BUDGET;
    order_after_outputs(reading, task, given->keywords, &budget);
    for (size_t i = 0; i < given->positional.len; i++)
        order_after_outputs(reading, task, given->positional.items[i], &budget);
    work_add_function(reading, task, callee->function, NULL);
    return dagster_host(reading, &(Definition){.defines = DEFINES_OUTPUT, .task = task});
}

PyValue *job_call(Reading *reading, const Definition *callee, Str method, const PyCall *call) {
    static const char *const harmless[] = {"tag", "with_hooks", "with_retry_policy", "collect"};
    bool is_node = callee->defines == DEFINES_OP || callee->defines == DEFINES_GRAPH;
    if (method.len == 0)
        return is_node && reading->dagster->job ? invoke(reading, callee, call) : NULL;
    if (str_is_among(method, harmless, COUNTOF(harmless)))
        return call->callee->origin;
    PyValue *name = py_argument(call, "name", str_is(method, "configured"));
    if (str_is(method, "map") && call->positional.len == 1) {
        PyCall each = py_new_call(reading->evaluator, call->positional.items[0]);
        vec_push(reading->arena, &each.positional, call->callee->origin);
        return py_call(reading->evaluator, &each);
    }
    bool makes_job = callee->defines == DEFINES_GRAPH && str_is(method, "to_job");
    if (!is_node || (!makes_job && !str_is(method, "alias") && !str_is(method, "configured")))
        return NULL;
    PyValue *hosted = dagster_host(reading, callee);
    Definition *renamed = hosted->hosted;
    if (!py_is_nothing(name))
        renamed->name = reading_name(reading, name, NULL);
    if (makes_job) {
        renamed->defines = DEFINES_JOB;
        renamed->place = py_outer_place(reading->evaluator);
        job_define(reading, renamed);
    }
    return hosted;
}

/* ---- Defining ---- */

static void follow_job(Reading *reading, const Definition *job) {
    Dagster *dagster = reading->dagster;
    Dagster outer = *dagster;
    dagster->job = job->dag;
    dagster->prefix = (Str){0};
    dagster->aliases = (Map){0};
    PyCall call = py_new_call(reading->evaluator, job->function);
    py_call(reading->evaluator, &call);
    dagster->job = outer.job;
    dagster->prefix = outer.prefix;
    dagster->aliases = outer.aliases;
}

void job_define(Reading *reading, Definition *job) {
    Dagster *dagster = reading->dagster;
    if (job->defines == DEFINES_SENSOR) {
        job->task =
            reading_add_task(reading, job->name, str_concat(reading->arena, STR("@"), job->maker));
        reading_join(reading, dagster_add_dag(reading, job, "sensor", job->name), job->task);
        vec_push(reading->arena, &dagster->sensors, job);
        return;
    }
    job->dag = dagster_add_dag(reading, job, "job", job->name);
    map_put(reading->arena, &dagster->jobs, job->name, job->dag);
    if (str_find_char(job->name, '{') != STR_NOT_FOUND)
        reading_warn(reading, job->place, "the name of job '%.*s' is known only at run time",
                     STR_ARG(job->name));
    if (job->defines == DEFINES_JOB)
        follow_job(reading, job);
    else
        vec_push(reading->arena, &dagster->asset_jobs, job);
}

/* ---- Settling ---- */

static void fill_job(Reading *reading, const Definition *job, PyValue *selection) {
    TaskDraftVec tasks = selection_resolve(reading, job, selection);
    for (size_t i = 0; i < tasks.len; i++)
        reading_join(reading, job->dag, tasks.items[i]);
}

static void set_timetable(Reading *reading, DagDraft *job, PyValue *given) {
    PyValueVec crons = reading_items(reading, given);
    StrVec texts = {0};
    if (job->dag.timetable.len > 0)
        vec_push(reading->arena, &texts, job->dag.timetable);
    for (size_t i = 0; i < crons.len; i++)
        vec_push(reading->arena, &texts, reading_name(reading, crons.items[i], NULL));
    job->dag.timetable = strvec_join(reading->arena, &texts, STR("; "));
}

static DagDraft *job_of(Reading *reading, const PyValue *value) {
    const Definition *job = reading_hosted(value, HOSTED_DAGSTER);
    return job ? job->dag : map_get(&reading->dagster->jobs, py_text_of(value));
}

/* A schedule whose target is a selection has a job of its own. */
static void settle_schedule(Reading *reading, Definition *schedule) {
    bool is_built = str_starts_with(schedule->maker, STR("build_"));
    PyValue *target = dagster_option(schedule, "target");
    DagDraft *job =
        job_of(reading, py_argument(&schedule->call, "job", is_built ? 0 : PY_BY_NAME_ONLY));
    job = job ? job : job_of(reading, target ? target : dagster_option(schedule, "job_name"));
    if (!job && target) {
        job = schedule->dag = dagster_add_dag(reading, schedule, "job", schedule->name);
        fill_job(reading, schedule, target);
    }
    if (job)
        set_timetable(reading, job,
                      is_built ? py_text(reading->evaluator, STR("for each partition"))
                               : py_argument(&schedule->call, "cron_schedule",
                                             schedule->function ? 0 : PY_BY_NAME_ONLY));
    else
        reading_warn(reading, schedule->place,
                     "the job of this schedule is known only at run time");
}

/* It comes before the first tasks of the jobs or assets that `given` names, or after the last. */
static void order_sensor(Reading *reading, const Definition *sensor, PyValue *given, TaskEnd end) {
    bool starts = end == FIRST_TASKS;
    PyValueVec items = reading_items(reading, given);
    bool has_jobs = items.len > 0 && job_of(reading, items.items[0]);
    for (size_t i = 0; i < (has_jobs ? items.len : items.len > 0); i++) {
        const DagDraft *job = job_of(reading, items.items[i]);
        TaskDraftVec tasks = job ? job->tasks : selection_resolve(reading, sensor, given);
        if (job || starts)
            tasks = reading_ends(reading, &tasks, end);
        for (size_t t = 0; t < tasks.len; t++)
            reading_order(reading, starts ? sensor->task : tasks.items[t],
                          starts ? tasks.items[t] : sensor->task);
    }
}

static void settle_sensor(Reading *reading, const Definition *sensor) {
    static const char *const started[] = {
        "job",    "jobs",           "request_job",    "request_jobs",
        "target", "request_assets", "asset_selection"};
    for (size_t i = 0; i < COUNTOF(started); i++)
        order_sensor(reading, sensor, dagster_option(sensor, started[i]), FIRST_TASKS);
    order_sensor(reading, sensor, dagster_option(sensor, "monitored_jobs"), LAST_TASKS);
    if (str_is(sensor->maker, "multi_asset_sensor"))
        order_sensor(reading, sensor, py_argument(&sensor->call, "monitored_assets", 0),
                     LAST_TASKS);
    PyValue *watched = py_argument(&sensor->call, "asset_key", 0);
    if (!str_is(sensor->maker, "asset_sensor") || !watched)
        return;
    StrVec *keys = &sensor->task->task.inlets;
    if (!asset_keys_of(reading, watched, keys))
        reading_gap(reading, sensor->task, "watches an asset that is known only at run time");
    const Definition *asset =
        keys->len > 0 ? map_get(&reading->dagster->by_key, keys->items[0]) : NULL;
    if (asset)
        reading_order(reading, asset->task, sensor->task);
}

void jobs_settle(Reading *reading) {
    const Dagster *dagster = reading->dagster;
    for (size_t i = 0; i < dagster->asset_jobs.len; i++) {
        const Definition *job = dagster->asset_jobs.items[i];
        fill_job(reading, job, py_argument(&job->call, "selection", 1));
        if (str_starts_with(job->maker, STR("build_")))
            set_timetable(reading, job->dag, py_argument(&job->call, "cron_schedule", 2));
    }
    for (size_t i = 0; i < dagster->schedules.len; i++)
        settle_schedule(reading, dagster->schedules.items[i]);
    for (size_t i = 0; i < dagster->sensors.len; i++)
        settle_sensor(reading, dagster->sensors.items[i]);
}
