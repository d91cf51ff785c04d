"""Find and run the programs under test: downwind and its drivers."""

import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("DOWNWIND_BUILD", "build")

# Apart from every exit code of downwind, so that a sanitizer's report never passes as a finding.
SANITIZER_EXIT_CODE = 99
TIMEOUT_SECONDS = 120

FIXED_ENVIRONMENT = {
    "ASAN_OPTIONS": f"exitcode={SANITIZER_EXIT_CODE}",
    "TSAN_OPTIONS": f"exitcode={SANITIZER_EXIT_CODE}",
    "UBSAN_OPTIONS": f"exitcode={SANITIZER_EXIT_CODE}:print_stacktrace=1",
    "DO_NOT_TRACK": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "test",
    "GIT_AUTHOR_EMAIL": "test@example.invalid",
    "GIT_COMMITTER_NAME": "test",
    "GIT_COMMITTER_EMAIL": "test@example.invalid",
    "TZ": "UTC",
}
HIDDEN_VARIABLES = ("DOWNWIND_", "DBT_", "GIT_", "NO_COLOR", "COLUMNS")


@dataclass(frozen=True)
class Result:
    code: int
    stdout: str
    stderr: str

    @property
    def json(self) -> Any:
        return json.loads(self.stdout)

    def expect(self, code: int | None, command: Sequence[str | Path]) -> "Result":
        crashed = self.code < 0 or self.code == SANITIZER_EXIT_CODE
        if crashed or code not in (None, self.code):
            words = " ".join(map(str, command))
            output = f"{self.stdout[-4000:]}\n{self.stderr}"
            raise AssertionError(f"{words} exited with {self.code}\n{output}")
        return self


def environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """Our environment without the settings of whoever runs the tests."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(HIDDEN_VARIABLES)}
    return {**kept, **FIXED_ENVIRONMENT, **(extra or {})}


def run(
    *command: str | Path,
    stdin: str | bytes = b"",
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    code: int | None = 0,
) -> Result:
    """Run a program. It must exit with `code`; with None, any exit but a crash will do."""
    done = subprocess.run(
        command,
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        cwd=cwd,
        env=environment(env),
        capture_output=True,
        timeout=TIMEOUT_SECONDS,
        check=False,
    )
    result = Result(done.returncode, done.stdout.decode(), done.stderr.decode(errors="replace"))
    return result.expect(code, command)


def downwind(*arguments: str | Path, **options: Any) -> Result:
    """Run the binary. The options are those of `run`."""
    return run(BUILD / "downwind", *arguments, **options)


def driver(name: str, *arguments: str | Path, **options: Any) -> Result:
    """Run the program built from tests/drivers/NAME.c."""
    return run(BUILD / "tests" / name, *arguments, **options)
