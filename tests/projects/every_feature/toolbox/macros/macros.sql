{% macro money(column) %}toolbox money {{ column }}{% endmacro %}
{% macro calls_money() %}{{ money('x') }}{% endmacro %}
{% macro greet() %}hello{% endmacro %}
{% macro owner() %}{{ var('owner') }}{% endmacro %}

{% macro overridden() %}{{ adapter.dispatch('overridden', 'toolbox')() }}{% endmacro %}
{% macro duckdb__overridden() %}by the adapter{% endmacro %}
{% macro default__overridden() %}by default{% endmacro %}

{% macro by_adapter() %}{{ adapter.dispatch('by_adapter', macro_namespace='toolbox')() }}{% endmacro %}
{% macro postgres__by_adapter() %}postgres{% endmacro %}
{% macro default__by_adapter() %}default{% endmacro %}

{% macro default__bool_or(expression) %}toolbox_or({{ expression }}){% endmacro %}
