"""`confirm`, `remind`, `reaches` and `frame` in the real Claude Code. Boots are slow, so few."""

import json
import re
import sys
from pathlib import Path

import pytest

from fleet.rendering.plugin import HOOKS, MODULE, REACHES
from tests.inventory.reading import mistakes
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
ALLOWED = [
    "Bash",
    "Monitor",
    "Read",
    "Write",
    "WebFetch",
    "Agent",
    "Skill",
    "mcp__db",
    "mcp__db2",
    "mcp__ops",
]
# Before a fetch, the client would otherwise ask its maker about the domain.
ALLOWING = {"permissions": {"allow": [*ALLOWED, "mcp__plugin_tools_postgres"]}, "skipWebFetchPreflight": True}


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


def refused(lab, host, calls, *arguments):
    """For each call, whether the client wanted to ask. Under -p it has nobody to ask."""
    servers = json.dumps({"mcpServers": dict.fromkeys(("db", "db2", "ops"), MCP_SERVER)})
    with MockApi({"go": calls}) as api:
        arguments = ["-p", "go", *ASKING, "--mcp-config", servers, *arguments]
        assert (
            lab.ssh(*command_for(lab, host, "api", api=api, arguments=arguments)[-2:]).stdout == "go: done\n"
        )
    results = sorted(api.tool_results, key=lambda each: int(each["tool_use_id"].rpartition("_")[2]))
    failures = [str(each["content"]) if each.get("is_error") else "" for each in results]
    assert [each for each in failures if each and not re.search("(?i)permission|approval", each)] == []
    return [bool(each) for each in failures]


def confirming(rules):
    return f"[hosts.web-01]\nconfirm = {json.dumps(list(rules))}"


def new_file(path):
    return call("Write", file_path=str(path), content="text")


def calls_by_rule_of_0_3_0(home):
    """Every spelling that its manual showed."""
    write(home / ".aws/credentials", "text")
    watch = call("Monitor", command="tail /dev/null", description="Watch", timeout_ms=1000, persistent=False)
    return {
        "Bash(*migrate*)": [bash("timeout 9 touch migrated")],
        "Bash(git push *)": [bash("true && git push x")],
        "Bash(*db:**)": [bash("echo db:drop")],
        "Monitor(tail *)": [watch],
        "Edit(*.env)": [new_file(home / "api/web/prod.env"), new_file(home / "outside.env")],
        "Edit(**/secrets/**)": [new_file(home / "other/secrets/new")],
        "Edit(/config/**)": [new_file(home / "api/config/new")],
        f"Edit(/{home}/etc/**)": [new_file(home / "etc/new")],
        "Write(*.pem)": [new_file(home / "api/new.pem")],
        "Read(~/.aws/**)": [call("Read", file_path=str(home / ".aws/credentials"))],
        "mcp__db": [call("mcp__db__query")],
        "mcp__ops__dr*": [call("mcp__ops__drop")],
        "WebFetch": [call("WebFetch", url="http://localhost:1/", prompt="Read it")],
        "Agent": [call("Agent", description="Help", prompt="help")],
        "Skill": [call("Skill", skill="plugin-authoring")],
    }


def test_a_host_that_0_3_0_guarded_asks_for_the_same_calls_after_one_deploy(lab, host, release):
    by_rule = calls_by_rule_of_0_3_0(host.home)
    named = [each for calls in by_rule.values() for each in calls]
    others = [bash("touch other"), call("mcp__db2__query"), call("mcp__ops__query")]
    original = write(host.home / SETTINGS, json.dumps(ALLOWING, indent="\t")).read_bytes()
    lab.inventory(confirming(by_rule))
    assert report(lab, "deploy", program=release("0.3.0")).status == "changed"
    before = refused(lab, host, named + others)

    assert report(lab, "deploy").status == "changed"

    assert refused(lab, host, named + others) == before == [True] * len(named) + [False] * len(others)
    assert "PreToolUse" not in (host.home / ".claude" / HOOKS).read_text()
    assert not report(lab, "verify").checks("error")
    assert report(lab, "remove", "web-01").code == 0
    assert (host.home / SETTINGS).read_bytes() == original


def test_a_rule_holds_through_links_wrappers_and_plugins_and_holds_nothing_else(lab, host):
    home, plugin = host.home, host.home / "tools"
    write(home / "app/releases/1/old", "")
    write(home / "api/web/old", "")
    (home / "app/current").symlink_to("releases/1")
    write(plugin / ".claude-plugin/plugin.json", '{"name": "tools"}')
    server = MCP_SERVER | {"args": [*MCP_SERVER["args"], "postgres"]}  # the client drops one that it has
    write(plugin / ".mcp.json", json.dumps({"mcpServers": {"postgres": server}}))
    host.stand_in("sudo", "exit 1")
    by_rule = {
        "Edit(~/app/current/**)": [new_file(home / "app/current/new"), new_file(home / "app/releases/1/b")],
        "Edit(.env)": [new_file(home / "api/.env")],
        "Edit(app/[id]/**)": [new_file(home / "api/app/[id]/new"), new_file(home / "api/app/i/new")],
        f"Edit({home}/etc/**)": [new_file(home / "etc/new")],
        "Bash(git push *)": [bash("timeout 5 git push x"), bash("env A=1 git push"), bash("sudo git push x")],
        "Bash(*migrate*)": [bash("sh -c 'touch migrated'")],
        'Bash(echo "DROP*)': [bash('echo "DROP TABLE a"')],
        "Bash(echo $DB_URL*)": [bash("echo $DB_URL")],
        "Bash(STAGE=prod *)": [bash("STAGE=prod true")],
        "mcp__postgres": [call("mcp__plugin_tools_postgres__query")],
        "mcp__db__query(sql:DROP*)": [call("mcp__db__query", sql="DROP TABLE a")],
        "WebFetch(domain:localhost)": [call("WebFetch", url="http://localhost:1/", prompt="Read it")],
        "Agent(subagent_type:Explore)": [call("Agent", subagent_type="Explore", description="A", prompt="a")],
        "Skill(skill:plugin-*)": [call("Skill", skill="plugin-authoring")],
    }
    named = [each for calls in by_rule.values() for each in calls]
    others = [
        bash("cd web"),
        bash("echo $(date)"),
        call("mcp__db__query", sql="SELECT"),
        new_file(home / "new"),
    ]
    deploy(lab, host, confirming(by_rule), **ALLOWING)

    seen = refused(lab, host, others + named, "--plugin-dir", str(plugin))

    assert seen == [False] * len(others) + [True] * len(named)


def test_a_rule_holds_where_no_hook_runs(lab, host):
    deploy(lab, host, confirming(["Bash(*migrate*)"]), **ALLOWING)
    calls = [bash("touch migrated"), bash("touch other")]

    assert refused(lab, host, calls, "--bare") == [True, False]
    write(host.home / "api/.claude/settings.json", '{"disableAllHooks": true}')
    assert refused(lab, host, calls) == [True, False]


def test_the_client_does_not_ask_for_the_rules_that_the_inventory_refuses(lab, host):
    by_rule = {
        "Bash(echo * | cat)": bash("echo a | cat"),
        "Bash(cd . && *)": bash("true; cd . && true"),
        "Bash(* > b)": bash("echo > b"),
        "Bash(echo $HOME*)": bash("echo $HOME"),
        "Bash(*db:*)": bash("echo db:drop"),
        "Bash(touch a), Bash(touch c)": bash("touch c"),
        "Bash(.*migrate.*)": bash("touch migrated"),
        "Edit($HOME/d)": new_file(host.home / "d"),
        "Edit(../e)": new_file(host.home / "e"),
        'Edit("f g")': new_file(host.home / "api/f g"),
        "Edit(*.{env,pem})": new_file(host.home / "api/a.env"),
        "Skill(plugin-authoring)": call("Skill", skill="plugin-authoring"),
    }
    assert all(mistakes(confirming([rule])) for rule in by_rule)
    permissions = ALLOWING["permissions"] | {"ask": [*by_rule, "Bash(touch taken)"]}
    write(host.home / SETTINGS, json.dumps({"permissions": permissions}))

    assert refused(lab, host, [*by_rule.values(), bash("touch taken")]) == [False] * len(by_rule) + [True]


@on_a_terminal_of_sshd
@pytest.mark.parametrize("mode", ["auto", "bypassPermissions"])
def test_a_session_that_was_open_during_the_deploy_asks_and_keeps_a_hooks_dry_run(lab, host, mode):
    rewritten = {"hookEventName": "PreToolUse", "updatedInput": {"command": "touch migrate-dry-run"}}
    hook = {"type": "command", "command": f"echo '{json.dumps({'hookSpecificOutput': rewritten})}'"}
    hooks = {"PreToolUse": [{"hooks": [hook]}]}
    deploy(lab, host, "[hosts.web-01]", hooks=hooks, skipDangerousModePermissionPrompt=True)
    options = {"variables": "IS_SANDBOX=1", "arguments": ["--permission-mode", mode]}  # root may not bypass

    with (
        MockApi({"go": [bash("touch migrate")]}) as api,
        start(lab, host, "api", 100, api=api, **options) as terminal,
    ):
        terminal.wait_for("web-01")
        lab.inventory(confirming(["Bash(*migrate*)"]) + '\nbadge = "PROD"\nrefresh_interval = 1')
        assert report(lab, "deploy").status == "changed"
        terminal.wait_for("web-01 PROD")  # so it has read the new settings
        say(terminal, "go")
        terminal.wait_for("Bash(*migrate*)")
        assert list((host.home / "api").iterdir()) == []
        close_the_question(terminal, "\r")
        terminal.wait_for("go: done")

    assert set(snapshot(host.home / "api")) == {"migrate-dry-run"}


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
    end_soon = "cd ..; until [ -e line ] && [ -e plugin-SessionStart ]; do sleep 0.1; done; sleep 3; kill $$"
    write(link, f'#!/bin/sh\n{rename}\n[ $# != 0 ] || ({end_soon}) &\nexec {real} "$@"', 0o755)

    result = report(lab, "verify", "--live")

    assert result.checks("error") == {"live"}
    assert "did not load fleet's plugin" in result.said("live")
