/* diag.h - errors as values: a place, a fact and a way out.
 *
 * A function that can fail returns false or NULL and fills the caller's Diag. Nothing below the
 * command line prints or exits. */
#pragma once

#include "base/str.h"

typedef struct {
    Str path;              /* empty where the layer knows no files; its caller fills it in */
    uint32_t line, column; /* from 1; 0 if unknown */
} Place;

typedef struct {
    Place place;
    Str message; /* lower case, no full stop; empty means no error */
    Str hint;    /* what to do about it, in whole sentences; may be empty */
} Diag;

typedef VEC(Diag) DiagVec;

/* Something downwind declined to judge, and why. */
typedef struct {
    Str node; /* the plain name of what it concerns; empty for a whole file */
    Diag why;
} Refusal;

typedef VEC(Refusal) RefusalVec;

static inline bool diag_failed(const Diag *diag) {
    return diag->message.len > 0;
}

/* Replaces `diag`. Returns false, so that a failing function can return its result. */
bool diag_set(Arena *out, Diag *diag, Place place, const char *format, ...) PRINTF_LIKE(4, 5);
/* Also returns false. */
bool diag_hint(Arena *out, Diag *diag, const char *format, ...) PRINTF_LIKE(3, 4);
Diag diag_copy(Arena *out, const Diag *diag);

/* The line and column of a byte offset. Columns count characters. */
Place place_at(Str path, Str text, size_t offset);
/* "path:line:column", without the parts that are unknown. */
Str place_format(Arena *out, Place place);
