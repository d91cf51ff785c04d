/* consumers.h - the gate's rules about approved terms, and about the repositories that read ours.
 *
 * Invariant: the list of those repositories comes from the base, so a change cannot shorten it. */
#pragma once

#include "change/diff.h"
#include "change/finding.h"
#include "cli/workspace/workspace.h"

void consumers_judge(Workspace *workspace, const Diff *diff, FindingVec *findings,
                     RefusalVec *refusals);
