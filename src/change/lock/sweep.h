/* sweep.h - the upstream columns that decide a reader's rows, or its other columns, although no SQL
 * on the way names them, as under `select distinct *`.
 *
 * Were their table to gain a column, that would count too, and so change the reader while every
 * column that it read before is as it was. */
#pragma once

#include "graph/graph.h"

typedef struct {
    Arena *arena;
    Graph *graph;  /* of a joined project */
    Map *followed; /* by the index of each of its own relations: keys */
    Map found;     /* by a table's key, to a set of its columns' keys */
} Sweeper;

Sweeper sweep_begin(Arena *arena, Graph *graph);
/* Finds the column itself if it is upstream, and else those that stars pass on as it. */
void sweep_origins(Sweeper *sweeper, ColumnRef column);
/* The reader and all above it must have been analysed. */
void sweep_rows(Sweeper *sweeper, const Resource *reader);
/* `index` is a position in the reader's schema. */
void sweep_column(Sweeper *sweeper, const Resource *reader, size_t index);
