/* through.h - choose the models above a relation that a proof may look through.
 *
 * A rename, a moved filter or a split changes several models and leaves the result alone. That
 * shows once the SQL of those models stands in place of their names. */
#pragma once

#include "change/decision.h"

/* The nearest such models, parents first. Empty if looking through them cannot help. */
PairVec through_choose(const Decision *decision);
