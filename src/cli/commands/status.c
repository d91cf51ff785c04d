#include "cli/commands.h"
#include "cli/workspace/out_folder.h"
#include "report/status/status_report.h"

typedef struct {
    Graph *graph;
    ResourceVec resources;
} Selection;

static void analyse(void *context, size_t index, Worker *worker) {
    const Selection *selection = context;
    const Resource *resource = selection->resources.items[index];
    if (report_is_built(resource) || (resource->kind == RESOURCE_TABLE && resource->has_sql))
        graph_analyse(selection->graph, resource, worker);
}

static bool add_project(Workspace *workspace, Str directory, StatusReport *report) {
    Invocation *invocation = workspace->invocation;
    const Project *project = workspace_load(workspace, directory);
    if (!project)
        return workspace_refuse(workspace, directory, &report->refusals);
    Diag foreign = {0};
    if (!out_folder_is_ours(workspace, directory, &foreign))
        vec_push(invocation->arena, &workspace->warnings, foreign);
    Selection selection = {graph_new(invocation->arena, project)};
    if (!workspace_select(workspace, selection.graph, &selection.resources))
        return false;
    pool_announce(invocation->pool, "Analysing");
    pool_for(invocation->pool, selection.resources.len, analyse, &selection);
    status_report_add(invocation->arena, report, selection.graph, &selection.resources);
    task_status_add(invocation->arena, &report->tasks, selection.graph,
                    schedule_make(invocation->arena, invocation->pool, selection.graph));
    return true;
}

static Outcome run(Invocation *invocation) {
    Workspace workspace;
    StatusReport report = {0};
    if (!workspace_open(invocation, &workspace))
        return OUTCOME_FAILED;
    for (size_t i = 0; i < workspace.directories.len; i++)
        if (!add_project(&workspace, workspace.directories.items[i], &report))
            return OUTCOME_FAILED;
    report.warnings = workspace.warnings;

    if (invocation_wants_json(invocation))
        status_report_json(&report, &invocation->json);
    if (invocation_wants_document(invocation))
        status_report_document(&report, &invocation->document);
    return invocation_described(invocation, report.refusals.len + report.warnings.len);
}

const Command status_command = {
    .name = "status",
    .summary = "Say what was found in the project, and how much is understood",
    .formats = "text|markdown|json",
    .options = READS_PROJECT | OPTION_BIT(OPTION_OUT_DIR) | OPTION_BIT(OPTION_SELECT),
    .example = "downwind status -C warehouse --dialect bigquery",
    .run = run,
};
