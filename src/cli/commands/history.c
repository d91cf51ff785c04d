#include "cli/arguments.h"
#include "cli/question.h"
#include "cli/workspace/repositories.h"
#include "graph/naming.h"
#include "project/member.h"
#include "report/lock/history_report.h"

enum { OPTION_LIMIT = OPTION_OWN, OPTION_UPSTREAM };

static const Option options[] = {
    {OPTION_LIMIT, "limit", 0, "N", "How many commits that may matter to read. Default: 50"},
    {OPTION_UPSTREAM, "upstream", 0, NULL,
     "Also list changes in the models above it, down to its sources"},
    {0},
};

static bool find_column(Invocation *invocation, Graph *graph, Named *named) {
    Arena *arena = invocation->arena;
    Diag *error = &invocation->error;
    Str name = invocation->operands.items[0];
    if (!naming_resolve(arena, invocation->pool, graph, name, named, error))
        return false;
    if (named->column.len == 0) {
        diag_set(arena, error, (Place){0},
                 "'%.*s' is a relation, and history needs one of its columns", STR_ARG(name));
        return diag_hint(arena, error, "`downwind describe %.*s` lists them.", STR_ARG(name));
    }
    if (resource_is_built(named->relation))
        return true;
    diag_set(arena, error, (Place){0}, "'%.*s' is not built here, so it has no formula",
             STR_ARG(named->label));
    return diag_hint(arena, error,
                     "List the repository that builds it under `repositories` in downwind.yml.");
}

static void find_terms(Invocation *invocation, Graph *graph, const Named *named,
                       HistoryQuestion *question) {
    const Glossary *glossary = glossary_make(invocation->arena, invocation->pool, graph);
    for (size_t i = 0; i < glossary->terms.len; i++) {
        const GlossaryTerm *term = &glossary->terms.items[i];
        if (term->member == named->relation->member &&
            glossary_term_covers(term, named->table_key, named->column))
            vec_push(invocation->arena, &question->terms, term->written);
    }
}

static bool make_report(Workspace *workspace, HistoryQuestion *question, HistoryReport *report) {
    Invocation *invocation = workspace->invocation;
    CheckoutVec checkouts = repositories_open(
        workspace, workspace->head.files, workspace->directories.items[0], &workspace->warnings);
    const Project *project = repositories_join(&checkouts);
    Graph *graph = project ? graph_new(invocation->arena, project) : NULL;
    Named named;
    Past past;
    if (!graph || !find_column(invocation, graph, &named) ||
        !repositories_past(&checkouts, project, named.relation->member, &past, &invocation->error))
        return false;
    question->relation = named.relation->original;
    question->column = named.column;
    find_terms(invocation, graph, &named, question);
    *report = (HistoryReport){.path = named.relation->place.path, .warnings = workspace->warnings};
    return history_make(invocation->arena, &past, question, &report->history, &invocation->error);
}

static Outcome run(Invocation *invocation) {
    if (invocation->operands.len != 1) {
        diag_set(invocation->arena, &invocation->error, (Place){0}, "history needs one column");
        diag_hint(invocation->arena, &invocation->error, "Write it as in `%s`.",
                  invocation->command->example);
        return OUTCOME_FAILED;
    }
    HistoryQuestion question = {.upstream = invocation_has(invocation, OPTION_UPSTREAM),
                                .limit = HISTORY_DEFAULT_LIMIT};
    Workspace workspace;
    HistoryReport report;
    if (!arguments_number(invocation, OPTION_LIMIT, &question.limit) ||
        !workspace_open(invocation, &workspace) ||
        !workspace_has_one_project(&workspace, "history") ||
        !make_report(&workspace, &question, &report))
        return OUTCOME_FAILED;

    if (invocation_wants_json(invocation))
        history_report_json(&report, &invocation->json);
    if (invocation_wants_document(invocation))
        history_report_document(&report, &invocation->document);
    return invocation_described(invocation, report.warnings.len + !report.history.is_complete);
}

const Command history_command = {
    .name = "history",
    .operand = "TABLE.COLUMN",
    .summary = "List the commits that changed a column's formula, and its terms' approvals",
    .formats = QUESTION_FORMATS,
    .options = READS_PROJECT,
    .own_options = options,
    .example = "downwind history orders.amount --upstream",
    .run = run,
};
