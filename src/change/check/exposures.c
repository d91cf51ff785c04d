/* exposures.c - what a change does to the exposures below it. */
#include "change/check/checker.h"

static const Rule exposure_loses = {"exposure-affected", SEVERITY_WARNING, "exposure", NULL,
                                    "Ask its owner whether it uses that."};
static const Rule exposure_reached = {"exposure-affected", SEVERITY_NOTE, "exposure"};

Str exposures_owner(Arena *out, const Resource *exposure) {
    const Data *owner = data_get(exposure->properties, "owner");
    StrVec parts = data_texts(out, data_get(owner, "name"));
    StrVec addresses = data_texts(out, data_get(owner, "email"));
    for (size_t i = 0; i < addresses.len; i++)
        vec_push(out, &parts, addresses.items[i]);
    return strvec_join(out, &parts, STR(", "));
}

/* What matters most to an exposure among the differences of a relation, or NULL. */
static const Ripple *worst_for_exposure(const Ripples *ripples) {
    static const RippleKind order[] = {RIPPLE_REMOVED, RIPPLE_RETYPED, RIPPLE_VALUES};
    for (size_t i = 0; i < COUNTOF(order); i++)
        if (ripple_find(ripples, order[i]))
            return ripple_find(ripples, order[i]);
    return ripples->rows;
}

/* Which columns an exposure uses is not declared, so a loss is never more than a doubt. */
static void check_exposure(Subject *subject) {
    Arena *out = subject->out;
    const Ripple *worst = NULL;
    for (size_t i = 0; i < subject->head->parents.len; i++) {
        const Resource *parent = subject->head->parents.items[i];
        const Pair *pair = pair_of(subject->checker->revisions, parent);
        const Ripple *ripple = worst_for_exposure(checker_ripples(subject->checker, parent));
        if (!ripple)
            ripple = subject->checker->failing[pair->index];
        if (ripple && pair_has_both(pair) && (!worst || ripple->kind == RIPPLE_REMOVED))
            worst = ripple;
    }
    if (!worst)
        return;
    bool loses = worst->kind == RIPPLE_REMOVED && worst->diff && !worst->is_failure;
    Str name = loses ? ripple_name(out, worst) : pair_resource(worst->pair)->name;
    Str gist = loses ? str_format(out, "may use %.*s, which is gone", STR_ARG(name))
               : worst->is_failure
                   ? str_format(out, "reads %.*s, which will not be built", STR_ARG(name))
                   : str_format(out, "reads %.*s, whose data changes", STR_ARG(name));
    Finding *finding = checker_say_reads(subject, loses ? &exposure_loses : &exposure_reached,
                                         worst, loses ? worst->name : (Str){0}, gist);
    checker_doubt(finding, EVIDENCE_CONSERVATIVE);
    if (!loses)
        finding->gist =
            worst->is_failure ? STR("below a model that will fail") : STR("may show other data");
    finding->owner = exposures_owner(out, subject->head);
}

/* dbt skips all that lies below a model that fails. */
static void note_failure(Subject *subject) {
    const Checker *checker = subject->checker;
    const BrokenVec *broken = &subject->pair->verdict.broken;
    Ripple failure = {subject->pair, RIPPLE_ROWS, .is_failure = true};
    if (broken->len > 0 && broken->items[0].relation != subject->head)
        failure.from =
            map_get(&checker_ripples(subject->checker, broken->items[0].relation)->by_key,
                    broken->items[0].column);
    for (size_t i = 0; broken->len == 0 && !failure.from && i < subject->head->parents.len; i++)
        failure.from =
            checker->failing[pair_of(checker->revisions, subject->head->parents.items[i])->index];
    if (broken->len > 0 || failure.from)
        checker->failing[subject->pair->index] = arena_copy(subject->out, &failure, sizeof failure);
}

void exposures_check(Subject *subject) {
    if (pair_is_relation(subject->pair))
        note_failure(subject);
    else if (subject->head->kind == RESOURCE_EXPOSURE && subject->pair->verdict.broken.len == 0)
        check_exposure(subject);
}
