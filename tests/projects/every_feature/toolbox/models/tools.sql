select '{{ calls_money() }} {{ owner() }} {{ var("size") }} {{ overridden() }}' as found
