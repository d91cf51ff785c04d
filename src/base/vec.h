/* vec.h - growable arrays in an arena.
 *
 * Invariant: {0} is an empty vector, and a push may move the items. */
#pragma once

#include <stdlib.h>

#include "base/arena.h"

#define VEC(Type)                                                                                  \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t len, cap;                                                                           \
    }

/* Returns `items` with room for `needed` of them, and updates `cap`. */
void *vec_grow(Arena *arena, void *items, size_t *cap, size_t needed, size_t item_size);

/* These evaluate `vec` more than once, and the pushed value must not itself push to `vec`. */
#define vec_reserve(arena, vec, needed)                                                            \
    ((needed) > (vec)->cap ? (void)((vec)->items = vec_grow((arena), (vec)->items, &(vec)->cap,    \
                                                            (needed), sizeof(*(vec)->items)))      \
                           : (void)0)
#define vec_push(arena, vec, ...)                                                                  \
    (vec_reserve((arena), (vec), (vec)->len + 1), (vec)->items[(vec)->len] = (__VA_ARGS__),        \
     (void)(vec)->len++)
#define vec_last(vec) ((vec)->items[(vec)->len - 1])
#define vec_sort(vec, compare)                                                                     \
    ((vec)->len > 1 ? qsort((vec)->items, (vec)->len, sizeof(*(vec)->items), (compare)) : (void)0)
