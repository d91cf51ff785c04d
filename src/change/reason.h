/* reason.h - why a relation is rebuilt or listed, in words. */
#pragma once

#include "change/decision.h"

/* Marks the pair to be built, for the strongest reason that it has, if it has any. */
void reason_choose(Decision *decision);
/* Why it is listed although nobody edited it. */
Str reason_for_listing(const Decision *decision);
void reason_add_notes(Decision *decision);
/* Puts the Jinja that each placeholder stands for into the formulas and conditions. */
void reason_spell_out_doubts(Decision *decision);
