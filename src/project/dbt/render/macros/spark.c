/* spark.c - dbt's macros for Spark and Databricks. */
#include "project/dbt/render/adapter.h"

#define SPLIT                                                                                      \
    "split({{ string_text }}, case when regexp_extract({{ delimiter_text }}, "                     \
    "'([^A-Za-z0-9])(.*)', 1) != '_' then concat('\\\\', {{ delimiter_text }}) "                   \
    "else {{ delimiter_text }} end)"
#define SPLIT_INDEX                                                                                \
    "{% if part_number >= 0 %}{{ [part_number - 1, 0] | max }}{% else %}"                          \
    "{{ dbt._delimiter_count(string_text, delimiter_text) }} + 1 + {{ part_number }}{% endif %}"

const AdapterMacro adapter_spark_macros[] = {
    {"spark__any_value", "first({{ expression }})"},
    {"spark__array_append", "{{ array_concat(array, array_construct([new_element])) }}"},
    {"spark__array_concat", "concat({{ array_1 }}, {{ array_2 }})"},
    {"spark__array_construct", "array({{ inputs | join(', ') }})"},
    {"spark__bool_or", "max({{ expression }})"},
    {"spark__concat", "concat({{ fields | join(', ') }})"},
    {"spark__current_timestamp", "current_timestamp()"},
    {"spark__date", "to_date('{{ modules.datetime.date(year, month, day) }}', 'yyyy-MM-dd')"},
    {"_spark_checked(function, arg)",
     "{% set value = function ~ '(' ~ arg ~ ')' %}"
     " coalesce({{ value }}, nvl2({{ value }}, assert_true({{ value }} is not null), null)) "},
    {"spark__dateadd",
     "{% set date = dbt._spark_checked('date', from_date_or_timestamp) %}"
     "{% set steps = {'day': ('date_add', 1), 'week': ('date_add', 7), 'month': ('add_months', 1), "
     "'quarter': ('add_months', 3), 'year': ('add_months', 12)} %}"
     "{% set seconds = {'hour': 3600, 'minute': 60, 'second': 1, 'millisecond': '(1/1000000)', "
     "'microsecond': '(1/1000000)'} %}"
     "{% if datepart in steps %}{% set function, size = steps[datepart] %}"
     "to_timestamp(to_unix_timestamp({{ function }}({{ date }}, "
     "cast({{ interval }} * {{ size }} as int))) "
     "+ to_unix_timestamp({{ dbt._spark_checked('to_timestamp', from_date_or_timestamp) }}) "
     "- to_unix_timestamp({{ date }}))"
     "{% elif datepart in seconds %}"
     "to_timestamp({{ dbt._spark_checked('to_unix_timestamp', from_date_or_timestamp) }} "
     "+ cast({{ interval }} * {{ seconds[datepart] }} as int))"
     "{% else %}{{ exceptions.raise_compiler_error('dateadd has no date part ' ~ datepart) }}"
     "{% endif %}"},
    /* Whole periods between two dates, and one more if a boundary lies in what is left over. */
    {"_spark_periods(a, b, periods, position)",
     "case when {{ a }} < {{ b }} then floor({{ periods }}) else ceil({{ periods }}) end + case "
     "{% for sign, step in [('<', 1), ('>', -1)] %}when {{ a }} {{ sign }} {{ b }} and "
     "{% if position == 'quarter' %}((dayofyear({{ b }}) - (quarter({{ b }}) * 365/4)) {{ sign }} "
     "(dayofyear({{ a }}) - (quarter({{ a }}) * 365/4)))"
     "{% else %}{{ position }}({{ b }}) {{ sign }} {{ position }}({{ a }}){% endif %}"
     " then {{ step }} {% endfor %}else 0 end"},
    {"spark__datediff",
     "{% set a = dbt._spark_checked('date', first_date) %}"
     "{% set b = dbt._spark_checked('date', second_date) %}"
     "{% set days = 'datediff(' ~ b ~ ', ' ~ a ~ ')' %}"
     "{% set months = 'months_between(date(' ~ b ~ '), date(' ~ a ~ '))' %}"
     "{% set seconds = {'hour': 3600, 'minute': 60, 'second': 1, 'millisecond': '(1/1000)', "
     "'microsecond': '(1/1000000)'} %}"
     "{% if datepart == 'day' %}{{ days }}"
     "{% elif datepart == 'week' %}{{ dbt._spark_periods(a, b, days ~ '/7', 'dayofweek') }}"
     "{% elif datepart == 'month' %}{{ dbt._spark_periods(a, b, months, 'dayofmonth') }}"
     "{% elif datepart == 'quarter' %}{{ dbt._spark_periods(a, b, months ~ '/3', 'quarter') }}"
     "{% elif datepart == 'year' %}year({{ b }}) - year({{ a }})"
     "{% elif datepart in seconds %}{% set elapsed %}(("
     "{% for date in [second_date, first_date] %}{{ '-' if loop.last }}"
     "{{ dbt._spark_checked('to_unix_timestamp', dbt._spark_checked('to_timestamp', date)) }}"
     "{% endfor %}) / {{ seconds[datepart] }}){% endset %}"
     "case when {{ first_date }} < {{ second_date }} then ceil{{ elapsed }} "
     "else floor{{ elapsed }} end "
     "{% for sign, date in [('+', second_date), ('-', first_date)] %}"
     "{% if datepart == 'millisecond' %}{{ sign }} cast(date_format({{ date }}, 'SSS') as int) "
     "{% elif datepart == 'microsecond' %}{{ sign }} cast(regexp_extract({{ date }}, "
     "'[0-9]{4}-[0-9]{2}-[0-9]{2}.[0-9]{2}:[0-9]{2}:[0-9]{2}.([0-9]{6})', 1) as int) "
     "{% endif %}{% endfor %}"
     "{% else %}{{ exceptions.raise_compiler_error('datediff has no date part ' ~ datepart) }}"
     "{% endif %}"},
    {"spark__escape_single_quotes", "{{ expression | replace(\"'\", \"\\\\'\") }}"},
    {"spark__generate_database_name", "{{ return(none) }}"},
    {"spark__listagg",
     " array_join({% if limit_num %}slice(collect_list({{ measure }}), 1, {{ limit_num }})"
     "{% else %}collect_list({{ measure }}){% endif %}, {{ delimiter_text }}) "},
    {"spark__safe_cast",
     "{% set is_nested = field is string and type.lower().startswith(('struct', 'array', 'map')) %}"
     "cast({{ field | trim('\"') | trim(\"'\") if is_nested else field }} as {{ type }}) "},
    {"spark__snapshot_hash_arguments", "md5({{ dbt._joined_texts(args, 'string', ' || ') }})"},
    {"spark__snapshot_string_as_time", "to_timestamp('{{ timestamp }}')"},
    {"spark__split_part", " " SPLIT "[(" SPLIT_INDEX ")] "},

    {"databricks__dateadd",
     "timestampadd({{ datepart }}, {{ interval }}, {{ from_date_or_timestamp }})"},
    {"databricks__datediff",
     "timestampdiff({{ datepart }}, {{ date_trunc(datepart, first_date) }}, "
     "{{ date_trunc(datepart, second_date) }})"},
    {"databricks__generate_database_name",
     "{{ dbt.default__generate_database_name(custom_database_name, node) }}"},
    {"databricks__split_part", " get(" SPLIT ", " SPLIT_INDEX ") "},
    {0},
};
