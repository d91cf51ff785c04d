/* data yaml|json|text - read standard input as that, and print the result as JSON. */
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "base/yaml.h"

static Str read_input(Arena *arena) {
    Buf input = {arena};
    char chunk[4096];
    for (ssize_t count; (count = read(STDIN_FILENO, chunk, sizeof chunk)) > 0;)
        buf_add(&input, (Str){chunk, (size_t)count});
    return buf_str(&input);
}

int main(int argc, char **argv) {
    if (argc != 2)
        return 2;
    Arena *arena = arena_new();
    Str kind = str_from(argv[1]);
    Str text = text_decode(arena, read_input(arena));
    Diag error = {0};
    const Data *data = str_is(kind, "yaml")   ? yaml_read(arena, kind, text, &error)
                       : str_is(kind, "json") ? json_read(arena, kind, text, &error)
                                              : data_string(arena, text);
    Buf output = {arena};
    JsonWriter json = {&output};
    json_begin_object(&json, NULL);
    if (data) {
        json_data(&json, "value", data);
        json_begin_list(&json, "timestamps");
        for (size_t i = 0; i < data_len(data); i++)
            if (data_is(data_at(data, i), DATA_STRING) && data_at(data, i)->is_timestamp)
                json_string(&json, NULL, data_at(data, i)->text);
        json_end_list(&json);
    } else {
        json_string(&json, "error", error.message);
        json_int(&json, "line", error.place.line);
    }
    json_end_object(&json);
    bool written = file_write_all(STDOUT_FILENO, buf_str(&output));
    arena_free(arena);
    return !written;
}
