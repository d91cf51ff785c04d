#include "cli/commands.h"
#include "cli/connect.h"
#include "report/review/janitor_report.h"

enum { OPTION_DRY_RUN = OPTION_AFTER_CONNECTING };

static const Option options[] = {
    {OPTION_DRY_RUN, "dry-run", 0, NULL, "Say what would be dropped, and drop nothing"},
    {OPTION_TARGET, "target", 't', "NAME", "The target that ran the reviews"},
    PROFILES_DIR_OPTION,
    DRIVER_OPTION,
    {0},
};

static Outcome run(Invocation *invocation) {
    Workspace workspace;
    Target target;
    if (!workspace_open(invocation, &workspace) ||
        !connect_find_target(&workspace, (Str){0}, &target))
        return OUTCOME_FAILED;
    if (str_is(target.database, "memory")) {
        diag_set(invocation->arena, &invocation->error, target.place,
                 "found no target that outlasts a run");
        diag_hint(invocation->arena, &invocation->error,
                  "Name one with --target, and the folder of profiles.yml with --profiles-dir.");
        return OUTCOME_FAILED;
    }
    bool is_dry_run = invocation_has(invocation, OPTION_DRY_RUN);
    SetupFailure failure;
    Connection *connection =
        connect_open(&workspace, (ConnectionSetup){&target, .reads_only = is_dry_run}, &failure);
    JanitorResult result;
    if (!connection ||
        !janitor_run(invocation->arena, connection, is_dry_run, &result, &invocation->error))
        return OUTCOME_FAILED;

    if (invocation_wants_json(invocation))
        janitor_report_json(&result, &invocation->json);
    if (invocation_wants_document(invocation))
        janitor_report_document(&result, &invocation->document);
    return OUTCOME_PASSED;
}

const Command janitor_command = {
    .name = "janitor",
    .summary = "Drop the schemas that killed reviews left behind",
    .formats = "text|markdown|json",
    .options = OPTION_BIT(OPTION_PROJECT_DIR) | OPTION_BIT(OPTION_DIALECT) |
               OPTION_BIT(OPTION_VARS) | OPTION_BIT(OPTION_DEFAULT_SCHEMA),
    .own_options = options,
    .example = "downwind janitor --target ci --dry-run",
    .run = run,
};
