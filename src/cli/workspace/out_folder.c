#include "cli/workspace/out_folder.h"

#include "base/file.h"
#include "base/path.h"
#include "cli/workspace/locate.h"
#include "report/common.h"

enum { OPENING_BYTES = 64 };

Str out_folder_path(const Workspace *workspace, Str directory, Str name) {
    const Invocation *invocation = workspace->invocation;
    Arena *arena = invocation->arena;
    Str given = invocation_value(invocation, OPTION_OUT_DIR);
    Str project = path_join(arena, file_tree_root(workspace->head.files), directory);
    Str folder = path_join(arena, project, given.len > 0 ? given : STR(OUT_FOLDER));
    return locate_shorten(arena, path_join(arena, folder, name));
}

/* 0 for a file that is missing or has none. */
static int64_t format_version_of(Arena *arena, Str path) {
    /* The file is large, and unless another tool has rewritten it the version comes first. */
    Diag ignored = {0};
    Str opening = file_read_start(arena, path, OPENING_BYTES);
    if (opening.len == 0)
        return 0;
    Str first_member = str_concat(arena, str_take_until(&opening, ','), STR("}"));
    const Data *version =
        data_get(json_read(arena, path, first_member, &ignored), "format_version");
    Str whole;
    if (!version && file_read(arena, path, &whole, &ignored))
        version = data_get(json_read(arena, path, whole, &ignored), "format_version");
    return data_is(version, DATA_INT) ? version->integer : 0;
}

static bool links_out(const Workspace *workspace, Str path) {
    Str root = file_tree_root(workspace->head.files);
    if (!path_is_within(root, path))
        return false; /* asked for by name */
    Str real = {0};
    for (; real.len == 0 && path.len > root.len; path = path_dirname(path))
        real = file_real_path(workspace->invocation->arena, path);
    return real.len > 0 && !path_is_within(root, real);
}

bool out_folder_file_is_ours(const Workspace *workspace, Str path, int known_version, Diag *why) {
    Arena *arena = workspace->invocation->arena;
    Place place = {path};
    if (links_out(workspace, path_join(arena, file_real_path(arena, (Str){0}), path))) {
        diag_set(arena, why, place, "a symbolic link leads this file out of the repository");
        return diag_hint(arena, why, "Remove the link, or name the real folder with --out-dir.");
    }
    int64_t version = format_version_of(arena, place.path);
    if (version <= known_version)
        return true;
    diag_set(arena, why, place,
             "a newer downwind wrote this file in format %lld; upgrade, as this one knows only "
             "format %d",
             (long long)version, known_version);
    return diag_hint(arena, why, "To go on without upgrading, remove the file.");
}

bool out_folder_is_ours(const Workspace *workspace, Str directory, Diag *why) {
    return out_folder_file_is_ours(workspace,
                                   out_folder_path(workspace, directory, STR(GRAPH_FILE)),
                                   REPORT_FORMAT_VERSION, why);
}
