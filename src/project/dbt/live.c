/* live.c - the parts of a dbt project that a review needs in order to build it. */
#include "project/dbt/loader.h"
#include "project/dbt/render/adapter.h"

LiveText dbt_live_text(const Project *project, const Resource *resource, Str template,
                       const Live *live, Worker *worker) {
    static const EngineParse no_parse = {0};
    const Loader *loader = project->reader;
    const DbtNode *node = resource->reader;
    EngineLinks links = dbt_links(project);
    return engine_render_live(loader->engine, &links, resource,
                              node->parse ? node->parse : &no_parse, template, live, worker);
}

static LiveText own_sql(const Project *project, const Resource *resource, const Live *live,
                        Worker *worker) {
    const DbtNode *node = resource->reader;
    if (diag_failed(&resource->problem))
        return (LiveText){.error = resource->problem};
    bool is_generic = resource->kind == RESOURCE_DATA_TEST && !resource->has_sql;
    Str template = is_generic ? dbt_generic_test_template(node, worker) : node->text;
    return dbt_live_text(project, resource, template, live, worker);
}

LiveText dbt_live_sql(const Project *project, const Resource *resource, const Live *live,
                      Worker *worker) {
    ResourceVec ancestors = engine_ephemeral_ancestors(worker->scratch, project, resource, live);
    Live for_ancestor = *live;
    for_ancestor.is_incremental = false;
    for_ancestor.batch_start = for_ancestor.batch_end = (Str){0};
    StrVec bodies = {0};
    for (size_t i = 0; i < ancestors.len; i++) {
        LiveText body = own_sql(project, ancestors.items[i], &for_ancestor, worker);
        if (diag_failed(&body.error))
            return body;
        vec_push(worker->scratch, &bodies, body.sql);
    }
    LiveText text = own_sql(project, resource, live, worker);
    text.sql = engine_add_ctes(worker->scratch, project->dialect, text.sql, &ancestors, &bodies);
    return text;
}

const Resource *dbt_live_resolve(const Project *project, const Resource *resource, Str expression,
                                 Worker *worker) {
    const Loader *loader = project->reader;
    EngineNode node;
    dbt_node_describe(resource->reader, resource, &node);
    node.text = jinja_has_markup(expression)
                    ? expression
                    : str_format(worker->scratch, "{{ %.*s }}", STR_ARG(expression));
    const EngineParse *parse = engine_parse(loader->engine, &node, worker);
    return parse->refs.len > 0 ? dbt_link_resolve(loader, resource->package, &parse->refs.items[0])
                               : NULL;
}

Str dbt_live_customisation(const Project *project, const Resource *resource, Worker *worker) {
    return dbt_builders_replaced_step(project->reader, resource, worker);
}

bool dbt_live_flag(const Project *project, const char *name) {
    const Data *flags = data_get(dbt_root(project->reader)->settings, "flags");
    return config_is_true(data_get(flags, name), false);
}

Str dbt_live_type(const Project *project, Str type) {
    const Loader *loader = project->reader;
    return adapter_translate(adapter_find(loader->target.adapter, project->dialect)->type_labels,
                             type);
}

const Data *dbt_live_quoting(Arena *out, const Project *project, const Resource *resource) {
    const Loader *loader = project->reader;
    if (resource->kind == RESOURCE_SOURCE)
        return ((const DbtNode *)resource->reader)->quoting;
    return data_merge(out, loader->quoting, data_get(resource->config, "quoting"));
}

Str dbt_live_seed_text(const Project *project, const Resource *seed) {
    const Loader *loader = project->reader;
    const DbtFile *file = map_get(&loader->files_by_path, seed->place.path);
    return file ? file->text : (Str){0};
}

Str dbt_live_fixture_text(Arena *out, const Project *project, const Resource *test, Str name) {
    const Loader *loader = project->reader;
    const DbtFile *file = map_get(&loader->fixtures, dbt_qualified_name(out, test->package, name));
    return file ? file->text : (Str){0};
}
