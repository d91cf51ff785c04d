/* gate_settings.h - the files that say how a change is judged.
 *
 * Invariant: only waivers come from the head. All else comes from the base, though the head's copy
 * must be valid too, or merging it would stop every later gate. Errors go to the invocation. */
#pragma once

#include "change/policy/gate.h"
#include "cli/commands.h"
#include "cli/workspace/workspace.h"

enum { OPTION_POLICY = OPTION_OWN };

#define POLICY_OPTION                                                                              \
    { OPTION_POLICY, "policy", 0, "PATH", "The policy. Default: the nearest " POLICY_FILE }

typedef struct {
    StrVec ignored;
    Place ignored_place;
    Policy policy;
} ProjectRules;

/* The project's folder, or with several projects the one that downwind was started in. */
Str gate_settings_home(const Workspace *workspace);
/* Sets `fail_on` and `warning_exit_code`. */
bool gate_settings_read(Workspace *workspace, Gate *gate);
/* The rules that `files` has for the project in `directory`, with the policy only if it is wanted.
 */
bool gate_settings_rules(Workspace *workspace, FileTree *files, Str directory, bool wants_policy,
                         ProjectRules *rules);
/* Adds the head's waivers for the project, unless its file has been read. */
bool gate_settings_waivers(Workspace *workspace, Str directory, Gate *gate);
/* Adds a finding or a refusal for each edit that bears on how this change itself is judged. */
void gate_settings_watch(Workspace *workspace, const Diff *diff, Gate *gate);
