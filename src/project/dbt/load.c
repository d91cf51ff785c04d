/* load.c - the order in which a dbt project is read, and what another revision lends to it. */
#include "base/path.h"
#include "project/dbt/loader.h"

static EngineSetup basic_setup(const Loader *loader) {
    const ProjectOptions *options = loader->input->options;
    return (EngineSetup){
        .project_name = loader->project->name,
        .override_vars = options->vars,
        .dialect = loader->target.dialect ? loader->target.dialect : dialect_at(0),
        .adapter = loader->target.adapter,
        .target = loader->target.settings,
        .target_is_guess = !options->target.len,
        .environment = options->environment,
        .knows_environment = options->output != NULL,
    };
}

/* dbt_project.yml and profiles are rendered without macros, and see only the command line's vars.
 */
static void make_settings_engine(Loader *loader) {
    EngineSetup setup = basic_setup(loader);
    loader->settings_engine = engine_new(
        loader->arena, NULL, arena_copy(loader->arena, &setup, sizeof setup), NULL, NULL);
}

static bool open_root(Loader *loader, Diag *error) {
    const ReaderInput *input = loader->input;
    make_settings_engine(loader);
    DbtPackage *root = dbt_package_open(loader, input->files, input->options->directory, error);
    if (!root)
        return false;
    root->is_root = true;
    vec_push(loader->arena, &loader->packages, root);
    loader->project->name = root->name;
    return true;
}

static void choose_target(Loader *loader) {
    if (loader->similar)
        loader->target = loader->similar->target;
    else
        dbt_target_find(loader);
    make_settings_engine(loader);

    const DbtTarget *target = &loader->target;
    Project *project = loader->project;
    project->dialect = target->dialect;
    project->dialect_origin = target->origin;
    project->dialect_assumed = target->is_assumed;
    project->target = target->name;
    project->output = loader->input->options->output;
    /* The connection's database and schema, which a warehouse looks up as bare names. */
    project->default_database = dialect_table_key(loader->arena, target->dialect, target->database,
                                                  !dialect_in(target->dialect, IN_SNOWFLAKE));
    Str schema = loader->input->options->default_schema;
    if (!schema.len)
        schema = target->dialect->default_schema ? str_from(target->dialect->default_schema)
                                                 : target->schema;
    project->default_schema = dialect_table_key(loader->arena, target->dialect, schema, false);
}

static Hash doubt_of_setting(Loader *loader, const char *key) {
    ConfigContext context = {loader->settings_engine, .worker = loader->worker};
    Hash doubt = {0};
    Diag reported_elsewhere = {0};
    config_render(&context, data_get(dbt_root(loader)->settings, key), &doubt, &reported_elsewhere);
    return doubt;
}

static void make_engine(Loader *loader) {
    Arena *arena = loader->arena;
    EngineSetup *setup = NEW(arena, EngineSetup);
    *setup = basic_setup(loader);
    setup->missing_packages = loader->missing_packages;
    setup->dispatch = dbt_package_setting(loader, dbt_root(loader), "dispatch");
    setup->quoting = loader->quoting = dbt_package_setting(loader, dbt_root(loader), "quoting");
    loader->settings_doubt =
        hash_add(doubt_of_setting(loader, "quoting"), doubt_of_setting(loader, "dispatch"));

    /* Files are in the order of their packages. */
    size_t next = 0;
    for (size_t i = 0; i < loader->packages.len; i++) {
        const DbtPackage *package = loader->packages.items[i];
        EnginePackage entry = {package->name, package->version,
                               .vars = data_get(package->settings, "vars")};
        for (; next < loader->files.len && loader->files.items[next]->package == package; next++) {
            const DbtFile *file = loader->files.items[next];
            if (file->role == ROLE_MACROS && !diag_failed(&file->error))
                vec_push(arena, &entry.macro_files, (EngineFile){file->path, file->text});
        }
        vec_push(arena, &setup->packages, entry);
    }
    loader->engine =
        engine_new(arena, loader->input->pool, setup,
                   loader->similar ? loader->similar->engine : NULL, &loader->project->unreadable);
    loader->project->macro_count = engine_macro_count(loader->engine);
}

/* Of a YAML tree and its lines, which the nodes that are made from it keep. */
static Hash hash_with_lines(const Data *data) {
    Hash hash = hash_mix_int(data_hash_ordered(data), data_line(data));
    for (size_t i = 0; i < data_len(data); i++)
        hash = hash_mix_int(hash, data->items[i]->line);
    return hash;
}

static void index_overrides(Loader *loader, const DbtFile *file) {
    const Data *sources = data_get(file->yaml, "sources");
    for (size_t i = 0; i < data_len(sources); i++) {
        const Data *entry = sources->items[i];
        Str package = data_text(data_get(entry, "overrides"));
        if (!package.len)
            continue;
        Str key = dbt_qualified_name(loader->arena, package, data_text(data_get(entry, "name")));
        map_put(loader->arena, &loader->source_overrides, key, entry);
        loader->environment = hash_mix(loader->environment, file->hash);
    }
}

static void index_docs(Loader *loader, const DbtFile *file) {
    for (size_t i = 0; i < file->blocks.len; i++) {
        const JinjaBlock *block = &file->blocks.items[i];
        Str *text = NEW(loader->arena, Str);
        *text = str_trim(block->body);
        map_put(loader->arena, &loader->docs,
                dbt_qualified_name(loader->arena, file->package->name, block->name), text);
        if (!map_find(&loader->docs, block->name))
            map_put(loader->arena, &loader->docs, block->name, text);
    }
}

/* Indexes what one file offers to others, and makes it part of the environment. */
static void index_shared_files(Loader *loader) {
    for (size_t i = 0; i < loader->files.len; i++) {
        const DbtFile *file = loader->files.items[i];
        if (file->role == ROLE_PROPERTIES)
            index_overrides(loader, file);
        if (file->role == ROLE_DOCS)
            index_docs(loader, file);
        if (file->role == ROLE_FIXTURE)
            map_put(loader->arena, &loader->fixtures,
                    dbt_qualified_name(loader->arena, file->package->name, path_stem(file->path)),
                    file);
        if (file->role == ROLE_DOCS || file->role == ROLE_FIXTURE)
            loader->environment =
                hash_mix(hash_mix_str(loader->environment, file->path), file->hash);
    }
    loader->environment = hash_mix(loader->environment, engine_hash(loader->engine));
    for (size_t i = 0; i < loader->packages.len; i++) {
        const DbtPackage *package = loader->packages.items[i];
        loader->environment = hash_mix_str(loader->environment, package->version);
        loader->environment = hash_mix_int(loader->environment, package->is_local);
        loader->environment = hash_mix(loader->environment, hash_with_lines(package->settings));
    }
}

static bool shares_environment(const Loader *loader) {
    return loader->similar && hash_eq(loader->similar->environment, loader->environment);
}

static void read_config_trees(void *context, size_t index, Worker *worker) {
    const Loader *loader = context;
    DbtPackage *package = loader->packages.items[index];
    if (shares_environment(loader)) {
        memcpy(package->configs, loader->similar->packages.items[index]->configs,
               sizeof package->configs);
        return;
    }
    ConfigContext config = {loader->settings_engine, loader->target.dialect, .worker = worker};
    config.scope.place.path = path_join(worker->keep, package->folder, STR(DBT_PROJECT_FILE));
    for (DbtKind kind = 0; kind <= DBT_OPERATION; kind++) {
        Config defaults = {dbt_kind_defaults(worker->keep, kind)};
        const Data *settings = data_get(package->settings, dbt_kind(kind)->key);
        if (!settings && kind == DBT_DATA_TEST)
            settings = data_get(package->settings, "tests");
        package->configs[kind] = config_tree_new(&config, settings, defaults);
    }
}

/* Takes over what the same file gave in the similar project, if all its inputs are the same. */
static bool borrow_yield(const Loader *loader, DbtFile *file) {
    if (!file->unchanged || !shares_environment(loader) ||
        !hash_eq(loader->surveys, loader->similar->surveys) ||
        !engine_agrees(loader->engine, loader->similar->engine, &file->unchanged->yield.macros))
        return false;
    for (size_t i = 0; i < file->applied_count; i++)
        if (file->applied[i] != file->unchanged->applied[i])
            return false;
    file->yield = file->unchanged->yield;
    return true;
}

/* Reads a file through an engine that notes in its yield which macros that takes. */
static DbtReading watched_reading(const Loader *loader, DbtFile *file, Worker *worker) {
    Loader *watched = arena_copy(worker->scratch, loader, sizeof *loader);
    watched->engine = engine_watched(worker->scratch, loader->engine, &file->yield.macros);
    return dbt_reading(watched, file, worker);
}

static void read_properties(void *context, size_t index, Worker *worker) {
    const Loader *loader = context;
    DbtFile *file = loader->files.items[index];
    if (file->role != ROLE_PROPERTIES || borrow_yield(loader, file))
        return;
    DbtReading reading = watched_reading(loader, file, worker);
    dbt_properties_read(&reading);
}

static void read_code(void *context, size_t index, Worker *worker) {
    const Loader *loader = context;
    DbtFile *file = loader->files.items[index];
    DbtKind kind;
    if (!dbt_code_kind(file->role, &kind) || borrow_yield(loader, file))
        return;
    DbtReading reading = watched_reading(loader, file, worker);
    dbt_code_read(&reading, kind);
}

/* A file that defines one node keeps its error in that node. Any other may have held anything. */
static void report_unreadable(Loader *loader, const DbtFile *file) {
    Refusal refusal = {.why = file->error};
    if (!diag_failed(&refusal.why) || (file->yield.nodes.len && file->role != ROLE_SNAPSHOT))
        return;
    if (file->role == ROLE_DOCS) {
        vec_push(loader->arena, &loader->project->warnings, refusal.why);
        return;
    }
    if (file->role == ROLE_PROPERTIES)
        diag_hint(loader->arena, &refusal.why,
                  "%.*s%sNothing in this file is known, whether config, sources or tests.",
                  STR_ARG(file->error.hint), file->error.hint.len ? " " : "");
    vec_push(loader->arena, &loader->project->unreadable, refusal);
}

static void collect(Loader *loader, const DbtFile *file, DbtNodeVec *nodes) {
    const DbtYield *yield = &file->yield;
    report_unreadable(loader, file);
    for (size_t i = 0; i < yield->refusals.len; i++)
        vec_push(loader->arena, &loader->project->unreadable, yield->refusals.items[i]);
    if (diag_failed(&yield->warning))
        vec_push(loader->arena, &loader->project->warnings, yield->warning);
    for (size_t i = 0; i < yield->nodes.len; i++)
        vec_push(loader->worker->scratch, nodes, yield->nodes.items[i]);
}

/* One of the files in a package's own folder. */
static DbtFile top_file(const Loader *loader, const DbtPackage *package, Str name) {
    return (DbtFile){.package = package,
                     .path = path_join(loader->arena, package->folder, name),
                     .package_path = name};
}

static void read_top_files(Loader *loader, DbtNodeVec *nodes) {
    for (size_t i = 0; i < loader->packages.len; i++) {
        DbtFile file = top_file(loader, loader->packages.items[i], STR(DBT_PROJECT_FILE));
        DbtReading reading = dbt_reading(loader, &file, loader->worker);
        if (file.package->is_root)
            loader->project->builder = dbt_builders_hash_usual(&reading);
        dbt_hooks_read_project(&reading);
        collect(loader, &file, nodes);
    }
    DbtFile file = top_file(loader, dbt_root(loader), STR("dependencies.yml"));
    Diag reported_with_packages = {0};
    file.yaml =
        dbt_yaml_file(loader->arena, file.package->files, file.path, &reported_with_packages);
    DbtReading reading = dbt_reading(loader, &file, loader->worker);
    dbt_upstream_models_read(&reading, nodes);
    collect(loader, &file, nodes);
}

static Hash hash_names(Hash hash, const Map *names) {
    for (size_t i = 0; i < names->entries.len; i++)
        hash = hash_mix_str(hash, names->entries.items[i].key);
    return hash_mix_int(hash, names->entries.len);
}

static void survey_macros(Loader *loader) {
    const Loader *similar = loader->similar;
    if (shares_environment(loader) && engine_agrees(loader->engine, similar->engine, NULL)) {
        loader->builders = similar->builders;
        loader->active_tests = similar->active_tests;
        loader->standard_tests = similar->standard_tests;
        loader->surveys = similar->surveys;
        return;
    }
    dbt_builders_survey(loader);
    dbt_generic_tests_survey(loader);
    Hash hash = hash_names(hash_names((Hash){0}, &loader->active_tests), &loader->standard_tests);
    for (size_t i = 0; i < loader->builders.entries.len; i++)
        hash = hash_mix(hash, *(const Hash *)loader->builders.entries.items[i].value);
    loader->surveys = hash;
}

static DbtNodeVec read_nodes(Loader *loader) {
    Pool *pool = loader->input->pool;
    pool_for(pool, loader->packages.len, read_config_trees, loader);
    survey_macros(loader);
    pool_for(pool, loader->files.len, read_properties, loader);
    dbt_patches_assign(loader);
    pool_for(pool, loader->files.len, read_code, loader);

    DbtNodeVec nodes = {0};
    for (size_t i = 0; i < loader->files.len; i++)
        collect(loader, loader->files.items[i], &nodes);
    read_top_files(loader, &nodes);
    return nodes;
}

static void read_project(Loader *loader) {
    choose_target(loader);
    dbt_packages_find(loader);
    dbt_files_load(loader);
    make_engine(loader);
    index_shared_files(loader);
    DbtNodeVec nodes = read_nodes(loader);

    const Data *flags = data_get(dbt_root(loader)->settings, "flags");
    loader->refs_search_own_package_first =
        config_is_true(data_get(flags, "require_ref_searches_node_package_before_root"), false);
    loader->catalog = loader->similar
                          ? loader->similar->catalog
                          : catalog_load(loader->input, loader->project,
                                         dbt_root_folder(loader, "target-path", "target"));
    dbt_link(loader, &nodes);
}

const Project *dbt_load(const ReaderInput *input, Diag *error) {
    Arena *arena = input->arena;
    Loader *loader = NEW(arena, Loader);
    Project *project = NEW(arena, Project);
    *project = (Project){PROJECT_DBT, .directory = input->options->directory, .reader = loader};
    project->files = input->files;
    Worker worker = {arena, arena_new()};
    *loader =
        (Loader){input, input->similar ? input->similar->reader : NULL, project, arena, &worker};

    bool opened = open_root(loader, error);
    if (opened)
        read_project(loader);
    arena_free(worker.scratch);
    loader->input = NULL;
    loader->worker = NULL;
    return opened ? project : NULL;
}
