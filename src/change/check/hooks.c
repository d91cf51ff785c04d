/* hooks.c - SQL that is not analysed, as in hooks and scripts, is judged by the words in it. */
#include "change/check/checker.h"

static const Rule names_lost = {RULE_NAMES_LOST_COLUMN, SEVERITY_WARNING, "fails", NULL,
                                "Update that SQL in the same change."};
static const Rule writes_other = {"hook-may-write", SEVERITY_WARNING, "hook", NULL,
                                  "Check what the hook does to the rows that are there."};

static bool has_word(const Subject *subject, Str word) {
    return checker_has_word(subject->head->body, word);
}

static void check_losses(Subject *subject, const Pair *relation) {
    const Ripples *ripples = &subject->checker->ripples[relation->index];
    for (size_t i = 0; i < ripples->columns.len; i++) {
        const Ripple *lost = ripples->columns.items[i];
        if (lost->kind != RIPPLE_REMOVED || lost->key.len == 0 ||
            checker_has_said_of(subject, lost->name) || !has_word(subject, lost->name))
            continue;
        Str gist = str_format(subject->out, "%s mentions %.*s, which is gone",
                              subject->head->kind == RESOURCE_SCRIPT ? "its SQL" : "a hook",
                              STR_ARG(ripple_name(subject->out, lost)));
        checker_doubt(checker_say_reads(subject, &names_lost, lost, lost->name, gist),
                      EVIDENCE_CONSERVATIVE);
    }
}

/* An edit to an existing hook is a refusal. A new model's hook matters only to other tables. */
static void check_new_hook(Subject *subject, const Pair *relation) {
    static const char *const verbs[] = {"drop",   "truncate", "delete", "update",
                                        "insert", "merge",    "alter",  "replace"};
    bool writes = false;
    for (size_t i = 0; i < COUNTOF(verbs) && !writes; i++)
        writes = has_word(subject, str_from(verbs[i]));
    if (writes && relation->sides[SIDE_BASE])
        checker_doubt(checker_say(subject, &writes_other, NULL,
                                  "its hook may write to the existing relation of %.*s",
                                  STR_ARG(pair_resource(relation)->name)),
                      EVIDENCE_CONSERVATIVE);
}

void hooks_check(Subject *subject) {
    const Pair *pair = subject->pair;
    if (subject->head->body.len == 0)
        return;
    check_losses(subject, pair);
    bool is_new = subject->head->has_hooks && !pair->sides[SIDE_BASE];
    for (size_t i = 0; i < pair->inputs.len; i++) {
        const Pair *input = pair->inputs.items[i];
        const Resource *relation = pair_resource(input);
        bool matters =
            is_new || ripple_find(&subject->checker->ripples[input->index], RIPPLE_REMOVED);
        if (!matters || !pair_is_relation(input) ||
            !(has_word(subject, relation->identifier) || has_word(subject, relation->name)))
            continue;
        check_losses(subject, input);
        if (is_new)
            check_new_hook(subject, input);
    }
}
