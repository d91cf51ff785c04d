/* builders.c - the macros with which a project changes how dbt builds a relation. They are not
 * analysed, only hashed. */
#include "base/buf.h"
#include "project/dbt/loader.h"

enum {
    VIEW = 1 << 0,
    TABLE = 1 << 1,
    INCREMENTAL = 1 << 2,
    SNAPSHOT = 1 << 3,
    SEED = 1 << 4,
    TEST = 1 << 5,
    OTHER = 1 << 6, /* an adapter's or a package's own, which may use any step */
    TABLES = TABLE | INCREMENTAL | SNAPSHOT,
    RELATIONS = VIEW | TABLES | SEED,
};

static const struct {
    const char *name;
    unsigned uses;
} materializations[] = {
    {"view", VIEW},         {"table", TABLE},        {"incremental", INCREMENTAL},
    {"snapshot", SNAPSHOT}, {"seed", SEED},          {"test", TEST},
    {"ephemeral", 0},       {"", RELATIONS | OTHER},
};

/* Macros that dbt's materializations call, and that decide which rows end up in the relation. A
 * project replaces one by defining a macro of that name. */
static const struct {
    const char *macro;
    unsigned used_by;
} steps[] = {
    {"statement", RELATIONS},
    {"run_hooks", RELATIONS},
    {"should_full_refresh", RELATIONS},
    {"drop_relation", RELATIONS},
    {"rename_relation", RELATIONS},
    {"make_temp_relation", TABLES},
    {"make_intermediate_relation", VIEW | TABLES},
    {"get_select_subquery", TABLES},
    {"get_table_columns_and_constraints", TABLES},
    {"create_view_as", VIEW},
    {"create_or_replace_view", VIEW},
    {"get_create_view_as_sql", VIEW},
    {"get_replace_view_sql", VIEW},
    {"create_table_as", TABLES},
    {"get_create_table_as_sql", TABLES},
    {"get_replace_table_sql", TABLES},
    {"py_write_table", TABLES},
    {"py_script_postfix", TABLES},
    {"get_columns_in_relation", INCREMENTAL | SNAPSHOT},
    {"get_incremental_default_sql", INCREMENTAL},
    {"get_incremental_append_sql", INCREMENTAL},
    {"get_incremental_merge_sql", INCREMENTAL},
    {"get_incremental_delete_insert_sql", INCREMENTAL},
    {"get_incremental_insert_overwrite_sql", INCREMENTAL},
    {"get_incremental_microbatch_sql", INCREMENTAL},
    {"get_insert_into_sql", INCREMENTAL},
    {"get_merge_sql", INCREMENTAL},
    {"get_merge_update_columns", INCREMENTAL},
    {"get_merge_unique_key_match", INCREMENTAL},
    {"get_delete_insert_merge_sql", INCREMENTAL},
    {"get_insert_overwrite_merge_sql", INCREMENTAL},
    {"get_quoted_csv", INCREMENTAL},
    {"incremental_validate_on_schema_change", INCREMENTAL},
    {"process_schema_changes", INCREMENTAL},
    {"check_for_schema_changes", INCREMENTAL},
    {"sync_column_schemas", INCREMENTAL},
    {"alter_relation_add_remove_columns", INCREMENTAL},
    {"alter_column_type", INCREMENTAL | SNAPSHOT},
    {"strategy_dispatch", SNAPSHOT},
    {"snapshot_get_time", SNAPSHOT},
    {"snapshot_hash_arguments", SNAPSHOT},
    {"snapshot_string_as_time", SNAPSHOT},
    {"snapshot_check_all_get_existing_columns", SNAPSHOT},
    {"snapshot_staging_table", SNAPSHOT},
    {"snapshot_merge_sql", SNAPSHOT},
    {"build_snapshot_table", SNAPSHOT},
    {"build_snapshot_staging_table", SNAPSHOT},
    {"get_dbt_valid_to_current", SNAPSHOT},
    {"create_columns", SNAPSHOT},
    {"post_snapshot", SNAPSHOT},
    {"create_csv_table", SEED},
    {"reset_csv_table", SEED},
    {"load_csv_rows", SEED},
    {"get_csv_sql", SEED},
    {"get_seed_column_quoted_csv", SEED},
    {"get_test_sql", TEST},
    {"get_where_subquery", TEST},
    {"get_create_materialized_view_as_sql", OTHER},
    {"get_replace_materialized_view_sql", OTHER},
    {"get_create_dynamic_table_as_sql", OTHER},
};

/* Config that names a macro, and how the macro's name is made from it. */
static const struct {
    const char *key, *before, *after;
} strategies[] = {
    {"incremental_strategy", "get_incremental_", "_sql"},
    {"strategy", "snapshot_", "_strategy"},
};

Hash dbt_dispatched_recipe(const Loader *loader, Str package, Str macro, Worker *worker) {
    const Dialect *dialect = loader->target.dialect;
    Str parent = dialect_in(dialect, IN_REDSHIFT) ? STR("postgres") : STR("spark");
    const Str prefixes[] = {loader->target.adapter, STR("default"), parent};
    size_t count = COUNTOF(prefixes) - !dialect_in(dialect, IN_REDSHIFT | IN_DATABRICKS);

    Hash recipe = engine_macro_recipe(loader->engine, package, macro, worker);
    for (size_t i = 0; i < count; i++) {
        Str name =
            str_concat(worker->scratch, str_concat(worker->scratch, prefixes[i], STR("__")), macro);
        recipe = hash_mix(recipe, engine_macro_recipe(loader->engine, package, name, worker));
    }
    return recipe;
}

void dbt_builders_survey(Loader *loader) {
    Hash *hashes = NEW_ARRAY(loader->arena, Hash, COUNTOF(materializations));
    for (size_t i = 0; i < COUNTOF(steps); i++) {
        Hash recipe = dbt_dispatched_recipe(loader, dbt_root(loader)->name,
                                            str_from(steps[i].macro), loader->worker);
        for (size_t m = 0; m < COUNTOF(materializations); m++)
            if (materializations[m].uses & steps[i].used_by && !hash_eq(recipe, (Hash){0}))
                hashes[m] = hash_mix(hash_mix_str(hashes[m], str_from(steps[i].macro)), recipe);
    }
    /* This flag decides whether NULL keys match. */
    const Data *flags = data_get(dbt_root(loader)->settings, "flags");
    bool nulls_match = config_is_true(data_get(flags, "enable_truthy_nulls_equals_macro"), false);
    for (size_t m = 0; m < COUNTOF(materializations); m++)
        if (materializations[m].uses & (INCREMENTAL | SNAPSHOT))
            hashes[m] = hash_mix_int(hashes[m], nulls_match);
    for (size_t m = 0; m < COUNTOF(materializations); m++)
        map_put(loader->arena, &loader->builders, str_from(materializations[m].name), &hashes[m]);
}

Str dbt_builders_replaced_step(const Loader *loader, const Resource *resource, Worker *worker) {
    /* A review calls these as dbt does. */
    static const char *const honoured[] = {"get_where_subquery", "snapshot_get_time",
                                           "snapshot_hash_arguments"};
    Str name = data_text(data_get(resource->config, "materialized"));
    if (!hash_eq(engine_materialization_recipe(loader->engine, resource->package, name, worker),
                 (Hash){0}))
        return str_concat(worker->keep, STR("materialization "), name);
    size_t m = 0;
    while (m + 1 < COUNTOF(materializations) && !str_is(name, materializations[m].name))
        m++;
    Loader bare = *loader;
    bare.engine = loader->settings_engine;
    Str root = dbt_root(loader)->name;
    for (size_t i = 0; i < COUNTOF(steps); i++) {
        Str macro = str_from(steps[i].macro);
        if ((materializations[m].uses & steps[i].used_by) &&
            !str_is_among(macro, honoured, COUNTOF(honoured)) &&
            !hash_eq(dbt_dispatched_recipe(loader, root, macro, worker),
                     dbt_dispatched_recipe(&bare, root, macro, worker)))
            return str_concat(worker->keep, STR("macro "), macro);
    }
    return (Str){0};
}

void dbt_builders_read(DbtReading *reading, Resource *resource) {
    const Loader *loader = reading->loader;
    Str name = data_text(data_get(resource->config, "materialized"));
    const Hash *builder = map_get(&loader->builders, name);
    if (!builder)
        builder = map_get(&loader->builders, (Str){0});
    Hash custom =
        engine_materialization_recipe(loader->engine, resource->package, name, reading->worker);
    /* `meta` is where dbt wants the settings of a custom materialization. */
    if (!hash_eq(custom, (Hash){0}))
        custom = hash_mix(custom, data_hash(data_get(resource->config, "meta")));
    resource->builder = hash_mix(*builder, custom);

    for (size_t i = 0; i < COUNTOF(strategies); i++) {
        Str strategy = data_text(data_get(resource->config, strategies[i].key));
        if (!strategy.len)
            continue;
        Str macro = str_format(reading->worker->scratch, "%s%.*s%s", strategies[i].before,
                               STR_ARG(strategy), strategies[i].after);
        resource->builder =
            hash_mix(resource->builder,
                     dbt_dispatched_recipe(loader, resource->package, macro, reading->worker));
    }
}

Hash dbt_builders_hash_usual(DbtReading *reading) {
    static const char *const usual[] = {"table", "view"};
    const Loader *loader = reading->loader;
    Hash total = {0};
    for (size_t i = 0; i < COUNTOF(usual); i++) {
        Str name = str_from(usual[i]);
        total = hash_add(total, *(const Hash *)map_get(&loader->builders, name));
        total = hash_add(total, engine_materialization_recipe(
                                    loader->engine, reading->package->name, name, reading->worker));
    }
    return total;
}

static bool replaces_incremental(const Project *project, const Resource *model, Worker *worker) {
    const Engine *engine = ((const Loader *)project->reader)->engine;
    Hash recipe = engine_materialization_recipe(engine, model->package, STR("incremental"), worker);
    return !hash_eq(recipe, (Hash){0});
}

bool dbt_defines_strategy(const Project *project, const Resource *model, Str name, Worker *worker) {
    const Engine *engine = ((const Loader *)project->reader)->engine;
    Buf text = {worker->scratch};
    buf_printf(&text, "get_incremental_%.*s_sql", STR_ARG(name));
    for (size_t i = 0; i < text.len; i++)
        if (text.items[i] == '+')
            text.items[i] = '_';
    Str macro = buf_str(&text);
    return !hash_eq(engine_macro_recipe(engine, model->package, macro, worker), hash_str(macro)) ||
           replaces_incremental(project, model, worker);
}

bool dbt_strategies_alike(const Project *base, const Project *head, const Resource *model,
                          Worker *worker) {
    const Loader *was = base->reader, *now = head->reader;
    const Hash *before = map_get(&was->builders, STR("incremental"));
    const Hash *after = map_get(&now->builders, STR("incremental"));
    return hash_eq(*before, *after) && dbt_builders_replaced_step(was, model, worker).len == 0 &&
           dbt_builders_replaced_step(now, model, worker).len == 0;
}
