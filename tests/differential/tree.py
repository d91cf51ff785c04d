"""Queries as immutable trees of relational operators.

Every column has a name that is unique in its query and starts with its type, such as `i7`. So an
expression can move anywhere that its columns reach, and means the same there.
"""

from dataclasses import dataclass, replace
from functools import cached_property

TYPES = {"i": "integer", "d": "decimal(10, 2)", "f": "float8", "s": "varchar", "b": "boolean"}
TABLES = {
    "t": ["i_k", "i_x", "s_x", "d_x", "b_x"],
    "u": ["i_k", "i_x", "s_x", "f_x"],
    "v": ["i_k", "i_x", "d_x"],
}
RELATIONS = {
    "scan",
    "shared",
    "filter",
    "extend",
    "keep",
    "join",
    "group",
    "distinct",
    "limit",
    "set",
}


@dataclass(frozen=True)
class Node:
    """
    Relations, with their `args`:
      scan ()                 `text` is the table, `names` its columns here
      shared (rel)            a CTE, whose columns are renamed to `names`
      filter (rel, predicate)
      extend (rel, value)     adds the column `names[0]`
      keep (rel)              only the columns `names`
      join (left, right, on)  `text` is its kind
      group (rel, sums...)    `names` are the keys, then the aggregates; `text` may be "rollup"
      distinct (rel)
      limit (rel)             `text` is the clause; the order is by all columns
      set (left, right)       `text` is the operator
    Expressions:
      column, literal         `text`
      call (values...)        `text` is a format string; `type` is its result
      window (values...)      the same; `{ties}` in it stands for all columns, as an order
      subquery (rel, values...) the same; `{0}` is the query
    """

    kind: str
    args: tuple["Node", ...] = ()
    text: str = ""
    names: tuple[str, ...] = ()
    type: str = ""

    @property
    def is_relation(self) -> bool:
        return self.kind in RELATIONS

    def with_arg(self, slot: int, arg: "Node") -> "Node":
        return replace(self, args=(*self.args[:slot], arg, *self.args[slot + 1 :]))

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The columns of a relation."""
        if self.kind in ("scan", "shared", "keep", "group"):
            return self.names
        if self.kind == "extend":
            return self.args[0].columns + self.names
        if self.kind == "join" and self.text not in ("semi", "anti"):
            return self.args[0].columns + self.args[1].columns
        return self.args[0].columns

    @cached_property
    def free(self) -> frozenset[str]:
        """The columns that it reads from outside itself."""
        if self.kind == "column":
            return frozenset([self.text])
        if not self.is_relation:
            return frozenset().union(*(arg.free for arg in self.args))
        inputs = [arg for arg in self.args if arg.is_relation]
        read = set().union(*(arg.free for arg in self.args if not arg.is_relation))
        read |= set({"keep": self.names, "group": self.keys}.get(self.kind, ()))
        read -= {name for arg in inputs for name in arg.columns}
        return frozenset(read).union(*(arg.free for arg in inputs))

    @property
    def keys(self) -> tuple[str, ...]:
        return self.names[: len(self.names) - len(self.args) + 1]

    def paths(self, path: tuple[int, ...] = ()):
        yield path, self
        for slot, arg in enumerate(self.args):
            yield from arg.paths((*path, slot))

    def replaced(self, path: tuple[int, ...], node: "Node") -> "Node":
        return self.with_arg(path[0], self.args[path[0]].replaced(path[1:], node)) if path else node

    def substituted(self, name: str, value: "Node") -> "Node":
        if self.kind == "column":
            return value if self.text == name else self
        return replace(self, args=tuple(arg.substituted(name, value) for arg in self.args))

    def holds(self, kind: str) -> bool:
        return any(node.kind == kind for _, node in self.paths())


def column(name: str) -> Node:
    return Node("column", text=name, type=name[0])


def literal(text: str, type: str) -> Node:
    return Node("literal", text=text, type=type)


def call(text: str, type: str, *args: Node) -> Node:
    return Node("call", args, text, type=type)


TRUE = literal("true", "b")


def is_valid(query: Node) -> bool:
    """Whether it is worth asking a database, which has the last word."""
    for _, node in query.paths():
        if node.is_relation and (not node.columns or len(set(node.columns)) < len(node.columns)):
            return False
        if node.kind == "set" and len(node.args[0].columns) != len(node.args[1].columns):
            return False
        if node.kind == "shared" and len(node.names) != len(node.args[0].columns):
            return False
    return not query.free
