/* store.h - the contents of one repository's files, each loaded once. For repo/ alone.
 *
 * Invariant: there is one Blob for each git object id, so equal pointers mean equal content.
 * Invariant: `arena`, and whatever is allocated from it and can change, is guarded by `lock`. */
#pragma once

#include <pthread.h>

#include "base/map.h"
#include "repo/file_tree.h"

/* The objects of one git repository: the main one, or a submodule. */
typedef struct ObjectReader ObjectReader;

typedef struct {
    Str id;               /* git's; empty for a file that is only known to be on disk */
    ObjectReader *reader; /* set with `id` */
    Str disk_path;        /* from the root: a regular file known to hold this content, if any */
    const FileContent *content;
    Diag error; /* has no place, since a blob may be at many paths */
} Blob;

typedef VEC(Blob *) BlobVec;

typedef struct {
    Str root;
    FileTree *disk;
    pthread_mutex_t lock;
    Arena *arena;
    Map blobs;    /* by id */
    Map contents; /* by the bytes of their hash */
    Map readers;  /* by folder */
} Store;

Store *store_new(Arena *owner, Str root);

/* The caller of these three holds the lock. `folder` is a path from the root. */
ObjectReader *store_reader(Store *store, Str folder);
Blob *store_blob(Store *store, ObjectReader *reader, Str id);
const FileContent *store_intern(Store *store, Str text, Hash hash);

/* The caller of these two does not. NULL if the blob's error is set. */
const FileContent *store_load(Store *store, Blob *blob);
void store_load_all(Store *store, Pool *pool, const BlobVec *blobs);
