#include "repo/checkout.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "repo/git.h"

enum { OPEN_FOLDERS = 16, DEEPEST_FOLDER = 64 };

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status;
    (void)kind;
    (void)walk;
    (void)remove(path);
    return 0;
}

static void remove_folder(void *path) {
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static bool run_git(Arena *arena, Str folder, const char *const *arguments, Diag *error) {
    Str ignored;
    return git_ask(arena, folder, arguments, &ignored, error);
}

Str checkout_make(Arena *owner, Str root, Str commit, Diag *error) {
    const char *temporary = getenv("TMPDIR");
    Str pattern = path_join(owner, str_from(temporary && *temporary ? temporary : "/tmp"),
                            STR("downwind-XXXXXX"));
    char *made = mkdtemp((char *)str_to_c(owner, pattern));
    if (!made) {
        diag_set(owner, error, (Place){path_dirname(pattern)}, "cannot make a temporary folder: %s",
                 strerror(errno));
        return (Str){0};
    }
    arena_on_free(owner, remove_folder, made);

    /* A repository of its own, which borrows the objects, has no hooks and no sparse checkout. */
    Str folder = path_join(owner, file_real_path(owner, str_from(made)), path_basename(root));
    Str objects, format;
    if (!git_ask(owner, root, GIT_ARGUMENTS("rev-parse", "--git-path", "objects"), &objects,
                 error) ||
        !git_ask(owner, root, GIT_ARGUMENTS("rev-parse", "--show-object-format"), &format, error))
        return (Str){0};
    const char *same_format = str_to_c(owner, str_concat(owner, STR("--object-format="), format));
    bool is_made =
        file_make_folders(owner, folder, error) &&
        run_git(owner, folder, GIT_ARGUMENTS("init", "--template=", same_format), error) &&
        file_write(owner, path_join(owner, folder, STR(".git/objects/info/alternates")),
                   path_join(owner, root, objects), error) &&
        run_git(owner, folder, GIT_ARGUMENTS("read-tree", "-u", "--reset", str_to_c(owner, commit)),
                error);
    return is_made ? folder : (Str){0};
}

typedef struct {
    Arena *arena;
    Str root, checkout;
    Diag *error;
} Copy;

static bool copy_entry(const Copy *copy, Str from, Str to, size_t depth);

static bool copy_folder(const Copy *copy, Str from, Str to, size_t depth) {
    Arena *arena = copy->arena;
    DIR *folder = opendir(str_to_c(arena, from));
    if (!folder)
        return diag_set(arena, copy->error, (Place){from}, "cannot list the folder");
    bool is_copied = file_make_folders(arena, to, copy->error);
    for (const struct dirent *entry; is_copied && (entry = readdir(folder));) {
        Str name = str_from(entry->d_name);
        if (!str_is(name, ".") && !str_is(name, "..") && !str_is(name, ".git"))
            is_copied = copy_entry(copy, path_join(arena, from, name), path_join(arena, to, name),
                                   depth + 1);
    }
    closedir(folder);
    return is_copied;
}

static bool copy_file(const Copy *copy, Str from, Str to) {
    Arena *scratch = arena_new();
    Str bytes;
    Diag error = {0};
    bool is_copied =
        file_read(scratch, from, &bytes, &error) && file_write(scratch, to, bytes, &error);
    if (!is_copied)
        *copy->error = diag_copy(copy->arena, &error);
    arena_free(scratch);
    return is_copied;
}

static bool copy_entry(const Copy *copy, Str from, Str to, size_t depth) {
    Arena *arena = copy->arena;
    struct stat status;
    if (lstat(str_to_c(arena, from), &status) != 0 || depth > DEEPEST_FOLDER)
        return true;
    /* The top one is copied even if it is a link, so that nothing is written through it. */
    if (S_ISLNK(status.st_mode) && depth > 0) {
        Str real = file_real_path(arena, from);
        if (path_is_within(copy->root, real))
            real = path_join(arena, copy->checkout, path_relative(arena, copy->root, real));
        return real.len == 0 || symlink(str_to_c(arena, real), str_to_c(arena, to)) == 0 ||
               diag_set(arena, copy->error, (Place){to}, "cannot make the link: %s",
                        strerror(errno));
    }
    if (file_is_folder(from))
        return copy_folder(copy, from, to, depth);
    return !file_exists(from) || copy_file(copy, from, to);
}

bool checkout_bring(Arena *arena, Str root, Str checkout, Str path, Diag *error) {
    Copy copy = {arena, root, checkout, error};
    Str to = path_join(arena, checkout, path);
    struct stat status;
    /* A link in the commit must not lead the copy out of the checkout. */
    if (path_escapes(path) || lstat(str_to_c(arena, to), &status) == 0 ||
        !path_is_within(checkout, file_real_path(arena, path_dirname(to))))
        return true;
    return copy_entry(&copy, path_join(arena, root, path), to, 0);
}
