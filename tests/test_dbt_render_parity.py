"""`downwind render` gives the tokens that real `dbt compile` gives."""

import json
import re
import shutil
from typing import Any

import pytest

from support.programs import ROOT, driver
from support.project import Project

EVERY_FEATURE = ROOT / "tests" / "projects" / "every_feature"
TOKEN = re.compile(r"--[^\n]*|/\*.*?\*/|'(?:[^']|'')*'|\"[^\"]*\"|\w+|\S", re.DOTALL)


def tokens(sql: str) -> list[str]:
    return [token for token in TOKEN.findall(sql) if not token.startswith(("--", "/*"))]


def output_for(adapter: str, request: pytest.FixtureRequest) -> dict[str, Any]:
    if adapter == "duckdb":
        return {"type": "duckdb", "path": "shop.duckdb"}
    server = request.getfixturevalue("postgres")
    return dict(server.dbt_output(server.new_database()))


@pytest.mark.parametrize("adapter", ["duckdb", "postgres"])
def test_render_equals_dbt_compile(
    project: Project, adapter: str, request: pytest.FixtureRequest
) -> None:
    project.copy_in(EVERY_FEATURE)
    shutil.copytree(project.path / "toolbox", project.path / "dbt_packages" / "toolbox")
    profile = {"target": "dev", "outputs": {"dev": output_for(adapter, request)}}
    project.write({"profiles.yml": json.dumps({"shop": profile})})
    ours = {
        model["id"]: model["sql"] for model in project.downwind("render", "--json").json["models"]
    }
    history = driver("dbt_render", project.path).json["history"]["variants"]

    project.dbt("build", "--select", "+path:models/built")
    first_build = (project.path / "target/compiled/shop/models/built/history.sql").read_text()
    project.dbt("compile")
    nodes = json.loads((project.path / "target" / "manifest.json").read_text())["nodes"]
    theirs = {key: node["compiled_code"] for key, node in nodes.items() if key.startswith("model.")}

    assert [variant["label"] for variant in history] == ["", "incremental"]
    assert tokens(history[1]["sql"]) == tokens(theirs["model.shop.history"])
    theirs["model.shop.history"] = first_build
    assert sorted(ours) == sorted(theirs)
    for key, sql in theirs.items():
        assert tokens(ours[key]) == tokens(sql), key
