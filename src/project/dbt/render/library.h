/* library.h - an engine's macros and vars, and dbt's rules for finding them.
 *
 * Invariant: after engine_new, only atomics and what a Once guards are written. */
#pragma once

#include "base/memo.h"
#include "project/dbt/render/adapter.h"
#include "project/dbt/render/engine.h"

/* A block of a macro file. Revisions in which the file is the same share it. */
typedef struct {
    JinjaBlock block;
    Str name; /* "test_x" for `{% test x %}` */
    Hash text_hash;
    Once parsed;
    const JinjaMacro *macro;   /* NULL for a materialization, or on an error */
    const JinjaTemplate *body; /* a materialization's */
    Diag error;
    atomic_uint misses; /* see calls.c */
} MacroCode;

typedef struct {
    Str name, version;
    const Data *vars;
    bool is_missing;
    /* The other revision asks for another version, and both were given the same files. */
    bool is_stale;
} MacroPackage;

typedef struct {
    MacroCode *code;
    const MacroPackage *package;
    size_t index; /* below Engine.macro_count */
    Once surveyed;
    const struct Survey *survey; /* see survey.h */
} Macro;

typedef VEC(Macro *) MacroVec;

/* One definition of a var. */
typedef struct {
    Str name;
    const Data *value;
    Hash hash;    /* of its scope, name and value */
    size_t index; /* in Engine.vars */
    Once surveyed;
    const struct Survey *survey;
} Var;

typedef VEC(Var *) VarVec;

/* All that one name may mean. */
typedef struct {
    MacroVec macros;  /* at most one for each package */
    uint16_t bits[2]; /* of the name in a MacroNames, if it has macros */
    const MacroPackage *package;
    VarVec vars;
    const struct Global *global; /* see globals.c */
} Symbol;

typedef enum { GRAPH_NODES, GRAPH_SOURCES, GRAPH_EXPOSURES, GRAPH_UNLISTED } GraphPart;

/* The project's resources as `graph` lists them, found on first use. */
typedef struct {
    Once sorted;
    ResourceVec parts[GRAPH_UNLISTED + 1];
    Memo *hashes; /* of all nodes, by which of their attributes count */
} GraphIndex;

typedef struct {
    Memo *memo;
    atomic_size_t bytes;
} RememberedCalls;

struct Engine {
    /* A project gives the same few texts to thousands of nodes. */
    Memo *templates; /* of vars and hooks */
    Memo *documents; /* long texts that fromjson or fromyaml has read */
    Memo *values;    /* of Jinja in config */
    Memo *recipes;   /* of hooks */
    Memo *names;     /* from naming macros */
    RememberedCalls *calls;
    GraphIndex *graph;
    EngineSetup setup;
    const Adapter *adapter;
    Str adapter_name;
    StrVec prefixes; /* for dispatch, the most specific first: "redshift", "postgres", "default" */
    const Data *target;
    const MacroPackage *root, *dbt;
    Map symbols; /* to Symbol */
    Map files;   /* from a path to its scanned MacroFile */
    MacroVec macros, materializations;
    size_t macro_count, own_macro_count;
    VarVec vars;
    bool overrides_name[ENGINE_ALIAS + 1];
    Hash hash;        /* see engine_hash */
    Hash macros_hash; /* of what that leaves out */

    /* How it differs from the similar engine, which is known by its `macros_hash`. */
    Hash similar_macros;
    VEC(const Symbol *) changed;
    bool has_new_names; /* of macros, which work in the similar engine may have sought in vain */

    MacroNames *used; /* NULL unless this is a copy that watches for them */
};

/* A profile's output as templates see it: with the adapter's synonyms, and without secrets. */
const Data *engine_visible_target(Arena *arena, const Engine *engine, const Data *given);

/* NULL if the name means nothing. All that knows a macro by its name finds it here. */
const Symbol *library_symbol(const Engine *engine, Str name);

/* The package of that name, or else the root project. */
const MacroPackage *library_package(const Engine *engine, Str name);
/* The package's own macro of this symbol, which may be NULL. NULL if it has none. */
Macro *library_macro_of(const Symbol *symbol, const MacroPackage *package);
/* The macro that a bare name means in a node of the package `from`. */
Macro *library_find(const Engine *engine, const MacroPackage *from, const Symbol *symbol);
/* The symbol `<prefix>__<name>`. */
const Symbol *library_implementation(const Engine *engine, Str prefix, Str name);
/* What adapter.dispatch finds, or NULL. `namespace` may be empty. */
Macro *library_dispatch(const Engine *engine, const MacroPackage *from, Str name, Str namespace);
/* Parses the macro if no thread has. */
const MacroCode *library_code(const Macro *macro, Worker *worker);
/* A text that is likely to come again, parsed as if it began at `line` of no file. NULL on an
 * error. */
const JinjaTemplate *library_template(const Engine *engine, Str text, uint32_t line, Worker *worker,
                                      Diag *error);
/* The value that var() finds in a node of the package `from`, or NULL. */
const Data *library_var(const Engine *engine, const MacroPackage *from, Str name);

/* "generate_schema_name" and its kin. */
const char *library_naming_macro(EngineNamePart part);
