"""Time commands in turns with hyperfine, in a fresh process each time."""

import functools
import json
import os
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Container
from dataclasses import dataclass, field
from pathlib import Path

ROUNDS = 7
ROUNDS_OF_A_SLOW_RIVAL = (2, 5)  # beside its first run
SECONDS_PER_TURN = 0.4
MOST_RUNS_PER_TURN = 5
SLOW_SECONDS = 3
TIMED_OUT = 124

NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
    "DBT_DISABLE_VERSION_CHECK": "1",
}


@dataclass(frozen=True)
class Job:
    tool: str
    task: str  # what it is asked, for the reader of the table
    command: str  # for the shell
    folder: Path
    codes: tuple[int, ...] = (0,)  # the exit codes that mean that it did the work
    before: str = ":"  # runs before each run and is not timed, as to remove a cache
    is_peer: bool = False  # so it runs without a network, where that can be arranged
    limit: int = 300  # seconds


@dataclass
class Result:
    """It fills as the job is run. Until `take_turns`, the figures are those of the first run."""

    job: Job
    walls: list[float] = field(default_factory=list)  # of each run, in seconds
    cpus: list[float] = field(default_factory=list)  # user and system time
    megabytes: float = 0
    failure: str = ""
    timed_out: bool = False  # then `wall` is the limit, and the true figure is larger
    is_in_a_ratio: bool = False

    @property
    def wall(self) -> float:
        return statistics.median(self.walls)

    @property
    def cpu(self) -> float:
        return statistics.mean(self.cpus)


def words(*parts: str | Path) -> str:
    return shlex.join(map(str, parts))


def environment() -> dict[str, str]:
    own = {k: v for k, v in os.environ.items() if not k.startswith(("DOWNWIND_", "DBT_"))}
    return own | NO_TELEMETRY


@functools.cache
def without_network() -> list[str]:
    prefix = ["unshare", "--map-root-user", "--net"]
    tried = subprocess.run(words(*prefix, "true"), shell=True, capture_output=True, check=False)
    return prefix if tried.returncode == 0 else []


def hyperfine(result: Result, command: str, *options: str) -> list[int]:
    """Adds the runs to `result`, and returns their exit codes."""
    job = result.job
    prefix = without_network() if job.is_peer else []
    options += ("--prepare", job.before, "--ignore-failure", "--style", "none")
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "hyperfine.json")
        subprocess.run(
            [*prefix, "hyperfine", *options, "--export-json", str(report), command],
            cwd=job.folder,
            env=environment(),
            capture_output=True,
            check=True,
        )
        figures = json.loads(report.read_text())["results"][0]
    result.walls += figures["times"]
    result.cpus += [figures["user"] + figures["system"]] * len(figures["times"])
    return list(figures["exit_codes"])


def last_line(log: Path) -> str:
    lines = [line.strip() for line in log.read_text(errors="replace").splitlines() if line.strip()]
    errors = [line for line in lines if "error" in line.lower()]
    return (errors or lines or ["no output"])[-1][:200]


def first_run(job: Job) -> Result:
    """Checks the exit code, takes the peak memory and warms the page cache."""
    result = Result(job)
    with tempfile.TemporaryDirectory() as scratch:
        memory, log = Path(scratch, "memory"), Path(scratch, "log")
        timed = words("env", "time", "-f", "%M", "-o", memory, "timeout", str(job.limit))
        checked = f"{timed} sh -c {words(job.command)} >{words(log)} 2>&1"
        (code,) = hyperfine(result, checked, "--runs", "1")
        if code == TIMED_OUT:
            return Result(job, [job.limit], timed_out=True)
        if code not in job.codes:
            return Result(job, failure=f"exit {code}: {last_line(log)}")
        result.megabytes = int(memory.read_text().split()[-1]) * 1024 / 1e6
    return result


@dataclass(frozen=True)
class Turn:
    result: Result
    runs: int
    rounds: Container[int]


def plan_turn(result: Result) -> Turn:
    """Only a slow peer keeps its first run, since what wraps that run is nothing to it."""
    if result.job.is_peer and result.wall > SLOW_SECONDS:
        return Turn(result, 1, ROUNDS_OF_A_SLOW_RIVAL if result.is_in_a_ratio else ())
    runs = round(SECONDS_PER_TURN / max(result.wall, 1e-3))
    result.walls, result.cpus = [], []
    return Turn(result, min(max(runs, 1), MOST_RUNS_PER_TURN), range(ROUNDS))


def take_turns(results: list[Result]) -> None:
    """A machine's speed drifts, so jobs that are compared must be timed over the same stretch."""
    turns = [plan_turn(result) for result in results if not (result.failure or result.timed_out)]
    for number in range(ROUNDS):
        for turn in turns:
            job = turn.result.job
            if number not in turn.rounds or turn.result.failure:
                continue
            codes = set(hyperfine(turn.result, job.command, "--runs", str(turn.runs)))
            if not codes <= set(job.codes):
                turn.result.failure = f"it exited with {sorted(codes)} on later runs"


def settle(folder: Path) -> None:
    """Until its index is newer than a file, git reads that file whole on every `git status`."""
    time.sleep(1.1)
    subprocess.run(["git", "status"], cwd=folder, capture_output=True, check=True)
