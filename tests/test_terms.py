"""definitions.yml, and `define`."""

import pytest

from support.programs import downwind
from support.project import EXAMPLE
from support.teams import dbt_folder, plain_folder, term

LTV = {"ltv.sql": "select customer, sum(amount) as total from orders group by 1"}


def test_define_prints_a_term_of_the_example():
    printed = downwind("define", "Revenue", "-C", EXAMPLE, "--json").json
    assert printed["definition"] == "What riders paid for their rides, unlock fees included."
    facts = [printed[key] for key in ("status", "approved", "owner", "grain", "currency")]
    assert facts == ["approved", "2026-03-02", "Finance", "one row per day", "EUR"]
    assert (printed["related"], printed["narrower"]) == (["ride"], ["rider spend"])
    (column,) = printed["columns"]
    assert (column["relation"], column["column"]) == ("daily_revenue", "revenue")
    assert "raw_rides.cents_per_minute" in column["formula"]
    assert printed["warnings"] == []


def test_a_term_goes_by_several_words_or_a_synonym(tmp_path):
    team = plain_folder(tmp_path, LTV | term(synonyms="[CLV]", owner="{name: Finance}"))
    for words in ["lifetime", "value"], ["Lifetime Value"], ["clv"]:
        text = team.downwind("define", *words).stdout
        assert "What a customer has paid." in text
        assert "owner    Finance" in text
        assert "SUM(orders.amount)" in text
    assert "'lifetime value'" in team.downwind("define", "lifetime valeu", code=3).stderr


def test_a_file_as_pasted_from_a_wiki(tmp_path):
    pasted = 'version: "1"\r\nterms:\r\n- name: net\u00a0 value\r\n'
    team = plain_folder(tmp_path, LTV | {"definitions.yml": pasted})
    assert team.downwind("define", "net value", "--json").json["name"] == "net value"


def test_terms_are_nodes_with_edges(tmp_path):
    terms = """terms:
      - {name: customer, columns: [ltv]}
      - {name: value, columns: [ltv.total, orders.amount], related: customer, broader: [money]}
      - {name: money}
    """
    graph = plain_folder(tmp_path, LTV | {"docs/definitions.yml": terms}).graph()
    names = {node["id"]: node["name"] for node in graph["nodes"]}
    edges = {
        (names[edge["from"]], edge["kind"], names[edge["to"]])
        for edge in graph["edges"]
        if edge["kind"] in ("defines", "relates_to")
    }
    assert edges == {
        ("customer", "defines", "ltv"),
        ("value", "defines", "total"),
        ("value", "defines", "amount"),
        ("value", "relates_to", "customer"),
        ("value", "relates_to", "money"),
    }


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("terms:\n- name: a\n  columns: [ltv.totl]", 3, "'ltv' has no column 'totl'"),
        ("terms:\n- name: a\n  columns: [lvt.total]", 3, "there is no relation 'lvt'"),
        ("terms:\n- name: a\n  related: [b]", 3, "refers to 'b', which is not defined"),
        ("terms:\n- name: a\n  status: aproved", 3, "unknown status 'aproved'"),
        ("terms:\n- name: a\n  approved: soon", 3, "'soon' is not a date"),
        ("terms:\n- {name: a, status: approved, owner: X}", 2, "has no date"),
        ("terms:\n- name: a\n  colums: []", 3, "unknown key 'colums'"),
        ("terms:\n- name: a\n  definition: {b: c}", 3, "'definition' cannot hold a map"),
        ("terms:\n- name: a\n- name: A", 3, "defined again"),
        ("terms:\n- definition: a", 2, "without a name"),
        ("terms: {a: b}", 1, "expected a list of terms"),
        ("version: 2\nterms: []", 1, "version 1 only"),
        ("term:\n- name: a", 1, "expected a list of terms"),
        ("terms:\n- name: [", 3, ""),
    ],
)
def test_a_fault_is_a_warning_with_its_place(tmp_path, text, line, message):
    team = plain_folder(tmp_path, LTV | {"definitions.yml": text})
    (warning,) = team.downwind("build", "--json", "--strict", code=2).json["warnings"]
    assert (warning["path"], warning["line"]) == ("definitions.yml", line)
    assert message in warning["message"]


def test_a_dbt_property_file_may_have_the_same_name(tmp_path):
    properties = "version: 2\nmodels:\n  - name: a\n"
    team = dbt_folder(
        tmp_path / "shop", {"models/a.sql": "select 1 as x", "models/definitions.yml": properties}
    )
    assert team.downwind("build", "--json").json["warnings"] == []
    assert "defines none" in team.downwind("define", "a", code=3).stderr
