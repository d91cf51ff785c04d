/* globals.c - the names that Jinja itself defines. */
#include "jinja/builtins.h"

enum { RANGE_LIMIT = 100000 }; /* as in Jinja's sandbox */

JINJA_BUILTIN(make_range) {
    JinjaValue arg[3];
    if (!jinja_bind(jinja, args, "range(start, stop?, step?)", arg))
        return (JinjaValue){0};
    int64_t first = jinja_need_int(jinja, arg[0]);
    int64_t at = jinja_given(arg[1]) ? first : 0, stop = jinja_int_or(jinja, arg[1], first);
    int64_t step = jinja_int_or(jinja, arg[2], 1);
    if (step == 0)
        return jinja_fail(jinja, "a range's step cannot be zero");
    JinjaValue range = jinja_list_as(jinja, "range");
    while ((step > 0 ? at < stop : at > stop) && !jinja_stopped(jinja)) {
        if (range.list->len == RANGE_LIMIT)
            return jinja_fail(jinja, "a range passes the range limit of %d items", RANGE_LIMIT);
        jinja_append(jinja, range.list, jinja_int(at));
        if (__builtin_add_overflow(at, step, &at))
            break;
    }
    return range;
}

JINJA_BUILTIN(make_dict) {
    JinjaValue dict = jinja_dict(jinja);
    jinja_dict_update(jinja, dict.dict, args);
    return dict;
}

static bool namespace_attribute(Jinja *jinja, void *self, Str name, JinjaValue *result) {
    JinjaValue attributes = {.kind = JINJA_DICT, .dict = self};
    return jinja_find_item(jinja, attributes, jinja_string(name), result);
}

const JinjaClass jinja_namespace_class = {"Namespace", namespace_attribute};

JINJA_BUILTIN(make_namespace) {
    return jinja_object(&jinja_namespace_class, make_dict(jinja, NULL, args).dict);
}

typedef struct {
    const JinjaList *items;
    size_t position;
} Cycler;

static bool cycler_attribute(Jinja *jinja, void *self, Str name, JinjaValue *result) {
    (void)jinja;
    const Cycler *cycler = self;
    *result = cycler->items->items[cycler->position];
    return str_is(name, "current");
}

JINJA_BUILTIN(cycler_next) {
    Cycler *cycler = self;
    JinjaValue current = cycler->items->items[cycler->position];
    if (jinja_bind(jinja, args, "next()", NULL))
        cycler->position = (cycler->position + 1) % cycler->items->len;
    return current;
}

JINJA_BUILTIN(cycler_reset) {
    Cycler *cycler = self;
    if (jinja_bind(jinja, args, "reset()", NULL))
        cycler->position = 0;
    return jinja_none();
}

JINJA_BUILTIN(make_cycler) {
    static const JinjaNative methods[] = {{"next", cycler_next}, {"reset", cycler_reset}, {0}};
    static const JinjaClass type = {"Cycler", cycler_attribute, .methods = methods};
    if (args->len == 0)
        return jinja_fail(jinja, "cycler() needs something to cycle through");
    Cycler *cycler = NEW(jinja->arena, Cycler);
    cycler->items = jinja_tuple(jinja, args->items, args->len).list;
    return jinja_object(&type, cycler);
}

typedef struct {
    JinjaValue separator;
    bool is_used;
} Joiner;

JINJA_BUILTIN(joiner_call) {
    Joiner *joiner = self;
    bool was_used = joiner->is_used;
    joiner->is_used = jinja_bind(jinja, args, "joiner()", NULL);
    return was_used ? joiner->separator : jinja_string((Str){0});
}

JINJA_BUILTIN(make_joiner) {
    static const JinjaClass type = {"Joiner", .call = joiner_call};
    Joiner *joiner = NEW(jinja->arena, Joiner);
    jinja_bind(jinja, args, "joiner(sep?)", &joiner->separator);
    if (!jinja_given(joiner->separator))
        joiner->separator = jinja_string(STR(", "));
    return jinja_object(&type, joiner);
}

const JinjaNative jinja_globals[] = {
    {"range", make_range},
    {"dict", make_dict, JINJA_MOVES_ARGUMENT_ITEMS},
    {"namespace", make_namespace, JINJA_MOVES_ARGUMENT_ITEMS},
    {"cycler", make_cycler, JINJA_STORES_ARGUMENTS},
    {"joiner", make_joiner, JINJA_STORES_ARGUMENTS},
    {0},
};
