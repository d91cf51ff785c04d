select
    id as ride_id,
    rider_id,
    station_id,
    ride_date,
    minutes,
    {{ in_euros('minutes * cents_per_minute + ' ~ var('unlock_fee_cents')) }} as fare
from {{ ref('raw_rides') }}
