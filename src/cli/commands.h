/* commands.h - the tables of commands and options. Parsing and --help both come from them. */
#pragma once

#include "cli/invocation.h"

#define OPTION_BIT(option) (1U << (option))

typedef struct {
    const char *name;
    char letter;       /* 0 if it has no short form */
    const char *value; /* how --help names it; NULL for a switch */
    const char *help;
    const char *choices; /* such as "auto|always|never", if only these are allowed */
    bool takes_many;     /* every word up to the next option */
} Option;

struct Command {
    const char *name;
    const char *operand; /* how --help names them; NULL if it takes none */
    const char *summary;
    const char *formats; /* the choices of --format */
    unsigned options;    /* of OPTION_BIT */
    const char *example;
    Outcome (*run)(Invocation *invocation);
};

/* NULL past the last. */
const Command *commands_at(size_t index);
const Option *commands_option(OptionId option);
/* With no command, only the options that all commands have. */
bool commands_takes(const Command *command, OptionId option);
/* The values that are allowed, as in "a|b", or NULL if any is. `command` may be NULL. */
const char *commands_choices(const Command *command, OptionId option);

Outcome diff_command_run(Invocation *invocation);
Outcome status_command_run(Invocation *invocation);
Outcome build_command_run(Invocation *invocation);
Outcome render_command_run(Invocation *invocation);
