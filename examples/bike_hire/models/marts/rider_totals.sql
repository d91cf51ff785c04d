select
    riders.rider_id,
    riders.plan,
    count(*) as rides,
    sum(rides.fare) as spent
from {{ ref('stg_riders') }} as riders
join {{ ref('stg_rides') }} as rides on rides.rider_id = riders.rider_id
group by 1, 2
