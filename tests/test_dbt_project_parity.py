"""What the dbt reader loads, against the manifest and `dbt ls` of real dbt."""

import json
import sys
from pathlib import Path
from typing import Any

import pytest

from support.cases import read_cases
from support.programs import driver, run
from support.project import Project

KINDS = ("model", "seed", "snapshot", "test", "operation", "source", "unit_test", "exposure")
RELATIONS = ("model", "seed", "snapshot", "source")

# dbt works these out from other settings, or leaves a default that means "not set".
DERIVED_CONFIG = {
    "access",
    "alias",
    "docs",
    "error_if",
    "fail_calc",
    "freshness",
    "loaded_at_field",
    "lookback",
    "on_configuration_change",
    "store_failures_as",
    "warn_if",
}

# One process answers for all selectors: starting dbt for each would take minutes.
LIST_SELECTIONS = """
import json, sys
from dbt.cli.main import dbtRunner
from dbt.graph import NodeSelector, SelectionCriteria
from dbt.compilation import Linker
manifest = dbtRunner().invoke(["parse", "--quiet"]).result
selector = NodeSelector(Linker().get_graph(manifest), manifest)
selections = {}
for text in json.load(sys.stdin):
    terms = [SelectionCriteria.from_single_spec(term) for term in text.split(",")]
    picked = [selector.select_included(selector.graph.nodes(), term) for term in terms]
    selections[text] = sorted(set.intersection(*picked))
json.dump(selections, open("selections.json", "w"))
"""


def manifest_nodes(manifest: dict[str, Any]) -> dict[str, Any]:
    sections = ("nodes", "sources", "unit_tests", "exposures")
    return {
        key: node
        for section in sections
        for key, node in manifest.get(section, {}).items()
        if node["resource_type"] in KINDS and node["config"].get("enabled", True)
    }


def without_blanks(value: Any) -> Any:
    if isinstance(value, list):
        return [without_blanks(item) for item in value]
    if not isinstance(value, dict):
        return value.rstrip("\n") if isinstance(value, str) else value
    kept = {key: without_blanks(item) for key, item in value.items() if key != "alias_types"}
    return {key: item for key, item in kept.items() if item not in (None, [], {})}


def comparable_config(config: dict[str, Any], kind: str) -> dict[str, Any]:
    config = {
        key: sorted(set(value)) if key == "tags" else value
        for key, value in without_blanks(config).items()
        if key not in DERIVED_CONFIG and not key.endswith("(unrendered)") and key != "constraints"
    }
    if kind == "test" and config.get("schema") == "dbt_test__audit":
        del config["schema"]
    return {} if kind == "operation" else config


def differences(resource: dict[str, Any], node: dict[str, Any]) -> dict[str, tuple[Any, Any]]:
    """For each field that differs, ours and dbt's."""
    kind = node["resource_type"]
    parents = sorted(set(node.get("depends_on", {}).get("nodes", [])) - {node["unique_id"]})
    pairs = {
        "fqn": (resource["fqn"], node["fqn"]),
        "description": (resource["description"], node["description"].strip()),
        "problem": (resource["problem"], None),
        "config": (
            comparable_config(resource["config"], kind),
            comparable_config(node["config"], kind),
        ),
    }
    if kind == "unit_test":
        pairs["model"] = (resource["parents"][:1], parents)
    elif kind != "operation":
        known = [parent for parent in parents if parent.split(".")[0] in KINDS]
        pairs["parents"] = (sorted(resource["parents"]), known)
        pairs["tags"] = (sorted(resource["tags"]), sorted(set(node["tags"])))
    if kind in RELATIONS:
        pairs["relation"] = (
            (resource["database"], resource["schema"], resource["identifier"]),
            (node["database"], node["schema"], node.get("alias") or node["identifier"]),
        )
        columns = {name: column["description"].strip() for name, column in node["columns"].items()}
        pairs["columns"] = (resource["documented"], columns)
    return {field: pair for field, pair in pairs.items() if pair[0] != pair[1]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    project = Project(tmp_path_factory.mktemp("parity"))
    project.write(read_cases("dbt_project/parity.txt")[0].files())
    (project.path / "shop/dbt_packages/common").symlink_to("../../common")
    return project.path


def test_resources_and_selectors_match_dbt(folder: Path) -> None:
    loaded = driver("project_dump", folder, "shop").json
    assert loaded["unreadable"] == loaded["warnings"] == []
    resources = {key: each for key, each in loaded["resources"].items() if not each["is_dormant"]}
    selectors = {key: each["selector"] for key, each in resources.items() if each["selector"]}

    shop = folder / "shop"
    run(sys.executable, "-c", LIST_SELECTIONS, stdin=json.dumps([*selectors.values()]), cwd=shop)
    nodes = manifest_nodes(json.loads((shop / "target/manifest.json").read_text()))
    assert {node["resource_type"] for node in nodes.values()} == set(KINDS)
    assert sorted(resources) == sorted(nodes)
    found = {key: differences(resources[key], node) for key, node in nodes.items()}
    assert {key: fields for key, fields in found.items() if fields} == {}

    # dbt cannot tell the versions of one unit test apart.
    selections = json.loads((shop / "selections.json").read_text())
    for key, selector in selectors.items():
        alike = [other for other in selectors if resources[other]["fqn"] == resources[key]["fqn"]]
        expected = sorted(alike) if key.startswith("unit_test") else [key]
        assert selections[selector] == expected, selector


def test_a_similar_project_changes_nothing(folder: Path) -> None:
    alone = driver("project_dump", folder, "shop").json
    assert driver("project_dump", folder, "shop", f"similar={folder}").json == alone
