"""Fixtures and options that all tests share."""

import os
from collections.abc import Iterator
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support.cases import UPDATE_VARIABLE  # noqa: E402
from support.postgres import Postgres, temporary_postgres  # noqa: E402
from support.project import DBT_FILES, Project  # noqa: E402


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--update", action="store_true", help="rewrite the outputs in case files")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("--update"):
        os.environ[UPDATE_VARIABLE] = "1"


@pytest.fixture
def project(tmp_path: Path) -> Project:
    """An empty git repository."""
    return Project(tmp_path / "project")


@pytest.fixture
def dbt_project(project: Project) -> Project:
    """A dbt project named `shop` on DuckDB, with no models and nothing committed."""
    project.write(DBT_FILES)
    return project


@pytest.fixture(scope="session")
def postgres() -> Iterator[Postgres]:
    with temporary_postgres() as server:
        yield server
