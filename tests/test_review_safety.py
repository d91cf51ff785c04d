"""However a review ends, the warehouse is as it was, and no credential is in what it wrote."""

import json
import signal
import subprocess
import time
from contextlib import contextmanager

import duckdb
import pytest

from support.programs import BUILD, driver, environment
from support.warehouse import DRIVERS, ENGINES, DuckDBWarehouse, new_warehouse

TABLE = "{{ config(materialized='table') }}\n"
DEPLOYED = """
    create schema prod;
    create table prod.orders as select 1 as id, 10 as amount;
    create table prod.slow as select 1 as id;
    create schema audit;
    create table audit.runs (name text);
"""


class Shop:
    """A project whose branch changes `orders`, and a warehouse that has its base."""

    def __init__(self, project, warehouse, folder):
        self.project, self.warehouse, self.folder = project, warehouse, folder
        self.env = warehouse.profiles(folder)
        warehouse.query(DEPLOYED)
        project.commit(
            {
                ".gitignore": "downwind-out/\n",
                "dbt_project.yml": "name: shop\nprofile: shop\n",
                "models/orders.sql": TABLE + "select 1 as id, 10 as amount",
                "models/slow.sql": TABLE + "select id from {{ ref('orders') }}",
            }
        )
        project.write({"models/orders.sql": TABLE + "select 1 as id, 20 as amount"})
        self.before = warehouse.everything()

    def review(self, *arguments, code, env=None):
        words = ("review", "--since=main", "--against=prod", "--json", *arguments)
        return self.project.downwind(*words, env={**self.env, **(env or {})}, code=code)

    def build(self, models, *names, **env):
        """Run the builder alone, and return each node's status and reason."""
        self.project.write({f"models/{name}.sql": sql for name, sql in models.items()})
        options = {"cwd": self.project.path, "env": {**self.env, **env}}
        nodes = driver("build_run", "scratch", "{}", *(names or models), **options).json
        return {name: (node["status"], node["why"]) for name, node in nodes.items()}

    @contextmanager
    def review_in_mid_build(self):
        """`orders` is built, and the warehouse is busy with `slow`."""
        started = self.folder / "started"
        slow = "select id, cast(pg_sleep(600) as text) as nap from {{ ref('orders') }}"
        if self.warehouse.engine == "duckdb":
            hook = f"{{{{ config(pre_hook=\"copy (select 1) to '{started}'\") }}}}"
            slow = hook + slow.replace("pg_sleep(600)", "sleep_ms(600000)")
        self.project.write({"models/slow.sql": TABLE + slow})
        with subprocess.Popen(
            [BUILD / "downwind", "review", "--since=main", "--against=prod", "--json"],
            cwd=self.project.path,
            env=environment(self.env),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as process:
            try:
                while not (started.exists() or self.sleeping_sessions()):
                    assert process.poll() is None, process.stdout.read()
                    time.sleep(0.1)
                yield process
            finally:
                process.kill()

    def sleeping_sessions(self):
        return self.warehouse.engine == "postgres" and self.warehouse.query(
            "select pid from pg_stat_activity "
            "where datname = current_database() and wait_event = 'PgSleep'"
        )

    def is_untouched(self):
        return self.warehouse.everything() == self.before


def result_of(process):
    report = json.loads(process.communicate(timeout=60)[0])
    return process.returncode, report["error"]["message"]


@pytest.fixture(params=ENGINES)
def shop(request, project, tmp_path):
    return Shop(project, new_warehouse(request.param, tmp_path, request), tmp_path)


on_duckdb = pytest.mark.parametrize("shop", ["duckdb"], indirect=True)
on_postgres = pytest.mark.parametrize("shop", ["postgres"], indirect=True)


# ---- Endings


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_cancels_the_statement_and_drops_the_schema(shop, number):
    with shop.review_in_mid_build() as process:
        process.send_signal(number)
        assert result_of(process) == (3, f"the review was interrupted by signal {number}")
    assert shop.is_untouched()


def test_the_janitor_drops_what_a_kill_leaves(shop):
    with shop.review_in_mid_build() as process:
        process.kill()
    (left,) = shop.warehouse.schemas() - {"audit", "dev", "prod"}
    assert list(shop.warehouse.contents(left)) == ["orders"]
    assert shop.warehouse.contents("prod") == shop.before["prod"]

    def janitor():
        report = shop.project.downwind("janitor", "--json", env=shop.env).json
        return [(schema["name"], schema["action"]) for schema in report["schemas"]]

    assert janitor() == [(left, "recent")]
    shop.warehouse.query(f"update dev._downwind_{left} set created_at = created_at - 25 * 3600")
    assert janitor() == [(left, "dropped")]
    assert shop.warehouse.everything() == {**shop.before, "dev": {}}


END_SESSIONS = (
    "select pg_terminate_backend(pid, 10000) from pg_stat_activity "
    "where datname = '{}' and application_name = 'downwind' order by backend_start"
)


@on_postgres
def test_after_a_lost_connection_a_new_one_drops_the_schema(shop):
    with shop.review_in_mid_build() as process:
        shop.warehouse.query(END_SESSIONS.format(shop.warehouse.database))
        code, message = result_of(process)
    assert (code, message.split(":")[0]) == (3, "the connection was lost while 'slow' was built")
    assert shop.is_untouched()


@on_postgres
def test_a_drop_that_fails_is_reported_and_stays_marked(shop):
    admin, database = shop.warehouse.server.connect().cursor(), shop.warehouse.database
    with shop.review_in_mid_build() as process:
        admin.execute(f"alter database {database} allow_connections false")
        admin.execute(END_SESSIONS.format(database))
        report = json.loads(process.communicate(timeout=60)[0])
    admin.execute(f"alter database {database} allow_connections true")
    (left,) = shop.warehouse.schemas() - {"audit", "dev", "prod"}
    assert process.returncode == 3
    assert f"the schema '{left}' could not be dropped" in json.dumps(report)
    assert list(shop.warehouse.contents("dev")) == [f"_downwind_{left}"]
    assert shop.warehouse.contents("prod") == shop.before["prod"]


@on_duckdb
def test_a_locked_file_is_left_alone(shop):
    with duckdb.connect(shop.warehouse.path):
        error = shop.review(code=3).json["error"]
    assert "lock" in error["message"]
    assert error["hint"].startswith("One program at a time may write to a DuckDB file.")
    assert shop.is_untouched()


def test_an_existing_schema_is_refused(shop):
    result = driver("build_run", "audit", "{}", cwd=shop.project.path, env=shop.env, code=3)
    assert result.stderr == "the schema 'audit' exists already\n"
    assert shop.is_untouched()


# ---- What the project may write


def runs(sql):
    return f'{{% do run_query("{sql}") %}}select 1 as id'


def hooked(sql):
    return f'{TABLE}{{{{ config(post_hook="{sql}") }}}}select 1 as id'


def test_only_a_hook_writes_outside_the_schema(shop):
    refused = {
        "deletes": runs("delete from prod.orders"),
        "deletes_a_ref": "{% do run_query('delete from ' ~ ref('slow')) %}select 1 as id",
        "deletes_itself": TABLE + "{% do run_query('drop table if exists ' ~ this) %}select 1",
        "hides_a_drop": runs("select 1; drop table prod.orders"),
        "hides_a_delete": runs("with d as (delete from prod.orders returning 1) select 1"),
        "selects_into": runs("select 1 as id into prod.made"),
        "grants": runs("grant select on prod.orders to public"),
        "makes_a_schema": "{% do adapter.create_schema(this) %}select 1 as id",
        "drops_a_relation": "{% if execute %}{% do adapter.drop_relation(ref('slow')) %}{% endif %}"
        "select 1 as id",
        "has_two_statements": TABLE + "select 1 as id); drop table prod.orders; select (1",
        "writes_in_with": TABLE
        + "with d as (delete from prod.orders returning id) select * from d",
        "updates_in_with": TABLE + "with d as (update prod.orders set id = 2 returning id) table d",
        "draws": TABLE + "select nextval('prod.ids') as id",
        "hook_on_a_ref": hooked("delete from {{ ref('slow') }}"),
        "hook_on_a_name": hooked("truncate table prod.slow"),
        "hook_on_a_bare_name": hooked("set search_path = 'prod'; delete from slow"),
        "hook_moves_rows": hooked(
            "with gone as (delete from {{ ref('slow') }} returning id) "
            "insert into audit.runs select 'x' from gone"
        ),
        "hook_updates_in_with": hooked(
            "with u as (update only prod.slow set id = 2 returning id) select * from u"
        ),
        "hook_copies": hooked("copy prod.slow from 'rows.csv'"),
        "drops_a_temporary_twice": runs(
            "create temporary table slow (id int); drop table slow; drop table slow"
        ),
        "own_way": "{{ config(materialized='mine') }}select 1 as id",
        "own_strategy": "{{ config(materialized='incremental', incremental_strategy='mine') }}"
        "select 1 as id",
        "reads_a_secret": "select '{{ env_var('NOT_ALLOWED', 'guess') }}' as id",
    }
    allowed = {
        "stages": TABLE
        + "{% do run_query('create temporary table s (id int); insert into s values (1)') %}"
        + "select * from s",
        "audits": hooked("insert into audit.runs values ('{{ target.name }}')"),
        "reads_prod": hooked(
            "create temporary table seen as select * from prod.slow; "
            "with s as (select id from prod.slow) select * from s; analyze prod.slow"
        ),
        "elsewhere": "{{ config(schema='x', alias='a\"; drop schema prod cascade; --') }}"
        "select '{{ env_var('NOT_SET', 'usual') }}' as id",
    }
    nodes = shop.build({**refused, **allowed}, NOT_ALLOWED="secret")
    assert {name: status for name, (status, _) in nodes.items()} == {
        **dict.fromkeys(refused, "unsupported"),
        **dict.fromkeys(allowed, "done"),
    }, nodes
    assert shop.warehouse.schemas() == {"audit", "dev", "prod", "scratch"}
    assert shop.warehouse.contents("prod") == shop.before["prod"]
    assert shop.warehouse.query("select * from audit.runs") == [("dev",)]


def test_a_template_cannot_change_a_table_that_is_compared(shop):
    undo = "{% do run_query('update ' ~ ref('orders') ~ ' set amount = 10') %}"
    shop.project.write(
        {"tests/undoes.sql": undo + "select 1 where false", "models/slow.sql": undo + "select 1 id"}
    )
    report = shop.review(code=1).json
    assert {found["node"] for found in report["findings"]} == {"orders"}
    assert {(gap["node"], gap["reason"].lower()) for gap in report["incomplete"]} == {
        (name, "its template runs `update` on a table that the review compares; only a hook may")
        for name in ("slow", "undoes")
    }


@on_postgres
def test_a_query_cannot_write_through_a_function(shop):
    shop.warehouse.query(
        "create function wipe() returns int as 'delete from prod.orders returning 1' language sql"
    )
    ((status, why),) = shop.build({"wipes": runs("select wipe()")}).values()
    assert (status, why) == ("failed", "cannot execute DELETE in a read-only transaction")
    assert shop.warehouse.contents("prod") == shop.before["prod"]


def test_a_later_pass_repeats_only_the_hooks_that_make_its_rows(shop):
    model = hooked("insert into audit.runs values ('x'); update {{ this }} set amount = 0")
    reader = "select orders.amount from {{ ref('orders') }} where orders.id = 1"
    reader += "{{ config(pre_hook=\"update {{ ref('orders') }} set amount = 7\") }}"
    models = {"orders": model.replace("1 as id", "1 as id, 5 as amount"), "slow": reader}
    assert shop.build(models, SUFFIX="__again") == dict.fromkeys(models, ("done", ""))
    assert shop.warehouse.query("select * from scratch.slow__again") == [(0,)]
    assert shop.warehouse.query("select * from audit.runs") == []


@on_duckdb
def test_a_replaced_step_of_dbts_is_not_imitated(shop):
    shop.project.write({"macros/m.sql": "{% macro duckdb__create_view_as(r, s) %}{% endmacro %}"})
    assert shop.build({"a_view": "select 1 as id", "a_table": TABLE + "select 1 as id"}) == {
        "a_table": ("done", ""),
        "a_view": ("unsupported", "the project builds it with its own macro create_view_as"),
    }


@on_duckdb
@pytest.mark.parametrize("name", ["dev.duckdb", "shop.duckdb"])
def test_another_duckdb_file_is_only_read(shop, name):
    (shop.folder / "dev").mkdir()
    outputs = {
        "dev": {"type": "duckdb", "path": str(shop.folder / "dev" / name)},
        "prod": shop.warehouse.output("prod"),
    }
    profile = {"shop": {"target": "dev", "outputs": outputs}}
    (shop.folder / "profiles.yml").write_text(json.dumps(profile))
    view = "select id from {{ ref('orders').include(database=false) }}"
    shop.project.write({"models/slow.sql": view})
    shop.warehouse.query("checkpoint")
    stored = shop.warehouse.path.read_bytes()
    report = shop.review(code=1).json
    assert ({finding["node"] for finding in report["findings"]}, report["error"]) == (
        {"orders"},
        None,
    )
    assert shop.warehouse.path.read_bytes() == stored


def test_a_foreign_key_is_checked_without_touching_its_table(shop):
    def child(name):
        key = {"type": "foreign_key", "to": "ref('orders')", "to_columns": ["id"]}
        column = {"name": "id", "data_type": "int", "constraints": [key]}
        return {"name": name, "config": {"contract": {"enforced": True}}, "columns": [column]}

    shop.project.write({"models/keys.yml": json.dumps({"models": [child("kin"), child("orphan")]})})
    assert shop.build({"kin": TABLE + "select 1 as id", "orphan": TABLE + "select 2 as id"}) == {
        "kin": ("done", ""),
        "orphan": ("failed", "it breaks the foreign key of its contract on id"),
    }
    shop.warehouse.query("drop table prod.orders")


def test_a_template_gets_values_of_every_usual_type(shop):
    values = {
        "cast(-0.05 as numeric(30, 2))": "-0.05",
        "cast(-12345678901234567 as numeric(38, 0))": "-12345678901234567",
        "cast(-3 as smallint)": "-3",
        "cast(0.1 as real)": "0.1",
        "cast(2 as float8)": "2.0",
        "''": "",
        "timestamp '1969-12-31 23:59:59.25'": "1969-12-31 23:59:59.250000",
        "timestamptz '2024-01-01 01:00:00+01'": "2024-01-01 00:00:00+00:00",
        "time '01:02:03'": "01:02:03",
        "array[1, null]": "[1, NULL]",
        "cast('00112233-4455-6677-8899-aabbccddeeff' as uuid)": (
            "00112233-4455-6677-8899-aabbccddeeff"
        ),
    }
    query = "select " + ", ".join(f"{sql} as c{i}" for i, sql in enumerate(values))
    model = f'select \'{{{{ run_query("{query}")[0] | join("|") if execute }}}}\' as seen'
    assert shop.build({"typed": model}) == {"typed": ("done", "")}
    assert shop.warehouse.query("select * from scratch.typed") == [("|".join(values.values()),)]


# ---- Credentials and drivers


@on_postgres
def test_only_the_target_that_signs_in_needs_its_password(shop):
    prod = {**shop.warehouse.output("prod"), "password": "{{ env_var('PROD_WORD') }}"}
    outputs = {"dev": shop.warehouse.output("dev"), "prod": prod}
    profile = {"shop": {"target": "dev", "outputs": outputs}}
    (shop.folder / "profiles.yml").write_text(json.dumps(profile))
    assert shop.review(code=1).json["error"] is None
    assert shop.review("--target=prod", code=3).json["error"]["message"] == (
        "`password` needs the environment variable PROD_WORD, which is not set"
    )


@on_postgres
def test_a_password_reaches_no_report_and_no_log(shop):
    password = "s3cret 'word' \\ {{"
    output = {**shop.warehouse.output("prod"), "password": "{{ env_var('WORD') }}"}
    outputs = {"prod": output, "lost": {**output, "user": "{{ env_var('DBT_ENV_SECRET_USER') }}"}}
    profile = {"shop": {"target": "prod", "outputs": outputs}}
    (shop.folder / "profiles.yml").write_text(json.dumps(profile))
    shop.project.write(
        {"models/orders.sql": "select cast($${{ env_var('WORD') }}$$ as int) as id, 1 as amount"}
    )
    env = {"WORD": password, "DBT_ENV_SECRET_USER": "s3cret_user"}
    failed = shop.review("--env=WORD", code=1, env=env)
    refused = shop.review("--target=lost", code=3, env=env)
    logs = [path.read_text() for path in shop.project.path.glob("downwind-out/*.log")]
    for text in failed.stdout, refused.stdout, refused.stderr, "".join(logs):
        assert "*****" in text
        assert "s3cret" not in text


@on_duckdb
def test_sql_cannot_read_a_secret_even_if_it_is_allowed(shop):
    sql = "select 1 as id, '{{ env_var('DBT_ENV_SECRET_KEY') }}' as amount"
    shop.project.write({"models/orders.sql": sql})
    result = shop.review("--env=DBT_ENV_SECRET_KEY", code=2, env={"DBT_ENV_SECRET_KEY": "s3cret"})
    assert "s3cret" not in result.stdout + result.stderr


@on_duckdb
def test_a_missing_driver_says_how_to_install_it(shop):
    profile = {"shop": {"target": "prod", "outputs": {"prod": {"type": "spark", "schema": "s"}}}}
    profile["shop"]["outputs"]["prod"]["uri"] = "sc://never-reached.invalid"
    (shop.folder / "profiles.yml").write_text(json.dumps(profile))
    env = {**shop.env, "PATH": "/usr/bin:/bin", "HOME": str(shop.folder)}
    report = shop.project.downwind("janitor", "--json", env=env, code=3).json
    assert report["error"] == "the ADBC driver for Spark Connect is not installed"
    assert report["hint"].startswith("Run `pip install adbc-driver-spark`.")


@on_duckdb
def test_the_change_chooses_neither_the_connection_nor_the_driver(shop):
    other = DuckDBWarehouse(shop.folder / "other")
    shop.project.commit(
        {
            "profiles.yml": (shop.folder / "profiles.yml").read_text(),
            "models/orders.sql": TABLE + "select 1 as id, 10 as amount",
        }
    )
    shop.project.git("switch", "--quiet", "--create", "branch")
    connections = {name: other.output(name) for name in ("dev", "prod")}
    shop.project.commit(
        {
            "profiles.yml": json.dumps({"shop": {"target": "dev", "outputs": connections}}),
            "downwind.yml": json.dumps(
                {"connections": connections, "drivers": {"duckdb": "/no/such/libduckdb.so"}}
            ),
            "importlib/__init__.py": "open('imported', 'w')",
            "sysconfig.py": "open('imported', 'w')",
            "models/orders.sql": TABLE + "select 1 as id, 20 as amount",
        }
    )
    shop.env = DRIVERS
    assert shop.review(code=1).json["error"] is None
    assert not other.path.exists()
    assert not (shop.project.path / "imported").exists()

    shop.project.commit({"downwind.yml": "drivers: {duckdb: lib/libduckdb.so}"})
    shop.project.write({"models/orders.sql": TABLE + "select 1 as id, 30 as amount"})
    error = shop.review("--since=branch", code=3).json["error"]
    assert error["message"] == "a driver must have an absolute path, outside the repository"
