"""Installed outside the checkout, fleet does its main job."""

import shutil
import site
import subprocess
import sys

import pytest

from tests.support.command import run_fleet
from tests.support.needs import REPOSITORY


def run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout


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
        REPOSITORY, source, ignore=shutil.ignore_patterns(".git", ".venv", ".tools", ".*_cache", "dist")
    )
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    # The dependencies come from the tests' own environment. A folder named in a .pth file has its own
    # .pth files ignored, so the editable checkout stays out of reach.
    [packages] = venv.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(site.getsitepackages()[0])
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    run(venv / "bin/python", "-m", "pip", "install", *options, package(source), cwd=tmp_path)
    shutil.rmtree(source)
    lab.host("web-01")

    runs = [
        run_fleet(*lab.arguments(name), program=venv / "bin/fleet") for name in ("deploy", "verify", "diff")
    ]

    assert [each.code for each in runs] == [0, 0, 0]
    assert "web-01 ~ Opus" in runs[1].out
    where = run(venv / "bin/python", "-c", "from fleet.resources import *; print(TEMPLATES)", cwd=tmp_path)
    assert where.strip() == str(packages / "fleet/templates")
