/* file_tree.h - the files of one revision: a commit, the working tree, or a folder on disk.
 *
 * Invariant: paths are normal (see base/path.h) and start at the repository's root, which is "".
 * Without git, the root is the folder that was opened. Nothing outside the root is ever read.
 * Invariant: a symbolic link is followed while it stays inside the root, in every kind of tree
 * alike. A link that leaves the root or leads nowhere is listed as a file that cannot be read.
 * Invariant: in one repository, files with equal text give the same FileContent pointer.
 * Every function is thread-safe, except that only the pool's owner may pass a pool. */
#pragma once

#include "base/diag.h"
#include "base/hash.h"
#include "base/pool.h"

typedef struct FileTree FileTree;

/* Lives as long as the repository. */
typedef struct {
    Str text;  /* valid UTF-8 with LF line ends; see text_decode */
    Hash hash; /* of `text` */
} FileContent;

/* A folder on disk as a tree of its own, which needs no git. NULL if it is not a folder. For the
 * trees of a git repository, see repo/repo.h. */
FileTree *file_tree_open_folder(Arena *owner, Str folder, Diag *error);

/* What is on disk under the same root now, whether git ignores it or not: installed packages,
 * target/, a local profiles.yml. Every revision of a repository gives the same tree. */
FileTree *file_tree_disk(FileTree *tree);
/* The root's absolute path. */
Str file_tree_root(const FileTree *tree);

/* The files at any depth below `folder`, sorted by bytes; none if there is no such folder.
 * `extensions` is a list such as ".yml .yaml", matched in any case, or NULL for all files. */
StrVec file_tree_list(Arena *out, FileTree *tree, Str folder, const char *extensions);
/* The paths of the folders directly inside `folder`, sorted. */
StrVec file_tree_list_folders(Arena *out, FileTree *tree, Str folder);
bool file_tree_exists(FileTree *tree, Str path);
bool file_tree_is_folder(FileTree *tree, Str path);
/* Whether the path is a symbolic link, or goes through one. */
bool file_tree_is_link(FileTree *tree, Str path);

/* NULL if the file is absent, too large, missing from a partial clone or otherwise unreadable.
 * That concerns this file alone. The error is placed at `path` and allocated in `out`. */
const FileContent *file_tree_read(Arena *out, FileTree *tree, Str path, Diag *error);
/* Loads many files at once, which is much quicker for a commit than reading them one by one.
 * Errors wait for file_tree_read. With a NULL pool, the caller's thread does all the work. */
void file_tree_prefetch(FileTree *tree, Pool *pool, const StrVec *paths);

/* Whether `path` has the same text in both trees, or is in neither. Nothing is read for a file
 * that git knows to be unchanged. False if it cannot be told. */
bool file_tree_same(FileTree *base, FileTree *head, Str path);
/* The same, but false wherever the answer would take a read. */
bool file_tree_known_same(FileTree *base, FileTree *head, Str path);
