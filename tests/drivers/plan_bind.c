/* Binds queries and prints what came of each, as one line of JSON.
 *
 * Standard input is a JSON list of {"dialect", "ddl", "sql"}. In the DDL, a table with a column
 * named `etc` has a rest there, a view is looked through, and a table that is not declared is open.
 * With the argument "plan" the nodes are printed too. */
#include <stdio.h>

#include "base/json.h"
#include "base/pool.h"
#include "plan/bind.h"
#include "plan/lineage.h"
#include "sql/parser.h"
#include "sql/script.h"

typedef struct {
    Arena *arena;
    const Dialect *dialect;
    Map tables;
} Tables;

static Table *table_named(Tables *tables, Str key) {
    Table *table = map_get(&tables->tables, key);
    if (!table) {
        table = NEW(tables->arena, Table);
        key = str_copy(tables->arena, key);
        *table = (Table){.key = key, .label = key, .schema = schema_unknown()};
        map_put(tables->arena, &tables->tables, key, table);
    }
    return table;
}

static const Table *resolve(void *tables, const Str *parts, size_t count) {
    return table_named(tables, parts[count - 1]);
}

static void declare(Tables *tables, const Statement *statement) {
    Arena *arena = tables->arena;
    AstName name = vec_last(&statement->target);
    Table *table =
        table_named(tables, dialect_table_key(arena, tables->dialect, name.text, name.quoted));
    table->look_through = statement->query;
    if (statement->query)
        return;
    Schema *schema = NEW(arena, Schema);
    for (size_t i = 0; i < statement->columns.len; i++) {
        const StatementColumn *written = &statement->columns.items[i];
        SchemaColumn column = {.is_rest = str_is(written->name.text, "etc")};
        if (!column.is_rest) {
            column.name = written->name.text;
            column.key =
                dialect_column_key(arena, tables->dialect, column.name, written->name.quoted);
            column.type = type_from_text(arena, tables->dialect, written->type);
        }
        vec_push(arena, schema, column);
    }
    table->schema = schema;
}

static void write_refs(JsonWriter *json, const char *key, const ColumnRefVec *refs) {
    Arena *arena = json->out->arena;
    StrVec names = {0};
    for (size_t i = 0; i < refs->len; i++) {
        Str column = refs->items[i].key.len ? refs->items[i].key : STR("*");
        vec_push(
            arena, &names,
            str_format(arena, "%.*s.%.*s", STR_ARG(refs->items[i].table->key), STR_ARG(column)));
    }
    strvec_sort_unique(&names);
    json_strings(json, key, &names);
}

static void write_tables(JsonWriter *json, const char *key, const TableVec *tables) {
    StrVec names = {0};
    for (size_t i = 0; i < tables->len; i++)
        vec_push(json->out->arena, &names, tables->items[i]->key);
    strvec_sort_unique(&names);
    json_strings(json, key, &names);
}

/* Numbers nodes as they are first reached, so that plans of equal shape print alike. */
static int64_t write_node(JsonWriter *json, NodeMap *numbers, const Node *node) {
    const int64_t *known = nodemap_get(numbers, node);
    if (known)
        return *known;
    Arena *arena = json->out->arena;
    int64_t *args = NEW_ARRAY(arena, int64_t, node->count);
    for (size_t i = 0; i < node->count; i++)
        args[i] = write_node(json, numbers, node->args[i]);
    json_begin_list(json, NULL);
    json_int(json, NULL, node->head.kind);
    json_int(json, NULL, node->head.op);
    json_string(json, NULL, node->head.name);
    for (size_t i = 0; i < node->count; i++)
        json_int(json, NULL, args[i]);
    json_end_list(json);
    int64_t number = (int64_t)numbers->len;
    nodemap_put(arena, numbers, node, arena_copy(arena, &number, sizeof number));
    return number;
}

static void write_plan(JsonWriter *json, const Query *query) {
    NodeVec roots = {0};
    vec_push(json->out->arena, &roots, query->rows);
    for (size_t i = 0; i < query->columns.len; i++)
        vec_push(json->out->arena, &roots, query->columns.items[i].value);
    json_begin_list(json, "plan");
    write_node(json, &(NodeMap){0}, node_list(query->plan, roots.items, roots.len));
    json_end_list(json);
}

static void write_problems(JsonWriter *json, const Query *query, Str sql) {
    json_begin_list(json, "problems");
    for (size_t i = 0; i < query->problems.len; i++) {
        const BindProblem *problem = &query->problems.items[i];
        json_begin_object(json, NULL);
        json_string(json, "place",
                    place_format(json->out->arena, place_at(STR("input"), sql, problem->at)));
        json_string(json, "message", problem->diag.message);
        json_string(json, "hint", problem->diag.hint);
        json_string(json, "missing", problem->missing_column);
        json_end_object(json);
    }
    json_end_list(json);
}

static void write_query(JsonWriter *json, const Query *query) {
    Lineage lineage = lineage_of(json->out->arena, query);
    const Schema *schema = query_schema(json->out->arena, query);
    json_begin_list(json, "columns");
    for (size_t i = 0; i < query->columns.len; i++) {
        const SchemaColumn *column = &schema->items[i];
        json_begin_object(json, NULL);
        json_string(json, "name", column->is_rest ? STR("*") : column->name);
        json_string(json, "type", column->type ? column->type->name : (Str){0});
        json_strings(json, "hidden", &column->hidden);
        write_refs(json, "values", &lineage.columns[i].values);
        write_refs(json, "conditions", &lineage.columns[i].conditions);
        json_bool(json, "is_copy", lineage.columns[i].is_copy);
        json_bool(json, "aggregates_rows", lineage.columns[i].aggregates_rows);
        json_end_object(json);
    }
    json_end_list(json);
    write_refs(json, "rows", &lineage.rows);
    write_tables(json, "depends_on", &lineage.tables);
    write_tables(json, "tables", &query->tables);
    write_tables(json, "starred", &query->starred);
    write_refs(json, "named", &query->named);
}

static void run_request(JsonWriter *json, const Data *request, Str option) {
    Arena *arena = json->out->arena;
    Tables tables = {arena, dialect_find(data_text(data_get(request, "dialect")))};
    StatementVec ddl = script_parse(arena, tables.dialect, data_text(data_get(request, "ddl")));
    for (size_t i = 0; i < ddl.len; i++) {
        if (ddl.items[i].kind == STATEMENT_FAILED) {
            json_string(json, "error", ddl.items[i].error.message);
            return;
        }
        declare(&tables, &ddl.items[i]);
    }
    Str sql = data_text(data_get(request, "sql"));
    Diag error = {0};
    const AstQuery *syntax = parser_read_query(arena, tables.dialect, sql, &error, NULL);
    if (!syntax) {
        json_string(json, "error", error.message);
        return;
    }

    Catalog catalog = {resolve, &tables};
    const Query *query = bind_query(plan_new(arena, tables.dialect), &catalog, syntax);
    write_problems(json, query, sql);
    write_query(json, query);
    if (str_is(option, "plan"))
        write_plan(json, query);
}

static void run(void *option) {
    Arena *arena = arena_new();
    Buf input = {arena};
    char chunk[65536];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, stdin)) > 0;)
        buf_add(&input, (Str){chunk, size});
    const Data *requests = json_read(arena, STR("stdin"), buf_str(&input), &(Diag){0});
    for (size_t i = 0; i < data_len(requests); i++) {
        Buf line = {arena_new()};
        JsonWriter json = {&line, .compact = true};
        json_begin_object(&json, NULL);
        run_request(&json, data_at(requests, i), str_from(option));
        json_end_object(&json);
        printf("%.*s\n", STR_ARG(str_trim(buf_str(&line))));
        arena_free(line.arena);
    }
    arena_free(arena);
}

int main(int argc, char **argv) {
    run_on_deep_stack(run, argc > 1 ? argv[1] : NULL);
    return 0;
}
