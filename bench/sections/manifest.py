"""A manifest of 100 MB."""

import json
import math
import re
from pathlib import Path

from bench.harness import Bench
from bench.peers import compiled

ORDER = 80

SIZE = 100_000_000


def write_large_manifest(source: Path, folder: Path) -> None:
    """Repeat the nodes of a real manifest under other names."""
    manifest = json.loads(source.read_text())
    parts = {key: json.dumps(manifest[key]) for key in ("nodes", "parent_map", "child_map")}
    for copy in range(1, math.ceil(SIZE / sum(map(len, parts.values())))):
        for key, text in parts.items():
            manifest[key] |= json.loads(re.sub(r"m(\d{5})(?![\da-f])", rf"m\1x{copy}", text))
    folder.mkdir()
    (folder / "manifest.json").write_text(json.dumps(manifest))


def run(bench: Bench) -> None:
    source = compiled(bench) / "head/target/manifest.json"
    name = f"compiled/{bench.shape.name}-large"
    folder = bench.kept(name, lambda folder: write_large_manifest(source, folder))
    size = (folder / "manifest.json").stat().st_size / 1e6
    sides = ["--base-artifacts", ".", "--head-artifacts", ".", "--threads", "1"]
    task = f"load a manifest of {size:.0f} MB twice and compare the two, on one thread"
    both = bench.downwind(task, folder, "diff", "-C", ".", *sides)
    work = "loading a manifest, per 100 MB and with its share of the comparison"
    bench.under(work, both, 1, scale=SIZE / 1e6 / size / 2)
