/* atlas_entry.h - fill in one entry of an atlas, without looking at any other. */
#pragma once

#include "graph/atlas.h"

/* A column that a reader takes a relation to have. */
typedef struct {
    Str key;
    bool is_guess;
} AskedColumn;

typedef VEC(AskedColumn) AskedColumnVec;

/* What an entry says of other relations, before they have positions and columns. */
typedef struct {
    TableVec tables, nullable, read_before, starred;
    ColumnRefVec references;
    Map asked; /* an AskedColumnVec for the key of each table */
} EntryReads;

/* Adds the columns of an open relation that `asked` has and the entry lacks. */
void atlas_entry_add_asked(Arena *out, AtlasEntry *entry, const AskedColumnVec *asked);
/* For an analysed relation. `asked` is what its readers ask of it. */
void atlas_entry_fill(AtlasEntry *entry, EntryReads *reads, const Project *project,
                      const Analysis *analysis, const AskedColumnVec *asked, Worker *worker);
/* NULL if it has no such column. */
AtlasColumn *atlas_entry_column(const AtlasEntry *entry, Str key);
