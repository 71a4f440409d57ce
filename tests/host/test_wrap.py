"""`wrap` and `fleet pull` on real hosts: people keep their line, and lose nothing."""

import json
import shlex
import shutil
import sys

import pytest

from tests.script.harness import plain
from tests.support.needs import PAYLOADS, TOOLS, need
from tests.support.real_client import install, on_a_terminal_of_sshd, start
from tests.support.results import (
    SCRIPT,
    SETTINGS,
    edit_settings,
    report,
    snapshot,
    status_line,
    without_backups,
    write,
)
from tests.support.servers import wait_until

EXISTING = '[hosts.web-01]\nbadge = "PROD"\nwrap = "existing"'
PAYLOAD = (PAYLOADS / "2.1.358-reply.json").read_text()
LEDGER = "#!/bin/sh\necho >>~/../ledger; echo {}\n"
MINE = LEDGER.format("mine")
PYTHON = "import json, sys\nprint('\\033[35mpy', json.load(sys.stdin)['version'], '\\033[0m\\nrow two')\n"


def has_line(host, command=f"~/{SCRIPT}", text=MINE, **members):
    if text:
        write(host.home / command.rpartition("~/")[2], text, 0o755)
    if not (host.home / SETTINGS).exists():
        write(host.home / SETTINGS, '{"model": "opus"}')
    edit_settings(host.home, statusLine={"type": "command", "command": command, **members})


def drawn(host):
    """As the client would run it."""
    return host.run(status_line(host.home)["command"], input=PAYLOAD).stdout


def sh_script(host):
    has_line(host, padding=2, refreshInterval=5)


def python_script(host):
    host.add_program("python3", sys.executable)
    has_line(host, "python3 ~/.claude/line.py", PYTHON)


def linked_by_stow(host):
    write(host.home / "dotfiles/line.sh", LEDGER.format("stowed"), 0o755)
    has_line(host, text=None)
    (host.home / SCRIPT).symlink_to("../dotfiles/line.sh")


def ccstatusline(host):
    program = TOOLS / "ccstatusline/node_modules/.bin/ccstatusline"
    need(program.exists(), "ccstatusline from npm")
    host.add_program("node", shutil.which("node"))
    host.add_program("ccstatusline", program)
    has_line(host, "ccstatusline", None)


@pytest.mark.parametrize(
    ("give_line", "replaced_before"),
    [(sh_script, False), (python_script, False), (linked_by_stow, True), (ccstatusline, True)],
)
def test_their_line_stays_as_it_was_behind_the_name(lab, web, release, give_line, replaced_before):
    give_line(web)
    theirs, members = drawn(web), status_line(web.home)
    shutil.rmtree(web.home / ".cache", ignore_errors=True)  # ccstatusline's own
    originals = snapshot(web.home)
    (web.folder / "ledger").unlink(missing_ok=True)
    if replaced_before:
        report(lab, "deploy", program=release("0.1.0"))
    lab.inventory(EXISTING)

    deploy, verify = report(lab, "deploy"), report(lab, "verify")

    assert (deploy.lines, deploy.checks("warning")) == ({"claude": "web-01 PROD <your line>"}, set())
    assert (verify.status, verify.checks("warning")) == ("ok", set())
    assert not (web.folder / "ledger").exists()
    wrapping = f"~/.claude/fleet-statusline.sh --wrap {shlex.quote(members['command'])}"
    assert status_line(web.home) == members | {"command": wrapping}
    line = drawn(web)
    assert plain(line.removesuffix(theirs)) == "web-01 PROD "
    report(lab, "remove", "web-01")
    shutil.rmtree(web.home / ".cache", ignore_errors=True)
    assert without_backups(web.home) == originals


def test_a_host_with_no_line_shows_the_layout_until_it_gets_one(lab, web):
    lab.inventory(EXISTING)
    assert report(lab, "deploy").lines == {"claude": "web-01 PROD ~ Opus"}

    has_line(web, "bash ~/.claude/statusline-command.sh", "echo new")

    assert report(lab, "diff").status == "drifted"
    assert "its own line follows" in report(lab, "deploy").said("drift")
    lab.inventory(EXISTING.replace("PROD", "DEV"))
    report(lab, "deploy")
    assert (plain(drawn(web)), report(lab, "diff").status) == ("web-01 DEV new\n", "ok")


def test_their_line_outlives_the_state_and_its_secret_stays_private(lab, web):
    has_line(web, "API_TOKEN=dummy ~/line.sh")
    (web.home / SETTINGS).chmod(0o600)
    originals = snapshot(web.home)
    lab.inventory(EXISTING)

    for _ in range(2):
        result = report(lab, "deploy")
        assert (result.status, "dummy" in result.text) == ("changed", False)
        assert {mode for text, mode in snapshot(web.home).values() if b"dummy" in text} == {0o600}
        assert plain(drawn(web)) == "web-01 PROD mine\n"
        shutil.rmtree(web.home / ".local")

    assert report(lab, "remove", "web-01").status == "changed"
    assert without_backups(web.home) == originals


def test_the_inventorys_command_is_private_gets_the_hooks_arguments_and_is_never_taken_for_theirs(lab, web):
    write(web.home / SETTINGS, "{}")
    lab.inventory("[hosts.web-01]\nwrap.command = \"API_KEY='dum my' echo spread\"")

    assert "dum" not in lab.fleet("diff", "-v").out + report(lab, "deploy").text

    holders = {
        name: mode for name, (text, mode) in snapshot(web.home / ".claude").items() if b"dum my" in text
    }
    assert (holders, plain(drawn(web))) == ({"fleet-wrapped.sh": 0o700}, "web-01 spread\n")
    assert web.run(status_line(web.home)["command"] + " --hook 'a  b'").stdout == "spread --hook a  b\n"
    shutil.rmtree(web.home / ".local")
    report(lab, "remove", "web-01")
    assert without_backups(web.home) == {SETTINGS: (b"{}", 0o644)}


def test_their_line_outlives_a_tool_around_fleets_and_a_new_one_in_fleets_script(lab, web):
    has_line(web)
    lab.inventory(EXISTING)
    report(lab, "deploy")

    has_line(web, f"tee ~/last.json | {status_line(web.home)['command']}", None)
    report(lab, "deploy")
    assert (plain(drawn(web)), (web.home / "last.json").read_text()) == ("web-01 PROD mine\n", PAYLOAD)

    write(web.home / ".claude/fleet-statusline.sh", "#!/bin/sh\necho new\n", 0o755)
    has_line(web, "~/.claude/fleet-statusline.sh", None)
    assert [report(lab, each).status for each in ("diff", "deploy", "verify")] == ["drifted", "changed", "ok"]
    assert plain(drawn(web)) == "web-01 PROD new\n"
    report(lab, "remove", "web-01")
    assert drawn(web) == "new\n"


def test_verify_tells_how_the_last_real_run_failed(lab, web):
    has_line(web, "~/line.sh \ud800", None)
    write(web.home / "line.sh", "#!/bin/bash\n. ~/beside.sh || exit 7\n", 0o755)
    lab.inventory(EXISTING)
    report(lab, "deploy")
    run = "~/.claude/fleet-statusline.sh --wrap ~/line.sh"

    web.run(run, input=PAYLOAD)
    assert "at its last run the wrapped line exited with status 7" in report(lab, "verify").said("wrap")

    write(web.home / "beside.sh", "echo mended")
    web.run(run, input=PAYLOAD)
    assert report(lab, "verify").said("wrap") == ""


def test_rollback_goes_back_to_the_line_before_the_wrap(lab, web):
    has_line(web)
    report(lab, "deploy")
    before = snapshot(web.home / ".claude")
    lab.inventory(EXISTING)
    report(lab, "deploy")

    assert report(lab, "rollback", "web-01").status == "changed"

    assert snapshot(web.home / ".claude") == before


def test_a_file_is_pushed_and_managed_like_fleets_own(lab, web):
    write(lab.directory / "lines/mine.py", f"#!{sys.executable}\n{PYTHON}")
    lab.inventory('[hosts.web-01]\nwrap = { file = "lines/mine.py" }')
    report(lab, "deploy")
    assert plain(drawn(web)) == "web-01 py 2.1.358 \nrow two\n"

    assert snapshot(web.home)[".claude/fleet-wrapped.py"][1] == 0o700

    write(web.home / ".claude/fleet-wrapped.py", "#!/nowhere/python\n", 0o755)

    assert "fleet-wrapped.py was edited on the host" in report(lab, "diff").said("drift")
    assert "needs /nowhere/python" in report(lab, "verify").said("wrap")
    report(lab, "deploy")
    report(lab, "remove", "web-01")
    assert without_backups(web.home) == {}


@pytest.mark.parametrize(
    ("command", "status", "words"),
    [
        ("X=1 bash $HOME/gone.sh", "failed", "~/gone.sh does not exist"),
        ("~/.claude/settings.json", "failed", "is not executable"),
        ("npx-gone -y ccstatusline", "ok", "npx-gone is not on the PATH"),
    ],
)
def test_verify_looks_for_the_wrapped_program(lab, web, command, status, words):
    lab.inventory(f"[hosts.web-01]\nwrap.command = {json.dumps(command)}")
    report(lab, "deploy")

    result = report(lab, "verify")

    assert (result.status, words in result.said("wrap")) == (status, True)


def test_before_and_after_replacing_a_line_one_hint_names_the_ways_back(lab, web):
    linked_by_stow(web)
    web.run("git init -q ~")

    for command in "diff", "deploy":
        said = report(lab, command).said("drift")
        assert said.count("fleet set web-01 wrap=existing") == said.count("fleet rollback") == 1
        assert "a link to ../dotfiles/line.sh" in said
        assert "~/.claude leads into the git repository ~, " in said
    with (web.home / SCRIPT).open("a") as script:
        script.write("# my tweak\n")
    assert not {"wrap", "repository"} & set(report(lab, "deploy").said("drift").split())


IN_THE_CLIENT = r"""#!/bin/bash
[[ -e ~/hang ]] && rm ~/hang && { sleep 600 & echo $$ $! >~/hung; wait; }
[[ -d ${CLAUDE_CONFIG_DIR:-$HOME/.claude}/plugins-of-mine ]] || exit 1
for ((pid = $$; pid > 1; pid = $(ps -o ppid= -p $pid))); do
  terminal=$(ps -o tty= -p $pid) && [[ $terminal != '?' ]] && break
done
sleep 3
printf '\033[35mmine\033[0m %s\nwidth=%s' "$(jq -r .version)" "$(stty size <"/dev/$terminal" | cut -d' ' -f2)"
"""


@on_a_terminal_of_sshd
def test_the_real_client_kills_and_draws_the_wrapped_line_and_so_does_verify_live(lab, web):
    web.remove_program("claude")
    install(web, "latest")
    has_line(web, text=IN_THE_CLIENT)
    (web.home / ".claude/plugins-of-mine").mkdir()
    (web.home / "hang").touch()
    lab.inventory(EXISTING)
    report(lab, "deploy")

    with start(lab, web, "api", 160) as terminal:
        wait_until(
            lambda: not terminal.shows("mine", within=0.1) and (web.home / "hung").exists(), "the first run"
        )
        terminal.answer("mode on", "\x1b[Z")  # another mode, so another run
        row = terminal.wait_for("web-01 PROD mine 2.")
        assert terminal.screen.buffer[row][terminal.rows[row].index("mine")].fg == "magenta"
        assert terminal.wait_for("width=160") == row + 1
        assert "sleep" not in web.run('ps -o args= -p "$(cat ~/hung)"').stdout
    result = report(lab, "verify", "--live")
    assert ("drew the line: web-01 PROD mine 2." in result.said("live"), result.said("wrap")) == (True, "")


def test_ccstatuslines_hook_through_fleets_script_prints_what_it_would_alone(lab, web):
    ccstatusline(web)
    lab.inventory(EXISTING)
    report(lab, "deploy")
    hook = f"{status_line(web.home)['command']} --hook"
    edit_settings(web.home, hooks={"UserPromptSubmit": [{"hooks": [{"type": "command", "command": hook}]}]})
    event = json.dumps({"session_id": "a", "hook_event_name": "UserPromptSubmit", "prompt": "hello"})

    through, alone = (web.run(each, input=event) for each in (hook, "ccstatusline --hook"))

    assert (through.returncode, through.stdout) == (0, alone.stdout)
    assert "a hook in ~/.claude/settings.json" in report(lab, "remove", "web-01").said("settings")


@pytest.mark.parametrize(
    ("give_line", "name", "text"),
    [
        (sh_script, "web-01.sh", MINE),
        (linked_by_stow, "web-01.sh", LEDGER.format("stowed")),
        (python_script, "web-01.py", f"#!/usr/bin/env python3\n{PYTHON}"),
        (
            lambda host: has_line(host, "npx -y ccstatusline", None),
            "web-01.sh",
            "#!/bin/sh\nnpx -y ccstatusline\n",
        ),
        (lambda host: has_line(host, "~/a.toml"), "web-01.sh", MINE),
    ],
    ids=["sh", "link", "python", "command", "odd ending"],
)
@pytest.mark.parametrize("replaced", [False, True], ids=["in use", "replaced"])
def test_pull_saves_their_line_beside_the_inventory(lab, web, give_line, name, text, replaced):
    give_line(web)
    if replaced:
        report(lab, "deploy")
    before = snapshot(web.home, times=True)

    run = lab.fleet("pull", "web-01")

    assert (run.code, run.out) == (0, f'wrap = {{ file = "lines/{name}" }}\n')
    assert snapshot(lab.directory / "lines") == {name: (text.encode(), 0o600)}
    assert snapshot(web.home, times=True) == before
    assert not (web.folder / "ledger").exists()


def test_pull_overwrites_nothing_and_needs_a_line(lab, deployed):
    assert "has no status line of its own" in report(lab, "pull", "web-01").said("wrap")
    has_line(deployed)
    saved = write(lab.directory / "lines/web-01.sh", "my work")

    run = lab.fleet("pull", "web-01")

    assert (run.code, "never overwrites" in run.out, saved.read_text()) == (1, True, "my work")


@pytest.mark.parametrize("command", ['n=$(cat ~/.name 2>/dev/null); echo "hi $n"', "d=`jq -r .cwd`; echo $d"])
def test_verify_does_not_guess_at_the_program_of_a_line_of_shell(lab, web, command):
    lab.inventory(f"[hosts.web-01]\nwrap.command = {json.dumps(command)}")
    report(lab, "deploy")

    assert report(lab, "verify").said("wrap") == ""


def test_wrap_warns_that_their_line_may_call_the_script_that_goes(lab, deployed):
    has_line(deployed, "~/mine.sh", f"#!/bin/sh\n~/{SCRIPT}")
    lab.inventory(EXISTING)

    assert "let it call ~/.claude/fleet-statusline.sh" in report(lab, "deploy").said("wrap")


def test_pull_warns_of_a_first_line_that_names_another_interpreter(lab, web):
    has_line(web, "bash ~/line.sh")

    assert "start lines/web-01.sh with #!/usr/bin/env bash" in lab.fleet("pull", "web-01").err
