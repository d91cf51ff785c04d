"""`lock`, `lock --check` and the lockfile. What changes a pin is in test_lock_meaning.py."""

import re

import pytest

from support.teams import dbt_team, plain_folder, plain_team, term

LTV = "select customer, %s as total, %s as n from orders group by 1"
FIRST = {"ltv.sql": LTV % ("sum(amount)", "count(*)")}
DOUBLED = {"ltv.sql": LTV % ("sum(amount) * 2", "count(*)")}
APPROVED = term(status="approved", approved="2026-02-01")
TOTAL = "main.ltv.total"


@pytest.fixture
def finance(tmp_path):
    return plain_team(tmp_path / "finance", FIRST | APPROVED)


@pytest.fixture
def report(tmp_path, finance):
    files = {
        "report.sql": "select total * 2 as doubled, n from ltv",
        "top.sql": "select doubled from report",
    }
    team = plain_folder(tmp_path / "report", files, "finance")
    assert team.lock()["added"] == ["main.ltv.n", TOTAL]
    return team


def test_the_file_says_what_is_relied_on(report):
    words = re.sub(r"\b[0-9a-f]{12,32}\b", "HASH", report.lockfile)
    assert words.split("\n", 2)[2] == EXPECTED_FILE
    assert report.check()["passed"]
    assert not report.lock()["written"]


EXPECTED_FILE = """\
format 1
form 1

pin main.ltv.n
  repository  finance
  id          relation.main.ltv
  type        bigint
  formula     COUNT(*)
  rows        ltv
  fingerprint HASH
  shortcuts   HASH HASH

pin main.ltv.total
  repository  finance
  id          relation.main.ltv
  formula     SUM(orders.amount)
  sources     orders.amount
  rows        ltv
  term        lifetime value
    definition  What a customer has paid.
    owner       Finance
    status      approved
    approved    2026-02-01
    version     HASH
  fingerprint HASH
  shortcuts   HASH HASH

relation ltv
  reads       orders
  condition   GROUP BY: orders.customer

relation orders

end
"""


def test_a_change_names_its_commit_its_readers_and_both_ways_out(finance, report):
    finance.change("Tidy", {"ltv.sql": FIRST["ltv.sql"].upper()})
    commit = finance.change("Double it", DOUBLED, "Payments", "2026-11-11")
    finance.change("Add a column", {"ltv.sql": LTV % ("sum(amount) * 2", "1 as one, count(*)")})
    (change,) = report.check()["changes"]
    assert (change["column"], change["repository"], change["path"]) == (
        TOTAL,
        "finance",
        "../finance/ltv.sql",
    )
    assert (change["locked"]["formula"], change["now"]["formula"]) == (
        "SUM(orders.amount)",
        "SUM(orders.amount) * 2",
    )
    assert [(c["commit"], c["author"], c["date"]) for c in change["changed_by"]] == [
        (commit, "Payments", "2026-11-11")
    ]
    assert change["read_by"] == ["report.doubled", "top.doubled"]

    text = report.downwind("lock", "--check", code=1).stdout
    for part in (
        "1 of 2 pinned columns",
        f"Payments in {commit[:7]}",
        f"revert {commit[:7]}",
        change["accept"],
    ):
        assert part in text
    comment = report.downwind("lock", "--check", "--format", "markdown", code=1).stdout
    assert "+ SUM(orders.amount) * 2" in comment
    assert not re.search(f"Payments|{commit[:7]}|Double it", comment)

    report.downwind(*change["accept"].split()[1:])
    assert report.check()["passed"]


def test_blame_stops_at_the_lock_and_sees_both_sides_of_a_merge(finance, report):
    finance.change(
        "Before the lock",
        {"stg.sql": "select * from orders", "ltv.sql": DOUBLED["ltv.sql"].replace("orders", "stg")},
    )
    report.lock("--update")
    finance.git("checkout", "-q", "-b", "side")
    finance.change("Filter", {"stg.sql": "select * from orders where paid"})
    finance.git("checkout", "-q", "main")
    finance.change(
        "Halve", {"ltv.sql": (LTV % ("sum(amount) / 2", "count(*)")).replace("orders", "stg")}
    )
    finance.git("merge", "-q", "--no-edit", "side")
    blamed = {
        c["column"]: [by["subject"] for by in c["changed_by"]] for c in report.check()["changes"]
    }
    assert blamed == {"main.ltv.n": ["Filter"], TOTAL: ["Halve", "Filter"]}


def test_a_pin_is_kept_until_it_is_updated(finance, report):
    finance.write({"ltv.sql": LTV % ("sum(net)", "count(net)") + " having count(*) > 1"})
    report.write({"more.sql": "select customer from ltv"})
    assert report.check()["unpinned"] == ["main.ltv.customer"]
    locked = report.lock()
    assert (locked["added"], locked["kept"]) == (["main.ltv.customer"], ["main.ltv.n", TOTAL])
    assert "relation ltv~2" in report.lockfile
    assert not report.lock()["written"]
    assert report.changed()[TOTAL] == ["formula", "conditions", "sources"]

    assert report.lock("--update", "ltv.total")["accepted"] == [TOTAL]
    assert list(report.changed()) == ["main.ltv.n"]
    assert "Did you mean" in report.downwind("lock", "--update", "main.ltv.totl", code=3).stderr
    assert report.lock("--update")["accepted"] == ["main.ltv.n"]
    assert "~2" not in report.lockfile
    report.write({"more.sql": None})
    assert report.lock()["dropped"] == ["main.ltv.customer"]
    assert report.check()["passed"]


@pytest.mark.parametrize("reader", ["select total from ltv", "select * from ltv"])
def test_a_column_that_is_gone_fails_until_that_is_accepted(finance, report, reader):
    report.write({"report.sql": reader, "top.sql": None})
    report.lock()
    finance.change("Drop it", {"ltv.sql": "select customer, count(*) as n from orders group by 1"})
    report.lock()
    (change,) = report.check()["changes"]
    assert (change["column"], change["reasons"]) == (TOTAL, ["removed"])
    assert [by["subject"] for by in change["changed_by"]] == ["Drop it"]
    assert report.lock("--update", TOTAL)["dropped"] == [TOTAL]


GAINED = {"ltv.sql": LTV % ("sum(amount)", "max(net) as best, count(*)")}
SWEEPS = {
    "distinct": "select count(*) as k from (select distinct * from ltv)",
    "less_one": "select distinct * exclude (n) from ltv",
    "below_a_star": "select distinct * from stg",
    "union": "select * from ltv union select * from ltv where n > 1",
    "by_position": "select * from ltv union all select * from other",
    "group_by_all": "select *, count(*) as k from ltv group by all",
    "whole_row": "select hash(ltv) as k from ltv",
    "subquery": "select (select count(*) from (select distinct * from ltv)) as k",
}
NO_SWEEPS = {
    "star": "select * from ltv where n > 1",
    "joined": "select * from ltv join other using (customer)",
    "named_distinct": "with x as (select * from ltv) select distinct total from x",
    "named_below": "select distinct total from stg",
}


@pytest.mark.parametrize("name", SWEEPS | NO_SWEEPS)
def test_a_gained_column_fails_where_it_changes_a_reader(tmp_path, name):
    other = {"other.sql": "select 1 as customer, 2 as a, 3 as b"}
    finance = plain_folder(tmp_path / "finance", FIRST | other)
    files = {"stg.sql": "select * from ltv", "r.sql": (SWEEPS | NO_SWEEPS)[name]}
    report = plain_folder(tmp_path / "report", files, "finance")
    report.lock()
    assert not report.lock()["written"]
    finance.write(GAINED)
    assert report.changed() == ({"main.ltv.*": ["type"]} if name in SWEEPS else {})


def test_a_gained_column_is_blamed_and_stays_until_it_is_accepted(finance, report):
    report.write({"report.sql": "select distinct * from ltv", "top.sql": None})
    report.lock()
    finance.change("Add a column", GAINED)
    assert report.lock()["kept"] == ["main.ltv.*"]
    (change,) = report.check()["changes"]
    assert (change["locked"]["type"], change["now"]["type"], change["read_by"]) == (
        "(customer, total, n)",
        "(customer, total, best, n)",
        ["report"],
    )
    assert [by["subject"] for by in change["changed_by"]] == ["Add a column"]
    report.lock("--update", "main.ltv.*")
    assert report.check()["passed"]
    report.write({"report.sql": "select count(*) as k from ltv"})
    report.lock()
    assert "(customer" not in report.lockfile


@pytest.mark.parametrize(
    "reader", ["select distinct * from ltv", "select a from ltv natural join other"]
)
def test_a_gained_column_fails_a_file_that_lists_no_columns(finance, report, reader):
    finance.write({"other.sql": "select 1 as a, 2 as n, 3 as best"})
    report.write({"report.sql": reader, "top.sql": None})
    report.lock()
    report.write({"downwind.lock": re.sub(r"pin \S+\*\n(  .*\n)+", "", report.lockfile)})
    report.downwind("lock", "--check", "--strict")
    finance.write(GAINED)
    checked = report.check()
    assert (checked["passed"], "main.ltv.best" in checked["gained"]) == (False, True)
    report.lock()
    assert report.check()["passed"]


@pytest.mark.parametrize("table", ["ltv", "stg"])
@pytest.mark.parametrize(
    ("reader", "fails"),
    [
        ("select total + 1 as best, best * 2 as y from {}", True),
        ("select total + 1 as best from {} where best > 0", True),
        ("select (select max(total) from {} where n = best) as y from other", True),
        ("select total + 1 as best from {} order by best", False),
        ("select total + 1 as best from {}", False),
    ],
)
def test_a_gained_column_fails_where_it_takes_over_a_name(finance, report, table, reader, fails):
    finance.write({"other.sql": "select 3 as best"})
    files = {"stg.sql": "select * from ltv", "report.sql": reader.format(table), "top.sql": None}
    report.write(files)
    report.lock()
    finance.write(GAINED)
    checked = report.check()
    assert (checked["passed"], checked["gained"]) == (not fails, ["main.ltv.best"] * fails)
    report.lock()
    assert report.check()["passed"]


def test_a_column_that_is_newly_read_is_not_gained(finance, report):
    finance.write(GAINED)
    report.lock()
    report.write({"new.sql": "select coalesce(best, 0) as best from ltv"})
    checked = report.check()
    assert (checked["passed"], checked["unpinned"]) == (True, ["main.ltv.best"])


@pytest.mark.parametrize(("select", "fails"), [("select distinct", True), ("select", False)])
def test_a_macro_that_lists_columns_is_a_star(tmp_path, finance, select, fails):
    files = {
        "models/s.yml": "sources: [{name: main, tables: [{name: ltv}]}]",
        "models/r.sql": "{% set ltv = source('main', 'ltv') %}"
        + select
        + " {{ adapter.get_columns_in_relation(ltv) | map(attribute='name') | join(', ') }}"
        " from {{ ltv }} where total > 0",
    }
    report = dbt_team(tmp_path / "report", files, "finance")
    report.lock()
    finance.write(GAINED)
    assert report.changed() == ({"main.ltv.*": ["type"]} if fails else {})


def test_a_model_that_is_gone_or_unreadable_fails(finance, report):
    finance.change("Delete it", {"ltv.sql": None, "other.sql": "select 1 as x"})
    assert report.changed() == {"main.ltv.n": ["removed"], TOTAL: ["removed"]}
    assert report.check()["changes"][0]["changed_by"][0]["subject"] == "Delete it"
    finance.write({"ltv.sql": "select (("})
    assert report.changed() == {"main.ltv.n": ["unknown"], TOTAL: ["unknown"]}
    assert "cannot be recomputed" in report.downwind("lock", "--check", code=1).stdout


def test_a_table_that_nobody_builds_is_pinned_by_its_type(tmp_path):
    files = {
        "ddl.sql": "create table shared.rates (id int, rate int)",
        "r.sql": "select rate, count(*) as n from shared.rates, days group by 1",
    }
    team = plain_team(tmp_path, files)
    assert team.lock()["added"] == ["main.days.*", "shared.rates.rate"]
    team.write({"ddl.sql": "create table shared.rates (id text, rate double)"})
    assert team.changed() == {"shared.rates.rate": ["type"]}


@pytest.mark.parametrize(
    ("edit", "fails"),
    [
        (term(status="approved", approved="2026-06-01", owner="Treasury"), False),
        (term(status="approved", approved="2026-02-01", columns="ltv.total, ltv.customer"), False),
        (
            term(
                status="approved",
                approved="2026-02-01",
                definition=">\n      What a customer\n      has paid.",
            ),
            False,
        ),
        (term(status="approved", approved="2026-06-01", definition="Net of tax."), True),
        (term(status="approved", approved="2026-02-01", grain="one row per day"), True),
        (term(status="retired"), True),
        ({"definitions.yml": None}, True),
    ],
)
def test_an_approved_term_is_part_of_the_pin(finance, report, edit, fails):
    finance.change("Edit the term", edit)
    assert report.changed() == ({TOTAL: ["definition"]} if fails else {})
    if fails:
        assert report.check()["changes"][0]["changed_by"][0]["subject"] == "Edit the term"
    report.lock()
    assert (report.check()["passed"], report.check()["notes"]) == (not fails, [])


def test_a_draft_may_change(finance, report):
    finance.write(term())
    report.lock("--update")
    finance.write(term(definition="Something else."))
    checked = report.check()
    assert (checked["passed"], len(checked["notes"])) == (True, 1)
    assert report.lock()["updated"] == [TOTAL]
    assert "Something else." in report.lockfile


def test_names_narrow_the_lock(tmp_path, finance):
    files = {
        "models/s.yml": "sources: [{name: main, tables: [{name: fx}, "
        "{name: ltv, columns: [{name: n, tests: [unique]}]}]}]\n"
        "exposures: [{name: weekly, type: dashboard, owner: {name: Sales}, depends_on: "
        "[\"ref('top')\"]}]",
        "models/stg.sql": "select * from {{ source('main', 'ltv') }} where customer > 0",
        "models/top.sql": "select total from {{ ref('stg') }}",
        "models/rates.sql": "select * from {{ source('main', 'fx') }}",
    }
    report = dbt_team(tmp_path / "report", files, "finance")

    def pinned(*names):
        report.lock(*names)
        return [
            name.removeprefix("main.")
            for name in re.findall(r"^pin (.*)", report.lockfile, re.MULTILINE)
        ]

    assert pinned("weekly") == ["ltv.customer", "ltv.total"]
    assert pinned() == ["ltv.customer", "ltv.total"]
    assert report.check()["unpinned"] == []
    assert pinned("stg.n") == ["ltv.customer", "ltv.n"]
    assert pinned("lifetime value") == pinned("ltv.total") == ["ltv.total"]
    assert pinned("rates.usd", "top") == ["fx.usd", "ltv.customer", "ltv.total"]
    assert "'nothing'" in report.downwind("lock", "nothing", code=3).stderr
    assert pinned("--all") == ["fx.*", "ltv.customer", "ltv.n", "ltv.total"]


def test_odd_names_and_texts_survive_the_file(tmp_path):
    odd = "select 'a\\x41\n<<<<<<< ' || x as \"b.c d\" from \"t ~2\" where y = ' # '"
    finance = plain_team(tmp_path / "finance", {"m.sql": odd})
    report = plain_team(tmp_path / "report", {"r.sql": "select * from m"}, "finance")
    report.lock()
    assert not report.lock()["written"]
    finance.write({"m.sql": odd.replace("#", "##")})
    (change,) = report.check()["changes"]
    assert (change["reasons"], change["accept"]) == (
        ["conditions"],
        "downwind lock --update 'main.m.b.c d'",
    )
    assert report.lock("--update", "main.m.b.c d")["accepted"]


# ---- Bad input ----


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: text.removesuffix("end\n"), "cut short"),
        (lambda text: "", "it is empty"),
        (lambda text: "\0\1\2", "damaged"),
        (lambda text: text + text, "more after its end"),
        (lambda text: text.replace("formula ", "formulae"), "no place for 'formulae'"),
        (lambda text: text.replace("fingerprint ", "fingerprint z"), "32 hexadecimal digits"),
        (lambda text: re.sub(r"  fingerprint.*\n", "", text), "no fingerprint"),
        (lambda text: text.replace("ltv.n", "ltv.total"), "two pins"),
        (lambda text: text.replace("relation orders\n", ""), "no entry for the relation 'orders'"),
        (lambda text: text.replace("reads       orders", "reads ltv"), "cycle"),
        (
            lambda text: text.replace("pin main.ltv.n", "<<<<<<< HEAD\npin main.ltv.n"),
            "downwind.lock:6: error: the lockfile has merge conflict",
        ),
        (lambda text: text.replace("format 1", "format 2\nnew key"), "a newer release wrote"),
    ],
)
def test_a_bad_lockfile_is_explained_and_never_overwritten(report, damage, message):
    text = damage(report.lockfile)
    report.write({"downwind.lock": text})
    assert message in report.downwind("lock", "--update", code=3).stderr
    assert report.lockfile == text


def test_an_edited_fingerprint_fails_although_the_shortcuts_match(report):
    report.write(
        {"downwind.lock": re.sub(r"(?<=fingerprint )\w+", "1" * 32, report.lockfile, count=1)}
    )
    assert report.changed() == {"main.ltv.n": ["meaning"]}


def test_other_line_ends_are_read(report):
    report.write({"downwind.lock": "\ufeff" + report.lockfile.replace("\n", "\r\n")})
    assert report.check()["passed"]
    assert not report.lock()["written"]


def test_another_form_asks_once_for_a_new_lock(report):
    fresh = report.lockfile
    old = re.sub(r"form \d+", "form 0", fresh)
    report.write({"downwind.lock": old})
    checked = report.check()
    assert (checked["passed"], checked["needs_relock"], checked["changes"]) == (False, True, [])
    assert "lock --update" in report.downwind("lock", code=3).stderr
    assert report.lockfile == old
    report.lock("--update")
    assert report.lockfile == fresh


def test_a_missing_repository_leaves_the_file_alone(finance, report):
    before = report.lockfile
    finance.path.rename(finance.path.with_name("elsewhere"))
    for options in [], ["--update"], ["--check"]:
        error = report.downwind("lock", *options, code=3).stderr
        assert "downwind.yml:2: error: the repository '../finance' is not there" in error
    assert report.lockfile == before


def test_the_file_is_replaced_in_one_step(finance, report):
    (report.path / "old").hardlink_to(report.path / "downwind.lock")
    finance.write(DOUBLED)
    report.lock("--update")
    assert "* 2" in report.lockfile
    assert "* 2" not in (report.path / "old").read_text()


@pytest.mark.parametrize(
    "arguments", [["--check", "ltv"], ["--check", "--update"], ["--head", "HEAD"], ["--all", "ltv"]]
)
def test_options_that_do_not_go_together(report, arguments):
    report.downwind("lock", *arguments, code=3)


def test_a_commit_can_be_checked_if_it_has_a_lockfile(finance):
    finance.lock()
    assert "no lockfile" in finance.downwind("lock", "--check", "--head", "HEAD", code=3).stderr
    finance.change("Lock", {})
    finance.write({"downwind.lock": "<<<<<<< HEAD"})
    finance.downwind("lock", "--check", "--head", "HEAD")
    for options in [], ["--check"]:
        assert "conflict" in finance.downwind("lock", *options, code=3).stderr
