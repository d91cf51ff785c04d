"""The dbt reader on small projects: what it loads, what it refuses, and what an edit alters."""

import json
from pathlib import Path
from typing import Any

import pytest

from support.cases import Case, each_case
from support.programs import driver
from support.project import DBT_FILES, Project, write_files

# The fields on which a comparison decides that a resource is the same.
DECISIVE = ("table_key", "parents", "declared", "column_contents", "content", "hooks", "problem")
EDITED = "edited "


def load(root: Path, case: Case, *more: str) -> Any:
    names = ("dialect", "target", "vars")
    options = [f"{name}={case.options[name]}" for name in names if name in case.options]
    return driver("project_dump", root, case.options.get("directory", ""), *options, *more).json


def base_files(case: Case) -> dict[str, str]:
    defaults = {"dbt_project.yml": DBT_FILES["dbt_project.yml"]}
    if "directory" in case.options:
        defaults = {f"{case.options['directory']}/{name}": text for name, text in defaults.items()}
    return defaults | {k: text for k, text in case.files().items() if not k.startswith(EDITED)}


def field(value: Any, path: str) -> str:
    for key in path.split("/"):
        value = value.get(key)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


@each_case("dbt_project/load_*.txt")
def test_loading(case: Case, tmp_path: Path) -> None:
    """Shows the project's fields in `project=`, each resource's in `show=`, and all problems."""
    loaded = load(write_files(tmp_path, base_files(case)), case)
    if loaded["error"]:
        case.check(f"error: {loaded['error']}")
        return
    asked = case.options.get("project", "")
    lines = [f"{name}: {field(loaded, name)}" for name in asked.split(",") if name]
    lines += [f"warning: {text}" for text in loaded["warnings"]]
    lines += [f"unreadable: {text}" for text in loaded["unreadable"]]
    for key, resource in loaded["resources"].items():
        shown = [field(resource, name) for name in case.options.get("show", "").split(",") if name]
        lines.append(" | ".join([key, *shown]))
        if resource["problem"]:
            lines.append(f"  {resource['problem']}")
    case.check("\n".join(lines))


def altered(base: dict[str, Any], head: dict[str, Any]) -> list[str]:
    keys = sorted(base["config"].keys() | head["config"].keys())
    config = [f"config/{key}" for key in keys if base["config"].get(key) != head["config"].get(key)]
    return [name for name in DECISIVE if base[name] != head[name]] + config


@each_case("dbt_project/edits.txt")
def test_edits(case: Case, tmp_path: Path) -> None:
    """Lists what differs once the files named `edited PATH` replace those at PATH."""
    edits = {k.removeprefix(EDITED): text for k, text in case.files().items() if EDITED in k}
    base_root = write_files(tmp_path / "base", base_files(case))
    head_root = write_files(tmp_path / "head", base_files(case) | edits)
    head = load(head_root, case)["resources"]
    base = load(base_root, case, f"similar={head_root}")["resources"]
    if "unlike-alone" not in case.options:
        assert base == load(base_root, case)["resources"]

    lines = []
    for key in sorted(base.keys() | head.keys()):
        if key not in base or key not in head:
            lines.append(f"{key}: {'added' if key in head else 'removed'}")
        elif fields := altered(base[key], head[key]):
            lines.append(f"{key}: {', '.join(fields)}")
    case.check("\n".join(lines) or "nothing")


SEED = 'id,name\n1,"Åse, K"\n2,"two\nlines"\n'


@pytest.mark.parametrize(
    "saved",
    [
        SEED.replace("\n", "\r\n").encode(),
        SEED.encode("utf-8-sig"),
        SEED.encode("utf-16"),
        SEED.rstrip().encode(),
        SEED.replace("id,name", '"id","name"').replace("1,", '"1",').encode(),
    ],
    ids=["crlf", "bom", "utf-16", "no-last-line-end", "quotes"],
)
def test_a_seed_is_its_cells(dbt_project: Project, saved: bytes) -> None:
    dbt_project.write({"seeds/clean.csv": SEED, "seeds/saved.csv": saved})
    seeds = driver("project_dump", dbt_project.path, "").json["resources"]
    assert list(seeds["seed.shop.clean"]["declared"]) == ["id", "name"]
    assert altered(seeds["seed.shop.clean"], seeds["seed.shop.saved"]) == ["table_key"]


def test_credentials_are_not_kept(dbt_project: Project) -> None:
    output = "{type: duckdb, path: 'md:lake?motherduck_token=hunter2', password: hunter2}"
    dbt_project.write(
        {
            "profiles.yml": f"shop: {{target: dev, outputs: {{dev: {output}}}}}",
            "packages.yml": "packages: [{git: 'https://hunter2@example.invalid/tools.git'}]",
            "models/a.sql": "{{ config(meta={'all': target | string}) }} select 1",
        }
    )
    result = driver("project_dump", dbt_project.path, "")
    assert result.json["resources"]["model.shop.a"]["database"] == "lake"
    assert "hunter2" not in result.stdout


def test_nothing_outside_the_repository_is_read(dbt_project: Project) -> None:
    outside = write_files(dbt_project.path.parent / "outside", {"a.sql": "select 1"})
    write_files(outside, {"dbt_project.yml": "name: outside\nmodel-paths: [.]"})
    dbt_project.write(
        {
            "dbt_project.yml": f"name: shop\nmodel-paths: [../outside, {outside}]",
            "packages.yml": "packages: [{local: ../outside}]",
        }
    )
    (dbt_project.path / "dbt_packages").mkdir()
    (dbt_project.path / "dbt_packages/outside").symlink_to(outside)
    loaded = driver("project_dump", dbt_project.path, "").json
    assert loaded["resources"] == {}
    assert loaded["packages"] == {"outside": "missing"}
    assert sum("outside the repository" in warning for warning in loaded["warnings"]) == 2


def test_a_long_chain_of_models_is_ordered(dbt_project: Project) -> None:
    count = 3000
    models = {f"models/m{i}.sql": f"select * from {{{{ ref('m{i + 1}') }}}}" for i in range(count)}
    dbt_project.write(models | {f"models/m{count}.sql": "select 1"})
    loaded = driver("project_dump", dbt_project.path, "").json
    assert list(loaded["resources"]) == [f"model.shop.m{i}" for i in range(count, -1, -1)]


def test_a_package_at_the_root_is_read_from_each_revision(project: Project) -> None:
    package = {"dbt_project.yml": "name: core\n", "models/a.sql": "select 1 as n"}
    project.commit(
        package
        | {f"trial/{name}": text for name, text in DBT_FILES.items()}
        | {"trial/packages.yml": "packages: [{local: ../}]"}
    )
    project.write({f"trial/dbt_packages/core/{name}": text for name, text in package.items()})
    project.write({"models/a.sql": "select 2 as n"})
    assert project.diff("-C", "trial")["rebuild"]["models"] == ["a"]


def test_a_missing_blob_matters_only_where_the_seed_differs(dbt_project: Project) -> None:
    dbt_project.commit(
        {"seeds/big.csv": "id\n1\n", "models/a.sql": "select id from {{ ref('big') }}"}
    )
    blob = dbt_project.git("rev-parse", "HEAD:seeds/big.csv")
    first = dbt_project.git("rev-parse", "HEAD")
    second = dbt_project.commit({"models/b.sql": "select 1 as id"})
    third = dbt_project.commit({"seeds/big.csv": "id\n2\n"})
    (dbt_project.path / ".git/objects" / blob[:2] / blob[2:]).unlink()

    same = dbt_project.diff("--base", first, "--head", second)
    assert (same["rebuild"]["models"], same["refusals"]) == (["b"], [])
    differs = dbt_project.diff("--base", second, "--head", third)
    assert sorted(differs["rebuild"]["models"]) == ["a", "big"]
    assert [refusal["path"] for refusal in differs["refusals"]] == ["seeds/big.csv"]
