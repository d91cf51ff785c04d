/* tests.c - what may follow `is`. */
#include "jinja/builtins.h"

/* Defines a test of one value, which `condition` calls `value`. */
#define VALUE_TEST(name, condition)                                                                \
    JINJA_BUILTIN(name) {                                                                          \
        JinjaValue value;                                                                          \
        return jinja_bool(jinja_bind(jinja, args, "test(value)", &value) && (condition));          \
    }

static bool has_remainder(Jinja *jinja, JinjaValue value, JinjaValue divisor, int64_t rest) {
    return jinja_equal(jinja, jinja_operate(jinja, value, "%", divisor), jinja_int(rest));
}

static bool is_callable_value(JinjaValue value) {
    return value.kind == JINJA_FUNCTION || value.kind == JINJA_MACRO ||
           value.kind == JINJA_UNDEFINED || (value.kind == JINJA_OBJECT && value.object.type->call);
}

static bool is_sequence_value(JinjaValue value) {
    return jinja_is_indexable(value) || value.kind == JINJA_STRING || value.kind == JINJA_DICT ||
           value.kind == JINJA_UNDEFINED ||
           (value.kind == JINJA_OBJECT && value.object.type->iterate && value.object.type->item);
}

static bool names_filter(Jinja *jinja, Str name) {
    return jinja_find_filter(name) || jinja_find_native(jinja->host.filters, name);
}

VALUE_TEST(is_defined, value.kind != JINJA_UNDEFINED)
VALUE_TEST(is_undefined, value.kind == JINJA_UNDEFINED)
VALUE_TEST(is_none, value.kind == JINJA_NONE)
VALUE_TEST(is_boolean, value.kind == JINJA_BOOL)
VALUE_TEST(is_true, value.kind == JINJA_BOOL && value.boolean)
VALUE_TEST(is_false, value.kind == JINJA_BOOL && !value.boolean)
VALUE_TEST(is_integer, value.kind == JINJA_INT || jinja_is_big_int(value))
VALUE_TEST(is_float, value.kind == JINJA_FLOAT)
VALUE_TEST(is_number, jinja_is_any_number(value))
VALUE_TEST(is_string, value.kind == JINJA_STRING)
VALUE_TEST(is_mapping, jinja_is_mapping(value))
VALUE_TEST(is_iterable, jinja_is_iterable(value))
VALUE_TEST(is_sequence, is_sequence_value(value))
VALUE_TEST(is_callable, is_callable_value(value))
VALUE_TEST(is_odd, has_remainder(jinja, value, jinja_int(2), 1))
VALUE_TEST(is_even, has_remainder(jinja, value, jinja_int(2), 0))
VALUE_TEST(is_lower, jinja_text_has_case(jinja_str(jinja, value), false))
VALUE_TEST(is_upper, jinja_text_has_case(jinja_str(jinja, value), true))
VALUE_TEST(is_filter, value.kind == JINJA_STRING && names_filter(jinja, value.string))
VALUE_TEST(is_test, value.kind == JINJA_STRING && jinja_find_test(value.string))

JINJA_BUILTIN(is_divisible) {
    JinjaValue arg[2];
    return jinja_bool(jinja_bind(jinja, args, "divisibleby(value, num)", arg) &&
                      has_remainder(jinja, arg[0], arg[1], 0));
}

/* Strings and numbers have no identity here, so equal ones of one type are the same. */
JINJA_BUILTIN(is_same) {
    JinjaValue arg[2];
    if (!jinja_bind(jinja, args, "sameas(value, other)", arg) || arg[0].kind != arg[1].kind ||
        arg[0].kind == JINJA_UNDEFINED)
        return jinja_bool(false);
    if (jinja_has_list(arg[0]))
        return jinja_bool(arg[0].list == arg[1].list);
    if (jinja_has_dict(arg[0]))
        return jinja_bool(arg[0].dict == arg[1].dict);
    return jinja_bool(jinja_equal(jinja, arg[0], arg[1]));
}

/* Defines a test that is an operator under another name, and so leaves doubt to the operator. */
#define OPERATOR_TEST(name, op, signature)                                                         \
    JINJA_BUILTIN(name) {                                                                          \
        JinjaValue arg[2];                                                                         \
        jinja_bind(jinja, args, signature, arg);                                                   \
        return jinja_operate(jinja, arg[0], op, arg[1]);                                           \
    }

OPERATOR_TEST(is_equal, "==", "eq(a, b)")
OPERATOR_TEST(is_less, "<", "lt(a, b)")
OPERATOR_TEST(is_at_most, "<=", "le(a, b)")
OPERATOR_TEST(is_greater, ">", "gt(a, b)")
OPERATOR_TEST(is_at_least, ">=", "ge(a, b)")
OPERATOR_TEST(is_in, "in", "in(value, seq)")

JINJA_BUILTIN(is_unequal) {
    return jinja_not(jinja, is_equal(jinja, NULL, args));
}

enum { OF_TYPE = JINJA_MOVES_ITEMS | JINJA_ASKS_TYPE, AS_OPERATOR = JINJA_SEES_DOUBT };

static const JinjaNative tests[] = {
    {"none", is_none, OF_TYPE},
    {"defined", is_defined, OF_TYPE},
    {"undefined", is_undefined, OF_TYPE},
    {"string", is_string, OF_TYPE},
    {"mapping", is_mapping, OF_TYPE},
    {"iterable", is_iterable, OF_TYPE},
    {"sequence", is_sequence, OF_TYPE},
    {"number", is_number, OF_TYPE},
    {"integer", is_integer, OF_TYPE},
    {"float", is_float, OF_TYPE},
    {"boolean", is_boolean, OF_TYPE},
    {"true", is_true, OF_TYPE},
    {"false", is_false, OF_TYPE},
    {"callable", is_callable, OF_TYPE},
    {"odd", is_odd},
    {"even", is_even},
    {"divisibleby", is_divisible},
    {"lower", is_lower},
    {"upper", is_upper},
    {"sameas", is_same},
    {"filter", is_filter},
    {"test", is_test},
    {"in", is_in, AS_OPERATOR},
    {"==", is_equal, AS_OPERATOR},
    {"eq", is_equal, AS_OPERATOR},
    {"equalto", is_equal, AS_OPERATOR},
    {"!=", is_unequal, AS_OPERATOR},
    {"ne", is_unequal, AS_OPERATOR},
    {"<", is_less, AS_OPERATOR},
    {"lt", is_less, AS_OPERATOR},
    {"lessthan", is_less, AS_OPERATOR},
    {"<=", is_at_most, AS_OPERATOR},
    {"le", is_at_most, AS_OPERATOR},
    {">", is_greater, AS_OPERATOR},
    {"gt", is_greater, AS_OPERATOR},
    {"greaterthan", is_greater, AS_OPERATOR},
    {">=", is_at_least, AS_OPERATOR},
    {"ge", is_at_least, AS_OPERATOR},
    {0},
};

const JinjaNative *jinja_find_test(Str name) {
    return jinja_find_native(tests, name);
}
