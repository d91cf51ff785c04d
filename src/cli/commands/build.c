#include "base/file.h"
#include "base/path.h"
#include "cli/commands.h"
#include "cli/workspace/out_folder.h"
#include "cli/workspace/repositories.h"
#include "report/graph/build_report.h"
#include "report/graph/page.h"

/* These are written side by side. */
enum { FILE_REPORT, FILE_PAGE_DATA, FILE_PAGE, FILE_COUNT };

typedef struct {
    const BuiltProject *project;
    const BuiltGraph *built;
    Str page_data_path;
    StrVec page_data, page;
    Diag errors[FILE_COUNT];
} Files;

/* With `--out-dir .`, a file of this name may well be the user's own. Empty if so. */
static Str choose_report_path(Workspace *workspace, Str directory) {
    Arena *arena = workspace->invocation->arena;
    Str path = out_folder_path(workspace, directory, STR("REPORT.md"));
    Str opening = STR(PROJECT_REPORT_OPENING);
    if (!file_exists(path) || str_eq(file_read_start(arena, path, opening.len), opening))
        return path;
    Diag warning;
    diag_set(arena, &warning, (Place){path},
             "no report is written, since downwind did not write this file");
    diag_hint(arena, &warning, "Move it away, or choose another folder with --out-dir.");
    workspace_warn(workspace, &warning);
    return (Str){0};
}

static void write_file(void *context, size_t index, Worker *worker) {
    Files *files = context;
    const BuiltGraph *built = files->built;
    Arena *keep = worker->keep;
    Diag *error = &files->errors[index];
    if (index == FILE_REPORT && built->report_path.len > 0)
        file_write(keep, built->report_path, project_report_write(worker->scratch, files->project),
                   error);
    else if (index == FILE_PAGE_DATA)
        file_write_parts(keep, files->page_data_path, &files->page_data, error);
    else if (index == FILE_PAGE)
        file_write_parts(keep, built->page_path, &files->page, error);
}

static bool write_files(Workspace *workspace, Str directory, const BuiltProject *project,
                        BuildReport *report) {
    Invocation *invocation = workspace->invocation;
    const Inquiry *inquiry = project->inquiry;
    Arena *arena = invocation->arena;
    pool_announce(invocation->pool, "Writing");
    Str path = out_folder_path(workspace, directory, STR(GRAPH_FILE));
    BuiltGraph built = {path, choose_report_path(workspace, directory),
                        out_folder_path(workspace, directory, STR(PAGE_FILE))};
    if (!graph_json_write(project, path, &built.graph, &invocation->error))
        return false;
    vec_push(arena, &report->graphs, built);

    PageSubject page = {inquiry->graph, project->atlas, inquiry->schedule, inquiry->glossary};
    PageData data = page_data_write(arena, invocation->pool, &page, &inquiry->project->warnings);
    Files files = {project, &built, out_folder_path(workspace, directory, STR(PAGE_DATA_FILE)),
                   page_data_file(arena, &data),
                   page_write(arena, invocation->pool, &data, (Str){0})};
    pool_for(invocation->pool, FILE_COUNT, write_file, &files);
    for (size_t i = 0; i < FILE_COUNT && !diag_failed(&invocation->error); i++)
        invocation->error = files.errors[i];
    return !diag_failed(&invocation->error);
}

static bool build_project(Workspace *workspace, Str directory, BuildReport *report) {
    Invocation *invocation = workspace->invocation;
    Arena *arena = invocation->arena;
    const Project *project = workspace_load_joined(workspace, directory);
    if (!project)
        return workspace_refuse(workspace, directory, &report->status.refusals);
    Graph *graph = graph_new(arena, project);
    const Atlas *atlas = atlas_make(arena, invocation->pool, graph);
    Inquiry inquiry = inquiry_new(arena, invocation->pool, graph);

    ResourceVec enabled;
    if (!workspace_select(workspace, graph, &enabled))
        return false;
    RefusalVec *all = &report->status.refusals;
    size_t earlier = all->len;
    status_report_add(arena, &report->status, graph, &enabled);
    BuiltProject built = {&inquiry, atlas, vec_last(&report->status.projects)};
    for (size_t i = earlier; i < all->len; i++)
        vec_push(arena, &built.refusals, all->items[i]);
    inquiry_add_warnings(&inquiry, &project->warnings, &built.warnings);
    for (size_t i = project->warnings.len; i < built.warnings.len; i++)
        workspace_warn(workspace, &built.warnings.items[i]);
    return write_files(workspace, directory, &built, report);
}

/* Checked for every project first, so that a refusal leaves every file as it was. */
static bool may_write(Workspace *workspace) {
    const StrVec *directories = &workspace->directories;
    for (size_t i = 0; i < directories->len; i++)
        if (!out_folder_is_ours(workspace, directories->items[i], &workspace->invocation->error))
            return false;
    Str folder = invocation_value(workspace->invocation, OPTION_OUT_DIR);
    return !path_escapes(path_normalise(workspace->invocation->arena, folder)) ||
           workspace_has_one_project(workspace, "an --out-dir outside the project");
}

static Outcome run(Invocation *invocation) {
    Workspace workspace;
    BuildReport report = {0};
    if (!workspace_open(invocation, &workspace) || !may_write(&workspace))
        return OUTCOME_FAILED;
    for (size_t i = 0; i < workspace.directories.len; i++)
        if (!build_project(&workspace, workspace.directories.items[i], &report))
            return OUTCOME_FAILED;
    report.status.warnings = workspace.warnings;

    if (invocation_wants_json(invocation))
        build_report_json(&report, &invocation->json);
    if (invocation_wants_document(invocation))
        build_report_document(&report, &invocation->document);
    return invocation_described(invocation, report.status.refusals.len + workspace.warnings.len);
}

const Command build_command = {
    .name = "build",
    .summary =
        "Write the project's graph, with column lineage, a report and a page to downwind-out/",
    .formats = "text|markdown|json",
    .options = READS_PROJECT | OPTION_BIT(OPTION_OUT_DIR),
    .example = "downwind build --head main",
    .run = run,
};
