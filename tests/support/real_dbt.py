"""Real dbt. Starting it takes seconds, so all commands go to one dbt_server.py."""

import atexit
import json
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from support.programs import Result, environment


@cache
def _server() -> subprocess.Popen[str]:
    server = subprocess.Popen(
        [sys.executable, "-P", Path(__file__).with_name("dbt_server.py")],
        env=environment(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
    atexit.register(server.communicate)
    return server


def dbt(
    *arguments: str | Path, cwd: Path, env: Mapping[str, str] | None = None, code: int | None = 0
) -> Result:
    """Run a command of dbt. The options are as for `run`."""
    words = ["dbt", "--no-use-colors", *map(str, arguments)]
    with tempfile.TemporaryDirectory() as folder:
        outputs = [f"{folder}/stdout", f"{folder}/stderr"]
        request = {"words": words, "cwd": str(cwd), "env": environment(env), "outputs": outputs}
        print(json.dumps(request), file=_server().stdin, flush=True)
        answer = _server().stdout.readline()
        assert answer, "dbt_server.py has ended"
        result = Result(int(answer), *(Path(path).read_text() for path in outputs))
    return result.expect(code, words)


def dbt_results(project: Path) -> list[Any]:
    """What became of each node in the last run."""
    return json.loads((project / "target/run_results.json").read_text())["results"]
