/* process.h - run other programs, never through a shell.
 *
 * Invariant: a child never reads our standard input or writes to our output. It has ended by the
 * time its arena is freed. One thread at a time uses a Process. */
#pragma once

#include "base/diag.h"

typedef struct Process Process;

typedef struct {
    int status; /* the exit code, or 128 plus the signal */
    Str output, errors;
} ProcessResult;

/* Starts `arguments[0]`, found on the PATH, and returns at once; NULL if it cannot be started.
 * Both lists end with NULL. The child has our environment with `settings`, which may be NULL,
 * applied: "NAME=value" sets a variable and "NAME" removes it. */
Process *process_start(Arena *owner, const char *const *arguments, const char *const *settings,
                       Diag *error);

/* Queues input, which is written while we wait for output, so neither side can block the other.
 * `bytes` are copied. */
void process_send(Process *process, Str bytes);
/* The next line of output without its end, valid until the next call. False at the end. */
bool process_read_line(Process *process, Str *line);
/* The next `size` bytes of output, dropped if `into` is NULL. False if the output ends first. */
bool process_read(Process *process, char *into, size_t size);

/* Closes the input, reads the remaining output and waits. The result lives in the owner. */
ProcessResult process_finish(Process *process);
