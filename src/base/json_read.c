#include "base/json.h"

#include <yajl/yajl_parse.h>

/* A list or an object that is still open. A list uses the builder's values alone. */
typedef struct {
    DataMapBuilder members;
    const Data *key; /* of the member being read; NULL in a list */
    uint32_t line;
} Container;

typedef struct {
    Arena *out;
    Str text;
    yajl_handle parser;
    size_t counted; /* the bytes that `line` accounts for */
    uint32_t line;
    Container open[JSON_DEPTH_LIMIT];
    size_t depth;
    const Data *root;
} Reader;

enum { STOP, GO_ON };

static uint32_t current_line(Reader *reader) {
    size_t offset = yajl_get_bytes_consumed(reader->parser);
    for (; reader->counted < offset && reader->counted < reader->text.len; reader->counted++)
        reader->line += reader->text.ptr[reader->counted] == '\n';
    return reader->line;
}

static int add(Reader *reader, const Data *value) {
    if (reader->depth == 0) {
        reader->root = value;
        return GO_ON;
    }
    Container *parent = &reader->open[reader->depth - 1];
    if (parent->key)
        data_map_set_key(&parent->members, parent->key, value);
    else
        vec_push(reader->out, &parent->members.values, value);
    return GO_ON;
}

static Data *new_scalar(Reader *reader, Data scalar) {
    scalar.line = current_line(reader);
    return arena_copy(reader->out, &scalar, sizeof scalar);
}

static Data *new_string(Reader *reader, const void *text, size_t len) {
    Str copy = str_copy(reader->out, (Str){text, len});
    return new_scalar(reader, (Data){.kind = DATA_STRING, .text = copy});
}

static int on_null(void *reader) {
    return add(reader, new_scalar(reader, *data_null()));
}

static int on_bool(void *reader, int value) {
    return add(reader, new_scalar(reader, *data_bool(value)));
}

static int on_number(void *context, const char *text, size_t len) {
    Reader *reader = context;
    Data *number = new_string(reader, text, len);
    int64_t whole;
    if (str_to_int(number->text, &whole)) {
        number->kind = DATA_INT;
        number->integer = whole;
        return add(reader, number);
    }
    const char *terminated = str_to_c(reader->out, number->text);
    if (strpbrk(terminated, ".eE")) {
        number->kind = DATA_FLOAT;
        number->real = strtod(terminated, NULL);
    }
    return add(reader, number);
}

static int on_string(void *reader, const unsigned char *text, size_t len) {
    return add(reader, new_string(reader, text, len));
}

static int on_key(void *context, const unsigned char *text, size_t len) {
    Reader *reader = context;
    reader->open[reader->depth - 1].key = new_string(reader, text, len);
    return GO_ON;
}

static int on_open(void *context) {
    Reader *reader = context;
    if (reader->depth == JSON_DEPTH_LIMIT)
        return STOP;
    reader->open[reader->depth++] = (Container){{reader->out}, NULL, current_line(reader)};
    return GO_ON;
}

static int on_close_object(void *context) {
    Reader *reader = context;
    Container *object = &reader->open[--reader->depth];
    return add(reader, data_map_finish(&object->members, object->line));
}

static int on_close_list(void *context) {
    Reader *reader = context;
    const Container *list = &reader->open[--reader->depth];
    return add(reader, data_list(reader->out, &list->members.values, list->line));
}

static const yajl_callbacks callbacks = {
    .yajl_null = on_null,
    .yajl_boolean = on_bool,
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_start_map = on_open,
    .yajl_map_key = on_key,
    .yajl_end_map = on_close_object,
    .yajl_start_array = on_open,
    .yajl_end_array = on_close_list,
};

const Data *json_read(Arena *out, Str path, Str text, Diag *error) {
    Reader reader = {out, text, .line = 1};
    reader.parser = yajl_alloc(&callbacks, NULL, &reader);
    size_t offset = text.len;
    yajl_status status = yajl_parse(reader.parser, (const unsigned char *)text.ptr, text.len);
    if (status == yajl_status_ok)
        status = yajl_complete_parse(reader.parser);
    else
        offset = yajl_get_bytes_consumed(reader.parser);

    if (status == yajl_status_client_canceled) {
        diag_set(out, error, place_at(path, text, offset),
                 "JSON nests deeper than the limit of %d levels", JSON_DEPTH_LIMIT);
    } else if (status != yajl_status_ok) {
        unsigned char *problem = yajl_get_error(reader.parser, 0, NULL, 0);
        Str trimmed = str_trim(str_from((const char *)problem));
        diag_set(out, error, place_at(path, text, offset), "invalid JSON: %.*s", STR_ARG(trimmed));
        yajl_free_error(reader.parser, problem);
    }
    yajl_free(reader.parser);
    return status == yajl_status_ok ? reader.root : NULL;
}
