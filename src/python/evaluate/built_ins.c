/* built_ins.c - the pure functions that DAG files use to make names. */
#include "python/evaluate/state.h"

typedef PyValue *Function(PyEvaluator *evaluator, const PyCall *call, PyValue *first);

static PyValue *make_list(PyEvaluator *evaluator, const PyCall *call, PyValue *first) {
    PyValue *list = py_list_of(evaluator, NULL);
    list->is_set = str_ends_with(call->callee->name, STR("set"));
    list->is_tuple = str_is(call->callee->name, "tuple");
    if (first)
        py_extend(evaluator, list, first);
    return list;
}

static PyValue *make_dict(PyEvaluator *evaluator, const PyCall *call, PyValue *first) {
    return py_dict_of(evaluator, first, call->keywords);
}

static PyValue *make_text(PyEvaluator *evaluator, const PyCall *call, PyValue *first) {
    (void)call;
    return py_to_text(evaluator, first);
}

static PyValue *make_int(PyEvaluator *evaluator, const PyCall *call, PyValue *first) {
    int64_t number = first->number;
    bool is_known =
        first->type == PY_INT || (py_is_whole(first, PY_TEXT) && str_to_int(first->text, &number));
    return is_known && call->positional.len == 1 ? py_int(evaluator, number) : NULL;
}

static PyValue *make_bool(PyEvaluator *evaluator, const PyCall *call, PyValue *first) {
    (void)call;
    return py_from_truth(evaluator, py_truth(first));
}

static PyValue *count_items(PyEvaluator *evaluator, const PyCall *call, PyValue *first) {
    (void)call;
    bool is_known = py_is_whole(first, PY_SEQUENCE) || py_is_whole(first, PY_MAPPING);
    return is_known ? py_int(evaluator, (int64_t)first->items.len) : NULL;
}

static PyValue *make_range(PyEvaluator *evaluator, const PyCall *call, PyValue *first) {
    int64_t bounds[] = {0, first->number, 1};
    for (size_t i = 0; i < call->positional.len; i++) {
        if (i == COUNTOF(bounds) || call->positional.items[i]->type != PY_INT)
            return NULL;
        bounds[call->positional.len > 1 ? i : 1] = call->positional.items[i]->number;
    }
    PyValue *range = py_new(evaluator, PY_SEQUENCE);
    for (int64_t at = bounds[0]; bounds[2] > 0 ? at < bounds[1] : at > bounds[1];) {
        py_append(evaluator, range, py_int(evaluator, at));
        if (evaluator->ran_out || __builtin_add_overflow(at, bounds[2], &at))
            return NULL;
    }
    return range;
}

static PyValue *enumerate(PyEvaluator *evaluator, const PyCall *call, PyValue *first) {
    PyValue *start = py_argument(call, "start", 1), *pairs = py_list_of(evaluator, first);
    for (size_t i = 0; i < pairs->items.len; i++) {
        PyValue *position =
            pairs->is_partial ? py_unknown(evaluator, NULL) : py_int(evaluator, (int64_t)i);
        if (start)
            position = py_operate(evaluator, STR("+"), position, start);
        pairs->items.items[i] = py_pair(evaluator, position, pairs->items.items[i]);
    }
    return pairs;
}

static PyValue *zip(PyEvaluator *evaluator, const PyCall *call, PyValue *first) {
    PyValue *rows = py_list_of(evaluator, first);
    for (size_t i = 0; i < rows->items.len; i++)
        rows->items.items[i] = py_new(evaluator, PY_SEQUENCE);
    for (size_t c = 0; c < call->positional.len; c++) {
        const PyValue *column = py_to_sequence(evaluator, call->positional.items[c]);
        if (column->is_partial)
            return NULL;
        if (column->items.len < rows->items.len)
            rows->items.len = column->items.len;
        for (size_t i = 0; i < rows->items.len; i++)
            py_append(evaluator, rows->items.items[i], column->items.items[i]);
    }
    return rows;
}

static PyValue *pairwise(PyEvaluator *evaluator, const PyCall *call, PyValue *first) {
    (void)call;
    PyValue *pairs = py_list_of(evaluator, first);
    PyValue **items = pairs->items.items;
    pairs->items.len -= pairs->items.len > 0;
    for (size_t i = 0; i < pairs->items.len; i++)
        items[i] = py_pair(evaluator, items[i], items[i + 1]);
    return pairs->is_partial ? NULL : pairs;
}

static PyValue *product(PyEvaluator *evaluator, const PyCall *call, PyValue *first) {
    (void)first;
    PyValue *rows = py_new(evaluator, PY_SEQUENCE);
    py_append(evaluator, rows, py_new(evaluator, PY_SEQUENCE));
    for (size_t c = 0; c < call->positional.len; c++) {
        const PyValue *column = py_to_sequence(evaluator, call->positional.items[c]);
        PyValue *longer = py_new(evaluator, PY_SEQUENCE);
        longer->is_partial = rows->is_partial || column->is_partial;
        for (size_t i = 0; i < rows->items.len * column->items.len && !evaluator->ran_out; i++) {
            PyValue *row = py_list_of(evaluator, rows->items.items[i / column->items.len]);
            py_append(evaluator, row, column->items.items[i % column->items.len]);
            py_append(evaluator, longer, row);
        }
        rows = longer;
    }
    return call->keywords->items.len == 0 ? rows : NULL;
}

static PyValue *chain(PyEvaluator *evaluator, const PyCall *call, PyValue *first) {
    PyValue *all = py_list_of(evaluator, first);
    for (size_t i = 1; i < call->positional.len; i++)
        py_extend(evaluator, all, call->positional.items[i]);
    return all;
}

static PyValue *reverse(PyEvaluator *evaluator, const PyCall *call, PyValue *first) {
    (void)call;
    PyValue *reversed = py_list_of(evaluator, first);
    PyValue **items = reversed->items.items;
    for (size_t i = 0, last = reversed->items.len - 1; i < reversed->items.len / 2; i++) {
        PyValue *swapped = items[i];
        items[i] = items[last - i];
        items[last - i] = swapped;
    }
    return reversed;
}

/* The items of a dict sort by their keys. */
static Str sort_key(const PyValue *item) {
    const PyValue *key =
        py_is_whole(item, PY_SEQUENCE) && item->items.len > 0 ? item->items.items[0] : item;
    return py_is_whole(key, PY_TEXT) ? key->text : (Str){0};
}

static int compare_items(const void *a, const void *b) {
    return str_compare(sort_key(*(PyValue *const *)a), sort_key(*(PyValue *const *)b));
}

static PyValue *sort(PyEvaluator *evaluator, const PyCall *call, PyValue *first) {
    PyValue *sorted = py_list_of(evaluator, first);
    Map keys = {0};
    bool is_known = call->keywords->items.len == 0;
    for (size_t i = 0; is_known && i < sorted->items.len; i++) {
        Str key = sort_key(sorted->items.items[i]);
        is_known = key.len > 0 && map_add(evaluator->arena, &keys, key);
    }
    if (is_known)
        vec_sort(&sorted->items, compare_items);
    sorted->is_partial |= !is_known && sorted->items.len > 1;
    return sorted;
}

static PyValue *map_items(PyEvaluator *evaluator, const PyCall *call, PyValue *first) {
    if (call->positional.len != 2)
        return NULL;
    PyValue *results = py_list_of(evaluator, call->positional.items[1]);
    for (size_t i = 0; i < results->items.len; i++) {
        PyCall each = py_new_call(evaluator, first);
        vec_push(evaluator->arena, &each.positional, results->items.items[i]);
        results->items.items[i] = py_call(evaluator, &each);
    }
    return results;
}

static PyValue *get_attribute(PyEvaluator *evaluator, const PyCall *call, PyValue *first) {
    const PyValue *name = py_argument(call, "name", 1);
    return py_is_whole(name, PY_TEXT) ? py_attribute(evaluator, first, name->text) : NULL;
}

static PyValue *is_instance(PyEvaluator *evaluator, const PyCall *call, PyValue *first) {
    static const char *const names[] = {[PY_TEXT] = "str", [PY_MAPPING] = "dict", [PY_INT] = "int"};
    const PyValue *type = py_argument(call, "type", 1);
    if (!type || first->type == PY_UNKNOWN || first->type == PY_OBJECT || first->type == PY_BOOL)
        return NULL;
    for (size_t i = 0; i < COUNTOF(names); i++)
        if (names[i] && str_is(type->name, names[i]))
            return evaluator->booleans[first->type == i && !first->is_path];
    bool is_list = first->type == PY_SEQUENCE && !first->is_tuple && !first->is_set;
    return str_is(type->name, "list") ? evaluator->booleans[is_list] : NULL;
}

static PyValue *make_super(PyEvaluator *evaluator, const PyCall *call, PyValue *first) {
    (void)call;
    const PyScope *method = evaluator->scope;
    while (method && !method->self)
        method = method->parent;
    PyValue *owner = first ? first : method ? method->owner : NULL;
    if (!method || !py_is(owner, PY_TYPE))
        return NULL;
    PyValue *super = py_new(evaluator, PY_SUPER);
    super->origin = method->self;
    vec_push(evaluator->arena, &super->items, owner);
    return super;
}

static PyValue *make_partial(PyEvaluator *evaluator, const PyCall *call, PyValue *first) {
    (void)first;
    PyValue *partial = py_new(evaluator, PY_PARTIAL);
    partial->call = arena_copy(evaluator->arena, call, sizeof *call);
    return partial;
}

static PyValue *copy_container(PyEvaluator *evaluator, const PyCall *call, PyValue *first) {
    (void)call;
    return py_shallow_copy(evaluator, first);
}

static PyValue *copy_deeply(PyEvaluator *evaluator, const PyCall *call, PyValue *first) {
    PyValue *copy = py_shallow_copy(evaluator, first);
    evaluator->nesting++;
    for (size_t i = 0; copy != first && i < copy->items.len && py_spend(evaluator, 1); i++) {
        MapEntry *entry = copy->type == PY_MAPPING ? &copy->members.entries.items[i] : NULL;
        if (entry)
            entry->value = copy_deeply(evaluator, call, entry->value);
        else
            copy->items.items[i] = copy_deeply(evaluator, call, copy->items.items[i]);
    }
    evaluator->nesting--;
    return copy;
}

static PyValue *cast(PyEvaluator *evaluator, const PyCall *call, PyValue *first) {
    (void)evaluator, (void)first;
    return py_argument(call, "val", 1);
}

static PyValue *dedent(PyEvaluator *evaluator, const PyCall *call, PyValue *first) {
    (void)call;
    return first->type == PY_TEXT ? py_dedent(evaluator, first) : NULL;
}

static PyValue *load_data(PyEvaluator *evaluator, const PyCall *call, PyValue *first) {
    return py_load_data(evaluator, first, str_starts_with(call->callee->name, STR("json.")));
}

static const struct {
    const char *name;
    Function *function;
    bool needs_no_argument;
} functions[] = {
    {"bool", make_bool},
    {"collections.OrderedDict", make_dict, true},
    {"copy.copy", copy_container},
    {"copy.deepcopy", copy_deeply},
    {"dict", make_dict, true},
    {"enumerate", enumerate},
    {"frozenset", make_list, true},
    {"functools.partial", make_partial},
    {"getattr", get_attribute},
    {"int", make_int},
    {"isinstance", is_instance},
    {"itertools.chain", chain},
    {"itertools.pairwise", pairwise},
    {"itertools.product", product},
    {"json.load", load_data},
    {"json.loads", load_data},
    {"len", count_items},
    {"list", make_list, true},
    {"map", map_items},
    {"range", make_range},
    {"reversed", reverse},
    {"set", make_list, true},
    {"sorted", sort},
    {"str", make_text},
    {"super", make_super, true},
    {"textwrap.dedent", dedent},
    {"tuple", make_list, true},
    {"typing.cast", cast},
    {"yaml.full_load", load_data},
    {"yaml.load", load_data},
    {"yaml.safe_load", load_data},
    {"zip", zip},
};

bool py_is_built_in(Str name) {
    for (size_t i = 0; i < COUNTOF(functions); i++)
        if (str_is(name, functions[i].name))
            return true;
    return str_is(name, "open");
}

PyValue *py_built_in(PyEvaluator *evaluator, Str name, const PyCall *call) {
    PyValue *first = call->positional.len > 0 ? call->positional.items[0] : NULL;
    for (size_t i = 0; i < COUNTOF(functions); i++)
        if (functions[i].name[0] == name.ptr[0] && str_is(name, functions[i].name) &&
            (first || functions[i].needs_no_argument))
            return functions[i].function(evaluator, call, first);
    return str_is(name, "re.sub") ? py_substitute(evaluator, call)
                                  : py_path_function(evaluator, name, call);
}
