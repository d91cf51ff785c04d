select * from {{ ref('outer_step') }}
