#include "repo/store.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "repo/git.h"

struct ObjectReader {
    Str folder;
    pthread_mutex_t lock; /* guards the rest; taken before the store's lock, never after it */
    Arena *session;       /* owns the process */
    Process *process;     /* `git cat-file --batch`, or NULL until it is needed */
};

static void store_free(void *resource) {
    Store *store = resource;
    for (size_t i = 0; i < store->readers.entries.len; i++) {
        ObjectReader *reader = store->readers.entries.items[i].value;
        arena_free(reader->session);
        pthread_mutex_destroy(&reader->lock);
    }
    arena_free(store->arena);
    pthread_mutex_destroy(&store->lock);
}

Store *store_new(Arena *owner, Str root) {
    Store *store = NEW(owner, Store);
    store->root = str_copy(owner, root);
    store->arena = arena_new();
    pthread_mutex_init(&store->lock, NULL);
    arena_on_free(owner, store_free, store);
    return store;
}

ObjectReader *store_reader(Store *store, Str folder) {
    MapEntry *entry = map_entry(store->arena, &store->readers, folder);
    if (!entry->value) {
        ObjectReader *reader = NEW(store->arena, ObjectReader);
        reader->folder = path_join(store->arena, store->root, folder);
        reader->session = arena_new();
        pthread_mutex_init(&reader->lock, NULL);
        entry->value = reader;
    }
    return entry->value;
}

Blob *store_blob(Store *store, ObjectReader *reader, Str id) {
    MapEntry *entry = map_entry(store->arena, &store->blobs, id);
    if (!entry->value)
        entry->value = arena_copy(store->arena, &(Blob){id, reader}, sizeof(Blob));
    return entry->value;
}

const FileContent *store_intern(Store *store, Str text, Hash hash) {
    FileContent *content = map_get(&store->contents, (Str){(const char *)&hash, sizeof hash});
    if (content)
        return content;
    content = NEW(store->arena, FileContent);
    *content = (FileContent){str_copy(store->arena, text), hash};
    map_put(store->arena, &store->contents, (Str){(const char *)&content->hash, sizeof hash},
            content);
    return content;
}

static bool is_settled(const Blob *blob) {
    return blob->content || diag_failed(&blob->error);
}

static Blob snapshot(Store *store, const Blob *blob) {
    pthread_mutex_lock(&store->lock);
    Blob copy = *blob;
    pthread_mutex_unlock(&store->lock);
    return copy;
}

/* Two threads may load one blob at the same time. The first to arrive here wins. */
static void settle(Store *store, Arena *scratch, Blob *blob, Str bytes, const Diag *error) {
    Str text = text_decode(scratch, bytes);
    Hash hash = hash_str(text);
    pthread_mutex_lock(&store->lock);
    if (!is_settled(blob)) {
        if (diag_failed(error))
            blob->error = diag_copy(store->arena, &(Diag){{{0}}, error->message, error->hint});
        else
            blob->content = store_intern(store, text, hash);
    }
    pthread_mutex_unlock(&store->lock);
}

static void set_missing(Arena *out, Diag *error) {
    diag_set(out, error, (Place){0}, "this clone lacks the content of the file at that commit");
    diag_hint(out, error,
              "downwind never fetches. In a partial clone, `git diff BASE HEAD >/dev/null` or "
              "`git fetch --refetch --no-filter` gets it; otherwise run `git fsck`.");
}

/* Reads "<id> blob <size>" and the content, or "<id> missing". False if git has quit. */
static bool receive(Process *process, Arena *out, Str *bytes, Diag *error) {
    Str header;
    if (!process_read_line(process, &header))
        return false;
    int64_t size;
    if (!str_to_int(str_slice(header, str_rfind_char(header, ' ') + 1, header.len), &size)) {
        set_missing(out, error);
        return true;
    }
    if (size > FILE_SIZE_LIMIT) {
        file_too_large(out, (Str){0}, error);
        return process_read(process, NULL, (size_t)size + 1);
    }
    char *memory = arena_alloc_raw(out, (size_t)size + 1);
    if (!process_read(process, memory, (size_t)size + 1))
        return false;
    *bytes = (Str){memory, (size_t)size};
    return true;
}

/* Settles blobs in order until git quits, as it does at a blob that a partial clone lacks.
 * Returns how many it settled, which is at least one. */
static size_t load_until_failure(Store *store, ObjectReader *reader, Arena *scratch,
                                 Blob *const *blobs, size_t count) {
    Diag error = {0};
    if (!reader->process)
        reader->process = git_start(reader->session, reader->folder,
                                    GIT_ARGUMENTS("cat-file", "--batch"), &error);
    for (size_t i = 0; reader->process && i < count; i++) {
        process_send(reader->process, blobs[i]->id);
        process_send(reader->process, STR("\n"));
    }
    for (size_t i = 0; i < count; i++) {
        Str bytes = {0};
        bool running = reader->process && receive(reader->process, scratch, &bytes, &error);
        if (!running && !diag_failed(&error))
            set_missing(scratch, &error);
        settle(store, scratch, blobs[i], bytes, &error);
        error = (Diag){0};
        arena_reset(scratch);
        if (!running) {
            arena_reset(reader->session);
            reader->process = NULL;
            return i + 1;
        }
    }
    return count;
}

static void load_from_git(Store *store, Blob *const *blobs, size_t count) {
    Arena *scratch = arena_new();
    for (size_t done = 0; done < count;) {
        ObjectReader *reader = blobs[done]->reader;
        size_t run = 1;
        while (done + run < count && blobs[done + run]->reader == reader)
            run++;
        pthread_mutex_lock(&reader->lock);
        done += load_until_failure(store, reader, scratch, blobs + done, run);
        pthread_mutex_unlock(&reader->lock);
    }
    arena_free(scratch);
}

static void load(Store *store, Arena *scratch, Blob *blob, Str disk_path) {
    Str bytes = {0};
    Diag error = {0};
    bool on_disk = disk_path.len > 0 &&
                   file_read(scratch, path_join(scratch, store->root, disk_path), &bytes, &error);
    if (on_disk || !blob->reader)
        settle(store, scratch, blob, bytes, &error);
    else
        load_from_git(store, &blob, 1);
}

const FileContent *store_load(Store *store, Blob *blob) {
    Blob now = snapshot(store, blob);
    if (is_settled(&now))
        return now.content;
    Arena *scratch = arena_new();
    load(store, scratch, blob, now.disk_path);
    arena_free(scratch);
    return snapshot(store, blob).content;
}

typedef struct {
    Store *store;
    BlobVec from_git, from_disk;
} Batch;

/* The first task talks to git while the others read the disk. */
static void load_task(void *context, size_t index, Worker *worker) {
    Batch *batch = context;
    if (index == 0) {
        load_from_git(batch->store, batch->from_git.items, batch->from_git.len);
        return;
    }
    Blob *blob = batch->from_disk.items[index - 1];
    load(batch->store, worker->scratch, blob, snapshot(batch->store, blob).disk_path);
}

void store_load_all(Store *store, Pool *pool, const BlobVec *blobs) {
    Arena *scratch = arena_new();
    Batch batch = {store};
    pthread_mutex_lock(&store->lock);
    for (size_t i = 0; i < blobs->len; i++) {
        Blob *blob = blobs->items[i];
        BlobVec *queue = blob->disk_path.len > 0 ? &batch.from_disk : &batch.from_git;
        if (!is_settled(blob))
            vec_push(scratch, queue, blob);
    }
    pthread_mutex_unlock(&store->lock);
    pool_for(pool ? pool : pool_new(scratch, 1), 1 + batch.from_disk.len, load_task, &batch);
    arena_free(scratch);
}
