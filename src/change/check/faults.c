/* faults.c - SQL that dbt or the engine will reject, and that the diff has no word for: a test that
 * cannot run, a malformed query, and an expression over the wrong types.
 *
 * Invariant: a fault that the base has too is not reported. The base was built, so we are wrong. */
#include "change/check/checker.h"
#include "change/check/malformed.h"
#include "change/check/rejection.h"
#include "change/rebuild.h"
#include "graph/shape.h"
#include "project/dbt/dbt.h"

static const Rule rejected = {"type-rejected", SEVERITY_WARNING, "fails", NULL,
                              "Cast the value where it is used, or keep its old type."};
static const Rule malformed = {"query-rejected", SEVERITY_WARNING, "fails", NULL,
                               "Correct the SQL."};
static const Rule cannot_run = {RULE_TEST_CANNOT_RUN, SEVERITY_WARNING, "test", NULL,
                                "Correct or remove the test."};

static const Diag *find_undefined_macro(const Binding *binding) {
    const Diag *why = &binding->rendering->approximate;
    return str_ends_with(why->message, STR(DBT_UNDEFINED_MACRO)) ? why : NULL;
}

/* ---- Tests ---- */

static const BindProblem *find_missing_column(const Binding *binding) {
    const Query *query = binding->variants.items[0].query;
    if (!query || diag_failed(&binding->rendering->approximate))
        return NULL;
    for (size_t i = 0; i < query->problems.len; i++)
        if (query->problems.items[i].missing_column.len > 0)
            return &query->problems.items[i];
    return NULL;
}

/* Why it does not render or parse, or NULL. */
static const Diag *find_failure(const Binding *binding) {
    const BoundVariant *first = binding->variants.items;
    if (diag_failed(&first->variant->error))
        return &first->variant->error;
    if (diag_failed(&binding->rendering->approximate))
        return find_undefined_macro(binding);
    /* A generic test's SQL is tried and tested, so there the fault is more likely our parser's. */
    return first->query || !binding->resource->has_sql ? NULL : &first->error;
}

/* Whether a parent may have the column, though the columns that it was bound against do not. */
static bool may_be_unlisted(const Subject *subject, Str name) {
    const Checker *checker = subject->checker;
    const ResourceVec *parents = &subject->head->parents;
    for (size_t i = 0; i < parents->len; i++) {
        const Pair *parent = pair_of(checker->revisions, parents->items[i]);
        if (!checker_may_give(pair_schema(checker->revisions, parent, SIDE_HEAD, checker->worker),
                              name) &&
            !checker_lacks_column(checker, parents->items[i], name))
            return true;
    }
    return false;
}

static void check_test(Subject *subject, const Binding *head) {
    const BindProblem *missing = find_missing_column(head);
    const Diag *why = missing ? &missing->diag : find_failure(head);
    if (!why || (missing && may_be_unlisted(subject, missing->missing_column)))
        return;
    const Binding *base = checker_bind(subject, SIDE_BASE);
    if (base && (find_failure(base) || (missing && find_missing_column(base))))
        return;
    Str column = missing ? str_copy(subject->out, missing->missing_column) : (Str){0};
    Finding *finding = checker_say_reads(
        subject, &cannot_run, missing ? checker_ripple_above(subject, column) : NULL, column,
        str_format(subject->out, "cannot run: %.*s", STR_ARG(why->message)));
    checker_doubt(finding, missing ? EVIDENCE_EXACT : EVIDENCE_CONSERVATIVE);
}

/* ---- Models ---- */

/* An edit to a model that the base has is a refusal then. */
static void check_macros(Subject *subject, const Binding *head) {
    const Diag *why = find_undefined_macro(head);
    if (why && subject->pair->verdict.refusals.len == 0)
        checker_doubt(checker_say_at(subject, &malformed, NULL, (Str){0}, why->message),
                      EVIDENCE_CONSERVATIVE);
}

static void check_form(Subject *subject, const Binding *head) {
    Str fault = malformed_describe(subject->out, head);
    if (fault.len > 0 &&
        malformed_describe(subject->out, checker_bind(subject, SIDE_BASE)).len == 0)
        checker_doubt(checker_say_at(subject, &malformed, NULL, (Str){0}, fault),
                      EVIDENCE_CONSERVATIVE);
}

/* ---- Types ---- */

typedef struct {
    const Subject *subject;
    const Query *query;
    const Ripple *ripple;
} Blame;

static WalkStep blame_column(void *context, const Node *node) {
    Blame *blame = context;
    if (node_kind(node) != EXPR_COLUMN)
        return node_is_rows(node) ? WALK_PAST : WALK_INTO;
    const Table *table = query_table_of(blame->query, node->args[0]);
    const Checker *checker = blame->subject->checker;
    if (table && table->owner && table->owner != blame->subject->head)
        blame->ripple = map_get(&checker_ripples(checker, table->owner)->by_key, node->head.name);
    return blame->ripple ? WALK_STOP : WALK_PAST;
}

/* The change to an input's column that the expression reads, or NULL. */
static const Ripple *find_cause(const Subject *subject, const Query *query, const Node *expr) {
    Blame blame = {subject, query};
    node_walk(query->plan, expr, &(NodeMap){0}, blame_column, &blame);
    return blame.ripple;
}

static RejectionVec find_rejections(const BoundVariant *bound) {
    RejectionVec found = {0};
    if (bound->query)
        rejection_find(bound->query, &found);
    return found;
}

static void add_rejections_of_base(Subject *subject, Map *known) {
    const Binding *base = checker_bind(subject, SIDE_BASE);
    for (size_t i = 0; base && i < base->variants.len; i++) {
        RejectionVec found = find_rejections(&base->variants.items[i]);
        for (size_t j = 0; j < found.len; j++)
            map_add(subject->checker->worker->scratch, known, found.items[j].what);
    }
}

static void say_rejected(Subject *subject, const Query *query, const Rejection *rejection) {
    Arena *out = subject->out;
    const Ripple *cause = find_cause(subject, query, rejection->expr);
    Str gist = str_format(out, "the warehouse rejects %.*s", STR_ARG(rejection->what));
    if (cause)
        gist = str_format(out, "%.*s, with %.*s as it is now", STR_ARG(gist),
                          STR_ARG(ripple_name(out, cause)));
    checker_say_reads(subject, &rejected, cause, cause ? cause->name : (Str){0}, gist);
}

static void check_types(Subject *subject, const Binding *head) {
    Map known = {0};
    for (size_t i = 0; i < head->variants.len; i++) {
        const BoundVariant *bound = &head->variants.items[i];
        RejectionVec found = find_rejections(bound);
        if (found.len > 0 && known.entries.len == 0)
            add_rejections_of_base(subject, &known);
        for (size_t j = 0; j < found.len; j++)
            if (map_add(subject->checker->worker->scratch, &known, found.items[j].what))
                say_rejected(subject, bound->query, &found.items[j]);
    }
}

/* ---- Which resources are looked at ---- */

static bool may_have_new_fault(const Pair *pair) {
    bool is_test = pair_is_test(pair);
    if (!pair->sides[SIDE_BASE] ||
        (is_test ? rebuild_check_differs(pair) : !pair->same_text || pair_is_edited(pair)))
        return true;
    for (size_t i = 0; i < pair->inputs.len; i++) {
        unsigned shape = pair->inputs.items[i]->verdict.shape;
        if (shape & SHAPE_TYPES || (is_test && shape & SHAPE_COLUMNS))
            return true;
    }
    return false;
}

void faults_check(Subject *subject) {
    const Verdict *verdict = &subject->pair->verdict;
    bool is_test = pair_is_test(subject->pair);
    bool is_told = is_test && (subject->findings.len > 0 || verdict->refusals.len > 0);
    if (is_told || verdict->broken.len > 0 || !may_have_new_fault(subject->pair))
        return;
    const Binding *head = checker_bind(subject, SIDE_HEAD);
    if (!head)
        return;
    if (is_test)
        check_test(subject, head);
    else if (!subject->pair->sides[SIDE_BASE])
        check_macros(subject, head);
    check_form(subject, head);
    check_types(subject, head);
}
