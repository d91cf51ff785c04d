"""Run libFuzzer targets one after another, seeded from the cases under tests/cases/."""

import argparse
import hashlib
import json
import os
import re
import resource
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
CASES = HERE.parent / "tests" / "cases"
# In the order of dialect_at. The SQL targets take the first byte's remainder as the dialect.
DIALECTS = ["snowflake", "bigquery", "postgres", "redshift", "duckdb", "databricks", "trino"]
LONGEST_INPUT = 4096
STACK_BYTES = 256 << 20  # that of a worker, which the nesting limits assume
STATEMENT = re.compile(r"\(*(select|with|from|values|create|insert|update|delete|merge)\b", re.I)


def case_inputs() -> Iterator[tuple[str, str]]:
    """The command line and the input of each case."""
    for path in sorted(CASES.rglob("*.txt")):
        for block in re.findall(
            r"^([^#\n].*)\n((?:.*\n)*?)----\n(?:.+\n?)*", path.read_text(), re.M
        ):
            yield block[0], block[1]
    for path in sorted(CASES.rglob("*.jsonl")):
        for case in map(json.loads, path.read_text().splitlines()):
            texts = [case[key] for key in ("sql", "before", "after") if key in case]
            yield case.get("dialect", "duckdb"), "\n;".join(texts)


def jinja_seeds() -> Iterator[str]:
    for _, text in case_inputs():
        macros, _, templates = text.rpartition("====\n")
        for template in [templates, *templates.splitlines()]:
            if re.search(r"\{[{%#]", template):
                yield f"{macros}\f{template}" if macros else template


def sql_seeds() -> Iterator[str]:
    for command, text in case_inputs():
        dialect = next((name for name in DIALECTS if name in command), "duckdb")
        choice = chr(len(DIALECTS) * 7 + DIALECTS.index(dialect))
        text = text.replace("\n==>\n", "\n;")
        for piece in [text, *text.splitlines()]:
            if command.startswith("expr"):
                yield f"{choice}select {piece} from t"
            elif STATEMENT.match(piece.strip()) and "{{" not in piece:
                yield choice + piece


def python_seeds() -> Iterator[str]:
    for _, text in case_inputs():
        yield from re.findall(r"^== .*\.py\n((?:(?!== ).*\n)*)", text, re.M)
    for path in sorted(CASES.glob("python/*.in")):
        for part in path.read_text().split("\n\n"):
            yield f"from airflow import DAG as show\n{part}"


SEEDS = {"jinja": jinja_seeds, "python": python_seeds}


def fuzz(build: Path, target: str, seconds: int) -> bool:
    corpus = build / "corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in SEEDS.get(target, sql_seeds)():
        data = seed.encode()[:LONGEST_INPUT]
        (corpus / hashlib.sha1(data).hexdigest()).write_bytes(data)
    options = {
        "max_total_time": seconds,
        "max_len": LONGEST_INPUT,
        "timeout": 10,
        "rss_limit_mb": 2048,
        "dict": HERE / (f"{target}.dict" if target in SEEDS else "sql.dict"),
        "artifact_prefix": f"{build / target}-",
        "print_final_stats": 1,
        "verbosity": 0,
    }
    flags = [f"-{name}={value}" for name, value in options.items()]
    environment = {"UBSAN_OPTIONS": "print_stacktrace=1", **os.environ}
    command = [str(build / "fuzz" / f"fuzz_{target}"), *flags, str(corpus)]
    return subprocess.run(command, env=environment, check=False).returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder configured with DOWNWIND_FUZZ")
    parser.add_argument("seconds", type=int, help="for each target")
    parser.add_argument("targets", nargs="+")
    arguments = parser.parse_args()

    _, most = resource.getrlimit(resource.RLIMIT_STACK)
    stack = STACK_BYTES if most == resource.RLIM_INFINITY else min(STACK_BYTES, most)
    resource.setrlimit(resource.RLIMIT_STACK, (stack, most))
    clean = [fuzz(arguments.build, target, arguments.seconds) for target in arguments.targets]
    return 0 if all(clean) else 1


if __name__ == "__main__":
    sys.exit(main())
