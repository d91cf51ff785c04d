/* Names the readings of each table: "orders", or "orders#1" and "orders#2" where there are several.
 * A reading inside a CTE that is read more than once also names that reading: "orders#2/1". */
#include "base/buf.h"
#include "plan/explain/explain.h"

typedef struct {
    Explainer *e;
    Variables variables;
    uint32_t *numbers;
} Side;

/* What both sides together say of one table. */
typedef struct {
    Str key, label;
    bool is_read_twice;
} TableUse;

static WalkStep note_variable(void *context, const Node *node) {
    Side *side = context;
    if (node_kind(node) == NODE_ROW)
        variables_add(side->e->plan, &side->variables, node);
    if (node_is_rows(node) && node_own_row(node))
        nodemap_put(plan_arena(side->e->plan), &side->e->sources, node_own_row(node), node);
    bool is_matching = node_kind(node) == REL_INTERSECT || node_kind(node) == REL_EXCEPT;
    for (size_t i = 0; is_matching && i < node->args[1]->count; i++)
        nodemap_put(plan_arena(side->e->plan), &side->e->sources, node->args[1]->args[i], node);
    return node->row_bits ? WALK_INTO : WALK_PAST;
}

static void find_variables(Side *side) {
    const Shape *shape = &side->e->expansion->shape;
    NodeMap seen = {0};
    node_walk(side->e->plan, shape->rows, &seen, note_variable, side);
    for (size_t i = 0; i < shape->columns.len; i++)
        node_walk(side->e->plan, shape->columns.items[i], &seen, note_variable, side);
}

static Str root_key(Arena *arena, Labelling *unlabelled, Root root) {
    Hash hash = hash_mix(root.role, labelling_hash(unlabelled, root.node));
    return hash_as_key(arena, hash);
}

static void label_side(Side *side) {
    side->e->labelling = (Labelling){side->e->plan};
    for (size_t i = 0; i < side->variables.rows.len; i++)
        if (side->variables.rows.items[i]->head.name.len)
            labelling_set(&side->e->labelling, side->variables.rows.items[i],
                          (Hash){side->numbers[i], 1});
}

/* What the other side has too decides first, so an edit does not renumber what it left alone. */
static void number_side(Side *side, const RootVec *own, const RootVec *other) {
    Plan *plan = side->e->plan;
    Arena *arena = plan_arena(plan);
    Labelling unlabelled = {plan};
    Map in_other = {0};
    for (size_t i = 0; i < other->len; i++)
        map_add(arena, &in_other, root_key(arena, &unlabelled, other->items[i]));

    enum { SHARED, OWN, AS_WRITTEN, STAGES };
    RootVec stages[STAGES] = {{0}};
    for (size_t i = 0; i < own->len; i++) {
        bool is_shared = map_find(&in_other, root_key(arena, &unlabelled, own->items[i]));
        vec_push(arena, &stages[is_shared ? SHARED : OWN], own->items[i]);
    }
    vec_push(arena, &stages[AS_WRITTEN], (Root){side->e->expansion->shape.rows});

    side->numbers = number_variables(&unlabelled, &side->variables, stages, STAGES);
    label_side(side);
}

static size_t count_matches(Side *side, const RootVec *roots, const Map *theirs) {
    label_side(side);
    size_t matches = 0;
    for (size_t i = 0; i < roots->len; i++)
        matches += map_find(theirs, root_key(plan_arena(side->e->plan), &side->e->labelling,
                                             roots->items[i])) != NULL;
    return matches;
}

static void swap_numbers(Side *side, size_t a, size_t b) {
    uint32_t number = side->numbers[a];
    side->numbers[a] = side->numbers[b];
    side->numbers[b] = number;
}

/* A filter that moved to another reading looks alike on both sides, and may have turned the numbers
 * round. Swaps that leave less to report undo that. */
static void follow_base(Side sides[2], const RootVec roots[2]) {
    enum { MOST_SWAPS_TRIED = 16 };
    Arena *arena = plan_arena(sides[0].e->plan);
    Map in_base = {0};
    for (size_t i = 0; i < roots[0].len; i++)
        map_add(arena, &in_base, root_key(arena, &sides[0].e->labelling, roots[0].items[i]));

    Side *head = &sides[1];
    const NodeVec *rows = &head->variables.rows;
    size_t best = count_matches(head, &roots[1], &in_base);
    size_t tries = 0;
    for (size_t a = 0; a < rows->len && tries < MOST_SWAPS_TRIED; a++) {
        for (size_t b = a + 1; b < rows->len && tries < MOST_SWAPS_TRIED; b++) {
            Str table = rows->items[a]->head.name;
            if (table.len == 0 || !str_eq(table, rows->items[b]->head.name))
                continue;
            tries++;
            swap_numbers(head, a, b);
            size_t matches = count_matches(head, &roots[1], &in_base);
            if (matches > best)
                best = matches;
            else
                swap_numbers(head, a, b);
        }
    }
    if (tries)
        label_side(head);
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

static void note_tables(const Side *side, TableUses *uses) {
    for (size_t i = 0; i < side->variables.rows.len; i++) {
        const Table *table = query_table_of(side->e->query, side->variables.rows.items[i]);
        if (table)
            use_of(plan_arena(side->e->plan), uses, table)->is_read_twice |= side->numbers[i] > 0;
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
static void name_table(const Side *side, const TableUse *use, const Numbered *readings,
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
        Buf name = {arena};
        for (size_t c = 0; c < use->label.len; c++)
            buf_repeat(&name, use->label.ptr[c], use->label.ptr[c] == '#' ? 2 : 1);
        if (use->is_read_twice)
            buf_printf(&name, "#%zu", by_original.len == 1 ? i + 1 : written->number);
        if (by_original.len > 1 && written->copies > 1)
            buf_printf(&name, "/%zu", ++written->named);
        Str text = buf_str(&name);
        nodemap_put(arena, &side->e->names, readings[i].row, arena_copy(arena, &text, sizeof text));
    }
}

static void name_side(const Side *side, const Map *uses) {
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
    Side sides[2] = {{0}};
    TableUses uses = {0};
    for (size_t i = 0; i < side_count; i++) {
        sides[i].e = &explainers[i];
        find_variables(&sides[i]);
        number_side(&sides[i], &roots[i], &roots[side_count - 1 - i]);
        note_tables(&sides[i], &uses);
    }
    if (side_count == 2)
        follow_base(sides, roots);
    for (size_t i = 0; i < side_count; i++)
        name_side(&sides[i], &uses.by_key);
}
