/* infer.c - `infer DIALECT NAME TYPE ...` prints the type of each query on standard input, one to a
 * line. Every table has the given columns. */
#include <stdio.h>

#include "base/json.h"
#include "plan/bind.h"
#include "plan/infer.h"
#include "sql/parser.h"

static const Table *resolve(void *table, const Str *parts, size_t count) {
    (void)parts;
    (void)count;
    return table;
}

static void put_answer(JsonWriter *json, const Dialect *dialect, Table *table, Str text) {
    static const char *const families[] = {
        "",     "boolean",   "integer",  "decimal",  "float", "text", "bytes", "date",
        "time", "timestamp", "interval", "document", "array", "map",  "struct"};
    Arena *arena = arena_new();
    Diag error = {0};
    const AstQuery *syntax = parser_read_query(arena, dialect, text, &error, NULL);
    json_begin_object(json, NULL);
    if (syntax) {
        Plan *plan = plan_new(arena, dialect);
        const Node *value =
            bind_query(plan, &(Catalog){resolve, table}, syntax)->columns.items[0].value;
        const Type *type = infer_type(plan, value);
        json_string_or_null(json, "type", type ? type->name : (Str){0});
        const Type *stored = infer_stored_type(plan, value);
        json_string_or_null(json, "stored", stored ? stored->name : (Str){0});
        json_string_or_null(json, "family", str_from(families[infer_family(plan, value)]));
        json_bool(json, "strict", node_kind(value) == EXPR_CALL && infer_is_strict(plan, value));
    }
    json_string_or_null(json, "error", error.message);
    json_end_object(json);
    arena_free(arena);
}

int main(int argc, char **argv) {
    const Dialect *dialect = argc >= 2 ? dialect_find(str_from(argv[1])) : NULL;
    if (!dialect)
        return 2;
    Buf out = {arena_new()};
    Schema schema = {0};
    for (int i = 2; i + 1 < argc; i += 2) {
        const Type *type = type_from_text(out.arena, dialect, str_from(argv[i + 1]));
        vec_push(out.arena, &schema, (SchemaColumn){str_from(argv[i]), str_from(argv[i]), type});
    }
    Table table = {STR("t"), STR("t"), &schema};
    JsonWriter json = {&out};
    json_begin_list(&json, NULL);
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t len; (len = getline(&line, &capacity, stdin)) > 0;)
        put_answer(&json, dialect, &table, (Str){line, (size_t)len});
    free(line);
    json_end_list(&json);
    fwrite(out.items, 1, out.len, stdout);
    arena_free(out.arena);
    return 0;
}
