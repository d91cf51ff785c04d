"""The gate's rules `consumer-pin-changed` and `approved-definition-changed`."""

import pytest

from support.teams import dbt_team, plain_folder, plain_team, term

LTV = "select customer, %s as total, %s as n, %s as best from stg group by 1"
MODELS = {
    "stg.sql": "select * from orders",
    "ltv.sql": LTV % ("sum(amount)", "count(*)", "max(amount)"),
}
NEW_TOTAL = {"ltv.sql": LTV % ("sum(net)", "count(*)", "max(amount)")}
NEW_COUNT = {"ltv.sql": LTV % ("sum(amount)", "count(net)", "max(amount)")}
NEW_BEST = {"ltv.sql": LTV % ("sum(amount)", "count(*)", "max(net)")}


def findings(team, rule):
    result = team.downwind("gate", "--json", code=None)
    found = [finding for finding in result.json["findings"] if finding["rule"] == rule]
    assert result.code == 1 or not found
    return found


# ---- A producer with two consumers ----


@pytest.fixture
def teams(tmp_path):
    finance = plain_team(tmp_path / "finance", MODELS, "report", "features")
    report = plain_folder(tmp_path / "report", {"r.sql": "select total from ltv"}, "finance")
    features = plain_folder(tmp_path / "features", {"f.sql": "select total, n from ltv"}, "finance")
    report.lock()
    features.lock()
    return finance, report, features


def pinned(finance):
    return [
        (f["message"].split()[0], f["column"]) for f in findings(finance, "consumer-pin-changed")
    ]


def test_each_consumer_is_named_with_its_command(teams):
    finance, report, _ = teams
    finance.write(NEW_TOTAL)
    first, second = sorted(findings(finance, "consumer-pin-changed"), key=lambda f: f["message"])
    assert second["message"] == (
        "report pins main.ltv.total, and its formula changed from `SUM(orders.amount)` "
        "to `SUM(orders.net)`"
    )
    assert "features runs `downwind lock --update main.ltv.total`" in first["fix"]
    report.lock("--update")
    assert pinned(finance) == [("features", "total")]


@pytest.mark.parametrize("damage", ["", "damage"])
def test_a_new_column_blocks_where_a_consumer_takes_distinct_rows(teams, damage):
    finance, report, _ = teams
    report.write({"r.sql": "select distinct * from ltv"})
    report.lock()
    report.write({"downwind.lock": report.lockfile + damage})
    finance.write({"ltv.sql": LTV % ("sum(amount)", "count(*)", "min(net) as low, max(amount)")})
    assert pinned(finance) == [("report", None)]


def test_only_what_this_change_alters_is_checked(teams):
    finance, *_ = teams
    finance.change("Nobody has accepted this", NEW_TOTAL)
    finance.write({"ltv.sql": LTV % ("sum(net)", "count(*)", "0")})
    assert finance.downwind("gate", "--json").json["findings"] == []
    finance.write({"ltv.sql": LTV % ("sum(net)", "count(net)", "0")})
    assert pinned(finance) == [("features", "n")]


@pytest.mark.parametrize(
    ("edit", "count"),
    [
        ({"stg.sql": "select * from orders where paid"}, 3),
        ({"ltv.sql": None}, 3),
        ({"ltv.sql": None, "worth.sql": MODELS["ltv.sql"]}, 3),
        ({"stg.sql": "select (("}, 3),
        ({"stg.sql": "select * from base", "base.sql": "select amount, customer from orders"}, 0),
        (term(status="approved", approved="2026-01-01"), 2),
    ],
)
def test_what_reaches_the_pins(teams, edit, count):
    teams[0].write(edit)
    assert len(pinned(teams[0])) == count


def test_a_change_cannot_take_a_consumer_off_the_list(teams):
    teams[0].write(NEW_COUNT | {"downwind.yml": "dialect: duckdb\n"})
    assert pinned(teams[0]) == [("features", "n")]


def test_an_unreadable_lockfile_fails_only_what_that_consumer_reads(teams):
    finance, _, features = teams
    features.write({"downwind.lock": "<<<<<<< HEAD\n"})
    finance.write(NEW_BEST)
    finance.downwind("gate")
    finance.write(NEW_COUNT)
    (finding,) = findings(finance, "consumer-pin-changed")
    assert finding["message"].startswith("features reads main.ltv.n")
    assert "../features/downwind.lock:1: the lockfile has merge conflict markers" in finding["fix"]


def test_a_missing_consumer_needs_a_person_only_if_data_changes(teams):
    finance, report, _ = teams
    report.path.rename(report.path.with_name("elsewhere"))
    finance.write({"ltv.sql": MODELS["ltv.sql"].upper()})
    finance.downwind("gate")
    finance.write(NEW_BEST)
    (refusal,) = finance.downwind("gate", "--json", code=2).json["refusals"]
    assert "'../report' is not there" in refusal["reason"]


def test_a_consumer_that_does_not_list_the_producer_is_still_protected(tmp_path):
    finance = plain_team(tmp_path / "finance", MODELS, "report")
    plain_folder(tmp_path / "report", {"r.sql": "select total from warehouse.main.ltv"}).lock()
    finance.write(NEW_TOTAL)
    assert pinned(finance) == [("report", "total")]


def test_a_pinned_model_may_not_become_ephemeral(tmp_path):
    finance = dbt_team(tmp_path / "finance", {"models/ltv.sql": "select 1 as total"}, "report")
    plain_folder(tmp_path / "report", {"r.sql": "select total from ltv"}, "finance").lock()
    finance.write({"models/ltv.sql": "{{ config(materialized='ephemeral') }} select 1 as total"})
    assert pinned(finance) == [("report", "total")]


# ---- Approved terms ----

APPROVED = {"status": "approved", "approved": "2026-02-01"}
AGAIN = {"status": "approved", "approved": "2026-03-01"}
RENAMED = {"ltv.sql": MODELS["ltv.sql"].replace("total", "paid")}


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (NEW_TOTAL, "ltv.total holds the approved term 'lifetime value', and its formula changed"),
        ({"stg.sql": "select * from orders where paid"}, "gain the condition `WHERE: orders.paid`"),
        ({"stg.sql": "select customer, amount / 100 as amount from orders"}, "its formula changed"),
        ({"ltv.sql": "select 1 as other"}, "no longer built"),
        (NEW_TOTAL | term(status="draft"), "its formula changed"),
        (NEW_TOTAL | term(status="approved", approved="2025-01-01"), "its formula changed"),
        (term(definition="Net of tax.", **APPROVED), "the definition of the approved term"),
        (term(grain="one row per day", **APPROVED), "the grain of"),
        (term(filters="[orders.paid]", **APPROVED), "the filters of"),
        (term(columns="ltv.total, ltv.n", **APPROVED), "the columns of"),
        (term(columns="", **APPROVED), "the columns of"),
        (term(columns="ltv.best", **APPROVED), "its formula changed"),
        ({"definitions.yml": None}, "is gone"),
        ({"definitions.yml": "terms: ["}, "is gone"),
        (NEW_TOTAL | term("worth", **APPROVED), "its formula changed"),
        (NEW_TOTAL | term(**AGAIN), None),
        (term(definition="Net of tax.", **AGAIN), None),
        (NEW_BEST, None),
        ({"ltv.sql": MODELS["ltv.sql"].replace("stg", "orders")}, None),
        (RENAMED | term(columns="ltv.paid", **APPROVED), None),
        (term("worth", **APPROVED), None),
        (term(owner="Treasury", synonyms="[CLV]", **APPROVED), None),
        (term(status="retired"), None),
    ],
)
def test_the_meaning_under_an_approved_term(tmp_path, edit, message):
    team = plain_team(tmp_path, MODELS | term(**APPROVED))
    team.write(edit)
    found = findings(team, "approved-definition-changed")
    assert [message in finding["message"] for finding in found] == ([True] if message else [])


def test_a_draft_is_free_and_a_whole_relation_means_its_rows(tmp_path):
    team = plain_team(tmp_path, MODELS | term())
    team.write(NEW_TOTAL)
    assert findings(team, "approved-definition-changed") == []
    team.change("Approve", MODELS | term("customer", "ltv", **APPROVED))
    team.write(NEW_TOTAL)
    assert findings(team, "approved-definition-changed") == []
    team.write({"stg.sql": "select * from orders where paid"})
    assert len(findings(team, "approved-definition-changed")) == 1
