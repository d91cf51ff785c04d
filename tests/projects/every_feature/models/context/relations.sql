{% set orders = ref('orders') %}
{% set made = api.Relation.create(database='d', schema='s', identifier='t', type='view') %}
select
  '{{ orders }} {{ orders.include(database=false) }} {{ orders.quote(schema=false).render() }}
   {{ orders.replace_path(schema="other") }} {{ orders.incorporate(path={"identifier": "x"}) }}
   {{ orders.without_identifier() }} {{ orders.name }} {{ orders.table }} {{ orders is mapping }}
   {{ orders.get("metadata").type }} {{ orders == ref("shop", "orders") }} {{ orders.is_cte }}
   {{ made }} {{ made.is_view }} {{ made.information_schema("tables") }} {{ [made] }}
   {{ this }} {{ this.schema }} {{ schema }} {{ database }} {{ ref("history") }}
   {{ source("app", "events") }} {{ source("app", "users") }} {{ source("app", "bare") }}
   {{ ref("prices") }} {{ ref("prices", v=1) }} {{ ref("toolbox", "tools") }}
   {{ builtins.ref("orders").identifier }} {{ adapter.quote_as_configured("q", "schema") }}'
  as names
