/* own_change.h - what differs in a relation when both revisions are given the same inputs. */
#pragma once

#include "change/decision.h"

/* Compares its SQL or its content, and its settings. The pair must have both sides. */
void own_change_find(Decision *decision);
