"""Name resolution and lineage, through the plan_bind driver."""

import json
import re
from typing import Any

import duckdb
import psycopg2
import pytest

from support.cases import Case, each_case, read_json_lines
from support.postgres import Postgres
from support.programs import driver

Json = dict[str, Any]

# The tables of a case that declares none. Any other name is a table with unknown columns.
TABLES = """
create table t (id int, a int, b int);
create table u (id int, x int, y int);
"""
LINEAGE = read_json_lines("bind/lineage.jsonl")


def bind(dialect: str, *queries: str, ddl: str = TABLES, option: str = "") -> list[Json]:
    requests = [{"dialect": dialect, "ddl": ddl, "sql": sql} for sql in queries]
    lines = driver("plan_bind", option, stdin=json.dumps(requests)).stdout.splitlines()
    results = [json.loads(line) for line in lines]
    assert [result.get("error") for result in results] == [None] * len(queries)
    return results


def split(case: Case) -> tuple[str, str]:
    """A case's DDL, which is its lines that start with `create`, and the rest."""
    lines = case.input.split("\n")
    ddl = [line for line in lines if line.startswith("create ")]
    return "\n".join(ddl) or TABLES, "\n".join(line for line in lines if line not in ddl)


def describe(result: Json, shown: list[str]) -> str:
    lines = []
    for problem in result["problems"]:
        lines += [f"{problem['place']}: {problem['message']}", f"  hint: {problem['hint']}"]
        lines += [f"  missing: {problem['missing']}"] if problem["missing"] else []
    for column in result["columns"]:
        words = [column["name"], *(f"-{key}" for key in column["hidden"]), "<-", *column["values"]]
        words += ["if", *column["conditions"]] if column["conditions"] else []
        words += [f"({flag})" for flag in shown if column.get(flag)]
        lines.append(" ".join(words))
    fields = ["rows"] if result["rows"] else []
    fields += [field for field in shown if field in result]
    return "\n".join(lines + [" ".join([f"{field}:", *result[field]]) for field in fields])


@each_case("bind/names/*.txt")
def test_columns_lineage_and_problems(case: Case) -> None:
    ddl, sql = split(case)
    (result,) = bind(case.command, sql, ddl=ddl)
    case.check(describe(result, case.options.get("show", "").split(",")))


@each_case("bind/identity.txt")
def test_plans_are_equal_only_for_equal_meanings(case: Case) -> None:
    ddl, queries = split(case)
    results = bind(case.command, *queries.split("\n"), ddl=ddl, option="plan")
    assert [result["problems"] for result in results] == [[]] * len(results)
    plans = {json.dumps(result["plan"]) for result in results}
    assert len(results) > 1
    assert len(plans) == {"same": 1, "different": len(results)}[case.expected]


@pytest.mark.parametrize("case", LINEAGE, ids=lambda case: case["id"])
def test_lineage(case: Json) -> None:
    (result,) = bind(case["dialect"], case["sql"], ddl=case["ddl"])
    assert result["problems"] == []
    assert {c["name"].lower(): c["values"] for c in result["columns"]} == case["columns"]


def engine_cases(dialect: str) -> pytest.MarkDecorator:
    """The cases that a real engine can run: those with no open table."""
    return each_case(
        "bind/names/*.txt", lambda case: case.command == dialect and "open" not in case.options
    )


def check_against_engine(case: Case, cursor: Any, errors: type[Exception]) -> None:
    ddl, sql = split(case)
    (result,) = bind(case.command, sql, ddl=ddl)
    cursor.execute(ddl)
    try:
        cursor.execute(sql)
    except errors as error:
        assert result["problems"], f"only the engine rejects it: {error}"
        return
    assert result["problems"] == []
    names = [column["name"] for column in result["columns"]]
    theirs = [column[0] for column in cursor.description]
    # We number repeated names, as a table made from the query would.
    repeats = {i for i, name in enumerate(theirs) if name in theirs[:i]}
    assert [re.sub(r"_\d+$", "", n) if i in repeats else n for i, n in enumerate(names)] == theirs


@engine_cases("duckdb")
def test_duckdb_agrees_on_names_and_errors(case: Case) -> None:
    with duckdb.connect() as connection:
        check_against_engine(case, connection, duckdb.Error)


@engine_cases("postgres")
def test_postgres_agrees_on_names_and_errors(case: Case, postgres: Postgres) -> None:
    connection = postgres.connect()
    connection.autocommit = False
    try:
        check_against_engine(case, connection.cursor(), psycopg2.Error)
    finally:
        connection.close()


def test_stored_literals_have_the_types_that_duckdb_gives() -> None:
    sql = "select * from (select 'a' as s, 1 as n, a from t union all select 'b', 2, x from u)"
    with duckdb.connect() as connection:
        connection.execute(TABLES)
        types = [row[1].lower() for row in connection.execute(f"describe {sql}").fetchall()]
    assert [column["type"] for column in bind("duckdb", sql)[0]["columns"]] == types


def chain(first: str, step: str, length: int) -> str:
    steps = [f"c{i} as ({step.replace('PREVIOUS', f'c{i - 1}')})" for i in range(1, length + 1)]
    return f"with c0 as ({first}), {', '.join(steps)} select * from c{length}"


# Each would take for ever, or all memory, if shared nodes were copied or searched twice.
LARGE = {
    "doubled column": chain("select a from t", "select a + a as a from PREVIOUS", 200),
    "doubled join": chain(
        "select a from t", "select p.a + q.a as a from PREVIOUS p left join PREVIOUS q on true", 60
    ),
    "doubled union": chain(
        "select a from t", "select * from PREVIOUS union all select * from PREVIOUS", 60
    ),
    "doubled alias": "select a0 + a0 as a from (select a as a200, "
    + ", ".join(f"a{i + 1} + a{i + 1} as a{i}" for i in range(199, -1, -1))
    + " from t where a0 > 0)",
    "branches": " union all ".join(f"select a + {i} as a from t" for i in range(2000)),
    "joins": "select t.a from t " + " ".join(f"left join u u{i} on true" for i in range(2000)),
}


@pytest.mark.parametrize("name", LARGE)
def test_large_queries(name: str) -> None:
    (result,) = bind("snowflake", LARGE[name])
    assert result["problems"] == []
    assert [(c["name"], c["values"]) for c in result["columns"]] == [("a", ["t.a"])]


def test_a_name_asked_of_a_doubled_rest() -> None:
    unions = chain("select * from o", "select * from PREVIOUS union all select * from PREVIOUS", 60)
    (result,) = bind("snowflake", f"select k from ({unions})")
    assert result["columns"][0]["values"] == ["o.k"]


def test_wide_tables() -> None:
    names = [f"c{i}" for i in range(2000)]
    ddl = f"create table w ({', '.join(f'{name} int' for name in names)})"
    (result,) = bind("duckdb", f"select {', '.join(reversed(names))} from (from w)", ddl=ddl)
    assert [c["values"] for c in result["columns"]] == [[f"w.{name}"] for name in reversed(names)]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        (
            chain("select a from t", "select a" + " + 1" * 1000 + " as a from PREVIOUS", 51),
            "the query's plan is over the limit of 50000 levels",
        ),
        (
            chain("select a from t", "select *, * from PREVIOUS", 60),
            "a select list is over the limit of 100000 columns",
        ),
        (
            f"select 1 from t group by cube ({', '.join(['a'] * 17)})",
            "the GROUP BY is over the limit of 65536 grouping sets",
        ),
    ],
    ids=["depth", "width", "sets"],
)
def test_limits_are_named(sql: str, message: str) -> None:
    (result,) = bind("postgres", sql)
    assert [problem["message"] for problem in result["problems"]] == [message]
