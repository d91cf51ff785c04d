"""Plain SQL projects: what is found in them, and what an edit is said to do."""

from typing import Any

import duckdb

from support.cases import Case, each_case
from support.project import Project


def describe_refusals(refusals: list[Any]) -> list[str]:
    return [f"refused {r['node']} at {r['path']}:{r['line']}: {r['reason']}" for r in refusals]


def describe_diff(report: Any) -> str:
    lines = []
    for relation in report["relations"]:
        parts = [f"{c['name']} {c['change']}" for c in relation["columns"]]
        if relation["rows"]["semantic"] != "equivalent":
            parts.insert(0, "rows")
        head = f"{relation['name']} {relation['status']}, {relation['semantic']}"
        lines.append(f"{head}: {', '.join(parts)}" if parts else head)
    lines += [f"broken {b['reader']}: {b['relation']}.{b['column']}" for b in report["broken"]]
    lines.append(f"rebuild {' '.join(sorted(report['rebuild']['models'])) or 'nothing'}")
    return "\n".join(lines + describe_refusals(report["refusals"]))


@each_case("plain/projects.txt")
def test_project(case: Case, project: Project) -> None:
    """Files under `head/` replace their namesakes in the second revision. A lone `-` removes."""
    files = {
        "downwind.yml": f"dialect: {case.options.get('dialect', 'postgres')}\n",
        **case.files(),
    }
    project.commit({path: text for path, text in files.items() if not path.startswith("head/")})
    if case.command == "status":
        models = project.downwind("render", "--json", code=None).json.get("models", [])
        refusals = project.downwind("status", "--json").json["refusals"]
        names = " ".join(sorted(model["name"] for model in models))
        case.check("\n".join([f"models {names}", *describe_refusals(refusals)]))
        return
    for path, text in files.items():
        if path.startswith("head/"):
            project.write({path.removeprefix("head/"): None if text == "-\n" else text})
    case.check(describe_diff(project.diff("--base", "HEAD")))


TABLES = """
create table t (id integer primary key, a integer default 7, b integer);
create table s (id integer, a integer, b integer);
"""
ROWS = """
insert into t values (1, 10, 20), (2, null, 5), (3, 30, null), (6, 1, 1);
insert into s values (1, 11, 0), (2, 2, null), (4, 40, 41), (5, null, 51);
"""
READERS = {
    "reads_a": "select a from t",
    "reads_b": "select b from t",
    "reads_rows": "select count(*) as n from t",
}


def run_in_duckdb(script: str) -> dict[str, list[str]]:
    with duckdb.connect(config={"threads": 1}) as connection:
        connection.execute(TABLES + ROWS + script)
        queries = {**READERS, "t": "select id, a, b from t"}
        return {name: sorted(map(str, connection.sql(q).fetchall())) for name, q in queries.items()}


@each_case("plain/writes.txt")
def test_write(case: Case, project: Project) -> None:
    """Whatever differs in DuckDB is rebuilt, whether the tables are declared or not."""
    base, head = case.input.split("\n=>\n")
    was, now = run_in_duckdb(base), run_in_duckdb(head)
    differing = {name for name in was if was[name] != now[name]}
    assert case.command == ("differs" if differing else "same")

    readers = {f"{name}.sql": query for name, query in READERS.items()}
    for tables in ("", TABLES):
        project.commit({**readers, "tables.sql": tables, "load.sql": base})
        project.write({"load.sql": head})
        report = project.diff("--base", "HEAD", "--dialect", "duckdb")
        assert differing <= set(report["rebuild"]["models"]), describe_diff(report)
        assert report["broken"] == []
    case.check(describe_diff(report))


def test_the_first_sql_file_is_a_new_project(project: Project) -> None:
    project.commit({"downwind.yml": "dialect: duckdb"})
    project.write({"first.sql": "select 1 as a"})
    assert describe_diff(project.diff("--base", "HEAD")).startswith("first added")


def test_a_long_script_is_read(project: Project) -> None:
    script = "create table t (a int);\n" + "insert into t select a + 1 from u;\n" * 500
    project.write({"load.sql": script + "create table u (a int);"})
    status = project.downwind("status", "--json", "--dialect", "postgres").json
    assert (status["models"], status["analysed"]) == (1, 1)
