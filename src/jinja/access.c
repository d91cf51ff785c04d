/* access.c - attributes, subscripts and slices. */
#include "jinja/builtins.h"

static const JinjaNative *methods_of(JinjaValue value) {
    if (value.kind == JINJA_STRING || jinja_splice_of(value))
        return jinja_string_methods;
    if (value.kind == JINJA_LIST && !value.list->python_type)
        return jinja_list_methods;
    if (jinja_is_indexable(value))
        return jinja_tuple_methods;
    if (value.kind == JINJA_DICT)
        return jinja_dict_methods;
    return value.kind == JINJA_SET ? jinja_set_methods : NULL;
}

static bool find_method(Jinja *jinja, JinjaValue value, Str name, JinjaValue *result) {
    bool is_object = value.kind == JINJA_OBJECT;
    const JinjaNative *method =
        jinja_find_native(is_object ? value.object.type->methods : methods_of(value), name);
    bool hides_receiver = is_object && method;
    if (!method && jinja_is_mapping(value) && (!is_object || value.object.type->item))
        method = jinja_find_native(jinja_mapping_methods, name);
    if (method)
        *result = jinja_bind_method(jinja, method, value, hides_receiver);
    return method != NULL;
}

bool jinja_find_attribute(Jinja *jinja, JinjaValue value, Str name, JinjaValue *result) {
    if (value.kind == JINJA_OBJECT && value.object.type->attribute &&
        value.object.type->attribute(jinja, value.object.self, name, result))
        return true;
    if (value.kind == JINJA_MACRO && str_is(name, "name")) {
        *result = jinja_string(value.macro.definition->name);
        return true;
    }
    /* What `groupby` yields: a pair whose members also have names. */
    if (value.kind == JINJA_TUPLE && value.list->python_type &&
        (str_is(name, "grouper") || str_is(name, "list"))) {
        *result = value.list->items[str_is(name, "list")];
        return true;
    }
    return find_method(jinja, value, name, result);
}

bool jinja_find_item(Jinja *jinja, JinjaValue value, JinjaValue key, JinjaValue *result) {
    if (value.kind == JINJA_OBJECT)
        return value.object.type->item &&
               value.object.type->item(jinja, value.object.self, key, result);
    if (value.kind == JINJA_DICT) {
        bool is_hashable = key.kind != JINJA_LIST && !jinja_has_dict(key);
        const JinjaValue *found = is_hashable ? jinja_dict_find(jinja, value.dict, key) : NULL;
        if (found)
            *result = *found;
        return found != NULL;
    }
    if (!jinja_is_integer(key) || (value.kind != JINJA_STRING && !jinja_is_indexable(value)))
        return false;
    int64_t index = jinja_need_int(jinja, key), length = (int64_t)jinja_length(jinja, value);
    if (index < -length || index >= length)
        return false;
    size_t position = (size_t)(index < 0 ? index + length : index);
    if (value.kind == JINJA_STRING) {
        size_t offset = jinja_text_offset(value.string, position);
        *result = jinja_string(jinja_text_next(value.string, &offset));
    } else {
        *result = value.list->items[position];
    }
    return true;
}

static JinjaValue access_undefined(Jinja *jinja, JinjaValue undefined) {
    return jinja->host.lenient_undefined ? undefined : jinja_fail_undefined(jinja, undefined);
}

JINJA_BUILTIN(get_attribute) {
    JinjaValue value = args->items[0], name = args->items[1], result;
    if (value.kind == JINJA_UNDEFINED)
        return access_undefined(jinja, value);
    if (jinja_find_attribute(jinja, value, name.string, &result) ||
        jinja_find_item(jinja, value, name, &result))
        return result;
    return jinja_undefined(name.string);
}

JINJA_BUILTIN(get_item) {
    JinjaValue value = args->items[0], key = args->items[1], result;
    if (value.kind == JINJA_UNDEFINED)
        return access_undefined(jinja, value);
    if (jinja_find_item(jinja, value, key, &result))
        return result;
    if (key.kind != JINJA_STRING)
        return (JinjaValue){0};
    return jinja_find_attribute(jinja, value, key.string, &result) ? result
                                                                   : jinja_undefined(key.string);
}

JinjaValue jinja_attribute(Jinja *jinja, JinjaValue value, Str name) {
    static const JinjaNative native = {".", get_attribute, JINJA_MOVES_ITEMS};
    JinjaValue operands[] = {value, jinja_string(name)}, method;
    /* Where the type is certain so is the method. The receiver brings any other doubt to the call.
     */
    bool is_type_certain = !value.doubt || jinja_splice_of(value);
    if (is_type_certain && value.kind != JINJA_OBJECT && find_method(jinja, value, name, &method))
        return method;
    return jinja_apply(jinja, (JinjaOperation){JINJA_FORM_ATTRIBUTE, &native},
                       &(JinjaArgs){operands, 2});
}

JinjaValue jinja_item(Jinja *jinja, JinjaValue value, JinjaValue key) {
    static const JinjaNative native = {"[]", get_item, JINJA_MOVES_ITEMS | JINJA_FINDS_KEY};
    JinjaValue operands[] = {value, key};
    return jinja_apply(jinja, (JinjaOperation){JINJA_FORM_ITEM, &native},
                       &(JinjaArgs){operands, 2});
}

/* A slice's start or stop, clamped to `low`..`high`. */
static int64_t slice_bound(Jinja *jinja, JinjaValue bound, int64_t standard, int64_t low,
                           int64_t high) {
    if (bound.kind == JINJA_NONE)
        return standard;
    int64_t index = jinja_need_int(jinja, bound);
    if (index < 0)
        index += high - low;
    if (index < low)
        return low;
    return index > high ? high : index;
}

JINJA_BUILTIN(get_slice) {
    JinjaValue value = args->items[0];
    if (value.kind == JINJA_UNDEFINED)
        return access_undefined(jinja, value);
    bool is_text = value.kind == JINJA_STRING;
    bool is_listing = value.kind == JINJA_OBJECT && value.object.type->iterate;
    if (!is_text && !is_listing && !jinja_is_indexable(value))
        return jinja_fail_type(jinja, "a string or a list to slice", value);
    int64_t step = args->items[3].kind == JINJA_NONE ? 1 : jinja_need_int(jinja, args->items[3]);
    if (step == 0)
        return jinja_fail(jinja, "a slice's step cannot be zero");
    int64_t low = step > 0 ? 0 : -1, high = low + (int64_t)jinja_length(jinja, value);
    int64_t start = slice_bound(jinja, args->items[1], step > 0 ? low : high, low, high);
    int64_t stop = slice_bound(jinja, args->items[2], step > 0 ? high : low, low, high);
    if (is_text && step == 1)
        return jinja_string(str_slice(value.string, jinja_text_offset(value.string, (size_t)start),
                                      jinja_text_offset(value.string, (size_t)stop)));

    const JinjaList *items = jinja_items(jinja, value);
    JinjaValue part = jinja_list_as(jinja, value.kind == JINJA_LIST ? items->python_type : NULL);
    Buf text = {jinja->arena};
    for (int64_t at = start; (step > 0 ? at < stop : at > stop) && !jinja_stopped(jinja);) {
        if (is_text)
            buf_add(&text, items->items[at].string);
        else
            jinja_append(jinja, part.list, items->items[at]);
        if (__builtin_add_overflow(at, step, &at))
            break;
    }
    if (value.kind == JINJA_TUPLE)
        part.kind = JINJA_TUPLE;
    return is_text ? jinja_string(buf_str(&text)) : part;
}

JinjaValue jinja_slice(Jinja *jinja, const JinjaValue subject_and_bounds[4]) {
    static const JinjaNative native = {"[:]", get_slice, JINJA_MOVES_ITEMS};
    return jinja_apply(jinja, (JinjaOperation){JINJA_FORM_ITEM, &native},
                       &(JinjaArgs){subject_and_bounds, 4});
}
