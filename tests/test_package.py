"""Installed outside the checkout, fleet does its main job."""

import shutil
import sys

import pytest

from tests.support.command import run_fleet
from tests.support.installing import install, run
from tests.support.needs import REPOSITORY


def wheel(source):
    run(sys.executable, "-m", "build", "--no-isolation", source)  # by way of the sdist
    return next(source.glob("dist/*.whl"))


def git_url(source):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in ["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "test"]:
        run("git", *command, cwd=source)
    return f"git+file://{source}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_deploy_verify_and_diff_work_from(package, lab, tmp_path):
    source, venv = tmp_path / "source", tmp_path / "venv"
    shutil.copytree(
        REPOSITORY,
        source,
        ignore=shutil.ignore_patterns(".git", ".venv", ".tools", ".*_cache", "dist", "node_modules"),
    )
    install(package(source), venv)
    shutil.rmtree(source)
    lab.host("web-01")

    runs = [
        run_fleet(*lab.arguments(name), program=venv / "bin/fleet") for name in ("deploy", "verify", "diff")
    ]

    assert [each.code for each in runs] == [0, 0, 0]
    assert "web-01 ~ Opus" in runs[1].out
    where = run(
        venv / "bin/python", "-c", "from fleet.catalogue.resources import *; print(TEMPLATES)", cwd=tmp_path
    )
    [packages] = venv.glob("lib/*/site-packages")
    assert where.strip() == str(packages / "fleet/templates")
