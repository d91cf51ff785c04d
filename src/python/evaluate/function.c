/* function.c - defining and calling functions. */
#include "python/evaluate/state.h"

enum { CALL_DEPTH_LIMIT = 60 };

PyScope *py_new_scope(PyEvaluator *evaluator, PyScope *parent) {
    PyScope *scope = NEW(evaluator->arena, PyScope);
    scope->parent = parent;
    scope->source = parent ? parent->source : NULL;
    return scope;
}

PyCall py_new_call(PyEvaluator *evaluator, PyValue *callee) {
    return (PyCall){callee, .keywords = py_new(evaluator, PY_MAPPING), py_place(evaluator)};
}

/* ---- Defining ---- */

PyValue *py_define_function(PyEvaluator *evaluator, const PyNode *node) {
    PyValue *function = py_new(evaluator, PY_CODE);
    function->node = node;
    function->scope = evaluator->scope;
    const PyNode *parameters = node->children[0];
    for (size_t i = 0; i < parameters->count; i++) {
        const PyNode *given = parameters->children[i]->children[1];
        PyValue *fallback = given ? py_evaluate(evaluator, given) : NULL;
        vec_push(evaluator->arena, &function->items, fallback);
    }
    return function;
}

Str py_docstring(const PyValue *function) {
    const PyNode *body = py_is(function, PY_CODE) ? function->node->children[1] : NULL;
    bool has_one = body && body->kind == PY_BLOCK && body->children[0]->kind == PY_STRING;
    return has_one ? str_trim(body->children[0]->text) : (Str){0};
}

/* A decorator that nobody knows is taken to leave what it decorates as it is. */
PyValue *py_decorate(PyEvaluator *evaluator, const PyNode *decorator, PyValue *decorated) {
    PyValue *callee = py_evaluate(evaluator, decorator);
    evaluator->at = decorator;
    PyCall call = py_new_call(evaluator, callee);
    vec_push(evaluator->arena, &call.positional, decorated);
    PyValue *result = py_call(evaluator, &call);
    if (result->type == PY_UNKNOWN && decorated->type == PY_CODE && callee->name.len > 0)
        decorated->member = py_short_name(callee);
    return result->type == PY_UNKNOWN ? decorated : result;
}

/* ---- Arguments ---- */

static PyValue *take_rest(PyEvaluator *evaluator, const PyCall *call, size_t *next) {
    PyValue *rest = py_new(evaluator, PY_SEQUENCE);
    rest->is_tuple = true;
    while (*next < call->positional.len)
        py_append(evaluator, rest, call->positional.items[(*next)++]);
    return rest;
}

static PyValue *take_other_keywords(PyEvaluator *evaluator, const PyCall *call, const Map *bound) {
    PyValue *others = py_new(evaluator, PY_MAPPING);
    const PyValue *keywords = call->keywords;
    others->is_partial = keywords->is_partial;
    for (size_t i = 0; i < keywords->items.len; i++) {
        const MapEntry *entry = &keywords->members.entries.items[i];
        if (!map_find(bound, entry->key))
            py_set(evaluator, others, keywords->items.items[i], entry->value);
    }
    return others;
}

static void bind(PyEvaluator *evaluator, const PyValue *function, const PyCall *call, Map *bound) {
    const PyNode *parameters = function->node->children[0];
    PyValue *self = function->origin;
    size_t next = 0;
    for (size_t i = 0; i < parameters->count && py_spend(evaluator, 1); i++) {
        Str name = parameters->children[i]->text;
        size_t stars = str_starts_with(name, STR("**")) ? 2 : str_starts_with(name, STR("*"));
        if (str_is(name, "/"))
            continue;
        PyValue *value = stars == 2                    ? take_other_keywords(evaluator, call, bound)
                         : stars == 1                  ? take_rest(evaluator, call, &next)
                         : self                        ? self
                         : next < call->positional.len ? call->positional.items[next++]
                                                       : map_get(&call->keywords->members, name);
        if (!value && !call->keywords->is_partial)
            value = function->items.items[i];
        if (!value) {
            value = py_unknown(evaluator, NULL);
            value->text = name;
        }
        self = NULL;
        map_put(evaluator->arena, bound, str_slice(name, stars, name.len), value);
    }
}

/* ---- Calling ---- */

/* A recursion that nothing known would end is not followed. */
static bool is_too_deep(PyEvaluator *evaluator, const PyNode *function) {
    size_t depth = 0;
    for (const PyFrame *frame = evaluator->frame; frame; frame = frame->caller, depth++)
        if (frame->function == function && evaluator->doubt && evaluator->doubt->born > frame->born)
            return true;
    return depth > CALL_DEPTH_LIMIT && !py_spend(evaluator, SIZE_MAX);
}

/* Each value that it may return. */
static PyValueVec follow(PyEvaluator *evaluator, const PyValue *function, const PyCall *call) {
    const PyNode *node = function->node, *body = node->children[1];
    PyFrame frame = {evaluator->frame, node, .born = evaluator->clock};
    if (is_too_deep(evaluator, node))
        return frame.results;
    PyScope *scope = py_new_scope(evaluator, function->scope);
    bind(evaluator, function, call, &scope->variables);
    scope->owner = function->scope->owner;
    if (scope->owner && scope->variables.entries.len > 0)
        scope->self = scope->variables.entries.items[0].value;

    PyScope *outer_scope = evaluator->scope;
    const PyNode *outer_at = evaluator->at;
    const PyDoubt *outer_doubt = evaluator->doubt;
    Place outer_place = evaluator->outer_place;
    evaluator->outer_place = py_outer_place(evaluator);
    evaluator->scope = scope;
    evaluator->frame = &frame;
    PyValue *last = node->kind == PY_LAMBDA                     ? py_evaluate(evaluator, body)
                    : py_execute(evaluator, body) == PY_GOES_ON ? evaluator->none
                                                                : NULL;
    evaluator->frame = frame.caller;
    evaluator->scope = outer_scope;
    evaluator->at = outer_at;
    evaluator->doubt = outer_doubt;
    evaluator->outer_place = outer_place;

    if (frame.yields)
        frame.results.len = 0;
    if (frame.yields || last)
        vec_push(evaluator->arena, &frame.results, frame.yields ? frame.yields : last);
    return frame.results;
}

static PyValue *call_function(PyEvaluator *evaluator, const PyCall *call) {
    PyValueVec results = follow(evaluator, call->callee, call);
    PyValue *result = NULL;
    for (size_t i = 0; i < results.len; i++)
        result = py_either(evaluator, result, results.items[i]);
    return result;
}

static PyCall complete_partial(PyEvaluator *evaluator, const PyCall *call) {
    const PyCall *earlier = call->callee->call;
    PyCall whole = py_new_call(evaluator, earlier->positional.items[0]);
    whole.place = call->place;
    for (size_t i = 1; i < earlier->positional.len && py_spend(evaluator, 1); i++)
        vec_push(evaluator->arena, &whole.positional, earlier->positional.items[i]);
    for (size_t i = 0; i < call->positional.len && py_spend(evaluator, 1); i++)
        vec_push(evaluator->arena, &whole.positional, call->positional.items[i]);
    py_update(evaluator, whole.keywords, earlier->keywords);
    py_update(evaluator, whole.keywords, call->keywords);
    return whole;
}

static PyValue *call_library(PyEvaluator *evaluator, const PyCall *call) {
    const PyValue *callee = call->callee;
    PyValue *self = callee->member.len > 0 ? callee->origin : NULL;
    if (callee->name.len > 0)
        return py_built_in(evaluator, callee->name, call);
    if (py_is(self, PY_TEXT))
        return (self->is_path ? py_path_method : py_text_method)(evaluator, self, callee->member,
                                                                 call);
    if (py_is(self, PY_SEQUENCE) || py_is(self, PY_MAPPING))
        return py_container_method(evaluator, self, callee->member, call);
    if (!py_is(self, PY_SUPER) || !str_is(callee->member, "__init__"))
        return NULL;
    py_initialise_base(evaluator, self->origin, call);
    return evaluator->none;
}

static PyValue *call_any(PyEvaluator *evaluator, const PyCall *call) {
    PyType type = call->callee->type;
    if (type == PY_CODE)
        return call_function(evaluator, call);
    if (type == PY_TYPE)
        return py_instantiate(evaluator, call);
    if (type == PY_PARTIAL) {
        PyCall whole = complete_partial(evaluator, call);
        return py_call(evaluator, &whole);
    }
    PyValue *result = type == PY_UNKNOWN ? call_library(evaluator, call) : NULL;
    return result ? result : evaluator->host.call(evaluator->host.context, call);
}

PyValue *py_call(PyEvaluator *evaluator, const PyCall *call) {
    evaluator->nesting++;
    PyValue *result = py_spend(evaluator, 1) ? call_any(evaluator, call) : NULL;
    evaluator->nesting--;
    if (result)
        return result;
    evaluator->unfollowed_calls++;
    /* It comes from the object of a method, or else from the first argument. */
    const PyValue *keywords = call->keywords;
    result =
        py_unknown(evaluator, call->callee->member.len > 0 ? call->callee->origin
                              : call->positional.len > 0   ? call->positional.items[0]
                              : keywords->items.len > 0 ? keywords->members.entries.items[0].value
                                                        : NULL);
    result->call = arena_copy(evaluator->arena, call, sizeof *call);
    return result;
}

PyValueVec py_call_later(PyEvaluator *evaluator, const PyCall *call) {
    const PyDoubt *outer = py_begin_doubt(evaluator, NULL, false);
    PyCall whole = *call;
    while (whole.callee->type == PY_PARTIAL && py_spend(evaluator, 1))
        whole = complete_partial(evaluator, &whole);
    PyValueVec results = {0};
    if (whole.callee->type == PY_CODE)
        results = follow(evaluator, whole.callee, &whole);
    evaluator->doubt = outer;
    return results;
}
