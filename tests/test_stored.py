"""What release 0.1.0 stored in cases/stored/ still works. Never write those files anew."""

import pytest

from support.programs import ROOT
from support.project import Project

STORED = ROOT / "tests/cases/stored"


def checked_out(folder, name):
    project = Project(folder / name)
    project.copy_in(STORED / name)
    project.commit()
    return project


@pytest.fixture
def shop(tmp_path):
    return checked_out(tmp_path, "shop")


@pytest.mark.parametrize(
    ("model", "old", "new", "failing"),
    [
        ("totals", "group by 1", "group by 1 -- the same tokens", 0),
        ("paid", "status in ('paid', 'shipped')", "(status = 'shipped' or status = 'paid')", 0),
        ("totals", "sum(euros)", "max(euros)", 1),
    ],
)
def test_a_lock_holds_until_a_pinned_column_changes(shop, tmp_path, model, old, new, failing):
    report = checked_out(tmp_path, "report")
    shop.edit(f"models/{model}.sql", old, new)
    checked = report.downwind("lock", "--check", "--json", code=failing).json
    assert not checked["needs_relock"]
    assert len(checked["changes"]) == failing


def test_a_waiver_still_matches_its_change(shop):
    shop.edit("models/paid.sql", "euros, note", "euros")
    gate = shop.downwind("gate", "--json").json
    assert (gate["verdict"], gate["exit_code"]) == ("destructive", 0)
