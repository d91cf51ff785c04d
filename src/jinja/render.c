/* render.c - begin and end renders, stop them with errors, and hold them to their limits. */
#include <stdint.h>

#include "jinja/builtins.h"

enum {
    STEPS_BETWEEN_CHECKS = 1024,
    VALUE_DEPTH_LIMIT = 200,
    NESTING_LIMIT = 5000,
    SHORTEST_BUFFER = 64, /* most texts fit, and are then never moved */
    MEBIBYTE = 1 << 20,
};

static size_t or_default(size_t limit, size_t standard) {
    return limit ? limit : standard;
}

Jinja *jinja_new(Arena *arena, const JinjaHost *host) {
    Jinja *jinja = NEW(arena, Jinja);
    jinja->arena = arena;
    jinja->host = *host;
    jinja->masks = host->mask_guesses;
    jinja->memory_at_start = arena_used(arena);
    jinja->host.limits = (JinjaLimits){
        .steps = or_default(host->limits.steps, 20000000),
        .call_depth = or_default(host->limits.call_depth, 200),
        .text_bytes = or_default(host->limits.text_bytes, (size_t)32 * MEBIBYTE),
        .items = or_default(host->limits.items, 1000000),
        .memory = or_default(host->limits.memory, (size_t)512 * MEBIBYTE),
    };
    return jinja;
}

Arena *jinja_arena(const Jinja *jinja) {
    return jinja->arena;
}

void *jinja_host(const Jinja *jinja) {
    return jinja->host.self;
}

void *jinja_owner(const Jinja *jinja) {
    return jinja->frame ? jinja->frame->owner : NULL;
}

Place jinja_place(const Jinja *jinja) {
    const JinjaFrame *frame = jinja->frame;
    while (frame && frame->caller)
        frame = frame->caller;
    return frame ? frame->place : (Place){0};
}

/* ---- Stopping ---- */

bool jinja_stopped(const Jinja *jinja) {
    return jinja->stop != JINJA_RUNNING;
}

JinjaValue jinja_fail(Jinja *jinja, const char *format, ...) {
    if (jinja_stopped(jinja))
        return (JinjaValue){0};
    Buf message = {jinja->arena};
    va_list args;
    va_start(args, format);
    buf_vprintf(&message, format, args);
    va_end(args);
    if (message.len == 0)
        buf_add_c(&message, "the template raised an error");

    const JinjaFrame *frame = jinja->frame;
    while (frame && !frame->macro)
        frame = frame->caller;
    if (frame) {
        Str where = place_format(jinja->arena, frame->place);
        buf_printf(&message, " (in macro %.*s, %s%.*s)", STR_ARG(frame->macro->name),
                   frame->place.path.len ? "" : "line ", STR_ARG(where));
    }
    jinja->error = (Diag){jinja_place(jinja), buf_str(&message)};
    jinja->stop = JINJA_STOP_ERROR;
    return (JinjaValue){0};
}

JinjaValue jinja_fail_with(Jinja *jinja, const Diag *cause) {
    if (jinja_stopped(jinja))
        return (JinjaValue){0};
    if (cause->place.path.len)
        jinja_fail(jinja, "%.*s, at %.*s", STR_ARG(cause->message),
                   STR_ARG(place_format(jinja->arena, cause->place)));
    else
        jinja_fail(jinja, "%.*s", STR_ARG(cause->message));
    jinja->error.hint = cause->hint;
    return (JinjaValue){0};
}

JinjaValue jinja_return(Jinja *jinja, JinjaValue value) {
    const JinjaFrame *frame = jinja->frame;
    while (frame && !(frame->macro && frame->macro->stands_alone))
        frame = frame->caller;
    if (!frame)
        return jinja_fail(jinja, "'return' is outside a macro");
    if (!jinja_stopped(jinja)) {
        jinja->stop = JINJA_STOP_RETURN;
        jinja->returned = value;
    }
    return (JinjaValue){0};
}

bool jinja_take_error(Jinja *jinja, Diag *error) {
    if (jinja->stop != JINJA_STOP_ERROR)
        return false;
    *error = jinja->error;
    jinja->stop = JINJA_RUNNING;
    return true;
}

/* ---- Limits ---- */

static bool within(Jinja *jinja, size_t amount, size_t limit, const char *name, const char *unit) {
    if (amount > limit && !jinja_stopped(jinja)) {
        jinja_fail(jinja, "the template passes the %s limit of %zu%s", name, limit, unit);
        jinja->error.hint = STR("Look for a loop, a macro or a value that grows without end.");
    }
    return !jinja_stopped(jinja);
}

bool jinja_check_limits(Jinja *jinja) {
    const JinjaLimits *limits = &jinja->host.limits;
    size_t memory = arena_used(jinja->arena) - jinja->memory_at_start;
    if (!within(jinja, jinja->steps, limits->steps, "step", "") ||
        !within(jinja, memory, limits->memory, "memory", " bytes"))
        return false;
    size_t left = limits->steps - jinja->steps;
    jinja->next_check = jinja->steps + (left < STEPS_BETWEEN_CHECKS ? left : STEPS_BETWEEN_CHECKS);
    return true;
}

JinjaEffort jinja_effort(const Jinja *jinja) {
    return (JinjaEffort){jinja->steps, jinja->doubt_count, jinja->deepest_call};
}

bool jinja_skip_steps(Jinja *jinja, size_t steps) {
    if (jinja->steps + steps > jinja->host.limits.steps)
        return false;
    jinja->steps += steps;
    return true;
}

bool jinja_text_fits(Jinja *jinja, size_t bytes) {
    return within(jinja, bytes, jinja->host.limits.text_bytes, "text size", " bytes");
}

bool jinja_items_fit(Jinja *jinja, size_t count) {
    return within(jinja, count, jinja->host.limits.items, "collection size", " items");
}

bool jinja_depth_fits(Jinja *jinja, size_t depth) {
    return within(jinja, depth, VALUE_DEPTH_LIMIT, "value depth", "") && jinja_spend(jinja, 1);
}

bool jinja_descend(Jinja *jinja) {
    if (!jinja_spend(jinja, 1) || !within(jinja, jinja->nesting, NESTING_LIMIT, "nesting", ""))
        return false;
    jinja->nesting++;
    return true;
}

bool jinja_add_text(Jinja *jinja, Buf *buf, Str text) {
    if (!jinja_text_fits(jinja, buf->len + text.len) ||
        !jinja_spend(jinja, text.len / JINJA_BYTES_PER_STEP))
        return false;
    vec_reserve(buf->arena, buf, SHORTEST_BUFFER);
    buf_add(buf, text);
    return true;
}

bool jinja_add_repeated(Jinja *jinja, Buf *buf, Str text, size_t count) {
    size_t bytes;
    if (__builtin_mul_overflow(text.len, count, &bytes))
        bytes = SIZE_MAX;
    if (!jinja_text_fits(jinja, bytes) || !jinja_text_fits(jinja, buf->len + bytes) ||
        !jinja_spend(jinja, bytes ? count / 4 + bytes / JINJA_BYTES_PER_STEP : 0))
        return false;
    vec_reserve(buf->arena, buf, buf->len + bytes);
    for (size_t i = 0; bytes > 0 && i < count; i++)
        buf_add(buf, text);
    return true;
}

/* ---- Frames and scopes ---- */

bool jinja_enter(Jinja *jinja, JinjaFrame *frame) {
    if (!within(jinja, jinja->call_depth, jinja->host.limits.call_depth, "call depth", ""))
        return false;
    jinja->call_depth++;
    if (jinja->call_depth > jinja->deepest_call)
        jinja->deepest_call = jinja->call_depth;
    frame->caller = jinja->frame;
    jinja->frame = frame;
    /* Template code can have effects beyond its result, so it decides its doubts for itself. */
    frame->caller_trusts_guesses = jinja_trust_guesses(jinja, false);
    return true;
}

void jinja_leave(Jinja *jinja) {
    jinja_trust_guesses(jinja, jinja->frame->caller_trusts_guesses);
    jinja->frame = jinja->frame->caller;
    jinja->call_depth--;
}

JinjaScope *jinja_scope(Jinja *jinja, JinjaScope *parent) {
    JinjaScope *scope = NEW(jinja->arena, JinjaScope);
    scope->parent = parent;
    scope->owner = jinja->frame->owner;
    return scope;
}

static JinjaValue *find_variable(Jinja *jinja, const JinjaScope *scope, Str name) {
    jinja->steps += scope->variables.len / 32;
    for (size_t i = 0; i < scope->variables.len; i++) {
        JinjaKeyword *variable = &scope->variables.items[i];
        if (variable->name.ptr[0] == name.ptr[0] && str_eq(variable->name, name))
            return &variable->value;
    }
    return NULL;
}

void jinja_scope_set(Jinja *jinja, JinjaScope *scope, Str name, JinjaValue value) {
    JinjaValue *variable = find_variable(jinja, scope, name);
    if (variable)
        *variable = value;
    else
        vec_push(jinja->arena, &scope->variables, (JinjaKeyword){name, value});
}

JinjaValue jinja_lookup(Jinja *jinja, const JinjaScope *scope, Str name) {
    for (; scope; scope = scope->parent) {
        const JinjaValue *variable = find_variable(jinja, scope, name);
        if (variable)
            return *variable;
    }
    JinjaValue value = {0};
    const JinjaHost *host = &jinja->host;
    if (host->resolve && host->resolve(jinja, host->self, name, &value))
        return value;
    const JinjaNative *global = jinja_find_native(jinja_globals, name);
    return global ? jinja_function(global, NULL) : jinja_undefined(name);
}

/* ---- Rendering ---- */

static void run(Jinja *jinja, const JinjaTemplate *template, JinjaWriter *writer) {
    JinjaFrame frame = {.place = template->start};
    if (jinja_enter(jinja, &frame)) {
        jinja_execute(jinja, jinja_scope(jinja, NULL), template->body, writer);
        jinja_leave(jinja);
    }
}

bool jinja_render(Jinja *jinja, const JinjaTemplate *template, JinjaOutput *output, Diag *error) {
    *output = (JinjaOutput){.first_line = template->start.line};
    JinjaWriter writer = jinja_writer(jinja);
    writer.top = output;
    run(jinja, template, &writer);
    output->text = jinja_writer_text(jinja, &writer);
    return !jinja_take_error(jinja, error);
}

static JinjaWriter run_text(Jinja *jinja, Str source) {
    JinjaWriter writer = jinja_writer(jinja);
    if (!jinja_spend(jinja, source.len / 4))
        return writer;
    Diag error = {0};
    const JinjaTemplate *template = jinja->host.parse
                                        ? jinja->host.parse(jinja->host.self, source, &error)
                                        : jinja_parse(jinja->arena, (Place){0}, source, &error);
    if (template)
        run(jinja, template, &writer);
    else
        jinja_fail_with(jinja, &error);
    return writer;
}

JinjaValue jinja_render_string(Jinja *jinja, Str source) {
    JinjaWriter writer = run_text(jinja, source);
    return jinja_written(jinja, &writer);
}

JinjaValue jinja_render_native(Jinja *jinja, Str source) {
    JinjaWriter writer = run_text(jinja, source);
    return writer.writes == 1 ? writer.last : jinja_written(jinja, &writer);
}
