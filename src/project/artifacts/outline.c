#include "project/artifacts/outline.h"

size_t outline_string_end(Str text, size_t start) {
    size_t at = start + 1;
    while (at < text.len && text.ptr[at] != text.ptr[start])
        at += text.ptr[at] == '\\' ? 2 : 1;
    return at < text.len ? at + 1 : text.len;
}

/* Where the closing mark starts, for a tag whose inside starts at `at`. */
static size_t tag_end(Str source, size_t at, char opener) {
    char closer = (char)(opener == '{' ? '}' : opener);
    size_t braces = 0;
    while (at + 1 < source.len) {
        char c = source.ptr[at];
        if (c == closer && source.ptr[at + 1] == '}' && braces == 0)
            return at;
        if (opener != '#' && (c == '\'' || c == '"')) {
            at = outline_string_end(source, at);
            continue;
        }
        braces += opener != '#' && c == '{';
        braces -= braces > 0 && c == '}';
        at++;
    }
    return source.len;
}

static size_t tag_start(Str source, size_t at) {
    for (;; at++) {
        size_t ahead = str_find_char(str_slice(source, at, source.len), '{');
        if (ahead == STR_NOT_FOUND || at + ahead + 1 == source.len)
            return source.len;
        at += ahead;
        char next = source.ptr[at + 1];
        if (next == '{' || next == '%' || next == '#')
            return at;
    }
}

Str outline_word_at(Str text, size_t start) {
    size_t end = start;
    while (end < text.len && ascii_is_word(text.ptr[end]))
        end++;
    return str_slice(text, start, end);
}

static bool opens_block(const Piece *tag) {
    static const char *const words[] = {"if",   "for",   "macro", "call",
                                        "with", "block", "raw",   "filter"};
    return str_is_among(tag->word, words, COUNTOF(words)) ||
           (str_is(tag->word, "set") && str_find_char(tag->text, '=') == STR_NOT_FOUND);
}

static void add_tag(Arena *out, Outline *outline, char opener, Str inside, size_t *depth) {
    Piece tag = {opener == '{' ? PIECE_PRINT : PIECE_STATEMENT, inside, outline_word_at(inside, 0),
                 *depth};
    if (tag.kind == PIECE_STATEMENT && *depth > 0) {
        if (str_starts_with(tag.word, STR("end")))
            tag.depth = --*depth;
        else if (str_is(tag.word, "else") || str_is(tag.word, "elif"))
            tag.depth--;
    }
    *depth += tag.kind == PIECE_STATEMENT && opens_block(&tag);
    vec_push(out, outline, tag);
}

Outline outline_split(Arena *out, Str source) {
    Outline outline = {0};
    size_t depth = 0;
    for (size_t at = 0; at < source.len;) {
        size_t start = tag_start(source, at);
        bool has_tag = start < source.len;
        size_t end = has_tag ? tag_end(source, start + 2, source.ptr[start + 1]) : start;
        Str inside = str_slice(source, start + 2, end);
        bool strips_before = str_starts_with(inside, STR("-"));
        bool strips_after = inside.len > strips_before && str_ends_with(inside, STR("-"));

        Str text = str_slice(source, at, start);
        while (strips_before && text.len > 0 && ascii_is_space(text.ptr[text.len - 1]))
            text.len--;
        if (text.len > 0)
            vec_push(out, &outline, (Piece){PIECE_TEXT, text, .depth = depth});
        if (has_tag && source.ptr[start + 1] != '#')
            add_tag(out, &outline, source.ptr[start + 1],
                    str_trim(str_slice(inside, strips_before, inside.len - strips_after)), &depth);
        at = end + 2;
        while (strips_after && at < source.len && ascii_is_space(source.ptr[at]))
            at++;
    }
    return outline;
}

bool outline_tag_is(const Piece *piece, const char *words) {
    Str wanted = str_from(words);
    size_t matched = 0;
    for (size_t i = 0; i < piece->text.len; i++) {
        if (ascii_is_space(piece->text.ptr[i]))
            continue;
        while (matched < wanted.len && wanted.ptr[matched] == ' ')
            matched++;
        if (matched == wanted.len || wanted.ptr[matched++] != piece->text.ptr[i])
            return false;
    }
    return piece->kind != PIECE_TEXT && matched == wanted.len;
}
