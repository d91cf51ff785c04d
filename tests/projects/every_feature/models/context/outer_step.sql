{{ config(materialized='ephemeral') }}
with ids as (select id from {{ ref('inner_step') }}) select * from ids
