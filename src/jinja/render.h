/* render.h - run templates for a host, which supplies the global names.
 *
 * Invariant: all that a render makes lives in the arena given to jinja_new. One thread uses it.
 * Invariant: a render ends. Depth, steps, sizes and memory are limited, on a stack as deep as a
 * pool worker's, and passing a limit is an error that names it. */
#pragma once

#include "jinja/doubt.h"
#include "jinja/template.h"

typedef enum { JINJA_NO_GUESS, JINJA_GUESS_FALSE, JINJA_GUESS_TRUE } JinjaGuess;

/* Zero means the default. They hold for all the work of one Jinja together. */
typedef struct {
    size_t steps;      /* statements, expressions and items visited: 20 million */
    size_t call_depth; /* macros and nested renders: 200 */
    size_t text_bytes; /* of one string, and of the output: 32 MiB */
    size_t items;      /* of one list or dict: 1 million */
    size_t memory;     /* growth of the arena: 512 MiB */
} JinjaLimits;

/* Any member may be NULL or zero. Each callback gets `self`. */
typedef struct {
    void *self;
    /* Looks up a name that no scope defines, each time it is evaluated. After false come Jinja's
     * own globals (range, dict, namespace, cycler, joiner), then Undefined. */
    bool (*resolve)(Jinja *jinja, void *self, Str name, JinjaValue *result);
    /* Says whether a doubtful condition is true. It is asked once for each hash, and its answer
     * holds for the rest of this Jinja's life. `not x`, `a != b` and `a not in b` ask about `x`,
     * `a == b` and `a in b`. Default: the guess, or false. */
    bool (*decide)(Jinja *jinja, void *self, const JinjaDoubt *doubt, JinjaGuess guess);
    /* A doubt steered the render in a way that decisions cannot enumerate. `how` is a phrase such
     * as "a loop over". */
    void (*approximate)(Jinja *jinja, void *self, const JinjaDoubt *doubt, const char *how);
    /* A doubtful value reached the output of jinja_render. Text from a macro, a block `set`, `~`
     * or `join` reports the doubtful pieces in it. A doubt may be reported more than once. */
    void (*printed)(Jinja *jinja, void *self, const JinjaDoubt *doubt, bool is_unknown);
    /* After jinja_be_wary, sees the operands of each comparison and lookup, and may put a doubt on
     * one. This is for values that are taken as known until something is decided by them. */
    void (*suspect)(Jinja *jinja, void *self, JinjaValue *operands, size_t count);
    /* More filters, ending with {0}. The filtered value is the first argument. */
    const JinjaNative *filters;
    /* Attributes, items and calls of Undefined give Undefined, as while dbt parses a project. */
    bool lenient_undefined;
    /* Guesses print as placeholders, as unknowns always do. */
    bool mask_guesses;
    /* Parses a string that is to be rendered, for a host that remembers them. */
    const JinjaTemplate *(*parse)(void *self, Str source, Diag *error);
    /* Takes the place of jinja_call_macro for a macro from jinja_parse_macro, for a host that
     * remembers what they gave. */
    JinjaValue (*call_macro)(void *self, void *owner, JinjaValue macro, const JinjaArgs *args);
    JinjaLimits limits;
} JinjaHost;

/* A stretch of the output that one piece of literal text, or one tag, gave. */
typedef struct {
    uint32_t end;  /* its offset in the output */
    uint32_t line; /* of the template, where it starts */
    bool is_literal;
} JinjaSpan;

typedef struct {
    Str text;
    uint32_t first_line;
    VEC(JinjaSpan) spans;
} JinjaOutput;

typedef VEC(uint32_t) JinjaLines;

/* Copies `host`. Cheap: make one for each render. */
Jinja *jinja_new(Arena *arena, const JinjaHost *host);
Arena *jinja_arena(const Jinja *jinja);
/* The `self` of the JinjaHost. */
void *jinja_host(const Jinja *jinja);

/* Renders a top template. An error's place is in `template`, and its message names the macro,
 * file and line that failed. Not for use from a callback. Afterwards the Jinja can be used again,
 * even if this failed. */
bool jinja_render(Jinja *jinja, const JinjaTemplate *template, JinjaOutput *output, Diag *error);

/* For each line of the output, the template's line that gave its first visible character. */
JinjaLines jinja_output_lines(Arena *out, const JinjaOutput *output);

/* The next two work both inside a callback and outside any render. Outside, collect a failure
 * with jinja_take_error, as after jinja_call. */

/* Renders source text, which must outlive the render, to a string. That is doubtful if anything
 * doubtful was printed. */
JinjaValue jinja_render_string(Jinja *jinja, Str source);
/* Like jinja_render_string, but if all the output is one `{{ value }}`, gives that value. */
JinjaValue jinja_render_native(Jinja *jinja, Str source);

/* ---- For natives and callbacks ---- */

/* Stops the render with an error, unless it has stopped already. Returns Undefined. */
JinjaValue jinja_fail(Jinja *jinja, const char *format, ...) PRINTF_LIKE(2, 3);
/* The same for an error found elsewhere, such as in a macro that does not parse. Keeps its hint,
 * and puts its place in the message. */
JinjaValue jinja_fail_with(Jinja *jinja, const Diag *cause);
/* Makes the innermost running macro from jinja_parse_macro return `value` at once. It is an error
 * if there is none. The native must return straight away. */
JinjaValue jinja_return(Jinja *jinja, JinjaValue value);
/* Whether an error or a return is unwinding the render. */
bool jinja_stopped(const Jinja *jinja);
/* If an error stopped the render, moves it to `error`, lets work go on, and returns true. A
 * limit that was passed stops the render again at once. */
bool jinja_take_error(Jinja *jinja, Diag *error);
/* Calls the host's `approximate`. */
void jinja_approximate(Jinja *jinja, const JinjaDoubt *doubt, const char *how);
/* Turns on the host's `suspect`, which must be set. */
void jinja_be_wary(Jinja *jinja);
/* The owner of the macro whose code is running. NULL for the code of a template. */
void *jinja_owner(const Jinja *jinja);
/* How far the top template has got. */
Place jinja_place(const Jinja *jinja);

/* ---- For a host that remembers what macros gave ---- */

/* Of all the work of this Jinja so far. */
typedef struct {
    size_t steps, doubts, deepest_call;
} JinjaEffort;

JinjaEffort jinja_effort(const Jinja *jinja);
/* Counts the steps of work that was not done again. False, counting none, if they would pass the
 * limit. */
bool jinja_skip_steps(Jinja *jinja, size_t steps);
/* Runs a macro, and carries no doubt about which one it is. */
JinjaValue jinja_call_macro(Jinja *jinja, JinjaValue callee, const JinjaArgs *args);
