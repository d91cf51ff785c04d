/* positions.h - sets of positions in some list, kept in ascending order. */
#pragma once

#include "base/vec.h"

typedef VEC(uint32_t) PositionVec;

/* Makes a set of any positions. */
void positions_sort_unique(PositionVec *positions);
PositionVec positions_in_both(Arena *out, const PositionVec *a, const PositionVec *b);

/* In any order. */
static inline bool positions_contain(const PositionVec *positions, size_t position) {
    for (size_t i = 0; i < positions->len; i++)
        if (positions->items[i] == position)
            return true;
    return false;
}
