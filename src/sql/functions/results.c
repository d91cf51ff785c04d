/* results.c - the types that built-ins return. A row holds for every overload of its names. */
#include "sql/functions/table.h"

enum {
    POSTGRES_LIKE = IN_POSTGRES | IN_REDSHIFT,
    /* Where the length of a text is part of its type, and follows from the arguments. */
    SIZED_TEXT = IN_SNOWFLAKE | IN_REDSHIFT | IN_TRINO,
};

static const ResultRow rows[] = {
    /* From the arguments. */
    {IN_ALL, RESULT_ARITHMETIC, NULL, "+, -, *, /, %, //"},
    {IN_ALL, RESULT_COMMON, NULL, "coalesce, greatest, least"},
    {IN_ALL, RESULT_BRANCHES, NULL, "if, iff, nvl2"},
    {IN_ALL, RESULT_NULLIF, NULL, "nullif"},
    {IN_ALL, RESULT_ONLY, NULL, "min, max, any_value, first, last, first_value, last_value"},
    {IN_ALL, RESULT_FIRST_OF_TWO, NULL, "lag, lead, nth_value"},
    {IN_ALL, RESULT_SUM, NULL, "sum"},
    {IN_ALL, RESULT_AVERAGE, NULL, "avg"},
    {IN_ALL, RESULT_MAGNITUDE, NULL, "abs"},
    {IN_ALL, RESULT_ROUNDED, NULL, "round, ceil, floor"},
    {IN_ALL, RESULT_JOINED, NULL, "||"},
    {IN_ALL & ~IN_POSTGRES, RESULT_JOINED, NULL, "concat"},
    {IN_ALL & ~IN_DUCKDB, RESULT_TEXT, NULL,
     "lower, upper, trim, ltrim, rtrim, btrim, substring, left, right, lpad, rpad, replace, "
     "regexp_replace, reverse, string_agg, listagg"},

    /* Conditions. */
    {IN_ALL, RESULT_FIXED, "boolean",
     "like, ilike, rlike, similar to, bool_and, bool_or, booland_agg, boolor_agg, logical_and, "
     "logical_or, starts_with, ends_with, startswith, endswith, contains, regexp_like, "
     "regexp_contains, regexp_full_match, isnan, is_nan, isfinite"},

    /* Counts. */
    {IN_ALL & ~IN_SNOWFLAKE, RESULT_FIXED, "bigint", "count, countif"},
    {IN_ALL & ~(IN_SNOWFLAKE | IN_DATABRICKS), RESULT_FIXED, "bigint",
     "row_number, rank, dense_rank"},
    {IN_DATABRICKS, RESULT_FIXED, "int", "row_number, rank, dense_rank"},
    {IN_SNOWFLAKE, RESULT_FAMILY, "number",
     "count, count_if, row_number, rank, dense_rank, ntile, length, datediff, year, quarter, "
     "month, week, day, hour, minute, second, to_number, try_to_number, array_size"},
    {IN_DUCKDB | IN_BIGQUERY | IN_TRINO, RESULT_FIXED, "bigint",
     "length, char_length, ntile, date_diff, datetime_diff, timestamp_diff, array_length, year, "
     "quarter, month, day, hour, minute, dayofweek, dayofyear, isodow, isoyear"},
    {IN_DUCKDB, RESULT_FIXED, "bigint", "instr, position, strlen, week, second, count_star"},
    {IN_DATABRICKS, RESULT_FIXED, "int",
     "length, instr, ntile, size, year, quarter, month, day, hour, minute, second"},
    {IN_POSTGRES, RESULT_FIXED, "integer",
     "char_length, strpos, position, ascii, ntile, array_length, cardinality"},

    /* Fractions. */
    {IN_POSTGRES | IN_DUCKDB | IN_TRINO, RESULT_FIXED, "double precision",
     "percent_rank, cume_dist, sin, cos, tan, pi"},
    {IN_DUCKDB | IN_DATABRICKS | IN_TRINO, RESULT_FIXED, "double", "sqrt, exp, ln, power"},
    {IN_POSTGRES | IN_DUCKDB, RESULT_FIXED, "double precision", "random"},
    {IN_POSTGRES, RESULT_FIXED, "double precision", "date_part"},

    /* Text. */
    {IN_DUCKDB, RESULT_FIXED, "varchar",
     "lower, upper, trim, ltrim, rtrim, left, right, lpad, rpad, replace, translate, split_part, "
     "regexp_replace, md5, sha256, chr, concat_ws, strftime, dayname, monthname, string_agg"},
    {IN_DUCKDB, RESULT_TEXT, NULL, "substring, reverse"},
    {IN_POSTGRES, RESULT_FIXED, "text",
     "concat, concat_ws, format, initcap, translate, split_part, md5, chr, to_char"},
    {IN_POSTGRES, RESULT_TEXT, NULL, "substr"},
    {IN_BIGQUERY, RESULT_FIXED, "string",
     "format, format_date, format_datetime, format_timestamp, to_hex, to_json_string, json_value, "
     "json_extract_scalar, generate_uuid"},
    {IN_DATABRICKS, RESULT_FIXED, "string", "md5, sha2, date_format, concat_ws, get_json_object"},
    {SIZED_TEXT, RESULT_FAMILY, "varchar", "to_char, date_format, initcap, to_hex, uuid_string"},
    {IN_SNOWFLAKE | IN_REDSHIFT, RESULT_FAMILY, "varchar", "md5, sha1, sha2, split_part"},

    /* Dates. */
    {IN_ALL, RESULT_FIXED, "date", "current_date, make_date, date_from_parts, parse_date"},
    {IN_ALL, RESULT_FIXED, "date", "date, to_date, try_to_date"},
    {IN_ALL & ~IN_POSTGRES, RESULT_FIXED, "date", "last_day"},
    {IN_DUCKDB, RESULT_FIXED, "timestamptz", "current_timestamp, to_timestamp"},
    {IN_POSTGRES, RESULT_FIXED, "timestamptz", "to_timestamp"},
    {IN_BIGQUERY | IN_DATABRICKS, RESULT_FIXED, "timestamp",
     "current_timestamp, timestamp, parse_timestamp, timestamp_seconds, timestamp_millis"},
    {IN_BIGQUERY, RESULT_FIXED, "datetime", "current_datetime, datetime, parse_datetime"},
    /* It may be given a precision. */
    {POSTGRES_LIKE | IN_SNOWFLAKE | IN_TRINO, RESULT_FAMILY, "timestamp", "current_timestamp"},
    {IN_SNOWFLAKE, RESULT_FAMILY, "timestamp",
     "to_timestamp, to_timestamp_ntz, to_timestamp_ltz, to_timestamp_tz, convert_timezone"},
};

const ResultRow *function_result_at(size_t index) {
    return index < COUNTOF(rows) ? &rows[index] : NULL;
}
