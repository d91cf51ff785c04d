/* snowflake.c - dbt's macros for Snowflake. */
#include "project/dbt/render/adapter.h"

const AdapterMacro adapter_snowflake_macros[] = {
    {"snowflake__array_construct", "array_construct({{ inputs | join(', ') }})"},
    {"snowflake__bool_or", "boolor_agg({{ expression }})"},
    {"snowflake__cast",
     " {% if type | lower in ('geography', 'geometry') %}to_{{ type | lower }}({{ field }})"
     "{% else %}cast({{ field }} as {{ type }}){% endif %} "},
    {"snowflake__current_timestamp", "convert_timezone('UTC', current_timestamp())"},
    {"snowflake__current_timestamp_backcompat", " current_timestamp::{{ type_timestamp() }} "},
    {"snowflake__current_timestamp_in_utc_backcompat",
     " convert_timezone('UTC', {{ snowflake__current_timestamp_backcompat() }})"
     "::{{ type_timestamp() }} "},
    {"snowflake__escape_single_quotes", "{{ expression | replace(\"'\", \"\\\\'\") }}"},
    {"snowflake__right", "{{ dbt._right_unless_empty(length_expression, "
                         "'right(' ~ string_text ~ ', ' ~ length_expression ~ ')') }}"},
    {"snowflake__safe_cast",
     " {% if type | lower in ('geography', 'geometry') %}try_to_{{ type | lower }}({{ field }})"
     "{% elif type | lower == 'variant' %}{{ dbt.cast(field, type) }}"
     "{% else %}try_cast({{ dbt.string_literal(field) if field is number else field }} "
     "as {{ type }}){% endif %} "},
    {"snowflake__snapshot_get_time", "to_timestamp_ntz({{ current_timestamp() }})"},
    {"snowflake__snapshot_string_as_time", "to_timestamp_ntz('{{ timestamp }}')"},
    {0},
};
