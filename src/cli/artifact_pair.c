#include "cli/artifact_pair.h"

#include "base/file.h"
#include "base/path.h"
#include "cli/artifact_files.h"
#include "cli/workspace/locate.h"

enum { BASE, HEAD, SIDES };

typedef struct {
    Str path;
    Artifacts artifacts;
    Diag error;
} Opening;

static void open_task(void *context, size_t index, Worker *worker) {
    Opening *side = (Opening *)context + index;
    artifacts_open(worker->keep, side->path, &side->artifacts, &side->error);
}

static bool find_given(Invocation *invocation, OptionId option, Str *path) {
    *path = invocation_value(invocation, option);
    if (file_is_folder(*path))
        *path = path_join(invocation->arena, *path, STR(ARTIFACTS_MANIFEST_FILE));
    if (file_exists(*path))
        return true;
    diag_set(invocation->arena, &invocation->error, (Place){*path}, "no such file");
    return diag_hint(invocation->arena, &invocation->error,
                     "Name a target folder of dbt, its manifest.json, or a stored baseline.");
}

static bool find_paths(Workspace *workspace, Opening sides[SIDES]) {
    Invocation *invocation = workspace->invocation;
    sides[BASE].path = artifact_files_baseline(workspace);
    if (invocation_has(invocation, OPTION_BASE_ARTIFACTS) &&
        !find_given(invocation, OPTION_BASE_ARTIFACTS, &sides[BASE].path))
        return false;
    if (invocation_has(invocation, OPTION_HEAD_ARTIFACTS))
        return find_given(invocation, OPTION_HEAD_ARTIFACTS, &sides[HEAD].path);
    sides[HEAD].path = artifact_files_manifest(workspace, artifact_files_project(workspace));
    return invocation_has(invocation, OPTION_COMPILE) ||
           artifact_files_exist(workspace, sides[HEAD].path);
}

static Str folder_above_target(Arena *out, Str manifest) {
    return path_dirname(path_dirname(file_real_path(out, manifest)));
}

static bool read_sources(Workspace *workspace, Opening sides[SIDES], bool head_is_read) {
    Invocation *invocation = workspace->invocation;
    Arena *arena = invocation->arena;
    Str directory = workspace->directories.items[0];
    Artifacts *base = &sides[BASE].artifacts, *head = &sides[HEAD].artifacts;
    bool is_given = invocation_has(invocation, OPTION_HEAD_ARTIFACTS);
    Str project = artifact_files_project(workspace);
    Str head_folder = is_given ? folder_above_target(arena, head->path) : project;
    if (!head_is_read && !(is_given && head->is_baseline) &&
        !artifacts_read_sources(arena, head, head_folder, directory) && !is_given)
        return diag_set(arena, &invocation->error, (Place){head->path},
                        "this manifest is not of the project here, or " DBT_PROJECT_FILE
                        " cannot be read");
    if (base->is_baseline)
        return true;
    /* A copy that is kept inside the project is bound to be older than its files. */
    Str base_folder = folder_above_target(arena, base->path);
    artifacts_read_sources(arena, base, base_folder, directory);
    if (str_eq(base_folder, head_folder) || str_eq(base_folder, project))
        base->stale.len = 0;
    return true;
}

static bool open_stored(Workspace *workspace, Opening sides[SIDES], ArtifactPair *pair) {
    Invocation *invocation = workspace->invocation;
    Arena *arena = invocation->arena;
    bool compiles = invocation_has(invocation, OPTION_COMPILE);
    if (!find_paths(workspace, sides))
        return false;
    pool_announce(invocation->pool, "Reading dbt's artifacts");
    pool_for(invocation->pool, compiles ? 1 : SIDES, open_task, sides);
    if (!file_exists(sides[BASE].path))
        diag_set(arena, &sides[BASE].error, (Place){sides[BASE].path}, "there is no baseline");
    if (invocation_has(invocation, OPTION_BASELINE) && diag_failed(&sides[BASE].error) &&
        sides[BASE].error.hint.len == 0)
        diag_hint(arena, &sides[BASE].error,
                  "On the revision to compare against, run `dbt compile` and `downwind snapshot`.");

    pair->base_revision = (Revision){REVISION_ARTIFACTS, sides[BASE].path,
                                     sides[BASE].artifacts.commit, workspace->base.files};
    if (!compiles)
        pair->head_revision =
            (Revision){REVISION_ARTIFACTS, sides[HEAD].path, .files = workspace->head.files};
    for (size_t i = 0; i < SIDES; i++)
        if (diag_failed(&sides[i].error))
            vec_push(arena, &pair->refusals, (Refusal){.why = sides[i].error});
    return pair->refusals.len > 0 ||
           ((!compiles ||
             artifact_files_compile(workspace, &workspace->head, &sides[HEAD].artifacts)) &&
            read_sources(workspace, sides, compiles));
}

/* The base is compiled with the packages that are installed, unless the command installs its own.
 */
static void refuse_other_packages(const Workspace *workspace, ArtifactPair *pair) {
    static const char *const names[] = {"package-lock.yml", "packages.yml", "dependencies.yml"};
    const Invocation *invocation = workspace->invocation;
    Arena *arena = invocation->arena;
    if (str_find(invocation_value(invocation, OPTION_COMPILE), STR(" deps")) != STR_NOT_FOUND)
        return;
    for (size_t i = 0; i < COUNTOF(names); i++) {
        Str path = path_join(arena, workspace->directories.items[0], str_from(names[i]));
        if (file_tree_same(workspace->base.files, workspace->head.files, path))
            continue;
        Refusal refusal = {0};
        diag_set(arena, &refusal.why, (Place){path},
                 "the packages changed, and both revisions were compiled with the installed ones");
        diag_hint(arena, &refusal.why, "Use --compile 'dbt deps && dbt compile'.");
        vec_push(arena, &pair->refusals, refusal);
        return;
    }
}

static bool compile_both(Workspace *workspace, Opening sides[SIDES], ArtifactPair *pair) {
    Invocation *invocation = workspace->invocation;
    Arena *arena = invocation->arena;
    Str marker = path_join(arena, workspace->directories.items[0], STR(DBT_PROJECT_FILE));
    if (!file_tree_exists(workspace->base.files, marker)) {
        diag_set(arena, &invocation->error, (Place){marker},
                 "the base has no dbt project here to compile");
        return diag_hint(arena, &invocation->error, "Compare without --compile.");
    }
    refuse_other_packages(workspace, pair);
    return artifact_files_compile(workspace, &workspace->base, &sides[BASE].artifacts) &&
           artifact_files_compile(workspace, &workspace->head, &sides[HEAD].artifacts);
}

static void add_refusals(Arena *arena, ArtifactPair *pair, Str opening, RefusalVec refusals) {
    for (size_t i = 0; i < refusals.len; i++) {
        Refusal refusal = refusals.items[i];
        refusal.why.message = str_concat(arena, opening, refusal.why.message);
        vec_push(arena, &pair->refusals, refusal);
    }
}

static void refuse_gaps(Arena *arena, const Opening sides[SIDES], ArtifactPair *pair) {
    for (size_t side = SIDES; side-- > 0;) {
        const Artifacts *artifacts = &sides[side].artifacts;
        Str opening = side == BASE ? STR("at the base, ") : (Str){0};
        add_refusals(arena, pair, opening, artifacts->stale);
        add_refusals(arena, pair, opening,
                     artifacts_uncompiled(arena, artifacts, pair->head->directory));
    }
    add_refusals(arena, pair, (Str){0}, artifacts_unseen_vars(arena, pair->head));
    add_refusals(arena, pair, (Str){0},
                 artifacts_changed_while_disabled(arena, pair->base, pair->head));
}

static void warn_of_unused_options(Workspace *workspace) {
    Invocation *invocation = workspace->invocation;
    if (!invocation_has(invocation, OPTION_TARGET) && !invocation_has(invocation, OPTION_VARS))
        return;
    Diag warning;
    diag_set(invocation->arena, &warning, (Place){0},
             "--target and --vars do not apply to compiled SQL");
    diag_hint(invocation->arena, &warning, "Give them to dbt.");
    workspace_warn(workspace, &warning);
}

/* Without git, the files are those of the resources, and a rename is one that keeps the text. */
static void find_changed_files(Arena *arena, ArtifactPair *pair) {
    const Project *const projects[SIDES] = {pair->base, pair->head};
    Map paths = {0}, removed = {0};
    for (size_t side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < projects[side]->resources.len; i++) {
            const Resource *own = projects[side]->resources.items[i];
            const Resource *twin = project_find(projects[!side], own->id);
            if (!twin || !hash_eq(own->written, twin->written))
                map_add(arena, &paths, own->place.path);
            if (twin || own->kind != RESOURCE_MODEL)
                continue;
            MapEntry *entry = map_entry(arena, &removed, hash_as_key(arena, own->written));
            const Resource *was = entry->value;
            if (side == HEAD && was)
                vec_push(arena, &pair->renames, (FileRename){was->place.path, own->place.path});
            entry->value = side == BASE ? (void *)own : NULL;
        }
    }
    pair->files_changed = paths.entries.len - pair->renames.len;
}

static bool load_projects(Workspace *workspace, const Opening sides[SIDES], ArtifactPair *pair) {
    Invocation *invocation = workspace->invocation;
    const Artifacts *base = &sides[BASE].artifacts, *head = &sides[HEAD].artifacts;
    ProjectOptions *options = NEW(invocation->arena, ProjectOptions);
    if (!workspace_options(workspace, workspace->directories.items[0], options))
        return false;
    ReaderInput input = {invocation->arena, invocation->pool, workspace->head.files, options};
    pair->head = input.similar = artifacts_load(&input, head, base, &invocation->error);
    input.files = workspace->base.files;
    pair->base = pair->head ? artifacts_load(&input, base, head, &invocation->error) : NULL;
    if (!pair->base)
        return false;
    for (size_t i = 0; i < pair->base->warnings.len; i++)
        workspace_warn(workspace, &pair->base->warnings.items[i]);
    return true;
}

bool artifact_pair_load(Workspace *workspace, ArtifactPair *pair) {
    Invocation *invocation = workspace->invocation;
    *pair = (ArtifactPair){.base_revision = workspace->base, .head_revision = workspace->head};
    Opening *sides = NEW_ARRAY(invocation->arena, Opening, SIDES);
    if (!workspace_has_one_project(workspace, "a comparison of dbt's artifacts") ||
        !(workspace_has_stored_base(invocation) ? open_stored(workspace, sides, pair)
                                                : compile_both(workspace, sides, pair)))
        return false;
    for (size_t i = 0; i < SIDES; i++) {
        if (!diag_failed(&sides[i].error))
            continue;
        /* An empty selection would read as "nothing to build". */
        if (invocation->format == FORMAT_SELECTOR)
            invocation->error = sides[i].error;
        return invocation->format != FORMAT_SELECTOR;
    }
    if (!load_projects(workspace, sides, pair))
        return false;
    refuse_gaps(invocation->arena, sides, pair);
    warn_of_unused_options(workspace);
    find_changed_files(invocation->arena, pair);
    return true;
}
