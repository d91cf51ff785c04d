"""Against peers in Python, which start from compiled SQL. The time to compile it is left out."""

import shutil
from pathlib import Path

from bench.harness import Bench
from bench.measure import Job, words
from bench.peers import call, compiled, program, run_peer

ORDER = 50

PARSER = Path(__file__).parent.parent / "parse_with_sqlglot.py"


def run(bench: Bench) -> None:
    folder = compiled(bench)
    base, head = folder / "base", folder / "head"
    bench.downwind("`diff`, from the files", bench.generated(), "diff")
    bench.downwind(
        "`diff` of two target folders", head, "diff", "--base-artifacts", base / "target"
    )

    task = "parse the compiled SQL of one revision"
    job = Job("sqlglot", task, words(PARSER, "target/compiled"), head)
    run_peer(bench, "python", job)

    def store_baseline(stored: Path) -> None:
        call(program(bench, "dbt-plan", "dbt-plan"), "snapshot", folder=base)
        shutil.move(base / ".dbt-plan/base", stored)

    baseline = bench.kept(f"compiled/{bench.shape.name}-dbt-plan", store_baseline)
    command = words("check", "--base-dir", baseline)
    task = "`check` against its baseline"
    job = Job("dbt-plan", task, command, head, (0, 2), limit=60)
    run_peer(bench, "dbt-plan", job)

    own = ["--manifest", "target/manifest.json", "--catalog", "target/catalog.json"]
    command = words("impact", *own, "--base-manifest", base / "target/manifest.json")
    task = "`impact` of the change, from two manifests and catalogs"
    run_peer(bench, "parrant", Job("parrant", task, command, head, limit=60))
