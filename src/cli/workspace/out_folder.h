/* out_folder.h - where the files that commands write go, and whether they may be written there. */
#pragma once

#include "cli/workspace/workspace.h"

#define OUT_FOLDER "downwind-out"
#define GRAPH_FILE "graph.json"
#define PAGE_FILE "graph.html"
#define PAGE_DATA_FILE "explain.json"

/* Of a file of the project in `directory`, from the current folder. */
Str out_folder_path(const Workspace *workspace, Str directory, Str name);
/* False if a later release wrote the file at `path`, or if a symbolic link in the project leads it
 * out of the repository. `why` then says so. */
bool out_folder_file_is_ours(const Workspace *workspace, Str path, int known_version, Diag *why);
/* The same for a project's whole folder, going by its graph.json. */
bool out_folder_is_ours(const Workspace *workspace, Str directory, Diag *why);
