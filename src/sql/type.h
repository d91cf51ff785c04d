/* type.h - SQL types, with each dialect's aliases and defaults resolved.
 *
 * Invariant: a NULL `const Type *` is an unknown type, and every function here accepts it.
 * Invariant: within one dialect, equal names mean the same type. */
#pragma once

#include "sql/dialect.h"

typedef enum {
    TYPE_OTHER, /* only its spelling is known */
    TYPE_BOOLEAN,
    TYPE_INTEGER,
    TYPE_DECIMAL,
    TYPE_FLOAT,
    TYPE_TEXT,
    TYPE_BYTES,
    TYPE_DATE,
    TYPE_TIME,
    TYPE_TIMESTAMP,
    TYPE_INTERVAL,
    TYPE_DOCUMENT, /* JSON, VARIANT, SUPER and the like */
    TYPE_ARRAY,
    TYPE_MAP,
    TYPE_STRUCT,
} TypeFamily;

typedef struct Type Type;

typedef struct {
    Str name; /* empty for an array's element and a map's key and value */
    const Type *type;
} TypeField;

struct Type {
    TypeFamily family;
    Str name;             /* canonical and lower case, such as "decimal(18,3)" */
    int precision, scale; /* bits, digits or length, by family; -1 if there is none */
    const TypeField *fields;
    size_t field_count;
};

/* Never fails: a spelling that is not understood is a TYPE_OTHER that keeps all of its meaning.
 * The result is static or lives in `out`. */
const Type *type_from_text(Arena *out, const Dialect *dialect, Str spelling);
/* A copy that outlives the original's arena. */
const Type *type_copy(Arena *out, const Type *type);

/* Both are known, and they are the same. */
static inline bool type_same(const Type *a, const Type *b) {
    return a && b && str_eq(a->name, b->name);
}

static inline bool type_is(const Type *type, TypeFamily family) {
    return type && type->family == family;
}

static inline bool type_is_double(const Type *type) {
    enum { DOUBLE_BITS = 64 };
    return type_is(type, TYPE_FLOAT) && type->precision == DOUBLE_BITS;
}

/* Whether two values of the type that compare equal can never be told apart. Not so for floats
 * (0 and -0), intervals, decimals of free scale, and text where collations or padding apply. */
bool type_equality_is_identity(const Dialect *dialect, const Type *type);
