#include "cli/workspace.h"

#include "base/file.h"
#include "base/path.h"
#include "base/yaml.h"
#include "cli/arguments.h"
#include "cli/config.h"
#include "cli/locate.h"
#include "graph/select.h"
#include "project/workflows/workflows.h"

/* ---- Opening ---- */

static bool find_start(Invocation *invocation, Str *start) {
    Str given = invocation_value(invocation, OPTION_PROJECT_DIR);
    *start = file_real_path(invocation->arena, given);
    if (start->len > 0 && file_is_folder(*start))
        return true;
    Str shown = given.len > 0 ? given : STR(".");
    diag_set(invocation->arena, &invocation->error, (Place){0}, "there is no folder '%.*s'",
             STR_ARG(shown));
    return diag_hint(invocation->arena, &invocation->error,
                     "-C takes the folder that holds dbt_project.yml or downwind.yml.");
}

static StrVec locate(const Workspace *workspace, FileTree *files, Str prefix) {
    const Invocation *invocation = workspace->invocation;
    bool may_climb = !invocation_has(invocation, OPTION_PROJECT_DIR);
    return locate_projects(invocation->arena, files, prefix, may_climb);
}

/* A revision without settings uses those on disk, which may be newer than it, or ignored by git. */
static bool read_head_config(Workspace *workspace, Str directory, Config *config,
                             DiagVec *warnings) {
    Arena *arena = workspace->invocation->arena;
    Diag *error = &workspace->invocation->error;
    FileTree *files = workspace->head.files;
    if (!config_read(arena, files, directory, config, warnings, error))
        return false;
    return config->path.len > 0 ||
           config_read(arena, file_tree_disk(files), directory, config, warnings, error);
}

static bool find_projects(Workspace *workspace, Str prefix) {
    Invocation *invocation = workspace->invocation;
    Arena *arena = invocation->arena;
    FileTree *files = workspace->head.files;
    workspace->directories = locate(workspace, files, prefix);
    if (workspace->directories.len > 0)
        return true;

    Config config;
    if (!read_head_config(workspace, prefix, &config, NULL))
        return false;
    bool has_dialect =
        invocation_has(invocation, OPTION_DIALECT) || config_text(&config, "dialect").len;
    bool may_climb = !invocation_has(invocation, OPTION_PROJECT_DIR);
    Str directory = may_climb && config.path.len > 0 ? path_dirname(config.path) : prefix;
    if (has_dialect && file_tree_list(arena, files, directory, ".sql").len > 0) {
        vec_push(arena, &workspace->directories, directory);
        return true;
    }
    Str folder = path_join(arena, file_tree_root(files), prefix);
    Str name = workspace->head.name;
    diag_set(arena, &invocation->error, (Place){0}, "found no project in '%.*s'%s%.*s",
             STR_ARG(folder), name.len > 0 ? " at " : "", STR_ARG(name));
    return diag_hint(arena, &invocation->error,
                     "Run downwind in a dbt project, or name its folder with -C. For a folder of "
                     "plain SQL, give --dialect, or write `dialect:` in a downwind.yml there.");
}

/* Whether git ignores the project that is on disk. */
static bool is_ignored(const Workspace *workspace, Str prefix) {
    FileTree *files = workspace->head.files;
    return workspace->head.kind == REVISION_WORKING_TREE && !file_tree_is_folder(files, prefix) &&
           locate_is_marked(workspace->invocation->arena, file_tree_disk(files), prefix);
}

static bool open_without_git(Workspace *workspace, Str start) {
    Invocation *invocation = workspace->invocation;
    Arena *arena = invocation->arena;
    Str root =
        invocation_has(invocation, OPTION_PROJECT_DIR) ? start : locate_root_on_disk(arena, start);
    invocation->error = (Diag){0};
    workspace->head.files = file_tree_open_folder(arena, root, &invocation->error);
    return workspace->head.files && find_projects(workspace, path_relative(arena, root, start));
}

bool workspace_open(Invocation *invocation, Workspace *workspace) {
    *workspace = (Workspace){invocation};
    Str start;
    if (!find_start(invocation, &start))
        return false;
    Str head = invocation_value(invocation, OPTION_HEAD);
    workspace->repo = repo_open(invocation->arena, start, &invocation->error);
    if (!workspace->repo)
        return head.len == 0 && open_without_git(workspace, start);
    if (!repo_revision(workspace->repo, head, &workspace->head, &invocation->error))
        return false;
    Str prefix = repo_prefix(workspace->repo);
    if (is_ignored(workspace, prefix))
        workspace->head.files = repo_disk(workspace->repo);
    return find_projects(workspace, prefix);
}

/* The base must be known before any revision is read, so this setting comes from the disk. */
static Str configured_base(const Workspace *workspace, Str prefix) {
    FileTree *disk = repo_disk(workspace->repo);
    StrVec projects = locate(workspace, disk, prefix);
    Config config;
    Diag reported_later;
    config_read(workspace->invocation->arena, disk, projects.len == 1 ? projects.items[0] : prefix,
                &config, NULL, &reported_later);
    return config_text(&config, "base");
}

static bool open_revisions(Invocation *invocation, Workspace *workspace) {
    *workspace = (Workspace){invocation};
    Arena *arena = invocation->arena;
    Str start;
    if (!find_start(invocation, &start))
        return false;
    workspace->repo = repo_open(arena, start, &invocation->error);
    if (!workspace->repo)
        return false;

    Str prefix = repo_prefix(workspace->repo);
    bool is_given = invocation_has(invocation, OPTION_BASE);
    Str base =
        is_given ? invocation_value(invocation, OPTION_BASE) : configured_base(workspace, prefix);
    if (!repo_revision_pair(workspace->repo, base, invocation_value(invocation, OPTION_HEAD),
                            &workspace->base, &workspace->head, &invocation->error))
        return false;
    if (is_given ? !invocation->base_is_untrusted : base.len == 0)
        workspace->trusted = workspace->base.files;
    if (!is_ignored(workspace, prefix))
        return find_projects(workspace, prefix);
    diag_set(arena, &invocation->error, (Place){0}, "git ignores the project in '%.*s'",
             STR_ARG(prefix));
    return diag_hint(arena, &invocation->error, "Only a project that is in git can be compared.");
}

bool workspace_has_stored_base(const Invocation *invocation) {
    return invocation_has(invocation, OPTION_BASELINE) ||
           invocation_has(invocation, OPTION_BASE_ARTIFACTS);
}

bool workspace_reads_artifacts(const Invocation *invocation) {
    return workspace_has_stored_base(invocation) || invocation_has(invocation, OPTION_COMPILE);
}

static bool check_artifact_options(Invocation *invocation) {
    bool has_head = invocation_has(invocation, OPTION_HEAD_ARTIFACTS);
    bool is_stored = workspace_has_stored_base(invocation);
    bool compiles = invocation_has(invocation, OPTION_COMPILE);
    const char *problem = NULL;
    if (invocation_has(invocation, OPTION_BASELINE) &&
        invocation_has(invocation, OPTION_BASE_ARTIFACTS))
        problem = "--baseline and --base-artifacts name two bases";
    else if (has_head && !is_stored)
        problem = "--head-artifacts needs --base-artifacts or --baseline";
    else if (has_head && compiles)
        problem = "--head-artifacts leaves nothing for --compile to compile";
    else if (is_stored && !compiles && invocation_has(invocation, OPTION_HEAD))
        problem = "with dbt's artifacts, --head needs --compile";
    return !problem || diag_set(invocation->arena, &invocation->error, (Place){0}, "%s", problem);
}

/* Stored artifacts need no git, and two target folders no project. Where git has a base, settings
 * that the change must not choose are still read from it. */
static bool open_for_artifacts(Invocation *invocation, Workspace *workspace) {
    Arena *arena = invocation->arena;
    if (open_revisions(invocation, workspace))
        return true;
    if (invocation_has(invocation, OPTION_BASE) && !workspace->base.files)
        return false;
    Revision base = workspace->base;
    invocation->error = (Diag){0};
    if (!workspace_open(invocation, workspace)) {
        if (!workspace->head.files || !invocation_has(invocation, OPTION_HEAD_ARTIFACTS))
            return false;
        invocation->error = (Diag){0};
        vec_push(arena, &workspace->directories,
                 workspace->repo ? repo_prefix(workspace->repo) : (Str){0});
    }
    workspace->base = base.files ? base : workspace->head;
    if (workspace->repo && !base.files) {
        Diag warning;
        diag_set(arena, &warning, (Place){0},
                 "git has no base revision, so all settings are the working tree's");
        diag_hint(arena, &warning, "In CI, fetch the base and name it with --base.");
        workspace_warn(workspace, &warning);
    }
    return true;
}

/* Among several projects, the one that holds --head-artifacts, or else none of them. */
static void narrow_to_head_artifacts(Workspace *workspace) {
    Arena *arena = workspace->invocation->arena;
    Str given = invocation_value(workspace->invocation, OPTION_HEAD_ARTIFACTS);
    StrVec *directories = &workspace->directories;
    if (given.len == 0 || directories->len == 1)
        return;
    Str root = file_tree_root(workspace->head.files), path = file_real_path(arena, given);
    Str chosen = workspace->repo ? repo_prefix(workspace->repo) : (Str){0};
    for (size_t i = 0; i < directories->len; i++)
        if (path_is_within(path_join(arena, root, directories->items[i]), path))
            chosen = directories->items[i];
    directories->items[0] = chosen;
    directories->len = 1;
}

bool workspace_open_pair(Invocation *invocation, Workspace *workspace) {
    if (!check_artifact_options(invocation))
        return false;
    if (!workspace_has_stored_base(invocation))
        return open_revisions(invocation, workspace);
    if (!open_for_artifacts(invocation, workspace))
        return false;
    narrow_to_head_artifacts(workspace);
    return true;
}

/* ---- Settings ---- */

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
    if (!read_head_config(workspace, directory, &config, &warnings))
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

/* ---- Loading ---- */

const Project *workspace_load(Workspace *workspace, Str directory) {
    Invocation *invocation = workspace->invocation;
    ProjectOptions *options = NEW(invocation->arena, ProjectOptions);
    if (!workspace_options(workspace, directory, options))
        return NULL;
    const Project *project = project_load(invocation->arena, invocation->pool,
                                          workspace->head.files, options, NULL, &invocation->error);
    for (size_t i = 0; project && i < project->warnings.len; i++)
        workspace_warn(workspace, &project->warnings.items[i]);
    return project;
}

static const Project *empty_like(Arena *out, const Project *head) {
    Project *empty = arena_copy(out, head, sizeof *head);
    empty->resources = (ResourceVec){0};
    empty->unreadable = (RefusalVec){0};
    empty->workflows = NULL;
    empty->by_id = empty->by_table_key = (Map){0};
    return empty;
}

const Project *workspace_load_base(Workspace *workspace, Str directory, const Project *head) {
    Invocation *invocation = workspace->invocation;
    Arena *arena = invocation->arena;
    FileTree *files = workspace->base.files;
    if (head->kind == PROJECT_DBT
            ? !file_tree_exists(files, path_join(arena, directory, STR(DBT_PROJECT_FILE)))
            : file_tree_list(arena, files, directory, ".sql").len == 0)
        return empty_like(arena, head);

    ProjectOptions *options = NEW(arena, ProjectOptions);
    if (!workspace_options_at(workspace, head->directory, files, directory, options))
        return NULL;

    const Project *base =
        project_load(arena, invocation->pool, files, options, head, &invocation->error);
    if (base && base->dialect != head->dialect &&
        (base->dialect_assumed || head->dialect_assumed)) {
        options->dialect = head->dialect;
        base = project_load(arena, invocation->pool, files, options, head, &invocation->error);
    }
    if (!base)
        invocation->error.message =
            str_concat(arena, STR("in the base revision: "), invocation->error.message);
    return base;
}

bool workspace_has_one_project(Workspace *workspace, const char *what) {
    Invocation *invocation = workspace->invocation;
    Arena *arena = invocation->arena;
    if (workspace->directories.len == 1)
        return true;
    Str here = file_real_path(arena, (Str){0});
    StrVec folders = {0};
    for (size_t i = 0; i < workspace->directories.len; i++) {
        Str folder = path_join(arena, file_tree_root(workspace->head.files),
                               workspace->directories.items[i]);
        vec_push(arena, &folders, path_relative(arena, here, folder));
    }
    Str list = strvec_join(arena, &folders, STR(", "));
    diag_set(arena, &invocation->error, (Place){0}, "%s needs one project, and there are %zu", what,
             folders.len);
    return diag_hint(arena, &invocation->error, "Choose with -C: %.*s.", STR_ARG(list));
}

const Project *workspace_load_only(Workspace *workspace) {
    if (!workspace_has_one_project(workspace, "this command"))
        return NULL;
    return workspace_load(workspace, workspace->directories.items[0]);
}

bool workspace_refuse(Workspace *workspace, Str directory, RefusalVec *refusals) {
    Invocation *invocation = workspace->invocation;
    /* An error with no file in the repository is about the command line. */
    Str path = invocation->error.place.path;
    if (workspace->directories.len == 1 || path.len == 0 || str_starts_with(path, STR("--")))
        return false;
    vec_push(invocation->arena, refusals, (Refusal){directory, invocation->error});
    invocation->error = (Diag){0};
    return true;
}

/* ---- Selecting ---- */

static void add_words(Arena *out, StrVec *words, const StrVec *texts) {
    for (size_t i = 0; i < texts->len; i++) {
        for (Str rest = texts->items[i]; rest.len > 0;) {
            Str word = str_trim(str_take_until(&rest, ' '));
            if (word.len > 0)
                vec_push(out, words, word);
        }
    }
}

bool workspace_selectors(Workspace *workspace, StrVec *selectors) {
    const Invocation *invocation = workspace->invocation;
    *selectors = (StrVec){0};
    add_words(invocation->arena, selectors, &invocation->values[OPTION_SELECT]);
    add_words(invocation->arena, selectors, &invocation->operands);
    return selectors->len == 0 || workspace_has_one_project(workspace, "--select");
}

bool workspace_select(Workspace *workspace, const Graph *graph, ResourceVec *selected) {
    Invocation *invocation = workspace->invocation;
    StrVec selectors;
    *selected = (ResourceVec){0};
    if (!workspace_selectors(workspace, &selectors))
        return false;
    if (selectors.len > 0)
        return graph_select(invocation->arena, graph, &selectors, selected, &invocation->error);

    const ResourceVec *all = &graph_project(graph)->resources;
    for (size_t i = 0; i < all->len; i++)
        if (!all->items[i]->is_dormant)
            vec_push(invocation->arena, selected, all->items[i]);
    return true;
}
