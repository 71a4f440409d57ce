"""The branch and the status, on real repositories."""

import os
import subprocess

import pytest

from tests.script.harness import files_under, git, only_programs, repository, stand_in


@pytest.fixture
def branch(make, tmp_path):
    """With jq as its only program, so the branch must come from the files."""
    script = make(rows=["branch"])
    path = only_programs(tmp_path, "jq")
    return lambda directory: script({"cwd": str(directory)}, PATH=path).removeprefix("web-01").strip()


@pytest.fixture
def repo(tmp_path):
    return repository(tmp_path / "repo")


def test_the_branch_is_found_from_a_subdirectory_and_through_a_link(branch, repo, tmp_path):
    git(repo, "switch", "-c", "fix/$(id)-日本")
    (repo / "a/b").mkdir(parents=True)
    (tmp_path / "current").symlink_to(repo / "a")
    assert branch(repo / "a/b") == branch(tmp_path / "current") == "fix/$(id)-日本"


def test_a_detached_head(branch, repo):
    git(repo, "switch", "--detach")
    assert branch(repo) == "detached"


def test_a_repository_with_no_commit(branch, tmp_path):
    git(tmp_path, "init", "-b", "trunk", "new")
    assert branch(tmp_path / "new") == "trunk"


def test_a_worktree_and_a_submodule_have_their_own(branch, repo, tmp_path):
    git(repo, "worktree", "add", "-b", "side", tmp_path / "linked tree")
    git(repo, "submodule", "add", repository(tmp_path / "library"), "vendor")
    git(repo / "vendor", "switch", "-c", "patched")
    assert [branch(each) for each in (repo, tmp_path / "linked tree", repo / "vendor")] == [
        "main",
        "side",
        "patched",
    ]


def test_no_repository_no_branch(branch, repo, tmp_path):
    assert branch(tmp_path) == branch(repo / "gone") == ""


@pytest.mark.parametrize("head", ["", "rubbish\n", None])
def test_a_damaged_head_hides_the_branch(branch, repo, head):
    (repo / ".git/HEAD").unlink()
    os.mkfifo(repo / ".git/HEAD") if head is None else (repo / ".git/HEAD").write_text(head)
    assert branch(repo) == ""


def test_git_is_asked_where_head_is_a_link(make, repo):
    git(repo, "-c", "core.preferSymlinkRefs=true", "switch", "-c", "old-style")
    git(repo, "tag", "old-style")  # git's own short name is then heads/old-style
    assert make(rows=["branch"])({"cwd": str(repo)}) == "web-01 old-style"


def test_git_is_asked_about_a_reftable(make, repo):
    (repo / ".git/HEAD").write_text("ref: refs/heads/.invalid\n")
    script = make(rows=["branch"])
    stand_in(script, "git", "echo refs/heads/from-git")
    assert script({"cwd": str(repo)}) == "web-01 from-git"


@pytest.fixture
def status(make):
    script = make(rows=["git_status"]).stretch_time_limits()
    return lambda directory: script({"cwd": str(directory)}).removeprefix("web-01").strip()


def test_status_counts_changes_and_commits(status, repo, tmp_path):
    clone = tmp_path / "clone"
    git(tmp_path, "clone", repo, clone)
    assert status(clone) == ""
    for place in (repo, repo, clone):
        git(place, "commit", "--allow-empty", "-m", f"In {place.name}")
    git(clone, "fetch")
    for name in ("tracked", "staged", "new\n1 MM", "other"):
        (clone / name).write_text("two\n")
    git(clone, "add", "staged")
    assert status(clone) == "+1 !1 ?2 ↑1 ↓2"


def test_status_counts_conflicts(status, repo):
    for name in ("ours", "theirs"):
        git(repo, "switch", "-c", name, "main")
        (repo / "tracked").write_text(name)
        git(repo, "commit", "-am", name)
    git(repo, "merge", "ours", check=False)
    assert status(repo) == "=1"


def test_status_leaves_the_index_alone_and_starts_no_monitor(status, repo, tmp_path):
    git(repo, "config", "core.fsmonitor", f"touch {tmp_path}/monitored; false")
    os.utime(repo / "tracked", (1, 1))
    (repo / "new").touch()
    index = (repo / ".git/index").read_bytes()
    assert status(repo) == "?1"
    assert (repo / ".git/index").read_bytes() == index
    assert not (tmp_path / "monitored").exists()


def test_the_diff_counts_staged_and_unstaged_lines_of_the_whole_tree_and_leaves_the_index(make, repo):
    script = make(rows=["git_diff"]).stretch_time_limits()
    (repo / "below").mkdir()
    os.utime(repo / "tracked", (1, 1))
    index = (repo / ".git/index").read_bytes()
    assert script({"cwd": str(repo)}) == "web-01"
    assert (repo / ".git/index").read_bytes() == index
    (repo / "staged").write_text("a\nb\n")
    (repo / "binary").write_bytes(b"\0\n")
    git(repo, "add", ".")
    (repo / "tracked").write_text("two\n")
    assert script({"cwd": str(repo / "below")}) == "web-01 +3 -1"


def test_the_commit_and_the_diff_before_and_after_the_first_commit(make, tmp_path):
    script = make(rows=["commit git_diff"]).stretch_time_limits()
    tree = script.home / "api"
    assert script() == "web-01"
    git(tree, "init")
    (tree / "new").write_text("one\n")
    git(tree, "add", ".")
    assert script() == "web-01 +1 -0"
    git(tree, "commit", "-m", "First")
    head = subprocess.check_output(["git", "-C", tree, "rev-parse", "HEAD"], text=True)
    assert script() == f"web-01 {head[:7]}"


def test_after_a_commit_the_next_redraw_is_clean(make):
    script = make(rows=["branch git_status git_diff"]).stretch_time_limits()
    tree = repository(script.home / "api")
    (tree / "tracked").write_text("two\nthree\n")
    assert script() == "web-01 main !1 +2 -1"
    git(tree, "commit", "-am", "Second")
    git(tree, "switch", "-c", "next")
    assert script() == "web-01 next"


def test_a_partial_clone_fetches_nothing(make, repo):
    script = make(rows=["git_status git_diff"]).stretch_time_limits()
    clone = script.home / "api"
    (repo / "tracked").unlink()
    (repo / "moved").write_text("one\ntwo\n")
    git(repo, "add", ".")
    git(repo, "commit", "-m", "Second")
    git(repo, "config", "uploadpack.allowFilter", "true")
    git(repo, "clone", "--filter=blob:none", "--config", "protocol.file.allow=always", repo.as_uri(), clone)
    (clone / "moved").write_text("one\n")
    assert script() == "web-01 !1 +0 -1"
    git(clone, "reset", "--soft", "HEAD~")  # whose file was never fetched
    objects = files_under(clone / ".git/objects")
    assert script() == "web-01 git? diff?"
    assert files_under(clone / ".git/objects") == objects


@pytest.mark.parametrize("cause", ["damaged", "hung", pytest.param("not ours", marks=pytest.mark.root)])
def test_a_repository_that_git_does_not_answer_for_does_not_look_clean(make, cause):
    script = make(rows=["git_status git_diff"])
    tree = repository(script.home / "api")
    if cause != "hung":
        script.stretch_time_limits()
    if cause == "damaged":
        (tree / ".git/index").write_text("rubbish")
    elif cause == "hung":
        stand_in(script.limit_jobs_to(0), "git", "sleep 1000")
    else:
        os.chown(tree, 12345, 12345)
    assert script() == "web-01 git? diff?"
