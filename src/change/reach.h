/* reach.h - what lies downstream of each listed change, found for all of them in one pass. */
#pragma once

#include "change/pair.h"

/* Fills in `reach` and `breaks` throughout the listed relations. One thread may call it, once. */
void reach_trace(Revisions *revisions, Worker *worker);
