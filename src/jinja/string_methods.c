/* string_methods.c - the methods of Python's str. */
#include "jinja/builtins.h"

static Str receiver(const JinjaArgs *args) {
    return args->items[0].string;
}

static bool takes_nothing(Jinja *jinja, const JinjaArgs *args) {
    JinjaValue text;
    return jinja_bind(jinja, args, "method(self)", &text);
}

/* ---- Case and classes of characters ---- */

#define CASE_METHOD(name, style)                                                                   \
    JINJA_BUILTIN(name) {                                                                          \
        takes_nothing(jinja, args);                                                                \
        return jinja_string(jinja_text_recase(jinja->arena, receiver(args), style));               \
    }

CASE_METHOD(lower, JINJA_LOWER)
CASE_METHOD(upper, JINJA_UPPER)
CASE_METHOD(capitalize, JINJA_CAPITALIZE)
CASE_METHOD(title, JINJA_TITLE)
CASE_METHOD(swap_case, JINJA_SWAP_CASE)
CASE_METHOD(fold_case, JINJA_FOLD_CASE)

static bool consists_of(Str text, bool (*is_member)(uint32_t)) {
    for (size_t at = 0; at < text.len;)
        if (!is_member(text_next_character(text, &at)))
            return false;
    return text.len > 0;
}

static bool is_word_character(uint32_t c) {
    return c == '_' || jinja_char_is_alnum(c);
}

static bool is_title_text(Jinja *jinja, Str text) {
    return str_eq(text, jinja_text_recase(jinja->arena, text, JINJA_TITLE)) &&
           !str_eq(text, jinja_text_recase(jinja->arena, text, JINJA_LOWER));
}

/* Defines a method that gives `condition`, which calls the receiver `text`. */
#define PREDICATE_METHOD(name, condition)                                                          \
    JINJA_BUILTIN(name) {                                                                          \
        Str text = receiver(args);                                                                 \
        return jinja_bool(takes_nothing(jinja, args) && (condition));                              \
    }

PREDICATE_METHOD(is_digit, consists_of(text, jinja_char_is_digit))
PREDICATE_METHOD(is_alpha, consists_of(text, jinja_char_is_letter))
PREDICATE_METHOD(is_alnum, consists_of(text, jinja_char_is_alnum))
PREDICATE_METHOD(is_space, consists_of(text, jinja_char_is_space))
PREDICATE_METHOD(is_lower, jinja_text_has_case(text, false))
PREDICATE_METHOD(is_upper, jinja_text_has_case(text, true))
PREDICATE_METHOD(is_title, is_title_text(jinja, text))
PREDICATE_METHOD(is_ascii, jinja_text_length(text) == text.len)
PREDICATE_METHOD(is_identifier, consists_of(text, is_word_character) && !ascii_is_digit(*text.ptr))

/* ---- Searching ---- */

static size_t find_from(Str text, Str part, size_t start) {
    size_t at = part.len ? str_find(str_slice(text, start, text.len), part) : 0;
    return at == STR_NOT_FOUND ? at : start + at;
}

static size_t find_last(Jinja *jinja, Str text, Str part) {
    for (size_t end = text.len; end >= part.len && end != SIZE_MAX; end--) {
        if (str_ends_with(str_slice(text, 0, end), part))
            return end - part.len;
        if (!jinja_spend(jinja, part.len / JINJA_BYTES_PER_STEP))
            break;
    }
    return STR_NOT_FOUND;
}

/* The part of the receiver that a method of the form (sub, start, end) looks at. */
typedef struct {
    JinjaValue sought;
    Str text;
    int64_t start; /* in characters */
    bool exists;   /* false if it starts after it ends */
} Window;

static int64_t window_bound(Jinja *jinja, JinjaValue bound, int64_t standard, int64_t length) {
    int64_t index = jinja_is_absent(bound) ? standard : jinja_need_int(jinja, bound);
    if (index >= 0)
        return index;
    return index < -length ? 0 : index + length;
}

static Window bind_window(Jinja *jinja, const JinjaArgs *args) {
    JinjaValue arg[4];
    jinja_bind(jinja, args, "method(self, sub, start?, end?)", arg);
    Str text = receiver(args);
    if (args->len <= 2)
        return (Window){arg[1], text, 0, true};
    int64_t length = (int64_t)jinja_text_length(text);
    int64_t start = window_bound(jinja, arg[2], 0, length);
    int64_t end = window_bound(jinja, arg[3], length, length);
    text = str_slice(text, jinja_text_offset(text, (size_t)start),
                     jinja_text_offset(text, (size_t)end));
    return (Window){arg[1], text, start, start <= end && start <= length};
}

/* -1 if it is not there. */
static JinjaValue search(Jinja *jinja, const JinjaArgs *args, JinjaSides from) {
    Window window = bind_window(jinja, args);
    Str part = jinja_need_string(jinja, window.sought);
    size_t at =
        from == JINJA_RIGHT ? find_last(jinja, window.text, part) : find_from(window.text, part, 0);
    if (!window.exists || at == STR_NOT_FOUND)
        return jinja_int(-1);
    return jinja_int(window.start + (int64_t)jinja_text_length(str_slice(window.text, 0, at)));
}

static JinjaValue search_or_fail(Jinja *jinja, const JinjaArgs *args, JinjaSides from) {
    JinjaValue index = search(jinja, args, from);
    if (index.integer >= 0)
        return index;
    Str part = jinja_need_string(jinja, bind_window(jinja, args).sought);
    return jinja_fail(jinja, "the string does not hold '%.*s'", STR_ARG(part));
}

JINJA_BUILTIN(find) {
    return search(jinja, args, JINJA_LEFT);
}

JINJA_BUILTIN(find_right) {
    return search(jinja, args, JINJA_RIGHT);
}

JINJA_BUILTIN(index_left) {
    return search_or_fail(jinja, args, JINJA_LEFT);
}

JINJA_BUILTIN(index_right) {
    return search_or_fail(jinja, args, JINJA_RIGHT);
}

JINJA_BUILTIN(count_matches) {
    Window window = bind_window(jinja, args);
    Str part = jinja_need_string(jinja, window.sought);
    if (part.len == 0)
        return jinja_int(window.exists ? (int64_t)jinja_text_length(window.text) + 1 : 0);
    int64_t total = 0;
    for (size_t at = 0; (at = find_from(window.text, part, at)) != STR_NOT_FOUND; at += part.len)
        total++;
    jinja->steps += (size_t)total / 4;
    return jinja_int(total);
}

static JinjaValue has_affix(Jinja *jinja, const JinjaArgs *args, bool (*has)(Str, Str)) {
    Window window = bind_window(jinja, args);
    bool is_many = window.sought.kind == JINJA_TUPLE;
    for (size_t i = 0; i < (is_many ? window.sought.list->len : 1) && jinja_spend(jinja, 1); i++) {
        JinjaValue affix = is_many ? window.sought.list->items[i] : window.sought;
        if (has(window.text, jinja_need_string(jinja, affix)) && window.exists)
            return jinja_bool(true);
    }
    return jinja_bool(false);
}

JINJA_BUILTIN(starts_with) {
    return has_affix(jinja, args, str_starts_with);
}

JINJA_BUILTIN(ends_with) {
    return has_affix(jinja, args, str_ends_with);
}

/* ---- Cutting ---- */

static Str bind_string(Jinja *jinja, const JinjaArgs *args, const char *signature) {
    JinjaValue arg[2];
    jinja_bind(jinja, args, signature, arg);
    return jinja_need_string(jinja, arg[1]);
}

JINJA_BUILTIN(remove_prefix) {
    Str text = receiver(args), prefix = bind_string(jinja, args, "removeprefix(self, prefix)");
    return jinja_string(str_slice(text, str_starts_with(text, prefix) ? prefix.len : 0, text.len));
}

JINJA_BUILTIN(remove_suffix) {
    Str text = receiver(args), suffix = bind_string(jinja, args, "removesuffix(self, suffix)");
    return jinja_string(
        str_slice(text, 0, text.len - (str_ends_with(text, suffix) ? suffix.len : 0)));
}

JinjaValue jinja_strip(Jinja *jinja, const JinjaArgs *args, JinjaSides sides) {
    JinjaValue arg[2];
    jinja_bind(jinja, args, "strip(value, chars?)", arg);
    Str text = jinja_str(jinja, arg[0]);
    if (jinja_is_absent(arg[1]))
        return jinja_string(jinja_text_strip(text, NULL, sides));
    Str characters = jinja_need_string(jinja, arg[1]);
    if (!jinja_spend(jinja, characters.len / JINJA_BYTES_PER_STEP * text.len))
        return (JinjaValue){0};
    return jinja_string(jinja_text_strip(text, &characters, sides));
}

JINJA_BUILTIN(strip) {
    return jinja_strip(jinja, args, JINJA_BOTH_SIDES);
}

JINJA_BUILTIN(strip_left) {
    return jinja_strip(jinja, args, JINJA_LEFT);
}

JINJA_BUILTIN(strip_right) {
    return jinja_strip(jinja, args, JINJA_RIGHT);
}

/* Where the first or last white space is, and its size. */
static size_t find_space(Str text, bool from_right, size_t *size) {
    for (size_t i = 0; i < text.len; i++) {
        size_t at = from_right ? text.len - 1 - i : i, end = at;
        if (jinja_char_is_space(text_next_character(text, &end))) {
            *size = end - at;
            return at;
        }
    }
    return STR_NOT_FOUND;
}

static JinjaValue split_from(Jinja *jinja, const JinjaArgs *args, JinjaSides from) {
    bool from_right = from == JINJA_RIGHT;
    JinjaValue arg[3];
    jinja_bind(jinja, args, "split(self, sep?, maxsplit?)", arg);
    bool by_space = jinja_is_absent(arg[1]);
    Str rest = receiver(args), separator = by_space ? (Str){0} : jinja_need_string(jinja, arg[1]);
    if (!by_space && separator.len == 0)
        return jinja_fail(jinja, "cannot split on an empty separator");
    JinjaValue parts = jinja_list(jinja);
    for (int64_t left = jinja_int_or(jinja, arg[2], -1); !jinja_stopped(jinja); left -= left > 0) {
        size_t size = separator.len, at;
        if (by_space) {
            rest = jinja_text_strip(rest, NULL, from);
            at = find_space(rest, from_right, &size);
        } else {
            at = from_right ? find_last(jinja, rest, separator) : find_from(rest, separator, 0);
        }
        if (left == 0 || at == STR_NOT_FOUND)
            break;
        Str before = str_slice(rest, 0, at), after = str_slice(rest, at + size, rest.len);
        jinja_append(jinja, parts.list, jinja_string(from_right ? after : before));
        rest = from_right ? before : after;
    }
    if (rest.len > 0 || !by_space)
        jinja_append(jinja, parts.list, jinja_string(rest));
    if (from_right)
        jinja_list_reverse(jinja, parts.list);
    return parts;
}

JINJA_BUILTIN(split) {
    return split_from(jinja, args, JINJA_LEFT);
}

JINJA_BUILTIN(split_right) {
    return split_from(jinja, args, JINJA_RIGHT);
}

static JinjaValue partition_from(Jinja *jinja, const JinjaArgs *args, JinjaSides from) {
    bool from_right = from == JINJA_RIGHT;
    Str text = receiver(args), separator = bind_string(jinja, args, "partition(self, sep)");
    if (separator.len == 0)
        return jinja_fail(jinja, "cannot split on an empty separator");
    size_t at = from_right ? find_last(jinja, text, separator) : find_from(text, separator, 0);
    if (at == STR_NOT_FOUND) {
        at = from_right ? 0 : text.len;
        separator.len = 0;
    }
    JinjaValue parts[] = {jinja_string(str_slice(text, 0, at)), jinja_string(separator),
                          jinja_string(str_slice(text, at + separator.len, text.len))};
    return jinja_tuple(jinja, parts, COUNTOF(parts));
}

JINJA_BUILTIN(partition) {
    return partition_from(jinja, args, JINJA_LEFT);
}

JINJA_BUILTIN(partition_right) {
    return partition_from(jinja, args, JINJA_RIGHT);
}

static bool ends_line(uint32_t c) {
    return (c >= '\n' && c <= '\r') || (c >= 0x1C && c <= 0x1E) || c == 0x85 || c == 0x2028 ||
           c == 0x2029;
}

JinjaValue jinja_split_lines(Jinja *jinja, Str text, bool keep_ends) {
    JinjaValue lines = jinja_list(jinja);
    size_t start = 0;
    for (size_t at = 0; at < text.len;) {
        size_t end = at;
        uint32_t c = text_next_character(text, &at);
        if (!ends_line(c))
            continue;
        at += c == '\r' && at < text.len && text.ptr[at] == '\n';
        jinja_append(jinja, lines.list, jinja_string(str_slice(text, start, keep_ends ? at : end)));
        start = at;
    }
    if (start < text.len)
        jinja_append(jinja, lines.list, jinja_string(str_slice(text, start, text.len)));
    return lines;
}

JINJA_BUILTIN(split_lines) {
    JinjaValue arg[2];
    jinja_bind(jinja, args, "splitlines(self, keepends?)", arg);
    return jinja_split_lines(jinja, receiver(args), jinja_flag_or(jinja, arg[1], false));
}

/* ---- Building ---- */

Str jinja_replace(Jinja *jinja, Str text, Str old, Str replacement, int64_t count) {
    Buf result = {jinja->arena};
    size_t copied = 0;
    for (size_t at = 0; count != 0 && jinja_spend(jinja, 1); count -= count > 0) {
        at = find_from(text, old, at);
        if (at == STR_NOT_FOUND)
            break;
        jinja_add_text(jinja, &result, str_slice(text, copied, at));
        jinja_add_text(jinja, &result, replacement);
        copied = at += old.len;
        if (at == text.len)
            break;
        if (old.len == 0)
            jinja_text_next(text, &at);
    }
    if (copied == 0 && result.len == 0)
        return text;
    jinja_add_text(jinja, &result, str_slice(text, copied, text.len));
    return buf_str(&result);
}

JINJA_BUILTIN(replace) {
    JinjaValue arg[4];
    jinja_bind(jinja, args, "replace(self, old, new, count?)", arg);
    Str old = jinja_need_string(jinja, arg[1]), replacement = jinja_need_string(jinja, arg[2]);
    return jinja_string(
        jinja_replace(jinja, receiver(args), old, replacement, jinja_int_or(jinja, arg[3], -1)));
}

JinjaValue jinja_join(Jinja *jinja, const JinjaList *items, JinjaValue separator) {
    JinjaWriter writer = jinja_writer(jinja);
    for (size_t i = 0; i < items->len; i++) {
        if (i > 0)
            jinja_write(jinja, &writer, separator, 0);
        jinja_write(jinja, &writer, items->items[i], 0);
    }
    return jinja_written(jinja, &writer);
}

JINJA_BUILTIN(join) {
    JinjaValue arg[2];
    jinja_bind(jinja, args, "join(self, iterable)", arg);
    const JinjaList *items = jinja_consume(jinja, arg[1]);
    for (size_t i = 0; i < items->len; i++)
        if (items->items[i].kind != JINJA_UNKNOWN)
            jinja_need_string(jinja, items->items[i]);
    return jinja_join(jinja, items, arg[0]);
}

JINJA_BUILTIN(format) {
    JinjaArgs rest = jinja_args_after(args, 1);
    return jinja_brace_format(jinja, receiver(args), &rest);
}

Str jinja_pad(Jinja *jinja, Str text, size_t width, Str fill, JinjaSides sides) {
    size_t length = jinja_text_length(text), padding = width > length ? width - length : 0;
    size_t before = sides == JINJA_LEFT ? padding : 0;
    if (sides == JINJA_BOTH_SIDES)
        before = padding / 2 + (padding & width & 1);
    Buf padded = {jinja->arena};
    jinja_add_repeated(jinja, &padded, fill, before);
    jinja_add_text(jinja, &padded, text);
    jinja_add_repeated(jinja, &padded, fill, padding - before);
    return buf_str(&padded);
}

static JinjaValue pad_sides(Jinja *jinja, const JinjaArgs *args, JinjaSides sides) {
    JinjaValue arg[3];
    jinja_bind(jinja, args, "method(self, width, fillchar?)", arg);
    Str fill = jinja_string_or(jinja, arg[2], STR(" "));
    if (jinja_text_length(fill) != 1)
        return jinja_fail(jinja, "the fill must be exactly one character");
    return jinja_string(
        jinja_pad(jinja, receiver(args), jinja_size_or(jinja, arg[1], 0), fill, sides));
}

JINJA_BUILTIN(center) {
    return pad_sides(jinja, args, JINJA_BOTH_SIDES);
}

JINJA_BUILTIN(justify_left) {
    return pad_sides(jinja, args, JINJA_RIGHT);
}

JINJA_BUILTIN(justify_right) {
    return pad_sides(jinja, args, JINJA_LEFT);
}

JINJA_BUILTIN(zero_fill) {
    JinjaValue arg[2];
    jinja_bind(jinja, args, "zfill(self, width)", arg);
    Str text = receiver(args);
    size_t sign = str_starts_with(text, STR("-")) || str_starts_with(text, STR("+"));
    size_t width = jinja_size_or(jinja, arg[1], 0);
    Str digits = jinja_pad(jinja, str_slice(text, sign, text.len), width > sign ? width - sign : 0,
                           STR("0"), JINJA_LEFT);
    return jinja_string(str_concat(jinja->arena, str_slice(text, 0, sign), digits));
}

const JinjaNative jinja_string_methods[] = {
    {"startswith", starts_with, JINJA_COMPARES},
    {"endswith", ends_with, JINJA_COMPARES},
    {"split", split},
    {"lower", lower},
    {"upper", upper},
    {"join", join, JINJA_MOVES_ARGUMENT_ITEMS},
    {"replace", replace},
    {"strip", strip, JINJA_KEEPS_PIECES},
    {"lstrip", strip_left, JINJA_KEEPS_PIECES},
    {"rstrip", strip_right, JINJA_KEEPS_PIECES},
    {"format", format},
    {"capitalize", capitalize},
    {"casefold", fold_case},
    {"center", center},
    {"count", count_matches},
    {"find", find},
    {"index", index_left},
    {"isalnum", is_alnum},
    {"isalpha", is_alpha},
    {"isascii", is_ascii},
    {"isdecimal", is_digit},
    {"isdigit", is_digit},
    {"isidentifier", is_identifier},
    {"islower", is_lower},
    {"isnumeric", is_digit},
    {"isspace", is_space},
    {"istitle", is_title},
    {"isupper", is_upper},
    {"ljust", justify_left},
    {"partition", partition},
    {"removeprefix", remove_prefix},
    {"removesuffix", remove_suffix},
    {"rfind", find_right},
    {"rindex", index_right},
    {"rjust", justify_right},
    {"rpartition", partition_right},
    {"rsplit", split_right},
    {"splitlines", split_lines},
    {"swapcase", swap_case},
    {"title", title},
    {"zfill", zero_fill},
    {0},
};
