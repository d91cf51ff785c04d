import argparse
import sys
from contextlib import ExitStack

from differential.check import check_seeds
from differential.engines import duckdb_engine, postgres_engine
from support.postgres import temporary_postgres
from support.programs import BUILD


def main() -> int:
    parser = argparse.ArgumentParser(prog="differential", description="Look for false proofs.")
    parser.add_argument("--pairs", type=int, default=100_000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--engine", choices=["duckdb", "postgres"], default="duckdb")
    args = parser.parse_args()

    with ExitStack() as stack:
        if args.engine == "postgres":
            engine = postgres_engine(stack.enter_context(temporary_postgres()).connect())
        else:
            engine = duckdb_engine()
        seeds = range(args.first_seed, args.first_seed + args.pairs)
        outcome = check_seeds(BUILD / "downwind", engine, seeds)
    for false_proof in outcome.false_proofs:
        print(false_proof, end="\n\n")
    print(", ".join(f"{count} {name}" for name, count in sorted(outcome.counts.items())))
    return 1 if outcome.false_proofs else 0


if __name__ == "__main__":
    sys.exit(main())
