"""Small databases full of NULLs, duplicates and empty tables, on DuckDB and on PostgreSQL."""

import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

import duckdb
import psycopg2

from differential.tree import TABLES, TYPES

VALUES = {
    "i": ["0", "1", "1", "2", "2", "3"],
    "d": ["1", "1.5", "2"],
    "f": ["0.5", "1", "2"],
    "s": ["'a'", "'b'", "'A'", "''", "'1'"],
    "b": ["true", "false"],
}
# The range of each table's size, and the share of NULLs. The fuller ones come first, because they
# show most differences.
DATABASES = [
    (5, 7, 0.2),
    (3, 6, 0.1),
    (2, 5, 0.4),
    (4, 8, 0.25),
    (0, 3, 0.2),
    (0, 1, 0.1),
    (0, 0, 0),
]

SCHEMA = "".join(
    f"create table {table} ({', '.join(f'{name} {TYPES[name[0]]}' for name in columns)});\n"
    for table, columns in TABLES.items()
)


class QueryError(Exception):
    """The database rejects the query, so the pair says nothing."""


@dataclass
class Result:
    types: dict[str, str]
    rows: list[tuple]

    def by_value(self) -> "Result":
        """The same, with numbers that are equal made to look alike."""
        rows = [tuple(c.normalize() if isinstance(c, Decimal) else c for c in r) for r in self.rows]
        return Result(self.types, rows)

    def bag(self, columns: list[str]) -> tuple[list[str], Counter]:
        at = [list(self.types).index(name) for name in columns]
        rows = Counter(tuple(repr(row[i]) for i in at) for row in self.rows)
        return [self.types[name] for name in columns], rows


def inserts(rng: random.Random, fewest: int, most: int, nulls: float) -> str:
    statements = []
    for table, columns in TABLES.items():
        rows: list[str] = []
        for _ in range(rng.randint(fewest, most)):
            cells = ("null" if rng.random() < nulls else rng.choice(VALUES[c[0]]) for c in columns)
            rows.append(
                rng.choice(rows) if rows and rng.random() < 0.15 else f"({', '.join(cells)})"
            )
        if rows:
            statements.append(f"insert into {table} values {', '.join(rows)};")
    return "\n".join(statements)


class Engine:
    """One connection. Queries are planned once, and the tables are refilled for each database."""

    def __init__(self, dialect: str, connect: Callable, errors: type[Exception]) -> None:
        self.dialect = dialect
        self.connect = connect
        self.errors = errors
        self.databases: list[str] = []
        self.loaded = ""
        self.restart()

    def restart(self) -> None:
        self.cursor = self.connect()
        self.prepared: dict[str, str] = {}
        self.cursor.execute(SCHEMA + self.loaded)

    def start_batch(self, seed: int) -> None:
        rng = random.Random(seed)
        self.databases = [inserts(rng, *sizes) for sizes in DATABASES]
        for name in self.prepared.values():
            self.cursor.execute(f"deallocate {name}")
        self.prepared.clear()

    def load(self, database: str) -> None:
        self.loaded = database
        self.cursor.execute("".join(f"truncate {table};" for table in TABLES) + database)

    def run(self, sql: str) -> Result:
        try:
            if sql not in self.prepared:
                name = f"q{len(self.prepared)}"
                self.cursor.execute(f"prepare {name} as {sql}")
                self.prepared[sql] = name
            self.cursor.execute(f"execute {self.prepared[sql]}")
            rows = self.cursor.fetchall()
        except self.errors as error:
            # A fault in DuckDB itself leaves its database unusable.
            if isinstance(error, duckdb.InternalException | duckdb.FatalException):
                self.restart()
            raise QueryError(str(error)) from None
        types = {column[0]: str(column[1]) for column in self.cursor.description}
        return Result(types, rows)


def duckdb_engine() -> Engine:
    def connect():
        # The optimizer applies rules like ours, so it is no independent judge of them.
        return duckdb.connect(config={"threads": 1}).execute("pragma disable_optimizer")

    return Engine("duckdb", connect, duckdb.Error)


def postgres_engine(connection) -> Engine:
    connection.cursor().execute("set jit = off")
    return Engine("postgres", connection.cursor, psycopg2.Error)
