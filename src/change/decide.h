/* decide.h - give each pair its verdict: what changed in it, and what reaches it. */
#pragma once

#include "change/pair.h"

/* Decides every pair, on the pool. They must have been surveyed. */
void decide_all(Revisions *revisions);
/* Returns once the pair is decided. Work on one pair may ask this only of an earlier one. */
void decide_pair(Revisions *revisions, Pair *pair, Worker *worker);
