#include "change/settings.h"

#include "base/text.h"
#include "graph/mention.h"

typedef struct {
    const char *keys;
    SettingEffect effect, if_incremental;
} Rule;

static const char naming_keys[] =
    "alias schema database project dataset catalog target_schema target_database quoting enabled";

static const Rule rules[] = {
    /* The relation's name is compared as resolved, not as configured. */
    {naming_keys, SETTING_INERT, SETTING_INERT},
    /* A seed is compared by its cells. */
    {"delimiter", SETTING_INERT, SETTING_INERT},
    {"tags meta docs description group access packages freshness loaded_at_field loaded_at_query "
     "static_analysis query_tag snowflake_warehouse databricks_compute http_path "
     "concurrent_batches tmp_relation_type on_configuration_change full_refresh",
     SETTING_INERT, SETTING_INERT},
    {"grants grant_access_to copy_grants persist_docs labels labels_from_meta resource_tags "
     "databricks_tags tblproperties table_tag secure bind contract liquid_clustered_by "
     "auto_liquid_cluster zorder automatic_clustering",
     SETTING_RUN, SETTING_RUN},
    {"constraints indexes cluster_by clustered_by buckets sort sort_type dist backup transient "
     "unlogged kms_key_name require_partition_filter",
     SETTING_RUN, SETTING_RECREATE},
    {"partition_by partitioned_by file_format table_format", SETTING_RUN, SETTING_DATA},
    {"on_schema_change", SETTING_INERT, SETTING_RUN},
    {"unique_key incremental_strategy incremental_predicates merge_update_columns "
     "merge_exclude_columns",
     SETTING_INERT, SETTING_DATA},
    {"pre-hook post-hook pre_hook post_hook sql_header", SETTING_UNKNOWN, SETTING_UNKNOWN},
};

/* The config that says which old rows an incremental run replaces. */
static const char *const row_picking_keys[] = {
    "unique_key",
    "partition_by",
    "partitioned_by",
    "incremental_predicates",
    "predicates",
    "event_time",
    "matched_condition",
    "not_matched_condition",
    "not_matched_by_source_condition",
};

bool settings_is_naming_key(Str key) {
    return text_is_listed(naming_keys, key);
}

bool settings_is_afresh_kind(Str materialization) {
    return text_is_listed("table view ephemeral seed", materialization);
}

bool settings_is_afresh(const Resource *resource) {
    return settings_is_afresh_kind(resource->materialization) && !resource->may_be_incremental;
}

bool settings_is_microbatch(const Resource *resource) {
    return str_is(data_text(data_get(resource->config, "incremental_strategy")), "microbatch");
}

bool settings_is_custom(const Resource *resource) {
    static const char *const kinds =
        "table view ephemeral incremental materialized_view materialized dynamic_table "
        "streaming_table external";
    static const char *const strategies =
        "append merge delete+insert insert_overwrite microbatch replace_where default";
    Str strategy = data_text(data_get(resource->config, "incremental_strategy"));
    Str kind = resource->materialization;
    return resource->kind == RESOURCE_MODEL && kind.len > 0 &&
           (!text_is_listed(kinds, str_take_until(&kind, ' ')) ||
            (resource->may_be_incremental && strategy.len > 0 &&
             !text_is_listed(strategies, strategy)));
}

SettingEffect settings_effect(const Resource *resource, Str key, bool afresh) {
    /* A Python model imports the one and can read the other. */
    if (resource->kind == RESOURCE_MODEL && !resource->has_sql &&
        text_is_listed("packages meta", key))
        return SETTING_DATA;
    for (size_t i = 0; i < COUNTOF(rules); i++)
        if (text_is_listed(rules[i].keys, key))
            return afresh ? rules[i].effect : rules[i].if_incremental;
    return SETTING_DATA;
}

bool settings_is_unset(const Data *value) {
    return !data_is_scalar(value) && data_len(value) == 0;
}

/* `unique_key: id` and `unique_key: [id]` say the same. */
static const Data *unwrap(const Data *value) {
    return data_is(value, DATA_LIST) && value->len == 1 ? value->items[0] : value;
}

Hash settings_hash_value(Str key, const Data *value) {
    if (!data_is(value, DATA_LIST) || value->len == 1 ||
        !text_is_listed("check_cols merge_update_columns merge_exclude_columns", key))
        return data_hash(unwrap(value));
    Hash unordered = {0};
    for (size_t i = 0; i < value->len; i++)
        unordered = hash_add(unordered, data_hash(value->items[i]));
    return unordered;
}

static bool decides_data(const Resource *resource, Str key) {
    bool afresh = settings_is_afresh(resource);
    if (str_is(key, "meta (unrendered)"))
        return true;
    key = str_take_until(&key, ' ');
    if (str_is(key, "materialized"))
        return !afresh;
    if (str_is(key, "event_time"))
        return settings_is_microbatch(resource);
    if (str_ends_with(key, STR("-hook")))
        return resource->has_hooks;
    return settings_effect(resource, key, afresh) >= SETTING_DATA;
}

Hash settings_hash_data(const Resource *resource) {
    Hash total = {0};
    for (size_t i = 0; i < data_len(resource->config); i++) {
        Str key = data_key_at(resource->config, i);
        const Data *value = data_at(resource->config, i);
        if (!settings_is_unset(value) && decides_data(resource, key))
            total = hash_add(total, hash_mix_str(settings_hash_value(key, value), key));
    }
    return total;
}

static bool has_one_adapter(const Project *project) {
    for (size_t i = 0; i < project->targets.len; i++)
        if (dialect_find(project->targets.items[i].adapter) != project->dialect)
            return false;
    return !project->dialect_assumed;
}

Str settings_strategy(const Project *project, const Resource *model) {
    Str given = data_text(data_get(model->config, "incremental_strategy"));
    if (project_doubts_setting(model, "incremental_strategy"))
        return (Str){0};
    /* The adapters that share one of these dialects differ in their default. */
    if (given.len > 0 || !has_one_adapter(project) ||
        dialect_in(project->dialect, IN_DATABRICKS | IN_TRINO))
        return given;
    if (dialect_in(project->dialect, IN_SNOWFLAKE | IN_BIGQUERY))
        return STR("merge");
    if (project_doubts_setting(model, "unique_key"))
        return (Str){0};
    return settings_is_unset(data_get(model->config, "unique_key")) ? STR("append")
                                                                    : STR("delete+insert");
}

static bool is_column(const Data *value, Str name) {
    for (size_t i = 0; data_is(value, DATA_LIST) && i < value->len; i++)
        if (is_column(value->items[i], name))
            return true;
    return str_eq_nocase(data_text(data_is(value, DATA_MAP) ? data_get(value, "field") : value),
                         name);
}

bool settings_need_column(const Resource *resource, Str name) {
    static const char *const keys[] = {"unique_key", "check_cols", "updated_at",
                                       "merge_update_columns"};
    bool keeps_history = resource->may_be_incremental || resource->kind == RESOURCE_SNAPSHOT;
    for (size_t i = 0; keeps_history && i < COUNTOF(keys); i++)
        if (is_column(data_get(resource->config, keys[i]), name))
            return true;
    return is_column(data_get(resource->config, "partition_by"), name);
}

static bool names_changed_column(const Data *value, const Delta *delta) {
    for (size_t i = 0; i < data_len(value); i++)
        if (names_changed_column(data_at(value, i), delta))
            return true;
    Str text = data_text(value);
    if (text.len > 0 && delta->rest)
        return true;
    for (size_t i = 0; text.len > 0 && i < delta->keys.entries.len; i++) {
        Str key = delta->keys.entries.items[i].key, rest = text;
        Str wanted = mention_next_word(&key);
        for (Str word; (word = mention_next_word(&rest)).len > 0;)
            if (str_eq_nocase(word, wanted))
                return true;
    }
    return false;
}

bool settings_key_on(const Resource *resource, const Delta *delta) {
    for (size_t i = 0; i < COUNTOF(row_picking_keys); i++)
        if (names_changed_column(data_get(resource->config, row_picking_keys[i]), delta) ||
            project_doubts_setting(resource, row_picking_keys[i]))
            return true;
    return false;
}
