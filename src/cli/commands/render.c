#include "cli/commands.h"
#include "cli/workspace/workspace.h"
#include "project/dbt/render/engine.h"
#include "report/status/render_report.h"

typedef struct {
    Graph *graph;
    RenderReport *report;
} Job;

typedef struct {
    Graph *graph;
    Worker *worker;
} Asker;

static const Schema *columns_of(void *context, const Resource *relation) {
    const Asker *asker = context;
    return graph_schema(asker->graph, relation, asker->worker);
}

/* A plain SQL relation's variants are the statements that write it. */
static Str join_statements(Arena *out, const Rendering *rendering) {
    StrVec statements = {0};
    for (size_t i = 0; i < rendering->variants.len; i++)
        vec_push(out, &statements, rendering->variants.items[i].sql);
    return strvec_join(out, &statements, STR(";\n\n"));
}

static void render_model(void *context, size_t index, Worker *worker) {
    const Job *job = context;
    const Project *project = graph_project(job->graph);
    RenderedModel *model = &job->report->models.items[index];
    model->rendering = graph_render(job->graph, model->resource, worker);
    if (!model->rendering) {
        diag_set(worker->keep, &model->error, model->resource->place, "it has no SQL to render");
        if (diag_failed(&model->resource->problem))
            model->error = model->resource->problem;
        return;
    }
    const Variant *first = &model->rendering->variants.items[0];
    Warehouse warehouse = {columns_of, &(Asker){job->graph, worker}};
    if (diag_failed(&first->error))
        model->error = first->error;
    else if (project->kind == PROJECT_DBT)
        model->sql =
            engine_with_ephemerals(project, model->resource, first->sql, &warehouse, worker);
    else
        model->sql = join_statements(worker->keep, model->rendering);
}

/* Selecting a model selects its tests too, so other kinds count only where no model does. */
static void choose_models(Arena *arena, const ResourceVec *selected, bool is_named,
                          RenderReport *report) {
    for (size_t i = 0; i < selected->len; i++)
        if (selected->items[i]->kind == RESOURCE_MODEL && selected->items[i]->has_sql)
            vec_push(arena, &report->models, (RenderedModel){selected->items[i]});
    if (report->models.len > 0 || !is_named)
        return;
    for (size_t i = 0; i < selected->len; i++)
        if (i == 0 || selected->items[i]->kind == selected->items[0]->kind)
            vec_push(arena, &report->models, (RenderedModel){selected->items[i]});
}

static Outcome run(Invocation *invocation) {
    Arena *arena = invocation->arena;
    Workspace workspace;
    if (!workspace_open(invocation, &workspace) || !workspace_has_one_project(&workspace, "render"))
        return OUTCOME_FAILED;
    const Project *project = workspace_load(&workspace, workspace.directories.items[0]);
    if (!project)
        return OUTCOME_FAILED;
    Graph *graph = graph_new(arena, project);
    ResourceVec selected;
    if (!workspace_select(&workspace, graph, &selected))
        return OUTCOME_FAILED;

    bool is_named = invocation->operands.len > 0 || invocation_has(invocation, OPTION_SELECT);
    RenderReport report = {.warnings = workspace.warnings};
    choose_models(arena, &selected, is_named, &report);
    pool_announce(invocation->pool, "Rendering");
    pool_for(invocation->pool, report.models.len, render_model, &(Job){graph, &report});
    DiagVec remarks = {0};
    for (size_t i = 0; i < report.warnings.len; i++)
        vec_push(arena, &remarks, report.warnings.items[i]);
    for (size_t i = 0; i < report.models.len; i++) {
        const RenderedModel *model = &report.models.items[i];
        if (diag_failed(&model->error)) {
            vec_push(arena, &report.refusals, (Refusal){model->resource->name, model->error});
            vec_push(arena, &remarks, model->error);
        } else if (diag_failed(&model->rendering->approximate)) {
            vec_push(arena, &remarks, model->rendering->approximate);
        }
    }

    if (invocation_wants_json(invocation))
        render_report_json(&report, &invocation->json);
    if (invocation->format == FORMAT_TEXT) {
        render_report_text(&report, &invocation->plain);
        invocation->remarks = remarks;
    }
    if (is_named && report.refusals.len > 0)
        return OUTCOME_NEEDS_PERSON;
    return invocation_described(invocation, remarks.len);
}

const Command render_command = {
    .name = "render",
    .operand = "[MODEL...]",
    .summary = "Print the SQL of models, as dbt would compile it",
    .formats = "text|json",
    .options = READS_PROJECT | OPTION_BIT(OPTION_SELECT),
    .example = "downwind render orders --head main",
    .run = run,
};
