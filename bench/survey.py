"""Measure how much of real projects downwind understands, and whether it survives their history.

Each argument is a project's folder in a git checkout, with its packages installed, optionally
followed by `=DIALECT`.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

BINARY = Path(__file__).resolve().parent.parent / "build" / "downwind"
HANG_SECONDS = 60


def run(project: str, *arguments: str) -> tuple[dict[str, Any], float]:
    """The JSON report and the seconds it took. A crash or a hang raises."""
    folder, _, dialect = project.partition("=")
    command = [str(BINARY), *arguments, "--json", "-C", folder]
    command += ["--dialect", dialect] if dialect else []
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, timeout=HANG_SECONDS, check=False)
    if done.returncode not in (0, 3):
        raise subprocess.CalledProcessError(done.returncode, command)
    return json.loads(done.stdout), time.perf_counter() - start


def coverage(project: str) -> bool:
    status, _ = run(project, "status")
    models, analysed = status["models"], status["analysed"]
    print(f"{project}: {analysed} of {models} ({100 * analysed / max(models, 1):.1f}%)")
    return True


def model_commits(project: str, count: int) -> list[str]:
    log = ["git", "log", "--no-merges", "--min-parents=1", "--format=%H", f"-{count}"]
    folder = project.partition("=")[0]
    paths = ["--", ":(top,glob)**/models/**/*.sql"]
    return subprocess.check_output([*log, *paths], cwd=folder, text=True).split()


def history(project: str, count: int) -> bool:
    """Diffs each commit against its parent, and against itself."""
    faults, errors, slowest = 0, 0, 0.0
    commits = model_commits(project, count)
    for commit in commits:
        try:
            report, seconds = run(project, "diff", "--base", f"{commit}^", "--head", commit)
            itself, _ = run(project, "diff", "--base", commit, "--head", commit)
        except subprocess.SubprocessError as error:
            print(f"{project}: {commit}: {error}")
            faults += 1
            continue
        slowest = max(slowest, seconds)
        if "error" in report or "error" in itself:
            errors += 1
        elif itself["relations"] or itself["rebuild"]["models"] or itself["refusals"]:
            print(f"{project}: {commit} differs from itself")
            faults += 1
    print(
        f"{project}: {len(commits)} commits, {faults} faults, {errors} could not run,"
        f" slowest {slowest:.2f} s"
    )
    return faults == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["coverage", "history"])
    parser.add_argument("projects", nargs="+", metavar="FOLDER[=DIALECT]")
    parser.add_argument("--commits", type=int, default=100)
    args = parser.parse_args()
    passed = [
        coverage(project) if args.measure == "coverage" else history(project, args.commits)
        for project in args.projects
    ]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
