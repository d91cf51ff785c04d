/* scan.c - find a file's top-level blocks, reading only as much as it takes to see tags end. */
#include "jinja/lexer.h"
#include "jinja/template.h"
#include "jinja/unicode.h"

typedef struct {
    Arena *arena;
    Diag *error;
    Str path, source;
    size_t at;
    size_t counted; /* the offset whose line is `line` */
    uint32_t line;
} Scanner;

typedef struct {
    Str word, name; /* its first two words; either may be empty */
    size_t start, end;
} Tag;

/* Offsets must not decrease from one call to the next. */
static Place place_of(Scanner *scanner, size_t offset) {
    Str passed = str_slice(scanner->source, scanner->counted, offset);
    scanner->line += (uint32_t)jinja_text_count_newlines(passed);
    scanner->counted = offset;
    return (Place){scanner->path, scanner->line};
}

static Str take_word(Str source, size_t *at) {
    while (*at < source.len && ascii_is_space(source.ptr[*at]))
        (*at)++;
    size_t start = *at;
    while (*at < source.len && (ascii_is_letter(source.ptr[*at]) || source.ptr[*at] == '_' ||
                                (*at > start && ascii_is_digit(source.ptr[*at]))))
        (*at)++;
    return str_slice(source, start, *at);
}

/* The offset just past `closer` and a brace, outside strings, or STR_NOT_FOUND. */
static size_t skip_code(Str source, size_t at, char closer) {
    while (at < source.len - 1) {
        char c = source.ptr[at];
        if (c == closer && source.ptr[at + 1] == '}')
            return at + 2;
        at = c == '\'' || c == '"' ? jinja_skip_string(source, at) : at + 1;
    }
    return STR_NOT_FOUND;
}

/* Reads the markup at `start`. Only a statement has words. */
static Tag read_markup(Str source, size_t start) {
    Tag tag = {.start = start};
    size_t at = start + 2;
    if (source.ptr[start + 1] == '{') {
        tag.end = skip_code(source, at, '}');
    } else if (source.ptr[start + 1] == '#') {
        size_t length = str_find(str_slice(source, at, source.len), STR("#}"));
        tag.end = length == STR_NOT_FOUND ? length : at + length + 2;
    } else if (jinja_match_bare_tag(source, start, STR("raw"))) {
        size_t last = jinja_find_endraw(source, at);
        tag.end = last == STR_NOT_FOUND ? last : jinja_match_bare_tag(source, last, STR("endraw"));
    } else {
        at += at < source.len && (source.ptr[at] == '-' || source.ptr[at] == '+');
        tag.word = take_word(source, &at);
        tag.name = take_word(source, &at);
        tag.end = tag.word.len ? skip_code(source, at, '%') : start + 2;
    }
    return tag;
}

/* False at the end of the file, or on an error. */
static bool next_tag(Scanner *scanner, Tag *tag) {
    Str source = scanner->source;
    for (size_t start; (start = jinja_find_markup(source, scanner->at)) < source.len;) {
        *tag = read_markup(source, start);
        if (tag->end == STR_NOT_FOUND) {
            diag_set(scanner->arena, scanner->error, place_of(scanner, start),
                     "'%.2s' is never closed", source.ptr + start);
            return diag_hint(scanner->arena, scanner->error, "Close it, and any quote inside it.");
        }
        scanner->at = tag->end;
        if (tag->word.len)
            return true;
    }
    return false;
}

static bool is_listed(const char *const *tags, Str word) {
    for (; *tags; tags++)
        if (str_is(word, *tags))
            return true;
    return false;
}

static bool closes(const Tag *tag, Str word) {
    return str_starts_with(tag->word, STR("end")) &&
           str_eq(str_slice(tag->word, 3, tag->word.len), word);
}

static JinjaBlock make_block(Scanner *scanner, const Tag *opening, const Tag *closing) {
    Str source = scanner->source;
    Str body = str_slice(source, opening->end, closing->start);
    if (source.ptr[opening->end - 3] == '-')
        body = jinja_text_strip(body, NULL, JINJA_LEFT);
    size_t body_start = closing->start - body.len;
    if (source.ptr[closing->start + 2] == '-')
        body = jinja_text_strip(body, NULL, JINJA_RIGHT);
    JinjaBlock block = {opening->word, opening->name,
                        str_slice(source, opening->start, closing->end), body, scanner->path};
    block.line = place_of(scanner, opening->start).line;
    block.body_line = place_of(scanner, body_start).line;
    return block;
}

static bool read_block(Scanner *scanner, const Tag *opening, const char *const *tags,
                       JinjaBlockVec *blocks) {
    for (Tag tag; next_tag(scanner, &tag) && !is_listed(tags, tag.word);) {
        if (closes(&tag, opening->word)) {
            vec_push(scanner->arena, blocks, make_block(scanner, opening, &tag));
            return true;
        }
    }
    if (diag_failed(scanner->error))
        return false;
    diag_set(scanner->arena, scanner->error, place_of(scanner, opening->start),
             "%.*s '%.*s' is never closed", STR_ARG(opening->word), STR_ARG(opening->name));
    return diag_hint(scanner->arena, scanner->error,
                     "Add {%% end%.*s %%} before the next block or the end of the file.",
                     STR_ARG(opening->word));
}

bool jinja_scan_blocks(Arena *out, Str path, Str source, const char *const *tags,
                       JinjaBlockVec *blocks, Diag *error) {
    Diag failure = {0};
    Scanner scanner = {out, &failure, path, source, .line = 1};
    size_t control_depth = 0;
    for (Tag tag; !diag_failed(&failure) && next_tag(&scanner, &tag);) {
        if (str_is(tag.word, "if") || str_is(tag.word, "for")) {
            control_depth++;
        } else if (closes(&tag, STR("if")) || closes(&tag, STR("for"))) {
            control_depth -= control_depth > 0;
        } else if (!is_listed(tags, tag.word)) {
            continue;
        } else if (control_depth > 0) {
            diag_set(out, &failure, place_of(&scanner, tag.start),
                     "%.*s '%.*s' is inside an 'if' or a 'for'", STR_ARG(tag.word),
                     STR_ARG(tag.name));
            diag_hint(out, &failure, "Move it to the top level of the file.");
        } else {
            read_block(&scanner, &tag, tags, blocks);
        }
    }
    if (diag_failed(&failure))
        *error = failure;
    return !diag_failed(&failure);
}
