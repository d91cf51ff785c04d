/* The verdicts mark what has other data. The rules here are about what is *deployed*: a view keeps
 * the base's SQL, and a table the base's order of columns, until it is built again. */
#include "change/rebuild.h"

#include "base/data.h"
#include "change/delta.h"
#include "change/ripple.h"
#include "change/state_modified.h"
#include "graph/shape.h"
#include "project/dbt/selectors.h"

/* Building a relation there drops every view that depends on it. */
enum { DIALECTS_WITH_BOUND_VIEWS = IN_POSTGRES | IN_REDSHIFT };

typedef struct {
    Revisions *revisions;
    Worker *worker;
    /* For each ephemeral model: */
    bool *is_stale;    /* the copy of its SQL inside deployed views will break or be dropped */
    bool *is_executed; /* something that runs holds its SQL */
    bool grew;
    const Ripples *ripples; /* for each pair; NULL until a full refresh turns on them */
    bool *is_redrawn; /* the same: it runs, and has random values or reads some that are new */
    Selectors selectors;
} Planner;

static bool is_ephemeral(const Pair *pair, Side side) {
    return pair_is_materialized(pair, side, "ephemeral");
}

static bool is_entry(const Pair *pair) {
    const Resource *head = pair->sides[SIDE_HEAD];
    return head && pair->verdict.runs &&
           (!is_ephemeral(pair, SIDE_HEAD) || project_doubts_setting(head, "materialized")) &&
           (head->kind == RESOURCE_MODEL || head->kind == RESOURCE_SEED ||
            head->kind == RESOURCE_SNAPSHOT);
}

/* What is deployed holds SQL, and not only its result. */
static bool is_deployed_as_sql(const Pair *pair) {
    return (pair->sides[SIDE_BASE] && pair->sides[SIDE_BASE]->may_be_view) ||
           pair_is_materialized(pair, SIDE_BASE, "view") ||
           pair_is_materialized(pair, SIDE_BASE, "materialized_view") ||
           pair_is_materialized(pair, SIDE_BASE, "materialized view") ||
           pair_is_materialized(pair, SIDE_BASE, "dynamic_table") || is_ephemeral(pair, SIDE_BASE);
}

static void run_with(Planner *planner, Pair *pair, const char *before, const Pair *other,
                     const char *after) {
    if (pair->verdict.runs)
        return;
    Str name = pair_resource(other)->name;
    pair_run(pair, REBUILD_WITH_PARENT,
             str_format(planner->worker->keep, "%s %.*s%s", before, STR_ARG(name), after));
    planner->grew = true;
}

static bool is_bound(const Planner *planner, const Pair *view) {
    const Dialect *dialect = planner->revisions->projects[SIDE_HEAD]->dialect;
    const Data *bind = data_get(view->sides[SIDE_BASE]->config, "bind");
    return dialect_in(dialect, DIALECTS_WITH_BOUND_VIEWS) &&
           (data_bool_or(bind, true) || !dialect_in(dialect, IN_REDSHIFT));
}

/* The words around the input's name that say why the deployed view will not survive, or NULL. */
static const char *const *threat_from(const Planner *planner, const Pair *view, const Pair *input) {
    static const char *const holds[] = {"its deployed view holds the old SQL of", ""};
    static const char *const dropped[] = {"the warehouse drops it when", " is rebuilt"};
    static const char *const moved[] = {"its deployed view reads", " under a name that is gone"};
    static const char *const reshaped[] = {"its deployed view was written for the old columns of",
                                           ""};
    if (is_ephemeral(input, SIDE_BASE))
        return planner->is_stale[input->index] ? holds : NULL;
    if (is_entry(input) && pair_resource(input)->kind != RESOURCE_SNAPSHOT &&
        is_bound(planner, view))
        return dropped;
    /* With the same text it is broken or changed, and the verdict has seen to that. */
    if (view->same_text)
        return NULL;
    bool is_ours = input->sides[SIDE_BASE]->kind != RESOURCE_SOURCE;
    if (is_ours && (!input->sides[SIDE_HEAD] || pair_is_relocated(input)))
        return moved;
    return input->verdict.shape && input->verdict.runs ? reshaped : NULL;
}

static void guard_against(Planner *planner, Pair *view, const Pair *input, bool is_certain) {
    const char *const *threat =
        input && input->sides[SIDE_BASE] ? threat_from(planner, view, input) : NULL;
    if (!threat || !(is_certain || pair_reads(planner->revisions, view, input, planner->worker)))
        return;
    if (is_ephemeral(view, SIDE_BASE) && !planner->is_stale[view->index])
        planner->is_stale[view->index] = planner->grew = true;
    if (!is_ephemeral(view, SIDE_BASE))
        run_with(planner, view, threat[0], input, threat[1]);
}

static void guard_view(Planner *planner, Pair *view) {
    Revisions *revisions = planner->revisions;
    const Resource *base = view->sides[SIDE_BASE];
    for (size_t i = 0; i < base->parents.len; i++)
        guard_against(planner, view, pair_of(revisions, base->parents.items[i]), true);
    if (!view->sides[SIDE_HEAD])
        return;
    const Analysis *analysis = view->verdict.analyses[SIDE_BASE];
    for (size_t i = 0; analysis && i < analysis->tables.len; i++)
        guard_against(planner, view, pair_of(revisions, analysis->tables.items[i]->owner), true);
    for (size_t i = 0; view->same_text && i < view->inputs.len; i++)
        guard_against(planner, view, view->inputs.items[i], false);
}

static bool follows_order_of(const Planner *planner, const Pair *pair, const Pair *input) {
    const Analysis *analysis = pair->verdict.analyses[SIDE_HEAD];
    if (!(input->verdict.shape & SHAPE_ORDER))
        return false;
    if (!analysis || analysis->reads_anything)
        return pair_reads(planner->revisions, pair, input, planner->worker);
    for (size_t i = 0; i < analysis->starred.len; i++)
        if (analysis->starred.items[i]->owner == input->sides[SIDE_HEAD])
            return true;
    const ResourceVec *asked = &analysis->rendering->introspected;
    for (size_t i = 0; i < asked->len; i++)
        if (asked->items[i] == input->sides[SIDE_HEAD])
            return true;
    return false;
}

static void follow_parents(Planner *planner, Pair *pair) {
    if (is_deployed_as_sql(pair))
        guard_view(planner, pair);
    for (size_t i = 0; pair->verdict.shape & SHAPE_ORDER && i < pair->inputs.len; i++)
        if (follows_order_of(planner, pair, pair->inputs.items[i]))
            run_with(planner, pair, "it takes the new order of its columns from",
                     pair->inputs.items[i], "");
}

/* The head's SQL counts on the head's order of columns, so that must be deployed before it runs. */
static void pull_parents(Planner *planner, const Pair *pair) {
    if (!pair->verdict.runs && !planner->is_executed[pair->index])
        return;
    for (size_t i = 0; i < pair->inputs.len; i++) {
        Pair *input = pair->inputs.items[i];
        planner->is_executed[input->index] |= is_ephemeral(input, SIDE_HEAD);
        if (follows_order_of(planner, pair, input))
            run_with(planner, input, "the new order of its columns matters to", pair, "");
    }
}

static void trace_ripples(Planner *planner) {
    Revisions *revisions = planner->revisions;
    planner->ripples = ripple_trace(revisions, planner->worker);
    planner->is_redrawn = NEW_ARRAY(planner->worker->scratch, bool, revisions->pairs.len);
    for (size_t i = 0; i < revisions->pairs.len; i++) {
        const Pair *pair = revisions->pairs.items[i];
        if (!pair_is_relation(pair) || !pair_has_both(pair) || delta_is_empty(&pair->verdict.delta))
            continue;
        const Analysis *analysis = pair_analysis(revisions, pair, SIDE_HEAD, planner->worker);
        planner->is_redrawn[i] = analysis->random_rows || analysis->random_columns.len > 0;
        for (size_t j = 0; j < pair->inputs.len; j++)
            planner->is_redrawn[i] |= planner->is_redrawn[pair->inputs.items[j]->index];
    }
}

/* A delta widens freely: below a model that reads itself, even a new column counts as other rows.
 * Ripples tell whether anything that the table holds can differ. */
static bool has_stale_rows(Planner *planner, const Pair *pair) {
    if (!pair_differs(pair))
        return false;
    if (pair->verdict.shape || pair->verdict.own_change || pair->verdict.broken.len > 0)
        return true;
    if (!planner->ripples)
        trace_ripples(planner);
    return ripple_first(&planner->ripples[pair->index]) || planner->is_redrawn[pair->index];
}

static bool needs_full_refresh(Planner *planner, const Pair *pair) {
    const Revisions *revisions = planner->revisions;
    const Verdict *verdict = &pair->verdict;
    const Resource *head = pair->sides[SIDE_HEAD];
    /* Under a new name it starts afresh, unless something else left its table there. */
    if (!pair->sides[SIDE_BASE] || pair_is_relocated(pair))
        return (head->may_be_incremental || head->kind == RESOURCE_SEED) &&
               project_find_table(revisions->projects[SIDE_BASE], head->table_key);
    /* dbt keeps a seed's table and only refills it. */
    if (head->kind == RESOURCE_SEED)
        return verdict->shape != 0;
    bool keeps_old_rows =
        head->may_be_incremental && (pair->sides[SIDE_BASE]->may_be_incremental ||
                                     !pair_is_materialized(pair, SIDE_BASE, "view"));
    /* These keep their old query unless they are made again. */
    bool keeps_old_sql = pair_is_materialized(pair, SIDE_HEAD, "materialized_view") ||
                         pair_is_materialized(pair, SIDE_HEAD, "dynamic_table");
    return (keeps_old_sql && (!pair->same_text || verdict->shape)) ||
           (keeps_old_rows && (verdict->needs_recreating || has_stale_rows(planner, pair)));
}

bool rebuild_check_differs(const Pair *pair) {
    const Resource *base = pair->sides[SIDE_BASE], *head = pair->sides[SIDE_HEAD];
    return !pair->same_text || diag_failed(&pair->doubt) ||
           !hash_eq(base->content, head->content) || !hash_eq(base->builder, head->builder) ||
           (base->config != head->config &&
            !hash_eq(data_hash(base->config), data_hash(head->config)));
}

static void add_selector(Planner *planner, Rebuild *rebuild, const Resource *resource) {
    Arena *out = planner->worker->keep;
    Str selector = selectors_text(out, &planner->selectors, resource);
    vec_push(out, &rebuild->selectors, selector);
}

static void add_test(Planner *planner, Rebuild *rebuild, const Pair *pair) {
    Revisions *revisions = planner->revisions;
    const Resource *test = pair->sides[SIDE_HEAD];
    bool runs =
        pair->verdict.broken.len > 0 || ((!pair->sides[SIDE_BASE] || rebuild_check_differs(pair)) &&
                                         !pair_unreadable_file(revisions, pair));
    size_t selected = 0;
    for (size_t i = 0; i < test->parents.len; i++) {
        const Pair *parent = pair_of(revisions, test->parents.items[i]);
        selected += is_entry(parent);
        runs |= is_entry(parent) || (pair_has_both(parent) && pair_differs(parent));
        /* Its overrides may take a branch that the comparison did not. */
        runs |= data_get(test->properties, "overrides") && pair_is_edited(parent);
    }
    if (!runs)
        return;
    vec_push(planner->worker->keep, &rebuild->tests, test);
    /* dbt adds a data test when any of its parents is selected, and a unit test with its model. */
    bool is_implied = test->kind == RESOURCE_DATA_TEST
                          ? selected > 0
                          : selected > 0 && selected == test->parents.len;
    if (!is_implied)
        add_selector(planner, rebuild, test);
}

Rebuild rebuild_plan(Revisions *revisions, Worker *worker) {
    const PairVec *pairs = &revisions->pairs;
    Planner planner = {revisions, worker, NEW_ARRAY(worker->scratch, bool, pairs->len),
                       NEW_ARRAY(worker->scratch, bool, pairs->len), true};
    planner.selectors = (Selectors){worker->scratch, revisions->projects[SIDE_HEAD]};
    while (planner.grew) {
        planner.grew = false;
        for (size_t i = 0; i < pairs->len; i++)
            follow_parents(&planner, pairs->items[i]);
        for (size_t i = pairs->len; i-- > 0;)
            pull_parents(&planner, pairs->items[i]);
    }

    Rebuild rebuild = {0};
    for (size_t i = 0; i < pairs->len; i++) {
        const Pair *pair = pairs->items[i];
        if (!is_entry(pair))
            continue;
        const Resource *head = pair->sides[SIDE_HEAD];
        vec_push(worker->keep, &rebuild.entries,
                 (RebuildEntry){head, pair->verdict.cause, pair->verdict.reason,
                                needs_full_refresh(&planner, pair), pair->verdict.shape != 0,
                                pair->verdict.assumes_names, pair->verdict.routine});
        add_selector(&planner, &rebuild, head);
    }
    for (size_t i = 0; i < pairs->len; i++)
        if (pairs->items[i]->sides[SIDE_HEAD] && pair_is_test(pairs->items[i]))
            add_test(&planner, &rebuild, pairs->items[i]);
    rebuild.state_modified = state_modified_find(revisions, worker);
    return rebuild;
}
