/* check.c - takes each resource that the change touches or reaches through the rules. */
#include "change/check/checker.h"

static const Rule stops_parsing = {"ignored-model-unreadable", SEVERITY_WARNING, "ignored", NULL,
                                   "Correct it. If dbt does build it, waive this finding."};

typedef struct {
    const Diff *diff;
    const StrVec *ignored;
    Check result;
} Task;

static bool is_built(const Pair *pair) {
    const Resource *resource = pair_resource(pair);
    return pair_is_relation(pair) && resource->kind != RESOURCE_SOURCE &&
           !resource_is_bare_query(resource);
}

/* The diff passes over `full_refresh`, since it changes nothing in a fresh build. */
static bool is_refreshed_otherwise(const Pair *pair) {
    const Resource *base = pair->sides[SIDE_BASE], *head = pair->sides[SIDE_HEAD];
    return pair_has_both(pair) &&
           (checker_starts_refreshing(base, head) ||
            checker_always_refreshes(base) != checker_always_refreshes(head));
}

static bool is_switched_off(const Pair *pair) {
    return pair_has_both(pair) && pair->sides[SIDE_HEAD]->is_dormant &&
           !pair->sides[SIDE_BASE]->is_dormant;
}

static Subject begin_subject(Checker *checker, const Pair *pair) {
    const RelationDiff *diff = pair->verdict.listed;
    Subject subject = {checker,      checker->out,
                       pair,         pair->sides[SIDE_HEAD],
                       .diff = diff, .ripples = &checker->ripples[pair->index]};
    subject.model =
        (ModelCheck){pair_resource(pair), checker->project, diff ? diff->status : STATUS_MODIFIED};
    subject.model.is_changed =
        (diff && (diff->edited || diff->config.len > 0 || !pair->same_text)) ||
        is_refreshed_otherwise(pair) || is_switched_off(pair);
    return subject;
}

static bool is_touched(const Subject *subject) {
    const Verdict *verdict = &subject->pair->verdict;
    return subject->diff || subject->model.is_changed || ripple_first(subject->ripples) ||
           verdict->runs || verdict->shape || verdict->refusals.len > 0;
}

/* What running it does to its own relation. */
static void check_as_relation(Subject *subject) {
    if (subject->checker->project->kind == PROJECT_PLAIN ||
        pair_resource(subject->pair)->kind == RESOURCE_TABLE) {
        plain_check(subject);
    } else {
        storage_check(subject);
        if (subject->head) {
            contract_check(subject);
            strategy_check(subject);
        }
    }
    if (subject->head)
        query_check(subject);
}

/* Whether it still fits what it reads. A rule may keep quiet where an earlier one has spoken. */
static void check_as_reader(Subject *subject) {
    readers_check(subject);
    exposures_check(subject);
    if (pair_is_relation(subject->pair))
        config_columns_check(subject);
    if (pair_is_test(subject->pair))
        fixtures_check(subject);
    if (pair_is_relation(subject->pair) || subject->head->kind == RESOURCE_DATA_TEST)
        new_columns_check(subject);
    column_order_check(subject);
    hooks_check(subject);
    faults_check(subject);
}

static void apply_rules(Subject *subject) {
    if (is_built(subject->pair) && is_touched(subject))
        check_as_relation(subject);
    if (!subject->head)
        return;
    definitions_check(subject);
    check_as_reader(subject);
}

static Safety judge(const Subject *subject) {
    Safety safety = SAFETY_SAFE;
    if (subject->pair->verdict.refusals.len > 0 ||
        (subject->diff && subject->diff->semantic == SEMANTIC_INDETERMINATE))
        safety = SAFETY_WARNING;
    for (size_t i = 0; i < subject->findings.len; i++)
        if ((Safety)subject->findings.items[i].severity > safety)
            safety = (Safety)subject->findings.items[i].severity;
    return safety;
}

/* A selection picks changes. What they do to other resources is still shown. */
static bool follows_from(const Revisions *revisions, const Pair *pair, const bool *is_cause) {
    for (size_t i = 0; i < pair->inputs.len; i++)
        if (is_cause[pair->inputs.items[i]->index])
            return true;
    for (size_t i = 0; i < pair->verdict.broken.len; i++)
        if (is_cause[pair_of(revisions, pair->verdict.broken.items[i].relation)->index])
            return true;
    return false;
}

/* The diff can only refuse a model that breaks its contract. */
static bool is_a_finding(const Subject *subject, const Refusal *refusal) {
    bool is_breach = str_starts_with(refusal->why.message, STR(CONTRACT_BREACH));
    for (size_t i = 0; is_breach && i < subject->findings.len; i++)
        if (strcmp(subject->findings.items[i].rule, RULE_CONTRACT_VIOLATED) == 0)
            return true;
    return false;
}

/* An ignored model may be one that we never understood. One that we did is now likely to fail. */
static void check_still_parses(Subject *subject) {
    const Pair *pair = subject->pair;
    Graph *const *graphs = subject->checker->revisions->graphs;
    Worker *worker = subject->checker->worker;
    if (!pair_has_both(pair) || pair->verdict.refusals.len == 0)
        return;
    const RefusalVec *now = &checker_analysis(subject)->refusals;
    if (now->len == 0 ||
        graph_analyse(graphs[SIDE_BASE], pair->sides[SIDE_BASE], worker)->refusals.len > 0)
        return;
    const Diag *why = &now->items[0].why;
    Finding *finding =
        checker_say(subject, &stops_parsing, NULL,
                    "could be read at the base, and now cannot: %.*s", STR_ARG(why->message));
    finding->place = why->place;
    checker_doubt(finding, EVIDENCE_CONSERVATIVE);
}

static void leave_unchecked(Subject *subject) {
    subject->model.safety = SAFETY_UNCHECKED;
    subject->model.operations.len = subject->findings.len = 0;
    subject->model.needs_full_refresh = false;
    check_still_parses(subject);
}

static void record(Task *task, Subject *subject) {
    Checker *checker = subject->checker;
    const Pair *pair = subject->pair;
    /* The table that it takes over is not the one that was meant to be ignored. */
    bool is_ignored =
        strvec_contains(task->ignored, pair_resource(pair)->name) && !subject->takes_over;
    Safety safety = subject->model.safety = judge(subject);
    bool is_listed = subject->diff || subject->model.is_changed || subject->findings.len > 0 ||
                     safety > SAFETY_SAFE;
    if (is_ignored)
        leave_unchecked(subject);
    if (is_listed && is_built(pair))
        vec_push(checker->out, &checker->result.models, subject->model);
    for (size_t i = 0; i < subject->findings.len; i++)
        vec_push(checker->out, &checker->result.findings, subject->findings.items[i]);
    for (size_t i = 0; !is_ignored && i < pair->verdict.refusals.len; i++)
        if (!is_a_finding(subject, &pair->verdict.refusals.items[i]))
            vec_push(checker->out, &checker->result.refusals, pair->verdict.refusals.items[i]);
}

static ResourceVec find_losers(const Checker *checker) {
    ResourceVec losers = {0};
    const PairVec *pairs = &checker->revisions->pairs;
    for (size_t i = 0; i < pairs->len; i++)
        if (pairs->items[i]->sides[SIDE_HEAD] && ripple_find(&checker->ripples[i], RIPPLE_REMOVED))
            vec_push(checker->out, &losers, pairs->items[i]->sides[SIDE_HEAD]);
    return losers;
}

static void check_task(void *context, size_t index, Worker *worker) {
    (void)index;
    Task *task = context;
    Revisions *revisions = task->diff->revisions;
    size_t count = revisions->pairs.len;
    /* Its scratch arena is emptied after each resource. */
    Worker inner = {worker->keep, arena_new()};
    Checker checker = {
        .out = worker->keep,
        .worker = &inner,
        .revisions = revisions,
        .project = task->diff->head,
        .ripples = ripple_trace(revisions, worker),
        .bases = basis_begin(revisions, &inner),
        .selectors = {worker->scratch, task->diff->head},
        .absent = NEW_ARRAY(worker->scratch, RippleVec, count),
        .vanished = NEW_ARRAY(worker->scratch, RippleVec, count),
        .failing = NEW_ARRAY(worker->scratch, const Ripple *, count),
        .stored = NEW_ARRAY(worker->scratch, const Schema *, count),
        .unfilled = NEW_ARRAY(worker->scratch, RippleVec, count),
    };
    checker.losers = find_losers(&checker);
    bool *is_cause = NEW_ARRAY(worker->scratch, bool, count);
    /* What reads a relation by its name or as a source may come before it. */
    for (size_t i = 0; task->diff->selected && i < count; i++)
        is_cause[i] = task->diff->selected[i] && ripple_first(&checker.ripples[i]);
    for (size_t i = 0; i < count; i++) {
        const Pair *pair = revisions->pairs.items[i];
        bool is_selected = !task->diff->selected || task->diff->selected[i];
        if (!is_selected && !follows_from(revisions, pair, is_cause))
            continue;
        Subject subject = begin_subject(&checker, pair);
        apply_rules(&subject);
        record(task, &subject);
        is_cause[i] = ripple_first(subject.ripples) || subject.diff || checker.failing[i] ||
                      checker.stored[i];
        arena_reset(inner.scratch);
    }
    setup_check(&checker);
    arena_free(inner.scratch);
    task->result = checker.result;
}

Check check_diff(Pool *pool, const Diff *diff, const StrVec *ignored) {
    Task task = {diff, ignored};
    pool_for(pool, 1, check_task, &task);
    return task.result;
}

bool check_answers_for(const Diff *diff, const Refusal *refusal) {
    for (size_t i = 0; refusal->node.len > 0 && i < diff->refusals.len; i++) {
        const Refusal *own = &diff->refusals.items[i];
        if (str_eq(own->node, refusal->node) &&
            str_eq(own->why.place.path, refusal->why.place.path) &&
            str_eq(own->why.message, refusal->why.message))
            return true;
    }
    return false;
}
