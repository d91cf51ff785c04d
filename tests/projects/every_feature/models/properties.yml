sources:
  - name: app
    schema: "{{ target.schema }}_{{ var('flag') | lower }}"
    tables:
      - name: events
      - name: users
        identifier: App Users
      - name: bare
        quoting: {schema: false, identifier: false}
models:
  - name: node
    description: What a model can learn of itself.
    columns:
      - name: id
        data_type: integer
        config: {meta: {sensitive: true}}
      - name: note
  - name: prices
    latest_version: 2
    versions: [{v: 1}, {v: 2}]
