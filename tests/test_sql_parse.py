"""The SQL lexer and parser: case files, real engines as oracles of precedence, and limits."""

import json
import random
import re
from collections.abc import Callable, Iterable
from itertools import product

import duckdb
import psycopg2.errors
import pytest

from support.cases import DIALECTS, Case, each_case, read_cases
from support.postgres import Postgres
from support.programs import driver


def answers_to(requests: Iterable[tuple[str, str, str]]) -> list[str]:
    """Each request is a mode, a dialect and a text."""
    stdin = "".join(f"{mode} {dialect}\n{text}\0" for mode, dialect, text in requests)
    return driver("sql_parse", stdin=stdin).stdout.split("\0")[:-1]


def ask(mode: str, dialect: str, texts: Iterable[str]) -> list[str]:
    return answers_to((mode, dialect, text) for text in texts)


def dialects_of(case: Case) -> list[str]:
    return case.options["dialect"].split(",") if "dialect" in case.options else DIALECTS


def texts_of(case: Case) -> list[str]:
    """Each line is a text of its own, unless the case is a script or says `whole`."""
    whole = case.command == "script" or "whole" in case.options
    return [case.input] if whole else case.input.split("\n")


@each_case("parse/*.txt")
def test_case(case: Case) -> None:
    """Where the dialects disagree, each answer is listed under the dialects that give it."""
    answers: dict[str, list[str]] = {}
    outputs = iter(answers_to(product([case.command], dialects_of(case), texts_of(case))))
    for dialect in dialects_of(case):
        lines = "\n".join(next(outputs) for _ in texts_of(case)).rstrip("\n")
        answers.setdefault(lines, []).append(dialect)
    if len(answers) == 1:
        case.check(next(iter(answers)))
    else:
        case.check("\n".join(f"[{' '.join(names)}]\n{lines}" for lines, names in answers.items()))


def test_every_keyword_is_found() -> None:
    assert ask("keywords", "duckdb", [""]) == [""]


def test_hash_ignores_only_what_cannot_matter() -> None:
    same = ["select a from from t", "SELECT /* no */ A\nFROM from T ; -- end"]
    others = ["select 'a' from from t", 'select "a" from from t', "select a fromfrom t"]
    hashes = ask("hash", "postgres", same + others)
    assert hashes[0] == hashes[1]
    assert len(set(hashes)) == 1 + len(others)


INFIXES = ["or", "and", "=", "<", ">=", "<>", "like", "||", "&", "|", "<<", "+", "-", "*", "/", "%"]
INFIXES += ["^", "is distinct from", "at time zone", "->>"]
PREFIXES = ["not", "-", "~"]
POSTFIXES = ["is null", "is not null", "is true", "in (a, b)", ":: boolean"]
TEMPLATES = {"between": "{} between {} and {}", "in": "{} in ({}, {})", "cast": "{1} :: boolean"}


def random_expression(rng: random.Random) -> str:
    """Operators and names in a row, with nothing to group them."""
    words = []
    for index in range(rng.randint(2, 4)):
        if index:
            words.append(rng.choice([*INFIXES, "between a and"]))
        if rng.random() < 0.25:
            words.append(rng.choice(PREFIXES))
        words.append("abcd"[index])
        if rng.random() < 0.25:
            words.append(rng.choice(POSTFIXES))
    return " ".join(words)


def with_parentheses(tree: str) -> str:
    """Write a printed tree back as SQL in which precedence plays no part."""
    long_names = "is distinct from|at time zone|is not null|is null|is true"
    stack: list[list[str]] = [[]]
    for word in re.findall(rf"{long_names}|[()]|[^\s()]+", tree):
        if word == "(":
            stack.append([])
        elif word != ")":
            stack[-1].append(word)
        else:
            operator, *operands = stack.pop()
            if operator in TEMPLATES:
                text = TEMPLATES[operator].format(*operands)
            elif len(operands) > 1:
                text = f" {operator} ".join(operands)
            elif operator in PREFIXES:
                text = f"{operator} {operands[0]}"
            else:
                text = f"{operands[0]} {operator}"
            stack[-1].append(f"({text})")
    return stack[0][0]


def check_precedence(dialect: str, engine_tree: Callable[[str], str | None]) -> None:
    """`engine_tree` gives the engine's own reading of an expression, or None if it has none."""
    rng = random.Random(7)
    texts = [random_expression(rng) for _ in range(1000)]
    compared = 0
    for text, tree in zip(texts, ask("expr", dialect, texts), strict=True):
        expected = engine_tree(text)
        if expected is not None and "ungrouped" not in tree:
            assert not tree.startswith("error"), text
            assert engine_tree(with_parentheses(tree)) == expected, f"{text} is not {tree}"
            compared += 1
    assert compared > len(texts) / 2


def test_precedence_matches_duckdb() -> None:
    connection = duckdb.connect()

    def engine_tree(text: str) -> str | None:
        query = f"select {text}"
        [(tree,)] = connection.execute("select json_serialize_sql(?)", [query]).fetchall()
        if json.loads(tree)["error"]:
            return None
        return str(connection.execute("select json_deserialize_sql(?)", [tree]).fetchall()[0][0])

    check_precedence("duckdb", engine_tree)


def test_precedence_matches_postgres(postgres: Postgres) -> None:
    """Every operator is defined on booleans, so that any grouping of them has a type."""
    cursor = postgres.connect(postgres.new_database()).cursor()
    body = "returns bool language sql as 'select true'"
    cursor.execute(f"create function one(bool) {body}")
    cursor.execute(f"create function pg_catalog.timezone(bool, bool) {body}")
    for symbol in ["~~", "->>", "||", "&", "|", "<<", "+", "-", "*", "/", "%", "^"]:
        operands = "leftarg = bool, rightarg = bool"
        cursor.execute(f"create operator {symbol} (function = timezone, {operands})")
    for symbol in ["-", "~"]:
        cursor.execute(f"create operator {symbol} (function = one, rightarg = bool)")
    cursor.execute("create table t (a bool, b bool, c bool, d bool)")

    def engine_tree(text: str) -> str | None:
        view = f"create or replace view v as select {text} as x from t"
        try:
            cursor.execute(f"{view}; select pg_get_viewdef('v')")
        except psycopg2.errors.SyntaxError:
            return None
        return str(cursor.fetchone()[0])

    check_precedence("postgres", engine_tree)


NESTINGS = [
    ("select ", "(", "1", ")"),
    ("select ", "not ", "a", ""),
    ("select ", "f(", "1", ")"),
    ("select ", "[", "1", "]"),
    ("select ", "case when a then ", "1", " end"),
    ("select ", "cast(a as b format ", "c", ")"),
    ("select ", "(select ", "1", ")"),
    ("", "(", "select 1", ")"),
    ("", "with a as (", "select 1", ") select 1"),
    ("select 1 from ", "(", "t", ")"),
    ("select 1 from ", "f(table ", "t", ")"),
    ("select 1 from ", "(select 1 from ", "t", ")"),
    ("select 1 group by ", "grouping sets (", "a", ")"),
]


@pytest.mark.parametrize(("start", "opener", "middle", "closer"), NESTINGS)
def test_nesting_is_limited(start: str, opener: str, middle: str, closer: str) -> None:
    texts = [start + opener * depth + middle + closer * depth for depth in (900, 200_000)]
    deep, too_deep = ask("query", "duckdb", texts)
    assert not deep.startswith("error")
    assert too_deep.endswith("the SQL is nested more than 2000 levels deep")


CHAINS = [
    ("select a", " + a"),
    ("select a", "::int"),
    ("select a", "[1]"),
    ("select 1 from t", ", t"),
    ("select 1 from t", " join t on a"),
    ("select 1 from t", " tablesample (1)"),
    ("select 1", " union by name on (a) select 1"),
]


@pytest.mark.parametrize(("start", "link"), CHAINS)
def test_chains_are_limited(start: str, link: str) -> None:
    long, too_long = ask("query", "duckdb", [start + link * 20_000, start + link * 30_000])
    assert not long.startswith("error")
    assert too_long.endswith("a chain of operators or joins is more than 25000 long")


def test_chains_within_chains_count_together() -> None:
    [tree] = ask("expr", "duckdb", ["(" * 3 + "a" + ("+a" * 10_000 + ")") * 3])
    assert tree.endswith("is more than 25000 long")


@pytest.mark.parametrize("link", [" or a", ", a", " union all select a"])
def test_lists_have_no_limit(link: str) -> None:
    [tree] = ask("query", "duckdb", ["select a" + link * 100_000])
    assert tree.count(" a") == 100_001


def case_texts() -> list[tuple[str, str, str]]:
    return [
        (case.command, dialects_of(case)[0], text)
        for case in read_cases("parse/*.txt")
        if case.command in ("query", "expr", "script")
        for text in texts_of(case)
    ]


def test_damaged_text_gets_an_answer() -> None:
    """Cuts and splices the cases. Under the sanitizers this also finds reads out of bounds."""
    rng = random.Random(3)
    texts = [text for _, _, text in case_texts()]
    for dialect in DIALECTS:
        damaged = []
        for _ in range(1500):
            one, other = rng.choice(texts), rng.choice(texts)
            rest = other[rng.randint(0, len(other)) :] if rng.random() < 0.7 else ""
            damaged.append(one[: rng.randint(0, len(one))] + rest)
        for mode in ("expr", "script"):
            assert len(ask(mode, dialect, damaged)) == len(damaged)


NOISE = {"as", "outer", "inner", "all", "distinct", "row", "rows", "first", "next", "only", "table"}


def test_no_word_is_dropped() -> None:
    """Taking any word but a noise word out of a query must change its tree."""
    whole, shorter, taken = [], [], []
    for mode, dialect, text in case_texts():
        if mode == "script" or re.search(r"--|/\*|#|//", text):
            continue
        whole.append((mode, dialect, text))
        for word in re.finditer(r"\w+", text):
            if word[0].lower() not in NOISE:
                shorter.append((mode, dialect, text[: word.start()] + text[word.end() :]))
                taken.append((word[0], whole[-1]))
    trees = dict(zip(whole, answers_to(whole), strict=True))
    dropped = [
        f"{word} in {request}"
        for (word, request), tree in zip(taken, answers_to(shorter), strict=True)
        if tree == trees[request] and not tree.startswith("error")
    ]
    assert dropped == []
