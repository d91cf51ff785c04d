#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

Hash hash_bytes(const void *bytes, size_t size) {
    XXH128_hash_t hash = XXH3_128bits(size ? bytes : "", size);
    return (Hash){hash.low64, hash.high64};
}

Hash hash_mix(Hash seed, Hash item) {
    Hash both[] = {seed, item};
    XXH128_hash_t hash = XXH3_128bits(both, sizeof both);
    return (Hash){hash.low64, hash.high64};
}
