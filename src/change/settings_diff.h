/* settings_diff.h - what a change to a resource's config, hooks or name means. */
#pragma once

#include "change/pair.h"

typedef struct {
    ConfigDiffVec config;
    /* Each of these is a reason in words, and empty if there is none. */
    Str changes_data;
    Str must_run;
    bool needs_recreating; /* an incremental run would not apply it */
    Diag unknown;          /* something that is not analysed differs */
} SettingsDiff;

/* For a pair that has both sides. */
SettingsDiff settings_compare(const Revisions *revisions, const Pair *pair, Worker *worker);
/* Whether any config differs that dbt's `state:modified` looks at. */
bool settings_differ_for_dbt(Arena *scratch, const Pair *pair);
