/* column_order.c - a table that dbt keeps also keeps the order of its columns, and gets new ones at
 * its end. That is another order than a fresh build's, which matters wherever columns are matched
 * by position: in some strategies' inserts, and in a union over a star. */
#include "change/check/checker.h"
#include "change/settings.h"
#include "graph/shape.h"

static const Rule misplaced = {
    "columns-reordered",
    SEVERITY_WARNING,
    "order",
    "its columns change places, and its strategy may insert them by position",
    "Keep the old order, with new columns at the end.",
    true};
static const Rule mismatched = {
    "columns-reordered", SEVERITY_WARNING, "order", NULL,
    "Name the columns that it takes, or keep their old order with new ones at the end."};

/* The head's columns in the order of `order`, and then its others. NULL if that is their order. */
static const Schema *arrange(const Subject *subject, const Schema *order) {
    const Schema *head = checker_schema(subject, SIDE_HEAD);
    Arena *scratch = subject->checker->worker->scratch;
    bool *is_placed = NEW_ARRAY(scratch, bool, head->len);
    Schema *stored = NEW(subject->out, Schema);
    /* Each run of unknown columns has the empty key, so a key may repeat. */
    for (size_t i = 0; i < order->len; i++) {
        for (size_t j = 0; j < head->len; j++) {
            if (!is_placed[j] && str_eq(head->items[j].key, order->items[i].key)) {
                is_placed[j] = true;
                vec_push(subject->out, stored, head->items[j]);
                break;
            }
        }
    }
    for (size_t j = 0; j < head->len; j++)
        if (!is_placed[j])
            vec_push(subject->out, stored, head->items[j]);
    return shape_compare(scratch, stored, head) ? stored : NULL;
}

/* ---- The table itself ---- */

/* dbt's own strategies name the columns that they insert, but for these on Databricks. */
static bool may_insert_by_position(const Subject *subject) {
    Str strategy = checker_setting(subject->head, "incremental_strategy");
    if (str_is(strategy, "replace_where") || str_is(strategy, "microbatch"))
        return dialect_in(subject->checker->project->dialect, IN_DATABRICKS);
    return subject->head->may_be_incremental && settings_is_custom(subject->head);
}

void column_order_keep(Subject *subject) {
    unsigned shape = subject->pair->verdict.shape;
    subject->keeps_order = true;
    if (!shape)
        return;
    const Schema *base = checker_schema(subject, SIDE_BASE);
    subject->checker->stored[subject->pair->index] = arrange(subject, base);

    const Ripple *added = ripple_find(subject->ripples, RIPPLE_ADDED);
    if (may_insert_by_position(subject) && (added || shape & SHAPE_ORDER) &&
        !shape_only_grows(base, checker_schema(subject, SIDE_HEAD)))
        checker_doubt(
            checker_say_at(subject, &misplaced, added, (Str){0}, str_from(misplaced.gist)),
            EVIDENCE_CONSERVATIVE);
}

/* ---- Its readers ---- */

/* NULL for a relation that has the head's order, and for a table outside the project. */
static const Schema *stored_columns(const Checker *checker, const Resource *relation) {
    const Pair *pair = pair_of(checker->revisions, relation);
    return pair ? checker->stored[pair->index] : NULL;
}

/* The warehouse as one subject finds it: after a fresh build, or after a run on the old tables. */
typedef struct {
    const Subject *subject;
    bool as_stored;
} View;

static const Schema *columns_of(void *context, const Resource *relation) {
    const View *view = context;
    const Checker *checker = view->subject->checker;
    const Pair *input = pair_of(checker->revisions, relation);
    if (!input || input->index > view->subject->pair->index)
        return schema_unknown();
    const Schema *stored = view->as_stored ? stored_columns(checker, relation) : NULL;
    return stored ? stored : pair_schema(checker->revisions, input, SIDE_HEAD, checker->worker);
}

static void describe_table(void *context, Table *table) {
    table->schema = columns_of(context, table->owner);
}

static Binding bind_in(View view, Plan *plan, const Rendering *rendering) {
    const Checker *checker = view.subject->checker;
    const Resource *head = view.subject->head;
    if (view.as_stored && rendering->introspected.len > 0)
        rendering = project_render(checker->project, head, &(Warehouse){columns_of, &view},
                                   checker->worker);
    /* To a copy, its own table is one like any other, and not one with its query's columns. */
    const Resource *copy = arena_copy(plan_arena(plan), head, sizeof *head);
    return binding_make(plan_arena(plan), plan, checker->project, copy, rendering,
                        &(TableSource){describe_table, &view});
}

/* A relation with another order whose columns it may take without naming them, or NULL. */
static const Resource *find_reordered(const Subject *subject, const Analysis *analysis) {
    for (size_t i = 0; i < analysis->starred.len; i++)
        if (stored_columns(subject->checker, analysis->starred.items[i]->owner))
            return analysis->starred.items[i]->owner;
    const ResourceVec *asked = &analysis->rendering->introspected;
    for (size_t i = 0; i < asked->len; i++)
        if (stored_columns(subject->checker, asked->items[i]))
            return asked->items[i];
    /* An analysis does not list a star over its own table. */
    return analysis->reads_itself && stored_columns(subject->checker, subject->head) ? subject->head
                                                                                     : NULL;
}

static bool may_read_reordered(const Subject *subject) {
    const PairVec *inputs = &subject->pair->inputs;
    for (size_t i = 0; i < inputs->len; i++)
        if (subject->checker->stored[inputs->items[i]->index])
            return true;
    return subject->checker->stored[subject->pair->index] != NULL;
}

static bool give_the_same(Arena *scratch, const Binding *a, const Binding *b) {
    if (a->variants.len != b->variants.len)
        return false;
    for (size_t i = 0; i < a->variants.len; i++) {
        const BoundVariant *one = &a->variants.items[i], *other = &b->variants.items[i];
        if (diag_failed(&one->error))
            continue;
        if (diag_failed(&other->error))
            return false;
        QueryChange change = query_compare_if_same_rows(scratch, one->query, other->query);
        if (!change.same_rows || change.columns.len > 0)
            return false;
    }
    return true;
}

void column_order_check(Subject *subject) {
    const Checker *checker = subject->checker;
    if (!subject->head->has_sql || !may_read_reordered(subject))
        return;
    const Analysis *analysis = checker_analysis(subject);
    const Resource *reordered = find_reordered(subject, analysis);
    if (!reordered)
        return;
    Arena *scratch = checker->worker->scratch;
    Plan *plan = plan_new(scratch, checker->project->dialect);
    Binding fresh = bind_in((View){subject, false}, plan, analysis->rendering);
    Binding stored = bind_in((View){subject, true}, plan, analysis->rendering);
    if (!give_the_same(scratch, &fresh, &stored))
        checker_doubt(checker_say(subject, &mismatched, NULL,
                                  "it takes the columns of %.*s by position, and an existing table "
                                  "keeps their old order",
                                  STR_ARG(reordered->name)),
                      EVIDENCE_CONSERVATIVE);
    if (pair_is_relation(subject->pair) && !subject->keeps_order)
        checker->stored[subject->pair->index] = arrange(subject, stored.schema);
}
