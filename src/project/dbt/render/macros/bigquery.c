/* bigquery.c - dbt's macros for BigQuery. */
#include "project/dbt/render/adapter.h"

const AdapterMacro adapter_bigquery_macros[] = {
    {"bigquery__array_append", "{{ array_concat(array, array_construct([new_element])) }}"},
    {"bigquery__array_concat", "array_concat({{ array_1 }}, {{ array_2 }})"},
    {"bigquery__array_construct",
     " {% if inputs | length == 0 %}ARRAY<{{ data_type }}>{% endif %}[{{ inputs | join(', ') }}] "},
    {"bigquery__bool_or", "logical_or({{ expression }})"},
    {"bigquery__current_timestamp", "current_timestamp()"},
    {"bigquery__current_timestamp_backcompat", "current_timestamp"},
    {"bigquery__date", "date({{ year }}, {{ month }}, {{ day }})"},
    {"bigquery__date_trunc", "timestamp_trunc(cast({{ date }} as timestamp), {{ datepart }})"},
    {"bigquery__dateadd", " datetime_add(cast({{ from_date_or_timestamp }} as datetime), "
                          "interval {{ interval }} {{ datepart }}) "},
    {"bigquery__datediff", " datetime_diff(cast({{ second_date }} as datetime), "
                           "cast({{ first_date }} as datetime), {{ datepart }}) "},
    {"bigquery__escape_single_quotes", "{{ expression | replace(\"'\", \"\\\\'\") }}"},
    {"bigquery__except", " except distinct "},
    {"bigquery__get_empty_subquery_sql",
     "{{ select_sql_header or '' }} select * from (\n{{ select_sql }}\n) as __dbt_sbq "
     "where false and current_timestamp() = current_timestamp() limit 0\n"},
    {"bigquery__hash", "to_hex({{ dbt.default__hash(field) }})"},
    {"bigquery__intersect", " intersect distinct "},
    {"bigquery__listagg",
     "string_agg({{ measure }}, {{ delimiter_text }} {{ order_by_clause or '' }}"
     "{% if limit_num %} limit {{ limit_num }}{% endif %})"},
    {"bigquery__position", " strpos({{ string_text }}, {{ substring_text }}\n)"},
    {"bigquery__right", "{{ dbt._right_unless_empty(length_expression, "
                        "'substr(' ~ string_text ~ ', -1 * (' ~ length_expression ~ '))') }}"},
    /* Structs and geographies cannot be cast from strings, so their quotes come off. */
    {"bigquery__safe_cast",
     "{% set kind = type | lower %}{% set unquoted = ('struct', 'geography') %}"
     "{% if kind.startswith('array') and field is iterable and field is not string "
     "and field is not mapping and field | length > 0 %}"
     "(select array_agg(safe_cast(i as {{ kind[6:-1] }})) from unnest("
     "{% if kind[6:-1].startswith(unquoted) %}"
     "[{{ field | map('trim', '\"') | map('trim', \"'\") | join(', ') }}]"
     "{% else %}{{ field }}{% endif %}) i)"
     "{% elif kind == 'json' and field is mapping %}"
     "safe_cast(json {{ dbt.string_literal(tojson(field)) }} as json)"
     "{% elif kind.startswith(unquoted) and field is string %}"
     "safe_cast({{ field | trim('\"') | trim(\"'\") }} as {{ type }})"
     "{% else %}safe_cast({{ field }} as {{ type }}){% endif %}"},
    {"bigquery__snapshot_hash_arguments",
     "to_hex(md5(concat({{ dbt._joined_texts(args, 'string', ', ') }})))"},
    {"bigquery__snapshot_string_as_time", "TIMESTAMP(\"{{ timestamp }}\")"},
    {"bigquery__split_part", " split({{ string_text }}, {{ delimiter_text }})[safe_offset("
                             "{% if part_number >= 0 %}{{ part_number - 1 }}{% else %}"
                             "{{ dbt._delimiter_count(string_text, delimiter_text) }} + 1 + {{ "
                             "part_number }}{% endif %})] "},
    {"bigquery__string_literal", "'''{{ value }}'''"},
    {0},
};
