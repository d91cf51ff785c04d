/* settings.c - from flags and downwind.yml to the options that a project is read with. */
#include "base/file.h"
#include "base/path.h"
#include "base/yaml.h"
#include "cli/arguments.h"
#include "cli/workspace/workspace.h"
#include "project/workflows/workflows.h"

bool workspace_head_config(Workspace *workspace, Str directory, Config *config, DiagVec *warnings) {
    Arena *arena = workspace->invocation->arena;
    Diag *error = &workspace->invocation->error;
    FileTree *files = workspace->head.files;
    if (!config_read(arena, files, directory, config, warnings, error))
        return false;
    return config->path.len > 0 ||
           config_read(arena, file_tree_disk(files), directory, config, warnings, error);
}

void workspace_warn(Workspace *workspace, const Diag *warning) {
    for (size_t i = 0; i < workspace->warnings.len; i++) {
        const Diag *earlier = &workspace->warnings.items[i];
        if (str_eq(earlier->message, warning->message) &&
            str_eq(earlier->place.path, warning->place.path))
            return;
    }
    vec_push(workspace->invocation->arena, &workspace->warnings, *warning);
}

static Str setting(const Invocation *invocation, OptionId option, const Config *config,
                   const char *key) {
    return invocation_has(invocation, option) ? invocation_value(invocation, option)
                                              : config_text(config, key);
}

static bool choose_dialect(Invocation *invocation, const Config *config, ProjectOptions *options) {
    Str name = setting(invocation, OPTION_DIALECT, config, "dialect");
    if (name.len == 0)
        return true;
    options->dialect = dialect_find(name);
    if (options->dialect)
        return true;
    StrVec known = {0};
    for (size_t i = 0; dialect_at(i); i++)
        vec_push(invocation->arena, &known, str_from(dialect_at(i)->name));
    Place place =
        invocation_has(invocation, OPTION_DIALECT) ? (Place){0} : config_place(config, "dialect");
    diag_set(invocation->arena, &invocation->error, place, "unknown dialect '%.*s'", STR_ARG(name));
    return arguments_suggest(invocation->arena, &invocation->error, name, &known);
}

static bool choose_vars(Invocation *invocation, const Config *config, ProjectOptions *options) {
    Arena *arena = invocation->arena;
    const Data *vars = data_get(config->values, "vars");
    const StrVec *given = &invocation->values[OPTION_VARS];
    for (size_t i = 0; i < given->len; i++) {
        const Data *more = yaml_read(arena, STR("--vars"), given->items[i], &invocation->error);
        if (!more)
            return false;
        if (more->kind != DATA_MAP) {
            diag_set(arena, &invocation->error, (Place){0}, "--vars needs a map, not %s",
                     data_kind_name(more));
            return diag_hint(arena, &invocation->error, "Write it as in --vars '{region: eu}'.");
        }
        vars = data_merge(arena, vars, more);
    }
    options->vars = data_is(vars, DATA_MAP) ? vars : NULL;
    return true;
}

static bool choose_catalog(Workspace *workspace, const Config *config, ProjectOptions *options) {
    Invocation *invocation = workspace->invocation;
    Arena *arena = invocation->arena;
    Str root = file_tree_root(workspace->head.files);
    Str configured = config_text(config, "catalog");
    if (invocation_has(invocation, OPTION_CATALOG)) {
        options->catalog_path = invocation_value(invocation, OPTION_CATALOG);
        return file_exists(options->catalog_path) ||
               diag_set(arena, &invocation->error, (Place){options->catalog_path}, "no such file");
    }
    Str target = path_join(arena, path_join(arena, root, options->directory),
                           invocation_value(invocation, OPTION_TARGET_DIR));
    Str in_target = path_join(arena, target, STR("catalog.json"));
    if (invocation_has(invocation, OPTION_TARGET_DIR) && file_exists(in_target)) {
        options->catalog_path = in_target;
    } else if (configured.len > 0) {
        Str path = path_join(arena, path_join(arena, root, path_dirname(config->path)), configured);
        Str real = file_real_path(arena, path);
        if (!path_is_within(root, real.len > 0 ? real : path)) {
            diag_set(arena, &invocation->error, config_place(config, "catalog"),
                     "the catalog is outside the repository");
            return diag_hint(arena, &invocation->error,
                             "Move it inside, or name it with --catalog.");
        }
        options->catalog_path = path;
    }
    return true;
}

/* A base that the head's own downwind.yml chose is no more trusted than the head. */
FileTree *workspace_trusted_files(Workspace *workspace) {
    Revision base;
    Revision head;
    Diag ignored = {0};
    if (!workspace->trusted && workspace->repo &&
        repo_revision_pair(workspace->repo, (Str){0}, (Str){0}, &base, &head, &ignored))
        workspace->trusted = base.files;
    return workspace->trusted;
}

static void choose_environment(Workspace *workspace, const Config *config,
                               ProjectOptions *options) {
    Invocation *invocation = workspace->invocation;
    Arena *arena = invocation->arena;
    const StrVec *given = &invocation->values[OPTION_ENV];
    for (size_t i = 0; i < given->len; i++)
        for (Str names = given->items[i]; names.len > 0;)
            vec_push(arena, &options->environment, str_trim(str_take_until(&names, ',')));
    StrVec wanted = data_texts(arena, data_get(config->values, "env"));
    if (given->len > 0 || wanted.len == 0)
        return;

    Config trusted = {0};
    Diag ignored;
    if (workspace_trusted_files(workspace))
        config_read(arena, workspace->trusted, options->directory, &trusted, NULL, &ignored);
    StrVec allowed = data_texts(arena, data_get(trusted.values, "env"));
    for (size_t i = 0; i < wanted.len; i++) {
        if (strvec_contains(&allowed, wanted.items[i])) {
            vec_push(arena, &options->environment, wanted.items[i]);
            continue;
        }
        Diag warning;
        diag_set(arena, &warning, config_place(config, "env"),
                 "'%.*s' is not read, since the base revision does not list it under 'env'",
                 STR_ARG(wanted.items[i]));
        diag_hint(arena, &warning, "Until this is merged, allow it with --env.");
        workspace_warn(workspace, &warning);
    }
}

/* In a comparison the base says where DAGs are, so that a change cannot hide its own. */
static void choose_dags(Workspace *workspace, const Config *head, ProjectOptions *options) {
    Arena *arena = workspace->invocation->arena;
    if (!workspace->workflow_cache)
        workspace->workflow_cache = workflows_new_cache(arena);
    options->workflow_cache = workspace->workflow_cache;
    Config config = *head;
    Diag ignored;
    if (workspace->base.files && data_get(head->values, "dags"))
        config_read(arena, workspace->base.files, options->directory, &config, NULL, &ignored);
    const Data *given = data_get(config.values, "dags");
    bool is_off = workspace_reads_artifacts(workspace->invocation) || !data_bool_or(given, true);
    if (!is_off && (data_is_nothing(given) || given->kind == DATA_BOOL))
        return;
    StrVec *folders = NEW(arena, StrVec);
    *folders = is_off ? (StrVec){0} : data_texts(arena, given);
    for (size_t i = 0; i < folders->len; i++) {
        Str folder = folders->items[i] =
            path_join(arena, path_dirname(config.path), folders->items[i]);
        Diag warning;
        diag_set(arena, &warning, config_place(&config, "dags"),
                 "the repository has no folder '%.*s' to find DAGs in", STR_ARG(folder));
        if (!file_tree_is_folder(workspace->head.files, folder))
            workspace_warn(workspace, &warning);
    }
    options->dag_folders = folders;
}

bool workspace_options(Workspace *workspace, Str directory, ProjectOptions *options) {
    Invocation *invocation = workspace->invocation;
    Config config;
    DiagVec warnings = {0};
    if (!workspace_head_config(workspace, directory, &config, &warnings))
        return false;
    for (size_t i = 0; i < warnings.len; i++)
        workspace_warn(workspace, &warnings.items[i]);

    *options = (ProjectOptions){
        .directory = directory,
        .target = setting(invocation, OPTION_TARGET, &config, "target"),
        .default_schema = setting(invocation, OPTION_DEFAULT_SCHEMA, &config, "default_schema"),
        .output = workspace->output,
    };
    if (options->output)
        options->target = data_text(data_get(options->output, "name"));
    choose_environment(workspace, &config, options);
    choose_dags(workspace, &config, options);
    return choose_dialect(invocation, &config, options) &&
           choose_vars(invocation, &config, options) && choose_catalog(workspace, &config, options);
}

bool workspace_options_at(Workspace *workspace, Str head_directory, FileTree *files, Str directory,
                          ProjectOptions *options) {
    Invocation *invocation = workspace->invocation;
    Config config;
    Diag ignored;
    if (!workspace_options(workspace, head_directory, options))
        return false;
    options->directory = directory;
    if (config_read(invocation->arena, files, directory, &config, NULL, &ignored) &&
        config.path.len > 0)
        choose_vars(invocation, &config, options);
    return true;
}
