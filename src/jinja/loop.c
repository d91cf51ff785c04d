/* loop.c - `for`, and its `loop` variable.
 *
 * As in Jinja, an item is put to the loop's condition only when it is needed, since the body may
 * change what the condition reads. Asking for `loop.last` or `loop.length` looks ahead. */
#include "jinja/builtins.h"

typedef struct {
    const JinjaStatement *statement;
    JinjaScope *outer, *condition_scope;
    const JinjaList *source;
    size_t tested;   /* items of `source` that have been put to the condition */
    JinjaList *kept; /* those that passed it; NULL if there is no condition */
    size_t index, depth;
    JinjaValue last_changed;
} Loop;

static void run_loop(Jinja *jinja, Loop *loop, JinjaValue iterable, JinjaWriter *writer);

/* The loop's items, with the one at `index` among them if it exists. */
static const JinjaList *items_through(Jinja *jinja, Loop *loop, size_t index) {
    if (!loop->kept)
        return loop->source;
    while (loop->kept->len <= index && loop->tested < loop->source->len && jinja->frame &&
           !jinja_stopped(jinja)) {
        JinjaValue item = loop->source->items[loop->tested++];
        jinja_assign(jinja, loop->condition_scope, loop->statement->target, item);
        if (jinja_truth(jinja,
                        jinja_evaluate(jinja, loop->condition_scope, loop->statement->condition)))
            jinja_append(jinja, loop->kept, item);
    }
    return loop->kept;
}

static JinjaValue item_at(Jinja *jinja, Loop *loop, size_t index, Str name) {
    const JinjaList *items = items_through(jinja, loop, index);
    return index < items->len ? items->items[index] : jinja_undefined(name);
}

static int64_t loop_length(Jinja *jinja, Loop *loop) {
    return (int64_t)items_through(jinja, loop, SIZE_MAX)->len;
}

static bool loop_attribute(Jinja *jinja, void *self, Str name, JinjaValue *result) {
    Loop *loop = self;
    size_t next = loop->index + 1;
    if (str_is(name, "last"))
        *result = jinja_bool(items_through(jinja, loop, next)->len <= next);
    else if (str_is(name, "first"))
        *result = jinja_bool(loop->index == 0);
    else if (str_is(name, "index"))
        *result = jinja_int((int64_t)next);
    else if (str_is(name, "index0"))
        *result = jinja_int((int64_t)loop->index);
    else if (str_is(name, "length"))
        *result = jinja_int(loop_length(jinja, loop));
    else if (str_is(name, "revindex"))
        *result = jinja_int(loop_length(jinja, loop) - (int64_t)loop->index);
    else if (str_is(name, "revindex0"))
        *result = jinja_int(loop_length(jinja, loop) - (int64_t)next);
    else if (str_is(name, "depth"))
        *result = jinja_int((int64_t)loop->depth + 1);
    else if (str_is(name, "depth0"))
        *result = jinja_int((int64_t)loop->depth);
    else if (str_is(name, "nextitem"))
        *result = item_at(jinja, loop, next, name);
    else if (str_is(name, "previtem"))
        *result = loop->index ? item_at(jinja, loop, loop->index - 1, name) : jinja_undefined(name);
    else
        return false;
    return true;
}

static JinjaValue loop_cycle(Jinja *jinja, void *self, const JinjaArgs *args) {
    const Loop *loop = self;
    if (args->len == 0)
        return jinja_fail(jinja, "loop.cycle() needs something to cycle through");
    return args->items[loop->index % args->len];
}

static JinjaValue loop_changed(Jinja *jinja, void *self, const JinjaArgs *args) {
    Loop *loop = self;
    JinjaValue before = loop->last_changed;
    loop->last_changed = jinja_tuple(jinja, args->items, args->len);
    return jinja_not(jinja, jinja_operate(jinja, before, "==", loop->last_changed));
}

static JinjaValue loop_recurse(Jinja *jinja, void *self, const JinjaArgs *args) {
    const Loop *outer = self;
    JinjaValue iterable;
    if (!outer->statement->is_recursive || !jinja->frame)
        return jinja_fail(jinja, "only a loop marked 'recursive' can be called");
    JinjaFrame frame = *jinja->frame;
    if (!jinja_bind(jinja, args, "loop(iterable)", &iterable) || !jinja_enter(jinja, &frame))
        return (JinjaValue){0};
    Loop *loop = NEW(jinja->arena, Loop);
    *loop = (Loop){outer->statement, outer->outer, .depth = outer->depth + 1};
    JinjaWriter writer = jinja_writer(jinja);
    run_loop(jinja, loop, iterable, &writer);
    jinja_leave(jinja);
    return jinja_written(jinja, &writer);
}

static const JinjaNative loop_methods[] = {
    {"cycle", loop_cycle, JINJA_SEES_DOUBT},
    {"changed", loop_changed, JINJA_SEES_DOUBT},
    {0},
};

static const JinjaClass loop_class = {
    .name = "LoopContext",
    .attribute = loop_attribute,
    .methods = loop_methods,
    .call = loop_recurse,
    .call_flags = JINJA_SEES_DOUBT,
};

static void run_loop(Jinja *jinja, Loop *loop, JinjaValue iterable, JinjaWriter *writer) {
    const JinjaStatement *statement = loop->statement;
    const JinjaDoubt *doubt = jinja_own_doubt(jinja, iterable);
    if (doubt)
        jinja_approximate(jinja, doubt, "a loop over");
    loop->source = jinja_unpack(jinja, iterable, 1);
    if (statement->condition) {
        loop->kept = jinja_list(jinja).list;
        loop->condition_scope = jinja_scope(jinja, loop->outer);
    }
    JinjaScope *scope = jinja_scope(jinja, loop->outer);
    bool finished_a_pass = false;
    for (size_t index = 0; jinja_spend(jinja, 1); index++) {
        const JinjaList *items = items_through(jinja, loop, index);
        if (index >= items->len)
            break;
        loop->index = index;
        scope->variables.len = 0;
        jinja_scope_set(jinja, scope, STR("loop"), jinja_object(&loop_class, loop));
        jinja_assign(jinja, scope, statement->target, items->items[index]);
        jinja_execute(jinja, scope, statement->body, writer);
        JinjaStop stop = jinja->stop;
        finished_a_pass = finished_a_pass || stop == JINJA_RUNNING;
        if (stop == JINJA_STOP_BREAK || stop == JINJA_STOP_CONTINUE)
            jinja->stop = JINJA_RUNNING;
        if (stop == JINJA_STOP_BREAK)
            break;
    }
    /* Jinja runs `else` also when every pass ended in `break` or `continue`. */
    if (!finished_a_pass && statement->otherwise)
        jinja_execute(jinja, jinja_scope(jinja, loop->outer), statement->otherwise, writer);
}

void jinja_execute_loop(Jinja *jinja, JinjaScope *scope, const JinjaStatement *statement,
                        JinjaWriter *writer) {
    Loop *loop = NEW(jinja->arena, Loop);
    *loop = (Loop){statement, scope};
    run_loop(jinja, loop, jinja_evaluate(jinja, scope, statement->value), writer);
}
