"""Install a copy of fleet outside the checkout."""

import site
import subprocess
import sys

from tests.support.needs import REPOSITORY, need

RELEASES = {"0.1.0": "18a40a0", "0.2.0": "b895864", "0.3.0": "84fab8e"}


def run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout


def install(package, venv):
    """Returns the folder of its programs."""
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    # The dependencies come from the tests' own environment. A folder named in a .pth file has its own
    # .pth files ignored, so the editable checkout stays out of reach.
    [packages] = venv.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(site.getsitepackages()[0])
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    run(venv / "bin/python", "-m", "pip", "install", *options, package, cwd=venv.parent)
    return venv / "bin"


def install_release(version, folder):
    """From the repository's own history, with its source in `folder / "source"`."""
    commit = RELEASES[version]
    archive = subprocess.run(["git", "archive", commit], cwd=REPOSITORY, capture_output=True)
    need(archive.returncode == 0, f"the commit {commit} in the repository's history")
    (folder / "source").mkdir()
    subprocess.run(["tar", "-x"], cwd=folder / "source", input=archive.stdout, check=True)
    return install(folder / "source", folder / "venv")
