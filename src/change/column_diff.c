#include "change/column_diff.h"

#include "graph/shape.h"

void column_diff_add(Arena *out, ColumnDiffVec *columns, const ColumnChangeVec *changes,
                     Str variant) {
    Map listed = {0};
    for (size_t i = 0; changes->len > 0 && i < columns->len; i++)
        map_add(out, &listed, columns->items[i].change.key);
    for (size_t i = 0; i < changes->len; i++) {
        ColumnChange change = changes->items[i];
        Semantic semantic = change.unresolved ? SEMANTIC_INDETERMINATE : SEMANTIC_MEANING_CHANGED;
        if (!map_find(&listed, change.key))
            vec_push(out, columns,
                     (ColumnDiff){change, semantic, change.kind != COLUMN_ADDED, variant});
    }
}

static ColumnChange describe_change(const SchemaColumn *was, const SchemaColumn *now) {
    const SchemaColumn *column = now ? now : was;
    ColumnChange change = {column->is_rest ? STR("*") : column->name, column->key};
    change.kind = was && now ? COLUMN_RETYPED : now ? COLUMN_ADDED : COLUMN_REMOVED;
    if (was && was->type)
        change.was_type = was->type->name;
    if (now && now->type)
        change.now_type = now->type->name;
    return change;
}

/* Whether a column that only `listing` lists was taken out of unknown columns, as by REPLACE, among
 * which the other schema still has it. */
static bool is_from_rest(const Schema *listing, const Schema *other, Str key) {
    for (size_t i = 0; i < listing->len; i++)
        if (strvec_contains(&listing->items[i].hidden, key))
            return schema_may_have(other, key);
    return false;
}

void column_diff_add_schemas(Arena *out, const Schema *base, const Schema *head,
                             ColumnDiffVec *columns) {
    Map was = shape_index(out, base), now = shape_index(out, head);
    ColumnChangeVec changes = {0};
    for (size_t i = 0; i < head->len; i++) {
        const SchemaColumn *column = &head->items[i], *twin = map_get(&was, column->key);
        if (twin ? twin->type && column->type && !type_same(twin->type, column->type)
                 : !is_from_rest(head, base, column->key))
            vec_push(out, &changes, describe_change(twin, column));
    }
    for (size_t i = 0; i < base->len; i++)
        if (!map_find(&now, base->items[i].key) && !is_from_rest(base, head, base->items[i].key))
            vec_push(out, &changes, describe_change(&base->items[i], NULL));
    column_diff_add(out, columns, &changes, (Str){0});
}
