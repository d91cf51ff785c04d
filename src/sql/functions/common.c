/* common.c - the built-ins that all or nearly all dialects share. */
#include "sql/functions/table.h"

static const FunctionRow rows[] = {
    /* Operators, and syntax that is kept as a call. */
    {STRICT, "-, *, /, like, interval"},
    {STRICT, "+", .except = IN_DUCKDB},
    {STRICT, "%", .except = IN_BIGQUERY},
    {STRICT, "ilike", .except = IN_BIGQUERY | IN_TRINO},
    {STRICT, "&, |, ~, <<, >>, ^", .except = IN_SNOWFLAKE | IN_TRINO},
    {STRICT, "at time zone", .except = IN_SNOWFLAKE | IN_DATABRICKS},
    {PURE, "[], [:], array, row, collate, in, is unknown, between symmetric, = any, <> any, < any, "
           "<= any, > any, >= any, = all, <> all, < all, <= all, > all, >= all, like any, like "
           "all, ilike any, ilike all, not like any, not like all, not ilike any, not ilike all"},

    /* Appending NULL to an array gives an array in Postgres and in some versions of DuckDB. */
    {STRICT, "||, concat", .except = IN_POSTGRES | IN_DUCKDB},

    /* Conditions. */
    {PURE, "coalesce, nullif"},
    {STRICT, "greatest, least", .except = IN_POSTGRES | IN_REDSHIFT | IN_DUCKDB | IN_DATABRICKS},
    {PURE, "greatest, least", .except = IN_SNOWFLAKE | IN_BIGQUERY | IN_TRINO},

    /* Numbers. */
    {STRICT, "abs, sign, ceil, floor, round, mod, power, sqrt, cbrt, exp, ln, log, sin, cos, tan, "
             "asin, acos, atan, atan2"},
    {STRICT, "degrees, radians, pi", .except = IN_BIGQUERY},
    {STRICT, "sinh, cosh, tanh", .except = IN_REDSHIFT},
    {STRICT, "cot, trunc", .except = IN_TRINO},
    {STRICT, "asinh, acosh, atanh", .except = IN_REDSHIFT | IN_TRINO},

    /* Text. */
    {STRICT, "length, lower, upper, trim, ltrim, rtrim, lpad, rpad, substring, replace, reverse, "
             "translate, chr, md5"},
    {STRICT, "left, right, ascii, repeat, octet_length", .except = IN_TRINO},
    {STRICT, "position", .except = IN_BIGQUERY},
    {STRICT, "split_part", .except = IN_BIGQUERY | IN_DUCKDB},
    {STRICT, "initcap", .except = IN_DUCKDB | IN_TRINO},
    {STRICT, "soundex", .except = IN_POSTGRES | IN_DUCKDB},

    /* Dates. */
    {STRICT, "extract", WORD_FIRST},
    {SESSION_WORD, "current_date, current_timestamp"},
    {SESSION_WORD, "current_user", .except = IN_BIGQUERY},
    {SESSION_WORD, "current_time", .except = IN_DATABRICKS},
    {SESSION_WORD, "localtime, localtimestamp", .except = IN_BIGQUERY | IN_DATABRICKS},

    /* Aggregates. */
    {STATISTIC, "count, sum, avg, stddev_samp, stddev_pop, var_samp, var_pop"},
    {EXTREME, "min, max"},
    {AGGREGATE, "grouping"},
    {AGGREGATE, "corr, covar_pop, covar_samp", .except = IN_REDSHIFT},
    {AGGREGATE, "regr_slope, regr_intercept", .except = IN_BIGQUERY | IN_REDSHIFT},
    {AGGREGATE, "regr_avgx, regr_avgy, regr_count, regr_r2, regr_sxx, regr_sxy, regr_syy",
     .except = IN_BIGQUERY | IN_REDSHIFT | IN_TRINO},
    {AGGREGATE, "percentile_cont, percentile_disc", .except = IN_TRINO},
    {ORDERED_AGGREGATE, "any_value"},
    {ORDERED_AGGREGATE, "array_agg", .except = IN_REDSHIFT},

    /* Windows. */
    {RANK_WINDOW, "rank, dense_rank, percent_rank, cume_dist", .except = IN_POSTGRES},
    {POSITION_WINDOW, "row_number, ntile, lag, lead"},
    {FRAMED_WINDOW, "first_value, last_value, nth_value"},
};

const FunctionTable function_table_common = {IN_ALL, rows, COUNTOF(rows)};
