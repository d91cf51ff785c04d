"""Pins against every pair of cases/compare/, and the version of the stored form.

Lockfiles outlive releases, so a fingerprint may only change together with MEANING_FORM_VERSION.
After raising that, `pytest --update tests/test_lock_form.py` records the new ones. It also adds
those of new cases.
"""

import hashlib
import json
import os
import re
from collections import defaultdict
from pathlib import Path

import pytest

from support.cases import CASES, UPDATE_VARIABLE
from support.pairs import cases_by_setting, queries
from support.teams import dbt_folder, plain_folder

STORED = r"^  (?:fingerprint|shortcuts) +(.*)"
RECORDED = CASES / "lock" / "fingerprints.json"


def digest(*parts):
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:10]


def run_group(folder, dialect, schema, cases):
    """Each case's stored fingerprints, and the columns of it that fail once the head is there."""
    pairs = [queries(case) for case in cases]
    names = [f"q{digest(dialect, bool(schema), *pair)}" for pair in pairs]
    bases, heads = (
        {f"{name}.sql": pair[side] for name, pair in zip(names, pairs, strict=True)}
        for side in (0, 1)
    )
    producer = plain_folder(folder / "producer", {"schema.sql": schema} | bases, dialect=dialect)
    readers = {f"r{name}.sql": f"select * from {name}" for name in names}
    consumer = plain_folder(folder / "consumer", readers, "producer", dialect=dialect)
    consumer.lock()
    stored = defaultdict(list)
    for pin in consumer.lockfile.split("\npin ")[1:]:
        stored[re.search(r"q\w{10}", pin)[0]] += re.findall(STORED, pin, re.MULTILINE)
    producer.write(heads)
    failing = {re.search(r"q\w{10}", pin)[0] for pin in consumer.changed()}
    form = int(re.search(r"^form (\d+)", consumer.lockfile, re.MULTILINE)[1])
    return [
        (case, form, name, digest(stored[name]), name in failing)
        for case, name in zip(cases, names, strict=True)
    ]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return [
        result
        for setting, cases in cases_by_setting().items()
        for result in run_group(tmp_path_factory.mktemp("form"), *setting, cases)
    ]


def test_a_pin_fails_wherever_a_diff_finds_a_change_to_what_was_there(results):
    def only_adds(case):
        return all(line.startswith("added ") for line in case.expected.split("\n"))

    missed = [
        f"{case.path.name}:{case.line}"
        for case, *_, fails in results
        if case.options["expect"] == "differs" and not fails and not only_adds(case)
    ]
    assert missed == []


def only_qualifies_names(case):
    """A diff places such a name by what the other side says of it. A pin has no other side."""
    base, head = re.sub(r"\w+\.", "", case.input).split("\n==>\n")
    return "open" in case.options and base == head


def test_a_pin_holds_wherever_a_diff_proves_equivalence(results):
    noisy = [
        f"{case.path.name}:{case.line}"
        for case, *_, fails in results
        if case.options["expect"] == "equivalent" and fails and not only_qualifies_names(case)
    ]
    assert noisy == []


MORE_THAN_QUERIES = {
    "seeds/seed.csv": "id\n1\n",
    "snapshots/snapshot.sql": (
        "{% snapshot snapshot %}{{ config(unique_key='id', strategy='check', "
        "check_cols='all') }} select id from raw.t {% endsnapshot %}"
    ),
    "models/python.py": "def model(dbt, session):\n    return dbt.ref('seed')\n",
    "models/incremental.sql": (
        "{{ config(materialized='incremental', unique_key='id') }} select id from raw.t "
        "{% if is_incremental() %} where id > 0 {% endif %}"
    ),
    "models/hooked.sql": "{{ config(post_hook='delete from {{ this }}') }} select id from raw.t",
    "models/guessed.sql": "select {{ env_var('A', '1') }} as id",
    "models/unread.sql": "select {{ no_such_macro(",
}


def fingerprints_of_dbt(folder):
    names = [Path(path).stem for path in MORE_THAN_QUERIES]
    dbt_folder(folder / "producer", MORE_THAN_QUERIES)
    readers = {f"r_{name}.sql": f"select id from {name}" for name in names}
    consumer = plain_folder(folder / "consumer", readers, "producer")
    consumer.lock()
    pins = consumer.lockfile.split("\npin ")[1:]
    assert len(pins) == len(names)
    return {pin.split()[0]: digest(re.findall(STORED, pin, re.MULTILINE)) for pin in pins}


def test_fingerprints_change_only_with_the_version_of_the_form(results, tmp_path):
    form = results[0][1]
    now = {name: stored for _, _, name, stored, _ in results} | fingerprints_of_dbt(tmp_path)
    recorded = json.loads(RECORDED.read_text())
    if recorded["form"] == form:
        changed = [name for name in now if recorded["queries"].get(name, now[name]) != now[name]]
        assert changed == [], "Raise MEANING_FORM_VERSION, then run this file with --update."
    if os.environ.get(UPDATE_VARIABLE):
        recorded = {"form": form, "queries": dict(sorted(now.items()))}
        RECORDED.write_text(json.dumps(recorded, indent=0) + "\n")
    assert recorded["form"] == form, "Run this file with --update."
    assert len(recorded["queries"].keys() & now.keys()) > len(now) / 2
