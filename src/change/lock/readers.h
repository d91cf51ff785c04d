/* readers.h - which of a joined project's own columns depend on an upstream one. */
#pragma once

#include "change/lock/reads.h"

typedef struct Readers Readers;

/* After reads_find. */
const Readers *readers_index(Arena *out, Graph *graph);
/* The project's own columns that depend on this one, nearest first: "report.doubled". A relation
 * stands for all its columns, where its rows depend on it. */
StrVec readers_of(Arena *out, const Readers *readers, Str table_key, Str column);
