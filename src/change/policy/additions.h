/* additions.h - the rebuild set, with what a policy's rules add to it. */
#pragma once

#include "change/policy/policy.h"

typedef enum { ADD_TO_BUILD, ADD_TO_TEST } Addition;

/* Start with additions_begin. */
typedef struct {
    Arena *out;
    const Diff *diff;
    Str *build_reasons; /* for each resource of the head */
    bool *is_tested;
    Map selectors_seen[ADD_TO_TEST + 1];
    DiagVec warnings;
} Additions;

Additions additions_begin(Arena *out, const Diff *diff);
/* To test a relation is to run its tests. */
void additions_add(Additions *additions, const PolicyRule *rule, const Resource *resource,
                   Addition what);
/* A selector that matches nothing is a warning: the change may have removed its last match. */
void additions_select(Additions *additions, const PolicyRule *rule, Str selector, Addition what);
Rebuild additions_finish(Additions *additions);
