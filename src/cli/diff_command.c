#include <assert.h>

#include "base/path.h"
#include "cli/commands.h"
#include "cli/locate.h"
#include "cli/workspace.h"
#include "repo/file_changes.h"
#include "report/diff_report.h"

#define PROJECT_FILES ".sql .yml .yaml .csv .py .md .jinja .jinja2 .j2"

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

static bool add_project(Workspace *workspace, Str directory, const FileChangeVec *changes,
                        const DiffOptions *options, DiffReport *report) {
    Invocation *invocation = workspace->invocation;
    Arena *arena = invocation->arena;
    const Project *head = workspace_load(workspace, directory);
    const Project *base =
        head ? workspace_load_base(workspace, base_directory(changes, directory), head) : NULL;
    if (!base)
        return workspace_refuse(workspace, directory, &report->refusals);

    const Diff *diff =
        diff_projects(arena, invocation->pool, base, head, options, &invocation->error);
    if (!diff)
        return false;
    vec_push(arena, &report->diffs, diff);
    for (size_t i = 0; i < diff->refusals.len; i++)
        vec_push(arena, &report->refusals, diff->refusals.items[i]);
    return true;
}

static bool compare(Workspace *workspace, DiffReport *report) {
    Arena *arena = workspace->invocation->arena;
    DiffOptions options = {0};
    if (!workspace_selectors(workspace, &options.selectors))
        return false;
    /* In the whole repository, since a local package may be anywhere. */
    FileChangeVec changes = file_changes_between(arena, workspace->base.files,
                                                 workspace->head.files, (Str){0}, PROJECT_FILES);
    StrVec *paths = NEW(arena, StrVec);
    options.changed_paths = paths;
    for (size_t i = 0; i < changes.len; i++) {
        const FileChange *change = &changes.items[i];
        vec_push(arena, paths,
                 change->kind == FILE_REMOVED ? change->base_path : change->head_path);
        if (change->kind == FILE_RENAMED)
            vec_push(arena, &options.renames, (FileRename){change->base_path, change->head_path});
    }

    *report =
        (DiffReport){workspace->base, workspace->head, changes.len, options.selectors.len > 0};
    for (size_t i = 0; i < workspace->directories.len; i++)
        if (!add_project(workspace, workspace->directories.items[i], &changes, &options, report))
            return false;
    refuse_removed_projects(workspace, &changes, report);
    report->warnings = workspace->warnings;
    return true;
}

/* A selection has no room for doubts, so they go to stderr. */
static void print_selector(const Workspace *workspace, const DiffReport *report) {
    Invocation *invocation = workspace->invocation;
    Arena *arena = invocation->arena;
    invocation->remarks = report->warnings;
    for (size_t i = 0; i < report->refusals.len; i++)
        vec_push(arena, &invocation->remarks, report->refusals.items[i].why);
    assert(report->diffs.len == 1);
    const Diff *diff = report->diffs.items[0];
    for (size_t i = 0; i < diff->rebuild.entries.len; i++) {
        const Resource *resource = diff->rebuild.entries.items[i].resource;
        if (diff->rebuild.entries.items[i].full_refresh) {
            Diag stale;
            diag_set(arena, &stale, (Place){resource->place.path},
                     "%.*s would keep stale rows without --full-refresh", STR_ARG(resource->name));
            vec_push(arena, &invocation->remarks, stale);
        }
    }
    buf_add(&invocation->plain, diff_report_selector(arena, diff));
    buf_add_char(&invocation->plain, '\n');
}

static Outcome judge(const Invocation *invocation, const DiffReport *report) {
    DiffSummary summary = diff_report_summary(invocation->arena, report);
    Str fail_on = invocation_value(invocation, OPTION_FAIL_ON);
    size_t blocking = summary.broken + (str_is(fail_on, "breaking") ? summary.breaking : 0);
    if (fail_on.len > 0 && blocking > 0)
        return OUTCOME_BLOCKED;
    if (fail_on.len > 0 && report->refusals.len > 0)
        return OUTCOME_NEEDS_PERSON;
    return invocation_described(invocation, report->refusals.len + report->warnings.len);
}

Outcome diff_command_run(Invocation *invocation) {
    Workspace workspace;
    DiffReport report;
    bool wants_selector = invocation->format == FORMAT_SELECTOR;
    if (!workspace_open_pair(invocation, &workspace) ||
        (wants_selector && !workspace_has_one_project(&workspace, "--format selector")) ||
        !compare(&workspace, &report))
        return OUTCOME_FAILED;

    if (wants_selector)
        print_selector(&workspace, &report);
    if (invocation_wants_json(invocation))
        diff_report_json(&report, &invocation->json);
    if (invocation_wants_document(invocation))
        diff_report_document(&report, &invocation->document);
    return judge(invocation, &report);
}
