/* analysis.c - what is kept of a binding: one lineage for all its variants, and its refusals. */
#include "graph/binding.h"
#include "graph/shape.h"

enum { MOST_REFUSALS = 5 }; /* of one resource; later problems mostly follow from the first */

typedef struct {
    Arena *out, *scratch;
    const Binding *binding;
    Analysis *analysis;
    Map columns;  /* of the schema */
    bool *filled; /* for each of them, whether a variant has written it */
} Summary;

static void add_tables(Arena *out, TableVec *into, const TableVec *tables, const Resource *but) {
    size_t known = into->len;
    for (size_t i = 0; i < tables->len; i++) {
        bool skip = tables->items[i]->owner == but;
        for (size_t j = 0; j < known && !skip; j++)
            skip = into->items[j] == tables->items[i];
        if (!skip)
            vec_push(out, into, tables->items[i]);
    }
}

static void add_references(Arena *out, ColumnRefVec *into, const ColumnRefVec *references) {
    size_t known = into->len;
    for (size_t i = 0; i < references->len; i++) {
        ColumnRef reference = references->items[i];
        bool skip = false;
        for (size_t j = 0; j < known && !skip; j++)
            skip = into->items[j].table == reference.table &&
                   str_eq(into->items[j].key, reference.key);
        if (!skip)
            vec_push(out, into, reference);
    }
}

static void merge_column(Summary *summary, size_t index, const ColumnLineage *from) {
    ColumnLineage *into = &summary->analysis->lineage.columns[index];
    bool was_copy = !summary->filled[index] || into->is_copy;
    summary->filled[index] = true;
    add_references(summary->out, &into->values, &from->values);
    add_references(summary->out, &into->conditions, &from->conditions);
    into->is_copy = was_copy && from->is_copy && into->values.len == 1;
    into->aggregates_rows |= from->aggregates_rows;
}

/* A variant's rest may hold any column of the schema that the variant does not list. */
static void merge_rest(Summary *summary, const Query *query, const ColumnLineage *from) {
    const Schema *schema = summary->binding->schema;
    Map listed = {0};
    for (size_t i = 0; i < query->columns.len; i++)
        map_add(summary->scratch, &listed, query->columns.items[i].column.key);
    for (size_t i = 0; i < schema->len; i++)
        if (schema->items[i].is_rest || !map_find(&listed, schema->items[i].key))
            merge_column(summary, i, from);
}

static void merge_lineage(Summary *summary, const Query *query, bool is_first) {
    Analysis *analysis = summary->analysis;
    const Schema *schema = analysis->schema;
    Lineage lineage = lineage_of(summary->out, query);
    bool aligned = schema->len == query->columns.len;
    for (size_t i = 0; aligned && i < schema->len; i++)
        aligned = str_eq(schema->items[i].key, query->columns.items[i].column.key);
    if (aligned && is_first && summary->binding->variants.len == 1) {
        analysis->lineage = lineage;
        return;
    }

    if (summary->columns.entries.len == 0)
        summary->columns = shape_index(summary->scratch, schema);
    add_references(summary->out, &analysis->lineage.rows, &lineage.rows);
    add_tables(summary->out, &analysis->lineage.tables, &lineage.tables,
               summary->binding->resource);
    for (size_t i = 0; i < query->columns.len; i++) {
        const SchemaColumn *column = &query->columns.items[i].column;
        const SchemaColumn *target =
            aligned ? &schema->items[i] : map_get(&summary->columns, column->key);
        if (!aligned && column->is_rest) {
            merge_rest(summary, query, &lineage.columns[i]);
        } else if (target) {
            merge_column(summary, (size_t)(target - schema->items), &lineage.columns[i]);
        } else {
            /* It has no entry of its own, so its inputs count for the whole relation. */
            analysis->uneven = true;
            add_references(summary->out, &analysis->lineage.rows, &lineage.columns[i].values);
            add_references(summary->out, &analysis->lineage.rows, &lineage.columns[i].conditions);
        }
    }
}

static WalkStep count_choice(void *context, const Node *node) {
    Analysis *analysis = context;
    NodeKind kind = node_kind(node);
    bool aggregates_in_order = kind == EXPR_AGGREGATE && node->holds & HOLDS_SITE;
    if (kind == REL_LIMIT || kind == REL_PICK || kind == EXPR_WINDOW || kind == NODE_SITE ||
        aggregates_in_order)
        analysis->choices++;
    return WALK_INTO;
}

static void note_nondeterminism(Arena *out, Analysis *analysis, const Query *query) {
    analysis->random_rows |= (query->rows->holds & HOLDS_RANDOM) != 0;
    NodeMap seen = {0};
    uint32_t holds = query->rows->holds;
    bool may_choose =
        plan_has_kind(query->plan, REL_LIMIT) || plan_has_kind(query->plan, REL_PICK) ||
        plan_has_kind(query->plan, EXPR_WINDOW) || plan_has_kind(query->plan, NODE_SITE);
    if (may_choose)
        node_walk(query->plan, query->rows, &seen, count_choice, analysis);
    for (size_t i = 0; i < query->columns.len; i++) {
        const Node *value = query->columns.items[i].value;
        holds |= value->holds;
        if (value->holds & HOLDS_RANDOM)
            vec_push(out, &analysis->random_columns,
                     str_copy(out, query->columns.items[i].column.key));
        if (may_choose && node_kind(value) != EXPR_COLUMN)
            node_walk(query->plan, value, &seen, count_choice, analysis);
    }
    if (holds & (HOLDS_DRAW | HOLDS_CLOCK | HOLDS_OPAQUE))
        analysis->varies = true;
}

static void add_query(Summary *summary, const Query *query, bool is_first) {
    Analysis *analysis = summary->analysis;
    const Resource *resource = summary->binding->resource;
    for (size_t i = 0; i < query->tables.len; i++)
        analysis->reads_itself |= query->tables.items[i]->owner == resource;
    add_tables(summary->out, &analysis->tables, &query->tables, resource);
    add_tables(summary->out, &analysis->starred, &query->starred, resource);
    vec_reserve(summary->out, &analysis->named, analysis->named.len + query->named.len);
    for (size_t i = 0; i < query->named.len; i++) {
        ColumnRef named = query->named.items[i];
        vec_push(summary->out, &analysis->named,
                 (ColumnRef){named.table, str_copy(summary->out, named.key)});
    }
    merge_lineage(summary, query, is_first);
    note_nondeterminism(summary->out, analysis, query);
}

static void refuse(Summary *summary, const Diag *why) {
    RefusalVec *refusals = &summary->analysis->refusals;
    for (size_t i = 0; i < refusals->len; i++)
        if (str_eq(refusals->items[i].why.message, why->message))
            return;
    if (refusals->len < MOST_REFUSALS)
        vec_push(summary->out, refusals,
                 (Refusal){summary->binding->resource->name, diag_copy(summary->out, why)});
}

static void refuse_variant(Summary *summary, const BoundVariant *bound) {
    refuse(summary, &bound->error);
    for (size_t i = 1; bound->query && i < bound->query->problems.len; i++) {
        Diag why = bound->query->problems.items[i].diag;
        why.place = binding_place(summary->binding->resource, bound->variant,
                                  bound->query->problems.items[i].at);
        refuse(summary, &why);
    }
}

static bool reads(const Analysis *analysis, const Resource *relation) {
    for (size_t i = 0; i < analysis->tables.len; i++)
        if (analysis->tables.items[i]->owner == relation)
            return true;
    return false;
}

/* A project's own `ref` may name a parent in another database or schema, such as production's.
 * That table is not the parent, but a change to the parent comes to it all the same. */
static void note_moved_parents(Arena *out, const Binding *binding, Analysis *analysis) {
    const ResourceVec *parents = &binding->resource->parents;
    for (size_t i = 0; i < analysis->tables.len; i++) {
        const Table *table = analysis->tables.items[i];
        for (size_t k = 0; !table->owner && k < parents->len; k++) {
            const Resource *parent = parents->items[k];
            if (parent->kind == RESOURCE_SOURCE ||
                !str_eq_nocase(table->label, parent->identifier) || reads(analysis, parent))
                continue;
            analysis->reads_anything = true;
            if (!diag_failed(&analysis->flaw))
                diag_set(out, &analysis->flaw, binding->resource->place,
                         "it refers to '%.*s', but reads it as %.*s", STR_ARG(parent->name),
                         STR_ARG(table->key));
        }
    }
}

const Analysis *binding_analyse(Arena *out, const Binding *binding) {
    size_t width = binding->schema->len;
    Analysis *analysis = NEW(out, Analysis);
    analysis->rendering = binding->rendering;
    analysis->schema = binding->schema;
    analysis->lineage.columns = NEW_ARRAY(out, ColumnLineage, width);
    analysis->varies = binding->rendering->reads_clock;
    bool is_likeness = diag_failed(&binding->rendering->approximate);
    analysis->reads_anything = is_likeness;
    analysis->lists_all_tables = true;

    Summary summary = {out, NULL, binding, analysis};
    for (size_t i = 0; i < binding->variants.len; i++) {
        const BoundVariant *bound = &binding->variants.items[i];
        if (bound->query && !summary.scratch) {
            summary.scratch = plan_arena(bound->query->plan);
            summary.filled = NEW_ARRAY(summary.scratch, bool, width);
        }
        if (bound->query)
            add_query(&summary, bound->query, i == 0);
        if (!diag_failed(&bound->error))
            continue;
        analysis->reads_anything = true;
        if (!diag_failed(&analysis->flaw))
            analysis->flaw = diag_copy(out, &bound->error);
        if (!bound->query && !diag_failed(&bound->variant->error))
            analysis->lists_all_tables = false;
        /* A dbt model's other variants are guesses at what may never run. */
        if (i == 0 || project_has_statements(binding->project, binding->resource) ||
            (bound->variant->is_incremental && !diag_failed(&bound->variant->error)))
            refuse_variant(&summary, bound);
    }
    if (binding->project->kind == PROJECT_DBT)
        note_moved_parents(out, binding, analysis);
    return analysis;
}
