"""The degradation test on a host: it refuses every bad line, and no good one."""

import json

import pytest

from tests.host.test_real_client import install, on_a_terminal_of_sshd, start
from tests.script.harness import plain
from tests.support.results import SCRIPT, report, write


def inventory(lab, row, more=""):
    lab.inventory(f'[hosts.web-01]\nlayout = "a"\n[layouts.a]\nrows = "{row}"\n{more}')


def command(code, timeout_ms=5000):
    return f"[segments.x]\ncommand = {json.dumps(code)}\ntimeout_ms = {timeout_ms}"


@pytest.mark.parametrize(
    ("row", "more", "shown"),
    [
        ("model", "[segments.model]\nmax_width = 3", "web-01 Op…"),
        ("x", command("echo 'lock: null'"), "web-01 lock: null"),
        ("x", command(r"echo 'is null \e[1m, and long'") + "\nmax_width = 15", r"web-01 is null \e[1m,…"),
        ("model", '[hosts.web-01.projects."~/link"]\nlayout = "minimal"', "web-01 ~"),
        ("model", 'separator = ""', "web-01Opus"),
        ("model", '[hosts.web-01.projects."~/"]\nstyle = "block"', " web-01  Opus"),
        ("x", command("touch ~/ledger") + "\npayload = true", "web-01 <x>"),
    ],
    ids=range(7),
)
def test_a_good_line_passes(lab, web, row, more, shown):
    (web.home / "link").symlink_to(".")
    inventory(lab, row, more)

    assert report(lab, "deploy").status == "changed"
    result = report(lab, "verify")

    assert (result.status, plain(result.lines["claude"]), result.said("degradation")) == ("ok", shown, "")
    assert not (web.home / "ledger").exists()


def test_a_template_may_show_something_else_for_the_model_but_not_null(lab, web):
    template = lab.directory / "templates/segments/model.sh.j2"
    write(template, '{% set reads = {"id": ".model.id"} %}\nsegment_model() { text=$id; }')
    assert "shows a value as null" in report(lab, "deploy").said("degradation")
    write(template, template.read_text().replace(".model.id", ".model.id | strings"))
    assert plain(report(lab, "deploy").lines["claude"]) == "web-01 ~ claude-opus-5-6"


@pytest.mark.parametrize(
    ("old", "new", "given", "fault"),
    [
        ("${model:-claude}", "$model", "{}", "does not show claude in place of the model"),
        (
            "i < count; i++)); do\n    ((widths[i])) || continue",
            "i < 2; i++)); do",
            "{}",
            "does not show claude",
        ),
        (".model.display_name", ".model.name", "a full payload", "does not show the model"),
        ('%04x "$point"', "%04x $((0xe9z))", "a directory whose name is not ASCII", "writes to stderr"),
    ],
    ids=range(4),
)
def test_a_fault_inside_the_script_is_found(lab, deployed, old, new, given, fault):
    script = deployed.home / SCRIPT
    script.write_text(script.read_text().replace(old, new))

    assert f"given {given}, ~/{SCRIPT} {fault}" in report(lab, "verify").said("degradation")


def test_a_script_of_the_released_fleet_is_outdated_and_not_broken(lab, web, release):
    write(web.home / "says", "fine")
    inventory(lab, "x model", command("cat ~/says", 250))
    assert report(lab, "deploy", program=release("0.1.0")).status == "changed"
    write(web.home / "says", "lock: null")

    result = report(lab, "verify")

    assert (result.status, result.checks("error")) == ("outdated", set())
    assert plain(result.lines["claude"]).endswith(" Opus")


def test_only_the_commands_of_the_layout_that_the_script_chose_are_tried(lab, web):
    (web.home / "link").symlink_to(".")
    inventory(lab, "x", command("touch ~/ran") + '\n[hosts.web-01.projects."~/link"]\nlayout = "minimal"')
    report(lab, "deploy")

    assert report(lab, "verify").status == "ok"
    assert not (web.home / "ran").exists()


def test_a_long_wait_for_a_command_is_no_hang(lab, web):
    inventory(lab, "x model", command("sleep 600", 3000))

    assert plain(report(lab, "deploy").lines["claude"]) == "web-01 Opus"


@pytest.mark.parametrize("redirection", ["", ">&2"])
def test_a_bash_env_that_prints_is_named(lab, redirection):
    noisy = write(lab.directory / "modules.sh", f"echo modules loaded {redirection}\n")
    lab.host("web-01", env={"BASH_ENV": noisy})

    result = report(lab, "deploy")

    assert (result.status, result.checks("error")) == ("failed", {"bash"})
    assert f"BASH_ENV makes every bash script read {noisy}, which prints: modules loaded" in result.said(
        "bash"
    )


@on_a_terminal_of_sshd
@pytest.mark.parametrize("timeout_ms", [200, 5000], ids=["left behind", "killed by the next redraw"])
def test_the_real_client_shows_a_slow_result_of_a_job_that_ran_once(lab, timeout_ms):
    host = lab.host("web-01")
    install(host, "latest")
    job = command("[ $PWD != ~ ] || exit; echo >>~/runs; sleep 3; echo worth-the-wait", timeout_ms)
    inventory(lab, "x", f"{job}\ncache = 3600\n[defaults]\nrefresh_interval = 1")
    assert report(lab, "deploy").status == "changed"

    with start(lab, host, "api", 120) as terminal:
        terminal.wait_for("web-01 worth-the-wait")

    assert (host.home / "runs").read_text() == "\n"
