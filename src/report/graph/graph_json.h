/* graph_json.h - a project's graph as graph.json; docs/graph.md describes the format.
 *
 * Invariant: the same project gives the same bytes, and both ends of every edge are nodes. */
#pragma once

#include "report/graph/project_report.h"

typedef struct {
    size_t nodes, columns, edges;
} GraphCounts;

/* Formats on the inquiry's pool, straight into the file, since the text can outweigh the graph. */
bool graph_json_write(const BuiltProject *built, Str path, GraphCounts *counts, Diag *error);
