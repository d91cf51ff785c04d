#include "change/decide.h"

#include "change/delta.h"
#include "change/relation.h"
#include "graph/batch.h"
#include "graph/shape.h"

static bool names_relation(const MissingParent *missing, const Resource *relation) {
    if (missing->is_source != (relation->kind == RESOURCE_SOURCE))
        return false;
    Str id = relation->id;
    return str_eq(missing->name, relation->name) ||
           (id.len > missing->name.len && str_ends_with(id, missing->name) &&
            id.ptr[id.len - missing->name.len - 1] == '.');
}

static void find_missing_parents(const Revisions *revisions, Pair *pair, Arena *out) {
    const Resource *reader = pair->sides[SIDE_HEAD];
    for (size_t i = 0; i < reader->missing.len; i++) {
        const MissingParent *missing = &reader->missing.items[i];
        for (size_t j = 0; j < revisions->gone.len; j++) {
            const Pair *gone = revisions->gone.items[j];
            const Resource *relation = gone->sides[SIDE_BASE];
            bool is_unread =
                relation->kind == RESOURCE_SOURCE && pair_unreadable_file(revisions, gone);
            if (is_unread || !names_relation(missing, relation))
                continue;
            Place place = missing->place.path.len > 0 ? missing->place : reader->place;
            vec_push(out, &pair->verdict.broken, (Broken){reader, relation, .place = place});
            break;
        }
    }
}

static void find_lost_tested_columns(Revisions *revisions, Pair *pair, Worker *worker) {
    const Resource *test = pair->sides[SIDE_HEAD];
    for (size_t i = 0; i < test->tested.len; i++) {
        const TestedColumn *column = &test->tested.items[i];
        Pair *relation = pair_of(revisions, column->relation);
        if (!relation || relation->index >= pair->index)
            continue;
        decide_pair(revisions, relation, worker);
        if (relation->verdict.shape & SHAPE_COLUMNS &&
            schema_may_have(pair_schema(revisions, relation, SIDE_BASE, worker), column->key) &&
            !schema_may_have(pair_schema(revisions, relation, SIDE_HEAD, worker), column->key))
            vec_push(worker->keep, &pair->verdict.broken,
                     (Broken){test, column->relation, column->key, test->place});
    }
}

static bool script_differs(const Pair *pair) {
    const Resource *base = pair->sides[SIDE_BASE], *head = pair->sides[SIDE_HEAD];
    return !base || !head || !hash_eq(base->content, head->content) ||
           !hash_eq(base->hooks, head->hooks);
}

static void decide_script(Pair *pair, Arena *out) {
    /* Its callers are reached by whatever reaches it. */
    bool is_reached = pair->stale_input != NULL;
    for (size_t i = 0; i < pair->inputs.len; i++)
        is_reached |=
            pair->inputs.items[i]->index < pair->index && pair_differs(pair->inputs.items[i]);
    if (is_reached || script_differs(pair))
        pair->verdict.delta = (Delta){.rows = true, .unknown = true};
    if (!script_differs(pair))
        return;
    const Resource *script = pair_resource(pair);
    const char *how = pair_has_both(pair)      ? "changed"
                      : pair->sides[SIDE_HEAD] ? "is new"
                                               : "is gone";
    Refusal refusal = {script->name};
    diag_set(out, &refusal.why, script->place, "it %s, and what it does is not analysed", how);
    vec_push(out, &pair->verdict.refusals, refusal);
}

void decide_pair(Revisions *revisions, Pair *pair, Worker *worker) {
    if (!once_begin(&pair->decided))
        return;
    for (size_t i = 0; i < pair->inputs.len; i++)
        if (pair->inputs.items[i]->index < pair->index)
            decide_pair(revisions, pair->inputs.items[i], worker);

    const Resource *head = pair->sides[SIDE_HEAD];
    if (head)
        find_missing_parents(revisions, pair, worker->keep);
    if (pair_is_relation(pair)) {
        relation_decide(revisions, pair, worker);
    } else if (pair_resource(pair)->kind == RESOURCE_SCRIPT) {
        decide_script(pair, worker->keep);
    } else if (head && pair_is_test(pair)) {
        find_lost_tested_columns(revisions, pair, worker);
        if (head->has_sql)
            relation_check_test(revisions, pair, worker);
    }
    once_end(&pair->decided);
}

static void decide_task(void *context, size_t index, Worker *worker) {
    Revisions *revisions = context;
    decide_pair(revisions, revisions->pairs.items[index], worker);
}

/* Finds out whether a pair read a later one that has turned out to differ. */
static void find_stale_task(void *context, size_t index, Worker *worker) {
    Revisions *revisions = context;
    Pair *pair = revisions->pairs.items[index];
    for (size_t i = 0; i < pair->inputs.len && !pair->stale_input; i++) {
        const Pair *input = pair->inputs.items[i];
        if (input->index > index && (pair_differs(input) || pair_is_relocated(input)) &&
            pair_reads(revisions, pair, input, worker))
            pair->stale_input = input;
    }
}

/* Takes back the verdicts that a newly found stale input bears on. False if there are none. */
static bool reopen(Revisions *revisions, bool *was_stale) {
    bool *reopened = NEW_ARRAY(revisions->arena, bool, revisions->pairs.len);
    bool any = false;
    for (size_t i = 0; i < revisions->pairs.len; i++) {
        Pair *pair = revisions->pairs.items[i];
        reopened[i] = pair->stale_input && !was_stale[i];
        was_stale[i] = pair->stale_input != NULL;
        for (size_t j = 0; any && j < pair->inputs.len; j++)
            reopened[i] |= reopened[pair->inputs.items[j]->index];
        if (reopened[i]) {
            pair->decided = (Once){0};
            pair->verdict = (Verdict){0};
            any = true;
        }
    }
    return any;
}

static const Pair *find_changed_setup(const Revisions *revisions) {
    for (size_t i = 0; i < revisions->pairs.len; i++) {
        const Pair *pair = revisions->pairs.items[i];
        const Resource *script = pair_resource(pair);
        if (script->kind == RESOURCE_SCRIPT &&
            str_find(script->id, STR("on-run-start")) != STR_NOT_FOUND && script_differs(pair))
            return pair;
    }
    return NULL;
}

/* An edited model is bound against the columns of its parents. Left to the thread that decides it,
 * their whole ancestry would be analysed while the other threads wait. */
static void analyse_above_edits(Revisions *revisions) {
    ResourceVec parents = {0};
    for (size_t i = 0; i < revisions->pairs.len; i++) {
        const Pair *pair = revisions->pairs.items[i];
        const Resource *head = pair->sides[SIDE_HEAD];
        if (pair->same_text || !head || !head->has_sql || !pair_is_relation(pair))
            continue;
        for (size_t j = 0; j < head->parents.len; j++)
            if (pair_of(revisions, head->parents.items[j])->same_text)
                vec_push(revisions->arena, &parents, head->parents.items[j]);
    }
    batch_analyse(revisions->pool, revisions->graphs[SIDE_HEAD], &parents);
}

void decide_all(Revisions *revisions) {
    analyse_above_edits(revisions);
    revisions->setup = find_changed_setup(revisions);
    bool *was_stale = NEW_ARRAY(revisions->arena, bool, revisions->pairs.len);
    do {
        pool_for(revisions->pool, revisions->pairs.len, decide_task, revisions);
        pool_for(revisions->pool, revisions->pairs.len, find_stale_task, revisions);
    } while (reopen(revisions, was_stale));
}
