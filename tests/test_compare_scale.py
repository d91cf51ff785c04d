"""Queries whose inlined text, or whose number of alias matchings, is astronomically large."""

import pytest

from support.pairs import SCHEMA, diff_pairs, flagged_columns

STEPS = 60
READINGS = 12


def chained(step):
    """`step` is a query over the CTE before it, which it calls `{}`."""
    ctes = ["c0 as (select id, qty as x, qty > 1 as p from items)"]
    ctes += [f"c{i + 1} as ({step.format(f'c{i}')})" for i in range(STEPS)]
    return f"with {', '.join(ctes)} select id, x, p from c{STEPS}"


def self_join(neighbours, order):
    tables = ", ".join(f"items t{i}" for i in order)
    conditions = " and ".join(f"t{i}.id < t{j}.qty" for i in order for j in neighbours(i))
    return f"select t0.id, t{READINGS - 1}.qty as x from {tables} where {conditions}"


def check(folder, base, same):
    edited = f"select * replace (id + 1 as id) from ({same}) q"
    pairs = [(base, f"select * from ({same}) q where true"), (base, edited)]
    refactored, changed = diff_pairs(folder, pairs, "duckdb", SCHEMA)
    assert refactored["semantic"] == "equivalent"
    assert changed["rows"]["semantic"] == "equivalent"
    assert flagged_columns(changed) == {"id"}


@pytest.mark.parametrize(
    "step",
    [
        "select id, x + x as x, p from {0}",
        "select id, x, (p and id > 1) or (not p and x > 1) as p from {0}",
        "select id, case when x > 1 then x else 0 end as x, p from {0}",
        "select id, coalesce(x, x + 1) as x, p from {0}",
        "select a.id, a.x + b.x as x, a.p from {0} a join {0} b on a.id = b.x",
        "select id, x, p from {0} where id in (select x from {0})",
    ],
)
def test_each_cte_uses_the_one_before_twice(tmp_path, step):
    check(tmp_path, chained(step), chained(step))


@pytest.mark.parametrize(
    "neighbours",
    [
        lambda i: [i - 1] if i else [],
        lambda i: [0] if i else [],
        lambda i: [j for j in range(READINGS) if j != i],
    ],
    ids=["chain", "star", "clique"],
)
def test_self_join_in_another_order(tmp_path, neighbours):
    order = list(range(READINGS))
    check(tmp_path, self_join(neighbours, order), self_join(neighbours, order[::-1]))
