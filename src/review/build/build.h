/* build.h - build resources in a scratch schema as dbt would, and run their tests.
 *
 * Invariant: every relation is made in the scratch schema, whatever the project's naming macros
 * say. Only hooks may write elsewhere.
 * Invariant: what cannot be built as dbt would is BUILD_UNSUPPORTED, never an approximation. */
#pragma once

#include "base/progress.h"
#include "project/project.h"
#include "review/warehouse/scratch.h"

typedef enum {
    BUILD_DONE,        /* built; a test ran, and has a verdict. An ephemeral model makes nothing */
    BUILD_FAILED,      /* it did not render, or the warehouse refused it: dbt would fail too */
    BUILD_UNSUPPORTED, /* dbt might build it, but we cannot */
    BUILD_SKIPPED,     /* something that it reads was not built, or the run was cut short */
} BuildStatus;

/* Of an incremental model or a snapshot. */
typedef enum { START_FULL, START_COPY, START_CLONE } BuildStart;

typedef enum { TEST_PASSED, TEST_WARNED, TEST_FAILED } TestVerdict;

typedef struct {
    const Resource *resource;
    BuildStatus status;
    Diag why; /* unless it is BUILD_DONE; also what differs in a failed unit test */

    RelationName relation; /* in the scratch schema */
    BuildStart start;
    Str start_reason; /* empty unless it is an incremental model or a snapshot */

    TestVerdict verdict;
    int64_t failures; /* what a data test counted; the rows that differ in a unit test */
} BuildNode;

typedef struct BuildResult {
    VEC(BuildNode) nodes; /* one for each of BuildPass.resources, in that order */
    Diag lost;            /* the connection was lost, and what remained was skipped */
    Map by_id;
    const struct BuildResult *under;
} BuildResult;

/* One go at some resources. A later pass can build them again under other names: from another
 * start, to see what a copy hides, or as before, to find columns that differ on every run. */
typedef struct {
    /* Loaded for the target that is compared with, so its names are those of that target. */
    const Project *project;
    /* Models, seeds, snapshots, data tests and unit tests of `project`, in any order. */
    ResourceVec resources;
    /* A ref gives what this pass builds, or else what `under` and those under it built, or else
     * the relation that is deployed. May be NULL. */
    const BuildResult *under;
    const char *suffix; /* of the names, such as "__afresh"; each pass needs its own. NULL for
                         * the first pass, the only one whose hooks write outside the schema */
    /* Why incremental models and snapshots start empty, such as "--no-clone was given". NULL to
     * start them from their deployed tables. */
    const char *in_full;
    const Map *refreshed; /* the ids of those that start empty even so; may be NULL */
    size_t concurrency;   /* 0 for the target's `threads` */
    Progress *progress;   /* advanced once for each resource; may be NULL */
} BuildPass;

/* Never NULL. A failed test does not stop what is below it. Here and in build_supports, `out` must
 * last as long as the project is used, since its macros may be parsed into it. */
const BuildResult *build_run(Arena *out, const Scratch *scratch, const BuildPass *pass);
/* NULL if it was not among the pass's resources. */
const BuildNode *build_find(const BuildResult *result, Str id);

/* ---- What is known without connecting ---- */

/* Where the target that `project` was loaded for keeps this resource. */
RelationName build_deployed_name(Arena *out, const Project *project, const Resource *resource);
/* False for NULL. */
bool build_is_ephemeral(const Resource *resource);
/* Whether it is a table of plain SQL that does not outlast its file: a temporary one, or one that
 * the file makes and then drops. A pass builds it for its readers. False for NULL. */
bool build_is_temporary(const Project *project, const Resource *resource);
/* Whether the last statement about a lasting table drops it, which a build leaves out. */
bool build_skips_drop(const Project *project, const Resource *resource);
/* False, with the reason, if it is certain to be BUILD_UNSUPPORTED. */
bool build_supports(Arena *out, const Project *project, const Resource *resource, Diag *why);
/* The hooks that building it would run, as written, each after "pre-hook: ", "post-hook: " or
 * "sql_header: ". The project's on-run-start and on-run-end are never run. */
StrVec build_hooks(Arena *out, const Resource *resource);
