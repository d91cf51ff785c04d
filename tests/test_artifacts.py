"""Comparing dbt's own artifacts. Real dbt compiles one project before and after one change."""

import json
import os
import shlex
import shutil
import sys
from pathlib import Path

import duckdb
import pytest

from support.compiled_shop import BASE, CHANGE
from support.programs import downwind
from support.project import DBT_FILES, Project

COMPILE = f"{shlex.quote(str(Path(sys.executable).with_name('dbt')))} compile"
BASELINE = "downwind-out/baseline.json"


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    """`base` and `head`, each with its target folder. `head` has the baseline of `base`."""
    folder = tmp_path_factory.mktemp("artifacts")
    head = Project(folder / "head")
    head.commit(DBT_FILES | BASE)
    head.downwind("snapshot", "--compile", COMPILE)
    shutil.copytree(head.path, folder / "base", ignore=shutil.ignore_patterns(".git"))
    head.write(CHANGE)
    # dbt now takes the incremental branch of this model, which it did not take at the base.
    with duckdb.connect(head.path / "shop.duckdb") as warehouse:
        warehouse.execute("create table recent (id integer)")
    head.dbt("compile")
    return folder


@pytest.fixture
def shop(compiled, tmp_path):
    """A copy of the head, to be edited."""
    return Project(shutil.copytree(compiled / "head", tmp_path / "shop"))


@pytest.fixture(scope="module")
def report(compiled):
    return Project(compiled / "head").diff("--baseline")


def relations(report):
    return {relation["name"]: relation for relation in report["relations"]}


def refused(report):
    return {refusal["node"] or refusal["path"]: refusal["reason"] for refusal in report["refusals"]}


def findings(report):
    return {key: report[key] for key in ("relations", "broken", "rebuild", "tests", "refusals")}


def edit_manifest(folder, edit):
    path = folder / "target/manifest.json"
    manifest = json.loads(path.read_text())
    edit(manifest)
    path.write_text(json.dumps(manifest))


def two_folders(base, head):
    sides = ["--base-artifacts", base / "target", "--head-artifacts", head / "target"]
    return downwind("diff", "--json", *sides, "-C", head / "target/compiled", env={"PATH": ""}).json


def test_it_finds_what_reading_the_files_finds(compiled, report):
    from_files = Project(compiled / "head").diff()

    def broken(diff):
        return sorted((b["reader"], b["relation"], b["column"]) for b in diff["broken"])

    readers = {reader for reader, _, _ in broken(report)}
    tests = {"has_status", "not_null_stg_orders_status", "sums"}
    assert readers == {"events", "notes", "order_history", "statuses", *tests}
    assert broken(report) == broken(from_files)
    assert set(report["rebuild"]["models"]) == set(from_files["rebuild"]["models"]) - {"live"}
    assert sorted(report["rebuild"]["tests"]) == sorted(from_files["rebuild"]["tests"])
    assert relations(report).keys() == relations(from_files).keys() - {"live"}

    def changes(relation):
        columns = [(c["name"], c["change"], c.get("now")) for c in relation["columns"]]
        return relation["semantic"], columns, relation["rows"]["added"]

    for name in ("stg_orders", "rates", "paid", "tidied", "promised", "recent", "order_history"):
        assert changes(relations(report)[name]) == changes(relations(from_files)[name]), name
    assert "does not list extra" in refused(report)["promised"]
    assert "board" in json.dumps(relations(report)["stg_orders"])
    assert report["base_kind"] == "artifacts"
    assert report["base_commit"] == from_files["base_commit"]


def test_an_edit_that_the_compiled_sql_hides_is_a_refusal(report):
    reasons = refused(report)
    assert "disabled on the target" in reasons.pop("live")
    assert reasons.keys() == {"late", "later", "sampled", "named", "hooked", "promised"}
    for name in ("late", "later", "sampled"):
        assert "shows only one side" in reasons[name]
    assert "only one target" in reasons["named"]
    assert "hooks" in reasons["hooked"]
    for name in reasons.keys() - {"promised"}:
        assert relations(report)[name]["semantic"] == "indeterminate"


def test_what_the_run_put_in_is_no_change(report):
    assert not {"stamped", "paid_ids", "paid_sums"} & relations(report).keys()
    assert not {"stamped", "paid_ids"} & set(report["rebuild"]["models"])


def test_sql_that_only_dbt_can_render_is_compared(report):
    columns = relations(report)["queried"]["columns"]
    assert [(c["name"], c["change"], c["breaking"]) for c in columns] == [("one", "added", False)]


def test_two_target_folders_need_no_git_and_no_project(compiled, report):
    assert findings(two_folders(compiled / "base", compiled / "head")) == findings(report)
    sides = ["--base-artifacts", "base/target", "--head-artifacts", "head/target"]
    from_above = downwind("diff", "--json", *sides, cwd=compiled).json
    assert refused(from_above) == refused(report)


def test_a_bare_manifest_refuses_what_it_does_not_hold(compiled, tmp_path):
    shutil.copytree(compiled / "base/target", tmp_path / "base/target")
    reasons = refused(two_folders(tmp_path / "base", compiled / "head"))
    assert "not at hand" in reasons["rates"]
    assert "vars" in reasons["later"]
    itself = two_folders(tmp_path / "base", tmp_path / "base")
    assert (itself["relations"], itself["rebuild"]["models"]) == ([], [])


def test_compile_runs_on_both_revisions_and_cleans_up(shop, report, tmp_path):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    before = shop.git("status", "--porcelain"), shop.git("worktree", "list")
    env = {"TMPDIR": str(temporary), "DOWNWIND_COMPILE": COMPILE, "DBT_PROJECT_DIR": str(shop.path)}
    assert findings(shop.downwind("diff", "--json", env=env).json) == findings(report)
    assert list(temporary.iterdir()) == []
    assert (shop.git("status", "--porcelain"), shop.git("worktree", "list")) == before


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("echo no such profile; exit 2", "no such profile"),
        ("true", "wrote no new manifest for the base"),
        # Another thread takes the signal, and may do so after a command that ends at once.
        ("kill -TERM $PPID; sleep 1", "interrupted"),
    ],
)
def test_a_failed_compile_is_an_error_and_cleans_up(shop, tmp_path, command, expected):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    result = shop.downwind("diff", "--compile", command, env={"TMPDIR": str(temporary)}, code=3)
    assert expected in result.stderr
    assert list(temporary.iterdir()) == []


def test_a_local_package_is_the_bases_own_in_its_copy(dbt_project):
    dbt_project.commit({"shared/note.txt": "base"})
    dbt_project.write({"shared/note.txt": "head", "dbt_packages/other/note.txt": "installed"})
    (dbt_project.path / "dbt_packages/shared").symlink_to(dbt_project.path / "shared")
    command = "cat dbt_packages/*/note.txt; rm -r dbt_packages/other; exit 1"
    assert "installedbase" in dbt_project.downwind("diff", "--compile", command, code=3).stderr
    assert (dbt_project.path / "dbt_packages/other/note.txt").exists()


def test_the_change_cannot_name_a_command(shop):
    shop.write({"downwind.yml": "compile: touch ran\n"})
    shop.diff("--baseline")
    assert not (shop.path / "ran").exists()


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"models/statuses.sql": "select 1"}, {"statuses": "has changed"}),
        ({"seeds/rates.csv": "code\n"}, {"rates": "has changed"}),
        ({"macros/cents.sql": ""}, {"macros/cents.sql": "has changed"}),
        ({"models/notes.sql": None}, {"notes": "is gone"}),
        ({"models/fresh.sql": "select 1"}, {"fresh": "is not in them"}),
        ({"models/properties.yml": "version: 2"}, {"models/properties.yml": "is newer"}),
        ({"models/more.yml": "version: 2"}, {"models/more.yml": "is newer"}),
        ({"dbt_project.yml": "name: shop"}, {"dbt_project.yml": "is newer"}),
        ({"models/statuses.sql": BASE["models/statuses.sql"].replace("\n", "\r\n")}, {}),
    ],
)
def test_stale_artifacts_are_refused(shop, files, expected):
    shop.write(files)
    refusals = shop.diff("--baseline")["refusals"]
    stale = {r["node"] or r["path"]: r["reason"] for r in refusals if "stale" in r["reason"]}
    assert {name for name in expected if expected[name] in stale.get(name, "")} == expected.keys()
    assert bool(stale) == bool(expected)

    kept = (shop.path / BASELINE).read_bytes()
    stored = shop.downwind("snapshot", "--json", code=2 if expected else 0).json["stored"]
    assert stored == (not expected) == ((shop.path / BASELINE).read_bytes() != kept)


def test_an_uncompiled_model_is_refused_though_nothing_changed(shop):
    edit_manifest(shop.path, lambda m: m["nodes"]["model.shop.paid_ids"].pop("compiled_code"))
    diff = shop.diff("--base-artifacts", "target")
    assert [r["node"] for r in diff["refusals"]] == ["paid_ids"] * 2
    shop.downwind("diff", "--base-artifacts", "target", "--fail-on", "broken", code=2)
    assert not shop.downwind("snapshot", "--json", code=2).json["stored"]


@pytest.mark.parametrize(
    ("damage", "expected"),
    [
        (None, "there is no baseline"),
        (lambda text: "", "corrupt"),
        (lambda text: text[: len(text) // 2], "corrupt"),
        (lambda text: "[1]", "neither a dbt manifest nor a baseline"),
        (lambda text: text.replace('"unique_id"', '"id"'), "corrupt"),
        (lambda text: text.replace('"format_version": 1', '"format_version": 2'), "newer downwind"),
        (lambda text: text.replace("manifest/v12", "manifest/v13"), "format v13"),
        (lambda text: text.replace("manifest/v12", "manifest/v10"), "format v10"),
    ],
)
def test_a_baseline_that_cannot_be_used_is_a_refusal(shop, damage, expected):
    shop.write({BASELINE: damage and damage((shop.path / BASELINE).read_text())})
    diff = shop.downwind("diff", "--baseline", "--json", "--fail-on", "broken", code=2).json
    assert expected in refused(diff)[BASELINE]
    assert shop.downwind("diff", "--baseline", "--format", "selector", code=3).stdout == ""
    assert expected in shop.downwind("diff", "--baseline", "--html", "page.html", code=3).stderr


def test_a_newer_baseline_is_not_overwritten(shop):
    shop.write({BASELINE: '{"format_version": 2, "more": 1}'})
    assert "newer downwind" in shop.downwind("snapshot", code=3).stderr
    assert "more" in (shop.path / BASELINE).read_text()


def test_a_base_from_another_target_is_matched_by_id(compiled, report, tmp_path):
    base = shutil.copytree(compiled / "base", tmp_path / "base")
    path = base / "target/manifest.json"
    text = path.read_text().replace('\\"shop\\".', '\\"live\\".')
    path.write_text(text.replace('"database": "shop"', '"database": "live"'))
    diff = two_folders(base, compiled / "head")
    assert findings(diff) == findings(report)
    assert "matched by id" in json.dumps(diff["warnings"])


def test_dbt_2_wraps_the_reader_of_an_ephemeral_model(shop, report):
    wrapped = (
        "with __dbt__cte__paid as (select 1)\n--EPHEMERAL-SELECT-WRAPPER-START\nselect * from (\n"
        "select sum(amount) as amount from __dbt__cte__paid\n--EPHEMERAL-SELECT-WRAPPER-END\n)"
    )
    node = "model.shop.paid_sums"
    edit_manifest(shop.path, lambda m: m["nodes"][node].update(compiled_code=wrapped))
    assert findings(shop.diff("--baseline")) == findings(report)


def test_check_and_gate_take_artifacts(shop):
    for command in ("check", "gate"):
        result = shop.downwind(command, "--baseline", "--json", code=1).json
        assert result["verdict"] == "destructive"
        assert {"late", "live"} <= refused(result).keys()


def test_an_edit_to_the_projects_own_strategy_macro_is_a_refusal(compiled, tmp_path):
    def override(manifest, body):
        name = "get_incremental_delete_insert_sql"
        manifest["nodes"]["model.shop.recent"]["config"]["incremental_strategy"] = "delete+insert"
        manifest["macros"][f"macro.shop.{name}"] = {
            "name": name,
            "package_name": "shop",
            "macro_sql": f"{{% macro {name}(arguments) %}} {body} {{% endmacro %}}",
        }

    for side, body in (("base", "select 1"), ("head", "select 2")):
        shutil.copytree(compiled / "base/target", tmp_path / side / "target")
        edit_manifest(tmp_path / side, lambda manifest, body=body: override(manifest, body))
    assert "materialization" in refused(two_folders(tmp_path / "base", tmp_path / "head"))["recent"]


INCREMENTAL = "{% if is_incremental() %} where id > 1 {% endif %}"
BRANCH = "{% if target.name == 'prod' %} limit 1 {% endif %}"
BY_TARGET = "{{ config(materialized='table' if target.name == 'prod' else 'view') }}"


@pytest.mark.parametrize(
    ("was", "now", "semantic"),
    [
        (f"select 1 id {INCREMENTAL}", f"SELECT 1 id\n{INCREMENTAL}", "equivalent"),
        (f"select 1 id {INCREMENTAL}", "select 1 id", "meaning_changed"),
        (f"select 1 id {INCREMENTAL}", f"select 1 id -- {INCREMENTAL}", "indeterminate"),
        (f"select 1 id {BRANCH}", f"{{# Why. #}}SELECT 1 id\n{BRANCH}", "equivalent"),
        (f"select 1 id {BRANCH}", f"select 1 id -- {BRANCH}", "indeterminate"),
        (f"select 1 id {BRANCH}", "select 1 id", "indeterminate"),
        (
            f"{BY_TARGET}select 1 id",
            f"{BY_TARGET}select 1 id".replace("table", "x"),
            "meaning_changed",
        ),
        ("select 1 id {{ 'a' if var('x') }}", "select 1 id {{ 'b' if var('x') }}", "indeterminate"),
    ],
)
def test_templates_that_compile_alike(compiled, tmp_path, was, now, semantic):
    for side, template in (("base", was), ("head", now)):
        shutil.copytree(compiled / "base/target", tmp_path / side / "target")
        sql = template.replace(BY_TARGET, "").replace("{# Why. #}", "")
        sql = sql[sql.lower().index("select 1 id") :].partition("{")[0]
        node = {"raw_code": template, "compiled_code": sql}
        edit_manifest(
            tmp_path / side, lambda m, node=node: m["nodes"]["model.shop.recent"].update(node)
        )
    diff = two_folders(tmp_path / "base", tmp_path / "head")
    assert relations(diff)["recent"]["semantic"] == semantic


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--base-artifacts", "nowhere"], "no such file"),
        (["--head-artifacts", "target"], "needs --base-artifacts"),
        (["--baseline", "--base-artifacts", "target"], "two bases"),
        (["--baseline", "--head", "main"], "needs --compile"),
        (["--baseline", "--target-dir", "build"], "there is no manifest"),
        (["--baseline", "--base", "nowhere"], "nowhere"),
    ],
)
def test_bad_options(shop, options, expected):
    assert expected in shop.downwind("diff", *options, code=3).stderr


def test_a_manifest_that_is_a_pipe_is_not_waited_for(shop):
    os.mkfifo(shop.path / "pipe")
    assert "not a regular file" in refused(shop.diff("--base-artifacts", "pipe"))["pipe"]
