#include "repo/git_tree.h"

#include "base/file.h"
#include "base/path.h"
#include "repo/git.h"

#define LINK_MODE "120000"
#define SUBMODULE_MODE "160000"

/* Used with the store's lock held. */
typedef struct {
    Store *store;
    ObjectReader *reader;
    Entry *top;
    Entry *latest_folder; /* listings are sorted, so the next path is likely to be in it too */
} Builder;

static Builder builder_new(Store *store, Entry *top) {
    return (Builder){store, store_reader(store, top->path), top, top};
}

/* NULL if something else is in the way, which only a damaged listing can cause. */
static Entry *folder_at(Builder *builder, Str path) {
    if (str_eq(path, builder->latest_folder->path))
        return builder->latest_folder;
    if (path.len <= builder->top->path.len)
        return builder->top;
    Entry *parent = folder_at(builder, path_dirname(path));
    if (!parent)
        return NULL;
    MapEntry *slot = map_entry(builder->store->arena, &parent->children, path_basename(path));
    if (!slot->value)
        slot->value = entry_new(builder->store, ENTRY_FOLDER, path, NULL);
    Entry *folder = slot->value;
    return folder->kind == ENTRY_FOLDER && !folder->fill ? folder : NULL;
}

static void add_entry(Builder *builder, Entry *entry) {
    Entry *folder = folder_at(builder, path_dirname(entry->path));
    if (!folder)
        return;
    builder->latest_folder = folder;
    map_put(builder->store->arena, &folder->children, path_basename(entry->path), entry);
}

static void fill_submodule(Store *store, Entry *folder);

static Entry *add_object(Builder *builder, Str mode, Str id, Str path) {
    Store *store = builder->store;
    Entry *entry;
    if (str_is(mode, SUBMODULE_MODE)) {
        entry = entry_new(store, ENTRY_FOLDER, path, NULL);
        entry->fill = fill_submodule;
        entry->commit = id;
    } else {
        EntryKind kind = str_is(mode, LINK_MODE) ? ENTRY_LINK : ENTRY_FILE;
        entry = entry_new(store, kind, path, store_blob(store, builder->reader, id));
    }
    add_entry(builder, entry);
    return entry;
}

/* Each record is "<mode> <type> <id>\t<path>". */
static void add_commit(Store *store, Entry *top, Str records) {
    Builder builder = builder_new(store, top);
    while (records.len > 0) {
        Str record = str_take_until(&records, '\0');
        Str mode = str_take_until(&record, ' ');
        str_take_until(&record, ' ');
        Str id = str_take_until(&record, '\t');
        Str path = path_join(store->arena, top->path, record);
        if (path_is_within(top->path, path) && path.len > top->path.len)
            add_object(&builder, mode, id, path);
    }
}

static Process *start_commit(Arena *owner, Str folder, Str commit, Diag *error) {
    const char *id = str_to_c(owner, commit);
    return git_start(owner, folder, GIT_ARGUMENTS("ls-tree", "-r", "-z", "--full-tree", id), error);
}

/* A submodule that is not checked out is an empty folder, to dbt as to us. */
static void fill_submodule(Store *store, Entry *folder) {
    if (!entry_at(store->disk, folder->path))
        return;
    pthread_mutex_lock(&store->lock);
    Arena *arena = store->arena;
    Str checkout = path_join(arena, store->root, folder->path);
    Str records;
    Diag error = {0};
    if (file_exists(path_join(arena, checkout, STR(".git"))) &&
        git_finish(arena, start_commit(arena, checkout, folder->commit, &error), &records, &error))
        add_commit(store, folder, records);
    pthread_mutex_unlock(&store->lock);
}

typedef struct {
    Str mode, id, path;
    bool is_sparse;  /* skip-worktree: its absence from disk is not a deletion */
    bool is_trusted; /* git looks at the file, so its silence means that the file is unchanged */
} IndexRecord;

/* Each record is "<tag> <mode> <id> <stage>\t<path>". The tag is H for a plain entry, S for
 * skip-worktree and M for a conflict, and in lower case for assume-unchanged. */
static IndexRecord take_index_record(Str *records) {
    Str record = str_take_until(records, '\0');
    Str tag = str_take_until(&record, ' ');
    IndexRecord taken = {.is_sparse = str_eq_nocase(tag, STR("S")), .is_trusted = str_is(tag, "H")};
    taken.mode = str_take_until(&record, ' ');
    taken.id = str_take_until(&record, ' ');
    str_take_until(&record, '\t');
    taken.path = record;
    return taken;
}

/* Shares the disk tree's entry. Looking it up may fill a folder, which takes the lock. */
static bool add_from_disk(Builder *builder, Str path, bool is_repository) {
    pthread_mutex_unlock(&builder->store->lock);
    Entry *entry = entry_at(builder->store->disk, path);
    pthread_mutex_lock(&builder->store->lock);
    if (!entry || (entry->kind == ENTRY_FOLDER && !is_repository))
        return false;
    add_entry(builder, entry);
    return true;
}

static void add_index_record(Builder *builder, const IndexRecord *record, const Map *edited) {
    bool is_submodule = str_is(record->mode, SUBMODULE_MODE);
    if (record->is_trusted && !is_submodule && !map_find(edited, record->path)) {
        Entry *entry = add_object(builder, record->mode, record->id, record->path);
        if (entry->kind == ENTRY_FILE)
            entry->blob->disk_path = record->path;
    } else if (!add_from_disk(builder, record->path, is_submodule) && record->is_sparse) {
        add_object(builder, record->mode, record->id, record->path);
    }
}

static void add_working_tree(Store *store, Entry *top, Str index, Str edited, Str untracked) {
    Map edited_paths = {0};
    while (edited.len > 0)
        map_add(store->arena, &edited_paths, str_take_until(&edited, '\0'));

    Builder builder = builder_new(store, top);
    while (index.len > 0) {
        IndexRecord record = take_index_record(&index);
        add_index_record(&builder, &record, &edited_paths);
    }
    while (untracked.len > 0) {
        Str path = str_take_until(&untracked, '\0');
        bool is_repository = str_ends_with(path, STR("/"));
        add_from_disk(&builder, str_slice(path, 0, path.len - is_repository), is_repository);
    }
}

bool git_tree_start_tracked(Arena *owner, const Store *store, GitListing *listing, Diag *error) {
    *listing = (GitListing){0};
    listing->edited = git_start(
        owner, store->root,
        GIT_ARGUMENTS("diff-files", "-z", "--name-only", "--no-renames", "--ignore-submodules"),
        error);
    listing->files =
        git_start(owner, store->root, GIT_ARGUMENTS("ls-files", "-z", "--stage", "-v"), error);
    return listing->files && listing->edited;
}

bool git_tree_start(Arena *owner, const Store *store, Str commit, GitListing *listing,
                    Diag *error) {
    if (commit.len > 0) {
        *listing = (GitListing){start_commit(owner, store->root, commit, error)};
        return listing->files != NULL;
    }
    Process *untracked =
        git_start(owner, store->root,
                  GIT_ARGUMENTS("ls-files", "-z", "--others", "--exclude-standard"), error);
    bool has_tracked = git_tree_start_tracked(owner, store, listing, error);
    listing->untracked = untracked;
    return has_tracked && untracked;
}

FileTree *git_tree_finish(Arena *owner, Store *store, const GitListing *listing, Diag *error) {
    bool is_commit = !listing->edited;
    Str files;
    Str edited = {0};
    Str untracked = {0};
    if (!git_finish(owner, listing->files, &files, error) ||
        (listing->edited && !git_finish(owner, listing->edited, &edited, error)) ||
        (listing->untracked && !git_finish(owner, listing->untracked, &untracked, error))) {
        diag_hint(owner, error,
                  "downwind never fetches. If this is a partial clone, run `git fetch --refetch "
                  "--no-filter`; otherwise run `git fsck`.");
        return NULL;
    }

    FileTree *tree = NEW(owner, FileTree);
    pthread_mutex_lock(&store->lock);
    *tree = (FileTree){store, entry_new(store, ENTRY_FOLDER, (Str){0}, NULL)};
    if (is_commit)
        add_commit(store, tree->root, files);
    else
        add_working_tree(store, tree->root, files, edited, untracked);
    pthread_mutex_unlock(&store->lock);
    return tree;
}
