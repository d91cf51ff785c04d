/* ignore.h - .dbtignore files, which follow the rules of .gitignore. */
#pragma once

#include "base/str.h"

typedef struct {
    Str glob;
    bool negated, folders_only;
} IgnoreRule;

typedef VEC(IgnoreRule) IgnoreRules;

IgnoreRules ignore_parse(Arena *out, Str text);
/* `path` is a file's, from the folder that holds the rules. The last rule that matches decides. */
bool ignore_matches(const IgnoreRules *rules, Str path);
