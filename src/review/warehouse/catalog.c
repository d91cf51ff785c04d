/* catalog.c - what a warehouse says of its schemas and relations. */
#include "review/warehouse/platform.h"

/* Without an identifier, it asks about every relation of the schema. */
static bool ask(Arena *out, Connection *connection, const char *pattern, RelationName relation,
                Rows *rows, Diag *error) {
    const Dialect *dialect = connection_dialect(connection);
    if (relation.database.len == 0)
        relation.database = connection_home(connection).database;
    bool is_one = relation.identifier.len > 0;
    Str name = quote_relation(out, dialect, relation);
    Str sql =
        FILL(out, pattern, {"database", quote_text(out, dialect, relation.database)},
             {"schema", quote_text(out, dialect, relation.schema)},
             {"identifier", quote_text(out, dialect, relation.identifier)},
             {"pattern", quote_text(out, dialect, is_one ? relation.identifier : STR("*"))},
             {"every", is_one ? STR("false") : STR("true")},
             {"in_database", quote_name(out, dialect, relation.database)},
             {"in_schema",
              quote_relation(out, dialect, (RelationName){relation.database, relation.schema})},
             {"relation", name}, {"relation_text", quote_text(out, dialect, name)});
    Diag failure = {0};
    if (connection_query(out, connection, sql, rows, &failure))
        return true;
    const char *no_schema = connection_platform(connection)->no_schema;
    *rows = (Rows){0};
    if (no_schema && str_find(failure.message, str_from(no_schema)) != STR_NOT_FOUND)
        return true;
    *error = failure;
    return false;
}

static Str cell(const Rows *rows, size_t row, size_t column) {
    const StrVec *cells = &rows->rows.items[row];
    return column < cells->len ? cells->items[column] : (Str){0};
}

static StrVec column_of(Arena *out, const Rows *rows, size_t column) {
    StrVec texts = {0};
    for (size_t i = 0; i < rows->rows.len; i++)
        vec_push(out, &texts, cell(rows, i, column));
    strvec_sort_unique(&texts);
    return texts;
}

bool connection_columns(Arena *out, Connection *connection, RelationName relation,
                        StoredColumnVec *columns, Diag *error) {
    Rows rows;
    *columns = (StoredColumnVec){0};
    if (!ask(out, connection, connection_platform(connection)->columns, relation, &rows, error))
        return false;
    /* Spark goes on to list the partitions, under a heading that has no type. */
    for (size_t i = 0; i < rows.rows.len && cell(&rows, i, 1).len > 0; i++)
        vec_push(out, columns, (StoredColumn){cell(&rows, i, 0), cell(&rows, i, 1)});
    return true;
}

bool connection_describe(Arena *out, Connection *connection, RelationName relation,
                         StoredKind *kind, StoredColumnVec *columns, Diag *error) {
    const Platform *platform = connection_platform(connection);
    Rows rows = {0};
    *kind = STORED_NOTHING;
    if (columns)
        *columns = (StoredColumnVec){0};
    if (relation.identifier.len > 0 &&
        !ask(out, connection, platform->relations, relation, &rows, error))
        return false;
    if (rows.rows.len == 0)
        return true;
    Str said = cell(&rows, 0, platform->kind_column);
    bool is_view = str_find(said, str_from(platform->view_mark)) != STR_NOT_FOUND;
    *kind = is_view ? STORED_VIEW : STORED_TABLE;
    return !columns || connection_columns(out, connection, relation, columns, error);
}

bool connection_list_schemas(Arena *out, Connection *connection, Str database, StrVec *schemas,
                             Diag *error) {
    Rows rows;
    if (!ask(out, connection, connection_platform(connection)->schemas, (RelationName){database},
             &rows, error))
        return false;
    *schemas = column_of(out, &rows, 0);
    return true;
}

bool connection_list_relations(Arena *out, Connection *connection, RelationName schema,
                               StrVec *names, Diag *error) {
    const Platform *platform = connection_platform(connection);
    Rows rows;
    if (!ask(out, connection, platform->relations, schema, &rows, error))
        return false;
    *names = column_of(out, &rows, platform->name_column);
    return true;
}
