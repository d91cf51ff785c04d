/* pairing.h - match the output columns of two queries by name. */
#pragma once

#include "plan/expand.h"

enum { BASE, HEAD, SIDES };

#define NO_COLUMN SIZE_MAX

typedef struct {
    Str name;         /* "*" for the rest */
    Str key;          /* empty for the rest */
    size_t at[SIDES]; /* its place among each side's columns, or NO_COLUMN */
    /* One side lists it, and the other may only hold it in a rest that both have. Unless the two
     * turn out to be the same column, it is new there, or gone. */
    bool is_listed[SIDES];
    bool beside_rest;
} ColumnPair;

typedef struct {
    VEC(ColumnPair) pairs; /* the head's columns in order, then the base's */
    Shape shapes[SIDES];
    StrVec keys[SIDES]; /* for each of a shape's columns */
    bool reordered;
} Pairing;

Pairing pair_columns(const Query *base, const Query *head);
