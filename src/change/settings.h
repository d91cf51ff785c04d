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
Settings settings_compare(const Revisions *revisions, const Pair *pair, Worker *worker);
/* Whether any config differs that dbt's `state:modified` looks at. */
bool settings_differ_for_dbt(Arena *scratch, const Pair *pair);
/* Every run makes it anew. Other relations hold history, or are not ours to fill. */
bool settings_is_afresh(const Resource *resource);
/* Of the config that decides a dbt resource's data, wherever it is built. {0} if there is none. */
Hash settings_hash_data(const Resource *resource);
/* Whether an incremental model's config matches or picks rows by one of these columns. */
bool settings_key_on(const Resource *resource, const Delta *delta);
/* Whether its config names this column of its own, so that it cannot be built without it. */
bool settings_need_column(const Resource *resource, Str name);
bool settings_is_microbatch(const Resource *resource);
/* Its materialization or strategy is not dbt's or an adapter's, so may do anything with its rows.
 */
bool settings_is_custom(const Resource *resource);
