/* arguments.h - read the command line and the DOWNWIND_* variables. */
#pragma once

#include "cli/invocation.h"

/* Fills in the command, which may stay NULL, the values, the operands, the format and the pool.
 * After an error it still reads on, so that the error is reported in the format that was asked. */
bool arguments_parse(Invocation *invocation, const StrVec *words);

/* A whole number from 1 up. Leaves `number` as it is if the option is not given. */
bool arguments_number(Invocation *invocation, OptionId option, size_t *number);

/* For a command whose operand is one of several words, as in "a|b": which of them was given. */
bool arguments_choose(Invocation *invocation, size_t *index);

/* Adds "Did you mean ...?" to `diag`, or else the list of `known` names. Returns false. */
bool arguments_suggest(Arena *out, Diag *diag, Str typed, const StrVec *known);
