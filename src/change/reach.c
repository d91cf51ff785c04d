/* Each change has a bit, and each relation and column a set of those that reach it. The sets are
 * immutable and shared, since most columns have just the set of their one changed input. */
#include "change/reach.h"

#include "change/delta.h"

typedef const uint64_t *Bits; /* NULL is the empty set */

typedef struct {
    const Pair *origin;
    Reach *reach;
    ColumnDiff *column; /* NULL for a change of rows */
} Change;

typedef struct {
    Bits rows; /* these reach every column */
    Bits rest;
    Map columns;
    Bits any;
} Marks;

typedef struct {
    Revisions *revisions;
    Worker *worker;
    VEC(Change) changes;
    size_t words;
    Bits column_changes;
    Marks *marks; /* one for each pair */
} Tracer;

static bool includes(const Tracer *tracer, Bits whole, Bits part) {
    for (size_t i = 0; whole != part && i < tracer->words; i++)
        if (part[i] & ~whole[i])
            return false;
    return true;
}

static Bits unite(const Tracer *tracer, Bits a, Bits b) {
    if (!b || (a && includes(tracer, a, b)))
        return a;
    if (!a || includes(tracer, b, a))
        return b;
    uint64_t *both = NEW_ARRAY(tracer->worker->scratch, uint64_t, tracer->words);
    for (size_t i = 0; i < tracer->words; i++)
        both[i] = a[i] | b[i];
    return both;
}

/* The next change in `bits`, and in `mask` unless that is NULL, from `*next` on. */
static const Change *take_change(const Tracer *tracer, Bits bits, Bits mask, size_t *next) {
    while (bits && *next < tracer->changes.len) {
        size_t word = *next / 64;
        uint64_t left = (bits[word] & (mask ? mask[word] : UINT64_MAX)) >> (*next % 64);
        if (left) {
            *next += (size_t)__builtin_ctzll(left);
            return &tracer->changes.items[(*next)++];
        }
        *next = (word + 1) * 64;
    }
    return NULL;
}

static Marks *marks_of(const Tracer *tracer, const Resource *relation) {
    return &tracer->marks[pair_of(tracer->revisions, relation)->index];
}

static void mark_column(Tracer *tracer, Marks *marks, Str key, Bits bits) {
    if (!bits)
        return;
    if (key.len == 0)
        marks->rest = unite(tracer, marks->rest, bits);
    else
        map_put(tracer->worker->scratch, &marks->columns, key,
                unite(tracer, map_get(&marks->columns, key), bits));
    marks->any = unite(tracer, marks->any, bits);
}

static void mark_rows(Tracer *tracer, Marks *marks, Bits bits) {
    marks->rows = unite(tracer, marks->rows, bits);
    marks->any = unite(tracer, marks->any, bits);
}

static void number_changes(Tracer *tracer) {
    Arena *scratch = tracer->worker->scratch;
    const PairVec *pairs = &tracer->revisions->pairs;
    for (size_t i = 0; i < pairs->len; i++) {
        RelationDiff *diff = pairs->items[i]->verdict.listed;
        if (!diff || diff->status != STATUS_MODIFIED)
            continue;
        if (diff->rows.semantic != SEMANTIC_EQUIVALENT)
            vec_push(scratch, &tracer->changes, (Change){pairs->items[i], &diff->rows.reach});
        for (size_t j = 0; j < diff->columns.len; j++) {
            ColumnDiff *column = &diff->columns.items[j];
            if (column->semantic != SEMANTIC_INDETERMINATE)
                vec_push(scratch, &tracer->changes,
                         (Change){pairs->items[i], &column->reach, column});
        }
    }

    tracer->words = (tracer->changes.len + 63) / 64;
    uint64_t *column_changes = NEW_ARRAY(scratch, uint64_t, tracer->words);
    tracer->column_changes = column_changes;
    for (size_t i = 0; i < tracer->changes.len; i++) {
        const Change *change = &tracer->changes.items[i];
        uint64_t *bit = NEW_ARRAY(scratch, uint64_t, tracer->words);
        bit[i / 64] = (uint64_t)1 << (i % 64);
        Marks *marks = &tracer->marks[change->origin->index];
        if (change->column) {
            column_changes[i / 64] |= bit[i / 64];
            mark_column(tracer, marks, change->column->change.key, bit);
        } else {
            mark_rows(tracer, marks, bit);
        }
    }
}

/* A changed column may be one that only the base listed, as when a REPLACE is taken away. */
static Bits gather_unlisted(const Tracer *tracer, Bits bits, const Marks *marks,
                            const Schema *schema) {
    for (size_t i = 0; i < marks->columns.entries.len; i++) {
        const MapEntry *column = &marks->columns.entries.items[i];
        if (!schema_find(schema, column->key) && schema_may_have(schema, column->key))
            bits = unite(tracer, bits, column->value);
    }
    return bits;
}

static Bits gather(const Tracer *tracer, Bits bits, const ColumnRefVec *references) {
    for (size_t i = 0; i < references->len; i++) {
        const ColumnRef *reference = &references->items[i];
        if (!reference->table->owner)
            continue;
        const Marks *marks = marks_of(tracer, reference->table->owner);
        bits = unite(tracer, bits, map_get(&marks->columns, reference->key));
        if (marks->rest && !schema_find(reference->table->schema, reference->key))
            bits = unite(tracer, bits, marks->rest);
        if (reference->key.len == 0)
            bits = gather_unlisted(tracer, bits, marks, reference->table->schema);
    }
    return bits;
}

/* A column that a star gains or loses comes from the input that gained or lost it. */
static void follow_stars(Tracer *tracer, const Pair *pair, const Analysis *analysis) {
    const RelationDiff *diff = pair->verdict.listed;
    for (size_t i = 0; diff && i < diff->columns.len; i++) {
        const ColumnChange *change = &diff->columns.items[i].change;
        for (size_t j = 0; change->kind == COLUMN_REMOVED && j < analysis->starred.len; j++) {
            const Resource *owner = analysis->starred.items[j]->owner;
            if (owner && !schema_may_have(analysis->starred.items[j]->schema, change->key))
                mark_column(tracer, &tracer->marks[pair->index], change->key,
                            map_get(&marks_of(tracer, owner)->columns, change->key));
        }
    }
}

/* Only what the verdict says differs is marked, so what a proof spared is left out. */
static void mark_relation(Tracer *tracer, const Pair *pair) {
    Marks *marks = &tracer->marks[pair->index];
    const Delta *delta = &pair->verdict.delta;
    Bits offered = NULL;
    for (size_t i = 0; i < pair->inputs.len; i++)
        offered = unite(tracer, offered, tracer->marks[pair->inputs.items[i]->index].any);
    if (pair->verdict.spreads)
        mark_rows(tracer, marks, offered);
    if (!offered && !marks->any)
        return;

    const Analysis *analysis = pair_analysis(tracer->revisions, pair, SIDE_HEAD, tracer->worker);
    const Lineage *lineage = &analysis->lineage;
    for (size_t i = 0; offered && delta->rows && i < lineage->tables.len; i++)
        if (lineage->tables.items[i]->owner)
            mark_rows(tracer, marks, marks_of(tracer, lineage->tables.items[i]->owner)->rows);
    if (offered && delta->rows)
        mark_rows(tracer, marks, gather(tracer, NULL, &lineage->rows));
    for (size_t i = 0; offered && i < analysis->schema->len; i++) {
        Str key = analysis->schema->items[i].key;
        const ColumnLineage *column = &lineage->columns[i];
        if (delta_covers(delta, analysis->schema, key))
            mark_column(tracer, marks, key,
                        gather(tracer, gather(tracer, NULL, &column->values), &column->conditions));
    }
    follow_stars(tracer, pair, analysis);
    if (delta->rows && !marks->rows)
        mark_rows(tracer, marks, marks->any);
}

static void report_columns(const Tracer *tracer, const Pair *pair) {
    const Marks *marks = &tracer->marks[pair->index];
    const Schema *schema = pair_schema(tracer->revisions, pair, SIDE_HEAD, tracer->worker);
    for (size_t i = 0; i < schema->len; i++) {
        const SchemaColumn *column = &schema->items[i];
        if (column->is_rest)
            continue;
        Bits bits = unite(tracer, marks->rows, map_get(&marks->columns, column->key));
        size_t next = 0;
        for (const Change *change;
             (change = take_change(tracer, bits, tracer->column_changes, &next));)
            if (change->origin != pair)
                vec_push(tracer->worker->keep, &change->reach->columns,
                         (ReachedColumn){pair->sides[SIDE_HEAD], column->name});
    }
}

/* What reaches a test or an exposure. */
static Bits gather_at_leaf(const Tracer *tracer, const Resource *leaf) {
    bool by_column = leaf->tested.len > 0 && !leaf->tests_unknown_columns;
    Bits bits = NULL;
    for (size_t i = 0; i < leaf->parents.len; i++) {
        const Marks *marks = marks_of(tracer, leaf->parents.items[i]);
        bits =
            unite(tracer, bits, by_column ? unite(tracer, marks->rows, marks->rest) : marks->any);
    }
    for (size_t i = 0; by_column && i < leaf->tested.len; i++) {
        const TestedColumn *column = &leaf->tested.items[i];
        bits =
            unite(tracer, bits, map_get(&marks_of(tracer, column->relation)->columns, column->key));
    }
    return bits;
}

static void report_resource(const Tracer *tracer, const Pair *pair, Bits bits) {
    const Resource *resource = pair->sides[SIDE_HEAD];
    size_t next = 0;
    for (const Change *change; (change = take_change(tracer, bits, NULL, &next));) {
        Reach *reach = change->reach;
        ResourceVec *list = pair_is_relation(pair) ? &reach->relations
                            : pair_is_test(pair)   ? &reach->tests
                                                   : &reach->exposures;
        if (change->origin != pair)
            vec_push(tracer->worker->keep, list, resource);
    }
}

static void report_broken(const Tracer *tracer, const Broken *broken) {
    Bits bits = map_get(&marks_of(tracer, broken->relation)->columns, broken->column);
    size_t next = 0;
    for (const Change *change;
         (change = take_change(tracer, bits, tracer->column_changes, &next));) {
        ResourceVec *breaks = &change->column->breaks;
        if (change->column->change.kind == COLUMN_REMOVED &&
            (breaks->len == 0 || vec_last(breaks) != broken->reader))
            vec_push(tracer->worker->keep, breaks, broken->reader);
    }
}

void reach_trace(Revisions *revisions, Worker *worker) {
    Tracer tracer = {revisions, worker};
    tracer.marks = NEW_ARRAY(worker->scratch, Marks, revisions->pairs.len);
    number_changes(&tracer);
    for (size_t i = 0; tracer.changes.len > 0 && i < revisions->pairs.len; i++) {
        const Pair *pair = revisions->pairs.items[i];
        const Resource *head = pair->sides[SIDE_HEAD];
        if (!head || head->kind == RESOURCE_SCRIPT)
            continue;
        if (!pair_is_relation(pair)) {
            report_resource(&tracer, pair, gather_at_leaf(&tracer, head));
        } else if (!delta_is_empty(&pair->verdict.delta)) {
            mark_relation(&tracer, pair);
            report_resource(&tracer, pair, tracer.marks[i].any);
            if (tracer.marks[i].any)
                report_columns(&tracer, pair);
        }
        for (size_t j = 0; j < pair->verdict.broken.len; j++)
            report_broken(&tracer, &pair->verdict.broken.items[j]);
    }
}
