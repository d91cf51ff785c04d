/* settings.c - a node's config as the reader of dbt projects gives it, and the code it runs. */
#include <inttypes.h>

#include "project/artifacts/entry.h"

/* dbt fills these in, but not alike in every version. NULL drops any value. */
static const struct {
    const char *key, *value;
} defaults[] = {
    {"lookback", "1"},    {"on_configuration_change", "apply"},
    {"delimiter", ","},   {"access", "protected"},
    {"warn_if", "!= 0"},  {"fail_calc", "count(*)"},
    {"error_if", "!= 0"}, {"schema", "dbt_test__audit"},
    {"quoting", NULL},    {"static_analysis", NULL},
    {"contract", NULL},   {"schema_origin", NULL},
};

static const char *const hook_keys[] = {"pre-hook", "post-hook", "pre_hook", "post_hook",
                                        "sql_header"};

static bool is_default(Str key, const Data *value) {
    for (size_t i = 0; i < COUNTOF(defaults); i++)
        if (str_is(key, defaults[i].key))
            return !defaults[i].value || str_is(data_text(value), defaults[i].value);
    return false;
}

static void read_columns(Reading *reading, Entry *entry) {
    const Data *columns = data_get(entry->data, "columns");
    DocumentedColumnVec *documented = &entry->node.resource.documented;
    vec_reserve(reading->arena, documented, data_len(columns));
    for (size_t i = 0; i < data_len(columns); i++) {
        const Data *column = columns->items[i];
        Str name = manifest_text(column, "name");
        Str key = data_bool_or(data_get(column, "quote"), false)
                      ? dialect_column_key(reading->arena, reading->project->dialect, name, true)
                      : entry_column_key(reading, name);
        vec_push(reading->arena, documented,
                 (DocumentedColumn){name, key, manifest_text(column, "description"),
                                    manifest_text(column, "data_type"), column});
    }
}

static void read_contract(Reading *reading, Entry *entry, DataMapBuilder *config) {
    Resource *resource = &entry->node.resource;
    const Data *contract = data_get(data_get(entry->data, "config"), "contract");
    if (!data_bool_or(data_get(contract, "enforced"), false))
        return;
    data_map_set(config, STR("contract"), contract);
    if (resource->kind != RESOURCE_MODEL || resource->documented.len == 0)
        return;
    const Data *constraints =
        dbt_contract_apply(reading->arena, reading->project->dialect, resource);
    if (constraints)
        data_map_set(config, STR("constraints"), constraints);
}

static void add_doubt(Reading *reading, Entry *entry, DataMapBuilder *config, Str key, Str source,
                      CodeReach reach) {
    if (!(reach.uses & USES_RUN))
        return;
    Arena *out = reading->arena;
    Resource *resource = &entry->node.resource;
    Hash hash = hash_mix(reach.code, reach.vars);
    data_map_set(config, str_concat(out, key, STR(" (unrendered)")),
                 data_string(out, str_format(out, "[%016" PRIx64 "]", hash.low)));
    resource->may_be_incremental |= str_find(source, STR("incremental")) != STR_NOT_FOUND;
    resource->may_be_view |= str_find(source, STR("view")) != STR_NOT_FOUND;
}

static void add_written_doubts(Reading *reading, Entry *entry, DataMapBuilder *config, Str key,
                               const Data *value) {
    for (size_t i = 0; i < value->len; i++)
        add_written_doubts(reading, entry, config,
                           str_format(reading->arena, "%.*s %zu", STR_ARG(key), i),
                           value->items[i]);
    if (jinja_has_markup(data_text(value)))
        add_doubt(reading, entry, config, key, value->text,
                  macros_reach_of_text(reading->macros, value->text));
}

/* The manifest shows the config of one target. What could give another is kept as a hash. */
static void add_doubts(Reading *reading, Entry *entry, DataMapBuilder *config) {
    const Data *written = data_get(entry->data, "unrendered_config");
    for (size_t i = 0; i < data_len(written); i++)
        if (!str_is_among(data_key_at(written, i), hook_keys, COUNTOF(hook_keys)))
            add_written_doubts(reading, entry, config, data_key_at(written, i), written->items[i]);

    CodeReach calls = {0};
    for (size_t i = 0; i < entry->outline.len; i++)
        if (str_is(entry->outline.items[i].word, "config"))
            macros_add_reach(&calls, entry->outline.items[i].reach);
    add_doubt(reading, entry, config, STR("config()"), entry->node.text, calls);
}

static void read_hook(Reading *reading, Entry *entry, Str sql) {
    Resource *resource = &entry->node.resource;
    if (sql.len == 0 || dbt_hook_leaves_data_alone(reading->arena, sql))
        return;
    CodeReach reach = macros_reach_of_text(reading->macros, sql);
    resource->has_hooks = true;
    entry->hooks_read_var |= (reach.uses & USES_VAR) != 0;
    resource->body =
        str_format(reading->arena, "%.*s%.*s\n;", STR_ARG(resource->body), STR_ARG(sql));
    resource->hooks = hash_mix(resource->hooks, hash_mix(reach.code, reach.vars));
}

static void read_hooks(Reading *reading, Entry *entry) {
    Resource *resource = &entry->node.resource;
    for (size_t k = 0; k < COUNTOF(hook_keys); k++) {
        const Data *hooks = data_get(resource->config, hook_keys[k]);
        read_hook(reading, entry, data_text(hooks));
        for (size_t i = 0; i < data_len(hooks); i++)
            read_hook(reading, entry, manifest_text(hooks->items[i], "sql"));
    }
    if (!resource->has_hooks)
        return;
    /* A hook can read these through `model`. */
    resource->hooks = hash_mix(resource->hooks, data_hash(data_get(resource->config, "meta")));
    for (size_t i = 0; i < resource->documented.len; i++) {
        const Data *meta = data_get(resource->documented.items[i].properties, "meta");
        if (meta)
            resource->hooks = hash_add(
                resource->hooks, hash_mix_str(data_hash(meta), resource->documented.items[i].key));
    }
}

/* Of what the project and its packages add to the macros that build the relation. */
static Hash hash_builder(Reading *reading, const Resource *resource) {
    Arena *out = reading->arena;
    Str kind = manifest_text(resource->config, "materialized");
    Str adapter = manifest_metadata(reading->artifacts, "adapter_type");
    Str incremental = manifest_text(resource->config, "incremental_strategy");
    if (str_is(incremental, "delete+insert"))
        incremental = STR("delete_insert");
    Str snapshot = manifest_text(resource->config, "strategy");
    const Str names[] = {
        str_format(out, "materialization_%.*s_default", STR_ARG(kind)),
        str_format(out, "materialization_%.*s_%.*s", STR_ARG(kind), STR_ARG(adapter)),
        incremental.len ? str_format(out, "get_incremental_%.*s_sql", STR_ARG(incremental))
        : resource->may_be_incremental ? STR("get_incremental_default_sql")
                                       : (Str){0},
        snapshot.len ? str_format(out, "snapshot_%.*s_strategy", STR_ARG(snapshot)) : (Str){0},
    };
    CodeReach reach = {0};
    for (size_t i = 0; i < COUNTOF(names); i++)
        macros_add_reach(&reach, macros_reach(reading->macros, names[i]));
    return reach.uses & USES_VAR ? hash_mix(reach.code, reach.vars) : reach.code;
}

void entry_read_settings(Reading *reading, Entry *entry) {
    Resource *resource = &entry->node.resource;
    const Data *given = data_get(entry->data, "config");
    DataMapBuilder config = {reading->arena};
    for (size_t i = 0; data_is(given, DATA_MAP) && i < given->len; i++)
        if (!is_default(data_key_at(given, i), given->items[i]))
            data_map_set_key(&config, given->keys[i], given->items[i]);

    DbtKind kind = entry->node.kind;
    bool is_built = resource->kind != RESOURCE_SOURCE &&
                    (kind == DBT_MODEL || kind == DBT_SEED || kind == DBT_SNAPSHOT);
    if (is_built) {
        resource->materialization =
            kind == DBT_SEED ? STR("seed") : manifest_text(given, "materialized");
        resource->may_be_incremental = str_is(resource->materialization, "incremental");
        resource->may_be_view = str_is(resource->materialization, "view");
        data_map_set(&config, STR("materialized"),
                     data_string(reading->arena, resource->materialization));
        Str mode = manifest_text(given, "on_schema_change");
        resource->sets_schema_mode =
            data_get(data_get(entry->data, "unrendered_config"), "on_schema_change") ||
            (mode.len > 0 && !str_is(mode, "ignore"));
        if (mode.len == 0)
            data_map_set(&config, STR("on_schema_change"),
                         data_string(reading->arena, STR("ignore")));
    }
    read_columns(reading, entry);
    read_contract(reading, entry, &config);
    add_doubts(reading, entry, &config);
    resource->config = data_map_finish(&config, 0);
    read_hooks(reading, entry);
    if (is_built)
        resource->builder = hash_builder(reading, resource);
}
