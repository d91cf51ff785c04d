"""The claims in the function tables, against real DuckDB and PostgreSQL."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import duckdb
import psycopg2
import pytest

from support.cases import DIALECTS
from support.postgres import Postgres
from support.programs import driver

KINDS = {"scalar", "aggregate", "window", "set"}


@dataclass(frozen=True)
class Function:
    name: str
    same_as: str | None
    traits: list[str]


@cache
def listed(dialect: str, *traits: str) -> list[Function]:
    functions = [Function(**entry) for entry in driver("traits", "functions", dialect).json]
    return [function for function in functions if set(traits) <= set(function.traits)]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_traits_fit_together(dialect: str) -> None:
    needs = {
        "strict": {"scalar"},
        "bare": {"clock"},
        "clock": {"stable"},
        "order_free": {"aggregate", "window"},
        "duplicate_free": {"aggregate"},
        "skips_nulls": {"aggregate"},
        "ignores_frame": {"window"},
    }
    assert len(listed(dialect)) > 250
    for function in listed(dialect):
        assert function.name == function.name.lower().strip()
        assert KINDS & set(function.traits), function
        for trait in function.traits:
            assert needs.get(trait, {trait}) & set(function.traits), function


# ---- Calling each built-in ----

# Values for each type of parameter, by the names that either engine gives it.
SAMPLES = {
    "boolean": ["true"],
    "date": ["date '2024-02-29'"],
    "time": ["time '10:20:30'"],
    "timestamp": ["timestamp '2024-02-29 10:20:30'"],
    "timestamp with time zone": ["timestamptz '2024-02-29 10:20:30+02'"],
    "interval": ["interval '3 days'"],
    "varchar": ["'day'::varchar", "'1'::varchar", "'%d'::varchar", "'$'::varchar"],
    "text": ["'day'::text", "'1'::text"],
    "blob": ["'ab'::blob"],
    "json": ["'{\"day\": [1]}'::json"],
    "decimal": ["1.5"],
    "numeric": ["1.5"],
    "double precision": ["0.5::float8"],
    "double": ["0.5::double", "2::double"],
    "integer": ["2"],
    "bigint": ["2::bigint"],
    "double[]": ["[1, 2]::double[]"],
    "varchar[]": ["['%d']"],
}
SAMPLES["timestamp without time zone"] = SAMPLES["timestamp"]
ANYTHING = ["2", "'day'::varchar", "array[3, 1]", "date '2024-02-29'", "'1'::json"]

# Syntax that no catalog lists, with calls that show how it is written.
SYNTAX = {
    "like": ("{} like {}", "'a'", "'b'"),
    "ilike": ("{} ilike {}", "'a'", "'b'"),
    "glob": ("{} glob {}", "'a'", "'b'"),
    "similar to": ("{} similar to {}", "'a'", "'b'"),
    "!~": ("{} !~ {}", "'a'", "'b'"),
    "~*": ("{} ~* {}", "'a'", "'b'"),
    "!~*": ("{} !~* {}", "'a'", "'b'"),
    "->": ("({} -> {})", "'[1]'::json", "0"),
    "!": ("({} !)", "3"),
    "at time zone": ("{} at time zone {}", "timestamp '2024-02-29'", "'UTC'"),
    "interval": ("interval ({}) day", "2"),
    "extract": ("extract(year from {})", "date '2024-02-29'"),
    "position": ("position({} in {})", "'a'", "'b'"),
    "trim": ("trim({}, {})", "'a'", "'b'"),
    "date": ("date({})", "'2024-02-29'::text"),
}
# Calls for DuckDB's functions that take none of the samples.
DUCKDB_CALLS: dict[str, list[tuple[str, ...]]] = {
    "ifnull": [("null", "2"), ("1", "2.5")],
    "now": [()],
    "today": [()],
    "element_at": [("map {1: 2}", "1")],
    "array_select": [("[3, 1]", "[2]")],
    "array_where": [("[3, 1]", "[true, false]")],
    "from_base64": [("'YQ=='",)],
    **{
        name: [("[3, 1]", "lambda x: x > 1")]
        for name in [
            "list_apply",
            "array_transform",
            "array_apply",
            "apply",
            "array_filter",
            "filter",
        ]
    },
    **{name: [("[3, 1]", "lambda x, y: x - y")] for name in ("array_reduce", "reduce")},
    **{
        name: [("[3, 1]", "'sum'")]
        for name in ("list_aggr", "array_aggregate", "array_aggr", "aggregate")
    },
    "array_sort": [("[3, 1]",)],
    "array_zip": [("[3, 1]", "[2]")],
}


class Engine:
    """A database, and the signatures in its catalog."""

    def __init__(self, dialect: str, cursor: Any, signatures: str) -> None:
        self.dialect = dialect
        self.cursor = cursor
        self.signatures: dict[str, set[tuple[str, ...]]] = defaultdict(set)
        for name, types in self.rows(signatures):
            self.signatures[name].add(tuple((t or "any").lower() for t in types))

    def rows(self, query: str) -> list[Any]:
        self.cursor.execute(query)
        return list(self.cursor.fetchall())

    def answer(self, query: str) -> list[Any] | None:
        """None if the engine rejects the query, as it does for most made-up arguments."""
        try:
            return self.rows(query)
        except (duckdb.Error, psycopg2.Error):
            return None

    def calls(self, name: str) -> Iterator[tuple[str, ...]]:
        """Arguments that the function accepts: one list for each overload that has samples."""
        if self.dialect == "duckdb":
            yield from DUCKDB_CALLS.get(name, [])
        if name in SYNTAX:
            yield SYNTAX[name][1:]
            return
        for types in sorted(self.signatures[name]):
            vague = [t for t in types if t not in SAMPLES]
            if not all(re.match(r"\"?any|[tkv]\b", t) for t in vague):
                continue
            choices = itertools.product(*(SAMPLES.get(t, ANYTHING) for t in types))
            valid = (
                arguments
                for arguments in itertools.islice(choices, 30)
                if self.answer(f"select ({spell(name, arguments)})::text") is not None
            )
            yield from itertools.islice(valid, 3 if vague else 1)


def spell(name: str, arguments: tuple[str, ...]) -> str:
    if name in SYNTAX:
        return SYNTAX[name][0].format(*arguments)
    if name[0].isalpha():
        return f"{name}({', '.join(arguments)})"
    return f" {name} ".join(arguments) if len(arguments) > 1 else f"{name} {arguments[0]}"


@pytest.fixture(scope="module")
def duck() -> Engine:
    connection = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    signatures = """
        select lower(function_name),
               case when varargs is null then parameter_types
                    else list_append(parameter_types, varargs) end
        from duckdb_functions() where function_type in ('scalar', 'aggregate', 'macro')"""
    return Engine("duckdb", connection, signatures)


@pytest.fixture(scope="module")
def pg(postgres: Postgres) -> Iterator[Engine]:
    connection = postgres.connect()
    signatures = "select proname, proargtypes::regtype[]::text[] from pg_proc"
    yield Engine("postgres", connection.cursor(), signatures)
    connection.close()


@pytest.fixture(params=["duck", "pg"])
def engine(request: pytest.FixtureRequest) -> Any:
    return request.getfixturevalue(request.param)


def null_results(engine: Engine, name: str) -> list[bool]:
    """Whether each call gives NULL once an argument is NULL, and the optimiser cannot tell."""
    results = []
    for arguments in engine.calls(name):
        for at, argument in enumerate(arguments):
            hidden = f"(select {argument} where random() > 2)"
            call = spell(name, (*arguments[:at], hidden, *arguments[at + 1 :]))
            results += [row[0] for row in engine.answer(f"select ({call}) is null") or []]
    return results


def test_duckdb_strict_functions_give_null(duck: Engine) -> None:
    results = {f.name: null_results(duck, f.name) for f in listed("duckdb", "strict")}
    assert [name for name, nulls in results.items() if not all(nulls)] == []
    assert [name for name, nulls in results.items() if not nulls] == ["pi"]
    assert not all(null_results(duck, "concat"))


def test_synonyms_give_the_same_value_and_type(engine: Engine) -> None:
    type_of = "typeof" if engine.dialect == "duckdb" else "pg_typeof"
    for function in listed(engine.dialect):
        if not function.same_as or "window" in function.traits:
            continue
        is_bare = function.same_as in [f.name for f in listed(engine.dialect, "bare")]
        agreed = []
        for arguments in engine.calls(function.name):
            one = spell(function.name, arguments)
            other = function.same_as if is_bare else spell(function.same_as, arguments)
            query = f"select {type_of}({one}) = {type_of}({other})"
            agreed += engine.rows(f"{query} and {one} is not distinct from {other}")
        assert set(agreed) == {(True,)}, function


def test_aggregates_ignore_what_they_claim_to(engine: Engine) -> None:
    def results(name: str, values: str) -> list[Any]:
        pair = "x, 2" if name in ("min", "max") else "x, x * x"
        calls = [f"{name}({arguments})" for arguments in ("x", "x > 1", pair, "x, 0.5")]
        calls.append(f"{name}(0.5) within group (order by x)")
        if "null" in values or values.count("1") > 1:
            calls = calls[:2]
        rows = f"(select unnest(array[{values}]::integer[]) as x) as t"
        answers = [engine.answer(f"select {call} from {rows}") for call in calls]
        return [
            re.sub(r"\d+\.\d+", lambda n: f"{float(n[0]):.6f}", str(answer)) for answer in answers
        ]

    alike = {
        "order_free": [("1, 2, 4, 8", "4, 8, 2, 1")],
        "skips_nulls": [("1, 2, 4, 8", "null, 1, 2, null, 4, 8"), ("", "null")],
        "duplicate_free": [("1, 2, 4", "1, 1, 2, 4, 4, 4")],
    }
    for trait, pairs in alike.items():
        for function, (one, other) in itertools.product(listed(engine.dialect, trait), pairs):
            found = results(function.name, other)
            assert results(function.name, one)[: len(found)] == found, (function, trait)
    assert results("array_agg", "1, 2") != results("array_agg", "2, 1")


def test_windows_ignore_what_they_claim_to(engine: Engine) -> None:
    def results(name: str, frame: str, values: str = "(1, 1), (2, 1), (3, 2), (4, 3)") -> Any:
        argument = {"ntile": "2", "lag": "id", "lead": "id"}.get(name, "")
        call = f"{name}({argument}) over (order by x {frame})"
        return engine.rows(f"select id, {call} from (values {values}) as t (id, x) order by id")

    for function in listed(engine.dialect, "ignores_frame"):
        usual = results(function.name, "")
        assert results(function.name, "rows between current row and current row") == usual
        if "order_free" in function.traits:
            assert results(function.name, "", "(4, 3), (3, 2), (2, 1), (1, 1)") == usual


def test_bare_words_need_no_parentheses(engine: Engine) -> None:
    for function in listed(engine.dialect, "bare"):
        assert engine.answer(f"select {function.name}::text"), function


# ---- The catalogs ----

# Grammar, which is in no catalog.
GRAMMAR = {
    *SYNTAX,
    *[
        "[]",
        "[:]",
        "array",
        "row",
        "collate",
        "in",
        "overlaps",
        "struct",
        "comprehension",
        "try",
        "coalesce",
        "ifnull",
        "nullif",
    ],
    *[
        "greatest",
        "least",
        "grouping",
        "grouping_id",
        "unlist",
        "percentile_cont",
        "percentile_disc",
    ],
}


def is_grammar(function: Function) -> bool:
    return function.name in GRAMMAR or " " in function.name or "bare" in function.traits


def test_duckdb_catalog_agrees(duck: Engine) -> None:
    catalog = defaultdict(list)
    for name, *facts in duck.rows(
        "select function_name, function_type, stability, len(parameters) from duckdb_functions()"
    ):
        catalog[name].append(facts)
    in_extensions = {"read_xlsx", "delta_scan", "iceberg_scan"}
    for function in listed("duckdb"):
        if is_grammar(function) or function.name in in_extensions or "window" in function.traits:
            continue
        assert catalog[function.name], function
        for kind, stability, count in catalog[function.name]:
            assert (kind == "aggregate") == ("aggregate" in function.traits) or kind in (
                "macro",
                "table_macro",
            ), function
            assert stability != "VOLATILE" or "stable" not in function.traits, function
            # One with arguments is marked so if it reads the time zone, which no branch changes.
            if stability == "CONSISTENT_WITHIN_QUERY" and count == 0:
                assert "clock" in function.traits, function


def test_duckdb_macros_have_the_right_kind(duck: Engine) -> None:
    macros = duck.rows("select function_name from duckdb_functions() where function_type = 'macro'")
    for function in listed("duckdb", "stable"):
        if (function.name,) not in macros or "set" in function.traits:
            continue
        for arguments in duck.calls(function.name):
            rows = duck.rows(f"select ({spell(function.name, arguments)})::text from range(3)")
            assert len(rows) == (1 if "aggregate" in function.traits else 3), function


def test_postgres_catalog_agrees(pg: Engine) -> None:
    catalog = defaultdict(list)
    columns = "prokind, proretset, proisstrict, provolatile, pronargs"
    for name, *facts in pg.rows(
        f"select proname, {columns} from pg_proc union all "
        f"select oprname, {columns} from pg_operator join pg_proc on pg_proc.oid = oprcode"
    ):
        catalog[name].append(facts)
    ((version,),) = pg.rows("select current_setting('server_version_num')::int / 10000")
    for function in listed("postgres"):
        in_postgis = function.name.startswith("st_")
        if in_postgis or version < {"any_value": 16}.get(function.name, 0):
            continue
        assert catalog[function.name] or is_grammar(function), function
        if function.name in SYNTAX and "strict" in function.traits:
            assert all(null_results(pg, function.name)), function
        for kind, returns_set, strict, volatility, count in catalog[function.name]:
            assert {"a": "aggregate", "w": "window", "f": "set" if returns_set else "scalar"}[
                kind
            ] in function.traits, function
            assert strict or "strict" not in function.traits, function
            assert volatility != "v" or "stable" not in function.traits, function
            assert (
                volatility != "s"
                or count > 0
                or "stable" not in function.traits
                or ("clock" in function.traits or function.name.startswith("json"))
            ), function


def test_few_built_ins_are_missing(engine: Engine) -> None:
    """With -s, this names those that the tables lack."""
    documented = {
        "duckdb": """select function_name from duckdb_functions()
            where function_type in ('scalar', 'aggregate') and description is not null""",
        "postgres": """select proname from pg_proc
            where obj_description(oid, 'pg_proc') !~ 'I/O|implementation of|support|aggregate |hash'
              and not proargtypes::regtype[] && '{internal, cstring, oid}'
              and proname not in (select typname from pg_type)""",
    }
    names = {name.lower() for (name,) in engine.rows(documented[engine.dialect])}
    names = {name for name in names if not re.match(r"_|pg_|has_|bt|binary_up|.*(cmp|er)$", name)}
    missing = sorted(names - {function.name for function in listed(engine.dialect)})
    print(f"{engine.dialect} also has:", *missing)
    assert len(missing) < len(names) / 2


# ---- Date parts ----

PART_WORDS = """
    year years y yr yrs quarter quarters qtr month months mon mons week weeks w weekofyear day days
    d dayofmonth hour hours h hr hrs minute minutes m min mins second seconds s sec secs millisecond
    milliseconds ms msec microsecond microseconds us usec millennium millennia mil mils century
    centuries c cent decade decades dec decs epoch dow dayofweek weekday doy dayofyear isodow
    isoyear julian yearweek era timezone timezone_hour timezone_minute mm dd YEAR
"""


def test_date_parts_mean_the_same(engine: Engine) -> None:
    words = PART_WORDS.split()
    parts = driver("traits", "parts", engine.dialect, stdin="\n".join(words)).json
    moment = "timestamptz '2024-08-29 10:20:30.456789+00'"
    assert sum(part is not None for part in parts) > 60
    for word, part in zip(words, parts, strict=True):
        if part:
            query = f"select date_part('{word}', {moment}) = date_part('{part}', {moment})"
            assert engine.answer(query) == [(True,)], word
