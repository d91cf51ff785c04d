/* collection_methods.c - the methods of Python's list, tuple, dict and set. */
#include "jinja/builtins.h"

enum {
    CHANGES = JINJA_MUTATES | JINJA_MOVES_ITEMS,
    ADDS_ONE = CHANGES | JINJA_STORES_ARGUMENTS,
    ADDS_MANY = CHANGES | JINJA_MOVES_ARGUMENT_ITEMS,
};

static JinjaValue bind_receiver(Jinja *jinja, const JinjaArgs *args) {
    JinjaValue receiver;
    jinja_bind(jinja, args, "method(self)", &receiver);
    return receiver;
}

static JinjaValue bind_one(Jinja *jinja, const JinjaArgs *args, const char *signature) {
    JinjaValue arg[2];
    jinja_bind(jinja, args, signature, arg);
    return arg[1];
}

static JinjaValue fail_missing(Jinja *jinja, JinjaValue container, JinjaValue item) {
    return jinja_fail(jinja, "%.*s is not in the %s", STR_ARG(jinja_repr(jinja, item)),
                      jinja_type_name(container));
}

/* ---- Lists and tuples ---- */

JINJA_BUILTIN(list_append) {
    jinja_append(jinja, args->items[0].list, bind_one(jinja, args, "append(self, item)"));
    return jinja_none();
}

JINJA_BUILTIN(list_extend) {
    JinjaValue iterable = bind_one(jinja, args, "extend(self, iterable)");
    jinja_extend(jinja, args->items[0].list, jinja_consume(jinja, iterable));
    return jinja_none();
}

static size_t clamp_index(int64_t index, size_t length) {
    if (index < 0)
        index += (int64_t)length;
    if (index < 0)
        return 0;
    return (size_t)index < length ? (size_t)index : length;
}

JINJA_BUILTIN(list_insert) {
    JinjaValue arg[3];
    jinja_bind(jinja, args, "insert(self, index, item)", arg);
    JinjaList *list = arg[0].list;
    size_t at = clamp_index(jinja_need_int(jinja, arg[1]), list->len), after = list->len - at;
    jinja_append(jinja, list, arg[2]);
    if (jinja_spend(jinja, after / 16)) {
        memmove(list->items + at + 1, list->items + at, after * sizeof *list->items);
        list->items[at] = arg[2];
    }
    return jinja_none();
}

JINJA_BUILTIN(list_pop) {
    JinjaList *list = args->items[0].list;
    int64_t index = jinja_int_or(jinja, bind_one(jinja, args, "pop(self, index?)"), -1);
    if (index < -(int64_t)list->len || index >= (int64_t)list->len)
        return jinja_fail(jinja, "the list has no item %lld to pop", (long long)index);
    size_t at = clamp_index(index, list->len);
    JinjaValue item = list->items[at];
    jinja_list_remove(jinja, list, at, 1);
    return item;
}

JINJA_BUILTIN(list_index) {
    JinjaValue arg[4];
    jinja_bind(jinja, args, "index(self, value, start?, stop?)", arg);
    const JinjaList *list = arg[0].list;
    size_t stop = clamp_index(jinja_int_or(jinja, arg[3], INT64_MAX), list->len);
    for (size_t i = clamp_index(jinja_int_or(jinja, arg[2], 0), list->len); i < stop; i++)
        if (jinja_equal(jinja, list->items[i], arg[1]))
            return jinja_int((int64_t)i);
    return fail_missing(jinja, arg[0], arg[1]);
}

JINJA_BUILTIN(list_remove) {
    bind_one(jinja, args, "remove(self, value)");
    JinjaValue at = list_index(jinja, NULL, args);
    if (!jinja_stopped(jinja))
        jinja_list_remove(jinja, args->items[0].list, (size_t)at.integer, 1);
    return jinja_none();
}

JINJA_BUILTIN(list_count) {
    JinjaValue value = bind_one(jinja, args, "count(self, value)");
    const JinjaList *list = args->items[0].list;
    int64_t count = 0;
    for (size_t i = 0; i < list->len; i++)
        count += jinja_equal(jinja, list->items[i], value);
    return jinja_int(count);
}

JINJA_BUILTIN(list_clear) {
    bind_receiver(jinja, args).list->len = 0;
    return jinja_none();
}

JINJA_BUILTIN(list_copy) {
    JinjaValue copy = jinja_list(jinja);
    jinja_extend(jinja, copy.list, bind_receiver(jinja, args).list);
    return copy;
}

JINJA_BUILTIN(list_reverse) {
    jinja_list_reverse(jinja, bind_receiver(jinja, args).list);
    return jinja_none();
}

JINJA_BUILTIN(list_sort) {
    JinjaValue arg[3];
    jinja_bind(jinja, args, "sort(self, key?, reverse?)", arg);
    JinjaList *list = arg[0].list;
    size_t count = list->len;
    JinjaEntry *entries = NEW_ARRAY(jinja->arena, JinjaEntry, count);
    for (size_t i = 0; i < count; i++)
        entries[i] = (JinjaEntry){list->items[i], list->items[i]};
    for (size_t i = 0; i < count && !jinja_is_absent(arg[1]); i++)
        entries[i].key =
            jinja_sort_key(jinja, jinja_call(jinja, arg[1], &(JinjaArgs){&entries[i].value, 1}));
    jinja_sort(jinja, entries, count, jinja_flag_or(jinja, arg[2], false));
    list->len = 0;
    for (size_t i = 0; i < count; i++)
        jinja_append(jinja, list, entries[i].value);
    return jinja_none();
}

const JinjaNative jinja_list_methods[] = {
    {"append", list_append, ADDS_ONE},
    {"extend", list_extend, ADDS_MANY},
    {"insert", list_insert, CHANGES},
    {"pop", list_pop, CHANGES},
    {"clear", list_clear, CHANGES},
    {"reverse", list_reverse, CHANGES},
    {"remove", list_remove, JINJA_MUTATES},
    {"sort", list_sort, JINJA_MUTATES},
    {"copy", list_copy, JINJA_MOVES_ITEMS},
    {"index", list_index},
    {"count", list_count},
    {0},
};

const JinjaNative jinja_tuple_methods[] = {{"index", list_index}, {"count", list_count}, {0}};

/* ---- Dicts, and host objects that are mappings ---- */

static JinjaValue default_or_none(JinjaValue parameter) {
    return jinja_given(parameter) ? parameter : jinja_none();
}

JINJA_BUILTIN(mapping_get) {
    JinjaValue arg[3], value;
    jinja_bind(jinja, args, "get(self, key, default?)", arg);
    if (arg[0].kind != JINJA_DICT)
        return jinja_find_item(jinja, arg[0], arg[1], &value) ? value : default_or_none(arg[2]);
    const JinjaValue *found = jinja_dict_find(jinja, arg[0].dict, arg[1]);
    return found ? *found : default_or_none(arg[2]);
}

JINJA_BUILTIN(mapping_keys) {
    JinjaValue keys = jinja_list_as(jinja, "dict_keys");
    jinja_extend(jinja, keys.list, jinja_items(jinja, bind_receiver(jinja, args)));
    return keys;
}

/* A dict's own entries, or a copy of another mapping's. */
static JinjaDict *entries_of(Jinja *jinja, JinjaValue mapping) {
    if (mapping.kind == JINJA_DICT)
        return mapping.dict;
    JinjaDict *entries = jinja_dict(jinja).dict;
    if (jinja_is_mapping(mapping))
        jinja_dict_update(jinja, entries, &(JinjaArgs){&mapping, 1});
    else
        jinja_fail_type(jinja, "a mapping", mapping);
    return entries;
}

JINJA_BUILTIN(mapping_values) {
    const JinjaDict *dict = entries_of(jinja, bind_receiver(jinja, args));
    JinjaValue values = jinja_list_as(jinja, "dict_values");
    for (size_t i = 0; i < dict->len; i++)
        jinja_append(jinja, values.list, dict->items[i].value);
    return values;
}

JinjaValue jinja_mapping_pairs(Jinja *jinja, JinjaValue mapping, const char *python_type) {
    const JinjaDict *dict = entries_of(jinja, mapping);
    JinjaValue pairs = jinja_list_as(jinja, python_type);
    for (size_t i = 0; i < dict->len && !jinja_stopped(jinja); i++)
        jinja_append(jinja, pairs.list,
                     jinja_pair(jinja, dict->items[i].key, dict->items[i].value));
    return pairs;
}

JINJA_BUILTIN(mapping_items) {
    return jinja_mapping_pairs(jinja, bind_receiver(jinja, args), "dict_items");
}

const JinjaNative jinja_mapping_methods[] = {
    {"get", mapping_get, JINJA_MOVES_ITEMS | JINJA_FINDS_KEY},
    {"items", mapping_items, JINJA_MOVES_ITEMS},
    {"keys", mapping_keys, JINJA_MOVES_ITEMS},
    {"values", mapping_values, JINJA_MOVES_ITEMS},
    {0},
};

JINJA_BUILTIN(dict_update) {
    JinjaArgs rest = jinja_args_after(args, 1);
    jinja_dict_update(jinja, args->items[0].dict, &rest);
    return jinja_none();
}

JINJA_BUILTIN(dict_pop) {
    JinjaValue arg[3];
    jinja_bind(jinja, args, "pop(self, key, default?)", arg);
    const JinjaValue *found = jinja_dict_find(jinja, arg[0].dict, arg[1]);
    if (!found)
        return jinja_given(arg[2]) ? arg[2] : fail_missing(jinja, arg[0], arg[1]);
    JinjaValue value = *found;
    jinja_dict_remove(jinja, arg[0].dict, arg[1]);
    return value;
}

/* A dict's last entry, or a set's first member. */
JINJA_BUILTIN(pop_any) {
    JinjaValue container = bind_receiver(jinja, args);
    JinjaDict *dict = container.dict;
    if (dict->len == 0)
        return jinja_fail(jinja, "the %s is empty", jinja_type_name(container));
    JinjaEntry entry = dict->items[container.kind == JINJA_SET ? 0 : dict->len - 1];
    jinja_dict_remove(jinja, dict, entry.key);
    return container.kind == JINJA_SET ? entry.key : jinja_pair(jinja, entry.key, entry.value);
}

JINJA_BUILTIN(dict_set_default) {
    JinjaValue arg[3];
    jinja_bind(jinja, args, "setdefault(self, key, default?)", arg);
    const JinjaValue *found = jinja_dict_find(jinja, arg[0].dict, arg[1]);
    if (found)
        return *found;
    jinja_dict_put(jinja, arg[0].dict, arg[1], default_or_none(arg[2]));
    return default_or_none(arg[2]);
}

JINJA_BUILTIN(dict_clear) {
    JinjaDict *dict = bind_receiver(jinja, args).dict;
    *dict = (JinjaDict){.doubt = dict->doubt};
    return jinja_none();
}

JINJA_BUILTIN(dict_copy) {
    JinjaValue original = bind_receiver(jinja, args), copy = jinja_dict(jinja);
    for (size_t i = 0; i < original.dict->len; i++)
        jinja_dict_put(jinja, copy.dict, original.dict->items[i].key,
                       original.dict->items[i].value);
    copy.kind = original.kind;
    return copy;
}

JINJA_BUILTIN(dict_from_keys) {
    JinjaValue arg[3], dict = jinja_dict(jinja);
    jinja_bind(jinja, args, "fromkeys(self, iterable, value?)", arg);
    const JinjaList *keys = jinja_consume(jinja, arg[1]);
    for (size_t i = 0; i < keys->len; i++)
        jinja_dict_put(jinja, dict.dict, keys->items[i], default_or_none(arg[2]));
    return dict;
}

const JinjaNative jinja_dict_methods[] = {
    {"update", dict_update, ADDS_MANY}, {"pop", dict_pop, CHANGES},
    {"popitem", pop_any, CHANGES},      {"setdefault", dict_set_default, CHANGES},
    {"clear", dict_clear, CHANGES},     {"copy", dict_copy, JINJA_MOVES_ITEMS},
    {"fromkeys", dict_from_keys},       {0},
};

/* ---- Sets ---- */

JINJA_BUILTIN(set_add) {
    jinja_dict_put(jinja, args->items[0].dict, bind_one(jinja, args, "add(self, item)"),
                   jinja_none());
    return jinja_none();
}

JINJA_BUILTIN(set_discard) {
    jinja_dict_remove(jinja, args->items[0].dict, bind_one(jinja, args, "discard(self, item)"));
    return jinja_none();
}

JINJA_BUILTIN(set_remove) {
    JinjaValue item = bind_one(jinja, args, "remove(self, item)");
    if (!jinja_dict_remove(jinja, args->items[0].dict, item))
        return fail_missing(jinja, args->items[0], item);
    return jinja_none();
}

static JinjaValue add_members(Jinja *jinja, JinjaValue set, const JinjaValue *iterables,
                              size_t count) {
    for (size_t i = 0; i < count; i++) {
        const JinjaList *items = jinja_consume(jinja, iterables[i]);
        for (size_t j = 0; j < items->len; j++)
            jinja_dict_put(jinja, set.dict, items->items[j], jinja_none());
    }
    return set;
}

JINJA_BUILTIN(set_update) {
    add_members(jinja, args->items[0], args->items + 1, args->len - 1);
    return jinja_none();
}

JINJA_BUILTIN(set_union) {
    return add_members(jinja, jinja_set(jinja, args->items[0]), args->items + 1, args->len - 1);
}

static JinjaValue filter_by_all(Jinja *jinja, const JinjaArgs *args, bool keep_shared) {
    JinjaValue set = jinja_set(jinja, args->items[0]);
    for (size_t i = 1; i < args->len; i++)
        set = jinja_set_filter(jinja, set, args->items[i], keep_shared);
    return set;
}

JINJA_BUILTIN(set_intersection) {
    return filter_by_all(jinja, args, true);
}

JINJA_BUILTIN(set_difference) {
    return filter_by_all(jinja, args, false);
}

static JinjaValue other_set(Jinja *jinja, const JinjaArgs *args) {
    return jinja_set(jinja, bind_one(jinja, args, "method(self, other)"));
}

JINJA_BUILTIN(set_symmetric_difference) {
    JinjaValue other = other_set(jinja, args);
    JinjaValue only_there = jinja_set_filter(jinja, other, args->items[0], false);
    return add_members(jinja, jinja_set_filter(jinja, args->items[0], other, false), &only_there,
                       1);
}

JINJA_BUILTIN(set_is_subset) {
    return jinja_operate(jinja, args->items[0], "<=", other_set(jinja, args));
}

JINJA_BUILTIN(set_is_superset) {
    return jinja_operate(jinja, args->items[0], ">=", other_set(jinja, args));
}

JINJA_BUILTIN(set_is_disjoint) {
    JinjaValue shared = jinja_set_filter(jinja, args->items[0], other_set(jinja, args), true);
    return jinja_bool(shared.dict->len == 0);
}

const JinjaNative jinja_set_methods[] = {
    {"add", set_add, CHANGES},
    {"discard", set_discard, CHANGES},
    {"remove", set_remove, CHANGES},
    {"update", set_update, CHANGES},
    {"pop", pop_any, CHANGES},
    {"clear", dict_clear, CHANGES},
    {"copy", dict_copy},
    {"union", set_union},
    {"intersection", set_intersection},
    {"difference", set_difference},
    {"symmetric_difference", set_symmetric_difference},
    {"issubset", set_is_subset},
    {"issuperset", set_is_superset},
    {"isdisjoint", set_is_disjoint},
    {0},
};
