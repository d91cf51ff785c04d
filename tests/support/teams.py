"""Repositories of several teams, side by side."""

from functools import partial
from pathlib import Path
from typing import Any

from support.project import DBT_FILES, Files, Project


class Team(Project):
    """A repository whose commits have an author and a subject."""

    def change(self, subject: str, files: Files, author: str = "Analytics", date: str = "") -> str:
        self.write(files)
        dates = {"GIT_AUTHOR_DATE": f"{date}T12:00:00"} if date else {}
        return self.commit_all(subject, {"GIT_AUTHOR_NAME": author, **dates})

    def history(self, *arguments: str) -> Any:
        return self.downwind("history", "--json", *arguments).json

    def lock(self, *arguments: str) -> Any:
        return self.downwind("lock", "--json", *arguments).json

    def check(self) -> Any:
        """The JSON of `lock --check`, whose exit code must agree with it."""
        result = self.downwind("lock", "--check", "--json", code=None)
        assert result.code == (0 if result.json.get("passed") else 1), result.stdout
        return result.json

    def changed(self) -> dict[str, list[str]]:
        """The reasons for which each pin fails."""
        return {change["column"]: change["reasons"] for change in self.check()["changes"]}

    @property
    def lockfile(self) -> str:
        return (self.path / "downwind.lock").read_text()


class Folder(Team):
    """The same outside git, which is quicker where no history is needed."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def change(self, subject: str, files: Files, author: str = "", date: str = "") -> str:
        self.write(files)
        return ""


def plain_team(
    folder: Path, files: Files, *others: str, dialect: str = "duckdb", in_git: bool = True
) -> Team:
    """A committed project of plain SQL that lists its neighbours `others`."""
    team = Team(folder) if in_git else Folder(folder)
    listed = ", ".join(f"../{name}" for name in others)
    team.change(
        "Start", {"downwind.yml": f"dialect: {dialect}\nrepositories: [{listed}]\n", **files}
    )
    return team


def dbt_team(folder: Path, files: Files, *others: str, in_git: bool = True) -> Team:
    """The same for dbt. The project and its database have the folder's name."""
    team = Team(folder) if in_git else Folder(folder)
    settings = {path: text.replace("shop", folder.name) for path, text in DBT_FILES.items()}
    listed = ", ".join(f"../{name}" for name in others)
    team.change("Start", {**settings, "downwind.yml": f"repositories: [{listed}]\n", **files})
    return team


plain_folder = partial(plain_team, in_git=False)
dbt_folder = partial(dbt_team, in_git=False)


def term(name: str = "lifetime value", columns: str = "ltv.total", **fields: str) -> Files:
    """A definitions.yml with one term."""
    fields = {"definition": "What a customer has paid.", "owner": "Finance", **fields}
    lines = "".join(f"    {key}: {value}\n" for key, value in fields.items())
    return {
        "definitions.yml": (
            f"version: 1\nterms:\n  - name: {name}\n    columns: [{columns}]\n{lines}"
        )
    }
