#include "review/warehouse/platform.h"

/* How most drivers are named. */
#define ADBC_PACKAGE(name)                                                                         \
    .library = "adbc_driver_" name, .entry_point = "AdbcDriverInit",                               \
    .python_module = "adbc_driver_" name, .package = "adbc-driver-" name

static const SeedTypes standard_types = {"text", "integer", "float8",
                                         "timestamp without time zone"};
static const SeedTypes bigquery_types = {"string", "int64", "float64", "datetime"};
static const SeedTypes spark_types = {"string", "bigint", "double", "timestamp"};

static const Platform platforms[] = {
    {
        "duckdb",
        "DuckDB",
        .library = "duckdb",
        .entry_point = "duckdb_adbc_init",
        .python_module = "_duckdb duckdb.duckdb",
        .package = "duckdb",
        .conda_package = "libduckdb",
        .sign_in = sign_in_duckdb,
        .schemas = "select schema_name from duckdb_schemas() "
                   "where lower(database_name) = lower({database})",
        .relations = "select table_name, table_type from system.information_schema.tables "
                     "where lower(table_catalog) = lower({database}) "
                     "and lower(table_schema) = lower({schema}) "
                     "and ({every} or lower(table_name) = lower({identifier}))",
        .kind_column = 1,
        .view_mark = "VIEW",
        .columns = "describe {relation}",
        .has_transactions = true,
        .has_sessions = true,
        .has_updates = true,
        .enforces_constraints = true,
        .name_limit = 255,
        .strategies = {"append|delete+insert|merge|microbatch", .keyed = "delete+insert",
                       .keyless = "append"},
        .seed_types = &standard_types,
    },
    {
        "postgres",
        "PostgreSQL",
        ADBC_PACKAGE("postgresql"),
        .conda_package = "libadbc-driver-postgresql",
        .sign_in = sign_in_postgres,
        /* COPY takes neither a final comment nor SHOW, and our results are small. */
        .statement_option = {"adbc.postgresql.use_copy", "false"},
        .schemas = "select nspname::text from pg_catalog.pg_namespace",
        .relations = "select c.relname::text, c.relkind::text from pg_catalog.pg_class c "
                     "join pg_catalog.pg_namespace n on n.oid = c.relnamespace "
                     "where n.nspname = {schema} and c.relkind in ('r', 'p', 'f', 'm', 'v') "
                     "and ({every} or c.relname = {identifier})",
        .kind_column = 1,
        .view_mark = "v",
        .columns = "select attname::text, pg_catalog.format_type(atttypid, atttypmod) "
                   "from pg_catalog.pg_attribute where attrelid = {relation_text}::regclass "
                   "and attnum > 0 and not attisdropped order by attnum",
        .before_drop = "set lock_timeout = '60s'",
        .has_one_database = true,
        .has_transactions = true,
        .has_sessions = true,
        .has_updates = true,
        .enforces_constraints = true,
        .materializations = "materialized_view",
        .name_limit = 63,
        .strategies = {"append|delete+insert|merge|microbatch", .keyed = "delete+insert",
                       .keyless = "append"},
        .seed_types = &standard_types,
    },
    {
        "snowflake",
        "Snowflake",
        ADBC_PACKAGE("snowflake"),
        .conda_package = "libadbc-driver-snowflake",
        .sign_in = sign_in_snowflake,
        .schemas = "select schema_name from {in_database}.information_schema.schemata",
        .relations = "select table_name, table_type from {in_database}.information_schema.tables "
                     "where table_schema = {schema} and ({every} or table_name = {identifier})",
        .kind_column = 1,
        .view_mark = "VIEW",
        .columns = "describe table {relation}",
        .has_sessions = true,
        .has_updates = true,
        .name_limit = 255,
        /* A transient table can only be cloned to another. */
        .clone = "create transient table {to} clone {from}",
        .retype = "alter table {to} alter {column} set data type {type}",
        .strategies = {"append|delete+insert|merge", .keyed = "merge", .keyless = "merge"},
        .seed_types = &standard_types,
    },
    {
        "bigquery",
        "BigQuery",
        ADBC_PACKAGE("bigquery"),
        .conda_package = "libadbc-driver-bigquery",
        .sign_in = sign_in_bigquery,
        .schemas = "select schema_name from {in_database}.INFORMATION_SCHEMA.SCHEMATA",
        .relations = "select table_name, table_type from {in_schema}.INFORMATION_SCHEMA.TABLES "
                     "where {every} or table_name = {identifier}",
        .kind_column = 1,
        .view_mark = "VIEW",
        .no_schema = "Not found: Dataset",
        .columns = "select column_name, data_type from {in_schema}.INFORMATION_SCHEMA.COLUMNS "
                   "where table_name = {identifier} and is_hidden = 'NO' order by ordinal_position",
        .has_updates = true,
        .name_limit = 1024,
        .clone = "create table {to} clone {from}",
        .strategies = {"merge", .keyed = "merge", .keyless = "merge"},
        .seed_types = &bigquery_types,
    },
    {
        "spark",
        "Spark Connect",
        ADBC_PACKAGE("spark"),
        .sign_in = sign_in_spark,
        .schemas = "show schemas",
        .relations = "show table extended in {in_schema} like {pattern}",
        .name_column = 1,
        .kind_column = 3,
        .view_mark = "Type: VIEW",
        .no_schema = "SCHEMA_NOT_FOUND",
        .columns = "describe table {relation}",
        .has_sessions = true,
        .name_limit = 128,
        .strategies = {"append", .keyed = "append", .keyless = "append"},
        .seed_types = &spark_types,
    },
};

const Platform *platform_find(Str type) {
    for (size_t i = 0; i < COUNTOF(platforms); i++)
        if (str_is(type, platforms[i].type))
            return &platforms[i];
    return NULL;
}

Str platform_list(Arena *out) {
    StrVec types = {0};
    for (size_t i = 0; i < COUNTOF(platforms); i++)
        vec_push(out, &types, str_from(platforms[i].type));
    return strvec_join(out, &types, STR(", "));
}
