#include "base/positions.h"

static int compare_positions(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

void positions_sort_unique(PositionVec *positions) {
    vec_sort(positions, compare_positions);
    size_t kept = 0;
    for (size_t i = 0; i < positions->len; i++)
        if (kept == 0 || positions->items[kept - 1] != positions->items[i])
            positions->items[kept++] = positions->items[i];
    positions->len = kept;
}

PositionVec positions_in_both(Arena *out, const PositionVec *a, const PositionVec *b) {
    PositionVec both = {0};
    for (size_t i = 0, j = 0; i < a->len; i++) {
        while (j < b->len && b->items[j] < a->items[i])
            j++;
        if (j < b->len && b->items[j] == a->items[i])
            vec_push(out, &both, a->items[i]);
    }
    return both;
}
