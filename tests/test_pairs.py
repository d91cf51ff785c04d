"""Verdicts on cases/compare/pairs.jsonl: model-labelled pairs, each checked by running it."""

import pytest

from support.cases import read_json_lines
from support.pairs import SCHEMA, diff_pairs, flagged_columns

PAIRS = read_json_lines("compare/pairs.jsonl")


def judged(folder, schema):
    texts = [(pair["before"], pair["after"]) for pair in PAIRS]
    return zip(PAIRS, diff_pairs(folder, texts, "duckdb", schema), strict=True)


def keeps_same_columns(pair, relation):
    flagged = flagged_columns(relation) & set(pair.get("same_columns", []))
    return relation["rows"]["semantic"] == "equivalent" and not flagged


def is_false_proof(pair, relation):
    if pair["expect"] == "equivalent":
        return False
    same_rows = relation["rows"]["semantic"] == "equivalent"
    flagged = flagged_columns(relation)
    misses_a_column = not flagged >= set(pair.get("changed_columns", []))
    return (
        relation["semantic"] == "equivalent"
        or (same_rows and (not flagged or pair.get("rows_changed", False)))
        or (keeps_same_columns(pair, relation) and misses_a_column)
    )


@pytest.mark.parametrize("schema", [SCHEMA, ""], ids=["known columns", "open tables"])
def test_no_real_change_is_called_equivalent(tmp_path, schema):
    assert [
        p["id"] for p, relation in judged(tmp_path, schema) if is_false_proof(p, relation)
    ] == []


def test_refactors_are_proved_and_edits_stay_in_their_column(tmp_path):
    missed = []
    for pair, relation in judged(tmp_path, SCHEMA):
        unproved = pair["expect"] == "equivalent" and relation["semantic"] != "equivalent"
        if unproved or (pair.get("same_columns") and not keeps_same_columns(pair, relation)):
            missed.append(pair["id"])
    assert missed == []
