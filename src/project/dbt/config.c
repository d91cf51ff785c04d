#include "project/dbt/config.h"

#include <inttypes.h>

#include "base/json.h"

typedef enum {
    MERGE_REPLACE,
    MERGE_APPEND, /* lists add up */
    MERGE_UPDATE, /* maps add up */
    MERGE_GRANTS, /* a map of lists, where "+select" adds to "select" */
} MergeRule;

static const struct {
    const char *key;
    MergeRule rule;
} merge_rules[] = {
    {"tags", MERGE_APPEND},         {"pre-hook", MERGE_APPEND},
    {"post-hook", MERGE_APPEND},    {"packages", MERGE_APPEND},
    {"meta", MERGE_UPDATE},         {"quoting", MERGE_UPDATE},
    {"column_types", MERGE_UPDATE}, {"docs", MERGE_UPDATE},
    {"contract", MERGE_UPDATE},     {"snapshot_meta_column_names", MERGE_UPDATE},
    {"grants", MERGE_GRANTS},
};

static const struct {
    const char *spelling, *key;
    unsigned dialects;
} synonyms[] = {
    {"pre_hook", "pre-hook", IN_ALL},
    {"post_hook", "post-hook", IN_ALL},
    {"project", "database", IN_BIGQUERY},
    {"dataset", "schema", IN_BIGQUERY},
    {"target_project", "target_database", IN_BIGQUERY},
    {"target_dataset", "target_schema", IN_BIGQUERY},
    {"dbname", "database", IN_POSTGRES | IN_REDSHIFT},
    {"catalog", "database", IN_DATABRICKS | IN_TRINO},
    {"target_catalog", "target_database", IN_DATABRICKS},
};

static const char *const rendered_later[] = {
    "description", "tests",     "data_tests", "loaded_at_query",
    "pre-hook",    "post-hook", "pre_hook",   "post_hook",
};

static MergeRule merge_rule(Str key) {
    for (size_t i = 0; i < COUNTOF(merge_rules); i++)
        if (str_is(key, merge_rules[i].key))
            return merge_rules[i].rule;
    return MERGE_REPLACE;
}

static Str usual_key(const Dialect *dialect, Str key) {
    for (size_t i = 0; i < COUNTOF(synonyms); i++)
        if (dialect_in(dialect, synonyms[i].dialects) && str_is(key, synonyms[i].spelling))
            return str_from(synonyms[i].key);
    return key;
}

static bool is_rendered_later(Str key) {
    return str_is_among(key, rendered_later, COUNTOF(rendered_later));
}

static bool has_markup(const Data *value) {
    if (data_is(value, DATA_STRING))
        return jinja_has_markup(value->text);
    for (size_t i = 0; i < data_len(value); i++)
        if (has_markup(value->items[i]))
            return true;
    return false;
}

static const Data *render_string(const ConfigContext *context, const Data *value, Hash *doubt,
                                 Diag *error) {
    Diag failure = {0};
    const Data *result =
        engine_value(context->engine, &context->scope, value, context->worker, doubt, &failure);
    if (!result && !diag_failed(error))
        *error = failure;
    return result ? result : value;
}

/* With `is_entry`, a map's keys are dbt's own, and not the user's as those of `meta` are. */
static const Data *render(const ConfigContext *context, const Data *value, bool is_entry,
                          Hash *doubt, Diag *error) {
    static const char *const holds_entries[] = {"", "columns", "versions", "tables", "config"};
    if (!context->engine || !value || !has_markup(value))
        return value;
    if (value->kind == DATA_STRING)
        return render_string(context, value, doubt, error);

    Arena *out = context->worker->keep;
    const Data **items = NEW_ARRAY(out, const Data *, value->len);
    DataMapBuilder map = {out};
    for (size_t i = 0; i < value->len; i++) {
        Str key = value->kind == DATA_MAP ? value->keys[i]->text : (Str){0};
        bool nests = is_entry && str_is_among(key, holds_entries, COUNTOF(holds_entries));
        items[i] = value->items[i];
        if (!is_entry || !is_rendered_later(key))
            items[i] = render(context, items[i], nests, doubt, error);
        if (value->kind == DATA_MAP)
            data_map_set_key(&map, value->keys[i], items[i]);
    }
    if (value->kind == DATA_MAP)
        return data_map_finish(&map, value->line);
    return data_list(out, &(DataVec){items, value->len, value->len}, value->line);
}

const Data *config_render(const ConfigContext *context, const Data *value, Hash *doubt,
                          Diag *error) {
    return render(context, value, true, doubt, error);
}

static void append_items(Arena *out, DataVec *items, const Data *value) {
    if (!value || value->kind == DATA_NULL)
        return;
    if (value->kind != DATA_LIST) {
        vec_push(out, items, value);
        return;
    }
    for (size_t i = 0; i < value->len; i++)
        vec_push(out, items, value->items[i]);
}

static const Data *join_lists(Arena *out, const Data *first, const Data *second) {
    DataVec items = {0};
    append_items(out, &items, first);
    append_items(out, &items, second);
    return data_list(out, &items, data_line(second));
}

/* A hook is SQL, a map, or that map as JSON, which is what before_begin() returns. */
static const Data *usual_hook(Arena *out, const Data *hook) {
    if (str_starts_with(data_text(hook), STR("{\""))) {
        Diag ignored = {0};
        const Data *parsed = json_read(out, (Str){0}, hook->text, &ignored);
        hook = parsed ? parsed : hook;
    }
    DataMapBuilder map = {out};
    data_map_set(&map, STR("sql"), data_is(hook, DATA_MAP) ? data_get(hook, "sql") : hook);
    data_map_set(&map, STR("transaction"),
                 data_bool(config_is_true(data_get(hook, "transaction"), true)));
    return data_map_finish(&map, hook->line);
}

static const Data *usual_hooks(Arena *out, const Data *value) {
    DataVec hooks = {0};
    append_items(out, &hooks, value);
    for (size_t i = 0; i < hooks.len; i++)
        hooks.items[i] = usual_hook(out, hooks.items[i]);
    return data_list(out, &hooks, value->line);
}

static const Data *doubt_record(Arena *out, Str template, Hash doubt) {
    return data_string(out, str_format(out, "%.*s%s#%016" PRIx64, STR_ARG(template),
                                       template.len ? " " : "", doubt.low));
}

Config config_layer(const ConfigContext *context, const Data *settings) {
    if (!data_is(settings, DATA_MAP) || !settings->len)
        return (Config){0};
    Arena *out = context->worker->keep;
    DataMapBuilder values = {out};
    DataMapBuilder doubts = {out};
    Diag error = {0};
    for (size_t i = 0; i < settings->len; i++) {
        Str key = usual_key(context->dialect, data_key_at(settings, i));
        const Data *value = settings->items[i];
        Hash doubt = {0};
        if (str_is(key, "pre-hook") || str_is(key, "post-hook"))
            value = usual_hooks(out, value);
        else if (!is_rendered_later(key))
            value = render(context, value, false, &doubt, &error);
        data_map_set(&values, key, value);
        if (!hash_eq(doubt, (Hash){0}))
            data_map_set(&doubts, key,
                         doubt_record(out, str_trim(data_text(settings->items[i])), doubt));
    }
    return (Config){
        .values = data_map_finish(&values, settings->line),
        .doubts = doubts.keys.len ? data_map_finish(&doubts, 0) : NULL,
        .error = diag_failed(&error) ? arena_copy(out, &error, sizeof error) : NULL,
    };
}

static const Data *merge_grants(Arena *out, const Data *under, const Data *over) {
    const Data *merged = under;
    for (size_t i = 0; i < data_len(over); i++) {
        Str privilege = data_key_at(over, i);
        bool extends = str_starts_with(privilege, STR("+"));
        if (extends)
            privilege = str_slice(privilege, 1, privilege.len);
        DataMapBuilder map = {out};
        data_map_set_all(&map, merged);
        const Data *kept = extends ? data_find(merged, privilege) : NULL;
        data_map_set(&map, privilege, join_lists(out, kept, over->items[i]));
        merged = data_map_finish(&map, over->line);
    }
    return merged;
}

static const Data *merge_value(Arena *out, Str key, const Data *under, const Data *over) {
    switch (merge_rule(key)) {
    case MERGE_REPLACE:
        return over;
    case MERGE_APPEND:
        return join_lists(out, under, over);
    case MERGE_UPDATE:
        return data_is_nothing(over) ? under : data_merge(out, under, over);
    case MERGE_GRANTS:
        return data_is(over, DATA_MAP) ? merge_grants(out, under, over) : under;
    }
    return over;
}

/* A null unsets its key, so that writing one where nothing is set is no change. */
static const Data *merge_values(Arena *out, const Data *under, const Data *over) {
    DataMapBuilder map = {out};
    vec_reserve(out, &map.keys, data_len(under) + data_len(over));
    vec_reserve(out, &map.values, data_len(under) + data_len(over));
    for (size_t i = 0; i < data_len(under); i++) {
        Str key = data_key_at(under, i);
        const Data *update = data_find(over, key);
        const Data *value = under->items[i];
        if (update)
            value = merge_value(out, key, value, update);
        if (!data_is_nothing(value))
            data_map_set_key(&map, under->keys[i], value);
    }
    for (size_t i = 0; i < data_len(over); i++) {
        Str key = data_key_at(over, i);
        const Data *value =
            data_find(under, key) ? NULL : merge_value(out, key, NULL, over->items[i]);
        if (!data_is_nothing(value))
            data_map_set_key(&map, over->keys[i], value);
    }
    return data_map_finish(&map, 0);
}

static const Data *merge_doubts(Arena *out, const Data *under, Config over) {
    DataMapBuilder map = {out};
    for (size_t i = 0; i < data_len(under); i++) {
        Str key = data_key_at(under, i);
        if (merge_rule(key) != MERGE_REPLACE || !data_find(over.values, key))
            data_map_set(&map, key, under->items[i]);
    }
    for (size_t i = 0; i < data_len(over.doubts); i++) {
        Str key = data_key_at(over.doubts, i);
        Str record = over.doubts->items[i]->text;
        if (merge_rule(key) != MERGE_REPLACE)
            record = str_concat(out, data_text(data_find(under, key)), record);
        data_map_set(&map, key, data_string(out, record));
    }
    return map.keys.len ? data_map_finish(&map, 0) : NULL;
}

Config config_apply(Arena *out, Config under, Config over) {
    if (data_len(over.values))
        under.values = merge_values(out, under.values, over.values);
    if (under.doubts || over.doubts)
        under.doubts = merge_doubts(out, under.doubts, over);
    if (!under.error)
        under.error = over.error;
    return under;
}

Config config_restore_unset(Arena *out, Config config, Config inherited) {
    static const char *const keys[] = {
        "unique_key",
        "incremental_strategy",
        "on_schema_change",
        "full_refresh",
        "event_time",
        "begin",
        "batch_size",
        "lookback",
        "strategy",
        "updated_at",
        "check_cols",
        "hard_deletes",
        "dbt_valid_to_current",
        "quote_columns",
        "where",
        "limit",
        "store_failures",
    };
    DataMapBuilder values = {out};
    DataMapBuilder doubts = {out};
    for (size_t i = 0; i < data_len(inherited.values); i++) {
        Str key = data_key_at(inherited.values, i);
        if (data_find(config.values, key) || !str_is_among(key, keys, COUNTOF(keys)))
            continue;
        data_map_set(&values, key, inherited.values->items[i]);
        if (data_find(inherited.doubts, key))
            data_map_set(&doubts, key, data_find(inherited.doubts, key));
    }
    if (!values.keys.len)
        return config;
    Config restored = {data_map_finish(&values, 0), data_map_finish(&doubts, 0)};
    return config_apply(out, config, restored);
}

void config_add_doubt(Arena *out, Config *config, const char *key, Hash doubt) {
    if (hash_eq(doubt, (Hash){0}))
        return;
    DataMapBuilder map = {out};
    data_map_set_all(&map, config->doubts);
    data_map_set(&map, str_from(key), doubt_record(out, (Str){0}, doubt));
    config->doubts = data_map_finish(&map, 0);
}

const Data *config_finish(Arena *out, Config config) {
    if (config.values && !config.doubts)
        return config.values;
    DataMapBuilder map = {out};
    data_map_set_all(&map, config.values);
    for (size_t i = 0; i < data_len(config.doubts); i++)
        data_map_set(&map, str_concat(out, data_key_at(config.doubts, i), STR(" (unrendered)")),
                     config.doubts->items[i]);
    return data_map_finish(&map, 0);
}

/* Without a plus, a map is a folder or a resource, and anything else is a setting. */
static bool is_level(Str key, const Data *value) {
    return data_is(value, DATA_MAP) && !str_starts_with(key, STR("+"));
}

const ConfigTree *config_tree_new(const ConfigContext *context, const Data *settings,
                                  Config defaults) {
    Arena *out = context->worker->keep;
    size_t count = data_is(settings, DATA_MAP) ? settings->len : 0;
    DataMapBuilder own = {out};
    for (size_t i = 0; i < count; i++) {
        Str key = data_key_at(settings, i);
        if (is_level(key, settings->items[i]))
            continue;
        if (str_starts_with(key, STR("+")))
            key = str_trim(str_slice(key, 1, key.len));
        data_map_set(&own, key, settings->items[i]);
    }

    ConfigTree *tree = NEW(out, ConfigTree);
    tree->own = config_layer(context, data_map_finish(&own, data_line(settings)));
    tree->inherited = config_apply(out, defaults, tree->own);
    for (size_t i = 0; i < count; i++)
        if (is_level(data_key_at(settings, i), settings->items[i]))
            map_put(out, &tree->children, data_key_at(settings, i),
                    config_tree_new(context, settings->items[i], tree->inherited));
    return tree;
}

static const ConfigTree *level_below(const ConfigTree *tree, const StrVec *fqn, size_t depth) {
    return depth < fqn->len ? map_get(&tree->children, fqn->items[depth]) : NULL;
}

Config config_tree_find(const ConfigTree *tree, const StrVec *fqn) {
    Config found = tree->inherited;
    for (size_t depth = 0; tree; tree = level_below(tree, fqn, depth++))
        found = tree->inherited;
    return found;
}

Config config_tree_apply(Arena *out, const ConfigTree *tree, const StrVec *fqn, Config under) {
    for (size_t depth = 0; tree; tree = level_below(tree, fqn, depth++))
        under = config_apply(out, under, tree->own);
    return under;
}

bool config_is_true(const Data *value, bool fallback) {
    if (data_is(value, DATA_INT))
        return value->integer != 0;
    if (data_is(value, DATA_STRING)) {
        Str text = str_trim(value->text);
        if (str_eq_nocase(text, STR("true")) || str_eq_nocase(text, STR("false")))
            return ascii_lower(text.ptr[0]) == 't';
    }
    return data_bool_or(value, fallback);
}
