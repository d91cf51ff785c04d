#include "change/lock/sweep.h"

#include "change/lock/reads.h"
#include "graph/mention.h"
#include "project/member.h"
#include "repo/file_tree.h"

Sweeper sweep_begin(Arena *arena, Graph *graph) {
    return (Sweeper){arena, graph, NEW_ARRAY(arena, Map, graph_project(graph)->resources.len)};
}

static void add_found(Sweeper *sweeper, ColumnRef column) {
    MapEntry *table = map_entry(sweeper->arena, &sweeper->found, column.table->key);
    if (!table->value)
        table->value = NEW(sweeper->arena, Map);
    map_add(sweeper->arena, table->value, column.key.len > 0 ? column.key : STR(MEANING_REST));
}

static bool is_in_template(const Sweeper *sweeper, const Resource *reader, Str key) {
    const FileContent *file = file_tree_read(sweeper->arena, reader->member->loaded->files,
                                             reader->original->place.path, &(Diag){0});
    Str rest = file ? file->text : (Str){0};
    for (Str word; (word = mention_next_word(&rest)).len > 0;)
        if (str_eq_nocase(word, key))
            return true;
    return false;
}

/* Whether the reader has this column only because a star expands to it. */
static bool is_starred(const Analysis *analysis, ColumnRef column) {
    for (size_t i = 0; i < analysis->named.len; i++)
        if (str_eq(analysis->named.items[i].key, column.key) &&
            str_eq(analysis->named.items[i].table->key, column.table->key))
            return false;
    for (size_t i = 0; i < analysis->starred.len; i++)
        if (str_eq(analysis->starred.items[i]->key, column.table->key))
            return true;
    return false;
}

/* The same, or because a macro such as dbt_utils.star lists it. */
static bool is_unnamed(const Sweeper *sweeper, const Resource *reader, ColumnRef column) {
    const Analysis *analysis = graph_analysis(sweeper->graph, reader);
    if (column.key.len == 0 || is_starred(analysis, column))
        return true;
    for (size_t i = 0; analysis->rendering && i < analysis->rendering->introspected.len; i++)
        if (str_eq(analysis->rendering->introspected.items[i]->table_key, column.table->key))
            return !is_in_template(sweeper, reader, column.key);
    return false;
}

/* The column decides something in the reader. Follows it up for as long as nothing names it. */
static void sweep(Sweeper *sweeper, const Resource *reader, ColumnRef column) {
    if (is_unnamed(sweeper, reader, column))
        sweep_origins(sweeper, column);
}

void sweep_origins(Sweeper *sweeper, ColumnRef column) {
    const Resource *relation = column.table->owner;
    if (!reads_is_built_here(graph_project(sweeper->graph), relation)) {
        add_found(sweeper, column);
        return;
    }
    if (relation->kind == RESOURCE_SOURCE)
        relation = project_find_table(graph_project(sweeper->graph), column.table->key);
    const Analysis *analysis = graph_analysis(sweeper->graph, relation);
    if (!analysis || !map_add(sweeper->arena, &sweeper->followed[relation->index], column.key))
        return;
    for (size_t i = 0; i < analysis->schema->len; i++) {
        const ColumnRefVec *values = &analysis->lineage.columns[i].values;
        for (size_t v = 0; str_eq(analysis->schema->items[i].key, column.key) && v < values->len;
             v++)
            sweep(sweeper, relation, values->items[v]);
    }
}

static void sweep_each(Sweeper *sweeper, const Resource *reader, const ColumnRefVec *columns) {
    for (size_t i = 0; i < columns->len; i++)
        sweep(sweeper, reader, columns->items[i]);
}

void sweep_rows(Sweeper *sweeper, const Resource *reader) {
    sweep_each(sweeper, reader, &graph_analysis(sweeper->graph, reader)->lineage.rows);
}

/* An input that only passes through under its own name decides nothing. Those that a star puts in
 * one column with others do, as in a union by position or a hash of the row. */
void sweep_column(Sweeper *sweeper, const Resource *reader, size_t index) {
    const Analysis *analysis = graph_analysis(sweeper->graph, reader);
    const ColumnLineage *lineage = &analysis->lineage.columns[index];
    sweep_each(sweeper, reader, &lineage->conditions);
    for (size_t i = 0; i < lineage->values.len; i++) {
        ColumnRef input = lineage->values.items[i];
        if (!str_eq(input.key, analysis->schema->items[index].key) ||
            (lineage->values.len > 1 && is_starred(analysis, input)))
            sweep(sweeper, reader, input);
    }
}
