/* project.h - a project at one revision, whether dbt or plain SQL.
 *
 * Invariant: a loaded project is immutable, and any thread may read or render it.
 * Invariant: a failure stays in its resource or its file. Loading fails only if there is no
 * project to speak of. */
#pragma once

#include "base/map.h"
#include "base/pool.h"
#include "project/resource.h"

struct FileTree;

typedef struct {
    Str directory;           /* from the root of the repository; empty for the root itself */
    const Dialect *dialect;  /* NULL to find it out */
    Str target;              /* empty for the profile's default, which is then only a guess */
    const struct Data *vars; /* may be NULL */
    StrVec environment;      /* the only variables that env_var may read */
    Str default_schema;      /* empty for the dialect's */
    Str catalog_path;        /* empty to use target/catalog.json, if it exists */
    /* For a review: what templates may see of the real target, with its `name`, `type`, `database`
     * and `schema`. The environment is then the real one too. NULL to find the target out. */
    const struct Data *output;
    const StrVec *dag_folders;            /* from the root; NULL to look for DAGs everywhere */
    struct WorkflowCache *workflow_cache; /* may be NULL */
    /* If set, a dbt project needs only the models, seeds and source tables whose names are keys
     * here, and no tests or docs. A ref to any other may then be missing. */
    const Map *focus;
} ProjectOptions;

typedef enum { PROJECT_DBT, PROJECT_PLAIN } ProjectKind;

typedef struct {
    Str name;
    Str version;   /* what the lock file, or else packages.yml, asks for */
    bool is_local; /* inside the repository, and so read at this revision */
    bool missing;
} Package;

typedef struct {
    Str name, adapter;
} ProfileTarget;

typedef struct {
    ProjectKind kind;
    Str name;
    struct FileTree *files; /* the revision that it was read from; NULL if there is none */
    Str directory;
    const Dialect *dialect;
    Str dialect_origin; /* such as "profiles.yml" or "requirements.txt" */
    bool dialect_assumed;
    Str target;
    VEC(ProfileTarget) targets; /* those of its profile that have a dialect, or the given one */
    const struct Data *output;  /* see ProjectOptions */
    Str default_database, default_schema; /* keys; what a partial table name means */

    ResourceVec resources; /* the enabled ones, parents first, in a fixed order */
    size_t disabled_count;
    ResourceVec disabled_relations; /* read from files; they have only a name, an id and a place */
    size_t macro_count;
    Hash builder; /* of what it adds to dbt's ways to build a table or a view; {0} if nothing */
    VEC(Package) packages;
    RefusalVec unreadable; /* files that gave nothing, such as YAML that does not parse */
    DiagVec warnings;      /* such as missing packages */

    /* See project/workflow.h. NULL if the repository has no orchestrator. */
    const struct Workflows *workflows;
    const struct TaskTables *task_tables; /* one for each of its tasks */
    const struct Data *selectors;         /* selectors.yml, read only if there are tasks */

    VEC(const struct Member *) members; /* empty unless it is joined; see project/member.h */

    Map by_id, by_table_key;
    bool is_compiled;   /* read from dbt's artifacts, and not from its files */
    const void *reader; /* the reader's own */
} Project;

/* `similar`, if not NULL, is the same project at another revision. Whatever has the same inputs
 * there is shared and not worked out again. The result lives as long as `arena` and `pool`. */
const Project *project_load(Arena *arena, Pool *pool, struct FileTree *files,
                            const ProjectOptions *options, const Project *similar, Diag *error);

const Resource *project_find(const Project *project, Str id);
/* The same, for the id of a resource of another revision, which mostly stands in the same place. */
const Resource *project_find_twin(const Project *project, const Resource *other);
/* The full key of a table name, given the keys of its parts. */
Str project_table_key(Arena *out, const Project *project, const Str *parts, size_t count);
/* The resource that has this key, or NULL. */
const Resource *project_find_table(const Project *project, Str table_key);

/* Whether the resource's variants are statements that all run, and not a dbt model's alternatives.
 */
static inline bool project_has_statements(const Project *project, const Resource *resource) {
    return project->kind == PROJECT_PLAIN || resource->is_task_sql;
}

/* Whether another target or environment may give this key of its config another value. */
bool project_doubts_setting(const Resource *resource, const char *key);

/* What a template may ask about the warehouse. */
typedef struct {
    /* The columns of one of the resource's ancestors. Never NULL; open if not all are known. */
    const Schema *(*columns)(void *context, const Resource *relation);
    void *context;
} Warehouse;

/* The label of a dbt model's first variant once each guess in it is masked. */
#define VARIANT_MASKED "with other values"

/* One text that a resource may send to the warehouse: a dbt model under one answer to each thing
 * that is not known, or one of the statements that write a plain SQL relation. */
typedef struct {
    /* Pairs it with its like in another revision, and tells people when it applies: "incremental",
     * "target.name == 'prod'", "UPDATE 2". Empty for the first variant of a dbt model. */
    Str label;
    bool is_incremental;
    Str sql;
    Str path;
    const uint32_t *lines; /* the line in `path` of each line of `sql` */
    size_t line_count;
    Diag error; /* it did not render. Only a first variant's failure is a refusal */
} Variant;

typedef struct {
    /* At least one. Unless `approximate` is set, they are all that can happen. */
    VEC(Variant) variants;
    /* Why the SQL is only a likeness, as when a loop runs over a query's result. Such a resource
     * may read any column of any parent, and only an equal recipe shows that it is unchanged. */
    Diag approximate;
    /* Why the template may give other SQL elsewhere, though it would read the same columns. Again
     * only an equal recipe shows that it is unchanged. */
    Diag unshown;
    /* Of the template and every macro, var and package version that it could reach. Set where the
     * render is approximate or any variant failed. */
    Hash recipe;
    /* Values that reached the SQL as a guess or a placeholder: "env_var('DB', 'dev')". */
    StrVec doubts;
    StrVec placeholders; /* for each of those, the word that stands for it where it is masked */
    bool shows_guess;    /* some guess could not be masked, so a proof could rest on it */
    StrVec queries;      /* those that it runs while it is compiled */
    ResourceVec introspected; /* relations whose columns it asked for */
    bool reads_clock;         /* the time or the invocation's id reached the SQL */
    /* It saw no more of the project than its parents' names, and the columns of `introspected`. */
    bool is_local;
    const struct MacroNames *macros; /* those that it used; private to the dbt reader */
} Rendering;

/* Whether a local rendering of `twin`, in `similar`, holds for `resource` too, as long as it used
 * the same macros, and what it introspected has the same columns. */
bool project_renders_alike(const Project *project, const Resource *resource, const Project *similar,
                           const Resource *twin);

/* Whether the macros that such a rendering used are the same in both projects. */
bool project_has_same_macros(const Project *project, const Project *similar,
                             const Rendering *rendering);

/* Whether one of those `doubts` is the time or the invocation's id. */
bool project_doubt_is_clock(Str doubt);

/* For a resource with `has_sql`. The result is in `worker->keep`. */
const Rendering *project_render(const Project *project, const Resource *resource,
                                const Warehouse *warehouse, Worker *worker);
