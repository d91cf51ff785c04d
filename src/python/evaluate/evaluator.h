/* evaluator.h - follow what Python files would do when imported, and run nothing.
 *
 * It knows the language's own values and a few pure functions. Every other call goes to a host,
 * which knows some library. Where a condition is unknown, both ways are followed, under a doubt,
 * and what differs between them becomes unknown.
 * Invariant: all work spends fuel, and what is left undone without it is reported.
 * Invariant: files reach it through the host alone. One thread at a time may use it. */
#pragma once

#include "python/evaluate/value.h"

/* `__file__` starts with this, which stands for the repository's root. */
#define PY_ROOT "/repository"

typedef struct PyEvaluator PyEvaluator;

typedef struct {
    Str path, text;
    const PyNode *tree; /* NULL if it does not parse */
} PySource;

/* Why the code at hand may not run, or may run many times. */
typedef struct {
    Place place;
    Str code; /* the condition, or what the loop goes over */
    bool is_loop;
    /* A value with an earlier `born` is from before the doubt, so changing it is doubtful too. */
    uint32_t born;
} PyDoubt;

typedef struct {
    void *context;
    /* NULL if the repository has no such file. */
    const PySource *(*source)(void *context, Str path);
    /* The path, without .py, that `import name` means in a file. Empty for a library. */
    Str (*find_module)(void *context, Str importer, Str name);
    /* The file that `path` means in `reader`, whose path is put in `found`. False if none does. */
    bool (*read_file)(void *context, Str reader, Str path, Str *found, Str *text);
    /* The files at any depth below a folder, given from the root. */
    StrVec (*list_files)(void *context, Str folder);

    /* These return NULL for what they do not know. */
    PyValue *(*call)(void *context, const PyCall *call);
    PyValue *(*attribute)(void *context, PyValue *hosted, Str name);
    PyValue *(*operate)(void *context, Str symbol, PyValue *left, PyValue *right);
    /* A `with` block over a hosted value begins or ends. */
    void (*enter)(void *context, PyValue *hosted, bool begins);
} PyHost;

/* Everything that it makes is in `arena`. */
PyEvaluator *py_evaluator_new(Arena *arena, const PyHost *host);
void py_refuel(PyEvaluator *evaluator, size_t steps);
/* False, until it is refuelled, if there is not that much left. */
bool py_spend(PyEvaluator *evaluator, size_t steps);
/* Whether a limit has stopped something since it was last refuelled. */
bool py_ran_out(const PyEvaluator *evaluator);

/* Follows a file, unless it was imported before. Returns its PY_MODULE. */
PyValue *py_import_file(PyEvaluator *evaluator, Str path);
bool py_was_imported(const PyEvaluator *evaluator, Str path);
PyValue *py_call(PyEvaluator *evaluator, const PyCall *call);
/* Follows a function that someone else will call later, with these arguments and any others.
 * Gives each value that it may return. */
PyValueVec py_call_later(PyEvaluator *evaluator, const PyCall *call);
PyValue *py_attribute(PyEvaluator *evaluator, PyValue *object, Str name);

/* NULL where the code at hand surely runs, and once. */
const PyDoubt *py_doubt(const PyEvaluator *evaluator);
Place py_place(const PyEvaluator *evaluator);
/* The latest call on the way here that is in the file whose top level is being followed. */
Place py_outer_place(const PyEvaluator *evaluator);

/* ---- Making values ---- */

PyValue *py_new(PyEvaluator *evaluator, PyType type);
/* `origin` may be NULL. */
PyValue *py_unknown(PyEvaluator *evaluator, PyValue *origin);
PyValue *py_text(PyEvaluator *evaluator, Str text);
/* As str() gives it. It is always a PY_TEXT. */
PyValue *py_to_text(PyEvaluator *evaluator, PyValue *value);
/* What a loop over it would visit. It is always a PY_SEQUENCE, and may be `value` itself. */
PyValue *py_to_sequence(PyEvaluator *evaluator, PyValue *value);
void py_append(PyEvaluator *evaluator, PyValue *sequence, PyValue *item);
void py_set(PyEvaluator *evaluator, PyValue *mapping, PyValue *key, PyValue *value);
/* Sets each entry of `other`. */
void py_update(PyEvaluator *evaluator, PyValue *mapping, PyValue *other);
/* A call with no arguments yet. */
PyCall py_new_call(PyEvaluator *evaluator, PyValue *callee);
/* The contents of a YAML or JSON file's text, or unknown. */
PyValue *py_load_data(PyEvaluator *evaluator, PyValue *text, bool is_json);
/* The text of the file at a path, or unknown. */
PyValue *py_read_text(PyEvaluator *evaluator, PyValue *path);

/* A function's docstring, or the empty string. */
Str py_docstring(const PyValue *function);
