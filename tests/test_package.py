"""Installed outside the checkout, fleet does its main job."""

import re
import shutil
import sys
import tempfile

import pytest

from tests.support.command import run_fleet
from tests.support.installing import install, run
from tests.support.needs import REPOSITORY

STATUS_LINE = 'sh -c "$(jq -r .statusLine.command .claude/settings.json)"'


def wheel(source):
    run(sys.executable, "-m", "build", "--no-isolation", source)  # by way of the sdist
    return next(source.glob("dist/*.whl"))


def git_url(source):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in ["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "test"]:
        run("git", *command, cwd=source)
    return f"git+file://{source}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_three_hosts_in_two_commands_then_one_more_and_one_less_from(package, lab, tmp_path):
    source, venv = tmp_path / "source", tmp_path / "venv"
    shutil.copytree(
        REPOSITORY,
        source,
        ignore=shutil.ignore_patterns(".git", ".venv", ".tools", ".*_cache", "dist", "node_modules"),
    )
    install(package(source), venv)
    shutil.rmtree(source)
    # By cksum alone, db and staging are both magenta, and so is blog.
    hosts = {name: lab.host(name) for name in ("app", "db", "staging", "blog")}

    def fleet(*arguments):
        """Each from a new folder."""
        folder, variables = tempfile.mkdtemp(dir=tmp_path), {"FLEET_SSH_CONFIG": str(lab.ssh_config)}
        done = run_fleet(*arguments, cwd=folder, env=variables, program=venv / "bin/fleet")
        assert done.code == 0, done.out + done.err
        assert not re.search("look alike|share the colour", done.out)

    def colors_shown():
        """Each host's name, as its own settings draw it."""
        drawn = {name: host.run(STATUS_LINE, input="{}").stdout for name, host in hosts.items()}
        return {
            name: re.match(rf"\x1b\[([\d;]+)m{name}\x1b", line)[1] for name, line in drawn.items() if line
        }

    fleet("add", "app", "db", "staging")
    fleet("deploy")
    first = colors_shown()
    assert (list(first), len(set(first.values()))) == (["app", "db", "staging"], 3)

    fleet("remove", "--forget", "db")
    fleet("add", "blog")
    for command in "deploy", "verify", "diff":
        fleet(command)
    then = colors_shown()
    assert then.pop("blog") not in first.values()
    assert then == {name: first[name] for name in ("app", "staging")}
    where = run(
        venv / "bin/python", "-c", "from fleet.catalogue.resources import *; print(TEMPLATES)", cwd=tmp_path
    )
    [packages] = venv.glob("lib/*/site-packages")
    assert where.strip() == str(packages / "fleet/templates")
