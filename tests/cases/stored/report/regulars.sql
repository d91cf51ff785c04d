select customer, total
from totals
where orders > 1
