"""Files as people save them read like clean ones, and nothing outside the repository is read."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from support.project import DBT_FILES, Files, Project

DBT = {
    "dbt_project.yml": DBT_FILES["dbt_project.yml"] + "vars:\n  least: 5\n",
    "profiles.yml": DBT_FILES["profiles.yml"],
    "macros/twice.sql": "{% macro twice(n) %}\n  {{ n }} * 2\n{% endmacro %}\n",
    "models/orders.sql": (
        "-- Café orders\n"
        "select id, {{ twice('n') }} as doubled, 'déjà\nvu' as note\n"
        "from {{ source('raw', 'orders') }} where n > {{ var('least') }}\n"
    ),
    "models/report.sql": "select o.*, c.* from {{ ref('orders') }} o, {{ ref('countries') }} c\n",
    "models/schema.yml": """\
sources:
  - name: raw
    tables:
      - name: orders
models:
  - name: orders
    config: {materialized: table}
    columns: [{name: id, description: Clé, data_tests: [unique]}]
  - name: report
    config: {materialized: table}
    columns: [{name: id, description: Clé, data_tests: [unique]}]
""",
    "seeds/countries.csv": "code,name\nci,Côte d'Ivoire\n",
}
PLAIN = {
    "downwind.yml": "dialect: duckdb\n",
    "schema.sql": "create table orders (\n  id int,\n  n int\n);\n",
    "report.sql": "-- Café orders\nselect id, n * 2 as doubled, 'déjà\nvu' as note\nfrom orders\n",
}
PROJECTS = {"dbt": DBT, "plain": PLAIN}

SAVED_AS: dict[str, Callable[[str], bytes]] = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "UTF-16 LE": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "UTF-16 BE": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "Windows-1252": lambda text: text.encode("cp1252"),
}


def assert_same(project: Project, clean: Files, changes: Files) -> Any:
    """The changes leave the graph as it was, and the diff empty of meaning. Returns the diff."""
    project.commit({".gitignore": "downwind-out/\n", **clean})
    before = project.graph("--strict")
    project.write(changes)
    assert project.graph("--strict") == before
    report = project.diff("--strict")
    assert {relation["semantic"] for relation in report["relations"]} <= {"equivalent"}
    assert report["broken"] == []
    return report


@pytest.mark.parametrize("form", SAVED_AS)
@pytest.mark.parametrize("kind", PROJECTS)
def test_encodings_and_line_ends(kind: str, form: str, project: Project) -> None:
    files = PROJECTS[kind]
    saved = {path: SAVED_AS[form](text) for path, text in files.items()}
    assert assert_same(project, files, saved)["rebuild"]["models"] == []


SQL_EDITS: dict[str, Callable[[str], str]] = {
    "no-break spaces": lambda sql: sql.replace(" ", "\u00a0"),
    "a semicolon": lambda sql: sql + ";",
    "semicolons and a comment": lambda sql: sql + " ;\n; -- the end",
}


@pytest.mark.parametrize("edit", SQL_EDITS)
@pytest.mark.parametrize("kind", PROJECTS)
def test_spaces_and_semicolons(kind: str, edit: str, project: Project) -> None:
    files = PROJECTS[kind]
    queries = [path for path in files if path.endswith(".sql") and not path.startswith("macros")]
    edited = {path: SQL_EDITS[edit](files[path]) for path in queries}
    assert assert_same(project, files, edited)["rebuild"]["models"] == []


def test_a_no_break_space_is_refused_where_the_warehouse_would_fail(project: Project) -> None:
    project.commit({**PLAIN, "downwind.yml": "dialect: postgres\n"})
    project.write({"report.sql": SQL_EDITS["no-break spaces"](PLAIN["report.sql"])})
    for command in ("status", "diff"):
        refusals = project.downwind(command, "--json").json["refusals"]
        assert any("no-break space" in refusal["reason"] for refusal in refusals)


@pytest.mark.parametrize(
    ("kind", "files"),
    [
        ("plain", {"a.sql": "-- nothing yet\n/* at; all */", "b.sql": "", "c.sql": ";"}),
        ("dbt", {"macros/a.sql": "{# nothing #}", "models/a.yml": "# nothing", "models/b.yml": ""}),
    ],
)
def test_files_of_comments_add_nothing(kind: str, files: Files, project: Project) -> None:
    assert assert_same(project, PROJECTS[kind], files)["relations"] == []


def test_a_model_of_comments_harms_no_other(project: Project) -> None:
    project.commit(DBT)
    project.write({"models/draft.sql": "-- select 1\n{# later #}\n"})
    status = project.downwind("status", "--json").json
    assert status["analysed"] == 2
    assert [refusal["node"] for refusal in status["refusals"]] == ["draft"]
    assert [relation["name"] for relation in project.diff()["relations"]] == ["draft"]


SOURCES = DBT["models/schema.yml"].partition("models:")[0]
YAML_FORMS = {
    "anchors": """models:
  - name: orders
    config: &config {materialized: table}
    columns: [&id {name: id, description: Clé, data_tests: [unique]}]
  - name: report
    config: *config
    columns: [*id]
""",
    "merge keys": """models:
  - &orders
    config: {materialized: table}
    columns: [{name: id, description: Clé, data_tests: [unique]}]
    name: orders
  - name: report
    <<: *orders
""",
    "duplicate keys": """models: []
models:
  - name: orders
    config: {materialized: view, materialized: table}
    columns: [{name: id, description: Clé, data_tests: [unique]}]
  - name: report
    config: {materialized: table}
    columns: [{name: id, description: lost, description: Clé, data_tests: [unique]}]
""",
}


@pytest.mark.parametrize("form", YAML_FORMS)
def test_yaml_forms(form: str, project: Project) -> None:
    def without_lines(graph: Any) -> Any:
        return [{**node, "line": None} for node in graph["nodes"]], graph["edges"]

    project.commit({**DBT, ".gitignore": "downwind-out/\n"})
    before = without_lines(project.graph("--strict"))
    project.write({"models/schema.yml": SOURCES + YAML_FORMS[form]})
    assert without_lines(project.graph("--strict")) == before
    report = project.diff("--strict")
    assert report["rebuild"]["models"] == []
    assert not any(report["tests"].values())


@pytest.mark.parametrize("delimiter", [";", "|", "\t"])
def test_a_seed_with_another_delimiter(delimiter: str, project: Project) -> None:
    config = f'seeds:\n  shop:\n    +delimiter: "{delimiter}"\n'
    seed = DBT["seeds/countries.csv"].replace(",", delimiter)
    changes = {"dbt_project.yml": DBT["dbt_project.yml"] + config, "seeds/countries.csv": seed}
    assert assert_same(project, DBT, changes)["rebuild"]["models"] == []

    project.commit()
    project.write({"seeds/countries.csv": seed.replace("ci", "fr")})
    assert sorted(project.diff()["rebuild"]["models"]) == ["countries", "report"]


def test_accents_and_spaces_in_names_and_paths(tmp_path: Path) -> None:
    repository = Project(tmp_path / "mon dépôt")
    folder = "entrepôt de données/"
    model = folder + "models/ventes d'été/reçus été.sql"
    files = {
        **DBT_FILES,
        "models/lecteur.sql": """select "prix payé", qté from {{ ref('reçus été') }}""",
    }
    repository.write({folder + path: text for path, text in files.items()})
    repository.commit({model: 'select a as "prix payé", b as qté from raw."tableau à lire"'})

    repository.downwind("build", "--strict")
    graph = (repository.path / folder / "downwind-out/graph.json").read_text("utf-8")
    assert '"from": "model.shop.lecteur:prix payé", "to": "model.shop.reçus été:prix payé"' in graph
    assert model in graph

    repository.write({model: 'select b as qté from raw."tableau à lire"'})
    (broken,) = repository.diff()["broken"]
    assert (broken["relation"], broken["column"]) == ("reçus été", "prix payé")


SECRET = "kept_outside"
OUTSIDE = {
    "dbt_project.yml": f"name: {SECRET}\n",
    "profiles.yml": DBT_FILES["profiles.yml"].replace("main", SECRET),
    "models/a.sql": f"select 1 as {SECRET}",
    "macros/m.sql": f"{{% macro m() %}}{SECRET}{{% endmacro %}}",
    "seeds/s.csv": f"{SECRET}\n1\n",
    "schema.yml": f"sources: [{{name: {SECRET}, tables: [{{name: t}}]}}]",
    "catalog.json": (
        '{"sources": {"source.shop.raw.orders": {"metadata": {"schema": "raw", "name": "orders"},'
        f' "columns": {{"c": {{"name": "{SECRET}", "type": "int", "index": 1}}}}}}}}}}'
    ),
}
# Files and symbolic links of a project that lead to the folder PLACE.
WAYS_OUT: dict[str, tuple[dict[str, str], dict[str, str]]] = {
    "linked model": ({}, {"models/a.sql": "models/a.sql"}),
    "linked folder": ({}, {"models/more": "models"}),
    "linked seed": ({}, {"seeds/s.csv": "seeds/s.csv"}),
    "linked YAML": ({}, {"models/more.yml": "schema.yml"}),
    "linked profile": ({"profiles.yml": ""}, {"profiles.yml": "profiles.yml"}),
    "linked catalog": ({}, {"target/catalog.json": "catalog.json"}),
    "linked package": ({}, {"dbt_packages/other": ""}),
    "model-paths": ({"dbt_project.yml": "model-paths: [models, PLACE/models]"}, {}),
    "seed-paths": ({"dbt_project.yml": "seed-paths: [seeds, PLACE/seeds]"}, {}),
    "macro-paths": ({"dbt_project.yml": "macro-paths: [macros, PLACE/macros]"}, {}),
    "target-path": ({"dbt_project.yml": "target-path: PLACE"}, {}),
    "packages-install-path": ({"dbt_project.yml": "packages-install-path: PLACE/.."}, {}),
    "local package": ({"packages.yml": "packages: [{local: PLACE}]"}, {}),
    "catalog setting": ({"downwind.yml": "catalog: PLACE/catalog.json"}, {}),
}


@pytest.mark.parametrize("place", ["inside/it", "../outside/it", "absolute"])
@pytest.mark.parametrize("way", WAYS_OUT)
def test_only_the_repository_is_read(way: str, place: str, project: Project) -> None:
    """The same way to a folder inside the repository shows that the test can see a leak."""
    place = place.replace("absolute", str(project.path.parent / "outside/it"))
    project.commit({**DBT, "models/calls.sql": "select 1 as {{ m() if m is defined else 'a' }}"})
    project.write({f"{place}/{path}": text for path, text in OUTSIDE.items()})
    additions, links = WAYS_OUT[way]
    for path, text in additions.items():
        project.write({path: DBT.get(path, "") + text.replace("PLACE", place)})
    for path, target in links.items():
        link = project.path / path
        link.parent.mkdir(exist_ok=True)
        link.unlink(missing_ok=True)
        goal = Path(place, target)
        link.symlink_to(
            os.path.relpath(project.path / goal, link.parent) if place[0] != "/" else goal
        )

    results = [project.downwind(each, "--json", code=None) for each in ("build", "diff", "render")]
    seen = "".join(result.stdout + result.stderr for result in results)
    seen += "".join(path.read_text() for path in project.path.glob("downwind-out/*"))
    assert (SECRET in seen) == place.startswith("inside")


def test_no_code_of_the_project_is_run(dbt_project: Project, tmp_path: Path) -> None:
    trace = tmp_path / "ran"
    python = f"open('{trace}', 'w')"
    dbt_project.commit()
    dbt_project.write(
        {
            "models/python.py": f"{python}\ndef model(dbt, session):\n    return {python}\n",
            "models/tag.yml": f"models: !!python/object/apply:os.system ['touch {trace}']",
            "models/os.sql": f"{{{{ cycler.__init__.__globals__.os.system('touch {trace}') }}}}",
            "models/include.sql": "{% include 'profiles.yml' %}",
            "models/query.sql": f"""
                {{{{ config(pre_hook="copy (select 1) to '{trace}'") }}}}
                {{% do run_query("copy (select 1) to '{trace}'") %}}{{% do write('x') %}}
                select 1 as id""",
        }
    )
    before = dbt_project.git("status", "--porcelain", "--ignored", "--untracked-files")
    for command in ("status", "diff", "render"):
        dbt_project.downwind(command, code=None)
    refused = {each["path"] for each in dbt_project.downwind("status", "--json").json["refusals"]}
    assert refused >= {"models/python.py", "models/os.sql", "models/include.sql"}
    assert not trace.exists()
    assert dbt_project.git("status", "--porcelain", "--ignored", "--untracked-files") == before
