#include "plan/explain/alignment.h"

#include "base/positions.h"
#include "plan/pairing.h"

static Str root_key(Arena *arena, Labelling *labelling, Root root) {
    Hash hash = hash_mix(root.role, labelling_hash(labelling, root.node));
    return hash_as_key(arena, hash);
}

static void label_side(Readings *side) {
    side->e->labelling = (Labelling){side->e->plan};
    for (size_t i = 0; i < side->variables.rows.len; i++)
        if (side->variables.rows.items[i]->head.name.len)
            labelling_set(&side->e->labelling, side->variables.rows.items[i],
                          (Hash){side->numbers[i], 1});
}

/* What the other side has too decides first, so an edit does not renumber what it left alone. */
static void number_side(Readings *side, const RootVec *own, const RootVec *other) {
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

static size_t count_matches(Readings *side, const RootVec *roots, const Map *theirs) {
    label_side(side);
    size_t matches = 0;
    for (size_t i = 0; i < roots->len; i++)
        matches += map_find(theirs, root_key(plan_arena(side->e->plan), &side->e->labelling,
                                             roots->items[i])) != NULL;
    return matches;
}

static void swap_numbers(Readings *side, size_t a, size_t b) {
    uint32_t number = side->numbers[a];
    side->numbers[a] = side->numbers[b];
    side->numbers[b] = number;
}

/* ---- Pairing the readings of two sides by the uses that they share ---- */

typedef struct {
    uint32_t at[SIDES]; /* among each side's variables */
    double weight;
} Likeness;

typedef struct {
    Readings *sides;
    Arena *arena;
    NodeMap positions; /* from a variable that has a table to its uint32_t position */
    Map in_base;       /* from a use to the PositionVec of the readings that have it */
    Map likenesses;    /* by `at` */
    size_t side, steps;
    Hash root;
} Survey;

enum { MOST_SURVEY_STEPS = 200000 };

/* A use that many readings have says little of which one is meant. */
static void add_likeness(Survey *s, const PositionVec *in_base, uint32_t in_head) {
    for (size_t i = 0; i < in_base->len; i++, s->steps++) {
        Likeness blank = {{in_base->items[i], in_head}};
        Likeness *likeness = map_get(&s->likenesses, (Str){(char *)blank.at, sizeof blank.at});
        if (!likeness) {
            likeness = arena_copy(s->arena, &blank, sizeof blank);
            map_put(s->arena, &s->likenesses, (Str){(char *)likeness->at, sizeof blank.at},
                    likeness);
        }
        likeness->weight += 1.0 / (double)in_base->len;
    }
}

/* A use is one column within one condition or formula. */
static WalkStep note_use(void *context, const Node *node) {
    Survey *s = context;
    if (++s->steps > MOST_SURVEY_STEPS)
        return WALK_STOP;
    const uint32_t *position =
        node_kind(node) == EXPR_COLUMN ? nodemap_get(&s->positions, node->args[0]) : NULL;
    if (!position)
        return node->row_bits ? WALK_INTO : WALK_PAST;
    Hash use = hash_mix(s->root, node_hash(s->sides->e->plan, node));
    MapEntry *entry = map_entry(s->arena, &s->in_base, hash_as_key(s->arena, use));
    if (!entry->value)
        entry->value = NEW(s->arena, PositionVec);
    if (s->side == BASE)
        vec_push(s->arena, (PositionVec *)entry->value, *position);
    else
        add_likeness(s, entry->value, *position);
    return WALK_PAST;
}

static int compare_likenesses(const void *left, const void *right) {
    const Likeness *a = ((const MapEntry *)left)->value;
    const Likeness *b = ((const MapEntry *)right)->value;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    size_t side = a->at[BASE] != b->at[BASE] ? BASE : HEAD;
    return (a->at[side] > b->at[side]) - (a->at[side] < b->at[side]);
}

/* The entries' values are Likenesses, the strongest first. It can no longer be searched. */
static Map find_likenesses(Readings sides[SIDES], const RootVec roots[SIDES]) {
    Plan *plan = sides[BASE].e->plan;
    Survey s = {sides, plan_arena(plan)};
    for (s.side = 0; s.side < SIDES; s.side++) {
        const NodeVec *rows = &sides[s.side].variables.rows;
        for (uint32_t i = 0; i < rows->len; i++)
            nodemap_put(s.arena, &s.positions, rows->items[i], arena_copy(s.arena, &i, sizeof i));
        for (size_t i = 0; i < roots[s.side].len; i++) {
            Root root = roots[s.side].items[i];
            s.root = hash_mix(root.role, node_hash(plan, root.node));
            node_walk(plan, root.node, &(NodeMap){0}, note_use, &s);
        }
    }
    vec_sort(&s.likenesses.entries, compare_likenesses);
    return s.likenesses;
}

static uint32_t take_next_number(Arena *arena, Map *counts, const Node *row) {
    MapEntry *entry = map_entry(arena, counts, row->head.name);
    if (!entry->value)
        entry->value = NEW(arena, uint32_t);
    return (*(uint32_t *)entry->value)++;
}

/* Paired readings take each table's first numbers, and a new or lost one comes after them. */
static void number_by_likeness(Readings sides[SIDES], const RootVec roots[SIDES]) {
    Arena *arena = plan_arena(sides[BASE].e->plan);
    Map likenesses = find_likenesses(sides, roots);
    Map counts[SIDES] = {{{0}}};
    bool *is_paired[SIDES];
    for (size_t s = 0; s < SIDES; s++) {
        is_paired[s] = NEW_ARRAY(arena, bool, sides[s].variables.rows.len);
        sides[s].numbers = NEW_ARRAY(arena, uint32_t, sides[s].variables.rows.len);
    }
    for (size_t i = 0; i < likenesses.entries.len; i++) {
        const uint32_t *at = ((const Likeness *)likenesses.entries.items[i].value)->at;
        if (is_paired[BASE][at[BASE]] || is_paired[HEAD][at[HEAD]])
            continue;
        for (size_t s = 0; s < SIDES; s++) {
            is_paired[s][at[s]] = true;
            sides[s].numbers[at[s]] =
                take_next_number(arena, &counts[s], sides[s].variables.rows.items[at[s]]);
        }
    }
    for (size_t s = 0; s < SIDES; s++)
        for (size_t i = 0; i < sides[s].variables.rows.len; i++)
            if (!is_paired[s][i])
                sides[s].numbers[i] =
                    take_next_number(arena, &counts[s], sides[s].variables.rows.items[i]);
}

/* ---- Choosing among numberings ---- */

static Map labelled_roots(Readings *side, const RootVec *roots) {
    Arena *arena = plan_arena(side->e->plan);
    label_side(side);
    Map keys = {0};
    for (size_t i = 0; i < roots->len; i++)
        map_add(arena, &keys, root_key(arena, &side->e->labelling, roots->items[i]));
    return keys;
}

/* A filter that moved to another reading looks alike on both sides, and may have turned the numbers
 * round. Swaps that leave less to report undo that. Returns how many roots then match. */
static size_t follow_base(Readings sides[SIDES], const RootVec roots[SIDES]) {
    enum { MOST_SWAPS_TRIED = 16 };
    Map in_base = labelled_roots(&sides[BASE], &roots[BASE]);
    Readings *head = &sides[HEAD];
    const NodeVec *rows = &head->variables.rows;
    size_t best = count_matches(head, &roots[HEAD], &in_base);
    size_t tries = 0;
    for (size_t a = 0; a < rows->len && tries < MOST_SWAPS_TRIED && best < roots[HEAD].len; a++) {
        for (size_t b = a + 1; b < rows->len && tries < MOST_SWAPS_TRIED; b++) {
            Str table = rows->items[a]->head.name;
            if (table.len == 0 || !str_eq(table, rows->items[b]->head.name))
                continue;
            tries++;
            swap_numbers(head, a, b);
            size_t matches = count_matches(head, &roots[HEAD], &in_base);
            if (matches > best)
                best = matches;
            else
                swap_numbers(head, a, b);
        }
    }
    return best;
}

static bool reads_a_table_twice(const Readings *side) {
    Map tables = {0};
    for (size_t i = 0; i < side->variables.rows.len; i++) {
        Str table = side->variables.rows.items[i]->head.name;
        if (table.len && !map_add(plan_arena(side->e->plan), &tables, table))
            return true;
    }
    return false;
}

static void align_sides(Readings sides[SIDES], const RootVec roots[SIDES]) {
    size_t matches = follow_base(sides, roots);
    Readings paired[SIDES] = {sides[BASE], sides[HEAD]};
    if (matches < roots[HEAD].len) {
        number_by_likeness(paired, roots);
        if (follow_base(paired, roots) > matches)
            memcpy(sides, paired, sizeof paired);
    }
    label_side(&sides[BASE]);
    label_side(&sides[HEAD]);
}

void readings_number(Readings *sides, const RootVec *roots, size_t side_count) {
    if (!reads_a_table_twice(&sides[0]) && !reads_a_table_twice(&sides[side_count - 1])) {
        for (size_t i = 0; i < side_count; i++) {
            Plan *plan = sides[i].e->plan;
            sides[i].numbers = NEW_ARRAY(plan_arena(plan), uint32_t, sides[i].variables.rows.len);
            sides[i].e->labelling = (Labelling){plan};
        }
        return;
    }
    for (size_t i = 0; i < side_count; i++)
        number_side(&sides[i], &roots[i], &roots[side_count - 1 - i]);
    if (side_count == SIDES)
        align_sides(sides, roots);
}
