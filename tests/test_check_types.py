"""DuckDB and PostgreSQL reject all that `type-rejected` says they do."""

import duckdb
import psycopg2
import pytest

from support.project import DBT_FILES
from support.warehouse import ENGINES

VALUES = {
    "boolean": "true",
    "integer": "1",
    "numeric(6, 2)": "1",
    "double precision": "1",
    "text": "'1'",
    "date": "'2026-01-01'",
    "timestamp": "'2026-01-01'",
}
COLUMNS = {f"v{i}": f"cast({value} as {type})" for i, (type, value) in enumerate(VALUES.items())}
FUNCTIONS = "sum avg min max abs round floor ceil ceiling sqrt ln exp bool_and bool_or"
FUNCTIONS += " lower upper length trim ltrim rtrim"
# X is each column in turn, and Y each other one.
EXPRESSIONS = [
    *(f"{name}(X)" for name in FUNCTIONS.split()),
    *(f"X {operator} Y" for operator in ("+", "-", "*", "/", "=", "<")),
    *(f"{name}(X, Y)" for name in ("coalesce", "greatest")),
    *(f"{name}(X, 1, 1)" for name in ("substr", "substring")),
    *(f"{name}(X, 2, ' ')" for name in ("lpad", "rpad")),
    *(f"{name}('year', X)" for name in ("date_trunc", "date_part")),
    *("power(X, 2)", "round(X, 1)", "replace(X, 'a', 'b')", "split_part(X, 'a', 1)"),
    *("X like 'a'", "X ilike 'a'", "extract(year from X)", "X + interval '1 day'"),
    *("X = 'paid'", "X = '1'", "X = 'NaN'", "X in ('new', 'paid')", "coalesce(X, 'none')"),
    *("X in (Y, Y)", "X between Y and Y", "case when v0 then X else Y end"),
    *("not X", "X and v0", "X is true", "case when X then 1 end"),
]
QUERIES = [
    *(f"select {expression} as x from T" for expression in EXPRESSIONS),
    "select 1 as x from T where X",
    "select X as x from T union all select Y from T",
]


@pytest.mark.parametrize("engine", ENGINES)
def test_engine_rejects_what_check_says(engine, project, request):
    queries = sorted(
        {
            query.replace("X", x).replace("Y", y)
            for query in QUERIES
            for x in COLUMNS
            for y in COLUMNS
        }
    )
    table = "select " + ", ".join(f"{value} as {name}" for name, value in COLUMNS.items())
    project.commit({**DBT_FILES, "models/t.sql": table})
    project.write(
        {f"models/q{i}.sql": sql.replace("T", "{{ ref('t') }}") for i, sql in enumerate(queries)}
    )
    report = project.downwind("check", "--json", "--base=HEAD", "--dialect", engine, code=2).json
    assert report["refusals"] == []
    assert {finding["rule"] for finding in report["findings"]} == {"type-rejected"}
    predicted = {queries[int(finding["node"][1:])] for finding in report["findings"]}

    if engine == "duckdb":
        cursor = duckdb.connect()
    else:
        server = request.getfixturevalue("postgres")
        cursor = server.connect(server.new_database()).cursor()
    cursor.execute(f"create table t as {table}")
    rejected = set()
    for sql in queries:
        try:
            cursor.execute(sql)
        except (duckdb.Error, psycopg2.Error):
            rejected.add(sql)
    assert sorted(predicted - rejected) == []
    assert len(predicted) > 0.7 * len(rejected)
