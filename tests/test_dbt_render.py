"""Variants, doubts and recipes: what rendering says about the things it cannot know."""

from typing import Any

from support.cases import Case, each_case
from support.programs import driver
from support.project import Project

SOURCES = """
sources:
  - name: app
    tables: [{name: events}, {name: users}]
"""
PROFILE = "shop: {{target: dev, outputs: {{dev: {0}, prod: {0}}}}}"
OUTPUT = "{{type: {}, database: db, path: db.duckdb, schema: main, password: hidden}}"
ENVIRONMENT = {"REGION": "north", "SECRET": "do not print"}


def render(project: Project, case: Case, files: dict[str, str]) -> Any:
    """What the driver says of the model `m`."""
    output = OUTPUT.format(case.options.get("adapter", "duckdb"))
    project.write({"models/sources.yml": SOURCES, "profiles.yml": PROFILE.format(output), **files})
    options = [f"{name}={value}" for name, value in case.options.items()]
    return driver("dbt_render", project.path, *options, env=ENVIRONMENT).json["m"]


def describe(model: Any, case: Case) -> str:
    lines = []
    for variant in model["variants"]:
        label = f"[{variant['label']}] " if variant["label"] else ""
        text = " ".join(variant["sql"].split())
        if variant["error"]:
            text = f"error at line {variant['line']}: {variant['error']}"
        lines.append(label + text)
    facts = {
        "approximate": model["approximate"],
        "hint": model["hint"],
        "doubts": "; ".join(model["doubts"]),
        "clock": "read" if model["reads_clock"] else "",
        "refusal": "" if model["variants"][0]["error"] else model["refusal"],
    }
    facts |= {
        name: ", ".join(model[name]) for name in ("parents", "columns") if name in case.options
    }
    return "\n".join(lines + [f"{name}: {fact}" for name, fact in facts.items() if fact])


@each_case("dbt_render/render/*.txt")
def test_render(dbt_project: Project, case: Case) -> None:
    files = case.files() or {"models/m.sql": case.input}
    case.check(describe(render(dbt_project, case, files), case))


@each_case("dbt_render/edits.txt")
def test_edit(dbt_project: Project, case: Case) -> None:
    """A file's name after `then` gives its text after the edit; an empty text removes it."""
    files = case.files()
    before = render(dbt_project, case, {k: v for k, v in files.items() if " " not in k})
    edits = {k.removeprefix("then "): v for k, v in files.items() if " " in k}
    dbt_project.write({name: text if text.strip() else None for name, text in edits.items()})
    after = render(dbt_project, case, {})

    for model in (before, after):
        assert not model["problem"]
        model["variants"] = sorted((v["label"], v["sql"].split()) for v in model["variants"])
    differing = [part for part in ("variants", "recipe", "config") if before[part] != after[part]]
    case.check(" and ".join(differing) or "nothing")


def selector(project: Project) -> str:
    return project.downwind("diff", "--format", "selector", code=None).stdout.strip()


def test_new_package_version_selects_only_its_callers(dbt_project: Project) -> None:
    """Both revisions see the installed copy, so its macros cannot show the change."""
    packages = "packages: [{{package: acme/tools, version: {}}}]"
    dbt_project.commit(
        {
            "packages.yml": packages.format("1.0.0"),
            "dbt_packages/tools/dbt_project.yml": "name: tools",
            "dbt_packages/tools/macros/one.sql": "{% macro one() %}1{% endmacro %}",
            "models/caller.sql": "select {{ tools.one() }} as a",
            "models/bystander.sql": "select 1 as a",
        }
    )
    dbt_project.write({"packages.yml": packages.format("2.0.0")})
    assert selector(dbt_project) == "caller"


def test_only_edits_that_can_reach_the_warehouse_are_selected(dbt_project: Project) -> None:
    template = "select 1 as a {{% if {} %}} limit {} {{% endif %}}"
    conditions = {
        "in_prod": "target.name == 'prod'",
        "on_refresh": "flags.FULL_REFRESH",
        "by_variable": "env_var('SAMPLE', '')",
        "on_trino": "target.type == 'trino'",
        "never_incremental": "is_incremental()",
    }
    dbt_project.commit({f"models/{k}.sql": template.format(v, 0) for k, v in conditions.items()})
    dbt_project.write({f"models/{k}.sql": template.format(v, 9) for k, v in conditions.items()})
    assert sorted(selector(dbt_project).split()) == ["by_variable", "in_prod", "on_refresh"]
