{% set relation = adapter.get_relation(ref('orders').database, ref('orders').schema, 'orders') %}
select
{% for column in adapter.get_columns_in_relation(ref('orders')) %}
  cast({{ column.quoted }} as {{ column.data_type }}) as {{ adapter.quote(column.name ~ '_copy') }},
  '{{ column.dtype }} {{ column.is_string() }} {{ column.is_number() }} {{ column.is_integer() }}
   {{ column.is_float() }} {{ column.is_numeric() }} {{ column.literal(1) }}
   {{ column.string_size() if column.is_string() }}' as facts_{{ loop.index }},
{% endfor %}
  '{{ relation.type }} {{ relation.is_table }} {{ load_relation(ref("orders")) }}' as kind,
  '{{ api.Column("a", "numeric", numeric_precision=5, numeric_scale=1).data_type }}
   {{ api.Column.create("b", "string").dtype }} {{ api.Column.string_type(7) }}
   {{ api.Column.from_description("c", "varchar(9)").char_size }}' as made
from {{ relation }}
