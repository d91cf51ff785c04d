-- Its ephemeral parents come before its own CTEs.
with recursive both_steps as (select * from {{ ref('outer_step') }} union select * from {{ ref('inner_step') }})
select * from both_steps
