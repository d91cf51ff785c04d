{% do var('countries').append('FR') %}
{% do log('unseen') %}
select $$
  {{ var('rate') * 2 }} {{ var('countries') }} {{ var('limits').high }} {{ var('since').year }}
  {{ var('flag') }} {{ var('nothing', 1) }} {{ var('absent', 'default') }} {{ var('label') }}
  {{ var('owner') }} {{ var.has_var('rate') }} {{ env_var('SHOP_NOT_SET', 'unset') }}
  {{ target.name }} {{ target.type }} {{ target.schema }} {{ target.profile_name }}
  {{ project_name }} {{ execute }} {{ adapter.type() }} {{ flags.FULL_REFRESH or false }}
  {{ should_full_refresh() or false }} {{ dbt_version.split('.')[0] }}
  {{ tojson({'b': [1, none], 'a': 'x'}, sort_keys=true) }} {{ fromjson('{"k": [1.5, true]}') }}
  {{ fromjson('nonsense', 'fallback') }} {{ fromyaml('a: [1, yes]') }}
  {{ toyaml({'a': [1, {'b': 'true', 'c': []}], 'd': {'e': none, 'f': 'plain text'}}) | replace('\n', '|') | replace(' ', '_') }}
  {{ zip([1, 2, 3], 'ab') | list }} {{ zip(1, 2, default='no') }} {{ set([2, 2]) }} {{ set(1, 'no') }}
  {{ local_md5('downwind') }} {{ render('{{ 1 + 1 }}') }} {{ '1' | as_number + '1' }}
  {{ modules.re.sub('[aeiou]', '_', 'vowels') }} {{ modules.datetime.date(2020, 2, 28) + modules.datetime.timedelta(2) }}
  {{ context['money']('a') }} {{ context.get('absent') }} {{ context['toolbox'].get('greet')() }}
$$ as text
from {{ var('orders_table') }}
