/* adapter.c - the table of adapters. */
#include "project/dbt/render/adapter.h"

#include "base/buf.h"

#define STANDARD_STRINGS "text|character varying|character|varchar"
#define STANDARD_INTEGERS                                                                          \
    "smallint|integer|bigint|smallserial|serial|bigserial|int2|int4|int8|serial2|serial4|serial8"
#define STANDARD_FLOATS "real|float4|float|double precision|float8|double"
#define STANDARD_TYPES                                                                             \
    .string_types = STANDARD_STRINGS, .integer_types = STANDARD_INTEGERS,                          \
    .float_types = STANDARD_FLOATS, .numeric_types = "numeric|decimal", .default_string_size = 256
#define POSTGRES_SPELLINGS                                                                         \
    "int=integer|decimal=numeric|varchar=character varying|char=character|bpchar=character|"       \
    "double=double precision|timestamp=timestamp without time zone|"                               \
    "timestamptz=timestamp with time zone|time=time without time zone|timetz=time with time zone"

static const Adapter adapters[] = {
    {"snowflake", NULL, "Snowflake", .leaves_names_bare = true, .type_labels = "string=TEXT",
     .string_types = STANDARD_STRINGS, .integer_types = "", .float_types = STANDARD_FLOATS,
     .numeric_types = "int|integer|bigint|smallint|tinyint|byteint|numeric|decimal|number",
     .sized_string = "character varying", .default_string_size = 16777216,
     .reports_upper_types = true,
     .reported_types = "decimal=number|text=varchar|double=float|timestamp=timestamp_ntz"},
    {"bigquery", NULL, "BigQuery", .type_labels = "text=STRING|float=FLOAT64|integer=INT64",
     .string_types = "string", .integer_types = "int64", .float_types = "float64",
     .numeric_types = "numeric", .default_string_size = 256, .drops_precision = true,
     .reports_upper_types = true, .reported_types = "bool=boolean"},
    {"postgres", NULL, "Postgres", STANDARD_TYPES, .type_labels = "string=TEXT",
     .sized_string = "character varying", .keeps_unsized_strings = true,
     .reported_types = POSTGRES_SPELLINGS},
    {"redshift", "postgres", "Redshift", STANDARD_TYPES, .type_labels = "string=TEXT",
     .sized_string = "character varying", .reported_types = POSTGRES_SPELLINGS},
    {"duckdb", NULL, "DuckDB", .type_labels = "string=TEXT", .string_types = STANDARD_STRINGS,
     .integer_types = "tinyint|smallint|integer|bigint|hugeint|utinyint|usmallint|uinteger|ubigint|"
                      "int1|int2|int4|int8|short|int|signed|long",
     .float_types = "real|float|float4|float8|double", .numeric_types = "numeric|decimal",
     .sized_string = "character varying", .default_string_size = 256, .reports_upper_types = true,
     .reported_types = "int=integer|text=varchar|real=float|timestamptz=timestamp with time zone"},
    {"databricks", "spark", "Databricks", STANDARD_TYPES, .lowers_relations = true,
     .type_labels = "long=bigint", .numeric_name = "decimal", .reported_types = "integer=int"},
    {"spark", NULL, "Spark", STANDARD_TYPES, .leaves_names_bare = true, .omits_database = true,
     .numeric_name = "decimal", .reported_types = "integer=int"},
    {"trino", NULL, "Trino", .type_labels = "string=VARCHAR|float=DOUBLE",
     .string_types = "varchar|char", .integer_types = "tinyint|smallint|integer|int|bigint",
     .float_types = "real|double precision|double", .numeric_types = "decimal",
     .sized_string = "varchar", .default_string_size = 2147483646, .keeps_unsized_strings = true},
    {"athena", NULL, "Athena", .type_labels = "string=VARCHAR|text=VARCHAR",
     .string_types = "varchar|string", .integer_types = STANDARD_INTEGERS,
     .float_types = STANDARD_FLOATS, .numeric_types = "numeric|decimal", .sized_string = "varchar",
     .keeps_unsized_strings = true},
};

const Adapter *adapter_find(Str name, const Dialect *dialect) {
    const Adapter *found = &adapters[0];
    for (size_t i = 0; i < COUNTOF(adapters); i++) {
        if (str_is(name, adapters[i].name))
            return &adapters[i];
        if (dialect && strcmp(dialect->name, adapters[i].name) == 0)
            found = &adapters[i];
    }
    return found;
}

Str adapter_translate(const char *pairs, Str word) {
    for (Str rest = str_from(pairs); rest.len > 0;) {
        Str pair = str_take_until(&rest, '|');
        if (str_eq_nocase(str_take_until(&pair, '='), word))
            return pair;
    }
    return word;
}

static void add_dispatcher(Buf *source, const AdapterDispatcher *dispatcher) {
    buf_printf(source, "{%% macro %s(%s) %%}{{ return(adapter.dispatch('%s', 'dbt')(",
               dispatcher->name, dispatcher->parameters, dispatcher->name);
    /* No default holds a comma that a space follows. */
    for (Str rest = str_from(dispatcher->parameters); rest.len > 0;) {
        size_t end = str_find(rest, STR(", "));
        Str parameter = str_slice(rest, 0, end);
        buf_add(source, str_take_until(&parameter, '='));
        buf_add_char(source, ',');
        rest = end == STR_NOT_FOUND ? (Str){0} : str_slice(rest, end + 2, rest.len);
    }
    buf_add_c(source, ")) }}{% endmacro %}\n");
}

static void add_macro(Buf *source, const Adapter *adapter, const AdapterMacro *macro) {
    Str signature = str_from(macro->signature);
    const char *parameters = NULL;
    if (str_find_char(signature, '(') == STR_NOT_FOUND) {
        size_t split = str_find(signature, STR("__"));
        Str prefix = str_slice(signature, 0, split);
        if (!str_is(prefix, "default") && !str_is(prefix, adapter->name) &&
            !str_is(prefix, adapter->parent))
            return;
        for (const AdapterDispatcher *known = adapter_dispatchers; known->name; known++)
            if (strcmp(macro->signature + split + 2, known->name) == 0)
                parameters = known->parameters;
    }
    buf_add_c(source, "{% macro ");
    buf_add(source, signature);
    if (parameters)
        buf_printf(source, "(%s)", parameters);
    buf_printf(source, " %%}%s{%% endmacro %%}\n", macro->body);
}

Str adapter_macro_source(Arena *out, const Adapter *adapter) {
    const AdapterMacro *const families[] = {adapter_default_macros,   adapter_postgres_macros,
                                            adapter_snowflake_macros, adapter_bigquery_macros,
                                            adapter_spark_macros,     adapter_trino_macros};
    Buf source = {out};
    for (const AdapterDispatcher *dispatcher = adapter_dispatchers; dispatcher->name; dispatcher++)
        add_dispatcher(&source, dispatcher);
    for (size_t i = 0; i < COUNTOF(families); i++)
        for (const AdapterMacro *macro = families[i]; macro->signature; macro++)
            add_macro(&source, adapter, macro);
    return buf_str(&source);
}
