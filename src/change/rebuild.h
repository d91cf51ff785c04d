/* rebuild.h - from the verdicts to what dbt must run. */
#pragma once

#include "change/pair.h"

/* Adds what must run although its data is the same. One thread may call it, once. */
Rebuild rebuild_plan(Revisions *revisions, Worker *worker);
/* Whether a test or an exposure that both revisions have is defined differently. */
bool rebuild_check_differs(const Pair *pair);
