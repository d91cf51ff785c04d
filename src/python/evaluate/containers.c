/* containers.c - the methods of lists, sets and dicts. */
#include "python/evaluate/state.h"

/* Puts `added` before the item at `position`, or takes that item out if there is nothing to add. */
static PyValue *splice(PyEvaluator *evaluator, PyValue *self, PyValue *position, PyValue *added) {
    PyValue *item = added ? evaluator->none : py_subscript(evaluator, self, position);
    PyValue *before = py_slice(evaluator, self, (PyValue *[]){NULL, position, NULL});
    if (before->type != PY_SEQUENCE || self->is_set || py_changes_in_doubt(evaluator, self)) {
        py_forget_items(evaluator, self);
        return NULL;
    }
    size_t rest = before->items.len + !added;
    if (added)
        py_append(evaluator, before, added);
    for (size_t i = rest; i < self->items.len; i++)
        py_append(evaluator, before, self->items.items[i]);
    self->items = before->items;
    return item;
}

static PyValue *sequence_method(PyEvaluator *evaluator, PyValue *self, Str name, PyValue *first,
                                PyValue *second) {
    static const char *const changes[] = {"remove", "clear", "sort", "reverse", "discard"};
    if (str_is(name, "pop") || (second && str_is(name, "insert")))
        return splice(evaluator, self, first ? first : py_int(evaluator, -1), second);
    if (first && (str_is(name, "append") || str_is(name, "add")))
        py_append(evaluator, self, first);
    else if (first && (str_is(name, "extend") || str_is(name, "update")))
        py_extend(evaluator, self, first);
    else if (str_is_among(name, changes, COUNTOF(changes)) || str_ends_with(name, STR("_update")))
        py_forget_items(evaluator, self);
    else
        return NULL;
    return evaluator->none;
}

static PyValue *list_entries(PyEvaluator *evaluator, PyValue *mapping, bool with_keys) {
    PyValue *entries = py_list_of(evaluator, mapping);
    for (size_t i = 0; i < mapping->items.len && i < entries->items.len; i++) {
        PyValue *value = mapping->members.entries.items[i].value;
        entries->items.items[i] =
            with_keys ? py_pair(evaluator, mapping->items.items[i], value) : value;
    }
    return entries;
}

PyValue *py_container_method(PyEvaluator *evaluator, PyValue *self, Str name, const PyCall *call) {
    static const char *const lookups[] = {"get", "pop", "setdefault"};
    PyValue *first = py_argument(call, "", 0), *fallback = py_argument(call, "", 1);
    if (str_is(name, "copy"))
        return py_shallow_copy(evaluator, self);
    if (self->type == PY_SEQUENCE)
        return sequence_method(evaluator, self, name, first, fallback);
    if (str_is(name, "keys"))
        return py_to_sequence(evaluator, self);
    if (str_is(name, "items") || str_is(name, "values"))
        return list_entries(evaluator, self, str_is(name, "items"));
    if (str_is(name, "update"))
        py_update(evaluator, self, py_dict_of(evaluator, first, call->keywords));
    if (str_is(name, "clear") || str_is(name, "popitem"))
        py_forget_items(evaluator, self);
    if (!first || !str_is_among(name, lookups, COUNTOF(lookups)))
        return NULL;
    PyValue *found = py_lookup(evaluator, self, first);
    fallback = fallback ? fallback : evaluator->none;
    if (str_is(name, "pop"))
        py_remove(evaluator, self, first);
    if (str_is(name, "setdefault") && !found)
        py_set(evaluator, self, first, fallback);
    return found ? found : fallback;
}
