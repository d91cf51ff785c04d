#include "change/settings_diff.h"

#include "base/json.h"
#include "base/text.h"
#include "change/settings.h"
#include "project/dbt/dbt.h"

/* The properties of a column that dbt sends to the warehouse, or that its hooks usually do. */
static const char *const applied_column_keys[] = {"policy_tags", "databricks_tags", "column_mask",
                                                  "tags"};

static bool is_afresh(const Pair *pair) {
    return settings_is_afresh_kind(pair->sides[SIDE_BASE]->materialization) &&
           settings_is_afresh(pair->sides[SIDE_HEAD]);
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

static SettingEffect effect_of(const Revisions *revisions, const Pair *pair, Str key) {
    const Resource *base = pair->sides[SIDE_BASE], *head = pair->sides[SIDE_HEAD];
    if (str_ends_with(key, STR(" (unrendered)"))) {
        key = str_take_until(&key, ' ');
        /* Names are resolved for one target only. Under another, its readers may be left behind. */
        if (settings_is_naming_key(key))
            return SETTING_DATA;
        /* A template that reads it is shown the guess alone. */
        if (str_is(key, "meta"))
            return SETTING_DATA;
    } else if (str_ends_with(key, STR("-hook")) && !base->has_hooks && !head->has_hooks) {
        return SETTING_RUN; /* the loader clears has_hooks for those that cannot touch data */
    }
    if (str_is(key, "event_time") && !is_batched(revisions, head))
        return SETTING_INERT;
    return settings_effect(head, key, is_afresh(pair));
}

static bool same_value(Str key, const Data *a, const Data *b) {
    return a == b || (settings_is_unset(a) && settings_is_unset(b)) ||
           hash_eq(settings_hash_value(key, a), settings_hash_value(key, b));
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
    if (data_is_scalar(value) || settings_is_unset(value))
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
        if (!data_find(head, data_key_at(base, i)) && !settings_is_unset(data_at(base, i)))
            vec_push(out, &keys, data_key_at(base, i));
    return keys;
}

static void record(Arena *out, SettingsDiff *settings, const Pair *pair, ConfigDiff diff,
                   SettingEffect effect) {
    if (effect == SETTING_INERT)
        return;
    diff.changes_data = effect >= SETTING_DATA;
    diff.needs_recreating = effect == SETTING_RECREATE;
    vec_push(out, &settings->config, diff);
    Str *reason = diff.changes_data ? &settings->changes_data : &settings->must_run;
    if (reason->len == 0)
        *reason = str_format(
            out, "its %.*s changed",
            STR_ARG(str_is(diff.key, "materialized") ? STR("materialization") : diff.key));
    settings->needs_recreating |= effect == SETTING_RECREATE;
    if (effect == SETTING_UNKNOWN)
        diag_set(out, &settings->unknown, pair->sides[SIDE_HEAD]->place,
                 "its %.*s changed, and such SQL is not analysed", STR_ARG(diff.key));
}

static void compare_relation(Arena *out, SettingsDiff *settings, const Pair *pair) {
    const Resource *base = pair->sides[SIDE_BASE], *head = pair->sides[SIDE_HEAD];
    SettingEffect effect = is_afresh(pair) ? SETTING_RUN : SETTING_DATA;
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
        if (settings_is_unset(value))
            value = data_get(data_get(column->properties, "config"), key);
        if (!settings_is_unset(value))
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

static void compare_properties(Arena *out, SettingsDiff *settings, const Pair *pair) {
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

/* Whether a strategy that comes or goes is the one that the adapter takes anyway. */
static bool spells_out_default(const Revisions *revisions, const Pair *pair, Worker *worker) {
    const Project *was = revisions->projects[SIDE_BASE], *now = revisions->projects[SIDE_HEAD];
    const Resource *base = pair->sides[SIDE_BASE], *head = pair->sides[SIDE_HEAD];
    /* The base is loaded for one dialect, so only the head lists the targets of others. */
    Str strategy = settings_strategy(now, head);
    return !was->is_compiled && !now->is_compiled && str_is(head->materialization, "incremental") &&
           strategy.len > 0 && was->dialect == now->dialect &&
           str_eq(strategy, settings_strategy(now, base)) &&
           dbt_strategies_alike(was, now, head, worker);
}

SettingsDiff settings_compare(const Revisions *revisions, const Pair *pair, Worker *worker) {
    Arena *out = worker->keep;
    const Resource *base = pair->sides[SIDE_BASE], *head = pair->sides[SIDE_HEAD];
    SettingsDiff settings = {0};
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
        record(out, &settings, pair, diff, is_dbt ? effect_of(revisions, pair, key) : SETTING_DATA);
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
    SettingsDiff unread = {0};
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
