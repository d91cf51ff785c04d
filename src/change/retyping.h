/* retyping.h - the types that a changed column is stored with, before and after.
 *
 * The diff speaks of a formula's type, which a literal does not have. A table's column does. */
#pragma once

#include "change/pair.h"

typedef struct {
    Str was, now; /* empty where it is not known */
} Retyping;

/* For a column that the pair's diff lists. */
Retyping retyping_of(const Pair *pair, const ColumnChange *change);
/* " from a to b", " to b" or nothing, as far as the types are known. */
Str retyping_describe(Arena *out, Retyping types);

static inline bool retyping_is_certain(Retyping types) {
    return types.was.len > 0 && types.now.len > 0 && !str_eq(types.was, types.now);
}

/* As when a cast comes or goes around a column whose type is not known. */
static inline bool retyping_is_likely(Retyping types) {
    return (types.was.len > 0) != (types.now.len > 0);
}
