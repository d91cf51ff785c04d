#include "report/review/review_words.h"

/* ---- Codes ---- */

const char *review_error_code(ReviewError error) {
    static const char *const codes[] = {
        [REVIEW_SELECTS_NOTHING] = "C761",  [REVIEW_SELECTS_UNCHANGED] = "C762",
        [REVIEW_SELECTS_LEFT_OUT] = "C763", [REVIEW_WRONG_TARGET] = "C774",
        [REVIEW_CANNOT_WRITE] = "C775",     [REVIEW_NO_TARGET] = "C780",
        [REVIEW_NO_DRIVER] = "C781",        [REVIEW_CANNOT_CONNECT] = "C782",
        [REVIEW_UNREACHABLE] = "C783",      [REVIEW_SCHEMA_EXISTS] = "C784",
        [REVIEW_CANNOT_CREATE] = "C785",    [REVIEW_CONNECTION_LOST] = "C786",
        [REVIEW_INTERRUPTED] = "C787",      [REVIEW_CANNOT_DROP] = "C788",
        [REVIEW_BAD_ARGUMENTS] = "C900",    [REVIEW_BAD_SETTINGS] = "C901",
        [REVIEW_BAD_PROJECT] = "C902",
    };
    _Static_assert(COUNTOF(codes) == REVIEW_CANNOT_WRITE + 1, "each error has its code");
    return codes[error];
}

static const struct {
    const char *id;
    int exit_code;
} statuses[] = {
    [REVIEW_PASSED] = {"passed", 0},         [REVIEW_FINDINGS] = {"findings", 1},
    [REVIEW_INCOMPLETE] = {"incomplete", 2}, [REVIEW_FAILED] = {"failed", 3},
    [REVIEW_PLANNED] = {"planned", 0},
};

const char *review_status_id(ReviewStatus status) {
    return statuses[status].id;
}

int review_exit_code(const Review *review) {
    return statuses[review_status(review)].exit_code;
}

const char *review_standing_id(Standing standing) {
    static const char *const ids[] = {
        [STANDING_PROVED] = "proved",
        [STANDING_PASSES_ON] = "passes_on",
        [STANDING_NOT_VALIDATED] = "not_validated",
        [STANDING_PLANNED] = "planned",
        [STANDING_BUILT] = "built",
        [STANDING_OK] = "ok",
        [STANDING_FINDING] = "finding",
    };
    return ids[standing];
}

const char *review_finding_id(const ReviewFinding *finding) {
    static const char *const ids[] = {
        [FOUND_BUILD_FAILED] = "build_failed",     [FOUND_RERUN_FAILED] = "incremental_run_failed",
        [FOUND_BROKEN_READER] = "broken_reader",   [FOUND_COLUMN_REMOVED] = "column_removed",
        [FOUND_COLUMN_RETYPED] = "column_retyped", [FOUND_COLUMN_ADDED] = "column_added",
        [FOUND_REPEATED_KEYS] = "duplicate_keys",  [FOUND_ROW_COUNT] = "row_count",
        [FOUND_BRANCH_ONLY] = "branch_only",       [FOUND_TARGET_ONLY] = "target_only",
        [FOUND_CHANGED_VALUES] = "changed_values", [FOUND_TEST_FAILED] = "audit_failed",
    };
    bool is_unit_test = finding->resource->kind == RESOURCE_UNIT_TEST;
    return finding->kind == FOUND_TEST_FAILED && is_unit_test ? "unit_test_failed"
                                                              : ids[finding->kind];
}

const char *review_start_id(BuildStart start) {
    static const char *const ids[] = {
        [START_FULL] = "full_refresh", [START_COPY] = "copy", [START_CLONE] = "clone"};
    return ids[start];
}

const char *review_test_id(const Review *review, const ReviewTest *test) {
    static const char *const verdicts[] = {
        [TEST_PASSED] = "passed", [TEST_WARNED] = "warned", [TEST_FAILED] = "failed"};
    if (!test->result)
        return review->is_dry_run && test->not_run.len == 0 ? "planned" : "not_run";
    if (test->result->status == BUILD_DONE)
        return verdicts[test->result->verdict];
    return test->result->status == BUILD_FAILED ? "error" : "not_run";
}

/* ---- Counts ---- */

ReviewSummary review_summary(const Review *review) {
    ReviewSummary summary = {0};
    for (size_t i = 0; i < review->nodes.len; i++) {
        const ReviewNode *node = review->nodes.items[i];
        summary.by_standing[node->standing]++;
        summary.changed += node->impact == IMPACT_CHANGED;
        summary.built += node->build && node->build->status == BUILD_DONE;
        summary.compared += node->data != NULL;
    }
    for (size_t i = 0; review->diff && i < review->diff->relations.len; i++)
        summary.removed += review->diff->relations.items[i].status == STATUS_REMOVED;
    for (size_t i = 0; i < review->findings.len; i++)
        summary.drift += review->findings.items[i].is_drift;
    return summary;
}

TestSummary review_test_summary(const Review *review, ResourceKind kind) {
    TestSummary summary = {.unaffected = kind == RESOURCE_UNIT_TEST
                                             ? review->unaffected_unit_tests
                                             : review->unaffected_data_tests};
    for (size_t i = 0; i < review->tests.len; i++) {
        if (review->tests.items[i].test->kind != kind)
            continue;
        Str id = str_from(review_test_id(review, &review->tests.items[i]));
        summary.planned += str_is(id, "planned");
        summary.passed += str_is(id, "passed");
        summary.warned += str_is(id, "warned");
        summary.failed += str_is(id, "failed") || str_is(id, "error");
        summary.not_run += str_is(id, "not_run");
    }
    return summary;
}

StrVec review_missing_tables(Arena *out, const Review *review) {
    StrVec names = {0};
    for (size_t i = 0; i < review->nodes.len; i++)
        if (review->nodes.items[i]->is_missing)
            vec_push(out, &names, review->nodes.items[i]->name);
    return names;
}

StrVec review_drifted(Arena *out, const Review *review) {
    StrVec names = {0};
    for (size_t i = 0; i < review->findings.len; i++) {
        const ReviewFinding *finding = &review->findings.items[i];
        if (finding->is_drift && (names.len == 0 || !str_eq(vec_last(&names), finding->node->name)))
            vec_push(out, &names, finding->node->name);
    }
    return names;
}

Str review_count(Arena *out, int64_t count, const char *noun) {
    return document_count(out, (size_t)count, noun);
}

/* ---- What changed ---- */

static ChangedItem item_of(const Resource *resource, const char *status) {
    return (ChangedItem){resource->name, resource->id, resource->place.path, resource->kind,
                         .status = status};
}

static void add_items(Arena *out, const ResourceVec *resources, const char *status,
                      ChangedItemVec *items) {
    for (size_t i = 0; i < resources->len; i++)
        vec_push(out, items, item_of(resources->items[i], status));
}

static ChangedItem item_of_node(const ReviewNode *node) {
    ChangedItem item = {node->name,           node->id,
                        node->place.path,     .is_task = !node->resource,
                        .status = "modified", .node = node};
    item.kind = node->resource ? node->resource->kind : RESOURCE_SCRIPT;
    if (node->change && node->change->status == STATUS_ADDED)
        item.status = "added";
    else if (node->impact == IMPACT_SAME)
        item.what = node->reason;
    else if (node->entry && node->entry->cause == REBUILD_UNKNOWN && node->change &&
             node->change->edited)
        item.what = STR("only a build can show its effect");
    else if (node->entry)
        item.what = node->entry->reason;
    else if (item.is_task)
        item.what = STR("its file or its SQL was edited");
    return item;
}

ChangedItemVec review_changed_items(Arena *out, const Review *review) {
    ChangedItemVec items = {0};
    const Diff *diff = review->diff;
    for (size_t i = 0; i < review->nodes.len; i++) {
        const ReviewNode *node = review->nodes.items[i];
        if (node->impact == IMPACT_CHANGED || (node->change && node->change->edited))
            vec_push(out, &items, item_of_node(node));
    }
    if (!diff)
        return items;
    for (size_t i = 0; i < diff->relations.len; i++)
        if (diff->relations.items[i].status == STATUS_REMOVED)
            vec_push(out, &items, item_of(diff->relations.items[i].base, "removed"));
    const ResourceChanges *lists[] = {&diff->sources, &diff->tests, &diff->exposures};
    for (size_t i = 0; i < COUNTOF(lists); i++) {
        add_items(out, &lists[i]->added, "added", &items);
        if (lists[i] != &diff->sources)
            add_items(out, &lists[i]->modified, "modified", &items);
        add_items(out, &lists[i]->removed, "removed", &items);
    }
    return items;
}
