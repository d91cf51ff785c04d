#include "change/lock/check.h"

#include "change/lock/capture.h"
#include "change/lock/readers.h"
#include "project/member.h"

const char *check_reason_id(unsigned reason) {
    static const char *const ids[PIN_REASON_COUNT] = {
        "removed",  "unknown", "formula", "conditions", "sources",
        "checksum", "meaning", "type",    "definition",
    };
    size_t bit = 0;
    while (bit + 1 < PIN_REASON_COUNT && !(reason & 1U << bit))
        bit++;
    return ids[bit];
}

/* ---- Types and terms ---- */

static const PinnedTerm *find_term(const Pin *pin, Str name) {
    for (size_t i = 0; i < pin->terms.len; i++)
        if (str_eq_nocase(pin->terms.items[i].name, name))
            return &pin->terms.items[i];
    return NULL;
}

static bool is_approved(const PinnedTerm *term) {
    return term && str_is(pinned_term_field(term, "status"), "approved");
}

static TermEditVec compare_term(Arena *out, const PinnedTerm *was, const PinnedTerm *now) {
    TermEditVec edits = {0};
    if (!was || !now) {
        TermEdit edit = {(was ? was : now)->name, STR("binding")};
        *(was ? &edit.was : &edit.now) = STR("bound");
        vec_push(out, &edits, edit);
        return edits;
    }
    TermField fields[TERM_FIELD_COUNT];
    term_fields(out, NULL, fields);
    for (size_t i = 0; i < TERM_FIELD_COUNT; i++) {
        TermEdit edit = {now->name, str_from(fields[i].name),
                         pinned_term_field(was, fields[i].name),
                         pinned_term_field(now, fields[i].name)};
        if (!str_eq(edit.was, edit.now))
            vec_push(out, &edits, edit);
    }
    return edits;
}

typedef struct {
    Arena *out;
    const Pin *pin;
    TermEditVec *edits;
    PinNoteVec *notes;
    unsigned reasons;
} Labels;

static void add_note(Labels *labels, Str text) {
    if (labels->notes)
        vec_push(labels->out, labels->notes, (PinNote){pin_name(labels->out, labels->pin), text});
}

/* Approving a meaning that was already pinned changes nothing that was relied on. */
static void check_term(Labels *labels, const PinnedTerm *was, const PinnedTerm *now) {
    bool same_meaning = was && now && str_eq(was->version, now->version);
    bool fails =
        same_meaning ? is_approved(was) && !is_approved(now) : is_approved(was) || is_approved(now);
    TermEditVec edits = compare_term(labels->out, was, now);
    if (fails)
        labels->reasons |= PIN_DEFINITION;
    for (size_t i = 0; i < edits.len; i++) {
        const TermEdit *edit = &edits.items[i];
        if (!fails)
            add_note(labels, str_format(labels->out, "the %.*s of the term '%.*s' changed",
                                        STR_ARG(edit->field), STR_ARG(edit->term)));
        else if (labels->edits)
            vec_push(labels->out, labels->edits, *edit);
    }
}

unsigned check_labels(Arena *out, const Pin *locked, const Pin *now, TermEditVec *edits,
                      PinNoteVec *notes) {
    Labels labels = {out, locked, edits, notes};
    if (locked->type.len > 0 && now->type.len > 0 && !str_eq(locked->type, now->type))
        labels.reasons |= PIN_TYPE;
    else if (!str_eq(locked->type, now->type))
        add_note(&labels, now->type.len > 0 ? STR("its type is now known")
                                            : STR("its type is no longer known"));
    for (size_t i = 0; i < locked->terms.len; i++)
        check_term(&labels, &locked->terms.items[i], find_term(now, locked->terms.items[i].name));
    for (size_t i = 0; i < now->terms.len; i++)
        if (!find_term(locked, now->terms.items[i].name))
            check_term(&labels, NULL, &now->terms.items[i]);
    return labels.reasons;
}

/* ---- Fingerprints ---- */

typedef struct {
    const Pinner *pinner;
    PinFailureVec failures;
    PinGroupVec changed; /* the columns that are still there, of the pins whose data differs */
    VEC(size_t) firsts;  /* for each of those groups, where its table's failures start */
} Checker;

static void check_pin(Checker *checker, const PinGroup *group, size_t index, PinNoteVec *notes) {
    Arena *arena = checker->pinner->arena;
    const Pin *locked = group->pins.items[index];
    const Resource *relation = group->columns.relation;
    PinFailure failure = {locked, .relation = relation, .table_key = group->columns.table_key};
    if (!pinning_has_column(group->schema, locked->column) ||
        (locked->id.len > 0 && !resource_is_built(relation))) {
        failure.reasons = PIN_REMOVED;
        vec_push(arena, &checker->failures, failure);
        return;
    }
    Pin now = *locked;
    pinning_add_labels(checker->pinner, group, &now);
    if (!checker->pinner->glossary)
        now.terms = locked->terms;
    failure.reasons = check_labels(arena, locked, &now, &failure.terms, notes);
    if (!group->holds[index])
        failure.reasons |= PIN_MEANING;
    if (!failure.reasons)
        return;
    failure.now = arena_copy(arena, &now, sizeof now);
    vec_push(arena, &checker->failures, failure);
}

static void check_group(Checker *checker, const PinGroup *group, PinNoteVec *notes) {
    Arena *arena = checker->pinner->arena;
    size_t first = checker->failures.len;
    for (size_t i = 0; i < group->pins.len; i++)
        check_pin(checker, group, i, notes);
    PinGroup changed = {group->table,
                        {group->columns.relation, group->columns.table_key},
                        .lists_columns = group->lists_columns};
    for (size_t i = first; i < checker->failures.len; i++)
        if (checker->failures.items[i].reasons & PIN_MEANING)
            vec_push(arena, &changed.columns.keys, checker->failures.items[i].locked->column);
    if (changed.columns.keys.len > 0) {
        vec_push(arena, &checker->changed, changed);
        vec_push(arena, &checker->firsts, first);
    }
}

static void explain(Arena *out, PinFailure *failure, const MeaningGaps *gaps) {
    const Pin *locked = failure->locked, *now = failure->now;
    unsigned reasons = 0;
    if (gaps->unknown && !str_eq(locked->unknown, now->unknown)) {
        failure->why = gaps->why;
        failure->rows = (RowsChange){0};
        reasons = PIN_UNKNOWN;
    } else {
        failure->sources = words_compare_sources(out, locked, now);
        reasons |= str_eq(locked->formula, now->formula) ? 0 : PIN_FORMULA;
        reasons |= words_differ(&failure->rows.conditions) ? PIN_CONDITIONS : 0;
        reasons |= words_differ(&failure->sources) ? PIN_SOURCES : 0;
        reasons |= failure->rows.checksums.len > 0 ? PIN_CHECKSUM : 0;
    }
    if (reasons || failure->reasons & PIN_TYPE)
        failure->reasons = (failure->reasons & ~(unsigned)PIN_MEANING) | reasons;
}

static void explain_group(void *context, size_t index, Worker *worker) {
    const Checker *checker = context;
    const PinGroup *group = &checker->changed.items[index];
    MeaningGaps gaps = meaning_gaps(checker->pinner->meanings, group->columns.relation, worker);
    PinFailure *failure = &checker->failures.items[checker->firsts.items[index]];
    const Stage *compared = NULL;
    RowsChange rows = {0};
    for (size_t i = 0; i < group->pins.len; i++, failure++) {
        while (!(failure->reasons & PIN_MEANING))
            failure++;
        failure->now = group->pins.items[i];
        if (i == 0 || failure->locked->rows != compared)
            rows = words_compare_rows(worker->keep, failure->locked->rows, failure->now->rows);
        compared = failure->locked->rows;
        failure->rows = rows;
        explain(worker->keep, failure, &gaps);
    }
}

PinFailureVec check_groups(const Pinner *pinner, PinGroupVec *groups, PinNoteVec *notes) {
    Checker checker = {pinner};
    pinning_verify(pinner, groups);
    for (size_t i = 0; i < groups->len; i++)
        check_group(&checker, &groups->items[i], notes);
    pinning_make_words(pinner, &checker.changed);
    pool_for(pinner->pool, checker.changed.len, explain_group, &checker);
    return checker.failures;
}

/* ---- The whole file ---- */

static const Pin *find_pin(const PinVec *pins, Str table, Str column) {
    const Pin *wanted = &(Pin){table, column};
    const Pin *const *found =
        pins->len > 0 ? bsearch(&wanted, pins->items, pins->len, sizeof wanted, pin_compare) : NULL;
    return found ? *found : NULL;
}

static bool has_pins(const PinVec *pins, Str table) {
    for (size_t i = 0; i < pins->len; i++)
        if (str_eq(pins->items[i]->table, table))
            return true;
    return false;
}

/* Where the file does not list a table's columns, nothing shows that one was there before. */
static void check_read(Arena *out, LockCheck *check, const PinVec *pins, const PinGroup *read,
                       const Map *swept, const Map *captured) {
    const Pin *rest = find_pin(pins, read->table, STR(MEANING_REST));
    bool may_have_gained =
        (swept || captured) && !(rest && pin_lists_columns(rest)) && has_pins(pins, read->table);
    for (size_t i = 0; i < read->columns.keys.len; i++) {
        Str key = read->columns.keys.items[i];
        /* A file may lack the list and still pin every column. */
        bool is_only_list = swept && str_is(key, MEANING_REST) && !map_find(swept, key);
        if (is_only_list || find_pin(pins, read->table, key))
            continue;
        Str name = pin_name(out, &(Pin){read->table, key});
        vec_push(out, &check->unpinned, name);
        bool counts = (swept && map_find(swept, key)) || (captured && map_find(captured, key));
        if (may_have_gained && counts)
            vec_push(out, &check->gained, name);
    }
}

static void find_unpinned(const Pinner *pinner, LockCheck *check, const PinVec *pins,
                          const Reads *reads) {
    Map keys = {0};
    for (size_t g = 0; g < reads->groups.len; g++) {
        const PinGroup *read = &reads->groups.items[g];
        for (size_t i = 0; i < read->columns.keys.len; i++)
            if (!find_pin(pins, read->table, read->columns.keys.items[i]))
                map_add(pinner->arena, &keys, read->columns.keys.items[i]);
    }
    Map captured = capture_find(pinner, &keys);
    for (size_t g = 0; g < reads->groups.len; g++) {
        const PinGroup *read = &reads->groups.items[g];
        check_read(pinner->arena, check, pins, read, map_get(&reads->swept, read->table),
                   map_get(&captured, read->columns.table_key));
    }
}

LockCheck lock_check(const Pinner *pinner, const Lockfile *lockfile) {
    Arena *arena = pinner->arena;
    LockCheck check = {lockfile->pins.len, lockfile->form};
    if (lockfile->form != MEANING_FORM_VERSION)
        return check;
    Reads reads;
    Refusal lost = {0};
    if (reads_find(pinner, &lockfile->scope, &reads, &lost.why)) {
        find_unpinned(pinner, &check, &lockfile->pins, &reads);
        check.refusals = reads.refusals;
    } else {
        diag_hint(arena, &lost.why,
                  "The lockfile is limited to that name. Run `downwind lock` with other names, or "
                  "with --all.");
        vec_push(arena, &check.refusals, lost);
    }

    PinGroupVec groups = pinning_group(arena, &lockfile->pins);
    for (size_t i = 0; i < groups.len; i++)
        reads_resolve(arena, graph_project(pinner->graph), &groups.items[i]);
    pool_announce(pinner->pool, "Checking pins");
    check.failures = check_groups(pinner, &groups, &check.notes);
    const Readers *readers = check.failures.len > 0 ? readers_index(arena, pinner->graph) : NULL;
    for (size_t i = 0; i < check.failures.len; i++) {
        PinFailure *failure = &check.failures.items[i];
        failure->readers = readers_of(arena, readers, failure->table_key, failure->locked->column);
    }
    return check;
}
