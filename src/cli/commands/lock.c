#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "change/history/blame.h"
#include "cli/commands.h"
#include "cli/workspace/repositories.h"
#include "project/member.h"
#include "report/lock/lock_report.h"

enum { OPTION_CHECK = OPTION_OWN, OPTION_UPDATE, OPTION_ALL };

static const Option options[] = {
    {OPTION_CHECK, "check", 0, NULL, "Write nothing, and exit 1 if a pinned column has changed"},
    {OPTION_UPDATE, "update", 0, NULL,
     "Accept the changes to the named columns or tables, or to all"},
    {OPTION_ALL, "all", 0, NULL,
     "Pin all that the project reads, where names had limited the lock"},
    {OPTION_HEAD, "head", 0, "REF|DATE", "With --check, the revision of this repository to check"},
    {0},
};

typedef struct {
    Invocation *invocation;
    Workspace workspace;
    Str path, shown_path; /* of the lockfile: on disk, and from the current folder */
    bool exists;
    Str text;
    Lockfile lockfile;
    CheckoutVec checkouts;
    Pinner pinner;
} Locking;

static bool check_arguments(Invocation *invocation) {
    Arena *arena = invocation->arena;
    Diag *error = &invocation->error;
    bool has_names = invocation->operands.len > 0,
         updates = invocation_has(invocation, OPTION_UPDATE);
    bool checks = invocation_has(invocation, OPTION_CHECK),
         widens = invocation_has(invocation, OPTION_ALL);
    if (checks && (updates || widens || has_names)) {
        diag_set(arena, error, (Place){0}, "--check takes no names, --update or --all");
        return diag_hint(arena, error, "It checks every pin in " LOCK_FILE ", and writes nothing.");
    }
    if (!checks && invocation_has(invocation, OPTION_HEAD)) {
        diag_set(arena, error, (Place){0}, "--head needs --check");
        return diag_hint(arena, error, "The lockfile is written for the working tree.");
    }
    if (widens && has_names && !updates) {
        diag_set(arena, error, (Place){0}, "names limit the lock, and --all lifts that limit");
        return diag_hint(arena, error, "Give one or the other.");
    }
    return true;
}

/* From the disk and not through git, which may ignore a file that we must not overwrite. */
static bool read_text(Locking *locking, Str in_repository) {
    Invocation *invocation = locking->invocation;
    Arena *arena = invocation->arena;
    FileTree *files = locking->workspace.head.files;
    if (!invocation_has(invocation, OPTION_HEAD))
        files = file_tree_disk(files);
    locking->exists =
        file_tree_exists(files, in_repository) || file_tree_is_folder(files, in_repository);
    const FileContent *content =
        locking->exists ? file_tree_read(arena, files, in_repository, &invocation->error) : NULL;
    if (content)
        locking->text = content->text;
    return content || !locking->exists;
}

static bool open_lockfile(Locking *locking) {
    Invocation *invocation = locking->invocation;
    Arena *arena = invocation->arena;
    Workspace *workspace = &locking->workspace;
    Str in_repository = path_join(arena, workspace->directories.items[0], STR(LOCK_FILE));
    locking->path = path_join(arena, file_tree_root(workspace->head.files), in_repository);
    locking->shown_path = path_relative(arena, file_real_path(arena, (Str){0}), locking->path);
    if (!read_text(locking, in_repository))
        return false;
    if (locking->exists)
        return lockfile_read(arena, in_repository, locking->text, &locking->lockfile,
                             &invocation->error);
    if (!invocation_has(invocation, OPTION_CHECK))
        return true;
    diag_set(arena, &invocation->error, (Place){in_repository}, "there is no lockfile to check");
    return diag_hint(arena, &invocation->error,
                     "Run `downwind lock`, and commit the file that it writes.");
}

/* Without a listed repository, its columns would look as if nothing built them. */
static bool open_projects(Locking *locking) {
    Invocation *invocation = locking->invocation;
    Workspace *workspace = &locking->workspace;
    DiagVec missing = {0};
    locking->checkouts = repositories_open(workspace, workspace->head.files,
                                           workspace->directories.items[0], &missing);
    if (missing.len > 0) {
        invocation->error = missing.items[0];
        return false;
    }
    const Project *project = repositories_join(&locking->checkouts);
    if (!project)
        return false;
    Graph *graph = graph_new(invocation->arena, project);
    locking->pinner = pinner_new(invocation->arena, invocation->pool, graph);
    const Glossary *glossary = glossary_make(invocation->arena, invocation->pool, graph);
    locking->pinner.glossary = glossary;
    for (size_t i = 0; i < glossary->unreadable.len; i++)
        workspace_warn(workspace, &glossary->unreadable.items[i]);
    for (size_t i = 0; i < project->unreadable.len; i++)
        workspace_warn(workspace, &project->unreadable.items[i].why);
    return true;
}

static void find_culprits(Locking *locking, PinFailureVec *failures) {
    Arena *arena = locking->invocation->arena;
    const Project *project = graph_project(locking->pinner.graph);
    for (size_t m = 1; m < project->members.len; m++) {
        const Member *member = project->members.items[m];
        BlamedVec blamed = {0};
        for (size_t i = 0; i < failures->len; i++) {
            PinFailure *failure = &failures->items[i];
            if (resource_is_built(failure->relation)
                    ? failure->relation->member == member
                    : str_eq(failure->locked->repository, member->name))
                vec_push(arena, &blamed, failure);
        }
        Past past;
        Diag outside_git;
        if (blamed.len > 0 &&
            repositories_past(&locking->checkouts, project, member, &past, &outside_git))
            blame_pins(arena, &past, &blamed);
    }
}

static Outcome check(Locking *locking) {
    Invocation *invocation = locking->invocation;
    PinReport report = {locking->shown_path, lock_check(&locking->pinner, &locking->lockfile),
                        invocation->format == FORMAT_MARKDOWN, locking->workspace.warnings};
    if (!report.hides_commits || invocation_wants_json(invocation))
        find_culprits(locking, &report.check.failures);
    if (invocation_wants_json(invocation))
        pin_report_json(&report, &invocation->json);
    if (invocation_wants_document(invocation))
        pin_report_document(&report, &invocation->document);
    if (!lock_check_passes(&report.check))
        return OUTCOME_BLOCKED;
    return invocation_described(invocation, report.check.refusals.len + report.check.unpinned.len +
                                                report.warnings.len);
}

static Outcome write_lockfile(Locking *locking) {
    Invocation *invocation = locking->invocation;
    Arena *arena = invocation->arena;
    bool updates = invocation_has(invocation, OPTION_UPDATE),
         has_names = invocation->operands.len > 0;
    LockOptions wanted = {.sets_scope =
                              invocation_has(invocation, OPTION_ALL) || (has_names && !updates),
                          .accepts_all = updates && !has_names};
    if (updates)
        wanted.accepted = invocation->operands;
    else
        wanted.scope = invocation->operands;
    strvec_sort_unique(&wanted.scope);

    LockReport report = {locking->shown_path, .warnings = locking->workspace.warnings};
    if (!lock_update(&locking->pinner, &locking->lockfile, &wanted, &report.update,
                     &invocation->error))
        return OUTCOME_FAILED;
    Str text = lockfile_write(arena, &report.update.lockfile);
    report.is_written = !str_eq(text, locking->text);
    if (report.is_written && !file_write(arena, locking->path, text, &invocation->error))
        return OUTCOME_FAILED;

    if (invocation_wants_json(invocation))
        lock_report_json(&report, &invocation->json);
    if (invocation_wants_document(invocation))
        lock_report_document(&report, &invocation->document);
    return invocation_described(invocation, report.update.refusals.len + report.update.kept.len +
                                                report.warnings.len);
}

static Outcome run(Invocation *invocation) {
    Locking locking = {invocation};
    if (!check_arguments(invocation) || !workspace_open(invocation, &locking.workspace) ||
        !workspace_has_one_project(&locking.workspace, "lock") || !open_lockfile(&locking) ||
        !open_projects(&locking))
        return OUTCOME_FAILED;
    return invocation_has(invocation, OPTION_CHECK) ? check(&locking) : write_lockfile(&locking);
}

const Command lock_command = {
    .name = "lock",
    .operand = "[NAME...]",
    .summary = "Pin the upstream columns that the project reads in downwind.lock, or check them",
    .formats = "text|markdown|json",
    .options = READS_PROJECT,
    .own_options = options,
    .example = "downwind lock --check",
    .run = run,
};
