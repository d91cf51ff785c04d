"""Arguments, settings, finding the project, and exit codes."""

import json

import pytest

from support.programs import downwind
from support.project import DBT_FILES
from support.real_dbt import dbt_results

ORDERS = "select id, amount from raw.orders"
TOTALS = "select sum(amount) as total from {{ ref('orders') }}"


@pytest.fixture
def shop(dbt_project):
    dbt_project.commit({"models/orders.sql": ORDERS, "models/totals.sql": TOTALS})
    return dbt_project


def dbt_files(folder, name):
    files = {**DBT_FILES, "dbt_project.yml": f"name: {name}\nprofile: shop\n"}
    files[f"models/{name}_orders.sql"] = ORDERS
    return {f"{folder}/{path}": text for path, text in files.items()}


def names(items):
    return [item["name"] for item in items]


def rendered(project, *arguments, **options):
    return project.downwind("render", "probe", *arguments, **options).stdout.strip()


@pytest.mark.parametrize(
    ("arguments", "error", "hint"),
    [
        ([], "no command", "--help"),
        (["dif"], "unknown command 'dif'", "'diff'"),
        (["diff", "--bsae", "main"], "unknown option '--bsae'", "'--base'"),
        (["diff", "main"], "unexpected argument", "--base"),
        (["diff", "orders"], "unexpected argument", "Models go after --select"),
        (["diff", "--base"], "needs a value", ""),
        (["diff", "--select", ""], "needs a value", ""),
        (["diff", "--strict=no"], "takes no value", ""),
        (["diff", "--base=--output=x"], "cannot start with a dash", ""),
        (["diff", "--base", "nowhere"], "unknown revision", "git fetch"),
        (["diff", "--fail-on", "braking"], "cannot be 'braking'", "'breaking'"),
        (["diff", "--threads", "0"], "whole number", ""),
        (["diff", "-s", "ordres"], "ordres", "orders"),
        (["status", "--base", "main"], "status has no option --base", ""),
        (["status", "--dialect", "snowflak"], "unknown dialect", "'snowflake'"),
        (["status", "--vars", "[1]"], "needs a map", ""),
        (["status", "--vars", "{a"], "invalid YAML", ""),
        (["status", "--catalog", "nowhere.json"], "no such file", ""),
        (["status", "-C", "nowhere"], "no folder 'nowhere'", "-C"),
    ],
)
def test_bad_arguments_exit_3_with_one_json_document(shop, arguments, error, hint):
    result = shop.downwind(*arguments, "--json", code=3)
    assert result.json["format_version"] == 1
    assert error in result.json["error"]
    assert hint in (result.json["hint"] or "")
    assert error in result.stderr


def test_an_error_leaves_stdout_empty_and_replaces_the_json_file(shop, tmp_path):
    path = tmp_path / "out" / "diff.json"
    assert "No change to the data" in shop.downwind("diff", "--json-file", path).stdout
    assert json.loads(path.read_text()) == shop.diff()
    assert shop.downwind("diff", "--json-file", path, "--base", "x", code=3).stdout == ""
    assert "unknown revision" in json.loads(path.read_text())["error"]
    unwritable = shop.downwind("diff", "--json", "--json-file", path / "below", code=3)
    assert "cannot make the folder" in unwritable.json["error"]


def test_a_flag_beats_the_environment_which_beats_the_file(shop):
    shop.write({"downwind.yml": "dialect: trino"})

    def dialect(*arguments, **options):
        return shop.downwind("status", "--json", *arguments, **options).json["projects"][0][
            "dialect"
        ]

    assert dialect() == "trino"
    assert dialect(env={"DOWNWIND_DIALECT": "postgres"}) == "postgres"
    assert dialect("--dialect=bigquery", env={"DOWNWIND_DIALECT": "postgres"}) == "bigquery"
    assert shop.downwind("status", "--json", env={"DOWNWIND_FORMAT": "text"}).json["models"] == 2


def test_vars_merge_and_an_edit_to_them_is_a_change(shop):
    probe = "select {{ var('a') }} as a, {{ var('b') }} as b"
    shop.commit({"models/probe.sql": probe, "downwind.yml": "vars: {a: 1, b: 2}"})
    assert rendered(shop, "--vars", "b: 3") == "select 1 as a, 3 as b"
    shop.write({"downwind.yml": "vars: {a: 1, b: 4}"})
    assert names(shop.diff()["relations"][0]["columns"]) == ["b"]


def test_a_bad_config_file(shop):
    shop.write({"downwind.yml": "\ndialekt: duckdb"})
    (warning,) = shop.downwind("status", "--json", "--strict", code=2).json["warnings"]
    assert (warning["line"], warning["hint"]) == (2, "Did you mean 'dialect'?")
    shop.write({"downwind.yml": "vars: [a]"})
    assert "downwind.yml:1: error: 'vars' cannot be a list" in shop.downwind("diff", code=3).stderr
    shop.write({"downwind.yml": "catalog: ../catalog.json"})
    assert "outside the repository" in shop.downwind("status", code=3).stderr


def test_settings_that_git_does_not_have_apply_to_any_revision(project):
    base = project.commit({"sql/a.sql": "select 1 as a", ".gitignore": "downwind.yml"})
    head = project.commit({"sql/a.sql": "select 2 as a"})
    project.write({"downwind.yml": "dialect: postgres"})
    for revisions in [["--base", base], ["--base", base, "--head", head]]:
        report = project.diff(*revisions)
        assert (report["projects"][0]["dialect"], names(report["relations"])) == ("postgres", ["a"])


def test_the_base_can_be_configured(shop):
    shop.git("checkout", "--quiet", "-b", "develop")
    shop.commit({"downwind.yml": "base: develop"})
    assert shop.diff()["base"] == "develop"
    assert shop.diff("--base", "main")["base"] == "main"


@pytest.mark.parametrize("config", ["env: [SECRET]", "env: [SECRET]\nbase: HEAD"])
def test_a_branch_cannot_let_itself_read_the_environment(shop, config):
    secret = {"env": {"SECRET": "hunter2"}}
    shop.git("checkout", "--quiet", "-b", "work")
    shop.commit({"downwind.yml": config})
    shop.write({"models/probe.sql": "select '{{ env_var('SECRET', 'none') }}' as a"})
    shop.write({"models/orders.sql": "select '{{ env_var('SECRET', 'none') }}' as id"})
    assert "hunter2" not in shop.downwind("diff", "--json", **secret).stdout
    assert "hunter2" not in rendered(shop, **secret)
    assert "hunter2" in rendered(shop, "--env", "OTHER,SECRET", **secret)

    shop.git("branch", "--force", "main", "work")
    assert "hunter2" in shop.downwind("diff", "--json", **secret).stdout


def test_the_project_is_found_from_below_and_from_above(project):
    project.commit(dbt_files("data/dbt", "shop") | dbt_files("data/dbt/integration_tests", "it"))
    for folder in [".", "data", "data/dbt", "data/dbt/models"]:
        status = downwind("status", "--json", cwd=project.path / folder).json
        assert [found["directory"] for found in status["projects"]] == ["data/dbt"]


def test_a_folder_beside_the_project_is_told_where_that_is(project):
    project.commit(dbt_files("transform", "shop") | {"terraform/main.tf": ""})
    assert "-C: ../transform." in downwind("diff", cwd=project.path / "terraform", code=3).stderr


def test_version_is_a_word_as_well_as_a_flag():
    assert downwind("version").stdout == downwind("--version").stdout


def test_one_revision_needs_no_git(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/a.sql").write_text("select 1 as a")
    assert "found no project" in downwind("status", cwd=tmp_path, code=3).stderr
    assert downwind("status", "--json", "--dialect=duckdb", cwd=tmp_path).json["analysed"] == 1
    (tmp_path / "downwind.yml").write_text("dialect: duckdb")
    assert downwind("render", "a", cwd=tmp_path / "sub").stdout == "select 1 as a\n"
    assert "not in a git repository" in downwind("diff", cwd=tmp_path, code=3).stderr


def test_a_project_that_git_ignores_is_described_but_not_compared(project):
    project.commit({".gitignore": "private/\n", **dbt_files("private", "shop")})
    assert project.downwind("status", "--json", "-C", "private").json["analysed"] == 1
    assert "git ignores" in project.downwind("diff", "-C", "private", code=3).stderr


def test_several_projects_are_all_covered(project):
    project.commit(dbt_files("a", "east") | dbt_files("b", "west") | dbt_files("c", "north"))
    assert project.downwind("status", "--json").json["models"] == 3
    project.write({"b/models/west_orders.sql": ORDERS + " where id > 0"})
    assert [relation["project"] for relation in project.diff()["relations"]] == ["west"]
    assert "east" not in project.downwind("diff").stdout
    assert "-C: a, b, c." in project.downwind("diff", "--format=selector", code=3).stderr

    project.write({"a/dbt_project.yml": "name: [", "c/dbt_project.yml": None})
    refused = [refusal["path"] for refusal in project.diff()["refusals"]]
    assert refused == ["a/dbt_project.yml", "c/dbt_project.yml"]


def test_a_new_project_is_all_added_and_a_moved_one_is_no_change(project):
    project.commit({"README": "soon"})
    project.write(dbt_files("old", "shop"))
    assert [relation["status"] for relation in project.diff()["relations"]] == ["added"]
    project.commit()
    (project.path / "old").rename(project.path / "new")
    assert project.diff()["rebuild"]["empty"]


@pytest.mark.parametrize(
    ("orders", "broken", "breaking", "strict"),
    [
        ("select amount, id, 1 as extra from raw.orders", 0, 0, 0),
        ("select id, amount * 2 as amount from raw.orders", 0, 1, 0),
        ("select id from raw.orders", 1, 1, None),
        ("select id, amount from from", 2, 1, 2),
    ],
)
def test_exit_codes(shop, orders, broken, breaking, strict):
    shop.write({"models/orders.sql": orders})

    def code(*arguments):
        return shop.downwind("diff", *arguments, code=None).code

    assert code() == 0
    assert code("--fail-on", "broken") == broken
    assert code("--fail-on", "breaking", "--strict") == breaking
    assert strict is None or code("--strict") == strict


def test_status_and_render_name_what_they_cannot_read(shop):
    shop.write({"models/bad.sql": "select\n{% endif %}"})
    status = shop.downwind("status", "--json").json
    assert (status["models"], status["analysed"]) == (3, 2)
    assert [(r["node"], r["path"], r["line"]) for r in status["refusals"]] == [
        ("bad", "models/bad.sql", 2)
    ]
    assert shop.downwind("status", "--json", "--head", "main").json["refusals"] == []
    assert names(shop.downwind("render", "--json").json["models"]) == ["orders", "totals"]
    assert shop.downwind("render", "orders").stdout == ORDERS + "\n"
    assert "models/bad.sql:2" in shop.downwind("render", "bad", code=2).stderr


def test_missing_packages_and_blobs_are_each_said_once(shop):
    blobs = [shop.git("rev-parse", f"HEAD:models/{name}.sql") for name in ("orders", "totals")]
    shop.write({"models/orders.sql": ORDERS + " limit 1", "models/totals.sql": TOTALS + " limit 1"})
    shop.write({"packages.yml": "packages: [{package: dbt-labs/dbt_utils, version: 1.3.0}]"})
    for blob in blobs:
        (shop.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    report = shop.downwind("diff", "--strict", code=2, env={"COLUMNS": "140"}).stdout
    assert report.count("dbt deps") == 1
    assert report.count("lacks the content") == 1
    assert shop.diff()["rebuild"]["models"] == ["orders", "totals"]


def test_real_dbt_builds_just_what_the_selector_names(dbt_project):
    test = "models: [{name: one, columns: [{name: a, data_tests: [not_null]}]}]"
    models = {"models/one.sql": "select 1 as a", "models/two.sql": "select 2 as a"}
    dbt_project.commit({**models, "models/one.yml": test})

    def build():
        selection = dbt_project.downwind("diff", "--format", "selector").stdout.strip()
        dbt_project.dbt("build", "--select", selection)
        return [result["unique_id"].split(".")[2] for result in dbt_results(dbt_project.path)]

    assert build() == []
    dbt_project.write({"models/one.sql": "select 3 as a"})
    assert build() == ["one", "not_null_one_a"]
