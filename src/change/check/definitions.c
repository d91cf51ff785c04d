/* definitions.c - what dbt itself rejects in a resource, before any SQL runs. */
#include "change/check/checker.h"

static const Rule invalid = {"definition-rejected", SEVERITY_WARNING, "fails", NULL,
                             "Correct it, as dbt may otherwise build nothing."};
static const Rule lacks_var = {"var-missing", SEVERITY_WARNING, "fails", NULL,
                               "Define it in dbt_project.yml, or give its value with --vars."};

/* A relation's problem is a refusal already. */
static void check_problem(Subject *subject) {
    const Resource *base = subject->pair->sides[SIDE_BASE];
    const Diag *problem = &subject->head->problem;
    const Verdict *verdict = &subject->pair->verdict;
    if (diag_failed(problem) && verdict->broken.len + verdict->refusals.len == 0 &&
        !(base && diag_failed(&base->problem)))
        checker_say(subject, &invalid, NULL, "%.*s", STR_ARG(problem->message));
}

static bool has_relation(const Resource *resource) {
    return resource->kind != RESOURCE_SOURCE && !resource->is_dormant && !resource->is_task_sql &&
           !str_is(resource->materialization, "ephemeral");
}

/* One that takes the name of a table of the base is told so by storage.c. */
static void check_name(Subject *subject) {
    const Resource *head = subject->head;
    if (subject->pair->sides[SIDE_BASE] || subject->takes_over || !has_relation(head))
        return;
    const Resource *other = project_find_table(subject->checker->project, head->table_key);
    if (other && other != head && has_relation(other))
        checker_say(subject, &invalid, NULL, "it has the same relation as %.*s",
                    STR_ARG(other->name));
}

/* An author who writes a var without a value may mean to pass it, so edited models are spared. */
static void check_vars(Subject *subject) {
    const Rendering *const *renderings = subject->pair->renderings;
    if (!renderings[SIDE_BASE] || !renderings[SIDE_HEAD] || subject->pair->same_text ||
        pair_is_edited(subject->pair))
        return;
    const StrVec *doubts = &renderings[SIDE_HEAD]->doubts;
    for (size_t i = 0; i < doubts->len; i++)
        if (str_starts_with(doubts->items[i], STR("var(")) &&
            !strvec_contains(&renderings[SIDE_BASE]->doubts, doubts->items[i]))
            checker_doubt(checker_say(subject, &lacks_var, NULL,
                                      "now needs %.*s, which has no value",
                                      STR_ARG(doubts->items[i])),
                          EVIDENCE_CONSERVATIVE);
}

void definitions_check(Subject *subject) {
    if (subject->checker->project->kind != PROJECT_DBT)
        return;
    if (pair_is_relation(subject->pair))
        check_name(subject);
    else
        check_problem(subject);
    check_vars(subject);
}
