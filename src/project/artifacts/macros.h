/* macros.h - what a template could depend on, told from its words and without rendering it.
 *
 * Invariant: every word in a tag is taken for a use of each macro and var of that name, so a reach
 * errs only by being wide. */
#pragma once

#include "base/data.h"
#include "project/artifacts/outline.h"

/* The macros and vars of one manifest. One thread at a time uses it. */
typedef struct Macros Macros;

/* `vars` may be NULL. */
Macros *macros_new(Arena *arena, const Data *macros, Str adapter, const Data *vars);
/* Of every macro of that name, and of those that it may dispatch to. */
CodeReach macros_reach(Macros *macros, Str name);
/* Of a whole template. */
CodeReach macros_reach_of_text(Macros *macros, Str source);
/* The template's outline, with the reach of each piece. */
Outline macros_outline(Arena *out, Macros *macros, Str source);
void macros_add_reach(CodeReach *total, CodeReach more);
