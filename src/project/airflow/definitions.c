/* definitions.c - the calls and decorators that make DAGs, groups and tasks. */
#include "project/airflow/state.h"

typedef enum { MAKES_DAG, MAKES_GROUP, MAKES_TASK, MAKES_OPERATOR } Making;

/* A decorator until it has its function, and then what that function has become. For
 * MAKES_OPERATOR, the function is a class, and this is what its `partial` gave. */
typedef struct {
    HostedKind kind;
    Making making;
    Str decorator; /* "@task.bash" */
    PyValue *function;
    PyValue *options, *arguments; /* mappings: the decorator's, and those given by `partial` */
    PyValue *mapped;              /* the arguments of `expand`, or NULL */
} Template;

void airflow_begin(Reading *reading) {
    reading->airflow = NEW(reading->arena, Airflow);
}

void airflow_enter(Reading *reading, PyValue *hosted, bool begins) {
    Group *group = reading_hosted(hosted, HOSTED_DAG);
    group = group ? group : reading_hosted(hosted, HOSTED_GROUP);
    if (group && begins)
        vec_push(reading->arena, &reading->airflow->entered, group);
    else if (group)
        reading->airflow->entered.len--;
}

static PyValue *merged(Reading *reading, PyValue *under, PyValue *over) {
    PyValue *both = py_new(reading->evaluator, PY_MAPPING);
    if (under)
        py_update(reading->evaluator, both, under);
    if (over)
        py_update(reading->evaluator, both, over);
    return both;
}

/* Where something with these arguments goes. NULL if it is in no DAG yet. */
static Group *find_parent(Reading *reading, const PyValue *arguments, const char *group_key) {
    const Airflow *airflow = reading->airflow;
    Group *given = reading_hosted(py_get(arguments, group_key), HOSTED_GROUP);
    Group *dag = reading_hosted(py_get(arguments, "dag"), HOSTED_DAG);
    Group *entered = airflow->entered.len > 0 ? vec_last(&airflow->entered) : NULL;
    return given ? given : !dag || (entered && entered->dag == dag->dag) ? entered : dag;
}

/* ---- DAGs and groups ---- */

static Str describe_schedule(Reading *reading, const PyValue *arguments) {
    static const char *const keys[] = {"schedule", "schedule_interval", "timetable"};
    for (size_t i = 0; i < COUNTOF(keys); i++) {
        PyValue *schedule = py_get(arguments, keys[i]);
        if (py_is(schedule, PY_SEQUENCE))
            return STR("when its datasets are updated");
        if (!py_is_nothing(schedule))
            return schedule->type == PY_UNKNOWN ? schedule->text
                                                : reading_name(reading, schedule, NULL);
    }
    return (Str){0};
}

static Group *make_dag(Reading *reading, PyValue *id, PyValue *arguments) {
    Group *dag = NEW(reading->arena, Group);
    *dag = (Group){HOSTED_DAG, .arguments = arguments};
    dag->id = reading_name(reading, id ? id : py_unknown(reading->evaluator, NULL), &dag->is_named);
    dag->dag = reading_add_dag(reading, STR("airflow"), STR("DAG"), dag->id);
    Dag *result = &dag->dag->dag;
    result->id = str_concat(reading->arena, STR("dag."), dag->id);
    result->description = py_text_of(py_get(arguments, "description"));
    result->timetable = describe_schedule(reading, arguments);
    if (!dag->is_named)
        reading_warn(reading, result->place, "the id of DAG '%.*s' is known only at run time",
                     STR_ARG(dag->id));
    vec_push(reading->arena, &reading->airflow->dags, dag);
    return dag;
}

/* Airflow numbers the later calls of one decorated function: `load`, `load__1`. */
static Str numbered(Reading *reading, Map *taken, Str id) {
    MapEntry *entry = map_find(taken, id);
    Str unique = id;
    for (size_t copy = 1; entry && py_spend(reading->evaluator, 1); copy++) {
        unique = str_format(reading->arena, "%.*s__%zu", STR_ARG(id), copy);
        entry = map_find(taken, unique);
    }
    return unique;
}

static Str child_id(Reading *reading, const Group *parent, PyValue *id, bool *is_known) {
    Str own = reading_name(reading, id ? id : py_unknown(reading->evaluator, NULL), is_known);
    *is_known &= !parent || parent->prefix.len == 0 || parent->is_named;
    return parent ? str_concat(reading->arena, parent->prefix, own) : own;
}

static Group *make_group(Reading *reading, PyValue *id, PyValue *arguments) {
    Group *parent = find_parent(reading, arguments, "parent_group"), *root = parent;
    Group *group = NEW(reading->arena, Group);
    *group = (Group){HOSTED_GROUP, parent, parent ? parent->dag : NULL, .arguments = arguments};
    group->id = child_id(reading, parent, id, &group->is_named);
    while (root && root->parent && py_spend(reading->evaluator, 1))
        root = root->parent;
    if (root) {
        group->id = numbered(reading, &root->group_ids, group->id);
        map_add(reading->arena, &root->group_ids, group->id);
    }
    const PyValue *prefixes = py_get(arguments, "prefix_group_id");
    if (!prefixes || py_truth(prefixes) != PY_FALSE)
        group->prefix = str_concat(reading->arena, group->id, STR("."));
    return group;
}

/* ---- Tasks ---- */

static Operator *make_task(Reading *reading, Group *parent, PyValue *id, Str type,
                           PyValue *arguments) {
    bool is_known = false;
    Str name = child_id(reading, parent, id, &is_known);
    if (parent && parent->dag && str_starts_with(type, STR("@")))
        name = numbered(reading, &parent->dag->by_name, name);
    Operator *task = NEW(reading->arena, Operator);
    *task = (Operator){HOSTED_TASK, reading_add_task(reading, name, type), NULL, type, arguments};
    if (!is_known)
        reading_gap(reading, task->draft, "has an id that is known only at run time");
    vec_push(reading->arena, &reading->airflow->operators, task);
    if (parent)
        order_adopt(reading, parent, task);
    order_after_results(reading, task, arguments);
    return task;
}

static void add_callable(Reading *reading, TaskDraft *task, const PyValue *arguments) {
    PyCall call = py_new_call(reading->evaluator, NULL);
    call.positional = reading_items(reading, py_get(arguments, "op_args"));
    call.keywords = merged(reading, py_get(arguments, "op_kwargs"), NULL);
    work_add_function(reading, task, py_get(arguments, "python_callable"), &call);
}

static PyValue *make_operator(Reading *reading, const PyCall *call, PyValue *id) {
    Group *parent = find_parent(reading, call->keywords, "task_group");
    Operator *task = make_task(reading, parent, id, py_short_name(call->callee), call->keywords);
    add_callable(reading, task->draft, call->keywords);
    PyValue *instance = call->instance;
    if (instance) {
        task->draft->task.operator= instance->origin->text;
        work_add_function(reading, task->draft,
                          py_attribute(reading->evaluator, instance, STR("execute")), NULL);
        task->instance = instance;
    }
    return reading_host(reading, task);
}

static bool is_operator(const PyCall *call) {
    static const char *const others[] = {"TaskInstance", "TaskInstanceKey", "TaskFail"};
    Str name = py_short_name(call->callee);
    bool says_so =
        str_find(name, STR("Operator")) != STR_NOT_FOUND || str_ends_with(name, STR("Sensor"));
    if (!py_get(call->keywords, "task_id"))
        return says_so && call->keywords->is_partial;
    return says_so || (name.len > 0 && name.ptr[0] != ascii_lower(name.ptr[0]) &&
                       !str_is_among(name, others, COUNTOF(others)));
}

/* ---- Decorators ---- */

static PyValue *call_inside(Reading *reading, PyValue *group, const PyCall *call) {
    airflow_enter(reading, group, true);
    PyValue *result = py_call(reading->evaluator, call);
    airflow_enter(reading, group, false);
    return result;
}

static PyValue *id_of(Reading *reading, const Template *template, const char *key) {
    PyValue *id = py_get(template->options, key);
    if (id || template->options->is_partial)
        return id;
    return py_attribute(reading->evaluator, template->function, STR("__name__"));
}

/* A DAG's function gets parameters that each run may set, whatever it was called with. */
static PyValue *call_dag(Reading *reading, const Template *template) {
    Group *dag = make_dag(reading, id_of(reading, template, "dag_id"), template->options);
    if (str_eq(dag->dag->dag.place.path, template->function->place.path))
        dag->dag->dag.place = template->function->place;
    if (dag->dag->dag.description.len == 0)
        dag->dag->dag.description = py_docstring(template->function);
    PyCall call = py_new_call(reading->evaluator, template->function);
    call.keywords->is_partial = true;
    PyValue *hosted = reading_host(reading, dag);
    call_inside(reading, hosted, &call);
    return hosted;
}

static PyValue *call_template(Reading *reading, const Template *template, const PyCall *given) {
    PyCall call = *given;
    call.callee = template->function;
    call.keywords = merged(reading, given->keywords, template->arguments);
    if (template->making == MAKES_DAG)
        return call_dag(reading, template);
    if (template->making == MAKES_OPERATOR)
        return py_call(reading->evaluator, &call);
    if (template->making == MAKES_GROUP) {
        PyValue *id = id_of(reading, template, "group_id");
        PyValue *group = reading_host(reading, make_group(reading, id, template->options));
        PyValue *result = call_inside(reading, group, &call);
        if (template->mapped)
            order_group_after_results(reading, group->hosted, template->mapped);
        return py_is_nothing(result) ? group : result;
    }
    Operator *task =
        make_task(reading, find_parent(reading, template->options, "task_group"),
                  id_of(reading, template, "task_id"), template->decorator, template->options);
    order_after_results(reading, task, call.keywords);
    for (size_t i = 0; i < call.positional.len; i++)
        order_after_results(reading, task, call.positional.items[i]);
    work_add_function(reading, task->draft, template->function, &call);
    return reading_host(reading, task);
}

static PyValue *host_template(Reading *reading, Template template) {
    template.kind = HOSTED_TEMPLATE;
    return reading_host(reading, arena_copy(reading->arena, &template, sizeof template));
}

/* Either `@task` on a function, or `@task(...)`, whose one positional argument is an id. */
static PyValue *decorate(Reading *reading, Template template, const PyCall *call) {
    PyValue *first = call->positional.len > 0 ? call->positional.items[0] : NULL;
    template.options = merged(reading, template.options, call->keywords);
    if (py_is(first, PY_CODE))
        template.function = first;
    else if (first)
        py_set(reading->evaluator, template.options,
               py_text(reading->evaluator,
                       template.making == MAKES_DAG ? STR("dag_id") : STR("group_id")),
               first);
    return host_template(reading, template);
}

/* Each mapped argument has one of its values in each copy of the task. */
static PyValue *expand(Reading *reading, Template *template, const PyCall *given) {
    PyCall call = py_new_call(reading->evaluator, NULL);
    const PyValue *mapped = given->keywords;
    for (size_t i = 0; i < mapped->items.len; i++) {
        PyValue *values = mapped->members.entries.items[i].value;
        PyValue *one = py_unknown(reading->evaluator, values);
        one->text = mapped->members.entries.items[i].key;
        bool lists_work = template->making == MAKES_OPERATOR && values->type == PY_SEQUENCE;
        py_set(reading->evaluator, call.keywords, mapped->items.items[i],
               lists_work ? values : one);
    }
    if (given->positional.len > 0) {
        py_set(reading->evaluator, call.keywords, py_text(reading->evaluator, STR("expand_kwargs")),
               given->positional.items[0]);
        call.keywords->is_partial = true;
    }
    template->mapped = call.keywords;
    return call_template(reading, template, &call);
}

static PyValue *call_template_method(Reading *reading, Template template, const PyCall *call) {
    Str method = call->callee->member;
    if (str_is(method, "override"))
        template.options = merged(reading, template.options, call->keywords);
    else if (str_is(method, "partial"))
        template.arguments = merged(reading, template.arguments, call->keywords);
    else if (template.function && str_starts_with(method, STR("expand")))
        return expand(reading, &template, call);
    else
        return NULL;
    return host_template(reading, template);
}

static PyValue *call_decorator(Reading *reading, const PyCall *call) {
    static const char *const conditions[] = {"run_if", "skip_if"};
    Str name = py_short_name(call->callee), full = call->callee->name;
    bool is_flavour = str_ends_with(str_slice(full, 0, full.len - name.len), STR(".task."));
    PyValue *first = py_argument(call, "", 0);
    if (str_is(name, "dag"))
        return decorate(reading, (Template){.making = MAKES_DAG}, call);
    if (str_is(name, "task_group"))
        return decorate(reading, (Template){.making = MAKES_GROUP}, call);
    if (str_is(name, "setup") || str_is(name, "teardown"))
        name = STR("task");
    if (reading_hosted(first, HOSTED_TEMPLATE) ||
        (!str_is(name, "task") &&
         (!is_flavour || str_is_among(name, conditions, COUNTOF(conditions)))))
        return NULL;
    Str decorator = is_flavour ? str_concat(reading->arena, STR("@task."), name) : STR("@task");
    return decorate(reading, (Template){.making = MAKES_TASK, decorator}, call);
}

/* ---- Calls ---- */

static PyValue *call_class(Reading *reading, const PyCall *call) {
    Str name = py_short_name(call->callee);
    if (str_is(name, "DAG") || str_is(name, "DbtDag")) {
        Group *dag = make_dag(reading, py_argument(call, "dag_id", 0), call->keywords);
        if (str_is(name, "DbtDag"))
            make_task(reading, dag, py_text(reading->evaluator, STR("dbt")), name, call->keywords);
        return reading_host(reading, dag);
    }
    PyValue *id = py_argument(call, "group_id", 0);
    if (str_is(name, "TaskGroup"))
        return reading_host(reading, make_group(reading, id, call->keywords));
    if (!str_is(name, "DbtTaskGroup"))
        return NULL;
    return make_operator(reading, call,
                         id ? id : py_text(reading->evaluator, STR("dbt_task_group")));
}

/* `SomeOperator.partial(...)`, of a library's class or of the repository's. */
static PyValue *call_partial(Reading *reading, const PyCall *call) {
    PyValue *callee = call->callee, *class = callee->origin;
    if (str_ends_with(callee->name, STR(".partial"))) {
        class = py_unknown(reading->evaluator, NULL);
        class->name = str_slice(callee->name, 0, callee->name.len - strlen(".partial"));
    } else if (!str_is(callee->member, "partial") || !py_is(class, PY_TYPE)) {
        return NULL;
    }
    return host_template(
        reading,
        (Template){.making = MAKES_OPERATOR, .function = class, .arguments = call->keywords});
}

static void warn_of_factory(Reading *reading, const PyCall *call) {
    const PyValue *callee = call->callee;
    if (str_starts_with(callee->name, STR("gusty.")) ||
        str_starts_with(callee->name, STR("dagfactory.")))
        reading_warn(reading, py_outer_place(reading->evaluator),
                     "%.*s makes DAGs at run time, so they are not read", STR_ARG(callee->name));
    else if (!callee->hosted && callee->name.len > 0 &&
             (py_get(call->keywords, "task_id") ||
              reading_hosted(py_get(call->keywords, "dag"), HOSTED_DAG)))
        reading_warn(reading, py_outer_place(reading->evaluator),
                     "%.*s is not in this repository, so the tasks that it makes are not read",
                     STR_ARG(callee->name));
}

PyValue *airflow_call(Reading *reading, const PyCall *call) {
    const PyValue *callee = call->callee;
    const Template *template = reading_hosted(callee, HOSTED_TEMPLATE);
    if (template)
        return template->function ? call_template(reading, template, call)
                                  : decorate(reading, *template, call);
    template = callee->member.len > 0 ? reading_hosted(callee->origin, HOSTED_TEMPLATE) : NULL;
    if (template)
        return call_template_method(reading, *template, call);

    bool is_ours = str_is(sources_library_of(callee->name), "airflow");
    PyValue *result = is_ours ? call_class(reading, call) : NULL;
    if (!result && is_ours)
        result = call_decorator(reading, call);
    if (!result)
        result = order_call(reading, call);
    if (!result && py_get(call->keywords, "task_id"))
        result = call_partial(reading, call);
    if (!result && is_operator(call))
        result = make_operator(reading, call, py_get(call->keywords, "task_id"));
    if (!result)
        warn_of_factory(reading, call);
    return result;
}

PyValue *airflow_call_in_task(Reading *reading, const PyCall *call) {
    if (!is_operator(call))
        return NULL;
    Operator inner = {HOSTED_TASK, reading->running, NULL, py_short_name(call->callee),
                      call->keywords};
    for (size_t i = 0; i < reading->airflow->operators.len; i++)
        if (reading->airflow->operators.items[i]->draft == reading->running)
            inner.group = reading->airflow->operators.items[i]->group;
    operator_read_work(reading, &inner);
    return NULL;
}

PyValue *airflow_attribute(Reading *reading, PyValue *hosted, Str name) {
    const Operator *task = reading_hosted(hosted, HOSTED_TASK);
    const Group *group = reading_hosted(hosted, HOSTED_GROUP);
    const Group *dag = reading_hosted(hosted, HOSTED_DAG);
    if (task && str_is(name, "task_id") && !diag_failed(&task->draft->gap))
        return py_text(reading->evaluator, task->draft->task.name);
    const Group *named = str_is(name, "dag_id") ? dag : str_is(name, "group_id") ? group : NULL;
    if (named && named->is_named)
        return py_text(reading->evaluator, named->id);
    if (!dag || !str_is(name, "task"))
        return task && hosted->call ? map_get(&task->arguments->members, name) : NULL;
    PyValue *options = py_new(reading->evaluator, PY_MAPPING);
    py_set(reading->evaluator, options, py_text(reading->evaluator, STR("dag")), hosted);
    return host_template(reading,
                         (Template){.making = MAKES_TASK, STR("@task"), .options = options});
}

void airflow_settle(Reading *reading) {
    for (size_t i = 0; i < reading->airflow->operators.len; i++)
        operator_read_work(reading, reading->airflow->operators.items[i]);
    order_between_dags(reading);
}
