#include "change/delta.h"

#include "change/settings.h"

typedef struct {
    const Revisions *revisions;
    const Pair *reader;
    Arrival arrival;
} Receiver;

bool delta_is_empty(const Delta *delta) {
    return !delta->rows && !delta->rest && delta->keys.entries.len == 0;
}

bool delta_is_smaller(const Delta *a, const Delta *b) {
    if (a->rows || b->rows)
        return !a->rows;
    return a->keys.entries.len + a->rest < b->keys.entries.len + b->rest && a->rest <= b->rest;
}

bool delta_covers(const Delta *delta, const Schema *schema, Str key) {
    if (delta->rows)
        return true;
    if (key.len > 0)
        return map_find(&delta->keys, key) || (delta->rest && !schema_find(schema, key));
    for (size_t i = 0; i < delta->keys.entries.len; i++) {
        Str changed = delta->keys.entries.items[i].key;
        if (!schema_find(schema, changed) && schema_may_have(schema, changed))
            return true;
    }
    return delta->rest;
}

void delta_add(Arena *out, Delta *delta, Str key) {
    if (key.len == 0)
        delta->rest = true;
    else
        map_add(out, &delta->keys, key);
}

/* NULL for a table outside the project, and for one whose verdict is not yet known. */
static const Pair *decided_pair(const Receiver *receiver, const Table *table) {
    const Pair *input = pair_of(receiver->revisions, table->owner);
    return input && input->index < receiver->reader->index ? input : NULL;
}

/* A known cause says more than an unknown one. */
static void arrive(Receiver *receiver, const Pair *input, Str column) {
    const Pair *earlier = receiver->arrival.input;
    if (!earlier || (earlier->verdict.delta.unknown && !input->verdict.delta.unknown))
        receiver->arrival = (Arrival){input, column};
}

static bool any_differs(Receiver *receiver, const ColumnRefVec *references) {
    for (size_t i = 0; i < references->len; i++) {
        const ColumnRef *reference = &references->items[i];
        const Pair *input = decided_pair(receiver, reference->table);
        if (input &&
            delta_covers(&input->verdict.delta, reference->table->schema, reference->key)) {
            arrive(receiver, input, reference->key);
            return true;
        }
    }
    return false;
}

Arrival delta_receive(Arena *out, const Revisions *revisions, const Pair *reader,
                      const Analysis *analysis, Delta *delta) {
    Receiver receiver = {revisions, reader};
    const Lineage *lineage = &analysis->lineage;
    for (size_t i = 0; i < lineage->tables.len; i++) {
        const Pair *input = decided_pair(&receiver, lineage->tables.items[i]);
        if (input && input->verdict.delta.rows)
            arrive(&receiver, input, (Str){0});
    }
    if (receiver.arrival.input || any_differs(&receiver, &lineage->rows)) {
        delta->rows = true;
        return receiver.arrival;
    }
    for (size_t i = 0; i < analysis->schema->len; i++)
        if (any_differs(&receiver, &lineage->columns[i].values) ||
            any_differs(&receiver, &lineage->columns[i].conditions))
            delta_add(out, delta, analysis->schema->items[i].key);
    return receiver.arrival;
}

void delta_spread(const Resource *resource, const Analysis *analysis, Delta *delta) {
    if (delta_is_empty(delta))
        return;
    delta->rows |= analysis->reads_itself || analysis->uneven || resource->has_hooks ||
                   settings_is_custom(resource) || resource->kind == RESOURCE_SNAPSHOT ||
                   (resource->may_be_incremental && settings_key_on(resource, delta));
}
