with source as (
    select * from {{ ref('raw_riders') }}
),

real_riders as (
    select * from source where not is_test
)

select
    id as rider_id,
    lower(plan) as plan
from real_riders
where closed_on is null
