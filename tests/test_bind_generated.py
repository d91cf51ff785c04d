"""Seeded queries full of clashing names, with DuckDB and PostgreSQL as the oracles.

For each query that the engine runs, the binder must accept it, name the same columns, and give a
lineage that holds: scrambling every column outside it leaves the output column as it was. The
lineage must also hold when the binder is not told the tables' columns.
"""

import os
import random
import re
from collections import Counter
from typing import Any

import duckdb
import psycopg2

from support.postgres import Postgres
from test_bind import Json, bind

QUERIES = int(os.environ.get("DOWNWIND_BIND_QUERIES", "300"))
SCHEMA = {"t": ["id", "a", "b"], "u": ["id", "b", "x"], "v": ["a", "x", "y"]}
DDL = "".join(
    f"create table {table} ({', '.join(f'{column} int' for column in columns)});"
    for table, columns in SCHEMA.items()
)
ALIASES = ["a", "b", "x", "y", "p", "q"]
ROWS = 5


class Generator:
    """Writes queries whose names often, but not always, resolve."""

    def __init__(self, seed: int, dialect: str) -> None:
        self.random = random.Random(seed)
        self.is_duckdb = dialect == "duckdb"
        self.ranges = 0

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def value(self, names: list[str], depth: int) -> str:
        pick = self.random.random()
        if pick < 0.6:
            return self.random.choice(names)
        if pick < 0.92 or depth == 0:
            form = self.random.choice(["{} + {}", "coalesce({}, {}, 7)", "{} * 2 - {}"])
            return form.format(self.random.choice(names), self.random.choice(names))
        source, _, inner = self.source(0)
        both = inner + names
        return (
            f"(select max({self.random.choice(inner)} + {self.value(both, 0)}) from {source}"
            f" where {self.value(both, 0)} > 1)"
        )

    def table(self, depth: int) -> tuple[str, list[str], list[str]]:
        """Its text, its bare columns, and every name for them."""
        self.ranges += 1
        alias = f"r{self.ranges}"
        if depth and self.chance(0.5):
            inner, columns = self.query(depth - 1)
            text = f"({inner}) {alias}"
        else:
            name = self.random.choice(list(SCHEMA))
            text, columns = f"{name} {alias}", SCHEMA[name]
        return text, columns, columns + [f"{alias}.{column}" for column in columns]

    def source(self, depth: int) -> tuple[str, list[str], list[str]]:
        text, columns, names = self.table(depth)
        while self.chance(0.3):
            right, more, more_names = self.table(depth)
            kind = self.random.choice(["join", "left join", "right join", "full join"])
            shared = [column for column in columns if column in more]
            if shared and self.chance(0.6):
                key = self.random.choice(shared)
                text += f" {kind} {right} using ({key})"
                more = [column for column in more if column != key]
            elif self.chance(0.2):
                text += f" natural {kind} {right}"
                more = [column for column in more if column not in shared]
            else:
                text += f" {kind} {right} on {names[-1]} = {more_names[-1]}"
            columns, names = columns + more, names + more_names
        return text, columns, [name for name in names if columns.count(name) < 2]

    def select(self, depth: int, width: int) -> tuple[str, list[str]]:
        source, columns, names = self.source(depth)
        if not width and self.chance(0.25) and len(set(columns)) == len(columns):
            return f"select * from {source} where {self.value(names, depth)} > 0", columns
        aliases = self.random.sample(ALIASES, width or self.random.randint(1, 3))
        loose = names + aliases * 2 if self.chance(0.6) else names
        in_items = loose if self.is_duckdb else names
        items = [self.value(in_items, depth) for _ in aliases]
        clauses = f" where {self.value(in_items, depth)} > 0" if self.chance(0.4) else ""
        if self.chance(0.35):
            items[1:] = [f"sum({item})" for item in items[1:]]
            keys = ["1", aliases[0], items[0], f"1, {self.random.choice(loose)}", "rollup (1)"]
            clauses += f" group by {self.random.choice(keys + ['all'] * self.is_duckdb)}"
            if self.chance(0.5):
                name = self.random.choice(loose)
                clauses += f" having {self.random.choice([name, f'max({name})'])} > 1"
        elif self.chance(0.2):
            items[-1] = f"sum({items[-1]}) over (partition by {self.value(in_items, 0)})"
            if self.is_duckdb and self.chance(0.5):
                clauses += f" qualify {self.value(loose, 0)} > 1"
        if self.chance(0.25):
            # Ties are broken by every output, so the rows kept are always the same.
            ordinals = ", ".join(str(i + 1) for i in range(len(items)))
            clauses += f" order by {self.value(loose, 0)}, {ordinals} limit 2"
        listed = ", ".join(f"{item} as {alias}" for item, alias in zip(items, aliases, strict=True))
        return f"select {listed} from {source}{clauses}", aliases

    def query(self, depth: int) -> tuple[str, list[str]]:
        text, columns = self.select(depth, 0)
        if self.chance(0.15) and len(columns) <= len(ALIASES):
            operator = self.random.choice(["union", "union all", "except", "intersect"])
            text = f"({text}) {operator} ({self.select(depth, len(columns))[0]})"
        return text, columns


def with_data(sql: str, seed: int, kept: set[str] | None) -> str:
    """The query over inline tables, in which the columns that are not kept hold other values."""
    tables = []
    for table, columns in SCHEMA.items():
        data = []
        for column in columns:
            name = f"{table}.{column}"
            is_kept = kept is None or name in kept or f"{table}.*" in kept
            values = random.Random(f"{seed} {name} {is_kept}")
            data.append([values.choice(["0", "1", "2", "3", "4", "null"]) for _ in range(ROWS)])
        rows = ", ".join(
            f"({', '.join(f'{v}::int' for v in row)})" for row in zip(*data, strict=True)
        )
        tables.append(f"{table} ({', '.join(columns)}) as (values {rows})")
    return f"with {', '.join(tables)} {sql}"


def check_lineage(cursor: Any, sql: str, seed: int, result: Json, rows: list[Any]) -> None:
    names = [column["name"] for column in result["columns"]]
    # Past a star over unknown columns, positions are not known.
    for i, column in enumerate(result["columns"] if "*" not in names else []):
        kept = {*result["rows"], *column["values"], *column["conditions"]}
        cursor.execute(with_data(sql, seed, kept))
        scrambled = Counter(row[i] for row in cursor.fetchall())
        assert scrambled == Counter(row[i] for row in rows), f"{column} in {sql}"


def check_engine(dialect: str, cursor: Any, errors: type[Exception]) -> None:
    queries = [Generator(seed, dialect).query(2)[0] for seed in range(QUERIES)]
    closed = bind(dialect, *queries, ddl=DDL)
    opened = bind(dialect, *queries, ddl="")
    accepted = 0
    for seed, sql in enumerate(queries):
        try:
            cursor.execute(with_data(sql, seed, None))
        except errors:
            continue
        accepted += 1
        rows = cursor.fetchall()
        names = [re.sub(r"_\d+$", "", column["name"]) for column in closed[seed]["columns"]]
        assert names == [re.sub(r"_\d+$", "", column[0]) for column in cursor.description], sql
        for result in (closed[seed], opened[seed]):
            assert result["problems"] == [], sql
            check_lineage(cursor, sql, seed, result, rows)
    assert accepted > QUERIES // 4


def test_duckdb() -> None:
    with duckdb.connect(config={"threads": 1}) as connection:
        check_engine("duckdb", connection, duckdb.Error)


def test_postgres(postgres: Postgres) -> None:
    connection = postgres.connect()
    try:
        cursor = connection.cursor()
        cursor.execute("set jit = off")
        check_engine("postgres", cursor, psycopg2.Error)
    finally:
        connection.close()
