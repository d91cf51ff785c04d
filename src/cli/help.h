/* help.h - the text of --help. */
#pragma once

#include "cli/commands.h"

/* Of one command, or of the program if `command` is NULL. */
void help_write(Buf *out, const Command *command);
