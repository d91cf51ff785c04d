"""Whole-project comparisons: verdicts, broken readers and the rebuild set.

A case gives a project's files at the base (`== path`) and then its edits: `== +path` writes a
file, `== -path` removes one and `== old -> new` moves one. A dbt case starts from BASE_FILES.

The output has a line for each listed relation: its verdict, `rows` if they differ, and its
columns (+added, -removed, ~changed, :retyped, ?unknown). `build` gives each model of the rebuild
set with its cause, and a `!` if it needs a full refresh.
"""

from collections.abc import Iterator
from typing import Any

import pytest

from support.cases import Case, each_case
from support.project import DBT_FILES, Project

BASE_FILES = {
    "dbt_project.yml": "name: shop\nprofile: shop\nmodels:\n  +materialized: table\n",
    "seeds/raw.csv": "id,amount,status\n1,10,new\n2,20,paid\n",
    "models/sources.yml": "sources:\n- name: ext\n  tables: [{name: events}, {name: users}]\n",
}
COLUMN_MARKS = {"added": "+", "removed": "-", "logic_changed": "~", "type_changed": ":"}


def prepare(project: Project, case: Case) -> list[str]:
    """Commit the base and edit the working tree. Returns the arguments for `diff`."""
    files = case.files()
    edits = {name: text for name, text in files.items() if name[0] in "+-" or " -> " in name}
    base = {name: text for name, text in files.items() if name not in edits}
    if "plain" in case.options:
        project.commit({"downwind.yml": "dialect: duckdb\n", **base})
    else:
        profiles = DBT_FILES["profiles.yml"].replace(
            "duckdb,", case.options.get("on", "duckdb") + ","
        )
        project.commit({**DBT_FILES, **BASE_FILES, "profiles.yml": profiles, **base})
    for name, text in edits.items():
        if " -> " in name:
            old, new = name.split(" -> ")
            project.write({new: (project.path / old).read_text(), old: None})
        else:
            project.write({name[1:]: text if name[0] == "+" else None})
    selection = ["--select", case.options["select"]] if "select" in case.options else []
    return ["--base", "HEAD", *selection]


def describe_relation(relation: Any) -> str:
    words = [relation["name"]]
    if relation["status"] != "modified":
        return f"{relation['name']} {relation['status']}"
    words.append(relation["semantic"])
    if relation["rows"]["semantic"] == "meaning_changed":
        words.append("rows")
    for column in sorted(relation["columns"], key=lambda column: column["name"]):
        mark = "?" if column["semantic"] == "indeterminate" else COLUMN_MARKS[column["change"]]
        words.append(mark + column["name"])
    words += [f"config:{setting['key']}" for setting in relation["config"]]
    if relation["proved_with"]:
        words.append("with " + ",".join(sorted(relation["proved_with"])))
    if relation["cause"]:
        words.append(f"({relation['cause']})")
    return " ".join(words)


def describe_reach(relation: Any) -> Iterator[str]:
    for change in [{"name": "rows", **relation["rows"]}, *relation["columns"]]:
        reach = change["downstream"]
        names = [f"{column['relation']}.{column['column']}" for column in reach["columns"]]
        names += reach["relations"] + reach["tests"] + reach["exposures"]
        names += [f"breaks:{reader}" for reader in change.get("breaks", [])]
        if names:
            yield f"  {change['name']} reaches {' '.join(sorted(names))}"


def describe(report: Any, shown: list[str]) -> Iterator[str]:
    for relation in sorted(report["relations"], key=lambda relation: relation["name"]):
        yield describe_relation(relation)
        if "notes" in shown:
            yield from (f"  {note}" for note in relation["notes"])
        if "reach" in shown:
            yield from describe_reach(relation)
    for broken in sorted(report["broken"], key=lambda broken: broken["reader"]):
        read = ".".join(filter(None, [broken["relation"], broken["column"]]))
        yield f"broken {broken['reader']} reads {read}"
    for kind in ("tests", "sources", "exposures"):
        for how, names in report[kind].items():
            if names:
                yield f"{kind} {how} {' '.join(sorted(names))}"
    for text in report["descriptions"]:
        yield "described " + ".".join(filter(None, [text["name"], text["column"]]))
    for refusal in report["refusals"]:
        yield f"refused {refusal['node'] or 'file'} at {refusal['path']}:{refusal['line']}"

    rebuild = report["rebuild"]
    entries = [
        f"{entry['name']}:{entry['cause']}{'!' * (entry['name'] in rebuild['full_refresh'])}"
        for entry in rebuild["reasons"]
    ]
    yield f"build {' '.join(sorted(entries)) or 'nothing'}"
    if rebuild["tests"]:
        yield f"test {' '.join(sorted(rebuild['tests']))}"
    if "state" in shown:
        yield f"state:modified+ {' '.join(rebuild['state_modified'])}"


@each_case("diff/*.txt")
def test_case(case: Case, project: Project) -> None:
    arguments = prepare(project, case)
    report = project.diff(*arguments, "--threads", "4")
    case.check("\n".join(describe(report, case.options.get("show", "").split(","))))

    assert project.diff(*arguments, "--threads", "1") == report
    refused = {refusal["node"] for refusal in report["refusals"]}
    unknown = {r["name"] for r in report["relations"] if r["semantic"] == "indeterminate"}
    assert unknown <= refused


def test_an_edit_to_a_disabled_model_is_noted(dbt_project: Project) -> None:
    off = "{{ config(enabled=target.type == 'spark') }} select 1 as a"
    dbt_project.commit(
        {"models/edited.sql": off, "models/kept.sql": off, "models/on.sql": "select 1"}
    )
    assert dbt_project.diff("--base", "HEAD")["notes"] == []
    dbt_project.write({"models/edited.sql": f"{off}, 2 as b", "models/on.sql": off})
    report = dbt_project.diff("--base", "HEAD")
    assert [(each["name"], each["status"]) for each in report["relations"]] == [("on", "removed")]
    (note,) = report["notes"]
    assert note.endswith("not compared: edited")


def test_one_cell_of_a_large_seed(dbt_project: Project) -> None:
    rows = "".join(f"{i},{'x' * 50}\n" for i in range(100_000))
    dbt_project.commit({"seeds/big.csv": f"id,text\n{rows}1,a\n"})
    dbt_project.write({"seeds/big.csv": f"id,text\n{rows}1,b\n"})
    assert dbt_project.diff("--base", "HEAD")["rebuild"]["models"] == ["big"]


def test_a_change_reaches_the_end_of_a_long_chain(dbt_project: Project) -> None:
    chain = {f"models/m{i}.sql": f"select * from {{{{ ref('m{i - 1}') }}}}" for i in range(1, 1000)}
    dbt_project.commit({"models/m0.sql": "select 1 as a, 2 as b", **chain})
    dbt_project.write({"models/m0.sql": "select 1 as a, 3 as b"})
    report = dbt_project.diff("--base", "HEAD")
    [relation] = report["relations"]
    assert len(report["rebuild"]["models"]) == 1000
    assert len(relation["columns"][0]["downstream"]["columns"]) == 999


SELECTABLE = {
    "models/staging/a.sql": "{{ config(tags='daily') }} select 1 as x",
    "models/staging/b.sql": "select x from {{ ref('a') }}",
    "models/marts/c.sql": "{{ config(materialized='table') }} select x from {{ ref('b') }}",
    "models/marts/d.sql": "select c.x from {{ ref('c') }} c, {{ ref('e') }} e",
    "models/e.sql": "select x from {{ source('ext', 'events') }}",
    "models/sources.yml": BASE_FILES["models/sources.yml"],
}


@pytest.mark.parametrize(
    ("selector", "names"),
    [
        ("b", "b"),
        ("b+", "bcd"),
        ("+c", "abc"),
        ("1+c", "bc"),
        ("a+2", "abc"),
        ("@c", "abcde"),
        ("a e", "ae"),
        ("a+,+c,marts", "c"),
        ("shop.staging.*", "ab"),
        ("tag:daily", "a"),
        ("models/marts", "cd"),
        ("path:models/e.sql", "e"),
        ("b.sql", "b"),
        ("config.materialized:table", "c"),
        ("source:ext.events+", "de"),
        ("source:ext+1", "e"),
        ("package:shop,resource_type:model", "abcde"),
    ],
)
def test_selectors(dbt_project: Project, selector: str, names: str) -> None:
    dbt_project.write(SELECTABLE)
    models = dbt_project.downwind("render", "--json", "--select", selector).json["models"]
    assert sorted(model["name"] for model in models) == list(names)


@pytest.mark.parametrize(
    ("selector", "said"),
    [
        ("tag:dayly", "Did you mean 'daily'?"),
        ("state:new", "not a selector method"),
        ("+", "nothing"),
    ],
)
def test_bad_selectors(dbt_project: Project, selector: str, said: str) -> None:
    dbt_project.commit(SELECTABLE)
    result = dbt_project.downwind("diff", "--base", "HEAD", "--select", selector, code=3)
    assert said in result.stderr
