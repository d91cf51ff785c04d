select
  {{ dbt.concat(['a', 'b']) }} as c1, {{ dbt.hash('a') }} as c2, {{ dbt.length('a') }} as c3,
  {{ dbt.position("'x'", 'a') }} as c4, {{ dbt.replace('a', "'x'", "'y'") }} as c5,
  {{ dbt.right('a', 2) }} as c6, {{ dbt.split_part('a', "'-'", 2) }} as c7,
  {{ dbt.split_part('a', "'-'", -1) }} as c8, {{ dbt.string_literal('x') }} as c9,
  '{{ dbt.escape_single_quotes("it's") }}' as c10, {{ dbt.equals('a', 'b') }} as c11,
  {{ dbt.snapshot_hash_arguments(['a', 'b']) }} as c12, {{ get_quoted_csv(['a', 'b']) }}
from t
