/* resource.h - one named thing in a project, whichever kind of project it came from. */
#pragma once

#include "base/diag.h"
#include "base/hash.h"
#include "base/map.h"
#include "plan/schema.h"

struct Data;

typedef enum {
    RESOURCE_MODEL, /* a dbt model, or a relation that plain SQL writes */
    RESOURCE_SEED,
    RESOURCE_SNAPSHOT,
    RESOURCE_SOURCE,
    RESOURCE_TABLE, /* declared by DDL, and written by nothing but orchestrators' tasks */
    RESOURCE_DATA_TEST,
    RESOURCE_UNIT_TEST,
    RESOURCE_EXPOSURE,
    RESOURCE_SCRIPT, /* run for its effects and not understood: project hooks, a procedure */
} ResourceKind;

typedef struct Resource Resource;
typedef VEC(const Resource *) ResourceVec;

/* A column as the YAML describes it. This is documentation, and does not close a relation. */
typedef struct {
    Str name, key;
    Str description;
    Str data_type;
    const struct Data *properties;
} DocumentedColumn;

typedef VEC(DocumentedColumn) DocumentedColumnVec;

/* A column that a test or a fixture names. */
typedef struct {
    const Resource *relation;
    Str key;
} TestedColumn;

/* A ref or source that names nothing, or something that is disabled. */
typedef struct {
    Str name; /* as asked for: "orders", or "raw.orders" for a source */
    bool is_source;
    Place place;
} MissingParent;

struct Resource {
    ResourceKind kind;
    size_t index; /* in Project.resources */
    Str id;       /* unique, and dbt's own where there is one: "model.shop.orders" */
    Str name;     /* plain: "orders" */
    Str package;
    StrVec fqn, tags;
    Place place;         /* its file, from the root of the repository, and its line there */
    Str properties_path; /* the YAML file that describes it, if any */

    /* Its relation. All are empty for tests, exposures and scripts. */
    Str database, schema, identifier;
    Str table_key;       /* see Table.key; what its name in rendered SQL resolves to */
    Str materialization; /* "table", "view", "incremental", "ephemeral", "seed", "snapshot"... */
    /* From DDL, a catalog, a seed's header or an enforced contract. Otherwise NULL. */
    const Schema *declared;

    /* With inheritance and dbt's main defaults applied. Where a value rests on a guess, a key such
     * as "schema (unrendered)" stands for its values under the other answers. */
    const struct Data *config;
    const struct Data *properties; /* its YAML entry */
    Str description;
    DocumentedColumnVec documented;

    ResourceVec parents; /* without duplicates; never itself */
    StrVec feeders; /* table keys of what gives it rows and is no parent: in a cycle, a partition */
    VEC(MissingParent) missing; /* if there is any, `problem` is set */
    VEC(TestedColumn) tested;   /* tests only */
    bool tests_unknown_columns; /* a test that may read other columns of its parents too */

    /* Disabled by a guess, such as the target's name, so another target may build it. It is
     * compared like any other, but is not among what `dbt ls` lists. */
    bool is_dormant;
    /* It is, or another target or environment may make it so. */
    bool may_be_incremental, may_be_view;
    bool sets_schema_mode; /* its `on_schema_change` is the author's, and not dbt's default */
    Str body; /* the SQL of a script or of hooks, only searched for what it may read or call */

    /* Only orchestrators' tasks write it. Its SQL is plain statements, in a dbt project too. */
    bool is_task_sql;
    Map assumed_keys; /* for a table key in that SQL, the Str of the one that it is taken to mean */

    bool reads_graph; /* its template may pick relations from the whole project, with no ref */
    bool has_sql;     /* project_render gives its SQL. If not, `content` says all there is */
    bool has_hooks;   /* SQL that we do not analyse runs before or after it */
    Hash written;     /* of its own file, or else of its YAML entry */
    Hash source; /* of that and of the macros that dbt says it depends on, for `state:modified` */
    /* Of all that decides it besides SQL and config: a seed's cells, a Python model's code, a
     * generic or unit test's definition with the macros and fixtures that it uses. */
    Hash content;
    /* For a seed, a hash of the cells of each declared column, in file order. May be NULL. */
    const Hash *column_contents;
    Hash hooks;   /* of all that its hooks and header can reach: macros, vars, doubts */
    Hash builder; /* the same for what the project adds to its materialization and strategy */
    Diag problem; /* why it could not be read, such as a ref to nothing or a cycle */

    /* In a joined project, whose it is and what it is a copy of. Otherwise NULL. */
    const struct Member *member;
    const Resource *original;

    const void *reader; /* the reader's own */
};

static inline bool resource_is_test(const Resource *resource) {
    return resource->kind == RESOURCE_DATA_TEST || resource->kind == RESOURCE_UNIT_TEST;
}

/* It stands for a query whose result is kept in no table. */
static inline bool resource_is_bare_query(const Resource *resource) {
    return str_starts_with(resource->table_key, STR("query "));
}

/* The key of the table that a name with this key means in the resource's SQL. */
static inline Str resource_meant_key(const Resource *resource, Str key) {
    const Str *meant = resource->is_task_sql ? map_get(&resource->assumed_keys, key) : NULL;
    return meant ? *meant : key;
}
