#include "change/lock/capture.h"

#include "change/lock/reads.h"
#include "change/lock/sweep.h"
#include "graph/binding.h"
#include "project/member.h"

/* The tables of an analysis, with one column taken out. */
typedef struct {
    Arena *arena;
    const Analysis *analysis;
    ColumnRef removed;
} Without;

static const Schema *schema_without(Arena *out, const Schema *schema, Str key) {
    Schema *rest = NEW(out, Schema);
    for (size_t i = 0; i < schema->len; i++)
        if (!str_eq(schema->items[i].key, key))
            vec_push(out, rest, schema->items[i]);
    return rest;
}

static void describe_table(void *context, Table *table) {
    const Without *without = context;
    const TableVec *known = &without->analysis->tables;
    table->schema = schema_unknown();
    for (size_t i = 0; i < known->len; i++)
        if (str_eq(known->items[i]->key, table->key))
            table->schema = known->items[i]->schema;
    if (str_eq(table->key, without->removed.table->key))
        table->schema = schema_without(without->arena, table->schema, without->removed.key);
}

/* Whether every name in the reader would still resolve, were the column not there. */
static bool binds_without(Graph *graph, const Resource *reader, ColumnRef column) {
    const Project *project = graph_project(graph);
    Arena *scratch = arena_new();
    Without without = {scratch, graph_analysis(graph, reader), column};
    Binding binding =
        binding_make(scratch, plan_new(scratch, project_of(project, reader)->dialect), project,
                     reader, without.analysis->rendering, &(TableSource){describe_table, &without});
    bool binds = true;
    for (size_t i = 0; i < binding.variants.len; i++)
        binds &= !diag_failed(&binding.variants.items[i].error);
    arena_free(scratch);
    return binds;
}

Map capture_find(const Pinner *pinner, const Map *keys) {
    const Project *project = graph_project(pinner->graph);
    Sweeper sweeper = sweep_begin(pinner->arena, pinner->graph);
    for (size_t r = 0; r < project->resources.len; r++) {
        const Resource *reader = project->resources.items[r];
        const Analysis *analysis = graph_analysis(pinner->graph, reader);
        if (!analysis || !analysis->rendering || !reads_is_reader(project, reader))
            continue;
        for (size_t i = 0; i < analysis->named.len; i++) {
            ColumnRef column = analysis->named.items[i];
            /* An open table was already taken to have it, so it was pinned. */
            if (map_find(keys, column.key) && !schema_is_open(column.table->schema) &&
                binds_without(pinner->graph, reader, column))
                sweep_origins(&sweeper, column);
        }
    }
    return sweeper.found;
}
