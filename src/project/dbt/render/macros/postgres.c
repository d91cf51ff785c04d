/* postgres.c - dbt's macros for Postgres, Redshift and DuckDB. */
#include "project/dbt/render/adapter.h"

#define WEEKS(divide)                                                                              \
    "{% set weekday = \"date_part('dow', (%s)::timestamp)\" %}"                                    \
    "({{ datediff(first_date, second_date, 'day') }} " divide " 7 + "                              \
    "{{ dbt._week_correction(first_date, second_date, weekday | format(first_date), "              \
    "weekday | format(second_date)) }})"
#define POSTGRES_WEEKS WEEKS("/")
#define DUCKDB_WEEKS WEEKS("//")
#define LAST_DAY_WITHOUT_QUARTERS                                                                  \
    "{{ dbt._day_before(date, datepart, 'month', '3') if datepart == 'quarter' "                   \
    "else dbt.default_last_day(date, datepart) }}"
#define FIRST_ITEMS "(array_agg({{ measure }} {{ order_by_clause or '' }}))[1:{{ limit_num }}]"
#define STRING_AGG " string_agg({{ measure }}, {{ delimiter_text }} {{ order_by_clause or '' }})"

const AdapterMacro adapter_postgres_macros[] = {
    {"postgres__any_value", "min({{ expression }})"},
    {"postgres__current_timestamp", "now()"},
    {"postgres__current_timestamp_backcompat", " current_timestamp::{{ type_timestamp() }} "},
    {"postgres__current_timestamp_in_utc_backcompat",
     " (current_timestamp at time zone 'utc')::{{ type_timestamp() }} "},
    {"postgres__dateadd",
     " {{ from_date_or_timestamp }} + ((interval '1 {{ datepart }}') * ({{ interval }})) "},
    /* Each unit is counted from a coarser one: its name, its size, and how the rest is read. */
    {"postgres__datediff",
     "{% set coarser = {'quarter': ('year', 4, 'date'), 'month': ('year', 12, 'date'), "
     "'hour': ('day', 24, 'timestamp'), 'minute': ('hour', 60, 'timestamp'), "
     "'second': ('minute', 60, 'timestamp'), 'millisecond': ('minute', 60000, 'timestamp'), "
     "'microsecond': ('minute', 60000000, 'timestamp')} %} "
     "{% if datepart == 'year' %}"
     "(date_part('year', ({{ second_date }})::date) - date_part('year', ({{ first_date }})::date))"
     "{% elif datepart == 'day' %}(({{ second_date }})::date - ({{ first_date }})::date)"
     "{% elif datepart == 'week' %}" POSTGRES_WEEKS
     "{% elif datepart in coarser %}{% set unit, size, type = coarser[datepart] %}"
     "({{ datediff(first_date, second_date, unit) }} * {{ size }}"
     "{% for sign, date in [('+', second_date), ('-', first_date)] %} {{ sign }} "
     "{{ 'floor(' if unit == 'minute' }}date_part('{{ datepart }}', ({{ date }})::{{ type }})"
     "{{ ')' if unit == 'minute' }}{% endfor %})"
     "{% else %}{{ exceptions.raise_compiler_error('datediff has no date part ' ~ datepart) }}"
     "{% endif %} "},
    {"postgres__last_day", LAST_DAY_WITHOUT_QUARTERS},
    {"postgres__listagg", "{% if limit_num %}array_to_string(" FIRST_ITEMS ", {{ delimiter_text }})"
                          "{% else %}" STRING_AGG "{% endif %}"},
    {"postgres__snapshot_get_time", "{{ current_timestamp() }}::timestamp without time zone"},
    {"postgres__snapshot_string_as_time", "'{{ timestamp }}'::timestamp without time zone"},
    {"postgres__split_part",
     "{{ dbt._split_part_from_either_end(string_text, delimiter_text, part_number) }}"},

    {"redshift__array_append", "{{ array_concat(array, array_construct([new_element])) }}"},
    {"redshift__array_concat", "array_concat({{ array_1 }}, {{ array_2 }})"},
    {"redshift__array_construct", "array({{ inputs | join(', ') }})"},
    {"redshift__cast_bool_to_text", " case when {{ field }} is true then 'true' "
                                    "when {{ field }} is false then 'false' end::text "},
    {"redshift__current_timestamp", "getdate()"},
    {"redshift__current_timestamp_backcompat", "getdate()"},
    {"redshift__current_timestamp_in_utc_backcompat", "getdate()"},
    {"redshift__dateadd",
     " dateadd({{ datepart }}, {{ interval }}, {{ from_date_or_timestamp }}\n) "},
    {"redshift__datediff", "datediff({{ datepart }}, {{ first_date }}, {{ second_date }}\n)"},
    {"redshift__last_day", " {{ dbt._day_before(date, datepart, datepart, '1') }} "},
    {"redshift__length", " len({{ expression }}\n)"},
    {"redshift__listagg",
     "{% set all %}listagg({{ measure }}, {{ delimiter_text }})"
     "{% if order_by_clause %} within group ({{ order_by_clause }}){% endif %}{% endset %}"
     "{% if not limit_num %} {{ all }}{% else %}"
     "{% set mark %}{% for c in delimiter_text | trim(\"'\") %}"
     "{% if c in '\\\\^$.|?*+()[]{}' %}\\\\{% endif %}{{ c }}{% endfor %}{% endset %}"
     " regexp_substr({{ all }}, '([^{{ mark }}]+{{ mark }}){1,{{ limit_num - 1 }}}[^{{ mark }}]+')"
     "{% endif %}"},
    {"redshift__snapshot_get_time", "{{ current_timestamp() }}::timestamp"},
    {"redshift__snapshot_string_as_time", "'{{ timestamp }}'::timestamp"},

    {"duckdb__any_value", "arbitrary({{ expression }})"},
    {"duckdb__current_timestamp", "now()"},
    {"duckdb__dateadd",
     "{% set finer = {'quarter': ('month', 3), 'week': ('day', 7)}.get(datepart | lower) %}"
     "{% set count = 'cast(' ~ interval ~ ' as bigint)' %}"
     "({{ from_date_or_timestamp }} + {% if finer %}({{ count }} * {{ finer[1] }}) "
     "* interval 1 {{ finer[0] }}{% else %}{{ count }} * interval 1 {{ datepart | lower }}"
     "{% endif %})"},
    {"duckdb__datediff",
     " {% if datepart == 'week' %}" DUCKDB_WEEKS "{% else %}"
     "(date_diff('{{ datepart }}', {{ first_date }}::timestamp, {{ second_date }}::timestamp))"
     "{% endif %} "},
    {"duckdb__generate_series",
     "\nselect generate_series as generated_number from generate_series(1, {{ upper_bound }})\n"},
    {"duckdb__last_day", LAST_DAY_WITHOUT_QUARTERS},
    {"duckdb__listagg",
     "{% if limit_num %}list_aggr(" FIRST_ITEMS ", 'string_agg', {{ delimiter_text }})"
     "{% else %}" STRING_AGG "{% endif %}"},
    {"duckdb__snapshot_get_time", "{{ current_timestamp() }}::timestamp"},
    {"duckdb__snapshot_string_as_time", "'{{ timestamp }}'::timestamp"},
    {"duckdb__split_part",
     " string_split({{ string_text }}, {{ delimiter_text }})[{{ part_number }}] "},
    {0},
};
