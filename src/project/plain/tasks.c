#include "project/plain/tasks.h"

#include "project/plain/table_names.h"

/* ---- Files ---- */

typedef VEC(const TaskSql *) PieceVec;

/* The pieces of SQL that one task has in one file, or a whole file that any number of tasks run. */
typedef struct {
    Str label;
    PieceVec pieces;
    StepVec steps;
    uint32_t position; /* among the files */
} Bundle;

typedef struct {
    const Dialect *dialect;
    VEC(Bundle *) all;
    Map by_label;
} Bundles;

/* Jinja is gone before the SQL is read, so its quotes end no string. */
static Str without_quotes_in_jinja(Arena *out, Str text) {
    char *copy = arena_copy(out, text.ptr, text.len);
    for (size_t at = 0, start;
         (start = str_find(str_slice(text, at, text.len), STR("{{"))) != STR_NOT_FOUND;) {
        at += start;
        size_t length = str_find(str_slice(text, at, text.len), STR("}}"));
        if (length == STR_NOT_FOUND)
            break;
        for (size_t end = at + length; at < end; at++)
            if (copy[at] == '\'')
                copy[at] = '"';
    }
    return (Str){copy, text.len};
}

static void read_bundle(void *context, size_t index, Worker *worker) {
    const Bundles *bundles = context;
    Bundle *bundle = bundles->all.items[index];
    for (size_t i = 0; i < bundle->pieces.len; i++) {
        const TaskSql *piece = bundle->pieces.items[i];
        Str text = without_quotes_in_jinja(worker->keep, piece->text);
        StepVec steps = steps_read(worker->keep, worker->scratch, bundles->dialect, text);
        for (size_t s = 0; s < steps.len; s++) {
            Step step = steps.items[s];
            step.line += piece->place.line - 1;
            step.error.place.line += diag_failed(&step.error) ? piece->place.line - 1 : 0;
            /* What does not parse stands alone, so that it puts no table in doubt. */
            if (diag_failed(&step.error) && step.kind != STEP_SCRIPT)
                step.kind = STEP_QUERY;
            vec_push(worker->keep, &bundle->steps, step);
        }
    }
}

static Str label_of(Arena *arena, const WorkflowTask *task, const TaskSql *piece) {
    Str label = piece->is_file ? piece->place.path : str_slice(task->id, strlen("task."), SIZE_MAX);
    const TaskSql *first_inline = task->sql.items;
    while (first_inline < piece && first_inline->is_file)
        first_inline++;
    if (!piece->is_file && !str_eq(piece->place.path, first_inline->place.path))
        return str_format(arena, "%.*s:%.*s", STR_ARG(label), STR_ARG(piece->place.path));
    return label;
}

static void add_piece(Arena *arena, Bundles *bundles, Str label, const TaskSql *piece) {
    MapEntry *entry = map_entry(arena, &bundles->by_label, label);
    if (!entry->value) {
        entry->value = arena_copy(arena, &(Bundle){label}, sizeof(Bundle));
        vec_push(arena, &bundles->all, entry->value);
    }
    Bundle *bundle = entry->value;
    if (!piece->is_file || bundle->pieces.len == 0)
        vec_push(arena, &bundle->pieces, piece);
}

static int compare_bundles(const void *a, const void *b) {
    return str_compare((*(Bundle *const *)a)->label, (*(Bundle *const *)b)->label);
}

/* The project's own file that the piece is, or NULL. */
static const SqlFile *own_file(const Map *own_paths, const TaskSql *piece) {
    return piece->is_file ? map_get(own_paths, piece->place.path) : NULL;
}

static Bundles read_bundles(const ReaderInput *input, const Dialect *dialect,
                            const Map *own_paths) {
    Bundles bundles = {dialect};
    for (size_t t = 0; t < input->workflows->tasks.len; t++) {
        const WorkflowTask *task = &input->workflows->tasks.items[t];
        for (size_t i = 0; i < task->sql.len; i++) {
            const TaskSql *piece = &task->sql.items[i];
            if (!own_file(own_paths, piece))
                add_piece(input->arena, &bundles, label_of(input->arena, task, piece), piece);
        }
    }
    /* Where tasks stand in their files says nothing of the order of their statements. */
    vec_sort(&bundles.all, compare_bundles);
    pool_for(input->pool, bundles.all.len, read_bundle, &bundles);
    return bundles;
}

TaskFiles task_files_read(const ReaderInput *input, Project *project, const SqlFileVec *own) {
    Arena *arena = input->arena;
    const Workflows *workflows = project->workflows = input->workflows;
    if (!workflows)
        return (TaskFiles){input, project, *own};
    TaskFiles result = {input, project,
                        .by_task = NEW_ARRAY(arena, PositionVec, workflows->tasks.len)};
    Map own_paths = {0};
    for (size_t i = 0; i < own->len; i++) {
        vec_push(arena, &result.files, own->items[i]);
        map_put(arena, &own_paths, own->items[i].path, &own->items[i]);
    }

    Bundles bundles = read_bundles(input, project->dialect, &own_paths);
    for (size_t i = 0; i < bundles.all.len; i++) {
        Bundle *bundle = bundles.all.items[i];
        bundle->position = (uint32_t)result.files.len;
        vec_push(arena, &result.files,
                 (SqlFile){bundle->pieces.items[0]->place.path, .steps = bundle->steps,
                           .task_label = bundle->label});
    }
    for (size_t t = 0; t < workflows->tasks.len; t++) {
        const WorkflowTask *task = &workflows->tasks.items[t];
        PositionVec *runs = &result.by_task[t];
        for (size_t i = 0; i < task->sql.len; i++) {
            const TaskSql *piece = &task->sql.items[i];
            const SqlFile *file = own_file(&own_paths, piece);
            const Bundle *bundle = map_get(&bundles.by_label, label_of(arena, task, piece));
            uint32_t position = file ? (uint32_t)(file - own->items) : bundle->position;
            if (piece->is_file || runs->len == 0 || vec_last(runs) != position)
                vec_push(arena, runs, position);
        }
    }
    return result;
}

/* ---- What each task reads and writes ---- */

static void add_once(Arena *arena, ResourceVec *list, const Resource *resource) {
    for (size_t i = 0; i < list->len; i++)
        if (list->items[i] == resource)
            return;
    if (resource)
        vec_push(arena, list, resource);
}

static void add_declared(const TableNames *names, ResourceVec *list, const StrVec *declared) {
    for (size_t i = 0; i < declared->len; i++)
        add_once(names->arena, list, table_names_find_declared(names, declared->items[i]));
}

static const Resource *linked(const Link *link) {
    return link->relation && !diag_failed(&link->relation->clash) ? &link->relation->resource
                                                                  : link->outside;
}

static void add_event(Arena *arena, TaskTables *tables, const Event *event) {
    tables->statements = hash_mix(tables->statements, event->step->hash);
    if (event->relation)
        add_once(arena, &tables->writes, &event->relation->resource);
    if ((!event->relation || event->step->also_script) && event->file->task_label.len > 0)
        tables->unanalysed = hash_mix(tables->unanalysed, event->step->hash);
    add_once(arena, &tables->writes, event->target.outside);
    for (size_t i = 0; i < event->step->reads.len; i++)
        add_once(arena, &tables->reads, linked(&event->reads[i]));
}

/* `firsts` has the position of each file's first event, and then the number of events. */
static TaskTables describe_sql(const TaskFiles *files, const PositionVec *runs, const Event *events,
                               const size_t *firsts) {
    Arena *arena = files->input->arena;
    TaskTables tables = {0};
    PositionVec each = {0};
    for (size_t i = 0; i < runs->len; i++) {
        const SqlFile *file = &files->files.items[runs->items[i]];
        vec_push(arena, &tables.files, file->task_label.len > 0 ? file->task_label : file->path);
        vec_push(arena, &each, runs->items[i]);
    }
    positions_sort_unique(&each);
    for (size_t i = 0; i < each.len; i++)
        for (size_t e = firsts[each.items[i]]; e < firsts[each.items[i] + 1]; e++)
            add_event(arena, &tables, &events[e]);
    return tables;
}

void task_files_describe(const TaskFiles *files, const Relations *relations,
                         const DraftVec *drafts) {
    Arena *arena = files->input->arena;
    const Workflows *workflows = files->project->workflows;
    if (!workflows)
        return;
    TaskTables *tables = NEW_ARRAY(arena, TaskTables, workflows->tasks.len + 1);
    files->project->task_tables = tables;
    size_t *firsts = NEW_ARRAY(arena, size_t, files->files.len + 1);
    for (size_t i = 0; i < files->files.len; i++)
        firsts[i + 1] = firsts[i] + files->files.items[i].steps.len;

    TableNames names = {0}; /* made when first needed */
    for (size_t t = 0; t < workflows->tasks.len; t++) {
        const WorkflowTask *task = &workflows->tasks.items[t];
        tables[t] = describe_sql(files, &files->by_task[t], relations->events.items, firsts);
        if (!names.arena && task->inlets.len + task->outlets.len > 0)
            names = table_names_index(arena, drafts);
        add_declared(&names, &tables[t].reads, &task->inlets);
        add_declared(&names, &tables[t].writes, &task->outlets);
    }
}
