#include "change/lock/readers.h"

#include "graph/naming.h"

typedef struct {
    const Resource *resource;
    const SchemaColumn *column; /* NULL if its rows depend on it */
} Reader;

typedef VEC(Reader) ReaderVec;

struct Readers {
    Graph *graph;
    Map by_table; /* by its key, to a Map from a column's key to a ReaderVec */
};

static void add_reader(Arena *out, Readers *readers, Str table_key, Str key, Reader reader) {
    MapEntry *table = map_entry(out, &readers->by_table, table_key);
    if (!table->value)
        table->value = NEW(out, Map);
    MapEntry *column = map_entry(out, table->value, key);
    if (!column->value)
        column->value = NEW(out, ReaderVec);
    vec_push(out, (ReaderVec *)column->value, reader);
}

static void add_readers(Arena *out, Readers *readers, const ColumnRefVec *references,
                        Reader reader) {
    for (size_t i = 0; i < references->len; i++)
        add_reader(out, readers, references->items[i].table->key, references->items[i].key, reader);
}

const Readers *readers_index(Arena *out, Graph *graph) {
    const Project *project = graph_project(graph);
    Readers *readers = NEW(out, Readers);
    readers->graph = graph;
    for (size_t r = 0; r < project->resources.len; r++) {
        const Resource *resource = project->resources.items[r];
        if (!reads_is_reader(project, resource))
            continue;
        const Analysis *analysis = graph_analysis(graph, resource);
        add_readers(out, readers, &analysis->lineage.rows, (Reader){resource});
        for (size_t i = 0; i < analysis->lineage.tables.len; i++)
            add_reader(out, readers, analysis->lineage.tables.items[i]->key, STR(ONLY_ROWS),
                       (Reader){resource});
        for (size_t i = 0; i < analysis->schema->len; i++) {
            Reader reader = {resource, &analysis->schema->items[i]};
            add_readers(out, readers, &analysis->lineage.columns[i].values, reader);
            add_readers(out, readers, &analysis->lineage.columns[i].conditions, reader);
        }
        bool may_read_any = analysis->reads_anything || reads_freely(analysis);
        for (size_t i = 0; may_read_any && i < resource->parents.len; i++)
            add_reader(out, readers, resource->parents.items[i]->table_key, STR(ALL_COLUMNS),
                       (Reader){resource});
    }
    return readers;
}

typedef struct {
    Str table_key, key;
} Reached;

typedef struct {
    Arena *out;
    VEC(Reached) queue;
    Map names;
} Spread;

static void reach(Spread *spread, const Map *table, Str read_as, Str key) {
    const ReaderVec *readers = table ? map_get(table, read_as) : NULL;
    for (size_t i = 0; readers && i < readers->len; i++) {
        const Reader *reader = &readers->items[i];
        Str own = !reader->column ? (Str){0} : reader->column->is_rest ? key : reader->column->key;
        if (map_add(spread->out, &spread->names,
                    naming_format(spread->out, reader->resource->name, own)))
            vec_push(spread->out, &spread->queue,
                     (Reached){reader->resource->table_key, own.len > 0 ? own : STR(MEANING_REST)});
    }
}

StrVec readers_of(Arena *out, const Readers *readers, Str table_key, Str column) {
    Spread spread = {out};
    vec_push(out, &spread.queue, (Reached){table_key, column});
    for (size_t i = 0; i < spread.queue.len; i++) {
        Reached reached = spread.queue.items[i];
        const Map *table = map_get(&readers->by_table, reached.table_key);
        const Resource *relation =
            project_find_table(graph_project(readers->graph), reached.table_key);
        const Analysis *analysis = relation ? graph_analysis(readers->graph, relation) : NULL;
        reach(&spread, table, reached.key, reached.key);
        if (!analysis || !schema_find(analysis->schema, reached.key))
            reach(&spread, table, (Str){0}, reached.key);
        if (str_is(reached.key, MEANING_REST))
            reach(&spread, table, STR(ONLY_ROWS), reached.key);
        reach(&spread, table, STR(ALL_COLUMNS), reached.key);
    }
    StrVec names = {0};
    for (size_t i = 0; i < spread.names.entries.len; i++)
        vec_push(out, &names, spread.names.entries.items[i].key);
    return names;
}
