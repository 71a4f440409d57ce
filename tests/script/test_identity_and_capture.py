"""The script's side of the identity guard and of `fleet capture`."""

import json
import subprocess

import pytest

from tests.script.harness import HOSTNAME, files_under, request_capture


def test_on_its_own_machine_an_inherited_hostname_means_nothing(make):
    assert make('badge = "PROD"', hostname=HOSTNAME)(HOSTNAME="other") == "web-01 PROD ~/api Opus"


@pytest.mark.parametrize("has_proc", [True, False])
def test_on_another_machine_it_names_that_one_without_the_badge(make, has_proc):
    script = make('badge = "PROD"', hostname="it's $(touch ran) \\1")
    if not has_proc:
        script.path.write_text(script.path.read_text().replace("/proc/", "/no-proc/"))
    checksum = int(subprocess.check_output(["cksum"], input=HOSTNAME.encode()).split()[0])
    assert script.raw().startswith(f"\x1b[1;{31 + checksum % 6}m{HOSTNAME}?\x1b[0m ~/api")
    assert not (script.home / "ran").exists()


@pytest.mark.parametrize("ending", [b"\n", b""])
def test_a_capture_is_answered_once_and_privately(make, ending):
    script = make()
    answer = request_capture(script)
    payload = json.dumps(script.payload(session_name="año \\ %s"), ensure_ascii=False).encode()
    assert script(payload + ending) == "web-01 ~/api Opus"
    script({"cwd": "/later"})
    assert files_under(answer.parent) == [answer]
    assert answer.read_bytes() == payload + b"\n"
    assert answer.stat().st_mode & 0o777 == 0o600
