/* quote.h - names and values in the SQL that a review writes.
 *
 * Invariant: whatever they hold, the results stay one name or one value in that dialect. */
#pragma once

#include "project/stored.h"
#include "sql/dialect.h"

Str quote_name(Arena *out, const Dialect *dialect, Str name);
/* Leaves out the parts that are empty, so it also names a schema. */
Str quote_relation(Arena *out, const Dialect *dialect, RelationName relation);
Str quote_text(Arena *out, const Dialect *dialect, Str text);

/* How the warehouse stores a table's or a schema's name that is written without quotes. */
Str quote_folded(Arena *out, const Dialect *dialect, Str bare);

/* What a `{name}` in a pattern stands for. */
typedef struct {
    const char *name;
    Str text;
} Blank;

/* Fills in the blanks of `pattern` in one pass, so a text that holds braces is left as it is.
 * The list ends with {0}. */
Str quote_fill(Arena *out, const char *pattern, const Blank *blanks);
#define FILL(out, pattern, ...) quote_fill((out), (pattern), (const Blank[]){__VA_ARGS__, {0}})
