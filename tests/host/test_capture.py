import json
import subprocess

import pytest

from tests.support.command import FLEET, run_fleet
from tests.support.needs import PAYLOADS
from tests.support.results import SCRIPT, STATE_DIR, report, snapshot
from tests.support.servers import wait_until


@pytest.fixture
def capturing(lab, deployed):
    with subprocess.Popen([FLEET, *lab.arguments("capture", "web-01")], stdout=subprocess.PIPE) as fleet:
        wait_until((deployed.home / STATE_DIR / "capture/request").exists, "the request")
        yield fleet
        fleet.kill()


def test_the_next_payload_is_printed_ready_for_preview(deployed, capturing, tmp_path):
    payload = (PAYLOADS / "2.1.358-reply.json").read_text()
    assert (deployed.home / STATE_DIR / "capture").stat().st_mode & 0o077 == 0

    line = deployed.run(f"~/{SCRIPT}", input=payload).stdout

    printed = capturing.communicate()[0]
    assert (capturing.returncode, json.loads(printed)) == (0, json.loads(payload))
    assert "web-01" in line
    assert not (deployed.home / STATE_DIR / "capture").exists()
    (tmp_path / "payload.json").write_bytes(printed)
    model = json.loads(payload)["model"]["display_name"]
    assert model in run_fleet("preview", "--layout", "standard", "--payload", tmp_path / "payload.json").out


def test_a_verify_meanwhile_is_not_taken_for_a_client(lab, deployed, capturing):
    assert report(lab, "verify").status == "ok"
    assert (deployed.home / STATE_DIR / "capture/request").exists()


def test_the_request_goes_when_the_connection_does(deployed, capturing):
    capturing.kill()

    wait_until(lambda: not (deployed.home / STATE_DIR / "capture").exists(), "the host to tidy up")


def test_a_time_out_leaves_nothing_behind(lab, deployed):
    before = snapshot(deployed.home)

    run = lab.fleet("capture", "web-01", "--wait", 1)

    assert (run.code, run.out) == (1, "")
    assert "no client ran the status line within 1 s" in run.err
    assert snapshot(deployed.home) == before


def test_a_host_that_was_never_deployed_is_not_waited_for(lab, web):
    assert "never deployed" in report(lab, "capture", "web-01").said("script")


def test_a_second_capture_leaves_the_first_its_request(lab, deployed, capturing):
    assert "another capture is waiting" in report(lab, "capture", "web-01").said("live")
    assert (deployed.home / STATE_DIR / "capture/request").exists()
