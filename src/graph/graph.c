/* Work on a resource waits only for resources before it in the project's order, and for the
 * similar graph, which never waits back. So threads cannot deadlock, whatever the SQL names. */
#include "graph/graph.h"

#include "graph/binding.h"
#include "graph/shape.h"
#include "project/member.h"

typedef struct {
    Once render_once, schema_once, analyse_once;
    const Rendering *rendering;
    const Analysis *schema_source; /* its own, or one of another revision with the same schema */
    _Atomic(const Analysis *) analysis;
    ResourceVec children;
} Vertex;

struct Graph {
    const Project *project;
    Graph *similar;
    Vertex *vertices;
    GraphWatcher *watcher;
    void *watcher_context;
};

/* The resource on whose behalf the graph is asked about others. */
typedef struct {
    Graph *graph;
    const Resource *reader;
    Worker *worker;
} Request;

Graph *graph_new(Arena *arena, const Project *project) {
    Graph *graph = NEW(arena, Graph);
    *graph = (Graph){project, NULL, NEW_ARRAY(arena, Vertex, project->resources.len)};
    for (size_t i = 0; i < project->resources.len; i++) {
        const Resource *child = project->resources.items[i];
        for (size_t j = 0; j < child->parents.len; j++)
            vec_push(arena, &graph->vertices[child->parents.items[j]->index].children, child);
    }
    return graph;
}

Graph *graph_new_like(Arena *arena, const Project *project, Graph *similar) {
    Graph *graph = graph_new(arena, project);
    const Project *other = similar->project;
    if (project->kind == other->kind && project->dialect == other->dialect &&
        str_eq(project->default_database, other->default_database) &&
        str_eq(project->default_schema, other->default_schema))
        graph->similar = similar;
    return graph;
}

const Project *graph_project(const Graph *graph) {
    return graph->project;
}

const ResourceVec *graph_children(const Graph *graph, const Resource *resource) {
    return &graph->vertices[resource->index].children;
}

const Analysis *graph_analysis(const Graph *graph, const Resource *resource) {
    return atomic_load(&graph->vertices[resource->index].analysis);
}

/* A relation that comes later can be named only literally. Its SQL may read the reader in turn,
 * so no more than its declaration is used. */
static const Schema *visible_schema(void *context, const Resource *relation) {
    const Request *request = context;
    if (!relation)
        return schema_unknown();
    if (relation->index < request->reader->index)
        return graph_schema(request->graph, relation, request->worker);
    const Schema *fixed = binding_fixed_schema(request->graph->project, relation);
    return fixed ? fixed : schema_unknown();
}

static void describe_table(void *context, Table *table) {
    table->schema = visible_schema(context, table->owner);
}

/* The rendering of the same resource in the similar graph, if it must be this one's too. */
static const Rendering *borrow_rendering(Graph *graph, const Resource *resource, Worker *worker) {
    Graph *similar = graph->similar;
    const Resource *twin = similar ? project_find_twin(similar->project, resource) : NULL;
    if (!twin || !project_renders_alike(graph->project, resource, similar->project, twin))
        return NULL;
    const Rendering *known = graph_render(similar, twin, worker);
    if (!known->is_local || !project_has_same_macros(graph->project, similar->project, known))
        return NULL;
    if (known->introspected.len == 0)
        return known;

    Request here = {graph, resource, worker}, there = {similar, twin, worker};
    Rendering *own = arena_copy(worker->keep, known, sizeof *known);
    own->introspected = (ResourceVec){0};
    for (size_t i = 0; i < known->introspected.len; i++) {
        const Resource *asked = known->introspected.items[i];
        const Resource *relation = project_find(graph->project, asked->id);
        if (!relation || visible_schema(&here, relation) != visible_schema(&there, asked))
            return NULL;
        vec_push(worker->keep, &own->introspected, relation);
    }
    return own;
}

const Rendering *graph_render(Graph *graph, const Resource *resource, Worker *worker) {
    Vertex *vertex = &graph->vertices[resource->index];
    if (resource->has_sql && once_begin(&vertex->render_once)) {
        Request request = {graph, resource, worker};
        Warehouse warehouse = {visible_schema, &request};
        vertex->rendering = borrow_rendering(graph, resource, worker);
        if (!vertex->rendering)
            vertex->rendering = project_render(graph->project, resource, &warehouse, worker);
        once_end(&vertex->render_once);
    }
    return vertex->rendering;
}

static const Analysis *analyse_without_sql(Arena *out, const Resource *resource) {
    Analysis *analysis = NEW(out, Analysis);
    analysis->schema = resource->declared ? resource->declared : schema_unknown();
    analysis->lineage.columns = NEW_ARRAY(out, ColumnLineage, analysis->schema->len);
    bool is_program = resource->kind == RESOURCE_MODEL || resource->kind == RESOURCE_SNAPSHOT;
    Diag why = resource->problem;
    if (is_program && !diag_failed(&why))
        diag_set(out, &why, resource->place, "it is not written in SQL, so it is not analysed");
    if (why.place.path.len == 0)
        why.place = resource->place;
    if (diag_failed(&why))
        vec_push(out, &analysis->refusals, (Refusal){resource->name, why});
    analysis->reads_anything = diag_failed(&why);
    return analysis;
}

static const Analysis *analyse_sql(Graph *graph, const Resource *resource, Worker *worker) {
    const Rendering *rendering = graph_render(graph, resource, worker);
    Request request = {graph, resource, worker};
    TableSource source = {describe_table, &request};
    Plan *plan = plan_new(worker->scratch, project_of(graph->project, resource)->dialect);
    Binding binding =
        binding_make(worker->keep, plan, graph->project, resource, rendering, &source);
    const Analysis *analysis = binding_analyse(worker->keep, &binding);
    if (graph->watcher)
        graph->watcher(graph->watcher_context, &binding, analysis, worker);
    return analysis;
}

void graph_watch(Graph *graph, GraphWatcher *watcher, void *context) {
    graph->watcher = watcher;
    graph->watcher_context = context;
}

const Analysis *graph_analyse(Graph *graph, const Resource *resource, Worker *worker) {
    Vertex *vertex = &graph->vertices[resource->index];
    if (once_begin(&vertex->analyse_once)) {
        atomic_store(&vertex->analysis, resource->has_sql
                                            ? analyse_sql(graph, resource, worker)
                                            : analyse_without_sql(worker->keep, resource));
        once_end(&vertex->analyse_once);
    }
    return atomic_load(&vertex->analysis);
}

static bool first_variants_alike(const Rendering *a, const Rendering *b) {
    const Variant *first = &a->variants.items[0], *other = &b->variants.items[0];
    return !diag_failed(&first->error) && !diag_failed(&other->error) &&
           diag_failed(&a->approximate) == diag_failed(&b->approximate) &&
           str_eq(first->sql, other->sql);
}

static const Analysis *schema_source(Graph *graph, const Resource *resource, Worker *worker);

/* What gave the same model its schema in the similar graph, if that must be this one's too. */
static const Analysis *borrow_schema(Graph *graph, const Resource *resource, Worker *worker) {
    Graph *similar = graph->similar;
    const Resource *twin = similar ? project_find_twin(similar->project, resource) : NULL;
    if (!twin || resource->kind != RESOURCE_MODEL || !twin->has_sql ||
        binding_fixed_schema(similar->project, twin) || diag_failed(&twin->problem) ||
        diag_failed(&resource->problem) ||
        !first_variants_alike(graph_render(graph, resource, worker),
                              graph_render(similar, twin, worker)))
        return NULL;

    const Analysis *analysis = schema_source(similar, twin, worker);
    Request request = {graph, resource, worker};
    for (size_t i = 0; i < analysis->tables.len; i++) {
        const Table *table = analysis->tables.items[i];
        const Resource *owner = binding_find_table(graph->project, resource, table->key);
        if (shape_compare(worker->scratch, table->schema, visible_schema(&request, owner)))
            return NULL;
    }
    return analysis;
}

static const Analysis *schema_source(Graph *graph, const Resource *resource, Worker *worker) {
    Vertex *vertex = &graph->vertices[resource->index];
    if (once_begin(&vertex->schema_once)) {
        /* The asker is still using its scratch arena, and may go on to ask for many more. */
        Worker nested = {worker->keep, arena_spare(worker->scratch)};
        vertex->schema_source = borrow_schema(graph, resource, &nested);
        if (!vertex->schema_source)
            vertex->schema_source = graph_analyse(graph, resource, &nested);
        arena_reset(nested.scratch);
        once_end(&vertex->schema_once);
    }
    return vertex->schema_source;
}

const Schema *graph_schema(Graph *graph, const Resource *resource, Worker *worker) {
    const Schema *fixed = binding_fixed_schema(graph->project, resource);
    if (fixed || !resource->has_sql)
        return fixed ? fixed : schema_unknown();
    return schema_source(graph, resource, worker)->schema;
}
