"""Spellings of types: as cases, and against real DuckDB and PostgreSQL."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import duckdb
import psycopg2
import pytest

from support.cases import DIALECTS, Case, each_case
from support.postgres import Postgres
from support.programs import driver

SHAPES = [
    *("{}", "{}(1)", "{}(3)", "{}(24)", "{}(25)", "{} (10, 2)", "{}(18,3)", "{}(18)"),
    *("{}[]", "{}[2]", "{}[][]", "{} array", "{} array[2]"),
    *("struct(a {})", "struct(b {})", "map(int, {})", "map({}, int)"),
]


def read_types(dialect: str, spellings: list[str]) -> Any:
    return driver("traits", "types", dialect, stdin="\n".join(spellings)).json


def all_spellings(dialect: str) -> list[str]:
    names = driver("traits", "spellings", dialect).json
    return [shape.format(name) for name in names for shape in SHAPES]


@each_case("types/spellings.txt")
def test_spelling(case: Case) -> None:
    types = read_types(case.options["dialect"], case.input.split("\n"))
    notes = [
        (" (exact)" if t["identity"] else "" if t["understood"] else " (other)") for t in types
    ]
    case.check("\n".join(t["name"] + note for t, note in zip(types, notes, strict=True)))


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_canonical_name_spells_its_own_type(dialect: str) -> None:
    types = read_types(dialect, all_spellings(dialect))
    assert read_types(dialect, [t["name"] for t in types]) == types


def test_deep_and_broken_spellings_are_kept() -> None:
    spellings = ["array<" * 9999 + "int" + ">" * 9999, "int" + "[]" * 9999, "struct<`a", "(", "a<"]
    types = read_types("bigquery", spellings)
    assert [(t["name"], t["understood"]) for t in types] == [(s, False) for s in spellings]


def check_against(dialect: str, real_type: Callable[[str], str | None]) -> None:
    """Spellings that share a name are one type, and each listed name is one that exists."""
    spellings = all_spellings(dialect)
    meanings = defaultdict(set)
    for spelling, ours in zip(spellings, read_types(dialect, spellings), strict=True):
        if real := real_type(spelling):
            meanings[ours["name"]].add(real)
    assert {name: real for name, real in meanings.items() if len(real) > 1} == {}
    assert [name for name in spellings[:: len(SHAPES)] if not real_type(name)] == []


def test_duckdb_agrees() -> None:
    connection = duckdb.connect(config={"threads": 1})

    def real_type(spelling: str) -> str | None:
        try:
            return str(connection.sql(f"select null::{spelling}").types[0])
        except duckdb.Error:
            return None

    check_against("duckdb", real_type)


def test_postgres_agrees(postgres: Postgres) -> None:
    connection = postgres.connect()
    cursor = connection.cursor()

    def real_type(spelling: str) -> str | None:
        try:
            cursor.execute(
                f"drop table if exists pg_temp.t; create temp table t (c {spelling});"
                "select format_type(atttypid, atttypmod) from pg_attribute "
                "where attrelid = 't'::regclass and attname = 'c'"
            )
        except psycopg2.Error:
            return None
        return str(cursor.fetchone()[0])

    check_against("postgres", real_type)
    connection.close()
