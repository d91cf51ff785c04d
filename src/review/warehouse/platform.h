/* platform.h - how the warehouses differ, as a table: drivers, catalogs and dbt's habits there. */
#pragma once

#include "review/warehouse/connection.h"

typedef struct {
    const char *key, *value;
} DriverOption;

/* What it takes to reach a target. It holds credentials, so none of it is logged. */
typedef struct {
    Arena *out;
    const ConnectionSetup *setup;
    VEC(DriverOption) options;
    StrVec once;   /* statements for the first session */
    StrVec each;   /* and then for every session */
    StrVec wishes; /* like `each`, but an older server may refuse them */
    Str database;  /* what the target's database is called in these sessions */
    SetupFailure failure;
    Diag *error;
} SignIn;

/* What dbt gives the columns of a seed. */
typedef struct {
    const char *text, *integer, *number, *timestamp;
} SeedTypes;

/* Of incremental models. */
typedef struct {
    const char *all;             /* with `|` between them */
    const char *keyed, *keyless; /* the defaults, with and without a `unique_key` */
} Strategies;

typedef struct {
    const char *type, *title;

    /* The driver. */
    const char *library; /* without "lib" and the extension */
    const char *entry_point;
    const char *python_module; /* that holds the library, or is it; then any older name */
    const char *package;       /* on PyPI */
    const char *conda_package; /* may be NULL */
    bool (*sign_in)(SignIn *sign_in);
    DriverOption statement_option;

    /* The catalog, as patterns for catalog.c. */
    const char *schemas;
    const char *relations; /* gives a name and a kind, from column `name_column` on */
    size_t name_column, kind_column;
    const char *view_mark; /* is in the kind of a view */
    const char *no_schema; /* is in the error for a schema that does not exist; may be NULL */
    const char *columns;
    const char *before_drop; /* keeps a drop from waiting for ever; may be NULL */

    bool has_one_database;        /* for each session, so a schema's name stands alone */
    bool has_transactions;        /* that take in DDL, and may be read-only */
    bool has_sessions;            /* in which a temporary function outlasts its statement */
    bool has_updates;             /* UPDATE ... FROM, which a snapshot needs */
    bool enforces_constraints;    /* other than NOT NULL, and has indexes */
    const char *materializations; /* beyond those that dbt has everywhere; may be NULL */
    size_t name_limit;            /* in bytes */
    const char *clone;            /* makes {to} from {from} and copies no data; may be NULL */
    const char *retype;           /* gives {column} of {to} the {type}; NULL where dbt copies it */
    Strategies strategies;
    const SeedTypes *seed_types;
} Platform;

/* By dbt's name for the adapter. NULL if a review cannot run there. */
const Platform *platform_find(Str type);
/* "duckdb, postgres, ..." */
Str platform_list(Arena *out);
const Platform *connection_platform(const Connection *connection);

/* ---- sign_in.c ---- */

bool sign_in_duckdb(SignIn *sign_in);
bool sign_in_postgres(SignIn *sign_in);
bool sign_in_snowflake(SignIn *sign_in);
bool sign_in_bigquery(SignIn *sign_in);
bool sign_in_spark(SignIn *sign_in);
/* Adds the target's `options`, which go to the driver as they are. */
void sign_in_add_own_options(SignIn *sign_in);
