"""Random queries, small enough to return rows on tiny tables."""

import itertools
import random

from differential.tree import TABLES, TRUE, Node, call, column, literal

LITERALS = {
    "i": ["0", "1", "2", "3", "(-1)"],
    "d": ["1.50", "2.0", "0.5"],
    "f": ["cast(0.5 as float8)", "cast(2 as float8)"],
    "s": ["'a'", "'b'", "''", "'1'"],
    "b": ["true", "false"],
}
COMPARISONS = ["=", "=", "<>", "<", "<=", ">", ">=", "is distinct from", "is not distinct from"]

# Each is a format string and the types of its arguments. T stands for the result's type, and A for
# any one type.
OF_ANY_TYPE = [
    ("coalesce({0}, {1})", "TT"),
    ("coalesce({0}, {1}, {2})", "TTT"),
    ("nullif({0}, {1})", "TT"),
    ("case when {0} then {1} end", "bT"),
    ("case when {0} then {1} else {2} end", "bTT"),
    ("case when {0} then {1} when {2} then {3} else {4} end", "bTbTT"),
    ("case {0} when {1} then {2} else {3} end", "AATT"),
    ("case when {0} = 1 then {1} when {0} = 2 then {2} else {3} end", "iTTT"),
    ("case when {0} then case when {1} then {2} end else {3} end", "bbTT"),
    ("case when {0} is null then null else {1} end", "AT"),
]
ARITHMETIC = [("({0} + {1})", "TT"), ("({0} - {1})", "TT"), ("greatest({0}, {1})", "TT")]
CALLS = {
    "i": [*ARITHMETIC, ("({0} * {1})", "ii"), ("abs({0})", "i"), ("cast({0} as integer)", "i")],
    "d": [*ARITHMETIC, ("({0} + {1})", "di"), ("cast({0} as decimal(10, 2))", "i")],
    "f": [*ARITHMETIC, ("({0} * {1})", "fi"), ("coalesce({0}, {1})", "if")],
    "s": [
        ("({0} || {1})", "ss"),
        ("concat({0}, {1})", "ss"),
        ("upper({0})", "s"),
        ("cast({0} as varchar)", "i"),
    ],
    "b": [
        *[(f"({{0}} {operator} {{1}})", "AA") for operator in COMPARISONS],
        *[("({0} and {1})", "bb"), ("({0} or {1})", "bb"), ("(not {0})", "b")] * 2,
        ("({0} = {1})", "id"),
        ("({0} < {1})", "id"),
        ("({0} is null)", "A"),
        ("({0} is not null)", "A"),
        ("({0} is true)", "b"),
        ("({0} is not false)", "b"),
        ("({0} in ({1}, {2}))", "AAA"),
        ("({0} not in ({1}, {2}))", "AAA"),
        ("({0} between {1} and {2})", "iii"),
        ("({0} > 1 and {0} >= {1})", "ii"),
        ("({0} < 2.5 or {0} <= {1})", "dd"),
        ("({0} < {1} or {0} = {1})", "AA"),
        ("(coalesce({0}, 1) > {1})", "ii"),
        ("(coalesce({0}, 'a') = {1})", "ss"),
        ("(case when {0} then {1} else 0 end = 1)", "bi"),
        ("({0} is not true)", "b"),
    ],
}
AGGREGATES = [
    ("count(*)", "i", ""),
    ("count({0})", "i", "A"),
    ("count(distinct {0})", "i", "A"),
    ("count(*) filter (where {0})", "i", "b"),
    ("sum({0})", "i", "i"),
    ("sum({0}) filter (where {1})", "i", "ib"),
    ("sum(case when {1} then {0} end)", "i", "ib"),
    ("max({0})", "i", "i"),
    ("min({0})", "s", "s"),
    ("sum({0})", "d", "d"),
]
WINDOWS = [
    "row_number() over (partition by {0} order by {ties})",
    "row_number() over (partition by {0} order by {1} desc, {ties})",
    "rank() over (partition by {0} order by {1})",
    "count(*) over ()",
    "count({1}) over (partition by {0})",
    "sum({1}) over (partition by {0})",
    "sum({1}) over (order by {0})",
    "sum({1}) over (order by {0} range between unbounded preceding and current row)",
    "sum({1}) over (order by {0}, {ties} rows between unbounded preceding and current row)",
    "sum({1}) over (order by {0} rows between unbounded preceding and unbounded following)",
    "sum({1}) over ()",
    "lag({1}, 1) over (partition by {0} order by {ties})",
    "lag({1}) over (partition by {0} order by {ties})",
]
SUBQUERY_TESTS = [
    *["exists {0}", "not exists {0}", "{1} in {0}", "{1} not in {0}"] * 2,
    "{1} > any {0}",
    "{1} <> all {0}",
]
JOINS = ["inner", "inner", "left", "left", "left", "right", "full", "semi", "anti"]
SET_OPERATORS = ["union all", "union all", "union", "except", "except all", "intersect"]
LIMITS = ["limit 1", "limit 2", "limit 3", "limit 2 offset 1"]


class Generator:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.numbers = itertools.count(1)

    def name(self, type: str) -> str:
        return f"{type}{next(self.numbers)}"

    def leaf(self, type: str, columns) -> Node:
        fitting = [name for name in columns if name[0] == type]
        if fitting and self.rng.random() < 0.8:
            return column(self.rng.choice(fitting))
        if self.rng.random() < 0.08:
            return literal(
                "null" if type == "b" else f"nullif({LITERALS[type][0]}, {LITERALS[type][0]})", type
            )
        return literal(self.rng.choice(LITERALS[type]), type)

    def arguments(self, signature: str, type: str, columns, depth: int) -> tuple[Node, ...]:
        types = {"T": type, "A": self.rng.choice(columns)[0]}
        return tuple(self.value(types.get(each, each), columns, depth) for each in signature)

    def value(self, type: str, columns, depth: int) -> Node:
        if depth <= 0 or self.rng.random() < (0.1 if type == "b" else 0.55):
            return self.leaf(type, columns)
        text, signature = self.rng.choice(OF_ANY_TYPE if self.rng.random() < 0.25 else CALLS[type])
        return call(text, type, *self.arguments(signature, type, columns, depth - 1))

    def predicate(self, columns) -> Node:
        chance = self.rng.random()
        if chance < 0.15:
            test = self.rng.choice(["({0} is null)", "({0} is not null)"])
            return call(test, "b", column(self.rng.choice(columns)))
        if chance < 0.3:
            return self.subquery(columns)
        return self.value("b", columns, self.rng.choice([1, 1, 2, 3]))

    def equality(self, left, right) -> Node:
        def key(columns) -> Node:
            keys = [name for name in columns if name[0] == "i"]
            if keys and self.rng.random() < 0.9:
                return column(keys[0] if self.rng.random() < 0.6 else self.rng.choice(keys))
            return self.leaf(self.rng.choice("id"), columns)

        return call("({0} = {1})", "b", key(left), key(right))

    def subquery(self, columns) -> Node:
        inner = self.relation(self.rng.choice([0, 0, 1]))
        if self.rng.random() < 0.6:
            inner = Node("filter", (inner, self.equality(inner.columns, columns)))
        test = self.rng.choice(SUBQUERY_TESTS)
        name = self.rng.choice(inner.columns)
        operand = self.leaf(name[0], columns)
        return Node(
            "subquery", (Node("keep", (inner,), names=(name,)), operand), f"({test})", type="b"
        )

    def aggregate(self, columns) -> Node:
        text, type, signature = self.rng.choice(AGGREGATES)
        return call(text, type, *self.arguments(signature, type, columns, 1))

    def window(self, columns) -> Node:
        args = (column(self.rng.choice(columns)), self.leaf("i", columns))
        return Node("window", args, self.rng.choice(WINDOWS), type="i")

    def scan(self) -> Node:
        table = self.rng.choice(list(TABLES))
        return Node("scan", text=table, names=tuple(self.name(c[0]) for c in TABLES[table]))

    def extended(self, source: Node, value: Node) -> Node:
        return Node("extend", (source, value), names=(self.name(value.type),))

    def some(self, columns, most: int) -> tuple[str, ...]:
        return tuple(self.rng.sample(columns, self.rng.randint(1, min(most, len(columns)))))

    def filter(self, source: Node) -> Node:
        return Node("filter", (source, self.predicate(source.columns)))

    def extend(self, source: Node) -> Node:
        if self.rng.random() < 0.1:
            return self.extended(source, self.subquery(source.columns))
        return self.extended(source, self.value(self.rng.choice("iiibsd"), source.columns, 2))

    def rank(self, source: Node) -> Node:
        ranked = self.extended(source, self.window(source.columns))
        if self.rng.random() < 0.5:
            return ranked
        first = call("({0} = {1})", "b", column(ranked.names[0]), literal("1", "i"))
        return Node("filter", (ranked, first))

    def keep(self, source: Node) -> Node:
        return Node("keep", (source,), names=self.some(source.columns, 4))

    def distinct(self, source: Node) -> Node:
        return Node("distinct", (self.keep(source),))

    def limit(self, source: Node) -> Node:
        return Node("limit", (self.keep(source),), self.rng.choice(LIMITS))

    def group(self, source: Node) -> Node:
        keys = self.some(source.columns, 2) if self.rng.random() < 0.85 else ()
        if keys and self.rng.random() < 0.5:
            keys = source.columns[:1]
        sums = [self.aggregate(source.columns) for _ in range(self.rng.randint(not keys, 2))]
        names = keys + tuple(self.name(each.type) for each in sums)
        rollup = "rollup" if keys and self.rng.random() < 0.1 else ""
        return Node("group", (source, *sums), rollup, names)

    def joined(self, left: Node, right: Node) -> Node:
        on = self.equality(left.columns, right.columns) if self.rng.random() < 0.92 else TRUE
        if self.rng.random() < 0.25:
            on = call("({0} and {1})", "b", on, self.value("b", left.columns + right.columns, 1))
        return Node("join", (left, right, on), self.rng.choice(JOINS))

    def shared_twice(self, source: Node) -> Node:
        left, right = (
            Node("shared", (source,), names=tuple(self.name(c[0]) for c in source.columns))
            for _ in range(2)
        )
        return self.joined(left, right)

    def set_operation(self, left: Node, right: Node) -> Node:
        left = self.keep(left)
        names = []
        for name in left.columns:
            type = "d" if name[0] == "i" and self.rng.random() < 0.1 else name[0]
            right = self.extended(right, self.leaf(type, right.columns))
            names.append(right.names[0])
        right = Node("keep", (right,), names=tuple(names))
        return Node("set", (left, right), self.rng.choice(SET_OPERATORS))

    def relation(self, size: int) -> Node:
        if size <= 0:
            return self.scan()
        if self.rng.random() < 0.4:
            share = self.rng.randint(0, size - 1)
            combine = self.joined if self.rng.random() < 0.8 else self.set_operation
            return combine(self.relation(share), self.relation(size - 1 - share))
        steps = [self.filter, self.extend, self.group, self.rank, self.distinct, self.limit]
        step = self.rng.choices([*steps, self.shared_twice], [10, 7, 5, 3, 2, 1, 1])[0]
        return step(self.relation(size - 1))

    def query(self) -> Node:
        body = self.relation(self.rng.randint(1, 5))
        newest = sorted(body.columns, key=lambda name: int(name[1:]))[-1]
        names = {*self.some(body.columns, 4), newest}
        return Node("keep", (body,), names=tuple(sorted(names)))
