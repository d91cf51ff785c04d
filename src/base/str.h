/* str.h - borrowed slices of UTF-8 text.
 *
 * Invariant: a Str is not NUL-terminated and owns nothing. {0} is the empty string.
 * Case and white space here are ASCII only. */
#pragma once

#include <stdarg.h>
#include <string.h>

#include "base/vec.h"

typedef struct {
    const char *ptr;
    size_t len;
} Str;

typedef VEC(Str) StrVec;

#define STR(literal) ((Str){"" literal, sizeof(literal) - 1})
/* The two arguments of a "%.*s". */
#define STR_ARG(text) (int)(text).len, ((text).len ? (text).ptr : "")
#define STR_NOT_FOUND SIZE_MAX
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

static inline Str str_from(const char *text) {
    return (Str){text, text ? strlen(text) : 0};
}

// NOLINTBEGIN(clang-analyzer-core.NullDereference): a text with a length has bytes
/* Names in one list often share their start, so the last byte spares most calls of memcmp. */
static inline bool str_eq(Str a, Str b) {
    if (a.len != b.len)
        return false;
    return a.len == 0 || a.ptr == b.ptr ||
           (a.ptr[a.len - 1] == b.ptr[a.len - 1] && memcmp(a.ptr, b.ptr, a.len) == 0);
}

static inline bool str_is(Str text, const char *other) {
    if (other && text.len > 0 && text.ptr[0] != other[0])
        return false;
    return str_eq(text, str_from(other));
}
// NOLINTEND(clang-analyzer-core.NullDereference)

/* The bytes from `start` up to `end`, both clamped to the text. */
static inline Str str_slice(Str text, size_t start, size_t end) {
    if (end > text.len)
        end = text.len;
    return start < end ? (Str){text.ptr + start, end - start} : (Str){0};
}

static inline char ascii_lower(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

static inline char ascii_upper(char c) {
    return (char)(c >= 'a' && c <= 'z' ? c - ('a' - 'A') : c);
}

static inline bool ascii_is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool ascii_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool ascii_is_letter(char c) {
    return ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z';
}

static inline bool ascii_is_word(char c) {
    return ascii_is_letter(c) || ascii_is_digit(c) || c == '_';
}

bool str_eq_nocase(Str a, Str b);
/* Orders by bytes, as memcmp does, with a prefix first. */
int str_compare(Str a, Str b);
bool str_is_among(Str text, const char *const *names, size_t count);
bool str_starts_with(Str text, Str prefix);
bool str_ends_with(Str text, Str suffix);
/* The offset of the first or last match, or STR_NOT_FOUND. */
size_t str_find(Str text, Str needle);
size_t str_find_char(Str text, char c);
size_t str_rfind_char(Str text, char c);
Str str_trim(Str text);
/* Returns what precedes the first `separator`, or everything, and moves `rest` past it. */
Str str_take_until(Str *rest, char separator);
/* Reads a whole, optionally signed, decimal number. False on anything else, or on overflow. */
bool str_to_int(Str text, int64_t *value);

Str str_copy(Arena *out, Str text);
const char *str_to_c(Arena *out, Str text);
/* These two return `text` itself when it needs no change. */
Str str_lower(Arena *out, Str text);
Str str_upper(Arena *out, Str text);
Str str_concat(Arena *out, Str a, Str b);
Str str_format(Arena *out, const char *format, ...) PRINTF_LIKE(2, 3);
Str str_vformat(Arena *out, const char *format, va_list args) PRINTF_LIKE(2, 0);

bool strvec_contains(const StrVec *texts, Str text);
bool strvec_equal(const StrVec *a, const StrVec *b);
void strvec_sort_unique(StrVec *texts);
Str strvec_join(Arena *out, const StrVec *texts, Str separator);
