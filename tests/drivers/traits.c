/* traits.c - print what the tables say of a dialect, as JSON.
 *
 *     traits functions DIALECT     every built-in
 *     traits spellings DIALECT     every name of a plain type
 *     traits types DIALECT         the type that each line of input spells
 *     traits parts DIALECT         the date part that each line of input spells */
#include <stdio.h>

#include "base/json.h"
#include "sql/functions.h"
#include "sql/type_names.h"

static void put_functions(JsonWriter *json, const Dialect *dialect) {
    static const char *const traits[] = {
        "scalar", "aggregate",  "window",         "set",         "stable",        "clock",
        "strict", "order_free", "duplicate_free", "skips_nulls", "ignores_frame", "bare"};
    const Function *function;
    for (size_t i = 0; (function = function_at(dialect, i)); i++) {
        json_begin_object(json, NULL);
        json_string(json, "name", str_from(function->name));
        json_string_or_null(json, "same_as", str_from(function->same_as));
        json_begin_list(json, "traits");
        for (size_t bit = 0; bit < COUNTOF(traits); bit++)
            if (function_has(function, 1U << bit))
                json_string(json, NULL, str_from(traits[bit]));
        json_end_list(json);
        json_end_object(json);
    }
}

static void put_spellings(JsonWriter *json, const Dialect *dialect) {
    const TypeName *row;
    for (size_t i = 0; (row = type_name_at(i)); i++)
        for (Str rest = str_from(row->spellings); dialect_in(dialect, row->dialects) && rest.len;)
            json_string(json, NULL, str_trim(str_take_until(&rest, ',')));
}

static void put_type(JsonWriter *json, const Dialect *dialect, Str spelling) {
    Arena *brief = arena_new();
    const Type *type =
        type_copy(json->out->arena, type_from_text(brief, dialect, str_copy(brief, spelling)));
    arena_free(brief);
    json_begin_object(json, NULL);
    json_string(json, "name", type->name);
    json_bool(json, "understood", type->family != TYPE_OTHER);
    json_bool(json, "identity", type_equality_is_identity(dialect, type));
    json_end_object(json);
}

static void answer_lines(JsonWriter *json, const Dialect *dialect, bool of_types) {
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t len; (len = getline(&line, &capacity, stdin)) > 0;) {
        Str text = str_trim((Str){line, (size_t)len});
        if (of_types)
            put_type(json, dialect, text);
        else
            json_string_or_null(json, NULL, date_part_find(dialect, text));
    }
    free(line);
}

int main(int argc, char **argv) {
    const Dialect *dialect = argc == 3 ? dialect_find(str_from(argv[2])) : NULL;
    if (!dialect)
        return 2;
    Str mode = str_from(argv[1]);
    Buf out = {arena_new()};
    JsonWriter json = {&out};
    json_begin_list(&json, NULL);
    if (str_is(mode, "functions"))
        put_functions(&json, dialect);
    else if (str_is(mode, "spellings"))
        put_spellings(&json, dialect);
    else
        answer_lines(&json, dialect, str_is(mode, "types"));
    json_end_list(&json);
    fwrite(out.items, 1, out.len, stdout);
    arena_free(out.arena);
    return 0;
}
