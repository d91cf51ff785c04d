"""Installing with pip. Set INSTALL_TESTS=1 for the tests that need a package index."""

import json
import os
import shutil
import sys
import zipfile

import duckdb
import pytest

from support.programs import ROOT, downwind, run

pytestmark = pytest.mark.usefixtures("patience")
SYSTEM_LIBRARIES = ("linux-vdso", "libc.", "libm.", "libdl.", "libpthread.", "/lib")
PIP = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")
# Neither the environment's scripts nor the checkout can be found through these.
BARE = {"PATH": "/usr/bin:/bin", "PYTHONPATH": ""}


@pytest.fixture
def patience(monkeypatch):
    monkeypatch.setattr("support.programs.TIMEOUT_SECONDS", 1200)


def install(folder, *arguments):
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    run(*PIP, "--python", folder / "bin/python", "install", *arguments)
    return folder


def assert_works(environment, project):
    program = environment / "bin/downwind"
    assert not program.read_bytes().startswith(b"#!")
    if sys.platform == "linux":
        needed = [line.split()[0] for line in run("ldd", program).stdout.splitlines()]
        assert [name for name in needed if not name.startswith(SYSTEM_LIBRARIES)] == []

    project.commit({"models/orders.sql": "select 1 as id"})
    project.write({"models/orders.sql": "select 2 as id"})
    here = {"cwd": project.path, "env": BARE}
    assert run(program, "diff", "--json", **here).json == project.diff()
    code = "import downwind; p = downwind.Project(); print(p.binary, *p.diff().rebuild['models'])"
    assert run(environment / "bin/python", "-c", code, **here).stdout == f"{program} orders\n"
    version = run(environment / "bin/python", "-m", "downwind", "--version", **here).stdout
    assert version == downwind("--version").stdout


def assert_finds_drivers(environment, project, postgres):
    database = postgres.new_database()
    for connection in duckdb.connect(project.path / "shop.duckdb"), postgres.connect(database):
        connection.cursor().execute("create table orders as select 1 as id")
        connection.close()
    outputs = {
        "duckdb": {"type": "duckdb", "path": "shop.duckdb"},
        "postgres": postgres.dbt_output(database),
    }
    project.commit({"profiles.yml": json.dumps({"shop": {"outputs": outputs}})})
    project.write({"models/orders.sql": "select 3 as id"})
    for target in outputs:
        command = (environment / "bin/downwind", "review", "--target", target, "--against", target)
        review = run(*command, "--json", cwd=project.path, env=BARE, code=None).json
        assert (review["error"], review["summary"]["compared"]) == (None, 1)


def test_a_wheel_builds_without_warnings_and_carries_all_that_it_needs(tmp_path, dbt_project):
    # Under LTO the optimiser runs in the linker, which is not asked for warnings.
    settings = [f"--config-settings=cmake.define.DOWNWIND_{s}" for s in ("WERROR=ON", "LTO=OFF")]
    run(*PIP, "wheel", "--no-build-isolation", *settings, "--no-deps", "-w", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    version = downwind("--version", "--json").json["version"]
    assert wheel.name.startswith(f"downwind-{version}-py3-none-")
    with zipfile.ZipFile(wheel) as archive:
        paths = [name.split("/") for name in archive.namelist()]
    assert ["downwind", "py.typed"] in paths
    licensed = {path[2] for path in paths if path[1] == "licenses"}
    assert licensed == {"LICENSE", "libmd", "libyaml", "pcre2", "xxhash", "yajl", "zlib"}
    assert_works(install(tmp_path / "env", "--no-index", wheel), dbt_project)


def test_a_missing_library_is_named_for_each_system(tmp_path):
    for module in "yaml-0.1", "libpcre2-8", "libxxhash", "zlib":
        shutil.copy(run("pkg-config", "--path", module).stdout.strip(), tmp_path)
    only_those = {"PKG_CONFIG_LIBDIR": str(tmp_path), "PKG_CONFIG_PATH": ""}
    said = run("cmake", "-GNinja", ROOT, cwd=tmp_path, env=only_those, code=1).stderr
    assert "apt-get install libyajl-dev libmd-dev\n" in said
    assert "dnf install yajl-devel libmd-devel\n" in said
    assert "brew install yajl libmd\n" in said


@pytest.mark.skipif(not os.environ.get("INSTALL_TESTS"), reason="set INSTALL_TESTS=1")
@pytest.mark.parametrize("way", ["folder", "git", "release"])
def test_each_way_to_install_works_and_finds_its_drivers(way, tmp_path, dbt_project, postgres):
    source = {"folder": ROOT.as_uri(), "git": f"git+file://localhost{ROOT}"}.get(way)
    if way == "release":
        run(ROOT / "scripts/build-wheel", tmp_path)
        (wheel,) = tmp_path.glob("*.whl")
        source = wheel.as_uri()
    environment = install(tmp_path / "env", f"downwind[duckdb,postgres] @ {source}")
    assert_works(environment, dbt_project)
    assert_finds_drivers(environment, dbt_project, postgres)
