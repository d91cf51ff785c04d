select id, customer, amount / 100 as euros, note
from raw.orders
where status in ('paid', 'shipped') and amount between 1 and 100000
