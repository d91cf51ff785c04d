/* plain.h - a folder of .sql files as a project. See docs/plain-sql.md.
 *
 * Invariant: every statement is in a relation's variants, columns or config, or in its file's
 * script, so no edit to one goes unseen. */
#pragma once

#include "project/reader.h"

const Project *plain_load(const ReaderInput *input, Diag *error);
/* The relation of which the table outside the project is an earlier state, or NULL. */
const Resource *plain_find_later_state(Arena *scratch, const Project *project, Str table_key);
const Rendering *plain_render(const Project *project, const Resource *resource,
                              const Warehouse *warehouse, Worker *worker);
