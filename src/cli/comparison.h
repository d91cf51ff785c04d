/* comparison.h - the diff of every project in a workspace, for the commands that are views of it.
 */
#pragma once

#include "cli/workspace/workspace.h"
#include "report/diff/diff_report.h"

/* After workspace_open_pair. An error goes to the invocation. */
bool comparison_make(Workspace *workspace, DiffReport *report);
