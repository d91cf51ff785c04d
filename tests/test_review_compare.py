"""The comparison's counts, on plain SQL projects whose models are lists of values."""

import json
import random
from collections import Counter

import pytest

from support.project import Project
from support.reviewed_shop import by_name, causes, counts, findings
from support.warehouse import DRIVERS, ENGINES, new_warehouse

NAN, INFINITY = "cast('NaN' as float8)", "cast('Infinity' as float8)"

# name: columns, rows in prod, rows in the branch, and (same, changed, gained, lost).
CASES = {
    "null_values": (
        "k, v",
        "(1, null), (2, null), (3, 5)",
        "(1, null), (2, 5), (3, null)",
        (1, 2, 0, 0),
    ),
    "null_key": ("k, k2, v", "(7, null, 1), (7, 1, 1)", "(7, null, 2), (7, 1, 1)", (1, 1, 0, 0)),
    "null_key_on_one_side": ("k, v", "(1, 1), (null, 1)", "(1, 1), (2, 1)", (1, 0, 1, 1)),
    "row_of_nulls": ("k, v", "(1, 1), (null, null)", "(1, 2), (null, null)", (1, 1, 0, 0)),
    "joined_parts": ("k, k2, v", "('ab', 'c', 1)", "('a', 'bc', 1)", (0, 0, 1, 1)),
    "empty_is_not_null": ("k, v", "(1, ''), (2, 'a')", "(1, null), (2, 'a')", (1, 1, 0, 0)),
    "repeated_key": ("k, v", "(1, 1), (1, 2), (2, 2)", "(2, 2), (1, 2), (1, 1)", (3, 0, 0, 0)),
    "repeated_row": ("a, b", "(1, 1), (1, 1), (2, 2)", "(1, 1), (2, 2), (2, 2)", (2, 0, 1, 1)),
    "traded_values": ("a, b", "(1, 1), (2, 2)", "(1, 2), (2, 1)", (0, 0, 2, 2)),
    "only_a_key": ("k", "(1), (2)", "(2), (3)", (1, 0, 1, 1)),
    "nan_and_zero": (
        "k, v",
        f"(1, {NAN}), (2, cast('0' as float8)), (3, {NAN})",
        f"(1, {NAN}), (2, cast('-0' as float8)), (3, 1)",
        (2, 1, 0, 0),
    ),
    "absolute": (
        "k, v",
        "(1, 1.00), (2, 1.00), (3, 1.00)",
        "(1, 1.01), (2, 1.02), (3, null)",
        (1, 2, 0, 0),
    ),
    "relative": (
        "k, v",
        f"(1, cast(0.6 as float8)), (2, {NAN}), (3, {INFINITY}), (4, 1)",
        "(1, cast(0.6000000000000001 as float8)), (2, 1), (3, 1), (4, 2)",
        (1, 3, 0, 0),
    ),
    "far_integers": ("k, v", "(1, 2000000000)", "(1, -2000000000)", (0, 1, 0, 0)),
    "microseconds": (
        "k, v",
        "(timestamp '2024-01-01 10:00:00.1', timestamp '2024-01-01 10:00:00.123')",
        "(timestamp '2024-01-01 10:00:00.1', timestamp '2024-01-01 10:00:00.123456')",
        (0, 1, 0, 0),
    ),
    "documents": (
        "k, v",
        """(1, cast('{"a": 1}' as json)), (2, cast('[1]' as json))""",
        """(1, cast('{"a": 1}' as json)), (2, cast('[2]' as json))""",
        (1, 1, 0, 0),
    ),
    "documents_without_a_key": (
        "a",
        "(cast('[1]' as json))",
        "(cast('[2]' as json))",
        (0, 0, 1, 1),
    ),
    "arrays": (
        "k, v",
        "(1, array[1, null]), (2, array[1])",
        "(1, array[1, null]), (2, array[2])",
        (1, 1, 0, 0),
    ),
    "intervals": ("k, v", "(1, interval '1 month')", "(1, interval '30 days')", (0, 1, 0, 0)),
    "nested_intervals": (
        "k, v",
        "(1, array[interval '1 month'])",
        "(1, array[interval '30 days'])",
        (0, 1, 0, 0),
    ),
    "wider_number": ("k, v", "(1, 1), (2, 2)", "(1.0, 1.0), (2.0, 2.5)", (1, 1, 0, 0)),
    "number_to_text": ("k, v", "(1, 1), (2, 2)", "('1', '1'), ('2', 'two')", (1, 1, 0, 0)),
    "odd_names": (
        '"K", "a ""b"" $1 %s", "side", "c0"',
        "(1, 1, 1, 1)",
        "(1, 2, 1, 1)",
        (0, 1, 0, 0),
    ),
    "wide": (
        "k, " + ", ".join(f"v{n}" for n in range(70)),
        f"(1{', 0' * 70}), (2{', 0' * 70}), (3{', 0' * 70})",
        f"(1{', 0' * 70}), (2{', 0' * 69}, 1), (3{', 0' * 30}, 1{', 0' * 39})",
        (1, 2, 0, 0),
    ),
    "repeated_in_the_branch": ("k, v", "(1, 1), (2, 2)", "(1, 1), (1, 1)", (1, 0, 1, 1)),
    "repeated_new_key": ("k, v", "(1, 1)", "(1, 1), (2, 1), (2, 2)", (1, 0, 2, 0)),
    "long_text": ("k, v", "(1, repeat('é', 500))", "(1, repeat('é', 499) || 'e')", (0, 1, 0, 0)),
}
TOLERANCES = ["absolute.v=0.01", "relative.v=0.0001%", "far_integers.v=1"]


def values(columns, rows):
    return f"select * from (values {rows}) as t({columns})"


class Plain:
    """A plain SQL project whose `prod` holds what its base defines."""

    def __init__(self, folder, warehouse, queries):
        self.warehouse = warehouse
        self.project = Project(folder / "project")
        connections = {name: warehouse.output(name) for name in ("dev", "prod")}
        settings = {"dialect": warehouse.engine, "connections": connections}
        self.project.commit({"downwind.yml": json.dumps(settings), **self.files(queries)})
        tables = [f"create table prod.{name} as {query}" for name, query in queries.items()]
        search = "set search_path = 'prod'"
        warehouse.query(";".join(["create schema prod", search, *tables]))

    @staticmethod
    def files(queries):
        return {f"{name}.sql": query for name, query in queries.items()}

    def review(self, queries, *arguments, code=1):
        self.project.write(self.files(queries))
        words = ("review", "--against", "prod", "--json", *arguments)
        return self.project.downwind(*words, env=DRIVERS, code=code).json


def totals(node):
    return tuple(
        node["comparison"][key] for key in ("same", "changed", "branch_only", "target_only")
    )


@pytest.fixture(scope="module", params=ENGINES)
def cases(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("compared")
    warehouse = new_warehouse(request.param, folder, request)
    plain = Plain(folder, warehouse, {name: values(*case[:2]) for name, case in CASES.items()})
    flags = [word for tolerance in TOLERANCES for word in ("--tolerance", tolerance)]
    for name, (columns, *_) in CASES.items():
        key = [
            column
            for column in ("k", "k2")
            if column in columns.lower().replace('"', "").split(", ")
        ]
        flags += ["--key", f"{name}={','.join(key)}"] if key else []
    return plain.review({name: values(case[0], case[2]) for name, case in CASES.items()}, *flags)


@pytest.mark.parametrize("name", CASES)
def test_counts(cases, name):
    assert totals(by_name(cases)[name]) == CASES[name][3]


def test_every_case_is_compared_and_explained(cases):
    assert (cases["incomplete"], cases["baseline"]["drifted"]) == ([], [])


def test_faulty_keys_are_reported(cases):
    nodes = by_name(cases)
    for name in ("repeated_key", "repeated_in_the_branch", "repeated_new_key"):
        assert nodes[name]["comparison"]["method"] == "multiset"
        assert nodes[name]["comparison"]["keys_tried"][0]["branch"]["duplicate_keys"] == 1
    assert nodes["repeated_key"]["notes"] == [
        "k, from the review's settings, is no key: "
        "it repeats, for 1 value in the branch and 1 in prod"
    ]
    assert nodes["null_key"]["notes"] == [
        "(k, k2) has a NULL on 1 row in the branch and 1 in prod; NULL matches NULL"
    ]


def test_examples_tell_null_from_empty_and_are_cut(cases):
    found = findings(cases)
    assert [column for name, _, column in found if name == "wide"] == ["v30", "v69"]
    assert found["wide", "changed_values", "v69"]["examples"][0]["key"] == {"k": "2"}
    assert found["empty_is_not_null", "changed_values", "v"]["examples"] == [
        {"key": {"k": "1"}, "was": "", "now": None}
    ]
    assert found["null_key", "changed_values", "v"]["examples"][0]["key"] == {"k": "7", "k2": None}
    assert found["long_text", "changed_values", "v"]["examples"][0]["was"] == "é" * 160 + "…"


@pytest.mark.parametrize("engine", ENGINES)
def test_random_tables_agree_with_a_count_in_python(engine, tmp_path, request):
    chance = random.Random(7)

    def table():
        return [tuple(chance.choices([None, 0, 1, 2], k=4)) for _ in range(chance.randint(1, 5))]

    def query(rows):
        cells = [[f"cast({json.dumps(cell)} as integer)" for cell in row] for row in rows]
        return values("k, k2, a, b", ", ".join(f"({', '.join(row)})" for row in cells))

    def mutated(rows):
        return [(*row[:2], *table()[0][2:]) if chance.random() < 0.5 else row for row in rows]

    before = {f"t{n}": table() for n in range(40)}
    after = {
        name: mutated(rows[chance.randint(0, 1) :]) + table()[:1] for name, rows in before.items()
    }
    plain = Plain(
        tmp_path, new_warehouse(engine, tmp_path, request), {n: query(r) for n, r in before.items()}
    )
    keys = [word for name in before for word in ("--key", f"{name}=k,k2")]
    report = plain.review({name: query(rows) for name, rows in after.items()}, *keys)

    methods = Counter()
    for name, node in by_name(report).items():
        old, new = ({row[:2]: row for row in rows} for rows in (before[name], after[name]))
        methods[node["comparison"]["method"]] += 1
        if (len(old), len(new)) != (len(before[name]), len(after[name])):
            was, now = Counter(before[name]), Counter(after[name])
            assert totals(node) == (
                (was & now).total(),
                0,
                (now - was).total(),
                (was - now).total(),
            )
            continue
        shared = old.keys() & new.keys()
        changed = sum(old[key] != new[key] for key in shared)
        assert totals(node) == (
            len(shared) - changed,
            changed,
            len(new.keys() - shared),
            len(old.keys() - shared),
        )
        by_column = [sum(old[key][i] != new[key][i] for key in shared) for i in range(4)]
        assert [column["changed"] for column in node["comparison"]["columns"]] == by_column
    assert min(methods["keyed"], methods["multiset"]) >= 10


def test_a_collation_hides_no_change_of_case_at_any_depth(tmp_path, request):
    shapes = {
        "bare": "%s",
        "listed": "[%s]",
        "fixed": "array_value(%s)",
        "field": "{'x': %s}",
        "mapped": "map {'x': %s}",
        "deep": "[{'x': [%s]}]",
    }

    def models(letter):
        text = f"'{letter}' collate nocase"
        return {
            f"{name}_{key}": f"select 1 as k, {shape % text} as v union all select 2, null"
            for name, shape in shapes.items()
            for key in ("k", "v", "none")
        }

    plain = Plain(tmp_path, new_warehouse("duckdb", tmp_path, request), models("a"))
    keys = [f"--key={name}_{key}={key}" for name in shapes for key in "kv"]
    report = plain.review(models("A"), *keys)
    assert {name: totals(node) for name, node in by_name(report).items()} == {
        name: (1, 1, 0, 0) if name.endswith("_k") else (1, 0, 1, 1) for name in models("a")
    }
    assert findings(report)["listed_k", "changed_values", "v"]["examples"] == [
        {"key": {"k": "1"}, "was": "[a]", "now": "[A]"}
    ]


FUNCTIONS = {
    "duckdb": "create macro main.stamp() as now()",
    "postgres": "create function public.stamp() returns timestamptz return clock_timestamp()",
}


@pytest.mark.parametrize("engine", ENGINES)
def test_a_column_that_two_builds_disagree_on_is_set_aside(engine, tmp_path, request):
    warehouse = new_warehouse(engine, tmp_path, request)
    warehouse.query(FUNCTIONS[engine])
    stamp = "main.stamp()" if engine == "duckdb" else "public.stamp()"
    query = f"select k, v, {stamp} as loaded_at from (values (1, 1), (2, 2)) as t(k, v)"
    plain = Plain(tmp_path, warehouse, {"stamped": query, "copied": "select * from stamped"})
    change = {"stamped": query.replace("k, v,", "k, abs(v) as v,")}
    report = plain.review(change, "--downstream", "all", code=0)
    assert [node["notes"] for node in report["nodes"]] == [
        ["loaded_at set aside: may differ on every run, as two builds did"],
        ["loaded_at set aside: may differ on every run, as two builds did in stamped"],
    ]
    change = {"stamped": query.replace("stamp()", "stamp() + interval '1 day'")}
    report = plain.review(change, "--key", "stamped=k")
    assert counts(report) == {("stamped", "changed_values", "loaded_at"): 2}


@pytest.mark.parametrize("engine", ENGINES)
def test_a_plain_project_reads_its_rebuilt_parents(engine, tmp_path, request):
    queries = {
        "prices": values("item, price", "(1, 10), (2, 20), (3, 30)"),
        "taxed": "select item, price * 2 as price from prices",
        "report": "select item, price from taxed",
    }
    plain = Plain(tmp_path, new_warehouse(engine, tmp_path, request), queries)
    change = {"taxed": "select item, least(price * 2, 50) as price from prices"}
    report = plain.review(change, "--downstream", "all", "--key", "report=item")
    assert counts(report) == {
        ("taxed", "branch_only", None): 1,
        ("taxed", "target_only", None): 1,
        ("report", "changed_values", "price"): 1,
    }
    assert [causes(found) for found in report["findings"]] == [[("taxed", "price")]] * 3


def test_a_declared_primary_key_may_have_a_comma_in_its_type(tmp_path, request):
    plain = Plain(tmp_path, new_warehouse("duckdb", tmp_path, request), {"raw": "select 1 as k"})
    sql = (
        "create table prod.t (k decimal(9, 2) primary key, v int);"
        "insert into prod.t select k, 1 from prod.raw"
    )
    plain.warehouse.query(sql)
    plain.project.commit({"t.sql": sql})
    report = plain.review({"t": sql.replace("k, 1", "k, 2")})
    assert by_name(report)["t"]["comparison"]["key"] == ["k"]


def test_what_a_plain_branch_does_to_lasting_tables_is_seen(project, tmp_path, request):
    warehouse = new_warehouse("duckdb", tmp_path, request)
    lasting = ["raw", "via_temporary", "via_staging", "log", "dropped", "outside"]
    tables = [f"create table prod.{name} as {values('k', '(1), (2)')}" for name in lasting]
    warehouse.query(";".join(["create schema prod", *tables]))
    base = {
        "a.sql": "create temporary table t as select k + 0 as k from prod.raw;"
        "create table prod.via_temporary as select k from t",
        "b.sql": "create table prod.staging as select k + 0 as k from prod.raw;"
        "create table prod.via_staging as select k from prod.staging; drop table prod.staging",
        "c.sql": "insert into prod.log select k + 0 from prod.raw",
        "d.sql": "create table prod.dropped as select k from prod.raw",
    }
    connections = {name: warehouse.output(name) for name in ("dev", "prod")}
    settings = json.dumps({"dialect": "duckdb", "connections": connections})
    project.commit({"downwind.yml": settings, **base})
    project.write({path: sql.replace("+ 0", "+ 1") for path, sql in base.items()})
    project.write({"e.sql": "drop table prod.dropped; delete from prod.outside where k = 1"})
    report = project.downwind("review", "--against=prod", "--json", env=DRIVERS, code=1).json
    assert {node["name"]: totals(node) for node in report["nodes"] if node["comparison"]} == {
        "via_temporary": (1, 0, 1, 1),
        "via_staging": (1, 0, 1, 1),
        "log": (2, 0, 2, 0),
        "outside": (1, 0, 0, 1),
    }
    assert [gap["node"] for gap in report["incomplete"]] == ["dropped"]
    assert not any(found["drift"] for found in report["findings"] if found["kind"] != "row_count")
