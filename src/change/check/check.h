/* check.h - what a run of the head will do to the tables that the base has built.
 *
 * Invariant: a model is safe only if that run neither fails nor loses, alters or strands data that
 * a fresh build would have. Whatever is not known of a table that keeps its rows is a warning. */
#pragma once

#include "change/diff.h"
#include "change/finding.h"

/* The first three are in the order of Severity. */
typedef enum { SAFETY_SAFE, SAFETY_WARNING, SAFETY_DESTRUCTIVE, SAFETY_UNCHECKED } Safety;

typedef struct {
    const char *verb; /* "DROP COLUMN" */
    Str object;       /* may be empty */
} Operation;

typedef struct {
    const Resource *resource; /* the head's, or the base's if it was removed */
    const Project *project;   /* the head */
    Status status;
    bool is_changed; /* if not, it is listed for what reaches it */
    Str mode;        /* its `on_schema_change`, where that counts */
    Safety safety;
    VEC(Operation) operations;
    bool needs_full_refresh;
    Str selector; /* set if it needs that */
} ModelCheck;

typedef VEC(ModelCheck) ModelCheckVec;

typedef struct {
    ModelCheckVec models; /* parents first */
    FindingVec findings;
    RefusalVec refusals; /* those about its resources, and not about whole files */
} Check;

/* The resources that `ignored` names get no findings, though their readers do. The result lives as
 * long as the pool. */
Check check_diff(Pool *pool, const Diff *diff, const StrVec *ignored);

/* Adds what the change to one project may do to the models of another in the same repository. */
void check_across(Arena *out, const Diff *producer, const Diff *consumer, FindingVec *findings);

/* Whether the refusal is about one of the diff's resources. Its check has it then, unless that
 * resource is ignored or the refusal has become a finding. */
bool check_answers_for(const Diff *diff, const Refusal *refusal);
