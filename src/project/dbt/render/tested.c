/* tested.c - tell from a template's text whether it decides anything by a schema's name.
 *
 * Such names differ by target, but mostly they only name relations. To doubt them everywhere would
 * mask every table, so they are guesses only in the code that looks at them. */
#include "project/dbt/render/run.h"

/* The text of one tag on each side of a name in it, trimmed. */
typedef struct {
    Str before, after;
    bool is_quoted; /* the tag stands right after a quote */
} Use;

static bool is_mark(Str source, size_t at, const char *marks) {
    return at + 1 < source.len && adapter_lists(marks, str_slice(source, at, at + 2));
}

/* Finds the next use of `name` in a tag, from `*from` on. */
static bool next_use(Str source, Str name, size_t *from, Use *use) {
    for (size_t found;
         (found = str_find(str_slice(source, *from, source.len), name)) != STR_NOT_FOUND;) {
        size_t at = *from + found, start = at, end = at + name.len;
        *from = end;
        if ((at > 0 && ascii_is_word(source.ptr[at - 1])) ||
            (end < source.len && ascii_is_word(source.ptr[end])))
            continue;
        while (start > 0 && !is_mark(source, start, "{%|{{|%}"))
            start--;
        while (end < source.len && !is_mark(source, end, "%}|}}"))
            end++;
        *use =
            (Use){str_trim(str_slice(source, start, at)), str_trim(str_slice(source, *from, end)),
                  start > 0 && source.ptr[start - 1] == '\''};
        if (!is_mark(source, start, "%}"))
            return true;
    }
    return false;
}

/* Skips filters and methods that take no argument, as in `| lower` and `.upper()`. */
static Str after_conversions(Str text) {
    for (;;) {
        if (!str_starts_with(text, STR("|")) && !str_starts_with(text, STR(".")))
            return text;
        Str rest = str_trim(str_slice(text, 1, text.len));
        while (rest.len > 0 && ascii_is_word(rest.ptr[0]))
            rest = str_slice(rest, 1, rest.len);
        if (str_starts_with(rest, STR("()")))
            rest = str_slice(rest, 2, rest.len);
        else if (str_starts_with(rest, STR("(")))
            return text;
        text = str_trim(rest);
    }
}

static bool is_compared(const Use *use) {
    static const char *const before[] = {"==", "!=", " in", ".get("};
    static const char *const after[] = {"==", "!=", "in ", "not in", ".startswith", ".endswith"};
    Str rest = after_conversions(use->after);
    bool found = str_ends_with(use->before, STR("[")) && str_starts_with(rest, STR("]"));
    for (size_t i = 0; i < COUNTOF(before); i++)
        found |= str_ends_with(use->before, str_from(before[i]));
    for (size_t i = 0; i < COUNTOF(after); i++)
        found |= str_starts_with(rest, str_from(after[i]));
    return found;
}

/* The `x` of `{% set x = name %}`, or the empty string. */
static Str copied_into(const Use *use) {
    Str rest = after_conversions(use->after), tag = use->before;
    size_t set = str_find(tag, STR("set "));
    if (set == STR_NOT_FOUND || str_find_char(tag, '=') != tag.len - 1 ||
        (rest.len > 0 && !str_is(rest, "-")))
        return (Str){0};
    return str_trim(str_slice(tag, set + 4, tag.len - 1));
}

static bool compares(Str source, Str name, bool follows_copies) {
    Use use;
    for (size_t from = 0; next_use(source, name, &from, &use);) {
        Str copy = follows_copies ? copied_into(&use) : (Str){0};
        if (is_compared(&use) || (copy.len > 0 && compares(source, copy, false)))
            return true;
    }
    return false;
}

/* There it only decides how relations are named, which is taken as known. */
static bool is_in_ref(const Run *run) {
    return adapter_lists("ref|source", run_macro_name(run));
}

bool tested_directly(const Run *run, Str member) {
    return !is_in_ref(run) && compares(run_source(run), member, true);
}

bool tested_possibly(const Run *run, Str member) {
    Use use;
    for (size_t from = 0; !is_in_ref(run) && next_use(run_source(run), member, &from, &use);) {
        bool escapes = str_ends_with(use.before, STR("return(")) ||
                       (use.is_quoted && str_is(use.before, "{{") && use.after.len == 0);
        if (str_find(str_concat(run->arena, use.before, STR(" ")), STR("if ")) != STR_NOT_FOUND ||
            (escapes && run->job->kind == JOB_RENDER))
            return true;
    }
    return tested_directly(run, member);
}
