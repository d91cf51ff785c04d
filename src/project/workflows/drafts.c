/* drafts.c - DAGs and tasks as the readers note them, and the result that is made of them. */
#include "base/buf.h"
#include "base/text.h"
#include "project/workflows/reading.h"

enum { LONGEST_CODE_SHOWN = 60, EDGE_LIMIT_PER_TASK = 2000 };

PyValue *reading_host(Reading *reading, void *hosted) {
    PyValue *value = py_new(reading->evaluator, PY_OBJECT);
    value->hosted = hosted;
    return value;
}

Str reading_name(Reading *reading, PyValue *value, bool *is_known) {
    const PyValue *text = py_to_text(reading->evaluator, value);
    if (is_known)
        *is_known = !text->is_partial;
    if (!text->is_partial)
        return text->text;
    Buf name = {reading->arena};
    for (Str rest = text->text; rest.len > 0;) {
        bool opens = str_starts_with(rest, STR("{{ ")), closes = str_starts_with(rest, STR(" }}"));
        buf_add(&name, opens ? STR("{") : closes ? STR("}") : str_slice(rest, 0, 1));
        rest = str_slice(rest, opens || closes ? 3 : 1, rest.len);
    }
    return buf_str(&name);
}

PyValueVec reading_items(Reading *reading, PyValue *value) {
    PyValueVec items = {0};
    if (py_is(value, PY_SEQUENCE))
        return value->items;
    if (!py_is_nothing(value))
        vec_push(reading->arena, &items, value);
    return items;
}

/* ---- Warnings ---- */

static void add_warning(Reading *reading, Diag warning) {
    Str key =
        str_concat(reading->arena, place_format(reading->arena, warning.place), warning.message);
    if (map_add(reading->arena, &reading->warned, key))
        vec_push(reading->arena, &reading->warnings, warning);
}

void reading_warn(Reading *reading, Place place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_warning(
        reading,
        (Diag){place, str_vformat(reading->arena, format, arguments),
               STR("That part is missing from the graph, and a change to it is not seen.")});
    va_end(arguments);
}

void reading_gap(Reading *reading, TaskDraft *task, const char *format, ...) {
    if (diag_failed(&task->gap))
        return;
    va_list arguments;
    va_start(arguments, format);
    task->gap = (Diag){task->task.place, str_vformat(reading->arena, format, arguments)};
    va_end(arguments);
}

Str reading_shorten(Reading *reading, Str code) {
    Str rest = code;
    Str start = text_prefix(str_take_until(&rest, '\n'), LONGEST_CODE_SHOWN);
    return start.len < code.len ? str_concat(reading->arena, start, STR("...")) : code;
}

/* ---- Drafts ---- */

DagDraft *reading_add_dag(Reading *reading, Str orchestrator, Str noun, Str name) {
    DagDraft *draft = NEW(reading->arena, DagDraft);
    draft->dag =
        (Dag){.name = name, orchestrator, noun, .place = py_outer_place(reading->evaluator)};
    vec_push(reading->arena, &reading->dags, draft);
    return draft;
}

TaskDraft *reading_add_task(Reading *reading, Str name, Str operator) {
    TaskDraft *draft = NEW(reading->arena, TaskDraft);
    draft->task =
        (WorkflowTask){.name = name, operator, .place = py_outer_place(reading->evaluator)};
    vec_push(reading->arena, &reading->tasks, draft);
    const PyDoubt *doubt = py_doubt(reading->evaluator);
    if (doubt)
        reading_gap(reading, draft, "%s `%.*s`, which is known only at run time",
                    doubt->is_loop ? "is made in a loop over" : "depends on",
                    STR_ARG(reading_shorten(reading, doubt->code)));
    return draft;
}

void reading_join(Reading *reading, DagDraft *dag, TaskDraft *task) {
    if (!task->dag)
        task->dag = dag;
    vec_push(reading->arena, &dag->tasks, task);
    map_put(reading->arena, &dag->by_name, task->task.name, task);
}

void reading_order(Reading *reading, TaskDraft *before, TaskDraft *after) {
    if (before == after)
        return;
    if (before->next.len >= EDGE_LIMIT_PER_TASK) {
        reading_gap(reading, before, "precedes more tasks than downwind follows");
        return;
    }
    vec_push(reading->arena, &before->next, after);
    vec_push(reading->arena, &after->previous, before);
}

static Str address_key(TaskDraft *const *task) {
    return (Str){(const char *)task, sizeof(TaskDraft *)};
}

TaskDraftVec reading_ends(Reading *reading, const TaskDraftVec *tasks, TaskEnd end) {
    Arena *scratch = arena_new();
    Map members = {0};
    for (size_t i = 0; i < tasks->len; i++)
        map_add(scratch, &members, address_key(&tasks->items[i]));
    TaskDraftVec ends = {0};
    for (size_t i = 0; i < tasks->len; i++) {
        const TaskDraftVec *beyond =
            end == FIRST_TASKS ? &tasks->items[i]->previous : &tasks->items[i]->next;
        bool is_end = true;
        for (size_t j = 0; is_end && j < beyond->len; j++)
            is_end = !map_find(&members, address_key(&beyond->items[j]));
        if (is_end)
            vec_push(reading->arena, &ends, tasks->items[i]);
    }
    arena_free(scratch);
    return ends;
}

/* ---- The result ---- */

/* A later one with the same name is told apart by its file, so that ids outlast other edits. */
static Str unique_id(Reading *reading, Map *taken, Str id, Place place) {
    Str unique = id;
    for (size_t copy = 1; !map_add(reading->arena, taken, unique); copy++)
        unique = copy == 1
                     ? str_format(reading->arena, "%.*s@%.*s", STR_ARG(id), STR_ARG(place.path))
                     : str_format(reading->arena, "%.*s@%.*s#%zu", STR_ARG(id), STR_ARG(place.path),
                                  taken->entries.len);
    return unique;
}

static void add_task(Reading *reading, Workflows *workflows, Map *ids, TaskDraft *draft) {
    WorkflowTask task = draft->task;
    const Dag *dag = &draft->dag->dag;
    if (task.id.len == 0)
        task.id =
            str_format(reading->arena, "task%.*s.%.*s",
                       STR_ARG(str_slice(dag->id, strlen("dag"), dag->id.len)), STR_ARG(task.name));
    task.id = unique_id(reading, ids, task.id, task.place);
    task.dag = (uint32_t)workflows->dags.len;
    task.is_resolved = !diag_failed(&draft->gap);
    draft->position = (uint32_t)workflows->tasks.len;
    vec_push(reading->arena, &workflows->tasks, task);
    if (!task.is_resolved)
        reading_warn(reading, task.place, "task '%.*s' %.*s", STR_ARG(task.name),
                     STR_ARG(draft->gap.message));
}

static PositionVec positions_of(Reading *reading, const TaskDraftVec *tasks) {
    PositionVec positions = {0};
    for (size_t i = 0; i < tasks->len; i++)
        if (tasks->items[i]->dag)
            vec_push(reading->arena, &positions, tasks->items[i]->position);
    positions_sort_unique(&positions);
    return positions;
}

static int compare_warnings(const void *a, const void *b) {
    const Diag *left = a, *right = b;
    int order = str_compare(left->place.path, right->place.path);
    if (order == 0 && left->place.line != right->place.line)
        return left->place.line < right->place.line ? -1 : 1;
    return order != 0 ? order : str_compare(left->message, right->message);
}

void reading_finish(Reading *reading, Workflows *workflows) {
    Map ids = {0};
    for (size_t i = 0; i < reading->dags.len; i++) {
        DagDraft *draft = reading->dags.items[i];
        draft->dag.id = unique_id(reading, &ids, draft->dag.id, draft->dag.place);
        for (size_t t = 0; t < draft->tasks.len; t++)
            if (draft->tasks.items[t]->dag == draft)
                add_task(reading, workflows, &ids, draft->tasks.items[t]);
        vec_push(reading->arena, &workflows->dags, draft->dag);
    }
    for (size_t i = 0; i < reading->dags.len; i++)
        workflows->dags.items[i].tasks = positions_of(reading, &reading->dags.items[i]->tasks);
    for (size_t i = 0; i < reading->tasks.len; i++) {
        const TaskDraft *draft = reading->tasks.items[i];
        if (draft->dag)
            workflows->tasks.items[draft->position].precedes = positions_of(reading, &draft->next);
        else
            reading_warn(reading, draft->task.place, "task '%.*s' is in no DAG that is known",
                         STR_ARG(draft->task.name));
    }
    vec_sort(&reading->warnings, compare_warnings);
    workflows->warnings = reading->warnings;
}
