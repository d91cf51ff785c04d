/* variables.h - which row variables a row source introduces, and who mentions them. */
#pragma once

#include "plan/node.h"

typedef struct {
    NodeVec rows; /* in order of discovery */
    NodeMap members;
    uint64_t bits; /* see Node.row_bits */
} Variables;

void variables_add(Plan *plan, Variables *variables, const Node *row);

static inline bool variables_have(const Variables *variables, const Node *row) {
    return nodemap_get(&variables->members, row) != NULL;
}

/* The row sources directly below one. Those inside its expressions, and the shared body of a
 * REL_INSTANCE, are not among them. */
NodeVec rows_inputs(Plan *plan, const Node *rows);
/* The variables of the tuples that a row source yields. */
Variables variables_of(Plan *plan, const Node *rows);
bool variables_mentioned(Plan *plan, const Variables *variables, const Node *node);

/* Renames variables throughout nodes. Sites keep their identity. */
typedef struct {
    Plan *plan;
    uint64_t bits;
    NodeMap done;
} Renaming;

void renaming_add(Renaming *renaming, const Node *from, const Node *to);
/* Gives each of the variables a new identity. */
Renaming renaming_fresh(Plan *plan, const Variables *variables);
const Node *renaming_apply(Renaming *renaming, const Node *node);
