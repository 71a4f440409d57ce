import os
from pathlib import Path

import pytest

from tests.support.command import run_fleet
from tests.support.machines import run_without_account
from tests.support.servers import real_programs


def test_the_demo_tells_its_story_and_leaves_nothing(tmp_path):
    run = run_fleet("demo", env={"TMPDIR": str(tmp_path)})

    assert (run.code, run.err) == (0, "")
    totals = [line for line in run.out.splitlines() if line.startswith("3 hosts: ")]
    assert totals == [
        "3 hosts: 3 changed",
        "3 hosts: 3 ok",
        "3 hosts: 2 ok, 1 drifted",
        "3 hosts: 2 ok, 1 changed",
    ]
    assert "\n-echo hello\n" in run.out
    assert ("could not be asked" in run.out, str(tmp_path) in run.out) == (False, False)
    assert [*tmp_path.iterdir(), *Path(os.environ["HOME"]).iterdir()] == []


def test_the_demo_runs_on_a_machine_without_jq_or_ssh(tmp_path):
    for name in real_programs().keys() - {"jq"}:
        (tmp_path / name).symlink_to(real_programs()[name])

    run = run_fleet("demo", env={"PATH": str(tmp_path)})

    assert run.code == 0, run.out
    assert "This machine has no jq" in run.out


@pytest.mark.root
def test_the_demo_runs_under_a_user_id_without_an_account():
    run = run_without_account("demo")

    assert (run.code, run.err) == (0, ""), run.out
