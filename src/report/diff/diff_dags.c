#include "report/diff/diff_dags.h"

enum { DAGS_SHOWN = 30, TASKS_SHOWN = 20, NAMES_SHOWN = 5 };

static const Dag *dag_of(const DagDiff *diff) {
    return diff->head ? diff->head : diff->base;
}

static const Task *task_of(const TaskDiff *diff) {
    return diff->head ? diff->head : diff->base;
}

static StrVec names_of(Arena *out, const ResourceVec *resources, bool of_tests) {
    StrVec names = {0};
    for (size_t i = 0; i < resources->len; i++)
        if (resource_is_test(resources->items[i]) == of_tests)
            vec_push(out, &names, resources->items[i]->name);
    return names;
}

/* ---- The projects of a repository share its DAGs ---- */

static void append(Arena *arena, ResourceVec *all, const ResourceVec *more) {
    ResourceVec both = {0};
    for (size_t i = 0; i < all->len + more->len; i++)
        vec_push(arena, &both, i < all->len ? all->items[i] : more->items[i - all->len]);
    *all = both;
}

static void append_changes(Arena *arena, ResourceChanges *all, const ResourceChanges *more) {
    append(arena, &all->added, &more->added);
    append(arena, &all->removed, &more->removed);
}

static void merge_task(Arena *arena, DagDiff *dag, const TaskDiff *task, bool is_new_dag) {
    for (size_t i = 0; !is_new_dag && i < dag->tasks.len; i++) {
        TaskDiff *same = &dag->tasks.items[i];
        if (!str_eq(task_of(same)->id, task_of(task)->id))
            continue;
        append_changes(arena, &same->runs, &task->runs);
        append_changes(arena, &same->reads, &task->reads);
        append_changes(arena, &same->writes, &task->writes);
        append(arena, &same->abandoned, &task->abandoned);
        return;
    }
    vec_push(arena, &dag->tasks, *task);
}

/* A DagDiff for each id. */
static Map merge_dags(Arena *arena, const DiffReport *report) {
    Map merged = {0};
    for (size_t d = 0; d < report->diffs.len; d++) {
        for (size_t i = 0; i < report->diffs.items[d]->dags.len; i++) {
            const DagDiff *dag = &report->diffs.items[d]->dags.items[i];
            MapEntry *entry = map_entry(arena, &merged, dag_of(dag)->id);
            bool is_new = !entry->value;
            DagDiff empty = {dag->base, dag->head, dag->status, dag->has_other_timetable};
            if (is_new)
                entry->value = arena_copy(arena, &empty, sizeof empty);
            for (size_t t = 0; t < dag->tasks.len; t++)
                merge_task(arena, entry->value, &dag->tasks.items[t], is_new);
        }
    }
    return merged;
}

/* ---- For people ---- */

static void begin_task(Document *document, Style style, const char *label, const TaskDiff *diff) {
    document_labelled(document, BLOCK_ITEM, style, label);
    document_say(document, STYLE_PLAIN, "task ");
    document_add(document, STYLE_NAME, task_of(diff)->name);
}

/* Tests are only counted. */
static void add_resources(Document *document, const char *verb, const ResourceVec *resources) {
    StrVec names = names_of(document->arena, resources, false);
    size_t tests = resources->len - names.len;
    document_say(document, STYLE_PLAIN, "%s ", verb);
    document_names(document, &names, NAMES_SHOWN);
    if (tests > 0)
        document_say(document, STYLE_PLAIN, "%s%.*s", names.len > 0 ? ", with " : "",
                     STR_ARG(document_count(document->arena, tests, "test")));
}

static void add_followed(Document *document, const char *verb, const Task *task,
                         const TaskVec *tasks) {
    StrVec names = {0};
    for (size_t i = 0; i < tasks->len; i++)
        vec_push(document->arena, &names,
                 tasks->items[i]->dag == task->dag ? tasks->items[i]->name
                                                   : tasks->items[i]->full_name);
    document_say(document, STYLE_PLAIN, "%s ", verb);
    document_names(document, &names, NAMES_SHOWN);
}

static void add_abandoned(Document *document, const TaskDiff *diff) {
    StrVec names = names_of(document->arena, &diff->abandoned, false);
    if (names.len == 0)
        return;
    document_block(document, BLOCK_DETAIL);
    document_say(document, STYLE_WARNING, "no task is known to run ");
    document_names(document, &names, NAMES_SHOWN);
    document_say(document, STYLE_WARNING, " any more");
}

static void add_one_sided(Document *document, const TaskDiff *diff) {
    bool is_new = diff->status == STATUS_ADDED;
    const ResourceVec *runs = is_new ? &diff->runs.added : &diff->runs.removed;
    const ResourceVec *writes = is_new ? &diff->writes.added : &diff->writes.removed;
    begin_task(document, is_new ? STYLE_GOOD : STYLE_BAD, is_new ? "added" : "removed", diff);
    if (diff->follows_added.len > 0)
        add_followed(document, ", after", diff->head, &diff->follows_added);
    if (runs->len > 0)
        add_resources(document, is_new ? ": runs" : ": ran", runs);
    else if (writes->len > 0)
        add_resources(document, is_new ? ": writes" : ": wrote", writes);
    add_abandoned(document, diff);
}

static void add_changes(Document *document, const TaskDiff *diff, const char *verb,
                        const ResourceChanges *changes) {
    Arena *arena = document->arena;
    if (changes->added.len > 0) {
        begin_task(document, STYLE_GOOD, verb, diff);
        add_resources(document, str_to_c(arena, str_format(arena, ": now %s", verb)),
                      &changes->added);
    }
    if (changes->removed.len > 0) {
        begin_task(document, STYLE_WARNING, verb, diff);
        add_resources(document, str_to_c(arena, str_format(arena, ": no longer %s", verb)),
                      &changes->removed);
    }
}

static void add_modified(Document *document, const TaskDiff *diff) {
    add_changes(document, diff, "runs", &diff->runs);
    add_abandoned(document, diff);
    if (diff->runs_unknown) {
        begin_task(document, STYLE_WARNING, "runs", diff);
        document_say(document, STYLE_PLAIN,
                     ": its dbt command changed, to an effect that only a run can tell");
    }
    add_changes(document, diff, "reads", &diff->reads);
    add_changes(document, diff, "writes", &diff->writes);
    if (diff->sql != SEMANTIC_EQUIVALENT) {
        begin_task(document, STYLE_WARNING, "sql", diff);
        document_say(document, STYLE_PLAIN, ": its SQL changed%s",
                     diff->sql == SEMANTIC_INDETERMINATE ? ", and could not be compared" : "");
    }
    if (diff->follows_added.len + diff->follows_removed.len > 0)
        begin_task(document, STYLE_WARNING, "order", diff);
    if (diff->follows_added.len > 0)
        add_followed(document, ": now follows", diff->head, &diff->follows_added);
    if (diff->follows_removed.len > 0)
        add_followed(document,
                     diff->follows_added.len > 0 ? ", and no longer" : ": no longer follows",
                     diff->base, &diff->follows_removed);
    if (diff->has_other_operator) {
        begin_task(document, STYLE_WARNING, "operator", diff);
        document_say(document, STYLE_PLAIN, ": was %.*s, now %.*s", STR_ARG(diff->base->operator),
                     STR_ARG(diff->head->operator));
    }
}

static void add_timetable(Document *document, const char *before, Str timetable) {
    document_say(document, STYLE_PLAIN, "%s", before);
    document_add(document, timetable.len > 0 ? STYLE_NAME : STYLE_PLAIN,
                 timetable.len > 0 ? timetable : STR("none"));
}

static void add_dag(Document *document, const DagDiff *diff) {
    const Dag *dag = dag_of(diff);
    document_section(document, false);
    document_say(document, STYLE_PLAIN, "%.*s ", STR_ARG(dag->noun));
    document_add(document, STYLE_NAME, dag->name);
    if (diff->status == STATUS_MODIFIED)
        document_say(document, STYLE_WARNING, ": changed");
    else
        document_say(document, diff->head ? STYLE_GOOD : STYLE_BAD,
                     diff->head ? ": added" : ": removed");
    document_say(document, STYLE_FAINT, "  (%.*s)", STR_ARG(dag->place.path));
    if (diff->has_other_timetable) {
        document_labelled(document, BLOCK_ITEM, STYLE_WARNING, "schedule");
        add_timetable(document, "was ", diff->base->timetable);
        add_timetable(document, ", now ", diff->head->timetable);
    }
    for (size_t i = 0; i < diff->tasks.len && i < TASKS_SHOWN; i++) {
        const TaskDiff *task = &diff->tasks.items[i];
        (task->status == STATUS_MODIFIED ? add_modified : add_one_sided)(document, task);
    }
    report_add_rest(document, diff->tasks.len, TASKS_SHOWN);
}

void diff_dags_add(Document *document, const DiffReport *report) {
    Map dags = merge_dags(document->arena, report);
    for (size_t i = 0; i < dags.entries.len && i < DAGS_SHOWN; i++)
        add_dag(document, dags.entries.items[i].value);
    if (dags.entries.len <= DAGS_SHOWN)
        return;
    StrVec rest = {0};
    for (size_t i = DAGS_SHOWN; i < dags.entries.len; i++)
        vec_push(document->arena, &rest, dag_of(dags.entries.items[i].value)->name);
    document_section(document, false);
    document_add(document, STYLE_PLAIN, document_count(document->arena, rest.len, "more DAG"));
    document_block(document, BLOCK_ITEM);
    document_names(document, &rest, REPORT_NAMES_SHOWN);
}

/* ---- JSON ---- */

void diff_dags_json_tasks(JsonWriter *json, const char *key, const TaskVec *tasks) {
    json_begin_list(json, key);
    for (size_t i = 0; i < tasks->len; i++)
        json_string(json, NULL, tasks->items[i]->full_name);
    json_end_list(json);
}

static void write_changes(JsonWriter *json, const char *key, const ResourceChanges *changes,
                          bool of_tests) {
    StrVec added = names_of(json->out->arena, &changes->added, of_tests);
    StrVec removed = names_of(json->out->arena, &changes->removed, of_tests);
    json_begin_object(json, key);
    json_strings(json, "added", &added);
    json_strings(json, "removed", &removed);
    json_end_object(json);
}

static void write_was_and_now(JsonWriter *json, const char *key, Str was, Str now) {
    json_begin_object(json, key);
    json_string_or_null(json, "was", was);
    json_string_or_null(json, "now", now);
    json_end_object(json);
}

static void write_task(JsonWriter *json, const TaskDiff *diff) {
    const Task *task = task_of(diff);
    StrVec abandoned = names_of(json->out->arena, &diff->abandoned, false);
    json_begin_object(json, NULL);
    json_string(json, "name", task->name);
    json_string(json, "id", task->id);
    report_json_place(json, task->place);
    json_string(json, "status", diff_report_status(diff->status));
    json_bool(json, "resolved", task->is_resolved);
    write_was_and_now(json, "operator", diff->base ? diff->base->operator:(Str){0},
                      diff->head ? diff->head->operator:(Str){0});
    json_string(json, "sql", diff_report_semantic(diff->sql));
    write_changes(json, "runs", &diff->runs, false);
    write_changes(json, "tests", &diff->runs, true);
    json_bool(json, "runs_unknown", diff->runs_unknown);
    json_strings(json, "run_by_no_task", &abandoned);
    write_changes(json, "reads", &diff->reads, false);
    write_changes(json, "writes", &diff->writes, false);
    json_begin_object(json, "follows");
    diff_dags_json_tasks(json, "added", &diff->follows_added);
    diff_dags_json_tasks(json, "removed", &diff->follows_removed);
    json_end_object(json);
    json_end_object(json);
}

void diff_dags_json(JsonWriter *json, const DiffReport *report) {
    Map dags = merge_dags(json->out->arena, report);
    json_begin_list(json, "dags");
    for (size_t i = 0; i < dags.entries.len; i++) {
        const DagDiff *change = dags.entries.items[i].value;
        const Dag *dag = dag_of(change);
        json_begin_object(json, NULL);
        json_string(json, "name", dag->name);
        json_string(json, "id", dag->id);
        json_string(json, "orchestrator", dag->orchestrator);
        report_json_place(json, dag->place);
        json_string(json, "status", diff_report_status(change->status));
        write_was_and_now(json, "schedule", change->base ? change->base->timetable : (Str){0},
                          change->head ? change->head->timetable : (Str){0});
        json_begin_list(json, "tasks");
        for (size_t t = 0; t < change->tasks.len; t++)
            write_task(json, &change->tasks.items[t]);
        json_end_list(json);
        json_end_object(json);
    }
    json_end_list(json);
}
