"""Edits to a query.

Most are tried wherever they fit, with no regard for whether they keep the meaning there: a filter
moves across any operator, and an identity is used with and without its side conditions. That is how
they reach the guards of the normal form. Only the database says which edits were harmless.
"""

from dataclasses import replace

from differential.generate import (
    AGGREGATES,
    COMPARISONS,
    JOINS,
    LIMITS,
    SET_OPERATORS,
    WINDOWS,
    Generator,
)
from differential.tree import TRUE, Node, call, column, is_valid

MIRRORED = {"=": "=", "<>": "<>", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
NEGATED = {"=": "<>", "<>": "=", "<": ">=", ">": "<=", "<=": ">", ">=": "<"}

# Other ways to write a call, right and nearly right.
RESPELLINGS = {
    "({0} and {1})": ["({1} and {0})", "(not (not {0} or not {1}))", "({0} and (not {0} or {1}))"],
    "({0} or {1})": ["({1} or {0})", "(not (not {0} and not {1}))", "({0} or (not {0} and {1}))"],
    "(not {0})": ["({0} is false)", "({0} is not true)", "({0} = false)"],
    "({0} is true)": ["coalesce({0}, false)", "{0}", "case when {0} then true else false end"],
    "({0} is not null)": ["(not {0} is null)", "({0} = {0})", "({0} is distinct from null)"],
    "({0} in ({1}, {2}))": ["({0} in ({2}, {1}))", "({0} = {1} or {0} = {2})"],
    "({0} not in ({1}, {2}))": ["({0} <> {1} and {0} <> {2})", "({0} <> {1} or {0} <> {2})"],
    "({0} between {1} and {2})": ["({0} >= {1} and {0} <= {2})", "({0} between {2} and {1})"],
    "({0} is distinct from {1})": [
        "(not {1} is not distinct from {0})",
        "({0} <> {1})",
        "({0} <> {1} or {0} is null)",
    ],
    "({0} + {1})": ["({1} + {0})", "({0} + 1 + ({1} + (-1)))", "({0} + 0 + {1})"],
    "({0} * {1})": ["({1} * {0})", "((-1) * {0} * ({1} * (-1)))"],
    "({0} - {1})": ["({1} - {0})"],
    "greatest({0}, {1})": ["greatest({1}, {0})"],
    "({0} || {1})": ["concat({0}, {1})", "({1} || {0})"],
    "cast({0} as integer)": ["{0}", "cast({0} as int4)", "cast({0} as bigint)"],
    "coalesce({0}, {1})": [
        "case when {0} is null then {1} else {0} end",
        "case when {0} is not null then {0} else {1} end",
        "coalesce({0}, null, {1}, {0})",
        "coalesce({1}, {0})",
    ],
    "coalesce({0}, {1}, {2})": ["coalesce({0}, coalesce({1}, {2}))", "coalesce({0}, {2}, {1})"],
    "nullif({0}, {1})": [
        "case when {0} = {1} then null else {0} end",
        "case when {0} <> {1} then {0} end",
    ],
    "case when {0} then {1} end": ["case when {0} then {1} else null end", "{1}"],
    "case when {0} then {1} else {2} end": [
        "case when not {0} then {2} else {1} end",
        "case when {0} is not true then {2} else {1} end",
        "case when {0} then {1} when {0} then {2} when true then {2} end",
    ],
    "case when {0} then {1} when {2} then {3} else {4} end": [
        "case when {0} then {1} else case when {2} then {3} else {4} end end",
        "case when {2} then {3} when {0} then {1} else {4} end",
    ],
    "case {0} when {1} then {2} else {3} end": ["case when {0} = {1} then {2} else {3} end"],
    "case when {0} = 1 then {1} when {0} = 2 then {2} else {3} end": [
        "case {0} when 2 then {2} when 1 then {1} else {3} end",
        "case when {0} in (1, 2) then {1} else {3} end",
    ],
    "case when {0} then case when {1} then {2} end else {3} end": [
        "case when {0} and {1} then {2} when {0} then null else {3} end",
        "case when {0} and {1} then {2} else {3} end",
    ],
    "case when {0} is null then null else {1} end": ["{1}"],
    "({0} > 1 and {0} >= {1})": ["({0} > 1)", "({0} >= {1})"],
    "({0} < 2.5 or {0} <= {1})": ["({0} < 2.5)", "({0} <= {1})"],
    "({0} < {1} or {0} = {1})": ["({0} <= {1})", "({0} < {1})"],
    "(coalesce({0}, 1) > {1})": ["({0} > {1})", "({0} > {1} or {0} is null)"],
    "(coalesce({0}, 'a') = {1})": ["({0} = {1})", "({0} = {1} or {0} is null)"],
    "(case when {0} then {1} else 0 end = 1)": ["({0} and {1} = 1)", "{0}"],
    "({0} is not true)": ["(not {0} or {0} is null)", "(not {0})"],
    "({0} is not distinct from {1})": ["({0} = {1} or {0} is null and {1} is null)", "({0} = {1})"],
    "({1} <> all {0})": ["({1} not in {0})"],
    "count(*)": ["count(1)", "count(null)", "count(distinct 1)"],
    "count({0})": ["count(*)", "count(distinct {0})", "count(*) filter (where {0} is not null)"],
    "count(*) filter (where {0})": ["count(case when {0} then 1 end)", "count({0})"],
    "max({0})": ["max(distinct {0})"],
    "sum({0})": ["sum(distinct {0})"],
    "sum({0}) filter (where {1})": [
        "sum(case when {1} then {0} end)",
        "sum(case when {1} then {0} else 0 end)",
    ],
    "({1} in {0})": ["(not {1} not in {0})", "(exists {0})"],
    "({1} not in {0})": ["(not {1} in {0})", "(({1} in {0}) is not true)"],
}
for operator, mirrored in MIRRORED.items():
    RESPELLINGS[f"({{0}} {operator} {{1}})"] = [
        f"({{1}} {mirrored} {{0}})",
        f"(not {{0}} {NEGATED[operator]} {{1}})",
        f"({{1}} {operator} {{0}})",
    ]

PREDICATE_RESPELLINGS = [
    "(not not {0})",
    "({0} and {0})",
    "({0} and 1 = 1)",
    "({0} is true)",
    "coalesce({0}, false)",
    "({0} is not false)",
    "({0} or not {0})",
]
UNARY = ("filter", "extend", "keep", "distinct", "limit", "group")


def inputs(node: Node) -> list[int]:
    return [slot for slot, arg in enumerate(node.args) if arg.is_relation]


def respell(g: Generator, node: Node) -> Node | None:
    options = RESPELLINGS.get(node.text)
    return replace(node, text=g.rng.choice(options)) if options else None


def wrap_predicate(g: Generator, node: Node) -> Node | None:
    return call(g.rng.choice(PREDICATE_RESPELLINGS), "b", node) if node.type == "b" else None


def push_down(g: Generator, node: Node) -> Node | None:
    """Swaps a one-input operator with the operator below it."""
    if node.kind not in UNARY or not inputs(node.args[0]) or node.args[0].kind == "shared":
        return None
    below = node.args[0]
    if node.kind == "filter" and below.kind == "extend" and not below.holds("window"):
        node = node.with_arg(1, node.args[1].substituted(below.names[0], below.args[1]))
    if below.kind == "set" and node.kind == "filter":
        renamed = node.args[1]
        for name, other in zip(below.columns, below.args[1].columns, strict=True):
            renamed = renamed.substituted(name, column(other))
        below = below.with_arg(1, Node("filter", (below.args[1], renamed)))
        return below.with_arg(0, node.with_arg(0, below.args[0]))
    if below.kind == "set" and node.kind == "extend":
        value = node.args[1]
        for name, other in zip(below.columns, below.args[1].columns, strict=True):
            value = value.substituted(name, column(other))
        below = below.with_arg(1, g.extended(below.args[1], value))
        return below.with_arg(0, node.with_arg(0, below.args[0]))
    slots = [s for s in inputs(below) if not node.with_arg(0, below.args[s]).free - node.free]
    slot = g.rng.choice(slots or inputs(below))
    return below.with_arg(slot, node.with_arg(0, below.args[slot]))


def pull_up(g: Generator, node: Node) -> Node | None:
    slots = [slot for slot in inputs(node) if node.args[slot].kind in UNARY]
    if not node.is_relation or not slots or node.kind == "shared":
        return None
    slot = g.rng.choice(slots)
    below = node.args[slot]
    lifted = node.with_arg(slot, below.args[0])
    if node.kind == "join" and below.kind == "extend" and not below.holds("window"):
        lifted = lifted.with_arg(2, node.args[2].substituted(below.names[0], below.args[1]))
    return below.with_arg(0, lifted)


def filter_to_on(g: Generator, node: Node) -> Node | None:
    if node.kind == "filter" and node.args[0].kind == "join":
        join = node.args[0]
        return join.with_arg(2, call("({0} and {1})", "b", join.args[2], node.args[1]))
    slots = [slot for slot in inputs(node) if node.args[slot].kind == "filter"]
    if node.kind != "join" or not slots:
        return None
    slot = g.rng.choice(slots)
    source, predicate = node.args[slot].args
    on = call("({0} and {1})", "b", node.args[2], predicate)
    return node.with_arg(slot, source).with_arg(2, on)


def swap_sides(g: Generator, node: Node) -> Node | None:
    if node.kind == "set":
        left, right = node.args
        return Node("shared", (replace(node, args=(right, left)),), names=left.columns)
    if node.kind != "join":
        return None
    turned = {"left": "right", "right": "left"}.get(node.text, node.text)
    kind = turned if g.rng.random() < 0.8 else node.text
    return Node("join", (node.args[1], node.args[0], node.args[2]), kind)


def regroup_joins(g: Generator, node: Node) -> Node | None:
    if node.kind != "join":
        return None
    left, right, _ = node.args
    if left.kind == "join":
        if g.rng.random() < 0.5:
            return left.with_arg(0, node.with_arg(0, left.args[0]))
        return left.with_arg(1, node.with_arg(0, left.args[1]))
    return right.with_arg(0, node.with_arg(1, right.args[0])) if right.kind == "join" else None


def join_to_subquery(g: Generator, node: Node) -> Node | None:
    unmatched = node.kind == "filter" and node.args[1].text == "({0} is null)"
    join = node.args[0] if unmatched else node
    if join.kind != "join":
        return None
    matches = Node("filter", join.args[1:])
    test = "(not exists {0})" if unmatched or join.text == "anti" else "(exists {0})"
    return Node("filter", (join.args[0], Node("subquery", (matches,), test, type="b")))


def in_to_exists(g: Generator, node: Node) -> Node | None:
    if node.kind != "subquery" or "exists" in node.text:
        return None
    rows, operand = node.args
    comparison = "({0} < {1})" if "any" in node.text else "({0} = {1})"
    matches = Node("filter", (rows, call(comparison, "b", column(rows.columns[0]), operand)))
    test = "(not exists {0})" if "not" in node.text else "(exists {0})"
    return Node("subquery", (matches,), test, type="b")


def use_equated_column(g: Generator, node: Node) -> Node | None:
    equalities = [
        each.args
        for _, each in node.paths()
        if each.text == "({0} = {1})" and each.args[0].kind == each.args[1].kind == "column"
    ]
    if not equalities or not node.is_relation:
        return None
    one, other = g.rng.sample(g.rng.choice(equalities), 2)
    if node.kind == "keep" and one.text in node.names:
        names = tuple(other.text if name == one.text else name for name in node.names)
        return Node("shared", (replace(node, names=names),), names=node.names)
    args = (arg if arg.is_relation else arg.substituted(one.text, other) for arg in node.args)
    return replace(node, args=tuple(args))


def add_operator(g: Generator, node: Node) -> Node | None:
    if not node.is_relation:
        return None
    not_null = call("({0} is not null)", "b", column(g.rng.choice(node.columns)))
    lookup = g.rng.choice([g.group, g.group, g.rank, g.distinct, g.limit, g.filter])(g.scan())
    options = [
        Node("distinct", (node,)),
        Node("group", (node,), names=node.columns),
        Node("filter", (node, not_null)),
        Node("filter", (node, TRUE)),
        Node("shared", (node,), names=node.columns),
        g.extend(node),
        g.rank(node),
        Node("join", (node, lookup, TRUE), "inner"),
        replace(g.joined(node, lookup), text="left"),
        replace(g.joined(node, lookup), text="left"),
    ]
    return g.rng.choice(options)


def remove_operator(g: Generator, node: Node) -> Node | None:
    return node.args[g.rng.choice(inputs(node))] if node.is_relation and inputs(node) else None


def change_kind(g: Generator, node: Node) -> Node | None:
    families = [JOINS, SET_OPERATORS, LIMITS, WINDOWS]
    families.append([f"({{0}} {operator} {{1}})" for operator in COMPARISONS])
    families.append([text for text, type, signature in AGGREGATES if type + signature == "ii"])
    for family in families:
        if node.text in family:
            return replace(node, text=g.rng.choice(family))
    return replace(node, text="" if node.text else "rollup") if node.kind == "group" else None


def change_value(g: Generator, node: Node) -> Node | None:
    leaves = [
        (path, each)
        for path, each in node.paths()
        if each.kind in ("column", "literal") and path and not node.args[path[0]].is_relation
    ]
    if not node.is_relation or not leaves:
        return None
    path, leaf = g.rng.choice(leaves)
    visible = [name for slot in inputs(node) for name in node.args[slot].columns]
    return node.replaced(path, g.leaf(leaf.type, visible))


EDITS = {
    respell: 5,
    wrap_predicate: 1,
    push_down: 6,
    pull_up: 6,
    filter_to_on: 3,
    swap_sides: 2,
    regroup_joins: 3,
    join_to_subquery: 2,
    in_to_exists: 1,
    use_equated_column: 2,
    add_operator: 2,
    remove_operator: 2,
    change_kind: 3,
    change_value: 2,
}


def edit_once(g: Generator, query: Node) -> Node:
    places = list(query.paths())
    for edit in g.rng.choices(list(EDITS), list(EDITS.values()), k=20):
        for path, node in g.rng.sample(places, len(places)):
            result = edit(g, node)
            if result is None or result == node:
                continue
            edited = query.replaced(path, result)
            if is_valid(edited):
                return edited
    return query


def edit(g: Generator, query: Node) -> Node:
    for _ in range(g.rng.choice([1, 1, 1, 2, 3])):
        query = edit_once(g, query)
    return query
