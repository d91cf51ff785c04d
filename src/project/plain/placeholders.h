/* placeholders.h - make a likeness of a statement that a program fills in before it runs:
 * `{{ jinja }}`, Python's `{name}`, `%s` and `%(name)s`, and psql's `:name`. */
#pragma once

#include "base/hash.h"

typedef struct {
    Str sql;   /* with a name or a string for each placeholder, on the same lines */
    Str first; /* the first placeholder or Jinja tag as written; empty if there is none */
    Hash hash; /* of every placeholder as written */
} Likeness;

Likeness placeholders_fill(Arena *out, Str sql);
