/* entry.h - the state that the parts of this reader share. For project/artifacts/ alone. */
#pragma once

#include "project/artifacts/macros.h"
#include "project/artifacts/manifest.h"
#include "project/dbt/loader.h"

/* One node of the manifest. Each Resource.reader is one of these. */
typedef struct {
    DbtNode node; /* first, so that selectors are chosen as for a project that is read from files */
    const Data *data;
    Outline outline;
    bool hooks_read_var;
    Str compiled_name; /* of its relation, as the compiled SQL spells it */
    Str name;          /* the same, or its spelling under the other side's target */
} Entry;

/* Each Project.reader is one of these. */
typedef struct {
    Arena *arena;
    Project *project;
    const Artifacts *artifacts, *other;
    Macros *macros;
    Str database, schema; /* of the target, as far as the names of the models show them */
    Map entries;          /* by id */
} Reading;

/* ---- names.c ---- */

/* Sets the target's database and schema, and the project's defaults. */
void entry_find_target(Reading *reading);
void entry_name_relation(Reading *reading, Entry *entry);
/* Gives relations the names that they have in `like`, where only the target makes them differ. */
void entry_match_targets(Reading *reading, const Project *like);
/* The key of a column from its spelling in SQL, quoted or not. */
Str entry_column_key(const Reading *reading, Str spelling);

/* ---- settings.c ---- */

/* Sets the config, the documented columns and a contract's, the hooks and the builder. */
void entry_read_settings(Reading *reading, Entry *entry);

/* ---- contents.c ---- */

/* Sets what only its kind has: a seed's cells, or the columns that a test names. */
void entry_read_content(Reading *reading, Entry *entry);

/* ---- compiled.c, incremental.c ---- */

/* Its SQL as a template gives it: without inlined ephemeral models, the clock or the target. */
Str entry_own_sql(Arena *out, const Reading *reading, const Entry *entry, bool *reads_clock);

typedef struct {
    Str full, incremental;
    bool *is_shown; /* for each piece of the outline, whether it is in a block that they show */
} IncrementalSides;

/* Works out both sides of each `if is_incremental()` that holds only text and `{{ this }}`. */
IncrementalSides entry_incremental_sides(Arena *out, const Entry *entry, Str sql);
