/* diff_relations.h - the sections of a diff's report that say what changed in each relation. */
#pragma once

#include "report/diff/diff_report.h"

/* Whether it gives the same data and has nothing else to show, so that its name is enough. */
bool diff_relations_is_quiet(const RelationDiff *relation);
/* Adds a section for each relation that is not quiet, worst first. Relations that changed alike
 * share one, as do columns. */
void diff_relations_add(Document *document, const Diff *diff);
