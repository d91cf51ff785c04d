/* locate.h - find the projects that a command is about, and the files beside them. */
#pragma once

#include "repo/file_tree.h"

#define DBT_PROJECT_FILE "dbt_project.yml"
#define PROJECT_EXTENSIONS ".sql .yml .yaml .csv .py .md .jinja .jinja2 .j2"

/* Whether the folder has a dbt_project.yml or a downwind.yml. */
bool locate_is_marked(Arena *scratch, FileTree *files, Str folder);

/* The folders of the projects, sorted: `start`, or if `may_climb` the nearest project above it, or
 * else the dbt projects below it. Packages and projects inside projects are left out. */
StrVec locate_projects(Arena *out, FileTree *files, Str start, bool may_climb);

/* Outside git, the nearest folder at or above `start` that is marked, or else `start`. Both are
 * absolute paths on disk. */
Str locate_root_on_disk(Arena *out, Str start);

/* The file of this name in `directory`, or else the nearest above it. Empty if there is none. */
Str locate_nearest(Arena *out, FileTree *files, Str directory, const char *name);

/* Folders of `files` as one would give them to -C, with commas between. */
Str locate_describe(Arena *out, FileTree *files, const StrVec *directories);
/* An absolute path as it is best shown: from the current folder, if it lies below that. */
Str locate_shorten(Arena *out, Str path);
