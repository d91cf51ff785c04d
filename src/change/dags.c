#include "change/dags.h"

#include <assert.h>

#include "graph/schedule.h"

typedef struct {
    const Schedule *schedule;
    const Workflows *workflows;
    const TaskTables *tables;
    Map dags, tasks;        /* by id */
    PositionVec *previous;  /* for each task */
    PositionVec *concerned; /* for each pair, the tasks that run, read or write it */
    bool *is_run;           /* for each pair */
} Index;

typedef struct {
    Revisions *revisions;
    Arena *arena;
    Diff *diff;
    Index sides[SIDE_COUNT];
    bool *marks; /* for each pair; all false between uses */
} Comparer;

static size_t position_of(const Comparer *comparer, const Resource *resource) {
    return pair_of(comparer->revisions, resource)->index;
}

static void index_concerns(Comparer *comparer, Index *index, uint32_t task,
                           const ResourceVec *list) {
    for (size_t i = 0; i < list->len; i++)
        vec_push(comparer->arena, &index->concerned[position_of(comparer, list->items[i])], task);
}

static void index_side(Comparer *comparer, Side side) {
    Arena *arena = comparer->arena;
    Revisions *revisions = comparer->revisions;
    const Schedule *schedule = schedule_make(arena, revisions->pool, revisions->graphs[side]);
    Index *index = &comparer->sides[side];
    *index = (Index){schedule, revisions->projects[side]->workflows,
                     revisions->projects[side]->task_tables};
    index->previous = NEW_ARRAY(arena, PositionVec, schedule->tasks.len + 1);
    index->concerned = NEW_ARRAY(arena, PositionVec, revisions->pairs.len + 1);
    index->is_run = NEW_ARRAY(arena, bool, revisions->pairs.len + 1);
    for (size_t i = 0; i < schedule->dags.len; i++)
        map_put(arena, &index->dags, schedule->dags.items[i].id, &schedule->dags.items[i]);
    for (uint32_t i = 0; i < schedule->tasks.len; i++) {
        const Task *task = &schedule->tasks.items[i];
        map_put(arena, &index->tasks, task->id, task);
        for (size_t n = 0; n < task->precedes.len; n++)
            vec_push(arena, &index->previous[task->precedes.items[n]], i);
        for (size_t r = 0; r < task->runs.len; r++)
            index->is_run[position_of(comparer, task->runs.items[r])] = true;
        index_concerns(comparer, index, i, &task->runs);
        index_concerns(comparer, index, i, &task->writes);
        /* Where SQL reads a table, the relation that it writes says whether a change reaches it. */
        if (hash_eq(index->tables[i].statements, (Hash){0}))
            index_concerns(comparer, index, i, &task->reads);
    }
}

/* ---- Files that could not be read ---- */

static const WorkflowFile *find_unread(const Project *project, Str path) {
    for (size_t i = 0; project->workflows && i < project->workflows->files.len; i++) {
        const WorkflowFile *file = &project->workflows->files.items[i];
        if (diag_failed(&file->error) && str_eq(file->path, path))
            return file;
    }
    return NULL;
}

static bool is_unread(const Revisions *revisions, Str path) {
    return find_unread(revisions->projects[SIDE_BASE], path) ||
           find_unread(revisions->projects[SIDE_HEAD], path);
}

static bool is_changed(const Revisions *revisions, Str path) {
    const StrVec *changed = revisions->options->changed_paths;
    return !changed || strvec_contains(changed, path);
}

static void refuse_unread(Comparer *comparer, Side side) {
    const Revisions *revisions = comparer->revisions;
    const Workflows *workflows = revisions->projects[side]->workflows;
    for (size_t i = 0; workflows && i < workflows->files.len; i++) {
        Refusal refusal = {.why = workflows->files.items[i].error};
        Str path = refusal.why.place.path;
        bool is_in_both = find_unread(revisions->projects[pair_other_side(side)], path);
        if (!diag_failed(&refusal.why) ||
            (is_in_both && (side == SIDE_BASE || !is_changed(revisions, path))))
            continue;
        if (side == SIDE_BASE)
            refusal.why = pair_error_at_base(comparer->arena, refusal.why);
        refusal.why.hint = STR("Its DAGs are not compared.");
        vec_push(comparer->arena, &comparer->diff->refusals, refusal);
    }
}

static bool has_own_parent(const Resource *resource) {
    for (size_t i = 0; resource && i < resource->parents.len; i++)
        if (!resource->parents.items[i]->is_task_sql)
            return true;
    return false;
}

bool dags_leave_out(const Revisions *revisions, const Pair *pair) {
    const Resource *resource = pair_resource(pair);
    if (!resource->is_task_sql)
        return false;
    if (revisions->options->is_further_project && !has_own_parent(pair->sides[SIDE_BASE]) &&
        !has_own_parent(pair->sides[SIDE_HEAD]))
        return true;
    /* Nothing can read a bare query, so its coming or going is only a change to its task. */
    return !pair_has_both(pair) &&
           (is_unread(revisions, resource->place.path) ||
            (resource_is_bare_query(resource) && !pair->verdict.refusals.len));
}

/* ---- Tasks ---- */

/* Those of `list` that `other` lacks, and that both revisions have unless `any`. */
static ResourceVec only_in(Comparer *comparer, const ResourceVec *list, const ResourceVec *other,
                           bool any) {
    ResourceVec found = {0};
    for (size_t i = 0; i < other->len; i++)
        comparer->marks[position_of(comparer, other->items[i])] = true;
    for (size_t i = 0; i < list->len; i++) {
        const Pair *pair = pair_of(comparer->revisions, list->items[i]);
        if (!comparer->marks[pair->index] && (any || pair_has_both(pair)) &&
            !resource_is_bare_query(list->items[i]))
            vec_push(comparer->arena, &found, list->items[i]);
    }
    for (size_t i = 0; i < other->len; i++)
        comparer->marks[position_of(comparer, other->items[i])] = false;
    return found;
}

static size_t task_position(const Index *index, const Task *task) {
    return (size_t)(task - index->schedule->tasks.items);
}

/* The tasks that `task` follows on one side only. */
static TaskVec followed_only_in(Comparer *comparer, Side side, const Task *task, const Task *twin) {
    const Index *index = &comparer->sides[side], *other = &comparer->sides[pair_other_side(side)];
    const PositionVec *previous = &index->previous[task_position(index, task)];
    TaskVec found = {0};
    for (size_t i = 0; i < previous->len; i++) {
        const Task *before = &index->schedule->tasks.items[previous->items[i]];
        const Task *counterpart = map_get(&other->tasks, before->id);
        bool is_kept = !counterpart && is_unread(comparer->revisions, before->place.path);
        for (size_t n = 0; twin && counterpart && n < counterpart->precedes.len; n++)
            is_kept |= counterpart->precedes.items[n] == task_position(other, twin);
        if (!is_kept)
            vec_push(comparer->arena, &found, before);
    }
    return found;
}

static bool knows_what_it_runs(const Task *task) {
    return task->is_resolved || task->runs.len > 0;
}

static void compare_resources(Comparer *comparer, TaskDiff *diff) {
    static const Task none = {.is_resolved = true};
    const Task *base = diff->base ? diff->base : &none, *head = diff->head ? diff->head : &none;
    if (knows_what_it_runs(base))
        diff->runs.added = only_in(comparer, &head->runs, &base->runs, !diff->base);
    if (knows_what_it_runs(head))
        diff->runs.removed = only_in(comparer, &base->runs, &head->runs, false);
    diff->reads.added = only_in(comparer, &head->reads, &base->reads, !diff->base);
    diff->reads.removed = only_in(comparer, &base->reads, &head->reads, false);
    diff->writes.added = only_in(comparer, &head->writes, &base->writes, !diff->base);
    diff->writes.removed = only_in(comparer, &base->writes, &head->writes, false);
    for (size_t i = 0; i < diff->runs.removed.len; i++)
        if (!comparer->sides[SIDE_HEAD].is_run[position_of(comparer, diff->runs.removed.items[i])])
            vec_push(comparer->arena, &diff->abandoned, diff->runs.removed.items[i]);
}

static StrVec files_also_in(Arena *out, const TaskTables *tables, const TaskTables *other) {
    StrVec shared = {0};
    for (size_t i = 0; i < tables->files.len; i++)
        if (strvec_contains(&other->files, tables->files.items[i]))
            vec_push(out, &shared, tables->files.items[i]);
    return shared;
}

/* Statements in different files have no order of their own, so only the task shows it. */
static bool reorders_files(Arena *arena, const TaskTables *was, const TaskTables *now) {
    StrVec before = files_also_in(arena, was, now), after = files_also_in(arena, now, was);
    return !strvec_equal(&before, &after);
}

/* Other statements are the same SQL if every relation that they write is proved the same. */
static void compare_sql(Comparer *comparer, TaskDiff *diff) {
    const Index *base = &comparer->sides[SIDE_BASE], *head = &comparer->sides[SIDE_HEAD];
    const TaskTables *was = &base->tables[task_position(base, diff->base)];
    const TaskTables *now = &head->tables[task_position(head, diff->head)];
    bool differs = reorders_files(comparer->arena, was, now);
    if (!differs && hash_eq(was->statements, now->statements))
        return;
    bool is_unanalysed = !hash_eq(was->unanalysed, now->unanalysed);
    differs |=
        was->writes.len != now->writes.len || diff->writes.added.len + diff->writes.removed.len > 0;
    for (size_t i = 0; i < now->writes.len; i++) {
        const RelationDiff *listed =
            pair_of(comparer->revisions, now->writes.items[i])->verdict.listed;
        differs |= listed && listed->semantic == SEMANTIC_MEANING_CHANGED;
        is_unanalysed |= listed && listed->semantic == SEMANTIC_INDETERMINATE;
    }
    diff->sql = is_unanalysed ? SEMANTIC_INDETERMINATE
                : differs     ? SEMANTIC_MEANING_CHANGED
                              : SEMANTIC_EQUIVALENT;
    Refusal refusal = {diff->head->name};
    diag_set(comparer->arena, &refusal.why, diff->head->place,
             "its SQL changed in a statement that is not analysed");
    if (!hash_eq(was->unanalysed, now->unanalysed))
        vec_push(comparer->arena, &comparer->diff->refusals, refusal);
}

static Hash dbt_words_of(const Index *index, const Task *task) {
    return index->workflows->tasks.items[task_position(index, task)].dbt_words;
}

static size_t count_changes(const ResourceChanges *changes) {
    return changes->added.len + changes->removed.len;
}

/* `base` or `head` is NULL if the DAG has it on one side only. */
static void compare_task(Comparer *comparer, DagDiff *dag, const Task *base, const Task *head) {
    assert(base || head);
    TaskDiff diff = {base, head, !base ? STATUS_ADDED : !head ? STATUS_REMOVED : STATUS_MODIFIED};
    const Task *task = head ? head : base;
    const Index *index = &comparer->sides[head ? SIDE_HEAD : SIDE_BASE];
    bool is_at_home = &index->schedule->dags.items[task->dag] == (head ? dag->head : dag->base);
    bool is_first = !comparer->revisions->options->is_further_project;
    if (diff.status != STATUS_MODIFIED && is_unread(comparer->revisions, task->place.path))
        return;
    if (is_at_home)
        compare_resources(comparer, &diff);
    if (is_at_home && is_first && head)
        diff.follows_added = followed_only_in(comparer, SIDE_HEAD, head, base);
    if (is_at_home && is_first && base && head) {
        diff.follows_removed = followed_only_in(comparer, SIDE_BASE, base, head);
        diff.has_other_operator = !str_eq(base->operator, head->operator);
        diff.runs_unknown =
            !(base->is_resolved && head->is_resolved) && count_changes(&diff.runs) == 0 &&
            !hash_eq(dbt_words_of(&comparer->sides[SIDE_BASE], base), dbt_words_of(index, head));
        compare_sql(comparer, &diff);
    }
    if ((is_first && diff.status != STATUS_MODIFIED) || diff.has_other_operator ||
        diff.runs_unknown || diff.sql != SEMANTIC_EQUIVALENT ||
        diff.follows_added.len + diff.follows_removed.len > 0 ||
        count_changes(&diff.runs) + count_changes(&diff.reads) + count_changes(&diff.writes) > 0)
        vec_push(comparer->arena, &dag->tasks, diff);
}

/* ---- DAGs ---- */

static Map index_members(Comparer *comparer, Side side, const Dag *dag) {
    Map members = {0};
    for (size_t i = 0; dag && i < dag->tasks.len; i++) {
        const Task *task = &comparer->sides[side].schedule->tasks.items[dag->tasks.items[i]];
        map_put(comparer->arena, &members, task->id, task);
    }
    return members;
}

static void compare_dag(Comparer *comparer, const Dag *base, const Dag *head) {
    assert(base || head);
    DagDiff diff = {base, head, !base ? STATUS_ADDED : !head ? STATUS_REMOVED : STATUS_MODIFIED};
    bool is_first = !comparer->revisions->options->is_further_project;
    if (diff.status != STATUS_MODIFIED &&
        is_unread(comparer->revisions, (head ? head : base)->place.path))
        return;
    Map was = index_members(comparer, SIDE_BASE, base),
        now = index_members(comparer, SIDE_HEAD, head);
    for (size_t i = 0; i < was.entries.len; i++)
        if (!map_find(&now, was.entries.items[i].key))
            compare_task(comparer, &diff, was.entries.items[i].value, NULL);
    for (size_t i = 0; i < now.entries.len; i++)
        compare_task(comparer, &diff, map_get(&was, now.entries.items[i].key),
                     now.entries.items[i].value);
    diff.has_other_timetable =
        is_first && base && head && !str_eq(base->timetable, head->timetable);
    if (diff.tasks.len > 0 || diff.has_other_timetable ||
        (is_first && diff.status != STATUS_MODIFIED))
        vec_push(comparer->arena, &comparer->diff->dags, diff);
}

static void compare_dags(Comparer *comparer) {
    const Index *base = &comparer->sides[SIDE_BASE], *head = &comparer->sides[SIDE_HEAD];
    for (size_t i = 0; i < base->schedule->dags.len; i++)
        if (!map_find(&head->dags, base->schedule->dags.items[i].id))
            compare_dag(comparer, &base->schedule->dags.items[i], NULL);
    for (size_t i = 0; i < head->schedule->dags.len; i++)
        compare_dag(comparer, map_get(&base->dags, head->schedule->dags.items[i].id),
                    &head->schedule->dags.items[i]);
}

/* Those that are new, and those of a file that changed, since they say what the diff cannot see. */
static void gather_warnings(Comparer *comparer) {
    Arena *arena = comparer->arena;
    const DiagVec *was = &comparer->sides[SIDE_BASE].schedule->warnings;
    const DiagVec *now = &comparer->sides[SIDE_HEAD].schedule->warnings;
    Map old = {0};
    for (size_t i = 0; i < was->len; i++)
        map_add(arena, &old, was->items[i].message);
    for (size_t i = 0; i < now->len; i++) {
        const Diag *warning = &now->items[i];
        if (!is_unread(comparer->revisions, warning->place.path) &&
            (!map_find(&old, warning->message) ||
             is_changed(comparer->revisions, warning->place.path)))
            vec_push(arena, &comparer->diff->warnings, *warning);
    }
}

/* ---- The tasks that a change reaches ---- */

static void add_concerned(Comparer *comparer, const Index *index, PositionVec *tasks,
                          const ResourceVec *resources) {
    for (size_t i = 0; i < resources->len; i++) {
        const PositionVec *more = &index->concerned[position_of(comparer, resources->items[i])];
        for (size_t t = 0; t < more->len; t++)
            vec_push(comparer->arena, tasks, more->items[t]);
    }
}

static void find_reached(Comparer *comparer, const RelationDiff *relation, Reach *reach,
                         const ResourceVec *breaks) {
    const Index *index = &comparer->sides[relation->head ? SIDE_HEAD : SIDE_BASE];
    const Resource *changed = relation->head ? relation->head : relation->base;
    PositionVec tasks = {0};
    add_concerned(comparer, index, &tasks, &(ResourceVec){&changed, 1, 1});
    add_concerned(comparer, index, &tasks, &reach->relations);
    add_concerned(comparer, index, &tasks, &reach->tests);
    add_concerned(comparer, index, &tasks, breaks);
    positions_sort_unique(&tasks);
    for (size_t i = 0; i < tasks.len; i++)
        vec_push(comparer->arena, &reach->tasks, &index->schedule->tasks.items[tasks.items[i]]);
}

static void find_all_reached(Comparer *comparer) {
    for (size_t i = 0; i < comparer->diff->relations.len; i++) {
        RelationDiff *relation = &comparer->diff->relations.items[i];
        if (relation->rows.semantic != SEMANTIC_EQUIVALENT)
            find_reached(comparer, relation, &relation->rows.reach, &(ResourceVec){0});
        for (size_t c = 0; relation->status == STATUS_MODIFIED && c < relation->columns.len; c++) {
            ColumnDiff *column = &relation->columns.items[c];
            if (column->semantic != SEMANTIC_INDETERMINATE)
                find_reached(comparer, relation, &column->reach, &column->breaks);
        }
    }
}

void dags_compare(Revisions *revisions, Diff *diff) {
    if (!diff->base->workflows && !diff->head->workflows)
        return;
    Comparer comparer = {revisions, revisions->arena, diff};
    comparer.marks = NEW_ARRAY(revisions->arena, bool, revisions->pairs.len + 1);
    for (Side side = 0; side < SIDE_COUNT; side++)
        index_side(&comparer, side);
    diff->base_schedule = comparer.sides[SIDE_BASE].schedule;
    diff->head_schedule = comparer.sides[SIDE_HEAD].schedule;
    find_all_reached(&comparer);
    if (revisions->options->selectors.len > 0)
        return;
    compare_dags(&comparer);
    gather_warnings(&comparer);
    for (Side side = 0; !revisions->options->is_further_project && side < SIDE_COUNT; side++)
        refuse_unread(&comparer, side);
}
