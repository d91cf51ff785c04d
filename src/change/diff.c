/* diff.c - the steps of a comparison, and the gathering of what they found. */
#include "change/diff.h"

#include "change/dags.h"
#include "change/decide.h"
#include "change/reach.h"
#include "change/rebuild.h"
#include "change/survey.h"
#include "graph/select.h"
#include "project/dbt/dbt.h"

enum { DISABLED_NAMES_SHOWN = 8 };

typedef struct {
    Revisions *revisions;
    Diff *diff;
    bool *selected; /* for each pair; NULL if all are */
} Gathering;

static void mark_selected(Gathering *gathering, const ResourceVec *resources) {
    for (size_t i = 0; i < resources->len; i++)
        gathering->selected[pair_of(gathering->revisions, resources->items[i])->index] = true;
}

/* A selector may name what only one revision has. */
static bool select_pairs(Gathering *gathering, const StrVec *selectors, Diag *error) {
    Revisions *revisions = gathering->revisions;
    Arena *arena = revisions->arena;
    gathering->selected = NEW_ARRAY(arena, bool, revisions->pairs.len);
    for (size_t i = 0; i < selectors->len; i++) {
        for (Str rest = selectors->items[i]; rest.len > 0;) {
            Str term = str_take_until(&rest, ' ');
            StrVec one = {&term, 1, 1};
            ResourceVec base = {0}, head = {0};
            Diag errors[SIDE_COUNT] = {0};
            bool in_base =
                graph_select(arena, revisions->graphs[SIDE_BASE], &one, &base, &errors[SIDE_BASE]);
            bool in_head =
                graph_select(arena, revisions->graphs[SIDE_HEAD], &one, &head, &errors[SIDE_HEAD]);
            if (!in_base && !in_head) {
                *error = errors[SIDE_HEAD];
                return false;
            }
            mark_selected(gathering, &base);
            mark_selected(gathering, &head);
        }
    }
    return true;
}

static bool is_selected(const Gathering *gathering, const Resource *resource) {
    return !gathering->selected ||
           gathering->selected[pair_of(gathering->revisions, resource)->index];
}

static void add_description(Gathering *gathering, const Resource *head, Str column, Str was,
                            Str now) {
    if (!str_eq(str_trim(was), str_trim(now)))
        vec_push(gathering->revisions->arena, &gathering->diff->descriptions,
                 (DescriptionDiff){head, column, was, now});
}

/* The lists mostly line up, so the search starts at the same position. */
static const DocumentedColumn *find_documented(const Resource *resource, Str key, size_t near) {
    size_t count = resource->documented.len;
    for (size_t i = 0; i < count; i++)
        if (str_eq(resource->documented.items[(near + i) % count].key, key))
            return &resource->documented.items[(near + i) % count];
    return NULL;
}

static void gather_descriptions(Gathering *gathering, const Resource *base, const Resource *head) {
    add_description(gathering, head, (Str){0}, base->description, head->description);
    if (base->documented.items == head->documented.items)
        return;
    for (size_t i = 0; i < head->documented.len; i++) {
        const DocumentedColumn *now = &head->documented.items[i];
        const DocumentedColumn *was = find_documented(base, now->key, i);
        if (find_documented(head, now->key, i) == now)
            add_description(gathering, head, now->name, was ? was->description : (Str){0},
                            now->description);
    }
    for (size_t i = 0; i < base->documented.len; i++) {
        const DocumentedColumn *was = &base->documented.items[i];
        if (!find_documented(head, was->key, i))
            add_description(gathering, head, was->name, was->description, (Str){0});
    }
}

static bool same_parents(const Revisions *revisions, const Resource *base, const Resource *head) {
    bool same = base->parents.len == head->parents.len;
    for (size_t i = 0; same && i < head->parents.len; i++) {
        same = false;
        for (size_t j = 0; !same && j < base->parents.len; j++)
            same = pair_of(revisions, base->parents.items[j]) ==
                   pair_of(revisions, head->parents.items[i]);
    }
    return same;
}

static bool is_redefined(const Revisions *revisions, const Pair *pair) {
    if (pair_is_relation(pair))
        return pair->verdict.own_change;
    /* Losing a parent is no edit to it, and is reported as broken. */
    if (pair->verdict.broken.len > 0 && !pair_is_edited(pair))
        return false;
    return rebuild_check_differs(pair) ||
           !same_parents(revisions, pair->sides[SIDE_BASE], pair->sides[SIDE_HEAD]);
}

static void gather_definition(Gathering *gathering, const Pair *pair) {
    Arena *arena = gathering->revisions->arena;
    Diff *diff = gathering->diff;
    const Resource *base = pair->sides[SIDE_BASE], *head = pair->sides[SIDE_HEAD];
    ResourceKind kind = pair_resource(pair)->kind;
    if (base && head)
        gather_descriptions(gathering, base, head);
    ResourceChanges *changes = pair_is_test(pair)          ? &diff->tests
                               : kind == RESOURCE_SOURCE   ? &diff->sources
                               : kind == RESOURCE_EXPOSURE ? &diff->exposures
                                                           : NULL;
    if (!changes)
        return;
    if (!base)
        vec_push(arena, &changes->added, head);
    else if (!head)
        vec_push(arena, &changes->removed, base);
    else if (is_redefined(gathering->revisions, pair))
        vec_push(arena, &changes->modified, head);
}

static void gather_pair(Gathering *gathering, const Pair *pair) {
    Arena *arena = gathering->revisions->arena;
    Diff *diff = gathering->diff;
    const Verdict *verdict = &pair->verdict;
    bool selected = is_selected(gathering, pair_resource(pair));
    for (size_t i = 0; i < verdict->broken.len; i++)
        if (selected || is_selected(gathering, verdict->broken.items[i].relation))
            vec_push(arena, &diff->broken, verdict->broken.items[i]);
    if (!selected || dags_leave_out(gathering->revisions, pair))
        return;
    if (verdict->listed)
        vec_push(arena, &diff->relations, *verdict->listed);
    for (size_t i = 0; i < verdict->refusals.len; i++)
        vec_push(arena, &diff->refusals, verdict->refusals.items[i]);
    if (!pair_unreadable_file(gathering->revisions, pair))
        gather_definition(gathering, pair);
}

static bool lists_file(const RefusalVec *files, Str path) {
    for (size_t i = 0; i < files->len; i++)
        if (str_eq(files->items[i].why.place.path, path))
            return true;
    return false;
}

static void gather_unreadable(Gathering *gathering) {
    Revisions *revisions = gathering->revisions;
    const RefusalVec *base = &revisions->projects[SIDE_BASE]->unreadable;
    const RefusalVec *head = &revisions->projects[SIDE_HEAD]->unreadable;
    const StrVec *changed = revisions->options->changed_paths;
    for (size_t i = 0; i < head->len; i++) {
        Str path = head->items[i].why.place.path;
        if (!changed || strvec_contains(changed, path) || !lists_file(base, path))
            vec_push(revisions->arena, &gathering->diff->refusals, head->items[i]);
    }
    for (size_t i = 0; i < base->len; i++) {
        Refusal refusal = base->items[i];
        refusal.why = pair_error_at_base(revisions->arena, refusal.why);
        if (!lists_file(head, refusal.why.place.path))
            vec_push(revisions->arena, &gathering->diff->refusals, refusal);
    }
}

static void note_profile_edits(Arena *arena, Diff *diff) {
    ProfileEditVec edits = dbt_profile_edits(arena, diff->base, diff->head);
    for (size_t i = 0; i < edits.len; i++)
        vec_push(arena, &diff->notes,
                 str_format(arena, "%.*s changes %.*s. Both revisions are read with the new one.",
                            STR_ARG(edits.items[i].place.path), STR_ARG(edits.items[i].subject)));
}

/* Such an edit changes nothing here, but may where the project runs with other vars or adapter. */
static void note_disabled_edits(Arena *arena, Diff *diff, const StrVec *changed_paths) {
    const ResourceVec *disabled = &diff->head->disabled_relations;
    Map changed = {0};
    for (size_t i = 0; changed_paths && disabled->len > 0 && i < changed_paths->len; i++)
        map_add(arena, &changed, changed_paths->items[i]);
    StrVec names = {0};
    size_t more = 0;
    for (size_t i = 0; i < disabled->len; i++) {
        const Resource *relation = disabled->items[i];
        if (!map_find(&changed, relation->place.path) || project_find(diff->base, relation->id) ||
            project_find(diff->head, relation->id))
            continue;
        if (names.len < DISABLED_NAMES_SHOWN)
            vec_push(arena, &names, relation->name);
        else
            more++;
    }
    if (more > 0)
        vec_push(arena, &names, str_format(arena, "and %zu more", more));
    Str why = STR("Edited, but disabled under these vars and this adapter, and so not compared: ");
    if (names.len > 0)
        vec_push(arena, &diff->notes,
                 str_concat(arena, why, strvec_join(arena, &names, STR(", "))));
}

/* Neither step reads what the other writes, so they run side by side. */
enum { STEP_REACH, STEP_REBUILD, STEP_COUNT };

static void finish_task(void *context, size_t step, Worker *worker) {
    Gathering *gathering = context;
    if (step == STEP_REACH)
        reach_trace(gathering->revisions, worker);
    else
        gathering->diff->rebuild = rebuild_plan(gathering->revisions, worker);
}

const Diff *diff_projects(Arena *arena, Pool *pool, const Project *base, const Project *head,
                          const DiffOptions *options, Diag *error) {
    Revisions *revisions = pair_revisions(arena, pool, base, head, options);
    Gathering gathering = {revisions, NEW(arena, Diff)};
    Diff *diff = gathering.diff;
    *diff = (Diff){base, head, revisions->graphs[SIDE_BASE], revisions->graphs[SIDE_HEAD]};
    if (options->selectors.len > 0 && !select_pairs(&gathering, &options->selectors, error))
        return NULL;
    diff->revisions = revisions;
    diff->selected = gathering.selected;

    pool_announce(pool, "Rendering both revisions");
    survey_pairs(revisions);
    pool_announce(pool, "Comparing");
    decide_all(revisions);
    pool_for(pool, STEP_COUNT, finish_task, &gathering);

    gather_unreadable(&gathering);
    for (size_t i = 0; i < revisions->pairs.len; i++)
        gather_pair(&gathering, revisions->pairs.items[i]);
    dags_compare(revisions, diff);
    note_profile_edits(arena, diff);
    note_disabled_edits(arena, diff, options->changed_paths);
    if (gathering.selected && diff->rebuild.entries.len > 0)
        vec_push(arena, &diff->notes,
                 STR("The rebuild set is for the whole change, not only for what is selected."));
    return diff;
}
