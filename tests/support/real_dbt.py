"""Real dbt. Importing it takes seconds, so each command runs in a fork of a process that has."""

import gc
import json
import multiprocessing
import os
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from support.programs import Result, environment

TIMEOUT_SECONDS = 600
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    [
        *("dbt.cli.main", "dbt.task.build", "dbt.task.compile", "dbt.task.list"),
        *("dbt.adapters.duckdb", "dbt.adapters.postgres"),
    ]
)


def _become_dbt(words: list[str], cwd: Path, variables: dict[str, str], outputs: Path) -> None:
    from dbt.cli.main import cli

    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(variables)
    time.tzset()
    for descriptor, name in (1, "stdout"), (2, "stderr"):
        os.dup2(os.open(outputs / name, os.O_WRONLY | os.O_CREAT), descriptor)
    gc.disable()  # the process is brief, and collecting would copy every page that it shares
    sys.argv = words
    cli()


def dbt(
    *arguments: str | Path, cwd: Path, env: Mapping[str, str] | None = None, code: int | None = 0
) -> Result:
    """Run a command of dbt. The options are as for `run`."""
    words = ["dbt", "--no-use-colors", *map(str, arguments)]
    with tempfile.TemporaryDirectory() as folder:
        outputs = Path(folder)
        process = FORKS.Process(target=_become_dbt, args=(words, cwd, environment(env), outputs))
        process.start()
        try:
            process.join(TIMEOUT_SECONDS)
        finally:
            process.kill()
            process.join()
        stdout, stderr = ((outputs / name).read_text() for name in ("stdout", "stderr"))
    return Result(process.exitcode, stdout, stderr).expect(code, words)


def dbt_results(project: Path) -> list[Any]:
    """What became of each node in the last run."""
    return json.loads((project / "target/run_results.json").read_text())["results"]
