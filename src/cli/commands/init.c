#include "base/path.h"
#include "cli/setup.h"
#include "cli/workspace/config.h"
#include "cli/workspace/out_folder.h"
#include "cli/workspace/workspace.h"

/* What the projects agree on. */
typedef struct {
    StrVec descriptions;
    const Dialect *dialect; /* NULL if there is no project, or they differ */
    Str dialect_origin;
    bool is_assumed, has_dbt;
    bool has_several_adapters;
    StrVec targets; /* as in "prod (trino)" */
    Str production; /* the target that every profile has for it; may be empty */
} Found;

static const char other_settings[] =
    "\n"
    "# What a branch is compared against. Default: origin's HEAD, main or master.\n"
    "# base: develop\n"
    "\n"
    "# The mildest finding that fails `check` and `gate`: warning, destructive or never.\n"
    "# It is read from the base branch, so an edit applies once it is merged.\n"
    "# fail_on: warning\n"
    "\n"
    "# The folders of Airflow or Dagster code. Default: the whole repository.\n"
    "# dags: [airflow/dags]\n";

static const char dbt_settings[] =
    "\n"
    "# dbt variables, and the environment variables that env_var may read.\n"
    "# vars: {region: eu}\n"
    "# env: [DBT_DATABASE]\n"
    "\n"
    "# The columns of sources, from `dbt docs generate`. Default: target/catalog.json, if any.\n"
    "# catalog: artifacts/catalog.json\n";

static Str describe(Arena *out, const Project *project) {
    bool is_dbt = project->kind == PROJECT_DBT;
    size_t count = 0;
    for (size_t i = 0; i < project->resources.len; i++) {
        const Resource *resource = project->resources.items[i];
        count += is_dbt ? resource->kind == RESOURCE_MODEL : resource->has_sql;
    }
    Str size = document_count(out, count, is_dbt ? "model" : "relation");
    Str name = document_inert(out, project->name, "");
    return str_format(out, "the %s project %.*s, with %.*s", is_dbt ? "dbt" : "plain SQL",
                      STR_ARG(name), STR_ARG(size));
}

/* Returns the one that builds production, going by its name. */
static Str survey_targets(Arena *out, const Project *project, Found *found) {
    static const char *const usual_names[] = {"prod", "production", "prd"};
    Str production = {0};
    for (size_t i = 0; i < project->targets.len; i++) {
        const ProfileTarget *target = &project->targets.items[i];
        Str line = str_format(out, "%.*s (%.*s)", STR_ARG(target->name), STR_ARG(target->adapter));
        vec_push(out, &found->targets, document_inert(out, line, ""));
        found->has_several_adapters |= dialect_find(target->adapter) != project->dialect;
        if (str_is_among(str_lower(out, target->name), usual_names, COUNTOF(usual_names)))
            production = target->name;
    }
    strvec_sort_unique(&found->targets);
    return production;
}

static bool survey(Setup *setup, Found *found) {
    Invocation *invocation = setup->invocation;
    Workspace workspace;
    if (!workspace_open(invocation, &workspace)) {
        /* With a dialect, a folder is a project before it has any SQL. */
        ProjectOptions options;
        if (!invocation_has(invocation, OPTION_DIALECT) ||
            !workspace_options(&workspace, setup->folder, &options))
            return false;
        found->dialect = options.dialect;
    }
    for (size_t i = 0; i < workspace.directories.len; i++) {
        const Project *project = workspace_load(&workspace, workspace.directories.items[i]);
        if (!project)
            return false;
        vec_push(invocation->arena, &found->descriptions, describe(invocation->arena, project));
        found->dialect = i == 0 || found->dialect == project->dialect ? project->dialect : NULL;
        found->dialect_origin = project->dialect_origin;
        Str production = survey_targets(invocation->arena, project, found);
        found->production = i == 0 || str_eq(found->production, production) ? production : (Str){0};
        found->is_assumed |= project->dialect_assumed;
        found->has_dbt |= project->kind == PROJECT_DBT;
    }
    setup->report.warnings = workspace.warnings;
    return true;
}

/* A guess stays a comment, so that reports go on saying that it is one. */
static void add_dialect(Buf *text, const Invocation *invocation, const Found *found) {
    buf_add_c(text, "\n# snowflake, bigquery, postgres, redshift, duckdb, databricks or trino.\n");
    if (!found->dialect || found->has_several_adapters) {
        buf_add_c(text, "# Yours differ, so the profile's target decides.\n# dialect: snowflake\n");
        return;
    }
    if (found->is_assumed) {
        buf_printf(text, "# This is a guess. Correct it if need be, and set it.\n# dialect: %s\n",
                   found->dialect->name);
        return;
    }
    Str origin = document_inert(text->arena, found->dialect_origin, "");
    if (found->has_dbt && !invocation_has(invocation, OPTION_DIALECT))
        buf_printf(text, "# From %.*s.\n", STR_ARG(origin));
    buf_printf(text, "dialect: %s\n", found->dialect->name);
}

/* The value that was given, or else a comment with an example. */
static void add_setting(Buf *text, const char *meaning, const char *key, Str given,
                        const char *example) {
    buf_printf(text, "\n# %s\n", meaning);
    if (given.len == 0) {
        buf_printf(text, "# %s: %s\n", key, example);
        return;
    }
    buf_printf(text, "%s: \"", key);
    json_add_escaped(text, given);
    buf_add_c(text, "\"\n");
}

static Str settings_text(const Invocation *invocation, const Found *found) {
    Buf text = {invocation->arena};
    buf_add_c(&text, "# Settings for downwind. A flag or a DOWNWIND_* variable beats them.\n");
    for (size_t i = 0; i < found->descriptions.len; i++)
        buf_printf(&text, "# Found %.*s.\n", STR_ARG(found->descriptions.items[i]));
    add_dialect(&text, invocation, found);
    Str schema = invocation_value(invocation, OPTION_DEFAULT_SCHEMA);
    if (!found->has_dbt || schema.len > 0)
        add_setting(&text, "The schema of a bare table name.", "default_schema", schema,
                    "analytics");
    if (found->has_dbt) {
        Str target = invocation_value(invocation, OPTION_TARGET);
        add_setting(&text, "The dbt target to render for: the one that builds production.",
                    "target", target.len > 0 ? target : found->production, "prod");
        Str targets = strvec_join(invocation->arena, &found->targets, STR(", "));
        if (targets.len > 0)
            buf_printf(&text, "# The targets are %.*s.\n", STR_ARG(targets));
        buf_add_c(&text, dbt_settings);
    }
    buf_add_c(&text, other_settings);
    return buf_str(&text);
}

/* `at_top`: the only output folder is beside the file, so a pattern that starts with / will do. */
static bool ignores_outputs(Str patterns, bool at_top) {
    static const char *const forms[] = {OUT_FOLDER, OUT_FOLDER "/", "**/" OUT_FOLDER,
                                        "**/" OUT_FOLDER "/"};
    while (patterns.len > 0) {
        Str line = str_trim(str_take_until(&patterns, '\n'));
        if (at_top && str_starts_with(line, STR("/")))
            line = str_slice(line, 1, line.len);
        if (str_is_among(line, forms, COUNTOF(forms)))
            return true;
    }
    return false;
}

static bool ignore_outputs(Setup *setup) {
    Arena *arena = setup->invocation->arena;
    Str path = setup_nearest(setup, ".gitignore"), bytes;
    if (path.len == 0)
        path = path_join(arena, setup->folder, STR(".gitignore"));
    if (!setup_read(setup, path, &bytes))
        return false;
    if (ignores_outputs(bytes,
                        setup->projects.len <= 1 && str_eq(path_dirname(path), setup->folder))) {
        setup_note(setup, path, SETUP_UNCHANGED);
        return true;
    }
    bool ends_line = bytes.len == 0 || str_ends_with(bytes, STR("\n"));
    Str added = str_format(arena, "%s" OUT_FOLDER "/\n", ends_line ? "" : "\n");
    return setup_splice(setup, path, bytes, bytes.len, bytes.len, added);
}

static Outcome run(Invocation *invocation) {
    Arena *arena = invocation->arena;
    Setup setup;
    Found found = {0};
    if (!setup_open(invocation, &setup) || !survey(&setup, &found))
        return OUTCOME_FAILED;
    Str text = settings_text(invocation, &found);
    if (invocation_has(invocation, OPTION_PRINT))
        return setup_print(&setup, text);

    /* A new file would hide the one above it. */
    Str existing = setup_nearest(&setup, CONFIG_FILE);
    if (existing.len > 0)
        setup_note(&setup, existing, SETUP_KEPT);
    else if (!setup_create(&setup, path_join(arena, setup.folder, STR(CONFIG_FILE)), text))
        return OUTCOME_FAILED;
    if (!ignore_outputs(&setup))
        return OUTCOME_FAILED;

    setup.report.advice = STR("Next");
    static const char *const steps[] = {
        "downwind status                # how much of the project is understood",
        "downwind diff                  # what your branch does to the data",
        "downwind diff --base HEAD~5    # or what the last five commits did",
        "downwind ci-setup              # gate pull requests",
    };
    for (size_t i = 0; i < COUNTOF(steps); i++)
        vec_push(arena, &setup.report.to_copy, str_from(steps[i]));
    return setup_finish(&setup);
}

static const Option options[] = {PRINT_OPTION, {0}};

const Command init_command = {
    .name = "init",
    .summary = "Write a commented downwind.yml for the project, and have git ignore downwind-out/",
    .formats = "text|json",
    .options = OPTION_BIT(OPTION_PROJECT_DIR) | OPTION_BIT(OPTION_DIALECT) |
               OPTION_BIT(OPTION_TARGET) | OPTION_BIT(OPTION_DEFAULT_SCHEMA),
    .own_options = options,
    .example = "downwind init --target prod",
    .run = run,
};
