/* engine.h - everything in a dbt project that runs Jinja. It knows nothing of files or of YAML's
 * layout.
 *
 * Invariant: any number of threads may use an engine at once. It borrows all that it is given.
 * Invariant: results live in `worker->keep`, as do macros, which are parsed on first use. So one
 * pool must outlive an engine and those made `similar` to it.
 * Invariant: equal recipes mean equal renders, for nodes of the same name, relation and config over
 * the same parents. */
#pragma once

#include "base/data.h"
#include "jinja/template.h"
#include "project/live.h"

typedef struct Engine Engine;

/* ---- Making an engine ---- */

/* From a package's macro-paths, or from `generic` under its test-paths. */
typedef struct {
    Str path, text;
} EngineFile;

typedef struct {
    Str name;
    Str version;
    VEC(EngineFile) macro_files;
    const Data *vars; /* `vars:` of its dbt_project.yml, not rendered, with any package scopes */
} EnginePackage;

typedef struct {
    Str project_name;
    VEC(EnginePackage) packages; /* the root project among them; none is fine for engine_value */
    StrVec missing_packages;     /* asked for and not installed, by their likely names */
    const Data *override_vars;   /* from the command line */
    const Data *dispatch;        /* `dispatch:` of the root dbt_project.yml */
    const Data *quoting;         /* `quoting:` of the same */
    const Dialect *dialect;
    Str adapter; /* dbt's name for it, such as "athena"; empty for the dialect's name */
    /* The rendered profile output, or as much as is known, with `name`, `profile_name`, `database`
     * and `schema` set. The engine adds `type` and each adapter's synonyms, and hides secrets. */
    const Data *target;
    bool target_is_guess;   /* the user named none, so `target.name` is a doubt */
    StrVec environment;     /* the only variables that env_var may read */
    bool knows_environment; /* so any variable that is not set here takes its default */
} EngineSetup;

/* Finds the macros of each file, on `pool`, unless `similar` (which may be NULL) has the same text.
 * With no macro files it is cheap, and `pool` may be NULL. A file that cannot be scanned is added
 * to `unreadable`, which may be NULL. */
Engine *engine_new(Arena *arena, Pool *pool, const EngineSetup *setup, const Engine *similar,
                   RefusalVec *unreadable);
size_t engine_macro_count(const Engine *engine);

/* ---- Sharing work between revisions ---- */

/* The names of the macros that some work used, and perhaps a few more. {0} has none. */
typedef struct MacroNames {
    uint64_t words[8];
} MacroNames;

/* The same engine, but for one thread: it adds the macros that are used through it to `used`. */
const Engine *engine_watched(Arena *arena, const Engine *engine, MacroNames *used);
/* Of the setup, apart from the macros that are called by name. */
Hash engine_hash(const Engine *engine);
/* Whether work that `other` did, with the macros `used`, gives the same in `engine`. The two have
 * equal hashes. With `used` NULL, whether all work does. */
bool engine_agrees(const Engine *engine, const Engine *other, const MacroNames *used);

/* ---- Jinja in YAML ---- */

typedef struct {
    Str package; /* whose vars apply; empty for the root project */
    Place place; /* for errors; a node's own line is used where it has one */
    /* Gives the text of doc(), or false. `package` is empty unless the call names one. NULL where
     * doc() is not available. */
    bool (*find_doc)(void *context, Str from_package, Str package, Str name, Str *text);
    void *context;
} EngineScope;

/* Renders each string in `value`, at any depth, as dbt renders YAML: a lone `{{ value }}` keeps
 * its type. What has no markup is returned as it is. NULL on error.
 * Doubts take their guess; an env_var with no default is a placeholder. If the result rests on a
 * doubt and `doubt` is not NULL, a hash of what else it could be is added to `doubt`. */
const Data *engine_value(const Engine *engine, const EngineScope *scope, const Data *value,
                         Worker *worker, Hash *doubt, Diag *error);

/* ---- Nodes ---- */

/* What a template sees as `model`, `this` and `config`. What is not yet known may be empty. */
typedef struct {
    ResourceKind kind;
    Str id, name, package;
    Place place;   /* of `text`; the line is 0 or 1 for a whole file */
    Str text;      /* the template: a file, or the body of a snapshot block */
    Str file_path; /* from its package's folder: "models/staging/a.sql" */
    Str path;      /* from its resource folder: "staging/a.sql" */
    StrVec fqn, tags;
    Str version; /* of a versioned model */
    Str database, schema, identifier;
    const Data *config;     /* for engine_parse, what dbt_project.yml and the YAML give */
    const Data *properties; /* its YAML entry */
    bool is_hook;           /* engine_parse then gives only its refs and its output */
} EngineNode;

typedef struct {
    bool is_source;
    Str package; /* a ref's package, if it names one; a source's own name */
    Str name;    /* the model, or the source's table */
    Str version;
    uint32_t line;
    /* Met only against a guess, so dbt may never see it. It is no error if it names nothing. */
    bool is_doubtful;
} EngineRef;

typedef struct {
    Str key;
    Hash hash; /* of its values under the other answers */
} EngineDoubt;

typedef struct {
    VEC(EngineRef) refs; /* under every answer to every doubt, without repeats */
    DataVec configs;     /* a map for each config() call under the guesses, in order */
    /* The settings that a doubt reached or decided. They count as part of the node's config. */
    VEC(EngineDoubt) config_doubts;
    Hash config_doubt;        /* the same, where it is not known which settings; mostly zero */
    DataVec other_configs;    /* like `configs`, under all other answers */
    Str output;               /* of a hook */
    bool enabled_is_doubtful; /* config() sets `enabled` otherwise under another answer */
    /* It may find relations through `graph`, and ask for the columns of some that are not its
     * ancestors. The later it comes in the project's order, the more of those can be given. */
    bool reads_graph;
    /* Of the text of the macros that dbt would list in depends_on.macros, and theirs in turn. */
    Hash macros;
    Diag error;                    /* what was collected before it is kept */
    const JinjaTemplate *template; /* NULL if it does not parse */
} EngineParse;

/* The first render, with `execute` false. Also for a hook, to find its refs. Never NULL. */
const EngineParse *engine_parse(const Engine *engine, const EngineNode *node, Worker *worker);

typedef enum { ENGINE_DATABASE, ENGINE_SCHEMA, ENGINE_ALIAS } EngineNamePart;

/* Calls generate_database_name, generate_schema_name or generate_alias_name with `custom`, which
 * may be NULL. `doubt` is as for engine_value. */
bool engine_name(const Engine *engine, const EngineNode *node, EngineNamePart part,
                 const Data *custom, Worker *worker, Str *name, Hash *doubt, Diag *error);

/* ---- What code can reach ---- */

/* Of a template or hook, and every macro, var, allowed environment variable and package version
 * that it could reach from `package`. Text that does not parse is hashed as it is. */
Hash engine_recipe(const Engine *engine, Str package, Str text, Worker *worker);
/* Whether that code may read the `meta` of the node that it runs for. */
bool engine_reads_meta(const Engine *engine, Str package, Str text, Worker *worker);
/* Like engine_recipe, for a macro as `package` would call it: "test_unique",
 * "dbt_utils.test_at_least_one". dbt's own macros and those that do not exist hash as their names.
 */
Hash engine_macro_recipe(const Engine *engine, Str package, Str name, Worker *worker);
/* The same for a materialization. Zero if no package defines it for this adapter. */
Hash engine_materialization_recipe(const Engine *engine, Str package, Str name, Worker *worker);

/* ---- The second render ---- */

/* How a template sees the rest of the project. Each callback gets `context`. */
typedef struct {
    const Project *project; /* for `graph`, and for relations that are named without a ref */
    /* NULL if the ref or source names nothing that is enabled. */
    const Resource *(*resolve)(void *context, const Resource *from, const EngineRef *ref);
    /* Fills in `node` for any resource. For a source, `properties` is its table's entry. */
    void (*describe)(void *context, const Resource *resource, EngineNode *node);
    /* A source's `quoting`, with its table's merged in; may be NULL, and may return NULL. */
    const Data *(*quoting)(void *context, const Resource *source);
    void *context;
} EngineLinks;

/* An engine renders for one project only. `parse` is the resource's first render, by this engine or
 * one that agrees. An ephemeral parent is printed as the bare name `__dbt__cte__<identifier>`,
 * which the project must resolve to it. */
const Rendering *engine_render(const Engine *engine, const EngineLinks *links,
                               const Resource *resource, const EngineParse *parse,
                               const Warehouse *warehouse, Worker *worker);

/* `sql`, a render of `resource`, with its ephemeral ancestors put first as CTEs, as in the output
 * of `dbt compile`. They are rendered with project_render. */
Str engine_with_ephemerals(const Project *project, const Resource *resource, Str sql,
                           const Warehouse *warehouse, Worker *worker);

/* ---- For a review ---- */

/* Renders `text` once as code of `resource`, with the warehouse to answer it. */
LiveText engine_render_live(const Engine *engine, const EngineLinks *links,
                            const Resource *resource, const EngineParse *parse, Str text,
                            const Live *live, Worker *worker);
/* Those that `resource` reads through ephemeral models alone, each after its own parents. One that
 * `live`, which may be NULL, has a table for does not count. */
ResourceVec engine_ephemeral_ancestors(Arena *out, const Project *project, const Resource *resource,
                                       const Live *live);
/* `sql` with a CTE put first for each of `ancestors`, whose SQL is in `bodies`. */
Str engine_add_ctes(Arena *out, const Dialect *dialect, Str sql, const ResourceVec *ancestors,
                    const StrVec *bodies);
