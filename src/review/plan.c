#include "review/plan.h"

#include "graph/select.h"
#include "review/impact.h"
#include "review/rules.h"

/* What a reader of some node would find. */
typedef struct {
    bool any_built;
    const ReviewNode *missing; /* differs, and is not built */
} Needs;

typedef struct {
    Review *review;
    bool *selected; /* for each of the head's resources; NULL if there is no selection */
    Map edited_tests;
    Needs *needs; /* for each of the head's resources */
} Planner;

static bool is_selected(const Planner *planner, const Resource *resource) {
    return !planner->selected || (resource && planner->selected[resource->index]);
}

/* ---- The policy ---- */

static bool is_marked_critical(const Review *review, const Resource *resource) {
    if (!resource)
        return false;
    for (size_t i = 0; i < resource->tags.len; i++)
        if (strvec_contains(&review->settings.critical_tags, resource->tags.items[i]))
            return true;
    const Data *ours = review_meta(resource->config, resource->properties, "downwind");
    return data_bool_or(review_meta(resource->config, resource->properties, "critical"), false) ||
           data_bool_or(data_get(ours, "critical"), false);
}

/* Whatever a wanted node reads is wanted too, wherever the target's relation will not do. */
static void want_inputs(Review *review) {
    for (size_t i = review->nodes.len; i-- > 0;) {
        const ReviewNode *node = review->nodes.items[i];
        for (size_t j = 0; node->is_wanted && j < node->inputs.len; j++) {
            ReviewNode *input = node->inputs.items[j];
            if (!input->is_stale || input->is_wanted)
                continue;
            input->is_wanted = true;
            input->needed_by = node->needed_by ? node->needed_by : node;
        }
    }
}

static void apply_policy(Review *review) {
    Downstream policy = review->settings.downstream;
    for (size_t i = 0; i < review->nodes.len; i++) {
        ReviewNode *node = review->nodes.items[i];
        /* A branch cannot escape a check by taking the mark away. */
        node->is_critical =
            is_marked_critical(review, node->resource) || is_marked_critical(review, node->base);
        bool is_covered =
            policy == DOWNSTREAM_ALL || (policy == DOWNSTREAM_CRITICAL && node->is_critical);
        bool is_buildable_kind = node->resource && node->resource->kind <= RESOURCE_SNAPSHOT &&
                                 node->standing != STANDING_PASSES_ON;
        if (node->impact == IMPACT_CHANGED)
            node->is_wanted = node->standing != STANDING_PASSES_ON;
        else
            node->is_wanted = node->impact == IMPACT_AFFECTED && is_covered && is_buildable_kind;
    }
    want_inputs(review);
    /* What lies on the way to a critical model is simply the policy. */
    for (size_t i = 0; i < review->nodes.len; i++) {
        ReviewNode *node = review->nodes.items[i];
        if (node->needed_by && node->needed_by->is_critical && policy == DOWNSTREAM_CRITICAL)
            node->needed_by = NULL;
    }
}

/* ---- The selection ---- */

static bool is_checkable(const Planner *planner, const Resource *resource) {
    const ReviewNode *node = review_node(planner->review, resource);
    if (!node)
        return map_find(&planner->edited_tests, resource->id) != NULL;
    return review_builds(node) || node->standing == STANDING_PROVED;
}

static bool refuse_selector(Review *review, Str selector, const ReviewNode *left_out) {
    Arena *arena = review->arena;
    Diag error;
    if (!left_out) {
        diag_set(arena, &error, (Place){0},
                 "'%.*s' selects only what the branch did not change, with no change above it",
                 STR_ARG(selector));
        diag_hint(arena, &error, "`downwind review --dry-run` lists what can be selected.");
        return review_fail(review, REVIEW_SELECTS_UNCHANGED, &error);
    }
    if (left_out->reason.len > 0) {
        diag_set(arena, &error, (Place){0},
                 "'%.*s' selects nothing that a review builds (%.*s: %.*s)", STR_ARG(selector),
                 STR_ARG(left_out->name), STR_ARG(left_out->reason));
        diag_hint(arena, &error, "`downwind review --dry-run` lists what can be selected.");
    } else {
        diag_set(arena, &error, (Place){0}, "'%.*s' selects only what --downstream %s leaves out",
                 STR_ARG(selector), review_downstream_name(review->settings.downstream));
        diag_hint(arena, &error, "Add --downstream all.");
    }
    return review_fail(review, REVIEW_SELECTS_LEFT_OUT, &error);
}

static bool add_selector(Planner *planner, Str selector) {
    Review *review = planner->review;
    ResourceVec picked = {0};
    Diag error = {0};
    if (!graph_select(review->arena, review->diff->head_graph, &(StrVec){&selector, 1, 1}, &picked,
                      &error))
        return review_fail(review, REVIEW_SELECTS_NOTHING, &error);
    if (picked.len == 0) {
        diag_set(review->arena, &error, (Place){0}, "nothing matches all of '%.*s'",
                 STR_ARG(selector));
        return review_fail(review, REVIEW_SELECTS_NOTHING, &error);
    }
    bool can_check = false;
    const ReviewNode *left_out = NULL;
    for (size_t i = 0; i < picked.len; i++) {
        planner->selected[picked.items[i]->index] = true;
        can_check |= is_checkable(planner, picked.items[i]);
        left_out = left_out ? left_out : review_node(review, picked.items[i]);
    }
    return can_check || refuse_selector(review, selector, left_out);
}

static bool apply_selection(Planner *planner) {
    Review *review = planner->review;
    const StrVec *selectors = &review->settings.selectors;
    if (selectors->len == 0)
        return true;
    planner->selected = NEW_ARRAY(review->arena, bool, review->diff->head->resources.len);
    for (size_t i = 0; i < selectors->len; i++)
        if (!add_selector(planner, selectors->items[i]))
            return false;
    for (size_t i = 0; i < review->nodes.len; i++) {
        ReviewNode *node = review->nodes.items[i];
        node->needed_by = NULL;
        if (node->is_wanted && node->reason.len == 0 && !is_selected(planner, node->resource))
            node->reason = STR("not selected");
        node->is_wanted &= is_selected(planner, node->resource);
    }
    want_inputs(review);
    return true;
}

/* ---- Nodes ---- */

static void settle_node(Review *review, ReviewNode *node) {
    if (review_builds(node)) {
        node->standing = STANDING_PLANNED;
        node->reason = (Str){0};
        node->hooks = build_hooks(review->arena, node->resource);
    } else if (node->is_wanted && node->obstacle) {
        if (!node->resource || node->resource->kind != RESOURCE_SOURCE)
            review_add_gap(review, node->name, "build", (Diag){node->place, node->reason});
    } else if (node->reason.len == 0) {
        node->reason = review->settings.downstream == DOWNSTREAM_NONE
                           ? STR("left out by --downstream none")
                           : STR("not on a path to a critical model");
    }
}

static bool settle_nodes(Review *review) {
    for (size_t i = 0; i < review->nodes.len; i++)
        settle_node(review, review->nodes.items[i]);
    for (size_t i = 0; i < review->nodes.len; i++) {
        ReviewNode *node = review->nodes.items[i];
        Diag error;
        if (review_builds(node) &&
            !review_settings_rules(review->arena, &review->settings, node->resource, node->base,
                                   &node->rules, &review->warnings, &error))
            return review_fail(review, REVIEW_BAD_SETTINGS, &error);
    }
    return true;
}

/* Where a model is not understood, building it is the check, and one that is left out is listed as
 * such. Anything else stays unchecked. */
static void add_refusals(Review *review) {
    Map nodes = {0}, tests = {0};
    for (size_t i = 0; i < review->nodes.len; i++)
        map_put(review->arena, &nodes, review->nodes.items[i]->name, review->nodes.items[i]);
    for (size_t i = 0; i < review->tests.len; i++)
        map_add(review->arena, &tests, review->tests.items[i].test->name);
    for (size_t i = 0; i < review->refusals.len; i++) {
        const Refusal *refusal = &review->refusals.items[i];
        ReviewNode *node = map_get(&nodes, refusal->node);
        if (node && review_builds(node))
            vec_push(review->arena, &node->doubts, refusal->why.message);
        else if (node ? !node->is_wanted && node->standing != STANDING_NOT_VALIDATED &&
                            node->impact != IMPACT_AFFECTED
                      : !map_find(&tests, refusal->node))
            review_add_gap(review, refusal->node, "analysis", refusal->why);
    }
}

/* ---- Tests ---- */

static void add_needs(const Planner *planner, const ReviewNode *node, Needs *needs) {
    if (!node || !node->resource)
        return;
    const Needs *more = &planner->needs[node->resource->index];
    needs->any_built |= more->any_built;
    needs->missing = needs->missing ? needs->missing : more->missing;
}

static void find_needs(Planner *planner) {
    const Review *review = planner->review;
    planner->needs = NEW_ARRAY(review->arena, Needs, review->diff->head->resources.len);
    for (size_t i = 0; i < review->nodes.len; i++) {
        const ReviewNode *node = review->nodes.items[i];
        if (!node->resource || !node->is_stale)
            continue;
        Needs *needs = &planner->needs[node->resource->index];
        if (node->standing == STANDING_PASSES_ON) {
            needs->any_built =
                node->impact == IMPACT_CHANGED && (node->is_wanted || !planner->selected);
            for (size_t j = 0; j < node->inputs.len; j++)
                add_needs(planner, node->inputs.items[j], needs);
        } else if (review_builds(node)) {
            needs->any_built = true;
        } else if (node->impact != IMPACT_SAME) {
            needs->missing = node;
        }
    }
}

/* A test belongs to its first parent. It may read others, as `relationships` does. */
static void plan_test(Planner *planner, const Resource *test) {
    Review *review = planner->review;
    Needs own = {0}, all = {0};
    for (size_t i = 0; i < test->parents.len; i++) {
        const ReviewNode *parent = review_node(review, test->parents.items[i]);
        add_needs(planner, parent, &all);
        if (i == 0)
            own = all;
    }
    bool is_edited = map_find(&planner->edited_tests, test->id) && is_selected(planner, test);
    bool is_touched = test->kind == RESOURCE_UNIT_TEST ? own.any_built : all.any_built;
    if (!is_edited && !is_touched && !all.missing)
        return;

    ReviewTest planned = {test, .is_wanted = is_edited || (own.any_built && !own.missing)};
    if (all.missing)
        planned.not_run = str_format(review->arena, "reads %.*s, which differs and is not built",
                                     STR_ARG(all.missing->name));
    if (all.missing && planned.is_wanted)
        review_add_gap(review, test->name, "test", (Diag){test->place, planned.not_run});
    vec_push(review->arena, &review->tests, planned);
}

static void plan_tests(Planner *planner) {
    Review *review = planner->review;
    const ResourceVec *all = &review->diff->head->resources;
    for (size_t i = 0; i < all->len; i++) {
        const Resource *test = all->items[i];
        size_t planned = review->tests.len;
        if (test->is_dormant ||
            (test->kind != RESOURCE_DATA_TEST && test->kind != RESOURCE_UNIT_TEST))
            continue;
        plan_test(planner, test);
        if (review->tests.len == planned)
            ++*(test->kind == RESOURCE_DATA_TEST ? &review->unaffected_data_tests
                                                 : &review->unaffected_unit_tests);
    }
}

static void note_edited_tests(Planner *planner) {
    const Diff *diff = planner->review->diff;
    Arena *arena = planner->review->arena;
    for (size_t i = 0; i < diff->tests.added.len; i++)
        map_add(arena, &planner->edited_tests, diff->tests.added.items[i]->id);
    for (size_t i = 0; i < diff->tests.modified.len; i++)
        map_add(arena, &planner->edited_tests, diff->tests.modified.items[i]->id);
    /* A unit test's overrides may take a branch that the proof of its model did not. */
    for (size_t i = 0; i < diff->rebuild.tests.len; i++) {
        const Resource *test = diff->rebuild.tests.items[i];
        const ReviewNode *model =
            test->parents.len > 0 ? review_node(planner->review, test->parents.items[0]) : NULL;
        if (model && model->change && data_get(test->properties, "overrides"))
            map_add(arena, &planner->edited_tests, test->id);
    }
}

bool review_plan(Review *review) {
    Planner planner = {review};
    impact_find(review);
    note_edited_tests(&planner);
    apply_policy(review);
    if (!apply_selection(&planner) || !settle_nodes(review))
        return false;
    find_needs(&planner);
    plan_tests(&planner);
    add_refusals(review);
    rules_warn_of_unknown_models(review);
    return true;
}
