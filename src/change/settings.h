/* settings.h - what a change to a resource's config, hooks or name means.
 *
 * Invariant: a config key that is not known to be harmless changes the data. */
#pragma once

#include "change/pair.h"

typedef struct {
    ConfigDiffVec config;
    /* Each of these is a reason in words, and empty if there is none. */
    Str changes_data;
    Str must_run;
    bool needs_recreating; /* an incremental run would not apply it */
    Diag unknown;          /* something that is not analysed differs */
} Settings;

/* For a pair that has both sides. */
Settings settings_compare(Arena *out, const Revisions *revisions, const Pair *pair);
/* Whether any config differs that dbt's `state:modified` looks at. */
bool settings_differ_for_dbt(Arena *scratch, const Pair *pair);
/* Whether an incremental model's config matches or picks rows by one of these columns. */
bool settings_key_on(const Resource *resource, const Delta *delta);
