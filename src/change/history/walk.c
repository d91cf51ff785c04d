#include "change/history/walk.h"

#include "base/path.h"
#include "project/dbt/dbt.h"
#include "repo/file_changes.h"

/* Resources, in all the versions of one batch. Each takes some 20 kB. */
enum { BATCH_SIZE = 10000, LEAST_VERSION_SIZE = 200 };

static void free_batch(void *resource) {
    Walk *walk = resource;
    arena_free(walk->batch);
    walk->batch = NULL;
    walk->meanings = NULL;
    memset(&walk->versions, 0, sizeof walk->versions);
}

Walk *walk_open(Arena *arena, const Past *past, Diag *error) {
    Walk *walk = NEW(arena, Walk);
    *walk = (Walk){arena, past, log_open(arena, past->repo, &past->head, error)};
    walk->watch = (Watch){arena, walk->log};
    arena_on_free(arena, free_batch, walk);
    return walk->log ? walk : NULL;
}

static const Project *project_in(const Version *version) {
    return version->pinner.graph ? graph_project(version->pinner.graph) : NULL;
}

static void trim_batch(Walk *walk) {
    size_t size = 0;
    for (size_t i = 0; i < walk->versions.len; i++) {
        const Project *project = project_in(walk->versions.items[i]);
        size += LEAST_VERSION_SIZE + (project ? project->resources.len : 0);
    }
    if (size > BATCH_SIZE)
        free_batch(walk);
}

/* The one to share work with. All of a batch descend from its first, and so have one target. */
static Graph *find_similar(const Walk *walk, Extent extent) {
    Graph *any = NULL;
    for (size_t i = walk->versions.len; i-- > 0;) {
        const Version *version = walk->versions.items[i];
        if (version->pinner.graph && version->extent == extent)
            return version->pinner.graph;
        any = any ? any : version->pinner.graph;
    }
    return any;
}

static bool has_project(const Walk *walk, FileTree *files, Str directory) {
    if (walk->past->project->kind == PROJECT_DBT)
        return file_tree_exists(files, path_join(walk->batch, directory, STR(DBT_PROJECT_FILE)));
    return directory.len == 0 || file_tree_is_folder(files, directory);
}

/* ---- Focus ---- */

/* A source goes by its last part. True if the name is new. */
static bool add_to_focus(Walk *walk, Extent extent, Str name) {
    size_t dot = str_rfind_char(name, '.');
    name = dot == STR_NOT_FOUND ? name : str_slice(name, dot + 1, name.len);
    Map *focus = &walk->focus[extent];
    return !map_find(focus, name) && map_add(walk->arena, focus, str_copy(walk->arena, name));
}

static void add_ancestors(Walk *walk, Extent extent, const Resource *relation) {
    Map *focus = &walk->focus[extent];
    add_to_focus(walk, extent, path_stem(relation->place.path));
    if (map_find(focus, relation->id))
        return;
    map_add(walk->arena, focus, str_copy(walk->arena, relation->id));
    add_to_focus(walk, extent, relation->name);
    walk->needs_tasks |= relation->is_task_sql;
    for (size_t i = 0; i < relation->parents.len; i++)
        add_ancestors(walk, extent, relation->parents.items[i]);
}

void walk_add_introspected(Walk *walk, const Resource *relation) {
    if (map_find(&walk->introspected, relation->name))
        return;
    map_add(walk->arena, &walk->introspected, str_copy(walk->arena, relation->name));
    add_ancestors(walk, EXTENT_NEAR, relation);
}

/* It grows whenever the extent does. What is introspected is upstream anyway. */
static size_t count_names(const Walk *walk, Extent extent) {
    return walk->subjects.entries.len +
           (extent == EXTENT_NEAR ? walk->introspected.entries.len : 0);
}

void walk_add_subject(Walk *walk, Str name, const Resource *relation) {
    if (map_find(&walk->subjects, name))
        return;
    map_add(walk->arena, &walk->subjects, str_copy(walk->arena, name));
    add_to_focus(walk, EXTENT_NEAR, name);
    add_to_focus(walk, EXTENT_UPSTREAM, name);
    if (!relation)
        return;
    add_to_focus(walk, EXTENT_NEAR, path_stem(relation->place.path));
    for (size_t i = 0; i < relation->parents.len; i++)
        add_to_focus(walk, EXTENT_NEAR, relation->parents.items[i]->name);
    add_ancestors(walk, EXTENT_UPSTREAM, relation);
}

typedef enum { FOCUS_ENOUGH, FOCUS_WIDENED, FOCUS_USELESS } FocusVerdict;

/* Adds the names that the subjects need and this project lacks. */
static FocusVerdict widen_focus(Walk *walk, const Project *project, Extent extent) {
    FocusVerdict verdict = FOCUS_ENOUGH;
    bool *needs_parents = NEW_ARRAY(walk->batch, bool, project->resources.len);
    for (size_t i = project->resources.len; i-- > 0;) {
        const Resource *resource = project->resources.items[i];
        bool is_subject = map_find(&walk->subjects, resource->name) != NULL;
        needs_parents[i] |= extent == EXTENT_UPSTREAM
                                ? is_subject
                                : map_find(&walk->introspected, resource->name) != NULL;
        if (!needs_parents[i] && !is_subject)
            continue;
        if (resource->reads_graph)
            return FOCUS_USELESS;
        for (size_t m = 0; m < resource->missing.len; m++)
            if (add_to_focus(walk, extent, resource->missing.items[m].name))
                verdict = FOCUS_WIDENED;
        for (size_t p = 0; needs_parents[i] && p < resource->parents.len; p++)
            needs_parents[resource->parents.items[p]->index] = true;
    }
    return verdict;
}

/* ---- Loading ---- */

static Graph *load_graph(Walk *walk, Version *version) {
    FileTree *files = log_files(walk->log, version->commit, &version->error);
    if (!files || !has_project(walk, files, version->directory))
        return NULL;
    const Past *past = walk->past;
    ProjectOptions *options = NEW(walk->batch, ProjectOptions);
    past->options_at(past->context, files, version->directory, options);
    options->dialect = past->project->dialect;
    options->workflow_cache = NULL; /* it would outlive the batch that fills it */
    if (past->project->kind == PROJECT_DBT && !walk->needs_tasks)
        options->dag_folders = NEW(walk->batch, StrVec);
    options->focus = version->extent == EXTENT_WHOLE ? NULL : &walk->focus[version->extent];

    Graph *similar = find_similar(walk, version->extent);
    const Project *project = similar ? graph_project(similar) : NULL;
    for (FocusVerdict verdict = FOCUS_WIDENED; verdict != FOCUS_ENOUGH;) {
        project = project_load(walk->batch, walk->pool, files, options, project, &version->error);
        if (!project)
            return NULL;
        verdict = options->focus ? widen_focus(walk, project, version->extent) : FOCUS_ENOUGH;
        if (verdict == FOCUS_USELESS)
            options->focus = NULL;
    }
    return similar ? graph_new_like(walk->batch, project, similar)
                   : graph_new(walk->batch, project);
}

static bool covers(const Walk *walk, const Version *version, Extent extent) {
    return version->extent == EXTENT_WHOLE ||
           (version->extent >= extent && version->name_count == count_names(walk, version->extent));
}

const Version *walk_load(Walk *walk, const Commit *commit, Str directory, Extent extent) {
    if (walk->past->project->kind != PROJECT_DBT)
        extent = EXTENT_WHOLE;
    for (size_t i = 0; i < walk->versions.len; i++) {
        const Version *known = walk->versions.items[i];
        if (known->commit == commit && str_eq(known->directory, directory) &&
            covers(walk, known, extent))
            return known;
    }
    if (!walk->batch) {
        walk->batch = arena_new();
        walk->pool = pool_new(walk->batch, walk->past->threads);
    }
    Version *version = NEW(walk->batch, Version);
    *version = (Version){commit,
                         str_copy(walk->arena, directory),
                         extent,
                         count_names(walk, extent),
                         {walk->batch, walk->pool}};
    version->pinner.graph = load_graph(walk, version);
    vec_push(walk->batch, &walk->versions, version);
    return version;
}

/* A folder has moved if the file that marks it has, or for plain SQL any file in it. */
static Str older_directory(Walk *walk, FileTree *older, const Version *newer) {
    const Project *project = project_in(newer);
    if (!older || !project || has_project(walk, older, newer->directory))
        return newer->directory;
    bool is_dbt = project->kind == PROJECT_DBT;
    FileChangeVec changes = file_changes_between(walk->batch, older, project->files, (Str){0},
                                                 is_dbt ? ".yml" : ".sql");
    for (size_t i = 0; i < changes.len; i++) {
        const FileChange *change = &changes.items[i];
        if (change->kind != FILE_RENAMED || !path_is_within(newer->directory, change->head_path))
            continue;
        Str inside = path_relative(walk->batch, newer->directory, change->head_path);
        if ((!is_dbt || str_is(inside, DBT_PROJECT_FILE)) &&
            str_ends_with(change->base_path, inside))
            return path_normalise(
                walk->batch, str_slice(change->base_path, 0, change->base_path.len - inside.len));
    }
    return newer->directory;
}

const Version *walk_load_older(Walk *walk, const Commit *commit, const Version *newer,
                               Extent extent) {
    Diag reported_by_loading = {0};
    return walk_load(
        walk, commit,
        older_directory(walk, log_files(walk->log, commit, &reported_by_loading), newer), extent);
}

const Pinner *walk_pinner(Walk *walk, const Version *version, bool has_terms) {
    Pinner *pinner = (Pinner *)&version->pinner;
    if (!pinner->meanings)
        walk->meanings = pinner->meanings =
            meanings_new(pinner->arena, pinner->graph, walk->meanings);
    if (has_terms && !pinner->glossary)
        pinner->glossary = glossary_make(pinner->arena, pinner->pool, pinner->graph);
    return pinner;
}

/* ---- Walking ---- */

typedef struct {
    Walk *walk;
    const Visitor *visitor;
    Arena *scratch;
    void **states; /* by position */
    size_t waiting;
    WalkEnd end;
} Walker;

static void hand_down(Walker *walker, const Commit *parent, void *state) {
    if (!state || walker->states[parent->position])
        return;
    walker->states[parent->position] = state;
    walker->waiting++;
}

static bool is_yaml(const LogEdit *edit) {
    return path_has_extension(edit->path, ".yml .yaml");
}

/* YAML has to be parsed to tell, so it comes last. */
static bool any_matters(const Visitor *visitor, const LogEditVec *edits) {
    for (size_t i = 0; i < edits->len; i++)
        if (!is_yaml(&edits->items[i]) && visitor->matters(visitor->context, &edits->items[i]))
            return true;
    for (size_t i = 0; i < edits->len; i++)
        if (is_yaml(&edits->items[i]) && visitor->matters(visitor->context, &edits->items[i]))
            return true;
    return false;
}

/* The first parent from which nothing that matters differs, or NULL. */
static const Commit *find_like_parent(Walker *walker, const Commit *commit) {
    for (size_t p = 0; p < commit->parents.len; p++) {
        LogEditVec edits;
        arena_reset(walker->scratch);
        if (!log_edits(walker->scratch, walker->walk->log, commit, commit->parents.items[p], &edits,
                       &walker->end.error)) {
            walker->end.unreadable = commit;
            return NULL;
        }
        if (!any_matters(walker->visitor, &edits))
            return commit->parents.items[p];
    }
    return NULL;
}

/* False to end the walk. */
static bool step(Walker *walker, const Commit *commit, void *state) {
    const Commit *like = find_like_parent(walker, commit);
    if (like) {
        hand_down(walker, like, state);
        return true;
    }
    if (log_is_cut_at(walker->walk->log, commit)) {
        walker->end.shallow = commit;
        return true;
    }
    if (commit->info.id.len > 0 && walker->end.visited == walker->visitor->limit)
        walker->end.over_limit = commit;
    if (walker->end.over_limit || walker->end.unreadable)
        return false;

    walker->end.visited += commit->info.id.len > 0;
    trim_batch(walker->walk);
    void **states = NEW_ARRAY(walker->scratch, void *, commit->parents.len);
    walker->visitor->visit(walker->visitor->context, commit, state, states);
    for (size_t p = 0; p < commit->parents.len; p++)
        hand_down(walker, commit->parents.items[p], states[p]);
    return true;
}

WalkEnd walk_back(Walk *walk, const Visitor *visitor, void *state) {
    Walker walker = {walk, visitor, arena_new(),
                     NEW_ARRAY(walk->arena, void *, log_length(walk->log))};
    hand_down(&walker, log_at(walk->log, 0), state);
    for (size_t i = 0; walker.waiting > 0; i++) {
        walker.waiting -= walker.states[i] != NULL;
        if (walker.states[i] && !step(&walker, log_at(walk->log, i), walker.states[i]))
            break;
    }
    arena_free(walker.scratch);
    return walker.end;
}
