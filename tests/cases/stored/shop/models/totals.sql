select customer, sum(euros) as total, count(*) as orders
from {{ ref('paid') }}
group by 1
