select
{% for part in ['year', 'quarter', 'month', 'week', 'day', 'hour', 'minute', 'second', 'millisecond'] %}
  {{ dbt.datediff('a', 'b', part) }} as diff_{{ part }},
  {{ dateadd(part, 3, 'a') }} as add_{{ part }},
  {{ dbt.date_trunc(part, 'a') }} as trunc_{{ part }},
  {{ dbt.last_day('a', part) }} as last_{{ part }},
{% endfor %}
{% if target.type not in ('trino', 'athena') %}
  {{ dbt.datediff('a', 'b', 'microsecond') }} as diff_microsecond,
{% endif %}
  {{ dbt.date(2020, 2, 3) }} as literal,
  {{ dbt.current_timestamp() }} as now_1,
  {{ dbt.current_timestamp_backcompat() }} as now_2,
  {{ dbt.current_timestamp_in_utc_backcompat() }} as now_3,
  {{ dbt.snapshot_get_time() }} as now_4
from t
