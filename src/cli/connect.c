#include "cli/connect.h"

#include "base/file.h"
#include "base/path.h"
#include "base/yaml.h"
#include "cli/commands.h"
#include "cli/workspace/config.h"

/* The last commit of the change. NULL if there is none. */
static FileTree *committed_files(const Workspace *workspace) {
    Revision last = {0};
    if (workspace->repo)
        repo_revision(workspace->repo, STR("HEAD"), &last, &(Diag){0});
    return last.files;
}

static Config config_in(const Workspace *workspace, FileTree *files) {
    Config config = {0};
    if (files)
        config_read(workspace->invocation->arena, files, workspace->directories.items[0], &config,
                    NULL, &(Diag){0});
    return config;
}

/* The base's. If no commit has any, those on disk are the user's own. */
static Config config_with_connections(Workspace *workspace, const TargetSearch *search) {
    Config trusted = config_in(workspace, search->trusted);
    if (data_get(trusted.values, "connections"))
        return trusted;
    Config committed = config_in(workspace, search->committed);
    if (!search->trusted || !data_get(committed.values, "connections"))
        return config_in(workspace, search->disk);
    Diag warning = {config_place(&committed, "connections"),
                    STR("these connections are not used, since the base revision has none"),
                    STR("Merge them first.")};
    DiagVec *remarks = &workspace->invocation->remarks;
    if (remarks->len == 0 || !str_eq(vec_last(remarks).message, warning.message))
        vec_push(workspace->invocation->arena, remarks, warning);
    return trusted;
}

/* A mistake in them is reported when the project is loaded. */
static const Data *given_vars(const Invocation *invocation) {
    const Data *vars = NULL;
    const StrVec *given = &invocation->values[OPTION_VARS];
    for (size_t i = 0; i < given->len; i++) {
        const Data *more = yaml_read(invocation->arena, STR("--vars"), given->items[i], &(Diag){0});
        vars = data_is(more, DATA_MAP) ? data_merge(invocation->arena, vars, more) : vars;
    }
    return vars;
}

bool connect_find_target(Workspace *workspace, Str name, Target *target) {
    Invocation *invocation = workspace->invocation;
    if (!workspace_has_one_project(workspace, invocation->command->name))
        return false;
    TargetSearch search = {
        .disk = file_tree_disk(workspace->head.files),
        .trusted = workspace_trusted_files(workspace),
        .committed = committed_files(workspace),
        .directory = workspace->directories.items[0],
        .profiles_folder = invocation_value(invocation, OPTION_PROFILES_DIR),
        .default_schema = invocation_value(invocation, OPTION_DEFAULT_SCHEMA),
        .vars = given_vars(invocation),
    };
    Config config = config_with_connections(workspace, &search);
    search.connections = data_get(config.values, "connections");
    search.connections_path = config.path;
    if (search.default_schema.len == 0)
        search.default_schema = config_text(&config, "default_schema");
    return target_find(invocation->arena, &search,
                       name.len > 0 ? name : invocation_value(invocation, OPTION_TARGET), target,
                       &invocation->error);
}

/* A library inside the repository is whatever the change has made of it. */
static bool choose_driver(Workspace *workspace, ConnectionSetup *setup) {
    Invocation *invocation = workspace->invocation;
    Arena *arena = invocation->arena;
    setup->driver = invocation_value(invocation, OPTION_DRIVER);
    Config config = config_in(workspace, workspace_trusted_files(workspace));
    const Data *chosen = data_find(data_get(config.values, "drivers"), setup->target->type);
    if (setup->driver.len > 0 || data_text(chosen).len == 0)
        return true;
    Str root = file_tree_root(workspace->head.files);
    setup->driver = path_normalise(arena, data_text(chosen));
    if (path_is_absolute(setup->driver) && !path_is_within(root, setup->driver) &&
        !path_is_within(root, file_real_path(arena, setup->driver)))
        return true;
    diag_set(arena, &invocation->error, (Place){config.path, chosen->line},
             "a driver must have an absolute path, outside the repository");
    return diag_hint(arena, &invocation->error, "Move it, or name it with --driver.");
}

Connection *connect_open(Workspace *workspace, ConnectionSetup setup, SetupFailure *failure) {
    Invocation *invocation = workspace->invocation;
    *failure = SETUP_NO_DRIVER;
    if (!choose_driver(workspace, &setup))
        return NULL;
    return connection_open(invocation->arena, &setup, failure, &invocation->error);
}
