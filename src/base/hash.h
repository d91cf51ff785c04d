/* hash.h - 128-bit hashes, wide enough that equal hashes are taken to mean equal content.
 *
 * Invariant: a hash depends on content alone, never on addresses or the run. */
#pragma once

#include "base/str.h"

typedef struct {
    uint64_t low, high;
} Hash;

Hash hash_bytes(const void *bytes, size_t size);
/* Extends `seed` with one more item. Order matters. */
Hash hash_mix(Hash seed, Hash item);

static inline Hash hash_str(Str text) {
    return hash_bytes(text.ptr, text.len);
}

static inline Hash hash_mix_int(Hash seed, uint64_t item) {
    return hash_mix(seed, (Hash){item, 0});
}

static inline Hash hash_mix_str(Hash seed, Str item) {
    return hash_mix(seed, hash_str(item));
}

/* Adds an item to the hash of a multiset, which starts at {0}. Order does not matter. */
static inline Hash hash_add(Hash total, Hash item) {
    uint64_t low = total.low + item.low;
    return (Hash){low, total.high + item.high + (low < item.low)};
}

/* The hash as the key of a Map. */
static inline Str hash_as_key(Arena *out, Hash hash) {
    return str_copy(out, (Str){(const char *)&hash, sizeof hash});
}

static inline bool hash_eq(Hash a, Hash b) {
    return a.low == b.low && a.high == b.high;
}

static inline int hash_compare(Hash a, Hash b) {
    if (a.high != b.high)
        return a.high < b.high ? -1 : 1;
    return (a.low > b.low) - (a.low < b.low);
}
