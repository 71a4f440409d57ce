import json

import pytest

from tests.support.results import SCRIPT, SETTINGS, edit_settings, give_own_files, report, write
from tests.support.servers import wait_until

OURS = {"type": "command", "command": "~/.claude/statusline.sh"}


def test_a_healthy_host_raises_no_alarm_and_shows_its_line_and_client(lab, deployed):
    result = report(lab, "verify")

    assert result.verdict == ("ok", 0)
    assert [each for each in result.findings if each["check"] != "speed"] == []
    assert (result.lines, result.clients) == ({"claude": "web-01 ~ Opus"}, {"claude": "2.1.358"})


def test_a_host_that_was_never_deployed_fails_and_its_own_command_is_not_run(lab, web):
    give_own_files(web.home)
    write(web.home / SCRIPT, "#!/bin/sh\ntouch ~/ran\n", 0o755)
    edit_settings(web.home, statusLine=OURS)

    result = report(lab, "verify")

    assert (result.verdict, result.checks("error")) == (("failed", 1), {"script"})
    assert not (web.home / "ran").exists()


@pytest.mark.parametrize(
    ("damage", "check", "words"),
    [
        (lambda host: (host.home / SCRIPT).unlink(), "script", "~/.claude/statusline.sh is missing"),
        (lambda host: (host.home / SCRIPT).chmod(0o644), "executable", "statusline.sh is not executable"),
        (lambda host: host.remove_program("bash"), "bash", "bash is not installed"),
        (lambda host: (host.remove_program("jq"), host.stand_in("dnf", "")), "jq", "ssh_config installs it"),
        (lambda host: edit_settings(host.home, statusLine=None), "settings", "has no statusLine"),
        (lambda host: edit_settings(host.home, statusLine="x"), "settings", "is not an object"),
        (
            lambda host: edit_settings(host.home, statusLine={"command": "x"}),
            "settings",
            'another command: "x"',
        ),
        (
            lambda host: edit_settings(host.home, statusLine=OURS | {"padding": "2"}),
            "settings",
            "be a number",
        ),
        (lambda host: edit_settings(host.home, statusLine=OURS | {"type": 1}), "settings", "statusLine.type"),
        (lambda host: write(host.home / SETTINGS, "{/* */}"), "settings", "line 1, column 2"),
        (
            lambda host: edit_settings(host.home, disableAllHooks=True),
            "hooks",
            "settings.json sets disableAll",
        ),
    ],
    ids=range(11),
)
def test_each_cause_is_found_by_its_check_alone(lab, deployed, damage, check, words):
    damage(deployed)

    result = report(lab, "verify")

    assert (result.verdict, result.checks("error")) == (("failed", 1), {check})
    assert words in result.said(check)


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("echo web-01 Opus; exit 3", "given {}, ~/.claude/statusline.sh exits with code 3"),
        ("", "prints nothing"),
        ("echo web-01 Opus >&2", "writes to stderr: web-01 Opus"),
        ("jq . >/dev/null; echo web-01 Opus", "given <>, ~/.claude/statusline.sh writes to stderr"),
        ("echo web-01 null Opus", "shows a value as null"),
        (r"echo 'web-01 \033[1mOpus'", "prints escape codes as text"),
        (r"printf 'web-01 Opus\r\n'", "prints carriage returns"),
        ("echo web-011 Opus", "does not start with web-01"),
        ("echo web-01", "given a full payload, ~/.claude/statusline.sh does not show the model"),
        ("yes web-01", "prints more than 8 KB"),
    ],
    ids=range(10),
)
def test_a_script_that_does_not_degrade_well_fails(lab, deployed, script, words):
    write(deployed.home / SCRIPT, f"#!/usr/bin/env bash\n{script}\n", 0o755)

    result = report(lab, "verify")

    assert (result.status, result.checks("error"), result.lines) == ("failed", {"degradation"}, {})
    assert words in result.said("degradation")


def test_a_script_saved_with_crlf_line_ends_is_named_as_such(lab, deployed):
    script = deployed.home / SCRIPT
    script.write_bytes(script.read_bytes().replace(b"\n", b"\r\n"))

    assert "has CRLF line ends" in report(lab, "verify").said("degradation")


def test_a_script_that_hangs_is_stopped_on_the_host_with_its_children(lab, deployed):
    write(deployed.home / SCRIPT, "#!/usr/bin/env bash\nsleep 600 &\necho $! >~/child\nwait\n", 0o755)

    result = report(lab, "verify")

    assert "does not finish within 10 s" in result.said("degradation")
    child = (deployed.home / "child").read_text().strip()
    wait_until(
        lambda: "sleep" not in deployed.run(f"ps -o args= -p {child}").stdout.replace("[sleep]", ""),
        "its end",
    )


def test_a_slow_script_is_a_warning_and_a_working_hand_edit_is_drift(lab, deployed):
    write(deployed.home / SCRIPT, "#!/usr/bin/env bash\nsleep 0.4; echo web-01 Opus\n", 0o755)

    result = report(lab, "verify")

    assert result.verdict == ("drifted", 3)
    assert "past 300 ms" in result.said("speed")


def test_an_outdated_script_is_held_to_the_name_label_and_layout_that_it_was_deployed_with(lab, web):
    lab.inventory('[hosts.web-01]\nlayout = "minimal"')
    report(lab, "deploy")
    lab.inventory('[hosts.web-01]\nlabel = "shop"\nscript = "line.sh"')

    result = report(lab, "verify")

    assert (result.verdict, result.checks("error")) == (("outdated", 3), set())


def test_of_a_lines_escape_codes_only_colours_get_through(lab, deployed):
    write(deployed.home / SCRIPT, "#!/bin/sh\nprintf 'web-01 Opus \\033]0;title\\007\\033c\\n'\n", 0o755)
    assert report(lab, "verify").lines == {"claude": r"web-01 Opus \x1bc"}


def test_jq_that_only_a_login_shell_would_find_is_used_and_noted(lab, deployed):
    jq = deployed.run("readlink -f $(command -v jq)").stdout.strip()
    deployed.remove_program("jq")
    (deployed.system_root / "opt/homebrew/bin").mkdir(parents=True)
    (deployed.system_root / "opt/homebrew/bin/jq").symlink_to(jq)

    result = report(lab, "verify")

    assert (result.status, result.checks("note")) == ("ok", {"jq"})


def test_the_json_has_the_documented_shape(lab, deployed):
    edit_settings(deployed.home, disableAllHooks=True)

    document = json.loads(report(lab, "verify").text)

    assert (document["format"], document["command"]) == (1, "verify")
    statuses = ["unreachable", "failed", "skipped", "missing", "drifted", "outdated", "changed", "ok"]
    assert document["summary"] == dict.fromkeys(statuses, 0) | {"failed": 1}
    [host] = document["hosts"]
    assert list(host) == [
        "name",
        "status",
        "lines",
        "changes",
        "findings",
        "clients",
        "deployed",
        "route",
        "hostname",
    ]
    assert list(host["findings"][0]) == ["check", "level", "message", "hint", "agent"]


def test_a_locale_that_the_host_lacks_is_no_fault_of_the_script(lab):
    lab.host("web-01", env={"LC_ALL": "xx_XX.UTF-8"})
    assert report(lab, "deploy").status == "changed"


@pytest.mark.parametrize("layout", ["standard", "minimal"])
@pytest.mark.parametrize(
    "jq", ["exit 127", '[ "$1" = --version ] && echo jq-1.5-1-a5b5cbe'], ids=["broken", "old"]
)
def test_a_jq_that_does_not_work_gets_the_blame(lab, web, layout, jq):
    lab.inventory(f'[hosts.web-01]\nlayout = "{layout}"')
    assert report(lab, "deploy").status == "changed"
    web.stand_in("jq", jq)

    assert report(lab, "verify").checks("error") == {"jq"}


def test_a_path_in_the_settings_must_lead_to_bash_and_jq(lab, deployed):
    edit_settings(deployed.home, env={"PATH": "/opt/bin:$PATH"})
    assert report(lab, "verify").checks("error") == {"bash", "jq"}
    edit_settings(deployed.home, env={"PATH": deployed.run("echo $PATH").stdout.strip()})
    assert report(lab, "verify").status == "ok"


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("cat /gone", "command says: cat: /gone: No such file"),
        ("sleep 5", "longer than its timeout_ms of 200"),
    ],
    ids=["fails", "slow"],
)
def test_verify_says_why_a_command_segment_is_hidden(lab, web, command, words):
    lab.inventory(
        f'[hosts.web-01]\nlayout = "mine"\n[layouts.mine]\nrows = "release"\n'
        f'[segments.release]\ncommand = "{command}"'
    )
    report(lab, "deploy")

    result = report(lab, "verify")

    assert result.status == "ok"
    assert words in result.said("degradation")


def test_one_fault_is_said_once_and_agents_share_a_line_that_is_the_same(lab, web):
    web.stand_in("verboo", "echo 0.15.16")
    lab.inventory('[hosts.web-01]\nagents = ["claude", "verboo"]')
    report(lab, "deploy")
    assert lab.fleet("verify").out.startswith("web-01  ok  web-01 ~ Opus  (claude 2.1.358, verboo 0.15.16)\n")

    (web.home / SCRIPT).chmod(0o644)

    assert report(lab, "verify").said("drift") == ""


def test_a_home_with_a_slash_at_its_end_is_the_same_home(lab):
    host = lab.host("web-01", env={"HOME": f"{lab.directory}/hosts/web-01/home/"})
    report(lab, "deploy")
    assert json.loads((host.home / SETTINGS).read_text()) == {"statusLine": OURS}
