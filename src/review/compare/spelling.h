/* spelling.h - the few things in a comparison's SQL that each warehouse writes its own way.
 *
 * In a template, $1 and $2 stand for its arguments. */
#pragma once

#include "sql/dialect.h"

typedef struct {
    unsigned dialects;
    const char *as_text; /* any value, NULL for NULL */
    /* For a document, array, map or struct, where `as_text` would write ['a, b'] as ['a', 'b'], or
     * "1" as 1. May be NULL. */
    const char *nested_text;
    const char *exact_text; /* a text, without a collation that would hide a change of case */
    /* Equal or both NULL, in a form that a full join can hash. */
    const char *same_key;
    const char *as_float;
    const char *wide_integer; /* so that a subtraction does not overflow */
    const char *hours_before; /* $2 hours before the timestamp $1 */
    const char *both_bits;    /* the bits that $1 and $2 share */
    const char *create_table;
    /* Where arrays, maps and structs have an equality, one that holds a text or an interval is
     * paired with its own text, which no collation reaches. Both are NULL elsewhere. */
    const char *paired, *unpaired;
} Spelling;

/* Only for a dialect that a review can connect to. */
const Spelling *spelling_of(const Dialect *dialect);
Str spelling_fill(Arena *out, const char *template, Str first, Str second);
