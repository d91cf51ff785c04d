/* output.h - the only code that writes to stdout and stderr. */
#pragma once

#include "cli/invocation.h"

/* Prints what a command filled in, or its error, and writes --json-file. Returns `outcome`, unless
 * the result could not be written. */
Outcome output_write(Invocation *invocation, Outcome outcome);
