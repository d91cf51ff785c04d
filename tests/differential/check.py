"""Asks downwind about pairs of queries, and tries to refute each claim."""

import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from differential.edit import edit
from differential.engines import SCHEMA, Engine, QueryError
from differential.generate import Generator
from differential.sql import to_sql
from differential.tree import Node, is_valid
from support.programs import run
from support.project import Project

BATCH = 500
# PostgreSQL's ids of varchar and text. A union of the two takes its first branch's type, and
# docs/equivalence.md assumes that away where the types are unknown.
AS_TEXT = {"1043": "25"}
SET_OPERATION = re.compile(r"\b(union|intersect|except)\b")


@dataclass(frozen=True)
class Pair:
    seed: int
    base: Node
    head: Node

    def sql(self, dialect: str) -> tuple[str, str]:
        return to_sql(self.base, self.seed, dialect), to_sql(self.head, -self.seed - 1, dialect)


@dataclass(frozen=True)
class Claim:
    """The rows are the same, and so are all columns that are not flagged."""

    flagged: frozenset[str]
    equivalent: bool
    knew_types: bool = True


@dataclass
class Outcome:
    counts: Counter = field(default_factory=Counter)
    false_proofs: list[str] = field(default_factory=list)


def make_pair(seed: int) -> Pair:
    generator = Generator(random.Random(seed))
    base = generator.query()
    return Pair(seed, base, edit(generator, base))


def claim_of(relation: dict | None) -> Claim | None:
    if relation is None:
        return Claim(frozenset(), True)
    if relation["rows"]["semantic"] != "equivalent":
        return None
    flagged = (c["name"] for c in relation["columns"] if c.get("semantic") != "equivalent")
    return Claim(frozenset(flagged), relation["semantic"] == "equivalent")


def ask(binary: Path, dialect: str, texts: list[tuple[str, str]]) -> list[list[Claim]]:
    """The claims about each pair, made with the tables' columns known and with them unknown."""
    claims: list[list[Claim]] = [[] for _ in texts]
    for schema in (SCHEMA, ""):
        with tempfile.TemporaryDirectory() as folder:
            project = Project(Path(folder))
            project.write({"downwind.yml": f"dialect: {dialect}\n", "schema.sql": schema})
            project.commit({f"q{i}.sql": base for i, (base, _) in enumerate(texts)})
            project.write({f"q{i}.sql": head for i, (_, head) in enumerate(texts)})
            report = run(binary, "diff", "--base", "HEAD", "--json", cwd=project.path).json
        listed = {relation["name"]: relation for relation in report["relations"]}
        for i, about in enumerate(claims):
            claim = claim_of(listed.get(f"q{i}"))
            if claim:
                about.append(replace(claim, knew_types=bool(schema)))
    return claims


def refutes(claim: Claim, base, head) -> bool:
    if claim.equivalent and set(base.types) != set(head.types):
        return True
    columns = [name for name in {**base.types, **head.types} if name not in claim.flagged]
    if not all(name in base.types and name in head.types for name in columns):
        return True
    (base_types, base_rows), (head_types, head_rows) = base.bag(columns), head.bag(columns)
    if not claim.knew_types:
        base_types, head_types = (
            [AS_TEXT.get(t, t) for t in ts] for ts in (base_types, head_types)
        )
    return base_types != head_types or base_rows != head_rows


def judge(engine: Engine, texts: list[tuple[str, str]], claims: list[list[Claim]]) -> list[str]:
    """For each pair: rejected, refuted, differed or agreed."""
    verdicts = ["agreed"] * len(texts)
    for database in engine.databases:
        engine.load(database)
        for i, (base_sql, head_sql) in enumerate(texts):
            if verdicts[i] != "agreed" and not (verdicts[i] == "differed" and claims[i]):
                continue
            try:
                base, head = engine.run(base_sql), engine.run(head_sql)
            except QueryError:
                verdicts[i] = "rejected"
                continue
            # A set operation can bring 1 and 1.00 together in one column of PostgreSQL, which is
            # then free to keep either, or to sort either first.
            if engine.dialect == "postgres" and SET_OPERATION.search(base_sql + head_sql):
                base, head = base.by_value(), head.by_value()
            if any(refutes(claim, base, head) for claim in claims[i]):
                verdicts[i] = "refuted"
            elif refutes(Claim(frozenset(), True), base, head):
                verdicts[i] = "differed"
    return verdicts


def examine(binary: Path, engine: Engine, pairs: list[Pair]):
    texts = [pair.sql(engine.dialect) for pair in pairs]
    claims = ask(binary, engine.dialect, texts)
    return claims, judge(engine, texts, claims)


def without(query: Node, old: Node, new: Node) -> Node:
    if query == old:
        return new
    return replace(query, args=tuple(without(arg, old, new) for arg in query.args))


def smaller_pairs(pair: Pair) -> Iterator[Pair]:
    """Each replaces one node, on both sides, by one of its parts or drops one of its columns."""
    nodes = dict.fromkeys(node for side in (pair.base, pair.head) for _, node in side.paths())
    for node in nodes:
        parts = [a for a in node.args if (a.is_relation, a.type) == (node.is_relation, node.type)]
        if node.kind == "keep":
            parts += [
                replace(node, names=tuple(n for n in node.names if n != name))
                for name in node.names
            ]
        for part in parts:
            base, head = without(pair.base, node, part), without(pair.head, node, part)
            if is_valid(base) and is_valid(head):
                yield Pair(pair.seed, base, head)


def shrink(binary: Path, engine: Engine, pair: Pair) -> Pair:
    while candidates := list(smaller_pairs(pair)):
        _, verdicts = examine(binary, engine, candidates)
        failing = [
            p for p, verdict in zip(candidates, verdicts, strict=True) if verdict == "refuted"
        ]
        if not failing:
            break
        pair = min(failing, key=lambda p: len("".join(p.sql(engine.dialect))))
    return pair


def check_seeds(binary: Path, engine: Engine, seeds: range, most_failures: int = 5) -> Outcome:
    outcome = Outcome()
    for start in range(0, len(seeds), BATCH):
        batch = seeds[start : start + BATCH]
        engine.start_batch(batch[0])
        pairs = [make_pair(seed) for seed in batch]
        for pair, claims, verdict in zip(pairs, *examine(binary, engine, pairs), strict=True):
            outcome.counts[verdict] += 1
            if verdict == "rejected":
                continue
            proved = any(claim.equivalent for claim in claims)
            outcome.counts["proved"] += proved
            outcome.counts["proved in part"] += bool(claims) and not proved
            if verdict == "refuted":
                base, head = shrink(binary, engine, pair).sql(engine.dialect)
                outcome.false_proofs.append(f"-- seed {pair.seed}\n{base};\n-- is not\n{head};")
            if len(outcome.false_proofs) == most_failures:
                return outcome
    return outcome
