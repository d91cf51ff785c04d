/* type_names.h - each dialect's names for its plain types, for type.c alone.
 *
 * Invariant: a canonical name is itself a spelling of its type in that dialect, so it cannot
 * collide with a spelling that is not understood. */
#pragma once

#include "sql/type.h"

/* What numbers in parentheses after the name mean. */
typedef enum {
    TYPE_TAKES_NOTHING,
    TYPE_TAKES_SIZE,        /* a length, or the digits of a second */
    TYPE_TAKES_DIGITS,      /* a precision, and a scale that is 0 if left out */
    TYPE_TAKES_UNUSED_SIZE, /* a length that the engine ignores */
    TYPE_TAKES_FLOAT_BITS,  /* a mantissa, which picks single or double precision */
} TypeArguments;

typedef struct {
    unsigned dialects;
    TypeFamily family;
    const char *name;      /* canonical, without arguments */
    const char *spellings; /* separated by commas */
    TypeArguments takes;
    /* Without arguments; 0 if there is none. They are part of the name if it takes arguments. */
    int precision, scale;
} TypeName;

/* NULL past the last. */
const TypeName *type_name_at(size_t index);
