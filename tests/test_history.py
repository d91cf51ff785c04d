"""`history`, on real git repositories."""

import pytest

from support.teams import Team, dbt_team, plain_team, term


def ltv(formula, name="total", rest=""):
    return f"select customer, {formula} as {name}\nfrom orders\n{rest}\ngroup by 1\n"


def formulas(history):
    return [(change["subject"], change["was"], change["now"]) for change in history["changes"]]


def subjects(history, key="changes"):
    return [change["subject"] for change in history[key]]


@pytest.fixture
def team(tmp_path):
    team = plain_team(tmp_path / "finance", {"other.sql": "select 1 as x"})
    team.change("Add", {"ltv.sql": ltv("sum(amount)")}, "Analytics", "2026-01-05")
    return team


def test_only_changes_of_meaning_are_listed_and_uncommitted_ones_last(team):
    tidy = (
        "with o as (select * from orders) SELECT SUM(o.amount) total, o.customer, 1 AS n "
        "FROM o GROUP BY 2"
    )
    team.change("Tidy", {"ltv.sql": tidy})
    net = team.change("Net", {"ltv.sql": ltv("sum(amount - refund)")}, "Payments", "2026-04-01")
    team.change("Filter", {"ltv.sql": ltv("sum(amount - refund)", rest="where paid")})
    team.write({"ltv.sql": ltv("0", rest="where paid")})
    history = team.history("ltv.total")
    assert formulas(history) == [
        ("Add", None, "SUM(orders.amount)"),
        ("Net", "SUM(orders.amount)", "SUM(orders.amount - orders.refund)"),
        (None, "SUM(orders.amount - orders.refund)", "0"),
    ]
    assert [history["changes"][1][key] for key in ("commit", "author", "date")] == [
        net,
        "Payments",
        "2026-04-01",
    ]
    assert history["row_changes"][0]["conditions"] == {
        "removed": [],
        "added": ["WHERE: orders.paid"],
    }
    assert history["complete"]
    assert subjects(team.history("ltv.total", "--head", "HEAD~2")) == ["Add"]

    text = team.downwind("history", "ltv.total").stdout
    assert f"2026-04-01  {net[:7]}  Payments  Net" in text
    assert text.index("Net") < text.index("Not committed")


def test_renames_of_the_file_the_model_and_the_column_are_followed(team):
    team.change("Move", {"ltv.sql": None, "marts/ltv.sql": ltv("sum(amount)")})
    team.change("Rename the model", {"marts/ltv.sql": None, "marts/worth.sql": ltv("sum(amount)")})
    team.change("Rename the column", {"marts/worth.sql": ltv("SUM( amount )", "paid")})
    team.change("Double", {"marts/worth.sql": ltv("sum(amount) * 2", "paid")})
    history = team.history("worth.paid")
    assert subjects(history) == ["Add", "Double"]
    renames = [(rename["was"], rename["now"]) for rename in history["renames"]]
    assert renames == [("ltv.total", "worth.total"), ("worth.total", "worth.paid")]

    team.change("Replace", {"marts/worth.sql": ltv("max(amount)", "best")})
    assert formulas(team.history("worth.best")) == [("Replace", None, "MAX(orders.amount)")]


def test_a_column_that_was_away_for_a_while(team):
    team.change("Drop", {"ltv.sql": ltv("count(*)", "n")})
    team.change("Restore", {"ltv.sql": ltv("count(*) as n, sum(amount)")})
    assert formulas(team.history("ltv.total"))[1:] == [
        ("Drop", "SUM(orders.amount)", None),
        ("Restore", None, "SUM(orders.amount)"),
    ]


def test_a_statement_in_another_file_counts(team):
    team.change("Fix up", {"zz.sql": "update ltv set total = 0 where customer = 1"})
    assert formulas(team.history("ltv.total"))[1:] == [
        ("Fix up", "SUM(orders.amount)", "SUM(orders.amount); then 0")
    ]


def test_merges_are_not_listed_and_a_discarded_branch_is_not_either(team):
    team.git("checkout", "-q", "-b", "side")
    team.change("Side", {"ltv.sql": ltv("sum(net)")})
    team.git("checkout", "-q", "-b", "idea", "main")
    team.change("Idea", {"ltv.sql": ltv("1")})
    team.git("checkout", "-q", "main")
    team.change("Comment", {"ltv.sql": ltv("sum(amount)") + "-- by customer\n"})
    team.git("merge", "-q", "--no-edit", "side")
    team.git("merge", "-q", "--no-edit", "-s", "ours", "idea")
    history = team.history("ltv.total")
    assert (subjects(history), history["notes"]) == (["Add", "Side"], [])


def test_a_merge_that_makes_its_own_formula_gets_a_note(team):
    team.git("checkout", "-q", "-b", "side")
    team.change("Side", {"ltv.sql": ltv("sum(a)")})
    team.git("checkout", "-q", "main")
    team.change("Main", {"ltv.sql": ltv("sum(b)")})
    team.git("merge", "-q", "side", code=1)
    merge = team.change("Merge", {"ltv.sql": ltv("sum(a + b)")})
    history = team.history("ltv.total")
    assert subjects(history) == ["Add", "Main", "Side"]
    assert history["notes"] == [
        f"The merge {merge[:7]} left a formula that none of its parents had."
    ]


# ---- Terms ----


def approval(team):
    (summary,) = team.history("ltv.total")["terms"]
    last = summary["last_approval"]
    return last and last["subject"], summary["approved_after_last_change"]


def test_an_approval_is_a_new_status_or_a_new_date(team):
    team.change("Draft", term())
    assert approval(team) == (None, False)
    commit = team.change("Approve", term(status="approved", approved="2026-02-01"), "Controller")
    assert approval(team) == ("Approve", True)
    team.change("Net", {"ltv.sql": ltv("sum(net)")})
    team.change("New owner", term(status="approved", approved="2026-02-01", owner="Treasury"))
    assert approval(team) == ("Approve", False)
    said = " ".join(team.downwind("history", "ltv.total").stdout.split())
    assert f"approved by Controller in {commit[:7]}, before the latest formula change" in said
    team.change("Again", term(status="approved", approved="2026-05-01", owner="Treasury"))
    assert approval(team) == ("Again", True)

    changes = team.history("ltv.total")["term_changes"]
    assert [change["is_approval"] for change in changes] == [False, True, False, True]
    assert [(f["field"], f["was"], f["now"]) for f in changes[2]["fields"]] == [
        ("owner", "Finance", "Treasury")
    ]

    team.change("Rename", term("worth", status="approved", approved="2026-05-01"))
    assert approval(team) == (None, False)
    assert subjects(team.history("ltv.total"), "term_changes")[:2] == ["Draft", "Approve"]


@pytest.mark.parametrize("how", [["rebase", "-q", "main"], ["merge", "-q", "--no-edit", "main"]])
def test_order_is_by_ancestry_and_not_by_date(team, how):
    team.change("Draft", term())
    team.git("checkout", "-q", "-b", "side")
    team.change("Net", {"ltv.sql": ltv("sum(net)")}, date="2026-01-10")
    team.git("checkout", "-q", "main")
    team.change("Approve", term(status="approved", approved="2026-03-01"), date="2026-03-01")
    team.git("checkout", "-q", "side")
    team.git(*how)
    assert approval(team) == ("Approve", False)


def test_terms_that_could_not_be_read_for_a_while_are_not_taken_as_new(team):
    team.change("Draft", term())
    team.change("Break", {"definitions.yml": "terms: ["})
    team.change("Approve", term(status="approved", approved="2026-03-01"))
    assert approval(team) == ("Approve", True)
    assert "Not all terms can be read" in team.history("ltv.total")["notes"][0]


# ---- What is incomplete ----


def test_the_limit_counts_commits_that_may_matter(team):
    for n in range(3):
        team.change(f"Times {n}", {"ltv.sql": ltv(f"sum(amount) * {n}")})
        team.change("Elsewhere", {"other.sql": f"select total, {n} as x from ltv"})
    history = team.history("ltv.total", "--limit", "2")
    assert (subjects(history), history["complete"]) == (["Times 1", "Times 2"], False)
    assert "--limit" in history["notes"][0]
    assert team.history("ltv.total", "--limit", "4")["complete"]
    team.downwind("history", "ltv.total", "--limit", "2", "--strict", code=2)


def test_a_shallow_clone_does_not_blame_its_first_commit(team, tmp_path):
    team.change("Net", {"ltv.sql": ltv("sum(net)")})
    team.change("Gross", {"ltv.sql": ltv("sum(gross)")})
    team.git("clone", "-q", "--depth=2", team.path.as_uri(), tmp_path / "shallow")
    history = Team(tmp_path / "shallow").history("ltv.total")
    assert subjects(history) == ["Gross"]
    assert "shallow clone" in history["notes"][0]


def test_a_version_that_cannot_be_analysed_is_stepped_over(team):
    broken = team.change("Break", {"ltv.sql": "select customer, sum(( from"})
    team.change("Mend", {"ltv.sql": ltv("sum(net)")})
    history = team.history("ltv.total")
    assert formulas(history)[1:] == [("Mend", "SUM(orders.amount)", "SUM(orders.net)")]
    assert f"cannot be analysed in {broken[:7]} (ltv.sql:1" in history["notes"][0]
    assert [refusal["path"] for refusal in history["refusals"]] == ["ltv.sql"]

    team.write({"ltv.sql": "select (("})
    history = team.history("ltv.total")
    assert subjects(history) == ["Add", "Mend"]
    assert "the working tree" in history["notes"][0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "needs one column"),
        (["ltv"], "is a relation"),
        (["ltv.totl"], "Did you mean 'total'"),
        (["orders.amount"], "is not built here"),
        (["ltv.total", "--limit", "0"], "whole number"),
    ],
)
def test_bad_arguments(team, arguments, message):
    assert message in team.downwind("history", *arguments, code=3).stderr


def test_before_the_first_commit(tmp_path):
    team = Team(tmp_path)
    team.write({"downwind.yml": "dialect: duckdb", "ltv.sql": ltv("1")})
    assert formulas(team.history("ltv.total")) == [(None, None, "1")]


# ---- dbt ----

MACROS = (
    "{%% macro net(x) %%}{{ rounded(x) }} * {{ var('rate') }}{%% endmacro %%}\n{%% "
    "macro unused() %%}%s{%% endmacro %%}"
)
ROUNDED = "{%% macro rounded(x) %%}round({{ x }}, %d){%% endmacro %%}"
SETTINGS = "name: shop\nprofile: shop\nversion: '%s'\nvars: {rate: %s, other: %s}\n"


@pytest.fixture
def shop(tmp_path):
    files = {
        "dbt_project.yml": SETTINGS % (1, 2, 0),
        "macros/net.sql": MACROS % "",
        "macros/deep/rounded.sql": ROUNDED % 1,
        "models/stg.sql": "select id, cents / 100 as amount, 1 as one from raw.orders",
        "models/mid.sql": "select * from {{ ref('stg') }}",
        "models/ltv.sql": "select id, {{ net('amount') }} as total from {{ ref('mid') }}",
    }
    return dbt_team(tmp_path / "shop", files)


def test_each_commit_has_its_own_macros_and_vars(shop):
    shop.change("Macro", {"macros/deep/rounded.sql": ROUNDED % 2})
    shop.change("Other macro", {"macros/net.sql": MACROS % "x"})
    shop.change("Release", {"dbt_project.yml": SETTINGS % (2, 2, 1)})
    shop.change("Var", {"dbt_project.yml": SETTINGS % (2, 3, 1)})
    shop.change("Our var", {"downwind.yml": "vars: {rate: 4}"})
    history = shop.history("ltv.total")
    assert [(subject, now) for subject, _, now in formulas(history)] == [
        ("Start", "ROUND(mid.amount, 1) * 2"),
        ("Macro", "ROUND(mid.amount, 2) * 2"),
        ("Var", "ROUND(mid.amount, 2) * 3"),
        ("Our var", "ROUND(mid.amount, 2) * 4"),
    ]
    assert history["commits_read"] == 4


def test_upstream_lists_changes_anywhere_on_the_way(shop):
    stg = "select id, cents / 100.0 as amount, %d as one from raw.orders %s"
    shop.change("Divide", {"models/stg.sql": stg % (1, "")})
    shop.change("Sibling", {"models/stg.sql": stg % (2, "")})
    shop.change("Filter", {"models/mid.sql": "select * from {{ ref('stg') }} where id > 0"})
    shop.change(
        "Move the filter",
        {
            "models/mid.sql": "select * from {{ ref('stg') }}",
            "models/stg.sql": stg % (2, "where id > 0"),
        },
    )
    assert subjects(shop.history("ltv.total")) == ["Start"]
    history = shop.history("ltv.total", "--upstream")
    assert formulas(history)[1:] == [
        ("Divide", "ROUND(orders.cents / 100, 1) * 2", "ROUND(orders.cents / 100.0, 1) * 2")
    ]
    assert [(edit["relation"], edit["column"]) for edit in history["changes"][1]["edits"]] == [
        ("stg", "amount")
    ]
    assert subjects(history, "row_changes") == ["Filter"]


def test_a_rename_above_it_is_no_change(shop):
    renamed = {
        "models/mid.sql": None,
        "models/middle.sql": "select id, amount as euros from {{ ref('stg') }}",
        "models/ltv.sql": "select id, {{ net('euros') }} as total from {{ ref('middle') }}",
    }
    shop.change("Rename", renamed)
    for options in [], ["--upstream"]:
        history = shop.history("ltv.total", *options)
        assert (subjects(history), history["row_changes"], history["notes"]) == (["Start"], [], [])


def test_a_column_that_a_star_brings_is_added_where_it_began(shop):
    shop.change("Add two", {"models/stg.sql": "select id, 1 as amount, 2 as two from raw.orders"})
    assert formulas(shop.history("mid.two")) == [("Add two", None, "stg.two")]


def test_a_renamed_model_in_a_project_that_moved(shop):
    shop.git("mv", "models/ltv.sql", "models/worth.sql")
    shop.change("Rename", {})
    (shop.path / "warehouse").mkdir()
    shop.git("mv", "models", "macros", "dbt_project.yml", "profiles.yml", "warehouse")
    shop.change("Move", {})
    shop.change("Macro", {"warehouse/macros/deep/rounded.sql": ROUNDED % 2})
    history = shop.history("worth.total")
    assert (subjects(history), subjects(history, "renames")) == (["Start", "Macro"], ["Rename"])


def test_a_var_whose_name_is_computed_is_not_blamed_on_another_commit(shop):
    shop.change("Use it", {"models/ltv.sql": "select {{ var('oth' ~ 'er') }} as total"})
    shop.change("Hidden", {"dbt_project.yml": SETTINGS % (1, 2, 9)})
    history = shop.history("ltv.total")
    assert formulas(history)[1] == ("Use it", "ROUND(mid.amount, 1) * 2", "0")
    assert "could not be traced" in history["notes"][0]


def test_a_long_history_outlasts_a_batch_of_loaded_versions(shop):
    for n in range(2, 32):
        shop.change(f"To {n}", {"macros/deep/rounded.sql": ROUNDED % n})
    assert subjects(shop.history("ltv.total")) == ["Start", *(f"To {n}" for n in range(2, 32))]


def test_upstream_lists_an_edit_to_a_function_that_the_formula_calls(team):
    team.change("Call", {"f.sql": "create macro net(a) as a * 2;", "ltv.sql": ltv("sum(net(x))")})
    team.change("Edit", {"f.sql": "create macro net(a) as a * 3;"})
    history = team.history("ltv.total", "--upstream")
    assert "Edit" in subjects(history) + subjects(history, "row_changes")


def test_a_column_list_that_a_template_asks_for_is_followed_up_the_models(tmp_path):
    total = (
        "select {{ adapter.get_columns_in_relation(ref('near')) | map(attribute='name') "
        "| join(' + ') }} as total from {{ ref('near') }}"
    )
    files = {
        "models/first.sql": "select a from raw",
        "models/far.sql": "select * from {{ ref('first') }}",
        "models/near.sql": "select * from {{ ref('far') }}",
        "models/m.sql": total,
    }
    team = dbt_team(tmp_path / "shop", files)
    team.change("Two", {"models/first.sql": "select a, b from raw"})
    team.change("Inline", {"models/far.sql": "select a, b from raw", "models/first.sql": None})
    team.change("Filter", {"models/far.sql": "select a, b from raw where a > 0"})
    team.change("Three", {"models/far.sql": "select a, b, c from raw where a > 0"})
    assert [(subject, now) for subject, _, now in formulas(team.history("m.total"))] == [
        ("Start", "near.a"),
        ("Two", "near.a + near.b"),
        ("Three", "near.a + near.b + near.c"),
    ]
