/* Names the readings of each table: "orders", or "orders#1" and "orders#2" where there are several.
 * A reading inside a CTE that is read more than once also names that reading: "orders#2/1". */
#include "plan/explain/alignment.h"

/* What both sides together say of one table. */
typedef struct {
    Str key, label;
    bool is_read_twice;
    bool is_written_twice; /* and not only in one CTE that is read twice */
} TableUse;

static WalkStep note_variable(void *context, const Node *node) {
    Readings *side = context;
    if (node_kind(node) == NODE_ROW)
        variables_add(side->e->plan, &side->variables, node);
    if (node_is_rows(node) && node_own_row(node))
        nodemap_put(plan_arena(side->e->plan), &side->e->sources, node_own_row(node), node);
    bool is_matching = node_kind(node) == REL_INTERSECT || node_kind(node) == REL_EXCEPT;
    for (size_t i = 0; is_matching && i < node->args[1]->count; i++)
        nodemap_put(plan_arena(side->e->plan), &side->e->sources, node->args[1]->args[i], node);
    return node->row_bits ? WALK_INTO : WALK_PAST;
}

static void find_variables(Readings *side) {
    const Shape *shape = &side->e->expansion->shape;
    NodeMap seen = {0};
    node_walk(side->e->plan, shape->rows, &seen, note_variable, side);
    for (size_t i = 0; i < shape->columns.len; i++)
        node_walk(side->e->plan, shape->columns.items[i], &seen, note_variable, side);
}

typedef struct {
    Map by_key, by_label;
} TableUses;

static TableUse *use_of(Arena *arena, TableUses *uses, const Table *table) {
    TableUse *use = map_get(&uses->by_key, table->key);
    if (use)
        return use;
    use = NEW(arena, TableUse);
    *use = (TableUse){table->key, table->label};
    map_put(arena, &uses->by_key, table->key, use);

    /* Two tables of one plain name go by their full names. */
    TableUse *namesake = map_get(&uses->by_label, table->label);
    if (namesake) {
        namesake->label = namesake->key;
        use->label = use->key;
    }
    map_put(arena, &uses->by_label, table->label, use);
    return use;
}

static void note_tables(const Readings *side, TableUses *uses) {
    Arena *arena = plan_arena(side->e->plan);
    Map originals = {0}; /* by table key: the first */
    for (size_t i = 0; i < side->variables.rows.len; i++) {
        const Node *original =
            expansion_original(side->e->expansion, side->variables.rows.items[i]);
        const Table *table = query_table_of(side->e->query, original);
        if (!table)
            continue;
        TableUse *use = use_of(arena, uses, table);
        use->is_read_twice |= side->numbers[i] > 0;
        MapEntry *first = map_entry(arena, &originals, table->key);
        if (!first->value)
            first->value = (void *)original;
        use->is_written_twice |= first->value != original;
    }
}

/* The readings of one table that are copies of one written reading. */
typedef struct {
    size_t number; /* among the table's written readings, from 1 */
    size_t copies, named;
} Written;

typedef struct {
    const Node *row;
    uint32_t number;
} Numbered;

static int compare_numbered(const void *left, const void *right) {
    const Numbered *a = left;
    const Numbered *b = right;
    int order = str_compare(a->row->head.name, b->row->head.name);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

/* `readings` are those of one table, in order of their numbers. */
static void name_table(const Readings *side, const TableUse *use, const Numbered *readings,
                       size_t count) {
    Arena *arena = plan_arena(side->e->plan);
    NodeMap by_original = {0};
    for (size_t i = 0; i < count; i++) {
        const Node *original = expansion_original(side->e->expansion, readings[i].row);
        Written *written = (Written *)nodemap_get(&by_original, original);
        if (!written) {
            written = NEW(arena, Written);
            nodemap_put(arena, &by_original, original, written);
            written->number = by_original.len;
        }
        written->copies++;
    }

    for (size_t i = 0; i < count; i++) {
        Written *written = (Written *)nodemap_get(
            &by_original, expansion_original(side->e->expansion, readings[i].row));
        ReadingName name = {use->label, .is_copy = use->is_read_twice && !use->is_written_twice};
        if (by_original.len > 1 && written->copies > 1)
            name.number = str_format(arena, "#%zu/%zu", written->number, ++written->named);
        else if (use->is_read_twice)
            name.number = str_format(arena, "#%zu", by_original.len == 1 ? i + 1 : written->number);
        nodemap_put(arena, &side->e->names, readings[i].row, arena_copy(arena, &name, sizeof name));
    }
}

static void name_side(const Readings *side, const Map *uses) {
    Arena *arena = plan_arena(side->e->plan);
    VEC(Numbered) readings = {0};
    for (size_t i = 0; i < side->variables.rows.len; i++)
        vec_push(arena, &readings, (Numbered){side->variables.rows.items[i], side->numbers[i]});
    vec_sort(&readings, compare_numbered);

    for (size_t first = 0, end = 0; first < readings.len; first = end) {
        Str key = readings.items[first].row->head.name;
        while (end < readings.len && str_eq(readings.items[end].row->head.name, key))
            end++;
        const TableUse *use = map_get(uses, key);
        if (use)
            name_table(side, use, readings.items + first, end - first);
    }
}

void explain_name_readings(Explainer *explainers, const RootVec *roots, size_t side_count) {
    Readings sides[2] = {{0}};
    TableUses uses = {0};
    for (size_t i = 0; i < side_count; i++) {
        sides[i].e = &explainers[i];
        find_variables(&sides[i]);
    }
    readings_number(sides, roots, side_count);
    for (size_t i = 0; i < side_count; i++)
        note_tables(&sides[i], &uses);
    for (size_t i = 0; i < side_count; i++)
        name_side(&sides[i], &uses.by_key);
}
