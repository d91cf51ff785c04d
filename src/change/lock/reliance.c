/* reliance.c - what the two rules of rules.h share. */
#include <assert.h>

#include "base/text.h"
#include "change/check/basis.h"
#include "change/lock/rules.h"

enum { LONGEST_QUOTED = 120 };

static Pinner pinner_with_terms(Arena *arena, Pool *pool, Graph *graph) {
    return (Pinner){arena, pool, graph, NULL, glossary_make(arena, pool, graph)};
}

Reliance reliance_begin(Arena *arena, Pool *pool, const Diff *diff, FindingVec *findings) {
    return (Reliance){diff, pinner_with_terms(arena, pool, diff->base_graph),
                      pinner_with_terms(arena, pool, diff->head_graph), findings};
}

static bool is_altered(const Reliance *reliance, const PinGroup *before, const PinGroup *after) {
    for (size_t i = 0; i < after->columns.keys.len; i++) {
        Pin was = {before->table, before->columns.keys.items[i]},
            now = {after->table, after->columns.keys.items[i]};
        if (!pinning_has_column(before->schema, was.column))
            continue;
        pinning_add_labels(&reliance->base, before, &was);
        pinning_add_labels(&reliance->head, after, &now);
        if (!after->holds[i] || check_labels(reliance->base.arena, &was, &now, NULL, NULL))
            return true;
    }
    return false;
}

/* A column that the base did not have either is not this change's doing. */
static PinGroup as_locked(Arena *arena, const PinGroup *before, const PinGroup *after) {
    PinGroup locked = {after->table, {after->columns.relation, after->columns.table_key}};
    for (size_t i = 0; i < before->pins.len; i++) {
        if (!pinning_has_column(before->schema, before->columns.keys.items[i]))
            continue;
        Pin *pin = arena_copy(arena, before->pins.items[i], sizeof *pin);
        pin->column = after->columns.keys.items[i];
        pinning_add_pin(arena, &locked, pin);
    }
    return locked;
}

PinFailureVec reliance_contrast(Reliance *reliance, PinGroupVec *before, PinGroupVec *after) {
    Arena *arena = reliance->base.arena;
    if (before->len == 0)
        return (PinFailureVec){0};
    if (!reliance->base.meanings) {
        reliance->base.meanings = meanings_new(arena, reliance->base.graph, NULL);
        reliance->head.meanings =
            meanings_new(arena, reliance->head.graph, reliance->base.meanings);
    }
    pinning_compare(&reliance->base, before, &reliance->head, after);
    PinGroupVec was = {0}, now = {0};
    assert(after->len == before->len);
    for (size_t i = 0; i < before->len; i++) {
        if (is_altered(reliance, &before->items[i], &after->items[i])) {
            vec_push(arena, &was, before->items[i]);
            vec_push(arena, &now, after->items[i]);
        }
    }
    pinning_make(&reliance->base, &was);
    for (size_t i = 0; i < now.len; i++)
        now.items[i] = as_locked(arena, &was.items[i], &now.items[i]);
    return check_groups(&reliance->head, &now, NULL);
}

static Str quote(Arena *out, Str sql) {
    return str_format(out, "`%.*s%s`", STR_ARG(text_prefix(sql, LONGEST_QUOTED)),
                      sql.len > LONGEST_QUOTED ? " …" : "");
}

static Str say_conditions(Arena *out, const WordsChange *change) {
    size_t others = change->added.len + change->removed.len - 1;
    bool gains = change->added.len > 0;
    Str first = quote(out, gains ? change->added.items[0] : change->removed.items[0]);
    if (gains && others == 1 && change->removed.len == 1)
        return str_format(out, "a condition on its rows changed from %.*s to %.*s",
                          STR_ARG(quote(out, change->removed.items[0])), STR_ARG(first));
    return str_format(out, "its rows %s the condition %.*s%s", gains ? "gain" : "lose",
                      STR_ARG(first), others > 0 ? ", among other changes" : "");
}

Str reliance_say(Arena *out, const PinFailure *failure) {
    const Pin *was = failure->locked, *now = failure->now;
    unsigned reasons = failure->reasons;
    if (reasons & PIN_REMOVED)
        return STR("it is no longer built");
    if (reasons & PIN_UNKNOWN)
        return str_format(out, "it cannot be recomputed (%.*s)", STR_ARG(failure->why.message));
    if (reasons & PIN_FORMULA)
        return str_format(out, "its formula changed from %.*s to %.*s",
                          STR_ARG(quote(out, was->formula)), STR_ARG(quote(out, now->formula)));
    if (reasons & PIN_CONDITIONS)
        return say_conditions(out, &failure->rows.conditions);
    if (reasons & PIN_CHECKSUM)
        return str_format(out, "the file or the settings of %.*s changed",
                          STR_ARG(failure->rows.checksums.items[0]));
    if (reasons & PIN_DATA)
        return STR("its data is no longer proved to be the same");
    if (reasons & PIN_TYPE && pin_lists_columns(was))
        return STR("its list of columns changed, which decides more than what is passed on");
    if (reasons & PIN_TYPE)
        return str_format(out, "its type changed from %.*s to %.*s", STR_ARG(was->type),
                          STR_ARG(now->type));
    const TermEdit *edit = &failure->terms.items[0];
    return str_format(out, "the %.*s of its term '%.*s' changed", STR_ARG(edit->field),
                      STR_ARG(edit->term));
}

typedef struct {
    Revisions *revisions;
    const Resource *relation;
    Str basis;
} BasisRequest;

static void find_basis(void *context, size_t index, Worker *worker) {
    (void)index;
    BasisRequest *request = context;
    Bases bases = basis_begin(request->revisions, worker);
    request->basis = basis_of(&bases, pair_of(request->revisions, request->relation));
}

Finding reliance_finding(Reliance *reliance, const char *rule, const PinFailure *failure) {
    Str column = failure->locked->column;
    const Resource *relation = failure->relation
                                   ? failure->relation
                                   : project_find(reliance->diff->base, failure->locked->id);
    Finding finding = {rule, SEVERITY_WARNING, EVIDENCE_EXACT, failure->locked->table,
                       .blocks = true};
    if (failure->reasons & (PIN_MEANING | PIN_UNKNOWN))
        finding.evidence =
            failure->reasons & PIN_UNKNOWN ? EVIDENCE_UNKNOWN : EVIDENCE_CONSERVATIVE;
    if (!relation)
        return finding;
    if (relation != reliance->latest) {
        BasisRequest request = {reliance->diff->revisions, relation};
        pool_for(reliance->base.pool, 1, find_basis, &request);
        reliance->latest = relation;
        reliance->latest_basis = request.basis;
    }
    finding.node = relation->name;
    finding.id = relation->id;
    finding.column = str_is(column, MEANING_REST) ? (Str){0} : column;
    finding.place = relation->place;
    finding.basis = reliance->latest_basis;
    return finding;
}
