/* survey.h - the macros and vars that the names and strings in some code may mean, in any package.
 *
 * Invariant: a survey may list too much, never too little. Its hash holds no path or line. */
#pragma once

#include "project/dbt/render/run.h"

/* Survey.traits */
enum {
    READS_ANY_VAR = 1 << 0,
    CALLS_ANY_IMPLEMENTATION = 1 << 1,
    CALLS_ANY_MACRO = 1 << 2,
    READS_TARGET = 1 << 3,
    READS_MODEL = 1 << 4,
    READS_CONFIG = 1 << 5,
    READS_GRAPH = 1 << 6,
    DISPATCHES = 1 << 7,
    CALLS_BY_CONTEXT = 1 << 8,
    READS_META = 1 << 9,
};

typedef struct Survey {
    Hash hash;
    MacroVec macros;
    size_t called; /* the first macros, which are those that dbt counts as dependencies */
    VarVec vars;
    StrVec missing; /* packages */
    unsigned traits;
    uint32_t fields;  /* of nodes */
    MacroNames names; /* those that were looked up for it */
} Survey;

/* These two are made once, by the first thread to ask. */
const Survey *survey_of_macro(const Engine *engine, Macro *macro, Worker *worker);
const Survey *survey_of_var(const Engine *engine, Var *var, Worker *worker);

/* These are in the worker's scratch arena. */
const Survey *survey_of_job(const Job *job);
const Survey *survey_of_text(const Engine *engine, Str text, Worker *worker);
/* Of a call of a macro, whose name may start with a package's. */
const Survey *survey_of_call(const Engine *engine, Str name, Worker *worker);
