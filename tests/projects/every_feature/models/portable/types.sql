select
{% for type in [type_string(), type_timestamp(), type_float(), type_numeric(), type_bigint(), type_int(), type_boolean()] %}
  {{ dbt.cast('a', type) }} as cast_{{ loop.index }}, {{ dbt.safe_cast('a', type) }} as safe_{{ loop.index }},
{% endfor %}
  {{ dbt.cast_bool_to_text('a') }} as text
from t
{{ dbt.except() }} select * from u {{ dbt.intersect() }} select * from v
