/* Such numbers are rare and short, so they are kept in decimal and worked as on paper. */
#include "jinja/big_int.h"

#include <math.h>

#include "jinja/builtins.h"

typedef struct {
    Str digits; /* with no leading zero, so zero has none */
    bool is_negative;
} Big;

static const JinjaClass big_int_class;

bool jinja_is_big_int(JinjaValue value) {
    return jinja_self(value, &big_int_class) != NULL;
}

static Big big_of(Jinja *jinja, JinjaValue value) {
    Str text = jinja_is_big_int(value) ? *(const Str *)value.object.self
                                       : jinja_repr(jinja, jinja_int(jinja_need_int(jinja, value)));
    return (Big){jinja_text_strip(text, &STR("-0"), JINJA_LEFT), text.ptr[0] == '-'};
}

static bool fits(Jinja *jinja, Big big) {
    if (big.digits.len > JINJA_DIGIT_LIMIT)
        jinja_fail(jinja, "a number passes the integer size limit of %d digits", JINJA_DIGIT_LIMIT);
    return !jinja_stopped(jinja);
}

static JinjaValue value_of(Jinja *jinja, Big big) {
    int64_t small = 0;
    Str text = str_concat(jinja->arena, big.is_negative ? STR("-") : STR(""), big.digits);
    if (!fits(jinja, big) || big.digits.len == 0 || jinja_parse_int(text, 10, &small))
        return jinja_int(small);
    return jinja_object(&big_int_class, arena_copy(jinja->arena, &text, sizeof text));
}

/* Counting from the units. */
static int digit_at(Big big, size_t place) {
    return place < big.digits.len ? big.digits.ptr[big.digits.len - 1 - place] - '0' : 0;
}

static int compare_sizes(Big a, Big b) {
    if (a.digits.len != b.digits.len)
        return a.digits.len < b.digits.len ? -1 : 1;
    return str_compare(a.digits, b.digits);
}

static Big with_sign(Big big, bool is_negative) {
    return (Big){jinja_text_strip(big.digits, &STR("0"), JINJA_LEFT), is_negative};
}

static Big add(Jinja *jinja, Big a, Big b) {
    if (compare_sizes(a, b) < 0)
        return add(jinja, b, a);
    size_t length = a.digits.len + 1;
    char *digits = arena_alloc_raw(jinja->arena, length);
    int64_t carry = 0, sign = a.is_negative == b.is_negative ? 1 : -1;
    for (size_t place = 0; place < length; place++) {
        carry += digit_at(a, place) + sign * digit_at(b, place);
        digits[length - 1 - place] = (char)('0' + jinja_floor_modulo(carry, 10));
        carry = jinja_floor_divide(carry, 10);
    }
    jinja->steps += length / 4;
    return with_sign((Big){{digits, length}}, a.is_negative);
}

static Big negated(Big big) {
    return (Big){big.digits, !big.is_negative};
}

static Big multiply(Jinja *jinja, Big a, Big b) {
    size_t length = a.digits.len + b.digits.len;
    if (!fits(jinja, a) || !fits(jinja, b) || !jinja_spend(jinja, length * b.digits.len / 16))
        return (Big){0};
    char *digits = arena_alloc_raw(jinja->arena, length);
    int carry = 0;
    for (size_t place = 0; place < length; place++) {
        for (size_t i = 0; i <= place && i < b.digits.len; i++)
            carry += digit_at(a, place - i) * digit_at(b, i);
        digits[length - 1 - place] = (char)('0' + carry % 10);
        carry /= 10;
    }
    return with_sign((Big){{digits, length}}, a.is_negative != b.is_negative);
}

/* Rounds down, as Python does. */
static Big divide(Jinja *jinja, Big dividend, Big divisor, Big *remainder) {
    Buf digits = {jinja->arena};
    Big rest = {0};
    for (size_t i = 0; i < dividend.digits.len && jinja_spend(jinja, 1); i++) {
        rest.digits = str_concat(jinja->arena, rest.digits, str_slice(dividend.digits, i, i + 1));
        char digit = '0';
        for (rest = with_sign(rest, false); compare_sizes(rest, divisor) >= 0; digit++)
            rest = add(jinja, rest, with_sign(divisor, true));
        buf_add_char(&digits, digit);
    }
    Big quotient = with_sign((Big){buf_str(&digits)}, dividend.is_negative != divisor.is_negative);
    *remainder = with_sign(rest, dividend.is_negative);
    if (!quotient.is_negative || rest.digits.len == 0)
        return quotient;
    *remainder = add(jinja, *remainder, divisor);
    return add(jinja, quotient, (Big){STR("1"), true});
}

static Big power(Jinja *jinja, Big base, int64_t exponent) {
    Big result = {STR("1")};
    for (; exponent > 0; exponent /= 2) {
        if (exponent % 2)
            result = multiply(jinja, result, base);
        if (exponent > 1)
            base = multiply(jinja, base, base);
    }
    return result;
}

JinjaValue jinja_big_int_operate(Jinja *jinja, JinjaValue left, const char *op, JinjaValue right) {
    Big a = big_of(jinja, left), b = big_of(jinja, right), remainder;
    if (op[0] == '+' || op[0] == '-')
        return value_of(jinja, add(jinja, a, op[0] == '+' ? b : negated(b)));
    if (op[0] == '*')
        return value_of(jinja, op[1] ? power(jinja, a, jinja_need_int(jinja, right))
                                     : multiply(jinja, a, b));
    if (b.digits.len == 0)
        return jinja_fail(jinja, "division by zero");
    Big quotient = divide(jinja, a, b, &remainder);
    return value_of(jinja, op[0] == '%' ? remainder : quotient);
}

bool jinja_parse_big_int(Jinja *jinja, Str text, int base, JinjaValue *result) {
    JinjaDigits digits;
    if (!jinja_read_digits(text, base, &digits))
        return false;
    Big total = {0}, radix = big_of(jinja, jinja_int(digits.base));
    for (size_t i = 0; i < digits.text.len && !jinja_stopped(jinja); i++)
        if (digits.text.ptr[i] != '_')
            total = add(jinja, multiply(jinja, total, radix),
                        big_of(jinja, jinja_int(jinja_digit_value(digits.text.ptr[i]))));
    *result = value_of(jinja, with_sign(total, digits.is_negative));
    return true;
}

double jinja_big_int_to_float(Jinja *jinja, JinjaValue value) {
    double real = strtod(str_to_c(jinja->arena, *(const Str *)value.object.self), NULL);
    if (isinf(real))
        jinja_fail(jinja, "an integer is too large to be a float");
    return real;
}

static Str big_int_repr(Jinja *jinja, void *self) {
    (void)jinja;
    return *(const Str *)self;
}

static bool is_any_integer(JinjaValue value) {
    return jinja_is_integer(value) || jinja_is_big_int(value);
}

static bool big_int_compare(Jinja *jinja, void *self, JinjaValue other, int *order) {
    Big a = big_of(jinja, jinja_object(&big_int_class, self));
    if (other.kind == JINJA_FLOAT && !isfinite(other.real)) {
        *order = other.real > 0 ? -1 : 1;
        return !isnan(other.real);
    }
    if (other.kind == JINJA_FLOAT) /* one with a fraction is too small for that to matter */
        other = jinja_float_to_int(jinja, other.real);
    if (!is_any_integer(other))
        return false;
    Big difference = add(jinja, a, negated(big_of(jinja, other)));
    *order = (difference.digits.len > 0) * (difference.is_negative ? -1 : 1);
    return true;
}

static bool big_int_equals(Jinja *jinja, void *self, JinjaValue other) {
    int order;
    return big_int_compare(jinja, self, other, &order) && order == 0;
}

static bool big_int_arithmetic(Jinja *jinja, const char *op, JinjaValue left, JinjaValue right,
                               JinjaValue *result) {
    if (!jinja_is_any_number(left) || !jinja_is_any_number(right))
        return false;
    bool is_fraction = strcmp(op, "**") == 0 && jinja_need_float(jinja, right) < 0;
    if (is_any_integer(left) && is_any_integer(right) && strcmp(op, "/") != 0 && !is_fraction)
        *result = jinja_big_int_operate(jinja, left, op, right);
    else
        *result = jinja_operate(jinja, jinja_float(jinja_need_float(jinja, left)), op,
                                jinja_float(jinja_need_float(jinja, right)));
    return true;
}

static const JinjaClass big_int_class = {
    .name = "int",
    .repr = big_int_repr,
    .equals = big_int_equals,
    .compare = big_int_compare,
    .arithmetic = big_int_arithmetic,
};
