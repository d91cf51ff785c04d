#include "repo/entry.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"

Entry *entry_new(Store *store, EntryKind kind, Str path, Blob *blob) {
    Entry *entry = NEW(store->arena, Entry);
    entry->kind = kind;
    entry->path = path;
    entry->blob = blob;
    return entry;
}

const Map *entry_children(Store *store, Entry *folder) {
    if (folder->fill && once_begin(&folder->filled)) {
        folder->fill(store, folder);
        once_end(&folder->filled);
    }
    return &folder->children;
}

Entry *entry_at(FileTree *tree, Str path) {
    Entry *entry = tree->root;
    while (entry && path.len > 0)
        entry = map_get(entry_children(tree->store, entry), str_take_until(&path, '/'));
    return entry;
}

/* Some file systems do not give the type with the name. */
static int type_of(DIR *directory, const struct dirent *item) {
    struct stat status;
    if (item->d_type != DT_UNKNOWN ||
        fstatat(dirfd(directory), item->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return item->d_type;
    return IFTODT(status.st_mode);
}

static const FileContent *read_link(Store *store, DIR *directory, const char *name) {
    char space[PATH_MAX];
    ssize_t length = readlinkat(dirfd(directory), name, space, sizeof space);
    Str target = {space, length > 0 ? (size_t)length : 0};
    return store_intern(store, target, hash_str(target));
}

static void fill_from_disk(Store *store, Entry *folder);

static void add_from_disk(Store *store, Entry *folder, DIR *directory, const struct dirent *item) {
    Str name = str_from(item->d_name);
    if (str_is(name, ".") || str_is(name, "..") || str_is(name, ".git"))
        return;
    Str path = folder->path.len > 0 ? path_join(store->arena, folder->path, name)
                                    : str_copy(store->arena, name);
    int type = type_of(directory, item);
    Entry *entry;
    if (type == DT_DIR) {
        entry = entry_new(store, ENTRY_FOLDER, path, NULL);
        entry->fill = fill_from_disk;
    } else if (type == DT_LNK) {
        entry = entry_new(store, ENTRY_LINK, path, NEW(store->arena, Blob));
        entry->blob->content = read_link(store, directory, item->d_name);
    } else {
        entry = entry_new(store, ENTRY_FILE, path, NEW(store->arena, Blob));
        entry->blob->disk_path = path;
    }
    map_put(store->arena, &folder->children, path_basename(path), entry);
}

static void fill_from_disk(Store *store, Entry *folder) {
    pthread_mutex_lock(&store->lock);
    Str path = path_join(store->arena, store->root, folder->path);
    DIR *directory = opendir(str_to_c(store->arena, path));
    if (directory) {
        for (const struct dirent *item; (item = readdir(directory));)
            add_from_disk(store, folder, directory, item);
        closedir(directory);
    }
    pthread_mutex_unlock(&store->lock);
}

FileTree *entry_disk_tree(Arena *owner, Str root) {
    FileTree *tree = NEW(owner, FileTree);
    tree->store = store_new(owner, root);
    tree->store->disk = tree;
    tree->root = entry_new(tree->store, ENTRY_FOLDER, (Str){0}, NULL);
    tree->root->fill = fill_from_disk;
    return tree;
}
