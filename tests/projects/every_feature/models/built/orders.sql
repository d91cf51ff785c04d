select id, status, note, amount, ratio, placed_on, placed_at, is_gift, cast(id as bigint) as "Big Id"
from {{ ref('raw_orders') }}
