bike_hire:
  target: dev
  outputs:
    dev:
      type: duckdb
      path: bike_hire.duckdb
