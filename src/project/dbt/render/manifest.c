/* manifest.c - `graph` and `selected_resources`: views of the project that copy nothing of it. */
#include "project/dbt/render/run.h"

static GraphPart part_of(const Resource *resource) {
    if (resource->kind == RESOURCE_SOURCE)
        return GRAPH_SOURCES;
    if (resource->kind == RESOURCE_EXPOSURE)
        return GRAPH_EXPOSURES;
    return resource->kind == RESOURCE_UNIT_TEST ? GRAPH_UNLISTED : GRAPH_NODES;
}

static int compare_ids(const void *a, const void *b) {
    return str_compare((*(const Resource *const *)a)->id, (*(const Resource *const *)b)->id);
}

/* Sorted, so that an edit elsewhere does not reorder what a template makes of them. */
static const ResourceVec *members(const Run *run, GraphPart part) {
    GraphIndex *index = run->engine->graph;
    const ResourceVec *all = &job_project(run->job)->resources;
    if (once_begin(&index->sorted)) {
        for (size_t i = 0; i < all->len; i++)
            vec_push(run->job->worker->keep, &index->parts[part_of(all->items[i])], all->items[i]);
        for (size_t i = 0; i < COUNTOF(index->parts); i++)
            vec_sort(&index->parts[i], compare_ids);
        once_end(&index->sorted);
    }
    return &index->parts[part];
}

static bool part_item(Jinja *jinja, void *self, JinjaValue key, JinjaValue *result) {
    const Run *run = run_of(jinja);
    const Resource *resource =
        key.kind == JINJA_STRING ? project_find(job_project(run->job), key.string) : NULL;
    if (!resource || members(run, part_of(resource)) != self)
        return false;
    *result = nodes_member(resource);
    return true;
}

static JinjaValue id_of(const Resource *resource) {
    return jinja_string(resource->id);
}

static JinjaValue list_members(Jinja *jinja, const ResourceVec *resources,
                               JinjaValue (*value_of)(const Resource *)) {
    JinjaValue list = jinja_list(jinja);
    vec_reserve(jinja_arena(jinja), list.list, resources->len);
    for (size_t i = 0; i < resources->len; i++)
        list.list->items[list.list->len++] = value_of(resources->items[i]);
    return list;
}

static JinjaValue part_keys(Jinja *jinja, void *self) {
    return list_members(jinja, self, id_of);
}

static JinjaValue part_values(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)args;
    return list_members(jinja, self, nodes_member);
}

static JinjaValue unknown_keys(Jinja *jinja, void *self) {
    run_approximate(run_of(jinja), NULL, "the SQL depends on graph.%s", (const char *)self);
    return jinja_list(jinja);
}

static bool unknown_item(Jinja *jinja, void *self, JinjaValue key, JinjaValue *result) {
    (void)key;
    *result = unknown_keys(jinja, self);
    return false;
}

/* What the project reader does not keep. */
static const JinjaClass unknown_part = {"graph part", .item = unknown_item, .iterate = unknown_keys,
                                        .is_mapping = true};

JinjaValue manifest_graph(Run *run) {
    static const JinjaNative methods[] = {{"values", part_values}, {0}};
    static const JinjaClass type = {"graph part", .item = part_item, .methods = methods,
                                    .iterate = part_keys, .is_mapping = true};
    static const char *const listed[GRAPH_UNLISTED] = {"nodes", "sources", "exposures"};
    static const char *const not_kept[] = {"metrics", "groups", "semantic_models", "saved_queries"};
    Jinja *jinja = run->jinja;
    JinjaValue graph = jinja_dict(jinja);
    if (run->job->kind != JOB_RENDER)
        return graph;
    for (GraphPart part = GRAPH_NODES; part < GRAPH_UNLISTED; part++)
        convert_put(jinja, graph, listed[part], jinja_object(&type, (void *)members(run, part)));
    for (size_t i = 0; i < COUNTOF(not_kept); i++)
        convert_put(jinja, graph, not_kept[i], jinja_object(&unknown_part, (void *)not_kept[i]));
    return graph;
}

JinjaValue manifest_selected(Run *run) {
    if (run->job->kind != JOB_RENDER)
        return jinja_list(run->jinja);
    return jinja_guess(list_members(run->jinja, members(run, GRAPH_NODES), id_of),
                       jinja_doubt(run->jinja, STR("selected_resources")));
}
