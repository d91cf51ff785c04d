/* pinning.h - make the pins of columns as they are now, and find out whether older ones hold.
 *
 * Invariant: the pins of one table are made together and verified together, under one proof, so
 * that they vouch for those columns side by side and not only for each alone. */
#pragma once

#include "change/lock/lockfile.h"
#include "graph/glossary.h"

/* One revision of a project, joined or not. All that is made lives in `arena` and `pool`. */
typedef struct {
    Arena *arena;
    Pool *pool;
    Graph *graph;
    Meanings *meanings;
    const Glossary *glossary; /* NULL to pin no terms */
} Pinner;

Pinner pinner_new(Arena *arena, Pool *pool, Graph *graph);

/* Some columns of one table, and a pin for each. */
typedef struct {
    Str table; /* see Pin */
    ColumnSet columns;
    PinVec pins;
    bool lists_columns; /* as the type of its MEANING_REST pin; see pin_lists_columns */
    /* Set by verifying or comparing. */
    bool *holds;
    const Schema *schema;
} PinGroup;

typedef VEC(PinGroup) PinGroupVec;

/* Sets each group's pins. */
void pinning_make(const Pinner *pinner, PinGroupVec *groups);
/* The same without fingerprints, to show them. */
void pinning_make_words(const Pinner *pinner, PinGroupVec *groups);
/* Whether each pin's column is still there, with the same data. Types and terms play no part. */
void pinning_verify(const Pinner *pinner, PinGroupVec *groups);
/* The same question of two revisions, for columns that are paired by position and need no pins.
 * Sets the schemas of both, and `holds` in `after`. */
void pinning_compare(const Pinner *older, PinGroupVec *before, const Pinner *newer,
                     PinGroupVec *after);

/* Why the nearest model above each group that is not understood is not, each said once. */
RefusalVec pinning_refusals(const Pinner *pinner, const PinGroupVec *groups);

void pinning_add_pin(Arena *out, PinGroup *group, const Pin *pin);
/* Sorted pins by table. The groups' relations are left to the caller. */
PinGroupVec pinning_group(Arena *out, const PinVec *pins);
/* Whether a relation with these columns may have the pinned one. */
bool pinning_has_column(const Schema *schema, Str column);
/* Sets the pin's type and terms, which take no proof. */
void pinning_add_labels(const Pinner *pinner, const PinGroup *group, Pin *pin);
