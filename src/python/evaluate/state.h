/* state.h - the evaluator's own state, and what its files share. Private to python/evaluate/. */
#pragma once

#include "base/buf.h"
#include "python/evaluate/evaluator.h"

enum {
    PY_NESTING_LIMIT = 2500, /* expressions, statements and calls inside each other */
    PY_TEXT_LIMIT = 4 << 20,
    PY_BYTES_PER_STEP = 64,
};

struct PyScope {
    Map variables; /* a NULL value is unbound */
    Map outer;     /* the names declared global or nonlocal, each with its scope */
    PyScope *parent;
    const PySource *source;
    PyValue *owner; /* in a method, its class */
    PyValue *self;
    Str imported_whole; /* the last library from which it imported `*` */
};

typedef enum { PY_GOES_ON, PY_BREAKS, PY_CONTINUES, PY_RETURNS, PY_RAISES } PyFlow;

/* One function or file that is being followed. */
typedef struct PyFrame {
    struct PyFrame *caller;
    const PyNode *function; /* NULL for a file */
    PyValueVec results;     /* of each return that may have been taken */
    PyValue *yields;        /* NULL if it is no generator */
    uint32_t born;          /* see PyDoubt */
    bool may_break;         /* the innermost loop may have ended */
} PyFrame;

struct PyEvaluator {
    Arena *arena;
    PyHost host;
    size_t fuel, nesting, unfollowed_calls;
    bool ran_out;
    Map modules; /* by their `text` */
    Map built_ins;
    PyValue *none, *booleans[2];

    PyScope *scope;
    PyFrame *frame;
    const PyNode *at;
    Place outer_place;
    const PyDoubt *doubt;
    uint32_t clock; /* the `born` of the newest doubt */
};

/* ---- evaluator.c ---- */

Str py_code_of(const PyEvaluator *evaluator, const PyNode *node);
/* Begins a doubt, and returns the one to restore after it. */
const PyDoubt *py_begin_doubt(PyEvaluator *evaluator, const PyNode *cause, bool is_loop);
bool py_changes_in_doubt(const PyEvaluator *evaluator, const PyValue *changed);
/* What is known of a value that is one or the other. Either may be NULL. */
PyValue *py_either(PyEvaluator *evaluator, PyValue *a, PyValue *b);

/* ---- value.c ---- */

PyValue *py_int(PyEvaluator *evaluator, int64_t number);
PyValue *py_from_truth(PyEvaluator *evaluator, PyTruth truth);
PyTruth py_is_none(const PyValue *value);
void py_extend(PyEvaluator *evaluator, PyValue *sequence, PyValue *other);
/* NULL if the key is surely absent. */
PyValue *py_lookup(PyEvaluator *evaluator, PyValue *mapping, const PyValue *key);
void py_remove(PyEvaluator *evaluator, PyValue *mapping, const PyValue *key);
/* After a change that was not followed. */
void py_forget_items(PyEvaluator *evaluator, PyValue *container);
PyValue *py_pair(PyEvaluator *evaluator, PyValue *first, PyValue *second);
/* A new sequence of what a loop over `items` would visit, or an empty one for NULL. */
PyValue *py_list_of(PyEvaluator *evaluator, PyValue *items);
/* As dict(first, **keywords) gives it. `first` may be NULL. */
PyValue *py_dict_of(PyEvaluator *evaluator, PyValue *first, PyValue *keywords);
/* Of a sequence or a mapping. Any other value is returned as it is. */
PyValue *py_shallow_copy(PyEvaluator *evaluator, PyValue *value);

/* ---- text.c ---- */

/* A text being joined. Start with `PyJoin join = {evaluator};`. */
typedef struct {
    PyEvaluator *evaluator;
    Buf text;
    bool is_partial;
    Place place; /* of its first piece */
} PyJoin;

void py_join_add(PyJoin *join, PyValue *value);
void py_join_add_text(PyJoin *join, Str text);
/* As `{value!conversion:format}` gives it. */
void py_join_add_field(PyJoin *join, PyValue *value, Str conversion, Str format);
PyValue *py_join_finish(PyJoin *join);
PyValue *py_percent_format(PyEvaluator *evaluator, PyValue *format, PyValue *values);
bool py_is_ascii(Str text);
PyValue *py_dedent(PyEvaluator *evaluator, PyValue *text);

/* ---- The library. Each returns NULL for what it does not know. ---- */

PyValue *py_text_method(PyEvaluator *evaluator, PyValue *text, Str name, const PyCall *call);
PyValue *py_container_method(PyEvaluator *evaluator, PyValue *self, Str name, const PyCall *call);
PyValue *py_path_method(PyEvaluator *evaluator, PyValue *path, Str name, const PyCall *call);
PyValue *py_path_attribute(PyEvaluator *evaluator, PyValue *path, Str name);
PyValue *py_path_function(PyEvaluator *evaluator, Str name, const PyCall *call);
PyValue *py_built_in(PyEvaluator *evaluator, Str name, const PyCall *call);
bool py_is_built_in(Str name);
PyValue *py_substitute(PyEvaluator *evaluator, const PyCall *call);
PyValue *py_join_path(PyEvaluator *evaluator, PyValue *folder, PyValue *name);

/* ---- The language ---- */

PyValue *py_evaluate(PyEvaluator *evaluator, const PyNode *node);
PyFlow py_execute(PyEvaluator *evaluator, const PyNode *node);
void py_assign(PyEvaluator *evaluator, const PyNode *target, PyValue *value);
void py_assign_name(PyEvaluator *evaluator, Str name, PyValue *value);
PyValue *py_operate(PyEvaluator *evaluator, Str symbol, PyValue *left, PyValue *right);
PyTruth py_compare(PyEvaluator *evaluator, Str symbol, PyValue *left, PyValue *right);
PyValue *py_subscript(PyEvaluator *evaluator, PyValue *object, PyValue *index);
/* A bound may be NULL. */
PyValue *py_slice(PyEvaluator *evaluator, PyValue *object, PyValue *const bounds[3]);

PyScope *py_new_scope(PyEvaluator *evaluator, PyScope *parent);
PyValue *py_define_function(PyEvaluator *evaluator, const PyNode *node);
PyValue *py_define_class(PyEvaluator *evaluator, const PyNode *node);
PyValue *py_decorate(PyEvaluator *evaluator, const PyNode *decorator, PyValue *decorated);
PyValue *py_instantiate(PyEvaluator *evaluator, const PyCall *call);
/* `super().__init__(...)`, where no class of the repository is above. */
void py_initialise_base(PyEvaluator *evaluator, PyValue *object, const PyCall *call);
/* Of a PY_TYPE, PY_OBJECT or PY_SUPER. NULL if the repository's classes do not have it. */
PyValue *py_class_attribute(PyEvaluator *evaluator, PyValue *object, Str name);

void py_execute_import(PyEvaluator *evaluator, const PyNode *node);
/* Of a PY_MODULE, or of a library's name. */
PyValue *py_module_attribute(PyEvaluator *evaluator, PyValue *module, Str name);
