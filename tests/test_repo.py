"""Revisions and their files, in real git repositories."""

import os
import shutil

import pytest

from support.programs import driver, run
from support.project import Project


def compare(project, base="", head="", folder=".", **options):
    return driver("files", project.path / folder, base, head, **options).json


def link(project, name, target):
    (project.path / name).parent.mkdir(parents=True, exist_ok=True)
    (project.path / name).symlink_to(target)


def clone(project, *options):
    path = project.path.with_name("clone")
    run("git", "clone", "--quiet", *options, project.path.as_uri(), path)
    return Project(path)


@pytest.fixture
def forked(project):
    """On the branch `work`, which left `main` at `fork`. Both have moved on."""
    project.fork = project.commit({"a.sql": "1", "b.sql": "1"})
    project.tip = project.commit({"b.sql": "2"})
    project.git("checkout", "--quiet", "-b", "work", project.fork)
    project.commit({"a.sql": "2"})
    return project


def test_working_tree_has_staged_unstaged_and_untracked_files_but_not_ignored_ones(project):
    project.commit({".gitignore": "target/\n", "same": "s", "staged": "1", "é f": "1", "gone": "x"})
    project.write({"staged": "2"})
    project.git("add", "staged")
    project.write({"é f": "2", "gone": None, "new/file": "n", "target/out": "o"})
    result = compare(project)
    assert result["changes"] == [
        "removed gone>",
        "added >new/file",
        "modified staged>staged",
        "modified é f>é f",
    ]
    assert result["base"]["files"]["staged"] == "1"
    assert result["head"]["files"]["staged"] == "2"
    assert result["disk"]["target/out"] == "o"


def test_nothing_in_the_repository_is_written(project):
    project.commit({"a.sql": "1", "b.sql": "1"})
    project.write({"a.sql": "2"})
    os.utime(project.path / "b.sql", (0, 0))  # `git status` would now refresh the index

    def state():
        return {path: path.stat().st_mtime_ns for path in project.path.rglob("*")}

    before = state()
    assert compare(project)["changes"] == ["modified a.sql>a.sql"]
    assert state() == before


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_was_told_to_overlook_is_seen(project, flag):
    project.commit({"a.sql": "1"})
    project.git("update-index", flag, "a.sql")
    project.write({"a.sql": "2"})
    result = compare(project)
    assert (result["base"]["files"], result["head"]["files"]) == ({"a.sql": "1"}, {"a.sql": "2"})


def test_files_outside_a_sparse_checkout_are_not_removed(project):
    project.commit({"in/a.sql": "a", "out/b.sql": "b"})
    project.git("sparse-checkout", "set", "--sparse-index", "in")
    result = compare(project)
    assert result["changes"] == []
    assert result["head"]["files"]["out/b.sql"] == "b"


def test_line_ends_are_no_change(project):
    project.commit({"a.sql": "select\n1\n"})
    project.write({"a.sql": "\ufeffselect\r\n1\r\n"})
    assert compare(project)["changes"] == []


def test_a_conflicted_file_is_read_from_disk(forked):
    forked.commit({"b.sql": "3"})
    forked.git("merge", "main", code=1)
    assert "<<<<<<<" in compare(forked)["head"]["files"]["b.sql"]


def test_a_file_and_a_folder_can_trade_places(project):
    project.commit({"x": "file", "y/a": "in folder"})
    shutil.rmtree(project.path / "y")
    project.write({"x": None, "x/b": "new", "y": "now a file"})
    assert compare(project)["head"]["files"] == {"x/b": "new", "y": "now a file"}


@pytest.mark.parametrize("committed", [False, True])
def test_renames_are_followed(project, committed):
    lines = "".join(f"line {i}\n" for i in range(10))
    old = {"a/moved.sql": "m", "a/edited.sql": "1", "old.sql": lines, "x.sql": "x", "p.sql": "p"}
    base = project.commit(old)
    project.write(dict.fromkeys(old))
    project.write(
        {
            "b/moved.sql": "m",
            "b/edited.sql": "2",
            "new.sql": lines + "more\n",
            "y.sql": "y",
            "q.sql": "p",
        }
    )
    assert compare(project, base, project.commit() if committed else "")["changes"] == [
        "renamed a/edited.sql>b/edited.sql",
        "renamed a/moved.sql>b/moved.sql unedited",
        "renamed old.sql>new.sql",
        "renamed p.sql>q.sql unedited",
        "removed x.sql>",
        "added >y.sql",
    ]


def test_links_are_followed_inside_the_repository_only(project, tmp_path):
    (tmp_path / "secret.sql").write_text("secret")
    project.write({"common/a.sql": "a"})
    link(project, "models/file.sql", "../common/a.sql")
    link(project, "models/folder", project.path / "common")
    link(project, "models/loop", "..")
    link(project, "models/self.sql", "self.sql")
    link(project, "models/up.sql", "../../secret.sql")
    link(project, "models/absolute.sql", tmp_path / "secret.sql")
    link(project, "models/git.sql", "../.git/HEAD")
    project.commit()
    result = compare(project)
    files = result["head"]["files"]
    assert files == result["base"]["files"] == result["disk"]
    assert {path for path, text in files.items() if text == "a"} == {
        "common/a.sql",
        "models/file.sql",
        "models/folder/a.sql",
    }
    for name in ["self", "up", "absolute", "git"]:
        assert "leads to no file in the repository" in files[f"models/{name}.sql"]["error"]

    project.write({"common/a.sql": "b"})
    assert "modified models/file.sql>models/file.sql" in compare(project)["changes"]


def test_a_submodule_is_read_at_each_revision(project, tmp_path):
    package = Project(tmp_path / "package")
    package.commit({"m.sql": "1"})
    project.git("-c", "protocol.file.allow=always", "submodule", "add", package.path, "package")
    project.commit()
    assert compare(project)["changes"] == []
    Project(project.path / "package").commit({"m.sql": "2"})
    result = compare(project)
    assert result["changes"] == ["modified package/m.sql>package/m.sql"]
    assert result["base"]["files"]["package/m.sql"] == "1"


def test_an_oversized_file_and_a_pipe_are_errors_of_their_own(project):
    project.commit({"a.sql": "1", "pipe.sql": "1"})
    project.write({"pipe.sql": None})
    os.mkfifo(project.path / "pipe.sql")
    with (project.path / "huge.csv").open("wb") as file:
        file.truncate(257 << 20)
    files = compare(project)["head"]["files"]
    assert files["a.sql"] == "1"
    assert "limit of 256 MiB" in files["huge.csv"]["error"]
    assert files["pipe.sql"]["error"] == "not a regular file"


@pytest.mark.parametrize("base", ["", "main"])
def test_a_branch_means_its_merge_base(forked, base):
    result = compare(forked, base)
    assert (result["base"]["kind"], result["base"]["commit"]) == ("merge base", forked.fork)
    assert result["changes"] == ["modified a.sql>a.sql"]


def test_a_commit_or_a_tag_means_itself(forked):
    forked.git("tag", "--annotate", "--message=v1", "v1", "main")
    for name in [forked.tip, "v1", "main~0"]:
        assert compare(forked, name)["base"]["commit"] == forked.tip


def test_two_named_commits_are_never_one(forked):
    assert compare(forked, "main", forked.fork)["changes"] == ["modified b.sql>b.sql"]


def test_the_default_branch_is_origins_head_then_main_then_master(project):
    project.commit({"a.sql": "1"})
    project.git("branch", "--move", "master")
    assert compare(project)["base"]["name"] == "master"
    project.git("branch", "main")
    assert compare(project)["base"]["name"] == "main"
    project.git("checkout", "--quiet", "-b", "trunk")
    assert compare(clone(project))["base"]["name"] == "origin/trunk"


def test_a_branch_that_only_the_remote_has_is_found(forked):
    base = compare(clone(forked), "main")["base"]
    assert (base["name"], base["commit"]) == ("origin/main", forked.fork)


def test_dates(project):
    first = project.commit({"a": "1"}, date="2026-09-30T12:00:00Z")
    second = project.commit({"a": "2"}, date="2026-10-01T00:00:00Z")
    project.git("checkout", "--quiet", "-b", "side")
    project.commit({"b": "1"}, date="2026-10-01T10:00:00Z")
    project.git("checkout", "--quiet", "main")
    project.git("merge", "--no-ff", "--no-commit", "side")
    project.commit(date="2026-10-05T00:00:00Z")

    assert compare(project, "2026-10-01")["base"]["commit"] == first
    assert compare(project, "2026-10-01 14:30")["base"]["commit"] == second
    assert compare(project, "2026-10-01", env={"TZ": "EST5"})["base"]["commit"] == second
    assert compare(project, "2026-10-01", "2026-10-02")["head"]["commit"] == second
    assert "no commit before" in compare(project, "2020-01-01")["error"]
    assert "not a valid date" in compare(project, "2026-02-30")["error"]
    project.git("tag", "2026-10-01", second)
    assert compare(project, "2026-10-01")["base"]["commit"] == second


def test_a_subfolder_a_linked_worktree_and_a_hook_environment(forked, tmp_path):
    forked.git("worktree", "add", "--detach", tmp_path / "linked", "work")
    linked = Project(tmp_path / "linked")
    linked.write({"sub/dir/c.sql": "c"})
    result = compare(linked, folder="sub/dir", env={"GIT_DIR": ".git", "GIT_INDEX_FILE": "x"})
    assert result["prefix"] == "sub/dir"
    assert result["changes"] == ["modified a.sql>a.sql", "added >sub/dir/c.sql"]


def test_a_partial_clone_is_never_filled_in(project):
    project.git("config", "uploadpack.allowFilter", "true")
    base = project.commit({"a.sql": "old a", "b.sql": "old b", "same.sql": "s"})
    project.commit({"a.sql": "new a", "b.sql": "new b"})
    partial = clone(project, "--filter=blob:none")
    objects = set((partial.path / ".git/objects").rglob("*"))
    files = compare(partial, base, "HEAD")["base"]["files"]
    assert "lacks the content" in files["a.sql"]["error"]
    assert files["b.sql"] == files["a.sql"]
    assert files["same.sql"] == "s"
    assert set((partial.path / ".git/objects").rglob("*")) == objects


def test_a_shallow_clone_says_what_to_fetch(forked):
    result = compare(clone(forked, "--depth=1", "--no-single-branch"), "main")
    assert "shallow clone lacks the merge base" in result["error"]
    assert "git fetch --unshallow" in result["hint"]


def test_bad_revisions(forked):
    assert compare(forked, "mian") == {
        "error": "unknown revision 'mian'",
        "hint": "Did you mean 'main'?",
    }
    for name in ["main..work", "^main", "HEAD:a.sql"]:
        assert "unknown revision" in compare(forked, name)["error"]
    assert "cannot start with a dash" in compare(forked, "--output=x")["error"]
    forked.git("checkout", "--quiet", "--orphan", "alone")
    assert "no commit" in compare(forked)["error"]
    forked.commit({"c.sql": "1"})
    assert "no merge base" in compare(forked)["error"]
    forked.git("branch", "--delete", "--force", "main")
    assert "no default branch" in compare(forked)["error"]


def test_no_repository_and_no_git(project, tmp_path):
    assert "not in a git repository" in driver("files", tmp_path, "", "").json["error"]
    assert "cannot run git" in compare(project, env={"PATH": str(tmp_path)})["error"]
