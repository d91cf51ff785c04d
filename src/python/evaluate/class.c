/* class.c - the repository's classes, and their objects. */
#include "python/evaluate/state.h"

enum { BASE_BUDGET = 100 };

/* Depth first, which is Python's order unless two bases share an ancestor. */
static PyValue *find_in_bases(const PyValue *type, Str name, size_t *budget) {
    for (size_t i = 0; *budget > 0 && i < type->items.len; i++) {
        const PyValue *base = type->items.items[i];
        --*budget;
        PyValue *found = base->type == PY_TYPE ? map_get(&base->members, name) : NULL;
        if (!found && base->type == PY_TYPE)
            found = find_in_bases(base, name, budget);
        if (found)
            return found;
    }
    return NULL;
}

static PyValue *find_in_class(const PyValue *type, Str name, bool skips_itself) {
    size_t budget = BASE_BUDGET;
    PyValue *own = skips_itself ? NULL : map_get(&type->members, name);
    return own ? own : find_in_bases(type, name, &budget);
}

/* The last that comes from a library, since mixins stand first. NULL if there is none. */
static PyValue *library_base(const PyValue *type, size_t *budget) {
    for (size_t i = type->items.len; i > 0 && *budget > 0; i--) {
        PyValue *base = type->items.items[i - 1];
        --*budget;
        if (base->type == PY_TYPE)
            base = library_base(base, budget);
        if (base && base->name.len > 0 && !str_is(base->name, "abc.ABC"))
            return base;
    }
    return NULL;
}

/* ---- Defining ---- */

/* A class's `origin` lists its members, if it is an enumeration. */
static void make_enumeration(PyEvaluator *evaluator, PyValue *type, bool are_texts) {
    type->origin = py_new(evaluator, PY_SEQUENCE);
    for (size_t i = 0; i < type->members.entries.len; i++) {
        MapEntry *entry = &type->members.entries.items[i];
        PyValue *value = entry->value;
        if (!value || value->type == PY_CODE || entry->key.ptr[0] == '_')
            continue;
        PyValue *member = are_texts && py_is_whole(value, PY_TEXT) ? py_text(evaluator, value->text)
                                                                   : py_new(evaluator, PY_OBJECT);
        map_put(evaluator->arena, &member->members, STR("name"), py_text(evaluator, entry->key));
        map_put(evaluator->arena, &member->members, STR("value"), value);
        py_append(evaluator, type->origin, entry->value = member);
    }
}

PyValue *py_define_class(PyEvaluator *evaluator, const PyNode *node) {
    PyValue *type = py_new(evaluator, PY_TYPE);
    type->node = node;
    type->text = node->text;
    const PyNode *bases = node->children[0];
    for (size_t i = 0; i < bases->count; i++)
        py_append(evaluator, type, py_evaluate(evaluator, bases->children[i]));

    PyScope *outer = evaluator->scope, *inner = py_new_scope(evaluator, outer);
    inner->owner = type;
    evaluator->scope = inner;
    py_execute(evaluator, node->children[1]);
    evaluator->scope = outer;
    /* Its methods do not see its members as variables. */
    type->members = inner->variables;
    inner->variables = (Map){0};

    const PyValue *last = type->items.len > 0 ? vec_last(&type->items) : type;
    if (str_starts_with(last->name, STR("enum.")))
        make_enumeration(evaluator, type, str_is(last->name, "enum.StrEnum"));
    return type;
}

/* ---- Attributes ---- */

PyValue *py_class_attribute(PyEvaluator *evaluator, PyValue *object, Str name) {
    bool is_super = object->type == PY_SUPER;
    PyValue *self = is_super ? object->origin : object;
    PyValue *type = self->type == PY_TYPE ? self : self->origin;
    PyValue *found = object->type == PY_OBJECT ? map_get(&object->members, name) : NULL;
    if (found || !py_is(type, PY_TYPE))
        return found;
    found = find_in_class(is_super ? object->items.items[0] : type, name, is_super);
    if (!py_is(found, PY_CODE) || str_is(found->member, "staticmethod"))
        return found;
    bool is_of_class = str_is(found->member, "classmethod");
    if (self->type == PY_TYPE && !is_of_class)
        return found;
    PyValue *method = arena_copy(evaluator->arena, found, sizeof *found);
    method->origin = is_of_class ? type : self;
    if (!str_ends_with(found->member, STR("property")))
        return method;
    PyCall call = py_new_call(evaluator, method);
    return py_call(evaluator, &call);
}

/* ---- Objects ---- */

void py_initialise_base(PyEvaluator *evaluator, PyValue *object, const PyCall *call) {
    size_t budget = BASE_BUDGET;
    if (object->type != PY_OBJECT || !py_is(object->origin, PY_TYPE))
        return;
    PyCall passed = *call;
    passed.callee = library_base(object->origin, &budget);
    passed.instance = object;
    passed.place = object->place;
    if (!passed.callee)
        return;
    object->call = arena_copy(evaluator->arena, &passed, sizeof passed);
    const PyValue *made = evaluator->host.call(evaluator->host.context, &passed);
    object->hosted = made ? made->hosted : NULL;
}

/* As a dataclass, a named tuple or a model of pydantic's does. */
static void set_fields(PyEvaluator *evaluator, PyValue *object, const PyCall *call) {
    const PyNode *body = object->origin->node->children[1];
    size_t next = 0;
    for (size_t i = 0; i < body->count; i++) {
        const PyNode *field = body->children[i];
        if (field->kind != PY_ANNOTATED)
            continue;
        PyValue *value = next < call->positional.len  ? call->positional.items[next++]
                         : call->keywords->is_partial ? py_unknown(evaluator, NULL)
                                                      : NULL;
        if (value)
            map_put(evaluator->arena, &object->members, field->children[0]->text, value);
    }
    const Map *keywords = &call->keywords->members;
    for (size_t i = 0; i < keywords->entries.len; i++)
        map_put(evaluator->arena, &object->members, keywords->entries.items[i].key,
                keywords->entries.items[i].value);
}

PyValue *py_instantiate(PyEvaluator *evaluator, const PyCall *call) {
    PyValue *object = py_new(evaluator, PY_OBJECT);
    object->origin = call->callee;
    PyCall initialise = *call;
    initialise.callee = py_class_attribute(evaluator, object, STR("__init__"));
    if (!initialise.callee) {
        set_fields(evaluator, object, call);
        py_initialise_base(evaluator, object, call);
        initialise = py_new_call(evaluator, NULL);
        initialise.callee = py_class_attribute(evaluator, object, STR("__post_init__"));
    }
    if (initialise.callee)
        py_call(evaluator, &initialise);
    return object;
}
