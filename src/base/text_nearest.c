/* text_nearest.c - the name that a slip of the hand was meant to be. */
#include "base/text.h"

enum { LONGEST_NAME = 127 };

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static bool same_letter(Str a, size_t i, Str b, size_t j) {
    return ascii_lower(a.ptr[i]) == ascii_lower(b.ptr[j]);
}

/* The fewest insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`. */
static size_t edit_distance(Str a, Str b) {
    size_t rows[3][LONGEST_NAME + 1] = {0};
    for (size_t i = 0; i <= a.len; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        const size_t *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b.len; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            row[j] = smaller(smaller(above[j], row[j - 1]) + 1,
                             above[j - 1] + !same_letter(a, i - 1, b, j - 1));
            if (i > 1 && j > 1 && same_letter(a, i - 1, b, j - 2) &&
                same_letter(a, i - 2, b, j - 1))
                row[j] = smaller(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a.len % 3][b.len];
}

Str text_nearest(Str typed, const StrVec *candidates) {
    size_t tolerated = smaller(typed.len / 4 + 1, 3);
    size_t best = tolerated + 1;
    Str nearest = {0};
    for (size_t i = 0; i < candidates->len; i++) {
        Str candidate = candidates->items[i];
        if (typed.len > LONGEST_NAME || candidate.len > LONGEST_NAME)
            continue;
        size_t distance = edit_distance(typed, candidate);
        if (typed.len >= 3 && str_starts_with(candidate, typed))
            distance = smaller(distance, tolerated);
        if (distance < best) {
            best = distance;
            nearest = candidate;
        }
    }
    return nearest;
}
