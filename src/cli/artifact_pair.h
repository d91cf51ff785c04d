/* artifact_pair.h - the two sides of a comparison, read from dbt's artifacts. */
#pragma once

#include "change/diff.h"
#include "cli/workspace/workspace.h"

typedef struct {
    const Project *base, *head; /* both NULL if a side cannot be read, which is then a refusal */
    Revision base_revision, head_revision;
    RefusalVec refusals; /* for what is stale, partial or unreadable */
    size_t files_changed;
    VEC(FileRename) renames;
} ArtifactPair;

/* After workspace_open_pair, if workspace_reads_artifacts. Errors go to the invocation. */
bool artifact_pair_load(Workspace *workspace, ArtifactPair *pair);
