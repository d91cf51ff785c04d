select '{{ money("a") }} {{ shop.money("b") }} {{ toolbox.money("c") }} {{ toolbox.greet() }}
  {{ toolbox.overridden() }} {{ toolbox.by_adapter() }} {{ toolbox.calls_money() }}
  {{ adapter.dispatch("money_sign")() }} {{ toolbox.owner() }} {{ dbt.bool_or("x") }}' as found
