/* number.c - read and write numbers as Python does. */
#include <math.h>
#include <stdio.h>

#include "jinja/builtins.h"

enum { LONGEST_FLOAT = 400, MOST_DIGITS = 17 };

static bool take_minus(Str *text) {
    bool is_negative = str_starts_with(*text, STR("-"));
    if (is_negative || str_starts_with(*text, STR("+")))
        *text = str_slice(*text, 1, text->len);
    return is_negative;
}

/* The base that a prefix such as 0x names, or 0. */
static int prefix_base(Str text) {
    static const int bases[] = {2, 8, 16};
    size_t at = text.len > 2 && text.ptr[0] == '0'
                    ? str_find_char(STR("box"), ascii_lower(text.ptr[1]))
                    : STR_NOT_FOUND;
    return at == STR_NOT_FOUND ? 0 : bases[at];
}

bool jinja_read_digits(Str text, int base, JinjaDigits *digits) {
    text = jinja_text_strip(text, NULL, JINJA_BOTH_SIDES);
    bool is_negative = take_minus(&text);
    int named = prefix_base(text);
    if (named && (base == 0 || base == named)) {
        base = named;
        text = str_slice(text, 2 + (text.ptr[2] == '_'), text.len);
    }
    *digits = (JinjaDigits){text, base ? base : 10, is_negative};
    int allowed = base == 0 && str_starts_with(text, STR("0")) ? 1 : digits->base;
    for (size_t i = 0; i < text.len; i++) {
        i += text.ptr[i] == '_' && i > 0 && i + 1 < text.len;
        if (jinja_digit_value(text.ptr[i]) >= allowed)
            return false;
    }
    return text.len > 0 && digits->base >= 2 && digits->base <= 36;
}

bool jinja_parse_int(Str text, int base, int64_t *result) {
    JinjaDigits digits;
    if (!jinja_read_digits(text, base, &digits))
        return false;
    int64_t total = 0;
    for (size_t i = 0; i < digits.text.len; i++) {
        int digit = jinja_digit_value(digits.text.ptr[i]);
        if (digits.text.ptr[i] != '_' &&
            (__builtin_mul_overflow(total, digits.base, &total) ||
             __builtin_add_overflow(total, digits.is_negative ? -digit : digit, &total)))
            return false;
    }
    *result = total;
    return true;
}

bool jinja_parse_float(Str text, double *result) {
    text = jinja_text_strip(text, NULL, JINJA_BOTH_SIDES);
    char plain[LONGEST_FLOAT];
    size_t length = 0;
    if (text.len == 0 || text.len >= sizeof plain)
        return false;
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (ascii_lower(c) == 'x' || c == '(') /* strtod reads more forms than Python */
            return false;
        bool separates = c == '_' && i > 0 && i + 1 < text.len && ascii_is_digit(text.ptr[i - 1]) &&
                         ascii_is_digit(text.ptr[i + 1]);
        if (!separates)
            plain[length++] = c;
    }
    plain[length] = 0;
    char *end;
    *result = strtod(plain, &end);
    return end == plain + length;
}

Str jinja_float_repr(Arena *out, double real) {
    if (isnan(real))
        return STR("nan");
    if (isinf(real))
        return real > 0 ? STR("inf") : STR("-inf");
    char shortest[32];
    int decimals = -1;
    do
        snprintf(shortest, sizeof shortest, "%.*e", ++decimals, real);
    while (decimals + 1 < MOST_DIGITS && strtod(shortest, NULL) != real);
    int exponent = (int)strtol(strchr(shortest, 'e') + 1, NULL, 10);
    if (exponent < -4 || exponent >= 16)
        return str_copy(out, str_from(shortest));
    return str_format(out, "%.*f", decimals > exponent ? decimals - exponent : 1, real);
}

JinjaValue jinja_float_to_int(Jinja *jinja, double real) {
    if (fabs(real) < 0x1p63)
        return jinja_int((int64_t)real);
    JinjaValue big;
    if (!jinja_parse_big_int(jinja, str_format(jinja->arena, "%.0f", real), 10, &big))
        return jinja_fail(jinja, "cannot make an integer of infinity or NaN");
    return big;
}
