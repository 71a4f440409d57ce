import json
import shutil
import socket
from pathlib import Path

import pytest

from tests.support.results import OWN_SCRIPT, OWN_SETTINGS, SCRIPT, SETTINGS, STATE, report, snapshot, write

COMMANDS = [["deploy"], ["diff"], ["verify"], ["rollback", "web-01"], ["remove", "web-01"]]


def replace_in_state(host, old, new):
    path = host.home / STATE
    path.write_text(path.read_text().replace(old, new))


def change_state(host, **members):
    path = host.home / STATE
    path.write_text(json.dumps(json.loads(path.read_text()) | members))


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda host: write(host.home / STATE, '{"format": 1, "na'), "is damaged"),
        (lambda host: write(host.home / STATE, ""), "is damaged"),
        (lambda host: change_state(host, items={"~/x": {"kind": "script"}}), "items.~/x.agent is missing"),
        (lambda host: replace_in_state(host, r"\"type\":", "oops"), "does not match its hash"),
        (lambda host: change_state(host, format=4), "from a newer fleet"),
        (lambda host: change_state(host, items={"~/x": {"kind": "motd"}}), "kind motd, from a newer fleet"),
        (lambda host: change_state(host, format=1, files={"~/x": 7}), "is damaged"),
    ],
    ids=["cut", "empty", "incomplete", "altered", "newer", "newer kind", "old and wrong"],
)
def test_unreadable_or_newer_state_fails_every_command_and_nothing_is_touched(lab, deployed, damage, words):
    good = (deployed.home / STATE).read_bytes()
    damage(deployed)
    lab.inventory('[hosts.web-01]\nbadge = "NEW"')
    before = snapshot(deployed.home, times=True)

    for command in COMMANDS:
        result = report(lab, *command)
        assert result.verdict == ("failed", 1)
        assert words in result.said("state")

    assert snapshot(deployed.home, times=True) == before
    write(deployed.home / STATE, good)
    assert report(lab, "deploy").status == "changed"
    report(lab, "remove", "web-01")
    assert snapshot(deployed.home) == {}


def test_a_host_deployed_under_another_name_is_refused_until_it_is_adopted(lab, deployed):
    lab.inventory('[hosts.db-01]\naddress = "web-01"')
    before = snapshot(deployed.home, times=True)

    for command in ["deploy"], ["diff"], ["verify"], ["remove", "db-01"]:
        assert "deployed as web-01, not as db-01" in report(lab, *command).said("identity")

    assert snapshot(deployed.home, times=True) == before
    assert "run fleet deploy --adopt db-01" in report(lab, "deploy", "--adopt", "--dry-run").said("drift")
    assert report(lab, "deploy", "--adopt").lines == {"claude": "db-01 ~ Opus"}
    assert report(lab, "verify").status == "ok"
    assert "starts with web-01 again, not with db-01" in report(lab, "rollback", "db-01").said("identity")


def test_an_address_that_leads_to_another_machine_fails_before_anything_is_written(lab):
    host = lab.host("db", env={"FLEET_HOSTNAME": "db-prod-02"})
    stage = '[hosts.stage]\naddress = "db"\n'

    for more in 'hostname = "db-staging-01"', "[hosts.db-prod-02]":
        lab.inventory(stage + more)
        result = report(lab, "deploy", "stage")
        assert (result.checks("error"), result.hostname, snapshot(host.home)) == (
            {"identity"},
            "db-prod-02",
            {},
        )

    lab.inventory(stage)
    assert all(
        "stage calls itself db-prod-02" in report(lab, each).said("identity") for each in ("diff", "deploy")
    )


@pytest.mark.root
def test_on_a_clone_the_line_names_the_real_machine_and_only_adopt_deploys(lab):
    machine = lab.machine("web-01")
    lab.inventory('[hosts.web-01]\nbadge = "PROD"')
    report(lab, "deploy")

    machine.as_root("hostname clone-7.example.com")

    line = machine.run(f"~/{SCRIPT}", input="{}\n").stdout
    assert "clone-7?" in line
    assert "PROD" not in line
    assert "the machine that answered is clone-7, but its files were deployed on web-01" in report(
        lab, "deploy"
    ).said("identity")
    assert report(lab, "deploy", "--adopt").status == "changed"
    assert report(lab, "verify").status == "ok"


@pytest.mark.root
def test_without_check_identity_the_hostname_may_wander(lab):
    machine = lab.machine("laptop")
    lab.inventory("[hosts.laptop]\ncheck_identity = false")
    report(lab, "deploy")

    machine.as_root("hostname dhcp-17")

    assert report(lab, "verify").lines == {"claude": "laptop ~ Opus"}
    assert report(lab, "deploy").status == "ok"


def test_a_script_copied_from_another_machine_fails_on_identity(lab, deployed):
    script = deployed.home / SCRIPT
    hostname = socket.gethostname().partition(".")[0]
    assert f"={hostname}\n" in script.read_text().replace("'", "")
    script.write_text(
        script.read_text().replace(f"={hostname}\n", "=other\n").replace(f"'{hostname}'\n", "other\n")
    )

    assert report(lab, "verify").checks("error") == {"identity"}


def test_a_home_in_state_format_1_opens_whole(lab, web):
    """The fixture is frozen: it is what two deploys wrote in format 1."""
    shutil.copytree(Path(__file__).with_name("format-1"), web.home, dirs_exist_ok=True)
    (web.home / SCRIPT).chmod(0o755)
    lab.inventory("[hosts.web-01]\ncheck_identity = false")

    assert report(lab, "diff").status == "outdated"
    assert report(lab, "rollback", "web-01").status == "changed"
    assert "echo web-01 first" in (web.home / SCRIPT).read_text()
    assert report(lab, "remove", "web-01").status == "changed"

    assert (web.home / SCRIPT).read_text() == OWN_SCRIPT
    assert (web.home / SETTINGS).read_text() == OWN_SETTINGS


def test_the_look_in_state_format_1_is_read(lab, web):
    shutil.copytree(Path(__file__).with_name("format-1"), web.home, dirs_exist_ok=True)
    (web.home / SCRIPT).chmod(0o755)
    look = '{"color": "cyan", "badge": "OLD", "layout": "standard", "theme": "default", "style": "plain"}'
    replace_in_state(web, '"label":', f'"look": {look}, "label":')
    lab.inventory('[hosts.web-01]\ncheck_identity = false\ncolor = "cyan"')

    assert "the inventory has changed: badge OLD -> none " in report(lab, "diff").said("drift")
