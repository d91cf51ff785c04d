"""Measure downwind and its peers side by side, and print the tables as Markdown."""

import argparse
import importlib
import os
import pkgutil
import platform
import subprocess
import sys
from pathlib import Path
from types import ModuleType

from bench import real, sections
from bench.generate import Shape
from bench.harness import Bench
from bench.peers import REQUIREMENTS, UnavailableError
from bench.tables import results_table, verdicts_table

ROOT = Path(__file__).resolve().parent.parent


def find_sections() -> dict[str, ModuleType]:
    names = [module.name for module in pkgutil.iter_modules(sections.__path__)]
    modules = {name: importlib.import_module(f"bench.sections.{name}") for name in names}
    return dict(sorted(modules.items(), key=lambda item: (item[1].ORDER, item[0])))


def parse_arguments(known: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    add = parser.add_argument
    add("--only", default="", metavar="SECTION,...", help=", ".join(known))
    add("--work", type=Path, default=ROOT / "build/bench", help="keeps what is set up")
    add("--binary", type=Path, default=ROOT / "build/downwind")
    add("--models", type=int, default=Shape.models, help="fewer, to try a section out")
    add("--project", action="append", default=[], metavar=real.SYNTAX)
    add("--peer", action="append", default=[], metavar="NAME=REQUIREMENT", help="another version")
    add("--prepare", action="store_true", help="set everything up, and time nothing")
    arguments = parser.parse_args()
    arguments.only = arguments.only.replace(",", " ").split() or known
    arguments.peer = dict(peer.partition("=")[::2] for peer in arguments.peer)
    for given, choices in ((arguments.only, known), (arguments.peer, list(REQUIREMENTS))):
        if unknown := set(given) - set(choices):
            parser.error(f"unknown: {', '.join(sorted(unknown))}; choose from {', '.join(choices)}")
    if not arguments.binary.is_file():
        parser.error(f"there is no {arguments.binary}; run `make` first")
    return arguments


def describe_machine(binary: Path) -> str:
    version = subprocess.check_output([binary, "--version"], text=True).strip()
    return (
        f"{version} on {platform.system()} {platform.machine()}, {os.cpu_count()} processors,"
        f" load {os.getloadavg()[0]:.1f} at the start. Wall time is the median of the runs and CPU"
        " time their mean, each run in a fresh process with no cache of its own on disk. The jobs"
        " of a table take turns, in several rounds.\n"
    )


def main() -> int:
    known = find_sections()
    arguments = parse_arguments(list(known))
    bench = Bench(
        arguments.binary.resolve(),
        arguments.work.resolve(),
        Shape(arguments.models, arguments.models * Shape.changed // Shape.models),
        arguments.project,
        arguments.peer,
        arguments.prepare,
    )
    if not bench.prepares_only:
        print(describe_machine(bench.binary), flush=True)
    failed, verdicts = False, []
    for name in arguments.only:
        try:
            known[name].run(bench)
        except UnavailableError as error:
            bench.not_run(name, "the rest of this section", str(error))
            print(f"{name}: {error}", file=sys.stderr)
            failed = True
        results, judged = bench.finish_section()
        verdicts += judged
        failed |= any(row.failure and row.job.tool == "downwind" for row in results)
        if not bench.prepares_only:
            title = (known[name].__doc__ or name).splitlines()[0].rstrip(".")
            print(f"### {title}\n\n{results_table(results)}", flush=True)
    if not bench.prepares_only:
        print(f"### Targets\n\n{verdicts_table(verdicts)}", end="")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
