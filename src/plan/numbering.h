/* numbering.h - number the readings of each table by what the query does with them.
 *
 * Two readings are told apart by the places where they are used, then by the readings used beside
 * them, and so on until nothing changes. Aliases and the order of writing play no part.
 *
 * Invariant: no two variables of one table get the same number. Soundness needs nothing more: a
 * numbering that misses a likeness, as when the budget runs out, only fails to prove it. */
#pragma once

#include "plan/variables.h"

/* Where to look for uses of the variables. `role` tells one root from another. */
typedef struct {
    const Node *node;
    Hash role;
} Root;

typedef VEC(Root) RootVec;

/* Names for variables and sites. Under it, nodes hash alike if they differ only in those. A
 * variable without a label hashes as its table, and a site as any site. */
typedef struct Labelling {
    Plan *plan;
    NodeMap labels; /* to Hash */
    NodeMap hashes; /* to Hash; remembered, so add all labels first */
    /* If set, these labels add to those, and are all for variables within `own_bits`. */
    struct Labelling *outer;
    uint64_t own_bits;
} Labelling;

void labelling_set(Labelling *labelling, const Node *variable, Hash label);
Hash labelling_hash(Labelling *labelling, const Node *node);

/* Returns a number from 0 for each of `variables`, counted for each table. A later stage only
 * breaks the ties that earlier stages leave. `others` names whatever else the roots mention. */
uint32_t *number_variables(Labelling *others, const Variables *variables, const RootVec *stages,
                           size_t stage_count);
