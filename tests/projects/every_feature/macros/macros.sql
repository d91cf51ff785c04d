Text between macros is ignored.

{% macro money(column) %}shop money {{ column }}{% endmacro %}
{% macro default__money_sign() %}euro{% endmacro %}
{% macro default__overridden() %}by the shop{% endmacro %}

{% macro generate_schema_name(custom_schema_name, node) %}
  {% if custom_schema_name is none %}{{ target.schema }}
  {% else %}{{ node.resource_type }}_{{ custom_schema_name }}{% endif %}
{% endmacro %}

{% macro source(source_name, table_name) %}
  {{ return(builtins.source(source_name, table_name).include(database=false)) }}
{% endmacro %}
