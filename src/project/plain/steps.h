/* steps.h - what each statement of a file does, and to which table.
 *
 * Invariant: a file's steps follow from its text and the dialect alone, so revisions share them.
 * They keep no syntax tree, and their places have no path. */
#pragma once

#include "plan/schema.h"
#include "project/plain/mentions.h"

typedef enum {
    STEP_QUERY,   /* a bare query, which defines a relation named after its file */
    STEP_DEFINE,  /* makes its target from a query */
    STEP_DECLARE, /* makes its target, with no rows */
    STEP_WRITE,   /* adds, changes or removes rows */
    STEP_ALTER,
    STEP_DROP,
    STEP_SCRIPT, /* anything else */
} StepKind;

typedef struct {
    StatementAlterKind kind;
    SchemaColumn column;
    SchemaColumn renamed;
} ColumnEdit;

typedef struct {
    StepKind kind;
    Str verb;   /* "INSERT", "UPDATE of amount", "create index" */
    Str manner; /* what else it does that its query does not show */
    Str constraints, options;
    Str materialization; /* of what it makes */
    bool temporary;
    bool is_partitioned, shares_rows; /* the latter with its `like`, by PARTITION OF or INHERITS */
    bool also_script;                 /* it writes other tables too */

    Mention target;   /* for a script, the routine that it defines, if any */
    MentionVec reads; /* only guesses, if it has an error */
    MentionVec like;
    StrVec search_path; /* the keys of the schemas that an earlier statement chose */

    /* What it declares, or as much as its syntax says of the columns that it writes. */
    Schema columns;
    bool declares_columns;
    VEC(ColumnEdit) edits;

    Str sql;
    uint32_t line;
    uint32_t offset; /* of `sql` in the text that was parsed */
    Hash hash;
    Diag error;
    Str placeholder; /* the first, if `sql` is only a likeness */
} Step;

typedef VEC(Step) StepVec;

/* The result is in `out` and borrows from `text`. */
StepVec steps_read(Arena *out, Arena *scratch, const Dialect *dialect, Str text);

static inline bool step_has_query(const Step *step) {
    return step->kind == STEP_QUERY || step->kind == STEP_DEFINE || step->kind == STEP_WRITE;
}

static inline bool step_creates(const Step *step) {
    return step->kind == STEP_QUERY || step->kind == STEP_DEFINE || step->kind == STEP_DECLARE;
}
