#include "repo/file_tree.h"

#include "base/file.h"
#include "base/path.h"
#include "repo/entry.h"

enum {
    LINK_CHAIN_LIMIT = 40,      /* links followed for one path */
    LINKED_FOLDER_LIMIT = 1000, /* links to folders followed for one listing */
};

FileTree *file_tree_open_folder(Arena *owner, Str folder, Diag *error) {
    Str root = file_real_path(owner, folder);
    if (root.len > 0 && file_is_folder(root))
        return entry_disk_tree(owner, root);
    diag_set(owner, error, (Place){0}, "there is no folder '%.*s'", STR_ARG(folder));
    return NULL;
}

FileTree *file_tree_disk(FileTree *tree) {
    return tree->store->disk;
}

Str file_tree_root(const FileTree *tree) {
    return tree->store->root;
}

static Entry *walk(FileTree *tree, Entry *from, Str path, size_t *links_left);

/* Where a link leads, which is never a link; NULL if nowhere inside the tree. */
static Entry *follow(FileTree *tree, const Entry *link, size_t *links_left) {
    const FileContent *content = store_load(tree->store, link->blob);
    if (!content || content->text.len == 0 || *links_left == 0)
        return NULL;
    --*links_left;

    Str target = content->text;
    Entry *from = entry_at(tree, path_dirname(link->path));
    if (path_is_absolute(target)) {
        if (!path_is_within(tree->store->root, target))
            return NULL;
        target = str_slice(target, tree->store->root.len, target.len);
        from = tree->root;
    }
    Entry *entry = walk(tree, from, target, links_left);
    return entry && entry->kind != ENTRY_LINK ? entry : NULL;
}

/* Follows links. One that leads nowhere is itself the result, if it ends the path. */
static Entry *walk(FileTree *tree, Entry *from, Str path, size_t *links_left) {
    Entry *entry = from;
    while (entry && path.len > 0) {
        Str name = str_take_until(&path, '/');
        if (entry->kind != ENTRY_FOLDER)
            return NULL;
        if (str_is(name, ".."))
            entry = entry->path.len > 0 ? entry_at(tree, path_dirname(entry->path)) : NULL;
        else if (name.len > 0 && !str_is(name, "."))
            entry = map_get(entry_children(tree->store, entry), name);

        Entry *target = entry && entry->kind == ENTRY_LINK ? follow(tree, entry, links_left) : NULL;
        if (target)
            entry = target;
    }
    return entry;
}

static Entry *resolve_from(FileTree *tree, Entry *from, Str path) {
    size_t links_left = LINK_CHAIN_LIMIT;
    return path_is_absolute(path) ? NULL : walk(tree, from, path, &links_left);
}

static Entry *resolve_folder(FileTree *tree, Str path) {
    Entry *entry = resolve_from(tree, tree->root, path);
    return entry && entry->kind == ENTRY_FOLDER ? entry : NULL;
}

static Entry *resolve_file(FileTree *tree, Str path) {
    Entry *entry = resolve_from(tree, tree->root, path);
    return entry && entry->kind != ENTRY_FOLDER ? entry : NULL;
}

typedef struct {
    Arena *out;
    FileTree *tree;
    const char *extensions;
    StrVec paths;
    VEC(const Entry *) open; /* the folders being listed, outermost first */
    size_t linked_folders;
} Listing;

static bool may_follow(Listing *listing, const Entry *target) {
    for (size_t i = 0; i < listing->open.len; i++)
        if (path_is_within(target->path, listing->open.items[i]->path))
            return false; /* a loop */
    return listing->linked_folders++ < LINKED_FOLDER_LIMIT;
}

/* `shown` is the path by which the caller reaches `folder`. */
static void list_folder(Listing *listing, Entry *folder, Str shown) {
    const Map *children = entry_children(listing->tree->store, folder);
    bool through_link = !str_eq(shown, folder->path);
    vec_push(listing->out, &listing->open, folder);
    for (size_t i = 0; i < children->entries.len; i++) {
        Str name = children->entries.items[i].key;
        Entry *child = children->entries.items[i].value;
        Str path = through_link ? path_join(listing->out, shown, name) : child->path;
        Entry *target =
            child->kind == ENTRY_LINK ? resolve_from(listing->tree, folder, name) : child;
        if (target->kind != ENTRY_FOLDER) {
            if (path_has_extension(name, listing->extensions))
                vec_push(listing->out, &listing->paths, path);
        } else if (target == child || may_follow(listing, target)) {
            list_folder(listing, target, path);
        }
    }
    listing->open.len--;
}

StrVec file_tree_list(Arena *out, FileTree *tree, Str folder, const char *extensions) {
    Listing listing = {out, tree, extensions};
    Entry *entry = resolve_folder(tree, folder);
    if (entry)
        list_folder(&listing, entry, folder);
    strvec_sort_unique(&listing.paths);
    return listing.paths;
}

StrVec file_tree_list_folders(Arena *out, FileTree *tree, Str folder) {
    StrVec paths = {0};
    Entry *entry = resolve_folder(tree, folder);
    if (!entry)
        return paths;
    const Map *children = entry_children(tree->store, entry);
    for (size_t i = 0; i < children->entries.len; i++) {
        Str name = children->entries.items[i].key;
        if (resolve_from(tree, entry, name)->kind == ENTRY_FOLDER)
            vec_push(out, &paths, path_join(out, folder, name));
    }
    strvec_sort_unique(&paths);
    return paths;
}

bool file_tree_exists(FileTree *tree, Str path) {
    return resolve_file(tree, path) != NULL;
}

bool file_tree_is_folder(FileTree *tree, Str path) {
    return resolve_folder(tree, path) != NULL;
}

bool file_tree_is_link(FileTree *tree, Str path) {
    const Entry *entry = resolve_from(tree, tree->root, path);
    return entry && (entry->kind == ENTRY_LINK || !str_eq(entry->path, path));
}

const FileContent *file_tree_read(Arena *out, FileTree *tree, Str path, Diag *error) {
    const Entry *entry = resolve_file(tree, path);
    if (!entry) {
        diag_set(out, error, (Place){path}, "%s",
                 path_escapes(path) ? "the file is outside the repository" : "no such file");
        return NULL;
    }
    const FileContent *content = store_load(tree->store, entry->blob);
    if (!content) {
        *error = diag_copy(out, &entry->blob->error);
        error->place = (Place){path};
    } else if (entry->kind == ENTRY_LINK) {
        diag_set(out, error, (Place){path},
                 "the symbolic link to '%.*s' leads to no file in the repository",
                 STR_ARG(content->text));
        diag_hint(out, error, "Commit the file it points to, or replace the link with a copy.");
        return NULL;
    }
    return content;
}

void file_tree_prefetch(FileTree *tree, Pool *pool, const StrVec *paths) {
    Arena *scratch = arena_new();
    BlobVec blobs = {0};
    for (size_t i = 0; i < paths->len; i++) {
        const Entry *entry = resolve_file(tree, paths->items[i]);
        if (entry)
            vec_push(scratch, &blobs, entry->blob);
    }
    store_load_all(tree->store, pool, &blobs);
    arena_free(scratch);
}

bool file_tree_known_same(FileTree *base, FileTree *head, Str path) {
    const Entry *was = resolve_file(base, path);
    const Entry *now = resolve_file(head, path);
    return was && now ? was->kind == now->kind && was->blob == now->blob : was == now;
}

bool file_tree_same(FileTree *base, FileTree *head, Str path) {
    const Entry *was = resolve_file(base, path);
    const Entry *now = resolve_file(head, path);
    if (!was || !now || was->kind != now->kind)
        return was == now;
    if (was->blob == now->blob)
        return true;
    const FileContent *before = store_load(base->store, was->blob);
    const FileContent *after = store_load(head->store, now->blob);
    return before && after && hash_eq(before->hash, after->hash);
}
