"""The rebuild set against real dbt.

Each round generates a project and edits it. It builds the base, runs only the selection that
downwind prints for the head, and compares every relation with a full build of the head. A project
holds several unconnected groups of models, so that one dbt run tries many edits.

REBUILD_ROUNDS=50 is the long mode, and REBUILD_SEED is the first seed.
"""

import json
import os
import random
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any

import duckdb
import pytest

from support.edits import Group
from support.postgres import Postgres
from support.project import DBT_FILES, Project
from support.real_dbt import dbt_results

FIRST_SEED = int(os.environ.get("REBUILD_SEED", "1"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("REBUILD_ROUNDS", "1")))
GROUPS = 6

Contents = dict[str, tuple[str, Counter[Any]] | str]


class Warehouse:
    """Two databases, `partial` and `full`, each a dbt target."""

    def __init__(self, folder: Path, server: Postgres | None) -> None:
        self.server = server
        self.names = {
            target: server.new_database() if server else str(folder / f"{target}.duckdb")
            for target in ("partial", "full")
        }

    def profile(self) -> str:
        outputs = {
            target: self.server.dbt_output(name, "main")
            if self.server
            else {"type": "duckdb", "path": name, "schema": "main"}
            for target, name in self.names.items()
        }
        return json.dumps({"shop": {"target": "partial", "outputs": outputs}})

    def read(self, target: str, relations: list[str]) -> Contents:
        """Each relation's columns and types, and its bag of rows; or the error in reading it."""
        name = self.names[target]
        contents: Contents = {}
        with closing(self.server.connect(name) if self.server else duckdb.connect(name)) as db:
            for relation in relations:
                cursor = db.cursor()
                try:
                    cursor.execute(f"select * from main.{relation}")
                except Exception as error:  # each driver has its own classes
                    contents[relation] = str(error)
                    continue
                names = [column[0] for column in cursor.description]
                rows = Counter(frozenset(zip(names, row, strict=True)) for row in cursor.fetchall())
                contents[relation] = (
                    str(sorted((c[0], str(c[1])) for c in cursor.description)),
                    rows,
                )
        return contents


def build(project: Project, target: str, *arguments: str) -> dict[str, set[str]]:
    """Run `dbt build`, and return the names that it ran, by kind."""
    project.dbt("build", "--target", target, "--quiet", "--log-level-file=none", *arguments)
    ran: dict[str, set[str]] = {"relations": set(), "tests": set()}
    for result in dbt_results(project.path):
        kind, _, name = result["unique_id"].split(".")[:3]
        ran["tests" if kind == "test" else "relations"].add(name)
    return ran


def write_groups(project: Project, groups: list[Group]) -> None:
    for folder in ("models", "macros", "seeds", "tests"):
        for path in project.path.glob(f"{folder}/*"):
            path.unlink()
    for group in groups:
        project.write(group.files())


@pytest.fixture(params=["duckdb", "postgres"])
def warehouse(request: pytest.FixtureRequest, tmp_path: Path) -> Warehouse:
    server = request.getfixturevalue("postgres") if request.param == "postgres" else None
    return Warehouse(tmp_path, server)


@pytest.mark.parametrize("seed", SEEDS)
def test_selection_equals_full_build(project: Project, warehouse: Warehouse, seed: int) -> None:
    dice = random.Random(f"{seed} {warehouse.server is None}")
    groups = [Group(f"g{i}", dice) for i in range(GROUPS)]
    project.write({**DBT_FILES, "profiles.yml": warehouse.profile()})
    write_groups(project, groups)
    project.commit()
    build(project, "partial")

    edits = [group.edit() for group in groups]
    write_groups(project, groups)
    report = project.diff("--base", "HEAD")
    rebuild = report["rebuild"]
    assert not report["refusals"], edits
    assert not report["broken"], edits

    if not rebuild["empty"]:
        # The flag would refresh all that is selected, so each model's config reads this list.
        refresh = json.dumps({"refresh": rebuild["full_refresh"]})
        ran = build(project, "partial", "--select", rebuild["selector"], "--vars", refresh)
        assert ran == {"relations": set(rebuild["models"]), "tests": set(rebuild["tests"])}
    build(project, "full")

    for group, made in zip(groups, edits, strict=True):
        full = warehouse.read("full", group.relations())
        assert not [error for error in full.values() if isinstance(error, str)]
        assert warehouse.read("partial", group.relations()) == full, (group.prefix, made)
    assert len(rebuild["models"]) < sum(len(group.relations()) for group in groups)
