#include "change/through.h"

#include "base/data.h"
#include "change/decide.h"
#include "graph/binding.h"

/* What one proof may take in. Beyond it, a model stays a table, which only costs precision. */
enum { MOST_MODELS = 12, MOST_BYTES = 200 * 1000 };

/* A table that the relation reads, directly or through the models chosen so far. */
typedef struct {
    Pair *pair;
    bool is_read[SIDE_COUNT];
    bool is_settled, is_chosen;
    bool is_useful; /* it, or a chosen model above it, has other SQL or is read on one side */
} Candidate;

typedef struct {
    Revisions *revisions;
    const Pair *reader;
    Worker *worker;
    VEC(Candidate) candidates;
} Search;

static Candidate *find_candidate(const Search *search, const Pair *pair) {
    for (size_t i = 0; i < search->candidates.len; i++)
        if (search->candidates.items[i].pair == pair)
            return &search->candidates.items[i];
    return NULL;
}

static void add_tables(Search *search, const Pair *pair, Side side) {
    const Analysis *analysis = pair_analysis(search->revisions, pair, side, search->worker);
    for (size_t i = 0; i < analysis->tables.len; i++) {
        Pair *input = pair_of(search->revisions, analysis->tables.items[i]->owner);
        if (!input || input->index >= search->reader->index)
            continue;
        decide_pair(search->revisions, input, search->worker);
        if (!find_candidate(search, input))
            vec_push(search->worker->scratch, &search->candidates, (Candidate){input});
        find_candidate(search, input)->is_read[side] = true;
    }
}

static size_t count_readers(const Search *search, const Pair *pair, Side side) {
    const ResourceVec *children =
        graph_children(search->revisions->graphs[side], pair->sides[side]);
    size_t count = 0;
    for (size_t i = 0; i < children->len; i++)
        count += pair_is_relation(pair_of(search->revisions, children->items[i]));
    return count;
}

/* A table breaks its ties once, for all its readers. If that work moves into each of them, each
 * is the same alone but they may no longer agree with one another. */
static bool keeps_its_choices(const Search *search, const Pair *pair, Side side) {
    Revisions *revisions = search->revisions;
    size_t choices = pair_analysis(revisions, pair, side, search->worker)->choices;
    if (choices == 0 || count_readers(search, pair, side) <= 1)
        return true;
    Side other = pair_other_side(side);
    const bool *is_read = find_candidate(search, pair)->is_read;
    return is_read[other] &&
           pair_analysis(revisions, pair, other, search->worker)->choices == choices;
}

/* Whether the relation holds just what its SQL gives, and the same each time. */
static bool is_transparent(const Search *search, const Pair *pair, Side side) {
    const Resource *resource = pair->sides[side];
    const Project *project = search->revisions->projects[side];
    if (pair->sides[side]->may_be_incremental)
        return false;
    bool is_afresh = project->kind == PROJECT_PLAIN || pair_is_materialized(pair, side, "table") ||
                     pair_is_materialized(pair, side, "view") ||
                     pair_is_materialized(pair, side, "ephemeral");
    if (resource->kind != RESOURCE_MODEL || !resource->has_sql || !is_afresh ||
        resource->has_hooks || (project->kind == PROJECT_PLAIN && data_len(resource->config) > 0) ||
        binding_fixed_schema(project, resource))
        return false;
    const Rendering *rendering =
        graph_render(search->revisions->graphs[side], resource, search->worker);
    if (rendering->variants.len != 1 || rendering->doubts.len > 0)
        return false;
    const Analysis *analysis = pair_analysis(search->revisions, pair, side, search->worker);
    return !analysis->reads_anything && !analysis->varies && !analysis->reads_itself &&
           keeps_its_choices(search, pair, side) &&
           (project->kind == PROJECT_DBT ||
            binding_parse_definition(search->worker->scratch, project, rendering->variants.items));
}

static bool can_look_through(const Search *search, const Pair *pair) {
    bool can = !pair->verdict.is_opaque;
    for (Side side = 0; can && side < SIDE_COUNT; side++)
        can = !pair->sides[side] || is_transparent(search, pair, side);
    return can;
}

static bool is_one_sided(const Candidate *candidate) {
    return candidate->is_read[SIDE_BASE] != candidate->is_read[SIDE_HEAD];
}

/* What differs comes first, and the nearest of it, since opening one model can bring a table to
 * the side that lacked it. */
static Candidate *next_candidate(const Search *search) {
    Candidate *best = NULL;
    size_t best_rank = 0;
    for (size_t i = 0; i < search->candidates.len; i++) {
        Candidate *candidate = &search->candidates.items[i];
        const Pair *pair = candidate->pair;
        if (candidate->is_settled || !(pair_differs(pair) || is_one_sided(candidate)))
            continue;
        size_t tier = !pair_has_both(pair) ? 2 : pair_differs(pair);
        size_t rank = tier * search->revisions->pairs.len + pair->index + 1;
        if (rank > best_rank) {
            best = candidate;
            best_rank = rank;
        }
    }
    return best;
}

static size_t sql_size(const Search *search, const Pair *pair) {
    return pair_analysis(search->revisions, pair, SIDE_HEAD, search->worker)
        ->rendering->variants.items[0]
        .sql.len;
}

static void widen_search(Search *search) {
    size_t models = 0, bytes = 0;
    for (Candidate *next; models < MOST_MODELS && (next = next_candidate(search));) {
        const Pair *pair = next->pair;
        next->is_settled = true;
        if (!can_look_through(search, pair) || bytes + sql_size(search, pair) > MOST_BYTES)
            continue;
        models++;
        bytes += sql_size(search, pair);
        next->is_chosen = true;
        next->is_useful = pair->verdict.own_change || is_one_sided(next);
        Candidate opened = *next;
        for (Side side = 0; side < SIDE_COUNT; side++)
            if (opened.is_read[side] && pair->sides[side])
                add_tables(search, pair, side);
    }
}

static int compare_candidates(const void *left, const void *right) {
    size_t a = ((const Candidate *)left)->pair->index, b = ((const Candidate *)right)->pair->index;
    return (a > b) - (a < b);
}

static bool leads_to_useful(const Search *search, const Pair *pair) {
    for (size_t i = 0; i < pair->inputs.len; i++) {
        const Candidate *input = find_candidate(search, pair->inputs.items[i]);
        if (input && input->is_chosen && input->is_useful)
            return true;
    }
    return false;
}

static bool has_reference(const ColumnRefVec *references, ColumnRef wanted) {
    for (size_t i = 0; i < references->len; i++)
        if (str_eq(references->items[i].key, wanted.key) &&
            str_eq(references->items[i].table->key, wanted.table->key))
            return true;
    return false;
}

/* The inputs that decide its rows on one side only, or else all that do. */
static ColumnRefVec find_new_criteria(const Search *search, const Pair *parent) {
    const ColumnRefVec *rows[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++)
        rows[side] = &pair_analysis(search->revisions, parent, side, search->worker)->lineage.rows;
    ColumnRefVec criteria = {0};
    for (Side side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < rows[side]->len; i++)
            if (!has_reference(rows[pair_other_side(side)], rows[side]->items[i]))
                vec_push(search->worker->scratch, &criteria, rows[side]->items[i]);
    return criteria.len > 0 ? criteria : *rows[SIDE_HEAD];
}

/* Whether the reader picks rows by a column that the parent's new conditions are about. */
static bool may_repeat_filter(const Search *search, const Pair *parent) {
    Revisions *revisions = search->revisions;
    const RelationDiff *diff = parent->verdict.listed;
    if (!diff || diff->rows.semantic != SEMANTIC_MEANING_CHANGED || !pair_has_both(parent))
        return false;
    const Analysis *above = pair_analysis(revisions, parent, SIDE_HEAD, search->worker);
    const ColumnRefVec *picked_by =
        &pair_analysis(revisions, search->reader, SIDE_HEAD, search->worker)->lineage.rows;
    ColumnRefVec criteria = find_new_criteria(search, parent);
    for (size_t i = 0; i < picked_by->len; i++) {
        if (picked_by->items[i].table->owner != parent->sides[SIDE_HEAD])
            continue;
        const SchemaColumn *column = schema_find(above->schema, picked_by->items[i].key);
        if (!column)
            return true;
        const ColumnRefVec *values = &above->lineage.columns[column - above->schema->items].values;
        for (size_t j = 0; j < values->len; j++)
            if (has_reference(&criteria, values->items[j]))
                return true;
    }
    return false;
}

/* Only a second edit undoes an edit, unless a parent gains a filter that its reader already has.
 * Edits further up that undo each other are proved where they meet. */
static bool parents_may_cancel(const Search *search) {
    size_t edits = 0;
    for (size_t i = 0; i < search->candidates.len; i++) {
        const Pair *parent = search->candidates.items[i].pair;
        if (parent->verdict.own_change && pair_differs(parent) &&
            (++edits > 1 || may_repeat_filter(search, parent)))
            return true;
    }
    return false;
}

/* An edit that is proved harmless by itself undoes nothing, unless it follows a parent's. */
static bool may_undo_edits(const Decision *decision) {
    return !decision->pair->same_text &&
           (decision_has_own_change(decision) || decision->recheck != RECHECK_NOTHING);
}

PairVec through_choose(const Decision *decision) {
    Revisions *revisions = decision->revisions;
    const Pair *pair = decision->pair;
    Worker *worker = decision->worker;
    Search search = {revisions, pair, worker};
    PairVec chosen = {0};
    for (Side side = 0; side < SIDE_COUNT; side++)
        add_tables(&search, pair, side);
    if (!may_undo_edits(decision) && !parents_may_cancel(&search))
        return chosen;
    widen_search(&search);

    vec_sort(&search.candidates, compare_candidates);
    for (size_t i = 0; i < search.candidates.len; i++) {
        Candidate *candidate = &search.candidates.items[i];
        candidate->is_useful = candidate->is_useful || leads_to_useful(&search, candidate->pair);
        if (candidate->is_chosen && candidate->is_useful)
            vec_push(worker->scratch, &chosen, candidate->pair);
    }
    return chosen;
}
