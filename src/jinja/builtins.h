/* builtins.h - the language's own operators, filters, tests and methods, and what they share.
 *
 * Invariant: each is a JinjaNative whose first argument is its subject, and is run through
 * jinja_apply. That one function carries doubt, guided by the flags, so they need not. */
#pragma once

#include "jinja/big_int.h"
#include "jinja/state.h"
#include "jinja/unicode.h"

/* Opens the definition of a JinjaFunction that may have no use for `jinja` or `self`. */
#define JINJA_BUILTIN(name)                                                                        \
    static JinjaValue name(Jinja *jinja __attribute__((unused)),                                   \
                           void *self __attribute__((unused)), const JinjaArgs *args)

/* Flags beyond JINJA_SEES_DOUBT. Each is a promise, so zero is the safe choice. */
enum {
    /* The subject's items are only counted, moved or handed to jinja_apply, never examined. */
    JINJA_MOVES_ITEMS = 1 << 8,
    /* The same for the other positional arguments. Keyword arguments are only stored. */
    JINJA_MOVES_ARGUMENT_ITEMS = 1 << 9,
    /* The other arguments are only stored. */
    JINJA_STORES_ARGUMENTS = 1 << 10,
    /* Changes its subject. */
    JINJA_MUTATES = 1 << 11,
    /* Changes only white space, so doubtful pieces of text stay whole. */
    JINJA_KEEPS_PIECES = 1 << 12,
    /* Gives the same answer for every string. */
    JINJA_ASKS_TYPE = 1 << 13,
    /* Given two strings, joins them. */
    JINJA_JOINS_TEXT = 1 << 14,
    /* Of a dict among the other arguments, it reads only the keys. */
    JINJA_READS_KEYS = 1 << 15,
    /* These two promise nothing. They show the first two operands to JinjaHost.suspect: always,
     * and where the first is a dict. */
    JINJA_COMPARES = 1 << 16,
    JINJA_FINDS_KEY = 1 << 17,
};

/* How an operation is written, for the text of its doubt. */
typedef enum {
    JINJA_FORM_PREFIX,
    JINJA_FORM_INFIX,
    JINJA_FORM_ATTRIBUTE,
    JINJA_FORM_ITEM,
    JINJA_FORM_CALL,
    JINJA_FORM_METHOD,
    JINJA_FORM_FILTER,
    JINJA_FORM_TEST,
} JinjaForm;

typedef struct {
    JinjaForm form;
    const JinjaNative *native;
    void *self;
    bool hides_subject; /* the native does not take the first argument: the callee or receiver */
} JinjaOperation;

/* `args` starts with the subject. */
JinjaValue jinja_apply(Jinja *jinja, JinjaOperation operation, const JinjaArgs *args);
JinjaValue jinja_apply_infix(Jinja *jinja, const JinjaNative *native, JinjaValue left,
                             JinjaValue right);
/* `op` names one of jinja_operators. */
JinjaValue jinja_operate(Jinja *jinja, JinjaValue left, const char *op, JinjaValue right);
/* `native` may be NULL, for a filter or test that the language lacks. */
JinjaValue jinja_apply_filter(Jinja *jinja, const JinjaNative *native, Str name,
                              const JinjaArgs *args);
JinjaValue jinja_apply_test(Jinja *jinja, const JinjaNative *native, Str name,
                            const JinjaArgs *args);
/* jinja_call, for `args` that start with the callee. It may overwrite that first one. */
JinjaValue jinja_apply_call(Jinja *jinja, JinjaValue *callee, const JinjaArgs *args);
JinjaValue jinja_not(Jinja *jinja, JinjaValue value);
JinjaValue jinja_slice(Jinja *jinja, const JinjaValue subject_and_bounds[4]);
JinjaValue jinja_bind_method(Jinja *jinja, const JinjaNative *method, JinjaValue receiver,
                             bool hides_receiver);

/* ---- Doubt ---- */

/* Whether jinja_doubt_in would find one. */
bool jinja_holds_doubt(Jinja *jinja, JinjaValue value);
/* The doubt about `value` itself, as opposed to its items. */
const JinjaDoubt *jinja_own_doubt(Jinja *jinja, JinjaValue value);
JinjaDoubt *jinja_compose_doubt(Jinja *jinja, JinjaForm form, Str name, const JinjaArgs *args);
const JinjaSplice *jinja_splice_of(JinjaValue value);
JinjaValue jinja_spliced(Jinja *jinja, const JinjaSplice *splice);
/* Returns the setting that it replaces. */
bool jinja_trust_guesses(Jinja *jinja, bool trusts);
/* The items to loop over or unpack, each with its share of the doubt about `value`. An unknown
 * has `unknown_count` of them. */
const JinjaList *jinja_unpack(Jinja *jinja, JinjaValue value, size_t unknown_count);

/* ---- Tables, each ending with {0} ---- */

extern const JinjaNative jinja_signs[], jinja_operators[], jinja_globals[];
extern const JinjaNative jinja_text_filters[], jinja_value_filters[], jinja_sequence_filters[];
extern const JinjaNative jinja_string_methods[], jinja_list_methods[], jinja_tuple_methods[];
extern const JinjaNative jinja_dict_methods[], jinja_mapping_methods[], jinja_set_methods[];
extern const JinjaClass jinja_namespace_class; /* its `self` is a JinjaDict */

/* These return NULL if there is none. `table` may be NULL. */
const JinjaNative *jinja_find_native(const JinjaNative *table, Str name);
const JinjaNative *jinja_find_filter(Str name);
const JinjaNative *jinja_find_test(Str name);

/* ---- Values ---- */

static inline bool jinja_is_integer(JinjaValue value) {
    return value.kind == JINJA_INT || value.kind == JINJA_BOOL;
}

static inline bool jinja_is_number(JinjaValue value) {
    return jinja_is_integer(value) || value.kind == JINJA_FLOAT;
}

static inline bool jinja_is_any_number(JinjaValue value) {
    return jinja_is_number(value) || jinja_is_big_int(value);
}

static inline bool jinja_has_list(JinjaValue value) {
    return value.kind == JINJA_LIST || value.kind == JINJA_TUPLE;
}

static inline bool jinja_has_dict(JinjaValue value) {
    return value.kind == JINJA_DICT || value.kind == JINJA_SET;
}

static inline bool jinja_is_mapping(JinjaValue value) {
    return value.kind == JINJA_DICT ||
           (value.kind == JINJA_OBJECT && value.object.type->is_mapping);
}

/* False for most values, which is cheaper to tell than what their doubt is. */
static inline bool jinja_may_hold_doubt(const Jinja *jinja, JinjaValue value) {
    return jinja->doubt_count > 0 &&
           (value.doubt || jinja_has_list(value) || jinja_has_dict(value) ||
            jinja_self(value, &jinja_namespace_class));
}

static inline JinjaArgs jinja_args_after(const JinjaArgs *args, size_t count) {
    JinjaArgs rest = *args;
    if (count > rest.len)
        count = rest.len;
    if (count > 0)
        rest.items += count;
    rest.len -= count;
    return rest;
}

/* Whether an optional parameter is left out or None. */
static inline bool jinja_is_absent(JinjaValue parameter) {
    return !jinja_given(parameter) || parameter.kind == JINJA_NONE;
}

/* A list that stands for the Python type of this name, such as "generator". */
JinjaValue jinja_list_as(Jinja *jinja, const char *python_type);
bool jinja_is_list_as(JinjaValue value, const char *python_type);
/* A real list, a tuple or a range. */
bool jinja_is_indexable(JinjaValue value);
JinjaValue jinja_pair(Jinja *jinja, JinjaValue first, JinjaValue second);
void jinja_extend(Jinja *jinja, JinjaList *list, const JinjaList *items);
void jinja_list_reverse(Jinja *jinja, JinjaList *list);
void jinja_list_remove(Jinja *jinja, JinjaList *list, size_t start, size_t count);
/* Like jinja_items, but uses a generator up. */
const JinjaList *jinja_consume(Jinja *jinja, JinjaValue value);
/* Python's dict.update: the arguments are at most one mapping or list of pairs, and keywords. */
void jinja_dict_update(Jinja *jinja, JinjaDict *dict, const JinjaArgs *args);
JinjaValue jinja_mapping_pairs(Jinja *jinja, JinjaValue mapping, const char *python_type);
/* The members of `set` that are, or are not, in `other`. */
JinjaValue jinja_set_filter(Jinja *jinja, JinjaValue set, JinjaValue other, bool keep_shared);
size_t jinja_length(Jinja *jinja, JinjaValue value);
bool jinja_contains(Jinja *jinja, JinjaValue container, JinjaValue item);
/* Python's bool(), taking a guess as true to life. */
bool jinja_plain_truth(Jinja *jinja, JinjaValue value);

typedef enum { JINJA_LESS = 1, JINJA_SAME = 2, JINJA_GREATER = 4, JINJA_UNORDERED = 8 } JinjaOrder;

/* Fails for types that have no order. NaN, and sets that only overlap, are unordered. */
JinjaOrder jinja_order(Jinja *jinja, JinjaValue a, JinjaValue b);
/* Returns `key`, which was computed from an item and so may have a doubt that the operation's
 * operands lack. If so, reports an approximation. */
JinjaValue jinja_sort_key(Jinja *jinja, JinjaValue key);
/* Sorts by key, keeping equal entries in their order. */
void jinja_sort(Jinja *jinja, JinjaEntry *entries, size_t count, bool reverse);
/* `value[key]` and `value.name` alone: no fallback to the other, and no doubt. */
bool jinja_find_item(Jinja *jinja, JinjaValue value, JinjaValue key, JinjaValue *result);
bool jinja_find_attribute(Jinja *jinja, JinjaValue value, Str name, JinjaValue *result);

/* ---- Arguments: these fail on a value of the wrong type ---- */

int64_t jinja_need_int(Jinja *jinja, JinjaValue value);
double jinja_need_float(Jinja *jinja, JinjaValue value);
Str jinja_need_string(Jinja *jinja, JinjaValue value);
/* These give `standard` for an omitted parameter. */
int64_t jinja_int_or(Jinja *jinja, JinjaValue parameter, int64_t standard);
Str jinja_string_or(Jinja *jinja, JinjaValue parameter, Str standard);
bool jinja_flag_or(Jinja *jinja, JinjaValue parameter, bool standard);
/* A width or count, where less than zero means zero. */
size_t jinja_size_or(Jinja *jinja, JinjaValue parameter, size_t standard);
/* Fails with "expected <expected>, not <its type>", or says that it is undefined. */
JinjaValue jinja_fail_type(Jinja *jinja, const char *expected, JinjaValue value);
JinjaValue jinja_fail_undefined(Jinja *jinja, JinjaValue undefined);

/* ---- Numbers and text ---- */

/* Python's // and %. The quotient must fit. */
static inline int64_t jinja_floor_divide(int64_t dividend, int64_t divisor) {
    return dividend / divisor - (dividend % divisor != 0 && (dividend < 0) != (divisor < 0));
}

static inline int64_t jinja_floor_modulo(int64_t dividend, int64_t divisor) {
    int64_t rest = divisor == -1 ? 0 : dividend % divisor;
    return rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest;
}

/* An integer's text without its sign and prefix. It may hold underscores. */
typedef struct {
    Str text;
    int base;
    bool is_negative;
} JinjaDigits;

/* False if Python's int(text, base) would refuse it. */
bool jinja_read_digits(Str text, int base, JinjaDigits *digits);
Str jinja_float_repr(Arena *out, double real);
/* Drops the fraction. */
JinjaValue jinja_float_to_int(Jinja *jinja, double real);
/* `format % values` and `format.format(args)`. */
JinjaValue jinja_percent_format(Jinja *jinja, Str format, JinjaValue values);
JinjaValue jinja_brace_format(Jinja *jinja, Str format, const JinjaArgs *args);
/* A negative `count` replaces all. */
Str jinja_replace(Jinja *jinja, Str text, Str old, Str replacement, int64_t count);
Str jinja_pad(Jinja *jinja, Str text, size_t width, Str fill, JinjaSides sides);
/* The arguments are a value and, optionally, the characters to strip. */
JinjaValue jinja_strip(Jinja *jinja, const JinjaArgs *args, JinjaSides sides);
JinjaValue jinja_join(Jinja *jinja, const JinjaList *items, JinjaValue separator);
JinjaValue jinja_split_lines(Jinja *jinja, Str text, bool keep_ends);
/* repr() with the keys of dicts sorted. */
Str jinja_sorted_repr(Jinja *jinja, JinjaValue value);
