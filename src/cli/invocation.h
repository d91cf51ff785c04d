/* invocation.h - one run of the program: what was asked, and what is to be printed.
 *
 * Invariant: a command prints nothing itself. It fills in the output that is wanted, or the error,
 * and so each path through it ends in exactly one report. */
#pragma once

#include "base/json.h"
#include "base/pool.h"
#include "report/document.h"

typedef enum {
    OUTCOME_PASSED = 0,
    OUTCOME_BLOCKED = 1,
    OUTCOME_NEEDS_PERSON = 2,
    OUTCOME_FAILED = 3, /* could not run */
} Outcome;

typedef enum { FORMAT_TEXT, FORMAT_MARKDOWN, FORMAT_JSON, FORMAT_SELECTOR } Format;

/* The options that several commands share, in the order of --help. A command numbers those that
 * are its own from OPTION_OWN. */
enum {
    OPTION_BASE,
    OPTION_HEAD,
    OPTION_BASELINE,
    OPTION_BASE_ARTIFACTS,
    OPTION_HEAD_ARTIFACTS,
    OPTION_COMPILE,
    OPTION_SELECT,
    OPTION_FAIL_ON,
    OPTION_STRICT,
    OPTION_PROJECT_DIR,
    OPTION_DIALECT,
    OPTION_TARGET,
    OPTION_VARS,
    OPTION_ENV,
    OPTION_DEFAULT_SCHEMA,
    OPTION_CATALOG,
    OPTION_TARGET_DIR,
    OPTION_OUT_DIR,
    OPTION_FORMAT,
    OPTION_JSON,
    OPTION_JSON_FILE,
    OPTION_COLOR,
    OPTION_THREADS,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_OWN,
    OPTION_COUNT = OPTION_OWN + 16,
};

typedef unsigned OptionId;

typedef struct Command Command;

typedef struct {
    Arena *arena;
    Pool *pool;
    const Command *command;
    StrVec values[OPTION_COUNT]; /* from flags, or else from DOWNWIND_* */
    StrVec operands;
    Format format;
    size_t threads;         /* for a further pool; 0 for one on each processor */
    bool base_is_untrusted; /* whoever chose --base may not choose the variables that are read */

    Buf json_text; /* written through `json`, if invocation_wants_json */
    JsonWriter json;
    Document document; /* if invocation_wants_document */
    Buf plain;         /* printed as it is, in place of a document */
    DiagVec remarks;   /* warnings for stderr */
    Diag error;        /* with OUTCOME_FAILED */
    void *result;      /* the command's own, for its report_failure */
} Invocation;

static inline bool invocation_has(const Invocation *invocation, OptionId option) {
    return invocation->values[option].len > 0;
}

/* The last one given, or the empty string. */
static inline Str invocation_value(const Invocation *invocation, OptionId option) {
    return invocation_has(invocation, option) ? vec_last(&invocation->values[option]) : (Str){0};
}

static inline bool invocation_wants_json(const Invocation *invocation) {
    return invocation->format == FORMAT_JSON || invocation_has(invocation, OPTION_JSON_FILE);
}

static inline bool invocation_wants_document(const Invocation *invocation) {
    return invocation->format == FORMAT_TEXT || invocation->format == FORMAT_MARKDOWN;
}

/* The outcome of a command that only describes, given how many refusals and warnings it has. */
static inline Outcome invocation_described(const Invocation *invocation, size_t doubts) {
    return doubts > 0 && invocation_has(invocation, OPTION_STRICT) ? OUTCOME_NEEDS_PERSON
                                                                   : OUTCOME_PASSED;
}
