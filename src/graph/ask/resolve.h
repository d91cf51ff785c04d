/* resolve.h - the node that a person means by a name.
 *
 * Invariant: a name that could mean several things of one rank is an error that lists them. */
#pragma once

#include "graph/ask/subject.h"
#include "graph/atlas.h"

/* Takes what graph/naming.h does, which comes first but for a task's bare query. Then the name or
 * id of a test, an exposure, a DAG, a task or a term, and last the bare name of a column. The error
 * has the nearest names. */
bool resolve_subject(Inquiry *inquiry, Str name, Subject *subject, DiagVec *warnings, Diag *error);

/* Adds the relation to a scope, with the readers that tell the columns of an open one. */
void resolve_add_relation(Inquiry *inquiry, AtlasScope *scope, const Subject *relation);
