"""A quick run of the differential tester, and proof that it can find a fault."""

import json
import shlex
import subprocess

import pytest

from differential.check import check_seeds
from differential.engines import duckdb_engine, postgres_engine
from support.programs import BUILD, ROOT

# A seed shortly before one that needs the guard, to save time; a file of the normal form; one of
# its guards; and the same code without the guard.
REMOVED_GUARDS = {
    "a formula lifted over an outer join": (
        600,
        "nulls.c",
        "if (supposing_is_null(unmatched, value))",
        "if (supposing_is_null(unmatched, value) || value)",
    ),
    "a left join that may match twice": (
        0,
        "lookups.c",
        "if (!yields_at_most_one(&side, inputs->args[i]))",
        "if (!yields_at_most_one(&side, inputs->args[i]) && false)",
    ),
}


def assert_sound(outcome, pairs):
    assert not outcome.false_proofs, "\n\n".join(outcome.false_proofs)
    # A generator that stopped reaching either verdict would pass in vain.
    assert outcome.counts["proved"] > pairs / 5
    assert outcome.counts["differed"] > pairs / 5


def test_no_false_proof_on_duckdb():
    assert_sound(check_seeds(BUILD / "downwind", duckdb_engine(), range(1000)), 1000)


def test_no_false_proof_on_postgres(postgres):
    engine = postgres_engine(postgres.connect(postgres.new_database()))
    assert_sound(check_seeds(BUILD / "downwind", engine, range(1000, 1500)), 500)


def build_without_guard(folder, name, guard, replacement):
    """Links a binary in which an edited copy of one file comes before the library's own."""
    source = ROOT / "src" / "plan" / "normal" / name
    text = source.read_text(encoding="utf-8")
    assert text.count(guard) == 1
    (folder / name).write_text(text.replace(guard, replacement), encoding="utf-8")

    entries = json.loads((BUILD / "compile_commands.json").read_text(encoding="utf-8"))
    command = shlex.split(next(e["command"] for e in entries if e["file"] == str(source)))
    packages = ["yaml-0.1", "yajl", "libpcre2-8", "libxxhash", "libmd", "zlib"]
    libraries = subprocess.check_output(["pkg-config", "--libs", *packages], text=True).split()
    inputs = [folder / name, ROOT / "src" / "cli" / "main.c", BUILD / "libdownwind_core.a"]
    compiler = command[: command.index("-o")]
    binary = folder / "downwind"
    subprocess.run([*compiler, *inputs, *libraries, "-lm", "-pthread", "-o", binary], check=True)
    return binary


@pytest.mark.parametrize("rule", REMOVED_GUARDS)
def test_a_removed_guard_is_found(tmp_path, rule):
    first_seed, *edit = REMOVED_GUARDS[rule]
    binary, engine = build_without_guard(tmp_path, *edit), duckdb_engine()
    for start in range(first_seed, first_seed + 5000, 50):
        outcome = check_seeds(binary, engine, range(start, start + 50), most_failures=1)
        if outcome.false_proofs:
            break
    assert len(outcome.false_proofs) == 1
