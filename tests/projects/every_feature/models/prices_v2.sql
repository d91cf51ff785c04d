select 2 as price, '{{ this.identifier }}' as name
