/* git.h - run git's plumbing so that it can neither write nor fetch. For repo/ alone. */
#pragma once

#include "base/process.h"

/* Starts git in `folder`. `arguments` end with NULL. */
Process *git_start(Arena *owner, Str folder, const char *const *arguments, Diag *error);

/* Waits for a process from git_start, which may be NULL. False unless it exits with 0, and then
 * the error quotes git. The output is set either way. */
bool git_finish(Arena *owner, Process *process, Str *output, Diag *error);

/* Both in one, for a short answer: the output comes without its last line end. */
bool git_ask(Arena *owner, Str folder, const char *const *arguments, Str *answer, Diag *error);

#define GIT_ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})
