#include "report/diff/diff_report.h"

#include "project/workflow.h"

/* An empty --select is a usage error, and leaving it out builds everything. */
#define SELECTS_NOTHING "tag:downwind_nothing_to_build"

Str diff_report_semantic(Semantic semantic) {
    static const char *const semantics[] = {
        [SEMANTIC_EQUIVALENT] = "equivalent",
        [SEMANTIC_MEANING_CHANGED] = "meaning_changed",
        [SEMANTIC_INDETERMINATE] = "indeterminate",
    };
    return str_from(semantics[semantic]);
}

Str diff_report_status(Status status) {
    static const char *const statuses[] = {
        [STATUS_ADDED] = "added",
        [STATUS_REMOVED] = "removed",
        [STATUS_MODIFIED] = "modified",
    };
    return str_from(statuses[status]);
}

const Resource *diff_report_resource(const RelationDiff *relation) {
    return relation->head ? relation->head : relation->base;
}

static void count_relation(DiffSummary *summary, const RelationDiff *relation) {
    if (relation->status != STATUS_MODIFIED) {
        summary->added += relation->status == STATUS_ADDED;
        summary->removed += relation->status == STATUS_REMOVED;
        summary->breaking += relation->status == STATUS_REMOVED;
        summary->known_breaking += relation->status == STATUS_REMOVED;
        return;
    }
    summary->meaning_changed += relation->semantic == SEMANTIC_MEANING_CHANGED;
    summary->indeterminate += relation->semantic == SEMANTIC_INDETERMINATE;
    summary->equivalent += relation->semantic == SEMANTIC_EQUIVALENT;
    summary->rows_changed += relation->rows.semantic == SEMANTIC_MEANING_CHANGED;
    bool is_built = report_is_built(diff_report_resource(relation));
    for (size_t i = 0; is_built && i < relation->config.len; i++)
        summary->renamed += str_is(relation->config.items[i].key, "name");
    summary->breaking += relation->rows.breaking;
    summary->known_breaking +=
        relation->rows.breaking && relation->rows.semantic != SEMANTIC_INDETERMINATE;
    for (size_t i = 0; i < relation->columns.len; i++) {
        const ColumnDiff *column = &relation->columns.items[i];
        summary->breaking += column->breaking;
        summary->known_breaking += column->breaking && column->semantic != SEMANTIC_INDETERMINATE;
        if (column->change.kind == COLUMN_ADDED)
            summary->columns_added++;
        else if (column->change.kind == COLUMN_REMOVED)
            summary->columns_removed++;
        else if (column->semantic == SEMANTIC_MEANING_CHANGED)
            summary->columns_changed++;
    }
}

DiffSummary diff_report_summary(Arena *scratch, const DiffReport *report) {
    DiffSummary summary = {0};
    Map dags = {0};
    for (size_t i = 0; i < report->diffs.len; i++) {
        const Diff *diff = report->diffs.items[i];
        for (size_t j = 0; j < diff->relations.len; j++)
            count_relation(&summary, &diff->relations.items[j]);
        for (size_t j = 0; j < diff->rebuild.entries.len; j++) {
            RebuildCause cause = diff->rebuild.entries.items[j].cause;
            summary.rebuilt_for_data += cause != REBUILD_WITH_PARENT && cause != REBUILD_CONFIG;
        }
        for (size_t j = 0; j < diff->dags.len; j++) {
            const DagDiff *dag = &diff->dags.items[j];
            summary.dags += map_add(scratch, &dags, (dag->head ? dag->head : dag->base)->id);
        }
        Map readers = {0};
        for (size_t j = 0; j < diff->broken.len; j++)
            summary.broken += map_add(scratch, &readers, diff->broken.items[j].reader->id);
    }
    return summary;
}

Str diff_report_selector(Arena *out, const Diff *diff) {
    const StrVec *selectors = &diff->rebuild.selectors;
    return selectors->len > 0 ? strvec_join(out, selectors, STR(" ")) : STR(SELECTS_NOTHING);
}

Str diff_report_only_selector(Arena *out, const DiffReport *report) {
    const Diff *busy = NULL;
    for (size_t i = 0; i < report->diffs.len; i++) {
        if (report->diffs.items[i]->rebuild.selectors.len == 0)
            continue;
        if (busy)
            return (Str){0};
        busy = report->diffs.items[i];
    }
    return busy ? diff_report_selector(out, busy) : STR(SELECTS_NOTHING);
}
