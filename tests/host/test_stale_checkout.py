"""Two operators, real git repositories, and one host."""

import itertools
import os
import subprocess

import pytest

from fleet.api import Fleet
from tests.support.command import run_fleet
from tests.support.results import SCRIPT, edit_settings, write

INVENTORY = '[hosts.web-01]\nbadge = "{}"\n\n# The other host.\n\n\n\n[hosts.other]\nbadge = "OLD"\n'


class Operator:
    days = itertools.count()

    def __init__(self, lab, monkeypatch, name):
        self.lab, self.monkeypatch, self.name = lab, monkeypatch, name
        self.folder = lab.directory / name
        self.inventory = self.folder / "inventory.toml"

    def clone(self, *options):
        subprocess.run(
            ["git", "clone", "-q", *options, f"file://{self.lab.directory}/origin", self.folder], check=True
        )
        self.git("config", "user.email", f"{self.name}@example.com")
        self.git("config", "user.name", self.name)
        return self

    def git(self, *arguments):
        self.monkeypatch.setenv("GIT_COMMITTER_DATE", f"@{1_700_000_000 + 86400 * next(self.days)} +0000")
        subprocess.run(["git", "-C", self.folder, *arguments], check=True, capture_output=True)

    def edit(self, old, new):
        assert old in self.inventory.read_text()
        self.inventory.write_text(self.inventory.read_text().replace(old, new))

    def commit(self, old, new, *, push=False):
        self.edit(old, new)
        self.git("commit", "-am", "Edit")
        if push:
            self.git("push", "origin", "HEAD")

    def run(self, command="deploy", **options):
        self.monkeypatch.setenv("LOGNAME", self.name)
        servers = Fleet(self.inventory, self.lab.ssh_config)
        [outcome] = servers.run(command, servers.hosts("web-01"), **options).outcomes
        return outcome


@pytest.fixture
def team(lab, web, monkeypatch):
    """Both have the commit that says STAGING."""
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", lab.directory / "origin"], check=True)
    first = Operator(lab, monkeypatch, "first").clone()
    first.git("symbolic-ref", "HEAD", "refs/heads/main")
    first.inventory.write_text(INVENTORY.format("START"))
    first.git("add", ".")
    first.commit("START", "STAGING", push=True)
    return first, Operator(lab, monkeypatch, "second").clone()


def promote(first):
    first.commit("STAGING", "PROD", push=True)
    assert first.run().status == "changed"


def an_old_clone(first, second):
    promote(first)


def fetched_but_not_merged(first, second):
    promote(first)
    second.git("fetch")


def an_old_clone_with_a_new_commit(first, second):
    promote(first)
    second.commit("OLD", "NEW")


def their_uncommitted_edit(first, second):
    first.edit("STAGING", "PROD")
    first.run()


def their_revert_to_a_text_that_i_know(first, second):
    promote(first)
    first.commit("PROD", "STAGING", push=True)
    first.run()
    second.git("pull")
    promote(first)


def an_old_shallow_clone(first, second):
    shallow = Operator(first.lab, first.monkeypatch, "shallow").clone("--depth", "1")
    promote(first)
    shallow.commit("OLD", "NEW")
    return shallow


def a_shallow_clone_from_before_the_merge(first, second):
    first.git("switch", "-c", "promote")
    first.commit("STAGING", "PROD")
    second.git("commit", "--allow-empty", "-m", "Other work")
    second.git("push")
    shallow = Operator(first.lab, first.monkeypatch, "shallow").clone("--depth", "1")
    first.git("pull", "--no-rebase", "--no-edit", "origin", "main")
    first.run()
    return shallow


def a_shared_account(first, second):
    promote(first)
    second.name = first.name


@pytest.mark.parametrize(
    "story",
    [
        an_old_clone,
        fetched_but_not_merged,
        an_old_clone_with_a_new_commit,
        their_uncommitted_edit,
        their_revert_to_a_text_that_i_know,
        an_old_shallow_clone,
        a_shallow_clone_from_before_the_merge,
        a_shared_account,
    ],
)
def test_a_stale_checkout_stops(team, story):
    stale = story(*team) or team[1]

    outcome = stale.run()

    [finding] = outcome.findings
    assert (outcome.status, outcome.changes, finding.check) == ("failed", [], "inventory")
    assert finding.message.startswith("first@")
    assert "badge PROD -> STAGING" in finding.message


@pytest.mark.parametrize(
    ("before", "after"),
    [("", "refresh_interval = 5"), ("", "[themes.default]\ndir = 99"), ('agents = ["claude", "verboo"]', "")],
    ids=["not in the script", "not among the recorded choices", "an agent less"],
)
def test_a_commit_of_my_own_does_not_pass_for_their_squashed_one(team, before, after):
    first, second = team
    first.commit("# The other host.", f"{before}\n# Theirs.", push=True)
    second.git("pull")
    first.run()
    first.commit(f"{before}\n# Theirs.", after)
    assert first.run().status == "changed"
    second.commit("OLD", "NEW")

    assert [each.check for each in second.run().findings] == ["inventory"]


@pytest.mark.parametrize("name", ["templates/segments/branch.sh.j2", "lines/mine.sh"])
def test_a_commit_that_changes_only_a_file_beside_the_inventory_counts(team, name):
    first, second = team
    wrapped = write(first.folder / "lines/mine.sh", "echo old")
    first.git("add", wrapped)
    first.commit("# The other host.", 'wrap.file = "lines/mine.sh"', push=True)
    second.git("pull")
    write(first.folder / name, "segment_branch() { :; }\n")
    first.git("add", ".")
    first.git("commit", "-m", "Beside")
    first.git("push")
    assert first.run().status == "changed"

    assert [each.check for each in second.run().findings] == ["inventory"]
    second.commit("OLD", "NEW")
    assert [each.check for each in second.run().findings] == ["inventory"]
    second.git("pull", "--squash", "--no-rebase")
    second.git("commit", "-m", "Squashed")
    second.edit("STAGING", "LIVE")
    write(second.folder / name, "segment_branch() { true; }\n")
    assert second.run().status == "changed"


def test_gits_variables_neither_stop_a_deploy_nor_lead_it_to_another_repository(lab, team, monkeypatch):
    first, second = team
    first.commit("STAGING", "PROD")
    monkeypatch.setenv("GIT_TRACE", "1")
    monkeypatch.setenv("GIT_DIR", str(lab.directory / "origin"))

    assert first.run().status == "changed"
    assert "has not seen" in second.run().findings[0].message


def test_single_steps_from_a_stale_checkout_leave_the_hosts_revision(lab, web, team):
    first, second = team
    promote(first)
    (web.home / SCRIPT).chmod(0o644)
    edit_settings(web.home, statusLine=None)

    assert [second.run(each).status for each in ("chmod_script", "merge_settings", "deploy")] == [
        "changed",
        "changed",
        "failed",
    ]


@pytest.mark.root
def test_a_checkout_that_git_refuses_stops_with_gits_words(team):
    first, second = team
    promote(first)
    os.chown(second.folder, 54321, 54321)

    [finding] = second.run().findings

    assert (finding.level, "dubious ownership" in finding.message) == ("error", True)
    assert [each.message for each in second.run("diff").findings] == [finding.message]


def pulled(first, second):
    promote(first)
    second.git("pull")


def my_own_uncommitted_edit(first, second):
    second.edit("STAGING", "PROD")
    second.run()


def committed_after_the_deploy(first, second):
    first.edit("STAGING", "PROD")
    first.run()
    first.commit("OLD", "NEW", push=True)
    second.git("pull")


def a_squash_merge(first, second):
    first.git("switch", "-c", "promote")
    promote(first)
    second.commit("OLD", "NEW")
    second.git("pull", "--squash", "--no-rebase", "origin", "promote")
    second.git("commit", "-m", "Squashed")


def a_squash_merge_and_a_feature_more(first, second):
    first.git("switch", "-c", "promote")
    first.commit('"STAGING"', '"STAGING"\nconfirm = ["Bash(*migrate*)"]\nremind = false')
    promote(first)
    second.commit("OLD", "NEW")
    second.git("pull", "--squash", "--no-rebase", "origin", "promote")
    second.git("commit", "-m", "Squashed")
    second.edit("remind = false", "remind = true")


def a_rebase(first, second):
    second.commit("OLD", "NEW", push=True)
    first.commit("STAGING", "PROD")
    first.run()
    first.git("pull", "--rebase")
    first.git("push")
    second.git("pull")


def a_shallow_clone_of_a_newer_commit(first, second):
    promote(first)
    first.commit('"PROD"', '"PROD"\nlayout = "ops"', push=True)
    return Operator(first.lab, first.monkeypatch, "shallow").clone("--depth", "1")


def deployed_from_a_shallow_clone(first, second):
    first.commit("STAGING", "PROD", push=True)
    second.git("pull")
    first.git("commit", "--allow-empty", "-m", "Other work")
    first.git("push")
    Operator(first.lab, first.monkeypatch, "shallow").clone("--depth", "1").run()


def an_inventory_outside_git(first, second):
    promote(first)
    (second.folder / ".git").rename(second.folder.with_name("gone"))
    second.edit("STAGING", "PROD")


@pytest.mark.parametrize(
    "story",
    [
        pulled,
        my_own_uncommitted_edit,
        committed_after_the_deploy,
        a_squash_merge,
        a_squash_merge_and_a_feature_more,
        a_rebase,
        a_shallow_clone_of_a_newer_commit,
        deployed_from_a_shallow_clone,
        an_inventory_outside_git,
    ],
)
def test_a_checkout_that_is_not_stale_goes_on(team, story):
    operator = story(*team) or team[1]
    operator.edit("PROD", "LIVE")

    assert operator.run().status == "changed"


def test_a_lock_that_i_lack_stops_only_a_deploy_that_would_move_its_colour(team):
    first, second = team
    promote(first)
    second.git("pull")
    second.edit("PROD", "LIVE")
    assert second.run("diff").findings[0].level == "note"

    second.edit('"OLD"', '"OLD"\ncolor = "cyan"')
    [finding] = second.run().findings
    assert (finding.level, "would change web-01 from cyan to " in finding.message) == ("error", True)

    first.git("add", "inventory.lock")
    first.git("commit", "-m", "Lock")
    first.git("push")
    second.git("pull")
    assert {each.reason for each in second.run().changes} == {"badge PROD -> LIVE"}


def test_a_colour_moves_when_i_delete_a_lock_or_a_pin_that_i_have_seen(team):
    first, second = team
    first.commit("STAGING", 'STAGING"\ncolor = "red', push=True)
    first.run()
    second.git("pull")
    second.edit('color = "red"', "")
    assert [each.reason for each in second.run().changes] == ["color red -> cyan"]

    second.git("add", "inventory.lock")
    second.commit('"OLD"', '"OLD"\ncolor = "cyan"', push=True)
    first.git("pull")
    (first.folder / "inventory.lock").unlink()
    assert first.run().changes[0].reason.startswith("color cyan -> ")
    assert second.run().status == "failed"


@pytest.mark.parametrize(("version", "status"), [("0.1.0", "changed"), ("0.2.0", "failed")])
def test_a_deploy_by_a_release_counts_if_that_recorded_its_revision(lab, team, release, version, status):
    first, second = team
    first.commit("STAGING", "PROD")
    run_fleet("deploy", "web-01", "--ssh-config", lab.ssh_config, cwd=first.folder, program=release(version))

    assert second.run().status == status


def test_a_squashed_deploy_of_the_last_release_is_compared_as_far_as_it_was_recorded(lab, team, release):
    first, second = team
    first.git("switch", "-c", "promote")
    keys = 'confirm = ["Bash(*migrate*)"]\nwrap.command = "KEY=dummy date"'
    first.commit('"STAGING"', f'"PROD"\n{keys}', push=True)
    run_fleet("deploy", "web-01", "--ssh-config", lab.ssh_config, cwd=first.folder, program=release("0.3.0"))
    second.commit("OLD", "NEW")
    [stop] = second.run().findings
    assert ("badge PROD -> STAGING" in stop.message, "dummy" in stop.message) == (True, False)
    second.git("pull", "--squash", "--no-rebase", "origin", "promote")
    second.git("commit", "-m", "Squashed")

    outcome = second.run()

    assert outcome.status == "changed"
    assert [each.level for each in outcome.findings if each.check == "inventory"] == ["warning"]
    assert not any("->" in each.reason for each in outcome.changes if each.path.endswith("statusline.sh"))


def test_diff_and_verify_advise_a_pull_and_force_goes_on(lab, team):
    first, second = team
    promote(first)

    for command in "diff", "verify":
        outcome = second.run(command)
        assert outcome.status == "outdated"
        assert [each.hint.split(" in ")[0] for each in outcome.findings if each.hint] == ["run git pull"]
    forced = run_fleet("deploy", "web-01", "--force", "--ssh-config", lab.ssh_config, cwd=second.folder)
    assert (forced.code, "badge PROD -> STAGING" in forced.out) == (0, True)
