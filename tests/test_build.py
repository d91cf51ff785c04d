"""`downwind build` and the graph.json that it writes."""

import json
from pathlib import Path
from typing import Any

import pytest

from support.cases import Case, each_case, read_json_lines
from support.project import DBT_FILES, Project

LINEAGE = read_json_lines("bind/lineage.jsonl")
GRAPH = "downwind-out/graph.json"


def outline(graph: Any) -> str:
    """The graph by plain names, without what is empty or usual."""
    nodes = {node["id"]: node for node in graph["nodes"]}

    def name(node_id: str) -> str:
        node = nodes[node_id]
        return f"{name(node['relation'])}.{node['name']}" if "relation" in node else node["name"]

    def linked(kind: str, end: str, node: Any, role: str | None = None) -> list[str]:
        other = "to" if end == "from" else "from"
        return [
            name(edge[other]) + ("" if edge.get("transform", "direct") == "direct" else "*")
            for edge in graph["edges"]
            if (edge["kind"], edge[end], edge.get("role")) == (kind, node["id"], role)
        ]

    def column_line(node: Any) -> str:
        attrs = node["attrs"]
        formulas = [each["formula"] for each in attrs.get("formulas", [attrs]) if "formula" in each]
        parts = {
            "({})": attrs["known_from"].replace("definition", ""),
            "{}": node["type"],
            '"{}"': node["description"],
            "= {}": " | ".join(formulas),
            "<- {}": " ".join(linked("derived_from", "from", node)),
            "holds {}": attrs.get("row_conditions"),
            "in {}": attrs.get("row_reading"),
            "aggregates": attrs.get("aggregates_rows"),
        }
        return " ".join([f"  .{node['name']}", *(k.format(v) for k, v in parts.items() if v)])

    def resource_lines(node: Any) -> list[str]:
        attrs = node["attrs"]
        flags = [flag for flag in ("external", "open") if attrs.get(flag)]
        flags += [] if attrs.get("complete", True) else ["incomplete"]
        lists = {
            "reads": linked("feeds", "to", node),
            "references": linked("feeds", "to", node, "reference"),
            "tests": linked("tests", "from", node),
            **{k: map(name, attrs.get(k, [])) for k in ("nullable", "read_before", "star_reads")},
        }
        joined = {label: " ".join(names) for label, names in lists.items()}
        return [
            " ".join([node["kind"], node["name"], *flags]),
            *(f"  {label}: {names}" for label, names in joined.items() if names),
            *(f"  {i} {text}" for i, text in enumerate(attrs.get("conditions", []))),
        ]

    lines = []
    for node in graph["nodes"]:
        lines += [column_line(node)] if node["kind"] == "column" else resource_lines(node)
    lines += [f"refused {each['node']}: {each['reason']}" for each in graph["refusals"]]
    return "\n".join(lines)


@each_case("graph/*.txt")
def test_case(case: Case, project: Project) -> None:
    settings = DBT_FILES if "dbt" in case.options else {"downwind.yml": "dialect: duckdb\n"}
    project.write({**settings, **(case.files() or {"answer.sql": case.input})})
    case.check(outline(project.graph()))


@pytest.mark.parametrize("case", LINEAGE, ids=lambda case: case["id"])
def test_lineage(case: Any, project: Project) -> None:
    project.write({"schema.sql": case["ddl"], "answer.sql": case["sql"]})
    graph = project.graph("--dialect", case["dialect"])
    names = {node["id"]: node["name"].lower() for node in graph["nodes"]}
    owners = {n["id"]: names[n["relation"]] for n in graph["nodes"] if n["kind"] == "column"}
    found: dict[str, set[str]] = {names[c]: set() for c in owners if owners[c] == "answer"}
    for edge in graph["edges"]:
        if edge["kind"] == "derived_from" and owners[edge["from"]] == "answer":
            found[names[edge["from"]]].add(f"{owners[edge['to']]}.{names[edge['to']]}")
    assert found == {name: set(inputs) for name, inputs in case["columns"].items()}


@pytest.fixture
def shop(dbt_project: Project) -> Project:
    dbt_project.write({"models/orders.sql": "select id from raw.orders where id > 0"})
    return dbt_project


def test_the_fields_of_a_model_and_its_column(shop: Project) -> None:
    shop.write(
        {
            "models/schema.yml": """
models:
  - name: orders
    description: Placed orders
    config: {tags: [daily]}
    columns: [{name: id, description: The key, data_type: bigint}]
"""
        }
    )
    graph = shop.graph()
    assert list(graph) == ["format_version", "project", "warnings", "refusals", "nodes", "edges"]
    model, column = graph["nodes"][:2]
    place = {"path": "models/orders.sql", "line": 1}
    assert model == {
        "id": "model.shop.orders",
        "kind": "model",
        "name": "orders",
        **place,
        "description": "Placed orders",
        "attrs": {
            "package": "shop",
            "tags": ["daily"],
            "properties_path": "models/schema.yml",
            "table": "shop.main.orders",
            "materialization": "view",
            "external": False,
            "open": False,
            "complete": True,
            "conditions": ["WHERE: orders.id > 0"],
            "nullable": [],
            "read_before": [],
            "star_reads": [],
            "statements": [{"label": None, **place, "conditions": [0]}],
        },
    }
    assert column == {
        "id": "model.shop.orders:id",
        "kind": "column",
        "name": "id",
        "relation": "model.shop.orders",
        "type": "bigint",
        "description": "The key",
        "attrs": {
            "known_from": "definition",
            "formula": "orders.id",
            "row_conditions": [0],
            "row_reading": "shop.raw.orders",
        },
    }


def test_what_was_written_is_no_changed_file(shop: Project) -> None:
    shop.commit({".gitignore": ""})
    shop.downwind("build")
    assert "REPORT.md" in shop.git("status", "--short", "--untracked-files")
    assert shop.diff()["summary"]["files_changed"] == 0


def test_the_summary_counts_what_was_written(shop: Project) -> None:
    shop.write({"models/broken.sql": "select from where"})
    summary = shop.downwind("build", "--json").json
    graph = json.loads((shop.path / GRAPH).read_text())
    assert (summary["models"], summary["analysed"], summary["columns"]) == (2, 1, 2)
    assert (summary["nodes"], summary["edges"]) == (len(graph["nodes"]), len(graph["edges"]))
    assert summary["projects"][0]["graph"] == GRAPH
    assert [each["node"] for each in graph["refusals"]] == ["broken"]
    assert summary["refusals"] == graph["refusals"]
    assert f"Wrote {GRAPH}" in shop.downwind("build", "--strict", code=2).stdout


def test_the_bytes_do_not_depend_on_threads_or_folder(tmp_path: Path) -> None:
    files = {"downwind.yml": "dialect: duckdb", "m0.sql": "select * from outside"}
    for i in range(1, 60):
        files[f"m{i}.sql"] = f"select a.*, c{i} as d{i} from m{i // 2} a join x{i % 7} using (id)"
    written = set()
    for threads in ("1", "2", "8"):
        project = Project(tmp_path / threads / "project")
        project.write(files)
        project.graph("--threads", threads)
        written.add((project.path / GRAPH).read_bytes())
    assert len(written) == 1


def test_the_file_is_replaced_and_not_rewritten(shop: Project) -> None:
    shop.graph()
    with (shop.path / GRAPH).open() as earlier:
        shop.write({"models/orders.sql": "select 1 as other"})
        shop.graph()
        assert json.load(earlier)["nodes"][1]["name"] == "id"
    written = {path.name for path in (shop.path / "downwind-out").iterdir()}
    assert written == {"graph.json", "REPORT.md", "graph.html", "explain.json"}


def test_out_dir_moves_the_file(shop: Project) -> None:
    shop.downwind("build", "--out-dir", "out/deep", "--strict")
    assert (shop.path / "out/deep/graph.json").is_file()
    assert not (shop.path / "downwind-out").exists()


def test_each_project_gets_its_own_graph(project: Project) -> None:
    for name in ("a", "b"):
        files = {**DBT_FILES, f"models/{name}.sql": "select 1 as id"}
        project.write({f"{name}/{path}": text for path, text in files.items()})
    summary = project.downwind("build", "--json").json
    assert [each["graph"] for each in summary["projects"]] == [f"a/{GRAPH}", f"b/{GRAPH}"]
    assert json.loads((project.path / "b" / GRAPH).read_text())["nodes"][0]["name"] == "b"
    assert "needs one project" in project.downwind("build", "--out-dir", "../x", code=3).stderr


@pytest.mark.parametrize(
    "text",
    ['{\n  "format_version": 2,\n  "nodes": [', '{"edges": [1, 2], "format_version": 12}'],
)
def test_a_newer_format_is_kept(shop: Project, text: str) -> None:
    shop.write({GRAPH: text})
    assert "upgrade" in shop.downwind("build", "--json", code=3).json["error"]
    assert (shop.path / GRAPH).read_text() == text
    (warning,) = shop.downwind("status", "--json").json["warnings"]
    assert warning["path"] == GRAPH
    assert "upgrade" in warning["message"]


@pytest.mark.parametrize("text", ["", "not JSON", '{"nodes": []}', '{"format_version": 1}'])
def test_any_other_file_is_replaced(shop: Project, text: str) -> None:
    shop.write({GRAPH: text})
    assert shop.downwind("status", "--json").json["warnings"] == []
    assert shop.graph()["nodes"]


def test_a_link_cannot_send_the_file_out_of_the_repository(shop: Project, tmp_path: Path) -> None:
    (tmp_path / "outside").mkdir()
    (shop.path / "downwind-out").symlink_to(tmp_path / "outside")
    assert "symbolic link" in shop.downwind("build", code=3).stderr
    assert list((tmp_path / "outside").iterdir()) == []
