#include "change/history/blame.h"

#include "change/history/history.h"

/* Pins for which each commit's edits are put in words. */
enum { MOST_EXPLAINED = 100 };

typedef struct {
    Arena *arena;
    Walk *walk;
    const BlamedVec *failures; /* by table */
    bool *has_held;            /* for each: some commit was found in which it holds */
} Blame;

typedef struct {
    const Commit *commit; /* nothing that is watched differs between this and the one visited */
    Str directory;
    bool *fails; /* for each failure: it has failed in every commit from here to the head */
} Trail;

/* The pins that are still being followed, in one version. */
typedef struct {
    const Version *version;
    const Pinner *pinner; /* NULL if there is no project */
    PinGroupVec groups;   /* the same pins in every version of one visit */
} Sighting;

static const Resource *find_relation(const Project *project, const PinFailure *failure) {
    const Resource *relation = project_find(project, failure->locked->id);
    if (!relation && failure->relation)
        relation = step_find_twin(project, failure->relation->original);
    return relation;
}

static Sighting sight(const Blame *blame, const Version *version, const bool *fails) {
    Arena *arena = version->pinner.arena;
    Sighting sighting = {version,
                         version->pinner.graph ? walk_pinner(blame->walk, version, true) : NULL};
    for (size_t i = 0; sighting.pinner && i < blame->failures->len; i++) {
        const PinFailure *failure = blame->failures->items[i];
        if (!fails[i])
            continue;
        if (sighting.groups.len == 0 ||
            !str_eq(vec_last(&sighting.groups).table, failure->locked->table)) {
            const Resource *relation = find_relation(graph_project(version->pinner.graph), failure);
            PinGroup group = {failure->locked->table,
                              {relation, relation ? relation->table_key : (Str){0}}};
            vec_push(arena, &sighting.groups, group);
        }
        pinning_add_pin(arena, &vec_last(&sighting.groups), failure->locked);
    }
    return sighting;
}

static Trail *follow(Blame *blame, const Sighting *sighting, bool *fails) {
    const Version *version = sighting->version;
    ResourceVec relations = {0};
    for (size_t g = 0; g < sighting->groups.len; g++)
        vec_push(version->pinner.arena, &relations, sighting->groups.items[g].columns.relation);
    watch_add(&blame->walk->watch, version->pinner.pool, version->pinner.graph, &relations,
              (Str){0}, WATCH_UPSTREAM);
    return arena_copy(blame->arena, &(Trail){version->commit, version->directory, fails},
                      sizeof(Trail));
}

static bool has_column(const PinGroup *group, size_t index) {
    return group->columns.relation &&
           pinning_has_column(group->schema, group->columns.keys.items[index]);
}

static Pin with_labels(const Sighting *sighting, const PinGroup *group, size_t index) {
    Pin pin = *group->pins.items[index];
    pinning_add_labels(sighting->pinner, group, &pin);
    return pin;
}

/* A term of another repository is in no version of this one, so terms count only if they failed. */
static bool labels_differ(Arena *scratch, const PinFailure *failure, const Pin *was,
                          const Pin *now) {
    return (check_labels(scratch, was, now, NULL, NULL) & failure->reasons) != 0;
}

typedef struct {
    Blame *blame;
    StepSide older, newer;
    Culprit *culprit;
} Explanation;

static void find_edits(void *context, size_t index, Worker *worker) {
    (void)index;
    const Explanation *x = context;
    x->culprit->edits = step_find_edits(x->blame->arena, &x->older, &x->newer, worker);
}

static void accuse(Blame *blame, size_t index, const Commit *commit, const StepSide *older,
                   const StepSide *newer) {
    PinFailure *failure = blame->failures->items[index];
    vec_push(blame->arena, &failure->culprits, (Culprit){commit->info});
    Explanation explanation = {blame, *older, *newer, &vec_last(&failure->culprits)};
    if (index < MOST_EXPLAINED && older->relation && newer->relation && failure->reasons & PIN_DATA)
        pool_for(blame->walk->pool, 1, find_edits, &explanation);
}

/* Clears `fails` for the pins that hold in the older version. */
static void compare(Blame *blame, const Commit *commit, Sighting *older, Sighting *newer,
                    bool *fails) {
    Arena *scratch = older->pinner->arena;
    pinning_compare(older->pinner, &older->groups, newer->pinner, &newer->groups);
    pinning_verify(older->pinner, &older->groups);
    size_t index = 0;
    for (size_t g = 0; g < older->groups.len; g++) {
        const PinGroup *was = &older->groups.items[g], *now = &newer->groups.items[g];
        for (size_t i = 0; i < was->pins.len; i++, index++) {
            while (!fails[index])
                index++;
            const PinFailure *failure = blame->failures->items[index];
            Pin before = with_labels(older, was, i), after = with_labels(newer, now, i);
            bool has_both = has_column(was, i) && has_column(now, i);
            bool differs = has_both ? (!now->holds[i] && failure->reasons & PIN_DATA) ||
                                          labels_differ(scratch, failure, &before, &after)
                                    : has_column(was, i) != has_column(now, i);
            Str column = str_is(before.column, MEANING_REST) ? (Str){0} : before.column;
            if (differs && commit->parents.len == 1)
                accuse(blame, index, commit,
                       &(StepSide){older->pinner->graph, has_both ? was->columns.relation : NULL,
                                   column},
                       &(StepSide){newer->pinner->graph, now->columns.relation, column});
            bool holds = has_column(was, i) && (was->holds[i] || !(failure->reasons & PIN_DATA)) &&
                         !labels_differ(scratch, failure, failure->locked, &before);
            fails[index] = !holds;
            blame->has_held[index] |= holds;
        }
    }
}

static void visit(void *context, const Commit *commit, void *state, void **parent_states) {
    Blame *blame = context;
    const Trail *trail = state;
    size_t count = blame->failures->len;
    Sighting newer =
        sight(blame, walk_load(blame->walk, trail->commit, trail->directory, EXTENT_UPSTREAM),
              trail->fails);
    size_t *failing_parents = NEW_ARRAY(newer.version->pinner.arena, size_t, count);
    for (size_t p = 0; p < commit->parents.len; p++) {
        Sighting older = sight(
            blame,
            walk_load_older(blame->walk, commit->parents.items[p], newer.version, EXTENT_UPSTREAM),
            trail->fails);
        bool *fails = arena_copy(blame->arena, trail->fails, count * sizeof *fails);
        if (older.pinner && newer.pinner)
            compare(blame, commit, &older, &newer, fails);
        for (size_t i = 0; i < count; i++)
            failing_parents[i] += fails[i];
        if (older.pinner && memchr(fails, true, count))
            parent_states[p] = follow(blame, &older, fails);
    }
    /* A merge is to blame only for what held on all its sides. */
    for (size_t i = 0; commit->parents.len > 1 && i < count; i++)
        if (trail->fails[i] && failing_parents[i] == 0)
            accuse(blame, i, commit, &(StepSide){0}, &(StepSide){0});
}

static bool matters(void *context, const LogEdit *edit) {
    return watch_matters(&((Blame *)context)->walk->watch, edit);
}

static void put_oldest_first(PinFailure *failure, bool has_held) {
    Culprit *culprits = failure->culprits.items;
    if (!has_held && failure->culprits.len > 1)
        failure->culprits.len = 1;
    for (size_t i = 0, end = failure->culprits.len; i + 1 < end; i++, end--) {
        Culprit first = culprits[i];
        culprits[i] = culprits[end - 1];
        culprits[end - 1] = first;
    }
}

void blame_pins(Arena *arena, const Past *past, const BlamedVec *failures) {
    Diag ignored = {0};
    Blame blame = {arena, walk_open(arena, past, &ignored), failures,
                   NEW_ARRAY(arena, bool, failures->len)};
    if (!blame.walk)
        return;
    bool *fails = NEW_ARRAY(arena, bool, failures->len);
    for (size_t i = 0; i < failures->len; i++) {
        Str id = failures->items[i]->locked->id;
        fails[i] = true;
        blame.walk->watch.sees_terms |= (failures->items[i]->reasons & PIN_DEFINITION) != 0;
        const Resource *relation = find_relation(past->project, failures->items[i]);
        Str name = relation ? relation->name : str_slice(id, str_rfind_char(id, '.') + 1, id.len);
        watch_add_name(&blame.walk->watch, name);
        walk_add_subject(blame.walk, name, relation);
    }
    Sighting now = sight(&blame,
                         walk_load(blame.walk, log_at(blame.walk->log, 0), past->project->directory,
                                   EXTENT_UPSTREAM),
                         fails);
    if (now.pinner)
        walk_back(blame.walk, &(Visitor){matters, visit, &blame, HISTORY_DEFAULT_LIMIT},
                  follow(&blame, &now, fails));
    for (size_t i = 0; i < failures->len; i++)
        put_oldest_first(failures->items[i], blame.has_held[i]);
}
