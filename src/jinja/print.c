/* print.c - Python's str(), repr() and json.dumps(). */
#include <inttypes.h>
#include <math.h>

#include "jinja/builtins.h"

typedef struct {
    Jinja *jinja;
    Buf text;
    bool sorts_keys;
    int indent;             /* for JSON; negative for one line */
    VEC(const void *) open; /* the containers being printed */
} Printer;

static void put(Printer *printer, const char *text) {
    jinja_add_text(printer->jinja, &printer->text, str_from(text));
}

static void put_str(Printer *printer, Str text) {
    jinja_add_text(printer->jinja, &printer->text, text);
}

/* False if the value is inside itself, or too deep. After true, the caller pops `open`. */
static bool open_container(Printer *printer, JinjaValue value) {
    const void *container = jinja_has_list(value) ? (const void *)value.list : value.dict;
    for (size_t i = 0; i < printer->open.len; i++)
        if (printer->open.items[i] == container)
            return false;
    if (!jinja_depth_fits(printer->jinja, printer->open.len))
        return false;
    vec_push(printer->jinja->arena, &printer->open, container);
    return true;
}

static const JinjaEntry *entries_to_print(Printer *printer, const JinjaDict *dict) {
    if (!printer->sorts_keys)
        return dict->items;
    JinjaEntry *sorted = arena_copy(printer->jinja->arena, dict->items, dict->len * sizeof *sorted);
    jinja_sort(printer->jinja, sorted, dict->len, false);
    return sorted;
}

static bool is_hidden(Jinja *jinja, JinjaValue value) {
    return value.kind == JINJA_UNKNOWN || (jinja->masks && jinja_own_doubt(jinja, value));
}

static Str hidden_text(Jinja *jinja, JinjaValue value) {
    const JinjaSplice *splice = jinja_splice_of(value);
    if (splice)
        return jinja->masks ? splice->masked : splice->guessed;
    return jinja_placeholder(jinja->arena, jinja_own_doubt(jinja, value));
}

/* ---- repr ---- */

static bool is_plain_ascii(char c) {
    return c >= ' ' && c <= '~' && c != '\\';
}

static void put_quoted(Printer *printer, Str text) {
    bool has_single = str_find_char(text, '\'') != STR_NOT_FOUND;
    char quote = has_single && str_find_char(text, '"') == STR_NOT_FOUND ? '"' : '\'';
    Buf *out = &printer->text;
    vec_reserve(out->arena, out, out->len + text.len + 2);
    buf_add_char(out, quote);
    size_t at = 0;
    while (at < text.len && is_plain_ascii(text.ptr[at]) && text.ptr[at] != quote)
        at++;
    buf_add(out, str_slice(text, 0, at));
    while (at < text.len) {
        uint32_t c = text_next_character(text, &at);
        if (c == (uint32_t)quote || c == '\\')
            buf_add_char(out, '\\');
        if (jinja_char_is_printable(c))
            text_add_character(out, c);
        else if (c == '\n' || c == '\r' || c == '\t')
            buf_printf(out, "\\%c", "tn..r"[c - '\t']);
        else
            buf_printf(out, c < 0x100 ? "\\x%02x" : "\\u%04x", c);
    }
    buf_add_char(out, quote);
    jinja_spend(printer->jinja, text.len / 8);
    jinja_text_fits(printer->jinja, out->len);
}

static void put_repr(Printer *printer, JinjaValue value);

static void put_range(Printer *printer, const JinjaList *range) {
    int64_t first = range->len > 0 ? range->items[0].integer : 0;
    uint64_t step = range->len > 1 ? (uint64_t)range->items[1].integer - (uint64_t)first : 1;
    buf_printf(&printer->text, "range(%" PRId64 ", %" PRId64, first,
               (int64_t)((uint64_t)first + step * range->len));
    if (step != 1)
        buf_printf(&printer->text, ", %" PRId64, (int64_t)step);
    put(printer, ")");
}

static void put_list(Printer *printer, JinjaValue value) {
    bool is_tuple = value.kind == JINJA_TUPLE;
    const char *view = is_tuple ? NULL : value.list->python_type;
    if (!open_container(printer, value)) {
        put(printer, is_tuple ? "(...)" : "[...]");
        return;
    }
    if (view)
        buf_printf(&printer->text, "%s(", view);
    put(printer, is_tuple ? "(" : "[");
    for (size_t i = 0; i < value.list->len && jinja_spend(printer->jinja, 1); i++) {
        put(printer, i > 0 ? ", " : "");
        put_repr(printer, value.list->items[i]);
    }
    put(printer, is_tuple && value.list->len == 1 ? "," : "");
    put(printer, is_tuple ? ")" : "]");
    put(printer, view ? ")" : "");
    printer->open.len--;
}

static void put_dict(Printer *printer, JinjaValue value) {
    if (value.kind == JINJA_SET && value.dict->len == 0) {
        put(printer, "set()");
        return;
    }
    if (!open_container(printer, value)) {
        put(printer, "{...}");
        return;
    }
    const JinjaEntry *entries = entries_to_print(printer, value.dict);
    put(printer, "{");
    for (size_t i = 0; i < value.dict->len && jinja_spend(printer->jinja, 1); i++) {
        put(printer, i > 0 ? ", " : "");
        put_repr(printer, entries[i].key);
        if (value.kind == JINJA_DICT) {
            put(printer, ": ");
            put_repr(printer, entries[i].value);
        }
    }
    put(printer, "}");
    printer->open.len--;
}

static void put_object(Printer *printer, JinjaValue value) {
    const JinjaClass *type = value.object.type;
    if (type->repr) {
        put_str(printer, type->repr(printer->jinja, value.object.self));
        return;
    }
    buf_printf(&printer->text, "<%s", type->name);
    if (type == &jinja_namespace_class) {
        put(printer, " ");
        put_dict(printer, (JinjaValue){.kind = JINJA_DICT, .dict = value.object.self});
    } else if (type->str) {
        put(printer, " ");
        put_str(printer, type->str(printer->jinja, value.object.self));
    }
    put(printer, ">");
}

static void put_repr(Printer *printer, JinjaValue value) {
    Jinja *jinja = printer->jinja;
    /* Only of text with pieces is the type certain, so a plain placeholder is never quoted. */
    if (is_hidden(jinja, value) && jinja_splice_of(value)) {
        put_quoted(printer, hidden_text(jinja, value));
        return;
    }
    switch (is_hidden(jinja, value) ? JINJA_UNKNOWN : value.kind) {
    case JINJA_UNKNOWN:
        put_str(printer, hidden_text(jinja, value));
        break;
    case JINJA_UNDEFINED:
        put(printer, "Undefined");
        break;
    case JINJA_NONE:
        put(printer, "None");
        break;
    case JINJA_BOOL:
        put(printer, value.boolean ? "True" : "False");
        break;
    case JINJA_INT:
        buf_printf(&printer->text, "%" PRId64, value.integer);
        break;
    case JINJA_FLOAT:
        jinja->steps += 32;
        put_str(printer, jinja_float_repr(jinja->arena, value.real));
        break;
    case JINJA_STRING:
        put_quoted(printer, value.string);
        break;
    case JINJA_LIST:
    case JINJA_TUPLE:
        if (jinja_is_list_as(value, "range"))
            put_range(printer, value.list);
        else
            put_list(printer, value);
        break;
    case JINJA_DICT:
    case JINJA_SET:
        put_dict(printer, value);
        break;
    case JINJA_FUNCTION:
        buf_printf(&printer->text, "<function %s>", value.function.native->name);
        break;
    case JINJA_MACRO:
        buf_printf(&printer->text, "<Macro '%.*s'>", STR_ARG(value.macro.definition->name));
        break;
    case JINJA_OBJECT:
        put_object(printer, value);
        break;
    }
}

static Str repr_of(Jinja *jinja, JinjaValue value, bool sorts_keys) {
    Printer printer = {jinja, {jinja->arena}, sorts_keys};
    put_repr(&printer, value);
    return buf_str(&printer.text);
}

Str jinja_repr(Jinja *jinja, JinjaValue value) {
    return repr_of(jinja, value, false);
}

Str jinja_sorted_repr(Jinja *jinja, JinjaValue value) {
    return repr_of(jinja, value, true);
}

Str jinja_str(Jinja *jinja, JinjaValue value) {
    if (is_hidden(jinja, value))
        return hidden_text(jinja, value);
    if (value.kind == JINJA_STRING)
        return value.string;
    if (value.kind == JINJA_UNDEFINED)
        return (Str){0};
    if (value.kind == JINJA_OBJECT && value.object.type->str)
        return value.object.type->str(jinja, value.object.self);
    return jinja_repr(jinja, value);
}

/* ---- JSON ---- */

static void put_json_string(Printer *printer, Str text) {
    static const char specials[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    Buf *out = &printer->text;
    buf_add_char(out, '"');
    for (size_t at = 0; at < text.len;) {
        uint32_t c = text_next_character(text, &at);
        size_t special = c < 0x80 ? str_find_char(str_from(specials), (char)c) : STR_NOT_FOUND;
        if (special != STR_NOT_FOUND)
            buf_printf(out, "\\%c", letters[special]);
        else if (c >= ' ' && c <= '~')
            buf_add_char(out, (char)c);
        else if (c < 0x10000)
            buf_printf(out, "\\u%04x", c);
        else
            buf_printf(out, "\\u%04x\\u%04x", 0xD800 + ((c - 0x10000) >> 10), 0xDC00 + (c & 0x3FF));
    }
    buf_add_char(out, '"');
    jinja_spend(printer->jinja, text.len / 8);
    jinja_text_fits(printer->jinja, out->len);
}

/* For none, a boolean or a number. */
static Str json_scalar(Jinja *jinja, JinjaValue value) {
    if (value.kind == JINJA_NONE)
        return STR("null");
    if (value.kind == JINJA_BOOL)
        return value.boolean ? STR("true") : STR("false");
    if (value.kind == JINJA_FLOAT && isnan(value.real))
        return STR("NaN");
    if (value.kind == JINJA_FLOAT && isinf(value.real))
        return value.real > 0 ? STR("Infinity") : STR("-Infinity");
    if (!jinja_is_any_number(value))
        jinja_fail_type(jinja, "a value that JSON can hold", value);
    return jinja_repr(jinja, value);
}

static void break_json_line(Printer *printer) {
    put(printer, "\n");
    jinja_add_repeated(printer->jinja, &printer->text, STR(" "),
                       (size_t)printer->indent * printer->open.len);
}

static bool is_json_string(Jinja *jinja, JinjaValue value) {
    return value.kind == JINJA_STRING || is_hidden(jinja, value);
}

static void put_json(Printer *printer, JinjaValue value);

static void put_json_container(Printer *printer, JinjaValue value) {
    Jinja *jinja = printer->jinja;
    if (!open_container(printer, value)) {
        jinja_fail(jinja, "JSON cannot hold a value that contains itself");
        return;
    }
    bool is_dict = value.kind == JINJA_DICT;
    const JinjaEntry *entries = is_dict ? entries_to_print(printer, value.dict) : NULL;
    size_t count = is_dict ? value.dict->len : value.list->len;
    put(printer, is_dict ? "{" : "[");
    for (size_t i = 0; i < count && jinja_spend(jinja, 1); i++) {
        if (i > 0)
            put(printer, printer->indent < 0 ? ", " : ",");
        if (printer->indent >= 0)
            break_json_line(printer);
        if (is_dict) {
            JinjaValue key = entries[i].key;
            put_json_string(printer, is_json_string(jinja, key) ? jinja_str(jinja, key)
                                                                : json_scalar(jinja, key));
            put(printer, ": ");
        }
        put_json(printer, is_dict ? entries[i].value : value.list->items[i]);
    }
    printer->open.len--;
    if (printer->indent >= 0 && count > 0)
        break_json_line(printer);
    put(printer, is_dict ? "}" : "]");
}

static void put_json(Printer *printer, JinjaValue value) {
    Jinja *jinja = printer->jinja;
    if (is_json_string(jinja, value))
        put_json_string(printer, jinja_str(jinja, value));
    else if (value.kind == JINJA_DICT || value.kind == JINJA_TUPLE ||
             (value.kind == JINJA_LIST && !value.list->python_type))
        put_json_container(printer, value);
    else
        put_str(printer, json_scalar(jinja, value));
}

Str jinja_json(Jinja *jinja, JinjaValue value, bool sort_keys, int indent) {
    Printer printer = {jinja, {jinja->arena}, sort_keys, indent};
    put_json(&printer, value);
    return buf_str(&printer.text);
}
