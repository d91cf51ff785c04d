/* doubt.c - make doubts: find them in values, and name and hash what is computed from them. */
#include "jinja/builtins.h"

enum { LONGEST_TEXT = 160 };

/* A doubt in the making. The hash takes in everything; the text stops growing. */
typedef struct {
    Jinja *jinja;
    Buf text;
    Hash hash;
} Description;

static JinjaDoubt *new_doubt(Jinja *jinja, Str text, Hash hash) {
    size_t cut = jinja_text_offset(text, LONGEST_TEXT);
    JinjaDoubt *doubt = NEW(jinja->arena, JinjaDoubt);
    doubt->text = cut < text.len ? str_concat(jinja->arena, str_slice(text, 0, cut), STR("..."))
                                 : str_copy(jinja->arena, text);
    doubt->hash = hash;
    jinja->doubt_count++;
    return doubt;
}

const JinjaDoubt *jinja_doubt(Jinja *jinja, Str text) {
    return new_doubt(jinja, text, hash_str(text));
}

Str jinja_placeholder(Arena *out, const JinjaDoubt *doubt) {
    char digits[JINJA_PLACEHOLDER_DIGITS];
    uint64_t rest = doubt->hash.low;
    for (size_t i = sizeof digits; i-- > 0; rest /= 16)
        digits[i] = "0123456789abcdef"[rest % 16];
    return str_concat(out, STR(JINJA_PLACEHOLDER_PREFIX), (Str){digits, sizeof digits});
}

void jinja_approximate(Jinja *jinja, const JinjaDoubt *doubt, const char *how) {
    if (jinja->host.approximate && !jinja_stopped(jinja))
        jinja->host.approximate(jinja, jinja->host.self, doubt, how);
}

bool jinja_trust_guesses(Jinja *jinja, bool trusts) {
    bool before = jinja->trusts_guesses;
    jinja->trusts_guesses = trusts;
    jinja->masks = jinja->host.mask_guesses && !trusts;
    return before;
}

static Str enclosed(Arena *out, char opening, Str text, char closing) {
    Buf whole = {out};
    vec_reserve(out, &whole, text.len + 2);
    buf_add_char(&whole, opening);
    buf_add(&whole, text);
    buf_add_char(&whole, closing);
    return buf_str(&whole);
}

/* ---- Finding ---- */

static const JinjaDict *dict_in(JinjaValue value) {
    return jinja_has_dict(value) ? value.dict : jinja_self(value, &jinja_namespace_class);
}

const JinjaDoubt *jinja_own_doubt(Jinja *jinja, JinjaValue value) {
    const JinjaDoubt *changed = NULL;
    if (jinja_has_list(value))
        changed = value.list->doubt;
    else if (dict_in(value))
        changed = dict_in(value)->doubt;
    if (changed && value.doubt)
        return new_doubt(jinja, changed->text, hash_mix(value.doubt->hash, changed->hash));
    return changed ? changed : value.doubt;
}

/* The containers that a walk is inside, so that it enters none twice. */
typedef struct Ancestry {
    const struct Ancestry *parent;
    const void *container;
    size_t depth;
} Ancestry;

static bool step_into(Jinja *jinja, JinjaValue value, const Ancestry *parent, Ancestry *here) {
    const void *container = jinja_has_list(value) ? (const void *)value.list : dict_in(value);
    if (!container)
        return false;
    for (const Ancestry *outer = parent; outer; outer = outer->parent)
        if (outer->container == container)
            return false;
    *here = (Ancestry){parent, container, parent ? parent->depth + 1 : 0};
    return jinja_depth_fits(jinja, here->depth);
}

static bool holds(Jinja *jinja, JinjaValue value, bool only_unknown, const Ancestry *parent) {
    jinja->steps++;
    if (only_unknown ? value.kind == JINJA_UNKNOWN : jinja_own_doubt(jinja, value) != NULL)
        return true;
    Ancestry here;
    if (!step_into(jinja, value, parent, &here))
        return false;
    for (size_t i = 0; jinja_has_list(value) && i < value.list->len; i++)
        if (holds(jinja, value.list->items[i], only_unknown, &here))
            return true;
    const JinjaDict *dict = dict_in(value);
    for (size_t i = 0; dict && i < dict->len; i++)
        if (holds(jinja, dict->items[i].key, only_unknown, &here) ||
            holds(jinja, dict->items[i].value, only_unknown, &here))
            return true;
    return false;
}

bool jinja_holds_doubt(Jinja *jinja, JinjaValue value) {
    return jinja_may_hold_doubt(jinja, value) && holds(jinja, value, false, NULL);
}

bool jinja_holds_unknown(Jinja *jinja, JinjaValue value) {
    return jinja_may_hold_doubt(jinja, value) && holds(jinja, value, true, NULL);
}

/* ---- Describing ---- */

static void show(Description *description, Str text) {
    size_t room = (size_t)4 * (LONGEST_TEXT + 1); /* in bytes, whatever the characters */
    vec_reserve(description->jinja->arena, &description->text, LONGEST_TEXT / 2);
    if (description->text.len < room)
        buf_add(&description->text, str_slice(text, 0, room));
}

static void say(Description *description, Str text) {
    description->hash = hash_mix_str(description->hash, text);
    show(description, text);
}

static void describe(Description *description, JinjaValue value, const Ancestry *parent);

static void describe_items(Description *description, JinjaValue value, const Ancestry *here) {
    Str brackets = value.kind == JINJA_TUPLE ? STR("()") : STR("[]");
    const JinjaDict *dict = dict_in(value);
    if (dict)
        brackets = STR("{}");
    description->hash = hash_mix_int(description->hash, value.kind);
    say(description, str_slice(brackets, 0, 1));
    size_t count = dict ? dict->len : value.list->len;
    for (size_t i = 0; i < count && jinja_spend(description->jinja, 1); i++) {
        if (i > 0)
            say(description, STR(", "));
        describe(description, dict ? dict->items[i].key : value.list->items[i], here);
        if (dict && value.kind != JINJA_SET) {
            say(description, STR(": "));
            describe(description, dict->items[i].value, here);
        }
    }
    say(description, str_slice(brackets, 1, 2));
}

static void describe(Description *description, JinjaValue value, const Ancestry *parent) {
    Jinja *jinja = description->jinja;
    const JinjaDoubt *doubt = jinja_own_doubt(jinja, value);
    Ancestry here;
    if (doubt) {
        description->hash = hash_mix(hash_mix_int(description->hash, JINJA_UNKNOWN), doubt->hash);
        show(description, doubt->text);
    } else if (step_into(jinja, value, parent, &here)) {
        describe_items(description, value, &here);
    } else if (jinja_has_list(value) || dict_in(value)) {
        say(description, STR("..."));
    } else if (value.kind == JINJA_FUNCTION) {
        say(description, str_from(value.function.native->name));
    } else {
        say(description, jinja_repr(jinja, value));
    }
}

static void describe_operand(Description *description, JinjaValue value) {
    bool wrapped = value.doubt && value.doubt->needs_parentheses;
    if (wrapped)
        show(description, STR("("));
    describe(description, value, NULL);
    if (wrapped)
        show(description, STR(")"));
}

static void describe_arguments(Description *description, const JinjaArgs *args, Str separator) {
    for (size_t i = 0; i < jinja_argument_count(args); i++) {
        if (i > 0)
            say(description, separator);
        if (i >= args->len) {
            say(description, args->keywords[i - args->len].name);
            say(description, STR("="));
        }
        describe(description, jinja_argument(args, i), NULL);
    }
}

static void describe_call(Description *description, const JinjaArgs *args) {
    say(description, STR("("));
    describe_arguments(description, args, STR(", "));
    say(description, STR(")"));
}

static JinjaDoubt *finish(const Description *description) {
    return new_doubt(description->jinja, buf_str(&description->text), description->hash);
}

const JinjaDoubt *jinja_doubt_in(Jinja *jinja, JinjaValue value) {
    if (!jinja_holds_doubt(jinja, value))
        return NULL;
    const JinjaDoubt *own = jinja_own_doubt(jinja, value);
    if (own) /* Pieces and negation belong to this value, and the caller may mark another. */
        return own->splice || own->opposite ? new_doubt(jinja, own->text, own->hash) : own;
    Description description = {jinja, {jinja->arena}};
    describe(&description, value, NULL);
    return finish(&description);
}

const JinjaDoubt *jinja_doubt_of_call(Jinja *jinja, Str function, const JinjaArgs *args) {
    Description description = {jinja, {jinja->arena}};
    say(&description, function);
    describe_call(&description, args);
    return finish(&description);
}

JinjaDoubt *jinja_compose_doubt(Jinja *jinja, JinjaForm form, Str name, const JinjaArgs *args) {
    Description description = {jinja, {jinja->arena}}, *d = &description;
    JinjaArgs rest = jinja_args_after(args, 1);
    if (form == JINJA_FORM_PREFIX)
        say(d, name);
    describe_operand(d, args->items[0]);
    switch (form) {
    case JINJA_FORM_PREFIX:
        break;
    case JINJA_FORM_INFIX:
        say(d, enclosed(jinja->arena, ' ', name, ' '));
        describe_operand(d, rest.items[0]);
        break;
    case JINJA_FORM_ATTRIBUTE:
        say(d, STR("."));
        say(d, rest.items[0].string);
        break;
    case JINJA_FORM_ITEM:
        say(d, STR("["));
        describe_arguments(d, &rest, STR(":"));
        say(d, STR("]"));
        break;
    case JINJA_FORM_METHOD:
        say(d, STR("."));
        say(d, name);
        describe_call(d, &rest);
        break;
    case JINJA_FORM_CALL:
        describe_call(d, &rest);
        break;
    case JINJA_FORM_FILTER:
    case JINJA_FORM_TEST:
        say(d, form == JINJA_FORM_FILTER ? STR(" | ") : STR(" is "));
        say(d, name);
        if (jinja_argument_count(&rest) > 0)
            describe_call(d, &rest);
        break;
    }
    JinjaDoubt *doubt = finish(d);
    doubt->needs_parentheses =
        form == JINJA_FORM_PREFIX || form == JINJA_FORM_INFIX || form == JINJA_FORM_TEST;
    return doubt;
}

/* ---- Text with doubtful pieces ---- */

const JinjaSplice *jinja_splice_of(JinjaValue value) {
    const JinjaSplice *splice = value.doubt ? value.doubt->splice : NULL;
    if (!splice || value.kind == JINJA_UNKNOWN)
        return splice;
    /* A host may have put this doubt on another value. */
    bool is_that_text = value.kind == JINJA_STRING && value.string.ptr == splice->guessed.ptr &&
                        value.string.len == splice->guessed.len;
    return is_that_text ? splice : NULL;
}

/* The start of the text, with pieces shown as in 'raw_{target.name}'. */
static Str splice_text(Jinja *jinja, const JinjaSplice *splice) {
    enum { PIECES_SHOWN = 8 };
    Str text = str_trim(splice->masked);
    if (text.len > LONGEST_TEXT || str_find_char(text, '\n') != STR_NOT_FOUND)
        return str_concat(jinja->arena, STR("text with "), splice->pieces.items[0].doubt->text);
    for (size_t i = 0; i < splice->pieces.len && i < PIECES_SHOWN; i++) {
        const JinjaDoubt *doubt = splice->pieces.items[i].doubt;
        text = jinja_replace(jinja, text, jinja_placeholder(jinja->arena, doubt),
                             enclosed(jinja->arena, '{', doubt->text, '}'), -1);
    }
    return enclosed(jinja->arena, '\'', text, '\'');
}

JinjaValue jinja_spliced(Jinja *jinja, const JinjaSplice *splice) {
    Hash hash = hash_mix_str(hash_str(STR("text")), splice->masked);
    JinjaDoubt *doubt = new_doubt(jinja, splice_text(jinja, splice), hash);
    doubt->splice = arena_copy(jinja->arena, splice, sizeof *splice);
    for (size_t i = 0; i < splice->pieces.len; i++)
        if (splice->pieces.items[i].is_unknown)
            return jinja_unknown(doubt);
    return jinja_guess(jinja_string(splice->guessed), doubt);
}

/* ---- Steering ---- */

static bool decide(Jinja *jinja, const JinjaDoubt *doubt, JinjaGuess guess) {
    static const bool answers[] = {false, true};
    Str key = {(const char *)&doubt->hash, sizeof doubt->hash};
    const bool *known = map_get(&jinja->decisions, key);
    if (known)
        return *known;
    bool answer = guess == JINJA_GUESS_TRUE;
    if (jinja->host.decide)
        answer = jinja->host.decide(jinja, jinja->host.self, doubt, guess);
    map_put(jinja->arena, &jinja->decisions, key, &answers[answer]);
    return answer;
}

bool jinja_truth(Jinja *jinja, JinjaValue value) {
    const JinjaDoubt *doubt = jinja->doubt_count > 0 ? jinja_own_doubt(jinja, value) : NULL;
    bool truth = jinja_plain_truth(jinja, value);
    if (!doubt || jinja->trusts_guesses || jinja_stopped(jinja))
        return truth;
    bool negated = false;
    for (; doubt->opposite; doubt = doubt->opposite) {
        negated = !negated;
        jinja->steps++;
    }
    JinjaGuess guess = truth != negated ? JINJA_GUESS_TRUE : JINJA_GUESS_FALSE;
    if (value.kind == JINJA_UNKNOWN)
        guess = JINJA_NO_GUESS;
    return decide(jinja, doubt, guess) != negated;
}

JinjaValue jinja_not(Jinja *jinja, JinjaValue value) {
    JinjaValue result = jinja_bool(!jinja_plain_truth(jinja, value));
    const JinjaDoubt *operand = jinja->doubt_count > 0 ? jinja_own_doubt(jinja, value) : NULL;
    if (!operand)
        return result;
    JinjaDoubt *doubt =
        jinja_compose_doubt(jinja, JINJA_FORM_PREFIX, STR("not "), &(JinjaArgs){&value, 1});
    doubt->opposite = operand;
    return value.kind == JINJA_UNKNOWN ? jinja_unknown(doubt) : jinja_guess(result, doubt);
}

const JinjaList *jinja_unpack(Jinja *jinja, JinjaValue value, size_t unknown_count) {
    if (jinja->doubt_count == 0 || !jinja_own_doubt(jinja, value))
        return jinja_consume(jinja, value);
    const JinjaList *items = value.kind == JINJA_UNKNOWN ? NULL : jinja_consume(jinja, value);
    JinjaList *marked = jinja_list(jinja).list;
    for (size_t i = 0; i < (items ? items->len : unknown_count) && !jinja_stopped(jinja); i++) {
        /* The nth key of a mapping is not its item n, so this is not written as a subscript. */
        JinjaValue operands[] = {value, jinja_int((int64_t)i)};
        const JinjaDoubt *doubt =
            jinja_compose_doubt(jinja, JINJA_FORM_FILTER, STR("item"), &(JinjaArgs){operands, 2});
        jinja_append(jinja, marked,
                     items ? jinja_guess(items->items[i], doubt) : jinja_unknown(doubt));
    }
    return marked;
}
