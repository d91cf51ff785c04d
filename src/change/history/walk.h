/* walk.h - go back through the commits that can matter, and load the project at any of them.
 *
 * A walk carries a state from each commit to its parents. Past a commit that edits nothing watched
 * it carries the state as it is, and at a merge that took all of it from one parent, only there.
 * Invariant: a commit is visited before its parents, and at most once.
 * Invariant: a Version lasts until the visit in which it was asked for ends. */
#pragma once

#include "change/history/watch.h"
#include "change/lock/pinning.h"

/* A project, and how to read it as it was. */
typedef struct {
    Repo *repo;
    Revision head;
    const Project *project; /* at the head, and not joined */
    size_t threads;
    /* The options for the project in `directory` of these files. */
    void (*options_at)(void *context, struct FileTree *files, Str directory,
                       ProjectOptions *options);
    void *context;
} Past;

/* How much of a dbt project is loaded. */
typedef enum {
    /* The subjects and their parents, whose columns are then mostly unknown, and the introspected
     * relations with all above them. */
    EXTENT_NEAR,
    EXTENT_UPSTREAM, /* the subjects and all above them */
    EXTENT_WHOLE,
} Extent;

typedef struct {
    const Commit *commit;
    Str directory;
    Extent extent;
    size_t name_count; /* of the relations that its extent was asked to hold */
    Pinner pinner;     /* its graph is NULL if there is no project, or if `error` says why not */
    Diag error;
} Version;

typedef struct {
    Arena *arena;
    const Past *past;
    Log *log;
    Watch watch;
    Map subjects, introspected; /* names of relations */
    Map focus[EXTENT_WHOLE];    /* the names that each extent has needed so far */
    bool needs_tasks;           /* one of those relations is written by a task's SQL */
    /* Revisions share their work and so their memory, which is freed a batch at a time. */
    Arena *batch;
    Pool *pool;
    VEC(Version *) versions;
    Meanings *meanings; /* the latest */
} Walk;

/* It lives as long as `arena`. NULL if git fails. */
Walk *walk_open(Arena *arena, const Past *past, Diag *error);

/* Versions that are loaded from now on hold the relation with this name, if they have one.
 * `relation` is the same in some version, or NULL. */
void walk_add_subject(Walk *walk, Str name, const Resource *relation);
/* For a relation whose columns a subject's template asks for. */
void walk_add_introspected(Walk *walk, const Resource *relation);
const Version *walk_load(Walk *walk, const Commit *commit, Str directory, Extent extent);
/* The same project as in `newer`, though its folder may have moved. */
const Version *walk_load_older(Walk *walk, const Commit *commit, const Version *newer,
                               Extent extent);
/* Makes what fingerprints need, and with `has_terms` its glossary too. */
const Pinner *walk_pinner(Walk *walk, const Version *version, bool has_terms);

typedef struct {
    bool (*matters)(void *context, const LogEdit *edit);
    /* Sets a state for each parent, or leaves it NULL to go no further that way. */
    void (*visit)(void *context, const Commit *commit, void *state, void **parent_states);
    void *context;
    size_t limit; /* of the commits that are visited */
} Visitor;

/* Where the walk could not go on. Each is NULL if it could. */
typedef struct {
    const Commit *over_limit, *shallow, *unreadable;
    Diag error; /* for the last */
    size_t visited;
} WalkEnd;

WalkEnd walk_back(Walk *walk, const Visitor *visitor, void *state);
