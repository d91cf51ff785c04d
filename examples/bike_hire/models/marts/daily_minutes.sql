select ride_date, sum(minutes) as minutes
from {{ ref('stg_rides') }}
group by ride_date
