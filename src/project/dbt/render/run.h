/* run.h - one run of a template in dbt's context, and the objects that it sees there.
 *
 * Invariant: a run is deterministic. Given the same first answers, it asks the same next question.
 * Invariant: whatever a run does not know becomes a doubt, or makes the run approximate. Only an
 * approximate run uses stand-ins, which are plain values. */
#pragma once

#include "jinja/render.h"
#include "project/dbt/render/library.h"
#include "project/dbt/render/sharing.h"

enum { PATH_LIMIT = 16, GLOBAL_COUNT = 45 };

/* The doubt of STAND_IN_COLUMN, and what stands for any value that a query returns. */
#define STAND_IN_COLUMN_DOUBT "the other columns of "
#define STAND_IN_VALUE "unknown_value"
/* Starts the name of the SQL function that stands for a macro that cannot be found. */
#define OPAQUE_PREFIX "macro__"

typedef enum {
    JOB_YAML,   /* a string in YAML: no macros, and no node */
    JOB_NAME,   /* a naming macro */
    JOB_PARSE,  /* the first render */
    JOB_RENDER, /* the second */
} JobKind;

/* What the cells of a query's result hold. */
typedef enum { CELL_TEXT, CELL_NUMBER, CELL_TIME, CELL_KINDS } Cell;

typedef struct Run Run;

/* What all the runs of one template share. It lives in the worker's scratch arena. */
typedef struct {
    JobKind kind;
    const Engine *engine;
    Worker *worker;
    const MacroPackage *package;
    const EngineNode *node;   /* NULL for JOB_YAML */
    const EngineScope *scope; /* JOB_YAML only */
    const JinjaTemplate *template;
    const Data *config; /* the node's, with dbt's defaults; made when first needed */
    /* JOB_YAML and JOB_NAME have no template. This gives their result from `input`. */
    JinjaValue (*evaluate)(Run *run);
    const Data *input;
    const Macro *naming_macro;
    bool sees_node; /* so the result may differ for another */

    /* JOB_RENDER only. */
    const EngineLinks *links;
    const Resource *resource;
    const EngineParse *parse;
    const Warehouse *warehouse;
    const Live *live;      /* in its place, for a review */
    ResourceVec ancestors; /* found when first needed */
    bool sees_project;     /* more of it than the resource and the names of its parents */

    bool undefined_is_opaque; /* a call of an undefined macro is printed, and is no error */
    bool lists_hold_rest;     /* a list of names is taken to hold the unknown columns */
    Cell cell;
} Job;

static inline Job job_new(const Engine *engine, JobKind kind, Str package, Worker *worker) {
    return (Job){kind, engine, worker, library_package(engine, package)};
}

/* The only way to the project, so that it is known which renders another revision may share. */
static inline const Project *job_project(Job *job) {
    job->sees_project = true;
    return job->links->project;
}

typedef struct {
    const JinjaDoubt *doubt;
    bool answer;
    bool is_flipped; /* against the guess */
    bool is_forced;  /* the other answer cannot happen */
} Decision;

typedef VEC(Decision) DecisionVec;

typedef struct {
    Str name, text;
} NotedPlace;

struct Run {
    Job *job;
    const Run *forked_from;
    const Engine *engine;
    Arena *arena;
    Jinja *jinja;
    DecisionVec decisions; /* those that are given at the start are replayed */
    size_t given, asked;
    bool is_flipped;      /* some decision so far went against its guess */
    size_t entanglements; /* see run_entangle */

    JinjaOutput output;
    Str sql;           /* the output's text, until repair.c rewrites it */
    JinjaValue result; /* of Job.evaluate */
    Diag error, approximate;
    StrVec doubts, placeholders, queries; /* as in Rendering */
    bool printed_guess, printed_unknown, reads_clock;
    bool is_garbled; /* its placeholders keep the output from parsing */
    bool ran_query, called_macro, called_opaque, missed_name;
    bool saw_open_relation, saw_partly_known_relation;
    ResourceVec introspected;
    VEC(NotedPlace) places;
    VEC(EngineRef) refs;
    DataVec configs;
    VEC(EngineDoubt) config_doubts;
    bool enabled_is_doubtful;

    /* Values that must stay the same object, because templates may change them. */
    JinjaValue *globals[GLOBAL_COUNT];
    JinjaValue model_config;
    Map vars, results;
    Map moved; /* in a live run, from the text of each relation that it moved to the deployed one */
};

typedef VEC(Run *) RunVec;

/* ---- run.c ---- */

static inline Run *run_of(const Jinja *jinja) {
    return jinja_host(jinja);
}

typedef enum { GUESSES_SHOWN, GUESSES_MASKED } Masking;

/* The first `count` questions get the answers in `given`. */
Run *run_new(Job *job, const Decision *given, size_t count, Masking masking);
/* Renders the job's template, or evaluates it. */
Run *run_template(Job *job, const Decision *given, size_t count, Masking masking);
/* The same, with every question answered by its guess. */
Run *run_guessed(Job *job);
/* Adds the runs under all other answers to `runs`, which holds the first. Their guesses are
 * masked. False if there are more than PATH_LIMIT in all. */
bool run_other_paths(RunVec *runs);
/* The first that did not fail, or else the first. */
const Run *run_first_success(const RunVec *runs);
/* Covers each run whose outcome is not the usual one, with all the answers that lead there. */
Hash run_hash_exceptions(const RunVec *runs, Hash usual, const Hash *outcomes);
/* Whether the answers so far leave only "no" for this question. */
bool run_rules_out(const Run *run, Str question);
/* The running code has met something that depends on the node or on the run so far, or that can
 * change the run. No macro call that is under way may then be remembered. */
static inline void run_entangle(Run *run) {
    run->entanglements++;
}

/* Keeps the first reason given. */
void run_approximate(Run *run, const char *hint, const char *format, ...) PRINTF_LIKE(3, 4);
/* Asks a question of our own. */
bool run_decide(Run *run, Str question, bool guess);
/* The decision taken on this question, or NULL. */
const Decision *run_decision(const Run *run, Str question);
/* The name of the macro whose code is running, or the empty string. */
Str run_macro_name(const Run *run);
/* The source of the macro or template whose code is running. */
Str run_source(Run *run);

#define QUESTION_INCREMENTAL STR("incremental")
#define QUESTION_THIS_EXISTS STR("this exists")

/* ---- globals.c ---- */

/* Either a function, or a value that `make` gives once in each run. */
typedef struct Global {
    const char *name;
    JobKind first_job; /* the kinds of job before this one do not have it */
    /* The same for every node. One that is not so throughout calls run_entangle itself. */
    bool is_common;
    JinjaNative function;
    JinjaValue (*make)(Run *run);
} Global;

extern const Global globals_table[];

/* ---- context.c: what a name means ---- */

/* For JinjaHost.resolve. */
bool context_resolve(Jinja *jinja, void *self, Str name, JinjaValue *result);
/* Gives a global another value in this run. */
void context_set(Run *run, const char *name, JinjaValue value);
/* A macro as a value. Fails if it does not parse. */
JinjaValue context_macro(Run *run, const Macro *macro);
/* The globals `context` and `builtins`. */
JinjaValue context_all_names(Run *run);
JinjaValue context_builtins(Run *run);

/* ---- calls.c ---- */

/* For JinjaHost.call_macro. */
JinjaValue calls_run_macro(void *self, void *owner, JinjaValue macro, const JinjaArgs *args);

/* ---- settings.c: var, env_var, target, flags and config ---- */

JinjaValue settings_var(Run *run);
JinjaValue settings_target(Run *run);
JinjaValue settings_flags(Run *run);
JinjaValue settings_config(Run *run);
JinjaFunction settings_env_var;

/* ---- place.c ---- */

/* The template has read `text`, a database's or a schema's name, as `name`: "target.schema". */
void place_note(Run *run, Str name, Str text);
/* The same, for one that is known to be new and to count. */
void place_add(Run *run, NotedPlace place);
/* For JinjaHost.suspect. */
void place_suspect(Jinja *jinja, void *self, JinjaValue *operands, size_t count);

/* ---- convert.c: between Jinja and Data, JSON and YAML ---- */

JinjaValue convert_from_data(Jinja *jinja, const Data *data);
/* Objects become their text, and unknowns their placeholder. */
const Data *convert_to_data(Jinja *jinja, Arena *out, JinjaValue value);
/* None for the empty string. */
JinjaValue convert_optional_text(Str text);
JinjaValue convert_texts(Jinja *jinja, const StrVec *texts);
/* The text of an argument. Empty if it is None, undefined or omitted. */
Str convert_argument(Jinja *jinja, JinjaValue value);
void convert_put(Jinja *jinja, JinjaValue dict, const char *key, JinjaValue value);
JinjaFunction convert_tojson, convert_fromjson, convert_toyaml, convert_fromyaml;
/* as_bool and its kin. They convert in YAML, and elsewhere leave the value alone. */
extern const JinjaNative convert_filters[];

/* ---- relation.c ---- */

typedef enum { PART_DATABASE, PART_SCHEMA, PART_IDENTIFIER, PART_COUNT } RelationPart;

typedef struct {
    Str path[PART_COUNT];
    bool is_quoted[PART_COUNT], is_included[PART_COUNT];
    Str type;                 /* "table", "view", "cte" or empty */
    const Resource *resource; /* where it came from a ref, and still has that name */
    Str filtered;             /* how it prints in one batch of a microbatch model */
    Str external;             /* what a review reads in its place, for a source that is files */
} Relation;

extern const JinjaClass relation_class;
/* With the project's quoting. */
Relation *relation_new(Run *run, Str database, Str schema, Str identifier);
JinjaValue relation_value(Relation *relation);
JinjaValue relation_this(Run *run);
JinjaValue relation_factory(Run *run);
Str relation_text(const Run *run, const Relation *relation);
Str relation_quote(const Run *run, Str name);
Str relation_ephemeral_name(Arena *out, const Resource *resource);
Relation *relation_of_resource(Run *run, const Resource *resource);
JinjaFunction relation_ref, relation_source;

/* ---- column.c ---- */

/* A column of `relation` as the warehouse would report it. */
JinjaValue column_reported(Run *run, const Relation *relation, const SchemaColumn *column);
JinjaValue column_factory(Run *run);

/* ---- warehouse.c: `adapter`, and all that it asks of the warehouse ---- */

/* The members of `adapter` that ask nothing of it. */
#define ADAPTER_WITHOUT_WAREHOUSE "dispatch|quote|quote_as_configured|type|Relation|Column"

JinjaValue warehouse_adapter(Run *run);
/* A copy. Anything with a relation's attributes will do, such as a node of the graph. */
Relation *warehouse_relation_in(Run *run, JinjaValue value);
JinjaFunction warehouse_is_incremental;

/* ---- query.c: stand-ins for the results of queries ---- */

JinjaFunction query_execute, query_store_result, query_load_result;

/* ---- live.c, live_adapter.c, live_table.c: a run against a real warehouse ---- */

/* Gives `relation`, which is the resource's own, the name that it has in this run. */
void live_locate(Run *run, const Resource *resource, Relation *relation);
/* What a unit test puts in the macro's place. False if nothing. */
bool live_override(Run *run, Str package, Str macro, JinjaValue *function);
JinjaValue live_adapter(Run *run);
JinjaValue live_table(Run *run, const Rows *rows);

/* ---- manifest.c: `graph` and `selected_resources` ---- */

JinjaValue manifest_graph(Run *run);
JinjaValue manifest_selected(Run *run);

/* ---- nodes.c ---- */

JinjaValue nodes_model(Run *run);
JinjaValue nodes_member(const Resource *resource);
/* The config of the job's node, with dbt's defaults. */
JinjaValue nodes_config(Run *run);
/* The bit of the node's attribute of this name, or 0. */
uint32_t nodes_field_bit(Str name);
/* Of those attributes of the job's node, and of every node if `whole_graph`. */
Hash nodes_hash(Job *job, uint32_t fields, bool whole_graph);

/* ---- opaque.c ---- */

/* Stands for a macro that cannot be found. Calling it prints a call on its arguments. */
JinjaValue opaque_macro(Run *run, Str package, Str name);

/* ---- repair.c ---- */

/* Rewrites the stand-ins and placeholders in a run's output as SQL for "any columns" and "any
 * value", keeping its lines. False if there was any to rewrite, and the result does not parse. */
bool repair_output(Run *run);
/* Replaces the output by a query over the resource's parents, whose columns are unknown. */
void repair_give_up(Run *run);

/* ---- recipe.c ---- */

/* Of the job's template, what that can reach, and what it can read of nodes. */
Hash recipe_of_job(Job *job);
/* Of the text of the macros that its template calls, and theirs in turn. */
Hash recipe_of_calls(const Job *job, bool *reads_graph);
