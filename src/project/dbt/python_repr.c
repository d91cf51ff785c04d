#include "project/dbt/python_repr.h"

void python_write_string_repr(Buf *out, Str text) {
    bool prefers_double =
        str_find_char(text, '\'') != STR_NOT_FOUND && str_find_char(text, '"') == STR_NOT_FOUND;
    char quote = prefers_double ? '"' : '\'';
    buf_add_char(out, quote);
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (c >= ' ' && c <= '~' && c != quote && c != '\\') {
            buf_add_char(out, c);
        } else if (c == '\n' || c == '\t' || c == '\r') {
            buf_add_char(out, '\\');
            buf_add_char(out, (char)(c == '\n' ? 'n' : c == '\t' ? 't' : 'r'));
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
