/* calls.c - remember what a macro gave, where any node that calls it so would get the same.
 *
 * A macro whose arguments are certain scalars can learn of its node, and change its run, only
 * through globals. Those that could do either call run_entangle.
 * Invariant: nothing but time shows whether a call was remembered. */
#include "base/buf.h"
#include "jinja/copy.h"
#include "project/dbt/render/run.h"

enum {
    FEWEST_STEPS = 8,     /* a shorter call is cheaper to repeat */
    DEEPEST_CALL = 64,    /* so that no remembered call hides one that passes the depth limit */
    MOST_MISSES = 256,    /* in a row, after which a macro is taken never to repeat itself */
    MOST_BYTES = 64 << 20 /* of all that an engine remembers */
};

typedef struct {
    JinjaValue result;
    size_t steps;
    MacroNames macros;
    VEC(NotedPlace) places; /* those that it noted */
} Call;

static void add_bytes(Buf *key, const void *bytes, size_t size) {
    buf_add(key, (Str){bytes, size});
}

static void add_text(Buf *key, Str text) {
    add_bytes(key, &text.len, sizeof text.len);
    buf_add(key, text);
}

static bool is_target_text(const Run *run, Str text) {
    const Data *target = run->engine->target;
    for (size_t i = 0; i < target->len; i++)
        if (text.ptr == target->items[i]->text.ptr)
            return true;
    return false;
}

/* place.c knows a name by its address, which a key does not hold. */
static bool may_be_place(const Run *run, Str text) {
    for (size_t i = 0; i < run->places.len; i++)
        if (text.ptr == run->places.items[i].text.ptr)
            return true;
    return is_target_text(run, text);
}

static bool is_plain(const Run *run, JinjaValue value) {
    if (value.doubt)
        return false;
    if (value.kind == JINJA_STRING)
        return !may_be_place(run, value.string);
    return value.kind == JINJA_NONE || value.kind == JINJA_BOOL || value.kind == JINJA_INT;
}

static bool is_worth_a_key(const Run *run, const MacroCode *code, const JinjaArgs *args) {
    if (run->job->live || jinja_effort(run->jinja).deepest_call > DEEPEST_CALL ||
        atomic_load_explicit(&code->misses, memory_order_relaxed) >= MOST_MISSES)
        return false;
    for (size_t i = 0; i < jinja_argument_count(args); i++)
        if (!is_plain(run, jinja_argument(args, i)))
            return false;
    return true;
}

static Hash key_of(const Run *run, const MacroCode *code, const JinjaArgs *args) {
    Buf key = {run->arena};
    vec_reserve(run->arena, &key, 256);
    uintptr_t setting[] = {
        (uintptr_t)code,
        (uintptr_t)run->job->package,
        run->job->kind,
        diag_failed(&run->approximate),
        jinja_effort(run->jinja).doubts > 0,
        run->places.len,
        args->len,
    };
    add_bytes(&key, setting, sizeof setting);
    for (size_t i = 0; i < run->places.len; i++) {
        const NotedPlace *place = &run->places.items[i];
        add_text(&key, place->name);
        add_text(&key, place->text);
        add_bytes(&key, (const void *)&place->text.ptr, sizeof place->text.ptr);
    }
    for (size_t i = 0; i < jinja_argument_count(args); i++) {
        JinjaValue value = jinja_argument(args, i);
        if (i >= args->len)
            add_text(&key, args->keywords[i - args->len].name);
        buf_add_char(&key, (char)value.kind);
        if (value.kind == JINJA_STRING)
            add_text(&key, value.string);
        else if (value.kind == JINJA_INT)
            add_bytes(&key, &value.integer, sizeof value.integer);
        else if (value.kind == JINJA_BOOL)
            buf_add_char(&key, (char)value.boolean);
    }
    return hash_str(buf_str(&key));
}

static JinjaValue repeat(Run *run, const Call *call) {
    sharing_note(run->engine, &call->macros);
    for (size_t i = 0; i < call->places.len; i++)
        place_add(run, call->places.items[i]);
    return jinja_restore(run->jinja, call->result);
}

/* A copy of one of these would not be known again by its address. */
static StrVec possible_places(const Run *run, const JinjaArgs *args) {
    StrVec texts = {0};
    for (size_t i = 0; i < run->engine->target->len; i++)
        vec_push(run->arena, &texts, run->engine->target->items[i]->text);
    for (size_t i = 0; i < jinja_argument_count(args); i++)
        if (jinja_argument(args, i).kind == JINJA_STRING)
            vec_push(run->arena, &texts, jinja_argument(args, i).string);
    return texts;
}

/* `call` is as it happened in this run, which had `old_places` before it. */
static void remember(Run *run, Hash key, Call call, const JinjaArgs *args, size_t old_places) {
    RememberedCalls *calls = run->engine->calls;
    Arena *keep = run->job->worker->keep;
    if (atomic_load(&calls->bytes) > MOST_BYTES || !memo_has_room(calls->memo, key))
        return;
    for (size_t i = old_places; i < run->places.len; i++) {
        NotedPlace place = run->places.items[i];
        if (!is_target_text(run, place.text))
            return;
        vec_push(keep, &call.places, (NotedPlace){str_copy(keep, place.name), place.text});
    }
    size_t bytes_before = arena_used(keep);
    StrVec pinned = possible_places(run, args);
    if (jinja_keep(run->jinja, keep, call.result, &pinned, &call.result))
        memo_put(keep, calls->memo, key, arena_copy(keep, &call, sizeof call));
    atomic_fetch_add(&calls->bytes, arena_used(keep) - bytes_before);
}

static JinjaValue call_and_remember(Run *run, Hash key, JinjaValue macro, const JinjaArgs *args) {
    const Engine *engine = run->engine;
    JinjaEffort before = jinja_effort(run->jinja);
    size_t entanglements = run->entanglements, places = run->places.len;
    Call call = {0};
    Engine watched = sharing_watched(engine, &call.macros);
    run->engine = &watched;
    call.result = jinja_call_macro(run->jinja, macro, args);
    run->engine = engine;
    sharing_note(engine, &call.macros);

    JinjaEffort after = jinja_effort(run->jinja);
    call.steps = after.steps - before.steps;
    if (!jinja_stopped(run->jinja) && run->entanglements == entanglements &&
        after.doubts == before.doubts && after.deepest_call <= DEEPEST_CALL &&
        call.steps >= FEWEST_STEPS)
        remember(run, key, call, args, places);
    return call.result;
}

JinjaValue calls_run_macro(void *self, void *owner, JinjaValue macro, const JinjaArgs *args) {
    Run *run = self;
    MacroCode *code = owner;
    if (!is_worth_a_key(run, code, args))
        return jinja_call_macro(run->jinja, macro, args);
    Hash key = key_of(run, code, args);
    const Call *call = memo_get(run->engine->calls->memo, key);
    if (call && jinja_skip_steps(run->jinja, call->steps)) {
        if (atomic_load_explicit(&code->misses, memory_order_relaxed) > 0)
            atomic_store_explicit(&code->misses, 0, memory_order_relaxed);
        return repeat(run, call);
    }
    atomic_fetch_add_explicit(&code->misses, 1, memory_order_relaxed);
    return call_and_remember(run, key, macro, args);
}
