/* reads.h - the upstream columns that a joined project's own member reads.
 *
 * A table is upstream if the project does not build it. Tests do not count as readers.
 * Invariant: a reader that is not understood may read every column of its parents. */
#pragma once

#include "change/lock/pinning.h"

typedef struct {
    PinGroupVec groups; /* sorted, with sorted keys and no pins */
    /* Tables whose readers may miss a column that is gone: a name does not resolve, or a star
     * passes on all that is left. */
    Map doubtful;
    RefusalVec refusals; /* of those readers, and of the ones that are not understood */
    Map swept;           /* by a group's `table`, to a set of keys; see sweep.h */
} Reads;

/* With names, only what those columns, relations, exposures and terms read or are. */
bool reads_find(const Pinner *pinner, const StrVec *names, Reads *reads, Diag *error);

/* Sets the relation of a group from its `table`. */
void reads_resolve(Arena *out, const Project *project, PinGroup *group);

/* For capture.c, readers.c and sweep.c. */

/* Neither can be a column's key. */
#define ALL_COLUMNS "\n*"
#define ONLY_ROWS "\n"

/* False for NULL. */
bool reads_is_built_here(const Project *project, const Resource *relation);
bool reads_is_reader(const Project *project, const Resource *resource);
/* Whether its lineage leaves out reads, and not only names that do not resolve. */
bool reads_freely(const Analysis *analysis);
