"""The Jinja interpreter: its case files, and comparisons with Jinja2 itself.

A `render` case is checked against Jinja2 too. Where we fail, Jinja2 must also fail, in any words.
An `ours` case covers what Jinja2 lacks: doubt, limits, the line map and the host's interface.
"""

import datetime
import itertools
import json
import random
import re
import warnings
from pathlib import Path
from typing import Any

import jinja2
import pytest
import pytz  # type: ignore[import-untyped]
from jinja2.sandbox import SandboxedEnvironment

from support.cases import Case, each_case, read_cases
from support.programs import driver

Job = dict[str, str]

JINJA2 = SandboxedEnvironment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
JINJA2.globals["set"] = set
JINJA2.globals["modules"] = {"re": re, "datetime": datetime, "pytz": pytz, "itertools": itertools}
FAILED = "error: "


def run_jobs(folder: Path, jobs: list[Job]) -> list[str]:
    path = folder / "jobs.json"
    path.write_text(json.dumps(jobs))
    results: list[str] = driver("jinja_run", path).json
    return results


def run_one(folder: Path, template: str, **options: str) -> str:
    return run_jobs(folder, [{"template": template, **options}])[0]


def by_jinja2(template: str, **values: Any) -> str:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return JINJA2.from_string(template).render(values)
        except Exception as error:
            return f"{FAILED}{error!r}"


def agree(ours: str, theirs: str) -> bool:
    return ours == theirs or (ours.startswith(FAILED) and theirs.startswith(FAILED))


def jobs_of(case: Case) -> list[Job]:
    """With the option `each`, every line of the input is a template of its own."""
    macros, _, template = case.input.rpartition("\n====\n")
    templates = template.split("\n") if "each" in case.options else [template]
    common = {"command": case.command, "macros": macros, **case.options}
    return [{"template": template, **common} for template in templates]


@pytest.fixture(scope="module")
def results(tmp_path_factory: pytest.TempPathFactory) -> dict[tuple[Path, int], list[str]]:
    cases = read_cases("jinja/*.txt")
    jobs = [job for case in cases for job in jobs_of(case)]
    outputs = iter(run_jobs(tmp_path_factory.mktemp("jinja"), jobs))
    return {(case.path, case.index): [next(outputs) for _ in jobs_of(case)] for case in cases}


@each_case("jinja/*.txt")
def test_case(case: Case, results: dict[tuple[Path, int], list[str]]) -> None:
    outputs = results[case.path, case.index]
    if case.command == "render":
        for job, ours in zip(jobs_of(case), outputs, strict=True):
            theirs = by_jinja2(job["template"])
            assert agree(ours, theirs), f"{job['template']}\nours:   {ours}\nJinja2: {theirs}"
    case.check("\n".join(outputs))


# ---- Random expressions ----

NUMBERS = "0 1 2 3 7 10 (-1) (-4) 255 0.0 0.5 1.0 2.5 (-1.5) 0.1 1e-5 1234.5678 true false"
STRINGS = [
    *("", " ", "a", "b", "Ab", "a,b,,c", " x  y ", "12", "-3.5", "Éa ß", "it's", 'q"\\', "l1\nl2"),
    *("%s", "%5.1f|%d", "%-4s|%03d", "{}", "{0:>6}|{0!r}", "{:,.2f}", "{:+06}", "{:.3}", "{:#x}"),
]
COLLECTIONS = [
    *("[]", "[3, 1, 2]", "['b', 'A', 'a']", "[[1, 2], [0, 5]]", "()", "(1, 'a')", "('a', 'b')"),
    *("{}", "{'a': 1, 'b': [2]}", "{1: 'x', 2.5: none}", "[{'a': 2}, {'a': 1}]", "none", "nothing"),
]
OPERATORS = [
    *("+", "-", "*", "/", "//", "%", "~"),
    *("==", "!=", "<", "<=", ">", ">=", "in", "not in", "and", "or"),
]
# Names, by the number of arguments they are given.
FILTERS = [
    "abs capitalize dictsort first float int last length list lower max min round sort string sum"
    " title tojson|list|join trim upper wordcount unique|list reverse|list select|list items|list"
    " indent center urlencode default e|list|join",
    "default join round int float trim center truncate format indent sort sum",
    "replace default format",
]
METHODS = [
    "lower upper title capitalize swapcase strip lstrip rstrip split rsplit splitlines isdigit"
    " isalpha isalnum isspace islower isupper istitle copy pop popitem",
    "split rsplit strip startswith endswith find rfind index count join format zfill center ljust"
    " partition rpartition removeprefix removesuffix get pop",
    "replace split rsplit find rfind count startswith format get setdefault rjust index",
]
TESTS = [
    "defined none string number integer float boolean mapping iterable sequence odd even lower"
    " upper true false callable",
    "in eq ne lt ge divisibleby",
]


def random_expression(rng: random.Random, depth: int) -> str:
    if depth == 0:
        atoms = rng.choice([NUMBERS.split(), [repr(text) for text in STRINGS], COLLECTIONS])
        return rng.choice(atoms)

    def part() -> str:
        return random_expression(rng, rng.randrange(depth))

    def use(table: list[str]) -> str:
        count = rng.randrange(len(table))
        return f"{rng.choice(table[count].split())}({', '.join(part() for _ in range(count))})"

    def bound() -> str:
        return rng.choice(["", "", "0", "1", "2", "-1", "-2", "9"])

    forms = [
        lambda: f"({part()} {rng.choice(OPERATORS)} {part()})",
        lambda: f"({part()} {rng.choice(OPERATORS)} {part()} {rng.choice(OPERATORS)} {part()})",
        lambda: f"({part()} | {use(FILTERS)})",
        lambda: f"({part()} | {use(FILTERS)})",
        lambda: f"({part()}).{use(METHODS)}",
        lambda: f"{rng.choice(STRINGS)!r}.{use(METHODS)}",
        lambda: f"({part()} is {use(TESTS)})",
        lambda: f"({rng.choice(['not ', '-'])}{part()})",
        lambda: f"({part()} if {part()} else {part()})",
        lambda: f"({part()})[{part()}]",
        # Jinja2 forgives a bad slice only of a constant, so this is made no constant.
        lambda: f"(nothing or {part()})[{bound()}:{bound()}:{bound()}]",
        lambda: f"[{part()}, {part()}]",
    ]
    return rng.choice(forms)()


def test_random_expressions_agree_with_jinja2(tmp_path: Path) -> None:
    rng = random.Random(1)
    templates = [f"{{{{ [{random_expression(rng, rng.randint(1, 3))}] }}}}" for _ in range(4000)]
    outputs = run_jobs(tmp_path, [{"template": template} for template in templates])
    differences = [
        f"{template}  ours: {ours}  Jinja2: {theirs}"
        for template, ours in zip(templates, outputs, strict=True)
        if not agree(ours, theirs := by_jinja2(template))
    ]
    assert not differences, "\n".join(differences)
    assert sum(not ours.startswith(FAILED) for ours in outputs) > len(outputs) / 4


def test_big_integers_agree_with_python(tmp_path: Path) -> None:
    rng = random.Random(4)
    templates = []
    for _ in range(500):
        a, b = (rng.randint(-(2**bits), 2**bits) for bits in rng.choices([2, 62, 64, 200], k=2))
        operator = rng.choice(["+", "-", "*", "//", "%", "<", "=="])
        templates.append(f"{{{{ ({a:#x}) {operator} ({b}) }}}}")
    outputs = run_jobs(tmp_path, [{"template": template} for template in templates])
    for template, ours in zip(templates, outputs, strict=True):
        assert agree(ours, by_jinja2(template)), template


def test_a_result_that_shows_no_doubt_does_not_depend_on_the_guess(tmp_path: Path) -> None:
    """Soundness: with guesses masked, only a decision or an approximation can change the text."""
    rng = random.Random(2)
    jobs = []
    for _ in range(3000):
        expression = re.sub(r"nothing|'a'|\b1\b(?![.e])", "x", random_expression(rng, 3))
        guesses = rng.choice([[repr(text) for text in STRINGS], NUMBERS.split() + COLLECTIONS])
        for value in rng.sample(guesses, 2):
            template = f"{{% set x = guess('x', {value}) %}}{{{{ {expression} }}}}"
            jobs.append({"template": template, "mask": "", "answers": "TFTFTFTFTFTFTFTF"})
    outputs = [re.sub(r" \(guess: \w+\)", "", text) for text in run_jobs(tmp_path, jobs)]
    compared = 0
    for job, one, other in zip(jobs[::2], outputs[::2], outputs[1::2], strict=True):
        if not re.search(f"{FAILED}|approximate", one + other):
            assert one == other, job["template"]
            compared += "printed" in one
    assert compared > 100


def test_damaged_templates_never_crash(tmp_path: Path) -> None:
    rng = random.Random(3)
    sources = [job for case in read_cases("jinja/*.txt") for job in jobs_of(case)]
    jobs = []
    for _ in range(5000):
        job = rng.choice(sources)
        words = re.findall(r"\w+|.", job["template"], flags=re.DOTALL)
        others = re.findall(r"\w+|.", rng.choice(sources)["template"], flags=re.DOTALL)
        at = rng.randrange(len(words) + 1)
        words[at : at + rng.randrange(3)] = rng.sample(others, min(len(others), rng.randrange(2)))
        jobs.append({**job, "template": "".join(words), "steps": "20000"})
    outputs = run_jobs(tmp_path, jobs)
    assert all(re.match(r"error: (\w*:?\d+)?: \S", text) for text in outputs if FAILED in text[:7])


# ---- What does not fit a case file ----


@pytest.mark.parametrize(
    "template",
    [
        "{{ " + "(" * 5000 + "1" + ")" * 5000 + " }}",
        "{{ " + "[" * 5000 + "]" * 5000 + " }}",
        "{{ " + "-" * 5000 + "1 }}",
        "{{ " + "not " * 5000 + "1 }}",
        "{{ 1" + " + 1" * 5000 + " }}",
        "{{ a" + ".b" * 5000 + " }}",
        "{{ a" + " | d" * 5000 + " }}",
        "{% if a %}" * 5000,
        "{% set " + "(" * 5000,
    ],
    ids=range(9),
)
def test_deep_syntax_is_refused(tmp_path: Path, template: str) -> None:
    assert "parse depth limit" in run_one(tmp_path, template)


def test_a_long_chain_of_elif_is_not_deep(tmp_path: Path) -> None:
    template = "{% if a %}" + "{% elif a %}" * 20000 + "{% else %}last{% endif %}"
    assert run_one(tmp_path, template) == "last"
    assert run_one(tmp_path, template, command="facts").startswith("globals: a\n")


@pytest.mark.parametrize(
    "template", ["a\r\nb\rc\n", "a\n\n", "{{ 'a\r\nb' }}\r\n", "a \xa0{{- 1 }}"]
)
def test_line_ends_and_spaces(tmp_path: Path, template: str) -> None:
    assert run_one(tmp_path, template) == by_jinja2(template)


def test_lenient_undefined_matches_a_chainable_one(tmp_path: Path) -> None:
    template = "[{{ a.b['c'].d }}]{{ a.b is defined }}"
    chainable = jinja2.Environment(undefined=jinja2.ChainableUndefined)
    assert run_one(tmp_path, template, lenient="") == chainable.from_string(template).render()


def hashes(folder: Path, *templates: str) -> set[str]:
    jobs = [{"command": "facts", "hash": "", "template": template} for template in templates]
    outputs = run_jobs(folder, jobs)
    assert not any(output.startswith(FAILED) for output in outputs)
    return {output.split("\n")[0] for output in outputs}


def test_hash_ignores_comments_and_layout(tmp_path: Path) -> None:
    same = ["ab{{ f(1, 'x') }}", 'a{# c #}b{{f(\n 1,\n "x",\n)}}', "ab \n {{- (f(1, 'x')) -}} "]
    assert len(hashes(tmp_path, *same)) == 1


def test_hash_sees_every_other_difference(tmp_path: Path) -> None:
    different = [
        *("a", "a ", "{{ a }}", "{{ 'a' }}", "{% do a %}", "{{ 1 }}", "{{ 1.0 }}", "{{ true }}"),
        *("{{ a == b }}", "{{ a != b }}", "{{ a[1:] }}", "{{ a[:1] }}", "{{ a.b }}", "{{ a|b }}"),
        *("{{ f(a=1) }}", "{{ f(b=1) }}", "{{ f(*a) }}", "{{ f(**a) }}", "{{ [[a], b] }}"),
        *("{{ [[a, b]] }}", "{% if a %}b{% endif %}", "{% if a %}{% else %}b{% endif %}"),
        *("{% if a %}{% endif %}b", "{% if a %}{% elif b %}c{% endif %}"),
        *("{% if a %}{% endif %}{% if b %}c{% endif %}", "{% macro m(a=1) %}{% endmacro %}"),
        *("{% macro m(a=2) %}{% endmacro %}", "{% macro n(a=2) %}{% endmacro %}"),
    ]
    assert len(hashes(tmp_path, *different)) == len(different)
