"""What a section works with: folders that are kept between runs, timings and targets.

A section only names its jobs and targets. `finish_section` times the jobs together, and judges.
"""

import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from bench.generate import Shape, generate
from bench.measure import Job, Result, first_run, settle, take_turns, words
from bench.tables import Verdict

Quantity = Literal["wall", "megabytes"]
UNITS = {"wall": "s", "megabytes": "MB"}
# The figure in words and whether it meets the target, or None if there is no figure.
Outcome = tuple[str, bool] | None
SOME_FILE_IS_MISSING = 123  # from xargs, in a partial clone


@dataclass
class Bench:
    binary: Path
    work: Path
    shape: Shape  # of the usual project
    real_projects: list[str]
    requirements: dict[str, str]  # by peer, in place of the pinned ones
    prepares_only: bool
    results: list[Result] = field(default_factory=list)  # of the current section
    targets: list[tuple[str, str, Callable[[], Outcome]]] = field(default_factory=list)

    def kept(self, name: str, make: Callable[[Path], object]) -> Path:
        """A folder that `make` creates once. Later runs find it in the work folder."""
        folder = self.work / name
        stamp = folder.with_name(f"{folder.name}.ready")
        if not (stamp.exists() and folder.exists()):
            print(f"preparing {name}", file=sys.stderr)
            stamp.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
            folder.parent.mkdir(parents=True, exist_ok=True)
            make(folder)
            stamp.touch()
        return folder

    def generated(self, **changes: int) -> Path:
        """The usual project, or one that differs in these fields of its Shape. Do not edit it."""
        shape = replace(self.shape, **changes)

        def make(folder: Path) -> None:
            generate(folder, shape)
            settle(folder)

        return self.kept(f"projects/{shape.name}", make)

    def measure(self, job: Job) -> Result:
        """Runs the job once, and adds a row to the section's table."""
        if self.prepares_only:
            return Result(job, failure="only prepared")
        print(f"trying {job.tool}: {job.task}", file=sys.stderr)
        self.results.append(first_run(job))
        return self.results[-1]

    def not_run(self, tool: str, task: str, reason: str) -> Result:
        self.results.append(Result(Job(tool, task, "", self.work), failure=reason))
        return self.results[-1]

    def downwind(
        self, task: str, folder: Path, *arguments: str | Path, codes: tuple[int, ...] = (0,)
    ) -> Result:
        return self.measure(Job("downwind", task, words(self.binary, *arguments), folder, codes))

    def floor(self, folder: Path, of: str = "") -> Result:
        task = f"`git status`, then `cat` of every file {of}".strip()
        command = "git status && git ls-files -z | xargs -0 cat"
        return self.measure(Job("floor", task, command, folder, codes=(0, SOME_FILE_IS_MISSING)))

    def at_most(
        self, work: str, own: Result, times: float, other: Result, of: str, by: Quantity = "wall"
    ) -> None:
        """A target: `own` takes at most so many times what `other`, described as `of`, takes."""

        def outcome() -> Outcome:
            if own.failure or other.failure or other.timed_out or (own.timed_out and by != "wall"):
                return None
            ratio = getattr(own, by) / getattr(other, by)
            return f"{ratio:.2f} times", ratio <= times and not own.timed_out

        own.is_in_a_ratio = other.is_in_a_ratio = True
        self.target(work, f"at most {times:g} times {of}", outcome)

    def faster(self, work: str, own: Result, times: float, other: Result, than: str) -> None:
        """A target: `own` is at least so many times faster than `other`."""

        def outcome() -> Outcome:
            if own.failure or other.failure or own.timed_out:
                return None
            ratio = other.wall / own.wall
            return f"{'over ' if other.timed_out else ''}{ratio:.2f} times", ratio >= times

        own.is_in_a_ratio = other.is_in_a_ratio = True
        how_much = "" if times == 1 else f"{times:g} times "
        self.target(work, f"{how_much}faster than {than}", outcome)

    def under(
        self, work: str, own: Result, limit: float, by: Quantity = "wall", scale: float = 1
    ) -> None:
        """A target in seconds or megabytes, for the figure times `scale`."""

        def outcome() -> Outcome:
            if own.failure or own.timed_out:
                return None
            value = getattr(own, by) * scale
            return f"{value:.3g} {UNITS[by]}", value < limit

        self.target(work, f"under {limit:g} {UNITS[by]}", outcome)

    def target(self, work: str, target: str, outcome: Callable[[], Outcome]) -> None:
        """A target of any kind. `outcome` is called once the section's jobs are timed."""
        self.targets.append((work, target, outcome))

    def finish_section(self) -> tuple[list[Result], list[Verdict]]:
        results, targets = self.results, self.targets
        self.results, self.targets = [], []
        take_turns(results)
        verdicts = []
        for work, target, outcome in targets:
            if figure := outcome():
                measured, is_met = figure
                verdicts.append(Verdict(work, target, measured, "met" if is_met else "missed"))
            else:
                verdicts.append(Verdict(work, target, "", "not measured"))
        return results, verdicts
