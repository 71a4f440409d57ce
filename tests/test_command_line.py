import subprocess
from pathlib import Path

import pytest

from tests.support.command import FLEET, run_fleet
from tests.support.needs import REPOSITORY

EXAMPLE = REPOSITORY / "inventory.example.toml"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [("deplyo", "did you mean `fleet deploy`?"), ("-v hosts", "options go after the command")],
)
def test_a_slip_is_explained(arguments, words):
    run = run_fleet(*arguments.split())

    assert run.code == 2
    assert words in run.err


def test_hosts_counts_the_whole_inventory():
    assert "\n1 of 8 hosts in " in run_fleet("hosts", "web-01", "-i", EXAMPLE).out


def test_a_full_disk_behind_stdout_is_one_line():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([FLEET, "hosts", "-i", EXAMPLE], stdout=full, stderr=subprocess.PIPE, text=True)

    assert (done.returncode, done.stderr) == (1, "error: No space left on device\n")
