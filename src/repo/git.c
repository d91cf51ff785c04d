#include "repo/git.h"

static const char *const settings[] = {
    "GIT_OPTIONAL_LOCKS=0",
    "GIT_NO_LAZY_FETCH=1",
    "GIT_ALLOW_PROTOCOL=", /* stops the fetch in a git too old to know the line above */
    "GIT_TERMINAL_PROMPT=0",
    "LC_ALL=C",
    /* A hook inherits these, and they would override the folder that was asked for. */
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
    NULL,
};

/* Each of these shortcuts could make git call an edited file unchanged. */
static const char *const overrides[] = {
    "core.fsmonitor=",
    "core.trustctime=true",
    "core.checkStat=default",
};

Process *git_start(Arena *owner, Str folder, const char *const *arguments, Diag *error) {
    VEC(const char *) command = {0};
    const char *directory = str_to_c(owner, folder);
    vec_push(owner, &command, "git");
    vec_push(owner, &command, "-C");
    vec_push(owner, &command, directory);
    for (size_t i = 0; i < COUNTOF(overrides); i++) {
        vec_push(owner, &command, "-c");
        vec_push(owner, &command, overrides[i]);
    }
    for (size_t i = 0; arguments[i]; i++)
        vec_push(owner, &command, arguments[i]);
    vec_push(owner, &command, NULL);
    return process_start(owner, command.items, settings, error);
}

/* Git may print warnings before the line that matters, and advice after it. */
static Str main_complaint(Str errors) {
    Str fatal = STR("fatal: ");
    size_t at = str_find(errors, fatal);
    if (at != STR_NOT_FOUND)
        errors = str_slice(errors, at + fatal.len, errors.len);
    return str_take_until(&errors, '\n');
}

bool git_finish(Arena *owner, Process *process, Str *output, Diag *error) {
    *output = (Str){0};
    if (!process)
        return false;
    ProcessResult result = process_finish(process);
    *output = result.output;
    if (result.status == 0)
        return true;
    Str complaint = main_complaint(result.errors);
    if (complaint.len == 0)
        return diag_set(owner, error, (Place){0}, "git exited with %d", result.status);
    return diag_set(owner, error, (Place){0}, "git says: %.*s", STR_ARG(complaint));
}

bool git_ask(Arena *owner, Str folder, const char *const *arguments, Str *answer, Diag *error) {
    bool succeeded = git_finish(owner, git_start(owner, folder, arguments, error), answer, error);
    if (str_ends_with(*answer, STR("\n")))
        answer->len--;
    return succeeded;
}
