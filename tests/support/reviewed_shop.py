"""A small dbt project whose `prod` real dbt builds, for reviews of edits to it.

There are 100 payments and 40 orders. Payment n belongs to order n % 40 + 1 and is for 10 n cents;
every fourth is by voucher, and every tenth order is cancelled.
"""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support.programs import Result
from support.project import DBT_FILES, Project
from support.warehouse import Warehouse

RAW = """
create schema raw;
create table raw.payments as
select cast(n as integer) as id, cast(n % 40 + 1 as integer) as order_id,
    cast(10 * n as integer) as cents,
    cast(case when n % 4 = 0 then 'voucher' else 'card' end as varchar) as method,
    date '2024-01-01' + cast(n as integer) as paid_on
from generate_series(1, 100) as g(n);
create table raw.orders as
select cast(n as integer) as id, cast(n % 8 as integer) as customer_id,
    cast(case when n % 10 = 0 then 'cancelled' else 'placed' end as varchar) as status
from generate_series(1, 40) as g(n);
"""

PROPERTIES = """
sources:
  - name: raw
    tables: [{name: payments}, {name: orders}]
models:
  - name: stg_payments
    columns:
      - {name: payment_id, data_tests: [unique]}
      - {name: cents, data_tests: [not_null]}
  - name: stg_orders
    columns: [{name: order_id, data_tests: [unique]}]
  - name: orders
    columns: [{name: order_id, data_tests: [unique]}]
  - name: customers
    config: {meta: {critical: true}}
    columns: [{name: customer_id, data_tests: [unique]}]
unit_tests:
  - name: statuses_are_counted
    model: statuses
    given:
      - input: ref('stg_orders')
        rows: [{order_id: 1, status: placed}, {order_id: 2, status: placed}]
    expect:
      rows: [{status: placed, orders: 2}]
"""

FILES = {
    ".gitignore": DBT_FILES[".gitignore"],
    "dbt_project.yml": "name: shop\nprofile: shop\nmodels: {shop: {+materialized: table}}\n",
    "models/properties.yml": PROPERTIES,
    "seeds/regions.csv": "region,rate\nnorth,1\nsouth,2\n",
    "models/stg_payments.sql": """{{ config(materialized='view') }}
select id as payment_id, order_id, cents, method, paid_on from {{ source('raw', 'payments') }}""",
    "models/stg_orders.sql": """{{ config(materialized='view') }}
select id as order_id, customer_id, status from {{ source('raw', 'orders') }}""",
    "models/paid.sql": """{{ config(materialized='ephemeral') }}
select order_id, sum(cents) as total from {{ ref('stg_payments') }} group by order_id""",
    "models/orders.sql": """
select o.order_id, o.customer_id, o.status, paid.total, now() as loaded_at,
    '{{ invocation_id }}' as run_id
from {{ ref('stg_orders') }} o left join {{ ref('paid') }} paid on paid.order_id = o.order_id""",
    "models/customers.sql": """
select customer_id, sum(total) as total, max(loaded_at) as loaded_at
from {{ ref('orders') }} group by customer_id""",
    "models/methods.sql": "select method from {{ ref('stg_payments') }}",
    "models/statuses.sql": """{{ config(tags=['finance'], post_hook='analyze {{ this }}') }}
select status, count(*) as orders from {{ ref('stg_orders') }} group by status""",
    "models/ledger.sql": """
{{ config(materialized='incremental', unique_key='payment_id', event_time='paid_on') }}
select payment_id, cents, paid_on from {{ ref('stg_payments') }}
{% if is_incremental() %} where paid_on > (select max(paid_on) from {{ this }}) {% endif %}""",
    "snapshots/order_history.sql": """{% snapshot order_history %}
{{ config(unique_key='order_id', strategy='check', check_cols=['status']) }}
select order_id, customer_id, status from {{ ref('stg_orders') }}
{% endsnapshot %}""",
}


@dataclass
class Shop:
    project: Project
    warehouse: Warehouse
    env: dict[str, str]

    def copy(self, folder: Path, *, with_warehouse: bool = False) -> "Shop":
        """A checkout for one test to edit. A test that writes to the warehouse needs its own."""
        skipped = shutil.ignore_patterns("target", "logs")
        shutil.copytree(self.project.path, folder / "project", ignore=skipped)
        warehouse = self.warehouse.copy(folder / "warehouse") if with_warehouse else self.warehouse
        return Shop(Project(folder / "project"), warehouse, warehouse.profiles(folder / "profiles"))

    def edit(self, path: str, old: str, new: str) -> None:
        self.project.edit(path, old, new)

    def review(self, *arguments: str | Path, code: int) -> Result:
        words = ("review", "--since", "main", "--against", "prod", *arguments)
        return self.project.downwind(*words, env=self.env, code=code)

    def report(self, *arguments: str | Path, code: int) -> Any:
        report = self.review("--json", *arguments, code=code).json
        assert report["exit_code"] == code
        return report


def new_shop(folder: Path, warehouse: Warehouse) -> Shop:
    """Committed on main, and not yet built."""
    project = Project(folder / "project")
    project.commit(FILES)
    return Shop(project, warehouse, warehouse.profiles(folder / "profiles"))


def by_name(report: Any, field: str = "nodes") -> dict[str, Any]:
    return {entry["name"]: entry for entry in report[field]}


def statuses(report: Any) -> dict[str, str]:
    return {node["name"]: node["status"] for node in report["nodes"]}


def findings(report: Any) -> dict[tuple[str, str, str | None], Any]:
    return {(found["node"], found["kind"], found["column"]): found for found in report["findings"]}


def counts(report: Any) -> dict[tuple[str, str, str | None], int | None]:
    return {key: found["count"] for key, found in findings(report).items()}


def causes(found: Any) -> list[tuple[str, str | None]]:
    return [(cause["node"], cause["column"]) for cause in found["causes"]]
