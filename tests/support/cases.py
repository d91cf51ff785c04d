"""Case files under tests/cases/: blocks of a command line, an input and the expected output.

    # Comments and blank lines may come before a block.
    diff dialect=duckdb vars='{a: 1}'
    the input, on any number of lines
    ----
    the expected output, up to a blank line

An output line that is a lone `.` stands for a blank one. `pytest --update` rewrites the outputs
that differ, and never a command line or an input.
"""

import fcntl
import json
import os
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from support.programs import ROOT

CASES = ROOT / "tests" / "cases"
SEPARATOR = "----"
DIALECTS = ["snowflake", "bigquery", "postgres", "redshift", "duckdb", "databricks", "trino"]
UPDATE_VARIABLE = "DOWNWIND_UPDATE_CASES"


@dataclass(frozen=True)
class Case:
    path: Path
    index: int
    line: int
    command: str
    options: dict[str, str]  # a word without `=` has the value ""
    input: str
    expected: str
    output_lines: slice

    def files(self) -> dict[str, str]:
        """The input as files, each after a line `== path`."""
        parts = re.split(r"^== (.+)\n", self.input + "\n", flags=re.MULTILINE)
        return dict(zip(parts[1::2], parts[2::2], strict=True))

    def check(self, actual: str) -> None:
        """Compare with the expected output, or replace that under --update."""
        actual = actual.rstrip("\n")
        if actual != self.expected and os.environ.get(UPDATE_VARIABLE):
            self._rewrite(actual)
        else:
            assert actual == self.expected, f"{self.path}:{self.line}"

    def _rewrite(self, actual: str) -> None:
        with self.path.open("r+", encoding="utf-8") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            lines = file.read().split("\n")
            current = _parse(self.path, lines)[self.index]
            output = actual.split("\n") if actual else []
            lines[current.output_lines] = [line or "." for line in output]
            file.seek(0)
            file.write("\n".join(lines))
            file.truncate()


def _parse(path: Path, lines: list[str]) -> list[Case]:
    cases: list[Case] = []
    at = 0
    while at < len(lines):
        if not lines[at] or lines[at].startswith("#"):
            at += 1
            continue
        try:
            separator = lines.index(SEPARATOR, at)
        except ValueError:
            raise ValueError(f"{path}:{at + 1}: this case has no {SEPARATOR} line") from None
        end = separator + 1
        while end < len(lines) and lines[end]:
            end += 1
        output = slice(separator + 1, end)
        command, *words = shlex.split(lines[at])
        options = {name: value for name, _, value in (word.partition("=") for word in words)}
        given = "\n".join(lines[at + 1 : separator])
        expected = "\n".join("" if line == "." else line for line in lines[output])
        cases.append(Case(path, len(cases), at + 1, command, options, given, expected, output))
        at = end
    return cases


def read_cases(pattern: str) -> list[Case]:
    """The cases of the files that match a glob such as `sql/*.txt`."""
    cases = [
        case
        for path in sorted(CASES.glob(pattern))
        for case in _parse(path, path.read_text(encoding="utf-8").split("\n"))
    ]
    assert cases, f"no case matches {pattern}"
    return cases


def read_json_lines(name: str) -> list[Any]:
    return [json.loads(line) for line in (CASES / name).read_text(encoding="utf-8").splitlines()]


def each_case(pattern: str, only: Callable[[Case], bool] | None = None) -> pytest.MarkDecorator:
    """Run a test once for each case, passed as its argument `case`."""
    cases = list(filter(only, read_cases(pattern)))
    return pytest.mark.parametrize("case", cases, ids=lambda case: f"{case.path.stem}:{case.line}")
