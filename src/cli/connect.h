/* connect.h - from options and settings to targets, for the commands that use a warehouse.
 *
 * Invariant: the revision under review never decides where we connect, or which library we load.
 * Errors go to the invocation. */
#pragma once

#include "cli/workspace/workspace.h"
#include "review/warehouse/connection.h"

/* Each such command lists these two among its own options, and numbers the rest after them. */
enum { OPTION_PROFILES_DIR = OPTION_OWN, OPTION_DRIVER, OPTION_AFTER_CONNECTING };

#define PROFILES_DIR_OPTION                                                                        \
    { OPTION_PROFILES_DIR, "profiles-dir", 0, "DIR", "The folder that holds profiles.yml" }
#define DRIVER_OPTION                                                                              \
    { OPTION_DRIVER, "driver", 0, "PATH", "The ADBC driver's library" }

/* For the workspace's one project. An empty `name` means --target, or else the default target.
 * To load projects for a target, set Workspace.output to its `shown`. */
bool connect_find_target(Workspace *workspace, Str name, Target *target);
/* `setup.driver` is filled in here. NULL on an error. */
Connection *connect_open(Workspace *workspace, ConnectionSetup setup, SetupFailure *failure);
