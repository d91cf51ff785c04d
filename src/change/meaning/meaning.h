/* meaning.h - fingerprints of a column that hold for all that lies above it, and can be stored.
 *
 * Contract: if some columns of a relation have equal fingerprints under one Proof in two projects,
 * then those columns, taken together, hold the same bag of rows, given the same source tables.
 * Claims from two proofs must never be mixed, since each matches the readings in its own way.
 * Invariant: a fingerprint depends on no address, thread, path or profile. What is not understood
 * counts by its text, together with all of everything that it may read.
 * Any thread may ask. */
#pragma once

#include "graph/graph.h"

/* Raise it when fingerprints change for the same SQL, which tests/test_lock_form.py checks. That
 * fails every stored lock, so withdrawing a false proof of some rare SQL is no reason to. */
enum { MEANING_FORM_VERSION = 1 };

/* Each is sound alone. The cheapest comes first, and each is blind to edits that another sees. */
typedef enum {
    /* The tokens and settings of the relation and of all above it. */
    PROOF_TEXT,
    /* Each model's normal form over the fingerprints of its inputs. Readings that its rows cannot
     * tell apart are numbered as written, so no column's edit touches another column. */
    PROOF_STEPS,
    /* The normal form with the models above it inlined, up to a budget. A model past that, or one
     * that is more than its query, stands in it as a table that is named by its fingerprints. */
    PROOF_COMPOSED,
    PROOF_COUNT,
} Proof;

typedef struct Meanings Meanings;

/* `similar`, if not NULL, is of another revision with the same catalog, and must last as long. What
 * has the same text there is not worked out again. */
Meanings *meanings_new(Arena *arena, Graph *graph, Meanings *similar);

/* As a key: the rows alone, with whatever columns an open relation does not list. */
#define MEANING_REST "*"

/* Some columns of one table. */
typedef struct {
    const Resource *relation; /* NULL for a table outside the project */
    Str table_key;
    StrVec keys;
} ColumnSet;

/* One for each key, in `worker->keep`. */
const Hash *meaning_fingerprints(Meanings *meanings, const ColumnSet *set, Proof proof,
                                 Worker *worker);

/* What PROOF_COMPOSED could not see through, at the relation or above it. */
typedef struct {
    const Resource *cut;     /* the nearest model that was not inlined for its size, or NULL */
    const Resource *unknown; /* the nearest that counts by its text, or NULL */
    Diag why;                /* that one is not understood */
} MeaningGaps;

MeaningGaps meaning_gaps(Meanings *meanings, const Resource *relation, Worker *worker);

/* Of what decides the relation's data besides its queries: a seed's cells, a Python model's code,
 * an incremental model's config, hooks. {0} if there is nothing. */
Hash meaning_checksum(Meanings *meanings, const Resource *relation, Worker *worker);

/* A table's key without the project's default database, which differs from profile to profile. */
Str meaning_table_name(const Project *project, Str table_key);
