/* apply.c - run an operation, and carry the doubt of its operands into its result. */
#include "jinja/builtins.h"

typedef enum { CERTAIN, GUESSED, UNKNOWN } Certainty;

typedef enum { NOT_AT_ALL, SURFACE, DEEPLY } Reach;

typedef struct {
    const JinjaNative *method;
    JinjaValue receiver;
    bool hides_receiver;
} BoundMethod;

/* Marks a function whose `self` is a BoundMethod. */
static const JinjaNative bound_method = {"method"};

/* How far the operation looks into an operand. */
static Reach reach_into(JinjaOperation operation, const JinjaArgs *args, size_t index) {
    unsigned flags = operation.native->flags;
    if (index == 0 && operation.hides_subject)
        return SURFACE;
    if (flags & JINJA_SEES_DOUBT)
        return NOT_AT_ALL;
    if (index == 0)
        return flags & JINJA_MOVES_ITEMS ? SURFACE : DEEPLY;
    if (flags & JINJA_STORES_ARGUMENTS)
        return NOT_AT_ALL;
    if (flags & JINJA_MOVES_ARGUMENT_ITEMS)
        return index < args->len ? SURFACE : NOT_AT_ALL;
    if ((flags & JINJA_READS_KEYS) && index < args->len && args->items[index].kind == JINJA_DICT)
        return SURFACE; /* a doubtful key puts the whole dict in doubt */
    return DEEPLY;
}

/* Of the operands from `first` on. */
static Certainty certainty_of(Jinja *jinja, JinjaOperation operation, const JinjaArgs *args,
                              size_t first) {
    Certainty certainty = CERTAIN;
    for (size_t i = first; i < jinja_argument_count(args); i++) {
        JinjaValue operand = jinja_argument(args, i);
        Reach reach =
            jinja_may_hold_doubt(jinja, operand) ? reach_into(operation, args, i) : NOT_AT_ALL;
        if (reach == NOT_AT_ALL || (reach == SURFACE && !jinja_own_doubt(jinja, operand)) ||
            (reach == DEEPLY && !jinja_holds_doubt(jinja, operand)))
            continue;
        if (reach == DEEPLY ? jinja_holds_unknown(jinja, operand) : operand.kind == JINJA_UNKNOWN)
            return UNKNOWN;
        certainty = GUESSED;
    }
    return certainty;
}

static JinjaValue invoke(Jinja *jinja, JinjaOperation operation, const JinjaArgs *args) {
    size_t bytes = 0;
    for (size_t i = 0; i < args->len; i++)
        bytes += args->items[i].kind == JINJA_STRING ? args->items[i].string.len : 0;
    if (!jinja_spend(jinja, bytes / JINJA_BYTES_PER_STEP) || !jinja_descend(jinja))
        return (JinjaValue){0};
    JinjaArgs visible = jinja_args_after(args, operation.hides_subject);
    JinjaValue result = operation.native->call(jinja, operation.self, &visible);
    jinja->nesting--;
    if (result.kind == JINJA_STRING)
        jinja_text_fits(jinja, result.string.len);
    return result;
}

static JinjaValue invoke_on_text(Jinja *jinja, JinjaOperation operation, const JinjaArgs *args,
                                 Str text) {
    JinjaValue *items = arena_copy(jinja->arena, args->items, args->len * sizeof *items);
    items[0] = jinja_string(text);
    return invoke(jinja, operation,
                  &(JinjaArgs){items, args->len, args->keywords, args->keyword_count});
}

static bool is_text(JinjaValue value) {
    return value.kind == JINJA_STRING || jinja_splice_of(value);
}

/* Some operations can keep the known text around a doubtful piece. False if this is not one. */
static bool apply_around_pieces(Jinja *jinja, JinjaOperation operation, const JinjaArgs *args,
                                JinjaValue *result) {
    unsigned flags = operation.native->flags;
    JinjaValue subject = args->items[0];
    if (flags & JINJA_JOINS_TEXT) {
        JinjaValue other = args->items[1];
        if (!(is_text(subject) && (is_text(other) || other.kind == JINJA_UNKNOWN)) &&
            !(is_text(other) && subject.kind == JINJA_UNKNOWN))
            return false;
        JinjaWriter writer = jinja_writer(jinja);
        jinja_write(jinja, &writer, subject, 0);
        jinja_write(jinja, &writer, other, 0);
        *result = jinja_written(jinja, &writer);
        return true;
    }
    const JinjaSplice *splice = jinja_splice_of(subject);
    if (!splice || certainty_of(jinja, operation, args, 1) != CERTAIN)
        return false;
    if (flags & JINJA_ASKS_TYPE) {
        *result = invoke_on_text(jinja, operation, args, splice->guessed);
        return true;
    }
    if (!(flags & JINJA_KEEPS_PIECES))
        return false;
    for (size_t i = 1; i < jinja_argument_count(args); i++)
        if (is_text(jinja_argument(args, i))) /* characters to strip, which are not white space */
            return false;
    JinjaSplice changed = *splice;
    changed.guessed = jinja_str(jinja, invoke_on_text(jinja, operation, args, splice->guessed));
    changed.masked = jinja_str(jinja, invoke_on_text(jinja, operation, args, splice->masked));
    *result = jinja_spliced(jinja, &changed);
    return true;
}

/* A change made in a doubtful way leaves the container in doubt, under every name it has. */
static void mark_changed(Jinja *jinja, JinjaValue subject, const JinjaDoubt *doubt) {
    if (subject.doubt)
        jinja_approximate(jinja, subject.doubt, "a change to");
    if (jinja_has_list(subject))
        subject.list->doubt = doubt;
    else if (jinja_has_dict(subject))
        subject.dict->doubt = doubt;
}

static JinjaValue apply_doubtfully(Jinja *jinja, JinjaOperation operation, const JinjaArgs *args,
                                   Certainty certainty) {
    JinjaValue result;
    if (apply_around_pieces(jinja, operation, args, &result))
        return result;
    unsigned flags = operation.native->flags;
    const JinjaDoubt *doubt =
        jinja_compose_doubt(jinja, operation.form, str_from(operation.native->name), args);
    /* A list extended by an unknown gains an unknown item. */
    bool takes_unknown = (flags & JINJA_MUTATES) && (flags & JINJA_MOVES_ARGUMENT_ITEMS);
    result = jinja_unknown(doubt);
    if (certainty == GUESSED || takes_unknown) {
        bool trusted = jinja_trust_guesses(jinja, !(flags & JINJA_SEES_DOUBT));
        result = jinja_guess(invoke(jinja, operation, args), doubt);
        jinja_trust_guesses(jinja, trusted);
    }
    if (flags & JINJA_MUTATES)
        mark_changed(jinja, args->items[0], doubt);
    return result;
}

void jinja_be_wary(Jinja *jinja) {
    jinja->is_wary = true;
}

static bool compares(JinjaOperation operation, const JinjaArgs *args) {
    unsigned flags = operation.native->flags;
    return args->len >= 2 && ((flags & JINJA_COMPARES) ||
                              ((flags & JINJA_FINDS_KEY) && args->items[0].kind == JINJA_DICT));
}

JinjaValue jinja_apply(Jinja *jinja, JinjaOperation operation, const JinjaArgs *args) {
    JinjaArgs suspected;
    if (jinja->is_wary && !jinja->trusts_guesses && compares(operation, args)) {
        JinjaValue *items = arena_copy(jinja->arena, args->items, args->len * sizeof *items);
        jinja->host.suspect(jinja, jinja->host.self, items, 2);
        suspected = (JinjaArgs){items, args->len, args->keywords, args->keyword_count};
        args = &suspected;
    }
    Certainty certainty =
        jinja->doubt_count > 0 ? certainty_of(jinja, operation, args, 0) : CERTAIN;
    if (certainty == CERTAIN || jinja_stopped(jinja))
        return invoke(jinja, operation, args);
    return apply_doubtfully(jinja, operation, args, certainty);
}

JinjaValue jinja_apply_infix(Jinja *jinja, const JinjaNative *native, JinjaValue left,
                             JinjaValue right) {
    JinjaValue operands[] = {left, right};
    JinjaOperation operation = {JINJA_FORM_INFIX, native};
    return jinja_apply(jinja, operation, &(JinjaArgs){operands, 2});
}

JinjaValue jinja_apply_filter(Jinja *jinja, const JinjaNative *native, Str name,
                              const JinjaArgs *args) {
    const JinjaNative *hosted = jinja_find_native(jinja->host.filters, name);
    if (hosted)
        return jinja_apply(jinja, (JinjaOperation){JINJA_FORM_FILTER, hosted, jinja->host.self},
                           args);
    if (!native)
        return jinja_fail(jinja, "no filter is named '%.*s'", STR_ARG(name));
    return jinja_apply(jinja, (JinjaOperation){JINJA_FORM_FILTER, native}, args);
}

JinjaValue jinja_apply_test(Jinja *jinja, const JinjaNative *native, Str name,
                            const JinjaArgs *args) {
    if (!native)
        return jinja_fail(jinja, "no test is named '%.*s'", STR_ARG(name));
    return jinja_apply(jinja, (JinjaOperation){JINJA_FORM_TEST, native}, args);
}

/* ---- Calls ---- */

JinjaValue jinja_bind_method(Jinja *jinja, const JinjaNative *method, JinjaValue receiver,
                             bool hides_receiver) {
    BoundMethod *bound = NEW(jinja->arena, BoundMethod);
    *bound = (BoundMethod){method, receiver, hides_receiver};
    return jinja_function(&bound_method, bound);
}

static bool is_method(JinjaValue value) {
    return value.kind == JINJA_FUNCTION && value.function.native == &bound_method;
}

static JinjaValue call_method(Jinja *jinja, JinjaValue *callee, const JinjaArgs *args) {
    const BoundMethod *bound = callee->function.self;
    const JinjaDoubt *doubt = callee->doubt;
    *callee = bound->receiver;
    if (doubt)
        callee->doubt = doubt;
    void *self = callee->kind == JINJA_OBJECT ? callee->object.self : NULL;
    JinjaOperation operation = {doubt ? JINJA_FORM_CALL : JINJA_FORM_METHOD, bound->method, self,
                                bound->hides_receiver};
    return jinja_apply(jinja, operation, args);
}

static JinjaValue call_macro(Jinja *jinja, JinjaValue callee, const JinjaArgs *args) {
    JinjaArgs rest = jinja_args_after(args, 1);
    const JinjaMacro *macro = callee.macro.definition;
    if (!callee.doubt && macro->stands_alone && jinja->host.call_macro)
        return jinja->host.call_macro(jinja->host.self, macro->owner, callee, &rest);
    if (!callee.doubt)
        return jinja_call_macro(jinja, callee, &rest);
    jinja_approximate(jinja, callee.doubt, "a call of");
    const JinjaDoubt *doubt = jinja_compose_doubt(jinja, JINJA_FORM_CALL, STR(""), args);
    JinjaValue result = jinja_call_macro(jinja, callee, &rest);
    /* The approximation is on record, and its text is more use than a placeholder. */
    return is_text(result) ? result : jinja_guess(result, doubt);
}

JinjaValue jinja_apply_call(Jinja *jinja, JinjaValue *callee, const JinjaArgs *args) {
    if (jinja_stopped(jinja))
        return (JinjaValue){0};
    if (is_method(*callee))
        return call_method(jinja, callee, args);
    if (callee->kind == JINJA_MACRO)
        return call_macro(jinja, *callee, args);
    if (callee->kind == JINJA_FUNCTION) {
        JinjaOperation call = {JINJA_FORM_CALL, callee->function.native, callee->function.self,
                               true};
        return jinja_apply(jinja, call, args);
    }
    if (callee->kind == JINJA_OBJECT && callee->object.type->call) {
        const JinjaClass *type = callee->object.type;
        JinjaNative native = {type->name, type->call, type->call_flags};
        JinjaOperation call = {JINJA_FORM_CALL, &native, callee->object.self, true};
        return jinja_apply(jinja, call, args);
    }
    if (callee->kind == JINJA_UNKNOWN)
        return jinja_unknown(jinja_compose_doubt(jinja, JINJA_FORM_CALL, STR(""), args));
    if (callee->kind == JINJA_UNDEFINED && jinja->host.lenient_undefined)
        return *callee;
    return jinja_fail_type(jinja, "a macro or function", *callee);
}

JinjaValue jinja_call(Jinja *jinja, JinjaValue callee, const JinjaArgs *args) {
    JinjaValue *items = arena_alloc_raw(jinja->arena, (args->len + 1) * sizeof *items);
    items[0] = callee;
    for (size_t i = 0; i < args->len; i++)
        items[i + 1] = args->items[i];
    return jinja_apply_call(
        jinja, items, &(JinjaArgs){items, args->len + 1, args->keywords, args->keyword_count});
}
