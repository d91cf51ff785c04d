"""The reports for people, and the shape of the JSON."""

import json
import re

import pytest

from support.cases import each_case
from support.markdown import Rendered
from support.programs import BUILD, ROOT, run
from support.project import EXAMPLE

ESCAPES = "\x1b[2J\x9b\u202e"
HOSTILE = ESCAPES + "`` ``` <img src=x> [a](http://b.example) www.c.example @team #1 **b** _i_ |"


def without_commit_ids(text):
    return re.sub(r"\([0-9a-f]{8}\)", "(1234abcd)", text)


def demo(*arguments):
    return run(ROOT / "examples/demo", BUILD / "downwind", *arguments)


@each_case("report/*.txt")
def test_report(case, dbt_project):
    """Each file is in both revisions, unless its path starts with `base:` or `head:`."""
    files = case.files()
    shared = {path: text for path, text in files.items() if ":" not in path}
    base = {path[5:]: text for path, text in files.items() if path.startswith("base:")}
    head = {path[5:]: text for path, text in files.items() if path.startswith("head:")}
    dbt_project.commit(shared | base)
    dbt_project.write(dict.fromkeys(base) | head)
    flags = [f"--{name}={value}" for name, value in case.options.items()]
    code = None if case.command == "check" else 0  # its first line has the verdict
    case.check(without_commit_ids(dbt_project.downwind(case.command, *flags, code=code).stdout))


def test_the_demo_shows_what_its_readme_says():
    report = demo("--json").json
    relations = {relation["name"]: relation for relation in report["relations"]}
    assert [column["name"] for column in relations["stg_rides"]["columns"]] == ["fare"]
    assert relations["rider_totals"]["rows"]["added"][0]["label"] == "WHERE"
    assert relations["stg_riders"]["semantic"] == "equivalent"
    assert [(b["reader"], b["column"]) for b in report["broken"]] == [("station_usage", "district")]
    assert not {"stg_riders", "plan_sizes", "daily_minutes"} & set(report["rebuild"]["models"])


def test_output_does_not_depend_on_threads():
    one, many = (without_commit_ids(demo("--threads", count).stdout) for count in ("1", "7"))
    assert one == many


def test_colour_adds_nothing_but_colour():
    coloured = without_commit_ids(re.sub("\x1b\\[[0-9;]*m", "", demo("--color=always").stdout))
    plain = without_commit_ids(demo().stdout)
    assert "\x1b" not in plain
    assert coloured.split() == re.sub("[«»]", "", plain).split()


def keys_of(value):
    if isinstance(value, dict):
        return set(value).union(*map(keys_of, value.values()))
    return set().union(*map(keys_of, value)) if isinstance(value, list) else set()


def test_the_docs_name_every_json_field():
    documented = set(re.findall(r'[`"](\w+)(?=[`"])', (ROOT / "docs/json.md").read_text()))
    example = ["-C", EXAMPLE, "--json"]
    reports = [run(BUILD / "downwind", command, *example).json for command in ("status", "render")]
    assert keys_of([demo("--json").json, *reports]) <= documented


@pytest.fixture
def hostile(dbt_project):
    dbt_project.commit({"models/a.sql": "select 'x' as a, 1 as b", "models/b.sql": "select 1 as a"})
    complaint = json.dumps(HOSTILE + "\n# heading")
    dbt_project.write(
        {
            "models/a.sql": f"select '{HOSTILE}\n```\n# heading' as a, 1 as \"{HOSTILE}\"",
            "models/b.sql": "{{ exceptions.raise_compiler_error(" + complaint + ") }}",
            "models/<b>@team `x\x1b.sql": "select 1 as a",
        }
    )
    return dbt_project


@pytest.mark.parametrize("form", ["text", "markdown", "json"])
def test_a_project_cannot_reach_the_terminal(hostile, form):
    result = hostile.downwind("diff", "--format", form)
    assert "team" in result.stdout
    assert not set(result.stdout + result.stderr) & set("\x1b\x9b\u202e")


def test_a_project_cannot_add_markup(hostile):
    markdown = hostile.downwind("diff", "--format=markdown").stdout
    page = Rendered(markdown)
    assert page.tags <= {"h3", "h4", "p", "ul", "li", "strong", "code", "pre"}
    assert not set(page.prose) & set("@#<`")


def test_a_huge_change_fits_in_a_comment_and_keeps_the_command(dbt_project):
    def models(factor):
        def formula(model, column):
            terms = " + ".join(f"t.value_{n} * {factor}{model}{column}" for n in range(12))
            return f"{terms} as c{column}"

        lists = [", ".join(formula(model, column) for column in range(9)) for model in range(70)]
        return {f"models/m{n}.sql": f"select {columns} from t" for n, columns in enumerate(lists)}

    dbt_project.commit(models(1))
    dbt_project.write(models(2))
    markdown = dbt_project.downwind("diff", "--format=markdown").stdout
    assert 50_000 < len(markdown.encode()) <= 60_000
    assert "cut short" in markdown
    assert "dbt build --select" in markdown
    text = dbt_project.downwind("diff", env={"COLUMNS": "72"}).stdout
    assert "10 more relations" in text
    assert max(len(line) for line in text.splitlines() if "dbt build" not in line) <= 72
