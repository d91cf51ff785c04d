"""The page, in headless Chromium without a GPU."""

import json
import subprocess
from pathlib import Path

from bench.harness import Bench
from bench.peers import UnavailableError, program

ORDER = 95

ROOT = Path(__file__).parents[2]


def judge_page(bench: Bench, python: Path, name: str, page: Path) -> None:
    command = [str(python), "-m", "bench.paint_page", str(page)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise UnavailableError(done.stderr.strip().splitlines()[-1])
    times = json.loads(done.stdout)
    paint, frame, megabytes = times["paint"] / 1000, times["frame"], page.stat().st_size / 1e6
    bench.target(name, "paints within 1 s", lambda: (f"{paint:.2f} s", paint < 1))
    target = "a frame within 50 ms, at any zoom"
    bench.target(name, target, lambda: (f"{frame:.0f} ms", round(frame) <= 50))
    bench.target(name, "under 10 MB", lambda: (f"{megabytes:.1f} MB", megabytes < 10))


def run(bench: Bench) -> None:
    project, size = bench.generated(), f"{bench.shape.models:,} models"
    python, folder = program(bench, "playwright", "python"), bench.work / "pages"
    bench.downwind(f"`build`, {size}", project, "build", "--out-dir", folder)
    bench.downwind(f"`diff --html`, {size}", project, "diff", "--html", folder / "change.html")
    if not bench.prepares_only:
        judge_page(bench, python, f"`graph.html`, {size}", folder / "graph.html")
        judge_page(bench, python, f"`diff --html`, {size}", folder / "change.html")
