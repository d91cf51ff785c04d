#include "base/file.h"
#include "cli/comparison.h"
#include "cli/output.h"
#include "cli/review_options.h"
#include "cli/workspace/out_folder.h"
#include "report/review/review_report.h"
#include "review/plan.h"
#include "review/run.h"

typedef struct {
    Workspace workspace;
    Review *review;
    Target active, against;
} Session;

static bool fail(const Session *session, ReviewError failure) {
    return review_fail(session->review, failure, &session->workspace.invocation->error);
}

static bool find_targets(Session *session) {
    Review *review = session->review;
    if (!connect_find_target(&session->workspace, review->settings.against, &session->against))
        return fail(session, REVIEW_NO_TARGET);
    if (!connect_find_target(&session->workspace, (Str){0}, &session->active))
        return fail(session, REVIEW_NO_TARGET);
    review->target = session->active.name;
    review->against_schema = session->against.schema;
    session->workspace.output = session->against.shown;
    return true;
}

static bool make_plan(Session *session) {
    Workspace *workspace = &session->workspace;
    Invocation *invocation = workspace->invocation;
    Review *review = session->review;
    /* The selection narrows what is built. The diff must still be of everything. */
    workspace_selectors(workspace, &review->settings.selectors);
    invocation->values[OPTION_SELECT].len = 0;
    DiffReport report;
    if (!comparison_make(workspace, &report))
        return fail(session, REVIEW_BAD_PROJECT);
    review->diff = report.diffs.items[0];
    review->refusals = report.refusals;
    for (size_t i = 0; i < report.warnings.len; i++)
        vec_push(review->arena, &review->warnings, report.warnings.items[i]);
    return review_plan(review);
}

static void save_log(const Session *session, Connection *connection) {
    Review *review = session->review;
    Arena *arena = review->arena;
    Str directory = session->workspace.directories.items[0];
    Str name = review->schema.len > 0 ? review->schema : STR("review");
    Str path =
        out_folder_path(&session->workspace, directory, str_concat(arena, name, STR(".log")));
    Diag why = {0};
    if (out_folder_file_is_ours(&session->workspace, path, REPORT_FORMAT_VERSION, &why) &&
        file_write(arena, path, connection_log(arena, connection), &why))
        review->log_path = path;
    else
        vec_push(arena, &review->warnings, why);
}

static void tell(void *invocation, Str line, bool is_notice) {
    output_progress(invocation, line, is_notice);
}

static void carry_out(Session *session) {
    Invocation *invocation = session->workspace.invocation;
    Connection *connection = NULL;
    if (review_needs_warehouse(session->review)) {
        SetupFailure failure = SETUP_CANNOT_CONNECT;
        pool_announce(invocation->pool, "Connecting");
        connection = connect_open(&session->workspace,
                                  (ConnectionSetup){&session->active, &session->against}, &failure);
        if (!connection) {
            fail(session, review_setup_error(failure));
            return;
        }
    }
    review_run(session->review, connection,
               &(ReviewWatcher){pool_progress(invocation->pool), tell, invocation});
    if (connection)
        save_log(session, connection);
}

static void conduct(Invocation *invocation, Review *review) {
    Session *session = NEW(invocation->arena, Session);
    *session = (Session){{invocation}, review};
    Workspace *workspace = &session->workspace;
    if (!review_options_check(invocation, review))
        return;
    if (!workspace_open_pair(invocation, workspace) ||
        !workspace_has_one_project(workspace, "review")) {
        fail(session, REVIEW_BAD_PROJECT);
        return;
    }
    review->base = workspace->base;
    review->head = workspace->head;
    if (review_options_read(workspace, review) && find_targets(session) && make_plan(session) &&
        !review->is_dry_run)
        carry_out(session);
}

static void write_markdown(Invocation *invocation, Review *review) {
    Arena *arena = invocation->arena;
    Str path = invocation_value(invocation, OPTION_MARKDOWN);
    if (path.len == 0)
        return;
    Document document = {arena};
    Buf text = {arena};
    Diag error = {0};
    review_report_document(review, LAYOUT_COMMENT, &document);
    document_print_markdown(&document, &text);
    if (!file_write(arena, path, buf_str(&text), &error))
        review_fail(review, REVIEW_CANNOT_WRITE, &error);
}

static void fill_in(Invocation *invocation, const Review *review) {
    /* On a terminal, a review that never began is only its error. */
    bool has_begun = review->schema.len > 0 || review->failure == REVIEW_NO_ERROR ||
                     review->failure == REVIEW_CANNOT_WRITE;
    if (invocation_wants_json(invocation))
        review_report_json(review, &invocation->json);
    if (invocation->format == FORMAT_MARKDOWN)
        review_report_document(review, LAYOUT_COMMENT, &invocation->document);
    else if (invocation->format == FORMAT_TEXT && has_begun)
        review_report_document(review, LAYOUT_TERMINAL, &invocation->document);
}

static Review *new_review(Invocation *invocation) {
    Review *review = NEW(invocation->arena, Review);
    review->arena = invocation->arena;
    return invocation->result = review;
}

static Outcome run(Invocation *invocation) {
    Review *review = new_review(invocation);
    conduct(invocation, review);
    review_settle(review);
    write_markdown(invocation, review);
    if (review->failure == REVIEW_NO_ERROR)
        fill_in(invocation, review);
    invocation->error = review->error;
    return (Outcome)review_exit_code(review);
}

static void report_failure(Invocation *invocation) {
    Review *review = invocation->result;
    if (!review) {
        review = new_review(invocation);
        review_fail(review, REVIEW_BAD_ARGUMENTS, &invocation->error);
        write_markdown(invocation, review);
    } else if (review->failure == REVIEW_NO_ERROR) {
        review_fail(review, REVIEW_CANNOT_WRITE, &invocation->error);
    }
    fill_in(invocation, review);
    if (str_eq(invocation->error.message, review->error.message))
        invocation->error.message =
            str_format(invocation->arena, "%.*s [%s]", STR_ARG(review->error.message),
                       review_error_code(review->failure));
}

const Command review_command = {
    .name = "review",
    .summary = "Build what a branch changed in a temporary schema, test it, and compare the data",
    .formats = "text|markdown|json",
    .options = OPTION_BIT(OPTION_BASE) | OPTION_BIT(OPTION_HEAD) | OPTION_BIT(OPTION_SELECT) |
               OPTION_BIT(OPTION_PROJECT_DIR) | OPTION_BIT(OPTION_DIALECT) |
               OPTION_BIT(OPTION_VARS) | OPTION_BIT(OPTION_ENV) |
               OPTION_BIT(OPTION_DEFAULT_SCHEMA) | OPTION_BIT(OPTION_CATALOG) |
               OPTION_BIT(OPTION_THREADS),
    .own_options = review_options,
    .example = "downwind review --since origin/main --against prod",
    .run = run,
    .report_failure = report_failure,
};
