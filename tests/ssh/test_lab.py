"""The test hosts keep tests away from the machine that runs them."""

import socket
from pathlib import Path

import pytest


def test_a_host_has_its_own_home_and_programs(lab):
    host = lab.host("web", without=["jq"], env={"GREETING": "two words"})
    said = host.run('pwd; echo "$GREETING"; echo $FLEET_SYSTEM_ROOT; command -v jq claude apt-get sudo doas')
    assert said.stdout.splitlines() == [str(host.home), "two words", str(host.system_root)]


def test_a_stand_in_comes_before_the_real_program(lab):
    host = lab.host("web")
    host.stand_in("uname", "echo Plan9")
    assert host.run("uname").stdout == "Plan9\n"


def test_a_stopped_host_refuses(lab):
    host = lab.host("web")
    host.stop()
    assert "Connection refused" in host.run("true").stderr


def test_a_relay_cuts_once(lab):
    relay = lab.relay(lab.host("web"), delay=0.01)
    relay.cut_after(100)
    assert lab.ssh("web", "true").returncode == 255
    assert relay.sent == 100
    assert lab.ssh("web", "echo back").stdout == "back\n"


@pytest.mark.root
def test_a_machine_is_a_world_of_its_own(lab):
    machine = lab.machine("db", hostname="db-07", login="lab-deploy")
    machine.path("/etc/lab-mark").write_text("inside\n")
    machine.as_root("mount -t tmpfs -o size=4k small /srv")
    said = machine.run("hostname; id -un; cat /etc/lab-mark; command -v claude; ls -d /etc/claude-code")
    assert said.stdout.split() == ["db-07", "lab-deploy", "inside"]
    assert machine.as_root("ls -A /root").stdout == ""
    assert socket.gethostname() != "db-07"
    assert not Path("/etc/lab-mark").exists()
    assert "lab-deploy" not in Path("/etc/passwd").read_text()
