#include "change/lock/update.h"

#include "base/text.h"
#include "graph/naming.h"
#include "project/member.h"

typedef enum { FATE_KEEP, FATE_KEEP_CHANGED, FATE_REFRESH, FATE_ACCEPT, FATE_ADD } Fate;

typedef struct {
    Str column;
    Fate fate;
    const Pin *pin; /* what stays, unless the table is pinned anew */
} Slot;

typedef VEC(Slot) SlotVec;

typedef struct {
    const Pinner *pinner;
    Arena *arena;
    const LockOptions *options;
    LockUpdate *update;
    Reads reads;
    Map accepted;       /* the names of pins */
    PinGroupVec remade; /* tables whose set of pins changes, or of which one is accepted */
    VEC(SlotVec) slots; /* for each of those */
} Updater;

/* ---- What is accepted ---- */

static size_t accept_matching(Updater *updater, const PinVec *pins, Str name, bool exactly) {
    Arena *arena = updater->arena;
    size_t count = 0;
    for (size_t i = 0; i < pins->len; i++) {
        const Pin *pin = pins->items[i];
        Str full = pin_name(arena, pin);
        bool matches =
            exactly ? str_eq(full, name) || str_eq(pin->table, name)
                    : (str_find_char(name, '.') != STR_NOT_FOUND &&
                       (naming_ends_with(full, name) ||
                        naming_ends_with(naming_format(arena, pin->id, pin->column), name))) ||
                          naming_ends_with(pin->table, name) || naming_ends_with(pin->id, name);
        if (matches)
            map_add(arena, &updater->accepted, full);
        count += matches;
    }
    return count;
}

static bool find_accepted(Updater *updater, const PinVec *pins, Diag *error) {
    Arena *arena = updater->arena;
    for (size_t i = 0; i < updater->options->accepted.len; i++) {
        Str name = updater->options->accepted.items[i];
        if (accept_matching(updater, pins, name, true) ||
            accept_matching(updater, pins, name, false))
            continue;
        StrVec names = {0};
        for (size_t p = 0; p < pins->len; p++)
            vec_push(arena, &names, pin_name(arena, pins->items[p]));
        Str nearest = text_nearest(name, &names);
        diag_set(arena, error, (Place){0}, "nothing called '%.*s' is pinned", STR_ARG(name));
        return nearest.len > 0
                   ? diag_hint(arena, error, "Did you mean '%.*s'?", STR_ARG(nearest))
                   : diag_hint(arena, error, "Name a column as `downwind lock --check` does.");
    }
    return true;
}

/* ---- One table ---- */

static Slot decide(Updater *updater, const PinGroup *group, size_t index) {
    Arena *arena = updater->arena;
    const Pin *locked = group->pins.items[index];
    Pin now = *locked;
    PinNoteVec notes = {0};
    pinning_add_labels(updater->pinner, group, &now);
    if (!group->holds[index] || check_labels(arena, locked, &now, NULL, &notes)) {
        bool is_accepted =
            updater->options->accepts_all || map_find(&updater->accepted, pin_name(arena, locked));
        return (Slot){locked->column, is_accepted ? FATE_ACCEPT : FATE_KEEP_CHANGED, locked};
    }
    /* A type may come from a catalog that this machine lacks. */
    bool is_typed = group->lists_columns || !pin_lists_columns(locked);
    if (is_typed && now.type.len == 0 && locked->type.len > 0) {
        now.type = locked->type;
        notes.len--;
    }
    return notes.len > 0 ? (Slot){locked->column, FATE_REFRESH, arena_copy(arena, &now, sizeof now)}
                         : (Slot){locked->column, FATE_KEEP, locked};
}

static void record(Updater *updater, Fate fate, const Pin *pin) {
    LockUpdate *update = updater->update;
    StrVec *const lists[] = {
        [FATE_KEEP_CHANGED] = &update->kept,
        [FATE_REFRESH] = &update->refreshed,
        [FATE_ACCEPT] = &update->accepted,
        [FATE_ADD] = &update->added,
    };
    vec_push(updater->arena, &update->lockfile.pins, pin);
    if (lists[fate])
        vec_push(updater->arena, lists[fate], pin_name(updater->arena, pin));
}

/* `old` is verified. Either may be empty. */
static void merge_table(Updater *updater, PinGroup old, const PinGroup *read) {
    Arena *arena = updater->arena;
    old.lists_columns = read->lists_columns;
    SlotVec slots = {0};
    bool is_remade = false;
    for (size_t i = 0; i < old.pins.len; i++) {
        Slot slot = decide(updater, &old, i);
        /* A column that is gone cannot be seen to be read. */
        bool is_gone = !pinning_has_column(old.schema, slot.column);
        bool may_be_read =
            is_gone ? slot.fate != FATE_ACCEPT && map_find(&updater->reads.doubtful, old.table)
                    : strvec_contains(&read->columns.keys, slot.column);
        if (may_be_read)
            vec_push(arena, &slots, slot);
        else
            vec_push(arena, &updater->update->removed, pin_name(arena, slot.pin));
        is_remade |= !may_be_read || slot.fate == FATE_ACCEPT;
    }
    for (size_t i = 0; i < read->columns.keys.len; i++) {
        if (strvec_contains(&old.columns.keys, read->columns.keys.items[i]))
            continue;
        vec_push(arena, &slots, (Slot){read->columns.keys.items[i], FATE_ADD});
        is_remade = true;
    }

    PinGroup remade = old.pins.len > 0 ? old : *read;
    remade.columns.keys = (StrVec){0};
    for (size_t i = 0; i < slots.len; i++) {
        if (is_remade)
            vec_push(arena, &remade.columns.keys, slots.items[i].column);
        else
            record(updater, slots.items[i].fate, slots.items[i].pin);
    }
    if (remade.columns.keys.len > 0) {
        vec_push(arena, &updater->remade, remade);
        vec_push(arena, &updater->slots, slots);
    }
}

/* The pins that hold are made anew with the new ones, so that one proof covers them all. */
static void remake_tables(Updater *updater) {
    pool_announce(updater->pinner->pool, "Pinning");
    pinning_make(updater->pinner, &updater->remade);
    for (size_t g = 0; g < updater->remade.len; g++) {
        const SlotVec *slots = &updater->slots.items[g];
        for (size_t i = 0; i < slots->len; i++) {
            const Slot *slot = &slots->items[i];
            record(updater, slot->fate,
                   slot->fate == FATE_KEEP_CHANGED ? slot->pin
                                                   : updater->remade.items[g].pins.items[i]);
        }
    }
}

/* ---- The whole file ---- */

static void merge_tables(Updater *updater, const PinGroupVec *old) {
    static const PinGroup none;
    const PinGroupVec *read = &updater->reads.groups;
    for (size_t o = 0, r = 0; o < old->len || r < read->len;) {
        int order = o == old->len    ? 1
                    : r == read->len ? -1
                                     : str_compare(old->items[o].table, read->items[r].table);
        merge_table(updater, order <= 0 ? old->items[o] : none,
                    order >= 0 ? &read->items[r] : &none);
        o += order <= 0;
        r += order >= 0;
    }
}

static void refuse_unknown_models(Updater *updater) {
    RefusalVec refusals = pinning_refusals(updater->pinner, &updater->remade);
    for (size_t i = 0; i < refusals.len; i++) {
        diag_hint(updater->arena, &refusals.items[i].why,
                  "It is pinned by a checksum, so any edit to it or to what it reads is a change.");
        vec_push(updater->arena, &updater->update->refusals, refusals.items[i]);
    }
}

bool lock_update(const Pinner *pinner, const Lockfile *old, const LockOptions *options,
                 LockUpdate *update, Diag *error) {
    Arena *arena = pinner->arena;
    *update =
        (LockUpdate){{MEANING_FORM_VERSION, options->sets_scope ? options->scope : old->scope}};
    bool same_form = old->pins.len == 0 || old->form == MEANING_FORM_VERSION;
    if (!same_form && !options->accepts_all) {
        diag_set(arena, error, (Place){STR(LOCK_FILE)},
                 "its fingerprints are in another form than this release's");
        return diag_hint(arena, error,
                         "It was left as it is. Run `downwind lock --update` once, and review the "
                         "formulas with `git diff`.");
    }
    Updater updater = {pinner, arena, options, update};
    if (!find_accepted(&updater, &old->pins, error) ||
        !reads_find(pinner, &update->lockfile.scope, &updater.reads, error))
        return false;
    update->refusals = updater.reads.refusals;

    PinGroupVec groups = pinning_group(arena, &old->pins);
    for (size_t i = 0; i < groups.len; i++)
        reads_resolve(arena, graph_project(pinner->graph), &groups.items[i]);
    pinning_verify(pinner, &groups);
    for (size_t i = 0; !same_form && i < groups.len; i++)
        memset(groups.items[i].holds, 0, groups.items[i].pins.len * sizeof(bool));
    merge_tables(&updater, &groups);
    remake_tables(&updater);
    refuse_unknown_models(&updater);
    vec_sort(&update->lockfile.pins, pin_compare);
    strvec_sort_unique(&update->refreshed);
    strvec_sort_unique(&update->kept);
    return true;
}
