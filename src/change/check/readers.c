/* readers.c - the models, tests and exposures that read what is lost. */
#include "change/check/checker.h"
#include "project/dbt/dbt.h"

static const Rule broken_reader = {"broken-reader", SEVERITY_DESTRUCTIVE, "broken", NULL,
                                   "Update the reader in the same change, or keep what it reads."};
static const Rule broken_test = {"broken-test", SEVERITY_WARNING, "test", NULL,
                                 "Update or remove the test."};
static const Rule broken_fixture = {"broken-fixture", SEVERITY_WARNING, "test", NULL,
                                    "Remove the column from the test's fixtures."};
static const Rule doubted_test = {"test-may-break", SEVERITY_WARNING, "test", NULL,
                                  "Check whether the test still needs the column."};

/* ---- Broken readers ---- */

static void check_broken(Subject *subject, const Broken *broken) {
    Arena *out = subject->out;
    const Pair *relation = pair_of(subject->checker->revisions, broken->relation);
    const Ripples *ripples = &subject->checker->ripples[relation->index];
    const Ripple *cause = broken->column.len > 0 ? map_get(&ripples->by_key, broken->column) : NULL;
    /* As when the relation was renamed, or a ref now leads to another version of it. */
    Ripple stand_in = {relation, RIPPLE_REMOVED, .name = broken->column, .key = broken->column};
    if (!cause || cause->kind != RIPPLE_REMOVED)
        cause = &stand_in;

    ResourceKind kind = broken->reader->kind;
    const Rule *rule = kind == RESOURCE_UNIT_TEST && broken->column.len > 0 ? &broken_fixture
                       : pair_is_test(subject->pair)                        ? &broken_test
                                                                            : &broken_reader;
    Str gist = str_format(out, "%s %.*s%s%.*s, which is gone",
                          rule == &broken_fixture     ? "a fixture names"
                          : relation == subject->pair ? "its config names"
                                                      : "still reads",
                          STR_ARG(broken->relation->name), cause->name.len > 0 ? "." : "",
                          STR_ARG(cause->name));
    Finding *finding = checker_say_reads(subject, rule, cause, cause->name, gist);
    finding->blocks = true;
    if (broken->place.path.len > 0)
        finding->place = broken->place;
    if (kind == RESOURCE_EXPOSURE)
        finding->owner = exposures_owner(out, subject->head);
}

/* ---- Tests whose SQL is not analysed ---- */

/* dbt's own tests and those of packages read only what they are given. A project's own test that
 * is given no column must have some written into it. */
static bool may_hide_columns(const Resource *test) {
    if (test->kind == RESOURCE_UNIT_TEST)
        return true;
    Str macro = checker_test_macro(test);
    return test->tested.len == 0 && str_find_char(macro, '.') == STR_NOT_FOUND &&
           !dbt_is_standard_test(macro);
}

static void check_opaque_test(Subject *subject, const Ripples *input) {
    const Resource *test = subject->head;
    const Ripple *unseen = NULL;
    for (size_t i = 0; i < input->columns.len; i++) {
        const Ripple *lost = input->columns.items[i];
        if (lost->kind != RIPPLE_REMOVED || checker_is_broken_by(subject, lost->key))
            continue;
        if (!checker_mentions(test->properties, lost->name) &&
            !checker_mentions(data_get(test->config, "where"), lost->name)) {
            unseen = unseen ? unseen : lost;
            continue;
        }
        Str name = ripple_name(subject->out, lost);
        Str gist = str_format(subject->out, "mentions %.*s, which is gone", STR_ARG(name));
        checker_doubt(checker_say_reads(subject, &doubted_test, lost, lost->name, gist),
                      EVIDENCE_CONSERVATIVE);
    }
    if (unseen && subject->findings.len == 0 && may_hide_columns(test)) {
        Str name = ripple_name(subject->out, unseen);
        Str gist =
            str_format(subject->out, "its SQL is not analysed, and %.*s is gone", STR_ARG(name));
        checker_doubt(checker_say_reads(subject, &doubted_test, unseen, unseen->name, gist),
                      EVIDENCE_UNKNOWN);
    }
}

/* ---- Sources over the project's own tables ---- */

static void find_vanished(Subject *subject) {
    const Checker *checker = subject->checker;
    const Resource *builder = project_find_table(checker->project, subject->head->table_key);
    const RippleVec *columns =
        builder ? &checker_ripples(subject->checker, builder)->columns : &(RippleVec){0};
    for (size_t i = 0; builder != subject->head && i < columns->len; i++)
        if (columns->items[i]->kind == RIPPLE_REMOVED && columns->items[i]->key.len > 0)
            vec_push(subject->out, &checker->vanished[subject->pair->index], columns->items[i]);
}

static bool passes_on_unseen(const Subject *subject, const Resource *parent, Str key) {
    const Analysis *analysis = checker_analysis(subject);
    for (size_t i = 0; i < analysis->starred.len; i++)
        if (analysis->starred.items[i]->owner == parent)
            return !schema_find(analysis->schema, key) && schema_may_have(analysis->schema, key);
    return false;
}

static void check_vanished(Subject *subject, const Resource *parent) {
    const Checker *checker = subject->checker;
    const RippleVec *lost = &checker->vanished[pair_of(checker->revisions, parent)->index];
    for (size_t i = 0; i < lost->len; i++) {
        const Ripple *ripple = lost->items[i];
        if (checker_is_broken_by(subject, ripple->key))
            continue;
        if (checker_names_column(subject, parent, ripple->key))
            check_broken(subject,
                         &(Broken){subject->head, pair_resource(ripple->pair), ripple->key});
        else if (pair_is_relation(subject->pair) && passes_on_unseen(subject, parent, ripple->key))
            vec_push(subject->out, &checker->vanished[subject->pair->index], ripple);
    }
}

void readers_check(Subject *subject) {
    const Resource *head = subject->head;
    const BrokenVec *broken = &subject->pair->verdict.broken;
    for (size_t i = 0; i < broken->len; i++)
        check_broken(subject, &broken->items[i]);
    if (head->kind == RESOURCE_EXPOSURE)
        return;
    if (head->kind == RESOURCE_SOURCE)
        find_vanished(subject);
    for (size_t i = 0; i < head->parents.len; i++) {
        if (head->tests_unknown_columns && !head->has_sql)
            check_opaque_test(subject, checker_ripples(subject->checker, head->parents.items[i]));
        check_vanished(subject, head->parents.items[i]);
    }
}
