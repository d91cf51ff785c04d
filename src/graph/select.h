/* select.h - dbt's node selection syntax.
 *
 *     selector := intersection {" " intersection}
 *     intersection := term {"," term}
 *     term := ["@" | [number] "+"] [method ":"] value ["+" [number]] */
#pragma once

#include "graph/graph.h"

/* The resources that the selectors pick, parents first. A term that matches nothing is an error,
 * with the nearest names. */
bool graph_select(Arena *out, const Graph *graph, const StrVec *selectors, ResourceVec *selected,
                  Diag *error);
/* Whether one term, such as "state:modified+", has a method that we can answer. */
bool graph_knows_method(Str term);
