/* reason.h - why a relation is rebuilt or listed, in words. */
#pragma once

#include "change/decision.h"

/* Marks the pair to be built, for the strongest reason that it has, if it has any. */
void reason_choose(Decision *decision);
/* Why it is listed although nobody edited it. */
Str reason_for_listing(const Decision *decision);
void reason_add_notes(Decision *decision);
