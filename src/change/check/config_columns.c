/* config_columns.c - config and constraints that name a column that is lost. The keys that an
 * incremental run needs are among the diff's broken readers instead. */
#include "change/check/checker.h"
#include "change/settings.h"

static const Rule names_lost = {RULE_NAMES_LOST_COLUMN, SEVERITY_WARNING, "fails", NULL,
                                "Update the config in the same change."};

/* `ripples` are those of the relation whose columns `value` may name. */
static void check_value(Subject *subject, const Ripples *ripples, const Data *value,
                        const char *what) {
    for (size_t i = 0; value && i < ripples->columns.len; i++) {
        const Ripple *lost = ripples->columns.items[i];
        if (lost->kind != RIPPLE_REMOVED || lost->key.len == 0 ||
            checker_is_broken_by(subject, lost->key) || checker_has_said_of(subject, lost->name) ||
            !checker_mentions(value, lost->name))
            continue;
        Str gist = str_format(subject->out, "%s mentions %.*s, which is gone", what,
                              STR_ARG(ripple_name(subject->out, lost)));
        checker_doubt(checker_say_reads(subject, &names_lost, lost, lost->name, gist),
                      EVIDENCE_CONSERVATIVE);
    }
}

/* Its target is a ref, a compiled name or part of an expression, and so is found by its words. */
static void check_foreign_key(Subject *subject, const Data *constraint) {
    const Checker *checker = subject->checker;
    const Data *expression = data_get(constraint, "expression");
    const Data *target = data_get(constraint, "to"), *columns = data_get(constraint, "to_columns");
    if (data_is_nothing(target))
        target = columns = expression;
    for (size_t i = 0; i < checker->losers.len; i++) {
        const Resource *relation = checker->losers.items[i];
        if (checker_has_name_of(target, relation))
            check_value(subject, checker_ripples(checker, relation), columns, "a foreign key");
    }
}

static void check_constraint(Subject *subject, const Data *constraint) {
    check_value(subject, subject->ripples, data_get(constraint, "columns"), "a constraint");
    if (str_is(data_text(data_get(constraint, "type")), "foreign_key"))
        check_foreign_key(subject, constraint);
    else
        check_value(subject, subject->ripples, data_get(constraint, "expression"), "a constraint");
}

/* They are listed by column. dbt puts none on a view. */
static void check_constraints(Subject *subject) {
    const Data *lists = data_get(subject->head->config, "constraints");
    if (str_is(subject->head->materialization, "view"))
        return;
    for (size_t i = 0; i < data_len(lists); i++)
        for (size_t j = 0; j < data_len(lists->items[i]); j++)
            check_constraint(subject, lists->items[i]->items[j]);
}

/* dbt filters each parent of a microbatch model by that parent's own column. */
static void check_event_times(Subject *subject) {
    const ResourceVec *parents = &subject->head->parents;
    for (size_t i = 0; i < parents->len; i++)
        check_value(subject, checker_ripples(subject->checker, parents->items[i]),
                    data_get(parents->items[i]->config, "event_time"),
                    "the event_time of its parent");
}

void config_columns_check(Subject *subject) {
    static const char *const keys[] = {"cluster_by", "clustered_by",   "liquid_clustered_by",
                                       "zorder",     "partitioned_by", "sort",
                                       "dist",       "indexes",        "pre-hook",
                                       "post-hook"};
    const Resource *head = subject->head;
    if (subject->checker->losers.len == 0)
        return;
    for (size_t i = 0; subject->ripples->columns.len > 0 && i < COUNTOF(keys); i++)
        check_value(subject, subject->ripples, data_get(head->config, keys[i]), keys[i]);
    check_constraints(subject);
    if (head->may_be_incremental && settings_is_microbatch(head))
        check_event_times(subject);
}
