"""Other tools, each in an environment of its own, and the compiled project that some need."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from bench.generate import Shape, generate, git
from bench.harness import Bench
from bench.measure import Job, Result, environment, settle, without_network, words

REQUIREMENTS = {
    "dbt-core": "dbt-core==1.11.7 dbt-duckdb==1.10.1",
    # The last release of version 2 that PyPI holds whole. Later ones fetch their program from the
    # vendor as they are installed.
    "dbt2": "dbt-core==2.0.0a4",
    "dbt-plan": "dbt-plan==0.18.3",
    "dlin": "dlin-cli==0.2.6",
    "duckdb": "duckdb==2.0.1",
    "parrant": "parrant==0.21.1",
    "playwright": "playwright==1.66.1",
    "sqlglot": "sqlglot[c]==30.30.0",
    "zhao": "zhao-cli==0.5.6",
}


class UnavailableError(Exception):
    """A peer cannot be installed, or cannot prepare what it needs."""


def call(*command: str | Path, folder: Path | None = None) -> None:
    done = subprocess.run(
        command, cwd=folder, env=environment(), capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        lines = (done.stdout + done.stderr).strip().splitlines() or ["no output"]
        raise UnavailableError(lines[-1].strip())


def requirements(bench: Bench, peer: str) -> list[str]:
    return bench.requirements.get(peer, REQUIREMENTS[peer]).split()


def program(bench: Bench, peer: str, name: str) -> Path:
    wanted = requirements(bench, peer)

    def install(folder: Path) -> None:
        call(sys.executable, "-m", "venv", folder)
        call(folder / "bin/python", "-m", "pip", "install", "--quiet", *wanted)

    version = wanted[0].rpartition("=")[2]
    return bench.kept(f"peers/{peer}-{version}", install) / "bin" / name


def run_peer(bench: Bench, name: str, job: Job) -> Result:
    """Time a job whose `tool` is a peer, and whose `command` holds the arguments of `name`."""
    tool = requirements(bench, job.tool)[0].replace("==", " ")
    try:
        command = f"{words(program(bench, job.tool, name))} {job.command}"
    except UnavailableError as error:
        return bench.not_run(tool, job.task, f"it could not be installed: {error}")
    return bench.measure(replace(job, tool=tool, command=command, is_peer=True))


def cold_dbt(bench: Bench, peer: str, task: str, folder: Path, *arguments: str | Path) -> Result:
    """dbt with an empty target folder, which is outside the project."""
    scratch = bench.work / "dbt-scratch"
    paths = ["--target-path", str(scratch / "target"), "--log-path", str(scratch / "logs")]
    command, before = words(*arguments, *paths), words("rm", "-rf", scratch)
    job = Job(peer, task, command, folder, before=before)
    return run_peer(bench, "dbt", job)


def write_catalog(target: Path, shape: Shape) -> None:
    """What `dbt docs generate` would write, had the project been built."""
    manifest = json.loads((target / "manifest.json").read_text())
    names = enumerate(["id", *shape.measures], 1)
    columns = {name: {"name": name, "type": "DOUBLE", "index": index} for index, name in names}

    def tables(section: str) -> dict[str, object]:
        return {
            key: {
                "unique_id": key,
                "metadata": {part: node[part] for part in ("database", "schema", "name")},
                "columns": columns,
            }
            for key, node in manifest[section].items()
            if node["resource_type"] != "test"
        }

    catalog = {"metadata": {}, "nodes": tables("nodes"), "sources": tables("sources")}
    (target / "catalog.json").write_text(json.dumps(catalog))


def compiled(bench: Bench) -> Path:
    """A folder with the usual project compiled at its `base` and at its `head`."""

    def compile_project(project: Path) -> None:
        dbt = program(bench, "dbt-core", "dbt")
        call(*without_network(), dbt, "compile", "-s", "resource_type:model", folder=project)
        write_catalog(project / "target", bench.shape)

    def make(folder: Path) -> None:
        base, head = folder / "base", folder / "head"
        generate(head, bench.shape)
        git(head, "stash", "-q")
        compile_project(head)
        shutil.copytree(head, base, ignore=shutil.ignore_patterns(".git"))
        git(head, "stash", "pop", "-q")
        compile_project(head)
        settle(head)

    return bench.kept(f"compiled/{bench.shape.name}", make)
