#include "project/catalog.h"

#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/text.h"

static int compare_positions(const void *a, const void *b) {
    const Data *one = *(const Data *const *)a;
    const Data *other = *(const Data *const *)b;
    int64_t first = data_int_or(data_get(one, "index"), 0);
    int64_t second = data_int_or(data_get(other, "index"), 0);
    if (first != second)
        return first < second ? -1 : 1;
    return str_compare(data_text(data_get(one, "name")), data_text(data_get(other, "name")));
}

static Schema read_columns(Arena *arena, const Dialect *dialect, const Data *entries) {
    DataVec ordered = {0};
    for (size_t i = 0; i < data_len(entries); i++)
        vec_push(arena, &ordered, data_at(entries, i));
    vec_sort(&ordered, compare_positions);

    Schema columns = {0};
    for (size_t i = 0; i < ordered.len; i++) {
        Str name = data_text(data_get(ordered.items[i], "name"));
        Str type = data_text(data_get(ordered.items[i], "type"));
        /* BigQuery lists the fields of a struct too, under dotted names. */
        size_t dot = str_find_char(name, '.');
        bool is_field = dot != STR_NOT_FOUND && data_find(entries, str_slice(name, 0, dot));
        if (!name.len || is_field)
            continue;
        SchemaColumn column = {.name = name, .key = dialect_column_key(arena, dialect, name, true)};
        column.type = type.len ? type_from_text(arena, dialect, type) : NULL;
        vec_push(arena, &columns, column);
    }
    return columns;
}

static void add_tables(Arena *arena, const Dialect *dialect, const Data *entries,
                       Catalog *catalog) {
    for (size_t i = 0; i < data_len(entries); i++) {
        const Data *metadata = data_get(data_at(entries, i), "metadata");
        CatalogTable table = {
            .id = data_key_at(entries, i),
            .database = data_text(data_get(metadata, "database")),
            .schema = data_text(data_get(metadata, "schema")),
            .identifier = data_text(data_get(metadata, "name")),
            .columns = read_columns(arena, dialect, data_get(data_at(entries, i), "columns")),
        };
        if (table.columns.len)
            vec_push(arena, &catalog->tables, table);
    }
}

static void index_tables(Arena *arena, const Project *project, Catalog *catalog) {
    for (size_t i = 0; i < catalog->tables.len; i++) {
        CatalogTable *table = &catalog->tables.items[i];
        const Str names[] = {table->database, table->schema, table->identifier};
        Str keys[COUNTOF(names)];
        size_t count = 0;
        for (size_t part = 0; part < COUNTOF(names); part++)
            if (names[part].len)
                keys[count++] = dialect_table_key(arena, project->dialect, names[part], true);
        map_put(arena, &catalog->by_id, table->id, table);
        map_put(arena, &catalog->by_table_key, project_table_key(arena, project, keys, count),
                table);
    }
}

/* NULL with no error if there is no catalog. */
static const Data *read_document(const ReaderInput *input, Str target_folder, Diag *error) {
    Arena *arena = input->arena;
    Str path = input->options->catalog_path;
    Str text = {0};
    if (path.len) {
        if (!file_read(arena, path, &text, error))
            return NULL;
        text = text_decode(arena, text);
    } else {
        FileTree *disk = file_tree_disk(input->files);
        path = path_join(arena, target_folder, STR("catalog.json"));
        if (path_escapes(path) || !file_tree_exists(disk, path))
            return NULL;
        const FileContent *content = file_tree_read(arena, disk, path, error);
        if (!content)
            return NULL;
        text = content->text;
    }
    const Data *document = json_read(arena, path, text, error);
    if (document && !data_is(data_get(document, "sources"), DATA_MAP) &&
        !data_is(data_get(document, "nodes"), DATA_MAP)) {
        diag_set(arena, error, (Place){path}, "not a dbt catalog: it has no 'sources' or 'nodes'");
        return NULL;
    }
    return document;
}

const Catalog *catalog_load(const ReaderInput *input, Project *project, Str target_folder) {
    Arena *arena = input->arena;
    Catalog *catalog = NEW(arena, Catalog);
    Diag error = {0};
    const Data *document = read_document(input, target_folder, &error);
    if (diag_failed(&error)) {
        diag_hint(arena, &error, "The catalog is not used. `dbt docs generate` writes a new one.");
        vec_push(arena, &project->warnings, error);
    }
    add_tables(arena, project->dialect, data_get(document, "sources"), catalog);
    add_tables(arena, project->dialect, data_get(document, "nodes"), catalog);
    index_tables(arena, project, catalog);
    return catalog;
}

const Schema *catalog_columns(const Catalog *catalog, Str table_key) {
    const CatalogTable *table = map_get(&catalog->by_table_key, table_key);
    return table ? &table->columns : NULL;
}
