#include "review/run.h"

#include "review/findings.h"
#include "review/observe.h"
#include "review/rules.h"
#include "review/warehouse/interrupt.h"

typedef struct {
    Review *review;
    Connection *connection;
    const ReviewWatcher *watcher;
    ReviewNodeVec nodes; /* those that are built */
    Scratch scratch;
    const BuildResult *built;
} Run;

ReviewError review_setup_error(SetupFailure failure) {
    static const ReviewError errors[] = {
        [SETUP_NO_DRIVER] = REVIEW_NO_DRIVER,
        [SETUP_CANNOT_CONNECT] = REVIEW_CANNOT_CONNECT,
        [SETUP_UNREACHABLE] = REVIEW_UNREACHABLE,
        [SETUP_SCHEMA_EXISTS] = REVIEW_SCHEMA_EXISTS,
        [SETUP_CANNOT_CREATE] = REVIEW_CANNOT_CREATE,
    };
    return errors[failure];
}

bool review_needs_warehouse(const Review *review) {
    for (size_t i = 0; i < review->nodes.len; i++)
        if (review_builds(review->nodes.items[i]))
            return true;
    for (size_t i = 0; i < review->tests.len; i++)
        if (review->tests.items[i].not_run.len == 0)
            return true;
    return false;
}

static void begin_step(const Run *run, Str line, size_t total) {
    progress_begin(run->watcher->progress, str_to_c(run->review->arena, line), total);
    run->watcher->tell(run->watcher->context, line, false);
}

/* Ends the review if a signal came, or if `error` was the connection's last word. */
static bool may_go_on(const Run *run, const Diag *error) {
    Review *review = run->review;
    Diag why = {0};
    if (interrupt_signal() != 0) {
        diag_set(review->arena, &why, (Place){0}, "the review was interrupted by signal %d",
                 interrupt_signal());
        return review_fail(review, REVIEW_INTERRUPTED, &why);
    }
    if (diag_failed(error) && connection_is_lost(run->connection))
        return review_fail(review, REVIEW_CONNECTION_LOST, error);
    return true;
}

/* ---- The baseline ---- */

static bool refuse_target(const Run *run, const ReviewNode *first, size_t count) {
    Review *review = run->review;
    RelationName name = observe_deployed_name(review, first);
    Diag error;
    diag_set(review->arena, &error, (Place){0}, "'%.*s' has %s %.*s.%.*s",
             STR_ARG(review->settings.against),
             count > 1 ? "none of the tables to compare with, such as" : "no table",
             STR_ARG(name.schema), STR_ARG(name.identifier));
    diag_hint(review->arena, &error,
              "Check that --against names the right target, and that it has been built.");
    return review_fail(review, REVIEW_WRONG_TARGET, &error);
}

static bool find_deployed(const Run *run) {
    Review *review = run->review;
    const ReviewNode *first = NULL;
    size_t expected = 0, found = 0;
    for (size_t i = 0; i < run->nodes.len; i++) {
        ReviewNode *node = run->nodes.items[i];
        StoredKind kind = STORED_NOTHING;
        Diag error = {0};
        bool is_read =
            connection_describe(review->arena, run->connection, observe_deployed_name(review, node),
                                &kind, NULL, &error);
        if (!may_go_on(run, &error))
            return false;
        node->is_deployed = is_read && kind != STORED_NOTHING;
        /* The database of a new node need not exist yet. */
        if (!observe_had_relation(review, node))
            continue;
        if (!is_read)
            return review_fail(review, REVIEW_UNREACHABLE, &error);
        node->is_missing = !node->is_deployed;
        first = first ? first : node;
        expected++;
        found += node->is_deployed;
    }
    return found > 0 || !first || refuse_target(run, first, expected);
}

/* ---- Building ---- */

static void announce_hooks(const Run *run) {
    for (size_t i = 0; i < run->nodes.len; i++) {
        const ReviewNode *node = run->nodes.items[i];
        for (size_t j = 0; j < node->hooks.len; j++) {
            Str line = str_format(run->review->arena, "%.*s runs its %.*s", STR_ARG(node->name),
                                  STR_ARG(node->hooks.items[j]));
            run->watcher->tell(run->watcher->context, line, true);
        }
    }
}

static const BuildResult *build_pass(const Run *run, BuildPass *pass, Str line) {
    Review *review = run->review;
    pass->project = review->diff->head;
    pass->concurrency = review->settings.concurrency;
    pass->progress = run->watcher->progress;
    begin_step(run, line, pass->resources.len);
    const BuildResult *result = build_run(review->arena, &run->scratch, pass);
    if (may_go_on(run, &(Diag){0}) && diag_failed(&result->lost))
        review_fail(review, REVIEW_CONNECTION_LOST, &result->lost);
    return review->failure == REVIEW_NO_ERROR ? result : NULL;
}

/* The old rows of a copy would hide what the branch does to them. */
static bool needs_full_refresh(const Review *review, const ReviewNode *node) {
    bool is_outdated =
        !observe_had_relation(review, node) || (node->entry && node->entry->full_refresh);
    return is_outdated && node->is_deployed &&
           str_is(node->resource->materialization, "incremental");
}

static bool reruns_on_copy(const Run *run, const ReviewNode *node) {
    return needs_full_refresh(run->review, node) && !run->review->settings.no_clone;
}

/* A snapshot keeps a row as it is until its strategy sees it change. */
static bool reruns_afresh(const Run *run, const ReviewNode *node) {
    (void)run;
    return node->resource->kind == RESOURCE_SNAPSHOT && node->build->start != START_FULL;
}

static bool build_again(const Run *run, BuildPass pass, Str line,
                        bool (*is_wanted)(const Run *, const ReviewNode *)) {
    for (size_t i = 0; i < run->nodes.len; i++) {
        const ReviewNode *node = run->nodes.items[i];
        if (node->build->status == BUILD_DONE && is_wanted(run, node))
            vec_push(run->review->arena, &pass.resources, node->resource);
    }
    if (pass.resources.len == 0)
        return true;
    const BuildResult *result = build_pass(run, &pass, line);
    for (size_t i = 0; result && i < run->nodes.len; i++)
        if (!run->nodes.items[i]->rerun)
            run->nodes.items[i]->rerun = build_find(result, run->nodes.items[i]->id);
    return result != NULL;
}

static bool build_and_test(Run *run) {
    Review *review = run->review;
    Map refreshed = {0};
    BuildPass pass = {.refreshed = &refreshed};
    pass.in_full = review->settings.no_clone ? "--no-clone was given" : NULL;
    for (size_t i = 0; i < run->nodes.len; i++) {
        vec_push(review->arena, &pass.resources, run->nodes.items[i]->resource);
        if (needs_full_refresh(review, run->nodes.items[i]))
            map_add(review->arena, &refreshed, run->nodes.items[i]->id);
    }
    for (size_t i = 0; i < review->tests.len; i++)
        if (review->tests.items[i].not_run.len == 0)
            vec_push(review->arena, &pass.resources, review->tests.items[i].test);

    announce_hooks(run);
    const BuildResult *result = build_pass(
        run, &pass, str_concat(review->arena, STR("Building and testing in "), review->schema));
    if (!result)
        return false;
    run->built = result;
    for (size_t i = 0; i < run->nodes.len; i++)
        run->nodes.items[i]->build = build_find(result, run->nodes.items[i]->id);
    for (size_t i = 0; i < review->tests.len; i++)
        review->tests.items[i].result = build_find(result, review->tests.items[i].test->id);
    BuildPass on_copies = {.under = result, .suffix = "__incremental"};
    BuildPass afresh = {.under = result, .suffix = "__afresh", .in_full = "a copy hides old rows"};
    return build_again(run, on_copies, STR("Running incremental models on copies"),
                       reruns_on_copy) &&
           build_again(run, afresh, STR("Taking snapshots afresh"), reruns_afresh);
}

/* ---- Comparing ---- */

static void note_gap(Review *review, ReviewNode *node, Diag why) {
    why.place = node->place;
    node->reason = why.message;
    review_add_gap(review, node->name, "comparison", why);
}

static bool compare_node(const Run *run, Observer *observer, ReviewNode *node) {
    Review *review = run->review;
    Diag error = {0};
    if (!node->is_deployed && !observe_had_relation(review, node)) {
        node->reason = node->base ? STR("it had no table, so there is nothing to compare with")
                                  : STR("it is new, so there is nothing to compare with");
        return true;
    }
    if (!node->is_deployed) {
        diag_set(review->arena, &error, node->place, "'%.*s' has no table for it",
                 STR_ARG(review->settings.against));
        note_gap(review, node, error);
        return true;
    }
    node->data = observe_node(observer, node, node->build, &error);
    if (node->data && node->rerun && node->rerun->status == BUILD_DONE)
        node->rerun_data = observe_node(observer, node, node->rerun, &error);
    if (!may_go_on(run, &error))
        return false;
    if (diag_failed(&error)) {
        error.message = str_concat(review->arena, STR("the comparison failed: "), error.message);
        note_gap(review, node, error);
    }
    return true;
}

static bool compare_all(const Run *run) {
    Review *review = run->review;
    Observer observer = {review, &run->scratch, run->built, {review}};
    if (run->nodes.len > 0)
        begin_step(run, str_concat(review->arena, STR("Comparing with "), review->settings.against),
                   run->nodes.len);
    for (size_t i = 0; i < run->nodes.len; i++) {
        ReviewNode *node = run->nodes.items[i];
        if (node->build->status == BUILD_DONE && !compare_node(run, &observer, node))
            return false;
        findings_of_node(review, node);
        progress_advance(run->watcher->progress);
    }
    rules_warn_of_unknown_columns(review);
    return true;
}

/* ---- The whole ---- */

static bool make_schema(Run *run) {
    Review *review = run->review;
    Str name = scratch_new_name(review->arena, review->settings.schema_prefix, review->head.commit);
    SetupFailure failure = SETUP_CANNOT_CREATE;
    Diag error = {0};
    bool is_made =
        scratch_create(review->arena, run->connection, name, &run->scratch, &failure, &error);
    if (run->scratch.is_created)
        review->schema = name;
    return may_go_on(run, &error) &&
           (is_made || review_fail(review, review_setup_error(failure), &error));
}

void review_run(Review *review, Connection *connection, const ReviewWatcher *watcher) {
    Run run = {review, connection, watcher};
    for (size_t i = 0; i < review->nodes.len; i++)
        if (review_builds(review->nodes.items[i]))
            vec_push(review->arena, &run.nodes, review->nodes.items[i]);
    if (!connection) {
        findings_of_readers(review);
        return;
    }
    if (!find_deployed(&run))
        return;
    if (make_schema(&run) && build_and_test(&run) && compare_all(&run))
        findings_of_readers(review);

    Diag error = {0};
    progress_begin(watcher->progress, "Dropping the review's schema", 0);
    review->is_dropped = scratch_drop(review->arena, &run.scratch, &error);
    if (!review->is_dropped)
        review_fail(review, REVIEW_CANNOT_DROP, &error);
}
