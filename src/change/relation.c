/* A relation's *own* change is what differs when both revisions are given the same inputs, and is
 * what the diff lists. What *reaches* it is what differs in those inputs. Its delta is both. */
#include "change/relation.h"

#include "change/column_diff.h"
#include "change/own_change.h"
#include "change/reason.h"
#include "change/settings.h"
#include "change/through.h"

/* A column may be left out only if it is proved the same. */
static void list_all_as_unknown(Decision *decision) {
    const Schema *schema = decision_schema(decision, SIDE_HEAD);
    ColumnChangeVec changes = {0};
    for (size_t i = 0; i < schema->len; i++) {
        const SchemaColumn *column = &schema->items[i];
        ColumnChange change = {column->is_rest ? STR("*") : column->name, column->key,
                               COLUMN_CHANGED, .unresolved = true};
        vec_push(decision->worker->scratch, &changes, change);
    }
    column_diff_add(decision->out, &decision->diff.columns, &changes, (Str){0});
}

static Delta own_delta(Arena *out, const RowsDiff *rows, const ColumnDiffVec *columns) {
    Delta delta = {.rows = rows->semantic != SEMANTIC_EQUIVALENT};
    for (size_t i = 0; i < columns->len; i++)
        delta_add(out, &delta, columns->items[i].change.key);
    return delta;
}

static void list_relation(Decision *decision) {
    RelationDiff *diff = &decision->diff;
    if (decision->refused)
        diff->rows.semantic = SEMANTIC_INDETERMINATE;
    diff->rows.breaking =
        diff->rows.semantic != SEMANTIC_EQUIVALENT && diff->status != STATUS_ADDED;
    diff->semantic = decision->refused                   ? SEMANTIC_INDETERMINATE
                     : decision_has_own_change(decision) ? SEMANTIC_MEANING_CHANGED
                                                         : SEMANTIC_EQUIVALENT;
    reason_spell_out_doubts(decision);
    decision->pair->verdict.listed = arena_copy(decision->out, diff, sizeof *diff);
}

static void decide_one_sided(Decision *decision) {
    Pair *pair = decision->pair;
    const Resource *head = pair->sides[SIDE_HEAD];
    Verdict *verdict = &pair->verdict;
    if (head && head->has_sql) {
        Contrast contrast = contrast_pair(decision->revisions, pair, RECHECK_ALL, decision->worker);
        verdict->analyses[SIDE_HEAD] = contrast.analyses[SIDE_HEAD];
        verdict->schemas[SIDE_HEAD] = contrast.analyses[SIDE_HEAD]->schema;
        decision_take_broken(decision, &contrast);
    }
    if (head && !decision_is_orphaned(decision))
        decision_refuse_analysis(
            decision, pair_analysis(decision->revisions, pair, SIDE_HEAD, decision->worker));
    /* Declaring a source changes nothing in its table, unless the project builds or built that. */
    const Resource *resource = pair_resource(pair);
    const Resource *earlier =
        project_find_table(decision->revisions->projects[SIDE_BASE], resource->table_key);
    if (resource->kind == RESOURCE_SOURCE && !decision->differing &&
        (!earlier || earlier->kind == RESOURCE_SOURCE))
        return;
    verdict->delta.rows = verdict->own_change = true;
    verdict->is_opaque = verdict->broken.len > 0;
    if (head)
        pair_run(pair, REBUILD_CHANGED, STR("it is new"));

    const Schema none = {0}, *schema = decision_schema(decision, head ? SIDE_HEAD : SIDE_BASE);
    column_diff_add_schemas(decision->out, head ? &none : schema, head ? schema : &none,
                            &decision->diff.columns);
    decision->diff.status = head ? STATUS_ADDED : STATUS_REMOVED;
    decision->diff.rows.semantic = SEMANTIC_MEANING_CHANGED;
    if (resource->kind != RESOURCE_SOURCE)
        list_relation(decision);
}

/* ---- What reaches it ---- */

/* dbt filters a microbatch model's parents by columns that its SQL need not name. */
static bool reads_beyond_its_sql(const Resource *resource) {
    return resource->has_hooks || settings_is_microbatch(resource);
}

/* It is reached, and what it makes of its inputs is not known. */
static void refuse_reached(Decision *decision, const Analysis *analysis) {
    const Rendering *rendering = analysis->rendering;
    if (decision_is_orphaned(decision))
        return;
    if (rendering && analysis->refusals.len > 0)
        decision_refuse_analysis(decision, analysis);
    else if (analysis->refusals.len > 0)
        decision_add_refusal(decision, analysis->refusals.items[0].why);
    else if (rendering && diag_failed(&rendering->approximate))
        decision_add_refusal(decision, rendering->approximate);
    else
        decision_add_refusal(decision, analysis->flaw);
}

static void receive(Decision *decision) {
    Pair *pair = decision->pair;
    Verdict *verdict = &pair->verdict;
    const Resource *head = decision->diff.head;
    if (!decision->differing && delta_is_empty(&verdict->delta))
        return;
    const Analysis *analysis =
        pair_analysis(decision->revisions, pair, SIDE_HEAD, decision->worker);
    if (decision->differing && !pair->stale_input)
        decision->arrival =
            delta_receive(decision->out, decision->revisions, pair, analysis, &verdict->delta);

    bool is_blind = analysis->reads_anything || !head->has_sql || reads_beyond_its_sql(head);
    if (decision->differing && (is_blind || pair->stale_input)) {
        verdict->spreads = true;
        verdict->delta.unknown = analysis->reads_anything && delta_is_empty(&verdict->delta);
        verdict->delta.rows = true;
        if (analysis->reads_anything)
            refuse_reached(decision, analysis);
    }
    delta_spread(head, analysis, &verdict->delta);
}

/* ---- Proof across models ---- */

static void look_through_ancestors(Decision *decision) {
    Pair *pair = decision->pair;
    Verdict *verdict = &pair->verdict;
    RelationDiff *diff = &decision->diff;
    PairVec through = through_choose(decision);
    Contrast whole;
    if (through.len == 0 ||
        !contrast_through(decision->revisions, pair, &through, decision->worker, &whole))
        return;
    if (verdict->shape)
        column_diff_add_schemas(decision->out, decision_schema(decision, SIDE_BASE),
                                decision_schema(decision, SIDE_HEAD), &whole.columns);

    const Analysis *analysis = whole.analyses[SIDE_HEAD];
    Delta own = own_delta(decision->out, &diff->rows, &diff->columns);
    Delta delta = own_delta(decision->out, &whole.rows, &whole.columns);
    bool says_less = delta_is_smaller(&delta, &own);
    Arrival arrival = delta_receive(decision->out, decision->revisions, pair, analysis, &delta);
    delta_spread(diff->head, analysis, &delta);
    bool spares_more = delta_is_smaller(&delta, &verdict->delta);
    if (spares_more) {
        verdict->delta = delta;
        decision->arrival = arrival.input ? arrival : decision->arrival;
    }
    if (says_less) {
        diff->rows = whole.rows;
        diff->columns = whole.columns;
    }
    if (says_less || (spares_more && delta_is_empty(&delta)))
        for (size_t i = 0; i < through.len; i++)
            vec_push(decision->out, &diff->proved_with, pair_resource(through.items[i])->name);
}

/* ---- The verdict ---- */

/* A ref to a renamed model is the same input only together with the rename. */
static void credit_renames(Decision *decision) {
    const Resource *head = decision->diff.head;
    for (size_t i = 0; !decision->pair->same_text && i < head->parents.len; i++) {
        const Resource *now = head->parents.items[i];
        const Resource *was = pair_of(decision->revisions, now)->sides[SIDE_BASE];
        if (was && !str_eq(was->name, now->name) &&
            !strvec_contains(&decision->diff.proved_with, now->name))
            vec_push(decision->out, &decision->diff.proved_with, now->name);
    }
}

/* A model that runs draws its random values anew, and readers that kept the old ones would no
 * longer agree with it. */
static void draw_again(Decision *decision) {
    Delta *delta = &decision->pair->verdict.delta;
    const Analysis *analysis =
        pair_analysis(decision->revisions, decision->pair, SIDE_HEAD, decision->worker);
    if (!analysis->random_rows && analysis->random_columns.len == 0)
        return;
    delta->rows |= analysis->random_rows;
    for (size_t i = 0; i < analysis->random_columns.len; i++)
        delta_add(decision->out, delta, analysis->random_columns.items[i]);
    delta_spread(decision->diff.head, analysis, delta);
}

void relation_decide(Revisions *revisions, Pair *pair, Worker *worker) {
    Decision decision = decision_begin(revisions, pair, worker);
    if (!pair_has_both(pair)) {
        decide_one_sided(&decision);
        return;
    }
    Verdict *verdict = &pair->verdict;
    RelationDiff *diff = &decision.diff;
    if (diff->head->kind == RESOURCE_MODEL || diff->head->kind == RESOURCE_SNAPSHOT)
        decision.routine = decision.routine ? decision.routine : revisions->setup;

    own_change_find(&decision);
    verdict->delta = own_delta(decision.out, &diff->rows, &diff->columns);
    for (size_t i = 0; i < verdict->broken.len; i++)
        verdict->delta.rows |= verdict->broken.items[i].column.len == 0;
    receive(&decision);
    verdict->delta.rows |= decision.refused || decision.routine;
    verdict->is_opaque = decision.refused || decision.routine || verdict->spreads ||
                         verdict->broken.len > 0 || decision.settings.changes_data.len > 0;
    if (!verdict->is_opaque && !delta_is_empty(&verdict->delta) && diff->base->has_sql &&
        diff->head->has_sql)
        look_through_ancestors(&decision);
    if (!decision_has_own_change(&decision) && !decision.refused)
        credit_renames(&decision);
    verdict->own_change = decision_has_own_change(&decision) || diff->proved_with.len > 0;
    reason_choose(&decision);
    if (verdict->runs && diff->head->has_sql)
        draw_again(&decision);

    bool is_notable =
        diff->edited || verdict->own_change || decision.refused || diff->config.len > 0;
    if (!is_notable || (diff->head->kind == RESOURCE_SOURCE && !decision_has_own_change(&decision)))
        return;
    if (decision.refused)
        list_all_as_unknown(&decision);
    if (!diff->edited)
        diff->cause = reason_for_listing(&decision);
    reason_add_notes(&decision);
    list_relation(&decision);
}

void relation_check_test(Revisions *revisions, Pair *pair, Worker *worker) {
    Decision decision = decision_begin(revisions, pair, worker);
    if (decision.recheck != RECHECK_ALL || decision_is_orphaned(&decision))
        return;
    Contrast contrast = contrast_pair(revisions, pair, RECHECK_NOTHING, worker);
    decision_take_broken(&decision, &contrast);
    if (diag_failed(&contrast.analyses[SIDE_HEAD]->flaw))
        decision_add_refusal(&decision, contrast.analyses[SIDE_HEAD]->flaw);
}
