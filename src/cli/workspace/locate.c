#include "cli/workspace/locate.h"

#include "base/file.h"
#include "base/path.h"
#include "cli/workspace/config.h"

enum { SEARCH_DEPTH = 6 };

static const char *const installed_folders[] = {
    "dbt_packages", "dbt_modules",   "dbt_internal_packages",
    "node_modules", "site-packages", "target",
};

static bool has_file(Arena *scratch, FileTree *files, Str folder, const char *name) {
    return file_tree_exists(files, path_join(scratch, folder, str_from(name)));
}

bool locate_is_marked(Arena *scratch, FileTree *files, Str folder) {
    return has_file(scratch, files, folder, DBT_PROJECT_FILE) ||
           has_file(scratch, files, folder, CONFIG_FILE);
}

static bool is_searched(Str name) {
    for (size_t i = 0; i < COUNTOF(installed_folders); i++)
        if (str_is(name, installed_folders[i]))
            return false;
    return !str_starts_with(name, STR("."));
}

static void search_below(Arena *out, FileTree *files, Str folder, const char *marker, size_t depth,
                         StrVec *found) {
    StrVec children = file_tree_list_folders(out, files, folder);
    for (size_t i = 0; i < children.len; i++) {
        Str child = children.items[i];
        if (!is_searched(path_basename(child)) || file_tree_is_link(files, child))
            continue;
        if (has_file(out, files, child, marker))
            vec_push(out, found, child);
        else if (depth < SEARCH_DEPTH)
            search_below(out, files, child, marker, depth + 1, found);
    }
}

/* A downwind.yml above dbt projects holds their settings, and makes no project of its own. */
static StrVec projects_at(Arena *out, FileTree *files, Str folder) {
    StrVec found = {0};
    if (!has_file(out, files, folder, DBT_PROJECT_FILE))
        search_below(out, files, folder, DBT_PROJECT_FILE, 1, &found);
    if (found.len == 0 && locate_is_marked(out, files, folder))
        vec_push(out, &found, folder);
    return found;
}

StrVec locate_projects(Arena *out, FileTree *files, Str start, bool may_climb) {
    Str nearest = start;
    while (may_climb && nearest.len > 0 && !locate_is_marked(out, files, nearest))
        nearest = path_dirname(nearest);

    bool is_inside_dbt = has_file(out, files, nearest, DBT_PROJECT_FILE);
    StrVec found = projects_at(out, files, is_inside_dbt ? nearest : start);
    if (found.len == 0 && locate_is_marked(out, files, nearest))
        found = projects_at(out, files, nearest);
    if (found.len == 0)
        search_below(out, files, start, CONFIG_FILE, 1, &found);
    return found;
}

Str locate_root_on_disk(Arena *out, Str start) {
    for (Str folder = start; folder.len > 1; folder = path_dirname(folder))
        if (file_exists(path_join(out, folder, STR(DBT_PROJECT_FILE))) ||
            file_exists(path_join(out, folder, STR(CONFIG_FILE))))
            return folder;
    return start;
}

Str locate_nearest(Arena *out, FileTree *files, Str directory, const char *name) {
    for (;; directory = path_dirname(directory)) {
        Str path = path_join(out, directory, str_from(name));
        if (file_tree_exists(files, path))
            return path;
        if (directory.len == 0)
            return (Str){0};
    }
}

Str locate_describe(Arena *out, FileTree *files, const StrVec *directories) {
    Str here = file_real_path(out, (Str){0});
    StrVec folders = {0};
    for (size_t i = 0; i < directories->len; i++) {
        Str folder = path_join(out, file_tree_root(files), directories->items[i]);
        vec_push(out, &folders, path_relative(out, here, folder));
    }
    return strvec_join(out, &folders, STR(", "));
}

Str locate_shorten(Arena *out, Str path) {
    Str here = file_real_path(out, (Str){0});
    return here.len > 0 && path_is_within(here, path) ? path_relative(out, here, path) : path;
}
