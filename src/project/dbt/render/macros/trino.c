/* trino.c - dbt's macros for Trino and Athena. */
#include "project/dbt/render/adapter.h"

/* A macro that is the same for both. */
#define SHARED(name, body)                                                                         \
    {"trino__" name, body}, {                                                                      \
        "athena__" name, body                                                                      \
    }

const AdapterMacro adapter_trino_macros[] = {
    SHARED("dateadd", "date_add('{{ datepart }}', {{ interval }}, {{ from_date_or_timestamp }})"),
    SHARED(
        "datediff",
        "{% set a = 'CAST(' ~ first_date ~ ' AS TIMESTAMP)' %}"
        "{% set b = 'CAST(' ~ second_date ~ ' AS TIMESTAMP)' %}"
        "{% set per_year = {'quarter': 4, 'month': 12} %}"
        "{% set coarser = {'hour': ('day', 24), 'minute': ('hour', 60), "
        "'second': ('minute', 60)} %}"
        "{% set rest %}{{ datepart }}({{ b }}) - {{ datepart }}({{ a }}){% endset %}"
        "{% if datepart == 'year' %}({{ rest }})"
        "{% elif datepart in per_year %}"
        "({{ datediff(first_date, second_date, 'year') }} * {{ per_year[datepart] }}) + {{ rest }}"
        "{% elif datepart == 'day' %}"
        "((to_milliseconds((CAST({{ b }} AS DATE) - CAST({{ a }} AS DATE)))) / 86400000)"
        "{% elif datepart == 'week' %}({{ datediff(first_date, second_date, 'day') }} / 7 + "
        "{{ dbt._week_correction(first_date, second_date, 'dow(' ~ a ~ ')', 'dow(' ~ b ~ ')') }})"
        "{% elif datepart in coarser %}{% set unit, size = coarser[datepart] %}"
        "({{ datediff(first_date, second_date, unit) }} * {{ size }} + {{ rest }})"
        "{% elif datepart == 'millisecond' %}(to_milliseconds(({{ b }} - {{ a }})))"
        "{% elif execute %}"
        "{{ exceptions.raise_compiler_error('datediff has no date part ' ~ datepart) }}"
        "{% endif %}"),
    SHARED("hash", "lower(to_hex(md5(to_utf8(cast({{ field }} as varchar)))))"),
    SHARED("listagg",
           " array_join({{ 'slice(' if limit_num }}array_agg({{ measure }} "
           "{{ order_by_clause or '' }}){% if limit_num %}, 1, {{ limit_num }}){% endif %}, "
           "{{ delimiter_text }}) "),
    SHARED("right", "{{ dbt._right_unless_empty(length_expression, "
                    "'substr(' ~ string_text ~ ', -1 * (' ~ length_expression ~ '))') }}"),
    SHARED("safe_cast", "try_cast({{ field }} as {{ type }})"),

    {"trino__any_value", "min({{ expression }})"},
    {"trino__array_append", "{{ array_concat(array, array_construct([new_element])) }}"},
    {"trino__array_concat", "concat({{ array_1 }}, {{ array_2 }})"},
    {"trino__array_construct",
     "{% if inputs %}array[{{ inputs | join(', ') }}]{% else %}null{% endif %}"},
    {"trino__current_timestamp", "current_timestamp"},
    {"trino__date_spine",
     "{{ dbt._date_spine(datepart, dbt.get_intervals_between(start_date, end_date, datepart), "
     "'cast(' ~ start_date ~ ' as date)', 'cast(' ~ end_date ~ ' as date)') }}"},
    {"trino__snapshot_hash_arguments",
     "lower(to_hex(md5(to_utf8(concat({{ dbt._joined_texts(args, 'varchar', ', ') }})))))"},
    {"trino__snapshot_string_as_time", "timestamp '{{ timestamp }}'"},
    {"trino__split_part",
     "{{ dbt._split_part_from_either_end(string_text, delimiter_text, part_number) }}"},
    {"trino__type_float", "double"},
    {"trino__type_int", "integer"},
    {"trino__type_numeric", "decimal(28, 6)"},
    {"trino__type_string", "varchar"},

    {"athena__any_value", "arbitrary({{ expression }})"},
    {"athena__array_append", "{{ array }} || {{ new_element }}"},
    {"athena__array_concat", "{{ array_1 }} || {{ array_2 }}"},
    {"athena__array_construct",
     " {% if inputs | length > 0 %}array[{{ inputs | join(', ') }}]"
     "{% else %}{{ safe_cast('array[]', 'array(' ~ data_type ~ ')') }}{% endif %} "},
    {"athena__current_timestamp",
     "cast(now() as timestamp{{ '(6)' if model.config.get('table_type') == 'iceberg' "
     "and model.config.materialized not in ('view', 'ephemeral') }})"},
    {"athena__snapshot_hash_arguments",
     "to_hex(md5(to_utf8({{ dbt._joined_texts(args, 'varchar', ' || ') }})))"},
    {"athena__type_float", "DOUBLE"},
    {"athena__type_int", "INTEGER"},
    {"athena__type_numeric", "DECIMAL(38,6)"},
    {"athena__type_string", "VARCHAR"},
    {0},
};
