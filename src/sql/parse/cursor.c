#include "sql/parse/cursor.h"

#include "sql/parser.h"

enum { QUOTED_BYTES = 40, NODES_PER_LEVEL = 4 };

Cursor cursor_start(Arena *out, const Dialect *dialect, Str text, const Token *first,
                    const Token *end) {
    return (Cursor){out,   dialect, grammar_of(dialect), text.ptr ? text : STR(""),
                    first, end,     .options = {out}};
}

void cursor_fail(Cursor *c, const char *format, ...) {
    if (cursor_failed(c))
        return;
    va_list args;
    va_start(args, format);
    c->error.message = str_vformat(c->out, format, args);
    va_end(args);
    c->error_at = c->token->at;
    c->token = c->end;
}

/* The start of a token, cut at a line's end or between characters. */
static Str excerpt(Str source) {
    size_t len = 0;
    while (len < source.len && (unsigned char)source.ptr[len] >= ' ' &&
           (len < QUOTED_BYTES || (source.ptr[len] & 0xC0) == 0x80) && len < QUOTED_BYTES + 3)
        len++;
    return str_slice(source, 0, len);
}

static void fail_on_invalid(Cursor *c, Str source) {
    if (source.len == 0)
        cursor_fail(c, "the text is longer than %d bytes", TOKEN_MAX_TEXT);
    else if (str_starts_with(source, STR("/*")))
        cursor_fail(c, "this comment is never closed");
    else if (ascii_is_digit(source.ptr[0]) || source.ptr[0] == '.')
        cursor_fail(c, "'%.*s' is not a number", STR_ARG(excerpt(source)));
    else if (str_find(source, STR(TOKEN_NO_BREAK_SPACE)) != STR_NOT_FOUND &&
             str_find_char(source, '\'') == STR_NOT_FOUND && !strchr("\"`$", source.ptr[0]))
        cursor_fail(c, "%s does not take the no-break space in '%.*s' for a space",
                    c->dialect->name, STR_ARG(excerpt(source)));
    else if (source.len > 1 || source.ptr[0] == '\'' || source.ptr[0] == '"')
        cursor_fail(c, "this quote is never closed");
    else
        cursor_fail(c, "unexpected character 0x%02x", (unsigned char)source.ptr[0]);
}

void cursor_fail_expecting(Cursor *c, const char *what) {
    Str source = token_source(c->text, c->token);
    if (c->token->kind == TOKEN_INVALID)
        fail_on_invalid(c, source);
    else if (c->token->kind == TOKEN_END)
        cursor_fail(c, "expected %s, found the end of the statement", what);
    else if (cursor_at(c, '{') && (cursor_sees(c, 1, '{') || cursor_sees(c, 1, '%')))
        cursor_fail(c, "expected %s, found a template that has not been rendered", what);
    else if (c->token->kind == TOKEN_STRING)
        cursor_fail(c, "expected %s, found the string %.*s", what, STR_ARG(excerpt(source)));
    else
        cursor_fail(c, "expected %s, found '%.*s'", what, STR_ARG(excerpt(source)));
}

void cursor_expect(Cursor *c, Keyword keyword) {
    if (cursor_accept(c, keyword))
        return;
    char symbol[] = {'\'', (char)keyword, '\'', '\0'};
    if (keyword_text(keyword))
        cursor_expect_words(c, keyword_text(keyword));
    else
        cursor_fail_expecting(c, symbol);
}

/* The count of words in the first of `phrases`, if they are next; otherwise 0. */
static size_t match_phrase(const Cursor *c, size_t ahead, const char *phrases) {
    for (size_t count = 1;; count++) {
        const Token *token = cursor_peek(c, ahead + count - 1);
        if (token->kind != TOKEN_WORD)
            return 0;
        const char *word = c->text.ptr + token->at;
        for (uint32_t i = 0; i < token->len; i++) {
            if (ascii_lower(word[i]) != *phrases++)
                return 0;
        }
        if (*phrases != ' ')
            return *phrases == '|' || *phrases == '\0' ? count : 0;
        phrases++;
    }
}

size_t cursor_match(const Cursor *c, size_t ahead, const char *phrases) {
    const Token *token = cursor_peek(c, ahead);
    if (token->kind != TOKEN_WORD)
        return 0;
    /* Most searches fail, and most of those on the first letter. */
    char first = ascii_lower(c->text.ptr[token->at]);
    for (const char *phrase = phrases; (phrase = strchr(phrase, first)); phrase++) {
        size_t count = phrase == phrases || phrase[-1] == '|' ? match_phrase(c, ahead, phrase) : 0;
        if (count > 0)
            return count;
    }
    return 0;
}

bool cursor_accept_words(Cursor *c, const char *phrases) {
    size_t count = cursor_match(c, 0, phrases);
    c->token += count;
    return count > 0;
}

void cursor_expect_words(Cursor *c, const char *phrases) {
    if (cursor_accept_words(c, phrases) || cursor_failed(c))
        return;
    StrVec choices = {0};
    for (Str rest = str_upper(c->out, str_from(phrases)); rest.len > 0;)
        vec_push(c->out, &choices, str_take_until(&rest, '|'));
    cursor_fail_expecting(c, str_to_c(c->out, strvec_join(c->out, &choices, STR(" or "))));
}

static bool at_closer(const Cursor *c) {
    return c->token == c->end || cursor_at(c, ')') || cursor_at(c, ']') || cursor_at(c, '}') ||
           cursor_at(c, ';') || cursor_at(c, KW_PIPE);
}

bool cursor_at_list_end(const Cursor *c) {
    return at_closer(c) || keyword_role(c->token->keyword) == KEYWORD_CLAUSE;
}

static bool next_item(Cursor *c, unsigned trailing_rule) {
    if (!cursor_accept(c, ','))
        return false;
    if (!cursor_has(c, trailing_rule) || !cursor_at_list_end(c))
        return true;
    return !at_closer(c) && !keyword_is_reserved(c->dialect, c->token->keyword);
}

bool cursor_next_item(Cursor *c) {
    return next_item(c, HAS_TRAILING_COMMAS_ANYWHERE);
}

bool cursor_next_column(Cursor *c) {
    return next_item(c, HAS_TRAILING_COMMAS);
}

Str cursor_source_since(const Cursor *c, const Token *first) {
    if (c->token == first)
        return (Str){0};
    return str_slice(c->text, first->at, c->token[-1].at + c->token[-1].len);
}

Str cursor_text_since(const Cursor *c, const Token *first) {
    if (cursor_failed(c))
        return (Str){0};
    return token_normalise(c->out, c->dialect, c->text, first, c->token);
}

Str cursor_words_since(const Cursor *c, const Token *first) {
    return str_lower(c->out, cursor_text_since(c, first));
}

uint32_t cursor_enter(Cursor *c) {
    if (++c->nesting > PARSER_MAX_NESTING)
        cursor_fail(c, "the SQL is nested more than %d levels deep", PARSER_MAX_NESTING);
    uint32_t outer_height = c->height;
    c->height = 0;
    return outer_height;
}

void cursor_leave(Cursor *c, uint32_t entered) {
    c->nesting--;
    c->height += NODES_PER_LEVEL - 1;
    cursor_grow(c);
    if (c->height < entered)
        c->height = entered;
}

void cursor_grow(Cursor *c) {
    if (++c->height > AST_MAX_HEIGHT)
        cursor_fail(c, "a chain of operators or joins is more than %d long", AST_MAX_HEIGHT);
}
