/* compare.c - Python's equality and order, and a stable sort. */
#include <math.h>

#include "jinja/builtins.h"

static JinjaOrder order_of(int sign) {
    if (sign == 0)
        return JINJA_SAME;
    return sign < 0 ? JINJA_LESS : JINJA_GREATER;
}

/* Exact even where the integer has no equal among floats. */
static int compare_int_with_float(int64_t integer, double real) {
    if (real >= 0x1p63 || real < -0x1p63)
        return real > 0 ? -1 : 1;
    int64_t whole = (int64_t)real;
    if (integer != whole)
        return integer < whole ? -1 : 1;
    return ((double)whole > real) - ((double)whole < real);
}

static JinjaOrder order_numbers(Jinja *jinja, JinjaValue a, JinjaValue b) {
    if ((a.kind == JINJA_FLOAT && isnan(a.real)) || (b.kind == JINJA_FLOAT && isnan(b.real)))
        return JINJA_UNORDERED;
    if (a.kind == JINJA_FLOAT && b.kind == JINJA_FLOAT)
        return order_of((a.real > b.real) - (a.real < b.real));
    if (b.kind == JINJA_FLOAT)
        return order_of(compare_int_with_float(jinja_need_int(jinja, a), b.real));
    if (a.kind == JINJA_FLOAT)
        return order_of(-compare_int_with_float(jinja_need_int(jinja, b), a.real));
    int64_t left = jinja_need_int(jinja, a), right = jinja_need_int(jinja, b);
    return order_of((left > right) - (left < right));
}

static bool equal_at(Jinja *jinja, JinjaValue a, JinjaValue b, size_t depth);

static bool is_set_like(JinjaValue value) {
    return value.kind == JINJA_SET || jinja_is_list_as(value, "dict_keys");
}

static JinjaOrder order_sets(Jinja *jinja, JinjaValue a, JinjaValue b) {
    size_t shared = jinja_set_filter(jinja, a, b, true).dict->len;
    bool a_inside = shared == jinja_length(jinja, a), b_inside = shared == jinja_length(jinja, b);
    return a_inside || b_inside ? order_of(b_inside - a_inside) : JINJA_UNORDERED;
}

/* The index of the first pair of items that differ, or the shorter length. */
static size_t common_prefix(Jinja *jinja, const JinjaList *a, const JinjaList *b, size_t depth) {
    size_t at = 0;
    while (at < a->len && at < b->len && equal_at(jinja, a->items[at], b->items[at], depth + 1))
        at++;
    return at;
}

static bool equal_lists(Jinja *jinja, JinjaValue a, JinjaValue b, size_t depth) {
    if (a.list == b.list)
        return true;
    if (strcmp(jinja_type_name(a), jinja_type_name(b)) != 0 || jinja_is_list_as(a, "generator") ||
        jinja_is_list_as(a, "dict_values"))
        return false;
    return a.list->len == b.list->len && common_prefix(jinja, a.list, b.list, depth) == a.list->len;
}

static bool equal_dicts(Jinja *jinja, const JinjaDict *a, const JinjaDict *b, size_t depth) {
    if (a == b || a->len != b->len)
        return a == b;
    for (size_t i = 0; i < a->len; i++) {
        const JinjaValue *other = jinja_dict_find(jinja, b, a->items[i].key);
        if (!other || !equal_at(jinja, a->items[i].value, *other, depth + 1))
            return false;
    }
    return true;
}

static bool equal_at(Jinja *jinja, JinjaValue a, JinjaValue b, size_t depth) {
    if (!jinja_depth_fits(jinja, depth))
        return false;
    if (jinja_is_number(a) && jinja_is_number(b))
        return order_numbers(jinja, a, b) == JINJA_SAME;
    if (a.kind == JINJA_OBJECT && a.object.type->equals)
        return a.object.type->equals(jinja, a.object.self, b);
    if (b.kind == JINJA_OBJECT && b.object.type->equals)
        return b.object.type->equals(jinja, b.object.self, a);
    if (is_set_like(a) && is_set_like(b))
        return order_sets(jinja, a, b) == JINJA_SAME;
    if (a.kind != b.kind)
        return false;
    switch (a.kind) {
    case JINJA_STRING:
        jinja->steps += a.string.len == b.string.len ? a.string.len / JINJA_BYTES_PER_STEP : 0;
        return str_eq(a.string, b.string);
    case JINJA_LIST:
    case JINJA_TUPLE:
        return equal_lists(jinja, a, b, depth);
    case JINJA_DICT:
    case JINJA_SET:
        return equal_dicts(jinja, a.dict, b.dict, depth);
    case JINJA_FUNCTION:
        return a.function.native == b.function.native && a.function.self == b.function.self;
    case JINJA_MACRO:
        return a.macro.definition == b.macro.definition;
    case JINJA_OBJECT:
        return a.object.type == b.object.type && a.object.self == b.object.self;
    case JINJA_UNKNOWN:
        return hash_eq(a.doubt->hash, b.doubt->hash);
    case JINJA_UNDEFINED:
    case JINJA_NONE:
    case JINJA_BOOL:
    case JINJA_INT:
    case JINJA_FLOAT:
        break;
    }
    return true;
}

bool jinja_equal(Jinja *jinja, JinjaValue a, JinjaValue b) {
    return equal_at(jinja, a, b, 0);
}

static JinjaOrder order_at(Jinja *jinja, JinjaValue a, JinjaValue b, size_t depth) {
    int sign;
    if (!jinja_depth_fits(jinja, depth))
        return JINJA_UNORDERED;
    if (jinja_is_number(a) && jinja_is_number(b))
        return order_numbers(jinja, a, b);
    if (a.kind == JINJA_STRING && b.kind == JINJA_STRING) {
        jinja->steps += a.string.len / JINJA_BYTES_PER_STEP;
        return order_of(str_compare(a.string, b.string));
    }
    if (is_set_like(a) && is_set_like(b))
        return order_sets(jinja, a, b);
    if (a.kind == b.kind &&
        (a.kind == JINJA_TUPLE ||
         (a.kind == JINJA_LIST && !a.list->python_type && !b.list->python_type))) {
        size_t at = common_prefix(jinja, a.list, b.list, depth);
        if (at < a.list->len && at < b.list->len)
            return order_at(jinja, a.list->items[at], b.list->items[at], depth + 1);
        return order_of((a.list->len > at) - (b.list->len > at));
    }
    if (a.kind == JINJA_OBJECT && a.object.type->compare &&
        a.object.type->compare(jinja, a.object.self, b, &sign))
        return order_of(sign);
    if (b.kind == JINJA_OBJECT && b.object.type->compare &&
        b.object.type->compare(jinja, b.object.self, a, &sign))
        return order_of(-sign);
    if (a.kind == JINJA_UNDEFINED || b.kind == JINJA_UNDEFINED)
        jinja_fail_undefined(jinja, a.kind == JINJA_UNDEFINED ? a : b);
    jinja_fail(jinja, "cannot compare %s with %s", jinja_type_name(a), jinja_type_name(b));
    return JINJA_UNORDERED;
}

JinjaOrder jinja_order(Jinja *jinja, JinjaValue a, JinjaValue b) {
    return order_at(jinja, a, b, 0);
}

static void merge_sort(Jinja *jinja, JinjaEntry *entries, JinjaEntry *spare, size_t count,
                       JinjaOrder earlier) {
    if (count < 2 || jinja_stopped(jinja))
        return;
    size_t half = count / 2, left = 0, right = half;
    merge_sort(jinja, entries, spare, half, earlier);
    merge_sort(jinja, entries + half, spare, count - half, earlier);
    memcpy(spare, entries, half * sizeof *entries);
    for (size_t at = 0; left < half; at++) {
        if (right < count && jinja_order(jinja, entries[right].key, spare[left].key) == earlier)
            entries[at] = entries[right++];
        else
            entries[at] = spare[left++];
    }
}

void jinja_sort(Jinja *jinja, JinjaEntry *entries, size_t count, bool reverse) {
    JinjaEntry *spare = arena_alloc_raw(jinja->arena, count / 2 * sizeof *entries);
    merge_sort(jinja, entries, spare, count, reverse ? JINJA_GREATER : JINJA_LESS);
}

JinjaValue jinja_sort_key(Jinja *jinja, JinjaValue key) {
    const JinjaDoubt *doubt = jinja->trusts_guesses ? NULL : jinja_doubt_in(jinja, key);
    if (doubt)
        jinja_approximate(jinja, doubt, "a comparison of items by");
    return key.kind == JINJA_UNKNOWN ? jinja_string(jinja_str(jinja, key)) : key;
}
