/* delta.h - how a difference in data passes from a relation to its readers. */
#pragma once

#include "change/pair.h"

/* What reached a relation first, as the reason to rebuild it. */
typedef struct {
    const Pair *input; /* NULL if nothing did */
    Str column;        /* empty for its rows, or for columns without a name */
} Arrival;

bool delta_is_empty(const Delta *delta);
/* Whether `a` is less than `b`: some columns against all, or fewer of them. */
bool delta_is_smaller(const Delta *a, const Delta *b);
/* Whether the column may differ. An empty key stands for all that `schema` does not list. */
bool delta_covers(const Delta *delta, const Schema *schema, Str key);
/* An empty key stands for the rest. */
void delta_add(Arena *out, Delta *delta, Str key);

/* Adds to `delta` what reaches the reader through its lineage. */
Arrival delta_receive(Arena *out, const Revisions *revisions, const Pair *reader,
                      const Analysis *analysis, Delta *delta);
/* Widens `delta` to the rows, where the relation's columns do not stand alone. */
void delta_spread(const Resource *resource, const Analysis *analysis, Delta *delta);
