"""`remind`, `confirm` and `frame` on the screen of the real Claude Code. Boots are slow, so few."""

import json
import re
import sys
from pathlib import Path

import pytest

from fleet.rendering.plugin import MODULE, plugin_files
from tests.support.in_process import run_command
from tests.support.mock_api import MockApi, call
from tests.support.needs import TOOLS, need_program
from tests.support.real_client import command_for, install, on_a_terminal_of_sshd, start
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


def bash(command):
    return call("Bash", command=command, description="A step")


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
def test_in_tmux_the_title_names_the_host_while_a_long_diff_fills_the_screen(lab, host):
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
@pytest.mark.parametrize("mode", ["auto", "bypassPermissions"])
def test_confirm_asks_in_a_mode_that_would_not_and_also_without_the_script(lab, host, mode):
    inventory = '[hosts.web-01]\nbadge = "PROD"\nconfirm = "Bash(*migrate*)"'
    deploy(lab, host, inventory, skipDangerousModePermissionPrompt=True)
    replies = {"go": [bash("true && touch migrate-1")], "again": [bash("touch migrate-2")]}
    options = {"variables": "IS_SANDBOX=1", "arguments": ["--permission-mode", mode]}  # root may not bypass

    with MockApi(replies) as api, start(lab, host, "api", 100, api=api, **options) as terminal:
        say(terminal, "go")
        terminal.wait_for("This needs approval on web-01 PROD.")
        close_the_question(terminal)
        (host.home / ".claude/statusline.sh").unlink()
        say(terminal, "again")
        terminal.wait_for("This needs approval on this host.")

    assert list((host.home / "api").iterdir()) == []


def test_the_client_matches_each_kind_of_rule_and_with_nobody_to_ask_refuses_the_call(lab, host):
    def file(name):
        return str(host.home / "api" / name)

    rules = [
        "Bash(touch m*)",
        "Bash(*rm *a b*)",
        "Bash(*db:**)",
        "Edit(*.env)",
        "Read(~/api/secret)",
        "mcp__db",
        "mcp__ops__dr*",
        "Agent",
        "Skill",
    ]
    permissions = {"allow": ["Bash", "Write", "mcp__db", "mcp__db2", "mcp__ops"], "deny": ["Bash(touch mud)"]}
    deploy(lab, host, f"[hosts.web-01]\nconfirm = {json.dumps(rules)}", permissions=permissions)
    write(host.home / "api/secret", "text")
    asked = [
        bash("touch migrated"),
        bash("timeout 9 rm 'a b'"),
        bash("echo db:migrate"),
        call("Write", file_path=file("prod.env"), content="text"),
        call("Read", file_path=file("secret")),
        call("mcp__db__query"),
        call("mcp__ops__drop"),
        call("Agent", description="Help", prompt="help"),
        call("Skill", skill="plugin-authoring"),
    ]
    others = [
        bash("touch other"),
        call("Write", file_path=file("notes"), content="text"),
        call("mcp__db2__query"),
        call("mcp__ops__query"),
        bash("touch mud"),
    ]
    servers = json.dumps({"mcpServers": dict.fromkeys(("db", "db2", "ops"), MCP_SERVER)})

    with MockApi({"go": asked + others}) as api:
        arguments = ["-p", "go", *ASKING, "--mcp-config", servers]
        done = lab.ssh(*command_for(lab, host, "api", api=api, arguments=arguments)[-2:])

    assert done.stdout == "go: done\n"
    results = {each["tool_use_id"]: str(each["content"]) for each in api.tool_results}
    refused = {
        int(key.rpartition("_")[2]) for key, text in results.items() if "needs approval on web-01" in text
    }
    assert (len(results), refused) == (len(asked + others), set(range(len(asked))))
    assert set(snapshot(host.home / "api")) == {"secret", "other", "notes"}


def test_the_client_does_not_ask_for_the_rules_that_the_inventory_refuses(lab, host):
    commands = {
        "Bash(echo * | cat)": "echo a | cat",
        "Bash(* > b)": "echo > b",
        'Bash(touch "c*)': 'touch "c d"',
        "Bash(ls $HOME*)": "ls $HOME",
        "Bash(STAGE=prod *)": "STAGE=prod true",
        "Bash(*db:*)": "echo db:migrate",
        "Bash(touch accepted)": "touch accepted",
    }
    for name, text in plugin_files("statusline.sh", True, tuple(commands)).items():
        write(host.home / ".claude" / name, text)
    (host.home / ".claude" / MODULE).unlink()  # confirm does without it

    with MockApi({"go": [bash(each) for each in commands.values()]}) as api:
        arguments = ["-p", "go", *ASKING, "--allowedTools", "Bash"]
        lab.ssh(*command_for(lab, host, "api", api=api, arguments=arguments)[-2:])

    assert ["needs approval" in str(each) for each in api.tool_results] == [*[False] * 6, True]


@pytest.mark.root
def test_verify_fails_exactly_where_settings_keep_the_client_from_asking(lab):
    machine = lab.machine("web-01")
    machine.as_root("mkdir -p /opt/client /etc/claude-code /root/.local/bin")
    machine.mount((TOOLS / "claude-latest").resolve(), "/opt/client")
    machine.as_root("ln -s /opt/client/node_modules/.bin/claude /root/.local/bin/")
    deploy(lab, machine, '[hosts.web-01]\nconfirm = "Bash"', permissions={"allow": ["Bash"]})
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
        with MockApi({"go": [bash("touch made")]}) as api:
            lab.ssh(*command_for(lab, machine, "api", api=api, arguments=["-p", "go", *ASKING])[-2:])
        seen.append(("needs approval" in str(api.tool_results[0]), run_command(lab, "verify").status))

    assert seen == [(True, "ok"), *[(False, "failed")] * 7]


def test_verify_live_proves_that_the_client_loads_the_plugin(lab, host):
    deploy(lab, host, '[hosts.web-01]\nconfirm = "Bash"')
    assert "loaded fleet's plugin" in report(lab, "verify", "--live").said("live")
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
