{{ config(materialized='ephemeral') }}
select id from {{ ref('orders') }} -- a comment at the end
