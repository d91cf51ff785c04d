/* artifact_files.h - where a project's artifacts and its baseline are, and reading them.
 *
 * Invariant: the command of --compile comes from the flag or the environment, never from a file. */
#pragma once

#include "cli/workspace/workspace.h"
#include "project/artifacts/artifacts.h"

/* Paths are absolute, unless they lie below the current folder. */
Str artifact_files_project(const Workspace *workspace);
Str artifact_files_baseline(const Workspace *workspace);
/* The manifest of the project in `folder`. */
Str artifact_files_manifest(const Workspace *workspace, Str folder);
/* False, with the invocation's error set, if there is no such file. */
bool artifact_files_exist(const Workspace *workspace, Str manifest);

/* Runs the command of --compile on a revision, and reads what it wrote. The working tree is
 * compiled in place, and a commit in a temporary copy. Errors go to the invocation. */
bool artifact_files_compile(Workspace *workspace, const Revision *revision, Artifacts *artifacts);
