"""Runs each command of real dbt in a fork of this process, which has paid for dbt's start.

Each line of input is a request as JSON, and is answered by the command's exit code.
"""

import gc
import importlib
import json
import os
import signal
import sys
import tempfile
from pathlib import Path

from dbt.cli.main import cli, dbtRunner
from dbt_common.tests import enable_test_caching

TIMEOUT_SECONDS = 600
SAMPLE = {
    "dbt_project.yml": "{name: sample, profile: sample}",
    "models/a.sql": "select {{ 1 }} as id",
    "models/a.yml": "models: [{name: a, columns: [{name: id, data_tests: [unique]}]}]",
    "seeds/b.csv": "id\n1\n",
}


def warm_up() -> None:
    """dbt's first parse builds its validators. With its switch for tests, it keeps its macros."""
    enable_test_caching()
    importlib.import_module("dbt.task.build")
    with tempfile.TemporaryDirectory() as folder:
        server = {"host": folder, "port": 1, "user": "", "password": ""}  # a parse never connects
        outputs = {
            "duckdb": {"type": "duckdb", "path": ":memory:"},
            "postgres": {"type": "postgres", **server, "dbname": "a", "schema": "a"},
        }
        profiles = json.dumps({"sample": {"outputs": outputs}})
        for name, text in {"profiles.yml": profiles, **SAMPLE}.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(text)
        options = [f"--project-dir={folder}", f"--profiles-dir={folder}", "--quiet"]
        options += ["--no-static-parser"]  # it starts a pool of threads
        for adapter in outputs:
            outcome = dbtRunner().invoke(["parse", "--target", adapter, *options])
            assert outcome.success, outcome.exception


def become_dbt(words: list[str], cwd: str, env: dict[str, str], outputs: list[str]) -> None:
    signal.alarm(TIMEOUT_SECONDS)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for descriptor, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    sys.argv = words
    cli()  # it ends the process


def main() -> None:
    gc.disable()  # a collection in a fork would copy every page that it shares
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    warm_up()
    threads = list(Path("/proc/self/task").glob("*"))
    assert len(threads) <= 1, "a fork would wait for ever for threads that it does not have"
    gc.freeze()
    for line in sys.stdin:
        if child := os.fork():
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), file=answers)
        else:
            become_dbt(**json.loads(line))


if __name__ == "__main__":
    main()
