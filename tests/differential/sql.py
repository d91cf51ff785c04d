"""Writes a tree as SQL. The seed picks among CTEs, subqueries and merged SELECTs."""

import itertools
import random

from differential.tree import TABLES, Node


class Writer:
    def __init__(self, seed: int, dialect: str) -> None:
        self.rng = random.Random(seed)
        self.dialect = dialect
        self.numbers = itertools.count(1)
        self.ctes: dict[Node, tuple[str, str]] = {}

    def maybe(self) -> bool:
        return self.rng.random() < 0.5

    def value(self, node: Node, columns: tuple[str, ...]) -> str:
        if node.is_relation:
            return f"({self.select(node)})"
        # Ordering by every column leaves only identical rows tied, so results are repeatable.
        args = (self.value(arg, columns) for arg in node.args)
        return node.text.format(*args, ties=", ".join(sorted(columns)))

    def cte(self, node: Node) -> str:
        if node not in self.ctes:
            body = self.select(node)
            self.ctes[node] = (f"c{next(self.numbers)}", body)
        return self.ctes[node][0]

    def table(self, node: Node) -> str:
        """One item of a FROM clause."""
        alias = f"r{next(self.numbers)}"
        if node.kind == "scan" and self.maybe():
            return f"{node.text} as {alias}({', '.join(node.names)})"
        if node.kind == "shared":
            body = node.args[0]
            source = (
                f"({self.select(body)})" if body.free or self.rng.random() < 0.2 else self.cte(body)
            )
            return f"{source} as {alias}({', '.join(node.names)})"
        if not node.free and self.maybe():
            return f"{self.cte(node)} as {alias}"
        return f"({self.select(node)}) as {alias}"

    def join(self, node: Node) -> str:
        left, right, on = node.args
        first = self.source(left)
        second = self.table(right)
        condition = self.value(on, ())
        if node.text in ("semi", "anti") and self.dialect != "duckdb":
            test = "exists" if node.text == "semi" else "not exists"
            rows = f"select * from {first} where {test} (select 1 from {second} where {condition})"
            return f"({rows}) as r{next(self.numbers)}"
        return f"{first} {node.text} join {second} on {condition}"

    def source(self, node: Node) -> str:
        return self.join(node) if node.kind == "join" and self.maybe() else self.table(node)

    def rows(self, node: Node) -> str:
        """What follows FROM, with a WHERE if the node is a filter."""
        if node.kind == "filter" and self.maybe():
            return f"{self.source(node.args[0])} where {self.value(node.args[1], ())}"
        return self.source(node)

    def group(self, node: Node) -> str:
        source, *sums = node.args
        named = zip(sums, node.names[len(node.keys) :], strict=True)
        items = [*node.keys, *(f"{self.value(each, ())} as {name}" for each, name in named)]
        keys = ", ".join(node.keys)
        if not node.text and self.maybe():
            keys = ", ".join(str(position + 1) for position in range(len(node.keys)))
        clause = f" group by rollup ({keys})" if node.text else f" group by {keys}"
        return f"select {', '.join(items)} from {self.rows(source)}{clause if keys else ''}"

    def select(self, node: Node) -> str:
        if node.kind == "scan":
            items = zip(TABLES[node.text], node.names, strict=True)
            return f"select {', '.join(f'{a} as {b}' for a, b in items)} from {node.text}"
        if node.kind == "shared":
            return f"select * from {self.table(node)}"
        if node.kind == "join":
            return f"select * from {self.join(node)}"
        if node.kind == "set":
            return f"({self.select(node.args[0])}) {node.text} ({self.select(node.args[1])})"
        if node.kind == "group":
            return self.group(node)

        source = node.args[0]
        columns = ", ".join(source.columns) if self.maybe() else "*"
        if node.kind == "filter":
            return (
                f"select {columns} from {self.source(source)} where {self.value(node.args[1], ())}"
            )
        if node.kind == "extend":
            value = self.value(node.args[1], source.columns)
            return f"select {columns}, {value} as {node.names[0]} from {self.rows(source)}"
        if node.kind == "keep":
            return f"select {', '.join(node.names)} from {self.rows(source)}"
        if node.kind == "distinct":
            return f"select distinct {columns} from {self.rows(source)}"
        order = ", ".join(sorted(source.columns))
        return f"select {columns} from {self.rows(source)} order by {order} {node.text}"


def to_sql(query: Node, seed: int, dialect: str) -> str:
    writer = Writer(seed, dialect)
    body = writer.select(query)
    ctes = ",\n".join(f"{name} as ({text})" for name, text in writer.ctes.values())
    return f"with {ctes}\n{body}" if ctes else body
