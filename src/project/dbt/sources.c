/* sources.c - sources and exposures, where a project meets what is outside it. */
#include "project/dbt/loader.h"

/* What a source and its tables have in common, as written and as rendered. */
typedef struct {
    const Data *written, *rendered;
    const Data *table_overrides;
    Str name;
    Config config;
    Hash location_doubt;
    Diag error;
} Source;

static const char *const also_config[] = {"tags", "meta", NULL};

/* The entry's own keys, without its tables. */
static const Data *without_tables(Arena *out, const Data *entry) {
    DataMapBuilder map = {out};
    for (size_t i = 0; i < data_len(entry); i++)
        if (!str_is(data_key_at(entry, i), "tables") && !str_is(data_key_at(entry, i), "overrides"))
            data_map_set(&map, data_key_at(entry, i), entry->items[i]);
    return data_map_finish(&map, data_line(entry));
}

/* Of the guesses behind the keys that say which data a source reads. */
static Hash location_doubt(DbtReading *reading, const Data *entry) {
    static const char *const keys[] = {"name",       "database", "project", "schema",  "dataset",
                                       "identifier", "catalog",  "quoting", "external"};
    Hash doubt = {0};
    for (size_t i = 0; i < COUNTOF(keys); i++) {
        Diag reported_elsewhere = {0};
        config_render(&reading->config, data_get(entry, keys[i]), &doubt, &reported_elsewhere);
    }
    return doubt;
}

static Str text_or(const Data *value, Str fallback) {
    return data_text(value).len ? value->text : fallback;
}

static void name_table(DbtReading *reading, const Source *source, DbtNode *node) {
    Resource *resource = &node->resource;
    ConfigContext rendered = reading->config;
    rendered.engine = NULL;
    const Data *settings = config_layer(&rendered, source->rendered).values;
    resource->database = text_or(data_get(settings, "database"), reading->loader->target.database);
    resource->schema = text_or(data_get(settings, "schema"), source->name);
    resource->identifier = text_or(data_get(resource->properties, "identifier"), resource->name);
    node->quoting = data_merge(reading->out, data_get(settings, "quoting"),
                               data_get(resource->properties, "quoting"));
    resource->table_key = dbt_table_key(reading, resource, node->quoting);
}

/* Of what besides its name decides the data: the files behind an external table. */
static Hash table_content(const Resource *resource) {
    Hash content = data_hash(data_get(resource->properties, "external"));
    const Data *location = data_get(data_get(resource->config, "meta"), "external_location");
    if (location) {
        content = hash_mix(content, data_hash(location));
        content = hash_mix(content, data_hash(data_get(resource->config, "meta (unrendered)")));
    }
    return content;
}

static const Data *overridden_table(Arena *out, const Source *source, const Data *table) {
    for (size_t i = 0; i < data_len(source->table_overrides); i++) {
        const Data *other = source->table_overrides->items[i];
        if (str_eq(data_text(data_get(other, "name")), data_text(data_get(table, "name"))))
            return data_merge(out, table, other);
    }
    return table;
}

static void read_table(DbtReading *reading, const Source *source, const Data *written) {
    Arena *out = reading->out;
    Diag error = source->error;
    const Data *table = config_render(&reading->config, written, NULL, &error);
    Str name = data_text(data_get(table, "name"));

    DbtNode *node = dbt_node_new(reading, DBT_SOURCE, reading->file->resource_path, source->name);
    Resource *resource = &node->resource;
    node->source_name = source->name;
    node->ref_name = resource->name = name;
    vec_push(out, &resource->fqn, name);
    resource->id = dbt_qualified_name(out, resource->id, name);
    resource->place.line = written->line;
    resource->properties_path = reading->file->path;
    resource->properties = table;
    resource->description = dbt_description(reading, table);
    resource->documented = dbt_columns(reading, table);
    resource->written = hash_mix(data_hash(source->written), data_hash(written));
    dbt_node_fail(node, &error);

    const Config layers[] = {source->config, dbt_entry_config(reading, written, also_config)};
    Config config = dbt_node_config(reading, node, layers, COUNTOF(layers));
    config_add_doubt(out, &config, "relation name",
                     hash_add(source->location_doubt, location_doubt(reading, written)));
    dbt_node_set_config(reading, node, config);
    name_table(reading, source, node);
    resource->content = table_content(resource);
    dbt_node_add(reading, node);

    DataVec tags = {0};
    vec_push(reading->worker->scratch, &tags, data_get(source->rendered, "tags"));
    vec_push(reading->worker->scratch, &tags, data_get(table, "tags"));
    DbtTestSubject subject = {
        .ref = {.is_source = true, .package = source->name, .name = name, .line = written->line},
        .entry = table,
        .tags = tags,
        .quotes_columns = config_is_true(data_get(node->quoting, "column"), false),
    };
    dbt_generic_tests_read(reading, &subject);
}

void dbt_source_read(DbtReading *reading, const Data *entry) {
    if (data_get(entry, "overrides"))
        return;
    Arena *out = reading->out;
    Source source = {.written = without_tables(out, entry)};
    Str key = dbt_qualified_name(reading->worker->scratch, reading->package->name,
                                 data_text(data_get(entry, "name")));
    const Data *override = map_get(&reading->loader->source_overrides, key);
    if (override) {
        source.written = data_merge(out, source.written, without_tables(out, override));
        source.table_overrides = data_get(override, "tables");
    }
    source.rendered = config_render(&reading->config, source.written, NULL, &source.error);
    source.name = data_text(data_get(source.rendered, "name"));
    source.config = dbt_entry_config(reading, source.written, also_config);
    source.location_doubt = location_doubt(reading, source.written);

    DataVec tables = dbt_entries(reading, entry, "tables");
    for (size_t i = 0; i < tables.len; i++)
        read_table(reading, &source, overridden_table(out, &source, tables.items[i]));
}

/* Where it is built is not known, so its project's name stands for its schema. */
static void add_upstream_model(DbtReading *reading, const EngineRef *ref, Str name) {
    DbtNode *node = dbt_node_new(reading, DBT_MODEL, (Str){0}, name);
    Resource *resource = &node->resource;
    node->ref_name = ref->name;
    node->version = ref->version;
    resource->kind = RESOURCE_SOURCE;
    resource->package = resource->fqn.items[0] = ref->package;
    resource->id =
        str_format(reading->out, "model.%.*s.%.*s", STR_ARG(ref->package), STR_ARG(name));
    resource->config = config_finish(reading->out, (Config){0});
    resource->database = reading->loader->target.database;
    resource->schema = ref->package;
    resource->identifier = name;
    resource->table_key = dbt_table_key(reading, resource, NULL);
    dbt_node_add(reading, node);
}

void dbt_upstream_models_read(DbtReading *reading, const DbtNodeVec *nodes) {
    Arena *scratch = reading->worker->scratch;
    DataVec entries = dbt_entries(reading, reading->file->yaml, "projects");
    StrVec projects = {0};
    for (size_t i = 0; i < entries.len; i++)
        vec_push(scratch, &projects, data_text(data_get(entries.items[i], "name")));

    Map seen = {0};
    for (size_t i = 0; projects.len && i < nodes->len; i++) {
        for (size_t r = 0; r < nodes->items[i]->refs.len; r++) {
            const EngineRef *ref = &nodes->items[i]->refs.items[r];
            if (ref->is_source || !strvec_contains(&projects, ref->package))
                continue;
            Str name = dbt_versioned_name(reading->out, ref->name, ref->version);
            if (map_add(scratch, &seen, dbt_qualified_name(scratch, ref->package, name)))
                add_upstream_model(reading, ref, name);
        }
    }
}

void dbt_exposure_read(DbtReading *reading, const Data *entry) {
    Diag error = {0};
    const Data *rendered = config_render(&reading->config, entry, NULL, &error);
    DbtNode *node = dbt_node_new(reading, DBT_EXPOSURE, reading->file->resource_path,
                                 data_text(data_get(rendered, "name")));
    Resource *resource = &node->resource;
    resource->place.line = entry->line;
    resource->properties_path = reading->file->path;
    resource->properties = rendered;
    resource->description = dbt_description(reading, entry);
    resource->written = data_hash(entry);
    dbt_node_fail(node, &error);

    const Data *dependencies = data_get(rendered, "depends_on");
    for (size_t i = 0; i < data_len(dependencies); i++) {
        size_t ref;
        if (!str_starts_with(str_trim(data_text(dependencies->items[i])), STR("metric")))
            dbt_node_add_ref(reading, node, dependencies->items[i], &ref);
    }
    static const char *const compared[] = {"type", "url", "owner", "maturity", "depends_on"};
    for (size_t i = 0; i < COUNTOF(compared); i++)
        resource->content = hash_mix(resource->content, data_hash(data_get(rendered, compared[i])));

    Config own = dbt_entry_config(reading, entry, also_config);
    dbt_node_set_config(reading, node, dbt_node_config(reading, node, &own, 1));
    dbt_node_add(reading, node);
}
