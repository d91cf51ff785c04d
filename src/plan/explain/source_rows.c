#include "plan/explain/source_rows.h"

static const SourceRows nothing_known;
static const SourceRows no_rows; /* stands for NULL in `found` */

static Arena *arena_of(const SourceFinder *finder) {
    return plan_arena(finder->e->plan);
}

static void note_parents(SourceFinder *finder, const Node *rows) {
    NodeVec inputs = rows_inputs(finder->e->plan, rows);
    for (size_t i = 0; i < inputs.len; i++) {
        if (nodemap_get(&finder->parents, inputs.items[i]))
            continue;
        nodemap_put(arena_of(finder), &finder->parents, inputs.items[i], rows);
        note_parents(finder, inputs.items[i]);
    }
}

/* (1) The rows that a filter's or a join's predicate is true of, or NULL. */
static const Node *rows_that_satisfy(const Node *step) {
    if (node_kind(step) == REL_FILTER)
        return step;
    switch ((JoinKind)step->head.op) {
    case JOIN_CROSS:
    case JOIN_INNER:
    case JOIN_SEMI:
        return step;
    case JOIN_LEFT:
        return step->args[JOIN_ARG_RIGHT];
    case JOIN_RIGHT:
        return step->args[JOIN_ARG_LEFT];
    case JOIN_FULL:
    case JOIN_ANTI:
    case JOIN_OTHER:
        break;
    }
    return NULL;
}

typedef struct {
    Arena *arena;
    NodeMap seen;
    NodeVec *readings;
} ReadingSearch;

/* Only a subquery's rows are the predicate's own. Other rows are those that a value has seen.
 * False if it reads a large CTE again, whose readings are not told apart. */
static bool find_readings(ReadingSearch *search, const Node *node, bool in_subquery) {
    if (!node->row_bits || (node_is_rows(node) && !in_subquery) ||
        !nodemap_add(search->arena, &search->seen, node))
        return true;
    if (node_kind(node) == EXPR_VIA || node_kind(node) == REL_INSTANCE)
        return false;
    if (node_kind(node) == NODE_ROW && node->head.name.len > 0)
        vec_push(search->arena, search->readings, node);
    for (size_t i = 0; i < node->count; i++)
        if (!find_readings(search, node->args[i], in_subquery || node_kind(node) == EXPR_SUBQUERY))
            return false;
    return true;
}

SourceFinder source_rows_finder(Explainer *e, const MentionVec *clauses) {
    Arena *arena = plan_arena(e->plan);
    SourceFinder finder = {e, clauses, .read = NEW_ARRAY(arena, NodeVec, clauses->len)};
    note_parents(&finder, e->expansion->shape.rows);
    for (uint32_t i = 0; i < clauses->len; i++) {
        const Mention *clause = &clauses->items[i];
        const Node *rows = clause->applied_by ? rows_that_satisfy(clause->applied_by) : NULL;
        ReadingSearch search = {arena, .readings = &finder.read[i]};
        if (!rows || !find_readings(&search, clause->shown, false))
            continue;
        PositionVec *holding = (PositionVec *)nodemap_get(&finder.holding, rows);
        if (!holding) {
            holding = NEW(arena, PositionVec);
            nodemap_put(arena, &finder.holding, rows, holding);
        }
        vec_push(arena, holding, i);
    }
    return finder;
}

/* (2) */
static bool reads_namesake(const NodeVec *readings, const Node *row) {
    for (size_t i = 0; i < readings->len; i++)
        if (readings->items[i] != row && str_eq(readings->items[i]->head.name, row->head.name))
            return true;
    return false;
}

static const SourceRows *rows_of_variable(SourceFinder *finder, const Node *row) {
    SourceRows *found = NEW(arena_of(finder), SourceRows);
    found->reading = row->head.name.len > 0 ? row : NULL;
    const Node *rows = nodemap_get(&finder->e->sources, row);
    for (; rows; rows = nodemap_get(&finder->parents, rows)) {
        const PositionVec *holding = nodemap_get(&finder->holding, rows);
        for (size_t i = 0; holding && i < holding->len; i++)
            if (!reads_namesake(&finder->read[holding->items[i]], row))
                vec_push(arena_of(finder), &found->conditions, holding->items[i]);
    }
    positions_sort_unique(&found->conditions);
    return found;
}

static const SourceRows *rows_of_both(SourceFinder *finder, const SourceRows *a,
                                      const SourceRows *b) {
    if (!a || !b || a == b)
        return a ? a : b;
    SourceRows *both = NEW(arena_of(finder), SourceRows);
    both->reading = a->reading == b->reading ? a->reading : NULL;
    both->conditions = positions_in_both(arena_of(finder), &a->conditions, &b->conditions);
    return both;
}

/* (3) Of two row sources above one reading, the lower was made first. With no `seen`, this only
 * forgets the reading. */
static const SourceRows *mix_rows(SourceFinder *finder, const SourceRows *rows, const Node *seen) {
    SourceRows *mixed = NEW(arena_of(finder), SourceRows);
    for (size_t i = 0; rows && i < rows->conditions.len; i++) {
        uint32_t position = rows->conditions.items[i];
        if (!seen || finder->clauses->items[position].applied_by->index <= seen->index)
            vec_push(arena_of(finder), &mixed->conditions, position);
    }
    return mixed;
}

static const SourceRows *rows_of_args(SourceFinder *finder, const Node *node, size_t first) {
    const SourceRows *rows = NULL;
    for (size_t i = first; i < node->count; i++)
        if (!node_is_rows(node->args[i]))
            rows = rows_of_both(finder, rows, source_rows_of(finder, node->args[i]));
    return rows;
}

/* What count(*) is computed from: every reading below. */
static const SourceRows *rows_of_source(SourceFinder *finder, const Node *source) {
    NodeVec inputs = rows_inputs(finder->e->plan, source);
    if (inputs.len == 0)
        return node_own_row(source) ? source_rows_of(finder, node_own_row(source)) : NULL;
    const SourceRows *rows = NULL;
    for (size_t i = 0; i < inputs.len; i++)
        rows = rows_of_both(finder, rows, source_rows_of(finder, inputs.items[i]));
    return rows;
}

/* A table function makes rows from one row of its inputs. Other sources may sum up many. */
static const SourceRows *rows_of_output(SourceFinder *finder, const Node *output) {
    const Node *source = nodemap_get(&finder->e->sources, output->args[0]);
    const SourceRows *rows = rows_of_args(finder, output, 1);
    if (!rows)
        return source_rows_of(finder, output->args[0]);
    return mix_rows(finder, rows, source && node_kind(source) == REL_GENERATE ? NULL : source);
}

static const SourceRows *find_rows(SourceFinder *finder, const Node *node) {
    NodeKind kind = node_kind(node);
    if (kind == NODE_ROW)
        return rows_of_variable(finder, node);
    if (node_is_rows(node))
        return rows_of_source(finder, node);
    if (kind == EXPR_OUTPUT)
        return rows_of_output(finder, node);
    if (kind == EXPR_SUBQUERY || kind == EXPR_VIA || kind == EXPR_ERROR)
        return &nothing_known;

    const SourceRows *rows = rows_of_args(finder, node, 0);
    if (kind == EXPR_AGGREGATE || kind == EXPR_WINDOW) {
        const Node *seen = node->args[ARG_SEEN];
        return mix_rows(finder, rows ? rows : source_rows_of(finder, seen), seen);
    }
    bool has_other_rows = kind == EXPR_CHOICE || kind == EXPR_GROUP_KEY;
    return rows && has_other_rows ? mix_rows(finder, rows, NULL) : rows;
}

const SourceRows *source_rows_of(SourceFinder *finder, const Node *value) {
    if (!value->row_bits && !(value->holds & HOLDS_ERROR))
        return NULL;
    const SourceRows *rows = nodemap_get(&finder->found, value);
    if (!rows) {
        rows = find_rows(finder, value);
        nodemap_put(arena_of(finder), &finder->found, value, rows ? rows : &no_rows);
    }
    return rows == &no_rows ? NULL : rows;
}
