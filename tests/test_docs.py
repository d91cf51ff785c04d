"""The manual is true: its examples run, and its links lead somewhere.

A `console` block is run by sh in a repository of examples/bike_hire, with examples/bike_hire_edits
laid over it on a branch. Each `$ ` line is a command, and what follows is all that it prints. A
line `...` stands for any lines, and commit ids and dates may differ. `pytest --update` rewrites the
outputs that have no `...`. A comment just above the block prepares the repository further:

    <!-- setup
    git checkout -q -- .
    -->
"""

import os
import re
import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import duckdb
import jsonschema
import pytest
import yaml

from support.cases import UPDATE_VARIABLE
from support.programs import BUILD, ROOT, downwind, run
from support.project import EXAMPLE, EXAMPLE_EDITS, Project
from support.schemas import SETTINGS
from support.warehouse import DRIVERS

README = ROOT / "README.md"
MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [README, ROOT / "examples/README.md", *MANUAL]
FENCE = re.compile(r"^(?:<!-- setup\n((?s:.*?))^-->\n)?```(\w*)\n((?s:.*?))^```$", re.MULTILINE)
VARYING = re.compile(r"\b[0-9a-f]{7,8}\b|\b\d{4}-\d\d-\d\d\b")
DATE = "2026-03-02T09:00:00Z"
SHELL = {
    "PATH": f"{BUILD}:{DRIVERS['PATH']}",
    "GIT_AUTHOR_NAME": "Analytics",
    "GIT_AUTHOR_DATE": DATE,
    "GIT_COMMITTER_DATE": DATE,
}
# The keys by which a YAML example is known to be for another program.
FOREIGN_KEYS = {"uses", "run", "jobs", "steps", "permissions", "repos"}


@dataclass(frozen=True)
class Block:
    page: Path
    line: int
    setup: str
    language: str
    text: str

    def __str__(self):
        return f"{self.page.name}:{self.line}"


def blocks(*languages):
    found = []
    for page in PAGES:
        text = page.read_text()
        for fence in FENCE.finditer(text):
            line = text.count("\n", 0, fence.start(3))
            found.append(Block(page, line, *fence.groups("")))
    return [block for block in found if block.language in languages]


def prose(page):
    return FENCE.sub("", page.read_text())


@pytest.fixture(scope="module")
def edited_example(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("docs") / "bike_hire")
    project.copy_in(EXAMPLE)
    project.git("add", "--all")
    project.git("commit", "--message=Add the bike hire project", env=SHELL)
    project.git("checkout", "-b", "tidy-up")
    project.copy_in(EXAMPLE_EDITS)
    return project.path


@pytest.fixture
def example(edited_example, tmp_path):
    return Project(shutil.copytree(edited_example, tmp_path / "bike_hire"))


def deploy(example):
    """Make the tables of `main`, as `dbt build` would."""
    models = example.downwind("render", "--head", "main", "--json").json["models"]
    with duckdb.connect(example.path / "bike_hire.duckdb") as database:
        for seed in (example.path / "seeds").glob("*.csv"):
            types = "auto_type_candidates = [boolean, integer, date, varchar]"
            database.execute(f"create table {seed.stem} as from read_csv('{seed}', {types})")
        for model in sorted(models, key=lambda model: "staging" not in model["path"]):
            database.execute(f"create table {model['name']} as {model['sql']}")


def shows(shown, printed):
    lines = VARYING.sub("#", shown).splitlines()
    pattern = "".join(r"(?:.*\n)+?" if line == "..." else re.escape(line + "\n") for line in lines)
    return re.fullmatch(pattern, VARYING.sub("#", printed)) is not None


def test_only_ids_dates_and_left_out_lines_may_differ():
    printed = "At 8b3ac7a9 on 2026-01-05\n3 models\nend\n"
    assert shows("At 0a1b2c3d on 2027-02-06\n...\n", printed)
    assert shows("...\n3 models\n...\n", printed)
    assert not shows("...\n4 models\n...\n", printed)
    assert not shows("...\n3 models\n", printed)
    assert not shows("...\nend\n...\n", printed)


@pytest.mark.parametrize("block", blocks("console"), ids=str)
def test_a_session_prints_what_it_shows(block, example):
    if "downwind review" in block.text:
        deploy(example)
    run("sh", "-ec", block.setup, cwd=example.path, env=SHELL)
    before, *steps = re.split(r"^\$ (.*)\n", block.text, flags=re.MULTILINE)
    assert before == "", "A console block starts with `$ `."
    session = ""
    for command, shown in zip(steps[::2], steps[1::2], strict=True):
        printed = run("sh", "-c", f"exec 2>&1; {command}", cwd=example.path, env=SHELL, code=None)
        may_update = os.environ.get(UPDATE_VARIABLE) and "..." not in shown.splitlines()
        is_true = shows(shown, printed.stdout)
        assert is_true or may_update, f"`{command}` prints:\n{printed.stdout}"
        session += f"$ {command}\n{shown if is_true else printed.stdout}"
    if session != block.text:
        page = block.page.read_text()
        block.page.write_text(page.replace(f"\n{block.text}```", f"\n{session}```"))


@pytest.mark.parametrize("block", blocks("python"), ids=str)
def test_python_runs(block, example):
    variables = {**SHELL, "PYTHONPATH": str(ROOT / "python")}
    assert run(sys.executable, "-c", block.text, cwd=example.path, env=variables).stdout


def command_lines(page):
    """The arguments of each call of downwind in the page's code, fenced or inline."""
    fenced = [
        text for _, language, text in FENCE.findall(page.read_text()) if language != "console"
    ]
    code = "\n".join([*fenced, *re.findall(r"`([^`]+)`", prose(page).replace("\n", " "))])
    call = r"(?:^\s*|\$\(|&& |\| |run: |- |build/)downwind +([a-z-][^\n#|>)&;]*)"
    lines = re.findall(call, code.replace("\\\n", " "), re.MULTILINE)
    return {tuple(shlex.split(line)) for line in lines if "[" not in line}


@pytest.fixture(scope="module")
def operands():
    commands = downwind("--help", "--json").json["commands"]
    return {command["name"]: command["operands"] or "" for command in commands}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_command_lines_are_accepted(page, operands):
    for words in command_lines(page):
        downwind("--help", *words)  # the arguments are checked before help is given
        choices = operands.get(words[0], "")
        if re.fullmatch("[a-z|]+", choices) and words[1:] and words[1].islower():
            assert words[1] in choices.split("|")


def test_command_lines_are_found_and_can_fail():
    assert ("diff", "--format", "selector") in command_lines(ROOT / "docs/diff.md")
    assert ("export", "csv") in command_lines(ROOT / "docs/export.md")
    for mistake in ("dif", "diff --port 1", "diff --format pdf", "diff main"):
        downwind("--help", *mistake.split(), code=3)


def file_of(document):
    """The file that a YAML example shows, or None if it is another program's."""
    keys = set(document[0] if isinstance(document, list) else document)
    if keys & FOREIGN_KEYS:
        return None
    marks = {
        "rules": "downwind.policy.yml",
        "fingerprint": "downwind.waivers.yml",
        "terms": "definitions.yml",
    }
    return next((name for key, name in marks.items() if key in keys), "downwind.yml")


@pytest.mark.parametrize("block", blocks("yaml"), ids=str)
def test_a_file_loads_without_complaint(block, example):
    document = yaml.safe_load(block.text)
    name = file_of(document)
    if name is None:
        return
    example.write({name: block.text})
    example.git("add", name)
    example.git("commit", "--message=Settings")
    example.git("branch", "--force", "main")  # some settings count only in the base
    if name == "downwind.yml":
        jsonschema.validate(document, SETTINGS)
    command = ["review", "--dry-run", "--against", "dev"] if "review" in document else ["gate"]
    if name == "definitions.yml":
        command = ["build"]
    result = example.downwind(*command, "--json", code=None)
    assert result.code != 3, result.stdout
    assert [found for found in result.json["warnings"] if found["path"] == name] == []


def anchors(page):
    """The ids that GitHub gives the page's headings."""
    found = set()
    for heading in re.findall(r"^#+ (.*)", prose(page), re.MULTILINE):
        anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        repeats = (f"{anchor}-{count}" if count else anchor for count in range(len(found) + 1))
        found.add(next(name for name in repeats if name not in found))
    return found


def links(page):
    targets = re.findall(r"\]\(([^)\s]+)\)", prose(page))
    parts = [target.partition("#") for target in targets if "://" not in target]
    return [((page.parent / path).resolve() if path else page, anchor) for path, _, anchor in parts]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    assert [
        f"{path.name}#{anchor}"
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ] == []


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.*?\]\(docs/(.*?)\) \|", README.read_text(), re.MULTILINE)
    assert sorted(listed) == [page.name for page in MANUAL]
