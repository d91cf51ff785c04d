"""Threads change nothing but the time taken. `make test` runs these under ThreadSanitizer."""

import os
import pty
import select
import subprocess
import sys

import pytest

from support.programs import BUILD, ROOT, environment, run

BINARY = ROOT / os.environ.get("DOWNWIND_THREADS_BUILD", BUILD) / "downwind"

# Work that threads share: a var, a hook and a setting with Jinja in them, and introspection.
SHARED_SETTINGS = """
vars: {floor: "{{ 1 + 1 }}"}
models:
  layered:
    layer9:
      +post-hook: "delete from {{ this }} where id < {{ var('floor') }}"
      +enabled: "{{ var('on', true) }}"
"""
INTROSPECTING = """
select {% for c in adapter.get_columns_in_relation(ref('m00100')) %}{{ c.name }}, {% endfor %}
{{ var('floor') }} as floor from {{ ref('m00100') }}
"""


@pytest.fixture(scope="module")
def layered(tmp_path_factory):
    folder = tmp_path_factory.mktemp("threads") / "layered"
    run(sys.executable, "-m", "bench.generate", folder, "--models=120", "--changed=12", cwd=ROOT)
    with (folder / "dbt_project.yml").open("a") as settings:
        settings.write(SHARED_SETTINGS)
    added = [folder / "models" / f"wide{number}.sql" for number in range(8)]
    for path in added:
        path.write_text(INTROSPECTING)
    run("git", "add", "dbt_project.yml", *added, cwd=folder)
    run("git", "commit", "--quiet", "--message=share", cwd=folder)
    return folder


@pytest.mark.parametrize(
    "command",
    [
        "diff",
        "check",
        "gate",
        "status",
        "render",
        "impact m00003.c07",
        "trace m00110.c07",
        "history m00040.c07 --upstream",
    ],
)
def test_the_result_is_the_same_at_any_count(layered, command):
    one, *others = (
        run(BINARY, *command.split(), "--json", "--threads", count, cwd=layered, code=None)
        for count in ("1", "2", "7")
    )
    assert "error" not in one.json
    assert others == [one, one]


def test_a_commit_of_many_files_is_read_whole_by_several_gits(dbt_project):
    expected = {f"m{number}": f"select {number} as n" for number in range(450)}
    commit = dbt_project.commit({f"models/{name}.sql": sql for name, sql in expected.items()})
    dbt_project.commit({"later.txt": ""})
    rendered = run(
        BINARY, "render", "--json", "--threads=3", "--head", commit, cwd=dbt_project.path
    )
    assert {model["name"]: model["sql"] for model in rendered.json["models"]} == expected


def test_what_build_writes_is_the_same_at_any_count(layered):
    written = []
    for count in ("1", "2", "7"):
        run(BINARY, "build", "--threads", count, cwd=layered)
        written.append(
            {path.name: path.read_bytes() for path in (layered / "downwind-out").iterdir()}
        )
    assert "graph.json" in written[0]
    assert written[1:] == [written[0]] * 2


def test_long_work_shows_progress_on_a_terminal_and_erases_it(layered, tmp_path):
    # This git holds back the base's files until the progress line has been seen.
    release = tmp_path / "release"
    os.mkfifo(release)
    slow_git = tmp_path / "git"
    slow_git.write_text(
        f'#!/bin/sh\ncase "$*" in *cat-file*) read _ < "{release}";; esac\n'
        'PATH=${PATH#*:} exec git "$@"\n'
    )
    slow_git.chmod(0o755)
    screen, terminal = pty.openpty()
    settings = environment({"PATH": f"{tmp_path}:{os.environ['PATH']}", "TERM": "xterm"})
    with subprocess.Popen(
        [BINARY, "diff", "--threads=2"],
        cwd=layered,
        env=settings,
        stdout=subprocess.PIPE,
        stderr=terminal,
    ) as process:
        shown = os.read(screen, 4096) if select.select([screen], [], [], 30)[0] else b""
        release.write_text("\n")
        report, _ = process.communicate()
    os.write(terminal, b"end")
    while not shown.endswith(b"end"):
        shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"Reading the project" in shown
    assert shown.endswith(b"\r\033[Kend")
    assert report.decode() == run(BINARY, "diff", cwd=layered).stdout
