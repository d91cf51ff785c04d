/* diff_report.h - the result of `diff`, for people and for scripts. */
#pragma once

#include "change/diff.h"
#include "repo/repo.h"
#include "report/common.h"

typedef struct {
    Revision base, head;
    size_t files_changed;
    bool is_selection;       /* only some resources are reported */
    VEC(const Diff *) diffs; /* one for each project */
    RefusalVec refusals;     /* of them all, and for each project that could not be compared */
    DiagVec warnings;
} DiffReport;

typedef struct {
    size_t added, removed;                             /* relations */
    size_t meaning_changed, indeterminate, equivalent; /* the modified relations, by verdict */
    size_t columns_added, columns_removed, columns_changed, rows_changed; /* in the modified ones */
    size_t renamed;          /* modified relations that are now built under another name */
    size_t breaking;         /* rows and columns that are so, and removed relations */
    size_t known_breaking;   /* the same, without those that are only indeterminate */
    size_t rebuilt_for_data; /* relations whose data may differ, downstream ones too */
    size_t broken;           /* distinct readers */
    size_t dags;             /* added, removed or changed */
} DiffSummary;

DiffSummary diff_report_summary(Arena *scratch, const DiffReport *report);
/* As JSON has them. */
Str diff_report_semantic(Semantic semantic);
Str diff_report_status(Status status);
/* The head's resource, or the base's if it was removed. */
const Resource *diff_report_resource(const RelationDiff *relation);

/* For `dbt build --select`. With nothing to run, it is valid and selects nothing. */
Str diff_report_selector(Arena *out, const Diff *diff);
/* The same for the whole report. Empty if several projects have something to run. */
Str diff_report_only_selector(Arena *out, const DiffReport *report);

void diff_report_document(const DiffReport *report, Document *document);
void diff_report_json(const DiffReport *report, JsonWriter *json);

/* Parts of those, for the reports that are views of a diff. The first three add to the latest
 * section. */
void diff_report_add_revisions(const DiffReport *report, Document *document);
void diff_report_add_counts(const DiffSummary *summary, Document *document);
void diff_report_add_warnings(const DiffReport *report, Document *document);
/* A section of its own, in which the relations that the change edits come first. */
void diff_report_add_refusals(const DiffReport *report, const RefusalVec *refusals,
                              Document *document);
/* These write members of the open object: `base` to `summary`, `broken`, and `rebuild`. */
void diff_report_json_head(const DiffReport *report, JsonWriter *json);
void diff_report_json_broken(const DiffReport *report, JsonWriter *json);
void diff_report_json_rebuild(const DiffReport *report, JsonWriter *json);
void diff_report_json_conditions(JsonWriter *json, const char *key, const ConditionVec *conditions);
