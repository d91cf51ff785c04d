version: 2

models:
  - name: daily_revenue
    columns:
      - name: revenue
        description: What riders paid that day, in euros.
        data_tests: [not_null]
  - name: rider_totals
    columns:
      - name: rider_id
        data_tests: [unique]

exposures:
  - name: finance_dashboard
    type: dashboard
    owner: {name: Finance}
    depends_on: ["ref('daily_revenue')"]
