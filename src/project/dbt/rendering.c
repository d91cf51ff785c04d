/* rendering.c - the second render of a linked resource, and when another revision's will do. */
#include "project/dbt/dbt.h"
#include "project/dbt/loader.h"

static const Resource *resolve(void *context, const Resource *from, const EngineRef *ref) {
    return dbt_link_resolve(context, from->package, ref);
}

static void describe(void *context, const Resource *resource, EngineNode *node) {
    (void)context;
    dbt_node_describe(resource->reader, resource, node);
}

static const Data *source_quoting(void *context, const Resource *source) {
    (void)context;
    return ((const DbtNode *)source->reader)->quoting;
}

EngineLinks dbt_links(const Project *project) {
    return (EngineLinks){project, resolve, describe, source_quoting, (void *)project->reader};
}

const Rendering *dbt_render(const Project *project, const Resource *resource,
                            const Warehouse *warehouse, Worker *worker) {
    const Loader *loader = project->reader;
    const DbtNode *node = resource->reader;
    if (node->is_unreadable) {
        Rendering *rendering = NEW(worker->keep, Rendering);
        rendering->recipe = resource->written;
        vec_push(worker->keep, &rendering->variants,
                 (Variant){.path = resource->place.path, .error = resource->problem});
        return rendering;
    }
    EngineLinks links = dbt_links(project);
    return engine_render(loader->engine, &links, resource, node->parse, warehouse, worker);
}

static const void *node_named(const Project *project, const Resource *from, const EngineRef *ref) {
    const Resource *found = dbt_link_resolve(project->reader, from->package, ref);
    return found ? found->reader : NULL;
}

/* Revisions share a node only if its file, its patch, its macros and the environment are equal. */
bool dbt_renders_alike(const Project *project, const Resource *resource, const Project *similar,
                       const Resource *twin) {
    const DbtNode *node = resource->reader;
    bool alike = resource->parents.len == twin->parents.len;
    for (size_t i = 0; alike && i < node->refs.len; i++)
        alike = node_named(project, resource, &node->refs.items[i]) ==
                node_named(similar, twin, &node->refs.items[i]);
    for (size_t i = 0; alike && i < resource->parents.len; i++)
        alike = resource->parents.items[i]->reader == twin->parents.items[i]->reader;
    return alike;
}

bool dbt_has_same_macros(const Project *project, const Project *similar,
                         const Rendering *rendering) {
    const Loader *loader = project->reader, *other = similar->reader;
    return engine_agrees(loader->engine, other->engine, rendering->macros);
}
