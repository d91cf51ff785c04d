/* statement.c - assignments and the flow of control. */
#include "python/evaluate/state.h"

enum { ENDLESS_LOOP_TURNS = 100 };

/* ---- Assigning ---- */

/* Where that is unknown, it goes by the variable's name. */
static PyValue *either_for(PyEvaluator *evaluator, Str name, PyValue *a, PyValue *b) {
    PyValue *value = py_either(evaluator, a, b);
    if (value && value != a && value != b && value->type == PY_UNKNOWN)
        value->text = name;
    return value;
}

void py_assign_name(PyEvaluator *evaluator, Str name, PyValue *value) {
    PyScope *outer = map_get(&evaluator->scope->outer, name);
    PyScope *scope = outer ? outer : evaluator->scope;
    /* Only the scope at hand is saved and merged around a branch. */
    if (outer && evaluator->doubt)
        value = either_for(evaluator, name, map_get(&scope->variables, name), value);
    map_put(evaluator->arena, &scope->variables, name, value);
}

static void unpack(PyEvaluator *evaluator, const PyNode *targets, PyValue *value) {
    size_t star = 0;
    while (star < targets->count && targets->children[star]->kind != PY_STARRED)
        star++;
    PyValueVec items = value->items;
    bool fits =
        py_is_whole(value, PY_SEQUENCE) &&
        (star < targets->count ? items.len + 1 >= targets->count : items.len == targets->count);
    for (size_t i = 0; i < targets->count; i++) {
        const PyNode *target = i == star ? targets->children[i]->children[0] : targets->children[i];
        size_t from_end = items.len + i - targets->count;
        evaluator->at = target;
        PyValue *part = !fits       ? py_unknown(evaluator, value)
                        : i == star ? py_new(evaluator, PY_SEQUENCE)
                                    : items.items[i < star ? i : from_end];
        for (size_t s = star; fits && i == star && s < from_end + 1; s++)
            py_append(evaluator, part, items.items[s]);
        py_assign(evaluator, target, part);
    }
}

static void assign_item(PyEvaluator *evaluator, const PyNode *target, PyValue *value) {
    PyValue *object = py_evaluate(evaluator, target->children[0]);
    PyValue *index = py_evaluate(evaluator, target->children[1]);
    if (object->type == PY_MAPPING && value)
        py_set(evaluator, object, index, value);
    else if (object->type == PY_MAPPING)
        py_remove(evaluator, object, index);
    else if (object->type == PY_SEQUENCE)
        py_forget_items(evaluator, object);
}

void py_assign(PyEvaluator *evaluator, const PyNode *target, PyValue *value) {
    if (target->kind == PY_NAME) {
        py_assign_name(evaluator, target->text, value);
    } else if (target->kind == PY_SUBSCRIPT) {
        assign_item(evaluator, target, value);
    } else if (target->kind == PY_TUPLE || target->kind == PY_LIST) {
        unpack(evaluator, target, value);
    } else if (target->kind == PY_ATTRIBUTE) {
        PyValue *object = py_evaluate(evaluator, target->children[0]);
        if (object->type != PY_OBJECT && object->type != PY_TYPE)
            return;
        if (py_changes_in_doubt(evaluator, object))
            value =
                py_either(evaluator, py_class_attribute(evaluator, object, target->text), value);
        map_put(evaluator->arena, &object->members, target->text, value);
    }
}

static void assign_augmented(PyEvaluator *evaluator, const PyNode *node) {
    PyValue *left = py_evaluate(evaluator, node->children[0]);
    PyValue *right = py_evaluate(evaluator, node->children[1]);
    evaluator->at = node;
    /* A list, a set or a dict changes in place, and so under each of its names. */
    bool is_mutable = left->type == PY_MAPPING || (left->type == PY_SEQUENCE && !left->is_tuple);
    if (!is_mutable)
        py_assign(evaluator, node->children[0], py_operate(evaluator, node->text, left, right));
    else if (!str_is(node->text, "+") && !str_is(node->text, "|"))
        py_forget_items(evaluator, left);
    else if (left->type == PY_MAPPING)
        py_update(evaluator, left, right);
    else
        py_extend(evaluator, left, right);
}

static void declare_outer(PyEvaluator *evaluator, const PyNode *node) {
    bool is_global = str_is(node->text, "global");
    for (size_t i = 0; i < node->count && evaluator->scope->parent; i++) {
        Str name = node->children[i]->text;
        PyScope *scope = evaluator->scope->parent;
        while (scope->parent && (is_global || !map_get(&scope->variables, name)))
            scope = scope->parent;
        map_put(evaluator->arena, &evaluator->scope->outer, name, scope);
    }
}

/* ---- Branches ---- */

static PyValueVec save_variables(PyEvaluator *evaluator) {
    const Map *variables = &evaluator->scope->variables;
    PyValueVec saved = {0};
    py_spend(evaluator, variables->entries.len / 8);
    vec_reserve(evaluator->arena, &saved, variables->entries.len);
    for (size_t i = 0; i < variables->entries.len; i++)
        vec_push(evaluator->arena, &saved, variables->entries.items[i].value);
    return saved;
}

typedef enum { RESTORE, MERGE } Restoring;

static void restore_variables(PyEvaluator *evaluator, const PyValueVec *saved, Restoring how) {
    const Map *variables = &evaluator->scope->variables;
    for (size_t i = 0; i < variables->entries.len; i++) {
        MapEntry *entry = &variables->entries.items[i];
        PyValue *then = i < saved->len ? saved->items[i] : NULL;
        entry->value = how == MERGE ? either_for(evaluator, entry->key, then, entry->value) : then;
    }
}

static PyFlow execute_optional(PyEvaluator *evaluator, const PyNode *block) {
    return block ? py_execute(evaluator, block) : PY_GOES_ON;
}

static bool leaves_function(PyFlow flow) {
    return flow == PY_RETURNS || flow == PY_RAISES;
}

/* Follows each of the blocks, of which exactly one runs. A NULL block does nothing. */
static PyFlow execute_one_of(PyEvaluator *evaluator, const PyNode *cause,
                             const PyNode *const *blocks, size_t count) {
    const PyDoubt *outer = py_begin_doubt(evaluator, cause, false), *doubt = evaluator->doubt;
    PyValueVec before = save_variables(evaluator), after = {0};
    PyFlow first = PY_RAISES; /* in the order of the enum, so the mildest */
    bool skips_rest = false;
    for (size_t i = 0; i < count; i++) {
        restore_variables(evaluator, &before, RESTORE);
        PyFlow flow = execute_optional(evaluator, blocks[i]);
        skips_rest |= evaluator->doubt != doubt || (flow != PY_GOES_ON && flow != PY_RAISES);
        evaluator->frame->may_break |= flow == PY_BREAKS;
        evaluator->doubt = doubt;
        if (leaves_function(flow) && !leaves_function(first))
            continue;
        evaluator->at = cause;
        if (!leaves_function(first))
            restore_variables(evaluator, &after, MERGE);
        after = save_variables(evaluator);
        first = flow < first ? flow : first;
    }
    restore_variables(evaluator, &after, RESTORE);
    /* After a doubtful return, break or continue, the doubt lasts until that would have led. */
    evaluator->doubt = outer;
    if (skips_rest)
        py_begin_doubt(evaluator, cause, false);
    return first == PY_BREAKS && count > 1 ? PY_CONTINUES : first;
}

static PyFlow execute_if(PyEvaluator *evaluator, const PyNode *node) {
    PyTruth truth = py_truth(py_evaluate(evaluator, node->children[0]));
    if (truth == PY_MAYBE)
        return execute_one_of(evaluator, node->children[0], node->children + 1, 2);
    return execute_optional(evaluator, node->children[truth == PY_TRUE ? 1 : 2]);
}

static PyFlow execute_match(PyEvaluator *evaluator, const PyNode *node) {
    py_evaluate(evaluator, node->children[0]);
    const PyNode **blocks = NEW_ARRAY(evaluator->arena, const PyNode *, node->count);
    for (size_t i = 1; i < node->count; i++)
        blocks[i] = node->children[i]->children[2];
    return execute_one_of(evaluator, node->children[0], blocks, node->count);
}

/* Libraries are taken to be installed, so nothing falls back on another import. */
static PyFlow execute_handlers(PyEvaluator *evaluator, const PyNode *node) {
    const PyNode **blocks = NEW_ARRAY(evaluator->arena, const PyNode *, node->count);
    size_t count = 1;
    blocks[0] = node->children[1];
    for (size_t i = 3; i < node->count; i++) {
        const PyNode *type = node->children[i]->children[0],
                     *block = node->children[i]->children[1];
        PyKind first = block->children[0]->kind;
        if (first != PY_IMPORT && first != PY_IMPORT_FROM &&
            !(type && str_is(type->text, "ImportError")))
            blocks[count++] = block;
    }
    return count > 1 ? execute_one_of(evaluator, node->children[3], blocks, count)
                     : execute_optional(evaluator, blocks[0]);
}

/* A `raise` in its own body surely raises, and a call that is not followed may. */
static PyFlow execute_try(PyEvaluator *evaluator, const PyNode *node) {
    size_t calls_before = evaluator->unfollowed_calls;
    PyFlow flow = py_execute(evaluator, node->children[0]);
    if (flow == PY_RAISES && node->count > 3)
        flow = py_execute(evaluator, node->children[3]->children[1]);
    else if (flow == PY_GOES_ON)
        flow = evaluator->unfollowed_calls > calls_before
                   ? execute_handlers(evaluator, node)
                   : execute_optional(evaluator, node->children[1]);
    PyFlow last = execute_optional(evaluator, node->children[2]);
    return last == PY_GOES_ON ? flow : last;
}

static PyFlow execute_with(PyEvaluator *evaluator, const PyNode *node) {
    PyValueVec entered = {0};
    for (size_t i = 1; i < node->count; i++) {
        PyValue *value = py_evaluate(evaluator, node->children[i]->children[0]);
        if (value->hosted) {
            evaluator->host.enter(evaluator->host.context, value, true);
            vec_push(evaluator->arena, &entered, value);
        }
        if (node->children[i]->children[1])
            py_assign(evaluator, node->children[i]->children[1], value);
    }
    PyFlow flow = py_execute(evaluator, node->children[0]);
    while (entered.len > 0)
        evaluator->host.enter(evaluator->host.context, entered.items[--entered.len], false);
    return flow;
}

/* ---- Loops ---- */

typedef struct {
    const PyNode *cause, *body;
    const PyDoubt *outer;
    bool outer_may_break;
    size_t outer_results;
    PyFlow flow;
} Loop;

static Loop begin_loop(PyEvaluator *evaluator, const PyNode *cause, const PyNode *body) {
    PyFrame *frame = evaluator->frame;
    Loop loop = {cause, body, evaluator->doubt, frame->may_break, frame->results.len};
    frame->may_break = false;
    return loop;
}

/* One turn, which may or may not happen. False if there is no further one. */
static bool turn(PyEvaluator *evaluator, Loop *loop, bool is_sure) {
    const PyFrame *frame = evaluator->frame;
    bool may_have_left = frame->may_break || frame->results.len > loop->outer_results;
    evaluator->doubt = loop->outer;
    if (is_sure && !may_have_left) {
        loop->flow = py_execute(evaluator, loop->body);
        return loop->flow == PY_GOES_ON || loop->flow == PY_CONTINUES;
    }
    py_begin_doubt(evaluator, loop->cause, true);
    PyValueVec before = save_variables(evaluator);
    evaluator->frame->may_break |= py_execute(evaluator, loop->body) == PY_BREAKS;
    evaluator->at = loop->cause;
    restore_variables(evaluator, &before, MERGE);
    return true;
}

static PyFlow end_loop(PyEvaluator *evaluator, const Loop *loop, const PyNode *otherwise) {
    PyFrame *frame = evaluator->frame;
    bool may_have_broken = frame->may_break;
    frame->may_break = loop->outer_may_break;
    evaluator->doubt = loop->outer;
    if (leaves_function(loop->flow))
        return loop->flow;
    if (frame->results.len > loop->outer_results)
        py_begin_doubt(evaluator, loop->cause, false);
    if (loop->flow == PY_BREAKS || !otherwise)
        return PY_GOES_ON;
    return may_have_broken
               ? execute_one_of(evaluator, loop->cause, (const PyNode *[]){otherwise, NULL}, 2)
               : py_execute(evaluator, otherwise);
}

static PyFlow execute_for(PyEvaluator *evaluator, const PyNode *node) {
    PyValue *iterable = py_evaluate(evaluator, node->children[1]);
    evaluator->at = node->children[0];
    const PyValue *items = py_to_sequence(evaluator, iterable);
    Loop loop = begin_loop(evaluator, node->children[1], node->children[2]);
    bool goes_on = true;
    for (size_t i = 0; goes_on && i < items->items.len && py_spend(evaluator, 1); i++) {
        py_assign(evaluator, node->children[0], items->items.items[i]);
        goes_on = turn(evaluator, &loop, !items->is_partial);
    }
    return end_loop(evaluator, &loop, node->children[3]);
}

/* Once it is not known to go on, one more turn stands for all the rest. A `while True` that goes
 * on for long is taken to end in an exception. */
static PyFlow execute_while(PyEvaluator *evaluator, const PyNode *node) {
    Loop loop = begin_loop(evaluator, node->children[0], node->children[1]);
    size_t turns_left = node->children[0]->kind == PY_CONSTANT ? ENDLESS_LOOP_TURNS : SIZE_MAX;
    for (bool is_sure = true; is_sure; turns_left--) {
        PyTruth truth = py_truth(py_evaluate(evaluator, node->children[0]));
        is_sure = truth == PY_TRUE && turns_left > 0 && !evaluator->frame->may_break &&
                  evaluator->frame->results.len == loop.outer_results;
        if (truth == PY_FALSE || !turn(evaluator, &loop, is_sure))
            break;
    }
    return end_loop(evaluator, &loop, node->children[2]);
}

/* ---- Statements ---- */

static PyFlow execute_block(PyEvaluator *evaluator, const PyNode *block) {
    PyFlow flow = PY_GOES_ON;
    for (size_t i = 0; flow == PY_GOES_ON && i < block->count; i++)
        flow = py_execute(evaluator, block->children[i]);
    return flow;
}

static PyFlow execute_return(PyEvaluator *evaluator, const PyNode *node) {
    PyValue *value =
        node->children[0] ? py_evaluate(evaluator, node->children[0]) : evaluator->none;
    vec_push(evaluator->arena, &evaluator->frame->results, value);
    return PY_RETURNS;
}

static void define(PyEvaluator *evaluator, const PyNode *node) {
    bool is_class = node->kind == PY_CLASS;
    PyValue *value = (is_class ? py_define_class : py_define_function)(evaluator, node);
    for (size_t i = node->count; i > (is_class ? 2U : 3U); i--)
        value = py_decorate(evaluator, node->children[i - 1], value);
    py_assign_name(evaluator, node->text, value);
}

static void execute_simple(PyEvaluator *evaluator, const PyNode *node) {
    if (node->kind == PY_ASSIGN) {
        PyValue *value = py_evaluate(evaluator, node->children[0]);
        for (size_t i = 1; i < node->count; i++)
            py_assign(evaluator, node->children[i], value);
    } else if (node->kind == PY_ANNOTATED && node->children[2]) {
        py_assign(evaluator, node->children[0], py_evaluate(evaluator, node->children[2]));
    } else if (node->kind == PY_AUGMENTED) {
        assign_augmented(evaluator, node);
    } else if (node->kind == PY_DELETE) {
        for (size_t i = 0; i < node->count; i++)
            if (node->children[i]->kind == PY_SUBSCRIPT)
                assign_item(evaluator, node->children[i], NULL);
    } else if (node->kind == PY_GLOBAL) {
        declare_outer(evaluator, node);
    } else if (node->kind == PY_IMPORT || node->kind == PY_IMPORT_FROM) {
        py_execute_import(evaluator, node);
    } else if (node->kind == PY_FUNCTION || node->kind == PY_CLASS) {
        define(evaluator, node);
    } else if (node->kind < PY_BLOCK && node->kind != PY_STRING) {
        py_evaluate(evaluator, node);
    }
}

PyFlow py_execute(PyEvaluator *evaluator, const PyNode *node) {
    static PyFlow (*const compound[])(PyEvaluator *, const PyNode *) = {
        [PY_BLOCK] = execute_block, [PY_RETURN] = execute_return, [PY_IF] = execute_if,
        [PY_WHILE] = execute_while, [PY_FOR] = execute_for,       [PY_WITH] = execute_with,
        [PY_TRY] = execute_try,     [PY_MATCH] = execute_match,
    };
    if (node->kind == PY_RAISE || !py_spend(evaluator, 1))
        return PY_RAISES;
    if (node->kind == PY_BREAK || node->kind == PY_CONTINUE)
        return node->kind == PY_BREAK ? PY_BREAKS : PY_CONTINUES;
    evaluator->at = node;
    PyFlow flow = PY_GOES_ON;
    evaluator->nesting++;
    if (node->kind < COUNTOF(compound) && compound[node->kind])
        flow = compound[node->kind](evaluator, node);
    else
        execute_simple(evaluator, node);
    evaluator->nesting--;
    return flow;
}
