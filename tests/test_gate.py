"""Exit codes, waivers, mistakes in the gate's files, and `policy test`."""

import hashlib
import re

import pytest

from support.project import EXAMPLE

SYNCED = "{{ config(materialized='incremental', on_schema_change='sync_all_columns') }}\n"
WAIVERS, POLICY = "downwind.waivers.yml", "downwind.policy.yml"
EDITS = {
    "safe": "select 1 as id, 2 as size, 3 as unread, 4 as more",
    "warning": "select 1 as id, 2 as size, 4 as unread",
    "destructive": "select 1 as id, 2 as size",
    "broken": "select 1 as id, 3 as unread",
    "refusal": "select (",
}


@pytest.fixture
def shop(dbt_project):
    dbt_project.commit(
        {
            "models/a.sql": SYNCED + "select 1 as id, 2 as size, 3 as unread",
            "models/b.sql": "select size from {{ ref('a') }}",
        }
    )
    return dbt_project


def edit(project, sql):
    project.write({"models/a.sql": SYNCED + EDITS.get(sql, sql)})


def run(project, *arguments, code=None):
    return project.downwind(*arguments, "--base=HEAD", code=code)


def codes(project, *arguments):
    found = []
    for change in EDITS:
        edit(project, change)
        found.append(run(project, *arguments).code)
    return found


@pytest.mark.parametrize(
    ("arguments", "config", "expected"),
    [
        (["check"], "", [0, 2, 1, 1, 2]),
        (["check", "--fail-on=never"], "", [0, 0, 0, 0, 0]),
        (["gate", "--fail-on=warning"], "fail_on: never", [0, 2, 1, 1, 2]),
        (["gate"], "fail_on: destructive", [0, 0, 1, 1, 2]),
        (["gate", "--fail-on=never"], "", [0, 0, 0, 1, 0]),
        (["gate"], "warning_exit_code: 0", [0, 0, 1, 1, 2]),
        (["gate"], "warning_exit_code: 7", [0, 7, 1, 1, 7]),
    ],
)
def test_exit_codes(shop, arguments, config, expected):
    shop.commit({"downwind.yml": config})
    assert codes(shop, *arguments) == expected


@pytest.mark.parametrize("setting", ["warning_exit_code: 3", "warning_exit_code: x", "fail_on: x"])
def test_a_bad_setting_cannot_be_merged_or_masked(shop, setting):
    shop.write({"downwind.yml": f"\n{setting}\n"})
    report = run(shop, "gate", "--json", "--fail-on=never", code=3).json
    assert (report["path"], report["line"]) == ("downwind.yml", 2)


def printed_waivers(project, reason):
    lines = re.findall(r"^  - \{finding.*\n", run(project, "gate").stdout, flags=re.MULTILINE)
    return "".join(lines).replace('reason: ""', f"reason: {reason}")


def test_a_waiver_holds_for_the_exact_change(shop):
    edit(shop, "destructive")
    shop.write({WAIVERS: printed_waivers(shop, "Nothing has read it for a year")})
    report = run(shop, "gate", "--json", code=0).json
    [finding] = report["findings"]
    assert (report["verdict"], finding["severity"]) == ("destructive", "destructive")
    assert finding["waiver_reason"] == "Nothing has read it for a year"
    assert [(waiver["new"], waiver["used"]) for waiver in report["waivers"]] == [(True, True)]
    assert "Waived: Nothing has read it" in run(shop, "gate", code=0).stdout

    edit(shop, "-- a comment\nselect 1 as id,\n  2 as size")
    run(shop, "gate", code=0)
    edit(shop, "select 1 as id, 2 as size, 5 as other")
    assert "lapsed" in run(shop, "gate", code=1).stdout


def test_a_waiver_lapses_when_a_macro_or_a_model_above_changes_again(dbt_project):
    macro = "{%% macro rate() %%} %d {%% endmacro %%}"
    dbt_project.commit(
        {
            "macros/rate.sql": macro % 1,
            "models/a.sql": "select {{ rate() }} as rate",
            "models/b.sql": SYNCED + "select rate from {{ ref('a') }}",
        }
    )
    dbt_project.write({"macros/rate.sql": macro % 2})
    entry = run(dbt_project, "gate", "--format=waivers", code=2).stdout
    dbt_project.write({WAIVERS: entry.replace('""', "From today on")})
    run(dbt_project, "gate", code=0)
    dbt_project.write({"macros/rate.sql": macro % 3})
    run(dbt_project, "gate", code=2)


def test_a_fingerprint_is_the_same_on_every_target_and_in_every_release(dbt_project):
    outputs = (
        "{dev: {type: duckdb, path: a.duckdb}, prod: {type: duckdb, path: b.duckdb, schema: p}}"
    )
    dbt_project.commit(
        {
            "profiles.yml": f"shop: {{target: dev, outputs: {outputs}}}",
            "models/raw.sql": "select 1 as x",
            "models/t.sql": "select x from {{ ref('raw') }}",
        }
    )
    dbt_project.write({"models/t.sql": None})

    def fields(*texts):
        return b"".join(text.encode() + b"\xff" for text in texts)

    side = ["model.shop.t", "select", "x", "from", '"raw"']
    side += ["materialized", '"view"', "on_schema_change", '"ignore"']
    basis = hashlib.sha256(fields("model.shop.t", "base", *side, "head")).hexdigest()
    expected = hashlib.sha256(fields("model-removed", "t", "", basis * 2)).hexdigest()[:32]
    for target in ("dev", "prod"):
        [finding] = run(dbt_project, "gate", "--json", "--target", target).json["findings"]
        assert finding["fingerprint"] == expected


def test_refusals_and_unwaivable_rules_have_no_waiver(shop):
    rule = "{id: %s, when: {breaking: true}, action: block, waivable: %s}"
    shop.commit({POLICY: f"rules: [{rule % ('soft', 'true')}]"})
    edit(shop, "refusal")
    shop.write({WAIVERS: printed_waivers(shop, "Agreed")})
    assert run(shop, "gate", "--json", code=2).json["refusals"]

    edit(shop, "safe")
    shop.commit({POLICY: f"rules: [{rule % ('hard', 'false')}]"})
    edit(shop, "warning")
    assert "policy:hard" not in printed_waivers(shop, "Agreed")
    shop.write({WAIVERS: printed_waivers(shop, "Agreed")})
    run(shop, "gate", code=1)


FINGERPRINT = "0123456789abcdef" * 2
RULE = "rules:\n- id: a\n  action: block\n  when:\n    "


@pytest.mark.parametrize(
    ("path", "text", "line", "error"),
    [
        (WAIVERS, f"\n- fingerprint: {FINGERPRINT}", 2, "needs a reason"),
        (WAIVERS, f"- {{fingerprint: {FINGERPRINT}, reason: ' '}}", 1, "needs a reason"),
        (WAIVERS, "- reason: x\n  fingerprint: '*'", 2, "not a fingerprint"),
        (WAIVERS, "- reason: x", 1, "needs a fingerprint"),
        (POLICY, "rules:\n- [", 3, "invalid YAML"),
        (POLICY, "version: 1\nrule: []", 2, "unknown key 'rule'"),
        (POLICY, "version: 2", 1, "not known"),
        (POLICY, "rules:\n- {id: a, when: {breaking: true}}", 2, "does nothing"),
        (POLICY, "rules:\n- {id: a, action: block}", 2, "no condition"),
        (POLICY, RULE + "breaking: true\n- {id: a}", 6, "already used"),
        (POLICY, RULE + "kind: dropped", 5, "unknown kind 'dropped'"),
        (POLICY, RULE + "braking: true", 5, "unknown condition 'braking'"),
        (POLICY, RULE + "breaking: maybe", 5, "true or false"),
        (POLICY, RULE + "model: a\n    model: b", 6, "given twice"),
        (POLICY, RULE + "model: {like: a}", 5, "unknown operator 'like'"),
        (POLICY, RULE + "model: {matches: '('}", 5, "not a regular expression"),
        (POLICY, RULE + "any: []", 5, "not an empty list"),
        (POLICY, RULE + "meta: x", 5, "needs a key"),
        (POLICY, RULE + "meta.n: {gt: many}", 5, "a number"),
        (POLICY, RULE + "reach: {by: joined}", 5, "unknown mechanism"),
        (POLICY, RULE + "reach: {where: {kind: added}}", 5, "about the change"),
    ],
)
def test_a_mistake_is_exit_3_with_its_place(shop, path, text, line, error):
    shop.write({path: text})
    report = run(shop, "gate", "--json", "--fail-on=never", code=3).json
    assert (report["path"], report["line"]) == (path, line)
    assert error in report["error"]


def test_a_named_policy_is_read_from_the_base_too(shop, tmp_path):
    blocks = RULE + "breaking: true"
    shop.commit({"ci/rules.yml": blocks, POLICY: "rules: 1"})
    shop.write({"ci/rules.yml": "", POLICY: ""})
    edit(shop, "warning")
    assert "in the base revision" in run(shop, "gate", code=3).stderr
    run(shop, "gate", "--policy", "ci/rules.yml", code=1)
    (tmp_path / "outside.yml").write_text("")
    run(shop, "gate", "--policy", tmp_path / "outside.yml", code=2)
    run(shop, "gate", "--policy", "missing.yml", code=3)


def test_a_branch_cannot_choose_its_own_base(shop):
    shop.git("switch", "--quiet", "--create", "feature")
    edit(shop, "destructive")
    shop.commit({"downwind.yml": "base: feature"})
    [refusal] = shop.downwind("gate", "--json", code=2).json["refusals"]
    assert "chooses its own base" in refusal["reason"]


def test_policy_test_replays_each_commit_against_its_parent(shop):
    commits = {}
    for change in ("safe", "destructive", "refusal"):
        edit(shop, change)
        commits[change] = shop.commit()
    shop.commit({"README.md": "No SQL changes."})
    rules = [
        "{id: keep, when: {kind: removed}, action: block}",
        "{id: grow, when: {kind: added}, action: warn}",
        "{id: idle, when: {model: nothing}, action: block}",
    ]
    shop.write({POLICY: f"rules: [{', '.join(rules)}]"})

    report = shop.downwind("policy", "test", "--last=10", "--json").json
    counts = {
        rule["id"]: [rule[key] for key in ("blocked", "warned", "fired", "only_on_unknown")]
        for rule in report["rules"]
    }
    assert counts == {"keep": [2, 0, 2, 1], "grow": [0, 2, 2, 1], "idle": [0, 0, 0, 0]}
    assert (report["replayed"], report["blocked"]) == (4, 2)
    assert report["rules"][0]["commits"] == [commits["refusal"], commits["destructive"]]
    assert shop.downwind("policy", "test", "--last=1", "--json").json["blocked"] == 0
    assert "never fired" in shop.downwind("policy", "test").stdout


@pytest.mark.parametrize("arguments", [[], ["tset"], ["test"], ["test", "--last=0"]])
def test_policy_needs_its_word_a_policy_and_a_count(shop, arguments):
    assert shop.downwind("policy", *arguments, code=3).stderr


def test_a_task_query_that_is_gone_leaves_no_table_behind(project):
    project.copy_in(EXAMPLE)
    project.commit()
    project.git("rm", "--quiet", "*.py")
    assert "check_plans" in project.downwind("diff", "--base=HEAD", "--json").stdout
    assert run(project, "check", "--json", code=0).json["models"] == []
