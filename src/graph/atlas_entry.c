#include "graph/atlas_entry.h"

#include "base/buf.h"

typedef struct {
    Arena *out, *scratch;
    AtlasEntry *entry;
    EntryReads *reads;
    const Project *project;
    const Lineage *lineage; /* of its one statement, if that is known already */
    const Table *closed;    /* the last that was found to be, which saves looking again */
    Map tables;             /* as the analysis saw them, by key */
    Map conditions;         /* its entries are in the order of the entry's conditions */
} Filler;

/* ---- Columns ---- */

AtlasColumn *atlas_entry_column(const AtlasEntry *entry, Str key) {
    const MapEntry *found = map_find(&entry->by_key, key);
    return found ? &entry->columns.items[found - entry->by_key.entries.items] : NULL;
}

const char *atlas_known_from(const AtlasColumn *column) {
    static const char *const words[] = {
        [KNOWN_FROM_DEFINITION] = "definition",
        [KNOWN_FROM_DOCUMENTATION] = "documentation",
        [KNOWN_FROM_READER] = "reader",
        [KNOWN_FROM_GUESS] = "guess",
    };
    return words[column->known_from];
}

/* The result is valid until the next column is added. */
static AtlasColumn *add_column(Arena *out, AtlasEntry *entry, Str name, Str key, KnownFrom from) {
    AtlasColumn *column = atlas_entry_column(entry, key);
    if (!column) {
        AtlasColumn added = {.key = str_copy(out, key), .known_from = from};
        added.name = str_eq(name, key) ? added.key : str_copy(out, name);
        map_add(out, &entry->by_key, added.key);
        vec_push(out, &entry->columns, added);
        column = &vec_last(&entry->columns);
    }
    if (from < column->known_from)
        column->known_from = from;
    return column;
}

void atlas_entry_add_asked(Arena *out, AtlasEntry *entry, const AskedColumnVec *asked) {
    for (size_t i = 0; i < asked->len; i++) {
        Str key = asked->items[i].key;
        bool is_quoted = key.len > 2 && key.ptr[0] == '"' && key.ptr[key.len - 1] == '"';
        add_column(out, entry, is_quoted ? str_slice(key, 1, key.len - 1) : key, key,
                   asked->items[i].is_guess ? KNOWN_FROM_GUESS : KNOWN_FROM_READER);
    }
}

static void add_defined_column(Filler *f, const SchemaColumn *defined) {
    if (defined->is_rest)
        return;
    AtlasColumn *column =
        add_column(f->out, f->entry, defined->name, defined->key, KNOWN_FROM_DEFINITION);
    if (defined->type && column->type.len == 0)
        column->type = str_copy(f->out, defined->type->name);
}

static void add_documentation(Filler *f) {
    const DocumentedColumnVec *all = &f->entry->resource->documented;
    for (size_t i = 0; i < all->len; i++) {
        const DocumentedColumn *documented = &all->items[i];
        if (!f->entry->is_open && !atlas_entry_column(f->entry, documented->key))
            continue;
        AtlasColumn *column = add_column(f->out, f->entry, documented->name, documented->key,
                                         KNOWN_FROM_DOCUMENTATION);
        column->description = documented->description;
        if (column->type.len == 0)
            column->type = documented->data_type;
    }
}

/* ---- Statements ---- */

static void describe_table(void *context, Table *table) {
    const Filler *f = context;
    const Table *analysed = map_get(&f->tables, table->key);
    table->schema = analysed ? analysed->schema : NULL;
    if (!table->schema && table->owner)
        table->schema = binding_fixed_schema(f->project, table->owner);
    if (!table->schema)
        table->schema = schema_unknown();
}

/* A dbt model has two statements at most, for a full build and for an incremental one. Its other
 * variants belong to other targets and environments. */
static bool is_statement(const Project *project, const Resource *resource,
                         const Rendering *rendering, size_t variant) {
    const Variant *all = rendering->variants.items;
    if (project_has_statements(project, resource) || variant == 0)
        return true;
    for (size_t i = 1; i < variant; i++)
        if (all[i].is_incremental)
            return false;
    return all[variant].is_incremental;
}

static Binding bind_statements(Filler *f, const Analysis *analysis) {
    const Rendering *all = analysis->rendering;
    Rendering *chosen = arena_copy(f->scratch, all, sizeof *all);
    chosen->variants.len = chosen->variants.cap = 0;
    chosen->variants.items = NULL;
    for (size_t i = 0; i < all->variants.len; i++)
        if (is_statement(f->project, f->entry->resource, all, i))
            vec_push(f->scratch, &chosen->variants, all->variants.items[i]);
    for (size_t i = 0; i < analysis->tables.len; i++)
        map_put(f->scratch, &f->tables, analysis->tables.items[i]->key, analysis->tables.items[i]);
    return binding_make(f->out, plan_new(f->scratch, f->project->dialect), f->project,
                        f->entry->resource, chosen, &(TableSource){describe_table, f});
}

/* The same query, which also lists each column of the entry that one of its rests would hold. */
static Query widen(Filler *f, const Query *query) {
    Query wide = *query;
    wide.columns = (OutputColumnVec){0};
    Query rests = wide;
    Map listed = {0};
    for (size_t i = 0; i < query->columns.len; i++) {
        OutputColumn output = query->columns.items[i];
        vec_push(f->scratch, output.column.is_rest ? &rests.columns : &wide.columns, output);
    }
    for (size_t i = 0; rests.columns.len > 0 && i < wide.columns.len; i++)
        map_add(f->scratch, &listed, wide.columns.items[i].column.key);
    for (size_t i = 0; rests.columns.len > 0 && i < f->entry->columns.len; i++) {
        Str key = f->entry->columns.items[i].key;
        const Node *value = map_find(&listed, key) ? NULL : query_column(&rests, key);
        if (value)
            vec_push(f->scratch, &wide.columns, (OutputColumn){{.key = key}, value});
    }
    /* What only a rest depends on, such as a window's rows, is still part of the query. */
    for (size_t i = 0; i < rests.columns.len; i++)
        vec_push(f->scratch, &wide.columns, rests.columns.items[i]);
    return wide;
}

/* The conditions of these statements choose rows to change, not rows to keep. */
static Str changing_verb(const Variant *variant) {
    static const char *const verbs[] = {"UPDATE", "DELETE", "MERGE"};
    Str label = variant->label;
    Str verb = str_take_until(&label, ' ');
    return str_is_among(verb, verbs, COUNTOF(verbs)) ? verb : (Str){0};
}

/* The wording's spans, in a text where it starts at `offset`. */
static AtlasSpanVec keep_spans(Filler *f, const Wording *wording, size_t offset) {
    size_t count = wording->spans.len;
    AtlasSpanVec kept = {NEW_ARRAY(f->out, AtlasSpan, count), count, count};
    Map first_reading = {0}, mixed = {0};
    for (size_t i = 0; count > 1 && i < count; i++) {
        const WordedColumn *span = &wording->spans.items[i];
        if (!span->reading)
            continue;
        MapEntry *first = map_entry(f->scratch, &first_reading, span->column.table->key);
        if (!first->value)
            first->value = (void *)span->reading;
        else if (!str_eq(*(const Str *)first->value, *span->reading))
            map_add(f->scratch, &mixed, span->column.table->key);
    }
    for (size_t i = 0; i < count; i++) {
        const WordedColumn *span = &wording->spans.items[i];
        const Table *table = span->column.table;
        kept.items[i] = (AtlasSpan){(uint32_t)offset + span->start,
                                    (uint32_t)offset + span->end,
                                    span->least,
                                    span->use,
                                    map_find(&mixed, table->key) != NULL,
                                    {table, str_copy(f->out, span->column.key)}};
    }
    return kept;
}

static uint32_t add_condition(Filler *f, Str verb, const ConditionDescription *condition) {
    Buf text = {f->scratch};
    buf_add(&text, verb);
    buf_add_c(&text, verb.len > 0 ? " " : "");
    buf_add(&text, condition->label);
    size_t label_end = text.len;
    buf_add_c(&text, ": ");
    buf_add(&text, condition->prefix);
    size_t offset = text.len;
    buf_add(&text, condition->wording.text);

    const MapEntry *known = map_entry(f->scratch, &f->conditions, buf_str(&text));
    size_t position = (size_t)(known - f->conditions.entries.items);
    if (position == f->entry->conditions.len) {
        Str kept = str_copy(f->out, buf_str(&text));
        AtlasSpanVec spans = keep_spans(f, &condition->wording, offset);
        vec_push(f->out, &f->entry->conditions,
                 (AtlasCondition){kept, str_slice(kept, 0, label_end), spans});
    }
    return (uint32_t)position;
}

static void add_tables(Filler *f, TableVec *into, const TableVec *tables) {
    for (size_t i = 0; i < tables->len; i++)
        vec_push(f->out, into, tables->items[i]);
}

static void ask(Filler *f, const ColumnRefVec *columns, bool is_guess) {
    for (size_t i = 0; i < columns->len; i++) {
        ColumnRef column = columns->items[i];
        if (column.table == f->closed || column.key.len == 0 || str_is(column.key, STAND_IN_COLUMN))
            continue;
        if (!schema_is_open(column.table->schema)) {
            f->closed = column.table;
            continue;
        }
        MapEntry *asked = map_entry(f->out, &f->reads->asked, column.table->key);
        if (!asked->value)
            asked->value = NEW(f->out, AskedColumnVec);
        vec_push(f->out, (AskedColumnVec *)asked->value,
                 (AskedColumn){str_copy(f->out, column.key), is_guess});
    }
}

static void add_reads(Filler *f, ColumnRefVec *into, const ColumnRefVec *columns, bool is_guess) {
    ask(f, columns, is_guess);
    vec_reserve(f->out, into, into->len + columns->len);
    for (size_t i = 0; i < columns->len; i++)
        vec_push(f->out, into,
                 (ColumnRef){columns->items[i].table, str_copy(f->out, columns->items[i].key)});
}

static void add_formula(Filler *f, AtlasColumn *column, const Wording *wording) {
    for (size_t i = 0; i < column->formulas.len; i++)
        if (str_eq(column->formulas.items[i].text, wording->text))
            return;
    uint32_t statement = (uint32_t)f->entry->statements.len - 1;
    AtlasFormula formula = {statement, str_copy(f->out, wording->text), wording->binds,
                            wording->is_shortened, keep_spans(f, wording, 0)};
    if (column->formulas.cap == 0) {
        /* Nearly all have one, and a push would make room for four. */
        column->formulas.items = NEW(f->out, AtlasFormula);
        column->formulas.cap = 1;
    }
    vec_push(f->out, &column->formulas, formula);
}

/* `positions` has the place among the entry's conditions of each of the statement's. */
static void add_source_rows(Filler *f, AtlasColumn *column, const ColumnDescription *described,
                            const uint32_t *positions) {
    PositionVec holding = {0};
    for (size_t i = 0; i < described->row_conditions.len; i++)
        vec_push(f->out, &holding, positions[described->row_conditions.items[i]]);
    positions_sort_unique(&holding);
    if (!column->has_source_rows) {
        column->has_source_rows = true;
        column->row_conditions = holding;
        column->row_reading = str_copy(f->out, described->row_reading);
        return;
    }
    column->row_conditions = positions_in_both(f->out, &column->row_conditions, &holding);
    if (!str_eq(column->row_reading, described->row_reading))
        column->row_reading = (Str){0};
}

static void add_statement(Filler *f, const BoundVariant *bound) {
    AtlasStatement begun = {bound->variant->label};
    begun.place = binding_place(f->entry->resource, bound->variant, 0);
    vec_push(f->out, &f->entry->statements, begun);
    if (!bound->query)
        return;

    Query query = widen(f, bound->query);
    Description description = describe_query(&query);
    PositionVec *own = &vec_last(&f->entry->statements).conditions;
    uint32_t *positions = NEW_ARRAY(f->scratch, uint32_t, description.conditions.len);
    for (size_t i = 0; i < description.conditions.len; i++) {
        positions[i] =
            add_condition(f, changing_verb(bound->variant), &description.conditions.items[i]);
        vec_push(f->out, own, positions[i]);
    }
    positions_sort_unique(own);
    add_tables(f, &f->reads->tables, &query.tables);
    add_tables(f, &f->reads->starred, &query.starred);
    add_tables(f, &f->reads->nullable, &description.nullable);
    add_tables(f, &f->reads->read_before, &description.read_before);

    /* What the query certainly names is asked for first, so the rest can pass as guesses. */
    Lineage lineage = f->lineage ? *f->lineage : lineage_of(f->scratch, &query);
    ask(f, &query.named, false);
    add_reads(f, &f->reads->references, &lineage.rows, true);
    for (size_t i = 0; i < query.columns.len; i++) {
        const OutputColumn *output = &query.columns.items[i];
        add_reads(f, &f->reads->references, &lineage.columns[i].conditions, true);
        if (description.columns[i].formula.text.len == 0)
            continue;
        AtlasColumn *column = atlas_entry_column(f->entry, output->column.key);
        bool is_guess =
            column->known_from == KNOWN_FROM_GUESS || output->value->holds & HOLDS_GUESS;
        add_reads(f, &column->reads, &lineage.columns[i].values, is_guess);
        column->is_transformed |= description.columns[i].is_computed;
        column->aggregates_rows |= lineage.columns[i].aggregates_rows;
        add_formula(f, column, &description.columns[i].formula);
        if (description.columns[i].has_source_rows)
            add_source_rows(f, column, &description.columns[i], positions);
    }
}

/* A statement that was not read may have written anything. */
static void forget_source_rows(AtlasEntry *entry) {
    for (size_t i = 0; i < entry->columns.len; i++) {
        entry->columns.items[i].row_conditions.len = 0;
        entry->columns.items[i].row_reading = (Str){0};
    }
}

static void fill_from(Filler *f, const Binding *binding, const Analysis *analysis,
                      const AskedColumnVec *asked) {
    AtlasEntry *entry = f->entry;
    entry->is_complete = analysis->refusals.len == 0 &&
                         !(analysis->rendering && diag_failed(&analysis->rendering->approximate));

    vec_reserve(f->out, &entry->columns, analysis->schema->len);
    map_reserve(f->out, &entry->by_key, analysis->schema->len);
    for (size_t i = 0; i < analysis->schema->len; i++)
        add_defined_column(f, &analysis->schema->items[i]);
    for (size_t i = 0; i < binding->variants.len; i++) {
        const Query *query = binding->variants.items[i].query;
        entry->is_complete &= !diag_failed(&binding->variants.items[i].error);
        for (size_t j = 0; query && j < query->columns.len; j++)
            add_defined_column(f, &query->columns.items[j].column);
    }
    add_documentation(f);
    atlas_entry_add_asked(f->out, entry, asked);

    for (size_t i = 0; i < binding->variants.len; i++)
        add_statement(f, &binding->variants.items[i]);
    if (!entry->is_complete)
        forget_source_rows(entry);
}

void atlas_entry_fill(AtlasEntry *entry, EntryReads *reads, const Project *project,
                      const Analysis *analysis, const AskedColumnVec *asked, Worker *worker) {
    Filler f = {worker->keep, worker->scratch, entry, reads, project};
    Binding binding = analysis->rendering ? bind_statements(&f, analysis) : (Binding){0};
    fill_from(&f, &binding, analysis, asked);
}

/* Whether the analysis has the lineage of one query, column for column. */
static bool has_own_lineage(const Binding *binding) {
    const Query *query = binding->variants.items[0].query;
    if (binding->variants.len > 1 || !query || query->columns.len != binding->schema->len)
        return false;
    for (size_t i = 0; i < query->columns.len; i++)
        if (!str_eq(query->columns.items[i].column.key, binding->schema->items[i].key))
            return false;
    return true;
}

bool atlas_entry_fill_early(AtlasEntry *entry, EntryReads *reads, const Binding *binding,
                            const Analysis *analysis, Worker *worker) {
    if (schema_is_open(analysis->schema))
        return false;
    for (size_t i = 0; i < binding->variants.len; i++)
        if (!is_statement(binding->project, entry->resource, binding->rendering, i))
            return false;
    Filler f = {worker->keep, worker->scratch, entry, reads, binding->project};
    f.lineage = has_own_lineage(binding) ? &analysis->lineage : NULL;
    fill_from(&f, binding, analysis, &(AskedColumnVec){0});
    return true;
}

void atlas_entry_outline(AtlasEntry *entry, const Analysis *analysis, const AskedColumnVec *asked,
                         Worker *worker) {
    fill_from(&(Filler){worker->keep, worker->scratch, entry}, &(Binding){0}, analysis, asked);
}
