"""Against native peers, each below the same question to downwind."""

from bench.harness import Bench
from bench.measure import Job, words
from bench.peers import cold_dbt, compiled, run_peer

ORDER = 40

MODEL, COLUMN = "m00000", "c01"


def against_dbt_2(bench: Bench) -> None:
    project = bench.generated()
    own = bench.downwind("`status`: read, render and analyse the project", project, "status")
    peer = cold_dbt(bench, "dbt2", "`parse`: read the project", project, "parse")
    bench.faster("reading the project", own, 1, peer, "dbt 2")

    own = bench.downwind("`render`: the SQL of every model", project, "render")
    task = "`compile`: the SQL of every model, with no warehouse"
    options = ["--no-introspect", "-s", "resource_type:model"]
    peer = cold_dbt(bench, "dbt2", task, project, "compile", *options)
    bench.faster("the SQL of every model", own, 1, peer, "dbt 2")


def against_zhao(bench: Bench) -> None:
    folder = compiled(bench)
    own = bench.downwind("`diff`, from the files", bench.generated(), "diff")
    command = words("diff", "--state", folder / "base/target/manifest.json")
    task = "`diff` of two manifests, without the time to compile them"
    peer = run_peer(bench, "zhao", Job("zhao", task, command, folder / "head", limit=60))
    bench.faster("what a change does", own, 1, peer, "zhao-cli")


def against_dlin(bench: Bench) -> None:
    project = bench.generated()
    own = bench.downwind("`impact` of a model, from the files", project, "impact", MODEL)
    job = Job("dlin", "`impact` of a model, from the files", f"impact {MODEL} --no-cache", project)
    bench.faster("what reads a model", own, 1, run_peer(bench, "dlin", job), "dlin-cli")

    task = "`impact` of a column, from the files"
    own = bench.downwind(task, project, "impact", f"{MODEL}.{COLUMN}")
    task = "`column downstream`, from a manifest, without the time to compile it"
    command = f"column downstream {MODEL} --column {COLUMN} --no-cache"
    job = Job("dlin", task, command, compiled(bench) / "head", limit=30)
    bench.faster("what reads a column", own, 1, run_peer(bench, "dlin", job), "dlin-cli")


def run(bench: Bench) -> None:
    against_dbt_2(bench)
    against_zhao(bench)
    against_dlin(bench)
