select r.id as rider_id, lower(r.plan) as plan
from {{ ref('raw_riders') }} as r
where r.closed_on is null and not r.is_test
