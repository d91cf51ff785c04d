/* policy.c - `policy test`: today's policy against past commits. */
#include "cli/arguments.h"
#include "cli/comparison.h"
#include "cli/gate_settings.h"
#include "report/gate/replay_report.h"

enum { OPTION_LAST = OPTION_POLICY + 1, USUAL_COUNT = 20 };

static const Option options[] = {
    {OPTION_HEAD, "head", 0, "REF|DATE", "The latest commit to replay. Default: HEAD"},
    POLICY_OPTION,
    {OPTION_LAST, "last", 0, "N", "How many commits to replay, along first parents. Default: 20"},
    {0},
};

typedef struct {
    Invocation *invocation;
    ProjectRules rules;
    ReplayReport report;
} Replay;

/* What one rule did in one commit. */
typedef struct {
    size_t changes;
    bool is_certain;
} Firing;

static void count_commit(Replay *replay, const Commit *commit, const Firing *firings) {
    ReplayReport *report = &replay->report;
    bool is_blocked = false;
    for (size_t i = 0; i < report->rules.len; i++) {
        RuleReplay *rule = &report->rules.items[i];
        if (firings[i].changes == 0)
            continue;
        vec_push(replay->invocation->arena, &rule->commits, &commit->info);
        rule->changes += firings[i].changes;
        rule->only_on_unknown += !firings[i].is_certain;
        is_blocked |= replay->rules.policy.rules.items[i].blocks;
    }
    report->replayed++;
    report->blocked += is_blocked;
}

static bool replay_in(Replay *replay, Invocation *past, const Commit *commit) {
    const Policy *policy = &replay->rules.policy;
    Workspace workspace;
    DiffReport compared;
    if (!workspace_open_pair(past, &workspace) || !comparison_make(&workspace, &compared))
        return false;
    Firing *firings = NEW_ARRAY(past->arena, Firing, policy->rules.len);
    for (size_t i = 0; i < compared.diffs.len; i++) {
        PolicyResult result =
            policy_apply(past->pool, policy, compared.diffs.items[i], &replay->rules.ignored);
        for (size_t j = 0; j < result.hits.len; j++) {
            Firing *firing = &firings[result.hits.items[j].rule - policy->rules.items];
            firing->changes++;
            firing->is_certain |= result.hits.items[j].finding.evidence == EVIDENCE_EXACT;
        }
    }
    count_commit(replay, commit, firings);
    replay->report.with_refusals += compared.refusals.len > 0;
    return true;
}

/* Each commit has memory of its own, so that a long history takes no more than one diff. */
static void replay_commit(Replay *replay, const Commit *commit) {
    Invocation *invocation = replay->invocation;
    Arena *arena = arena_new();
    Invocation past = {arena, pool_new(arena, invocation->threads), invocation->command};
    memcpy(past.values, invocation->values, sizeof past.values);
    past.values[OPTION_BASE] = past.values[OPTION_HEAD] = (StrVec){0};
    vec_push(arena, &past.values[OPTION_BASE], commit->parents.items[0]->info.id);
    vec_push(arena, &past.values[OPTION_HEAD], commit->info.id);
    if (!replay_in(replay, &past, commit))
        vec_push(invocation->arena, &replay->report.refusals,
                 (Refusal){str_slice(commit->info.id, 0, REPORT_SHORT_ID),
                           diag_copy(invocation->arena, &past.error)});
    arena_free(arena);
}

/* Along first parents, so that a merged branch is one change, as it was for the gate. */
static bool replay_history(Replay *replay, const Workspace *workspace, size_t count) {
    Invocation *invocation = replay->invocation;
    Revision latest = {REVISION_COMMIT, .commit = workspace->head.commit};
    Log *log = log_open(invocation->arena, workspace->repo, &latest, &invocation->error);
    if (!log)
        return false;
    Progress *progress = pool_progress(invocation->pool);
    progress_begin(progress, "Replaying commits", count);
    const Commit *commit = log_at(log, 0);
    for (; count > 0 && commit->parents.len > 0; count--, commit = commit->parents.items[0]) {
        replay_commit(replay, commit);
        progress_advance(progress);
    }
    if (count > 0 && log_is_cut_at(log, commit)) {
        Diag warning;
        diag_set(invocation->arena, &warning, (Place){0}, "this clone has no earlier commits");
        diag_hint(invocation->arena, &warning, "Run `git fetch --unshallow` to replay more.");
        vec_push(invocation->arena, &replay->report.warnings, warning);
    }
    return true;
}

static bool read_arguments(Invocation *invocation, size_t *count) {
    Arena *arena = invocation->arena;
    if (invocation->operands.len != 1 || !str_is(invocation->operands.items[0], "test")) {
        diag_set(arena, &invocation->error, (Place){0}, "policy needs the word 'test' after it");
        return diag_hint(arena, &invocation->error, "Try `downwind policy test --last 50`.");
    }
    return arguments_number(invocation, OPTION_LAST, count);
}

/* The policy is the one on disk, since that is the one being written. */
static bool read_rules(Replay *replay, Workspace *workspace) {
    Invocation *invocation = replay->invocation;
    Arena *arena = invocation->arena;
    const Policy *policy = &replay->rules.policy;
    if (!workspace->repo || workspace->head.commit.len == 0)
        return diag_set(arena, &invocation->error, (Place){0}, "there are no commits to replay");
    workspace->head.files = repo_disk(workspace->repo);
    if (!gate_settings_rules(workspace, workspace->head.files, gate_settings_home(workspace), true,
                             &replay->rules))
        return false;
    if (policy->rules.len == 0) {
        diag_set(arena, &invocation->error, (Place){policy->path}, "found no rules to test");
        return diag_hint(arena, &invocation->error,
                         "Write them in " POLICY_FILE ", or name a file with --policy.");
    }
    for (size_t i = 0; i < policy->rules.len; i++) {
        const PolicyRule *rule = &policy->rules.items[i];
        vec_push(arena, &replay->report.rules,
                 (RuleReplay){rule->id, rule->blocks  ? "block"
                                        : rule->warns ? "warn"
                                                      : NULL});
    }
    replay->report.policy_path = policy->path;
    replay->report.warnings = workspace->warnings;
    return true;
}

static Outcome run(Invocation *invocation) {
    Replay replay = {invocation};
    Workspace workspace;
    size_t count = USUAL_COUNT;
    if (!read_arguments(invocation, &count) || !workspace_open(invocation, &workspace) ||
        !read_rules(&replay, &workspace) || !replay_history(&replay, &workspace, count))
        return OUTCOME_FAILED;

    const ReplayReport *report = &replay.report;
    if (invocation_wants_json(invocation))
        replay_report_json(report, &invocation->json);
    if (invocation_wants_document(invocation))
        replay_report_document(report, &invocation->document);
    return invocation_described(invocation, report->refusals.len + report->warnings.len);
}

const Command policy_command = {
    .name = "policy",
    .operand = "test",
    .summary = "Replay past commits, and count what each rule of the policy would have blocked",
    .formats = "text|markdown|json",
    .options = READS_PROJECT,
    .own_options = options,
    .example = "downwind policy test --last 50",
    .run = run,
};
