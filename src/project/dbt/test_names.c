#include "project/dbt/test_names.h"

#include <md5.h>

#include "project/dbt/python_repr.h"

enum { DIGEST_LENGTH = 10 };

static StrVec sorted_keys(Arena *scratch, const Data *map) {
    StrVec keys = {0};
    for (size_t i = 0; i < map->len; i++)
        vec_push(scratch, &keys, data_key_at(map, i));
    strvec_sort_unique(&keys);
    return keys;
}

/* Each run of other characters than letters, digits and `_` becomes one `_`. */
static void add_argument(Buf *name, Arena *scratch, const Data *value, size_t position) {
    Buf text = {scratch};
    python_write_str(&text, value);
    if (position)
        buf_add_c(name, "__");
    bool in_run = false;
    for (size_t i = 0; i < text.len; i++) {
        char c = text.items[i];
        bool is_kept = ascii_is_letter(c) || ascii_is_digit(c) || c == '_';
        if (is_kept)
            buf_add_char(name, c);
        else if (!in_run)
            buf_add_char(name, '_');
        in_run = !is_kept;
    }
}

static void add_part(Buf *name, Str part) {
    if (!part.len)
        return;
    buf_add(name, part);
    buf_add_char(name, '_');
}

Str test_name_make(Arena *out, Arena *scratch, const TestCall *call) {
    const EngineRef *subject = call->subject;
    Buf name = {scratch};
    add_part(&name, call->package);
    add_part(&name, subject->is_source ? STR("source") : (Str){0});
    add_part(&name, call->macro);
    add_part(&name, subject->package);
    add_part(&name, subject->name);
    if (subject->version.len)
        add_part(&name, str_concat(scratch, STR("v"), subject->version));

    StrVec keys = sorted_keys(scratch, call->arguments);
    size_t position = 0;
    for (size_t k = 0; k < keys.len; k++) {
        const Data *value = data_find(call->arguments, keys.items[k]);
        if (value->kind != DATA_LIST && value->kind != DATA_MAP)
            add_argument(&name, scratch, value, position++);
        for (size_t i = 0; i < value->len; i++)
            add_argument(&name, scratch, value->items[i], position++);
    }
    return str_copy(out, buf_str(&name));
}

void test_name_write_subject(Buf *out, const EngineRef *subject) {
    buf_add_c(out, subject->is_source ? "source('" : "ref('");
    if (subject->is_source) {
        buf_add(out, subject->package);
        buf_add_c(out, "', '");
    }
    buf_add(out, subject->name);
    if (subject->version.len) {
        buf_add_c(out, "', version='");
        buf_add(out, subject->version);
    }
    buf_add_c(out, "')");
}

/* As repr(), but with keys in order and every scalar as a string. */
static void write_canonical(Buf *out, const Data *value) {
    if (value->kind != DATA_LIST && value->kind != DATA_MAP) {
        Buf text = {out->arena};
        if (value->kind != DATA_STRING)
            python_write_str(&text, value);
        python_write_string_repr(out, value->kind == DATA_STRING ? value->text : buf_str(&text));
        return;
    }
    bool is_map = value->kind == DATA_MAP;
    StrVec keys = is_map ? sorted_keys(out->arena, value) : (StrVec){0};
    buf_add_char(out, is_map ? '{' : '[');
    for (size_t i = 0; i < value->len; i++) {
        if (i)
            buf_add_c(out, ", ");
        if (is_map) {
            python_write_string_repr(out, keys.items[i]);
            buf_add_c(out, ": ");
        }
        write_canonical(out, is_map ? data_find(value, keys.items[i]) : value->items[i]);
    }
    buf_add_char(out, is_map ? '}' : ']');
}

Str test_name_digest(Arena *scratch, const TestCall *call, Str name) {
    Buf model = {scratch};
    buf_add_c(&model, "{{ get_where_subquery(");
    test_name_write_subject(&model, call->subject);
    buf_add_c(&model, ") }}");
    DataMapBuilder arguments = {scratch};
    data_map_set_all(&arguments, call->arguments);
    data_map_set(&arguments, STR("model"), data_string(scratch, buf_str(&model)));

    Buf text = {scratch};
    buf_add(&text, name);
    buf_add_c(&text, "{'kwargs': ");
    write_canonical(&text, data_map_finish(&arguments, 0));
    buf_add_c(&text, ", 'name': '");
    buf_add(&text, call->macro);
    buf_add_c(&text, "', 'namespace': '");
    buf_add(&text, call->package.len ? call->package : STR("None"));
    buf_add_c(&text, "'}");

    char *digest = arena_alloc(scratch, MD5_DIGEST_STRING_LENGTH);
    MD5Data((const uint8_t *)text.items, text.len, digest);
    return (Str){digest + MD5_DIGEST_STRING_LENGTH - 1 - DIGEST_LENGTH, DIGEST_LENGTH};
}
