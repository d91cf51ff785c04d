"""The Python package, over the program that was built here."""

import inspect
import json
import os
import pickle
import sys
import typing
from datetime import date, datetime
from urllib.request import ProxyHandler, build_opener

import pytest

import downwind
from downwind import _options
from support import programs
from support.programs import BUILD, ROOT
from support.project import EXAMPLE

# What the package chooses itself.
OWN_OPTIONS = {"project_dir", "format", "json", "json_file", "color", "help", "version"}


@pytest.fixture(autouse=True)
def test_environment(monkeypatch):
    monkeypatch.setattr(os, "environ", programs.environment({"BROWSER": "true"}))


@pytest.fixture
def shop(dbt_project):
    files = {
        "models/orders.sql": "select 1 as id, {{ var('amount', 2) }} as amount",
        "models/totals.sql": "select sum(amount) as total from {{ ref('orders') }}",
    }
    dbt_project.commit(files, date="2026-01-01T12:00:00Z")
    return downwind.Project(dbt_project.path, binary=BUILD / "downwind")


def keywords(method):
    names = set()
    for parameter in inspect.signature(method).parameters.values():
        if parameter.kind is parameter.KEYWORD_ONLY:
            names.add(parameter.name)
        elif parameter.kind is parameter.VAR_KEYWORD:
            group = parameter.annotation.removeprefix("Unpack[takes.").removesuffix("]")
            names |= getattr(_options, group).__optional_keys__
    return names


def test_each_command_has_a_method_with_exactly_its_options():
    expected, found = {}, {}
    for command in programs.downwind("--help", "--json").json["commands"]:
        name = {"policy": "policy_test"}.get(command["name"], command["name"].replace("-", "_"))
        expected[name] = {o["name"].replace("-", "_") for o in command["options"]} - OWN_OPTIONS
        found[name] = keywords(getattr(downwind.Project, name))
    assert found == expected


def test_findings_are_results_with_the_fields_that_their_types_promise(shop, dbt_project):
    dbt_project.write({"models/orders.sql": "select 1 as id", "models/odd.sql": "select from ("})
    gate = shop.gate(base=date(2026, 2, 1))
    assert (gate.exit_code, gate.decision) == (1, "block")
    assert gate == dbt_project.downwind("gate", "--base=2026-02-01", "--json", code=1).json
    for shape, value in (
        (downwind.Finding, gate.findings[0]),
        (downwind.Refusal, gate.refusals[0]),
        (downwind.BrokenReader, gate.broken[0]),
        (downwind.Rebuild, gate.rebuild),
    ):
        assert typing.get_type_hints(shape).keys() <= value.keys()
    assert shop.check(fail_on="never").exit_code == 0
    diff = shop.diff(base=datetime(2026, 2, 1, 9, 30), fail_on="broken", strict=False)
    assert (diff.exit_code, diff.broken[0]["reader"]) == (1, "totals")
    assert pickle.loads(pickle.dumps(diff)).relations == diff.relations


def test_the_other_methods_run_their_commands(tmp_path, project):
    project.copy_in(EXAMPLE)
    project.commit()
    hire = downwind.Project(project.path, binary=BUILD / "downwind", threads=1)
    column = "stg_rides.minutes"
    term = hire.list(kind=["term"])["nodes"][0]["name"]
    calls = [
        (hire.impact(column, depth=1), ["impact", column, "--depth=1"]),
        (hire.trace(column, references=True), ["trace", column, "--references"]),
        (hire.explain(column), ["explain", column]),
        (hire.path("raw_rides", "stg_rides"), ["path", "raw_rides", "stg_rides"]),
        (hire.search("rider", kind=["model", "seed"]), ["search", "rider", "--kind=model,seed"]),
        (hire.describe(column), ["describe", column]),
        (hire.define(term), ["define", term]),
        (hire.history(column), ["history", column]),
        (hire.export("csv", select="stg_rides"), ["export", "csv", "-s", "stg_rides"]),
        (hire.status(), ["status"]),
        (hire.init(print=True), ["init", "--print"]),
        (hire.ci_setup("gitlab", print=True), ["ci-setup", "gitlab", "--print"]),
        (hire.agent_setup(print=True), ["agent-setup", "--print"]),
        (hire.completions("fish"), ["completions", "fish"]),
        (hire.manual("man"), ["manual", "man"]),
    ]
    for report, words in calls:
        assert report == project.downwind(*words, "--json").json, words
    assert hire.build().exit_code == hire.open().exit_code == hire.lock().exit_code == 0
    project.write({"downwind.policy.yml": "rules: [{id: a, when: {breaking: true}, action: warn}]"})
    assert hire.policy_test(last=1)["rules"][0]["id"] == "a"
    with pytest.raises(downwind.CommandError, match="manifest"):
        hire.snapshot()


def test_settings_are_defaults_for_the_commands_that_take_them(shop):
    tuned = downwind.Project(shop.directory, binary=shop.binary, vars={"amount": "'é: 3'"})
    assert "'é: 3' as amount" in tuned.render("orders")["models"][0]["sql"]
    assert "4 as amount" in tuned.render("orders", vars={"amount": 4})["models"][0]["sql"]
    assert tuned.agent_setup().exit_code == 0
    with pytest.raises(TypeError, match="dialct"):
        downwind.Project(binary=shop.binary, dialct="duckdb")


@pytest.mark.parametrize("value", ["--help", "-V", "--json-file=written", "--", ""])
def test_a_value_is_never_taken_for_an_option(shop, value, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for call in (
        lambda: shop.diff(base=value),
        lambda: shop.impact(value),
        lambda: shop.status(select=["orders", value]),
    ):
        with pytest.raises(downwind.CommandError):
            call()
    assert not (tmp_path / "written").exists()


def test_an_empty_selection_is_not_taken_for_everything(shop):
    with pytest.raises(downwind.CommandError, match="--select needs a value"):
        shop.render(select=[])


def test_exit_3_raises_with_the_place_and_the_hint(shop, dbt_project):
    with pytest.raises(downwind.CommandError) as review:
        shop.review(downstream="some")
    assert review.value.code
    assert "--downstream" in review.value.message

    dbt_project.write({"downwind.yml": "\ndialect: duckbd\n"})
    with pytest.raises(downwind.CommandError) as status:
        shop.status()
    error = pickle.loads(pickle.dumps(status.value))
    assert (error.path, error.line, error.hint) == ("downwind.yml", 2, "Did you mean 'duckdb'?")
    with pytest.raises(downwind.CommandError, match=r"downwind\.yml:2: "), shop.serve(port=0):
        pass


@pytest.mark.parametrize(
    ("script", "said"),
    [
        (None, "cannot run"),
        ("echo '{\"format_version\": 1}'; kill -9 $$", "signal 9"),
        ("echo out of memory >&2; exit 3", "out of memory"),
        ("echo '{\"format_version\": 2}'", "format 2"),
    ],
)
def test_a_program_that_gives_no_result_raises(tmp_path, script, said):
    binary = tmp_path / "downwind"
    if script:
        binary.write_text(f"#!/bin/sh\n{script}\n")
        binary.chmod(0o755)
    with pytest.raises(downwind.ProgramError, match=said):
        downwind.Project(binary=binary).gate()


def test_the_servers_run_for_the_length_of_a_block(shop):
    fetch = build_opener(ProxyHandler({})).open
    with shop.serve(port=0) as url, fetch(url) as page:
        assert b"totals" in page.read()
    with shop.mcp() as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        server.stdin.flush()
        assert json.loads(server.stdout.readline())["id"] == 1
    assert server.returncode is not None


def test_the_package_needs_only_the_standard_library():
    code = f"import sys; sys.path.append({str(ROOT / 'python')!r}); import downwind"
    programs.run(sys.executable, "-I", "-S", "-B", "-c", code)
