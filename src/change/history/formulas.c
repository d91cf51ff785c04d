/* formulas.c - follow one column back through the commits, under whatever names it had. */
#include <assert.h>

#include "change/history/tracker.h"
#include "graph/naming.h"
#include "repo/file_changes.h"

/* The column as it was last seen, going back. It outlives the versions. */
typedef struct {
    const Commit *commit; /* nothing that is watched differs between this and the one visited */
    Str directory, id, column;
    const Commit *edited_by; /* NULL unless versions that cannot be analysed lie between */
} Trail;

/* The column in one version. */
typedef struct {
    const Version *version;
    StepSide side; /* its relation is NULL if that is not there */
    bool has_column;
    Diag problem;
} Sighting;

/* What differs between two sightings, in the tracker's arena. */
typedef struct {
    Tracker *tracker;
    Sighting *older;
    const Sighting *newer;
    HistoryEntry entry;
} Contrast;

static Str name_of(Arena *out, const StepSide *side) {
    return naming_format(out, side->relation->name, side->column);
}

static bool is_upstream(const Tracker *tracker) {
    return tracker->question->upstream || !tracker->question->relation->has_sql;
}

/* ---- Finding it ---- */

static void examine(void *context, size_t index, Worker *worker) {
    (void)index;
    Sighting *sighting = context;
    const StepSide *side = &sighting->side;
    sighting->problem = step_problem(side, worker);
    sighting->has_column =
        schema_may_have(graph_schema(side->graph, side->relation, worker), side->column);
}

typedef struct {
    Graph *graph;
    bool *is_above; /* by index */
} Ancestors;

static void find_schema(void *context, size_t index, Worker *worker) {
    const Ancestors *ancestors = context;
    if (ancestors->is_above[index])
        graph_schema(ancestors->graph, graph_project(ancestors->graph)->resources.items[index],
                     worker);
}

/* Binding the relation would ask for them all, on one thread. */
static void prepare_ancestors(const Pinner *pinner, const Resource *relation) {
    const ResourceVec *resources = &graph_project(pinner->graph)->resources;
    Ancestors ancestors = {pinner->graph, NEW_ARRAY(pinner->arena, bool, relation->index + 1)};
    ancestors.is_above[relation->index] = true;
    for (size_t i = relation->index + 1; i-- > 0;)
        for (size_t p = 0; ancestors.is_above[i] && p < resources->items[i]->parents.len; p++)
            ancestors.is_above[resources->items[i]->parents.items[p]->index] = true;
    pool_for(pinner->pool, relation->index, find_schema, &ancestors);
}

static Sighting sight(const Version *version, const Resource *relation, Str column) {
    Sighting sighting = {
        version, {version->pinner.graph, relation, column}, .problem = version->error};
    if (!relation)
        return sighting;
    if (version->extent != EXTENT_NEAR)
        prepare_ancestors(&version->pinner, relation);
    pool_for(version->pinner.pool, 1, examine, &sighting);
    return sighting;
}

static Sighting sight_trail(Tracker *tracker, const Trail *trail, Extent extent) {
    const Version *version = walk_load(tracker->walk, trail->commit, trail->directory, extent);
    Graph *graph = version->pinner.graph;
    return sight(version, graph ? project_find(graph_project(graph), trail->id) : NULL,
                 trail->column);
}

/* The relation that a renamed or edited file defined before, if nothing has its name any more. */
static const Resource *find_renamed(Arena *scratch, const Project *older, const Project *newer,
                                    const Resource *relation) {
    Str path = relation->place.path;
    FileChangeVec changes =
        file_changes_between(scratch, older->files, newer->files, (Str){0}, ".sql .py .csv");
    for (size_t i = 0; i < changes.len; i++)
        if (changes.items[i].kind == FILE_RENAMED &&
            str_eq(changes.items[i].head_path, relation->place.path))
            path = changes.items[i].base_path;
    const Resource *found = NULL;
    for (size_t i = 0; i < older->resources.len; i++) {
        const Resource *candidate = older->resources.items[i];
        if (candidate->kind != relation->kind || !str_eq(candidate->place.path, path) ||
            step_find_twin(newer, candidate))
            continue;
        if (found)
            return NULL;
        found = candidate;
    }
    return found;
}

static const Refusal *find_unreadable(const Project *project, const Resource *relation) {
    for (size_t i = 0; i < project->unreadable.len; i++)
        if (str_eq(project->unreadable.items[i].why.place.path, relation->place.path))
            return &project->unreadable.items[i];
    return NULL;
}

static Sighting sight_older(Tracker *tracker, const Commit *commit, const Sighting *newer) {
    const Version *version =
        walk_load_older(tracker->walk, commit, newer->version, EXTENT_UPSTREAM);
    if (version->pinner.graph &&
        !step_find_twin(graph_project(version->pinner.graph), newer->side.relation))
        version = walk_load(tracker->walk, commit, version->directory, EXTENT_WHOLE);
    if (!version->pinner.graph)
        return sight(version, NULL, newer->side.column);
    const Project *project = graph_project(version->pinner.graph);
    const Resource *relation = step_find_twin(project, newer->side.relation);
    if (!relation)
        relation = find_renamed(version->pinner.arena, project, graph_project(newer->side.graph),
                                newer->side.relation);
    Sighting older = sight(version, relation, newer->side.column);
    const Refusal *unreadable = relation ? NULL : find_unreadable(project, newer->side.relation);
    if (unreadable)
        older.problem = unreadable->why;
    return older;
}

/* ---- Comparing ---- */

static bool has_sql(const Sighting *a, const Sighting *b) {
    return a->side.relation->has_sql && b->side.relation->has_sql;
}

/* A column is renamed if one that has gone had its formula, and no other did. */
static void find_old_column(void *context, size_t index, Worker *worker) {
    (void)index;
    const Contrast *contrast = context;
    StepSide was = contrast->older->side;
    const StepSide *now = &contrast->newer->side;
    const Schema *before = graph_schema(was.graph, was.relation, worker);
    const Schema *after = graph_schema(now->graph, now->relation, worker);
    StrVec found = {0};
    for (size_t i = 0; i < before->len; i++) {
        was.column = before->items[i].key;
        if (!before->items[i].is_rest && !schema_find(after, was.column) &&
            !step_compare(worker->scratch, &was, now, worker).formula_differs)
            vec_push(worker->scratch, &found, was.column);
    }
    if (found.len == 1) {
        contrast->older->side.column = found.items[0];
        contrast->older->has_column = true;
    }
}

static void compare_own(void *context, size_t index, Worker *worker) {
    (void)index;
    Contrast *contrast = context;
    Arena *arena = contrast->tracker->arena;
    const Sighting *older = contrast->older, *newer = contrast->newer;
    HistoryEntry *entry = &contrast->entry;
    if (older->has_column && newer->has_column && has_sql(older, newer)) {
        StepChange change = step_compare(arena, &older->side, &newer->side, worker);
        *entry = (HistoryEntry){NULL,
                                change.formula_differs,
                                change.edit.was,
                                change.edit.now,
                                change.rows_differ,
                                {change.edit.conditions}};
    } else {
        entry->changes_formula = true;
        entry->was = older->has_column ? step_formula(arena, &older->side, worker) : (Str){0};
        entry->now = newer->has_column ? step_formula(arena, &newer->side, worker) : (Str){0};
    }
}

static ColumnSet column_set(const Sighting *sighting) {
    const StepSide *side = &sighting->side;
    assert(side->relation);
    ColumnSet set = {side->relation, side->relation->table_key};
    vec_push(sighting->version->pinner.arena, &set.keys, side->column);
    return set;
}

static bool has_same_data(Walk *walk, const Sighting *older, const Sighting *newer) {
    PinGroup was = {.columns = column_set(older)}, now = {.columns = column_set(newer)};
    PinGroupVec before = {&was, 1}, after = {&now, 1};
    pinning_compare(walk_pinner(walk, older->version, false), &before,
                    walk_pinner(walk, newer->version, false), &after);
    return now.holds[0];
}

typedef struct {
    Meanings *meanings[2];
    ColumnSet columns[2];
} BothSides;

static void find_fingerprint(void *context, size_t index, Worker *worker) {
    const BothSides *both = context;
    meaning_fingerprints(both->meanings[index / 2], &both->columns[index / 2],
                         index % 2 ? PROOF_COMPOSED : PROOF_STEPS, worker);
}

/* For texts that are known to differ: both other proofs will be needed, so they run side by side.
 */
static bool is_made_up_for(Walk *walk, const Sighting *older, const Sighting *newer) {
    BothSides both = {.columns = {column_set(newer), column_set(older)}};
    both.meanings[0] = walk_pinner(walk, newer->version, false)->meanings;
    both.meanings[1] = walk_pinner(walk, older->version, false)->meanings;
    pool_for(walk->pool, 2 * COUNTOF(both.meanings), find_fingerprint, &both);
    return has_same_data(walk, older, newer);
}

/* Only an edit above it can make up for an edit to it. */
static bool has_edited_parent(const Sighting *older, const Sighting *newer) {
    const ResourceVec *was = &older->side.relation->parents, *now = &newer->side.relation->parents;
    bool is_edited = was->len != now->len;
    for (size_t i = 0; i < now->len && !is_edited; i++)
        is_edited = !str_eq(was->items[i]->id, now->items[i]->id) ||
                    !hash_eq(was->items[i]->written, now->items[i]->written);
    return is_edited;
}

static const Pin *pin_of(Walk *walk, const Sighting *sighting) {
    if (!sighting->has_column)
        return NULL;
    PinGroup group = {.columns = column_set(sighting)};
    PinGroupVec groups = {&group, 1};
    pinning_make_words(walk_pinner(walk, sighting->version, false), &groups);
    return group.pins.items[0];
}

static void find_steps(void *context, size_t index, Worker *worker) {
    (void)index;
    Contrast *contrast = context;
    contrast->entry.steps = step_find_edits(contrast->tracker->arena, &contrast->older->side,
                                            &contrast->newer->side, worker);
}

static Str composed_formula(Arena *out, const Sighting *sighting, const Pin *pin) {
    if (!pin)
        return (Str){0};
    return pin->formula.len > 0 ? str_copy(out, pin->formula) : name_of(out, &sighting->side);
}

static void compare_composed(Contrast *contrast) {
    Walk *walk = contrast->tracker->walk;
    Arena *arena = contrast->tracker->arena;
    const Sighting *older = contrast->older, *newer = contrast->newer;
    HistoryEntry *entry = &contrast->entry;
    bool has_both = older->has_column && newer->has_column;
    if (has_both && has_same_data(walk, older, newer))
        return;
    const Pin *was = pin_of(walk, older), *now = pin_of(walk, newer);
    entry->was = composed_formula(arena, older, was);
    entry->now = composed_formula(arena, newer, now);
    entry->changes_formula = !str_eq(entry->was, entry->now);
    if (!has_both)
        return;
    pool_for(newer->version->pinner.pool, 1, find_steps, contrast);
    entry->rows = words_compare_rows(arena, was->rows, now->rows);
    /* A long formula is cut short, perhaps before the edit. */
    for (size_t i = 0; str_ends_with(entry->now, STR("…")) && i < entry->steps.len; i++)
        entry->changes_formula |= entry->steps.items[i].column.len > 0;
    entry->changes_rows = !entry->changes_formula || words_differ(&entry->rows.conditions) ||
                          entry->rows.checksums.len > 0;
}

/* `older` learns the column's former name, if it had another. */
static HistoryEntry compare(Tracker *tracker, Sighting *older, const Sighting *newer) {
    Contrast contrast = {tracker, older, newer};
    Pool *pool = newer->version->pinner.pool;
    if (older->side.relation && !older->has_column && newer->has_column && has_sql(older, newer))
        pool_for(pool, 1, find_old_column, &contrast);
    if (!older->has_column && !newer->has_column)
        return contrast.entry;

    HistoryEntry *entry = &contrast.entry;
    bool has_both = older->has_column && newer->has_column;
    if (is_upstream(tracker)) {
        compare_composed(&contrast);
    } else {
        pool_for(pool, 1, compare_own, &contrast);
        if (has_both && (entry->changes_formula || entry->changes_rows) &&
            has_edited_parent(older, newer) && is_made_up_for(tracker->walk, older, newer))
            *entry = (HistoryEntry){0};
    }
    Str old_name = has_both ? name_of(tracker->arena, &older->side) : (Str){0};
    Str new_name = has_both ? name_of(tracker->arena, &newer->side) : (Str){0};
    if (!str_eq(old_name, new_name)) {
        entry->old_name = old_name;
        entry->new_name = new_name;
    }
    return *entry;
}

static bool is_change(const HistoryEntry *entry) {
    return entry->changes_formula || entry->changes_rows || entry->old_name.len > 0;
}

/* ---- Walking ---- */

static Trail *follow(Tracker *tracker, const Sighting *sighting) {
    Arena *arena = tracker->arena;
    const StepSide *side = &sighting->side;
    if (!side->relation)
        return NULL;
    ResourceVec relation = {(const Resource **)&side->relation, 1};
    watch_add(&tracker->walk->watch, sighting->version->pinner.pool, side->graph, &relation,
              side->column, is_upstream(tracker) ? WATCH_UPSTREAM : WATCH_FORMULA);
    walk_add_subject(tracker->walk, side->relation->name, side->relation);
    const Rendering *rendering = graph_analysis(side->graph, side->relation)->rendering;
    for (size_t i = 0; rendering && i < rendering->introspected.len; i++)
        walk_add_introspected(tracker->walk, rendering->introspected.items[i]);
    Str name = name_of(arena, side);
    if (!strvec_contains(&tracker->names, name))
        vec_push(arena, &tracker->names, name);
    Trail trail = {sighting->version->commit, sighting->version->directory,
                   str_copy(arena, side->relation->id), str_copy(arena, side->column)};
    return arena_copy(arena, &trail, sizeof trail);
}

static void note_problem(Tracker *tracker, const Sighting *sighting) {
    const Diag *problem = &sighting->problem;
    Str place = place_format(tracker->arena, problem->place);
    Refusal refusal = {tracker->question->relation->name, diag_copy(tracker->arena, problem)};
    refusal.why.message = str_format(tracker->arena, "in %.*s, %.*s",
                                     STR_ARG(history_commit_name(&sighting->version->commit->info)),
                                     STR_ARG(problem->message));
    vec_push(tracker->arena, &tracker->history->refusals, refusal);
    tracker_note_gap(tracker,
                     "It cannot be analysed in %.*s (%.*s%s%.*s), so a change made there shows in "
                     "the next commit that can.",
                     STR_ARG(history_commit_name(&sighting->version->commit->info)), STR_ARG(place),
                     place.len > 0 ? ": " : "", STR_ARG(problem->message));
}

/* The trail stays at the last version that could be analysed. */
static Trail *step_over(Tracker *tracker, const Trail *trail, const Commit *commit,
                        const Sighting *broken) {
    if (!trail->edited_by)
        note_problem(tracker, broken);
    follow(tracker, broken);
    Trail *same = arena_copy(tracker->arena, trail, sizeof *trail);
    same->edited_by = trail->edited_by ? trail->edited_by : commit;
    return same;
}

static void record(Tracker *tracker, const Commit *commit, const HistoryEntry *found) {
    HistoryEntry *entry = tracker_entry(tracker, commit);
    *entry = *found;
    entry->commit = commit;
}

/* The trail may be from a later commit, on the word of the watch that nothing differs since. */
static HistoryEntry confirm(Tracker *tracker, const Trail *trail, const Commit *commit,
                            Sighting *older, const Sighting *assumed) {
    Sighting actual = sight_older(tracker, commit, assumed);
    if (!actual.side.relation || diag_failed(&actual.problem))
        return compare(tracker, older, assumed);
    if (compare(tracker, &actual, assumed).changes_formula)
        tracker_note_gap(tracker,
                         "The formula also changed between %.*s and %.*s, by an edit that could "
                         "not be traced to it.",
                         STR_ARG(history_commit_name(&commit->info)),
                         STR_ARG(history_commit_name(&trail->commit->info)));
    return compare(tracker, older, &actual);
}

static void analyse(void *context, size_t index, Worker *worker) {
    (void)index;
    const StepSide *side = context;
    graph_analyse(side->graph, side->relation, worker);
}

/* Whether its SQL spells the column out, and needs no more of the models above than is loaded. */
static bool is_plain(const Walk *walk, Sighting *sighting) {
    StepSide *side = &sighting->side;
    if (!side->relation || !side->relation->has_sql)
        return false;
    pool_for(sighting->version->pinner.pool, 1, analyse, side);
    const Analysis *analysis = graph_analysis(side->graph, side->relation);
    const ResourceVec *introspected = &analysis->rendering->introspected;
    for (size_t i = 0; i < introspected->len; i++)
        if (!map_find(&walk->introspected, introspected->items[i]->name))
            return false;
    sighting->has_column =
        !diag_failed(&analysis->flaw) && schema_find(analysis->schema, side->column);
    return sighting->has_column;
}

/* Most commits leave the column alone, and the model's own SQL proves that. Returns the parent's
 * trail if it does, or else NULL. */
static Trail *pass_quickly(Tracker *tracker, const Trail *trail, const Commit *parent) {
    Sighting newer = sight_trail(tracker, trail, EXTENT_NEAR);
    if (!is_plain(tracker->walk, &newer))
        return NULL;
    const Version *version = walk_load_older(tracker->walk, parent, newer.version, EXTENT_NEAR);
    Graph *graph = version->pinner.graph;
    Sighting older = {
        version,
        {graph, graph ? project_find(graph_project(graph), trail->id) : NULL, trail->column}};
    if (!is_plain(tracker->walk, &older))
        return NULL;
    Contrast contrast = {tracker, &older, &newer};
    pool_for(version->pinner.pool, 1, compare_own, &contrast);
    return is_change(&contrast.entry) ? NULL : follow(tracker, &older);
}

static bool passes_all_parents(Tracker *tracker, const Trail *trail, const Commit *commit,
                               void **parent_states) {
    if (is_upstream(tracker) || trail->edited_by || commit->parents.len == 0)
        return false;
    bool all_pass = true;
    for (size_t p = 0; p < commit->parents.len; p++) {
        parent_states[p] = pass_quickly(tracker, trail, commit->parents.items[p]);
        all_pass &= parent_states[p] != NULL;
    }
    return all_pass;
}

static HistoryEntry find_change(Tracker *tracker, const Trail *trail, const Commit *commit,
                                Sighting *older, const Sighting *newer) {
    if (diag_failed(&newer->problem))
        return (HistoryEntry){0};
    HistoryEntry entry = compare(tracker, older, newer);
    if (entry.changes_formula && trail->commit != commit && !trail->edited_by)
        return confirm(tracker, trail, commit, older, newer);
    return entry;
}

static void visit(void *context, const Commit *commit, void *state, void **parent_states) {
    Tracker *tracker = context;
    const Trail *trail = state;
    if (passes_all_parents(tracker, trail, commit, parent_states))
        return;

    const Commit *editor = trail->edited_by ? trail->edited_by : commit;
    Sighting newer = sight_trail(tracker, trail, EXTENT_UPSTREAM);
    if (!newer.side.relation)
        return;
    if (commit->parents.len == 0) {
        HistoryEntry added = find_change(tracker, trail, commit, &(Sighting){0}, &newer);
        if (is_change(&added))
            record(tracker, editor, &added);
    }

    size_t differing = 0;
    for (size_t p = 0; p < commit->parents.len; p++) {
        Sighting older = sight_older(tracker, commit->parents.items[p], &newer);
        if (diag_failed(&older.problem)) {
            parent_states[p] = step_over(tracker, trail, commit, &older);
            continue;
        }
        HistoryEntry entry = find_change(tracker, trail, commit, &older, &newer);
        differing += entry.changes_formula;
        if (is_change(&entry) && (commit->parents.len == 1 || (trail->edited_by && p == 0)))
            record(tracker, editor, &entry);
        parent_states[p] = follow(tracker, &older);
    }
    if (commit->parents.len > 1 && differing == commit->parents.len && !trail->edited_by)
        vec_push(tracker->arena, &tracker->history->notes,
                 str_format(tracker->arena,
                            "The merge %.*s left a formula that none of its parents had.",
                            STR_ARG(history_commit_name(&commit->info))));
}

static bool matters(void *context, const LogEdit *edit) {
    return watch_matters(&((Tracker *)context)->walk->watch, edit);
}

WalkEnd tracker_find_formulas(Tracker *tracker) {
    const HistoryQuestion *question = tracker->question;
    Trail start = {log_at(tracker->walk->log, 0), tracker->walk->past->project->directory,
                   question->relation->id, question->column};
    walk_add_subject(tracker->walk, question->relation->name, question->relation);
    Sighting now = sight_trail(tracker, &start, EXTENT_UPSTREAM);
    if (diag_failed(&now.problem))
        note_problem(tracker, &now);
    Trail *trail = follow(tracker, &now);
    if (!trail)
        return (WalkEnd){0};
    return walk_back(tracker->walk, &(Visitor){matters, visit, tracker, question->limit}, trail);
}
