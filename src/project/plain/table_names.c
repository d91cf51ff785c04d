#include "project/plain/table_names.h"

#include "base/data.h"

static void index_name(TableNames *names, Str name, const Resource *resource) {
    Arena *arena = names->arena;
    MapEntry *entry = map_entry(arena, &names->by_name, str_lower(arena, name));
    if (!entry->value)
        entry->value = NEW(arena, ResourceVec);
    ResourceVec *named = entry->value;
    if (named->len == 0 || vec_last(named) != resource)
        vec_push(arena, named, resource);
}

static Str last_part(Str name) {
    return str_slice(name, str_rfind_char(name, '.') + 1, name.len);
}

/* dagster-dbt lets a model or a source say which asset it is. */
static void index_asset_key(TableNames *names, const Resource *resource) {
    const Data *meta = data_get(data_get(resource->config, "meta"), "dagster");
    if (!meta)
        meta = data_get(data_get(resource->properties, "meta"), "dagster");
    StrVec parts = data_texts(names->arena, data_get(meta, "asset_key"));
    if (parts.len > 0)
        map_put(names->arena, &names->by_asset_key, strvec_join(names->arena, &parts, STR("/")),
                resource);
}

TableNames table_names_index(Arena *arena, const DraftVec *drafts) {
    TableNames names = {arena};
    for (size_t i = 0; i < drafts->len; i++) {
        const Resource *resource = drafts->items[i];
        if (resource->table_key.len == 0)
            continue;
        index_asset_key(&names, resource);
        if (str_is(resource->materialization, "ephemeral"))
            continue;
        index_name(&names, resource->identifier, resource);
        if (!str_eq(resource->name, resource->identifier))
            index_name(&names, last_part(resource->name), resource);
    }
    return names;
}

static ResourceVec named(const TableNames *names, Str name) {
    const ResourceVec *found = map_get(&names->by_name, str_lower(names->arena, name));
    return found ? *found : (ResourceVec){0};
}

bool table_names_has(const TableNames *names, Str name) {
    return named(names, name).len > 0;
}

/* A source goes by its own name too, and dbt puts the target's schema before a custom one. */
bool table_names_is_in(const Resource *relation, Str schema) {
    Str id = relation->id, ours = relation->schema;
    Str source = last_part(str_slice(id, 0, str_rfind_char(id, '.')));
    Str custom = data_text(data_get(relation->config, "schema"));
    return str_eq_nocase(ours, schema) ||
           (relation->kind == RESOURCE_SOURCE && str_eq_nocase(source, schema)) ||
           (custom.len > 0 && schema.len >= custom.len &&
            str_eq_nocase(str_slice(schema, schema.len - custom.len, schema.len), custom));
}

const Resource *table_names_find(const TableNames *names, Str schema, Str name, bool may_stray) {
    ResourceVec all = named(names, name);
    const Resource *found = NULL, *stray = NULL;
    size_t strays = 0;
    for (size_t i = 0; i < all.len; i++) {
        const Resource *resource = all.items[i];
        if (schema.len > 0 && table_names_is_in(resource, schema) &&
            (!found || found->kind == RESOURCE_SOURCE))
            found = resource;
        /* A source's schema is written out, so it is the same in every deployment. */
        if (resource->kind != RESOURCE_SOURCE || all.len == 1) {
            stray = resource;
            strays++;
        }
    }
    return found || !may_stray || strays != 1 ? found : stray;
}

const Resource *table_names_find_declared(const TableNames *names, Str declared) {
    const Resource *asset = map_get(&names->by_asset_key, declared);
    char separator = str_find_char(declared, '/') == STR_NOT_FOUND ? '.' : '/';
    Str schema = {0}, table = {0};
    while (declared.len > 0) {
        schema = table;
        table = str_take_until(&declared, separator);
    }
    return asset ? asset : table_names_find(names, schema, table, true);
}
