/* strategy.c - the config that a new incremental model or snapshot needs only on its second run,
 * or that dbt checks only against the adapter. */
#include "base/text.h"
#include "change/check/checker.h"
#include "change/settings.h"
#include "graph/mention.h"
#include "project/dbt/dbt.h"

static const Rule keyless = {"key-missing", SEVERITY_WARNING, "key", NULL,
                             "Add the column, or correct the config."};
static const Rule unknown = {
    "unknown-strategy", SEVERITY_WARNING, "fails", NULL,
    "Use one of the adapter's strategies, or define its `get_incremental_NAME_sql` macro."};
static const Rule incomplete = {"strategy-incomplete", SEVERITY_WARNING, "fails", NULL,
                                "Add that to its config."};

/* Those of the latest adapters. Trino's row has Athena's too, and Databricks' has Spark's. */
static const struct {
    const char *name;
    unsigned dialects;
} strategies[] = {
    {"default", IN_ALL},
    {"merge", IN_ALL},
    {"microbatch", IN_ALL},
    {"append", IN_ALL & ~IN_BIGQUERY},
    {"delete+insert", IN_ALL & ~IN_BIGQUERY},
    {"delete_insert", IN_ALL & ~IN_BIGQUERY}, /* it names the same macro */
    {"insert_overwrite", IN_SNOWFLAKE | IN_BIGQUERY | IN_DATABRICKS | IN_TRINO},
    {"replace_where", IN_DATABRICKS},
};

static bool is_adapters_own(const Dialect *dialect, Str name) {
    for (size_t i = 0; i < COUNTOF(strategies); i++)
        if (str_is(name, strategies[i].name))
            return dialect_in(dialect, strategies[i].dialects);
    return false;
}

/* A manifest tells only whether the project adds anything at all. */
static bool is_projects_own(const Checker *checker, const Resource *model, Str name) {
    return checker->project->is_compiled
               ? !hash_eq(model->builder, (Hash){0})
               : dbt_defines_strategy(checker->project, model, name, checker->worker);
}

static void check_name(Subject *subject) {
    const Project *project = subject->checker->project;
    Str name = checker_setting(subject->head, "incremental_strategy");
    if (name.len == 0 || is_adapters_own(project->dialect, name) ||
        is_projects_own(subject->checker, subject->head, name))
        return;
    /* An adapter that only shares the dialect may have it. */
    checker_doubt(checker_say(subject, &unknown, NULL,
                              "the adapter has no incremental strategy '%.*s', so the second run "
                              "fails if the first does not",
                              STR_ARG(name)),
                  EVIDENCE_CONSERVATIVE);
}

static void check_microbatch(Subject *subject) {
    static const char *const needed[] = {"event_time", "begin", "batch_size"};
    for (size_t i = 0; settings_is_microbatch(subject->head) && i < COUNTOF(needed); i++)
        if (data_is_nothing(data_get(subject->head->config, needed[i])))
            checker_say(subject, &incomplete, NULL, "dbt rejects a microbatch model without `%s`",
                        needed[i]);
}

/* `strategies_without` do not read this key. A part that is an expression is passed over. */
static void check_columns_of(Subject *subject, const char *key, const char *strategies_without) {
    if (subject->head->kind == RESOURCE_MODEL &&
        text_is_listed(strategies_without,
                       settings_strategy(subject->checker->project, subject->head)))
        return;
    StrVec parts = data_texts(subject->out, data_get(subject->head->config, key));
    for (size_t i = 0; i < parts.len; i++) {
        Str part = parts.items[i], rest = part;
        if (part.len > 0 && str_eq(mention_next_word(&rest), part) &&
            !checker_may_give(checker_schema(subject, SIDE_HEAD), part))
            checker_say_at(subject, &keyless, NULL, part,
                           str_format(subject->out,
                                      "named by `%s` but not given by the SQL, so the first run "
                                      "passes and the next one fails",
                                      key));
    }
}

/* An edit to these settings in a model that the base has is a finding already. */
void strategy_check(Subject *subject) {
    const Resource *head = subject->head;
    if (subject->pair->sides[SIDE_BASE] || !checker_keeps_rows(head))
        return;
    if (head->has_sql && subject->pair->verdict.refusals.len == 0) {
        check_columns_of(subject, "unique_key", "append insert_overwrite");
        check_columns_of(subject, "merge_update_columns", "append insert_overwrite delete+insert");
    }
    if (str_is(head->materialization, "incremental")) {
        check_name(subject);
        check_microbatch(subject);
    }
}
