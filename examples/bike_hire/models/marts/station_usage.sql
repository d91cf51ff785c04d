select
    stations.station_name,
    stations.district,
    count(rides.ride_id) as rides
from {{ ref('stg_stations') }} as stations
left join {{ ref('stg_rides') }} as rides on rides.station_id = stations.station_id
group by 1, 2
