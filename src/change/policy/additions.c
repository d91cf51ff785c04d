#include "change/policy/additions.h"
#include "graph/select.h"
#include "project/dbt/selectors.h"

Additions additions_begin(Arena *out, const Diff *diff) {
    size_t count = diff->head->resources.len;
    return (Additions){out, diff, NEW_ARRAY(out, Str, count), NEW_ARRAY(out, bool, count)};
}

static void add_test(Additions *additions, const Resource *resource) {
    const ResourceVec *children = graph_children(additions->diff->head_graph, resource);
    additions->is_tested[resource->index] = true;
    for (size_t i = 0; i < children->len; i++)
        additions->is_tested[children->items[i]->index] |= resource_is_test(children->items[i]);
}

static void add_build(Additions *additions, const PolicyRule *rule, const Resource *resource) {
    bool is_built = resource->kind == RESOURCE_MODEL || resource->kind == RESOURCE_SEED ||
                    resource->kind == RESOURCE_SNAPSHOT;
    if (!is_built || additions->build_reasons[resource->index].len > 0)
        return;
    additions->build_reasons[resource->index] =
        str_format(additions->out, "the rule %.*s asks for it", STR_ARG(rule->id));
    add_test(additions, resource);

    /* There, building a relation drops the views that read it. */
    const ResourceVec *children = graph_children(additions->diff->head_graph, resource);
    bool drops_views = dialect_in(additions->diff->head->dialect, IN_POSTGRES | IN_REDSHIFT);
    for (size_t i = 0; drops_views && i < children->len; i++) {
        const Resource *child = children->items[i];
        if (child->may_be_view || str_is(child->materialization, "materialized_view") ||
            str_is(child->materialization, "ephemeral"))
            add_build(additions, rule, child);
    }
}

void additions_add(Additions *additions, const PolicyRule *rule, const Resource *resource,
                   Addition what) {
    if (what == ADD_TO_BUILD && !resource_is_test(resource))
        add_build(additions, rule, resource);
    else
        add_test(additions, resource);
}

void additions_select(Additions *additions, const PolicyRule *rule, Str selector, Addition what) {
    Arena *out = additions->out;
    if (!map_add(out, &additions->selectors_seen[what], selector))
        return;
    ResourceVec selected = {0};
    Diag error = {0};
    if (!graph_select(out, additions->diff->head_graph, &(StrVec){&selector, 1, 1}, &selected,
                      &error)) {
        error.place = rule->place;
        vec_push(out, &additions->warnings, error);
    }
    for (size_t i = 0; i < selected.len; i++)
        additions_add(additions, rule, selected.items[i], what);
}

static void select_once(Arena *out, Rebuild *rebuild, Map *given, Str selector) {
    if (map_add(out, given, selector))
        vec_push(out, &rebuild->selectors, selector);
}

Rebuild additions_finish(Additions *additions) {
    Arena *out = additions->out;
    const Rebuild *own = &additions->diff->rebuild;
    const ResourceVec *all = &additions->diff->head->resources;
    const RebuildEntry **entries = NEW_ARRAY(out, const RebuildEntry *, all->len);
    bool *was_tested = NEW_ARRAY(out, bool, all->len);
    Rebuild rebuild = {.state_modified = own->state_modified};
    Selectors selectors = {out, additions->diff->head};
    Map given = {0};
    for (size_t i = 0; i < own->entries.len; i++)
        entries[own->entries.items[i].resource->index] = &own->entries.items[i];
    for (size_t i = 0; i < own->tests.len; i++)
        was_tested[own->tests.items[i]->index] = true;
    for (size_t i = 0; i < own->selectors.len; i++)
        select_once(out, &rebuild, &given, own->selectors.items[i]);

    for (size_t i = 0; i < all->len; i++) {
        const Resource *resource = all->items[i];
        bool is_built = !entries[i] && additions->build_reasons[i].len > 0 &&
                        !str_is(resource->materialization, "ephemeral");
        bool is_tested = !was_tested[i] && additions->is_tested[i] && resource_is_test(resource);
        if (entries[i])
            vec_push(out, &rebuild.entries, *entries[i]);
        if (is_built)
            vec_push(out, &rebuild.entries,
                     (RebuildEntry){resource, REBUILD_POLICY, additions->build_reasons[i]});
        if (was_tested[i] || is_tested)
            vec_push(out, &rebuild.tests, resource);
        if (is_built || is_tested)
            select_once(out, &rebuild, &given, selectors_text(out, &selectors, resource));
    }
    return rebuild;
}
