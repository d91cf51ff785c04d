/* checker.h - what the rules of a check share. This header is private to change/check/. */
#pragma once

#include "base/data.h"
#include "change/check/basis.h"
#include "change/check/check.h"
#include "change/ripple.h"
#include "graph/binding.h"
#include "project/dbt/selectors.h"

typedef struct {
    Arena *out;
    Worker *worker;
    Revisions *revisions;
    const Project *project; /* the head's */
    const Ripples *ripples; /* for each pair */
    ResourceVec losers;     /* the relations of the head that lose a column */
    Bases bases;
    Selectors selectors;
    Check result;
    /* For each pair, the added columns that its table will not get, and those that its old rows
     * will have as NULL. */
    RippleVec *absent, *unfilled;
    /* For a source over a table that the project builds, and for each star that passes its unknown
     * columns on, those that the table loses. */
    RippleVec *vanished;
    /* For each pair, its columns as its table will hold them. NULL if that is the head's order. */
    const Schema **stored;
    const Ripple **failing; /* for each pair, why dbt will not get to build it; or NULL */
} Checker;

/* One resource under inspection. */
typedef struct {
    Checker *checker;
    Arena *out;
    const Pair *pair;
    const Resource *head;     /* NULL if it was removed */
    const Resource *existing; /* its earlier self, if it will find that table; else NULL */
    bool takes_over;          /* it will find another resource's table, and so has no `existing` */
    bool keeps_order;         /* see column_order_keep */
    const RelationDiff *diff; /* NULL if it is only reached */
    const Ripples *ripples;
    ModelCheck model;
    FindingVec findings;
    const Binding *bindings[SIDE_COUNT]; /* see checker_bind */
} Subject;

/* The ids that several files use. */
#define RULE_CONTRACT_VIOLATED "contract-violated"
#define RULE_NAMES_LOST_COLUMN "config-names-lost-column"
#define RULE_TEST_CANNOT_RUN "test-cannot-run"

/* One thing that can be found. Its texts name no model or column, and suit one or many. */
typedef struct {
    const char *id;
    Severity severity;
    const char *label, *gist, *fix;
    bool refreshes; /* a full refresh puts it right, which is added to the fix */
} Rule;

/* Adds a finding, about the ripple's column if `ripple` is not NULL and has one. The result is
 * valid until the next is added. */
Finding *checker_find(Subject *subject, const Rule *rule, const Ripple *ripple);
/* The same, with a gist of its own in place of the rule's. */
Finding *checker_say(Subject *subject, const Rule *rule, const Ripple *ripple, const char *format,
                     ...) PRINTF_LIKE(4, 5);
/* The same, about this column, or about none. */
Finding *checker_say_at(Subject *subject, const Rule *rule, const Ripple *ripple, Str column,
                        Str gist);
/* The same, about a column that the subject reads. Its last step is the subject itself. */
Finding *checker_say_reads(Subject *subject, const Rule *rule, const Ripple *ripple, Str column,
                           Str gist);
/* Whether it has such a finding about a column of this name. */
bool checker_has_said_of(const Subject *subject, Str column);
/* Lowers a finding's evidence to this, unless it is lower already. */
void checker_doubt(Finding *finding, Evidence evidence);
void checker_operate(Subject *subject, const char *verb, Str object);
/* For what befalls the whole model, however many findings say why. */
void checker_operate_once(Subject *subject, const char *verb);
/* The operation of a resource that keeps its rows, and has no table of its own yet. */
void checker_create(Subject *subject);

/* ---- lookups.c ---- */

const Schema *checker_schema(const Subject *subject, Side side);
/* The head's. */
const Analysis *checker_analysis(const Subject *subject);
/* Its SQL, bound anew for what an analysis does not keep, until the next subject. A generic test
 * is rendered for this. NULL if that side has no SQL. */
const Binding *checker_bind(Subject *subject, Side side);
const Ripples *checker_ripples(const Checker *checker, const Resource *relation);
/* The ripple of a column with this key in one of its parents, or NULL. */
const Ripple *checker_ripple_above(const Subject *subject, Str key);
/* Whether the diff lists it as a broken reader of a column with this key. */
bool checker_is_broken_by(const Subject *subject, Str key);
bool checker_tests_column(const Resource *test, const Resource *relation, Str key);
/* Whether its SQL, or its definition as a test, names the column. */
bool checker_names_column(const Subject *subject, const Resource *relation, Str key);
/* Whether the schema has a column of this name in any case, or may have. */
bool checker_may_give(const Schema *schema, Str name);
/* Whether a relation of the head is certain to have no such column. */
bool checker_lacks_column(const Checker *checker, const Resource *relation, Str name);
/* The macro that a generic test calls, as its YAML entry has it. */
Str checker_test_macro(const Resource *test);
/* The text of a key of its config. */
Str checker_setting(const Resource *resource, const char *key);
/* Whether the first word of `name` stands as a whole word in the text, in any case. */
bool checker_has_word(Str text, Str name);
/* The same for any text of `data`. */
bool checker_mentions(const Data *data, Str name);
/* The same for the name of a relation, in dbt or in the warehouse. */
bool checker_has_name_of(const Data *data, const Resource *relation);
bool checker_refers_to(const ColumnRefVec *references, const Resource *relation, Str key);
/* Whether it will be built anew on each run, whatever its materialization. */
bool checker_always_refreshes(const Resource *resource);
/* Whether that is new, for certain or with the variables and target that are assumed. */
bool checker_starts_refreshing(const Resource *base, const Resource *head);

static inline bool checker_keeps_rows(const Resource *resource) {
    return resource->may_be_incremental || resource->kind == RESOURCE_SNAPSHOT;
}

/* For a subject whose existing table stays, and with it the order of its columns. */
void column_order_keep(Subject *subject);
/* The name and address of an exposure's owner, as far as they are given. */
Str exposures_owner(Arena *out, const Resource *exposure);

/* ---- The rules, by what they look at. Each file has one of these. ---- */

void storage_check(Subject *subject);
void incremental_check(Subject *subject);
void snapshot_check(Subject *subject);
void seed_check(Subject *subject);
void plain_check(Subject *subject);
void contract_check(Subject *subject);
void query_check(Subject *subject);
void strategy_check(Subject *subject);
void definitions_check(Subject *subject);
void readers_check(Subject *subject);
void config_columns_check(Subject *subject);
void new_columns_check(Subject *subject);
void column_order_check(Subject *subject);
void exposures_check(Subject *subject);
void fixtures_check(Subject *subject);
void faults_check(Subject *subject);
void hooks_check(Subject *subject);
void setup_check(Checker *checker);
