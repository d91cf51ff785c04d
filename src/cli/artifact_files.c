#include "cli/artifact_files.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "base/yaml.h"
#include "cli/workspace/locate.h"
#include "cli/workspace/out_folder.h"
#include "repo/checkout.h"
#include "review/warehouse/interrupt.h"

enum { LINES_QUOTED = 6, OPENING_BYTES = 1024 };

Str artifact_files_project(const Workspace *workspace) {
    return path_join(workspace->invocation->arena, file_tree_root(workspace->head.files),
                     workspace->directories.items[0]);
}

Str artifact_files_baseline(const Workspace *workspace) {
    Arena *arena = workspace->invocation->arena;
    return locate_shorten(arena, path_join(arena, artifact_files_project(workspace),
                                           STR(OUT_FOLDER "/baseline.json")));
}

static Str project_setting(Arena *out, Str folder, const char *key, Str fallback) {
    Str path = path_join(out, folder, STR(DBT_PROJECT_FILE));
    Str text;
    Diag ignored = {0};
    if (!file_read(out, path, &text, &ignored))
        return fallback;
    Str value = data_text(data_get(yaml_read(out, path, text_decode(out, text), &ignored), key));
    return value.len > 0 && str_find_char(value, '{') == STR_NOT_FOUND ? value : fallback;
}

Str artifact_files_manifest(const Workspace *workspace, Str folder) {
    Arena *arena = workspace->invocation->arena;
    Str target = invocation_value(workspace->invocation, OPTION_TARGET_DIR);
    if (target.len == 0)
        target = str_from(getenv("DBT_TARGET_PATH"));
    if (target.len == 0)
        target = project_setting(arena, folder, "target-path", STR("target"));
    return locate_shorten(
        arena, path_join(arena, path_join(arena, folder, target), STR(ARTIFACTS_MANIFEST_FILE)));
}

bool artifact_files_exist(const Workspace *workspace, Str manifest) {
    Invocation *invocation = workspace->invocation;
    if (file_exists(manifest))
        return true;
    diag_set(invocation->arena, &invocation->error, (Place){manifest}, "there is no manifest");
    return diag_hint(invocation->arena, &invocation->error,
                     "`dbt compile` writes it. If dbt has another target folder, name that with "
                     "--target-dir.");
}

/* ---- Compiling ---- */

/* dbt needs these, and they are not in git. */
static bool bring_untracked(Workspace *workspace, Str checkout) {
    Arena *arena = workspace->invocation->arena;
    Str root = file_tree_root(workspace->head.files), directory = workspace->directories.items[0];
    const Str names[] = {project_setting(arena, artifact_files_project(workspace),
                                         "packages-install-path", STR("dbt_packages")),
                         STR("profiles.yml"), STR(".env")};
    for (size_t i = 0; i < COUNTOF(names); i++)
        if (!checkout_bring(arena, root, checkout, path_join(arena, directory, names[i]),
                            &workspace->invocation->error))
            return false;
    return true;
}

static Str without_colour(Arena *out, Str line) {
    Buf plain = {out};
    while (line.len > 0) {
        buf_add(&plain, str_take_until(&line, '\x1b'));
        str_take_until(&line, 'm');
    }
    return buf_str(&plain);
}

/* Those from the first that speaks of an error, or else the last. */
static Str telling_lines(Arena *out, const ProcessResult *result) {
    StrVec lines = {0};
    Str rest = str_format(out, "%.*s\n%.*s", STR_ARG(result->output), STR_ARG(result->errors));
    while (rest.len > 0) {
        Str line = str_trim(without_colour(out, str_take_until(&rest, '\n')));
        if (line.len > 0)
            vec_push(out, &lines, line);
    }
    size_t first = 0;
    while (first + LINES_QUOTED < lines.len &&
           str_find(str_lower(out, lines.items[first]), STR("error")) == STR_NOT_FOUND)
        first++;
    StrVec quoted = {0};
    for (size_t i = first; i < lines.len && quoted.len < LINES_QUOTED; i++)
        vec_push(out, &quoted, lines.items[i]);
    return strvec_join(out, &quoted, STR(" / "));
}

static bool run_command(Invocation *invocation, Str folder, const char *side) {
    /* These would send dbt, or git below it, to one folder for both revisions. */
    static const char *const unset[] = {"DBT_PROJECT_DIR", "DBT_ENGINE_PROJECT_DIR", "GIT_DIR",
                                        "GIT_WORK_TREE",   "GIT_INDEX_FILE",         NULL};
    Arena *arena = invocation->arena;
    const char *command = str_to_c(arena, invocation_value(invocation, OPTION_COMPILE));
    const char *const arguments[] = {
        "sh", "-c", "cd \"$1\" && exec sh -c \"$2\"", "sh", str_to_c(arena, folder), command, NULL};
    progress_begin(pool_progress(invocation->pool), "Compiling with dbt", 0);
    Process *process = process_start(arena, arguments, unset, &invocation->error);
    if (!process)
        return false;
    ProcessResult result = process_finish(process);
    if (result.status == 0)
        return true;
    Str lines = telling_lines(arena, &result);
    diag_set(arena, &invocation->error, (Place){0}, "the compile command exited with %d on %s",
             result.status, side);
    return lines.len > 0 && diag_hint(arena, &invocation->error, "It said: %.*s", STR_ARG(lines));
}

static bool compile_in(Workspace *workspace, Str folder, const char *side, Artifacts *artifacts) {
    Invocation *invocation = workspace->invocation;
    Arena *arena = invocation->arena;
    Str manifest = artifact_files_manifest(workspace, folder);
    /* A manifest opens with the id and the time of its run. */
    Str earlier = file_read_start(arena, manifest, OPENING_BYTES);
    if (!run_command(invocation, folder, side))
        return false;
    if (str_eq(earlier, file_read_start(arena, manifest, OPENING_BYTES))) {
        diag_set(arena, &invocation->error, (Place){0},
                 "the compile command wrote no new manifest for %s", side);
        return diag_hint(arena, &invocation->error,
                         "It must compile the project in its current folder. If it writes to "
                         "another target folder, name that with --target-dir.");
    }
    if (!artifacts_open(arena, manifest, artifacts, &invocation->error))
        return false;
    return artifacts_read_sources(arena, artifacts, folder, workspace->directories.items[0]) ||
           diag_set(arena, &invocation->error, (Place){0},
                    "the compile command compiled another project than that of %s", side);
}

bool artifact_files_compile(Workspace *workspace, const Revision *revision, Artifacts *artifacts) {
    Invocation *invocation = workspace->invocation;
    Arena *arena = invocation->arena;
    const char *side = revision == &workspace->base ? "the base" : "the head";
    if (revision->kind == REVISION_WORKING_TREE)
        return compile_in(workspace, artifact_files_project(workspace), side, artifacts);

    /* A signal waits for the command to end, so that the copy is removed. */
    Arena *lifetime = arena_new();
    interrupt_watch(lifetime);
    Diag error = {0};
    Str copy =
        checkout_make(lifetime, file_tree_root(workspace->head.files), revision->commit, &error);
    if (copy.len == 0)
        invocation->error = diag_copy(arena, &error);
    copy = str_copy(arena, copy);
    bool is_compiled =
        copy.len > 0 && bring_untracked(workspace, copy) &&
        compile_in(workspace, path_join(arena, copy, workspace->directories.items[0]), side,
                   artifacts);
    if (interrupt_signal())
        is_compiled = diag_set(arena, &invocation->error, (Place){0}, "the run was interrupted");
    arena_free(lifetime);
    artifacts->path = revision->name;
    artifacts->commit = revision->commit;
    return is_compiled;
}
