/* copy.h - take a value out of one render, for use in others.
 *
 * Invariant: a copy shares its parts among themselves as the original does. */
#pragma once

#include "jinja/value.h"

/* Copies plain data into `keep`. False if `value` holds a doubt, a function, a macro, an object
 * other than a namespace, or a string that starts at the address of one of `pinned`. */
bool jinja_keep(Jinja *jinja, Arena *keep, JinjaValue value, const StrVec *pinned,
                JinjaValue *kept);
/* A copy of what jinja_keep gave, which this render may change. */
JinjaValue jinja_restore(Jinja *jinja, JinjaValue kept);
