/* support.c - what can be told of a resource before anything is built. */
#include "base/text.h"
#include "review/build/task.h"

static Str stored_part(Arena *out, const Dialect *dialect, Str written, bool is_quoted) {
    bool has_quotes = !is_quoted && written.len > 2 && written.ptr[0] == dialect->quote;
    if (has_quotes)
        return token_decode_name(out, dialect, written);
    return is_quoted ? written : quote_folded(out, dialect, written);
}

/* Plain SQL keeps a name without its quotes, and its key shows whether it had any. */
static Str plain_part(Arena *out, const Dialect *dialect, Str written, Str table_key) {
    Str key = dialect_table_key(out, dialect, written, false);
    while (table_key.len > 0)
        if (str_eq(str_take_until(&table_key, '.'), key))
            return quote_folded(out, dialect, written);
    return written;
}

RelationName build_deployed_name(Arena *out, const Project *project, const Resource *resource) {
    const Dialect *dialect = project->dialect;
    bool quotes = dialect->table_case != CASE_FOLDS_UPPER;
    Str parts[] = {resource->database, resource->schema, resource->identifier};
    static const char *const keys[] = {"database", "schema", "identifier"};
    for (size_t i = 0; i < COUNTOF(parts); i++) {
        if (parts[i].len == 0)
            parts[i] =
                stored_part(out, dialect, data_text(data_get(project->output, keys[i])), quotes);
        else if (project->kind == PROJECT_PLAIN)
            parts[i] = plain_part(out, dialect, parts[i], resource->table_key);
        else
            parts[i] = stored_part(
                out, dialect, parts[i],
                data_bool_or(data_get(dbt_live_quoting(out, project, resource), keys[i]), quotes));
    }
    return (RelationName){parts[0], parts[1], parts[2]};
}

bool build_is_ephemeral(const Resource *resource) {
    return resource && str_is(resource->materialization, "ephemeral");
}

/* ---- dbt's settings ---- */

/* The first setting that rests on a value that is not known here and could change the rows. */
static Str doubtful_setting(const Resource *resource) {
    static const char *const harmless = "meta|tags|docs|grants|persist_docs|labels|query_tag|group|"
                                        "snowflake_warehouse|contract|config()|store_failures";
    for (size_t i = 0; i < data_len(resource->config); i++) {
        Str key = data_key_at(resource->config, i);
        if (str_ends_with(key, STR("(unrendered)")) &&
            !text_is_choice(harmless, key = str_take_until(&key, ' ')))
            return str_is(key, "relation") ? STR("name") : key;
    }
    return (Str){0};
}

static bool settings_are_known(Arena *out, const Resource *resource, Diag *why) {
    const Resource *doubted = resource;
    Str key = doubtful_setting(resource);
    for (size_t i = 0; key.len == 0 && i < resource->parents.len; i++) {
        doubted = resource->parents.items[i];
        key = project_doubts_setting(doubted, "relation") ? STR("name") : key;
    }
    if (key.len == 0)
        return true;
    diag_set(out, why, doubted->place,
             "the %.*s of '%.*s' depends on a value that is not known here", STR_ARG(key),
             STR_ARG(doubted->name));
    return diag_hint(out, why, "Allow its environment variable with --env, or give its --vars.");
}

static bool supports_incremental(Arena *out, const Platform *platform, const Resource *resource,
                                 Diag *why) {
    static const char *const not_followed[] = {"merge_clauses", "merge_on_using_columns"};
    Str strategy = incremental_strategy(platform, resource);
    if (!text_is_choice(platform->strategies.all, strategy))
        return diag_set(out, why, resource->place, "a review has no strategy '%.*s' on %s",
                        STR_ARG(strategy), platform->title);
    for (size_t i = 0; i < COUNTOF(not_followed); i++)
        if (data_len(data_get(resource->config, not_followed[i])) > 0)
            return diag_set(out, why, resource->place, "a review does not follow %s",
                            not_followed[i]);
    return true;
}

static bool supports_materialization(Arena *out, const Platform *platform, const Resource *resource,
                                     Diag *why) {
    Str name = data_text(data_get(resource->config, "materialized"));
    Str strategy = data_text(data_get(resource->config, "strategy"));
    const char *own = resource->kind == RESOURCE_MODEL      ? "view|table|incremental|ephemeral"
                      : resource->kind == RESOURCE_SEED     ? "seed"
                      : resource->kind == RESOURCE_SNAPSHOT ? "snapshot"
                                                            : "test";
    if (resource->kind == RESOURCE_MODEL && !resource->has_sql)
        return diag_set(out, why, resource->place, "a review never runs Python");
    if (!text_is_choice(own, name) && !text_is_choice(platform->materializations, name))
        return diag_set(out, why, resource->place,
                        "a review cannot build the materialization '%.*s'", STR_ARG(name));
    if (resource->kind == RESOURCE_SNAPSHOT &&
        (!platform->has_updates || !text_is_choice("timestamp|check", strategy)))
        return diag_set(out, why, resource->place, "a review has no snapshot strategy '%.*s' on %s",
                        STR_ARG(strategy), platform->title);
    if (!platform->has_sessions && data_text(data_get(resource->config, "sql_header")).len > 0)
        return diag_set(out, why, resource->place, "a review cannot run a sql_header on %s",
                        platform->title);
    return !str_is(name, "incremental") || supports_incremental(out, platform, resource, why);
}

bool build_supports(Arena *out, const Project *project, const Resource *resource, Diag *why) {
    const Platform *platform = platform_find(data_text(data_get(project->output, "type")));
    switch (resource->kind) {
    case RESOURCE_MODEL:
    case RESOURCE_SEED:
    case RESOURCE_SNAPSHOT:
    case RESOURCE_DATA_TEST:
        break;
    case RESOURCE_UNIT_TEST:
        return resource->parents.len == 0 || resource->parents.items[0]->has_sql ||
               diag_set(out, why, resource->place, "a review never runs Python");
    case RESOURCE_SOURCE:
    case RESOURCE_TABLE:
    case RESOURCE_EXPOSURE:
    case RESOURCE_SCRIPT:
        return diag_set(out, why, resource->place, "no query of the project fills it");
    }
    if (project->kind == PROJECT_PLAIN)
        return plain_supports(out, resource, why);
    Str replaced = dbt_live_customisation(project, resource, &(Worker){out, out});
    if (replaced.len > 0)
        return diag_set(out, why, resource->place, "the project builds it with its own %.*s",
                        STR_ARG(replaced));
    return (!platform || supports_materialization(out, platform, resource, why)) &&
           settings_are_known(out, resource, why);
}
