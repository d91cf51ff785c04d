/* target.c - choosing the dialect and the target that both revisions are read with.
 *
 * Invariant: of a profile, only the settings in `kept_settings` and the names of the database and
 * schema are rendered or kept. */
#include "base/path.h"
#include "project/dbt/loader.h"

static const char *const kept_settings[] = {"threads", "warehouse", "role", "location",
                                            "region_name"};
static const char *const database_keys[] = {"database", "dbname", "project", "catalog", NULL};
static const char *const schema_keys[] = {"schema", "dataset", NULL};

/* What makes a profile more likely to be the project's, each outweighing all that follow. */
enum {
    HAS_PROJECTS_NAME = 8,
    HAS_USUAL_FILE_NAME = 4,
    IS_BESIDE_PROJECT = 2,
    IS_BELOW_PROJECT = 1
};

/* One output of a profile. */
typedef struct {
    Str path, name, adapter;
    const Data *settings;
    bool is_default;
    unsigned rank;
} Offer;

typedef struct {
    Loader *loader;
    Arena *scratch;
    Str profile_name;
    VEC(Offer) offers; /* of the best rank so far */
    StrVec paths;      /* of the whole repository; listed only if need be */
    Offer unsupported; /* one of the project's, whose adapter has no dialect */
    Str named_adapter; /* of the project's output that --target names, whatever its dialect */
} Search;

static void warn(Loader *loader, Diag warning) {
    vec_push(loader->arena, &loader->project->warnings, warning);
}

/* A setting that does not render is taken as absent. */
static const Data *render(Search *search, const Data *value) {
    if (!data_is_scalar(value))
        return NULL;
    Loader *loader = search->loader;
    Diag ignored = {0};
    value = engine_value(loader->settings_engine, &(EngineScope){0}, value, loader->worker, NULL,
                         &ignored);
    if (data_is(value, DATA_INT))
        return data_int(loader->arena, value->integer);
    Str text = data_text(value);
    return text.len ? data_string(loader->arena, str_copy(loader->arena, text)) : NULL;
}

static Str render_first(Search *search, const Data *settings, const char *const *keys) {
    for (; *keys; keys++)
        if (data_get(settings, *keys))
            return data_text(render(search, data_get(settings, *keys)));
    return (Str){0};
}

static void add_outputs(Search *search, Str path, const Data *profile, unsigned rank) {
    const ProjectOptions *options = search->loader->input->options;
    const Dialect *wanted = options->dialect;
    const Data *outputs = data_get(profile, "outputs");
    Str default_name = data_text(render(search, data_get(profile, "target")));
    for (size_t i = 0; data_is(outputs, DATA_MAP) && i < outputs->len; i++) {
        Offer offer = {path, data_key_at(outputs, i), .settings = outputs->items[i], .rank = rank};
        offer.adapter = data_text(render(search, data_get(offer.settings, "type")));
        offer.is_default = str_eq(offer.name, default_name);
        const Dialect *dialect = dialect_find(offer.adapter);
        if (!dialect && (rank & HAS_PROJECTS_NAME))
            search->unsupported = offer;
        if (str_eq(offer.name, options->target) && (rank & HAS_PROJECTS_NAME))
            search->named_adapter = offer.adapter;
        if (!dialect || (wanted && dialect != wanted))
            continue;
        if (search->offers.len && search->offers.items[0].rank < rank)
            search->offers.len = 0;
        if (!search->offers.len || search->offers.items[0].rank == rank)
            vec_push(search->scratch, &search->offers, offer);
    }
}

static void read_profiles(Search *search, FileTree *files, Str path) {
    Loader *loader = search->loader;
    Str folder = dbt_root(loader)->folder;
    unsigned rank = str_is(path_stem(path), "profiles") ? HAS_USUAL_FILE_NAME : 0;
    rank |= str_eq(path_dirname(path), folder) ? IS_BESIDE_PROJECT : 0;
    rank |= path_is_within(folder, path) ? IS_BELOW_PROJECT : 0;

    Diag error = {0};
    const Data *profiles = dbt_yaml_file(search->scratch, files, path, &error);
    if (diag_failed(&error) && (rank & IS_BESIDE_PROJECT) && (rank & HAS_USUAL_FILE_NAME))
        warn(loader, diag_copy(loader->arena, &error));
    for (size_t i = 0; data_is(profiles, DATA_MAP) && i < profiles->len; i++) {
        bool is_named = str_eq(data_key_at(profiles, i), search->profile_name);
        add_outputs(search, path, profiles->items[i], rank | (is_named ? HAS_PROJECTS_NAME : 0));
    }
}

static bool has_named_offer(const Search *search) {
    return search->offers.len && (search->offers.items[0].rank & HAS_PROJECTS_NAME);
}

static const StrVec *all_paths(Search *search) {
    if (!search->paths.len)
        search->paths =
            file_tree_list(search->loader->arena, search->loader->input->files, (Str){0}, NULL);
    return &search->paths;
}

static void find_offers(Search *search) {
    Loader *loader = search->loader;
    FileTree *files = loader->input->files;
    Str beside = path_join(loader->arena, dbt_root(loader)->folder, STR("profiles.yml"));
    read_profiles(search, file_tree_exists(files, beside) ? files : file_tree_disk(files), beside);
    if (has_named_offer(search))
        return;
    const StrVec *paths = all_paths(search);
    for (size_t i = 0; i < paths->len; i++) {
        Str path = paths->items[i];
        Str name = path_basename(path);
        if (str_find(name, STR("profiles")) != STR_NOT_FOUND &&
            path_matches_glob(STR("*.y*ml*"), name) && !str_eq(path, beside) &&
            !dbt_path_is_installed(loader, path))
            read_profiles(search, files, path);
    }
}

/* The adapters of the outputs that the options or the profiles themselves select. */
static StrVec offered_adapters(const Search *search) {
    Str wanted = search->loader->input->options->target;
    StrVec named = {0};
    StrVec defaults = {0};
    StrVec all = {0};
    for (size_t i = 0; i < search->offers.len; i++) {
        const Offer *offer = &search->offers.items[i];
        vec_push(search->scratch, &all, offer->adapter);
        if (offer->is_default)
            vec_push(search->scratch, &defaults, offer->adapter);
        if (str_eq(offer->name, wanted))
            vec_push(search->scratch, &named, offer->adapter);
    }
    /* A sample lists what the project can run on, so its default says little. */
    bool is_sample = all.len && !(search->offers.items[0].rank & HAS_USUAL_FILE_NAME);
    StrVec adapters = defaults.len && !is_sample ? defaults : all;
    if (named.len)
        adapters = named;
    strvec_sort_unique(&adapters);
    return adapters;
}

static StrVec in_both(Arena *out, const StrVec *some, const StrVec *others) {
    StrVec both = {0};
    for (size_t i = 0; i < some->len; i++)
        if (strvec_contains(others, some->items[i]))
            vec_push(out, &both, some->items[i]);
    return both;
}

static void choose_among(Search *search, const StrVec *adapters, Str origin) {
    DbtTarget *target = &search->loader->target;
    bool has_snowflake = !adapters->len || strvec_contains(adapters, STR("snowflake"));
    target->adapter = has_snowflake ? STR("snowflake") : adapters->items[0];
    target->is_assumed = adapters->len != 1;
    target->origin = origin;
    if (adapters->len > 1)
        target->origin = str_format(search->loader->arena, "%.*s, among %.*s", STR_ARG(origin),
                                    STR_ARG(strvec_join(search->scratch, adapters, STR(", "))));
}

static void choose_adapter(Search *search) {
    Loader *loader = search->loader;
    StrVec offered = offered_adapters(search);
    Str profiles = STR("the profiles");
    for (size_t i = search->offers.len; offered.len == 1 && i-- > 0;)
        if (str_eq(search->offers.items[i].adapter, offered.items[0]))
            profiles = search->offers.items[i].path;
    if (has_named_offer(search) && offered.len == 1) {
        choose_among(search, &offered, profiles);
        return;
    }
    Str origin = {0};
    StrVec used = dbt_adapters_in_use(loader, all_paths(search), &origin);
    StrVec agreed = in_both(search->scratch, &offered, &used);
    if (agreed.len)
        choose_among(search, &agreed, agreed.len < offered.len ? origin : profiles);
    else if (has_named_offer(search) || (offered.len && !used.len))
        choose_among(search, &offered, profiles);
    else
        choose_among(search, &used, origin);
    /* Requirements and other projects' profiles only suggest what this one runs on. */
    if (!has_named_offer(search) && !str_is(path_basename(origin), "manifest.json"))
        loader->target.is_assumed = true;

    if (search->unsupported.adapter.len && !has_named_offer(search)) {
        Diag warning = {0};
        diag_set(loader->arena, &warning, (Place){search->unsupported.path},
                 "the adapter '%.*s' has no dialect here", STR_ARG(search->unsupported.adapter));
        diag_hint(loader->arena, &warning, "Name the nearest one with --dialect.");
        warn(loader, warning);
    }
}

/* The output that the options name, or else the default, among those of the chosen dialect. */
static const Offer *choose_offer(const Search *search) {
    const Offer *best = NULL;
    for (size_t i = 0; i < search->offers.len; i++) {
        const Offer *offer = &search->offers.items[i];
        if (dialect_find(offer->adapter) != search->loader->target.dialect)
            continue;
        if (str_eq(offer->name, search->loader->input->options->target))
            return offer;
        if (!best || (offer->is_default && !best->is_default))
            best = offer;
    }
    return best;
}

/* What follows a question mark may be a token. */
Str dbt_duckdb_database(Arena *out, Str path) {
    path = str_take_until(&path, '?');
    if (!path.len || str_is(path, ":memory:"))
        return STR("memory");
    size_t colon = str_rfind_char(path, ':');
    Str name = path_stem(colon == STR_NOT_FOUND ? path : str_slice(path, colon + 1, path.len));
    return name.len ? str_copy(out, name) : STR("my_db");
}

static void name_places(Search *search, const Offer *offer) {
    Loader *loader = search->loader;
    DbtTarget *target = &loader->target;
    const Data *settings = offer ? offer->settings : NULL;
    target->database = render_first(search, settings, database_keys);
    target->schema = render_first(search, settings, schema_keys);
    if (!target->database.len && offer && dialect_in(target->dialect, IN_DUCKDB)) {
        Worker scratch = {search->scratch, loader->worker->scratch};
        Diag ignored = {0};
        const Data *path = data_get(settings, "path");
        if (path)
            path = engine_value(loader->settings_engine, &(EngineScope){0}, path, &scratch, NULL,
                                &ignored);
        target->database = dbt_duckdb_database(loader->arena, data_text(path));
    }
    /* Spark has schemas only. */
    if (!target->database.len && !str_is(target->adapter, "spark"))
        target->database = dbt_root(loader)->name;
    if (!target->schema.len)
        target->schema = loader->input->options->default_schema;
    if (!target->schema.len)
        target->schema = str_from(target->dialect->default_schema);
    if (!target->schema.len)
        target->schema = STR("dbt");
}

static void describe(Search *search, const Offer *offer) {
    Arena *arena = search->loader->arena;
    DbtTarget *target = &search->loader->target;
    DataMapBuilder settings = {arena};
    for (size_t i = 0; offer && i < COUNTOF(kept_settings); i++) {
        const Data *value = render(search, data_get(offer->settings, kept_settings[i]));
        if (value)
            data_map_set(&settings, str_from(kept_settings[i]), value);
    }
    data_map_set(&settings, STR("name"), data_string(arena, target->name));
    data_map_set(&settings, STR("profile_name"), data_string(arena, search->profile_name));
    data_map_set(&settings, STR("database"),
                 target->database.len ? data_string(arena, target->database) : NULL);
    data_map_set(&settings, STR("schema"), data_string(arena, target->schema));
    target->settings = data_map_finish(&settings, 0);
}

static DbtTarget given_target(const Data *output) {
    Str adapter = data_text(data_get(output, "type"));
    return (DbtTarget){.dialect = dialect_find(adapter),
                       .adapter = adapter,
                       .origin = STR("the target"),
                       .name = data_text(data_get(output, "name")),
                       .database = data_text(data_get(output, "database")),
                       .schema = data_text(data_get(output, "schema")),
                       .settings = output};
}

static void list_targets(const Search *search) {
    Loader *loader = search->loader;
    for (size_t i = 0; has_named_offer(search) && i < search->offers.len; i++) {
        const Offer *offer = &search->offers.items[i];
        ProfileTarget target = {str_copy(loader->arena, offer->name), offer->adapter};
        vec_push(loader->arena, &loader->project->targets, target);
    }
}

void dbt_target_find(Loader *loader) {
    const ProjectOptions *options = loader->input->options;
    DbtTarget *target = &loader->target;
    if (options->output) {
        *target = given_target(options->output);
        return;
    }
    Search search = {loader, arena_new()};
    search.profile_name = data_text(dbt_package_setting(loader, dbt_root(loader), "profile"));
    find_offers(&search);
    list_targets(&search);

    if (options->dialect)
        *target = (DbtTarget){.adapter = str_from(options->dialect->name),
                              .origin = STR("downwind.yml or --dialect")};
    else
        choose_adapter(&search);
    target->dialect = dialect_find(target->adapter);

    const Offer *offer = has_named_offer(&search) ? choose_offer(&search) : NULL;
    if (offer) {
        target->adapter = offer->adapter;
        target->profile_path = offer->path;
    }
    target->name = options->target;
    if (!target->name.len)
        target->name = offer ? str_copy(loader->arena, offer->name) : STR("dev");
    if (offer && !str_eq(offer->name, target->name)) {
        Diag warning = {0};
        if (search.named_adapter.len)
            diag_set(loader->arena, &warning, (Place){offer->path},
                     "the target '%.*s' is on %.*s, but is read as if it were on %.*s",
                     STR_ARG(target->name), STR_ARG(search.named_adapter), STR_ARG(offer->adapter));
        else
            diag_set(loader->arena, &warning, (Place){offer->path},
                     "the profile has no target '%.*s'", STR_ARG(target->name));
        diag_hint(loader->arena, &warning, "The database and schema of '%.*s' are used for it.",
                  STR_ARG(offer->name));
        warn(loader, warning);
    }
    name_places(&search, offer);
    describe(&search, offer);
    arena_free(search.scratch);
}
