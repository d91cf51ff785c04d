{{ config({'tags': ['one'], 'meta': {'level': 2}}) }}
{{ config(materialized='table') }}
select $$
  {{ model.name }} {{ model.unique_id }} {{ model.package_name }} {{ model.resource_type }}
  {{ model.path }} {{ model.original_file_path }} {{ model.fqn }} {{ model.alias }} {{ model.tags }}
  {{ model.config.materialized }} {{ model.config.unique_key is defined }} {{ model.config.meta }} {{ model.description }}
  {{ config.get('materialized') }} {{ config.get('absent', 'default') }} {{ config.get('unique_key') }}
  {% for name, column in model.columns.items() %}
    {{ name }} {{ column.data_type }} {{ column.config.meta }}
  {% endfor %}
  {% if execute %}
    {% for node in graph.nodes.values() | selectattr('resource_type', 'in', ['model', 'seed']) | sort(attribute='unique_id') %}
      {{ node.name }} {{ node.schema }} {{ node.alias }} {{ node.config.materialized }}
      {{ node.depends_on.nodes | default([]) | sort }}
    {% endfor %}
    {% for source in graph.sources.values() | sort(attribute='name') %}
      {{ source.source_name }} {{ source.name }} {{ source.identifier }} {{ source.relation_name }}
    {% endfor %}
  {% endif %}
$$ as text
