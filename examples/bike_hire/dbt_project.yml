name: bike_hire
profile: bike_hire

vars:
  unlock_fee_cents: 100

models:
  bike_hire:
    staging:
      +materialized: view
    marts:
      +materialized: table
