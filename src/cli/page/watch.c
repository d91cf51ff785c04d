#include "cli/page/watch.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "cli/workspace/locate.h"

#ifdef __APPLE__
#define st_ctim st_ctimespec
#endif

#define WATCHED_FILES PROJECT_EXTENSIONS " .txt .toml"

enum { DEEPEST_FOLDER = 64 };

/* The time of the last change of status, since tools that copy files keep their other times. */
static Hash stamp(int folder, const char *name) {
    struct stat status;
    if (fstatat(folder, name, &status, 0) != 0)
        return (Hash){0};
    int64_t facts[] = {status.st_size, (int64_t)status.st_ino, status.st_ctim.tv_sec,
                       status.st_ctim.tv_nsec};
    return hash_mix_str(hash_bytes(facts, sizeof facts), str_from(name));
}

static bool has_file(int folder, const char *name) {
    return faccessat(folder, name, F_OK, 0) == 0;
}

static bool is_left_out(int parent, Str name) {
    static const char *const everywhere[] = {"node_modules", "__pycache__", "downwind-out"};
    static const char *const of_dbt[] = {"target", "logs"};
    return name.ptr[0] == '.' || str_is_among(name, everywhere, COUNTOF(everywhere)) ||
           (str_is_among(name, of_dbt, COUNTOF(of_dbt)) && has_file(parent, DBT_PROJECT_FILE));
}

/* Closes `folder`. */
static Hash stamp_folder(int folder, size_t depth) {
    Hash total = {0};
    bool is_wanted = depth < DEEPEST_FOLDER && !has_file(folder, "pyvenv.cfg");
    DIR *listing = is_wanted ? fdopendir(folder) : NULL;
    if (!listing) {
        close(folder);
        return total;
    }
    for (const struct dirent *entry; (entry = readdir(listing));) {
        Str name = str_from(entry->d_name);
        if (is_left_out(folder, name)) {
            if (str_is(name, "target"))
                total = hash_add(total, stamp(folder, "target/catalog.json"));
            continue;
        }
        /* A link to a folder is not followed: what a project may read is below the root anyway. */
        int inner =
            entry->d_type == DT_REG
                ? -1
                : openat(folder, entry->d_name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        Hash part = inner >= 0                                ? stamp_folder(inner, depth + 1)
                    : path_has_extension(name, WATCHED_FILES) ? stamp(folder, entry->d_name)
                                                              : (Hash){0};
        if (!hash_eq(part, (Hash){0}))
            total = hash_add(total, hash_mix_str(part, name));
    }
    closedir(listing);
    return total;
}

Hash watch_folder(Arena *scratch, Str root) {
    int folder = open(str_to_c(scratch, root), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return folder >= 0 ? stamp_folder(folder, 0) : (Hash){0};
}

Hash watch_file(Arena *scratch, Str path) {
    return stamp(AT_FDCWD, str_to_c(scratch, path));
}
