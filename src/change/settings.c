#include "change/settings.h"

#include "base/json.h"
#include "base/text.h"
#include "graph/mention.h"
#include "project/dbt/dbt.h"

typedef enum {
    EFFECT_NONE,
    EFFECT_RUN,      /* same data, but it applies only when the resource runs */
    EFFECT_RECREATE, /* the same, and only when its table is created */
    EFFECT_DATA,
    EFFECT_UNKNOWN, /* SQL that is not analysed */
} Effect;

typedef struct {
    const char *keys;
    Effect effect, if_incremental;
} Rule;

static const char naming_keys[] =
    "alias schema database project dataset catalog target_schema target_database quoting enabled";

static const Rule rules[] = {
    /* The relation's name is compared as resolved, not as configured. */
    {naming_keys, EFFECT_NONE, EFFECT_NONE},
    /* A seed is compared by its cells. */
    {"delimiter", EFFECT_NONE, EFFECT_NONE},
    {"tags meta docs description group access packages freshness loaded_at_field loaded_at_query "
     "static_analysis query_tag snowflake_warehouse databricks_compute http_path "
     "concurrent_batches tmp_relation_type on_configuration_change full_refresh",
     EFFECT_NONE, EFFECT_NONE},
    {"grants grant_access_to copy_grants persist_docs labels labels_from_meta resource_tags "
     "databricks_tags tblproperties table_tag secure bind contract liquid_clustered_by "
     "auto_liquid_cluster zorder automatic_clustering",
     EFFECT_RUN, EFFECT_RUN},
    {"constraints indexes cluster_by clustered_by buckets sort sort_type dist backup transient "
     "unlogged "
     "kms_key_name require_partition_filter",
     EFFECT_RUN, EFFECT_RECREATE},
    {"partition_by partitioned_by file_format table_format", EFFECT_RUN, EFFECT_DATA},
    {"on_schema_change", EFFECT_NONE, EFFECT_RUN},
    {"unique_key incremental_strategy incremental_predicates merge_update_columns "
     "merge_exclude_columns",
     EFFECT_NONE, EFFECT_DATA},
    {"pre-hook post-hook pre_hook post_hook sql_header", EFFECT_UNKNOWN, EFFECT_UNKNOWN},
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

/* The properties of a column that dbt sends to the warehouse, or that its hooks usually do. */
static const char *const applied_column_keys[] = {"policy_tags", "databricks_tags", "column_mask",
                                                  "tags"};

static const char afresh_kinds[] = "table view ephemeral seed";

bool settings_is_afresh(const Resource *resource) {
    return text_is_listed(afresh_kinds, resource->materialization) && !resource->may_be_incremental;
}

static bool is_afresh(const Pair *pair) {
    return text_is_listed(afresh_kinds, pair->sides[SIDE_BASE]->materialization) &&
           settings_is_afresh(pair->sides[SIDE_HEAD]);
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

/* dbt cuts a microbatch model and its parents into batches by their `event_time`. */
static bool is_batched(const Revisions *revisions, const Resource *resource) {
    const ResourceVec *all = &revisions->projects[SIDE_HEAD]->resources;
    for (size_t i = resource->index; i < all->len; i++) {
        const ResourceVec *parents = &all->items[i]->parents;
        bool reads_it = all->items[i] == resource;
        for (size_t k = 0; k < parents->len; k++)
            reads_it |= parents->items[k] == resource;
        if (reads_it && settings_is_microbatch(all->items[i]))
            return true;
    }
    return false;
}

static Effect effect_by_rule(const Resource *resource, Str key, bool afresh) {
    /* A Python model imports the one and can read the other. */
    if (resource->kind == RESOURCE_MODEL && !resource->has_sql &&
        text_is_listed("packages meta", key))
        return EFFECT_DATA;
    for (size_t i = 0; i < COUNTOF(rules); i++)
        if (text_is_listed(rules[i].keys, key))
            return afresh ? rules[i].effect : rules[i].if_incremental;
    return EFFECT_DATA;
}

static Effect effect_of(const Revisions *revisions, const Pair *pair, Str key) {
    const Resource *base = pair->sides[SIDE_BASE], *head = pair->sides[SIDE_HEAD];
    if (str_ends_with(key, STR(" (unrendered)"))) {
        key = str_take_until(&key, ' ');
        /* Names are resolved for one target only. Under another, its readers may be left behind. */
        if (text_is_listed(naming_keys, key))
            return EFFECT_DATA;
        /* A template that reads it is shown the guess alone. */
        if (str_is(key, "meta"))
            return EFFECT_DATA;
    } else if (str_ends_with(key, STR("-hook")) && !base->has_hooks && !head->has_hooks) {
        return EFFECT_RUN; /* the loader clears has_hooks for those that cannot touch data */
    }
    if (str_is(key, "event_time") && !is_batched(revisions, head))
        return EFFECT_NONE;
    return effect_by_rule(head, key, is_afresh(pair));
}

static bool is_unset(const Data *value) {
    return !data_is_scalar(value) && data_len(value) == 0;
}

/* `unique_key: id` and `unique_key: [id]` say the same. */
static const Data *unwrap(const Data *value) {
    return data_is(value, DATA_LIST) && value->len == 1 ? value->items[0] : value;
}

static Hash hash_value(Str key, const Data *value) {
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
    return effect_by_rule(resource, key, afresh) >= EFFECT_DATA;
}

Hash settings_hash_data(const Resource *resource) {
    Hash total = {0};
    for (size_t i = 0; i < data_len(resource->config); i++) {
        Str key = data_key_at(resource->config, i);
        const Data *value = data_at(resource->config, i);
        if (!is_unset(value) && decides_data(resource, key))
            total = hash_add(total, hash_mix_str(hash_value(key, value), key));
    }
    return total;
}

static bool same_value(Str key, const Data *a, const Data *b) {
    return a == b || (is_unset(a) && is_unset(b)) ||
           hash_eq(hash_value(key, a), hash_value(key, b));
}

static Str show_hooks(Arena *out, const Data *hooks) {
    Buf text = {out};
    for (size_t i = 0; i < hooks->len; i++) {
        bool is_inside = data_bool_or(data_get(hooks->items[i], "transaction"), true);
        Str sql = str_trim(data_text(data_get(hooks->items[i], "sql")));
        buf_printf(&text, "%s%.*s%s", i > 0 ? "; " : "", STR_ARG(sql),
                   is_inside ? "" : " (outside the transaction)");
    }
    return buf_str(&text);
}

static Str show_value(Arena *out, Str key, const Data *value) {
    if (str_ends_with(key, STR("-hook")) && data_is(value, DATA_LIST))
        return show_hooks(out, value);
    if (data_is_scalar(value) || is_unset(value))
        return data_text(value);
    Buf text = {out};
    JsonWriter json = {&text, .compact = true};
    json_data(&json, NULL, value);
    return str_trim(buf_str(&text));
}

static StrVec differing_keys(Arena *out, const Pair *pair) {
    const Data *base = pair->sides[SIDE_BASE]->config, *head = pair->sides[SIDE_HEAD]->config;
    StrVec keys = {0};
    for (size_t i = 0; base != head && i < data_len(head); i++)
        if (!same_value(data_key_at(head, i), data_find(base, data_key_at(head, i)),
                        data_at(head, i)))
            vec_push(out, &keys, data_key_at(head, i));
    for (size_t i = 0; base != head && i < data_len(base); i++)
        if (!data_find(head, data_key_at(base, i)) && !is_unset(data_at(base, i)))
            vec_push(out, &keys, data_key_at(base, i));
    return keys;
}

static void record(Arena *out, Settings *settings, const Pair *pair, ConfigDiff diff,
                   Effect effect) {
    if (effect == EFFECT_NONE)
        return;
    diff.changes_data = effect >= EFFECT_DATA;
    diff.needs_recreating = effect == EFFECT_RECREATE;
    vec_push(out, &settings->config, diff);
    Str *reason = diff.changes_data ? &settings->changes_data : &settings->must_run;
    if (reason->len == 0)
        *reason = str_format(
            out, "its %.*s changed",
            STR_ARG(str_is(diff.key, "materialized") ? STR("materialization") : diff.key));
    settings->needs_recreating |= effect == EFFECT_RECREATE;
    if (effect == EFFECT_UNKNOWN)
        diag_set(out, &settings->unknown, pair->sides[SIDE_HEAD]->place,
                 "its %.*s changed, and such SQL is not analysed", STR_ARG(diff.key));
}

static void compare_relation(Arena *out, Settings *settings, const Pair *pair) {
    const Resource *base = pair->sides[SIDE_BASE], *head = pair->sides[SIDE_HEAD];
    Effect effect = is_afresh(pair) ? EFFECT_RUN : EFFECT_DATA;
    if (!str_eq(base->materialization, head->materialization))
        record(out, settings, pair,
               (ConfigDiff){STR("materialized"), base->materialization, head->materialization},
               effect);
    bool has_name = !pair_is_materialized(pair, SIDE_BASE, "ephemeral") &&
                    !pair_is_materialized(pair, SIDE_HEAD, "ephemeral");
    if (has_name && pair_is_relocated(pair))
        record(out, settings, pair, (ConfigDiff){STR("name"), base->table_key, head->table_key},
               effect);
}

static Hash hash_column_property(const Resource *resource, const char *key) {
    Hash total = {0};
    for (size_t i = 0; i < resource->documented.len; i++) {
        const DocumentedColumn *column = &resource->documented.items[i];
        const Data *value = data_get(column->properties, key);
        if (is_unset(value))
            value = data_get(data_get(column->properties, "config"), key);
        if (!is_unset(value))
            total = hash_add(total, hash_mix_str(data_hash(value), column->key));
    }
    return total;
}

static Hash hash_persisted_docs(const Resource *resource) {
    const Data *persist = data_get(resource->config, "persist_docs");
    Hash total = {0};
    if (data_bool_or(data_get(persist, "relation"), false))
        total = hash_str(resource->description);
    bool persists_columns = data_bool_or(data_get(persist, "columns"), false);
    for (size_t i = 0; persists_columns && i < resource->documented.len; i++) {
        const DocumentedColumn *column = &resource->documented.items[i];
        if (column->description.len > 0)
            total = hash_add(total, hash_mix_str(hash_str(column->description), column->key));
    }
    return total;
}

static bool same_persisted_docs(const Resource *base, const Resource *head) {
    if (base->config == head->config && base->documented.items == head->documented.items &&
        str_eq(base->description, head->description))
        return true;
    return hash_eq(hash_persisted_docs(base), hash_persisted_docs(head));
}

static void compare_properties(Arena *out, Settings *settings, const Pair *pair) {
    const Resource *base = pair->sides[SIDE_BASE], *head = pair->sides[SIDE_HEAD];
    if (settings->must_run.len == 0 && !same_persisted_docs(base, head))
        settings->must_run = STR("its persisted descriptions changed");
    if (base->properties == head->properties)
        return;
    for (size_t i = 0; i < COUNTOF(applied_column_keys); i++) {
        const char *key = applied_column_keys[i];
        if (!hash_eq(hash_column_property(base, key), hash_column_property(head, key)))
            settings->must_run = str_format(out, "its columns' %s changed", key);
    }
}

/* Empty where adapters that share the dialect differ in their default. */
static Str strategy_in_effect(const Dialect *dialect, const Resource *model) {
    Str given = data_text(data_get(model->config, "incremental_strategy"));
    if (given.len > 0 || dialect_in(dialect, IN_DATABRICKS | IN_TRINO))
        return given;
    if (dialect_in(dialect, IN_SNOWFLAKE | IN_BIGQUERY))
        return STR("merge");
    return is_unset(data_get(model->config, "unique_key")) ? STR("append") : STR("delete+insert");
}

/* Whether a strategy that comes or goes is the one that the adapter takes anyway. */
static bool spells_out_default(const Revisions *revisions, const Pair *pair, Worker *worker) {
    const Project *was = revisions->projects[SIDE_BASE], *now = revisions->projects[SIDE_HEAD];
    const Resource *base = pair->sides[SIDE_BASE], *head = pair->sides[SIDE_HEAD];
    return !was->is_compiled && !now->is_compiled && !now->dialect_assumed &&
           str_is(head->materialization, "incremental") &&
           str_eq(strategy_in_effect(was->dialect, base), strategy_in_effect(now->dialect, head)) &&
           dbt_strategies_alike(was, now, head, worker);
}

Settings settings_compare(const Revisions *revisions, const Pair *pair, Worker *worker) {
    Arena *out = worker->keep;
    const Resource *base = pair->sides[SIDE_BASE], *head = pair->sides[SIDE_HEAD];
    Settings settings = {0};
    compare_relation(out, &settings, pair);
    StrVec keys = differing_keys(out, pair);
    bool names_default = strvec_contains(&keys, STR("incremental_strategy")) &&
                         spells_out_default(revisions, pair, worker);
    for (size_t i = 0; i < keys.len; i++) {
        Str key = keys.items[i];
        if (str_is(key, "materialized") || (names_default && str_is(key, "incremental_strategy")))
            continue;
        /* A seed's types are compared column by column. */
        if (head->kind == RESOURCE_SEED && str_is(key, "column_types") && base->declared &&
            head->declared)
            continue;
        ConfigDiff diff = {key, show_value(out, key, data_find(base->config, key)),
                           show_value(out, key, data_find(head->config, key))};
        bool is_dbt = !project_has_statements(revisions->projects[SIDE_HEAD], head);
        record(out, &settings, pair, diff, is_dbt ? effect_of(revisions, pair, key) : EFFECT_DATA);
    }
    if (head->kind != RESOURCE_SOURCE)
        compare_properties(out, &settings, pair);
    /* Another materialization or strategy runs other macros, and is already accounted for. */
    bool is_built_otherwise = names_default || settings.changes_data.len > 0 ||
                              !str_eq(base->materialization, head->materialization);
    bool runs_other_code = !hash_eq(base->hooks, head->hooks) ||
                           (!hash_eq(base->builder, head->builder) && !is_built_otherwise);
    if (runs_other_code && !diag_failed(&settings.unknown))
        diag_set(out, &settings.unknown, head->place,
                 "what its hooks or its materialization run changed, and that is not analysed");
    if (base->is_dormant && !head->is_dormant)
        settings.must_run = STR("it is now enabled");

    const Refusal *file = pair_unreadable_file(revisions, pair);
    if (!file)
        return settings;
    Settings unread = {0};
    if (settings.changes_data.len > 0 || diag_failed(&settings.unknown))
        diag_set(out, &unread.unknown, file->why.place,
                 "its config is not known, because this file cannot be read");
    return unread;
}

bool settings_differ_for_dbt(Arena *scratch, const Pair *pair) {
    StrVec keys = differing_keys(scratch, pair);
    for (size_t i = 0; i < keys.len; i++)
        if (!text_is_listed("tags group", keys.items[i]))
            return true;
    return !same_persisted_docs(pair->sides[SIDE_BASE], pair->sides[SIDE_HEAD]);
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
