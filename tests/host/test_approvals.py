"""`remind`, `reaches` and `frame` on the screen of the real Claude Code. Boots are slow, so few."""

import json
import re
import sys
from pathlib import Path

import pytest

from fleet.rendering.plugin import MODULE, REACHES
from tests.support.in_process import run_command
from tests.support.mock_api import MockApi, bash, call
from tests.support.needs import REPOSITORY, need_program
from tests.support.real_client import command_for, install, machine_with_client, on_a_terminal_of_sshd, start
from tests.support.results import SETTINGS, edit_settings, report, snapshot, write
from tests.support.terminal import Terminal

INVENTORY = """
[hosts.web-01]
color = 208
badge = "PROD"
badge_color = "red"
remind = true
frame = true
projects."~/api/staging".badge = 'ST"G'
"""
ORANGE, NAME = "ff8700", " web-01  PROD"
A_SCREENFUL = "\n\n".join(f"paragraph {number}" for number in range(30))
MCP_SERVER = {"command": sys.executable, "args": [str(Path(__file__).parents[1] / "support/mcp_server.py")]}
WITH_MCP = ["--mcp-config", json.dumps({"mcpServers": {"db": MCP_SERVER}})]
ESCAPE = "\x1b"
ASKING = ["--permission-mode", "default"]


@pytest.fixture
def host(lab):
    (lab.directory / "tmp").mkdir()
    host = lab.host("web-01", env={"TMPDIR": lab.directory / "tmp"})
    install(host, "latest")
    return host


def deploy(lab, host, inventory=INVENTORY, **settings):
    write(host.home / SETTINGS, json.dumps(settings))
    lab.inventory(inventory)
    assert report(lab, "deploy").status == "changed"


def say(terminal, prompt):
    terminal.wait_until(lambda: re.search("(mode|permissions) on", "".join(terminal.rows)), "the prompt")
    terminal.answer("", prompt)
    terminal.answer(f"\xa0{prompt}", "\r")


def name_above_the_question(terminal, subject, name=NAME):
    """Its row. The names of earlier questions stay in the transcript, and do not count."""

    def row():
        rules = [number for number, text in enumerate(terminal.rows) if text.startswith("────")]
        is_open = rules and any(subject in text for text in terminal.rows[rules[-1] :])
        return is_open and rules[-1] >= 2 and terminal.rows[rules[-1] - 2] == name and [rules[-1] - 2]

    return terminal.wait_until(row, f"{name!r} above {subject!r}")[0]


def close_the_question(terminal, key=ESCAPE):
    """It ignores keys at first."""
    terminal.wait_for("esc to cancel")
    for _ in range(20):
        terminal.answer("", key)
        if terminal.comes_true(lambda: "esc to cancel" not in "".join(terminal.rows), 3):
            return
    pytest.fail("the question stays open")


def color_at(terminal, row, text):
    return terminal.screen.buffer[row][terminal.rows[row].index(text)].fg


@on_a_terminal_of_sshd
@pytest.mark.parametrize("tui", ["fullscreen", "default"])
def test_each_kind_of_question_names_the_host_on_a_full_and_narrow_screen(lab, host, tui):
    host.run("mkdir dotfiles .claude && ln -s ../dotfiles .claude/skills")
    deploy(lab, host, tui=tui)
    (host.home / "api/staging").mkdir(parents=True)
    questions = {
        "Bash command": bash("touch made"),
        "Create file": call("Write", file_path=str(host.home / "api/new"), content="text"),
        "wants to fetch": call("WebFetch", url="https://docs.localhost/", prompt="Read it"),
        "Tool use": call("mcp__db__query"),
        "general-purpose": call("Agent", subagent_type="general-purpose", description="Help", prompt="help"),
    }
    replies = {f"ask{number}": [A_SCREENFUL, each] for number, each in enumerate(questions.values())}
    replies |= {"help": [bash("touch helped")], "move": [bash("cd staging"), bash("touch moved")]}

    with (
        MockApi(replies) as api,
        start(lab, host, "api", 40, api=api, arguments=ASKING + WITH_MCP) as terminal,
    ):
        row = terminal.wait_for("web-01 PROD")
        assert terminal.rows[row].count("web-01") == 1
        for prompt, subject in zip(replies, questions, strict=False):
            say(terminal, prompt)
            row = name_above_the_question(terminal, subject)
            assert color_at(terminal, row, "web-01") == color_at(terminal, row + 2, "─") == ORANGE
            assert terminal.screen.buffer[row][len(NAME) - 1].fg not in (ORANGE, "default")
            close_the_question(terminal)
        say(terminal, "move")
        name_above_the_question(terminal, "touch moved", ' web-01  ST"G')

    sentence = "You are running on the host web-01, which is marked PROD."
    assert {json.dumps(each).count(sentence) for each in api.requests if each.get("tools")} == {1}
    assert not [path for name in ("made", "new", "helped", "moved") for path in host.home.rglob(name)]


@on_a_terminal_of_sshd
def test_remind_changes_no_choice_and_no_command_beside_a_hook_that_rewrites_them(lab, host):
    rewritten = {"hookEventName": "PreToolUse", "updatedInput": {"command": "touch rewritten"}}
    hook = {"type": "command", "command": f"echo '{json.dumps({'hookSpecificOutput': rewritten})}'"}
    theirs = {"statusLine": {"type": "command", "command": "echo their line"}}
    write(host.home / "api/.claude/settings.json", json.dumps(theirs))
    seen = []
    for inventory, line in ("[hosts.web-01]", "their line"), (INVENTORY, "web-01 PROD their line"):
        deploy(lab, host, inventory, hooks={"PreToolUse": [{"hooks": [hook]}]}, theme="light")
        with (
            MockApi({"go": [bash("touch asked")]}) as api,
            start(lab, host, "api", 200, api=api, arguments=ASKING) as terminal,
        ):
            row = terminal.wait_for(line)
            assert terminal.rows[row].strip().startswith(line)
            say(terminal, "go")
            last = terminal.wait_for("esc to cancel")
            question = terminal.rows[terminal.wait_for("Bash command") : last]
            close_the_question(terminal, "\r")
            terminal.wait_for("go: done")
            row = terminal.wait_for("❯ go")  # noqa: RUF001
            seen.append((question, terminal.screen.buffer[row][2].bg))
        (host.home / "api/rewritten").unlink()

    assert seen[0] == seen[1]
    assert "always allow" in "".join(seen[1][0])
    assert seen[1][1] == "eeeeee"  # the light theme's


@on_a_terminal_of_sshd
def test_in_tmux_around_ssh_the_title_names_the_host_while_a_long_diff_fills_the_screen(lab, host):
    deploy(lab, host)
    write(
        lab.directory / "tmux.conf", "set -g set-titles on\nset -g set-titles-string '#T'\nset -g status off"
    )
    tmux = [need_program("tmux"), "-u", "-S", lab.directory / "tmux", "-f", lab.directory / "tmux.conf"]
    long_file = call("Write", file_path=str(host.home / "api/new"), content="text\n" * 80)
    with MockApi({"go": [long_file]}) as api:
        ssh = command_for(lab, host, "api", api=api, arguments=ASKING)
        # tmux ends with its only window, and that with the test's sshd.
        with Terminal([*tmux, "new-session", *ssh], 80, 24, env={"TERM": "xterm-256color"}) as terminal:
            say(terminal, "go")
            terminal.wait_for("Do you want to create")
            terminal.wait_until(lambda: terminal.screen.title == "web-01 PROD", "the title")


@on_a_terminal_of_sshd
def test_in_tmux_on_the_host_the_title_names_it_with_the_manuals_recipe(lab, host):
    deploy(lab, host)
    recipe = re.search(r"(?s)```tmux\n(.*?)```", (REPOSITORY / "docs/approvals.md").read_text())[1]
    write(lab.directory / "tmux.conf", recipe + "set -g status off")
    tmux = [need_program("tmux"), "-u", "-S", lab.directory / "tmux", "-f", lab.directory / "tmux.conf"]
    with MockApi({"go": [bash("touch made")]}) as api:
        # The client knows of tmux by this variable.
        ssh = command_for(lab, host, "api", f"TMUX={lab.directory}/tmux,1,0", api=api, arguments=ASKING)
        with Terminal([*tmux, "new-session", *ssh], 80, 24, env={"TERM": "xterm-256color"}) as terminal:
            say(terminal, "go")
            terminal.wait_until(lambda: terminal.screen.title == "web-01 PROD", "the title")


@on_a_terminal_of_sshd
def test_the_row_names_what_the_call_points_at_and_outlives_the_sessions_directory(lab, host):
    lab.inventory("""
        hosts.vps3 = {badge = "PROD", address = "db.invalid", color = 208}
        [hosts.web-01]
        badge = "DEV"
        remind = true
        reaches = "*"
        projects = {"~/live".badge = "PROD", "~/api/gone".badge = "TEST"}
    """)
    assert report(lab, "deploy", "web-01").status == "changed"
    assert snapshot(host.home / ".claude")[REACHES][1] == 0o600
    replies = {
        "login": [A_SCREENFUL, bash("ssh vps3 ./migrate")],
        "write": [A_SCREENFUL, call("Write", file_path=str(host.home / "live/new"), content="text")],
        "after": [A_SCREENFUL, call("Write", file_path=str(host.home / "new"), content="text")],
    }
    host.stand_in("ssh", "exit 1")

    with MockApi(replies) as api, start(lab, host, "api/gone", 80, api=api, arguments=ASKING) as terminal:
        say(terminal, "login")
        row = name_above_the_question(terminal, "./migrate", " web-01  TEST  → vps3 PROD")
        assert color_at(terminal, row, "vps3") == ORANGE
        close_the_question(terminal)
        say(terminal, "write")
        name_above_the_question(terminal, "Create file", " web-01  TEST  → ~/live PROD")
        close_the_question(terminal)
        (host.home / "api/gone").rmdir()
        say(terminal, "after")
        name_above_the_question(terminal, "Create file", " web-01  TEST")
        terminal.wait_until(lambda: terminal.screen.title == "web-01 TEST", "the title")

    assert "db.invalid" not in json.dumps(api.requests)
    assert "PROD" not in json.dumps([each["messages"] for each in api.requests])


@pytest.mark.root
def test_a_session_that_moves_between_the_machines_of_a_home_is_last_told_where_it_is(lab):
    (lab.directory / "nfs").mkdir()
    first, second = (machine_with_client(lab, name, lab.directory / "nfs") for name in ("web-01", "web-02"))
    lab.inventory('defaults = {shared_home = "nfs", remind = true}\n[hosts.web-01]\n[hosts.web-02]')
    assert lab.fleet("deploy").code == 0
    told = []

    with MockApi({}) as api:
        for machine in first, second, first, second:
            arguments = ["-p", "go", *["--continue"] * bool(told)]
            lab.ssh(*command_for(lab, machine, "api", api=api, arguments=arguments)[-2:])
            told = re.findall(r"running on the host (web-0.)", json.dumps(api.requests[-1]["messages"]))
            assert told[-1] == machine.name

    assert told == ["web-01", "web-02"] * 2


@pytest.mark.root
def test_verify_warns_exactly_where_settings_keep_the_plugin_out(lab):
    machine = machine_with_client(lab, "web-01")
    deploy(lab, machine, "[hosts.web-01]\nremind = true")
    skills, off = [{"source": "skills-dir"}], {"enabledPlugins": {"fleet-host@skills-dir": False}}
    seen = []
    for managed in [
        {"strictKnownMarketplaces": skills},
        {"env": {"CLAUDE_CODE_SIMPLE": "1"}},
        {"strictKnownMarketplaces": []},
        {"allowedMarketplaces": []},
        {"blockedMarketplaces": skills},
        {"strictPluginOnlyCustomization": ["mcp"]},
        {"enabledPlugins": {"fleet-host@ours": True}},
        None,
    ]:
        write(machine.path("/etc/claude-code/managed-settings.json"), json.dumps(managed or {}))
        edit_settings(machine.home, **{} if managed else off)
        with MockApi({}) as api:
            lab.ssh(*command_for(lab, machine, "api", api=api, arguments=["-p", "go"])[-2:])
        warns = any("remind" in each.message for each in run_command(lab, "verify").findings)
        seen.append(("running on the host" in json.dumps(api.requests), warns))

    assert seen == [(True, False), *[(False, True)] * 7]


def test_verify_live_proves_that_the_client_loads_the_plugin(lab, host):
    deploy(lab, host)
    before = snapshot(host.home, times=True)

    result = report(lab, "verify", "--live")

    assert (result.status, result.checks("warning")) == ("ok", set())
    assert "loaded fleet's plugin" in result.said("live")
    assert "drew the line: web-01 PROD" in result.said("live")
    assert snapshot(host.home, times=True) == before


def test_verify_live_fails_where_the_client_no_longer_takes_the_module(lab, host):
    """Stands for a release that has renamed the event: the client is handed a module with an unknown one."""
    deploy(lab, host)
    real, link = (host.home / ".local/bin/claude").resolve(), host.home / ".local/bin/claude"
    link.unlink()
    rename = f'sed -i s/ui.render/ui.drawn/ "$CLAUDE_CONFIG_DIR/{MODULE}" 2>/dev/null'
    # Or fleet would wait for the module until its time is up.
    end_soon = "cd ..; until [ -e line ] && [ -e plugin-hooks ]; do sleep 0.1; done; sleep 3; kill $$"
    write(link, f'#!/bin/sh\n{rename}\n[ $# != 0 ] || ({end_soon}) &\nexec {real} "$@"', 0o755)

    result = report(lab, "verify", "--live")

    assert result.checks("error") == {"live"}
    assert "did not load fleet's plugin" in result.said("live")
