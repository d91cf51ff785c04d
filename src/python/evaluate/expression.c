/* expression.c - the value of each kind of expression. */
#include "python/evaluate/state.h"

static PyValue *read_variable(PyEvaluator *evaluator, Str name) {
    Str library = {0};
    for (const PyScope *scope = evaluator->scope; scope; scope = scope->parent) {
        PyValue *value = map_get(&scope->variables, name);
        if (value)
            return value;
        library = scope->imported_whole;
    }
    if (library.len > 0 && !py_is_built_in(name))
        name = str_format(evaluator->arena, "%.*s.%.*s", STR_ARG(library), STR_ARG(name));
    MapEntry *entry = map_entry(evaluator->arena, &evaluator->built_ins, name);
    if (!entry->value) {
        PyValue *built_in = entry->value = py_unknown(evaluator, NULL);
        built_in->name = name;
        built_in->place = (Place){0};
    }
    return entry->value;
}

static PyValue *read_constant(PyEvaluator *evaluator, const PyNode *node) {
    int64_t number = 0;
    if (node->kind == PY_NUMBER && str_to_int(node->text, &number))
        return py_int(evaluator, number);
    if (str_is(node->text, "True") || str_is(node->text, "False"))
        return evaluator->booleans[str_is(node->text, "True")];
    return str_is(node->text, "None") ? evaluator->none : py_unknown(evaluator, NULL);
}

static PyValue *format_string(PyEvaluator *evaluator, const PyNode *node) {
    PyJoin join = {evaluator};
    for (size_t i = 0; i < node->count; i++) {
        const PyNode *part = node->children[i];
        if (part->kind == PY_STRING) {
            py_join_add_text(&join, part->text);
            continue;
        }
        PyValue *value = py_evaluate(evaluator, part->children[0]);
        Str format = part->children[1] ? py_evaluate(evaluator, part->children[1])->text : (Str){0};
        evaluator->at = part->children[0];
        py_join_add_field(&join, value, part->text, format);
    }
    join.place = (Place){evaluator->scope->source->path, node->line};
    evaluator->at = node;
    return py_join_finish(&join);
}

/* ---- Containers ---- */

static PyValue *new_container(PyEvaluator *evaluator, bool is_mapping, bool is_set) {
    PyValue *container = py_new(evaluator, is_mapping ? PY_MAPPING : PY_SEQUENCE);
    container->is_set = is_set;
    return container;
}

static void add_element(PyEvaluator *evaluator, PyValue *container, const PyNode *element) {
    if (element->kind == PY_STARRED && container->type == PY_SEQUENCE) {
        py_extend(evaluator, container, py_evaluate(evaluator, element->children[0]));
    } else if (element->kind != PY_PAIR) {
        py_append(evaluator, container, py_evaluate(evaluator, element));
    } else if (element->children[0]) {
        PyValue *key = py_evaluate(evaluator, element->children[0]);
        py_set(evaluator, container, key, py_evaluate(evaluator, element->children[1]));
    } else {
        py_update(evaluator, container, py_evaluate(evaluator, element->children[1]));
    }
}

static PyValue *read_display(PyEvaluator *evaluator, const PyNode *node) {
    PyValue *container = new_container(evaluator, node->kind == PY_DICT, node->kind == PY_SET);
    container->is_tuple = node->kind == PY_TUPLE;
    for (size_t i = 0; i < node->count; i++)
        add_element(evaluator, container, node->children[i]);
    return container;
}

/* Runs the clauses from the one at `position`. */
static void comprehend(PyEvaluator *evaluator, const PyNode *node, size_t position,
                       PyValue *container) {
    if (position == node->count) {
        add_element(evaluator, container, node->children[0]);
        return;
    }
    const PyNode *clause = node->children[position];
    const PyValue *items = py_to_sequence(evaluator, py_evaluate(evaluator, clause->children[1]));
    const PyDoubt *outer = evaluator->doubt;
    container->is_partial |= items->is_partial;
    evaluator->nesting++;
    for (size_t i = 0; i < items->items.len && py_spend(evaluator, 1); i++) {
        if (items->is_partial)
            py_begin_doubt(evaluator, clause->children[1], true);
        py_assign(evaluator, clause->children[0], items->items.items[i]);
        PyTruth passes = PY_TRUE;
        for (size_t c = 2; passes != PY_FALSE && c < clause->count; c++) {
            passes = py_truth(py_evaluate(evaluator, clause->children[c]));
            if (passes == PY_MAYBE)
                py_begin_doubt(evaluator, clause->children[c], false);
        }
        if (passes != PY_FALSE)
            comprehend(evaluator, node, position + 1, container);
        evaluator->doubt = outer;
    }
    evaluator->nesting--;
}

static PyValue *read_comprehension(PyEvaluator *evaluator, const PyNode *node) {
    PyValue *container =
        new_container(evaluator, str_is(node->text, "dict"), str_is(node->text, "set"));
    PyScope *outer = evaluator->scope;
    evaluator->scope = py_new_scope(evaluator, outer);
    comprehend(evaluator, node, 1, container);
    evaluator->scope = outer;
    return container;
}

/* ---- Attributes, subscripts and calls ---- */

PyValue *py_attribute(PyEvaluator *evaluator, PyValue *object, Str name) {
    PyValue *found = NULL;
    if (object->type == PY_MODULE || (object->type == PY_UNKNOWN && object->name.len > 0))
        return py_module_attribute(evaluator, object, name);
    if (object->type == PY_TYPE || object->type == PY_OBJECT || object->type == PY_SUPER)
        found = py_class_attribute(evaluator, object, name);
    else if (object->type == PY_TEXT && object->members.entries.len > 0)
        found = map_get(&object->members, name);
    else if (object->is_path)
        found = py_path_attribute(evaluator, object, name);
    else if (object->type == PY_CODE && str_is(name, "__name__"))
        found = py_text(evaluator, object->node->text);
    if (!found && object->hosted)
        found = evaluator->host.attribute(evaluator->host.context, object, name);
    if (!found) {
        found = py_unknown(evaluator, object);
        found->member = name;
    }
    return found;
}

static PyValue *read_subscript(PyEvaluator *evaluator, const PyNode *node) {
    PyValue *object = py_evaluate(evaluator, node->children[0]);
    const PyNode *index = node->children[1];
    bool is_slice = index->kind == PY_SLICE;
    PyValue *bounds[3] = {is_slice ? NULL : py_evaluate(evaluator, index)};
    for (size_t i = 0; is_slice && i < COUNTOF(bounds); i++)
        bounds[i] = index->children[i] ? py_evaluate(evaluator, index->children[i]) : NULL;
    evaluator->at = node;
    return is_slice ? py_slice(evaluator, object, bounds)
                    : py_subscript(evaluator, object, bounds[0]);
}

static void add_argument(PyEvaluator *evaluator, PyCall *call, const PyNode *argument) {
    bool is_marked = argument->kind == PY_KEYWORD || argument->kind == PY_STARRED;
    PyValue *value = py_evaluate(evaluator, is_marked ? argument->children[0] : argument);
    if (argument->kind == PY_STARRED) {
        const PyValue *items = py_to_sequence(evaluator, value);
        for (size_t i = 0; i < items->items.len && py_spend(evaluator, 1); i++)
            vec_push(evaluator->arena, &call->positional, items->items.items[i]);
        call->keywords->is_partial |= items->is_partial;
    } else if (!is_marked) {
        vec_push(evaluator->arena, &call->positional, value);
    } else if (argument->text.len > 0) {
        py_set(evaluator, call->keywords, py_text(evaluator, argument->text), value);
    } else {
        /* Python refuses an argument that is given twice, so those before it stand. */
        for (size_t i = 0; value->type == PY_MAPPING && i < value->items.len; i++)
            py_set(evaluator, call->keywords, value->items.items[i],
                   value->members.entries.items[i].value);
        call->keywords->is_partial |= !py_is_whole(value, PY_MAPPING);
    }
}

static PyValue *read_call(PyEvaluator *evaluator, const PyNode *node) {
    PyValue *callee = py_evaluate(evaluator, node->children[0]);
    evaluator->at = node;
    PyCall call = py_new_call(evaluator, callee);
    for (size_t i = 1; i < node->count; i++)
        add_argument(evaluator, &call, node->children[i]);
    evaluator->at = node;
    return py_call(evaluator, &call);
}

/* ---- Operators ---- */

static PyValue *read_unary(PyEvaluator *evaluator, const PyNode *node) {
    PyValue *operand = py_evaluate(evaluator, node->children[0]);
    evaluator->at = node;
    PyTruth truth = py_truth(operand);
    if (str_is(node->text, "not") && truth != PY_MAYBE)
        return evaluator->booleans[truth == PY_FALSE];
    if (str_is(node->text, "-") && operand->type == PY_INT)
        return py_operate(evaluator, node->text, py_int(evaluator, 0), operand);
    return str_is(node->text, "await") ? operand : py_unknown(evaluator, NULL);
}

static PyValue *read_binary(PyEvaluator *evaluator, const PyNode *node) {
    PyValue *left = py_evaluate(evaluator, node->children[0]);
    PyValue *right = py_evaluate(evaluator, node->children[1]);
    evaluator->at = node;
    return py_operate(evaluator, node->text, left, right);
}

static PyValue *read_boolean(PyEvaluator *evaluator, const PyNode *node) {
    PyTruth ends = str_is(node->text, "or") ? PY_TRUE : PY_FALSE;
    const PyDoubt *outer = evaluator->doubt;
    PyValue *value = evaluator->none;
    for (size_t i = 0; i < node->count; i++) {
        value = py_evaluate(evaluator, node->children[i]);
        PyTruth truth = py_truth(value);
        if (truth == ends)
            break;
        if (truth == PY_MAYBE && i + 1 < node->count)
            py_begin_doubt(evaluator, node->children[i], false);
    }
    evaluator->at = node;
    if (evaluator->doubt != outer)
        value = py_unknown(evaluator, NULL);
    evaluator->doubt = outer;
    return value;
}

static PyValue *read_comparisons(PyEvaluator *evaluator, const PyNode *node) {
    PyValue *left = py_evaluate(evaluator, node->children[0]);
    PyTruth all = PY_TRUE;
    for (size_t i = 1; all != PY_FALSE && i < node->count; i++) {
        PyValue *right = py_evaluate(evaluator, node->children[i]->children[0]);
        PyTruth truth = py_compare(evaluator, node->children[i]->text, left, right);
        all = truth == PY_TRUE ? all : truth;
        left = right;
    }
    evaluator->at = node;
    return py_from_truth(evaluator, all);
}

static PyValue *read_conditional(PyEvaluator *evaluator, const PyNode *node) {
    PyTruth truth = py_truth(py_evaluate(evaluator, node->children[0]));
    if (truth != PY_MAYBE)
        return py_evaluate(evaluator, node->children[truth == PY_TRUE ? 1 : 2]);
    const PyDoubt *outer = py_begin_doubt(evaluator, node->children[0], false);
    PyValue *then = py_evaluate(evaluator, node->children[1]);
    PyValue *otherwise = py_evaluate(evaluator, node->children[2]);
    evaluator->doubt = outer;
    evaluator->at = node;
    return py_either(evaluator, then, otherwise);
}

static PyValue *read_yield(PyEvaluator *evaluator, const PyNode *node) {
    PyValue *value =
        node->children[0] ? py_evaluate(evaluator, node->children[0]) : evaluator->none;
    PyFrame *frame = evaluator->frame;
    if (!frame->yields) {
        frame->yields = py_new(evaluator, PY_SEQUENCE);
        frame->yields->born = frame->born;
    }
    (node->text.len > 0 ? py_extend : py_append)(evaluator, frame->yields, value);
    return py_unknown(evaluator, NULL);
}

static PyValue *read_named(PyEvaluator *evaluator, const PyNode *node) {
    PyValue *value = py_evaluate(evaluator, node->children[1]);
    py_assign(evaluator, node->children[0], value);
    return value;
}

static PyValue *read_name(PyEvaluator *evaluator, const PyNode *node) {
    return read_variable(evaluator, node->text);
}

static PyValue *read_string(PyEvaluator *evaluator, const PyNode *node) {
    return py_text(evaluator, node->text);
}

static PyValue *read_attribute(PyEvaluator *evaluator, const PyNode *node) {
    PyValue *object = py_evaluate(evaluator, node->children[0]);
    evaluator->at = node;
    return py_attribute(evaluator, object, node->text);
}

PyValue *py_evaluate(PyEvaluator *evaluator, const PyNode *node) {
    /* The other kinds are unknown, as bytes are, or are parts of these. */
    static PyValue *(*const readers[])(PyEvaluator *, const PyNode *) = {
        [PY_NAME] = read_name,
        [PY_CONSTANT] = read_constant,
        [PY_NUMBER] = read_constant,
        [PY_STRING] = read_string,
        [PY_FSTRING] = format_string,
        [PY_LIST] = read_display,
        [PY_TUPLE] = read_display,
        [PY_SET] = read_display,
        [PY_DICT] = read_display,
        [PY_COMPREHENSION] = read_comprehension,
        [PY_ATTRIBUTE] = read_attribute,
        [PY_SUBSCRIPT] = read_subscript,
        [PY_CALL] = read_call,
        [PY_UNARY] = read_unary,
        [PY_BINARY] = read_binary,
        [PY_BOOLEAN] = read_boolean,
        [PY_COMPARE] = read_comparisons,
        [PY_CONDITIONAL] = read_conditional,
        [PY_NAMED] = read_named,
        [PY_YIELD] = read_yield,
        [PY_LAMBDA] = py_define_function,
    };
    evaluator->at = node;
    if (node->kind >= COUNTOF(readers) || !readers[node->kind] || !py_spend(evaluator, 1))
        return py_unknown(evaluator, NULL);
    evaluator->nesting++;
    PyValue *value = readers[node->kind](evaluator, node);
    evaluator->nesting--;
    return value;
}
