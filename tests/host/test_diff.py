import re

import pytest

from tests.support.results import SCRIPT, SETTINGS, backups, edit_settings, give_own_files, report, snapshot


def append(path, text):
    path.write_text(path.read_text() + text)


def link_elsewhere(path):
    path.rename(path.with_name("moved.sh"))
    path.symlink_to("moved.sh")


def test_a_host_that_was_never_deployed_is_missing_and_diff_says_whose_work_is_in_the_way(lab, web):
    give_own_files(web.home)
    before = snapshot(web.home, times=True)

    result, text = report(lab, "diff"), lab.fleet("diff").out

    assert result.verdict == ("missing", 3)
    assert text.startswith("web-01  missing  never deployed\n")
    assert "~/.claude/statusline.sh was not written by fleet" in text
    assert '-  "command": "echo mine",\n+  "command": "~/.claude/statusline.sh",\n' in text
    assert "s3cret" not in result.text + text + lab.fleet("diff", "-v").out
    assert snapshot(web.home, times=True) == before


@pytest.mark.parametrize(
    ("damage", "message", "action", "in_diff", "saved"),
    [
        (
            lambda home: append(home / SCRIPT, "echo extra\n"),
            "was edited on the host",
            "update",
            "-echo extra",
            1,
        ),
        (lambda home: (home / SCRIPT).chmod(0o644), "has mode 644, not 755", "chmod", "old mode 644", 0),
        (lambda home: (home / SCRIPT).unlink(), "was deleted on the host", "create", "+#!/", 0),
        (
            lambda home: link_elsewhere(home / SCRIPT),
            "replaced by a link",
            "update",
            "-(a link to moved.sh)",
            0,
        ),
        (lambda home: edit_settings(home, statusLine={"command": "x"}), "was edited", "update", '"x"', 1),
        (lambda home: edit_settings(home, statusLine=None), "was deleted", "update", '+  "type"', 0),
        (lambda home: (home / SETTINGS).unlink(), "was deleted", "create", '+  "type"', 0),
    ],
    ids=["edit", "chmod", "delete", "link", "other command", "no statusLine", "no settings"],
)
def test_a_change_on_the_host_is_drift_and_a_deploy_repairs_it(
    lab, deployed, damage, message, action, in_diff, saved
):
    damage(deployed.home)

    found = report(lab, "diff")

    assert found.verdict == ("drifted", 3)
    assert message in found.said("drift")
    [change] = found.changes
    assert change["action"] == action
    assert in_diff in change["diff"]
    assert report(lab, "deploy").actions == found.actions
    assert len(backups(deployed.home)) == saved
    assert report(lab, "diff").verdict == ("ok", 0)


def test_a_change_in_the_inventory_is_outdated_and_drift_beats_it(lab, deployed):
    lab.inventory('[hosts.web-01]\nbadge = "PROD"')

    found = report(lab, "diff")

    assert found.verdict == ("outdated", 3)
    assert "the inventory has changed: badge none -> PROD" in found.said("drift")
    assert re.search(r"^\+.*PROD", found.changes[0]["diff"], re.MULTILINE)
    append(deployed.home / SCRIPT, "# mine\n")
    assert report(lab, "diff").status == "drifted"


def test_a_host_whose_jq_is_gone_has_drifted(lab, deployed):
    deployed.remove_program("jq")
    deployed.stand_in("dnf", "")

    found = report(lab, "diff")

    assert (found.verdict, found.actions) == (("drifted", 3), [("install", "jq")])


def test_diff_says_who_deployed_and_when(lab, deployed):
    assert re.search(r"deployed by \S+@\S+ at 20\d\d-\d\d-\d\dT\d\d:\d\d:\d\dZ", lab.fleet("diff").out)


def test_an_identical_diff_is_shown_once_with_its_hosts(lab):
    for name in "web-01", "web-02":
        lab.host(name)
    lab.fleet("deploy")
    lab.inventory('[hosts."web-[01:02]"]\nrefresh_interval = 5')

    text = lab.fleet("diff").out

    assert "web-01, web-02: update ~/.claude/settings.json" in text
    assert text.count('+  "refreshInterval": 5,') == 1


def test_escape_codes_in_a_hosts_file_reach_the_terminal_as_text(lab, deployed):
    append(deployed.home / SCRIPT, "# \x1b[2J\x1b]0;title\x07\n")

    text = lab.fleet("diff").out

    assert "\x1b" not in text
    assert r"\x1b[2J" in text


def test_quiet_prints_nothing_until_there_is_a_problem(lab, deployed):
    assert lab.fleet("diff", "-q").out == ""
    (deployed.home / SCRIPT).chmod(0o700)
    files = f"-i {lab.inventory_path} --ssh-config {lab.ssh_config}"
    assert lab.fleet("diff", "-q").out == (
        "web-01  drifted  ~/.claude/statusline.sh has mode 700, not 755\n"
        f"        hint: fleet deploy web-01 {files} puts it right\n"
        "\n"
        "1 host: 1 drifted\n"
    )
