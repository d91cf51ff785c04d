#include "project/dbt/python.h"

#include "base/yaml_scalar.h"

typedef struct {
    Arena *out;
    Str path, code;
    size_t at;
    uint32_t line;
    PythonModel *model;
} Scanner;

static char peek(const Scanner *scanner) {
    if (scanner->at >= scanner->code.len)
        return '\0';
    return scanner->code.ptr[scanner->at];
}

static Str rest(const Scanner *scanner) {
    return str_slice(scanner->code, scanner->at, scanner->code.len);
}

static char advance(Scanner *scanner) {
    char c = peek(scanner);
    scanner->at += scanner->at < scanner->code.len;
    scanner->line += c == '\n';
    return c;
}

static void skip_space(Scanner *scanner) {
    for (;;) {
        if (peek(scanner) == '#')
            while (rest(scanner).len && peek(scanner) != '\n')
                advance(scanner);
        if (!ascii_is_space(peek(scanner)) && peek(scanner) != '\\')
            return;
        advance(scanner);
    }
}

static bool accept(Scanner *scanner, char c) {
    skip_space(scanner);
    if (peek(scanner) != c)
        return false;
    advance(scanner);
    return true;
}

static bool is_quote(char c) {
    return c == '"' || c == '\'';
}

static bool is_word_character(char c) {
    return ascii_is_letter(c) || ascii_is_digit(c) || c == '_' || (c & 0x80);
}

static Str read_word(Scanner *scanner) {
    size_t start = scanner->at;
    while (is_word_character(peek(scanner)))
        advance(scanner);
    return str_slice(scanner->code, start, scanner->at);
}

static bool has_prefix(Str prefix, char letter) {
    return prefix.len && prefix.len <= 2 &&
           (ascii_lower(prefix.ptr[0]) == letter ||
            ascii_lower(prefix.ptr[prefix.len - 1]) == letter);
}

/* From the opening quote. The text goes to `value`, if that is not NULL. */
static void read_string(Scanner *scanner, bool is_raw, Buf *value) {
    Str triple = peek(scanner) == '"' ? STR("\"\"\"") : STR("'''");
    Str quote = str_slice(triple, 0, str_starts_with(rest(scanner), triple) ? 3 : 1);
    scanner->at += quote.len;
    while (rest(scanner).len && !str_starts_with(rest(scanner), quote)) {
        char c = advance(scanner);
        if (c == '\\') {
            c = advance(scanner);
            if (!is_raw && (c == 'n' || c == 't'))
                c = c == 'n' ? '\n' : '\t';
            else if (value && (is_raw || (!is_quote(c) && c != '\\')))
                buf_add_char(value, '\\');
        }
        if (value)
            buf_add_char(value, c);
    }
    scanner->at += rest(scanner).len ? quote.len : 0;
}

static const Data *read_literal(Scanner *scanner, size_t depth);

static const Data *read_sequence(Scanner *scanner, char closer, size_t depth) {
    DataVec items = {0};
    bool has_comma = false;
    while (!accept(scanner, closer)) {
        const Data *item = read_literal(scanner, depth + 1);
        if (!item)
            return NULL;
        vec_push(scanner->out, &items, item);
        has_comma |= accept(scanner, ',');
    }
    bool is_parenthesised = closer == ')' && items.len == 1 && !has_comma;
    return is_parenthesised ? items.items[0] : data_list(scanner->out, &items, scanner->line);
}

static const Data *read_dict(Scanner *scanner, size_t depth) {
    DataMapBuilder map = {scanner->out};
    while (!accept(scanner, '}')) {
        const Data *key = read_literal(scanner, depth + 1);
        const Data *value =
            data_is_scalar(key) && accept(scanner, ':') ? read_literal(scanner, depth + 1) : NULL;
        if (!value)
            return NULL;
        data_map_set_key(&map, key, value);
        accept(scanner, ',');
    }
    return data_map_finish(&map, scanner->line);
}

static const Data *read_number(Scanner *scanner, size_t start) {
    while (is_word_character(peek(scanner)) || peek(scanner) == '.' || peek(scanner) == '-')
        advance(scanner);
    Data *number = NEW(scanner->out, Data);
    number->text = str_slice(scanner->code, start, scanner->at);
    yaml_scalar_resolve(scanner->out, number);
    return number;
}

/* NULL if what follows is not a literal. */
static const Data *read_literal(Scanner *scanner, size_t depth) {
    if (depth > PYTHON_DEPTH_LIMIT)
        return NULL;
    if (accept(scanner, '['))
        return read_sequence(scanner, ']', depth);
    if (accept(scanner, '('))
        return read_sequence(scanner, ')', depth);
    if (accept(scanner, '{'))
        return read_dict(scanner, depth);
    if (ascii_is_digit(peek(scanner)) || peek(scanner) == '-' || peek(scanner) == '.')
        return read_number(scanner, scanner->at);

    Str word = read_word(scanner);
    if (str_is(word, "True") || str_is(word, "False"))
        return data_bool(str_is(word, "True"));
    if (str_is(word, "None"))
        return data_null();
    if (!is_quote(peek(scanner)) || has_prefix(word, 'f'))
        return NULL;
    Buf text = {scanner->out};
    for (bool is_raw = has_prefix(word, 'r'); is_quote(peek(scanner)); is_raw = false) {
        read_string(scanner, is_raw, &text);
        skip_space(scanner);
    }
    return data_string(scanner->out, buf_str(&text));
}

static bool read_arguments(Scanner *scanner, DataVec *positional, DataMapBuilder *named) {
    while (!accept(scanner, ')')) {
        Scanner before = *scanner;
        Str name = read_word(scanner);
        if (!name.len || !accept(scanner, '=')) {
            *scanner = before;
            name = (Str){0};
        }
        const Data *value = read_literal(scanner, 0);
        if (!value)
            return false;
        if (name.len)
            data_map_set(named, name, value);
        else
            vec_push(scanner->out, positional, value);
        accept(scanner, ',');
    }
    return true;
}

/* From after the word `dbt`. */
static void read_call(Scanner *scanner) {
    if (!accept(scanner, '.'))
        return;
    skip_space(scanner);
    Str function = read_word(scanner);
    bool is_config = str_is(function, "config");
    EngineRef ref = {.is_source = str_is(function, "source"), .line = scanner->line};
    if (!(is_config || ref.is_source || str_is(function, "ref")) || !accept(scanner, '('))
        return;

    PythonModel *model = scanner->model;
    DataVec positional = {0};
    DataMapBuilder builder = {scanner->out};
    bool is_literal = read_arguments(scanner, &positional, &builder);
    const Data *named = data_map_finish(&builder, ref.line);
    if (!is_literal || (!is_config && !positional.len)) {
        if (!diag_failed(&model->error))
            diag_set(scanner->out, &model->error, (Place){scanner->path, ref.line},
                     "the arguments of dbt.%.*s() must be literals", STR_ARG(function));
    } else if (is_config) {
        vec_push(scanner->out, &model->configs, positional.len ? positional.items[0] : named);
    } else {
        ref.name = data_text(vec_last(&positional));
        ref.package = positional.len > 1 ? data_text(positional.items[0]) : (Str){0};
        ref.version = data_text(data_get(named, data_get(named, "v") ? "v" : "version"));
        vec_push(scanner->out, &model->refs, ref);
    }
}

static void scan(Scanner *scanner, bool in_string);

/* The braces of an f-string hold code, so its text is searched for calls. */
static void skip_string(Scanner *scanner, Str prefix) {
    Scanner inside = *scanner;
    read_string(scanner, false, NULL);
    if (has_prefix(prefix, 'f')) {
        inside.code.len = scanner->at;
        scan(&inside, true);
    }
}

static void scan(Scanner *scanner, bool in_string) {
    while (rest(scanner).len) {
        Str word = read_word(scanner);
        if (!in_string && is_quote(peek(scanner)))
            skip_string(scanner, word);
        else if (str_is(word, "dbt"))
            read_call(scanner);
        else if (!in_string && peek(scanner) == '#')
            skip_space(scanner);
        else if (!word.len)
            advance(scanner);
    }
}

PythonModel python_read_model(Arena *out, Str path, Str code) {
    PythonModel model = {0};
    Scanner scanner = {out, path, code, .line = 1, .model = &model};
    scan(&scanner, false);
    return model;
}

Hash python_hash_code(Str code) {
    Scanner scanner = {.code = code};
    Hash hash = {0};
    while (rest(&scanner).len) {
        size_t start = scanner.at;
        bool in_comment = false;
        while (rest(&scanner).len && peek(&scanner) != '\n') {
            in_comment |= peek(&scanner) == '#';
            if (!in_comment && is_quote(peek(&scanner)))
                read_string(&scanner, false, NULL);
            else
                advance(&scanner);
        }
        advance(&scanner);
        Str line = str_slice(code, start, scanner.at), text = str_trim(line);
        if (text.len > 0 && text.ptr[0] != '#')
            hash = hash_mix_str(hash, str_slice(line, 0, (size_t)(text.ptr - line.ptr) + text.len));
    }
    return hash;
}

void python_write_string_repr(Buf *out, Str text) {
    bool prefers_double =
        str_find_char(text, '\'') != STR_NOT_FOUND && str_find_char(text, '"') == STR_NOT_FOUND;
    char quote = prefers_double ? '"' : '\'';
    buf_add_char(out, quote);
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (c == '\n' || c == '\t' || c == '\r') {
            buf_add_char(out, '\\');
            buf_add_char(out, "ntr"[(c == '\t') + 2 * (c == '\r')]);
        } else if ((unsigned char)c < ' ' || c == 0x7f) {
            buf_printf(out, "\\x%02x", (unsigned)c);
        } else if (str_starts_with(str_slice(text, i, text.len), STR("\xc2\xa0"))) {
            buf_add_c(out, "\\xa0");
            i++;
        } else {
            if (c == quote || c == '\\')
                buf_add_char(out, '\\');
            buf_add_char(out, c);
        }
    }
    buf_add_char(out, quote);
}

static void write_items(Buf *out, const Data *value, const char *brackets) {
    buf_add_char(out, brackets[0]);
    for (size_t i = 0; i < value->len; i++) {
        if (i)
            buf_add_c(out, ", ");
        if (value->kind == DATA_MAP) {
            python_write_repr(out, value->keys[i]);
            buf_add_c(out, ": ");
        }
        python_write_repr(out, value->items[i]);
    }
    buf_add_char(out, brackets[1]);
}

void python_write_repr(Buf *out, const Data *value) {
    switch (value->kind) {
    case DATA_NULL:
        buf_add_c(out, "None");
        break;
    case DATA_BOOL:
        buf_add_c(out, value->boolean ? "True" : "False");
        break;
    case DATA_INT:
        buf_add(out, data_int(out->arena, value->integer)->text);
        break;
    case DATA_FLOAT:
        buf_add(out, data_float(out->arena, value->real)->text);
        break;
    case DATA_STRING:
        python_write_string_repr(out, value->text);
        break;
    case DATA_LIST:
        write_items(out, value, "[]");
        break;
    case DATA_MAP:
        write_items(out, value, "{}");
        break;
    }
}

void python_write_str(Buf *out, const Data *value) {
    if (value->kind == DATA_STRING)
        buf_add(out, value->text);
    else
        python_write_repr(out, value);
}
