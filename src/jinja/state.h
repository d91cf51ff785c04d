/* state.h - the inside of a render: its frames, scopes, limits and output.
 *
 * Invariant: while `stop` is set, nothing is evaluated. Whoever the stop is meant for (a loop, a
 * macro or the top of the render) clears it. */
#pragma once

#include "base/buf.h"
#include "base/map.h"
#include "jinja/render.h"
#include "jinja/syntax.h"

typedef enum {
    JINJA_RUNNING,
    JINJA_STOP_ERROR,
    JINJA_STOP_RETURN,
    JINJA_STOP_BREAK,
    JINJA_STOP_CONTINUE,
} JinjaStop;

typedef struct JinjaScope {
    struct JinjaScope *parent;
    void *owner;
    VEC(JinjaKeyword) variables;
} JinjaScope;

/* A running template or macro. */
typedef struct JinjaFrame {
    struct JinjaFrame *caller;
    const JinjaMacro *macro; /* NULL for a template */
    Place place;
    void *owner;
    bool caller_trusts_guesses;
} JinjaFrame;

/* A doubtful value that was printed into a text. */
typedef struct {
    const JinjaDoubt *doubt;
    bool is_unknown;
} JinjaPiece;

/* Text with doubtful pieces, in the two ways it may be printed. */
typedef struct JinjaSplice {
    Str guessed; /* unknowns as placeholders */
    Str masked;  /* guesses as placeholders too */
    VEC(JinjaPiece) pieces;
} JinjaSplice;

/* Collects what a template, a macro or an operator prints. */
typedef struct {
    Buf guessed;
    Buf masked; /* kept only from the first piece on */
    VEC(JinjaPiece) pieces;
    JinjaOutput *top; /* if this is the render's output, where its spans go */
    size_t writes;
    JinjaValue last; /* what was written last */
} JinjaWriter;

struct Jinja {
    Arena *arena;
    JinjaHost host;
    JinjaFrame *frame; /* NULL outside any template */

    JinjaStop stop;
    Diag error;
    JinjaValue returned;

    size_t steps, next_check; /* limits are checked when `steps` passes `next_check` */
    size_t call_depth, deepest_call, nesting, memory_at_start;

    size_t doubt_count; /* until the first is made, no value needs searching */
    bool is_wary;
    bool trusts_guesses; /* set while computing a result that will be marked doubtful anyway */
    bool masks;          /* whether jinja_str gives a guess's placeholder */
    Map decisions;       /* by the bytes of a doubt's hash */
    Map patterns;        /* compiled regular expressions, by flags and text */
};

/* ---- Limits: each returns false, having stopped the render, when it is passed ---- */

enum { JINJA_BYTES_PER_STEP = 64 };

bool jinja_check_limits(Jinja *jinja);

/* Also false if the render has stopped for any other reason. */
static inline bool jinja_spend(Jinja *jinja, size_t steps) {
    jinja->steps += steps;
    return jinja->stop == JINJA_RUNNING &&
           (jinja->steps <= jinja->next_check || jinja_check_limits(jinja));
}

bool jinja_text_fits(Jinja *jinja, size_t bytes);
bool jinja_items_fit(Jinja *jinja, size_t count);
/* For a walk into a value, which may contain itself. Spends a step. */
bool jinja_depth_fits(Jinja *jinja, size_t depth);
/* For recursion through the syntax. After true, the caller decrements `nesting`. */
bool jinja_descend(Jinja *jinja);
/* buf_add and buf_repeat, within the limits. */
bool jinja_add_text(Jinja *jinja, Buf *buf, Str text);
bool jinja_add_repeated(Jinja *jinja, Buf *buf, Str text, size_t count);

/* ---- Frames and scopes ---- */

/* After true, the caller must call jinja_leave. */
bool jinja_enter(Jinja *jinja, JinjaFrame *frame);
void jinja_leave(Jinja *jinja);
JinjaScope *jinja_scope(Jinja *jinja, JinjaScope *parent);
void jinja_scope_set(Jinja *jinja, JinjaScope *scope, Str name, JinjaValue value);
JinjaValue jinja_lookup(Jinja *jinja, const JinjaScope *scope, Str name);

/* ---- Output ---- */

JinjaWriter jinja_writer(Jinja *jinja);
/* Writes literal text that starts on `line` of its template. */
void jinja_write_text(Jinja *jinja, JinjaWriter *writer, Str text, uint32_t line);
void jinja_write(Jinja *jinja, JinjaWriter *writer, JinjaValue value, uint32_t line);
/* The text so far, as this render prints it. */
Str jinja_writer_text(const Jinja *jinja, const JinjaWriter *writer);
/* All that was written, as a string or, if it holds an unknown, as an unknown. */
JinjaValue jinja_written(Jinja *jinja, const JinjaWriter *writer);

/* ---- Evaluation ---- */

JinjaValue jinja_evaluate(Jinja *jinja, JinjaScope *scope, const JinjaNode *node);
/* A chain of filters whose first has no subject, applied to `text`. */
JinjaValue jinja_evaluate_filters(Jinja *jinja, JinjaScope *scope, const JinjaNode *filters,
                                  JinjaValue text);
/* `caller` is passed as a keyword argument of that name, unless it is NULL. */
JinjaValue jinja_evaluate_call(Jinja *jinja, JinjaScope *scope, const JinjaNode *call,
                               const JinjaValue *caller);
void jinja_execute(Jinja *jinja, JinjaScope *scope, const JinjaStatement *statement,
                   JinjaWriter *writer);
void jinja_execute_loop(Jinja *jinja, JinjaScope *scope, const JinjaStatement *statement,
                        JinjaWriter *writer);
void jinja_assign(Jinja *jinja, JinjaScope *scope, const JinjaNode *target, JinjaValue value);
