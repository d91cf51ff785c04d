/* format.c - Python's `%` and str.format(). Both come down to one kind of specification. */
#include <math.h>

#include "jinja/builtins.h"

enum { NO_PRECISION = -1, LARGEST_FIELD = 1 << 26, LONGEST_FRACTION = 1100 };

typedef struct {
    Str fill;
    char align, sign, grouping, type; /* 0 if not given */
    bool alternate, zero_pads;
    int width, precision;
} Spec;

typedef struct {
    Jinja *jinja;
    Buf out;
    const JinjaArgs *args;
    size_t next; /* the argument that a field without a name takes */
} Formatter;

static bool is_one_of(char c, const char *options) {
    return c != 0 && strchr(options, c) != NULL;
}

/* Takes the first character if it is one of `options`, and otherwise gives 0. */
static char take_one_of(Str *rest, const char *options) {
    if (rest->len == 0 || !is_one_of(rest->ptr[0], options))
        return 0;
    char c = rest->ptr[0];
    *rest = str_slice(*rest, 1, rest->len);
    return c;
}

static Str take_until_one_of(Str *rest, const char *stops) {
    size_t length = 0;
    while (length < rest->len && !is_one_of(rest->ptr[length], stops))
        length++;
    Str taken = str_slice(*rest, 0, length);
    *rest = str_slice(*rest, length, rest->len);
    return taken;
}

static int clamp_field(int64_t size) {
    if (size < -LARGEST_FIELD)
        return -LARGEST_FIELD;
    return size > LARGEST_FIELD ? LARGEST_FIELD : (int)size;
}

static int take_number(Str *rest) {
    int number = 0;
    for (char digit; (digit = take_one_of(rest, "0123456789"));)
        number = clamp_field((int64_t)number * 10 + (digit - '0'));
    return number;
}

static void put_padded(Formatter *formatter, const Spec *spec, Str prefix, Str body, char align) {
    size_t length = prefix.len + jinja_text_length(body);
    size_t padding = (size_t)spec->width > length ? (size_t)spec->width - length : 0;
    size_t before = align == '^' ? padding / 2 : padding;
    if (align == '<')
        before = 0;
    Jinja *jinja = formatter->jinja;
    jinja_add_repeated(jinja, &formatter->out, spec->fill, align == '=' ? 0 : before);
    jinja_add_text(jinja, &formatter->out, prefix);
    jinja_add_repeated(jinja, &formatter->out, spec->fill, align == '=' ? before : 0);
    jinja_add_text(jinja, &formatter->out, body);
    jinja_add_repeated(jinja, &formatter->out, spec->fill, padding - before);
}

static void put_text(Formatter *formatter, const Spec *spec, Str text) {
    if (spec->precision != NO_PRECISION)
        text = str_slice(text, 0, jinja_text_offset(text, (size_t)spec->precision));
    put_padded(formatter, spec, (Str){0}, text, (char)(spec->align ? spec->align : '<'));
}

/* `digits` has no sign. Zeros that pad it are grouped too. */
static void put_number(Formatter *formatter, const Spec *spec, bool is_negative, Str radix,
                       Str digits) {
    Arena *arena = formatter->jinja->arena;
    Buf prefix = {arena}, body = {arena};
    if (is_negative || is_one_of(spec->sign, "+ "))
        buf_add_char(&prefix, (char)(is_negative ? '-' : spec->sign));
    buf_add(&prefix, radix);
    char align = (char)(spec->zero_pads ? '=' : '>');
    if (spec->align)
        align = spec->align;
    if (spec->grouping && jinja_text_fits(formatter->jinja, (size_t)spec->width)) {
        bool is_decimal = !is_one_of(spec->type, "boxX");
        size_t group = is_decimal ? 3 : 4, whole = 0;
        while (whole < digits.len && (!is_decimal || ascii_is_digit(digits.ptr[whole])))
            whole++;
        size_t padded = whole, others = prefix.len + digits.len - whole;
        while (whole > 0 && align == '=' && str_is(spec->fill, "0") &&
               padded + (padded - 1) / group + others < (size_t)spec->width)
            padded++;
        for (size_t left = padded; left > 0; left--) {
            buf_add_char(&body, (char)(left > whole ? '0' : digits.ptr[whole - left]));
            if (left > 1 && (left - 1) % group == 0)
                buf_add_char(&body, spec->grouping);
        }
        digits = str_slice(digits, whole, digits.len);
    }
    buf_add(&body, digits);
    put_padded(formatter, spec, buf_str(&prefix), buf_str(&body), align);
}

static void put_integer(Formatter *formatter, const Spec *spec, int64_t integer) {
    static const char types[] = "boxX";
    static const struct {
        unsigned base;
        const char *radix;
    } bases[] = {{2, "0b"}, {8, "0o"}, {16, "0x"}, {16, "0X"}};
    size_t row = str_find_char(str_from(types), spec->type);
    unsigned base = row == STR_NOT_FOUND ? 10 : bases[row].base;
    const char *alphabet = spec->type == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
    char room[64];
    size_t start = sizeof room;
    uint64_t magnitude = integer < 0 ? 0 - (uint64_t)integer : (uint64_t)integer;
    do
        room[--start] = alphabet[magnitude % base];
    while ((magnitude /= base) > 0);

    Buf digits = {formatter->jinja->arena};
    int missing = spec->precision - (int)(sizeof room - start);
    jinja_add_repeated(formatter->jinja, &digits, STR("0"), missing > 0 ? (size_t)missing : 0);
    buf_add(&digits, (Str){room + start, sizeof room - start});
    Str radix = spec->alternate && base != 10 ? str_from(bases[row].radix) : (Str){0};
    put_number(formatter, spec, integer < 0, radix, buf_str(&digits));
}

static void put_big_int(Formatter *formatter, const Spec *spec, JinjaValue value) {
    Str text = jinja_str(formatter->jinja, value);
    bool is_negative = take_one_of(&text, "-");
    put_number(formatter, spec, is_negative, (Str){0}, text);
}

/* With a precision and no type: like 'g', but a fixed-point result keeps a digit after the point.
 */
static Str general_digits(Arena *out, double magnitude, int precision) {
    precision = precision ? precision : 1;
    Str digits = str_format(out, "%.*g", precision, magnitude);
    if (str_find_char(digits, '.') != STR_NOT_FOUND || str_find_char(digits, 'e') != STR_NOT_FOUND)
        return digits;
    if (digits.len < (size_t)precision || magnitude == 0)
        return str_concat(out, digits, STR(".0"));
    Str mantissa = jinja_text_strip(str_slice(digits, 1, digits.len), &STR("0"), JINJA_RIGHT);
    return str_format(out, "%c%s%.*se+%02zu", digits.ptr[0], mantissa.len ? "." : "",
                      STR_ARG(mantissa), digits.len - 1);
}

static Str float_digits(Arena *out, const Spec *spec, double magnitude) {
    int precision = spec->precision == NO_PRECISION ? 6 : spec->precision;
    if (!isfinite(magnitude) || (!spec->type && spec->precision == NO_PRECISION))
        return jinja_float_repr(out, magnitude);
    if (!spec->type)
        return general_digits(out, magnitude, precision);
    if (is_one_of(spec->type, "eE"))
        return str_format(out, spec->alternate ? "%#.*e" : "%.*e", precision, magnitude);
    if (is_one_of(spec->type, "gGn"))
        return str_format(out, spec->alternate ? "%#.*g" : "%.*g", precision, magnitude);
    return str_format(out, spec->alternate ? "%#.*f" : "%.*f", precision, magnitude);
}

static void put_float(Formatter *formatter, const Spec *spec, double real) {
    Jinja *jinja = formatter->jinja;
    if (spec->precision > LONGEST_FRACTION)
        jinja_fail(jinja, "a format passes the precision limit of %d", LONGEST_FRACTION);
    if (!jinja_spend(jinja, 32))
        return;
    Str digits = float_digits(jinja->arena, spec, fabs(spec->type == '%' ? real * 100 : real));
    if (spec->type == '%')
        digits = str_concat(jinja->arena, digits, STR("%"));
    if (is_one_of(spec->type, "EFG"))
        digits = str_upper(jinja->arena, digits);
    put_number(formatter, spec, signbit(real) && !isnan(real), (Str){0}, digits);
}

static Str character_of(Jinja *jinja, JinjaValue value) {
    if (value.kind == JINJA_STRING && jinja_text_length(value.string) == 1)
        return value.string;
    int64_t code = jinja_need_int(jinja, value);
    Buf text = {jinja->arena};
    if (code < 0 || code > 0x10FFFF)
        jinja_fail(jinja, "no character has the code %lld", (long long)code);
    else
        text_add_character(&text, (uint32_t)code);
    return buf_str(&text);
}

/* Copies up to the first of `specials`, and takes that. Gives 0 at the end. */
static char copy_until(Formatter *formatter, Str *rest, const char *specials) {
    jinja_add_text(formatter->jinja, &formatter->out, take_until_one_of(rest, specials));
    return (char)(jinja_spend(formatter->jinja, 1) ? take_one_of(rest, specials) : 0);
}

static JinjaValue argument_at(Formatter *formatter, size_t index) {
    if (index < formatter->args->len)
        return formatter->args->items[index];
    return jinja_fail(formatter->jinja, "the format needs more arguments");
}

/* ---- % ---- */

static int take_percent_number(Formatter *formatter, Str *rest) {
    if (!take_one_of(rest, "*"))
        return take_number(rest);
    return clamp_field(jinja_need_int(formatter->jinja, argument_at(formatter, formatter->next++)));
}

static Spec take_percent_spec(Formatter *formatter, Str *rest) {
    Spec spec = {.fill = STR(" "), .align = '>', .precision = NO_PRECISION};
    for (char flag; (flag = take_one_of(rest, "-+ #0"));) {
        if (flag == '-')
            spec.align = '<';
        if (flag == '+' || (flag == ' ' && !spec.sign))
            spec.sign = flag;
        spec.alternate = spec.alternate || flag == '#';
        spec.zero_pads = spec.zero_pads || flag == '0';
    }
    spec.width = take_percent_number(formatter, rest);
    if (spec.width < 0) {
        spec.width = -spec.width;
        spec.align = '<';
    }
    if (take_one_of(rest, ".")) {
        int precision = take_percent_number(formatter, rest);
        spec.precision = precision > 0 ? precision : 0;
    }
    take_one_of(rest, "hlL");
    spec.type = take_one_of(rest, "srcdiuoxXeEfFgG");
    if (spec.zero_pads && spec.align == '>' && !is_one_of(spec.type, "src")) {
        spec.fill = STR("0");
        spec.align = '=';
    }
    return spec;
}

static void put_percent_value(Formatter *formatter, const Spec *spec, JinjaValue value) {
    Jinja *jinja = formatter->jinja;
    if (is_one_of(spec->type, "diu") && value.kind == JINJA_FLOAT)
        value = jinja_float_to_int(jinja, value.real);
    if (!spec->type)
        jinja_fail(jinja, "the format has a %% that starts no valid field; write it as %%%%");
    else if (is_one_of(spec->type, "sr"))
        put_text(formatter, spec, (spec->type == 's' ? jinja_str : jinja_repr)(jinja, value));
    else if (spec->type == 'c')
        put_padded(formatter, spec, (Str){0}, character_of(jinja, value), spec->align);
    else if (is_one_of(spec->type, "diu") && jinja_is_big_int(value))
        put_big_int(formatter, spec, value);
    else if (is_one_of(spec->type, "diuoxX"))
        put_integer(formatter, spec, jinja_need_int(jinja, value));
    else
        put_float(formatter, spec, jinja_need_float(jinja, value));
}

JinjaValue jinja_percent_format(Jinja *jinja, Str format, JinjaValue values) {
    JinjaArgs args = {&values, 1};
    if (values.kind == JINJA_TUPLE)
        args = (JinjaArgs){values.list->items, values.list->len};
    Formatter formatter = {jinja, {jinja->arena}, &args};
    while (copy_until(&formatter, &format, "%")) {
        if (take_one_of(&format, "%")) {
            buf_add_char(&formatter.out, '%');
            continue;
        }
        bool is_named = take_one_of(&format, "(");
        Str name = is_named ? str_take_until(&format, ')') : (Str){0};
        Spec spec = take_percent_spec(&formatter, &format);
        JinjaValue value = {0};
        if (!is_named && spec.type)
            value = argument_at(&formatter, formatter.next++);
        else if (is_named && !jinja_find_item(jinja, values, jinja_string(name), &value))
            jinja_fail(jinja, "the format needs the key '%.*s'", STR_ARG(name));
        put_percent_value(&formatter, &spec, value);
    }
    /* Python lets anything that can be subscripted by key go unused. */
    bool may_go_unused = jinja_is_mapping(values) || values.kind == JINJA_UNDEFINED ||
                         (values.kind == JINJA_LIST && jinja_is_indexable(values));
    if (formatter.next < args.len && !may_go_unused)
        return jinja_fail(jinja, "the format does not use all its arguments");
    return jinja_string(buf_str(&formatter.out));
}

/* ---- str.format ---- */

static bool parse_spec(Str text, Spec *spec) {
    *spec = (Spec){.precision = NO_PRECISION};
    size_t second = jinja_text_offset(text, 1);
    if (second < text.len && is_one_of(text.ptr[second], "<>^=")) {
        spec->fill = str_slice(text, 0, second);
        text = str_slice(text, second, text.len);
    }
    spec->align = take_one_of(&text, "<>^=");
    spec->sign = take_one_of(&text, "+- ");
    spec->alternate = take_one_of(&text, "#");
    spec->zero_pads = spec->fill.len == 0 && take_one_of(&text, "0");
    if (spec->fill.len == 0)
        spec->fill = spec->zero_pads ? STR("0") : STR(" ");
    spec->width = take_number(&text);
    spec->grouping = take_one_of(&text, ",_");
    if (take_one_of(&text, "."))
        spec->precision = take_number(&text);
    spec->type = take_one_of(&text, "sbcdnoxXeEfFgG%");
    return text.len == 0;
}

static bool put_specified(Formatter *formatter, JinjaValue value, Str text) {
    Jinja *jinja = formatter->jinja;
    Spec spec;
    if (!parse_spec(text, &spec) || (spec.grouping == ',' && is_one_of(spec.type, "bcnoxX")))
        return false;
    bool wants_float = is_one_of(spec.type, "eEfFgG%");
    if (value.kind == JINJA_STRING) {
        put_text(formatter, &spec, value.string);
        return (!spec.type || spec.type == 's') && !spec.sign && !spec.grouping &&
               !spec.alternate && spec.align != '=';
    }
    if (value.kind == JINJA_FLOAT || (wants_float && jinja_is_any_number(value))) {
        put_float(formatter, &spec, jinja_need_float(jinja, value));
        return wants_float || !spec.type || spec.type == 'n';
    }
    if (jinja_is_big_int(value)) {
        put_big_int(formatter, &spec, value);
        return (!spec.type || spec.type == 'd') && spec.precision == NO_PRECISION;
    }
    if (!jinja_is_integer(value) || spec.type == 's' || spec.precision != NO_PRECISION)
        return false;
    if (spec.type == 'c')
        put_number(formatter, &spec, false, (Str){0}, character_of(jinja, value));
    else
        put_integer(formatter, &spec, jinja_need_int(jinja, value));
    return true;
}

static void put_formatted(Formatter *formatter, JinjaValue value, Str spec) {
    Jinja *jinja = formatter->jinja;
    JinjaValue strftime, pattern = jinja_string(spec);
    if (spec.len == 0)
        jinja_add_text(jinja, &formatter->out, jinja_str(jinja, value));
    else if (jinja_find_attribute(jinja, value, STR("strftime"), &strftime))
        put_formatted(formatter, jinja_call(jinja, strftime, &(JinjaArgs){&pattern, 1}), (Str){0});
    else if (!put_specified(formatter, value, spec))
        jinja_fail(jinja, "'%.*s' is no format for %s", STR_ARG(spec), jinja_type_name(value));
}

static JinjaValue number_or_name(Str text) {
    int64_t index;
    return text.len > 0 && ascii_is_digit(text.ptr[0]) && str_to_int(text, &index)
               ? jinja_int(index)
               : jinja_string(text);
}

/* field = (number | name)? ("." name | "[" key "]")* */
static JinjaValue take_field(Formatter *formatter, Str *rest) {
    Jinja *jinja = formatter->jinja;
    JinjaValue value, first = number_or_name(take_until_one_of(rest, ".[!:}"));
    if (first.kind == JINJA_INT) {
        value = argument_at(formatter, (size_t)first.integer);
    } else if (first.string.len == 0) {
        value = argument_at(formatter, formatter->next++);
    } else {
        const JinjaValue *named =
            jinja_keyword(formatter->args, str_to_c(jinja->arena, first.string));
        value = named ? *named
                      : jinja_fail(jinja, "the format needs the argument '%.*s'",
                                   STR_ARG(first.string));
    }
    for (char step; (step = take_one_of(rest, ".["));)
        value = step == '.' ? jinja_attribute(jinja, value, take_until_one_of(rest, ".[!:}"))
                            : jinja_item(jinja, value, number_or_name(str_take_until(rest, ']')));
    if (value.doubt && !jinja->trusts_guesses) /* an attribute of something certain */
        jinja_approximate(jinja, value.doubt, "a format of");
    return value;
}

/* Reads from after a "{" to after its "}". */
static void put_field(Formatter *formatter, Str *rest) {
    Jinja *jinja = formatter->jinja;
    JinjaValue value = take_field(formatter, rest);
    if (take_one_of(rest, "!")) {
        char conversion = take_one_of(rest, "sr");
        if (!conversion)
            jinja_fail(jinja, "the format has a conversion other than !s and !r");
        value = jinja_string((conversion == 's' ? jinja_str : jinja_repr)(jinja, value));
    }
    Buf spec = {jinja->arena};
    if (take_one_of(rest, ":")) {
        buf_add(&spec, take_until_one_of(rest, "{}"));
        while (take_one_of(rest, "{")) {
            jinja_add_text(jinja, &spec, jinja_str(jinja, take_field(formatter, rest)));
            take_one_of(rest, "}");
            buf_add(&spec, take_until_one_of(rest, "{}"));
        }
    }
    if (!take_one_of(rest, "}"))
        jinja_fail(jinja, "the format has a field that is never closed");
    put_formatted(formatter, value, buf_str(&spec));
}

JinjaValue jinja_brace_format(Jinja *jinja, Str format, const JinjaArgs *args) {
    Formatter formatter = {jinja, {jinja->arena}, args};
    for (char brace; (brace = copy_until(&formatter, &format, "{}"));) {
        if (take_one_of(&format, brace == '{' ? "{" : "}"))
            buf_add_char(&formatter.out, brace);
        else if (brace == '{')
            put_field(&formatter, &format);
        else
            jinja_fail(jinja, "the format has a single '}'; write it as }}");
    }
    return jinja_string(buf_str(&formatter.out));
}
