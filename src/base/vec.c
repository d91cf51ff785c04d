#include "base/vec.h"

void *vec_grow(Arena *arena, void *items, size_t *cap, size_t needed, size_t item_size) {
    size_t grown = *cap ? *cap * 2 : 4;
    if (grown < needed)
        grown = needed;
    items = arena_grow(arena, items, *cap * item_size, grown * item_size);
    *cap = grown;
    return items;
}
