/* manifest_read.c - a manifest as a tree, without the greater part of it that is never used. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <yajl/yajl_parse.h>

#include "base/text.h"
#include "project/artifacts/manifest.h"

enum { CHUNK_SIZE = 256 * 1024 };
enum { FEW_MEMBERS = 32 };
enum { STOP, GO_ON };

/* The depths of the containers whose members are chosen by name. */
enum { IN_DOCUMENT = 1, IN_SECTION = 2, IN_NODE = 3 };

static const char kept_in_document[] =
    "format_version baseline metadata nodes sources macros exposures unit_tests functions disabled";
static const char kept_in_node[] =
    "unique_id resource_type name package_name original_file_path patch_path fqn database schema "
    "alias identifier relation_name checksum config unrendered_config tags meta description "
    "columns constraints version language raw_code compiled_code depends_on attached_node "
    "test_metadata given expect overrides external type url owner maturity label macro_sql "
    "arguments returns";
/* In these, null and empty values mean something. */
static const char kept_whole[] =
    "baseline meta grants given expect overrides test_metadata external";
/* These are skipped in a node's config and its like, and the others at any depth. */
static const char unused[] = "nodes_with_ref_location docs freshness";
static const char noise[] = "doc_blocks warn_unenforced warn_unsupported";

typedef struct {
    Data text;
    bool in_document, in_node, is_whole, is_unused, is_noise;
} Key;

typedef struct {
    DataVec keys, values; /* their memory serves each later container at this depth */
    const Key *key;       /* of the member being read; NULL in a list */
    bool is_whole;
} Container;

typedef struct {
    Arena *out;
    Map keys; /* each is stored once, since a few dozen make up most of the file */
    Container open[JSON_DEPTH_LIMIT];
    size_t depth;
    bool skips_next;
    size_t skipped_depth;
    const Data *root;
} Reader;

static Key *new_key(Reader *reader, Str text) {
    Key *key = NEW(reader->out, Key);
    key->text = (Data){.kind = DATA_STRING, .text = str_copy(reader->out, text)};
    return key;
}

static const Key *intern_key(Reader *reader, Str text) {
    Key *key = map_get(&reader->keys, text);
    if (key)
        return key;
    key = new_key(reader, text);
    key->in_document = text_is_listed(kept_in_document, text);
    key->in_node = text_is_listed(kept_in_node, text);
    key->is_whole = text_is_listed(kept_whole, text);
    key->is_unused = text_is_listed(unused, text);
    key->is_noise = text_is_listed(noise, text);
    map_put(reader->out, &reader->keys, key->text.text, key);
    return key;
}

static bool skips_scalar(Reader *reader) {
    bool skips = reader->skips_next || reader->skipped_depth > 0;
    reader->skips_next = false;
    return skips;
}

static bool drops_empty(const Reader *reader) {
    const Container *parent = reader->depth > IN_DOCUMENT ? &reader->open[reader->depth - 1] : NULL;
    return parent && parent->key && !parent->is_whole;
}

static int add(Reader *reader, const Data *value) {
    Container *parent = reader->depth > 0 ? &reader->open[reader->depth - 1] : NULL;
    if (!parent) {
        reader->root = value;
        return GO_ON;
    }
    if (parent->key)
        vec_push(reader->out, &parent->keys, &parent->key->text);
    vec_push(reader->out, &parent->values, value);
    return GO_ON;
}

static int on_null(void *reader) {
    return skips_scalar(reader) || drops_empty(reader) ? GO_ON : add(reader, data_null());
}

static int on_bool(void *reader, int value) {
    return skips_scalar(reader) ? GO_ON : add(reader, data_bool(value));
}

static int on_number(void *context, const char *text, size_t len) {
    Reader *reader = context;
    if (skips_scalar(reader))
        return GO_ON;
    int64_t whole;
    if (str_to_int((Str){text, len}, &whole))
        return add(reader, data_int(reader->out, whole));
    double real = strtod(str_to_c(reader->out, (Str){text, len}), NULL);
    return add(reader, data_float(reader->out, real));
}

static int on_string(void *context, const unsigned char *text, size_t len) {
    Reader *reader = context;
    if (skips_scalar(reader) || (len == 0 && drops_empty(reader)))
        return GO_ON;
    Str copy = str_copy(reader->out, (Str){(const char *)text, len});
    return add(reader, data_string(reader->out, copy));
}

static int on_key(void *context, const unsigned char *text, size_t len) {
    Reader *reader = context;
    if (reader->skipped_depth > 0)
        return GO_ON;
    Container *parent = &reader->open[reader->depth - 1];
    Str name = {(const char *)text, len};
    bool is_in_section = reader->depth > IN_DOCUMENT && reader->open[0].key &&
                         !str_is(reader->open[0].key->text.text, "metadata");
    bool is_id = reader->depth == IN_SECTION && is_in_section;
    const Key *key = parent->key = is_id ? new_key(reader, name) : intern_key(reader, name);
    if (reader->depth == IN_DOCUMENT)
        reader->skips_next = !key->in_document;
    else if (reader->depth == IN_NODE && is_in_section && !parent->is_whole)
        reader->skips_next = !key->in_node;
    else if (reader->depth == IN_NODE + 1 && !parent->is_whole)
        reader->skips_next = key->is_unused && reader->open[IN_NODE - 1].key &&
                             !str_is(reader->open[IN_NODE - 1].key->text.text, "columns");
    else
        reader->skips_next = key->is_noise && !parent->is_whole;
    return GO_ON;
}

static int on_open(void *context) {
    Reader *reader = context;
    if (skips_scalar(reader)) {
        reader->skipped_depth++;
        return GO_ON;
    }
    if (reader->depth == JSON_DEPTH_LIMIT)
        return STOP;
    const Container *parent = reader->depth > 0 ? &reader->open[reader->depth - 1] : NULL;
    bool is_whole = parent && (parent->is_whole || (parent->key && parent->key->is_whole));
    Container *container = &reader->open[reader->depth++];
    container->keys.len = container->values.len = 0;
    container->key = NULL;
    container->is_whole = is_whole;
    return GO_ON;
}

static DataVec exact_copy(Arena *out, const DataVec *items) {
    size_t size = items->len * sizeof(const Data *);
    return (DataVec){size ? arena_copy(out, items->items, size) : NULL, items->len, items->len};
}

/* Equal keys have equal addresses, so such a map needs no text compared. */
static bool has_few_distinct_keys(const Container *map) {
    if (map->keys.len > FEW_MEMBERS)
        return false;
    for (size_t i = 0; i < map->keys.len; i++)
        for (size_t k = 0; k < i; k++)
            if (map->keys.items[i] == map->keys.items[k])
                return false;
    return true;
}

static int close_container(Reader *reader, DataKind kind) {
    if (reader->skipped_depth > 0) {
        reader->skipped_depth--;
        return GO_ON;
    }
    const Container *container = &reader->open[--reader->depth];
    if (container->values.len == 0 && drops_empty(reader))
        return GO_ON;
    DataVec values = exact_copy(reader->out, &container->values);
    if (kind == DATA_LIST)
        return add(reader, data_list(reader->out, &values, 0));
    DataMapBuilder map = {reader->out};
    if (reader->depth >= IN_SECTION && has_few_distinct_keys(container))
        map = (DataMapBuilder){reader->out, exact_copy(reader->out, &container->keys), values};
    else
        for (size_t i = 0; i < container->keys.len; i++)
            data_map_set_key(&map, container->keys.items[i], container->values.items[i]);
    return add(reader, data_map_finish(&map, 0));
}

static int on_close_object(void *reader) {
    return close_container(reader, DATA_MAP);
}

static int on_close_list(void *reader) {
    return close_container(reader, DATA_LIST);
}

static const yajl_callbacks callbacks = {
    .yajl_null = on_null,
    .yajl_boolean = on_bool,
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_start_map = on_open,
    .yajl_map_key = on_key,
    .yajl_end_map = on_close_object,
    .yajl_start_array = on_open,
    .yajl_end_array = on_close_list,
};

static bool parse_file(Arena *out, yajl_handle parser, int descriptor, Str path, Diag *error) {
    unsigned char *chunk = arena_alloc_raw(out, CHUNK_SIZE);
    yajl_status status = yajl_status_ok;
    for (bool is_first = true; status == yajl_status_ok; is_first = false) {
        ssize_t count = read(descriptor, chunk, CHUNK_SIZE);
        if (count < 0)
            return diag_set(out, error, (Place){path}, "cannot read the file: %s", strerror(errno));
        if (count == 0) {
            status = yajl_complete_parse(parser);
            break;
        }
        Str mark = STR("\xEF\xBB\xBF");
        bool has_mark = is_first && str_starts_with((Str){(char *)chunk, (size_t)count}, mark);
        size_t start = has_mark ? mark.len : 0;
        status = yajl_parse(parser, chunk + start, (size_t)count - start);
    }
    if (status == yajl_status_ok)
        return true;
    if (status == yajl_status_client_canceled)
        return diag_set(out, error, (Place){path}, "JSON nests deeper than the limit of %d levels",
                        JSON_DEPTH_LIMIT);
    unsigned char *problem = yajl_get_error(parser, 0, NULL, 0);
    Str trimmed = str_trim(str_from((const char *)problem));
    diag_set(out, error, (Place){path}, "the file is corrupt: %.*s", STR_ARG(trimmed));
    yajl_free_error(parser, problem);
    return false;
}

const Data *manifest_read(Arena *out, Str path, Diag *error) {
    struct stat status;
    int descriptor = open(str_to_c(out, path), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) {
        diag_set(out, error, (Place){path}, "cannot read the file: %s", strerror(errno));
        return NULL;
    }
    Reader *reader = NEW(out, Reader);
    reader->out = out;
    yajl_handle parser = yajl_alloc(&callbacks, NULL, reader);
    bool is_read = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)
                       ? parse_file(out, parser, descriptor, path, error)
                       : diag_set(out, error, (Place){path}, "not a regular file");
    yajl_free(parser);
    close(descriptor);
    return is_read ? reader->root : NULL;
}
