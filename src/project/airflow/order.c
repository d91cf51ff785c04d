/* order.c - which task comes before which. */
#include "project/airflow/state.h"

enum { SEARCH_BUDGET = 5000 };

typedef VEC(Operator *) OperatorVec;

/* `Label("text")` between two `>>` remembers each side for the other. */
typedef struct {
    HostedKind kind;
    TaskDraftVec before, after;
} Label;

/* One side of `>>`. */
typedef struct {
    TaskDraftVec tasks;
    OperatorVec homeless; /* they join the DAG of the other side */
    Group *home;
    Label *label;
    const PyValue *unknown;
    size_t budget;
} Side;

void order_adopt(Reading *reading, Group *group, Operator *task) {
    task->group = group;
    if (group->dag)
        reading_join(reading, group->dag, task->draft);
    for (; group && py_spend(reading->evaluator, 1); group = group->parent)
        vec_push(reading->arena, &group->tasks, task->draft);
}

/* ---- Results as arguments ---- */

static void search_results(Reading *reading, TaskDraft *task, PyValue *value, size_t *budget) {
    if (!value || *budget == 0)
        return;
    --*budget;
    const Operator *giver = reading_hosted(value, HOSTED_TASK);
    if (giver)
        reading_order(reading, giver->draft, task);
    for (size_t i = 0; value->type == PY_SEQUENCE && i < value->items.len; i++)
        search_results(reading, task, value->items.items[i], budget);
    for (size_t i = 0; value->type == PY_MAPPING && i < value->items.len; i++)
        search_results(reading, task, value->members.entries.items[i].value, budget);
    if (value->type != PY_UNKNOWN)
        return;
    search_results(reading, task, value->origin, budget);
    for (size_t i = 0; value->call && i < value->call->positional.len; i++)
        search_results(reading, task, value->call->positional.items[i], budget);
}

void order_after_results(Reading *reading, Operator *task, PyValue *value) {
    size_t budget = SEARCH_BUDGET;
    search_results(reading, task->draft, value, &budget);
}

void order_group_after_results(Reading *reading, const Group *group, PyValue *value) {
    TaskDraftVec roots = reading_ends(reading, &group->tasks, FIRST_TASKS);
    size_t budget = SEARCH_BUDGET;
    for (size_t i = 0; i < roots.len; i++)
        search_results(reading, roots.items[i], value, &budget);
}

/* ---- Sides ---- */

/* `task.output`, `result["key"]` and `XComArg(task)` stand for their task. */
static PyValue *behind(PyValue *value) {
    PyValue *found = value;
    while (found && found->type == PY_UNKNOWN &&
           (!found->call || found->call->callee->member.len > 0 || py_made_by(found, "XComArg")))
        found = found->origin;
    return reading_hosted(found, HOSTED_TASK) ? found : value;
}

static void gather(Reading *reading, Side *side, PyValue *value, TaskEnd end) {
    value = behind(value);
    Operator *task = reading_hosted(value, HOSTED_TASK);
    Group *group = reading_hosted(value, HOSTED_GROUP);
    Label *label = reading_hosted(value, HOSTED_LABEL);
    TaskDraftVec found =
        label ? (end == FIRST_TASKS ? label->after : label->before) : (TaskDraftVec){0};
    if (group && py_spend(reading->evaluator, group->tasks.len))
        found = reading_ends(reading, &group->tasks, end);
    if (task)
        vec_push(reading->arena, &found, task->draft);
    for (size_t i = 0; i < found.len; i++)
        vec_push(reading->arena, &side->tasks, found.items[i]);
    if (task && !task->group)
        vec_push(reading->arena, &side->homeless, task);
    side->home = group ? group : task && task->group ? task->group : side->home;
    side->label = label ? label : side->label;
    if (value->type == PY_UNKNOWN)
        side->unknown = value;
    for (size_t i = 0; value->type == PY_SEQUENCE && i < value->items.len && side->budget > 0;
         i++) {
        side->budget--;
        gather(reading, side, value->items.items[i], end);
    }
}

static void take_in(Reading *reading, const Side *guests, Group *home) {
    while (home && home->parent)
        home = home->parent;
    for (size_t i = 0; home && i < guests->homeless.len; i++)
        if (!guests->homeless.items[i]->group)
            order_adopt(reading, home, guests->homeless.items[i]);
}

/* False if neither side has anything of Airflow's. */
static bool order(Reading *reading, PyValue *earlier, PyValue *later) {
    Side before = {.budget = SEARCH_BUDGET}, after = {.budget = SEARCH_BUDGET};
    gather(reading, &before, earlier, LAST_TASKS);
    gather(reading, &after, later, FIRST_TASKS);
    take_in(reading, &before, after.home);
    take_in(reading, &after, before.home);
    if (after.label)
        after.label->before = before.tasks;
    if (before.label)
        before.label->after = after.tasks;
    for (size_t i = 0; i < before.tasks.len && py_spend(reading->evaluator, after.tasks.len); i++)
        for (size_t j = 0; j < after.tasks.len; j++)
            reading_order(reading, before.tasks.items[i], after.tasks.items[j]);

    bool has_tasks = before.tasks.len + after.tasks.len > 0;
    const PyValue *unknown = before.unknown ? before.unknown : after.unknown;
    const PyDoubt *doubt = py_doubt(reading->evaluator);
    if (unknown && (has_tasks || reading->airflow->entered.len > 0))
        reading_warn(reading, py_outer_place(reading->evaluator),
                     "`%.*s` is known only at run time, so its tasks and their order are missing",
                     STR_ARG(reading_shorten(reading, unknown->text)));
    else if (doubt && before.tasks.len > 0 && after.tasks.len > 0 &&
             !diag_failed(&before.tasks.items[0]->gap) && !diag_failed(&after.tasks.items[0]->gap))
        reading_warn(reading, py_outer_place(reading->evaluator),
                     "this order depends on `%.*s`, which is known only at run time",
                     STR_ARG(reading_shorten(reading, doubt->code)));
    return has_tasks || before.home || after.home || before.label || after.label;
}

PyValue *airflow_operate(Reading *reading, Str symbol, PyValue *left, PyValue *right) {
    bool forwards = str_is(symbol, ">>");
    return order(reading, forwards ? left : right, forwards ? right : left) ? right : NULL;
}

/* ---- Functions and methods ---- */

static void chain(Reading *reading, const PyValueVec *steps, bool pairs_lists) {
    for (size_t i = 1; i < steps->len; i++) {
        PyValue *before = steps->items[i - 1], *after = steps->items[i];
        if (!pairs_lists || before->type != PY_SEQUENCE || after->type != PY_SEQUENCE) {
            order(reading, before, after);
            continue;
        }
        for (size_t j = 0; j < before->items.len && j < after->items.len; j++)
            order(reading, before->items.items[j], after->items.items[j]);
    }
}

static PyValue *call_method(Reading *reading, PyValue *self, Str method, const PyCall *call) {
    PyValue *other = py_argument(call, "task_or_task_list", 0);
    PyValue *setups = py_get(call->keywords, "setups");
    Group *dag = reading_hosted(self, HOSTED_DAG);
    if (str_is(method, "as_teardown") && setups)
        order(reading, setups, self);
    if (other && str_is(method, "set_downstream"))
        order(reading, self, other);
    else if (other && str_is(method, "set_upstream"))
        order(reading, other, self);
    else if (!other || !dag || !str_starts_with(method, STR("add_task")))
        return NULL;
    if (dag) {
        Side added = {.budget = SEARCH_BUDGET};
        gather(reading, &added, other, FIRST_TASKS);
        take_in(reading, &added, dag);
    }
    return py_new(reading->evaluator, PY_NONE);
}

PyValue *order_call(Reading *reading, const PyCall *call) {
    PyValue *callee = call->callee;
    if (callee->member.len > 0)
        return call_method(reading, callee->origin, callee->member, call);
    Str name =
        str_is(sources_library_of(callee->name), "airflow") ? py_short_name(callee) : (Str){0};
    PyValue *from = py_argument(call, "from_tasks", 0), *to = py_argument(call, "to_tasks", 1);
    if (str_is(name, "Label"))
        return reading_host(reading,
                            arena_copy(reading->arena, &(Label){HOSTED_LABEL}, sizeof(Label)));
    if (str_is(name, "chain") || str_is(name, "chain_linear"))
        chain(reading, &call->positional, str_is(name, "chain"));
    else if (str_is(name, "cross_downstream") && from && to)
        order(reading, from, to);
    else
        return NULL;
    return py_new(reading->evaluator, PY_NONE);
}

/* ---- Between DAGs ---- */

static void order_before_dag(Reading *reading, TaskDraft *task, const Group *dag) {
    TaskDraftVec first = reading_ends(reading, &dag->tasks, FIRST_TASKS);
    for (size_t i = 0; i < first.len; i++)
        reading_order(reading, task, first.items[i]);
}

static void order_after_dag(Reading *reading, TaskDraft *task, const Group *dag) {
    TaskDraftVec last = reading_ends(reading, &dag->tasks, LAST_TASKS);
    for (size_t i = 0; i < last.len; i++)
        reading_order(reading, last.items[i], task);
}

static void order_sensor(Reading *reading, const Operator *sensor, const Group *dag) {
    PyValue *one = operator_argument(sensor, "external_task_id");
    PyValueVec names = reading_items(
        reading, py_is_nothing(one) ? operator_argument(sensor, "external_task_ids") : one);
    if (names.len == 0)
        order_after_dag(reading, sensor->draft, dag);
    for (size_t i = 0; i < names.len; i++) {
        TaskDraft *awaited = map_get(&dag->dag->by_name, py_text_of(names.items[i]));
        if (awaited)
            reading_order(reading, awaited, sensor->draft);
    }
}

static void order_producers(Reading *reading, const Group *dag, const Map *producers) {
    PyValueVec datasets = reading_items(reading, py_get(dag->arguments, "schedule"));
    for (size_t i = 0; i < datasets.len; i++) {
        const TaskDraftVec *tasks =
            datasets.items[i]->call
                ? map_get(producers, operator_dataset_name(reading, datasets.items[i]))
                : NULL;
        for (size_t t = 0; tasks && t < tasks->len; t++)
            order_before_dag(reading, tasks->items[t], dag);
    }
}

void order_between_dags(Reading *reading) {
    const Airflow *airflow = reading->airflow;
    Map dags = {0}, producers = {0};
    for (size_t i = 0; i < airflow->dags.len; i++)
        map_put(reading->arena, &dags, airflow->dags.items[i]->id, airflow->dags.items[i]);
    for (size_t i = 0; i < airflow->operators.len; i++) {
        const Operator *task = airflow->operators.items[i];
        const Group *started =
            map_get(&dags, py_text_of(py_get(task->arguments, "trigger_dag_id")));
        const Group *awaited =
            map_get(&dags, py_text_of(py_get(task->arguments, "external_dag_id")));
        if (started && started->dag != task->draft->dag)
            order_before_dag(reading, task->draft, started);
        if (awaited && awaited->dag != task->draft->dag && str_ends_with(task->type, STR("Sensor")))
            order_sensor(reading, task, awaited);
        const StrVec *outlets = &task->draft->task.outlets;
        for (size_t o = 0; o < outlets->len; o++) {
            MapEntry *entry = map_entry(reading->arena, &producers, outlets->items[o]);
            if (!entry->value)
                entry->value = NEW(reading->arena, TaskDraftVec);
            vec_push(reading->arena, (TaskDraftVec *)entry->value, task->draft);
        }
    }
    for (size_t i = 0; i < airflow->dags.len; i++)
        order_producers(reading, airflow->dags.items[i], &producers);
}
