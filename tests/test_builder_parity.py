"""What a review builds equals what dbt builds, and fails where dbt fails.

dbt builds tests/projects/builder as `prod`. The raw rows change and the var `branch` edits the
models. We build that beside `prod`, dbt builds it over `prod`, and the two must be the same.
"""

import datetime
import json
import shutil
from types import SimpleNamespace

import pytest

from support.programs import ROOT, driver
from support.real_dbt import dbt, dbt_results
from support.warehouse import ENGINES, new_warehouse

BEGIN = str(datetime.date.today() - datetime.timedelta(days=60))
QUIET = ("--quiet", "--log-level-file=none", "--no-partial-parse")

# dbt does not build a model whose unit test fails. A review does, to show its data too.
HELD_BACK_BY_DBT = {"mistested", "mistested_too", "unmocked"}


@pytest.fixture(params=ENGINES)
def built(request, tmp_path):
    project = shutil.copytree(ROOT / "tests/projects/builder", tmp_path / "project")
    warehouse = new_warehouse(request.param, tmp_path, request)
    options = {"cwd": project, "env": warehouse.profiles(tmp_path)}

    def dbt_build(variables, *arguments, code):
        variables = json.dumps({"begin": BEGIN, **variables})
        dbt("build", *QUIET, "--target=prod", "--vars", variables, *arguments, code=code, **options)

    warehouse.query((project / "raw.sql").read_text())
    dbt_build({}, "--exclude-resource-types", "test", "unit_test", code=0)
    warehouse.query((project / "raw_later.sql").read_text())

    before = warehouse.contents("prod")
    variables = json.dumps({"begin": BEGIN, "branch": True})
    ours = driver("build_run", "scratch", variables, **options).json
    assert warehouse.contents("prod") == before

    dbt_build({"branch": True}, code=1)
    theirs = {result["unique_id"]: result for result in dbt_results(project)}
    return SimpleNamespace(warehouse=warehouse, ours=ours, theirs=theirs)


def outcome(node):
    """In dbt's words."""
    if node["status"] != "done":
        return {"failed": "error"}.get(node["status"], node["status"])
    if node["id"].startswith(("test.", "unit_test.")):
        return {"passed": "pass", "warned": "warn", "failed": "fail"}[node["verdict"]]
    return "success"


def check_outcomes(built):
    compared = {name: node for name, node in built.ours.items() if node["id"] in built.theirs}
    assert {node["id"] for node in compared.values()} == set(built.theirs)
    wrong = {
        name: (outcome(node), node["why"], theirs["status"], theirs["message"])
        for name, node in compared.items()
        if outcome(node) != (theirs := built.theirs[node["id"]])["status"]
        and name not in HELD_BACK_BY_DBT
    }
    assert wrong == {}
    seen = {outcome(node) for node in compared.values()}
    assert seen == {"success", "error", "skipped", "pass", "warn", "fail"}


def check_failure_counts(built):
    tests = [node for node in built.ours.values() if node["id"].startswith("test.")]
    assert {node["id"]: node["failures"] for node in tests} == {
        node["id"]: built.theirs[node["id"]]["failures"] for node in tests
    }


def check_relations(built):
    ours, theirs = built.warehouse.contents("scratch"), built.warehouse.contents("prod")
    tables = [
        node["table"]
        for name, node in built.ours.items()
        if node["table"] and node["status"] == "done" and name not in HELD_BACK_BY_DBT
    ]
    assert len(tables) >= 50
    assert {name: ours[name] for name in tables} == {name: theirs[name] for name in tables}
    assert not [name for name in ours if name.startswith("_downwind")]


def check_starts(built):
    in_full = {
        name
        for name, node in built.ours.items()
        if name.startswith(("inc_", "snap_", "becomes_")) and node["start"] == "full"
    }
    assert in_full == {
        "becomes_incremental",
        "inc_always_full",
        "inc_batches_new",
        "inc_new",
        "snap_first",
    }


def test_the_builder_agrees_with_dbt(built):
    """One test, so that several workers do not each run dbt."""
    check_outcomes(built)
    check_failure_counts(built)
    check_relations(built)
    check_starts(built)
