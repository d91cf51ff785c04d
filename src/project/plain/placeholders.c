#include "project/plain/placeholders.h"

#include "base/buf.h"

enum { LONGEST_PLACEHOLDER = 500 };

static char character_at(Str text, size_t index) {
    return (char)(index < text.len ? text.ptr[index] : '\0');
}

static size_t word_end(Str text, size_t start) {
    while (ascii_is_word(character_at(text, start)))
        start++;
    return start;
}

/* The length of `text` up to and with `closer`, or 0 if that is not near. */
static size_t length_through(Str text, Str closer) {
    size_t at = str_find(str_slice(text, 0, LONGEST_PLACEHOLDER), closer);
    return at == STR_NOT_FOUND ? 0 : at + closer.len;
}

/* The length of the placeholder that `rest` starts with, or 0. */
static size_t placeholder_length(Str rest, char before, bool in_string) {
    if (str_starts_with(rest, STR("{{")))
        return length_through(rest, STR("}}"));
    if (in_string)
        return 0;
    if (rest.ptr[0] == '{')
        return character_at(rest, word_end(rest, 1)) == '}' ? word_end(rest, 1) + 1 : 0;
    if (str_starts_with(rest, STR("%(")))
        return str_starts_with(str_slice(rest, word_end(rest, 2), rest.len), STR(")s"))
                   ? word_end(rest, 2) + 2
                   : 0;
    if (str_starts_with(rest, STR("%s")))
        return word_end(rest, 1) == 2 ? 2 : 0;
    bool is_variable = rest.ptr[0] == ':' && ascii_is_letter(character_at(rest, 1)) &&
                       before != ':' && !ascii_is_word(before);
    return is_variable ? word_end(rest, 1) : 0;
}

static bool follows_word(Str before, const char *words) {
    size_t end = before.len;
    while (end > 0 && ascii_is_space(before.ptr[end - 1]))
        end--;
    size_t start = end;
    while (start > 0 && ascii_is_word(before.ptr[start - 1]))
        start--;
    for (Str rest = str_from(words); rest.len > 0;)
        if (str_eq_nocase(str_slice(before, start, end), str_take_until(&rest, ' ')))
            return true;
    return false;
}

static bool stands_for_name(Str before, char after) {
    char last = character_at(before, before.len - 1);
    return ascii_is_word(last) || last == '.' || last == '"' || last == '`' ||
           ascii_is_word(after) || after == '.' ||
           follows_word(before, "from join into update table view exists as using");
}

static void add_stand_in(Buf *sql, Str placeholder, bool as_string) {
    size_t line_ends = 0;
    buf_add_char(sql, as_string ? '\'' : '_');
    for (size_t i = 0; i < placeholder.len; i++) {
        char c = placeholder.ptr[i];
        line_ends += c == '\n';
        if (ascii_is_word(c) || (as_string && !strchr("'\\\n", c)))
            buf_add_char(sql, c);
        else if (!as_string && vec_last(sql) != '_')
            buf_add_char(sql, '_');
    }
    if (as_string)
        buf_add_char(sql, '\'');
    buf_repeat(sql, '\n', line_ends);
}

static size_t comment_length(Str rest) {
    Str closer = str_starts_with(rest, STR("--"))   ? STR("\n")
                 : str_starts_with(rest, STR("/*")) ? STR("*/")
                                                    : (Str){0};
    size_t at = closer.len > 0 ? str_find(rest, closer) : 0;
    return at == STR_NOT_FOUND ? rest.len : at;
}

Likeness placeholders_fill(Arena *out, Str sql) {
    Likeness likeness = {0};
    Buf filled = {out};
    bool in_string = false;
    for (size_t at = 0; at < sql.len;) {
        Str rest = str_slice(sql, at, sql.len);
        Str found =
            str_slice(rest, 0, placeholder_length(rest, character_at(sql, at - 1), in_string));
        if (likeness.first.len == 0)
            likeness.first = str_starts_with(rest, STR("{%"))
                                 ? str_slice(rest, 0, length_through(rest, STR("%}")))
                                 : found;
        if (found.len > 0) {
            char after = character_at(rest, found.len);
            add_stand_in(&filled, found, !in_string && !stands_for_name(buf_str(&filled), after));
            likeness.hash = hash_mix_str(likeness.hash, found);
            at += found.len;
            continue;
        }
        size_t skipped = in_string ? 0 : comment_length(rest);
        Str kept = str_slice(rest, 0, skipped > 0 ? skipped : 1);
        in_string ^= rest.ptr[0] == '\'';
        buf_add(&filled, kept);
        at += kept.len;
    }
    likeness.sql = buf_str(&filled);
    return likeness;
}
