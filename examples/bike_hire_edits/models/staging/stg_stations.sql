select
    id as station_id,
    name as station_name,
    district as area,
    docks
from {{ ref('raw_stations') }}
