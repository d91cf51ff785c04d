/* file_changes.h - the files that differ between two trees of one repository. */
#pragma once

#include "repo/file_tree.h"

typedef enum { FILE_ADDED, FILE_REMOVED, FILE_MODIFIED, FILE_RENAMED } FileChangeKind;

typedef struct {
    FileChangeKind kind;
    Str base_path; /* empty if added */
    Str head_path; /* empty if removed */
    bool edited;   /* false only for a rename that keeps the text */
} FileChange;

typedef VEC(FileChange) FileChangeVec;

/* The changes among the files that file_tree_list gives for `folder` and `extensions`, sorted by
 * their path in the head, or else in the base. A removed and an added file are one rename, whether
 * committed or not, if they have the same name, the same text, or half of their lines in common. */
FileChangeVec file_changes_between(Arena *out, FileTree *base, FileTree *head, Str folder,
                                   const char *extensions);
