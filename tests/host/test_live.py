"""`verify --live` against stand-ins that go wrong as a future client might. See also test_real_client.py."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.command import FLEET
from tests.support.needs import PAYLOADS
from tests.support.results import client_of, edit_settings, report, snapshot, write
from tests.support.servers import wait_until

RUN_THE_LINE = 'sh -c "$(jq -r .statusLine.command "$CLAUDE_CONFIG_DIR/settings.json")"'


@pytest.fixture
def web(lab):
    (lab.directory / "tmp").mkdir()
    return lab.host("web-01", env={"TMPDIR": lab.directory / "tmp", "ANTHROPIC_API_KEY": "the-users-own"})


def client(host, script):
    booted = f"env >{host.folder}/env; sleep 600 & echo $$ $! >{host.folder}/pids"
    host.stand_in("claude", f"{client_of('2.1.358')}{booted}\n{script}\nwait")


def sending(change="."):
    return f"jq -c '{change}' {PAYLOADS}/2.1.358-start.json | {RUN_THE_LINE}"


def nothing_is_left(lab, host):
    states = [Path(f"/proc/{pid}/cmdline") for pid in (host.folder / "pids").read_text().split()]
    return not any(state.exists() and state.read_text() for state in states) and not any(
        (lab.directory / "tmp").iterdir()
    )


def test_the_client_gets_a_throw_away_home_and_a_dummy_key_and_leaves_nothing(lab, deployed):
    client(deployed, sending())
    before = snapshot(deployed.home, times=True)

    result = report(lab, "verify", "--live")

    assert (result.status, result.checks("note"), result.checks("warning")) == ("ok", {"live"}, set())
    assert "Claude Code 2.1.358 drew the line: web-01" in result.said("live")
    environment = dict(line.split("=", 1) for line in (deployed.folder / "env").read_text().splitlines())
    assert environment["HOME"].startswith(str(lab.directory / "tmp"))
    assert "dummy" in environment["ANTHROPIC_API_KEY"]
    assert environment["ANTHROPIC_BASE_URL"] == "http://127.0.0.1:1"
    assert nothing_is_left(lab, deployed)
    assert snapshot(deployed.home, times=True) == before


@pytest.mark.parametrize(
    ("change", "level", "words"),
    [
        (
            "del(.model.display_name)",
            "error",
            "no longer sends model.display_name, which the segment model reads",
        ),
        (".model.display_name = [1]", "error", "sends model.display_name as array, not string"),
        (".sandbox.mode = 1", "note", 'add [segments.mode] with field = "sandbox.mode"'),
    ],
    ids=["gone", "new type", "new field"],
)
def test_a_changed_payload_is_held_against_the_layout(lab, deployed, change, level, words):
    client(deployed, sending(change))

    result = report(lab, "verify", "--live")

    assert [each["level"] for each in result.findings if each["check"] == "schema"] == [level]
    assert words in result.said("schema")


def test_a_field_that_no_segment_of_the_host_reads_may_go(lab, deployed):
    client(deployed, sending("del(.cost)"))
    assert report(lab, "verify", "--live").said("schema") == ""


def test_a_line_that_is_run_but_not_drawn_fails(lab, deployed):
    client(deployed, sending() + " >/dev/null")

    result = report(lab, "verify", "--live")

    assert (result.status, result.checks("error")) == ("failed", {"live"})


def test_a_client_that_never_runs_the_line_and_ignores_signals_is_ended(lab, deployed):
    client(deployed, "trap '' TERM HUP; echo Please sign in; while :; do sleep 1; done")

    result = report(lab, "verify", "--live")

    assert "did not run the command within 30 s; its screen ends: Please sign in" in result.said("live")
    assert result.status == "failed"
    assert nothing_is_left(lab, deployed)


def test_a_lost_connection_ends_the_client_too(lab, deployed):
    client(deployed, "")
    with subprocess.Popen([FLEET, *lab.arguments("verify", "--live")]) as fleet:
        wait_until(
            lambda: (deployed.folder / "pids").exists() and (deployed.folder / "pids").read_text(), "a boot"
        )
        assert not nothing_is_left(lab, deployed)
        fleet.kill()

    wait_until(lambda: nothing_is_left(lab, deployed), "the host to tidy up", seconds=25)


def managed(host, values):
    write(host.system_root / "etc/claude-code/managed-settings.json", json.dumps(values))


@pytest.mark.parametrize(
    ("harm", "words"),
    [
        (lambda host: managed(host, {"apiKeyHelper": "s3cret"}), "managed-settings.json sets apiKeyHelper"),
        (lambda host: managed(host, {"env": {}, "hooks": {}, "model": "x"}), "sets env, hooks, which"),
        (lambda host: host.remove_program("script"), "the program script"),
    ],
    ids=range(3),
)
def test_a_client_that_cannot_be_booted_safely_is_a_warning_and_stays_off(lab, deployed, harm, words):
    client(deployed, sending())
    harm(deployed)

    result = report(lab, "verify", "--live")

    assert "live" in result.checks("warning") - result.checks("note")
    assert words in result.said("live")
    assert "s3cret" not in result.text
    assert not (deployed.folder / "pids").exists()


def test_the_terminal_program_reads_a_pipe_since_apples_refuses_a_fifo(lab, deployed):
    client(deployed, sending())
    real = shutil.which("script")
    deployed.stand_in("script", f'case $(readlink /proc/$$/fd/0) in pipe:*) exec {real} "$@" ;; esac')

    assert "drew the line" in report(lab, "verify", "--live").said("live")


@pytest.mark.parametrize(("change", "advised_again"), [(".", False), ("del(.model)", True)])
def test_a_version_is_advised_for_live_until_it_has_passed(lab, web, change, advised_again):
    report(lab, "deploy")
    client(web, sending(change))
    assert "2.1.358 was installed after the deploy | fleet verify --live" in report(lab, "verify").said(
        "client"
    )

    report(lab, "verify", "--live")

    assert ("--live" in report(lab, "verify").said("client")) == advised_again


def test_the_line_is_not_said_to_be_drawn_where_the_users_settings_switch_it_off(lab, deployed):
    client(deployed, sending())
    edit_settings(deployed.home, disableAllHooks=True)

    assert "only once the line passes" in report(lab, "verify", "--live").said("live")
    assert not (deployed.folder / "pids").exists()


def test_the_boot_does_not_wait_for_the_doctor_and_counts_only_if_that_agrees(lab, deployed):
    client(deployed, sending())
    rejection = "- /x/config/settings.json \u203a a: Expected boolean"
    doctor = f"until [ -s {deployed.folder}/pids ]; do sleep 0.1; done; exec echo '{rejection}'"
    program = deployed.bin / "claude"
    program.write_text(program.read_text().replace("exec echo 'Auto-update channel: stable'", doctor))

    result = report(lab, "verify", "--live")

    assert (result.checks("error"), "drew the line" in result.text) == ({"settings"}, False)


@pytest.mark.parametrize(("command", "warnings"), [("echo mine", set()), ("exit 1", {"wrap"})])
def test_a_wrapped_line_is_run_and_must_work(lab, deployed, command, warnings):
    client(deployed, sending())
    lab.inventory(f'[hosts.web-01]\nwrap.command = "{command}"')
    report(lab, "deploy")

    assert report(lab, "verify", "--live").checks("warning") == warnings
