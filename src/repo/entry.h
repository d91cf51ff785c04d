/* entry.h - the folders, files and links that a FileTree is made of. For repo/ alone.
 *
 * Invariant: an entry does not change once a tree that holds it is handed out, except that a
 * folder may be filled on first use. Trees share entries. */
#pragma once

#include "repo/store.h"

typedef enum { ENTRY_FILE, ENTRY_LINK, ENTRY_FOLDER } EntryKind;

typedef struct Entry Entry;

struct Entry {
    EntryKind kind;
    Str path;   /* from the root, through no link */
    Blob *blob; /* a file's content, or a link's target */

    Map children;                              /* by name */
    void (*fill)(Store *store, Entry *folder); /* NULL if `children` is complete from the start */
    Once filled;
    Str commit; /* of a submodule */
};

struct FileTree {
    Store *store;
    Entry *root;
};

/* The caller holds the store's lock. */
Entry *entry_new(Store *store, EntryKind kind, Str path, Blob *blob);
/* The caller does not. */
const Map *entry_children(Store *store, Entry *folder);
/* The entry at a path, following no link. NULL if there is none. */
Entry *entry_at(FileTree *tree, Str path);

/* The tree of what is on disk under `root`, an absolute path without links, in a new store. */
FileTree *entry_disk_tree(Arena *owner, Str root);
