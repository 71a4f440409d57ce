"""The plugin's files, and what its hooks answer. The real client gets them in test_approvals.py."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from fleet.catalogue.colors import parse_color
from fleet.inventory.wording import quoted
from fleet.rendering import plugin
from fleet.rendering.script import render, with_hostname
from fleet.rendering.spec import ScriptSpec
from tests.inventory.reading import inventory
from tests.support.results import write

PROD = """
[hosts.web-01]
color = 208
badge = "PROD"
badge_color = "red"
remind = true
projects."~/staging".badge = "STAGING"
"""
HOSTILE = """a"b\\n'$(touch hacked)`touch hacked`%s${x}&日本"""


@pytest.fixture
def home():
    return Path(os.environ["HOME"])


def script_of(text):
    host = inventory(text).hosts[0]
    return render(ScriptSpec.deployed(host, host.agents[0].agent))


def install(home, script):
    write(home / ".claude/my line.sh", script)
    for path, text in plugin.plugin_files("my line.sh").items():
        write(home / ".claude" / path, text)


def answer(home, event, directory=".", stdin='{"source":"startup"}', **variables):
    (home / directory).mkdir(parents=True, exist_ok=True)
    command = [os.environ.get("TEST_BASH", "bash"), home / ".claude" / plugin.ANSWER, event]
    options = {"cwd": home / directory, "env": os.environ | variables, "input": stdin.encode()}
    done = subprocess.run(command, capture_output=True, **options)
    assert done.stderr == b""
    assert done.returncode == 0 or event == "module"
    return done.stdout.decode()


def sentence(home, **options):
    return json.loads(answer(home, "SessionStart", **options))["hookSpecificOutput"]["additionalContext"]


def test_without_the_keys_the_script_has_no_part_for_the_plugin():
    assert "--name" not in script_of("[hosts.a]\nframe = true")


def test_the_badge_is_that_of_the_directory_or_else_of_the_project_that_the_session_began_in(home):
    install(home, script_of(PROD))

    assert answer(home, "module").split("\n") == ["fleet-name", "web-01", "38;5;208", "PROD", "31", ""]
    assert "STAGING" in answer(home, "module", "staging/src")
    assert "STAGING" in answer(home, "module", CLAUDE_PROJECT_DIR=str(home / "staging"))


def test_a_cloned_disk_is_not_given_the_originals_name_or_badge(home):
    install(home, with_hostname(script_of(PROD), "the-original"))

    assert sentence(home) == f"You are running on the host {socket.gethostname().partition('.')[0]}?."


def test_each_machine_of_a_shared_home_gets_its_own_name(home):
    shared = 'defaults = {shared_home = "nfs", confirm = "Bash"}\nhosts.a = {}\nhosts.b.badge = "PROD"'
    install(home, script_of(shared))

    names = [answer(home, "module", FLEET_HOSTNAME=name).split("\n")[1:4:2] for name in "abc"]

    assert names == [["a", ""], ["b", "PROD"], ["c", ""]]


def test_labels_and_badges_stay_text(home):
    install(
        home, script_of(f"[hosts.a]\nremind = true\nlabel = {quoted(HOSTILE)}\nbadge = {quoted(HOSTILE)}")
    )
    name = f"{HOSTILE} {HOSTILE}"

    assert json.loads(answer(home, "PermissionRequest")) == {"terminalSequence": f"\x1b]2;{name}\a"}
    assert json.loads(answer(home, "SubagentStart"))["hookSpecificOutput"] == {
        "hookEventName": "SubagentStart",
        "additionalContext": f"You are running on the host {HOSTILE}, which is marked {HOSTILE}.",
    }
    assert not list(home.rglob("hacked"))


@pytest.mark.parametrize("script", [None, "echo their own line", "exit 1", "cat; echo fleet-name"])
def test_without_fleets_script_the_hooks_say_nothing(home, script):
    install(home, script or "")
    if script is None:
        (home / ".claude/my line.sh").unlink()

    assert [answer(home, event) for event in ("SessionStart", "PermissionRequest")] == ["", ""]


def test_asking_for_the_name_does_not_answer_a_capture(home):
    install(home, script_of(PROD))
    request = write(home / ".local/state/fleet/capture/request", "")

    assert "web-01" in answer(home, "module")
    assert list(request.parent.iterdir()) == [request]


def test_a_title_that_the_user_switched_off_stays_off(home):
    install(home, script_of(PROD))

    assert answer(home, "PermissionRequest", CLAUDE_CODE_DISABLE_TERMINAL_TITLE="1") == ""


@pytest.mark.parametrize(
    ("color", "spelled"),
    [
        ("red", "ansi256(1)"),
        ("bright_cyan", "ansi256(14)"),
        (208, "ansi256(208)"),
        ("#ff8000", "rgb(255,128,0)"),
    ],
)
def test_the_theme_has_the_hosts_colour(color, spelled):
    theme = json.loads(plugin.theme_file(parse_color(color), "light"))

    assert (theme["base"], theme["overrides"]) == ("light", {"promptBorder": spelled, "permission": spelled})


def test_shellcheck_passes_the_hook_and_a_script_that_answers_it(home):
    install(home, script_of(PROD))
    files = [home / ".claude" / plugin.ANSWER, home / ".claude/my line.sh"]

    done = subprocess.run(
        [Path(sys.executable).with_name("shellcheck"), *files], capture_output=True, text=True
    )

    assert (done.returncode, done.stdout) == (0, "")
