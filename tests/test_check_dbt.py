"""`check` against real dbt: each materialization, mode and change, run on the tables that exist.

One project holds every case. dbt builds the base, the source then loses its oldest row and gains
two, and dbt runs the head twice: on those tables, and into an empty schema. What harm a case did is
read from the tables, and none that did any may have been predicted safe.
"""

import json
from collections import Counter
from dataclasses import dataclass, field

import pytest

from support.project import DBT_FILES, Project
from support.real_dbt import dbt_results
from support.warehouse import ENGINES, new_warehouse

SOURCE = """
create schema raw;
create table raw.events (id int, amount int, status text, price numeric(6, 2), seen timestamp);
insert into raw.events values
    (1, 10, 'new', 1.25, '2026-01-01'),
    (2, 20, 'new', 2.85, '2026-01-02'),
    (3, 30, 'paid', 3.5, '2026-01-03')
"""
TIME_PASSES = """
delete from raw.events where id = 1;
insert into raw.events values
    (4, 40, 'new', 2.85, '2026-01-04'),
    (5, 50, 'paid', 5.75, '2026-01-05')
"""
RETIRED, OLD = 1, {1, 2, 3}
EVENTS = "{{ source('raw', 'events') }}"
NEW_ROWS = "{% if is_incremental() %} and id > (select max(id) from {{ this }}) {% endif %}"

PRICE = "cast(price as integer) as price"
COLUMNS = f"id, amount, status, {PRICE}"
EDITS = {
    "refactor": {"columns": COLUMNS.replace("amount", "(amount) as amount"), "where": "0 < id"},
    "reorder": {"columns": f"id, status, amount, {PRICE}"},
    "add": {"columns": f"id, amount, amount + 1 as extra, status, {PRICE}"},
    "remove": {"columns": f"id, amount, {PRICE}"},
    "rename": {"columns": COLUMNS.replace("status", "status as state")},
    "retype": {"columns": COLUMNS.replace("integer", "numeric(6, 2)")},
    "formula": {"columns": COLUMNS.replace("amount", "amount * 2 as amount")},
    "filter": {"where": "status = 'paid'"},
}
MODES = ["ignore", "fail", "append_new_columns", "sync_all_columns"]
# What each edit was seen to do under each mode.
HARM = {
    "refactor": ["", "", "", ""],
    "reorder": ["", "", "", ""],
    "add": ["stale", "fails", "", ""],
    "remove": ["fails", "fails", "stale", "lost"],
    "rename": ["fails", "fails", "stale", "lost"],
    "retype": ["stale", "fails", "stale", "stale|fails"],
    "formula": ["stale", "stale", "stale", "stale"],
    "filter": ["stale", "stale", "stale", "stale"],
}


def model(materialized, columns=COLUMNS, where="id > 0", source=EVENTS, more=NEW_ROWS, **config):
    settings = {"materialized": materialized, **config}
    return f"{{{{ config({settings}) }}}}\nselect {columns} from {source} where {where} {more}\n"


def incremental(mode="append_new_columns", **options):
    return model("incremental", on_schema_change=mode, **options)


def snapshot(columns="id, amount, status, seen", **config):
    settings = {"unique_key": "id", "strategy": "check", "check_cols": "all", **config}
    body = f"{{{{ config({settings}) }}}}\nselect {columns} from {EVENTS}"
    return f"{{% snapshot NAME %}}\n{body}\n{{% endsnapshot %}}\n"


def contract(**types):
    columns = [{"name": name, "data_type": data_type} for name, data_type in types.items()]
    entry = {"name": "NAME", "config": {"contract": {"enforced": True}}, "columns": columns}
    return json.dumps({"models": [entry]})


@dataclass
class Case:
    """The files' paths and texts say NAME for the case's name, which is that of its last model."""

    harm: str  # "" if there is none; "a|b" where the engines differ
    base: dict
    head: dict = field(default_factory=dict)
    is_safe: bool | None = None  # by default, exactly if it does no harm


def edit(harm, base, head, path="models/NAME.sql", **options):
    return Case(harm, {path: base}, {path: head}, **options)


def matrix():
    for change, options in EDITS.items():
        for mode, harm in zip(MODES, HARM[change], strict=True):
            yield f"{mode}_{change}", edit(harm, incremental(mode), incremental(mode, **options))
    for materialized, mode in [("table", "sync_all_columns"), ("view", "fail")]:
        for change in ("rename", "retype", "filter"):
            base = model(materialized, on_schema_change=mode)
            head = model(materialized, on_schema_change=mode, **EDITS[change])
            yield f"{materialized}_{change}", edit("", base, head)


def config_cases():
    everything = {"more": "", "incremental_strategy": "delete+insert"}
    keyed = incremental(unique_key="id", **everything)
    yield "key_changed", edit("lost", keyed, incremental(unique_key="status", **everything))
    yield "key_removed", edit("stale", keyed, incremental(**everything))
    appends = incremental(unique_key="id", more="", incremental_strategy="append")
    yield "strategy_changed", edit("stale", keyed, appends)
    yield (
        "branch_edited",
        edit("stale", incremental(), incremental(more=NEW_ROWS.replace(">", ">="))),
    )
    extra = COLUMNS + "{% if not is_incremental() %}, 1 as extra {% endif %}"
    yield "added_to_full_build", edit("stale", incremental(), incremental(columns=extra))
    extra = COLUMNS + ", {% if is_incremental() %} (select max(t.extra) from {{ this }} t)"
    extra += " {% else %} 1 {% endif %} as extra"
    yield "reads_own_new_column", edit("fails", incremental(), incremental(columns=extra))
    upper = COLUMNS.replace("amount", "amount as AMOUNT")
    yield "respelled", edit("fails|", incremental("fail"), incremental("fail", columns=upper))
    yield "mode_unknown", edit("stale", incremental("sync"), incremental("sync", **EDITS["add"]))
    yield "alias_changed", edit("stranded", incremental(), incremental(alias="NAME_moved"))
    yield "always_refreshed", edit("lost", incremental(), incremental(full_refresh=True))
    yield "incremental_to_table", edit("lost", incremental(), model("table"))
    yield "incremental_to_view", edit("lost", incremental(), model("view"))
    yield "table_to_incremental", edit("stale", model("table"), incremental(**EDITS["formula"]))
    yield "view_to_incremental", edit("", model("view"), incremental(), is_safe=False)
    yield "table_to_ephemeral", edit("stranded", model("table"), model("ephemeral"))
    yield "table_disabled", edit("stranded", model("table"), model("table", enabled=False))
    yield "table_removed", edit("stranded", model("table"), None)


def cascade_cases():
    def chain(harm, change, reader, above=lambda **options: model("table", **options)):
        files = {"models/NAME_above.sql": above(), "models/NAME.sql": reader}
        return Case(harm, files, {"models/NAME_above.sql": above(**EDITS[change])})

    above = {"source": "{{ ref('NAME_above') }}"}
    yield (
        "star_loses",
        chain("lost", "remove", incremental("sync_all_columns", columns="*", **above)),
    )
    yield "star_gains", chain("fails", "add", incremental("fail", columns="*", **above))
    yield "reads_removed", chain("fails", "remove", model("table", "id, status", **above))
    yield "reads_changed", chain("stale", "formula", incremental(columns="id, amount", **above))
    yield "reads_others", chain("", "formula", incremental(columns="id, status", **above))
    yield (
        "below_addition",
        chain("", "add", incremental(columns="id, amount", **above), incremental),
    )

    never_added = chain(
        "fails", "add", model("table", "id", **above), lambda **o: incremental("ignore", **o)
    )
    never_added.head["models/NAME.sql"] = model("table", "id, extra", **above)
    yield "reads_never_added", never_added

    by_position = chain("stale", "reorder", None, incremental)
    by_position.base["models/NAME.sql"] = "select id, amount as second from " + EVENTS
    by_position.head["models/NAME.sql"] = (
        "select id, second from {{ ref('NAME_above') }} as above (id, second)"
    )
    yield "reads_by_position", by_position


def contract_cases():
    def change(harm, columns, **types):
        was = "cast(id as integer) as id, cast(status as varchar(8)) as status"
        promised = {"id": "integer", "status": "varchar(8)"}
        base = {"models/NAME.sql": model("table", was), "models/NAME.yml": contract(**promised)}
        head = {"models/NAME.sql": model("table", columns(was))}
        return Case(harm, base, {**head, "models/NAME.yml": contract(**{**promised, **types})})

    extra = ", cast(amount as bigint) as extra"
    yield "contract_undeclared", change("fails", lambda was: was + extra)
    yield "contract_declared", change("", lambda was: was + extra, extra="bigint")
    yield "contract_undelivered", change("fails", lambda was: was, extra="bigint")
    yield "contract_bigint", change("fails", lambda was: was.replace("integer", "bigint"))
    yield "contract_uncast", change("fails", lambda was: was + ", price as extra", extra="integer")
    yield "contract_widened", change("", lambda was: was.replace("8", "16"), status="varchar(16)")
    yield "contract_reordered", change("", lambda was: ", ".join(reversed(was.split(", "))))


def snapshot_cases():
    def change(harm, columns, **config):
        return edit(harm, snapshot(**config), snapshot(columns, **config), "snapshots/NAME.sql")

    doubled = "id, amount * 2 as amount, status, seen"
    by_time = {"strategy": "timestamp", "updated_at": "seen", "check_cols": None}
    yield "snapshot_refactor", change("", "id, (amount) as amount, status, seen")
    yield "snapshot_add", change("reversioned", "id, amount, status, seen, price")
    yield "snapshot_formula", change("reversioned", doubled)
    yield "snapshot_timestamp", change("stale", doubled, **by_time)
    yield "snapshot_remove", change("fails", "id, amount, seen", check_cols=["status"])


def seed_cases():
    def change(harm, text):
        return edit(harm, "id,code,size\n7,a,1\n", text, "seeds/NAME.csv")

    yield "seed_rows", change("", "id,code,size\n7,b,2\n8,c,\n")
    yield "seed_add", change("fails", "id,code,size,extra\n7,a,1,x\n")
    yield "seed_remove", change("fails|stale", "id,code\n7,a\n")
    yield "seed_decimal", change("stale", "id,code,size\n7,a,2.85\n")
    yield "seed_reorder", change("fails|", "id,size,code\n7,1,a\n")


GROUPS = (matrix, config_cases, cascade_cases, contract_cases, snapshot_cases, seed_cases)
CASES = {name: case for group in GROUPS for name, case in group()}


def files_of(side):
    return {
        path.replace("NAME", name): text and text.replace("NAME", name)
        for name, case in CASES.items()
        for path, text in getattr(case, side).items()
    }


def read_tables(warehouse, schema):
    """For each relation, its rows as dictionaries."""
    where = f"where table_schema = '{schema}'"
    names = warehouse.query(f"select table_name from information_schema.tables {where}")
    tables = {name: [] for (name,) in names}
    select = "select '{0}', cast(row_to_json(whole) as text) from {1}.{0} whole"
    for name, row in warehouse.query(" union all ".join(select.format(n, schema) for n in tables)):
        tables[name].append({key.lower(): value for key, value in json.loads(row).items()})
    return tables


def build(project, environment, target, *arguments):
    """The names of the resources that failed or were skipped."""
    run = project.dbt(
        "build", "--log-level-file=none", "--target", target, *arguments, env=environment, code=None
    )
    assert "Done." in run.stdout, run.stdout
    results = dbt_results(project.path)
    return {r["unique_id"].split(".")[2] for r in results if r["status"] != "success"}


def is_stale(before, after, fresh):
    """Whether it differs from a fresh build, the retired row and NULLs in an added column aside."""
    added = set(fresh[0]) - set(before[0])
    kept = [row for row in after if row["id"] != RETIRED]
    unfilled = {(r["id"], k) for r in kept for k in added if r["id"] in OLD and r.get(k, 0) is None}

    def bag(rows):
        return Counter(
            frozenset(
                (key, None if (row["id"], key) in unfilled else value)
                for key, value in row.items()
                if not key.startswith("dbt_")
            )
            for row in rows
        )

    return bag(kept) != bag(fresh)


def observe(name, failed, before, after, fresh):
    if name in failed:
        return "fails"
    if name not in fresh:
        return "stranded" if name in after else "lost"
    before, after, fresh = before[name], after[name], fresh[name]
    if "'incremental'" in CASES[name].base.get("models/NAME.sql", ""):
        [retired] = [row for row in before if row["id"] == RETIRED]
        if not any(retired.items() <= row.items() for row in after):
            return "lost"
    if any(row.get("dbt_valid_to") for row in after):
        return "reversioned"  # no row of the source was updated
    return "stale" if is_stale(before, after, fresh) else ""


@pytest.mark.parametrize("engine", ENGINES)
def test_no_harm_is_predicted_safe(engine, tmp_path, request):
    warehouse = new_warehouse(engine, tmp_path / "warehouse", request)
    environment = warehouse.profiles(tmp_path / "profiles")
    project = Project(tmp_path / "project")
    sources = "sources: [{name: raw, tables: [{name: events}]}]\n"
    project.commit({**DBT_FILES, "profiles.yml": "", "models/raw.yml": sources, **files_of("base")})
    warehouse.query(SOURCE)
    assert build(project, environment, "prod") == set()
    before = read_tables(warehouse, "prod")

    project.write(files_of("head"))
    warehouse.query(TIME_PASSES)
    failed = build(project, environment, "prod")
    assert build(project, environment, "dev", "--exclude", *failed) == set()
    after, fresh = read_tables(warehouse, "prod"), read_tables(warehouse, "dev")

    report = project.downwind("check", "--json", "--base=HEAD", "--dialect", engine, code=1).json
    assert report["refusals"] == []
    predicted = {entry["name"]: entry["safety"] for entry in report["models"]}
    wrong = {}
    for name, case in CASES.items():
        harm, safety = observe(name, failed, before, after, fresh), predicted.get(name, "safe")
        should_be_safe = not harm if case.is_safe is None else case.is_safe
        if harm not in case.harm.split("|") or (safety == "safe") != should_be_safe:
            wrong[name] = f"{harm or 'harmless'}, expected '{case.harm}', predicted {safety}"
    assert wrong == {}
    for name in ("sync_all_columns_remove", "sync_all_columns_rename", "star_loses"):
        assert predicted[name] == "destructive"
