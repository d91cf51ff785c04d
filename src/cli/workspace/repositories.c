#include "cli/workspace/repositories.h"

#include "base/file.h"
#include "base/path.h"
#include "graph/join.h"

enum { MOST_NAME_PARTS = 8 };

static Str folder_of(const Checkout *checkout) {
    const Workspace *workspace = checkout->workspace;
    return path_join(workspace->invocation->arena, file_tree_root(workspace->head.files),
                     checkout->directory);
}

static bool is_listed(const CheckoutVec *checkouts, const Checkout *checkout) {
    for (size_t i = 0; i < checkouts->len; i++)
        if (str_eq(folder_of(&checkouts->items[i]), folder_of(checkout)))
            return true;
    return false;
}

/* A project elsewhere in our own repository is read at the same revision as ours. */
static Workspace *open_folder(const Workspace *ours, Str folder, Diag *error) {
    Arena *arena = ours->invocation->arena;
    Invocation *invocation = NEW(arena, Invocation);
    *invocation = (Invocation){arena, ours->invocation->pool, ours->invocation->command};
    vec_push(arena, &invocation->values[OPTION_PROJECT_DIR], folder);
    Workspace *workspace = NEW(arena, Workspace);
    bool opened = workspace_open(invocation, workspace);
    if (opened && invocation_has(ours->invocation, OPTION_HEAD) &&
        str_eq(file_tree_root(workspace->head.files), file_tree_root(ours->head.files))) {
        vec_push(arena, &invocation->values[OPTION_HEAD], ours->head.commit);
        opened = workspace_open(invocation, workspace);
    }
    *error = invocation->error;
    return opened ? workspace : NULL;
}

static void add_entry(Workspace *ours, const Config *config, const Data *entry,
                      CheckoutVec *checkouts, DiagVec *missing) {
    Arena *arena = ours->invocation->arena;
    Str our_root = file_tree_root(ours->head.files), listed = data_text(entry);
    Str folder = path_join(arena, path_join(arena, our_root, path_dirname(config->path)), listed);
    Diag why = {0};
    Workspace *theirs =
        listed.len > 0 && file_is_folder(folder) ? open_folder(ours, folder, &why) : NULL;
    for (size_t i = 0; theirs && i < theirs->directories.len; i++) {
        Checkout checkout = {.workspace = theirs, .directory = theirs->directories.items[i]};
        checkout.root = path_relative(arena, our_root, file_tree_root(theirs->head.files));
        checkout.named_after = theirs->directories.len == 1 ? folder : folder_of(&checkout);
        if (!is_listed(checkouts, &checkout))
            vec_push(arena, checkouts, checkout);
    }
    if (theirs)
        return;

    Diag problem;
    Place place = {config->path, data_line(entry)};
    if (listed.len == 0) {
        diag_set(arena, &problem, place, "a repository cannot be %s", data_kind_name(entry));
        diag_hint(arena, &problem, "List folders, as in `repositories: [../finance]`.");
    } else if (diag_failed(&why)) {
        diag_set(arena, &problem, place, "the repository '%.*s' cannot be read: %.*s",
                 STR_ARG(listed), STR_ARG(why.message));
        diag_hint(arena, &problem, "It needs a dbt_project.yml, or a downwind.yml with a dialect.");
    } else {
        diag_set(arena, &problem, place, "the repository '%.*s' is not there", STR_ARG(listed));
        diag_hint(arena, &problem, "Clone it to %.*s, or take it out of `repositories`.",
                  STR_ARG(folder));
    }
    vec_push(arena, missing, problem);
}

static Str last_parts(Str path, size_t count) {
    Str above = path;
    while (count-- > 0 && above.len > 1)
        above = path_dirname(above);
    return str_slice(path, above.len > 1 ? above.len + 1 : 1, path.len);
}

static bool is_distinct(const CheckoutVec *checkouts, size_t index, size_t parts) {
    Str name = last_parts(checkouts->items[index].named_after, parts);
    for (size_t i = 0; i < checkouts->len; i++)
        if (i != index && str_eq(last_parts(checkouts->items[i].named_after, parts), name))
            return false;
    return true;
}

CheckoutVec repositories_open(Workspace *workspace, FileTree *settings, Str directory,
                              DiagVec *missing) {
    Arena *arena = workspace->invocation->arena;
    CheckoutVec checkouts = {0};
    vec_push(arena, &checkouts, (Checkout){.workspace = workspace, .directory = directory});
    checkouts.items[0].named_after = folder_of(&checkouts.items[0]);
    Config config;
    Diag reported_by_loading;
    config_read(arena, settings, directory, &config, NULL, &reported_by_loading);
    const Data *entries = data_get(config.values, "repositories");
    if (data_is_scalar(entries))
        add_entry(workspace, &config, entries, &checkouts, missing);
    for (size_t i = 0; i < data_len(entries); i++)
        add_entry(workspace, &config, entries->items[i], &checkouts, missing);

    for (size_t i = 0; i < checkouts.len; i++) {
        size_t parts = 1;
        while (parts < MOST_NAME_PARTS && !is_distinct(&checkouts, i, parts))
            parts++;
        checkouts.items[i].name = last_parts(checkouts.items[i].named_after, parts);
    }
    return checkouts;
}

const Project *repositories_load(const Checkout *checkout, Diag *error) {
    Invocation *invocation = checkout->workspace->invocation;
    const Project *project = workspace_load(checkout->workspace, checkout->directory);
    if (project)
        return project;
    *error = invocation->error;
    if (error->place.path.len > 0 && checkout->root.len > 0)
        error->place.path = path_join(invocation->arena, checkout->root, error->place.path);
    return NULL;
}

const Project *repositories_join(const CheckoutVec *checkouts) {
    Workspace *ours = checkouts->items[0].workspace;
    Invocation *invocation = ours->invocation;
    JoinInputVec inputs = {0};
    for (size_t i = 0; i < checkouts->len; i++) {
        const Checkout *checkout = &checkouts->items[i];
        const Project *project = repositories_load(checkout, &invocation->error);
        if (!project)
            return NULL;
        vec_push(invocation->arena, &inputs, (JoinInput){checkout->name, checkout->root, project});
    }
    return join_projects(invocation->arena, invocation->pool, &inputs, &ours->warnings);
}

static void options_at(void *context, FileTree *files, Str directory, ProjectOptions *options) {
    const Checkout *checkout = context;
    workspace_options_at(checkout->workspace, checkout->directory, files, directory, options);
}

bool repositories_past(const CheckoutVec *checkouts, const Project *joined, const Member *member,
                       Past *past, Diag *error) {
    size_t index = 0;
    while (joined->members.items[index] != member)
        index++;
    Checkout *checkout = &checkouts->items[index];
    const Workspace *workspace = checkout->workspace;
    Arena *arena = workspace->invocation->arena;
    if (!workspace->repo || workspace->head.files == repo_disk(workspace->repo)) {
        diag_set(arena, error, (Place){0}, "'%.*s' is not in a git repository",
                 STR_ARG(folder_of(checkout)));
        return diag_hint(arena, error, "History comes from git, so run this in a clone.");
    }
    *past = (Past){workspace->repo, workspace->head,
                   member->loaded,  checkouts->items[0].workspace->invocation->threads,
                   options_at,      checkout};
    return true;
}

const Project *workspace_load_joined(Workspace *workspace, Str directory) {
    CheckoutVec checkouts =
        repositories_open(workspace, workspace->head.files, directory, &workspace->warnings);
    return checkouts.len > 1 ? repositories_join(&checkouts) : workspace_load(workspace, directory);
}
