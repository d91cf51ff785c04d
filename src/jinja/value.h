/* value.h - the values of a render, with Python's meaning.
 *
 * Invariant: a value is small and passed by copy. Lists and dicts are shared by reference and
 * templates change them, so they belong to one render. Strings are borrowed and never changed.
 * Invariant: failure is sticky. Whatever fails stops the render and returns Undefined, false or
 * empty text, which are safe to pass on. Ask jinja_stopped before acting on a result.
 * Invariant: apart from jinja_truth, jinja_call and the functions that say so, these treat a guess
 * as its concrete value. The evaluator carries doubt around them: see doubt.h. */
#pragma once

#include "base/diag.h"

typedef struct Jinja Jinja; /* one render: see render.h */
typedef struct JinjaDoubt JinjaDoubt;
typedef struct JinjaList JinjaList;
typedef struct JinjaDict JinjaDict;
typedef struct JinjaClass JinjaClass;
typedef struct JinjaNative JinjaNative;
typedef struct JinjaMacro JinjaMacro;

typedef enum {
    JINJA_UNDEFINED, /* so {0} is Undefined; `string` is the missing name, if known */
    JINJA_NONE,
    JINJA_BOOL,
    JINJA_INT, /* one that needs over 64 bits is an object: see big_int.h */
    JINJA_FLOAT,
    JINJA_STRING,
    JINJA_LIST,
    JINJA_TUPLE,
    JINJA_DICT,
    JINJA_SET, /* a `dict` whose values are unused; it iterates in order of insertion */
    JINJA_FUNCTION,
    JINJA_MACRO,
    JINJA_OBJECT,
    JINJA_UNKNOWN, /* nothing is known but its `doubt` */
} JinjaKind;

typedef struct {
    JinjaKind kind;
    const JinjaDoubt *doubt; /* NULL when the value is certain */
    union {
        Str string;
        bool boolean;
        int64_t integer;
        double real;
        JinjaList *list; /* also for a tuple */
        JinjaDict *dict; /* also for a set */
        struct {
            const JinjaNative *native;
            void *self;
        } function;
        struct {
            const JinjaMacro *definition;
            struct JinjaScope *closure;
        } macro;
        struct {
            const JinjaClass *type;
            void *self;
        } object;
    };
} JinjaValue;

struct JinjaList {
    JinjaValue *items;
    size_t len, cap;
    const JinjaDoubt *doubt; /* set once it has been changed in a doubtful way */
    const char *python_type; /* for a range, dict view or generator, which are lists here */
};

typedef struct {
    JinjaValue key, value;
} JinjaEntry;

struct JinjaDict {
    JinjaEntry *items; /* in order of insertion; change them only through the functions below */
    size_t len, cap;
    const JinjaDoubt *doubt;
    uint32_t *slots;
    size_t slot_count;
};

/* ---- Native functions ---- */

typedef struct {
    Str name;
    JinjaValue value;
} JinjaKeyword;

/* Valid only during the call. */
typedef struct {
    const JinjaValue *items;
    size_t len;
    const JinjaKeyword *keywords;
    size_t keyword_count;
} JinjaArgs;

/* Keyword arguments are numbered after the others. */
static inline size_t jinja_argument_count(const JinjaArgs *args) {
    return args->len + args->keyword_count;
}

static inline JinjaValue jinja_argument(const JinjaArgs *args, size_t index) {
    return index < args->len ? args->items[index] : args->keywords[index - args->len].value;
}

typedef JinjaValue JinjaFunction(Jinja *jinja, void *self, const JinjaArgs *args);

enum {
    /* Gets guesses and unknowns as they are, and its result is left alone. Without this flag a
     * native is not called if an argument holds an unknown, and the arguments' doubt is added to
     * its result. */
    JINJA_SEES_DOUBT = 1 << 0,
};

/* Usually a static constant. */
struct JinjaNative {
    const char *name; /* for errors and the text of doubts */
    JinjaFunction *call;
    unsigned flags;
};

/* Binds arguments to parameters, or fails as Python would. `signature` is like
 * "ref(name, package?, version?)": `?` marks a parameter as optional, and a final `...` allows
 * and ignores any other arguments. `bound` gets one value for each named parameter; an omitted
 * one is an Undefined for which jinja_given is false. */
bool jinja_bind(Jinja *jinja, const JinjaArgs *args, const char *signature, JinjaValue *bound);
/* False only for an omitted parameter: an Undefined that was passed counts as given. */
bool jinja_given(JinjaValue parameter);
/* NULL if there is no such keyword argument. */
const JinjaValue *jinja_keyword(const JinjaArgs *args, const char *name);

/* ---- Host objects ---- */

/* Any member but `name` may be NULL or zero. */
struct JinjaClass {
    const char *name;
    /* Return false if there is none. `a.b` tries attribute, methods, then item; `a['b']` tries
     * item first. */
    bool (*attribute)(Jinja *jinja, void *self, Str name, JinjaValue *result);
    bool (*item)(Jinja *jinja, void *self, JinjaValue key, JinjaValue *result);
    const JinjaNative *methods; /* ends with {0}; each is bound to the object's `self` */
    JinjaFunction *call;
    unsigned call_flags;
    Str (*str)(Jinja *jinja, void *self);  /* default: repr */
    Str (*repr)(Jinja *jinja, void *self); /* default: <name str>, or <name> */
    /* Returns a list of the items (of a mapping: its keys). Also gives length and `in`. */
    JinjaValue (*iterate)(Jinja *jinja, void *self);
    /* Default: same class and `self`. Objects that are equal must have the same str. */
    bool (*equals)(Jinja *jinja, void *self, JinjaValue other);
    bool (*truth)(Jinja *jinja, void *self); /* default: true, or not empty if it iterates */
    /* Sets `order` below, at or above zero; false if the two cannot be ordered. */
    bool (*compare)(Jinja *jinja, void *self, JinjaValue other, int *order);
    /* `left op right`, where either is of this class and op is "+", "-", "*", "/", "//", "%" or
     * "**"; false if unsupported. */
    bool (*arithmetic)(Jinja *jinja, const char *op, JinjaValue left, JinjaValue right,
                       JinjaValue *result);
    /* Passes `is mapping`. With `item` it gains get(); with `iterate` too, keys(), values() and
     * items(). */
    bool is_mapping;
};

/* ---- Making values ---- */

static inline JinjaValue jinja_undefined(Str name) {
    return (JinjaValue){.kind = JINJA_UNDEFINED, .string = name};
}

static inline JinjaValue jinja_none(void) {
    return (JinjaValue){.kind = JINJA_NONE};
}

static inline JinjaValue jinja_bool(bool boolean) {
    return (JinjaValue){.kind = JINJA_BOOL, .boolean = boolean};
}

static inline JinjaValue jinja_int(int64_t integer) {
    return (JinjaValue){.kind = JINJA_INT, .integer = integer};
}

static inline JinjaValue jinja_float(double real) {
    return (JinjaValue){.kind = JINJA_FLOAT, .real = real};
}

/* Borrows `text`, which must outlive the render. */
static inline JinjaValue jinja_string(Str text) {
    return (JinjaValue){.kind = JINJA_STRING, .string = text};
}

static inline JinjaValue jinja_function(const JinjaNative *native, void *self) {
    return (JinjaValue){.kind = JINJA_FUNCTION, .function = {native, self}};
}

static inline JinjaValue jinja_object(const JinjaClass *type, void *self) {
    return (JinjaValue){.kind = JINJA_OBJECT, .object = {type, self}};
}

static inline JinjaValue jinja_macro(const JinjaMacro *definition) {
    return (JinjaValue){.kind = JINJA_MACRO, .macro = {definition, NULL}};
}

/* The `self` of an object of this class, or NULL for any other value. */
static inline void *jinja_self(JinjaValue value, const JinjaClass *type) {
    return value.kind == JINJA_OBJECT && value.object.type == type ? value.object.self : NULL;
}

JinjaValue jinja_list(Jinja *jinja);
JinjaValue jinja_tuple(Jinja *jinja, const JinjaValue *items, size_t count);
JinjaValue jinja_dict(Jinja *jinja);
/* A set of the items of `iterable`. */
JinjaValue jinja_set(Jinja *jinja, JinjaValue iterable);

void jinja_append(Jinja *jinja, JinjaList *list, JinjaValue item);
/* Fails on a key that Python could not hash. */
void jinja_dict_put(Jinja *jinja, JinjaDict *dict, JinjaValue key, JinjaValue value);
/* The same, for a key that is certain and is not in the dict. */
void jinja_dict_add(Jinja *jinja, JinjaDict *dict, JinjaValue key, JinjaValue value);
/* NULL if absent. Valid until the dict next changes. */
JinjaValue *jinja_dict_find(Jinja *jinja, const JinjaDict *dict, JinjaValue key);
bool jinja_dict_remove(Jinja *jinja, JinjaDict *dict, JinjaValue key);

/* ---- Using values ---- */

/* Python's name for the type, such as "str" or "NoneType". */
const char *jinja_type_name(JinjaValue value);
/* Python's str() and repr(). Doubtful values look as they would if printed, but the host is not
 * told of them. */
Str jinja_str(Jinja *jinja, JinjaValue value);
Str jinja_repr(Jinja *jinja, JinjaValue value);
/* Python's json.dumps() with its default separators. A negative `indent` means one line. */
Str jinja_json(Jinja *jinja, JinjaValue value, bool sort_keys, int indent);
/* Python's bool(). For a doubtful value it asks the host's `decide`. */
bool jinja_truth(Jinja *jinja, JinjaValue value);
bool jinja_equal(Jinja *jinja, JinjaValue a, JinjaValue b);
bool jinja_is_iterable(JinjaValue value);
/* What a loop over `value` would visit. Never NULL, and not to be changed. */
const JinjaList *jinja_items(Jinja *jinja, JinjaValue value);
/* `value.name` and `value[key]` as a template evaluates them, doubt included. */
JinjaValue jinja_attribute(Jinja *jinja, JinjaValue value, Str name);
JinjaValue jinja_item(Jinja *jinja, JinjaValue value, JinjaValue key);
/* Calls a function, macro or callable object as a template would, doubt included. */
JinjaValue jinja_call(Jinja *jinja, JinjaValue callee, const JinjaArgs *args);
/* Python's int() and float() of a string. False if it is not such a number. */
bool jinja_parse_int(Str text, int base, int64_t *result);
bool jinja_parse_float(Str text, double *result);
