/* value.c - making, comparing and changing values. */
#include "python/evaluate/state.h"

enum { COMPARISON_BUDGET = 2000 };

/* ---- Making ---- */

PyValue *py_new(PyEvaluator *evaluator, PyType type) {
    PyValue *value = NEW(evaluator->arena, PyValue);
    value->type = type;
    value->born = evaluator->clock;
    value->place = py_place(evaluator);
    return value;
}

PyValue *py_unknown(PyEvaluator *evaluator, PyValue *origin) {
    PyValue *value = py_new(evaluator, PY_UNKNOWN);
    value->text = py_code_of(evaluator, evaluator->at);
    value->origin = origin;
    return value;
}

PyValue *py_text(PyEvaluator *evaluator, Str text) {
    PyValue *value = py_new(evaluator, PY_TEXT);
    value->text = text;
    return value;
}

PyValue *py_int(PyEvaluator *evaluator, int64_t number) {
    PyValue *value = py_new(evaluator, PY_INT);
    value->number = number;
    return value;
}

PyValue *py_from_truth(PyEvaluator *evaluator, PyTruth truth) {
    return truth == PY_MAYBE ? py_unknown(evaluator, NULL) : evaluator->booleans[truth];
}

PyValue *py_pair(PyEvaluator *evaluator, PyValue *first, PyValue *second) {
    PyValue *pair = py_new(evaluator, PY_SEQUENCE);
    py_append(evaluator, pair, first);
    py_append(evaluator, pair, second);
    return pair;
}

/* ---- Asking ---- */

Str py_short_name(const PyValue *value) {
    size_t dot = str_rfind_char(value->name, '.');
    return dot == STR_NOT_FOUND ? value->name : str_slice(value->name, dot + 1, value->name.len);
}

const PyCall *py_made_by(const PyValue *value, const char *short_name) {
    bool is_made = value && value->call && str_is(py_short_name(value->call->callee), short_name);
    return is_made ? value->call : NULL;
}

PyValue *py_argument(const PyCall *call, const char *name, size_t position) {
    PyValue *named = py_get(call->keywords, name);
    return named || position >= call->positional.len ? named : call->positional.items[position];
}

/* By convention, a name with a capital is a class, and calling it gives an object. */
static bool is_instance(const PyValue *value) {
    Str maker = value->call ? py_short_name(value->call->callee) : (Str){0};
    return maker.len > 0 && maker.ptr[0] != ascii_lower(maker.ptr[0]);
}

PyTruth py_is_none(const PyValue *value) {
    if (value->type == PY_UNKNOWN && !is_instance(value))
        return PY_MAYBE;
    return value->type == PY_NONE ? PY_TRUE : PY_FALSE;
}

PyTruth py_truth(const PyValue *value) {
    if (value->type == PY_UNKNOWN || value->is_partial)
        return is_instance(value) ? PY_TRUE : PY_MAYBE;
    bool is_false =
        value->type == PY_NONE ||
        ((value->type == PY_BOOL || value->type == PY_INT) && value->number == 0) ||
        (value->type == PY_TEXT && value->text.len == 0 && !value->is_path) ||
        ((value->type == PY_SEQUENCE || value->type == PY_MAPPING) && !value->items.len);
    return is_false ? PY_FALSE : PY_TRUE;
}

static PyTruth equal_within(const PyValue *a, const PyValue *b, size_t *budget) {
    if (a == b)
        return PY_TRUE;
    if (a->type == PY_UNKNOWN || b->type == PY_UNKNOWN || a->is_partial || b->is_partial ||
        *budget == 0)
        return PY_MAYBE;
    --*budget;
    bool are_numbers =
        (a->type == PY_INT || a->type == PY_BOOL) && (b->type == PY_INT || b->type == PY_BOOL);
    if (are_numbers)
        return a->number == b->number ? PY_TRUE : PY_FALSE;
    if (a->type == PY_OBJECT || b->type == PY_OBJECT)
        return a->hosted && b->hosted && a->hosted != b->hosted ? PY_FALSE : PY_MAYBE;
    if (a->type != b->type)
        return PY_FALSE;
    if (a->type == PY_TEXT)
        return str_eq(a->text, b->text) ? PY_TRUE : PY_FALSE;
    if (a->type != PY_SEQUENCE || a->is_set || b->is_set)
        return PY_MAYBE;
    PyTruth equal = a->items.len == b->items.len ? PY_TRUE : PY_FALSE;
    for (size_t i = 0; equal == PY_TRUE && i < a->items.len; i++)
        equal = equal_within(a->items.items[i], b->items.items[i], budget);
    return equal;
}

PyTruth py_equal(const PyValue *a, const PyValue *b) {
    size_t budget = COMPARISON_BUDGET;
    return equal_within(a, b, &budget);
}

/* ---- Sequences ---- */

void py_append(PyEvaluator *evaluator, PyValue *sequence, PyValue *item) {
    sequence->is_partial |= py_changes_in_doubt(evaluator, sequence) ||
                            !py_spend(evaluator, 1 + sequence->is_set * sequence->items.len / 16);
    for (size_t i = 0; sequence->is_set && !evaluator->ran_out && i < sequence->items.len; i++)
        if (py_equal(sequence->items.items[i], item) == PY_TRUE)
            return;
    if (!evaluator->ran_out)
        vec_push(evaluator->arena, &sequence->items, item);
}

void py_extend(PyEvaluator *evaluator, PyValue *sequence, PyValue *other) {
    other = py_to_sequence(evaluator, other);
    for (size_t i = 0, count = other->items.len; i < count && !evaluator->ran_out; i++)
        py_append(evaluator, sequence, other->items.items[i]);
    sequence->is_partial |= other->is_partial;
}

PyValue *py_list_of(PyEvaluator *evaluator, PyValue *items) {
    PyValue *list = py_new(evaluator, PY_SEQUENCE);
    if (items)
        py_extend(evaluator, list, items);
    return list;
}

PyValue *py_to_sequence(PyEvaluator *evaluator, PyValue *value) {
    if (value->type == PY_SEQUENCE)
        return value;
    PyValue *sequence = py_new(evaluator, PY_SEQUENCE);
    bool is_enumeration = value->type == PY_TYPE && value->origin;
    const PyValue *holder = is_enumeration ? value->origin : value;
    for (size_t i = 0; (is_enumeration || value->type == PY_MAPPING) && i < holder->items.len; i++)
        py_append(evaluator, sequence, holder->items.items[i]);
    if (!is_enumeration && !py_is_whole(value, PY_MAPPING)) {
        py_append(evaluator, sequence, py_unknown(evaluator, value));
        sequence->is_partial = true;
    }
    return sequence;
}

/* ---- Mappings ---- */

/* False if it is not known well enough to be a key. */
static bool key_of(PyEvaluator *evaluator, const PyValue *key, Str *text) {
    if (key->type == PY_INT || key->type == PY_BOOL)
        *text = str_format(evaluator->arena, "\xff%lld", (long long)key->number);
    else if (key->type == PY_NONE || key->type == PY_OBJECT)
        *text = str_format(evaluator->arena, "\xfe%p", (const void *)key);
    else if (py_is_whole(key, PY_TEXT))
        *text = key->text;
    else
        return false;
    return true;
}

/* Any entry may have been replaced. A task is taken to stay, as nobody makes one to drop it. */
static void doubt_entries(PyEvaluator *evaluator, PyValue *mapping) {
    mapping->is_partial = true;
    for (size_t i = 0; i < mapping->items.len && py_spend(evaluator, 1); i++) {
        MapEntry *entry = &mapping->members.entries.items[i];
        if (!((PyValue *)entry->value)->hosted)
            entry->value = py_unknown(evaluator, NULL);
    }
}

void py_set(PyEvaluator *evaluator, PyValue *mapping, PyValue *key, PyValue *value) {
    Str text;
    if (!key_of(evaluator, key, &text) || !py_spend(evaluator, 1)) {
        doubt_entries(evaluator, mapping);
        return;
    }
    MapEntry *entry = map_entry(evaluator->arena, &mapping->members, text);
    if (!entry->value)
        vec_push(evaluator->arena, &mapping->items, key);
    if (py_changes_in_doubt(evaluator, mapping)) {
        mapping->is_partial |= !entry->value;
        if (entry->value || !value->hosted)
            value = py_either(evaluator, entry->value ? entry->value : evaluator->none, value);
    }
    entry->value = value;
}

void py_update(PyEvaluator *evaluator, PyValue *mapping, PyValue *other) {
    if (!py_is_whole(other, PY_MAPPING) && !py_is_whole(other, PY_SEQUENCE))
        doubt_entries(evaluator, mapping);
    for (size_t i = 0; other->type == PY_MAPPING && i < other->items.len; i++)
        py_set(evaluator, mapping, other->items.items[i], other->members.entries.items[i].value);
    for (size_t i = 0; other->type == PY_SEQUENCE && i < other->items.len; i++) {
        const PyValue *pair = other->items.items[i];
        if (py_is_whole(pair, PY_SEQUENCE) && pair->items.len == 2)
            py_set(evaluator, mapping, pair->items.items[0], pair->items.items[1]);
        else
            doubt_entries(evaluator, mapping);
    }
}

PyValue *py_dict_of(PyEvaluator *evaluator, PyValue *first, PyValue *keywords) {
    PyValue *mapping = py_new(evaluator, PY_MAPPING);
    if (first)
        py_update(evaluator, mapping, first);
    if (keywords)
        py_update(evaluator, mapping, keywords);
    return mapping;
}

PyValue *py_lookup(PyEvaluator *evaluator, PyValue *mapping, const PyValue *key) {
    Str text;
    bool is_known = key_of(evaluator, key, &text);
    PyValue *found = is_known ? map_get(&mapping->members, text) : NULL;
    return found || (is_known && !mapping->is_partial) ? found : py_unknown(evaluator, mapping);
}

void py_remove(PyEvaluator *evaluator, PyValue *mapping, const PyValue *key) {
    Str text;
    if (!key_of(evaluator, key, &text) || !py_spend(evaluator, mapping->items.len)) {
        py_forget_items(evaluator, mapping);
        return;
    }
    MapEntry *removed = map_find(&mapping->members, text);
    if (removed && py_changes_in_doubt(evaluator, mapping)) {
        removed->value = py_unknown(evaluator, NULL);
        mapping->is_partial = true;
    } else if (removed) {
        PyValue before = *mapping;
        mapping->items = (PyValueVec){0};
        mapping->members = (Map){0};
        for (size_t i = 0; i < before.items.len; i++) {
            const MapEntry *entry = &before.members.entries.items[i];
            if (entry != removed)
                py_set(evaluator, mapping, before.items.items[i], entry->value);
        }
    }
}

/* ---- Either container ---- */

PyValue *py_shallow_copy(PyEvaluator *evaluator, PyValue *value) {
    if (value->type != PY_SEQUENCE)
        return value->type == PY_MAPPING ? py_dict_of(evaluator, value, NULL) : value;
    PyValue *copy = py_list_of(evaluator, value);
    copy->is_set = value->is_set;
    copy->is_tuple = value->is_tuple;
    return copy;
}

void py_forget_items(PyEvaluator *evaluator, PyValue *container) {
    container->items = (PyValueVec){0};
    container->members = (Map){0};
    container->is_partial = true;
    if (container->type == PY_SEQUENCE)
        py_append(evaluator, container, py_unknown(evaluator, NULL));
}
