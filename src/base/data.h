/* data.h - one tree for YAML and JSON documents.
 *
 * Invariant: a finished node never changes, so threads and trees may share it.
 * Invariant: the keys of a map are scalars with distinct texts, in order of first appearance.
 * Every function takes NULL for a node and treats it as absent, so lookups can be chained. */
#pragma once

#include "base/hash.h"
#include "base/map.h"

typedef enum {
    DATA_NULL,
    DATA_BOOL,
    DATA_INT,
    DATA_FLOAT,
    DATA_STRING,
    DATA_LIST,
    DATA_MAP,
} DataKind;

typedef struct Data Data;

struct Data {
    DataKind kind;
    uint32_t line; /* from 1; 0 if the node was not read from a file */
    Str text;      /* a scalar as written, without its quotes: `0x10` for 16, `yes` for true */
    union {
        bool boolean;      /* DATA_BOOL */
        int64_t integer;   /* DATA_INT; a whole number that does not fit is kept as a string */
        double real;       /* DATA_FLOAT */
        bool is_timestamp; /* DATA_STRING: an unquoted YAML date or time */
        const Map *index;  /* DATA_MAP: for data_find alone */
    };
    size_t len;               /* of `items` and `keys`; 0 for a scalar */
    const Data *const *items; /* a list's items, or a map's values */
    const Data *const *keys;  /* DATA_MAP only */
};

typedef VEC(const Data *) DataVec;

static inline bool data_is(const Data *data, DataKind kind) {
    return data && data->kind == kind;
}

/* Absent, or an explicit null. */
static inline bool data_is_nothing(const Data *data) {
    return !data || data->kind == DATA_NULL;
}

/* A bool, a number or a string. */
static inline bool data_is_scalar(const Data *data) {
    return data && !data_is_nothing(data) && data->kind != DATA_LIST && data->kind != DATA_MAP;
}

/* The number of items of a list or entries of a map, else 0. */
static inline size_t data_len(const Data *data) {
    return data ? data->len : 0;
}

/* A list's item or a map's value by position, or NULL. */
static inline const Data *data_at(const Data *data, size_t index) {
    return index < data_len(data) ? data->items[index] : NULL;
}

/* The text of a map's key by position, or the empty string. */
static inline Str data_key_at(const Data *data, size_t index) {
    return data_is(data, DATA_MAP) && index < data->len ? data->keys[index]->text : (Str){0};
}

/* The text of a bool, number or string, else the empty string. */
static inline Str data_text(const Data *data) {
    return data_is_scalar(data) ? data->text : (Str){0};
}

static inline uint32_t data_line(const Data *data) {
    return data ? data->line : 0;
}

static inline bool data_bool_or(const Data *data, bool fallback) {
    return data_is(data, DATA_BOOL) ? data->boolean : fallback;
}

static inline int64_t data_int_or(const Data *data, int64_t fallback) {
    return data_is(data, DATA_INT) ? data->integer : fallback;
}

/* The value of a map's key. NULL if there is none, or `data` is no map. Constant time. */
const Data *data_find(const Data *data, Str key);

static inline const Data *data_get(const Data *data, const char *key) {
    return data_find(data, str_from(key));
}

/* The texts of a list's scalars, or of one scalar: `tags: a` reads as `tags: [a]`. */
StrVec data_texts(Arena *out, const Data *data);
/* "a list", "a string" and so on, for messages. */
const char *data_kind_name(const Data *data);

/* Of kinds and values alone: not of lines, spellings or the order of a map's keys. An absent node
 * hashes as null. */
Hash data_hash(const Data *data);
/* The same, but the order of keys counts, as it does for a template that loops over a map. */
Hash data_hash_ordered(const Data *data);

/* Constructors borrow the texts and nodes they are given. */
const Data *data_null(void);
const Data *data_bool(bool value);
const Data *data_int(Arena *out, int64_t value);
const Data *data_float(Arena *out, double value);
const Data *data_string(Arena *out, Str text);
/* Takes over `items`, which must not change afterwards. */
const Data *data_list(Arena *out, const DataVec *items, uint32_t line);

/* A map being built. Start with `DataMapBuilder map = {arena};`. */
typedef struct {
    Arena *arena;
    DataVec keys, values;
    Map *index;
} DataMapBuilder;

/* A key that is set again keeps its position and takes the new value. A NULL value means null. */
void data_map_set(DataMapBuilder *map, Str key, const Data *value);
/* The same, for a key that has a line or is not a string. */
void data_map_set_key(DataMapBuilder *map, const Data *key, const Data *value);
/* Sets each entry of `other`, if that is a map. */
void data_map_set_all(DataMapBuilder *map, const Data *other);
/* The builder must not be used afterwards. */
const Data *data_map_finish(DataMapBuilder *map, uint32_t line);

/* Where both are maps, `under` updated with the entries of `over`. Otherwise `over`, or `under`
 * if `over` is absent. */
const Data *data_merge(Arena *out, const Data *under, const Data *over);
/* The same, and maps under the same key are merged in turn. */
const Data *data_merge_deep(Arena *out, const Data *under, const Data *over);
