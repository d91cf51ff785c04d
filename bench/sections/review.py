"""A whole `review` of one large DuckDB table, against one join that counts the same differences."""

import json
import os
import subprocess
from functools import partial
from pathlib import Path

from bench.generate import git
from bench.harness import Bench, Outcome
from bench.measure import Job, Result, environment, words
from bench.peers import UnavailableError, call, program

ORDER = 95

ROWS_PER_MODEL = 5_000  # so that the usual 2,000 models give 10 million rows
MOST_TIMES = 1.5
FORMULAS = [
    "cast(hash({0}) % 1000000 as bigint)",
    "cast(hash({0}) % 1000000 as double) / 7",
    "'text ' || hash({0}) % 100000",
    "date '2020-01-01' + cast(hash({0}) % 2000 as integer)",
    "cast(hash({0}) % 1000000 / 100 as decimal(12, 2))",
]
COLUMNS = [f"c{number}" for number in range(1, 20)]

# For each table, the rows on which column `n` differs from prod's.
SCENARIOS = {
    "sparse": ("1 row in 2,000 differs in each column", "id % 2000 = {n}"),
    "dense": ("one column differs on every row", "{n} = 1"),
}
RUN_QUERY = (
    "import duckdb, sys; connection = duckdb.connect(sys.argv[1]);"
    "connection.execute('set enable_progress_bar = false');"
    "print(connection.execute(sys.argv[2]).fetchall())"
)


def rows_of(first: int, end: int, differs: str) -> str:
    values = [
        FORMULAS[n % len(FORMULAS)].format(f"id, {n}, {differs.format(n=n)}") + f" as {name}"
        for n, name in enumerate(COLUMNS, 1)
    ]
    return f"select id, {', '.join(values)} from range({first}, {end}) as r(id) order by hash(id)"


def by_hand(table: str) -> str:
    both = "b.id is not null and t.id is not null"
    differs = [f"b.{name} is distinct from t.{name}" for name in COLUMNS]
    counted = ["t.id is null", "b.id is null", f"{both} and ({' or '.join(differs)})"]
    counted += [f"{both} and {condition}" for condition in differs]
    counts = ", ".join(f"count(case when {condition} then 1 end)" for condition in counted)
    return f"select {counts} from lake.{table} b full outer join prod.wide t on b.id = t.id"


def make(folder: Path, python: Path, rows: int) -> None:
    """The model is a view on a table that is already there, so building it costs nothing."""
    folder.mkdir()
    statements = ["create schema prod", "create schema lake"]
    statements.append(f"create table prod.wide as {rows_of(0, rows, 'false')}")
    for name, (_, differs) in SCENARIOS.items():
        shift = rows // 1000
        statements.append(f"create table lake.{name} as {rows_of(shift, rows + shift, differs)}")
    call(python, "-c", RUN_QUERY, "wide.duckdb", ";".join([*statements, "select 1"]), folder=folder)

    targets = {n: {"type": "duckdb", "path": "wide.duckdb", "schema": n} for n in ("dev", "prod")}
    review = {"against": "prod", "max_rows": "unlimited", "models": {"wide": {"key": "id"}}}
    settings = {"dialect": "duckdb", "connections": targets, "review": review}
    (folder / "downwind.yml").write_text(json.dumps(settings))
    (folder / ".gitignore").write_text("*.duckdb*\ndownwind-out/\n")
    git(folder, "init", "-q", "-b", "main")
    for name in ("earlier", *SCENARIOS):
        (folder / "wide.sql").write_text(f"create view wide as select * from lake.{name}")
        git(folder, "add", "-A")
        git(folder, "commit", "-q", "-m", name)
        git(folder, "tag", name)


def check_counts(folder: Path, review: str, join: str) -> None:
    def output(command: str) -> str:
        return subprocess.run(
            command, shell=True, cwd=folder, env=environment(), capture_output=True, check=False
        ).stdout.decode()

    found = json.loads(output(review))["nodes"][0]["comparison"]
    counts = [found[key] for key in ("branch_only", "target_only", "changed")]
    counts += [column["changed"] for column in found["columns"][1:]]
    if str([tuple(counts)]) != output(join).strip():
        raise RuntimeError("the review and the join count other differences")


def against_join(own: Result, join: Result, start: Result) -> Outcome:
    if own.failure or join.failure or start.failure:
        return None
    ratio = own.wall / (join.wall - start.wall)
    return f"{ratio:.2f} times", ratio <= MOST_TIMES


def run(bench: Bench) -> None:
    rows = ROWS_PER_MODEL * bench.shape.models
    try:
        python = program(bench, "duckdb", "python")
    except UnavailableError as error:
        bench.not_run("duckdb", "a full outer join", f"it could not be installed: {error}")
        return
    folder = bench.kept(f"review/{rows}", lambda path: make(path, python, rows))
    # downwind then loads the same DuckDB.
    with_driver = words("env", f"PATH={python.parent}{os.pathsep}{os.defpath}", bench.binary)

    def query(sql: str) -> str:
        return words(python, "-c", RUN_QUERY, "wide.duckdb", sql)

    start = bench.measure(Job("duckdb", "`select 1`, to start Python", query("select 1"), folder))
    for name, (what, _) in SCENARIOS.items():
        task = f"{rows:,} rows of 20 columns; {what}"
        review = f"{with_driver} review --since earlier --head {name} --json"
        if not bench.prepares_only:
            check_counts(folder, review, query(by_hand(name)))
        own = bench.measure(Job("downwind", f"`review`, {task}", review, folder, codes=(1,)))
        join = bench.measure(Job("duckdb", f"the join, {task}", query(by_hand(name)), folder))
        target = f"at most {MOST_TIMES} times the join, less Python's start"
        bench.target(f"`review`, {task}", target, partial(against_join, own, join, start))
