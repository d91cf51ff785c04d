"""The rules of the normal form, and how a difference is explained.

    diff expect=equivalent|differs [dialect=NAME] [open] [unrun]
    the base query
    ==>
    the head query
    ----
    the changed conditions and columns

`open` leaves the tables' columns unknown. DuckDB runs both queries to check `expect` and each
partial claim, unless the case is for another dialect or says `unrun`.
"""

import pytest

from support.cases import each_case
from support.pairs import (
    SCHEMA,
    cases_by_setting,
    diff_pairs,
    flagged_columns,
    queries,
    results_differ,
)


@pytest.fixture(scope="module")
def relations(tmp_path_factory):
    found = {}
    for (dialect, schema), group in cases_by_setting().items():
        pairs = [queries(case) for case in group]
        results = diff_pairs(tmp_path_factory.mktemp("compare"), pairs, dialect, schema)
        found |= {(case.path, case.line): r for case, r in zip(group, results, strict=True)}
    return found


def describe(relation):
    rows = relation["rows"]
    lines = [] if rows["semantic"] == "equivalent" else [f"rows {rows['semantic']}"]
    for sign, conditions in ("-", rows["removed"]), ("+", rows["added"]):
        lines += [f"{sign} {each['label']}: {each['text']}" for each in conditions]
    for column in relation["columns"]:
        formulas = " => ".join(column[side] for side in ("was", "now") if column.get(side))
        lines.append(f"{column['change']} {column['name']}: {formulas}")
    return "\n".join(lines)


@each_case("compare/*.txt")
def test_case(case, relations):
    relation = relations[case.path, case.line]
    is_equivalent = {"equivalent": True, "differs": False}[case.options["expect"]]
    assert relation["semantic"] == ("equivalent" if is_equivalent else "meaning_changed")
    case.check(describe(relation))

    if case.options.get("dialect", "duckdb") == "duckdb" and "unrun" not in case.options:
        assert results_differ(*queries(case)) != is_equivalent
        if not is_equivalent and relation["rows"]["semantic"] == "equivalent":
            assert not results_differ(*queries(case), left_out=flagged_columns(relation))


def test_a_column_left_out_of_group_by_is_refused(tmp_path):
    base = "select sku, count(*) as n from items where qty = 1 group by sku"
    heads = [
        "select sku, qty, count(*) as n from items where qty = 1 group by sku",
        "select sku, count(*) + qty as n from items where qty = 1 group by 1",
        "select sku, count(*) as n from items where qty = 1",
    ]
    relations = diff_pairs(tmp_path, [(base, head) for head in heads], "duckdb", SCHEMA)
    assert [relation["semantic"] for relation in relations] == ["indeterminate"] * len(heads)
