/* Entries are filled from the last to the first, since an open relation needs to know what its
 * readers ask of it. Each waits only for later ones, so threads cannot deadlock. */
#include "graph/atlas.h"

#include "graph/atlas_entry.h"
#include "graph/batch.h"
#include "project/member.h"

typedef struct {
    Once filled;
    bool is_read;         /* by a listed resource */
    AskedColumnVec given; /* by the scope */
    EntryReads reads;
    PositionVec readers; /* later resources that may ask for its columns, ascending */
} Draft;

typedef struct {
    Arena *arena;
    Graph *graph;
    Atlas *atlas;
    Draft *drafts; /* one for each resource */
    bool is_whole;
} Maker;

static AtlasEntry *entry_at(const Maker *maker, size_t position) {
    return &maker->atlas->entries.items[position];
}

static size_t resource_count(const Maker *maker) {
    return maker->atlas->project->resources.len;
}

/* ---- Filling ---- */

static void fill_early(void *context, const Binding *binding, const Analysis *analysis,
                       Worker *worker) {
    const Maker *maker = context;
    AtlasEntry *entry = entry_at(maker, binding->resource->index);
    Draft *draft = &maker->drafts[binding->resource->index];
    if (entry->is_listed && atlas_is_relation(entry) &&
        atlas_entry_fill_early(entry, &draft->reads, binding, analysis, worker) &&
        once_begin(&draft->filled))
        once_end(&draft->filled);
}

static void analyse(Maker *maker, Pool *pool) {
    ResourceVec relations = {0};
    for (size_t i = 0; i < resource_count(maker); i++) {
        const AtlasEntry *entry = entry_at(maker, i);
        if (atlas_is_relation(entry) && (maker->is_whole || entry->is_listed))
            vec_push(maker->arena, &relations, entry->resource);
    }
    graph_watch(maker->graph, fill_early, maker);
    pool_announce(pool, "Analysing");
    batch_analyse(pool, maker->graph, &relations);
    graph_watch(maker->graph, NULL, NULL);
}

static void add_reader(Maker *maker, const Resource *relation, const Resource *reader) {
    if (!relation)
        return;
    entry_at(maker, relation->index)->is_listed |= maker->is_whole;
    maker->drafts[relation->index].is_read = true;
    PositionVec *readers = &maker->drafts[relation->index].readers;
    if (relation->index < reader->index)
        vec_push(maker->arena, readers, (uint32_t)reader->index);
}

static void find_readers(Maker *maker) {
    for (size_t i = resource_count(maker); i-- > 0;) {
        const Resource *reader = entry_at(maker, i)->resource;
        const Analysis *analysis = graph_analysis(maker->graph, reader);
        if (entry_at(maker, i)->is_listed) {
            for (size_t j = 0; j < reader->parents.len; j++)
                add_reader(maker, reader->parents.items[j], reader);
            for (size_t j = 0; analysis && j < analysis->tables.len; j++)
                add_reader(maker, analysis->tables.items[j]->owner, reader);
        }
        positions_sort_unique(&maker->drafts[i].readers);
    }
}

static void fill(Maker *maker, size_t index, Worker *worker);

static AskedColumnVec asked_of(Maker *maker, const Resource *relation, Worker *worker) {
    AskedColumnVec all = {0};
    const AskedColumnVec *given = &maker->drafts[relation->index].given;
    for (size_t i = 0; i < given->len; i++)
        vec_push(worker->scratch, &all, given->items[i]);
    const PositionVec *readers = &maker->drafts[relation->index].readers;
    for (size_t i = 0; i < readers->len; i++) {
        fill(maker, readers->items[i], worker);
        const AskedColumnVec *asked =
            map_get(&maker->drafts[readers->items[i]].reads.asked, relation->table_key);
        for (size_t j = 0; asked && j < asked->len; j++)
            vec_push(worker->scratch, &all, asked->items[j]);
        const Resource *test = entry_at(maker, readers->items[i])->resource;
        for (size_t j = 0; j < test->tested.len; j++)
            if (test->tested.items[j].relation == relation && test->tested.items[j].key.len > 0)
                vec_push(worker->scratch, &all, (AskedColumn){test->tested.items[j].key});
    }
    return all;
}

static void fill(Maker *maker, size_t index, Worker *worker) {
    AtlasEntry *entry = entry_at(maker, index);
    Draft *draft = &maker->drafts[index];
    bool is_needed = entry->is_listed || draft->is_read;
    if (!is_needed || !atlas_is_relation(entry) || !once_begin(&draft->filled))
        return;
    const Analysis *analysis = graph_analyse(maker->graph, entry->resource, worker);
    entry->is_open = schema_is_open(analysis->schema);
    AskedColumnVec asked = {0};
    if (entry->is_open)
        asked = asked_of(maker, entry->resource, worker);
    if (entry->is_listed)
        atlas_entry_fill(entry, &draft->reads, project_of(maker->atlas->project, entry->resource),
                         analysis, &asked, worker);
    else
        atlas_entry_outline(entry, analysis, &asked, worker);
    once_end(&draft->filled);
}

static void fill_task(void *context, size_t index, Worker *worker) {
    fill(context, resource_count(context) - 1 - index, worker);
}

/* ---- Linking ---- */

const AtlasEntry *atlas_find(const Atlas *atlas, const Resource *resource, Str table_key) {
    if (resource)
        return &atlas->entries.items[resource->index];
    const MapEntry *found = map_find(&atlas->outside, table_key);
    if (!found)
        return NULL;
    size_t among_outside = (size_t)(found - atlas->outside.entries.items);
    return &atlas->entries.items[atlas->project->resources.len + among_outside];
}

static uint32_t position_of(const Maker *maker, const Table *table) {
    return (uint32_t)(atlas_find(maker->atlas, table->owner, table->key) - entry_at(maker, 0));
}

static void add_outside_tables(Maker *maker, const EntryReads *reads) {
    for (size_t i = 0; i < reads->tables.len; i++) {
        const Table *table = reads->tables.items[i];
        if (table->owner)
            continue;
        if (map_add(maker->arena, &maker->atlas->outside, table->key)) {
            Str id = str_concat(maker->arena, STR("external."), table->key);
            vec_push(maker->arena, &maker->atlas->entries,
                     (AtlasEntry){NULL, id, table->label, table->key, .is_listed = true,
                                  .is_open = true, .is_complete = true});
        }
        const AskedColumnVec *asked = map_get(&reads->asked, table->key);
        if (asked)
            atlas_entry_add_asked(maker->arena, entry_at(maker, position_of(maker, table)), asked);
    }
}

static PositionVec link_tables(const Maker *maker, Arena *out, const TableVec *tables) {
    PositionVec positions = {0};
    for (size_t i = 0; i < tables->len; i++)
        vec_push(out, &positions, position_of(maker, tables->items[i]));
    positions_sort_unique(&positions);
    return positions;
}

static void link_column(const Maker *maker, Arena *out, ColumnLinkVec *links, size_t position,
                        Str key) {
    const AtlasEntry *entry = entry_at(maker, position);
    const AtlasColumn *column = atlas_entry_column(entry, key);
    if (column)
        vec_push(out, links,
                 (ColumnLink){(uint32_t)position, (uint32_t)(column - entry->columns.items)});
}

static int compare_links(const void *left, const void *right) {
    const ColumnLink *a = left;
    const ColumnLink *b = right;
    if (a->entry != b->entry)
        return a->entry < b->entry ? -1 : 1;
    return (a->column > b->column) - (a->column < b->column);
}

static void sort_unique_links(ColumnLinkVec *links) {
    vec_sort(links, compare_links);
    size_t kept = 0;
    for (size_t i = 0; i < links->len; i++)
        if (kept == 0 || compare_links(&links->items[kept - 1], &links->items[i]) != 0)
            links->items[kept++] = links->items[i];
    links->len = kept;
}

static ColumnLinkVec link_columns(const Maker *maker, Arena *out, const ColumnRefVec *reads) {
    ColumnLinkVec links = {0};
    vec_reserve(out, &links, reads->len);
    for (size_t i = 0; i < reads->len; i++) {
        ColumnRef read = reads->items[i];
        uint32_t position = position_of(maker, read.table);
        const AtlasEntry *entry = entry_at(maker, position);
        link_column(maker, out, &links, position, read.key);
        /* A table's rest holds whichever of its columns its schema does not list. */
        for (uint32_t j = 0; read.key.len == 0 && j < entry->columns.len; j++)
            if (!schema_find(read.table->schema, entry->columns.items[j].key))
                vec_push(out, &links, (ColumnLink){position, j});
    }
    sort_unique_links(&links);
    return links;
}

/* A span whose column no relation lists stays plain text. */
static void link_spans(const Maker *maker, AtlasSpanVec *spans) {
    size_t kept = 0;
    for (size_t i = 0; i < spans->len; i++) {
        AtlasSpan span = spans->items[i];
        uint32_t position = position_of(maker, span.read.table);
        const AtlasEntry *entry = entry_at(maker, position);
        const AtlasColumn *column = atlas_entry_column(entry, span.read.key);
        if (!column)
            continue;
        span.input = (ColumnLink){position, (uint32_t)(column - entry->columns.items)};
        spans->items[kept++] = span;
    }
    spans->len = kept;
}

static void link_task(void *context, size_t index, Worker *worker) {
    const Maker *maker = context;
    Arena *out = worker->keep;
    AtlasEntry *entry = entry_at(maker, index);
    const Resource *resource = entry->resource;
    const EntryReads *reads = &maker->drafts[index].reads;
    if (!entry->is_listed)
        return;

    for (size_t i = 0; i < reads->tables.len; i++)
        if (reads->tables.items[i]->owner != resource)
            vec_push(out, &entry->parents, position_of(maker, reads->tables.items[i]));
    for (size_t i = 0; i < resource->parents.len; i++)
        vec_push(out, &entry->parents, (uint32_t)resource->parents.items[i]->index);
    positions_sort_unique(&entry->parents);
    entry->nullable = link_tables(maker, out, &reads->nullable);
    entry->read_before = link_tables(maker, out, &reads->read_before);
    entry->star_reads = link_tables(maker, out, &reads->starred);

    entry->references = link_columns(maker, out, &reads->references);
    for (size_t i = 0; i < resource->tested.len; i++)
        link_column(maker, out, &entry->references, resource->tested.items[i].relation->index,
                    resource->tested.items[i].key);
    if (resource->tested.len > 0)
        sort_unique_links(&entry->references);
    for (size_t i = 0; i < entry->conditions.len; i++)
        link_spans(maker, &entry->conditions.items[i].spans);
    for (size_t i = 0; i < entry->columns.len; i++) {
        AtlasColumn *column = &entry->columns.items[i];
        column->inputs = link_columns(maker, out, &column->reads);
        for (size_t j = 0; j < column->formulas.len; j++)
            link_spans(maker, &column->formulas.items[j].spans);
    }
}

static Maker begin(Arena *arena, Graph *graph) {
    Atlas *atlas = NEW(arena, Atlas);
    atlas->project = graph_project(graph);
    const ResourceVec *resources = &atlas->project->resources;
    vec_reserve(arena, &atlas->entries, resources->len);
    for (size_t i = 0; i < resources->len; i++) {
        const Resource *resource = resources->items[i];
        vec_push(arena, &atlas->entries,
                 (AtlasEntry){resource, resource->id, resource->name, resource->table_key});
    }
    return (Maker){arena, graph, atlas, NEW_ARRAY(arena, Draft, resources->len)};
}

static const Atlas *finish(Maker *maker, Pool *pool) {
    size_t count = resource_count(maker);
    analyse(maker, pool);
    find_readers(maker);
    pool_for(pool, count, fill_task, maker);
    for (size_t i = 0; i < count; i++)
        add_outside_tables(maker, &maker->drafts[i].reads);
    pool_for(pool, count, link_task, maker);
    return maker->atlas;
}

const Atlas *atlas_make(Arena *arena, Pool *pool, Graph *graph) {
    Maker maker = begin(arena, graph);
    maker.is_whole = true;
    for (size_t i = 0; i < resource_count(&maker); i++) {
        AtlasEntry *entry = entry_at(&maker, i);
        entry->is_listed = !entry->resource->is_dormant && entry->resource->kind != RESOURCE_SCRIPT;
    }
    return finish(&maker, pool);
}

const Atlas *atlas_make_part(Arena *arena, Pool *pool, Graph *graph, const AtlasScope *scope) {
    Maker maker = begin(arena, graph);
    for (size_t i = 0; i < scope->resources.len; i++)
        entry_at(&maker, scope->resources.items[i]->index)->is_listed = true;
    for (size_t i = 0; i < scope->columns.len; i++) {
        const TestedColumn *column = &scope->columns.items[i];
        vec_push(arena, &maker.drafts[column->relation->index].given, (AskedColumn){column->key});
    }
    return finish(&maker, pool);
}
