/* comparer.h - the state of one comparison. This header is private to compare/.
 *
 * Each side is read through a subquery that names its columns c0, c1 and so on, by their positions
 * in DataDiff.columns, and gives both sides' values one type that has an exact equality. What
 * differs is written to a work table in one pass, and counts and examples are read from there. */
#pragma once

#include "base/buf.h"
#include "base/positions.h"
#include "review/compare/compare.h"
#include "review/compare/spelling.h"

typedef enum { OF_BRANCH, OF_TARGET } Which;

typedef struct {
    Arena *out;
    Connection *connection;
    const Dialect *dialect;
    const Spelling *spelling;
    DataDiff *diff;
    Diag *error;
    Str work;             /* quoted */
    Str filters[2];       /* by Which; may be empty */
    PositionVec compared; /* the columns whose values are compared */
    int64_t rows[2];      /* that pass the filters */
} Comparer;

/* The subquery for one side, with these columns and `here`, which is never NULL. */
Str comparer_side(const Comparer *comparer, Which which, const PositionVec *columns);
/* `template` for each column, joined by `separator`. $1 is the column's position. */
Str comparer_each(const Comparer *comparer, const PositionVec *columns, const char *template,
                  const char *separator);
/* A value as an example shows it. */
Str comparer_text(const Comparer *comparer, Str value);
/* The same for a column of a side or of the work table. `prefix` is "e." or the like. */
Str comparer_column_text(const Comparer *comparer, const char *prefix, uint32_t position);
/* A select list of those. */
Str comparer_texts(const Comparer *comparer, const char *prefix, const PositionVec *columns);
/* Whether a column's values are compared as numbers. */
bool comparer_is_numeric(const ComparedColumn *column);

/* Runs a query that gives one row of counts, where NULL means 0. */
bool comparer_count(Comparer *comparer, Str sql, int64_t *counts, size_t count);
bool comparer_fill_work(Comparer *comparer, Str query);
/* The values of `row` from `first` up to `end`, cut to their greatest length. */
StrVec comparer_values(const Comparer *comparer, const StrVec *row, size_t first, size_t end);
/* The first few of the rows of `source` that meet `condition`, in the order of `columns`. */
bool comparer_examples(Comparer *comparer, Str source, const char *condition,
                       const PositionVec *columns, ExampleVec *examples);

/* Whether both sides have as many rows that the other has too. */
bool comparer_adds_up(const Comparer *comparer);

/* keyed.c: fills in the key's faults. If it is unique, compares by it and sets METHOD_KEYED. */
bool compare_keyed(Comparer *comparer, const PositionVec *key, KeyCheck *check);
/* multiset.c */
bool compare_multiset(Comparer *comparer);
