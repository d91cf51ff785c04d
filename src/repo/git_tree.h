/* git_tree.h - build the FileTree of a commit or of the working tree. For repo/ alone.
 *
 * Each comes in two steps, so that git can list one tree while we wait for another. The listings
 * stay in `owner`, which must outlive the store's use. */
#pragma once

#include "base/process.h"
#include "repo/entry.h"

typedef struct {
    Process *files;     /* of the commit, or of the index */
    Process *edited;    /* those that may differ from the index; NULL for a commit */
    Process *untracked; /* NULL for a commit, and where only tracked files are listed */
} GitListing;

/* An empty `commit` means the working tree. */
bool git_tree_start(Arena *owner, const Store *store, Str commit, GitListing *listing, Diag *error);
/* The working tree without its untracked files, which are slow to find. */
bool git_tree_start_tracked(Arena *owner, const Store *store, GitListing *listing, Diag *error);
FileTree *git_tree_finish(Arena *owner, Store *store, const GitListing *listing, Diag *error);
