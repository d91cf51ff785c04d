/* open.c - find a command's repository, its revisions, and the folders of its projects. */
#include "base/file.h"
#include "base/path.h"
#include "cli/workspace/locate.h"
#include "cli/workspace/workspace.h"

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

static bool find_projects(Workspace *workspace, Str prefix) {
    Invocation *invocation = workspace->invocation;
    Arena *arena = invocation->arena;
    FileTree *files = workspace->head.files;
    workspace->directories = locate(workspace, files, prefix);
    if (workspace->directories.len > 0)
        return true;

    Config config;
    if (!workspace_head_config(workspace, prefix, &config, NULL))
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
    StrVec elsewhere = locate_projects(arena, files, (Str){0}, false);
    Str list = locate_describe(arena, files, &elsewhere);
    if (elsewhere.len > 0)
        return diag_hint(arena, &invocation->error,
                         "Choose one with -C: %.*s. For a folder of plain SQL, give --dialect.",
                         STR_ARG(list));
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
