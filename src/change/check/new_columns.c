/* new_columns.c - the readers of a column that an incremental model gains. Its table either never
 * gets that column, or has it as NULL in the old rows. */
#include "change/check/checker.h"
#include "plan/infer.h"

static const Rule reads_absent = {
    "column-not-there-yet", SEVERITY_WARNING, "fails", NULL,
    "Fully refresh the model that it reads first, or let that add new columns."};
static const Rule tests_unfilled = {
    "test-fails-on-old-rows", SEVERITY_WARNING, "test", NULL,
    "Fill the old rows first, or limit the test to new ones with `where`."};
static const Rule relies_on_unfilled = {
    "null-in-old-rows", SEVERITY_WARNING, "stale", NULL,
    "Fill the column in the old rows first, or fully refresh the model that gains it."};

static void check_absent(Subject *subject, const Resource *parent, const Ripple *ripple) {
    Arena *out = subject->out;
    if (checker_names_column(subject, parent, ripple->key)) {
        Str message = str_format(out, "reads %.*s, which the existing table will not have",
                                 STR_ARG(ripple_name(out, ripple)));
        checker_say_reads(subject, &reads_absent, ripple, ripple->name, message)->gist =
            STR("reads a new column that the existing table will not have");
        return;
    }
    /* A star takes the columns that the table really has, so the reader's table lacks it too. */
    const Ripple *own = map_get(&subject->ripples->by_key, ripple->key);
    if (own && own->from == ripple)
        vec_push(out, &subject->checker->absent[subject->pair->index], own);
}

static bool rejects_nulls(const Resource *test) {
    Str macro = checker_test_macro(test);
    return (str_is(macro, "not_null") || str_is(macro, "dbt.not_null")) &&
           !data_is_scalar(data_get(test->config, "where")) &&
           !str_eq_nocase(checker_setting(test, "severity"), STR("warn"));
}

static void say_relies(Subject *subject, const Ripple *ripple, const char *how) {
    Str gist = str_format(subject->out, "%s %.*s, which is NULL in the old rows", how,
                          STR_ARG(ripple_name(subject->out, ripple)));
    checker_doubt(checker_say_reads(subject, &relies_on_unfilled, ripple, ripple->name, gist),
                  EVIDENCE_CONSERVATIVE);
}

static bool is_in_key(const Resource *resource, Str name) {
    return checker_keeps_rows(resource) &&
           checker_mentions(data_get(resource->config, "unique_key"), name);
}

/* Whether the value is NULL wherever the parent's column is, as in a cast or a sum of two. */
static bool is_null_with(const Query *query, const Node *value, const Resource *parent, Str key,
                         NodeMap *seen) {
    NodeKind kind = node_kind(value);
    if (!nodemap_add(plan_arena(query->plan), seen, value))
        return false;
    if (kind == EXPR_COLUMN) {
        const Table *table = query_table_of(query, value->args[0]);
        return table && table->owner == parent && str_eq(value->head.name, key);
    }
    if (kind == EXPR_CAST || kind == EXPR_IF_JOINED || kind == EXPR_VIA)
        return is_null_with(query, value->args[ARG_VALUE], parent, key, seen);
    bool is_strict = kind == EXPR_CALL && infer_is_strict(query->plan, value);
    for (size_t i = 0; is_strict && i < value->count; i++)
        if (is_null_with(query, value->args[i], parent, key, seen))
            return true;
    return false;
}

static bool inherits_nulls(Subject *subject, Str own_key, const Resource *parent, Str key) {
    const Binding *binding = checker_bind(subject, SIDE_HEAD);
    const Query *query = binding ? binding->variants.items[0].query : NULL;
    const Node *value = query && own_key.len > 0 ? query_column(query, own_key) : NULL;
    return value && is_null_with(query, value, parent, key, &(NodeMap){0});
}

static void pass_on_nulls(Subject *subject, const SchemaColumn *column, const Ripple *ripple) {
    const Ripple *own = map_get(&subject->ripples->by_key, column->key);
    Ripple copy = {subject->pair, RIPPLE_VALUES, ripple->evidence,
                   column->name,  column->key,   .from = ripple};
    vec_push(subject->out, &subject->checker->unfilled[subject->pair->index],
             own && own->from == ripple ? own : arena_copy(subject->out, &copy, sizeof copy));
}

static void follow_nulls(Subject *subject, const Resource *parent, const Ripple *ripple) {
    const Analysis *analysis = checker_analysis(subject);
    bool makes_key = false;
    for (size_t i = 0; i < analysis->schema->len; i++) {
        const SchemaColumn *column = &analysis->schema->items[i];
        const ColumnLineage *lineage = &analysis->lineage.columns[i];
        if (!checker_refers_to(&lineage->values, parent, ripple->key))
            continue;
        makes_key |= is_in_key(subject->head, column->name);
        if (lineage->is_copy || inherits_nulls(subject, column->key, parent, ripple->key))
            pass_on_nulls(subject, column, ripple);
    }
    if (makes_key)
        say_relies(subject, ripple, "its unique_key comes from");
    else if (checker_refers_to(&analysis->lineage.rows, parent, ripple->key))
        say_relies(subject, ripple, "filters, joins or groups by");
}

static void check_unfilled(Subject *subject, const Resource *parent, const Ripple *ripple) {
    if (pair_is_relation(subject->pair))
        follow_nulls(subject, parent, ripple);
    else if (rejects_nulls(subject->head) && subject->findings.len == 0 &&
             checker_names_column(subject, parent, ripple->key))
        checker_say_reads(subject, &tests_unfilled, ripple, ripple->name,
                          str_format(subject->out, "fails on the old rows, where %.*s is NULL",
                                     STR_ARG(ripple_name(subject->out, ripple))));
}

void new_columns_check(Subject *subject) {
    const Checker *checker = subject->checker;
    for (size_t i = 0; i < subject->head->parents.len; i++) {
        const Resource *parent = subject->head->parents.items[i];
        size_t at = pair_of(checker->revisions, parent)->index;
        for (size_t j = 0; j < checker->absent[at].len; j++)
            check_absent(subject, parent, checker->absent[at].items[j]);
        for (size_t j = 0; j < checker->unfilled[at].len; j++)
            check_unfilled(subject, parent, checker->unfilled[at].items[j]);
    }
}
