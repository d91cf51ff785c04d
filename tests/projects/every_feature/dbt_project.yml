name: shop
profile: shop
dispatch:
  - macro_namespace: dbt
    search_order: [shop, toolbox, dbt]
vars:
  rate: 0.2
  countries: [NL, "DE", it's]
  limits: {low: 1, high: 10}
  since: 2021-04-05
  flag: yes
  nothing: null
  orders_table: "{{ ref('orders') }}"
  label: "{{ var('rate') }} in {{ target.type }}"
  owner: everyone
  toolbox:
    owner: toolbox team
seeds:
  shop:
    raw_orders:
      +column_types:
        id: integer
        status: varchar(20)
        note: text
        amount: numeric(10,2)
        ratio: double precision
        placed_on: date
        placed_at: timestamp
        is_gift: boolean
models:
  shop:
    +meta: {team: data}
    built:
      +materialized: "{{ 'table' if var('flag', true) else 'view' }}"
      +schema: marts
