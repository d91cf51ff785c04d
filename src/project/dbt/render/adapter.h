/* adapter.h - how dbt's adapters differ, and the macros that come with them, as tables.
 *
 * Invariant: a built-in macro gives the same tokens as dbt's own. Its white space may differ. */
#pragma once

#include "sql/dialect.h"

/* Lists of types are in lower case, with `|` between them. */
typedef struct {
    const char *name;
    const char *parent; /* whose macros it inherits, or NULL */
    const char *title;  /* starts the names of its Python classes */
    bool leaves_names_bare, omits_database, lowers_relations;

    const char *type_labels; /* for translate_type: "string=TEXT|float=DOUBLE" */
    const char *string_types, *integer_types, *float_types, *numeric_types;
    const char *sized_string; /* the type's name in data_type; NULL to give the type as it is */
    int64_t default_string_size;
    bool keeps_unsized_strings; /* data_type does not add the default size */
    const char *numeric_name;   /* replaces the name given to numeric_type */
    bool drops_precision;
    bool reports_upper_types;
    const char *reported_types; /* where the warehouse spells a type's name in its own way */
} Adapter;

/* The adapter of that name, or else the dialect's. Never NULL. */
const Adapter *adapter_find(Str name, const Dialect *dialect);
/* What `pairs`, such as "a=b|c=d", gives for `word`, in any case. Otherwise `word`. */
Str adapter_translate(const char *pairs, Str word);

/* A macro that only dispatches to `<adapter>__<name>`. */
typedef struct {
    const char *name, *parameters;
} AdapterDispatcher;

/* A name with no parameters, such as "postgres__dateadd", takes those of its dispatcher. */
typedef struct {
    const char *signature, *body;
} AdapterMacro;

/* Each ends with {0}. */
extern const AdapterDispatcher adapter_dispatchers[];
extern const AdapterMacro adapter_default_macros[], adapter_postgres_macros[],
    adapter_snowflake_macros[], adapter_bigquery_macros[], adapter_spark_macros[],
    adapter_trino_macros[];

/* The source of each macro that dbt has with this adapter, as `{% macro %}` blocks. */
Str adapter_macro_source(Arena *out, const Adapter *adapter);
