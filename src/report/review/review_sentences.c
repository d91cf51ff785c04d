/* review_sentences.c - findings, their causes and a node's notes, in words. */
#include "report/review/review_words.h"

/* ---- Findings ---- */

StrVec review_column_names(Arena *out, const ComparedColumnVec *columns) {
    StrVec names = {0};
    for (size_t i = 0; i < columns->len; i++)
        vec_push(out, &names, columns->items[i]->name);
    return names;
}

static Str key_text(Arena *out, const KeyCheck *key) {
    StrVec names =
        key->unusable.len > 0 ? key->candidate.names : review_column_names(out, &key->columns);
    Str joined = strvec_join(out, &names, STR(", "));
    return names.len > 1 ? str_format(out, "(%.*s)", STR_ARG(joined)) : joined;
}

static Str describe_failure(Arena *out, const ReviewFinding *finding) {
    const BuildNode *build = finding->build;
    if (finding->kind == FOUND_RERUN_FAILED)
        return str_concat(out, STR("fails on its existing table, unless it is fully refreshed: "),
                          build->why.message);
    if (build->status == BUILD_FAILED)
        return str_concat(out,
                          finding->kind == FOUND_TEST_FAILED ? STR("could not run: ")
                                                             : STR("failed to build: "),
                          build->why.message);
    if (diag_failed(&build->why))
        return str_concat(out, STR("failed: "), build->why.message);
    return str_concat(out, STR("failed on "), review_count(out, build->failures, "row"));
}

static Str describe_lone_rows(Arena *out, const Review *review, const ReviewFinding *finding) {
    bool is_keyed = finding->data->method == METHOD_KEYED;
    Str count = review_count(out, finding->tally->count, is_keyed ? "key" : "row");
    Str side = finding->kind == FOUND_BRANCH_ONLY ? STR("the branch") : review->settings.against;
    return str_format(out, "%.*s only in %.*s", STR_ARG(count), STR_ARG(side));
}

static Str describe_row_count(Arena *out, const Review *review, const DataDiff *data) {
    Str now = review_count(out, data->branch_rows, "row");
    Str was = review_count(out, data->target_rows, "");
    return str_format(out, "%.*s, and %.*s has %.*s", STR_ARG(now),
                      STR_ARG(review->settings.against), STR_ARG(was));
}

static Str describe_difference(Arena *out, const Review *review, const ReviewFinding *finding) {
    const ComparedColumn *column = finding->column;
    const DataDiff *data = finding->data;
    switch (finding->kind) {
    case FOUND_COLUMN_REMOVED:
        return STR("was removed");
    case FOUND_COLUMN_RETYPED:
        return str_format(out, "was %.*s, and is now %.*s", STR_ARG(column->target.type->name),
                          STR_ARG(column->branch.type->name));
    case FOUND_COLUMN_ADDED:
        return str_concat(out, STR("was added, as "), column->branch.type->name);
    case FOUND_REPEATED_KEYS:
        return FILL(out, "its key {key} is not unique: {count} on more than one row",
                    {"key", key_text(out, finding->key)},
                    {"count", review_count(out, finding->tally->count, "value")});
    case FOUND_ROW_COUNT:
        return describe_row_count(out, review, data);
    case FOUND_BRANCH_ONLY:
    case FOUND_TARGET_ONLY:
        return describe_lone_rows(out, review, finding);
    case FOUND_CHANGED_VALUES:
        return FILL(out, "{count} of {all} changed",
                    {"count", review_count(out, finding->tally->count, "")},
                    {"all", review_count(out, data->same + data->changed, "value")});
    case FOUND_BROKEN_READER:
        return str_format(
            out, "still reads %.*s%s%.*s, which is gone", STR_ARG(finding->broken->relation->name),
            finding->broken->column.len > 0 ? "." : "", STR_ARG(finding->broken->column));
    case FOUND_BUILD_FAILED:
    case FOUND_RERUN_FAILED:
    case FOUND_TEST_FAILED:
        break;
    }
    return describe_failure(out, finding);
}

Str review_finding_message(Arena *out, const Review *review, const ReviewFinding *finding) {
    Str message = describe_difference(out, review, finding);
    if (finding->data && finding->data == finding->node->rerun_data)
        return str_concat(out, message,
                          finding->resource->kind == RESOURCE_SNAPSHOT
                              ? STR(", when it is taken afresh")
                              : STR(", after an incremental run"));
    if (finding->data && finding->data->since.len > 0 && finding->tally)
        return str_concat(out, message, STR(", in the window"));
    return message;
}

static Str describe_whole_cause(Arena *out, const ReviewNode *node) {
    const RelationDiff *change = node->change;
    const char *pattern = "the rows of {node} changed";
    if (!change)
        pattern = "the declaration of {node} changed";
    else if (change->status == STATUS_ADDED)
        pattern = "{node} is new";
    else if (change->rows.semantic == SEMANTIC_INDETERMINATE)
        pattern = "{node} changed, in a way that could not be analysed";
    else if (change->rows.added.len + change->rows.removed.len > 0)
        pattern = "the conditions of {node} changed";
    else if (change->config.len > 0)
        pattern = "the config of {node} changed";
    return FILL(out, pattern, {"node", node->name});
}

Str review_cause_message(Arena *out, const ReviewCause *cause) {
    static const char *const patterns[] = {
        [COLUMN_ADDED] = "{node}.{column} was added",
        [COLUMN_REMOVED] = "{node}.{column} was removed",
        [COLUMN_RETYPED] = "the type of {node}.{column} changed",
        [COLUMN_CHANGED] = "the formula of {node}.{column} changed",
    };
    if (!cause->column)
        return describe_whole_cause(out, cause->node);
    const ColumnChange *change = &cause->column->change;
    const char *pattern = patterns[change->kind];
    if (change->kind == COLUMN_CHANGED && cause->node->resource->kind == RESOURCE_SEED)
        pattern = "the cells of {node}.{column} changed";
    else if (change->kind == COLUMN_CHANGED && str_eq(change->was, change->now))
        pattern = "{node}.{column} is computed from other rows";
    else if (change->kind == COLUMN_RETYPED && !str_eq(change->was, change->now))
        pattern = patterns[COLUMN_CHANGED];
    return FILL(out, pattern, {"node", cause->node->name}, {"column", change->name});
}

/* ---- Notes ---- */

static void add_start_notes(Arena *out, const Review *review, const ReviewNode *node,
                            StrVec *notes) {
    static const char *const starts[] = {
        [START_FULL] = "built in full: {why}",
        [START_COPY] = "started from a copy: {why}",
        [START_CLONE] = "started from a clone: {why}",
    };
    if (node->build && node->build->start_reason.len > 0)
        vec_push(out, notes,
                 FILL(out, starts[node->build->start], {"why", node->build->start_reason}));
    const DataDiff *data = node->rerun_data;
    if (data && data->method != METHOD_COUNTS && node->resource->kind != RESOURCE_SNAPSHOT)
        vec_push(
            out, notes,
            FILL(out,
                 "also run on a {start} of its table in {target}, which without a full refresh "
                 "gains {gained}, loses {lost} and changes {changed}",
                 {"start", str_from(review_start_id(node->rerun->start))},
                 {"target", review->settings.against},
                 {"gained", review_count(out, data->branch_only.count, "row")},
                 {"lost", review_count(out, data->target_only.count, "")},
                 {"changed", review_count(out, data->changed, "")}));
}

static Str on_both_sides(Arena *out, const Review *review, int64_t branch, int64_t target,
                         const char *noun) {
    return FILL(out, "{branch} in the branch and {target} in {against}",
                {"branch", review_count(out, branch, noun)},
                {"target", review_count(out, target, "")}, {"against", review->settings.against});
}

static void add_key_notes(Arena *out, const Review *review, const KeyCheck *key, StrVec *notes) {
    Str name = key_text(out, key);
    Str origin = str_from(key->candidate.origin);
    Str why = key->unusable;
    if (key->branch.repeated.count + key->target.repeated.count > 0)
        why = str_concat(out, STR("it repeats, for "),
                         on_both_sides(out, review, key->branch.repeated.count,
                                       key->target.repeated.count, "value"));
    if (why.len > 0)
        vec_push(out, notes,
                 FILL(out, "{key}, from {origin}, is no key: {why}", {"key", name},
                      {"origin", origin}, {"why", why}));
    if (key->branch.null_rows + key->target.null_rows > 0)
        vec_push(out, notes,
                 FILL(out, "{key} has a NULL on {rows}; NULL matches NULL", {"key", name},
                      {"rows", on_both_sides(out, review, key->branch.null_rows,
                                             key->target.null_rows, "row")}));
}

static Str describe_tolerance(Arena *out, const DataDiff *data, const ComparedColumn *column) {
    Tolerance tolerance = column->tolerance;
    if (data->method != METHOD_KEYED)
        return str_format(out, "the tolerance for %.*s needs a key, and was not applied",
                          STR_ARG(column->name));
    Buf gap = {out};
    if (tolerance.absolute > 0)
        buf_printf(&gap, "%g%s", tolerance.absolute, tolerance.relative > 0 ? " or " : "");
    if (tolerance.relative > 0)
        buf_printf(&gap, "%g%%", tolerance.relative * 100);
    return FILL(out, "{column} differs within its tolerance of {gap} on {rows}",
                {"column", column->name}, {"gap", buf_str(&gap)},
                {"rows", review_count(out, column->tolerated, "row")});
}

static void add_column_notes(Arena *out, const DataDiff *data, StrVec *notes) {
    Map by_reason = {0};
    for (size_t i = 0; i < data->columns.len; i++) {
        const ComparedColumn *column = data->columns.items[i];
        bool is_unapplied = data->method == METHOD_MULTISET && column->changed.count > 0;
        if (compare_has_tolerance(column) && (column->tolerated > 0 || is_unapplied))
            vec_push(out, notes, describe_tolerance(out, data, column));
        if (column->set_aside.len == 0)
            continue;
        MapEntry *entry = map_entry(out, &by_reason, column->set_aside);
        entry->value = entry->value ? entry->value : NEW(out, StrVec);
        vec_push(out, (StrVec *)entry->value, column->name);
    }
    for (size_t i = 0; i < by_reason.entries.len; i++)
        vec_push(out, notes,
                 FILL(out, "{columns} set aside: {why}",
                      {"columns", report_sentence(out, by_reason.entries.items[i].value)},
                      {"why", by_reason.entries.items[i].key}));
}

StrVec review_node_notes(Arena *out, const Review *review, const ReviewNode *node) {
    StrVec notes = {0};
    if (node->needed_by && review_builds(node))
        vec_push(out, &notes,
                 FILL(out, "also built because {reader} depends on it",
                      {"reader", node->needed_by->name}));
    for (size_t i = 0; i < node->doubts.len; i++)
        vec_push(out, &notes, str_concat(out, STR("not analysed: "), node->doubts.items[i]));
    add_start_notes(out, review, node, &notes);
    const DataDiff *data = node->data;
    if (!data)
        return notes;
    if (data->branch_rows + data->target_rows == 0)
        vec_push(out, &notes, STR("both sides are empty, so its values were not put to the test"));
    if (data->keys.len == 0 && data->branch_only.count > 0 && data->target_only.count > 0)
        vec_push(out, &notes, STR("it has no key; a unique test or --key gives counts by column"));
    if (data->reordered)
        vec_push(out, &notes, STR("its columns stand in another order"));
    for (size_t i = 0; i < data->keys.len; i++)
        add_key_notes(out, review, &data->keys.items[i], &notes);
    add_column_notes(out, data, &notes);
    return notes;
}
