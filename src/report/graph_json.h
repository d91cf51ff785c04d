/* graph_json.h - an atlas as graph.json. docs/graph.md describes the format.
 *
 * Invariant: the same project gives the same bytes. */
#pragma once

#include "graph/atlas.h"

typedef struct {
    Str text;
    size_t nodes, columns, edges;
} GraphJson;

/* Formats on the pool. The text is in `out`. */
GraphJson graph_json_write(Arena *out, Pool *pool, const Atlas *atlas, const DiagVec *warnings,
                           const RefusalVec *refusals);
