/* date_parts.c - the spellings of each date part. The same letters differ between dialects. */
#include "sql/functions.h"

enum { PLURALS = IN_ALL & ~(IN_BIGQUERY | IN_TRINO), POSTGRES_LIKE = IN_POSTGRES | IN_REDSHIFT };

static const struct {
    const char *part;
    unsigned dialects;
    const char *other_spellings;
} parts[] = {
    {"year", IN_ALL, ""},
    {"quarter", IN_ALL, ""},
    {"month", IN_ALL, ""},
    {"week", IN_ALL, ""},
    {"day", IN_ALL, ""},
    {"hour", IN_ALL, ""},
    {"minute", IN_ALL, ""},
    {"second", IN_ALL, ""},
    {"millisecond", IN_ALL, ""},
    {"microsecond", IN_ALL, ""},

    {"year", PLURALS, "years y yr yrs"},
    {"quarter", PLURALS & ~IN_DUCKDB, "qtr"},
    {"quarter", IN_SNOWFLAKE | IN_REDSHIFT | IN_DUCKDB, "quarters"},
    {"month", PLURALS, "months mon mons"},
    {"week", PLURALS, "weeks w"},
    {"day", PLURALS, "days d"},
    {"hour", PLURALS, "hours h hr hrs"},
    {"minute", PLURALS, "minutes m min mins"},
    {"second", PLURALS, "seconds s sec secs"},
    {"millisecond", PLURALS, "milliseconds ms msec"},
    {"microsecond", PLURALS, "microseconds us usec"},

    {"year", IN_SNOWFLAKE, "yy yyy yyyy"},
    {"quarter", IN_SNOWFLAKE, "q qtrs"},
    {"month", IN_SNOWFLAKE, "mm"},
    {"week", IN_SNOWFLAKE, "wk weekofyear woy wy"},
    {"day", IN_SNOWFLAKE, "dd dayofmonth"},
    {"hour", IN_SNOWFLAKE, "hh"},
    {"minute", IN_SNOWFLAKE, "mi"},
    {"nanosecond", IN_SNOWFLAKE, "ns nsec nanosec nsecond nanoseconds nanosecs nseconds"},
    {"dayofweek", IN_SNOWFLAKE, "weekday dow dw"},
    {"dayofweekiso", IN_SNOWFLAKE, "dayofweek_iso weekday_iso dow_iso dw_iso"},
    {"dayofyear", IN_SNOWFLAKE, "yearday doy dy"},
    {"weekiso", IN_SNOWFLAKE, "week_iso weekofyeariso weekofyear_iso"},
    {"yearofweek", IN_SNOWFLAKE | IN_DATABRICKS, ""},
    {"yearofweekiso", IN_SNOWFLAKE, ""},
    {"epoch_second", IN_SNOWFLAKE, "epoch epoch_seconds"},
    {"epoch_millisecond", IN_SNOWFLAKE, "epoch_milliseconds"},
    {"epoch_microsecond", IN_SNOWFLAKE, "epoch_microseconds"},
    {"epoch_nanosecond", IN_SNOWFLAKE, "epoch_nanoseconds"},
    {"timezone_hour", IN_SNOWFLAKE, "tzh"},
    {"timezone_minute", IN_SNOWFLAKE, "tzm"},

    {"dayofweek", IN_BIGQUERY, ""},
    {"dayofyear", IN_BIGQUERY | IN_DATABRICKS, ""},
    {"isoweek", IN_BIGQUERY, ""},
    {"isoyear", IN_BIGQUERY | IN_POSTGRES | IN_DUCKDB, ""},
    {"date", IN_BIGQUERY, ""},
    {"time", IN_BIGQUERY, ""},
    {"datetime", IN_BIGQUERY, ""},

    {"millennium", POSTGRES_LIKE | IN_DUCKDB, "millennia mil mils"},
    {"century", POSTGRES_LIKE | IN_DUCKDB, "centuries c cent"},
    {"decade", POSTGRES_LIKE | IN_DUCKDB, "decades dec decs"},
    {"epoch", POSTGRES_LIKE | IN_DUCKDB, ""},
    {"timezone", POSTGRES_LIKE | IN_DUCKDB, ""},
    {"timezone_hour", POSTGRES_LIKE | IN_DUCKDB | IN_TRINO, ""},
    {"timezone_minute", POSTGRES_LIKE | IN_DUCKDB | IN_TRINO, ""},
    {"isodow", IN_POSTGRES | IN_DUCKDB, ""},
    {"julian", IN_POSTGRES | IN_DUCKDB, ""},
    {"dow", IN_POSTGRES, ""},
    {"doy", IN_POSTGRES | IN_DATABRICKS, ""},

    {"quarter", IN_REDSHIFT, "qtrs"},
    {"dow", IN_REDSHIFT, "dayofweek dw weekday"},
    {"doy", IN_REDSHIFT, "dayofyear dy yearday"},

    {"day", IN_DUCKDB, "dayofmonth"},
    {"week", IN_DUCKDB, "weekofyear"},
    {"dow", IN_DUCKDB, "dayofweek weekday"},
    {"doy", IN_DUCKDB, "dayofyear"},
    {"yearweek", IN_DUCKDB, ""},
    {"era", IN_DUCKDB, ""},

    {"dayofweek", IN_DATABRICKS, "dow"},
    {"dayofweek_iso", IN_DATABRICKS, "dow_iso"},

    {"day", IN_TRINO, "day_of_month"},
    {"day_of_week", IN_TRINO, "dow"},
    {"day_of_year", IN_TRINO, "doy"},
    {"year_of_week", IN_TRINO, "yow"},
};

Str date_part_find(const Dialect *dialect, Str word) {
    for (size_t i = 0; i < COUNTOF(parts); i++) {
        if (!dialect_in(dialect, parts[i].dialects))
            continue;
        Str part = str_from(parts[i].part);
        if (str_eq_nocase(word, part))
            return part;
        for (Str rest = str_from(parts[i].other_spellings); rest.len > 0;)
            if (str_eq_nocase(word, str_take_until(&rest, ' ')))
                return part;
    }
    return (Str){0};
}
