/* operators.c - arithmetic, comparisons and subscripts. */
#include "python/evaluate/state.h"

static PyValue *operate_on_numbers(PyEvaluator *evaluator, Str symbol, int64_t a, int64_t b) {
    int64_t result = 0;
    bool divides = a >= 0 && b > 0;
    if ((str_is(symbol, "+") && !__builtin_add_overflow(a, b, &result)) ||
        (str_is(symbol, "-") && !__builtin_sub_overflow(a, b, &result)) ||
        (str_is(symbol, "*") && !__builtin_mul_overflow(a, b, &result)))
        return py_int(evaluator, result);
    if (divides && (str_is(symbol, "//") || str_is(symbol, "%")))
        return py_int(evaluator, symbol.len == 2 ? a / b : a % b);
    return NULL;
}

static bool either_is(const PyValue *left, const PyValue *right, PyType type) {
    return (left->type == type && (right->type == type || right->type == PY_UNKNOWN)) ||
           (right->type == type && left->type == PY_UNKNOWN);
}

static PyValue *concatenate(PyEvaluator *evaluator, Str symbol, PyValue *left, PyValue *right) {
    if (str_is(symbol, "+") && either_is(left, right, PY_TEXT)) {
        PyJoin join = {evaluator};
        py_join_add(&join, left);
        py_join_add(&join, right);
        return py_join_finish(&join);
    }
    if (either_is(left, right, PY_SEQUENCE)) {
        PyValue *both = py_new(evaluator, PY_SEQUENCE);
        both->is_set = str_is(symbol, "|");
        both->is_tuple = left->is_tuple || right->is_tuple;
        py_extend(evaluator, both, left);
        py_extend(evaluator, both, right);
        return both;
    }
    if (!either_is(left, right, PY_MAPPING))
        return NULL;
    PyValue *both = py_new(evaluator, PY_MAPPING);
    py_update(evaluator, both, left);
    py_update(evaluator, both, right);
    return both;
}

PyValue *py_operate(PyEvaluator *evaluator, Str symbol, PyValue *left, PyValue *right) {
    PyValue *result = NULL;
    if (left->type == PY_INT && right->type == PY_INT)
        result = operate_on_numbers(evaluator, symbol, left->number, right->number);
    else if (str_is(symbol, "%") && py_is_whole(left, PY_TEXT))
        result = py_percent_format(evaluator, left, right);
    else if (str_is(symbol, "/") && either_is(left, right, PY_TEXT))
        result = py_join_path(evaluator, left, right);
    else
        result = evaluator->host.operate(evaluator->host.context, symbol, left, right);
    if (!result && (str_is(symbol, "+") || str_is(symbol, "|")))
        result = concatenate(evaluator, symbol, left, right);
    return result ? result : py_unknown(evaluator, NULL);
}

/* ---- Comparisons ---- */

static PyTruth contains(PyEvaluator *evaluator, PyValue *container, const PyValue *item) {
    if (container->is_partial || !py_spend(evaluator, container->items.len))
        return PY_MAYBE;
    if (container->type == PY_TEXT && py_is_whole(item, PY_TEXT) &&
        py_spend(evaluator, container->text.len / PY_BYTES_PER_STEP))
        return str_find(container->text, item->text) == STR_NOT_FOUND ? PY_FALSE : PY_TRUE;
    if (container->type != PY_SEQUENCE && container->type != PY_MAPPING)
        return PY_MAYBE;
    PyTruth found = PY_FALSE;
    for (size_t i = 0; found != PY_TRUE && i < container->items.len; i++) {
        PyTruth equal = py_equal(container->items.items[i], item);
        found = equal == PY_FALSE ? found : equal;
    }
    return found;
}

static PyTruth is_ordered(Str symbol, const PyValue *left, const PyValue *right) {
    int order = 0;
    if (left->type == PY_INT && right->type == PY_INT)
        order = (left->number > right->number) - (left->number < right->number);
    else if (py_is_whole(left, PY_TEXT) && py_is_whole(right, PY_TEXT))
        order = str_compare(left->text, right->text);
    else
        return PY_MAYBE;
    bool holds = order == 0 ? symbol.len == 2 : (order < 0) == (symbol.ptr[0] == '<');
    return holds ? PY_TRUE : PY_FALSE;
}

PyTruth py_compare(PyEvaluator *evaluator, Str symbol, PyValue *left, PyValue *right) {
    if (symbol.ptr[0] == '<' || symbol.ptr[0] == '>')
        return is_ordered(symbol, left, right);
    PyTruth truth = str_ends_with(symbol, STR("in")) ? contains(evaluator, right, left)
                    : right->type == PY_NONE         ? py_is_none(left)
                                                     : py_equal(left, right);
    bool is_negated = str_is(symbol, "!=") || str_is(symbol, "not in") || str_is(symbol, "is not");
    if (truth == PY_MAYBE || !is_negated)
        return truth;
    return truth == PY_TRUE ? PY_FALSE : PY_TRUE;
}

/* ---- Subscripts ---- */

PyValue *py_subscript(PyEvaluator *evaluator, PyValue *object, PyValue *index) {
    PyValue *found = NULL;
    if (object->type == PY_MAPPING) {
        found = py_lookup(evaluator, object, index);
    } else if (py_is_whole(object, PY_SEQUENCE) && index->type == PY_INT) {
        int64_t at = index->number + (index->number < 0 ? (int64_t)object->items.len : 0);
        found = at >= 0 && (size_t)at < object->items.len ? object->items.items[at] : NULL;
    }
    return found ? found : py_unknown(evaluator, object);
}

/* False if it is not known. */
static bool read_bound(const PyValue *bound, size_t length, size_t *at) {
    if (py_is_nothing(bound) || bound->type != PY_INT)
        return py_is_nothing(bound);
    int64_t from_start = bound->number + (bound->number < 0 ? (int64_t)length : 0);
    *at = from_start < 0 ? 0 : (size_t)from_start > length ? length : (size_t)from_start;
    return true;
}

PyValue *py_slice(PyEvaluator *evaluator, PyValue *object, PyValue *const bounds[3]) {
    bool is_text =
        py_is_whole(object, PY_TEXT) && py_spend(evaluator, object->text.len / PY_BYTES_PER_STEP);
    is_text = is_text && py_is_ascii(object->text);
    size_t length = is_text ? object->text.len : object->items.len, start = 0, end = length;
    if ((!is_text && !py_is_whole(object, PY_SEQUENCE)) || !py_is_nothing(bounds[2]) ||
        !read_bound(bounds[0], length, &start) || !read_bound(bounds[1], length, &end))
        return py_unknown(evaluator, object);
    if (is_text)
        return py_text(evaluator, str_slice(object->text, start, end));
    PyValue *part = py_new(evaluator, PY_SEQUENCE);
    part->is_tuple = object->is_tuple;
    for (size_t i = start; i < end; i++)
        py_append(evaluator, part, object->items.items[i]);
    return part;
}
