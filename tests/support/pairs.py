"""Pairs of queries over the tables of cases/compare/schema.sql: diff them, and run them."""

import random
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import duckdb

from support.cases import CASES, Case, read_cases
from support.project import Project

SCHEMA = (CASES / "compare" / "schema.sql").read_text(encoding="utf-8")
UNCHANGED = {
    "semantic": "equivalent",
    "rows": {"semantic": "equivalent", "added": [], "removed": []},
    "columns": [],
}
DATABASE_COUNT = 24

# By column name, else by type. Few values, so that joins match and literals are hit.
VALUES = {
    "qty": [-1, 0, 1, 2, 3, 10],
    "status": ["paid", "open", "returned", "Paid"],
    "method": ["card", "cash", "coupon"],
    "country": ["US", "DE", "us"],
    "kind": ["view", "click", "buy"],
    "sku": ["a", "b", "A", "10", "9"],
    "INTEGER": [1, 2, 3],
    "VARCHAR": ["ann", " Ann ", "", "1", "01"],
    "DECIMAL": ["-5", "0", "1", "2.50", "10", "100"],
    "DOUBLE": ["0", "0.1", "1", "2.5", "1e16"],
    "BOOLEAN": [True, False],
    "DATE": ["2023-12-31", "2024-01-01", "2024-01-31"],
    "TIMESTAMP": ["2023-12-31 23:59:59", "2024-01-01 00:00:00", "2024-01-31 18:00:00"],
}


def queries(case: Case) -> tuple[str, str]:
    base, head = case.input.split("\n==>\n")
    return base, head


def cases_by_setting() -> dict[tuple[str, str], list[Case]]:
    """The cases of cases/compare/, by the dialect and the schema that they need."""
    groups = defaultdict(list)
    for case in read_cases("compare/*.txt"):
        schema = "" if "open" in case.options else SCHEMA
        groups[case.options.get("dialect", "duckdb"), schema].append(case)
    return groups


def diff_pairs(folder: Path, pairs: list[tuple[str, str]], dialect: str, schema: str) -> list[dict]:
    """Each pair's entry in `relations`, from one diff of a plain SQL project."""
    project = Project(folder)
    project.write({"downwind.yml": f"dialect: {dialect}\n", "schema.sql": schema})
    project.commit({f"q{i}.sql": base for i, (base, _) in enumerate(pairs)})
    project.write({f"q{i}.sql": head for i, (_, head) in enumerate(pairs)})
    listed = {relation["name"]: relation for relation in project.diff()["relations"]}
    return [listed.get(f"q{i}", UNCHANGED) for i in range(len(pairs))]


@cache
def database(seed: int) -> duckdb.DuckDBPyConnection:
    """Seed 0 is empty. The others vary in size and in their share of NULLs."""
    rng = random.Random(seed)
    connection = duckdb.connect(config={"threads": 1})
    connection.execute(SCHEMA)
    nulls, most = rng.choice([0, 0.2, 0.4]), rng.choice([3, 8, 16])
    for (table,) in connection.execute("show tables").fetchall() if seed else []:
        columns = connection.execute(f"describe {table}").fetchall()
        domains = [VALUES.get(name) or VALUES[kind.split("(")[0]] for name, kind, *_ in columns]
        rows: list[str] = []
        for _ in range(rng.randint(1, most)):
            cells = ("null" if rng.random() < nulls else f"'{rng.choice(d)}'" for d in domains)
            rows.append(
                rng.choice(rows) if rows and rng.random() < 0.2 else f"({', '.join(cells)})"
            )
        connection.execute(f"insert into {table} values {', '.join(rows)}")
    return connection


def _result(seed: int, sql: str, left_out: set[str]) -> tuple[list, Counter]:
    cursor = database(seed).execute(sql)
    columns = [
        (name.lower(), str(kind), i) for i, (name, kind, *_) in enumerate(cursor.description)
    ]
    kept = sorted(column for column in columns if column[0] not in left_out)
    rows = Counter(tuple(repr(row[i]) for *_, i in kept) for row in cursor.fetchall())
    return [column[:2] for column in kept], rows


def results_differ(base: str, head: str, left_out: set[str] | None = None) -> bool:
    """Whether some database tells the two apart, by the columns that are not left out."""
    left_out = left_out or set()
    return any(
        _result(seed, base, left_out) != _result(seed, head, left_out)
        for seed in range(DATABASE_COUNT)
    )


def flagged_columns(relation: dict) -> set[str]:
    return {c["name"].lower() for c in relation["columns"] if c.get("semantic") != "equivalent"}
