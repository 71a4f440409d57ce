"""Command segments: their time limits, their cache, and their work in the background."""

import json
import os
import re
import signal
import subprocess
import sys
import time

import pytest

from tests.script.harness import BASH, eventually, files_under, living_in_session, plain, stand_in
from tests.support.command import run_fleet
from tests.support.results import write

COUNT_RUNS = 'echo x >>"$HOME/runs"; grep -c x "$HOME/runs"'
WHEN_LET_GO = 'echo x >>"$HOME/runs"; until rm "$HOME/go"; do sleep 0.05; done; grep -c x "$HOME/runs"'


def redate(script, saved):
    (entry,) = (script.state / "cache").iterdir()
    claims, _, rest = entry.read_bytes().split(b"\0", 2)
    entry.write_bytes(b"\0".join([claims, saved, rest]))


def let_go(script):
    """Let the job finish, and wait until it has."""
    eventually(lambda: list(script.state.glob("cache/*.running")))
    (script.home / "go").touch()
    eventually(lambda: not list(script.state.glob("cache/*.running")))


@pytest.fixture
def command(make):
    def script(code, options=""):
        return make(f"[segments.x]\ncommand = {json.dumps(code)}\n{options}", rows=["x model"])

    return script


@pytest.mark.parametrize(
    ("code", "shown"),
    [
        ("echo one; echo two", "one "),
        ("printf 'it'\\''s %s' \"${PWD##*/}\"", "it's api "),
        ("echo inactive; echo noise >&2; exit 3", "inactive "),
        ("no-such-program", ""),
        ("echo null", ""),
        ("cat", ""),
        (r"printf '\033[1;31mred\033[0m\r\377'", "red "),
        ("if true\nthen echo lines\nfi", "lines "),
        ("yes", "y "),
    ],
)
def test_it_shows_the_first_line_as_text(command, code, shown):
    assert command(code).stretch_time_limits()() == f"web-01 {shown}Opus"


@pytest.mark.parametrize("code", ["sleep 1000", "trap '' TERM HUP; sleep 1000 & sleep 1000", "sleep 1000 &"])
def test_it_leaves_no_process_behind(command, code):
    script = command(code).limit_jobs_to(1)
    with script.start() as process:
        out, err = process.communicate(json.dumps(script.payload()).encode())
    assert (plain(out.decode()), err) == ("web-01 Opus\n", b"")
    eventually(lambda: not living_in_session(process.pid))


def test_the_limit_holds_when_the_client_kills_the_script(command):
    script = command('touch "$HOME/started"; sleep 1000')
    script.path.write_text(script.text.replace(" 5 0.2 ", " 5 2 "))
    script.limit_jobs_to(3)
    with script.start() as process:
        process.stdin.close()
        eventually((script.home / "started").exists)
        assert living_in_session(process.pid)
        os.killpg(process.pid, signal.SIGKILL)
    eventually(lambda: not living_in_session(process.pid))


def test_a_job_does_not_take_the_clients_terminal(command):
    client = """if True:
        import fcntl, os, subprocess, sys, termios
        _, terminal = os.openpty()
        fcntl.ioctl(terminal, termios.TIOCSCTTY, 0)
        subprocess.run(sys.argv[1:], input=b"{}", stderr=terminal, process_group=0)
        print(os.tcgetpgrp(terminal) == os.getpgrp(), flush=True)
    """
    script = command("echo hi").stretch_time_limits()
    done = subprocess.run(
        [sys.executable, "-c", client, BASH, script.path],
        env=script.environment,
        capture_output=True,
        text=True,
        start_new_session=True,
    )
    assert plain(done.stdout) == "web-01 hi claude\nTrue\n"


def test_jobs_run_side_by_side(make):
    meet = "touch {0}; until [ -e {1} ]; do sleep 0.01; done; echo {0}"
    toml = f'[segments]\na.command = "{meet.format("a", "b")}"\nb.command = "{meet.format("b", "a")}"'
    assert make(toml, rows=["a", "b"]).stretch_time_limits()() == "web-01 a\nb"


@pytest.mark.parametrize(("options", "runs"), [("", "123"), ("cache = 0", "123"), ("cache = 3600", "111")])
def test_a_quick_job_runs_at_every_redraw_unless_it_has_a_cache(command, options, runs):
    script = command(COUNT_RUNS, options).stretch_time_limits()
    assert [script().split()[1] for _ in runs] == list(runs)


@pytest.mark.parametrize(("options", "if_slow"), [("", True), ("cache = 5", False)])
def test_a_cache_that_is_set_to_the_default_still_counts_as_set(command, options, if_slow):
    (recall,) = re.findall(r"(?m)^  recall .*", command("true", options).text)
    assert recall.endswith("if_slow") == if_slow


@pytest.mark.parametrize("cause", ["outlasts the wait", "outlives the script", "is wanted by another redraw"])
def test_a_result_is_reused_only_while_its_job_is_slow(command, cause):
    script = command(WHEN_LET_GO).limit_jobs_to(60)
    script.path.write_text(script.path.read_text().replace("recall custom_x 5 ", "recall custom_x 3600 "))
    if cause != "outlasts the wait":
        script.stretch_time_limits()
    with script.start() as process:
        process.stdin.write(json.dumps(script.payload()).encode())
        process.stdin.close()
        eventually((script.home / "runs").exists)
        if cause == "outlasts the wait":
            process.wait()
        elif cause == "outlives the script":
            os.killpg(process.pid, signal.SIGKILL)
            process.stdout.read()
        else:
            script()
        let_go(script)
    (script.home / "go").touch()
    assert script.stretch_time_limits()() == "web-01 1 Opus"

    (entry,) = (script.state / "cache").iterdir()
    entry.write_bytes(re.sub(rb"slow since \d+", b"slow since 1", entry.read_bytes()))
    assert script() == "web-01 2 Opus"
    (script.home / "go").touch()
    assert script() == "web-01 3 Opus"


@pytest.mark.root
def test_machines_that_share_a_home_and_a_hostname_variable_share_no_result(make):
    script = make("[segments.disk]\ncache = 3600", rows=["disk"]).stretch_time_limits()
    stand_in(script, "df", f'echo "disk $({COUNT_RUNS})% /"')

    def line_on(machine):
        rename = f'echo {machine} >/proc/sys/kernel/hostname && exec "$@"'
        command = ["unshare", "--uts", "sh", "-c", rename, "sh", BASH, script.path]
        environment = script.environment | {"HOSTNAME": "login", "FLEET_HOSTNAME": "login"}
        return plain(subprocess.check_output(command, input="{}", env=environment, text=True)).split()[-1]

    assert [line_on(machine) for machine in "aba"] == ["1%", "2%", "1%"]


def test_the_cache_is_for_one_session_directory_and_command(command):
    script = command(COUNT_RUNS, "cache = 3600").stretch_time_limits()
    other_session = script.payload(session_id="other")
    payloads = [None, None, other_session, None, other_session, script.payload(script.home)]
    assert [script(payload).split()[1] for payload in payloads] == list("112123")
    assert command("echo new", "cache = 3600").stretch_time_limits()(payloads[-1]) == "web-01 new Opus"


@pytest.mark.parametrize("saved", [b"1", b"99999999999", b"a[$(touch ran)]", b"09", b""])
def test_an_old_or_damaged_entry_is_replaced(command, saved):
    script = command(COUNT_RUNS, "cache = 3600").stretch_time_limits()
    script()
    redate(script, saved)
    assert script() == script() == "web-01 2 Opus"
    assert not (script.home / "api/ran").exists()


def test_the_cache_is_private_and_swept(command):
    script = command("echo hi").stretch_time_limits()
    script()
    (old,) = (script.state / "cache").iterdir()
    os.utime(old, (1, 1))
    script(script.payload(session_id="../../../escape"))
    (new,) = (script.state / "cache").iterdir()
    assert new != old
    assert [path.stat().st_mode & 0o777 for path in (script.state, new.parent, new)] == [0o700, 0o700, 0o600]


def test_a_link_in_place_of_the_cache_is_not_used(command, tmp_path):
    script = command("echo hi").stretch_time_limits()
    (tmp_path / "elsewhere").mkdir()
    script.state.mkdir(parents=True)
    (script.state / "cache").symlink_to(tmp_path / "elsewhere")
    assert script() == "web-01 hi Opus"
    assert files_under(tmp_path / "elsewhere") == []


def test_without_a_state_folder_it_shows_the_result_and_writes_nothing(command, tmp_path):
    script = command("echo hi").stretch_time_limits()
    before = files_under(tmp_path)
    assert script(FLEET_STATE=os.devnull, TMPDIR=tmp_path) == "web-01 hi Opus"
    assert files_under(tmp_path) == before


@pytest.mark.parametrize(("age", "meanwhile"), [(100, "1 "), (301, "")])
def test_a_slow_result_shows_at_the_next_redraw_and_the_last_one_meanwhile(command, age, meanwhile):
    script = command(WHEN_LET_GO, "cache = 90").limit_jobs_to(60)
    assert script() == "web-01 Opus"
    let_go(script)
    assert script() == "web-01 1 Opus"
    redate(script, b"%d" % (time.time() - age))
    assert script() == script() == f"web-01 {meanwhile}Opus"
    let_go(script)
    assert script() == "web-01 2 Opus"


def test_a_job_survives_the_script_and_a_redraw_does_not_wait_for_it(command):
    script = command(WHEN_LET_GO, "cache = 3600").stretch_time_limits()
    with script.start() as process:
        process.stdin.write(json.dumps(script.payload()).encode())
        process.stdin.close()
        eventually((script.home / "runs").exists)
        os.killpg(process.pid, signal.SIGKILL)
        assert process.stdout.read() == b""  # the job does not hold the client's pipe open
    assert script() == "web-01 Opus"
    let_go(script)
    assert script() == "web-01 1 Opus"


def test_sessions_that_start_together_share_one_job_and_its_result(make):
    script = make("[segments.disk]\ncache = 3600", rows=["disk"]).limit_jobs_to(60)
    stand_in(script, "df", f'echo "disk $({WHEN_LET_GO})% /"')
    sessions = [script.start() for _ in range(8)]
    for number, process in enumerate(sessions):
        process.stdin.write(json.dumps(script.payload(session_id=str(number))).encode())
    for process in sessions:
        process.stdin.close()
    for process in sessions:
        with process:
            assert plain(process.stdout.read().decode()) == "web-01\n"
    eventually(lambda: sum(bool(living_in_session(process.pid)) for process in sessions) == 1)
    let_go(script)
    assert script() == "web-01 disk 1%"


@pytest.mark.parametrize("claim", [b"", b"\n1000 77\n", b"\n99999999999 77\n", b"\n1000 77\n\x001000\0key"])
def test_the_claim_of_a_job_that_died_does_not_block_the_next(command, claim):
    script = command(COUNT_RUNS, "cache = 0").stretch_time_limits()
    script()
    (entry,) = (script.state / "cache").iterdir()
    entry.with_name(f"{entry.name}.running").write_bytes(claim)
    assert script() == "web-01 2 Opus"


def test_without_a_cache_a_job_ends_when_the_line_stops_waiting(command):
    script = command("sleep 1000").limit_jobs_to(1000)
    with script.start(FLEET_STATE=os.devnull) as process:
        process.communicate(b"{}")
    eventually(lambda: not living_in_session(process.pid))


def test_a_command_gets_the_payloads_own_bytes_on_request_but_no_sample(command):
    script = command('cat >"$HOME/got"; echo read', "payload = true\ncache = 0").stretch_time_limits()
    payload = '{"big": 12345678901234567890, "model": {"display_name": "é \\n %s"}}\n'.encode()
    assert script(payload, FLEET_TRIAL=1) == "web-01 <x> é  %s"
    assert not (script.home / "got").exists()
    assert script(payload) == "web-01 read é  %s"
    assert (script.home / "got").read_bytes() == payload


@pytest.mark.parametrize(
    ("row", "seconds"),
    [("model", None), ("clock", 30), ("clock git_status", 10), ("compactions", 10), ("x", 10)],
)
def test_a_line_with_a_job_has_a_timer_to_catch_up_by(tmp_path, row, seconds):
    toml = f'[hosts.a]\n[layouts.standard]\nrows = "{row}"\n[segments.x]\ncommand = "date"'
    run_fleet("export", "--to", tmp_path, "-i", write(tmp_path / "inventory.toml", toml))
    assert (
        json.loads((tmp_path / "settings.json").read_text())["statusLine"].get("refreshInterval") == seconds
    )
