#include "repo/store.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "repo/git.h"

/* Git unpacks objects on one thread, so a large batch is dealt out to several of its processes. */
enum { MOST_LANES = 4, BLOBS_PER_LANE = 200 };

typedef struct {
    pthread_mutex_t lock; /* guards the rest; taken before the store's lock, never after it */
    Arena *owner;         /* of the process */
    Process *process;     /* `git cat-file --batch`, or NULL until it is needed */
} Lane;

struct ObjectReader {
    Str folder;
    Lane lanes[MOST_LANES];
};

static void store_free(void *resource) {
    Store *store = resource;
    for (size_t i = 0; i < store->readers.entries.len; i++) {
        ObjectReader *reader = store->readers.entries.items[i].value;
        for (size_t l = 0; l < MOST_LANES; l++) {
            arena_free(reader->lanes[l].owner);
            pthread_mutex_destroy(&reader->lanes[l].lock);
        }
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
        for (size_t i = 0; i < MOST_LANES; i++) {
            reader->lanes[i].owner = arena_new();
            pthread_mutex_init(&reader->lanes[i].lock, NULL);
        }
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
static size_t load_until_failure(Store *store, Lane *lane, Arena *scratch, Blob *const *blobs,
                                 size_t count) {
    Diag error = {0};
    if (!lane->process)
        lane->process = git_start(lane->owner, blobs[0]->reader->folder,
                                  GIT_ARGUMENTS("cat-file", "--batch"), &error);
    for (size_t i = 0; lane->process && i < count; i++) {
        process_send(lane->process, blobs[i]->id);
        process_send(lane->process, STR("\n"));
    }
    for (size_t i = 0; i < count; i++) {
        Str bytes = {0};
        bool running = lane->process && receive(lane->process, scratch, &bytes, &error);
        if (!running && !diag_failed(&error))
            set_missing(scratch, &error);
        settle(store, scratch, blobs[i], bytes, &error);
        error = (Diag){0};
        arena_reset(scratch);
        if (!running) {
            arena_reset(lane->owner);
            lane->process = NULL;
            return i + 1;
        }
    }
    return count;
}

static void load_from_git(Store *store, size_t lane_number, Blob *const *blobs, size_t count) {
    Arena *scratch = arena_new();
    for (size_t done = 0; done < count;) {
        ObjectReader *reader = blobs[done]->reader;
        size_t run = 1;
        while (done + run < count && blobs[done + run]->reader == reader)
            run++;
        Lane *lane = &reader->lanes[lane_number];
        pthread_mutex_lock(&lane->lock);
        done += load_until_failure(store, lane, scratch, blobs + done, run);
        pthread_mutex_unlock(&lane->lock);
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
        load_from_git(store, 0, &blob, 1);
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
    size_t lanes;
} Batch;

/* The first tasks talk to git while the others read the disk. */
static void load_task(void *context, size_t index, Worker *worker) {
    Batch *batch = context;
    if (index < batch->lanes) {
        size_t start = batch->from_git.len * index / batch->lanes;
        size_t end = batch->from_git.len * (index + 1) / batch->lanes;
        load_from_git(batch->store, index, batch->from_git.items + start, end - start);
        return;
    }
    Blob *blob = batch->from_disk.items[index - batch->lanes];
    load(batch->store, worker->scratch, blob, snapshot(batch->store, blob).disk_path);
}

static size_t count_lanes(size_t blobs, size_t threads) {
    size_t most = threads < MOST_LANES ? threads : MOST_LANES;
    size_t wanted = (blobs + BLOBS_PER_LANE - 1) / BLOBS_PER_LANE;
    return wanted < most ? wanted : most;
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
    if (!pool)
        pool = pool_new(scratch, 1);
    batch.lanes = count_lanes(batch.from_git.len, pool_threads(pool));
    pool_for(pool, batch.lanes + batch.from_disk.len, load_task, &batch);
    arena_free(scratch);
}
