/* workspace.h - from options to revisions and loaded projects, the same way for every command.
 *
 * Invariant: the revision under review never decides which environment variables it may read.
 * Errors go to the invocation. */
#pragma once

#include "cli/invocation.h"
#include "cli/workspace/config.h"
#include "graph/graph.h"
#include "repo/repo.h"

typedef struct {
    Invocation *invocation;
    Repo *repo;          /* NULL for a folder outside git */
    Revision head, base; /* `base` is only set by workspace_open_pair */
    StrVec directories;  /* of the projects, from the root; at least one */
    DiagVec warnings;    /* about the settings and the projects loaded so far, each said once */
    FileTree *trusted;   /* whose downwind.yml may list `env`; NULL until it is needed */
    const Data *output;  /* the real target to load projects for; see ProjectOptions */
    struct WorkflowCache *workflow_cache;
} Workspace;

/* For a command that looks at one revision, and needs no git unless --head is given. */
bool workspace_open(Invocation *invocation, Workspace *workspace);
/* For one that compares two. */
bool workspace_open_pair(Invocation *invocation, Workspace *workspace);

/* The revision whose settings may be trusted with credentials. NULL if there is none. */
FileTree *workspace_trusted_files(Workspace *workspace);
/* Whether the comparison is of dbt's artifacts, and whether its base is one that is on disk. With
 * such a base `repo` may be NULL, and the base's files are then the head's. */
bool workspace_reads_artifacts(const Invocation *invocation);
bool workspace_has_stored_base(const Invocation *invocation);

/* Adds a warning, unless it has been given. */
void workspace_warn(Workspace *workspace, const Diag *warning);
/* The head's downwind.yml, or else the one on disk, which may be newer or ignored by git.
 * `warnings` may be NULL. */
bool workspace_head_config(Workspace *workspace, Str directory, Config *config, DiagVec *warnings);
/* How the project at the head is to be read. */
bool workspace_options(Workspace *workspace, Str directory, ProjectOptions *options);
/* The same for that project where it was in `directory` of other files. The head's settings say
 * how to read both: only an edit to the vars is a change in itself. */
bool workspace_options_at(Workspace *workspace, Str head_directory, FileTree *files, Str directory,
                          ProjectOptions *options);

/* The project at the head. NULL on an error. */
const Project *workspace_load(Workspace *workspace, Str directory);
/* The same project at the base, where it was in `directory`. It is empty if it is new. */
const Project *workspace_load_base(Workspace *workspace, Str directory, const Project *head);
/* If there are several, the error says that `what` needs one, and lists them. */
bool workspace_has_one_project(Workspace *workspace, const char *what);

/* Among several projects, one that does not load is a refusal and the rest go on. This turns the
 * invocation's error into one, or returns false if the project is the only one. */
bool workspace_refuse(Workspace *workspace, Str directory, RefusalVec *refusals);

/* The words of --select and the operands. False if there are some, and several projects. */
bool workspace_selectors(Workspace *workspace, StrVec *selectors);
/* What those select, or every enabled resource if there are none. */
bool workspace_select(Workspace *workspace, const Graph *graph, ResourceVec *selected);
