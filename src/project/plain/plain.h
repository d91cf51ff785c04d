/* plain.h - a folder of .sql files as a project. See docs/plain-sql.md.
 *
 * Invariant: every statement is in a relation's variants, columns or config, or in its file's
 * script, so no edit to one goes unseen. */
#pragma once

#include "project/reader.h"

const Project *plain_load(const ReaderInput *input, Diag *error);
const Rendering *plain_render(const Project *project, const Resource *resource,
                              const Warehouse *warehouse, Worker *worker);
