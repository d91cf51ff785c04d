{{ config(materialized='incremental', alias='order_history') }}
select id, placed_at from {{ ref('orders') }}
{% if is_incremental() %}
where placed_at > (select max(placed_at) from {{ this }})
{% endif %}
