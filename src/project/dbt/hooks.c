/* hooks.c - code that runs around a node's own SQL. It is not analysed, only hashed. */
#include "project/dbt/loader.h"

/* Whether all of its Jinja only names the relation, as `{{ this }}` and `{{ this.name }}` do. */
static bool only_names_this(Str sql) {
    static const char *const names[] = {"this",      "this.database", "this.schema",
                                        "this.name", "this.table",    "this.identifier"};
    for (size_t at; (at = str_find_char(sql, '{')) != STR_NOT_FOUND;) {
        sql = str_slice(sql, at, sql.len);
        if (!str_starts_with(sql, STR("{{")))
            return false;
        sql = str_slice(sql, 2, sql.len);
        if (!str_is_among(str_trim(str_take_until(&sql, '}')), names, COUNTOF(names)))
            return false;
    }
    return true;
}

static Str take_word(Str *text) {
    *text = str_trim(*text);
    size_t end = 0;
    while (end < text->len && !ascii_is_space(text->ptr[end]))
        end++;
    Str word = str_slice(*text, 0, end);
    *text = str_slice(*text, end, text->len);
    return word;
}

bool dbt_hook_leaves_data_alone(Arena *scratch, Str sql) {
    static const char *const verbs[] = {"", "grant", "revoke", "analyze", "comment"};
    if (!only_names_this(sql))
        return false;
    for (sql = str_lower(scratch, sql); sql.len;) {
        Str statement = str_take_until(&sql, ';');
        Str verb = take_word(&statement);
        bool makes_index = str_is(verb, "create") && str_is(take_word(&statement), "index");
        if (!makes_index && !str_is_among(verb, verbs, COUNTOF(verbs)))
            return false;
    }
    return true;
}

static void read_hook(DbtReading *reading, DbtNode *node, Str sql) {
    Resource *resource = &node->resource;
    if (dbt_hook_leaves_data_alone(reading->worker->scratch, sql))
        return;
    resource->has_hooks = true;
    resource->body = str_format(reading->out, "%.*s%.*s\n;", STR_ARG(resource->body), STR_ARG(sql));
    if (!jinja_has_markup(sql)) {
        resource->hooks = hash_mix_str(resource->hooks, sql);
        return;
    }
    resource->hooks =
        hash_mix(resource->hooks,
                 engine_recipe(reading->loader->engine, resource->package, sql, reading->worker));
    const Data *meta = data_get(resource->config, "meta");
    if (data_len(meta) > 0 &&
        engine_reads_meta(reading->loader->engine, resource->package, sql, reading->worker))
        resource->hooks = hash_mix(resource->hooks, data_hash(meta));
    /* dbt does not let a seed depend on anything. */
    if (node->kind != DBT_SEED)
        resource->body =
            str_concat(reading->out, resource->body, dbt_node_parse_hook(reading, node, sql));
}

/* `value` is as config() was given it: a text, a map with `sql`, or a list of these. */
static void read_possible_hooks(DbtReading *reading, DbtNode *node, const Data *value) {
    for (size_t i = 0; data_is(value, DATA_LIST) && i < value->len; i++)
        read_possible_hooks(reading, node, value->items[i]);
    Str sql = data_text(data_is(value, DATA_MAP) ? data_get(value, "sql") : value);
    if (str_find(node->resource.body, sql) == STR_NOT_FOUND)
        read_hook(reading, node, sql);
}

/* A hook can read these through `model.columns`, as one that applies masking policies does. */
static Hash hash_column_settings(const Resource *resource) {
    static const char *const keys[] = {"meta", "tags", "config", "policy_tags"};
    Hash hash = {0};
    for (size_t i = 0; i < resource->documented.len; i++) {
        const DocumentedColumn *column = &resource->documented.items[i];
        for (size_t k = 0; k < COUNTOF(keys); k++) {
            const Data *value = data_get(column->properties, keys[k]);
            if (value)
                hash = hash_add(hash, hash_mix_str(data_hash(value), column->key));
        }
    }
    return hash;
}

void dbt_hooks_read(DbtReading *reading, DbtNode *node) {
    static const char *const hook_keys[] = {"pre-hook", "post-hook"};
    static const char *const written_keys[] = {"pre-hook", "post-hook", "pre_hook", "post_hook",
                                               "sql_header"};
    Resource *resource = &node->resource;
    for (size_t k = 0; k < COUNTOF(hook_keys); k++) {
        const Data *hooks = data_get(resource->config, hook_keys[k]);
        for (size_t i = 0; i < data_len(hooks); i++)
            read_hook(reading, node, data_text(data_get(hooks->items[i], "sql")));
    }
    read_hook(reading, node, data_text(data_get(resource->config, "sql_header")));
    for (size_t i = 0; node->parse && i < node->parse->other_configs.len; i++)
        for (size_t k = 0; k < COUNTOF(written_keys); k++)
            read_possible_hooks(reading, node,
                                data_get(node->parse->other_configs.items[i], written_keys[k]));
    if (resource->has_hooks)
        resource->hooks = hash_mix(resource->hooks, hash_column_settings(resource));
}

static void read_project_hook(DbtReading *reading, const char *key, size_t position,
                              const Data *hook) {
    Str sql = data_text(data_is(hook, DATA_MAP) ? data_get(hook, "sql") : hook);
    Str name =
        str_format(reading->out, "%.*s-%s-%zu", STR_ARG(reading->package->name), key, position);
    DbtNode *node = dbt_node_new(reading, DBT_OPERATION, STR("hooks/_"), name);
    Resource *resource = &node->resource;
    node->text = resource->body = sql;
    resource->place.line = hook->line;
    resource->written = hash_str(sql);
    resource->content =
        engine_recipe(reading->loader->engine, resource->package, sql, reading->worker);
    vec_push(reading->out, &resource->tags, str_from(key));
    dbt_node_set_config(reading, node, dbt_node_config(reading, node, NULL, 0));
    dbt_node_add(reading, node);
}

void dbt_hooks_read_project(DbtReading *reading) {
    static const char *const keys[] = {"on-run-start", "on-run-end"};
    for (size_t k = 0; k < COUNTOF(keys); k++) {
        const Data *hooks = data_get(reading->package->settings, keys[k]);
        if (data_is_scalar(hooks))
            read_project_hook(reading, keys[k], 0, hooks);
        for (size_t i = 0; data_is(hooks, DATA_LIST) && i < hooks->len; i++)
            read_project_hook(reading, keys[k], i, hooks->items[i]);
    }
}
