select plan, count(*) as riders
from {{ ref('stg_riders') }}
group by plan
