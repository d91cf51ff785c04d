#include "base/yaml_scalar.h"

#include <math.h>

#include "base/buf.h"

#define DIGITS "0123456789"

static const struct {
    const char *spellings[3];
    DataKind kind;
    bool truth;
} words[] = {
    {{"null", "Null", "NULL"}, DATA_NULL, false},    {{"", "~", "~"}, DATA_NULL, false},
    {{"true", "True", "TRUE"}, DATA_BOOL, true},     {{"yes", "Yes", "YES"}, DATA_BOOL, true},
    {{"false", "False", "FALSE"}, DATA_BOOL, false}, {{"no", "No", "NO"}, DATA_BOOL, false},
    {{"on", "On", "ON"}, DATA_BOOL, true},           {{"off", "Off", "OFF"}, DATA_BOOL, false},
};

static bool resolve_word(Data *scalar) {
    if (scalar->text.len > strlen("false"))
        return false;
    for (size_t i = 0; i < COUNTOF(words); i++) {
        for (size_t j = 0; j < COUNTOF(words[i].spellings); j++) {
            if (str_is(scalar->text, words[i].spellings[j])) {
                scalar->kind = words[i].kind;
                scalar->boolean = words[i].truth;
                return true;
            }
        }
    }
    return false;
}

/* Takes from the start of `rest` up to `most` characters that are in `set`, and counts them. */
static size_t take_up_to(Str *rest, const char *set, size_t most) {
    size_t count = 0;
    while (count < most && count < rest->len && rest->ptr[count] && strchr(set, rest->ptr[count]))
        count++;
    *rest = str_slice(*rest, count, rest->len);
    return count;
}

static bool take_one(Str *rest, const char *set) {
    return take_up_to(rest, set, 1) > 0;
}

static bool take_all(Str *rest, const char *set) {
    return take_up_to(rest, set, SIZE_MAX) > 0;
}

static bool consists_of(Str text, const char *set) {
    return take_all(&text, set) && text.len == 0;
}

/* The `:30:15` of a number in base 60. */
static bool take_sixtieths(Str *rest) {
    bool any = false;
    for (Str next = *rest; take_one(&next, ":"); *rest = next) {
        bool may_have_two = next.len > 0 && next.ptr[0] <= '5';
        if (!take_up_to(&next, DIGITS, may_have_two ? 2 : 1))
            break;
        any = true;
    }
    return any;
}

/* False on overflow. Underscores are skipped, and a colon starts the next sixtieth. */
static bool read_magnitude(Str digits, int radix, int64_t *total) {
    *total = 0;
    while (digits.len > 0) {
        Str part = str_take_until(&digits, ':');
        int64_t value = 0;
        for (size_t i = 0; i < part.len; i++) {
            char c = ascii_lower(part.ptr[i]);
            int digit = ascii_is_digit(c) ? c - '0' : c - 'a' + 10;
            if (c != '_' && (__builtin_mul_overflow(value, radix, &value) ||
                             __builtin_add_overflow(value, digit, &value)))
                return false;
        }
        if (__builtin_mul_overflow(*total, 60, total) ||
            __builtin_add_overflow(*total, value, total))
            return false;
    }
    return true;
}

/* The radix of an unsigned whole number, whose prefix is removed; 0 if it is not one. */
static int take_radix(Str *digits) {
    Str after_prefix = str_slice(*digits, 2, digits->len);
    if (str_starts_with(*digits, STR("0b")) && consists_of(after_prefix, "01_")) {
        *digits = after_prefix;
        return 2;
    }
    if (str_starts_with(*digits, STR("0x")) && consists_of(after_prefix, DIGITS "abcdefABCDEF_")) {
        *digits = after_prefix;
        return 16;
    }
    if (str_starts_with(*digits, STR("0")))
        return consists_of(*digits, "01234567_") ? 8 : 0;

    Str rest = *digits;
    if (!take_one(&rest, DIGITS))
        return 0;
    take_all(&rest, DIGITS "_");
    take_sixtieths(&rest);
    return rest.len == 0 ? 10 : 0;
}

static bool resolve_int(Data *scalar) {
    Str digits = scalar->text;
    take_one(&digits, "+-");
    int radix = take_radix(&digits);
    int64_t magnitude;
    if (radix == 0 || !read_magnitude(digits, radix, &magnitude))
        return false;
    scalar->kind = DATA_INT;
    scalar->integer = scalar->text.ptr[0] == '-' ? -magnitude : magnitude;
    return true;
}

/* A point is required, and so is the sign of an exponent. */
static bool is_finite_float(Str rest, bool has_sign) {
    bool has_whole_part = take_one(&rest, DIGITS);
    if (has_whole_part)
        take_all(&rest, DIGITS "_");
    bool has_sixtieths = has_whole_part && take_sixtieths(&rest);
    if (!take_one(&rest, ".") || (!has_whole_part && (has_sign || !take_one(&rest, DIGITS))))
        return false;
    take_all(&rest, DIGITS "_");
    if (!has_sixtieths && take_one(&rest, "eE"))
        return take_one(&rest, "+-") && consists_of(rest, DIGITS);
    return rest.len == 0;
}

static double read_float(Arena *scratch, Str digits) {
    double total = 0;
    while (digits.len > 0) {
        Str part = str_take_until(&digits, ':');
        Buf plain = {scratch};
        while (part.len > 0)
            buf_add(&plain, str_take_until(&part, '_'));
        total = total * 60 + strtod(str_to_c(scratch, buf_str(&plain)), NULL);
    }
    return total;
}

static bool resolve_float(Arena *scratch, Data *scalar) {
    Str digits = scalar->text;
    bool has_sign = take_one(&digits, "+-");
    double magnitude;
    if (str_is(digits, ".inf") || str_is(digits, ".Inf") || str_is(digits, ".INF"))
        magnitude = INFINITY;
    else if (!has_sign &&
             (str_is(digits, ".nan") || str_is(digits, ".NaN") || str_is(digits, ".NAN")))
        magnitude = NAN;
    else if (is_finite_float(digits, has_sign))
        magnitude = read_float(scratch, digits);
    else
        return false;
    scalar->kind = DATA_FLOAT;
    scalar->real = scalar->text.ptr[0] == '-' ? -magnitude : magnitude;
    return true;
}

static bool take_colon_and_two_digits(Str *rest) {
    return take_one(rest, ":") && take_up_to(rest, DIGITS, 2) == 2;
}

static bool is_timestamp(Str text) {
    Str rest = text;
    if (take_up_to(&rest, DIGITS, 4) != 4 || !take_one(&rest, "-") ||
        !take_up_to(&rest, DIGITS, 2) || !take_one(&rest, "-") || !take_up_to(&rest, DIGITS, 2))
        return false;
    if (rest.len == 0)
        return text.len == strlen("2000-01-01");

    if (!(take_one(&rest, "Tt") || take_all(&rest, " \t")) || !take_up_to(&rest, DIGITS, 2))
        return false;
    for (int part = 0; part < 2; part++)
        if (!take_colon_and_two_digits(&rest))
            return false;
    if (take_one(&rest, "."))
        take_all(&rest, DIGITS);
    take_all(&rest, " \t");
    if (!take_one(&rest, "+-"))
        return rest.len == 0 || str_is(rest, "Z");
    return take_up_to(&rest, DIGITS, 2) &&
           (rest.len == 0 || (take_colon_and_two_digits(&rest) && rest.len == 0));
}

void yaml_scalar_resolve(Arena *scratch, Data *scalar) {
    scalar->kind = DATA_STRING;
    if (resolve_word(scalar) || ascii_is_letter(scalar->text.ptr[0]))
        return;
    if (!resolve_int(scalar) && !resolve_float(scratch, scalar))
        scalar->is_timestamp = is_timestamp(scalar->text);
}
