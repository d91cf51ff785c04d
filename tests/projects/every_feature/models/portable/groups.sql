select
  {{ dbt.any_value('a') }} as c1, {{ dbt.listagg('a') }} as c2,
  {{ dbt.listagg('a', "'|'", 'order by b') }} as c3, {{ dbt.listagg('a', "'|'", 'order by b', 3) }} as c4,
  {{ dbt.listagg('a', limit_num=2) }} as c5, {{ dbt.array_construct([1, 2]) }} as c6,
  {{ dbt.array_construct() }} as c7, {{ dbt.array_append('a', 1) }} as c8,
  {{ dbt.array_concat('a', 'b') }} as c9
from ({{ dbt.generate_series(5) }}) as numbers
