#include "cli/setup.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "cli/workspace/workspace.h"

static Str common_folder(const StrVec *folders) {
    Str common = folders->items[0];
    for (size_t i = 1; i < folders->len; i++)
        while (!path_is_within(common, folders->items[i]))
            common = path_dirname(common);
    return common;
}

/* A repository can be set up before it has a project, so only the lack of a folder is an error. */
bool setup_open(Invocation *invocation, Setup *setup) {
    Workspace workspace;
    if (!workspace_open(invocation, &workspace) && !workspace.head.files)
        return false;
    invocation->error = (Diag){0};
    *setup = (Setup){invocation, workspace.head.files, .projects = workspace.directories};
    if (setup->projects.len > 0)
        setup->folder = common_folder(&setup->projects);
    else if (workspace.repo)
        setup->folder = repo_prefix(workspace.repo);
    return true;
}

static Str on_disk(const Setup *setup, Str path) {
    return path_join(setup->invocation->arena, file_tree_root(setup->files), path);
}

bool setup_exists(const Setup *setup, Str path) {
    struct stat status;
    return lstat(str_to_c(setup->invocation->arena, on_disk(setup, path)), &status) == 0;
}

Str setup_nearest(const Setup *setup, const char *name) {
    for (Str folder = setup->folder;; folder = path_dirname(folder)) {
        Str path = path_join(setup->invocation->arena, folder, str_from(name));
        if (setup_exists(setup, path))
            return path;
        if (folder.len == 0)
            return (Str){0};
    }
}

/* Where the file is, or will be, once links are followed. */
static bool resolve(Setup *setup, Str path, Str *real) {
    Arena *arena = setup->invocation->arena;
    Diag *error = &setup->invocation->error;
    Str existing = path;
    while (existing.len > 0 && !setup_exists(setup, existing))
        existing = path_dirname(existing);
    Str root = file_real_path(arena, file_tree_root(setup->files));
    Str found = file_real_path(arena, on_disk(setup, existing));
    if (found.len > 0 && path_is_within(root, found) &&
        !path_is_within(path_join(arena, root, STR(".git")), found)) {
        *real = path_join(arena, found, path_relative(arena, existing, path));
        return true;
    }
    diag_set(arena, error, (Place){existing}, "this link leads %s",
             found.len > 0 ? "out of the repository's files" : "nowhere");
    return diag_hint(arena, error, "Replace the link, or take the text from --print.");
}

bool setup_read(Setup *setup, Str path, Str *bytes) {
    Arena *arena = setup->invocation->arena;
    Diag *error = &setup->invocation->error;
    Str real = {0};
    *bytes = (Str){0};
    if (!resolve(setup, path, &real) ||
        (file_exists(real) && !file_read(arena, real, bytes, error)))
        return false;
    if (str_find_char(*bytes, '\0') == STR_NOT_FOUND)
        return true;
    diag_set(arena, error, (Place){path}, "this file is not UTF-8 text");
    return diag_hint(arena, error, "Save it as UTF-8, or take the text from --print.");
}

void setup_note(Setup *setup, Str path, SetupStatus status) {
    vec_push(setup->invocation->arena, &setup->report.files, (SetupFile){path, status});
}

static bool write_file(Setup *setup, Str path, Str bytes) {
    Arena *arena = setup->invocation->arena;
    Diag *error = &setup->invocation->error;
    Str real = {0};
    if (!resolve(setup, path, &real))
        return false;
    const char *target = str_to_c(arena, real);
    struct stat before;
    bool existed = stat(target, &before) == 0;
    if (existed && access(target, W_OK) != 0) {
        diag_set(arena, error, (Place){path}, "this file is read-only");
        return diag_hint(arena, error, "Make it writable, or take the text from --print.");
    }
    if (!file_write(arena, real, bytes, error))
        return false;
    if (existed)
        chmod(target, before.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
    setup_note(setup, path, existed ? SETUP_UPDATED : SETUP_CREATED);
    return true;
}

bool setup_create(Setup *setup, Str path, Str text) {
    if (!setup_exists(setup, path))
        return write_file(setup, path, text);
    Diag ignored;
    const FileContent *content =
        file_tree_read(setup->invocation->arena, file_tree_disk(setup->files), path, &ignored);
    setup_note(setup, path, content && str_eq(content->text, text) ? SETUP_UNCHANGED : SETUP_KEPT);
    return true;
}

bool setup_splice(Setup *setup, Str path, Str bytes, size_t start, size_t end, Str text) {
    bool has_crlf = str_find(bytes, STR("\r\n")) != STR_NOT_FOUND;
    Buf whole = {setup->invocation->arena};
    buf_add(&whole, str_slice(bytes, 0, start));
    for (size_t i = 0; i < text.len; i++) {
        if (has_crlf && text.ptr[i] == '\n')
            buf_add_char(&whole, '\r');
        buf_add_char(&whole, text.ptr[i]);
    }
    buf_add(&whole, str_slice(bytes, end, bytes.len));
    if (!str_eq(buf_str(&whole), bytes))
        return write_file(setup, path, buf_str(&whole));
    setup_note(setup, path, SETUP_UNCHANGED);
    return true;
}

Outcome setup_finish(Setup *setup) {
    Invocation *invocation = setup->invocation;
    if (invocation_wants_json(invocation))
        setup_report_json(&setup->report, &invocation->json);
    if (invocation_wants_document(invocation))
        setup_report_document(&setup->report, &invocation->document);
    return OUTCOME_PASSED;
}

Outcome setup_print(Setup *setup, Str text) {
    Invocation *invocation = setup->invocation;
    setup->report.printed = text;
    setup_report_json(&setup->report, &invocation->json);
    buf_add(&invocation->plain, text);
    invocation->remarks = setup->report.warnings;
    return OUTCOME_PASSED;
}
