/* dbt.h - the reader of dbt projects.
 *
 * Invariant: it reads nothing outside the repository, and runs none of the project's Python. */
#pragma once

#include "project/reader.h"

#define DBT_PROJECT_FILE "dbt_project.yml"
/* How Rendering.approximate ends where a template calls a macro that no package has. */
#define DBT_UNDEFINED_MACRO "which is not defined"

/* Fails only if the project's own dbt_project.yml cannot be used. */
const Project *dbt_load(const ReaderInput *input, Diag *error);
const Rendering *dbt_render(const Project *project, const Resource *resource,
                            const Warehouse *warehouse, Worker *worker);
/* Whether it is one of the four generic tests that dbt comes with. */
bool dbt_is_standard_test(Str name);
/* A generic test has no SQL of its own. This renders the call of its macro. */
const Rendering *dbt_render_generic_test(const Project *project, const Resource *test,
                                         const Warehouse *warehouse, Worker *worker);
/* Whether the project has a macro for this incremental strategy, or its own materialization. */
bool dbt_defines_strategy(const Project *project, const Resource *model, Str name, Worker *worker);
/* Whether dbt's own macros alone build the incremental model in both, under the same flags. */
bool dbt_strategies_alike(const Project *base, const Project *head, const Resource *model,
                          Worker *worker);
/* For two resources that were made from one node. */
bool dbt_renders_alike(const Project *project, const Resource *resource, const Project *similar,
                       const Resource *twin);
bool dbt_has_same_macros(const Project *project, const Project *similar,
                         const Rendering *rendering);

/* What any model may draw on, in all packages. */
typedef struct {
    StrVec settings; /* the paths of each dbt_project.yml */
    StrVec macro_folders;
    StrVec macros; /* the text of each file */
} SharedFiles;

SharedFiles dbt_shared_files(Arena *out, const Project *project);

/* An edit to the profile, or to which one is used, that may have models built in another place. */
typedef struct {
    Place place;
    Str subject; /* "the schema of the target 'prod'" */
    Hash values; /* of the old and the new */
} ProfileEdit;

typedef VEC(ProfileEdit) ProfileEditVec;

ProfileEditVec dbt_profile_edits(Arena *out, const Project *base, const Project *head);

/* What DuckDB calls the database at this path. */
Str dbt_duckdb_database(Arena *out, Str path);
