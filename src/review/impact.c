#include "review/impact.h"

#include "graph/schedule.h"

typedef struct {
    Review *review;
    const Schedule *schedule;
    ReviewNode **tasks; /* by their positions in the schedule */
} Survey;

/* No target holds it, so only its readers can show what it does. */
static bool is_inlined(const Review *review, const Resource *resource) {
    return build_is_ephemeral(resource) || build_is_temporary(review->diff->head, resource);
}

static bool is_check(const Resource *resource) {
    return resource->kind == RESOURCE_DATA_TEST || resource->kind == RESOURCE_UNIT_TEST ||
           resource->kind == RESOURCE_EXPOSURE;
}

static ReviewNode *node_for(Review *review, const Resource *resource) {
    ReviewNode **slot = &review->by_index[resource->index];
    if (!*slot) {
        *slot = NEW(review->arena, ReviewNode);
        **slot = (ReviewNode){resource->id, resource->name, resource->place, resource,
                              project_find(review->diff->base, resource->id)};
    }
    return *slot;
}

static void add_input(Review *review, ReviewNode *node, ReviewNode *input) {
    for (size_t i = 0; i < node->inputs.len; i++)
        if (node->inputs.items[i] == input)
            return;
    if (input && input != node)
        vec_push(review->arena, &node->inputs, input);
}

static void obstruct(ReviewNode *node, const ReviewNode *obstacle, Str reason) {
    node->is_stale = true;
    node->obstacle = obstacle;
    node->standing = STANDING_NOT_VALIDATED;
    node->reason = reason;
}

/* ---- Tasks ---- */

static ReviewNode *task_node(Survey *survey, size_t position, Impact impact) {
    const Task *task = &survey->schedule->tasks.items[position];
    ReviewNode *node = NEW(survey->review->arena, ReviewNode);
    *node = (ReviewNode){task->id, task->full_name, task->place, .impact = impact};
    obstruct(node, node, STR("a review never runs a task"));
    vec_push(survey->review->arena, &survey->review->nodes, node);
    return survey->tasks[position] = node;
}

static bool is_edited(const Review *review, const Task *task) {
    return !file_tree_same(review->base.files, review->head.files, task->place.path);
}

/* Python is not compared, so any edit to a loader's file may change what it loads. */
static void add_edited_loaders(Survey *survey) {
    Review *review = survey->review;
    for (size_t i = 0; i < survey->schedule->tasks.len; i++) {
        const Task *task = &survey->schedule->tasks.items[i];
        if (!is_edited(review, task))
            continue;
        for (size_t j = 0; j < task->writes.len; j++) {
            if (task->writes.items[j]->has_sql)
                continue;
            ReviewNode *loader =
                survey->tasks[i] ? survey->tasks[i] : task_node(survey, i, IMPACT_CHANGED);
            add_input(review, node_for(review, task->writes.items[j]), loader);
        }
    }
}

/* A task that is gone leaves nothing to validate, and one that runs dbt is its models. */
static void add_changed_tasks(Survey *survey) {
    const Review *review = survey->review;
    for (size_t i = 0; i < review->diff->dags.len; i++) {
        const DagDiff *dag = &review->diff->dags.items[i];
        for (size_t j = 0; j < dag->tasks.len; j++) {
            const Task *task = dag->tasks.items[j].head;
            if (!task || task->runs.len > 0 ||
                (!is_edited(review, task) && dag->tasks.items[j].sql == SEMANTIC_EQUIVALENT))
                continue;
            size_t position = (size_t)(task - survey->schedule->tasks.items);
            if (!survey->tasks[position])
                task_node(survey, position, IMPACT_CHANGED);
        }
    }
}

static void add_task_below(Survey *survey, size_t position, ReviewNode *above) {
    bool is_new = !survey->tasks[position];
    ReviewNode *node =
        is_new ? task_node(survey, position, IMPACT_AFFECTED) : survey->tasks[position];
    if (node->impact == IMPACT_AFFECTED && (is_new || above->resource))
        add_input(survey->review, node, above);
    const PositionVec *later = &survey->schedule->tasks.items[position].precedes;
    for (size_t i = 0; is_new && i < later->len; i++)
        add_task_below(survey, later->items[i], node);
}

static ReviewNode *first_stale(const Review *review, const ResourceVec *resources) {
    for (size_t i = 0; i < resources->len; i++) {
        ReviewNode *node = review_node(review, resources->items[i]);
        if (node && node->is_stale)
            return node;
    }
    return NULL;
}

/* A task that only runs dbt is its models, and so is no node itself. */
static void add_tasks_below(Survey *survey) {
    const Schedule *schedule = survey->schedule;
    for (size_t i = 0; i < schedule->tasks.len; i++) {
        const Task *task = &schedule->tasks.items[i];
        ReviewNode *read = first_stale(survey->review, &task->reads);
        ReviewNode *above = first_stale(survey->review, &task->runs);
        if (read)
            add_task_below(survey, i, read);
        if (survey->tasks[i] && survey->tasks[i]->impact == IMPACT_CHANGED)
            above = survey->tasks[i];
        for (size_t j = 0; above && j < task->precedes.len; j++)
            if (schedule->tasks.items[task->precedes.items[j]].runs.len == 0)
                add_task_below(survey, task->precedes.items[j], above);
    }
}

/* ---- Resources ---- */

static bool is_relocated(const ReviewNode *node) {
    return !node->base || build_is_ephemeral(node->base) ||
           !str_eq(node->base->table_key, node->resource->table_key);
}

static bool has_own_change(const ReviewNode *node) {
    return node->change && node->change->semantic != SEMANTIC_EQUIVALENT;
}

/* A changed source or ephemeral model can be checked only through those that read it. */
static bool stands_for_change(const ReviewNode *node) {
    for (size_t i = 0; i < node->inputs.len; i++)
        if (node->inputs.items[i]->standing == STANDING_PASSES_ON &&
            node->inputs.items[i]->impact == IMPACT_CHANGED)
            return true;
    return false;
}

static const ReviewNode *stale_input(const ReviewNode *node) {
    for (size_t i = 0; i < node->inputs.len; i++)
        if (node->inputs.items[i]->is_stale)
            return node->inputs.items[i];
    return NULL;
}

/* The diff does not follow a loader, so it has no entries for what one reaches. */
static const ReviewNode *loader_above(const ReviewNode *node) {
    for (size_t i = 0; i < node->inputs.len; i++) {
        const ReviewNode *obstacle = node->inputs.items[i]->obstacle;
        if (obstacle && !obstacle->resource)
            return obstacle;
    }
    return NULL;
}

static Impact impact_of(const Review *review, const ReviewNode *node) {
    const RebuildEntry *entry = node->entry;
    if (has_own_change(node) || node->impact == IMPACT_CHANGED)
        return IMPACT_CHANGED;
    if (!entry && is_inlined(review, node->resource) && stands_for_change(node))
        return IMPACT_CHANGED;
    if (!entry) {
        bool passes_on = is_inlined(review, node->resource) ||
                         node->resource->kind == RESOURCE_SOURCE ||
                         node->resource->kind == RESOURCE_TABLE;
        return passes_on && stale_input(node) ? IMPACT_AFFECTED : IMPACT_SAME;
    }
    switch (entry->cause) {
    case REBUILD_CHANGED:
    case REBUILD_CONFIG:
        return IMPACT_CHANGED;
    case REBUILD_WITH_PARENT:
        return entry->assumes_names || is_relocated(node) ? IMPACT_CHANGED : IMPACT_SAME;
    case REBUILD_READS_CHANGE:
    case REBUILD_UNKNOWN:
    case REBUILD_POLICY:
        break;
    }
    return (node->change && node->change->edited) || entry->routine || stands_for_change(node)
               ? IMPACT_CHANGED
               : IMPACT_AFFECTED;
}

static Str why_proved(Arena *out, const ReviewNode *node) {
    const RelationDiff *change = node->change;
    if (change && change->proved_with.len > 0) {
        Str names = strvec_join(out, &change->proved_with, STR(", "));
        return str_format(out, "equivalent together with %.*s", STR_ARG(names));
    }
    if (change && !stale_input(node))
        return STR("equivalent");
    return STR("reads nothing that differs");
}

static bool is_parent(const Resource *resource, const Resource *other) {
    for (size_t i = 0; i < resource->parents.len; i++)
        if (resource->parents.items[i] == other)
            return true;
    return false;
}

/* A table that dbt's SQL names without ref, or that a source is declared over, is the target's. */
static const ReviewNode *read_without_ref(const Review *review, const ReviewNode *node) {
    const Resource *resource = node->resource;
    if (project_has_statements(review->diff->head, resource))
        return NULL;
    const TableVec *tables = &review_analysis(review, resource)->tables;
    for (size_t i = 0; i < tables->len; i++) {
        const Resource *owner = project_find_table(review->diff->head, tables->items[i]->key);
        const ReviewNode *other = review_node(review, owner);
        if (other && other->entry && other != node && !is_parent(resource, owner) &&
            other->entry->cause != REBUILD_WITH_PARENT && other->entry->cause != REBUILD_CONFIG)
            return other;
    }
    return NULL;
}

/* dbt refuses to run a project in which two resources would build one relation. */
static const Resource *find_namesake(const Review *review, const ReviewNode *node) {
    const ResourceVec *all = &review->diff->head->resources;
    for (size_t i = 0; node->entry && is_relocated(node) && i < all->len; i++) {
        const Resource *other = all->items[i];
        if (other != node->resource && other->kind <= RESOURCE_SNAPSHOT && !other->is_dormant &&
            !build_is_ephemeral(other) && str_eq(other->table_key, node->resource->table_key))
            return other;
    }
    return NULL;
}

static bool is_newly_dropped(const Review *review, const ReviewNode *node) {
    return node->base && build_skips_drop(review->diff->head, node->resource) &&
           !build_skips_drop(review->diff->base, node->base);
}

static const char *obstacle_noun(const ReviewNode *obstacle) {
    if (!obstacle->resource)
        return "task ";
    return obstacle->resource->kind == RESOURCE_MODEL && !obstacle->resource->has_sql
               ? "Python model "
               : "";
}

static void find_obstacle(Review *review, ReviewNode *node) {
    Arena *out = review->arena;
    const Resource *resource = node->resource;
    Diag why = {0};
    for (size_t i = 0; i < node->inputs.len && !node->obstacle; i++) {
        const ReviewNode *obstacle = node->inputs.items[i]->obstacle;
        if (obstacle)
            obstruct(node, obstacle,
                     str_format(out, "reads %s%.*s, which a review does not rebuild",
                                obstacle_noun(obstacle), STR_ARG(obstacle->name)));
    }
    const ReviewNode *unreferenced = read_without_ref(review, node);
    const Resource *namesake = find_namesake(review, node);
    if (resource->kind == RESOURCE_MODEL && !resource->has_sql)
        obstruct(node, node, STR("a review never runs a Python model"));
    else if (node->obstacle)
        return;
    else if (resource->kind == RESOURCE_TABLE && resource->has_sql)
        obstruct(node, node, STR("a task writes it, and a review never runs a task"));
    else if (is_newly_dropped(review, node))
        obstruct(node, node, STR("the branch drops it, so there may be nothing left to compare"));
    else if (namesake)
        obstruct(
            node, node,
            str_format(out, "it would overwrite the relation of %.*s", STR_ARG(namesake->name)));
    else if (resource->kind == RESOURCE_TABLE)
        obstruct(node, node, STR("a review does not alter a table that no model builds"));
    else if (node->entry && node->entry->routine)
        obstruct(node, node,
                 str_format(out, "relies on %.*s, which changed and which a review does not run",
                            STR_ARG(node->entry->routine->name)));
    else if (unreferenced)
        obstruct(node, node,
                 str_format(out, "reads %.*s without ref, and so would read the target's table",
                            STR_ARG(unreferenced->name)));
    else if (resource->kind != RESOURCE_SOURCE &&
             !build_supports(out, review->diff->head, resource, &why))
        obstruct(node, node, why.message);
}

static void judge(Review *review, ReviewNode *node) {
    const Resource *resource = node->resource;
    node->impact = impact_of(review, node);
    if (node->impact == IMPACT_SAME && loader_above(node))
        node->impact = IMPACT_AFFECTED;
    /* A star or a union below it may count on its new order of columns. */
    node->is_stale = node->impact != IMPACT_SAME || (node->entry && node->entry->reshaped);
    if (node->impact == IMPACT_SAME) {
        node->standing = STANDING_PROVED;
        node->reason = why_proved(review->arena, node);
    } else if (resource->kind == RESOURCE_SOURCE ||
               (is_inlined(review, resource) && !is_newly_dropped(review, node))) {
        node->standing = STANDING_PASSES_ON;
        node->reason = STR("checked through its readers");
    } else {
        node->standing = STANDING_NOT_VALIDATED;
    }
    if (node->is_stale)
        find_obstacle(review, node);
}

static void link_inputs(Review *review, const Resource *resource) {
    for (size_t i = 0; i < resource->parents.len; i++) {
        ReviewNode *parent = review_node(review, resource->parents.items[i]);
        /* A refactor has nothing below it. */
        if (parent && (parent->is_stale || parent->inputs.len > 0))
            add_input(review, node_for(review, resource), parent);
    }
    ReviewNode *node = review_node(review, resource);
    if (!node || !node->entry)
        return;
    const TableVec *tables = &review_analysis(review, resource)->tables;
    for (size_t i = 0; i < tables->len; i++) {
        const Resource *owner = project_find_table(review->diff->head, tables->items[i]->key);
        ReviewNode *input = review_node(review, owner);
        if (input && input->is_stale && owner->index < resource->index)
            add_input(review, node, input);
    }
}

static void add_known_changes(Review *review) {
    const Diff *diff = review->diff;
    for (size_t i = 0; i < diff->relations.len; i++) {
        const RelationDiff *change = &diff->relations.items[i];
        if (change->head) {
            node_for(review, change->head)->change = change;
            node_for(review, change->head)->base = change->base;
        }
    }
    for (size_t i = 0; i < diff->rebuild.entries.len; i++) {
        const RebuildEntry *entry = &diff->rebuild.entries.items[i];
        node_for(review, entry->resource)->entry = entry;
    }
    for (size_t i = 0; i < diff->sources.modified.len; i++)
        node_for(review, diff->sources.modified.items[i])->impact = IMPACT_CHANGED;
}

void impact_find(Review *review) {
    Arena *arena = review->arena;
    const ResourceVec *resources = &review->diff->head->resources;
    review->by_index = NEW_ARRAY(arena, ReviewNode *, resources->len);
    static const Schedule no_tasks;
    Survey survey = {review, review->diff->head_schedule ? review->diff->head_schedule : &no_tasks};
    survey.tasks = NEW_ARRAY(arena, ReviewNode *, survey.schedule->tasks.len);

    add_known_changes(review);
    add_edited_loaders(&survey);
    add_changed_tasks(&survey);
    for (size_t i = 0; i < resources->len; i++) {
        const Resource *resource = resources->items[i];
        if (is_check(resource) || resource->kind == RESOURCE_SCRIPT ||
            (resource->is_task_sql && resource_is_bare_query(resource)))
            continue;
        link_inputs(review, resource);
        ReviewNode *node = review_node(review, resource);
        if (node) {
            judge(review, node);
            vec_push(arena, &review->nodes, node);
        }
    }
    add_tasks_below(&survey);
}
