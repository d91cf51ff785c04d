/* value.c - lists, truth, length, iteration and membership. */
#include "jinja/builtins.h"

static const JinjaList no_items = {0};

JinjaValue jinja_list(Jinja *jinja) {
    return (JinjaValue){.kind = JINJA_LIST, .list = NEW(jinja->arena, JinjaList)};
}

JinjaValue jinja_list_as(Jinja *jinja, const char *python_type) {
    JinjaValue value = jinja_list(jinja);
    value.list->python_type = python_type;
    return value;
}

bool jinja_is_list_as(JinjaValue value, const char *python_type) {
    return value.kind == JINJA_LIST && value.list->python_type &&
           strcmp(value.list->python_type, python_type) == 0;
}

bool jinja_is_indexable(JinjaValue value) {
    return jinja_has_list(value) && (!value.list->python_type || value.kind == JINJA_TUPLE ||
                                     jinja_is_list_as(value, "range"));
}

JinjaValue jinja_tuple(Jinja *jinja, const JinjaValue *items, size_t count) {
    JinjaValue tuple = jinja_list(jinja);
    tuple.kind = JINJA_TUPLE;
    tuple.list->items = arena_copy(jinja->arena, items, count * sizeof *items);
    tuple.list->len = tuple.list->cap = count;
    jinja->steps += count;
    return tuple;
}

JinjaValue jinja_pair(Jinja *jinja, JinjaValue first, JinjaValue second) {
    return jinja_tuple(jinja, (JinjaValue[]){first, second}, 2);
}

void jinja_append(Jinja *jinja, JinjaList *list, JinjaValue item) {
    if (jinja_spend(jinja, 1) && jinja_items_fit(jinja, list->len + 1))
        vec_push(jinja->arena, list, item);
}

void jinja_extend(Jinja *jinja, JinjaList *list, const JinjaList *items) {
    size_t count = items->len;
    if (count == 0 || !jinja_spend(jinja, 1 + count / 4) ||
        !jinja_items_fit(jinja, list->len + count))
        return;
    vec_reserve(jinja->arena, list, list->len + count);
    memcpy(list->items + list->len, items->items, count * sizeof *items->items);
    list->len += count;
}

const char *jinja_type_name(JinjaValue value) {
    static const char *const names[] = {
        [JINJA_UNDEFINED] = "Undefined", [JINJA_NONE] = "NoneType",
        [JINJA_BOOL] = "bool",           [JINJA_INT] = "int",
        [JINJA_FLOAT] = "float",         [JINJA_STRING] = "str",
        [JINJA_LIST] = "list",           [JINJA_TUPLE] = "tuple",
        [JINJA_DICT] = "dict",           [JINJA_SET] = "set",
        [JINJA_FUNCTION] = "function",   [JINJA_MACRO] = "Macro",
        [JINJA_UNKNOWN] = "unknown",
    };
    if (value.kind == JINJA_LIST && value.list->python_type)
        return value.list->python_type;
    return value.kind == JINJA_OBJECT ? value.object.type->name : names[value.kind];
}

bool jinja_plain_truth(Jinja *jinja, JinjaValue value) {
    switch (value.kind) {
    case JINJA_UNDEFINED:
    case JINJA_NONE:
    case JINJA_UNKNOWN:
        return false;
    case JINJA_BOOL:
        return value.boolean;
    case JINJA_INT:
        return value.integer != 0;
    case JINJA_FLOAT:
        return value.real != 0;
    case JINJA_STRING:
        return value.string.len > 0;
    case JINJA_LIST:
    case JINJA_TUPLE:
        return value.list->len > 0 || jinja_is_list_as(value, "generator");
    case JINJA_DICT:
    case JINJA_SET:
        return value.dict->len > 0;
    case JINJA_OBJECT:
        if (value.object.type->truth)
            return value.object.type->truth(jinja, value.object.self);
        return !value.object.type->iterate || jinja_items(jinja, value)->len > 0;
    case JINJA_FUNCTION:
    case JINJA_MACRO:
        break;
    }
    return true;
}

bool jinja_is_iterable(JinjaValue value) {
    return jinja_has_list(value) || jinja_has_dict(value) || value.kind == JINJA_STRING ||
           value.kind == JINJA_UNDEFINED || value.kind == JINJA_UNKNOWN ||
           (value.kind == JINJA_OBJECT && value.object.type->iterate);
}

const JinjaList *jinja_items(Jinja *jinja, JinjaValue value) {
    if (jinja_has_list(value))
        return value.list;
    if (!jinja_is_iterable(value)) {
        jinja_fail_type(jinja, "something to iterate over", value);
        return &no_items;
    }
    if (jinja_stopped(jinja) || value.kind == JINJA_UNDEFINED)
        return &no_items;
    if (value.kind == JINJA_UNKNOWN)
        return jinja_unpack(jinja, value, 1);
    if (value.kind == JINJA_OBJECT && value.object.type->iterate) {
        JinjaValue items = value.object.type->iterate(jinja, value.object.self);
        if (jinja_own_doubt(jinja, items))
            jinja_approximate(jinja, jinja_own_doubt(jinja, items), "a loop over");
        return jinja_items(jinja, items);
    }
    JinjaList *items = jinja_list(jinja).list;
    for (size_t i = 0; jinja_has_dict(value) && i < value.dict->len; i++)
        jinja_append(jinja, items, value.dict->items[i].key);
    for (size_t at = 0; value.kind == JINJA_STRING && at < value.string.len;)
        jinja_append(jinja, items, jinja_string(jinja_text_next(value.string, &at)));
    return items;
}

const JinjaList *jinja_consume(Jinja *jinja, JinjaValue value) {
    if (!jinja_is_list_as(value, "generator"))
        return jinja_items(jinja, value);
    JinjaList *items = arena_copy(jinja->arena, value.list, sizeof *items);
    value.list->items = NULL;
    value.list->len = value.list->cap = 0;
    return items;
}

size_t jinja_length(Jinja *jinja, JinjaValue value) {
    if (value.kind == JINJA_STRING)
        return jinja_text_length(value.string);
    if (jinja_has_dict(value))
        return value.dict->len;
    if (jinja_is_iterable(value) && !jinja_is_list_as(value, "generator"))
        return jinja_items(jinja, value)->len;
    jinja_fail_type(jinja, "something with a length", value);
    return 0;
}

bool jinja_contains(Jinja *jinja, JinjaValue container, JinjaValue item) {
    if (container.kind == JINJA_STRING) {
        Str part = jinja_need_string(jinja, item);
        return part.len == 0 || str_find(container.string, part) != STR_NOT_FOUND;
    }
    if (jinja_has_dict(container))
        return jinja_dict_find(jinja, container.dict, item) != NULL;
    JinjaValue found;
    if (jinja_is_mapping(container) && container.object.type->item)
        return jinja_find_item(jinja, container, item, &found);
    const JinjaList *items = jinja_items(jinja, container);
    size_t at = 0;
    while (at < items->len && !jinja_equal(jinja, items->items[at], item))
        at++;
    bool is_there = at < items->len;
    if (jinja_is_list_as(container, "generator"))
        jinja_list_remove(jinja, container.list, 0, at + is_there);
    return is_there;
}

void jinja_list_remove(Jinja *jinja, JinjaList *list, size_t start, size_t count) {
    size_t after = list->len - start - count;
    jinja->steps += after / 16;
    if (after > 0)
        memmove(list->items + start, list->items + start + count, after * sizeof *list->items);
    list->len -= count;
}

void jinja_list_reverse(Jinja *jinja, JinjaList *list) {
    jinja->steps += list->len / 4;
    for (size_t i = 0; i < list->len / 2; i++) {
        JinjaValue item = list->items[i];
        list->items[i] = list->items[list->len - 1 - i];
        list->items[list->len - 1 - i] = item;
    }
}
