"""Large projects work, and past a limit comes a refusal that names it."""

import os
from collections.abc import Callable

import pytest

from support.project import Project

MODEL = "models/big.sql"


def five_megabytes(edit: str) -> str:
    whens = (f"when code = 'c{i:07}' then 'the label of code number {i:07}'" for i in range(85_000))
    return "select id, case\n" + "\n".join(whens) + f"\nend as label from raw.t where n > {edit}"


def chained_ctes(edit: str) -> str:
    """Each uses its column twice, so the formula is 2**200 long when written out."""
    steps = [f"s{i} as (select id, n + n as n from s{i - 1} where n <> {i})" for i in range(1, 200)]
    first = f"s0 as (select id, n from raw.t where n > {edit})"
    return f"with {', '.join([first, *steps])} select * from s199"


def ctes_read_twice(edit: str, count: int = 40) -> str:
    steps = [
        f"s{i} as (select a.id, a.n + b.n as n from s{i - 1} a join s{i - 1} b on a.id = b.n)"
        for i in range(1, count)
    ]
    first = f"s0 as (select id, n from raw.t where n > {edit})"
    return f"with {', '.join([first, *steps])} select * from s{count - 1}"


def union_of(word: str) -> Callable[[str], str]:
    def union(edit: str) -> str:
        branches = [f"select id, {i} as n from raw.t where kind = {i}" for i in range(1999)]
        return f"\n{word}\n".join([*branches, f"select id, n from raw.t where n > {edit}"])

    return union


def in_list(edit: str) -> str:
    return f"select id from raw.t where id in ({', '.join(map(str, range(9_999)))}, {edit})"


LARGE = {
    "5 MB of CASE": five_megabytes,
    "200 CTEs": chained_ctes,
    "40 CTEs read twice": ctes_read_twice,
    "2,000 branches of UNION ALL": union_of("union all"),
    "2,000 branches of UNION": union_of("union"),
    "10,000 items of IN": in_list,
}


@pytest.mark.parametrize("shape", LARGE)
def test_a_large_model_is_analysed(shape: str, dbt_project: Project) -> None:
    sql = LARGE[shape]("-1")
    assert not shape.startswith("5 MB") or len(sql) > 5_000_000
    dbt_project.commit({MODEL: sql, "models/reader.sql": "select id from {{ ref('big') }}"})
    status = dbt_project.downwind("status", "--json").json
    assert (status["analysed"], status["refusals"]) == (2, [])
    nodes = {node["id"]: node for node in dbt_project.graph()["nodes"]}
    assert nodes["model.shop.big"]["attrs"]["complete"]
    assert nodes["model.shop.big:id"]["attrs"]["formula"]

    dbt_project.write({MODEL: LARGE[shape]("-2")})
    report = dbt_project.diff()
    assert report["refusals"] == []
    assert report["relations"][0]["rows"]["semantic"] == "meaning_changed"
    assert sorted(report["rebuild"]["models"]) == ["big", "reader"]

    dbt_project.write({MODEL: LARGE[shape]("(-1)").replace("select ", "SELECT\n  ")})
    assert [each["semantic"] for each in dbt_project.diff()["relations"]] == ["equivalent"]


def alias_bomb() -> str:
    levels = [f"l{i}: &l{i} [{', '.join([f'*l{i - 1}'] * 10)}]" for i in range(1, 12)]
    return "\n".join(["l0: &l0 [x]", *levels])


def doubling_stars() -> str:
    steps = ", ".join(f"s{i} as (select *, * from s{i - 1})" for i in range(1, 60))
    return f"with s0 as (select 1 as a), {steps} select * from s59"


def deep_formula() -> str:
    steps = (f"s{i} as (select n {'+ 1 ' * 1000} as n from s{i - 1})" for i in range(1, 60))
    return f"with s0 as (select n from t), {', '.join(steps)} select * from s59"


# The file, its text, and what the refusal must hold.
PAST_A_LIMIT = {
    "SQL nesting": (MODEL, "select " + "(" * 100_000 + "1" + ")" * 100_000, "2000"),
    "SQL chain": (MODEL, "select 1" + " + 1" * 100_000, "25000"),
    "plan depth": (MODEL, deep_formula(), "50000"),
    "columns": (MODEL, doubling_stars(), "100000"),
    "CTEs read again": (MODEL, ctes_read_twice("0", 1000), "50000"),
    "grouping sets": (MODEL, f"select 1 from t group by cube (a{', a' * 40})", "65536"),
    "Jinja nesting": (MODEL, "{{ " + "(" * 100_000 + "1" + ")" * 100_000 + " }}", "500"),
    "Jinja steps": (
        MODEL,
        "{% set r = range(99999) | list %}{% for i in r %}{% do -1 in r %}{% endfor %}",
        "20000000",
    ),
    "Jinja recursion": (MODEL, "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "200"),
    "Jinja text": (MODEL, "{{ 'x' * 10 ** 12 }}", "33554432"),
    "Jinja list": (MODEL, "{{ [0] * 10 ** 12 }}", "1000000"),
    "Jinja range": (MODEL, "{{ range(10 ** 12) }}", "100000"),
    "regular expression": (MODEL, "{{ modules.re.match('(a+)+$', 'a' * 99 ~ 'b') }}", "limit"),
    "YAML nesting": ("models/big.yml", "models: " + "[" * 100_000, "200"),
    "YAML aliases": ("models/big.yml", alias_bomb(), "5000000"),
}


def assert_refused(project: Project, path: str, limit: str) -> None:
    for command in ("status", "build", "diff"):
        report = project.downwind(command, "--json", "--strict", code=2).json
        (refusal,) = report["refusals"]
        assert refusal["path"] == path
        assert limit in refusal["reason"].replace(",", "")
        assert command == "diff" or report["analysed"] == 1


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_past_a_limit_only_that_file_is_refused(limit: str, dbt_project: Project) -> None:
    path, text, words = PAST_A_LIMIT[limit]
    dbt_project.commit({"models/small.sql": "select 1 as id"})
    dbt_project.write({path: text})
    assert_refused(dbt_project, path, words)


def test_a_file_past_the_size_limit_is_refused(dbt_project: Project) -> None:
    dbt_project.commit({"models/small.sql": "select 1 as id"})
    dbt_project.write({MODEL: "select 1"})
    os.truncate(dbt_project.path / MODEL, 257 << 20)
    assert_refused(dbt_project, MODEL, "256")
