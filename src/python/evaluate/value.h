/* value.h - what a Python expression is known to give, without running it.
 *
 * Invariant: a value that is not PY_UNKNOWN and not `is_partial` is what Python would have.
 * Invariant: values are never NULL, except where a lookup says that it may find nothing. */
#pragma once

#include "base/map.h"
#include "python/syntax.h"

typedef enum {
    PY_UNKNOWN,
    PY_NONE,
    PY_BOOL,     /* number */
    PY_INT,      /* number */
    PY_TEXT,     /* text; a path too */
    PY_SEQUENCE, /* items; a list, tuple, set or generator */
    PY_MAPPING,  /* items are the keys, and `members` has their values in the same order */
    PY_CODE,     /* a function: node, scope; items are its defaults, origin its `self`, and member
                  * the library decorator on it, such as "property" */
    PY_PARTIAL,  /* functools.partial: call */
    PY_TYPE,     /* a class of the repository: node, members; items are its bases */
    PY_OBJECT,   /* members; origin is its PY_TYPE, or NULL if the host made it */
    PY_SUPER,    /* origin is the object, and the one item is the class to look above */
    PY_MODULE,   /* scope; text is its path without .py or /__init__.py */
} PyType;

typedef struct PyValue PyValue;
typedef struct PyScope PyScope;
typedef VEC(PyValue *) PyValueVec;

typedef struct {
    PyValue *callee;
    PyValueVec positional;
    PyValue *keywords; /* a PY_MAPPING; partial if further arguments of either kind may be given */
    Place place;
    PyValue *instance; /* the object whose __init__ passed this on to a library's class, or NULL */
} PyCall;

struct PyValue {
    PyType type;
    /* A text has `{{ code }}` for what is not known. A container may have more or fewer items. */
    bool is_partial;
    bool is_path, is_set, is_tuple;
    bool is_file;  /* a text that is all of the file at `place` */
    uint32_t born; /* see PyDoubt */
    int64_t number;
    Str text;    /* of what is unknown, the code that gave it */
    Place place; /* where it was made */
    PyValueVec items;
    Map members;
    const PyNode *node;
    PyScope *scope;
    void *hosted; /* what it means to the host */

    /* What can be said of an unknown value. Each may be empty. */
    Str name;           /* as imported from a library: "airflow.DAG"; or a built-in's */
    Str member;         /* it is this attribute of `origin` */
    const PyCall *call; /* it is the result of this */
    PyValue *origin;    /* it was worked out from this */
};

typedef enum { PY_FALSE, PY_TRUE, PY_MAYBE } PyTruth;

PyTruth py_truth(const PyValue *value);
PyTruth py_equal(const PyValue *a, const PyValue *b);

/* These take NULL for an absent value. */

static inline bool py_is(const PyValue *value, PyType type) {
    return value && value->type == type;
}

static inline bool py_is_nothing(const PyValue *value) {
    return !value || value->type == PY_NONE;
}

/* Of that type, with no part unknown. */
static inline bool py_is_whole(const PyValue *value, PyType type) {
    return py_is(value, type) && !value->is_partial;
}

/* Empty unless it is a text, whole or not. */
static inline Str py_text_of(const PyValue *value) {
    return py_is(value, PY_TEXT) ? value->text : (Str){0};
}

/* A mapping's value for a text key, or NULL. */
static inline PyValue *py_get(const PyValue *mapping, const char *key) {
    return py_is(mapping, PY_MAPPING) ? map_get(&mapping->members, str_from(key)) : NULL;
}

enum { PY_BY_NAME_ONLY = 1000 };

/* NULL if it is given neither by name nor at that position. */
PyValue *py_argument(const PyCall *call, const char *name, size_t position);
/* The last part of a library's name: "DAG" for airflow.DAG. */
Str py_short_name(const PyValue *value);
/* The call of a library's class or function by that short name which gave it, or NULL. */
const PyCall *py_made_by(const PyValue *value, const char *short_name);
