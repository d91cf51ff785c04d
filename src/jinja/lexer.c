#include "jinja/lexer.h"

#include "jinja/template.h"
#include "jinja/unicode.h"

static char char_at(Str text, size_t at) {
    return (char)(at < text.len ? text.ptr[at] : 0);
}

static size_t skip_spaces(Str text, size_t at) {
    while (at < text.len && ascii_is_space(text.ptr[at]))
        at++;
    if ((unsigned char)char_at(text, at) < 0x80)
        return at;
    return text.len - jinja_text_strip(str_slice(text, at, text.len), NULL, JINJA_LEFT).len;
}

static bool is_space_control(char c) {
    return c == '-' || c == '+';
}

size_t jinja_find_markup(Str text, size_t at) {
    for (;; at++) {
        size_t brace = str_find_char(str_slice(text, at, text.len), '{');
        if (brace == STR_NOT_FOUND)
            return text.len;
        at += brace;
        char next = char_at(text, at + 1);
        if (next == '{' || next == '%' || next == '#')
            return at;
    }
}

bool jinja_has_markup(Str text) {
    return jinja_find_markup(text, 0) < text.len;
}

size_t jinja_skip_string(Str text, size_t at) {
    char quote = text.ptr[at];
    for (at++; at < text.len; at += text.ptr[at] == '\\' ? 2 : 1)
        if (text.ptr[at] == quote)
            return at + 1;
    return STR_NOT_FOUND;
}

size_t jinja_match_bare_tag(Str text, size_t at, Str word) {
    if (char_at(text, at + 1) != '%')
        return 0;
    at = skip_spaces(text, at + 2 + is_space_control(char_at(text, at + 2)));
    if (!str_starts_with(str_slice(text, at, text.len), word))
        return 0;
    at = skip_spaces(text, at + word.len);
    at += is_space_control(char_at(text, at));
    return char_at(text, at) == '%' && char_at(text, at + 1) == '}' ? at + 2 : 0;
}

size_t jinja_find_endraw(Str text, size_t at) {
    for (; (at = jinja_find_markup(text, at)) < text.len; at++)
        if (jinja_match_bare_tag(text, at, STR("endraw")))
            return at;
    return STR_NOT_FOUND;
}

static Str with_plain_line_ends(Arena *out, Str source) {
    if (str_find_char(source, '\r') == STR_NOT_FOUND)
        return source;
    Buf plain = {out};
    for (size_t i = 0; i < source.len; i++) {
        if (source.ptr[i] != '\r')
            buf_add_char(&plain, source.ptr[i]);
        else if (char_at(source, i + 1) != '\n')
            buf_add_char(&plain, '\n');
    }
    return buf_str(&plain);
}

JinjaLexer jinja_lexer(Arena *out, Place start, Str source, Diag *error) {
    source = with_plain_line_ends(out, source);
    source.len -= str_ends_with(source, STR("\n"));
    return (JinjaLexer){out, error, start.path, source, .line = start.line ? start.line : 1};
}

static JinjaToken fail(JinjaLexer *lexer, const char *message, const char *hint) {
    diag_set(lexer->arena, lexer->error, (Place){lexer->path, lexer->line}, "%s", message);
    lexer->error->hint = str_from(hint);
    return (JinjaToken){JINJA_TOKEN_END, lexer->line};
}

static void move_to(JinjaLexer *lexer, size_t at) {
    lexer->line += (uint32_t)jinja_text_count_newlines(str_slice(lexer->source, lexer->at, at));
    lexer->at = at;
}

static JinjaToken take(JinjaLexer *lexer, JinjaTokenKind kind, size_t end) {
    JinjaToken token = {kind, lexer->line, str_slice(lexer->source, lexer->at, end)};
    lexer->at = end;
    return token;
}

/* Moves to `end`, where a tag ends, and past the white space that a `-` in it removes. */
static void leave_tag(JinjaLexer *lexer, size_t end, bool strips) {
    move_to(lexer, strips ? skip_spaces(lexer->source, end) : end);
    lexer->closer = 0;
}

/* The text from here to the tag at `tag`. */
static JinjaToken take_text(JinjaLexer *lexer, size_t tag) {
    JinjaToken token = {JINJA_TOKEN_TEXT, lexer->line, str_slice(lexer->source, lexer->at, tag)};
    if (char_at(lexer->source, tag + 2) == '-')
        token.text = jinja_text_strip(token.text, NULL, JINJA_RIGHT);
    move_to(lexer, tag);
    return token;
}

static JinjaToken take_raw(JinjaLexer *lexer, size_t body) {
    Str source = lexer->source;
    size_t closing = jinja_find_endraw(source, body);
    if (closing == STR_NOT_FOUND)
        return fail(lexer, "'raw' is never closed", "Add {% endraw %}.");
    leave_tag(lexer, body, source.ptr[body - 3] == '-');
    JinjaToken token = take_text(lexer, closing);
    size_t end = jinja_match_bare_tag(source, closing, STR("endraw"));
    leave_tag(lexer, end, source.ptr[end - 3] == '-');
    return token;
}

/* May give an empty text, as for a comment. */
static JinjaToken next_outside_tag(JinjaLexer *lexer) {
    Str source = lexer->source;
    size_t tag = jinja_find_markup(source, lexer->at);
    if (tag > lexer->at)
        return take_text(lexer, tag);
    if (tag == source.len)
        return (JinjaToken){JINJA_TOKEN_END, lexer->line};

    size_t inside = tag + 2 + is_space_control(char_at(source, tag + 2));
    if (source.ptr[tag + 1] == '#') {
        size_t length = str_find(str_slice(source, inside, source.len), STR("#}"));
        if (length == STR_NOT_FOUND)
            return fail(lexer, "a comment is never closed", "Add #}.");
        leave_tag(lexer, inside + length + 2, length > 0 && source.ptr[inside + length - 1] == '-');
        return (JinjaToken){JINJA_TOKEN_TEXT};
    }
    size_t raw_body = jinja_match_bare_tag(source, tag, STR("raw"));
    if (raw_body)
        return take_raw(lexer, raw_body);
    bool prints = source.ptr[tag + 1] == '{';
    lexer->closer = prints ? '}' : '%';
    return take(lexer, prints ? JINJA_TOKEN_PRINT_OPEN : JINJA_TOKEN_TAG_OPEN, inside);
}

/* Reads up to `most` digits at `*at`, and says whether there were that many. */
static bool read_code(Str text, size_t *at, int base, size_t most, uint32_t *code) {
    size_t count = 0;
    for (*code = 0; count < most && jinja_digit_value(char_at(text, *at)) < base; count++)
        *code = *code * (uint32_t)base + (uint32_t)jinja_digit_value(text.ptr[(*at)++]);
    return count == most;
}

/* Decodes the escape whose backslash precedes `*at`. One that Python does not know is kept. */
static bool add_escape(Buf *value, Str text, size_t *at) {
    static const char letters[] = "\\'\"abfnrtv", meanings[] = "\\'\"\a\b\f\n\r\t\v";
    char c = text.ptr[*at];
    size_t known = str_find_char(str_from(letters), c);
    uint32_t code;
    if (known != STR_NOT_FOUND) {
        buf_add_char(value, meanings[known]);
        (*at)++;
    } else if (c == '\n') {
        (*at)++;
    } else if (jinja_digit_value(c) < 8) {
        read_code(text, at, 8, 3, &code);
        text_add_character(value, code);
    } else if (c == 'x' || c == 'u' || c == 'U') {
        size_t digits = c == 'U' ? 8 : 4;
        (*at)++;
        if (!read_code(text, at, 16, c == 'x' ? 2 : digits, &code) || code > 0x10FFFF)
            return false;
        text_add_character(value, code);
    } else {
        buf_add_char(value, '\\');
    }
    return c != 'N';
}

static JinjaToken take_string(JinjaLexer *lexer) {
    size_t end = jinja_skip_string(lexer->source, lexer->at);
    if (end == STR_NOT_FOUND)
        return fail(lexer, "a string is never closed", "Add the closing quote.");
    Str text = str_slice(lexer->source, lexer->at + 1, end - 1);
    if (str_find_char(text, '\\') != STR_NOT_FOUND) {
        Buf value = {lexer->arena};
        for (size_t at = 0; at < text.len;) {
            char c = text.ptr[at++];
            if (c != '\\')
                buf_add_char(&value, c);
            else if (!add_escape(&value, text, &at))
                return fail(lexer, "a string has an invalid escape", "Write a backslash as \\\\.");
        }
        text = buf_str(&value);
    }
    JinjaToken token = {JINJA_TOKEN_STRING, lexer->line, text};
    move_to(lexer, end);
    return token;
}

/* Digits, with single underscores between them. */
static size_t skip_digits(Str text, size_t at, int base) {
    while (jinja_digit_value(char_at(text, at + (char_at(text, at) == '_'))) < base)
        at += 1 + (text.ptr[at] == '_');
    return at;
}

static JinjaToken take_number(JinjaLexer *lexer) {
    Str source = lexer->source;
    size_t start = lexer->at, whole = skip_digits(source, start, 10), end = whole;
    /* In `rows.0.1` the digits are two subscripts. */
    if (source.ptr[start - 1] != '.') {
        if (char_at(source, end) == '.' && ascii_is_digit(char_at(source, end + 1)))
            end = skip_digits(source, end + 1, 10);
        char sign = char_at(source, end + 1);
        size_t exponent = end + 1 + (sign == '+' || sign == '-');
        if (ascii_lower(char_at(source, end)) == 'e' && ascii_is_digit(char_at(source, exponent)))
            end = skip_digits(source, exponent, 10);
    }
    if (end > whole)
        return take(lexer, JINJA_TOKEN_FLOAT, end);
    size_t prefix = str_find_char(STR("box"), ascii_lower(char_at(source, start + 1)));
    if (source.ptr[start] == '0' && prefix != STR_NOT_FOUND) {
        static const int bases[] = {2, 8, 16};
        size_t prefixed = skip_digits(source, start + 2, bases[prefix]);
        end = prefixed > start + 2 ? prefixed : end;
    }
    return take(lexer, JINJA_TOKEN_INT, end);
}

static size_t skip_name(Str text, size_t at) {
    while (at < text.len) {
        char c = text.ptr[at];
        size_t next = at;
        if (ascii_is_word(c))
            next++;
        else if ((unsigned char)c < 0x80 || !jinja_char_is_letter(text_next_character(text, &next)))
            break;
        at = next;
    }
    return at;
}

static JinjaToken take_symbol(JinjaLexer *lexer) {
    char c = lexer->source.ptr[lexer->at], next = char_at(lexer->source, lexer->at + 1);
    if ((next == '=' && (c == '=' || c == '!' || c == '<' || c == '>')) ||
        (next == c && (c == '*' || c == '/')))
        return take(lexer, JINJA_TOKEN_SYMBOL, lexer->at + 2);
    if (c == '(' || c == '[' || c == '{')
        lexer->brackets++;
    else if (c == ')' || c == ']' || c == '}')
        lexer->brackets -= lexer->brackets > 0;
    /* The parser rejects whatever is no operator, and says what it expected. */
    size_t end = lexer->at;
    jinja_text_next(lexer->source, &end);
    return take(lexer, JINJA_TOKEN_SYMBOL, end);
}

static JinjaToken next_inside_tag(JinjaLexer *lexer) {
    Str source = lexer->source;
    size_t at = skip_spaces(source, lexer->at);
    if (at > lexer->at)
        move_to(lexer, at);
    if (at == source.len)
        return (JinjaToken){JINJA_TOKEN_END, lexer->line};

    char c = source.ptr[at];
    bool prints = lexer->closer == '}';
    size_t closer = at + (c == '-' || (c == '+' && !prints));
    if (lexer->brackets == 0 && char_at(source, closer) == lexer->closer &&
        char_at(source, closer + 1) == '}') {
        JinjaToken token =
            take(lexer, prints ? JINJA_TOKEN_PRINT_CLOSE : JINJA_TOKEN_TAG_CLOSE, closer + 2);
        leave_tag(lexer, lexer->at, c == '-');
        return token;
    }
    if (c == '\'' || c == '"')
        return take_string(lexer);
    if (ascii_is_digit(c))
        return take_number(lexer);
    size_t name_end = skip_name(source, at);
    return name_end > at ? take(lexer, JINJA_TOKEN_NAME, name_end) : take_symbol(lexer);
}

JinjaToken jinja_lexer_next(JinjaLexer *lexer) {
    while (!diag_failed(lexer->error)) {
        JinjaToken token = lexer->closer ? next_inside_tag(lexer) : next_outside_tag(lexer);
        if (token.kind != JINJA_TOKEN_TEXT || token.text.len > 0)
            return token;
    }
    return (JinjaToken){JINJA_TOKEN_END, lexer->line};
}
