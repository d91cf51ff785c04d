#include "change/lock/pinning.h"

#include "change/lock/words.h"
#include "project/member.h"

enum { VERSION_DIGITS = 12 };

Pinner pinner_new(Arena *arena, Pool *pool, Graph *graph) {
    return (Pinner){arena, pool, graph, meanings_new(arena, graph, NULL)};
}

bool pinning_has_column(const Schema *schema, Str column) {
    return str_is(column, MEANING_REST) || schema_may_have(schema, column);
}

void pinning_add_pin(Arena *out, PinGroup *group, const Pin *pin) {
    vec_push(out, &group->pins, pin);
    vec_push(out, &group->columns.keys, pin->column);
    group->lists_columns |= pin_lists_columns(pin);
}

PinGroupVec pinning_group(Arena *out, const PinVec *pins) {
    PinGroupVec groups = {0};
    for (size_t i = 0; i < pins->len; i++) {
        const Pin *pin = pins->items[i];
        if (groups.len == 0 || !str_eq(vec_last(&groups).table, pin->table))
            vec_push(out, &groups, (PinGroup){pin->table});
        pinning_add_pin(out, &vec_last(&groups), pin);
    }
    return groups;
}

typedef struct {
    const Pinner *pinner;
    PinGroupVec *all;
    bool wants_fingerprints;
    const Pinner *older;
    PinGroupVec *before;
    VEC(PinGroup *) groups; /* in the order of work */
} Batch;

static int compare_groups(const void *left, const void *right) {
    const Resource *a = (*(PinGroup *const *)left)->columns.relation;
    const Resource *b = (*(PinGroup *const *)right)->columns.relation;
    size_t first = a ? a->index + 1 : 0, second = b ? b->index + 1 : 0;
    return (first > second) - (first < second);
}

/* Parents go first, so that threads seldom wait for one another. */
static void for_each_group(Batch batch, PoolTask *task) {
    for (size_t i = 0; i < batch.all->len; i++)
        vec_push(batch.pinner->arena, &batch.groups, &batch.all->items[i]);
    vec_sort(&batch.groups, compare_groups);
    pool_for(batch.pinner->pool, batch.groups.len, task, &batch);
}

static const Schema *schema_of(const Pinner *pinner, const PinGroup *group, Worker *worker) {
    const Resource *relation = group->columns.relation;
    return relation ? graph_schema(pinner->graph, relation, worker) : schema_unknown();
}

static Hash as_stored(Hash fingerprint, Proof proof, Hash composed) {
    return proof == PROOF_COMPOSED ? fingerprint : hash_mix(fingerprint, composed);
}

/* ---- Verifying ---- */

/* The older revision's columns, where two are compared. Else NULL. */
static PinGroup *counterpart(const Batch *batch, const PinGroup *group) {
    return batch->older ? &batch->before->items[group - batch->all->items] : NULL;
}

static bool *try_proof(const Batch *batch, const PinGroup *group, Proof proof, Worker *worker) {
    const PinGroup *before = counterpart(batch, group);
    const Hash *now = meaning_fingerprints(batch->pinner->meanings, &group->columns, proof, worker);
    const Hash *was =
        before ? meaning_fingerprints(batch->older->meanings, &before->columns, proof, worker)
               : NULL;
    bool *same = NEW_ARRAY(worker->scratch, bool, group->columns.keys.len);
    for (size_t i = 0; i < group->columns.keys.len; i++) {
        const Hash *locked = was ? NULL : group->pins.items[i]->fingerprints;
        same[i] = was ? hash_eq(was[i], now[i])
                      : hash_eq(as_stored(now[i], proof, locked[PROOF_COMPOSED]), locked[proof]);
    }
    return same;
}

static void verify_group(void *context, size_t index, Worker *worker) {
    const Batch *batch = context;
    PinGroup *group = batch->groups.items[index], *before = counterpart(batch, group);
    size_t count = group->columns.keys.len, most = 0, possible = 0;
    group->schema = schema_of(batch->pinner, group, worker);
    if (before)
        before->schema = schema_of(batch->older, before, worker);
    group->holds = NEW_ARRAY(worker->keep, bool, count);
    bool *exists = NEW_ARRAY(worker->scratch, bool, count);
    for (size_t i = 0; i < count; i++) {
        exists[i] = pinning_has_column(group->schema, group->columns.keys.items[i]) &&
                    (!before || pinning_has_column(before->schema, before->columns.keys.items[i]));
        possible += exists[i];
    }

    for (Proof proof = 0; proof < PROOF_COUNT && most < possible; proof++) {
        bool *holds = try_proof(batch, group, proof, worker);
        size_t held = 0;
        for (size_t i = 0; i < count; i++) {
            holds[i] &= exists[i];
            held += holds[i];
        }
        if (held > most) {
            most = held;
            memcpy(group->holds, holds, count * sizeof *holds);
        }
    }
}

void pinning_verify(const Pinner *pinner, PinGroupVec *groups) {
    for_each_group((Batch){pinner, groups}, verify_group);
}

void pinning_compare(const Pinner *older, PinGroupVec *before, const Pinner *newer,
                     PinGroupVec *after) {
    for_each_group((Batch){newer, after, .older = older, .before = before}, verify_group);
}

/* ---- Making ---- */

static void make_group(void *context, size_t index, Worker *worker) {
    const Batch *batch = context;
    PinGroup *group = batch->groups.items[index];
    Meanings *meanings = batch->pinner->meanings;
    const Resource *relation = group->columns.relation;
    const Hash *prints[PROOF_COUNT] = {0};
    for (Proof proof = 0; batch->wants_fingerprints && proof < PROOF_COUNT; proof++)
        prints[proof] = meaning_fingerprints(meanings, &group->columns, proof, worker);
    MeaningGaps gaps = meaning_gaps(meanings, relation, worker);

    group->schema = schema_of(batch->pinner, group, worker);
    group->pins = (PinVec){0};
    for (size_t i = 0; i < group->columns.keys.len; i++) {
        Pin *pin = NEW(worker->keep, Pin);
        *pin = (Pin){group->table, group->columns.keys.items[i]};
        if (resource_is_built(relation)) {
            pin->id = (relation->original ? relation->original : relation)->id;
            pin->repository = relation->member ? relation->member->name : (Str){0};
        }
        pin->cut = gaps.cut ? gaps.cut->name : (Str){0};
        pin->unknown = gaps.unknown ? gaps.unknown->name : (Str){0};
        for (Proof proof = 0; prints[0] && proof < PROOF_COUNT; proof++)
            pin->fingerprints[proof] =
                as_stored(prints[proof][i], proof, prints[PROOF_COMPOSED][i]);
        vec_push(worker->keep, &group->pins, pin);
    }
}

/* Which other columns a term is bound to is no part of what it says of this one. */
static PinnedTerm pin_term(Arena *out, const Term *term) {
    static const char *const shown[] = {"owner", "status", "approved"};
    PinnedTerm pinned = {term->name};
    TermField fields[TERM_FIELD_COUNT];
    term_fields(out, term, fields);
    Hash meaning = {0};
    for (size_t i = 0; i < TERM_FIELD_COUNT; i++) {
        TermText text = {str_from(fields[i].name), fields[i].text};
        bool is_meaning = fields[i].is_meaning && !str_is(text.field, "columns");
        if (text.text.len == 0 || !(is_meaning || str_is_among(text.field, shown, COUNTOF(shown))))
            continue;
        vec_push(out, &pinned.fields, text);
        if (is_meaning)
            meaning = hash_add(meaning, hash_mix_str(hash_str(text.field), text.text));
    }
    pinned.version = str_slice(lock_hex(out, meaning), 0, VERSION_DIGITS);
    return pinned;
}

static int compare_terms(const void *left, const void *right) {
    return str_compare(((const PinnedTerm *)left)->name, ((const PinnedTerm *)right)->name);
}

/* Empty if none is known. */
static Str list_columns(Arena *out, const Schema *schema) {
    StrVec keys = {0};
    bool any_known = false;
    for (size_t i = 0; i < schema->len; i++) {
        vec_push(out, &keys, schema->items[i].is_rest ? STR(MEANING_REST) : schema->items[i].key);
        any_known |= !schema->items[i].is_rest;
    }
    Str list = strvec_join(out, &keys, STR(", "));
    return any_known ? str_format(out, "(%.*s)", STR_ARG(list)) : (Str){0};
}

void pinning_add_labels(const Pinner *pinner, const PinGroup *group, Pin *pin) {
    const SchemaColumn *column = schema_find(group->schema, pin->column);
    pin->type = column && column->type ? column->type->name : (Str){0};
    if (group->lists_columns && str_is(pin->column, MEANING_REST))
        pin->type = list_columns(pinner->arena, group->schema);
    memset(&pin->terms, 0, sizeof pin->terms);
    for (size_t i = 0; pinner->glossary && i < pinner->glossary->terms.len; i++) {
        const GlossaryTerm *term = &pinner->glossary->terms.items[i];
        if (glossary_term_covers(term, group->columns.table_key, pin->column))
            vec_push(pinner->arena, &pin->terms, pin_term(pinner->arena, term->written));
    }
    vec_sort(&pin->terms, compare_terms);
}

static void make_all(const Pinner *pinner, PinGroupVec *groups, bool wants_fingerprints) {
    for_each_group((Batch){pinner, groups, wants_fingerprints}, make_group);
    words_add(pinner, groups);
    for (size_t g = 0; g < groups->len; g++)
        for (size_t i = 0; i < groups->items[g].pins.len; i++)
            pinning_add_labels(pinner, &groups->items[g], (Pin *)groups->items[g].pins.items[i]);
}

void pinning_make(const Pinner *pinner, PinGroupVec *groups) {
    make_all(pinner, groups, true);
}

void pinning_make_words(const Pinner *pinner, PinGroupVec *groups) {
    make_all(pinner, groups, false);
}

typedef struct {
    Meanings *meanings;
    const PinGroupVec *groups;
    MeaningGaps *gaps;
} GapSearch;

static void find_gaps(void *context, size_t index, Worker *worker) {
    const GapSearch *search = context;
    search->gaps[index] =
        meaning_gaps(search->meanings, search->groups->items[index].columns.relation, worker);
}

RefusalVec pinning_refusals(const Pinner *pinner, const PinGroupVec *groups) {
    Arena *arena = pinner->arena;
    GapSearch search = {pinner->meanings, groups, NEW_ARRAY(arena, MeaningGaps, groups->len)};
    pool_for(pinner->pool, groups->len, find_gaps, &search);
    Map named = {0};
    RefusalVec refusals = {0};
    for (size_t i = 0; i < groups->len; i++) {
        const MeaningGaps *gaps = &search.gaps[i];
        if (gaps->unknown && map_add(arena, &named, gaps->unknown->id))
            vec_push(arena, &refusals, (Refusal){gaps->unknown->name, gaps->why});
    }
    return refusals;
}
