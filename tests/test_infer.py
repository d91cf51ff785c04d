"""Inferred types: as cases, and against what real DuckDB and PostgreSQL report."""

import itertools
import re
from collections.abc import Callable
from typing import Any

import duckdb
import psycopg2

from support.cases import Case, each_case
from support.postgres import Postgres
from support.programs import driver

SHARED = {
    "small": "smallint",
    "whole": "integer",
    "big": "bigint",
    "price": "decimal(10,2)",
    "rate": "decimal(5,4)",
    "wide": "decimal(30,6)",
    "single": "real",
    "measure": "double precision",
    "words": "text",
    "code": "varchar(10)",
    "flag": "boolean",
    "born": "date",
    "seen": "timestamp",
    "zoned": "timestamptz",
    "span": "interval",
    "list": "integer[]",
    "raw": "bytea",
}
COLUMNS = {
    "duckdb": {**SHARED, "tiny": "tinyint", "huge": "hugeint", "plus": "uinteger"},
    "postgres": {**SHARED, "free": "numeric", "padded": "char(3)", "rough": "timestamp(0)"},
}
LITERALS = ["1", "-7", "3000000000", "1.5", "0.25", ".5", "1e3", "'1'", "null"]
PAIRS = [
    *(f"{{}} {symbol} {{}}" for symbol in ("+", "-", "*", "/", "%", "//", "||")),
    *("coalesce({}, {})", "nullif({}, {})", "greatest({}, {})"),
    *("case when flag then {} else {} end", "{} from t union all select {}"),
]
SINGLES = [
    *("{}", "-({})", "({})[1]", "case when flag then {} end", "(select {})", "array[{}]"),
    *("{} is null", "lag({}) over ()", "nth_value({}, 2) over ()", "sum({}) over ()"),
    *("x from (select {} as x from t) as s", "x + small from (select {} as x from t) as s"),
    *("x from t as u left join (select {} as x from t) as s on true", "{} in (select null)"),
]
FAMILIES = {
    "array": r".*\]$",
    "interval": "interval",
    "integer": r"u?(tiny|small|big|huge)?int",
    "decimal": "decimal|numeric",
    "float": "float|double|real",
    "text": "text|varchar|char|bpchar",
    "timestamp": "timestamp",
    "boolean": "boolean",
    "bytes": "blob|bytea",
    "date": "date$",
}


def as_query(expression: str) -> str:
    return f"select {expression}" + ("" if " as s" in expression else " from t")


def infer(dialect: str, columns: dict[str, str], expressions: list[str]) -> Any:
    queries = "\n".join(map(as_query, expressions))
    return driver("infer", dialect, *itertools.chain(*columns.items()), stdin=queries).json


@each_case("types/inferred.txt")
def test_inferred(case: Case) -> None:
    columns = {name: value for name, value in case.options.items() if name != "dialect"}
    answers = infer(case.options["dialect"], columns, case.input.split("\n"))
    lines = [
        (a["type"] or (f"some {a['family']}" if a["family"] else "unknown"))
        + (", strict" if a["strict"] else "")
        for a in answers
    ]
    case.check("\n".join(lines))


def expressions(dialect: str) -> list[str]:
    values = [*COLUMNS[dialect], *LITERALS]
    made = [form.format(a, b) for form in PAIRS for a, b in itertools.product(values, repeat=2)]
    made += [form.format(value) for form in SINGLES for value in values]
    some = ["whole", "price", "measure", "code", "born", "seen", "list", "raw"]
    for function in driver("traits", "functions", dialect).json:
        over = " over ()" if "window" in function["traits"] else ""
        arguments = ["", *values, *(f"{a}, {b}" for a in some for b in (a, "2", "'day'"))]
        arguments += ["words, words, words", "words, 1, words", "words, words, 1", "1, 2, 3"]
        arguments += ["flag, whole, big", "'day', born, born", "'day', seen", "words, raw"]
        if function["name"].isidentifier():
            made += [f"{function['name']}({given}){over}" for given in arguments]
        if "bare" in function["traits"]:
            made.append(function["name"])
    return made


def family_of(name: str) -> str | None:
    return next((family for family, form in FAMILIES.items() if re.match(form, name)), None)


def check_against(dialect: str, real_type: Callable[[str], str | None]) -> None:
    made = expressions(dialect)
    claims = [
        (expression, answer, real)
        for expression, answer in zip(made, infer(dialect, COLUMNS[dialect], made), strict=True)
        if (answer.get("family") or answer.get("stored"))
        and (real := real_type(as_query(expression)))
    ]
    names = driver("traits", "types", dialect, stdin="\n".join(real for *_, real in claims)).json
    wrong = [
        f"{expression}: {answer}, really {real}"
        for (expression, answer, real), name in zip(claims, names, strict=True)
        if not {answer["type"], answer["stored"]} <= {None, name["name"]}
        or answer["family"] not in (None, family_of(real))
    ]
    assert not wrong, "\n".join(wrong)
    assert sum(answer["type"] is not None for _, answer, _ in claims) > 1500


def create_table(dialect: str) -> str:
    return f"create temp table t ({', '.join(map(' '.join, COLUMNS[dialect].items()))})"


def test_duckdb_agrees() -> None:
    connection = duckdb.connect(config={"threads": 1})
    connection.execute(create_table("duckdb"))

    def real_type(query: str) -> str | None:
        try:
            return str(connection.sql(query).types[0]).lower()
        except duckdb.Error:
            return None

    check_against("duckdb", real_type)


def test_postgres_agrees(postgres: Postgres) -> None:
    connection = postgres.connect()
    cursor = connection.cursor()
    cursor.execute(create_table("postgres"))
    cursor.execute("select oid, format_type(oid, -1) from pg_type")
    names = dict(cursor.fetchall())

    def real_type(query: str) -> str | None:
        try:
            cursor.execute(f"{query} limit 0")
        except psycopg2.Error:
            return None
        column = cursor.description[0]
        name = str(names[column.type_code])
        is_sized = name == "numeric" and column.precision != 65535
        if not is_sized and not re.match("timestamp|bpchar|character", name):
            return name
        # Slower, but only a view's column shows each size as it is before planning.
        cursor.execute(
            f"drop view if exists v; create temp view v as {query};"
            "select format_type(atttypid, atttypmod) from pg_attribute "
            "where attrelid = 'v'::regclass and attnum = 1"
        )
        return str(cursor.fetchone()[0])

    check_against("postgres", real_type)
    connection.close()
