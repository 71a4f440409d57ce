"""`verify` says ok exactly where the real client draws the line."""

import json

import pytest

from tests.support.real_client import install, on_a_terminal_of_sshd, start
from tests.support.results import edit_settings, report, write

pytestmark = on_a_terminal_of_sshd

LINE = "web-01 ~/repo/api"
THEIRS = {"statusLine": {"type": "command", "command": "echo their line"}}
PREFIX = "CLAUDE_CODE_SHELL_PREFIX"


def hook(event):
    return {
        "hooks": {
            event: [{"matcher": {"tools": ["Bash"]}, "hooks": [{"type": "command", "command": "true"}]}]
        }
    }


def prepare(lab, variables=None):
    host = lab.host("web-01", env=variables)
    install(host, "latest")
    lab.inventory('[hosts.web-01.projects."~/repo/api"]')
    host.run("git init -q repo; mkdir repo/api")
    assert report(lab, "deploy").status == ("failed" if variables else "changed")
    return host


def assert_screen(lab, host, variables="", *, drawn):
    with start(lab, host, "repo/api", 120, variables) as terminal:
        terminal.wait_for("\u276f")  # the pointer of its prompt, or of a dialog
        if terminal.shows("1. Continue", within=0.5):  # past settings that it only ignores
            terminal.answer("1. Continue", "\r")
        # The client gives no sign that it will not draw a line, so a blank one can only be waited out.
        assert terminal.shows(LINE, within=120 if drawn else 3) == drawn, "\n".join(terminal.rows)


@pytest.mark.parametrize(
    ("values", "level", "words"),
    [
        ({"includeCoAuthoredBy": "false"}, "error", "rejects includeCoAuthoredBy in ~/.claude/settings.json"),
        (hook("PreToolUse"), "error", "rejects hooks.PreToolUse.0.matcher"),
        ({"permissions": {"defaultMode": "acceptedits"}}, "error", 'Expected one of: "acceptEdits"'),
        (hook("Stop"), "warning", "ignores hooks.Stop.0"),
        ({"permissions": {"deny": ["Bash(s3cret"]}}, "warning", "ignores permissions.deny"),
        ({"env": {"CLAUDE_CODE_SAFE_MODE": 1}}, "error", "sets CLAUDE_CODE_SAFE_MODE"),
        ({"env": {PREFIX: "/nowhere/prefix"}}, "error", "is not a program that can be run"),
        ({"env": {PREFIX: "false"}}, "error", "does not run a command"),
        (
            {
                "env": {PREFIX: "sh -c", "CLAUDE_CODE_RESTRICTED": "1"},
                "apiKeyHelper": "",
                "autoUpdatesChannel": "rc",
            },
            None,
            "",
        ),
    ],
    ids=range(9),
)
def test_the_users_settings(lab, values, level, words):
    host = prepare(lab)
    edit_settings(host.home, **values)

    result = report(lab, "verify")

    assert {each["level"] for each in result.findings if each["check"] == "settings"} == {level} - {None}
    assert words in result.said("settings")
    assert "s3cret" not in result.text
    assert "could not be asked" not in result.text
    assert (result.status == "ok") == (level != "error")
    assert_screen(lab, host, drawn=result.status == "ok")


@pytest.mark.parametrize("name", ["CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_RESTRICTED"])
def test_the_environment(lab, name):
    host = prepare(lab, {name: "1"})

    assert report(lab, "verify").checks("error") == {"settings"}
    assert_screen(lab, host, f"{name}=1", drawn=False)


@pytest.mark.parametrize(
    ("path", "values", "errors"),
    [
        ("api/.claude/settings.json", {"env": {"PATH": "/nowhere"}}, {"bash", "jq"}),
        ("api/.claude/settings.json", {"env": {PREFIX: "/nowhere/prefix"}}, {"settings"}),
        ("api/.claude/settings.json", {"env": {"CLAUDE_CODE_SAFE_MODE": "1"}}, set()),
        (".claude/settings.local.json", THEIRS, {"shadowed"}),
        (".claude/settings.json", THEIRS, set()),
    ],
    ids=range(5),
)
def test_a_projects_settings(lab, path, values, errors):
    host = prepare(lab)
    write(host.home / "repo" / path, json.dumps(values))

    assert report(lab, "verify").checks("error") == errors
    assert_screen(lab, host, drawn=not errors)


def test_live_does_not_pass_a_client_that_would_skip_the_settings(lab):
    host = prepare(lab)
    edit_settings(host.home, includeCoAuthoredBy="false")

    result = report(lab, "verify", "--live")

    assert (result.status, "drew the line" in result.text) == ("failed", False)
