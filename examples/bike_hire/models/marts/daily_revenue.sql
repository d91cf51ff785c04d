select ride_date, sum(fare) as revenue
from {{ ref('stg_rides') }}
group by ride_date
