#include "base/file.h"
#include "cli/artifact_files.h"
#include "cli/commands.h"
#include "cli/workspace/out_folder.h"
#include "report/status/snapshot_report.h"

static bool read_artifacts(Workspace *workspace, Artifacts *artifacts) {
    Invocation *invocation = workspace->invocation;
    Arena *arena = invocation->arena;
    if (invocation_has(invocation, OPTION_COMPILE))
        return artifact_files_compile(workspace, &workspace->head, artifacts);
    if (invocation_has(invocation, OPTION_HEAD))
        return diag_set(arena, &invocation->error, (Place){0}, "--head needs --compile");

    Str folder = artifact_files_project(workspace);
    Str manifest = artifact_files_manifest(workspace, folder);
    return artifact_files_exist(workspace, manifest) &&
           artifacts_open(arena, manifest, artifacts, &invocation->error) &&
           (artifacts_read_sources(arena, artifacts, folder, workspace->directories.items[0]) ||
            diag_set(arena, &invocation->error, (Place){manifest},
                     "this manifest is not of the project here"));
}

static bool store(Invocation *invocation, Str path, const Artifacts *artifacts) {
    Buf text = {invocation->arena};
    JsonWriter json = {&text, .compact = true};
    artifacts_write_baseline(artifacts, &json);
    return file_write(invocation->arena, path, buf_str(&text), &invocation->error);
}

static Outcome run(Invocation *invocation) {
    Arena *arena = invocation->arena;
    Workspace workspace;
    Artifacts artifacts;
    if (!workspace_open(invocation, &workspace) ||
        !workspace_has_one_project(&workspace, "a snapshot"))
        return OUTCOME_FAILED;
    Str path = artifact_files_baseline(&workspace);
    if (!out_folder_file_is_ours(&workspace, path, ARTIFACTS_BASELINE_VERSION,
                                 &invocation->error) ||
        !read_artifacts(&workspace, &artifacts))
        return OUTCOME_FAILED;

    artifacts.commit = workspace.head.commit;
    SnapshotReport report = {
        path, .commit = artifacts.commit, .dbt_version = artifacts_dbt_version(&artifacts),
        .compiled = artifacts_count_compiled(&artifacts), .refusals = artifacts.stale};
    RefusalVec uncompiled = artifacts_uncompiled(arena, &artifacts, workspace.directories.items[0]);
    for (size_t i = 0; i < uncompiled.len; i++)
        vec_push(arena, &report.refusals, uncompiled.items[i]);
    report.is_stored = report.refusals.len == 0;
    if (report.is_stored && !store(invocation, path, &artifacts))
        return OUTCOME_FAILED;

    if (invocation_wants_json(invocation))
        snapshot_report_json(&report, &invocation->json);
    if (invocation_wants_document(invocation))
        snapshot_report_document(&report, &invocation->document);
    return report.is_stored ? OUTCOME_PASSED : OUTCOME_NEEDS_PERSON;
}

static const Option options[] = {
    {OPTION_HEAD, "head", 0, "REF|DATE",
     "With --compile, the revision to store. Default: the working tree"},
    {OPTION_COMPILE, "compile", 0, "COMMAND", "Run this first, such as 'dbt compile'"},
    {0},
};

const Command snapshot_command = {
    .name = "snapshot",
    .summary = "Store dbt's manifest and compiled SQL as the baseline for --baseline",
    .formats = "text|markdown|json",
    .options = OPTION_BIT(OPTION_PROJECT_DIR) | OPTION_BIT(OPTION_TARGET_DIR),
    .own_options = options,
    .example = "dbt compile && downwind snapshot",
    .run = run,
};
