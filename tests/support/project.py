"""A throw-away project in a git repository."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from support.programs import ROOT, Result, downwind, run
from support.real_dbt import dbt

Files = Mapping[str, str | bytes | None]

EXAMPLE = ROOT / "examples/bike_hire"
EXAMPLE_EDITS = ROOT / "examples/bike_hire_edits"
DBT_FILES = {
    "dbt_project.yml": "name: shop\nprofile: shop\n",
    "profiles.yml": (
        "shop:\n"
        "  target: dev\n"
        "  outputs:\n"
        "    dev: {type: duckdb, path: shop.duckdb, schema: main}\n"
    ),
    ".gitignore": "target/\ndbt_packages/\nlogs/\ndownwind-out/\n*.duckdb\n.user.yml\n",
}


def write_files(folder: Path, files: Files) -> Path:
    """Write files by their paths in the folder. None removes one."""
    for name, content in files.items():
        path = folder / name
        if content is None:
            path.unlink()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


class Project:
    """A folder that is a git repository on the branch `main`, with no commit at first."""

    def __init__(self, path: Path) -> None:
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        if not (path / ".git").exists():
            self.git("init", "--quiet", "--template=", "--initial-branch=main")

    def git(self, *arguments: str | Path, **options: Any) -> str:
        return run("git", *arguments, cwd=self.path, **options).stdout.strip()

    def write(self, files: Files) -> None:
        write_files(self.path, files)

    def copy_in(self, folder: Path) -> None:
        shutil.copytree(folder, self.path, dirs_exist_ok=True)

    def edit(self, name: str, old: str, new: str) -> None:
        text = (self.path / name).read_text()
        assert old in text
        self.write({name: text.replace(old, new)})

    def commit(self, files: Files | None = None, date: str | None = None) -> str:
        """Write `files`, commit everything, and return the commit's id."""
        self.write(files or {})
        dates = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date} if date else {}
        return self.commit_all("change", dates)

    def commit_all(self, subject: str, env: Mapping[str, str]) -> str:
        self.git("add", "--all")
        self.git("-c", "maintenance.auto=false", "commit", "--allow-empty", "-m", subject, env=env)
        return self.git("rev-parse", "HEAD")

    def downwind(self, *arguments: str | Path, **options: Any) -> Result:
        return downwind(*arguments, cwd=self.path, **options)

    def dbt(self, *arguments: str | Path, **options: Any) -> Result:
        return dbt(*arguments, cwd=self.path, **options)

    def diff(self, *arguments: str) -> Any:
        """The JSON report on the working tree."""
        return self.downwind("diff", "--json", *arguments).json

    def graph(self, *arguments: str) -> Any:
        """Run `build`, and return the graph, whose ids are unique and whose edges join nodes."""
        self.downwind("build", *arguments)
        graph = json.loads((self.path / "downwind-out/graph.json").read_bytes())
        ids = {node["id"] for node in graph["nodes"]}
        edges = {(edge["from"], edge["to"], edge["kind"]) for edge in graph["edges"]}
        assert (len(ids), len(edges)) == (len(graph["nodes"]), len(graph["edges"]))
        assert {end for edge in edges for end in edge[:2]} <= ids
        return graph
