/* value_filters.c - the filters for numbers, and for values of any type. */
#include <math.h>

#include "jinja/builtins.h"

/* Rounding to more places than this, either way, changes no double or leaves zero. */
enum { MOST_PLACES = 400 };

JINJA_BUILTIN(with_default) {
    JinjaValue arg[3];
    jinja_bind(jinja, args, "default(value, default_value?, boolean?)", arg);
    if (arg[0].kind != JINJA_UNDEFINED &&
        (jinja_plain_truth(jinja, arg[0]) || !jinja_truth(jinja, arg[2])))
        return arg[0];
    return jinja_given(arg[1]) ? arg[1] : jinja_string((Str){0});
}

JINJA_BUILTIN(attribute_only) {
    JinjaValue arg[2], result;
    jinja_bind(jinja, args, "attr(obj, name)", arg);
    Str name = jinja_need_string(jinja, arg[1]);
    if (arg[0].kind == JINJA_UNDEFINED)
        return jinja_attribute(jinja, arg[0], name);
    return jinja_find_attribute(jinja, arg[0], name, &result) ? result : jinja_undefined(name);
}

/* Python's float(). False for what it would refuse. */
static bool as_float(Jinja *jinja, JinjaValue value, double *real) {
    if (value.kind == JINJA_STRING)
        return jinja_parse_float(value.string, real);
    if (!jinja_is_any_number(value) && value.kind != JINJA_UNDEFINED)
        return false;
    *real = jinja_need_float(jinja, value);
    return true;
}

JINJA_BUILTIN(to_int) {
    JinjaValue arg[3];
    jinja_bind(jinja, args, "int(value, default?, base?)", arg);
    int64_t integer, base = jinja_int_or(jinja, arg[2], 10);
    double real;
    if (jinja_is_integer(arg[0]))
        return jinja_int(jinja_need_int(jinja, arg[0]));
    bool is_numeral = arg[0].kind == JINJA_STRING && base >= 0 && base <= 36;
    if (is_numeral && jinja_parse_int(arg[0].string, (int)base, &integer))
        return jinja_int(integer);
    JinjaValue big = arg[0];
    if (jinja_is_big_int(big) ||
        (is_numeral && jinja_parse_big_int(jinja, arg[0].string, (int)base, &big)))
        return big;
    if (as_float(jinja, arg[0], &real) && isfinite(real))
        return jinja_float_to_int(jinja, real);
    return jinja_given(arg[1]) ? arg[1] : jinja_int(0);
}

JINJA_BUILTIN(to_float) {
    JinjaValue arg[2];
    jinja_bind(jinja, args, "float(value, default?)", arg);
    double real;
    if (as_float(jinja, arg[0], &real))
        return jinja_float(real);
    return jinja_given(arg[1]) ? arg[1] : jinja_float(0);
}

JINJA_BUILTIN(absolute) {
    JinjaValue value;
    jinja_bind(jinja, args, "abs(x)", &value);
    if (value.kind == JINJA_FLOAT)
        return jinja_float(fabs(value.real));
    if (!jinja_is_any_number(value))
        return jinja_fail_type(jinja, "a number", value);
    bool is_negative = jinja_order(jinja, value, jinja_int(0)) == JINJA_LESS;
    return jinja_operate(jinja, value, "*", jinja_int(is_negative ? -1 : 1));
}

/* Python's round(): to the nearest, and a tie to the even one. */
static JinjaValue round_to_nearest(Jinja *jinja, JinjaValue value, int places) {
    double real = jinja_need_float(jinja, value);
    if (places >= 0 && value.kind != JINJA_FLOAT)
        return jinja_operate(jinja, value, "+", jinja_int(0));
    if (places >= 0) /* printing rounds the exact value, which scaling would not */
        return jinja_float(
            strtod(str_to_c(jinja->arena, str_format(jinja->arena, "%.*f", places, real)), NULL));
    double unit = pow(10, -places);
    double rounded = isinf(unit) ? copysign(0, real) : nearbyint(real / unit) * unit;
    return value.kind != JINJA_FLOAT ? jinja_float_to_int(jinja, rounded) : jinja_float(rounded);
}

JINJA_BUILTIN(round_number) {
    JinjaValue arg[3];
    jinja_bind(jinja, args, "round(value, precision?, method?)", arg);
    if (arg[1].kind == JINJA_NONE)
        return jinja_float_to_int(jinja, nearbyint(jinja_need_float(jinja, arg[0])));
    int places = (int)fmax(-MOST_PLACES, fmin((double)jinja_int_or(jinja, arg[1], 0), MOST_PLACES));
    Str method = jinja_string_or(jinja, arg[2], STR("common"));
    if (str_is(method, "common"))
        return round_to_nearest(jinja, arg[0], places);
    if (!str_is(method, "ceil") && !str_is(method, "floor"))
        return jinja_fail(jinja, "round's method is 'common', 'ceil' or 'floor'");
    double scale = pow(10, places), scaled = jinja_need_float(jinja, arg[0]) * scale;
    double whole = (str_is(method, "ceil") ? ceil(scaled) : floor(scaled)) + 0.0; /* never -0 */
    return jinja_operate(jinja, jinja_float(whole), "/", jinja_float(scale));
}

JINJA_BUILTIN(format_file_size) {
    JinjaValue arg[2];
    jinja_bind(jinja, args, "filesizeformat(value, binary?)", arg);
    double size;
    if (!as_float(jinja, arg[0], &size))
        return jinja_fail_type(jinja, "a number", arg[0]);
    bool is_binary = jinja_flag_or(jinja, arg[1], false);
    double base = is_binary ? 1024 : 1000;
    if (size < base)
        return jinja_string(
            str_format(jinja->arena, "%.0f Byte%s", trunc(size) + 0.0, size == 1 ? "" : "s"));
    const char *prefix = is_binary ? "KMGTPEZY" : "kMGTPEZY";
    for (size /= base; size >= base && prefix[1]; prefix++)
        size /= base;
    return jinja_string(
        str_format(jinja->arena, "%.1f %c%sB", size, *prefix, is_binary ? "i" : ""));
}

const JinjaNative jinja_value_filters[] = {
    {"default", with_default, JINJA_MOVES_ITEMS | JINJA_STORES_ARGUMENTS},
    {"d", with_default, JINJA_MOVES_ITEMS | JINJA_STORES_ARGUMENTS},
    {"attr", attribute_only, JINJA_MOVES_ITEMS},
    {"int", to_int},
    {"float", to_float},
    {"abs", absolute},
    {"round", round_number},
    {"filesizeformat", format_file_size},
    {0},
};
