/* fixtures.c - tests that are known only by their definition, and that do not fit their model. */
#include "change/check/checker.h"
#include "graph/mention.h"

static const Rule misfit = {RULE_TEST_CANNOT_RUN, SEVERITY_WARNING, "test", NULL,
                            "Correct or remove the test."};
static const Rule lacks_input = {RULE_TEST_CANNOT_RUN, SEVERITY_WARNING, "test", NULL,
                                 "Add the input under `given`. Its rows may be empty."};

static bool has_parent(const Resource *resource, const Resource *parent) {
    for (size_t i = 0; i < resource->parents.len; i++)
        if (resource->parents.items[i] == parent)
            return true;
    return false;
}

static const Resource *tested_model(const Resource *test) {
    return test && test->parents.len > 0 && test->missing.len == 0 ? test->parents.items[0] : NULL;
}

/* In a comment too, as after `-- depends_on:`, since dbt resolves the ref there as well. */
static bool spells_name(Arena *scratch, Str sql, const Resource *relation) {
    Str inlined = str_concat(scratch, STR("__dbt__cte__"), relation->identifier);
    for (Str word, previous = {0}; (word = mention_next_word(&sql)).len > 0; previous = word)
        if (str_eq(word, inlined) || (str_eq(word, relation->identifier) && previous.len > 0 &&
                                      str_ends_with(relation->schema, previous)))
            return true;
    return false;
}

static const Data *incremental_override(const Resource *test) {
    return data_get(data_get(data_get(test->properties, "overrides"), "macros"), "is_incremental");
}

/* Of the tested model. NULL if it has no such variant. */
static const Variant *find_variant(const Subject *subject, Side side, bool is_incremental) {
    const Checker *checker = subject->checker;
    const Resource *model = tested_model(subject->pair->sides[side]);
    const Rendering *rendering =
        model ? graph_render(checker->revisions->graphs[side], model, checker->worker) : NULL;
    for (size_t i = 0; rendering && i < rendering->variants.len; i++)
        if (rendering->variants.items[i].is_incremental == is_incremental)
            return &rendering->variants.items[i];
    return NULL;
}

/* A ref in a branch that the test does not take needs no input. */
static bool is_in_tested_sql(const Subject *subject, const Resource *parent) {
    const Variant *taken =
        find_variant(subject, SIDE_HEAD, data_bool_or(incremental_override(subject->head), false));
    taken = taken ? taken : find_variant(subject, SIDE_HEAD, false);
    return taken && spells_name(subject->checker->worker->scratch, taken->sql, parent);
}

static bool did_without(const Subject *subject, const Resource *parent) {
    const Resource *test = subject->pair->sides[SIDE_BASE];
    const Resource *was = pair_of(subject->checker->revisions, parent)->sides[SIDE_BASE];
    return tested_model(test) && has_parent(tested_model(test), was) && !has_parent(test, was);
}

static void check_inputs(Subject *subject) {
    const Resource *test = subject->head, *model = tested_model(test);
    for (size_t i = 0; model && i < model->parents.len; i++) {
        const Resource *parent = model->parents.items[i];
        if (has_parent(test, parent) || did_without(subject, parent) ||
            !is_in_tested_sql(subject, parent))
            continue;
        Finding *finding = checker_say(subject, &lacks_input, NULL,
                                       "cannot run: it has no input for %.*s, which %.*s reads",
                                       STR_ARG(parent->name), STR_ARG(model->name));
        /* Other values may lead the model's template past the ref. */
        if (data_get(test->properties, "overrides"))
            checker_doubt(finding, EVIDENCE_CONSERVATIVE);
    }
}

static bool gives_this(const Resource *test) {
    const Data *given = data_get(test->properties, "given");
    for (size_t i = 0; i < data_len(given); i++)
        if (str_is(str_trim(data_text(data_get(given->items[i], "input"))), "this"))
            return true;
    return false;
}

/* What the test must have since its model calls is_incremental(), and has not; or NULL. */
static const char *incremental_need(const Subject *subject, Side side) {
    if (!find_variant(subject, side, true))
        return NULL;
    const Resource *test = subject->pair->sides[side];
    const Data *override = incremental_override(test);
    if (!data_is(override, DATA_BOOL))
        return "an override of is_incremental";
    return override->boolean && !gives_this(test) ? "an input for `this`" : NULL;
}

static void check_incremental(Subject *subject) {
    const char *need = incremental_need(subject, SIDE_HEAD);
    if (need && !incremental_need(subject, SIDE_BASE))
        checker_say(subject, &misfit, NULL,
                    "cannot run: its model has an incremental branch, so it needs %s", need);
}

static bool was_named(const Subject *subject, const TestedColumn *column) {
    const Resource *base = subject->pair->sides[SIDE_BASE];
    const Resource *was = pair_of(subject->checker->revisions, column->relation)->sides[SIDE_BASE];
    return base && checker_tests_column(base, was, column->key);
}

/* A column that the base had is among the diff's broken readers. */
static void check_columns(Subject *subject) {
    const Checker *checker = subject->checker;
    for (size_t i = 0; i < subject->head->tested.len; i++) {
        const TestedColumn *column = &subject->head->tested.items[i];
        if (was_named(subject, column) || checker_is_broken_by(subject, column->key) ||
            !checker_lacks_column(checker, column->relation, column->key))
            continue;
        checker_say_reads(subject, &misfit, NULL, column->key,
                          str_format(subject->out,
                                     "cannot run: it names %.*s.%.*s, which does not exist",
                                     STR_ARG(column->relation->name), STR_ARG(column->key)));
    }
}

void fixtures_check(Subject *subject) {
    const Resource *test = subject->head;
    if (test->kind == RESOURCE_UNIT_TEST) {
        check_inputs(subject);
        check_incremental(subject);
        check_columns(subject);
    } else if (subject->checker->project->is_compiled && !test->tests_unknown_columns) {
        check_columns(subject); /* from the project's files, faults.c renders it instead */
    }
}
