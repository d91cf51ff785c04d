/* malformed.h - SQL that binds, and that fails all the same in the statement that dbt runs. */
#pragma once

#include "graph/binding.h"

/* What is wrong with it, in words, or nothing. `binding` may be NULL. */
Str malformed_describe(Arena *out, const Binding *binding);
