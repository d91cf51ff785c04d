/* state_modified.h - what dbt's `state:modified+` would build, to set beside the rebuild set. */
#pragma once

#include "change/pair.h"

/* Tests and ephemeral models are left out. The result is in `worker->keep`. */
ResourceVec state_modified_find(const Revisions *revisions, Worker *worker);
