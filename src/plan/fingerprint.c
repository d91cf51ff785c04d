#include "plan/fingerprint.h"

#include "plan/numbering.h"

typedef struct {
    const Node *site;
    Hash owner; /* of the node that it belongs to, without labels */
} Choice;

typedef struct {
    Plan *plan;
    VEC(Choice) choices;
} ChoiceSearch;

static WalkStep note_choice(void *context, const Node *node) {
    ChoiceSearch *search = context;
    if (!(node->holds & HOLDS_SITE))
        return WALK_PAST;
    for (size_t i = 0; i < node->count; i++) {
        if (node_kind(node->args[i]) == NODE_SITE) {
            Choice choice = {node->args[i], node_hash(search->plan, node)};
            vec_push(plan_arena(search->plan), &search->choices, choice);
        }
    }
    return WALK_INTO;
}

static int compare_choices(const void *left, const void *right) {
    const Choice *a = left;
    const Choice *b = right;
    int order = hash_compare(a->owner, b->owner);
    return order ? order : (a->site->index > b->site->index) - (a->site->index < b->site->index);
}

/* Sites are numbered across all columns, because two columns may share one draw. They are counted
 * only among look-alikes, so that a new draw does not renumber the others. */
static void label_sites(Labelling *labelling, const Shape *shape) {
    ChoiceSearch search = {labelling->plan};
    NodeMap seen = {0};
    node_walk(search.plan, shape->rows, &seen, note_choice, &search);
    for (size_t i = 0; i < shape->columns.len; i++)
        node_walk(search.plan, shape->columns.items[i], &seen, note_choice, &search);
    vec_sort(&search.choices, compare_choices);

    uint64_t number = 0;
    for (size_t i = 0; i < search.choices.len; i++) {
        const Choice *choice = &search.choices.items[i];
        if (i > 0 && !hash_eq(choice->owner, search.choices.items[i - 1].owner))
            number = 0;
        if (!nodemap_get(&labelling->labels, choice->site))
            labelling_set(labelling, choice->site, hash_mix_int(choice->owner, number++));
    }
}

typedef struct {
    Labelling *labelling;
    NodeMap settled; /* nodes known to hold no unlabelled variable */
    Variables found;
} VariableSearch;

static WalkStep note_unlabelled(void *context, const Node *node) {
    VariableSearch *search = context;
    if (!node->row_bits || nodemap_get(&search->settled, node))
        return WALK_PAST;
    if (node_kind(node) == NODE_ROW && !variable_is_closed(node) &&
        !nodemap_get(&search->labelling->labels, node))
        variables_add(search->labelling->plan, &search->found, node);
    return WALK_INTO;
}

static WalkStep note_settled(void *context, const Node *node) {
    (void)context;
    return node->row_bits ? WALK_INTO : WALK_PAST;
}

static void label_variables(Labelling *into, Labelling *others, const Variables *variables,
                            const RootVec *stages, size_t stage_count, Str scope) {
    const uint32_t *numbers = number_variables(others, variables, stages, stage_count);
    for (size_t i = 0; i < variables->rows.len; i++)
        labelling_set(into, variables->rows.items[i], hash_mix_int(hash_str(scope), numbers[i]));
}

/* Variables that the rows lack belong to the column alone: those of a lookup, or of the rows that
 * a window saw. Numbering them for each column keeps one column's edit out of the others. */
static Hash fingerprint_column(VariableSearch *search, const Node *column) {
    Labelling *shared = search->labelling;
    search->found = (Variables){0};
    node_walk(shared->plan, column, &(NodeMap){0}, note_unlabelled, search);
    if (search->found.rows.len == 0) {
        node_walk(shared->plan, column, &search->settled, note_settled, NULL);
        return labelling_hash(shared, column);
    }

    Labelling own = {shared->plan, .outer = shared, .own_bits = search->found.bits};
    RootVec stage = {&(Root){column}, 1};
    label_variables(&own, shared, &search->found, &stage, 1, STR("column"));
    return labelling_hash(&own, column);
}

Fingerprints fingerprint_shape(Plan *plan, const Shape *shape, const Str *keys,
                               const bool *decides_first) {
    Arena *arena = plan_arena(plan);
    enum { BY_ROWS, BY_FIRST_COLUMNS, BY_OTHER_COLUMNS, STAGES };
    RootVec stages[STAGES] = {{0}};
    vec_push(arena, &stages[BY_ROWS], (Root){shape->rows});
    for (size_t i = 0; keys && i < shape->columns.len; i++) {
        size_t stage = decides_first && decides_first[i] ? BY_FIRST_COLUMNS : BY_OTHER_COLUMNS;
        vec_push(arena, &stages[stage], (Root){shape->columns.items[i], hash_str(keys[i])});
    }

    Labelling labelling = {plan};
    label_sites(&labelling, shape);
    VariableSearch search = {&labelling};
    NodeMap in_rows = {0};
    node_walk(plan, shape->rows, &in_rows, note_unlabelled, &search);
    search.settled = in_rows;
    label_variables(&labelling, &(Labelling){plan}, &search.found, stages, STAGES, STR("rows"));

    Hash *columns = NEW_ARRAY(arena, Hash, shape->columns.len);
    for (size_t i = 0; i < shape->columns.len; i++)
        columns[i] = fingerprint_column(&search, shape->columns.items[i]);
    return (Fingerprints){labelling_hash(&labelling, shape->rows), columns};
}
