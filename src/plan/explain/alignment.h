/* alignment.h - number the readings of two queries so that as little as possible seems changed.
 *
 * Invariant: on each side, the readings of one table have the numbers from 0 up, each once. */
#pragma once

#include "plan/explain/explain.h"

typedef struct {
    Explainer *e;
    Variables variables;
    uint32_t *numbers; /* for each of the variables */
} Readings;

/* For one side or two. Fills in `numbers` and each explainer's labelling. */
void readings_number(Readings *sides, const RootVec *roots, size_t side_count);
