/* load.c - load a workspace's projects, and select among their resources. */
#include "base/path.h"
#include "cli/workspace/locate.h"
#include "cli/workspace/workspace.h"
#include "graph/select.h"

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
    Str list = locate_describe(arena, workspace->head.files, &workspace->directories);
    diag_set(arena, &invocation->error, (Place){0}, "%s needs one project, and there are %zu", what,
             workspace->directories.len);
    return diag_hint(arena, &invocation->error, "Choose with -C: %.*s.", STR_ARG(list));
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
