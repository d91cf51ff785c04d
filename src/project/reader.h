/* reader.h - what the readers of each kind of project have in common.
 *
 * A reader fills in a Project and makes its resources in any fixed order, with their `parents`.
 * reader_finish then orders and indexes them. */
#pragma once

#include "project/project.h"
#include "repo/file_tree.h"

/* The arguments of project_load. `similar` is NULL or of the reader's own kind. */
typedef struct {
    Arena *arena;
    Pool *pool;
    FileTree *files;
    const ProjectOptions *options;
    const Project *similar;
    const struct Workflows *workflows; /* may be NULL */
} ReaderInput;

/* Resources that may still change. */
typedef VEC(Resource *) DraftVec;

/* Sets `project->resources` to the drafts, parents first and otherwise in the given order, with
 * each `index`, `by_id` and `by_table_key`. Every parent must be among the drafts. The first
 * drafts may be in `by_id` already.
 *
 * Those that read the graph come as late as they can. It removes repeated parents and a resource
 * from its own parents. In a cycle, each member gets a problem and one edge is cut. Of two
 * resources with one table key, the first is found. */
void reader_finish(Arena *arena, Project *project, const DraftVec *drafts);
