/* operators.c - arithmetic, comparison and membership. */
#include <math.h>

#include "jinja/builtins.h"

static bool both_integers(const JinjaArgs *args) {
    return jinja_is_integer(args->items[0]) && jinja_is_integer(args->items[1]);
}

static bool both_numbers(const JinjaArgs *args) {
    return jinja_is_number(args->items[0]) && jinja_is_number(args->items[1]);
}

static int64_t int_at(Jinja *jinja, const JinjaArgs *args, size_t index) {
    return jinja_need_int(jinja, args->items[index]);
}

static double float_at(Jinja *jinja, const JinjaArgs *args, size_t index) {
    return jinja_need_float(jinja, args->items[index]);
}

/* For operands that the operator has no rule for, though their class may. */
static JinjaValue ask_classes(Jinja *jinja, const char *op, const JinjaArgs *args) {
    JinjaValue left = args->items[0], right = args->items[1], result;
    for (size_t i = 0; i < 2; i++) {
        JinjaValue operand = args->items[i];
        if (operand.kind == JINJA_UNDEFINED)
            return jinja_fail_undefined(jinja, operand);
        if (operand.kind == JINJA_OBJECT && operand.object.type->arithmetic &&
            operand.object.type->arithmetic(jinja, op, left, right, &result))
            return result;
    }
    return jinja_fail(jinja, "'%s' does not work on %s and %s", op, jinja_type_name(left),
                      jinja_type_name(right));
}

static JinjaValue overflowed(Jinja *jinja, const char *op, const JinjaArgs *args) {
    return jinja_big_int_operate(jinja, args->items[0], op, args->items[1]);
}

static bool is_plain_sequence(JinjaValue value) {
    return value.kind == JINJA_TUPLE || (value.kind == JINJA_LIST && !value.list->python_type);
}

JINJA_BUILTIN(add) {
    JinjaValue left = args->items[0], right = args->items[1];
    int64_t sum;
    if (both_integers(args))
        return __builtin_add_overflow(int_at(jinja, args, 0), int_at(jinja, args, 1), &sum)
                   ? overflowed(jinja, "+", args)
                   : jinja_int(sum);
    if (both_numbers(args))
        return jinja_float(float_at(jinja, args, 0) + float_at(jinja, args, 1));
    if (left.kind == JINJA_STRING && right.kind == JINJA_STRING)
        return jinja_string(str_concat(jinja->arena, left.string, right.string));
    if (left.kind != right.kind || !is_plain_sequence(left) || !is_plain_sequence(right))
        return ask_classes(jinja, "+", args);
    JinjaValue joined = jinja_list(jinja);
    vec_reserve(jinja->arena, joined.list, left.list->len + right.list->len);
    jinja_extend(jinja, joined.list, left.list);
    jinja_extend(jinja, joined.list, right.list);
    joined.kind = left.kind;
    return joined;
}

JINJA_BUILTIN(subtract) {
    JinjaValue left = args->items[0], right = args->items[1];
    int64_t difference;
    if (both_integers(args))
        return __builtin_sub_overflow(int_at(jinja, args, 0), int_at(jinja, args, 1), &difference)
                   ? overflowed(jinja, "-", args)
                   : jinja_int(difference);
    if (both_numbers(args))
        return jinja_float(float_at(jinja, args, 0) - float_at(jinja, args, 1));
    if ((left.kind == JINJA_SET && right.kind == JINJA_SET) ||
        jinja_is_list_as(left, "dict_keys") || jinja_is_list_as(right, "dict_keys"))
        return jinja_set_filter(jinja, left, right, false);
    return ask_classes(jinja, "-", args);
}

static JinjaValue repeat(Jinja *jinja, JinjaValue sequence, size_t count) {
    if (sequence.kind == JINJA_STRING) {
        Buf text = {jinja->arena};
        jinja_add_repeated(jinja, &text, sequence.string, count);
        return jinja_string(buf_str(&text));
    }
    JinjaValue repeated = jinja_list(jinja);
    for (size_t i = 0; i < count && sequence.list->len > 0 && !jinja_stopped(jinja); i++)
        jinja_extend(jinja, repeated.list, sequence.list);
    repeated.kind = sequence.kind;
    return repeated;
}

JINJA_BUILTIN(multiply) {
    int64_t product;
    if (both_integers(args))
        return __builtin_mul_overflow(int_at(jinja, args, 0), int_at(jinja, args, 1), &product)
                   ? overflowed(jinja, "*", args)
                   : jinja_int(product);
    if (both_numbers(args))
        return jinja_float(float_at(jinja, args, 0) * float_at(jinja, args, 1));
    for (size_t i = 0; i < 2; i++) {
        JinjaValue sequence = args->items[i], count = args->items[1 - i];
        if (jinja_is_integer(count) &&
            (sequence.kind == JINJA_STRING || is_plain_sequence(sequence)))
            return repeat(jinja, sequence, jinja_size_or(jinja, count, 0));
    }
    return ask_classes(jinja, "*", args);
}

static bool can_divide(Jinja *jinja, const JinjaArgs *args) {
    if (float_at(jinja, args, 1) == 0)
        jinja_fail(jinja, "division by zero");
    return !jinja_stopped(jinja);
}

JINJA_BUILTIN(divide) {
    if (!both_numbers(args))
        return ask_classes(jinja, "/", args);
    if (!can_divide(jinja, args))
        return (JinjaValue){0};
    return jinja_float(float_at(jinja, args, 0) / float_at(jinja, args, 1));
}

/* Python's remainder has the sign of the divisor. */
static double float_remainder(double dividend, double divisor) {
    double rest = fmod(dividend, divisor);
    if (rest == 0)
        return copysign(0, divisor);
    return (rest < 0) != (divisor < 0) ? rest + divisor : rest;
}

JINJA_BUILTIN(floor_divide) {
    if (!both_numbers(args))
        return ask_classes(jinja, "//", args);
    if (!can_divide(jinja, args))
        return (JinjaValue){0};
    if (both_integers(args)) {
        int64_t dividend = int_at(jinja, args, 0), divisor = int_at(jinja, args, 1);
        if (dividend == INT64_MIN && divisor == -1)
            return overflowed(jinja, "//", args);
        return jinja_int(jinja_floor_divide(dividend, divisor));
    }
    double dividend = float_at(jinja, args, 0), divisor = float_at(jinja, args, 1);
    double rest = fmod(dividend, divisor);
    double quotient =
        round((dividend - rest) / divisor) - (rest != 0 && (rest < 0) != (divisor < 0));
    return jinja_float(quotient == 0 ? copysign(0, dividend / divisor) : quotient);
}

JINJA_BUILTIN(modulo) {
    if (args->items[0].kind == JINJA_STRING)
        return jinja_percent_format(jinja, args->items[0].string, args->items[1]);
    if (!both_numbers(args))
        return ask_classes(jinja, "%", args);
    if (!can_divide(jinja, args))
        return (JinjaValue){0};
    if (!both_integers(args))
        return jinja_float(float_remainder(float_at(jinja, args, 0), float_at(jinja, args, 1)));
    return jinja_int(jinja_floor_modulo(int_at(jinja, args, 0), int_at(jinja, args, 1)));
}

JINJA_BUILTIN(power) {
    if (!both_numbers(args))
        return ask_classes(jinja, "**", args);
    if (!both_integers(args) || int_at(jinja, args, 1) < 0) {
        double base = float_at(jinja, args, 0), exponent = float_at(jinja, args, 1);
        double result = pow(base, exponent);
        if (!isfinite(result) && isfinite(base) && isfinite(exponent))
            return jinja_fail(jinja, "a power is too large, or is not a real number");
        return jinja_float(result);
    }
    int64_t base = int_at(jinja, args, 0), result = 1;
    for (int64_t exponent = int_at(jinja, args, 1); exponent > 0; exponent /= 2)
        if ((exponent % 2 && __builtin_mul_overflow(result, base, &result)) ||
            (exponent > 1 && __builtin_mul_overflow(base, base, &base)))
            return overflowed(jinja, "**", args);
    return jinja_int(result);
}

JINJA_BUILTIN(equal) {
    return jinja_bool(jinja_equal(jinja, args->items[0], args->items[1]));
}

static JinjaValue is_ordered(Jinja *jinja, const JinjaArgs *args, unsigned orders) {
    return jinja_bool(jinja_order(jinja, args->items[0], args->items[1]) & orders);
}

JINJA_BUILTIN(less) {
    return is_ordered(jinja, args, JINJA_LESS);
}

JINJA_BUILTIN(at_most) {
    return is_ordered(jinja, args, JINJA_LESS | JINJA_SAME);
}

JINJA_BUILTIN(greater) {
    return is_ordered(jinja, args, JINJA_GREATER);
}

JINJA_BUILTIN(at_least) {
    return is_ordered(jinja, args, JINJA_GREATER | JINJA_SAME);
}

JINJA_BUILTIN(is_in) {
    return jinja_bool(jinja_contains(jinja, args->items[1], args->items[0]));
}

JINJA_BUILTIN(negate) {
    JinjaValue value = args->items[0];
    if (value.kind == JINJA_FLOAT)
        return jinja_float(-value.real);
    if (!jinja_is_integer(value) && value.kind != JINJA_OBJECT)
        return jinja_fail_type(jinja, "a number", value);
    return multiply(jinja, NULL, &(JinjaArgs){(JinjaValue[]){value, jinja_int(-1)}, 2});
}

JINJA_BUILTIN(keep_sign) {
    JinjaValue value = args->items[0];
    return value.kind == JINJA_FLOAT || jinja_is_big_int(value)
               ? value
               : jinja_int(jinja_need_int(jinja, value));
}

JinjaValue jinja_operate(Jinja *jinja, JinjaValue left, const char *op, JinjaValue right) {
    return jinja_apply_infix(jinja, jinja_find_native(jinja_operators, str_from(op)), left, right);
}

const JinjaNative jinja_signs[] = {{"-", negate}, {"+", keep_sign}, {0}};

const JinjaNative jinja_operators[] = {
    {"==", equal, JINJA_COMPARES},
    {"+", add, JINJA_MOVES_ITEMS | JINJA_MOVES_ARGUMENT_ITEMS | JINJA_JOINS_TEXT},
    {"-", subtract},
    {"*", multiply, JINJA_MOVES_ITEMS | JINJA_MOVES_ARGUMENT_ITEMS},
    {"/", divide},
    {"//", floor_divide},
    {"%", modulo},
    {"**", power},
    {"<", less},
    {"<=", at_most},
    {">", greater},
    {">=", at_least},
    {"in", is_in, JINJA_COMPARES | JINJA_READS_KEYS},
    {0},
};
