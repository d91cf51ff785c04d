/* lookups.c - what the rules ask about a resource. */
#include "change/check/checker.h"
#include "graph/mention.h"
#include "project/dbt/dbt.h"

/* ---- Its definition ---- */

Str checker_setting(const Resource *resource, const char *key) {
    return data_text(data_get(resource->config, key));
}

static bool refreshes_as_assumed(const Resource *resource) {
    return data_bool_or(data_get(resource->config, "full_refresh"), false);
}

bool checker_always_refreshes(const Resource *resource) {
    return refreshes_as_assumed(resource) && !project_doubts_setting(resource, "full_refresh");
}

bool checker_starts_refreshing(const Resource *base, const Resource *head) {
    return (refreshes_as_assumed(head) && !refreshes_as_assumed(base)) ||
           (checker_always_refreshes(head) && !checker_always_refreshes(base));
}

Str checker_test_macro(const Resource *test) {
    const Data *entry = test->properties;
    const Data *recorded = data_get(entry, "test_metadata");
    if (recorded)
        return data_text(data_get(recorded, "name"));
    if (data_get(entry, "test_name"))
        return data_text(data_get(entry, "test_name"));
    return data_is_scalar(entry) ? entry->text : data_key_at(entry, 0);
}

bool checker_tests_column(const Resource *test, const Resource *relation, Str key) {
    for (size_t i = 0; i < test->tested.len; i++)
        if (test->tested.items[i].relation == relation && str_eq(test->tested.items[i].key, key))
            return true;
    return false;
}

bool checker_has_word(Str text, Str name) {
    Str wanted = mention_next_word(&name);
    for (Str word; (word = mention_next_word(&text)).len > 0;)
        if (str_eq_nocase(word, wanted))
            return true;
    return false;
}

bool checker_mentions(const Data *data, Str name) {
    for (size_t i = 0; i < data_len(data); i++)
        if (checker_mentions(data_at(data, i), name))
            return true;
    return checker_has_word(data_text(data), name);
}

bool checker_has_name_of(const Data *data, const Resource *relation) {
    /* A ref gives the version of a model apart from its name, which is then last but one. */
    bool is_versioned = relation->fqn.len > 2 &&
                        !str_eq(vec_last(&relation->fqn), relation->name) &&
                        relation->kind == RESOURCE_MODEL;
    return checker_mentions(data, relation->identifier) || checker_mentions(data, relation->name) ||
           (is_versioned && checker_mentions(data, relation->fqn.items[relation->fqn.len - 2]));
}

/* ---- Its columns ---- */

bool checker_refers_to(const ColumnRefVec *references, const Resource *relation, Str key) {
    for (size_t i = 0; i < references->len; i++)
        if (references->items[i].table->owner == relation && str_eq(references->items[i].key, key))
            return true;
    return false;
}

bool checker_may_give(const Schema *schema, Str name) {
    for (size_t i = 0; i < schema->len; i++)
        if (schema->items[i].is_rest || str_eq_nocase(schema->items[i].name, name))
            return true;
    return false;
}

bool checker_lacks_column(const Checker *checker, const Resource *relation, Str name) {
    Revisions *revisions = checker->revisions;
    const Pair *pair = pair_of(revisions, relation);
    /* Where the head's SQL is not understood, a verdict has the base's columns in place of its own.
     * The graph has no such stand-in, but costs more. */
    return !checker_may_give(pair_schema(revisions, pair, SIDE_HEAD, checker->worker), name) &&
           !checker_may_give(graph_schema(revisions->graphs[SIDE_HEAD], relation, checker->worker),
                             name);
}

const Schema *checker_schema(const Subject *subject, Side side) {
    return pair_schema(subject->checker->revisions, subject->pair, side, subject->checker->worker);
}

const Analysis *checker_analysis(const Subject *subject) {
    const Checker *checker = subject->checker;
    return pair_analysis(checker->revisions, subject->pair, SIDE_HEAD, checker->worker);
}

bool checker_names_column(const Subject *subject, const Resource *relation, Str key) {
    return checker_tests_column(subject->head, relation, key) ||
           (subject->head->has_sql &&
            checker_refers_to(&checker_analysis(subject)->named, relation, key));
}

bool checker_is_broken_by(const Subject *subject, Str key) {
    const BrokenVec *broken = &subject->pair->verdict.broken;
    for (size_t i = 0; i < broken->len; i++)
        if (str_eq(broken->items[i].column, key))
            return true;
    return false;
}

const Ripples *checker_ripples(const Checker *checker, const Resource *relation) {
    return &checker->ripples[pair_of(checker->revisions, relation)->index];
}

const Ripple *checker_ripple_above(const Subject *subject, Str key) {
    const ResourceVec *parents = &subject->head->parents;
    const Ripple *ripple = NULL;
    for (size_t i = 0; i < parents->len && !ripple; i++)
        ripple = map_get(&checker_ripples(subject->checker, parents->items[i])->by_key, key);
    return ripple;
}

/* ---- Its SQL ---- */

typedef struct {
    const Checker *checker;
    const Pair *pair;
    Side side;
} Reader;

static const Schema *columns_of(void *context, const Resource *relation) {
    const Reader *reader = context;
    const Checker *checker = reader->checker;
    const Pair *input = pair_of(checker->revisions, relation);
    return input && input->index < reader->pair->index
               ? pair_schema(checker->revisions, input, reader->side, checker->worker)
               : schema_unknown();
}

static void describe_table(void *context, Table *table) {
    table->schema = columns_of(context, table->owner);
}

static const Rendering *render(Reader *reader) {
    const Revisions *revisions = reader->checker->revisions;
    const Project *project = revisions->projects[reader->side];
    const Resource *resource = reader->pair->sides[reader->side];
    Worker *worker = reader->checker->worker;
    if (!resource->has_sql && resource->kind == RESOURCE_DATA_TEST && !project->is_compiled)
        return dbt_render_generic_test(project, resource, &(Warehouse){columns_of, reader}, worker);
    return graph_render(revisions->graphs[reader->side], resource, worker);
}

static const Binding *bind_side(const Checker *checker, const Pair *pair, Side side) {
    Reader reader = {checker, pair, side};
    const Rendering *rendering = pair->sides[side] ? render(&reader) : NULL;
    if (!rendering)
        return NULL;
    Arena *scratch = checker->worker->scratch;
    const Project *project = checker->revisions->projects[side];
    Binding binding =
        binding_make(scratch, plan_new(scratch, project->dialect), project, pair->sides[side],
                     rendering, &(TableSource){describe_table, &reader});
    return arena_copy(scratch, &binding, sizeof binding);
}

const Binding *checker_bind(Subject *subject, Side side) {
    if (!subject->bindings[side])
        subject->bindings[side] = bind_side(subject->checker, subject->pair, side);
    return subject->bindings[side];
}
