/* evaluator.c - its fuel, its place in the code, and its doubts. */
#include "python/evaluate/state.h"

PyEvaluator *py_evaluator_new(Arena *arena, const PyHost *host) {
    PyEvaluator *evaluator = NEW(arena, PyEvaluator);
    *evaluator = (PyEvaluator){arena, *host};
    evaluator->none = py_new(evaluator, PY_NONE);
    for (int i = 0; i < 2; i++) {
        evaluator->booleans[i] = py_new(evaluator, PY_BOOL);
        evaluator->booleans[i]->number = i;
    }
    return evaluator;
}

void py_refuel(PyEvaluator *evaluator, size_t steps) {
    evaluator->fuel = steps;
    evaluator->ran_out = false;
}

bool py_ran_out(const PyEvaluator *evaluator) {
    return evaluator->ran_out;
}

bool py_spend(PyEvaluator *evaluator, size_t steps) {
    evaluator->ran_out |= steps > evaluator->fuel || evaluator->nesting > PY_NESTING_LIMIT;
    evaluator->fuel = evaluator->ran_out ? 0 : evaluator->fuel - steps;
    return !evaluator->ran_out;
}

Place py_place(const PyEvaluator *evaluator) {
    return evaluator->at ? (Place){evaluator->scope->source->path, evaluator->at->line}
                         : (Place){0};
}

Place py_outer_place(const PyEvaluator *evaluator) {
    Place here = py_place(evaluator);
    return str_eq(here.path, evaluator->outer_place.path) ? here : evaluator->outer_place;
}

Str py_code_of(const PyEvaluator *evaluator, const PyNode *node) {
    return node ? str_slice(evaluator->scope->source->text, node->at, node->end) : (Str){0};
}

/* ---- Doubt ---- */

const PyDoubt *py_doubt(const PyEvaluator *evaluator) {
    return evaluator->doubt;
}

const PyDoubt *py_begin_doubt(PyEvaluator *evaluator, const PyNode *cause, bool is_loop) {
    const PyDoubt *outer = evaluator->doubt;
    PyDoubt doubt = {.is_loop = is_loop, .born = ++evaluator->clock};
    if (cause) {
        doubt.place = (Place){evaluator->scope->source->path, cause->line};
        doubt.code = py_code_of(evaluator, cause);
    }
    evaluator->doubt = arena_copy(evaluator->arena, &doubt, sizeof doubt);
    return outer;
}

bool py_changes_in_doubt(const PyEvaluator *evaluator, const PyValue *changed) {
    return evaluator->doubt && changed->born < evaluator->doubt->born;
}

PyValue *py_either(PyEvaluator *evaluator, PyValue *a, PyValue *b) {
    if (!a || !b || a == b)
        return a ? a : b;
    bool is_container = a->type == PY_SEQUENCE || a->type == PY_MAPPING;
    if (!is_container && a->type == b->type && py_equal(a, b) == PY_TRUE)
        return a;
    if (a->type != PY_SEQUENCE || b->type != PY_SEQUENCE)
        return py_unknown(evaluator, NULL);
    /* Lists of tasks are often built this way, and the tasks still have an order. */
    PyValue *both = py_new(evaluator, PY_SEQUENCE);
    size_t shared = 0;
    while (shared < a->items.len && shared < b->items.len &&
           py_equal(a->items.items[shared], b->items.items[shared]) == PY_TRUE)
        shared++;
    py_extend(evaluator, both, a);
    for (size_t i = shared; i < b->items.len; i++)
        py_append(evaluator, both, b->items.items[i]);
    both->is_partial |= b->is_partial || shared < a->items.len || shared < b->items.len;
    return both;
}
