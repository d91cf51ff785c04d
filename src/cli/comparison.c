#include "cli/comparison.h"

#include "base/path.h"
#include "cli/artifact_pair.h"
#include "cli/workspace/locate.h"
#include "cli/workspace/out_folder.h"
#include "repo/file_changes.h"

/* Where a project was in the base, if its folder has moved since. */
static Str base_directory(const FileChangeVec *changes, Str directory) {
    for (size_t i = 0; i < changes->len; i++) {
        const FileChange *change = &changes->items[i];
        if (change->kind == FILE_RENAMED && str_eq(path_dirname(change->head_path), directory) &&
            str_is(path_basename(change->head_path), DBT_PROJECT_FILE) &&
            str_is(path_basename(change->base_path), DBT_PROJECT_FILE))
            return path_dirname(change->base_path);
    }
    return directory;
}

/* A project that is gone is not among those that are compared, and must not pass in silence. */
static void refuse_removed_projects(const Workspace *workspace, const FileChangeVec *changes,
                                    DiffReport *report) {
    Arena *arena = workspace->invocation->arena;
    for (size_t i = 0; i < changes->len; i++) {
        Str path = changes->items[i].base_path;
        if (changes->items[i].kind != FILE_REMOVED ||
            !str_is(path_basename(path), DBT_PROJECT_FILE) ||
            !path_is_within(repo_prefix(workspace->repo), path))
            continue;
        Refusal refusal = {0};
        diag_set(arena, &refusal.why, (Place){path}, "this whole project was removed");
        diag_hint(arena, &refusal.why, "Check that nothing still reads its relations.");
        vec_push(arena, &report->refusals, refusal);
    }
}

static bool add_diff(Invocation *invocation, const Project *base, const Project *head,
                     const DiffOptions *options, DiffReport *report) {
    Arena *arena = invocation->arena;
    const Diff *diff =
        diff_projects(arena, invocation->pool, base, head, options, &invocation->error);
    if (!diff)
        return false;
    vec_push(arena, &report->diffs, diff);
    for (size_t i = 0; i < diff->refusals.len; i++)
        vec_push(arena, &report->refusals, diff->refusals.items[i]);
    return true;
}

/* `head` is NULL if it did not load. */
static bool add_project(Workspace *workspace, Str directory, const Project *head,
                        const FileChangeVec *changes, const DiffOptions *options,
                        DiffReport *report) {
    Invocation *invocation = workspace->invocation;
    const Project *base =
        head ? workspace_load_base(workspace, base_directory(changes, directory), head) : NULL;
    if (!base)
        return workspace_refuse(workspace, directory, &report->refusals);

    if (!add_diff(invocation, base, head, options, report))
        return false;
    const DiagVec *warnings = &vec_last(&report->diffs)->warnings;
    for (size_t i = 0; i < warnings->len; i++)
        workspace_warn(workspace, &warnings->items[i]);
    return true;
}

/* A stale or uncompiled model is refused whether or not the change reaches it, but only once. */
static void add_new_refusals(Arena *arena, const RefusalVec *refusals, RefusalVec *into) {
    Map said = {0};
    const RefusalVec lists[] = {*into, *refusals};
    for (size_t l = 0; l < COUNTOF(lists); l++) {
        for (size_t i = 0; i < lists[l].len; i++) {
            const Refusal *refusal = &lists[l].items[i];
            Str key = str_concat(arena, refusal->why.place.path, refusal->why.message);
            if (map_add(arena, &said, str_concat(arena, refusal->node, key)) && l > 0)
                vec_push(arena, into, *refusal);
        }
    }
}

static bool compare_artifacts(Workspace *workspace, DiffOptions *options, DiffReport *report) {
    Invocation *invocation = workspace->invocation;
    ArtifactPair pair;
    if (!artifact_pair_load(workspace, &pair))
        return false;
    report->base = pair.base_revision;
    report->head = pair.head_revision;
    if (workspace_has_stored_base(invocation)) {
        report->files_changed = pair.files_changed;
        for (size_t i = 0; i < pair.renames.len; i++)
            vec_push(invocation->arena, &options->renames, pair.renames.items[i]);
    }
    if (pair.head && !add_diff(invocation, pair.base, pair.head, options, report))
        return false;
    add_new_refusals(invocation->arena, &pair.refusals, &report->refusals);
    report->warnings = workspace->warnings;
    return true;
}

typedef struct {
    Arena *out;
    FileTree *base, *head;
    FileChangeVec changes;
} ChangeSearch;

/* In the whole repository, since a local package may be anywhere. */
static void find_changes(void *context) {
    ChangeSearch *search = context;
    search->changes =
        file_changes_between(search->out, search->base, search->head, (Str){0}, PROJECT_EXTENSIONS);
}

/* Finding the changes mostly waits for git, so the first project's head is read meanwhile. */
static FileChangeVec find_changes_and_load(Workspace *workspace, const Project **first) {
    Invocation *invocation = workspace->invocation;
    ChangeSearch search = {arena_child(invocation->arena), workspace->base.files,
                           workspace->head.files};
    if (workspace_has_stored_base(invocation))
        return search.changes;
    Aside *aside = aside_start(invocation->arena, invocation->pool, find_changes, &search);
    if (!workspace_reads_artifacts(invocation))
        *first = workspace_load(workspace, workspace->directories.items[0]);
    aside_finish(aside);
    return search.changes;
}

/* The REPORT.md of a build is not the user's change, even where git does not ignore it. */
static size_t count_own_changes(const FileChangeVec *changes) {
    size_t count = 0;
    for (size_t i = 0; i < changes->len; i++)
        count += !str_is(path_basename(path_dirname(changes->items[i].head_path)), OUT_FOLDER);
    return count;
}

bool comparison_make(Workspace *workspace, DiffReport *report) {
    Arena *arena = workspace->invocation->arena;
    DiffOptions options = {0};
    if (!workspace_selectors(workspace, &options.selectors))
        return false;
    const Project *first = NULL;
    FileChangeVec changes = find_changes_and_load(workspace, &first);
    StrVec *paths = NEW(arena, StrVec);
    options.changed_paths = paths;
    for (size_t i = 0; i < changes.len; i++) {
        const FileChange *change = &changes.items[i];
        vec_push(arena, paths,
                 change->kind == FILE_REMOVED ? change->base_path : change->head_path);
        if (change->kind == FILE_RENAMED)
            vec_push(arena, &options.renames, (FileRename){change->base_path, change->head_path});
    }

    *report = (DiffReport){workspace->base, workspace->head, count_own_changes(&changes),
                           options.selectors.len > 0};
    if (workspace_reads_artifacts(workspace->invocation))
        return compare_artifacts(workspace, &options, report);
    for (size_t i = 0; i < workspace->directories.len; i++) {
        Str directory = workspace->directories.items[i];
        const Project *head = i == 0 ? first : workspace_load(workspace, directory);
        options.is_further_project = report->diffs.len > 0;
        if (!add_project(workspace, directory, head, &changes, &options, report))
            return false;
    }
    refuse_removed_projects(workspace, &changes, report);
    report->warnings = workspace->warnings;
    return true;
}
