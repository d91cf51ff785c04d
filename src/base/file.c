#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"

/* Reports errno. */
static bool failed_to(Arena *out, Diag *error, Str path, const char *action) {
    const char *cause = strerror(errno);
    return diag_set(out, error, (Place){path}, "cannot %s: %c%s", action, ascii_lower(cause[0]),
                    cause + 1);
}

/* The empty path is the current folder. One that no file can have becomes "", which names none. */
static const char *terminate(Str path, char space[PATH_MAX]) {
    if (path.len == 0)
        return ".";
    if (path.len >= PATH_MAX || str_find_char(path, '\0') != STR_NOT_FOUND)
        return "";
    memcpy(space, path.ptr, path.len);
    space[path.len] = '\0';
    return space;
}

bool file_too_large(Arena *out, Str path, Diag *error) {
    return diag_set(out, error, (Place){path}, "the file is larger than the limit of %d MiB",
                    FILE_SIZE_LIMIT >> 20);
}

static bool read_open_file(Arena *out, int descriptor, Str path, Str *bytes, Diag *error) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return failed_to(out, error, path, "read the file");
    if (!S_ISREG(status.st_mode))
        return diag_set(out, error, (Place){path}, "not a regular file");
    if (status.st_size > FILE_SIZE_LIMIT)
        return file_too_large(out, path, error);

    size_t size = (size_t)status.st_size;
    char *memory = arena_alloc_raw(out, size);
    size_t done = 0;
    while (done < size) {
        ssize_t count = read(descriptor, memory + done, size - done);
        if (count == 0)
            break;
        if (count > 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return failed_to(out, error, path, "read the file");
    }
    *bytes = (Str){memory, done};
    return true;
}

bool file_read(Arena *out, Str path, Str *bytes, Diag *error) {
    char space[PATH_MAX];
    int descriptor = open(terminate(path, space), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return failed_to(out, error, path, "read the file");
    bool done = read_open_file(out, descriptor, path, bytes, error);
    close(descriptor);
    return done;
}

Str file_read_start(Arena *out, Str path, size_t size) {
    char space[PATH_MAX];
    int descriptor = open(terminate(path, space), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return (Str){0};
    char *memory = arena_alloc_raw(out, size);
    ssize_t count = pread(descriptor, memory, size, 0);
    close(descriptor);
    return (Str){memory, count > 0 ? (size_t)count : 0};
}

bool file_write_all(int descriptor, Str bytes) {
    while (bytes.len > 0) {
        ssize_t count = write(descriptor, bytes.ptr, bytes.len);
        if (count >= 0)
            bytes = str_slice(bytes, (size_t)count, bytes.len);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

static bool write_to(const char *path, int flags, FileFill *fill, void *context) {
    int descriptor = open(path, O_WRONLY | O_CLOEXEC | flags, 0666);
    if (descriptor < 0)
        return false;
    bool written = fill(context, descriptor);
    return close(descriptor) == 0 && written;
}

static bool fill_with_parts(void *context, int descriptor) {
    const StrVec *parts = context;
    for (size_t i = 0; i < parts->len; i++)
        if (!file_write_all(descriptor, parts->items[i]))
            return false;
    return true;
}

bool file_write(Arena *out, Str path, Str bytes, Diag *error) {
    return file_write_parts(out, path, &(StrVec){&bytes, 1, 1}, error);
}

bool file_write_parts(Arena *out, Str path, const StrVec *parts, Diag *error) {
    return file_write_with(out, path, fill_with_parts, (void *)parts, error);
}

bool file_write_with(Arena *out, Str path, FileFill *fill, void *context, Diag *error) {
    const char *target = str_to_c(out, path);
    struct stat status;
    bool is_special = stat(target, &status) == 0 && !S_ISREG(status.st_mode);
    if (is_special || str_starts_with(path, STR("/dev/std")) ||
        path_is_within(STR("/dev/fd"), path))
        return write_to(target, O_APPEND, fill, context) ||
               failed_to(out, error, path, "write the file");
    if (!file_make_folders(out, path_dirname(path), error))
        return false;

    const char *draft = str_to_c(out, str_format(out, "%s.%ld.tmp", target, (long)getpid()));
    unlink(draft);
    if (write_to(draft, O_CREAT | O_EXCL, fill, context) && rename(draft, target) == 0)
        return true;
    failed_to(out, error, path, "write the file");
    unlink(draft);
    return false;
}

bool file_make_folders(Arena *out, Str path, Diag *error) {
    if (file_is_folder(path))
        return true;
    Str parent = path_dirname(path);
    if (parent.len < path.len && !file_make_folders(out, parent, error))
        return false;
    if (mkdir(str_to_c(out, path), 0777) == 0 || (errno == EEXIST && file_is_folder(path)))
        return true;
    return failed_to(out, error, path, "make the folder");
}

bool file_exists(Str path) {
    char space[PATH_MAX];
    return access(terminate(path, space), F_OK) == 0;
}

bool file_is_folder(Str path) {
    char space[PATH_MAX];
    struct stat status;
    return stat(terminate(path, space), &status) == 0 && S_ISDIR(status.st_mode);
}

Str file_real_path(Arena *out, Str path) {
    char space[PATH_MAX];
    char real[PATH_MAX];
    return realpath(terminate(path, space), real) ? str_copy(out, str_from(real)) : (Str){0};
}
