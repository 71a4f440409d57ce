"""A deploy ends with the checks of verify that hold for the whole host."""

import json

import pytest

from fleet.host.remote.dialogue import Dialogue
from tests.support.in_process import run_command
from tests.support.real_client import install
from tests.support.results import SCRIPT, SETTINGS, client_of, edit_settings, report, status_line, write

MANAGED = "system/etc/claude-code/managed-settings.json"
USERS = f"home/{SETTINGS}"


@pytest.mark.parametrize(
    ("path", "values", "keys", "check"),
    [
        (USERS, {"disableAllHooks": True}, "", "hooks"),
        (MANAGED, {"allowManagedHooksOnly": True}, "", "managed"),
        (USERS, {"env": {"CLAUDE_CODE_SHELL_PREFIX": "false"}}, "", "settings"),
        (USERS, {}, 'wrap.command = "~/gone"', "wrap"),
    ],
    ids=range(4),
)
def test_a_deploy_fails_where_verify_does_and_leaves_its_files(lab, web, path, values, keys, check):
    write(web.folder / path, json.dumps(values))
    lab.inventory(f"[hosts.web-01]\n{keys}")

    results = [report(lab, command) for command in ("deploy", "deploy", "verify")]

    assert [(each.verdict, each.checks("error")) for each in results] == [(("failed", 1), {check})] * 3
    assert len({each.said(check) for each in results}) == 1
    assert [bool(each.changes) for each in results] == [True, False, False]
    assert status_line(web.home)


def test_the_doctor_judges_the_settings_as_the_deploy_leaves_them(lab):
    install(host := lab.host("web-01"), "latest")
    write(host.home / SETTINGS, '{"statusLine": {"type": "command", "command": 1}}')  # the client rejects it
    assert report(lab, "deploy").verdict == ("changed", 0)
    edit_settings(host.home, includeCoAuthoredBy="false")
    (host.home / SCRIPT).unlink()

    result = report(lab, "deploy")

    assert (result.status, (host.home / SCRIPT).exists()) == ("failed", True)
    assert "rejects includeCoAuthoredBy" in result.said("settings")


def test_what_hides_the_line_in_one_project_is_left_to_verify(lab, web):
    write(web.home / "api/.claude/settings.json", '{"disableAllHooks": true}')
    lab.inventory('[hosts.web-01.projects."~/api"]')

    assert [report(lab, each).checks("error") for each in ("deploy", "verify")] == [set(), {"hooks"}]


@pytest.mark.parametrize("version", [None, "2.1.300"])
def test_a_client_that_cannot_be_asked_is_a_note_and_only_when_the_settings_change(lab, version):
    host = lab.host("web-01")
    if version:
        host.stand_in("claude", client_of(version))
    said = []
    for keys in "", "", 'badge = "A"', 'badge = "A"\npadding = 1':
        lab.inventory(f"[hosts.web-01]\n{keys}")
        result = report(lab, "deploy")
        assert (result.code, result.checks("warning")) == (0, set())
        said.append("could not be asked" in result.said("client"))

    assert said == [True, False, False, True]


def test_a_doctor_that_hangs_leaves_the_host_its_time_and_is_said(lab, deployed):
    deployed.stand_in("claude", '[ "$1" = --version ] && exec echo 2.1.358; sleep 600')

    result = report(lab, "deploy", "--timeout", "10")

    assert (result.status, "gave no verdict" in result.said("client")) == ("ok", True)


def test_a_deploy_and_a_verify_are_two_exchanges_each(lab, web, monkeypatch):
    lab.inventory('[hosts.web-01]\nconfirm = "Bash"\nwrap.command = "echo mine"')
    write(web.home / SETTINGS, '{"env": {"BASH_ENV": "/dev/null"}}')
    replies, read = [], Dialogue._read_reply
    monkeypatch.setattr(Dialogue, "_read_reply", lambda self: replies.append(self) or read(self))

    for command in "deploy", "deploy", "verify":
        replies.clear()
        assert (run_command(lab, command).exit_code, len(replies)) == (0, 2)
