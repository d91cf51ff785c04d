#include <assert.h>

#include "base/file.h"
#include "cli/commands.h"
#include "cli/comparison.h"
#include "report/graph/page.h"
#include "report/graph/page_data.h"

enum { OPTION_HTML = OPTION_OWN };

/* A selection has no room for doubts, so they go to stderr. */
static void print_selector(const Workspace *workspace, const DiffReport *report) {
    Invocation *invocation = workspace->invocation;
    Arena *arena = invocation->arena;
    invocation->remarks = report->warnings;
    for (size_t i = 0; i < report->refusals.len; i++)
        vec_push(arena, &invocation->remarks, report->refusals.items[i].why);
    assert(report->diffs.len == 1);
    const Diff *diff = report->diffs.items[0];
    for (size_t i = 0; i < diff->rebuild.entries.len; i++) {
        const Resource *resource = diff->rebuild.entries.items[i].resource;
        if (diff->rebuild.entries.items[i].full_refresh) {
            Diag stale;
            diag_set(arena, &stale, (Place){resource->place.path},
                     "%.*s would keep stale rows without --full-refresh", STR_ARG(resource->name));
            vec_push(arena, &invocation->remarks, stale);
        }
    }
    buf_add(&invocation->plain, diff_report_selector(arena, diff));
    buf_add_char(&invocation->plain, '\n');
}

static bool write_page(Invocation *invocation, const DiffReport *report) {
    Arena *arena = invocation->arena;
    if (report->diffs.len == 0) { /* a side's artifacts could not be read */
        invocation->error = report->refusals.items[0].why;
        return false;
    }
    PageSubject subject =
        page_subject_make(arena, invocation->pool, report->diffs.items[0]->head_graph);
    subject.change = report;
    PageData data = page_data_write(arena, invocation->pool, &subject, &report->warnings);
    StrVec page = page_write(arena, invocation->pool, &data, (Str){0});
    return file_write_parts(arena, invocation_value(invocation, OPTION_HTML), &page,
                            &invocation->error);
}

static Outcome judge(const Invocation *invocation, const DiffReport *report) {
    DiffSummary summary = diff_report_summary(invocation->arena, report);
    Str fail_on = invocation_value(invocation, OPTION_FAIL_ON);
    size_t blocking = summary.broken + (str_is(fail_on, "breaking") ? summary.breaking : 0);
    if (fail_on.len > 0 && blocking > 0)
        return OUTCOME_BLOCKED;
    if (fail_on.len > 0 && report->refusals.len > 0)
        return OUTCOME_NEEDS_PERSON;
    return invocation_described(invocation, report->refusals.len + report->warnings.len);
}

static Outcome run(Invocation *invocation) {
    Workspace workspace;
    DiffReport report;
    bool wants_selector = invocation->format == FORMAT_SELECTOR;
    bool wants_page = invocation_has(invocation, OPTION_HTML);
    if (!workspace_open_pair(invocation, &workspace) ||
        (wants_selector && !workspace_has_one_project(&workspace, "--format selector")) ||
        (wants_page && !workspace_has_one_project(&workspace, "--html")) ||
        !comparison_make(&workspace, &report))
        return OUTCOME_FAILED;

    if (wants_selector)
        print_selector(&workspace, &report);
    if (invocation_wants_json(invocation))
        diff_report_json(&report, &invocation->json);
    if (invocation_wants_document(invocation))
        diff_report_document(&report, &invocation->document);
    if (wants_page && !write_page(invocation, &report))
        return OUTCOME_FAILED;
    return judge(invocation, &report);
}

static const Option own_options[] = {
    {OPTION_HTML, "html", 0, "FILE", "Also write a page that shows the change and what it reaches"},
    {0},
};

const Command diff_command = {
    .name = "diff",
    .summary = "Say what a branch does to the data, and what must be rebuilt",
    .formats = "text|markdown|json|selector",
    .options = COMPARES_REVISIONS | OPTION_BIT(OPTION_FAIL_ON),
    .own_options = own_options,
    .example = "dbt build --select \"$(downwind diff --format selector)\"",
    .run = run,
};
