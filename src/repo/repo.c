#include "repo/repo.h"

#include <inttypes.h>

#include "base/path.h"
#include "base/text.h"
#include "repo/date.h"
#include "repo/git.h"
#include "repo/git_tree.h"

struct Repo {
    Arena *arena;
    Store *store;
    Str prefix;
    Str head; /* the id of HEAD; empty before the first commit */
    bool is_shallow;
};

/* What a name stands for. */
typedef struct {
    Revision revision;
    bool is_branch;
} Named;

/* In order of preference. A pull request is merged into the remote's branch, not the local one. */
static const char *const default_branches[] = {
    "refs/remotes/origin/HEAD",   "refs/remotes/origin/main", "refs/heads/main",
    "refs/remotes/origin/master", "refs/heads/master",
};

#define DEEPEN_HINT                                                                                \
    "Run `git fetch --unshallow`, or in CI check out the full history (fetch-depth: 0)."

Repo *repo_open(Arena *owner, Str folder, Diag *error) {
    Str lines;
    git_ask(owner, folder,
            GIT_ARGUMENTS("rev-parse", "--show-toplevel", "--show-prefix",
                          "--is-shallow-repository", "--verify", "--quiet", "HEAD"),
            &lines, error);
    Str root = str_take_until(&lines, '\n');
    if (root.len > 0) {
        *error = (Diag){0}; /* git also fails when there is no commit yet */
        Repo *repo = NEW(owner, Repo);
        *repo = (Repo){owner, entry_disk_tree(owner, root)->store};
        repo->prefix = path_normalise(owner, str_take_until(&lines, '\n'));
        repo->is_shallow = str_is(str_take_until(&lines, '\n'), "true");
        repo->head = lines;
        return repo;
    }

    if (str_find(error->message, STR("not a git repository")) != STR_NOT_FOUND) {
        diag_set(owner, error, (Place){0}, "'%.*s' is not in a git repository", STR_ARG(folder));
        diag_hint(owner, error,
                  "Revisions come from git. Run downwind in a clone, or start one with `git init` "
                  "and commit the project.");
    } else if (str_find(error->message, STR("dubious ownership")) != STR_NOT_FOUND) {
        diag_hint(owner, error,
                  "If you trust it, run `git config --global --add safe.directory PATH`.");
    }
    return NULL;
}

Str repo_prefix(const Repo *repo) {
    return repo->prefix;
}

FileTree *repo_disk(const Repo *repo) {
    return repo->store->disk;
}

static bool ask(Repo *repo, const char *const *arguments, Str *answer) {
    Diag ignored = {0};
    return git_ask(repo->arena, repo->store->root, arguments, answer, &ignored) && answer->len > 0;
}

static bool is_branch_ref(Str ref) {
    return str_starts_with(ref, STR("refs/heads/")) || str_starts_with(ref, STR("refs/remotes/"));
}

static bool find_ref(Repo *repo, Str name, Named *found) {
    Arena *arena = repo->arena;
    const char *plain = str_to_c(arena, name);
    const char *peeled = str_to_c(arena, str_concat(arena, name, STR("^{commit}")));
    Diag ignored = {0};
    Process *naming = git_start(
        arena, repo->store->root,
        GIT_ARGUMENTS("rev-parse", "--verify", "--quiet", "--symbolic-full-name", plain), &ignored);
    Str commit;
    Str ref;
    bool exists = ask(repo, GIT_ARGUMENTS("rev-parse", "--verify", "--quiet", peeled), &commit);
    git_finish(arena, naming, &ref, &ignored);
    bool is_head = str_is(name, "HEAD") || str_is(name, "@");
    *found = (Named){{REVISION_COMMIT, name, commit}, is_branch_ref(ref) && !is_head};
    return exists && !str_starts_with(commit, STR("^"));
}

/* Only first parents count: a commit on a side branch was not part of this one until merged. */
static bool find_date(Repo *repo, Str date, Str tip, Named *found, Diag *error) {
    Arena *arena = repo->arena;
    time_t seconds;
    if (!date_read(date, &seconds)) {
        diag_set(arena, error, (Place){0}, "'%.*s' is not a valid date", STR_ARG(date));
        return diag_hint(arena, error, "Write it as 2026-10-01 or '2026-10-01 14:30'.");
    }
    const char *latest =
        str_to_c(arena, str_format(arena, "--min-age=%" PRId64, (int64_t)seconds - 1));
    const char *from = str_to_c(arena, tip);
    *found = (Named){{REVISION_DATE, date}};
    if (seconds > 0 && tip.len > 0 &&
        ask(repo, GIT_ARGUMENTS("rev-list", "-1", "--first-parent", latest, from, "--"),
            &found->revision.commit))
        return true;
    diag_set(arena, error, (Place){0}, "this %s has no commit before %.*s",
             repo->is_shallow ? "shallow clone" : "branch", STR_ARG(date));
    return diag_hint(arena, error, "%s", repo->is_shallow ? DEEPEN_HINT : "Choose a later date.");
}

static bool unknown_ref(Repo *repo, Str name, Diag *error) {
    Arena *arena = repo->arena;
    Str lines;
    StrVec refs = {0};
    ask(repo, GIT_ARGUMENTS("for-each-ref", "--format=%(refname:short)"), &lines);
    while (lines.len > 0)
        vec_push(arena, &refs, str_take_until(&lines, '\n'));
    Str nearest = text_nearest(name, &refs);

    diag_set(arena, error, (Place){0}, "unknown revision '%.*s'", STR_ARG(name));
    if (nearest.len > 0)
        return diag_hint(arena, error, "Did you mean '%.*s'?", STR_ARG(nearest));
    if (repo->is_shallow)
        return diag_hint(arena, error, "This is a shallow clone, which may lack it. " DEEPEN_HINT);
    return diag_hint(arena, error,
                     "Name a branch, a tag, a commit or a date such as 2026-10-01. If it is only "
                     "on the remote, run `git fetch` first.");
}

/* A date is looked for in the history of `tip`. */
static bool find_named(Repo *repo, Str name, Str tip, Named *found, Diag *error) {
    if (str_starts_with(name, STR("-"))) {
        diag_set(repo->arena, error, (Place){0}, "a revision cannot start with a dash: '%.*s'",
                 STR_ARG(name));
        return diag_hint(repo->arena, error, "Name a branch, a tag, a commit or a date.");
    }
    if (find_ref(repo, name, found))
        return true;
    if (date_is_written(name))
        return find_date(repo, name, tip, found, error);
    /* A checkout in CI has the remote's branches and no local ones. */
    return find_ref(repo, str_concat(repo->arena, STR("origin/"), name), found) ||
           unknown_ref(repo, name, error);
}

static Str short_branch_name(Str ref) {
    str_take_until(&ref, '/');
    str_take_until(&ref, '/');
    return ref;
}

static bool find_default_branch(Repo *repo, Named *found, Diag *error) {
    const char *arguments[COUNTOF(default_branches) + 3] = {
        "for-each-ref", "--format=%(refname) %(objectname) %(symref)"};
    memcpy(&arguments[2], default_branches, sizeof default_branches);
    Str listing;
    ask(repo, arguments, &listing);
    for (size_t i = 0; i < COUNTOF(default_branches); i++) {
        for (Str lines = listing; lines.len > 0;) {
            Str line = str_take_until(&lines, '\n');
            Str ref = str_take_until(&line, ' ');
            Str commit = str_take_until(&line, ' ');
            if (str_is(ref, default_branches[i])) {
                Str name = short_branch_name(line.len > 0 ? line : ref);
                *found = (Named){{REVISION_COMMIT, name, commit}, true};
                return true;
            }
        }
    }
    diag_set(repo->arena, error, (Place){0},
             "found no default branch to compare with (origin/HEAD, main or master)%s",
             repo->is_shallow ? " in this shallow clone" : "");
    return diag_hint(repo->arena, error,
                     "Name the base with --base, or fetch it: `git fetch%s origin "
                     "main:refs/remotes/origin/main`.%s",
                     repo->is_shallow ? " --unshallow" : "",
                     repo->is_shallow ? " In CI, check out the full history (fetch-depth: 0)."
                                      : "");
}

static bool move_to_merge_base(Repo *repo, Revision *base, const Revision *head, Diag *error) {
    Arena *arena = repo->arena;
    if (str_eq(base->commit, head->commit))
        return true;
    const char *one = str_to_c(arena, base->commit);
    const char *other = str_to_c(arena, head->commit);
    Str merge_base;
    if (ask(repo, GIT_ARGUMENTS("merge-base", one, other), &merge_base)) {
        if (!str_eq(merge_base, base->commit))
            *base = (Revision){REVISION_MERGE_BASE, base->name, merge_base};
        return true;
    }

    Str head_name = head->name.len > 0 ? head->name : STR("HEAD");
    if (repo->is_shallow) {
        diag_set(arena, error, (Place){0},
                 "this shallow clone lacks the merge base of %.*s and %.*s", STR_ARG(base->name),
                 STR_ARG(head_name));
        return diag_hint(arena, error, DEEPEN_HINT);
    }
    diag_set(arena, error, (Place){0}, "%.*s and %.*s have no merge base", STR_ARG(base->name),
             STR_ARG(head_name));
    return diag_hint(arena, error, "To compare with the branch as it is now, use --base %.*s~0.",
                     STR_ARG(base->name));
}

static bool find_base(Repo *repo, Str name, const Revision *head, Revision *base, Diag *error) {
    if (head->commit.len == 0) {
        diag_set(repo->arena, error, (Place){0}, "this branch has no commit to compare with");
        return diag_hint(repo->arena, error, "Commit the project first.");
    }
    Named named = {0};
    Str tip = head->kind == REVISION_COMMIT ? head->commit : repo->head;
    if (name.len > 0 ? !find_named(repo, name, tip, &named, error)
                     : !find_default_branch(repo, &named, error))
        return false;
    *base = named.revision;
    if (named.is_branch && !move_to_merge_base(repo, base, head, error))
        return false;
    /* Whoever names two commits does not mean to compare one of them with itself. */
    if (name.len > 0 && head->kind != REVISION_WORKING_TREE && str_eq(base->commit, head->commit))
        *base = named.revision;
    return true;
}

/* Listing the working tree tells the store which blobs are on disk, where they are several times
 * quicker to read than from git. That pays for the commit that is checked out. */
static void use_checkout(Repo *repo, const Revision *head) {
    GitListing listing;
    Diag ignored = {0};
    if (head->kind != REVISION_WORKING_TREE && str_eq(head->commit, repo->head) &&
        git_tree_start_tracked(repo->arena, repo->store, &listing, &ignored))
        git_tree_finish(repo->arena, repo->store, &listing, &ignored);
}

static bool start_head(Repo *repo, Str name, Revision *head, GitListing *listing, Diag *error) {
    Named named = {{REVISION_WORKING_TREE, .commit = repo->head}};
    if (name.len > 0 && !find_named(repo, name, repo->head, &named, error))
        return false;
    *head = named.revision;
    Str listed = name.len > 0 ? head->commit : (Str){0};
    return git_tree_start(repo->arena, repo->store, listed, listing, error);
}

static bool finish(Repo *repo, const GitListing *listing, Revision *revision, Diag *error) {
    revision->files = git_tree_finish(repo->arena, repo->store, listing, error);
    return revision->files != NULL;
}

bool repo_revision(Repo *repo, Str name, Revision *revision, Diag *error) {
    GitListing listing;
    if (!start_head(repo, name, revision, &listing, error))
        return false;
    use_checkout(repo, revision);
    return finish(repo, &listing, revision, error);
}

bool repo_revision_pair(Repo *repo, Str base_name, Str head_name, Revision *base, Revision *head,
                        Diag *error) {
    GitListing head_listing;
    GitListing base_listing;
    if (!start_head(repo, head_name, head, &head_listing, error) ||
        !find_base(repo, base_name, head, base, error) ||
        !git_tree_start(repo->arena, repo->store, base->commit, &base_listing, error))
        return false;
    use_checkout(repo, head);
    return finish(repo, &head_listing, head, error) && finish(repo, &base_listing, base, error);
}
