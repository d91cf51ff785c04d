"""Every JSON document that downwind writes, from one project in which a little of all happens."""

import json
import subprocess
from collections import defaultdict

from support.mcp_server import mcp_server
from support.programs import BUILD, environment
from support.project import EXAMPLE, EXAMPLE_EDITS, Project
from support.warehouse import new_warehouse

INCREMENTAL = """\
{{ config(materialized='incremental') }}
select ride_id, {% if is_incremental() %}0{% else %}fare{% endif %} as fare
from {{ ref('stg_rides') }}
"""
POLICY = "rules: [{id: money, when: {breaking: true}, action: warn, notify: finance}]"
TERM = "terms: [{name: zone, definition: A ring., status: draft, columns: [zones.zone]}]"
ADDED = {
    "models/ledger.sql": INCREMENTAL,
    "models/weather.sql": "select day, rain from raw.weather where rain > 0",
    "models/wet.sql": "select a.rain + b.rain as rain from {{ ref('weather') }} a, raw.weather b",
    "models/both.sql": "select rain + day c from {{ ref('wet') }} join {{ ref('days') }} on 1",
    "models/days.sql": "select day + rain as day from {{ ref('weather') }}",
    "models/notes.yml": "models: [{name: weather, description: Days with rain.}]",
    "models/uses_fares.sql": "select f.fare, z.zone from finance.fares f, finance.zones z",
    "packages.yml": "packages: [{local: tools}]",
    "tools/dbt_project.yml": "name: tools",
    "downwind.policy.yml": POLICY,
    "downwind.yml": "repositories: [../finance]\nslip: 1",
}
MANIFEST = {
    "metadata": {
        "dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json",
        "generated_at": "2999-01-01T00:00:00Z",
        "dbt_version": "1.11.7",
        "project_name": "shop",
        "adapter_type": "duckdb",
    },
    "nodes": {},
}


class Documents(defaultdict):
    """Lists of documents, by the names of their schemas."""

    def __init__(self):
        super().__init__(list)

    def add(self, project, command, schema=None, **options):
        words = command.split()
        result = project.downwind(*words, "--json", code=None, **options)
        assert (result.code == 3) == (schema == "error" or "nowhere" in words), result.stderr
        self[schema or words[0]].append(result.json)
        return result.json


def add_questions(documents, hire):
    for command in [
        "status",
        "render",
        "build",
        "impact raw_rides.minutes",
        "impact weather.rain",
        "trace daily_revenue.revenue --references",
        "trace uses_fares.fare",
        "explain ledger.fare",
        "explain weather.rain",
        "path raw_rides daily_revenue",
        "search revenue",
        "define revenue",
        "list columns models",
        "export csv",
    ]:
        documents.add(hire, command)
    for name in "ledger", "ledger.fare", "finance_dashboard", "revenue":
        documents.add(hire, f"describe {name}")
    for name in "dag.bike_hire_daily", "task.bike_hire_daily.seed":
        documents.add(hire, f"describe {name}")
    documents["graph"].append(json.loads((hire.path / "downwind-out/graph.json").read_text()))
    documents.add(hire, "open", env={"BROWSER": "true"})
    serve = [BUILD / "downwind", "serve", "--json", "--port", "0"]
    with subprocess.Popen(
        serve, cwd=hire.path, env=environment(), stdout=subprocess.PIPE
    ) as server:
        lines = list(iter(server.stdout.readline, b"}\n"))
        server.terminate()
    documents["serve"].append(json.loads(b"".join(lines) + b"}"))
    with mcp_server(hire.path, "--max-bytes", "16000") as server:
        documents["mcp-result"].append(server.call("impact", name="x" * 20_000))


def add_past(documents, hire, finance):
    documents.add(hire, "lock")
    hire.edit("models/marts/daily_revenue.sql", "sum(", "max(")
    hire.edit("models/marts/daily_revenue.sql", "group by", "where fare > 0 group by")
    hire.edit("definitions.yml", "2026-03-02", "2026-04-02")
    hire.edit("models/weather.sql", "day,", "day as wet_day,")
    hire.commit()
    documents.add(hire, "history daily_revenue.revenue --upstream")
    documents.add(hire, "history weather.wet_day")
    documents.add(hire, "policy test", "policy-test")
    finance.write({"definitions.yml": TERM.replace("draft", "approved, approved: 2026-05-01")})
    finance.commit({"fares.sql": "create table finance.fares as select b as fare from raw where b"})
    documents.add(hire, "lock --check", "lock-check")


def add_change(documents, hire):
    hire.copy_in(EXAMPLE_EDITS)
    hire.edit("models/notes.yml", "Days", "Hours")
    hire.edit("models/ledger.sql", "'incremental'", "'incremental', unique_key='ride_id'")
    hire.edit("dags/bike_hire_daily.py", "dbt seed", "dbt seed --select raw_rides")
    hire.write({"models/garbled.sql": "select from ("})
    hire.write({"downwind.waivers.yml": f"- {{fingerprint: {'a' * 32}, reason: Agreed}}"})
    for command in "diff", "check", "gate":
        documents.add(hire, command)


def add_review(documents, folder):
    warehouse = new_warehouse("duckdb", folder, None)
    warehouse.query(
        "create schema dev; create schema prod;"
        "create schema review_20200101t000000z_3f9c2ab_000001;"
        "create table prod.a as select * from (values (1, 1.5, 1), (2, 2.5, 2)) t (id, x, y);"
        "create table prod.b as select 1 as x;"
    )
    env = warehouse.profiles(folder)
    shop = Project(folder / "shop")
    key = "models: [{name: a, columns: [{name: id, data_tests: [not_null]}]}]"
    shop.commit(
        {
            "dbt_project.yml": "name: shop\nprofile: shop",
            "models/a.sql": "select * from (values (1, 1.5, 1), (2, 2.5, 2)) t (id, x, y)",
            "models/b.sql": "select 1 as x",
            "models/c.sql": "select id from {{ ref('a') }}",
            "models/a.yml": key,
        }
    )
    shop.edit("models/a.sql", "2.5, 2", "2.6, 3")
    shop.edit("models/b.sql", "1", "2")
    shop.write({"models/d.py": "def model(dbt, session):\n    return dbt.ref('a')\n"})
    documents.add(shop, "review --against prod --key a=id --tolerance a.x=0.5", env=env)
    documents.add(shop, "review --against nowhere", env=env)
    documents.add(shop, "janitor --dry-run", env=env)


def all_documents(folder):
    documents = Documents()
    finance = Project(folder / "finance")
    finance.write({"downwind.yml": "dialect: duckdb", "definitions.yml": TERM})
    finance.write({"zones.sql": "create table finance.zones as select zone from raw"})
    finance.commit({"fares.sql": "create table finance.fares as select a as fare from raw"})
    hire = Project(folder / "hire")
    hire.copy_in(EXAMPLE)
    hire.commit(ADDED)
    add_questions(documents, hire)
    add_past(documents, hire, finance)
    add_change(documents, hire)
    add_review(documents, folder)

    compiled = Project(folder / "compiled")
    compiled.write({"dbt_project.yml": "name: shop", "target/manifest.json": json.dumps(MANIFEST)})
    documents.add(compiled, "snapshot")
    documents.add(compiled, "completions bash", "text")
    for command in "init", "ci-setup", "agent-setup --print":
        documents.add(compiled, command, "setup")
    documents.add(compiled, "--version", "version")
    documents.add(compiled, "--help", "help")
    documents.add(compiled, "impact nothing", "error")
    return documents
