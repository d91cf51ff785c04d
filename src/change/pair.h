/* pair.h - the state of one comparison: each resource beside its other revision.
 *
 * Invariant: a pair's verdict is written by the one thread that decides it, and rests only on the
 * verdicts of earlier pairs. What it reads of a later pair is settled in a further round.
 * This header is private to change/. */
#pragma once

#include "change/diff.h"

typedef enum { SIDE_BASE, SIDE_HEAD, SIDE_COUNT } Side;

static inline Side pair_other_side(Side side) {
    return side == SIDE_BASE ? SIDE_HEAD : SIDE_BASE;
}

typedef struct Pair Pair;
typedef VEC(Pair *) PairVec;
typedef VEC(Broken) BrokenVec;

/* What may differ in a relation's data between full builds of the two revisions. */
typedef struct {
    bool rows;    /* its rows, and so all of it */
    bool rest;    /* columns that its schema does not list */
    Map keys;     /* columns that were changed, added or removed */
    bool unknown; /* only because something was not understood */
} Delta;

typedef struct {
    Delta delta;
    bool own_change; /* not all of the delta comes from its inputs' data */
    bool is_opaque;  /* a proof below it must not rely on its SQL */
    bool spreads;    /* whatever differs in its inputs reaches all of it */
    unsigned shape;  /* SHAPE_ flags, between the two schemas */
    /* As they were compared. NULL where it was not needed: both are then the head graph's. */
    const Schema *schemas[SIDE_COUNT];
    const Analysis *analyses[SIDE_COUNT];

    RelationDiff *listed; /* NULL if there is nothing to say */
    BrokenVec broken;
    RefusalVec refusals;

    bool runs; /* it must be built, or would have to if it were not ephemeral */
    RebuildCause cause;
    Str reason;
    bool needs_recreating; /* an incremental run would not apply its new config */
    bool assumes_names;    /* these two are as in RebuildEntry */
    const Resource *routine;
} Verdict;

struct Pair {
    size_t index;                      /* removed ones first, then in the head's order */
    const Resource *sides[SIDE_COUNT]; /* one is NULL if it was added or removed */

    const Rendering *renderings[SIDE_COUNT];
    bool same_text; /* every variant has the same tokens on both sides */
    Diag doubt;     /* why equal texts would prove nothing */
    /* Its parents in the head, then whatever else its SQL seems to name. */
    PairVec inputs;
    const Pair *stale_input; /* a later pair that it reads, and that turned out to differ */

    Once decided;
    Verdict verdict;
};

typedef struct Revisions {
    Arena *arena; /* for the steps that run on one thread */
    Pool *pool;
    const DiffOptions *options;
    const Project *projects[SIDE_COUNT];
    Graph *graphs[SIDE_COUNT];
    PairVec pairs;
    Pair **by_index[SIDE_COUNT];
    PairVec gone;      /* removed or renamed relations */
    const Pair *setup; /* a changed script that runs before every model, if there is one */
} Revisions;

/* The same error, said of the base. */
Diag pair_error_at_base(Arena *out, Diag why);

/* Pairs the resources by id, and then by renamed files. */
Revisions *pair_revisions(Arena *arena, Pool *pool, const Project *base, const Project *head,
                          const DiffOptions *options);
/* For a resource of either revision. NULL for NULL. */
Pair *pair_of(const Revisions *revisions, const Resource *resource);
/* The head's, or else the base's. */
const Resource *pair_resource(const Pair *pair);

void pair_add_input(Arena *out, Pair *pair, Pair *input);

bool pair_has_both(const Pair *pair);
bool pair_is_relation(const Pair *pair);
bool pair_is_test(const Pair *pair);
/* Its own file or YAML entry differs. */
bool pair_is_edited(const Pair *pair);
/* Its relation has another name in the head. */
bool pair_is_relocated(const Pair *pair);
/* False if that side has no resource. */
bool pair_is_materialized(const Pair *pair, Side side, const char *materialization);
/* The unreadable file that defines or describes it in either revision, or NULL. */
const Refusal *pair_unreadable_file(const Revisions *revisions, const Pair *pair);

/* The rest need a pair that is decided. */

/* Its data, or the list or order of its columns, may differ. */
bool pair_differs(const Pair *pair);
const Schema *pair_schema(Revisions *revisions, const Pair *pair, Side side, Worker *worker);
const Analysis *pair_analysis(Revisions *revisions, const Pair *pair, Side side, Worker *worker);
/* Whether `input`, one of the pair's inputs, is really read and not just a like-named word. */
bool pair_reads(Revisions *revisions, const Pair *pair, const Pair *input, Worker *worker);
/* Marks it to be built. The first reason stays. */
void pair_run(Pair *pair, RebuildCause cause, Str reason);
