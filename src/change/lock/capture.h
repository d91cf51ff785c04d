/* capture.h - upstream columns that take over a name which would otherwise mean something else.
 *
 * In `select a + 1 as x, x * 2 as y from t`, y changes once t gains a column x, although every
 * column that it read before is as it was. */
#pragma once

#include "change/lock/pinning.h"

/* Looks only at columns whose key is in the set `keys`. The result maps a table's key to a set of
 * its columns' keys. After reads_find. */
Map capture_find(const Pinner *pinner, const Map *keys);
