/* column_diff.h - the list of a relation's changed columns, which has each key once. */
#pragma once

#include "change/diff.h"

/* Adds the differences between two schemas that `columns` does not have yet. */
void column_diff_add_schemas(Arena *out, const Schema *base, const Schema *head,
                             ColumnDiffVec *columns);
/* Adds the changes for whose keys `columns` has none. */
void column_diff_add(Arena *out, ColumnDiffVec *columns, const ColumnChangeVec *changes,
                     Str variant);
