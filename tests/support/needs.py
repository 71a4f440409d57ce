"""What a test needs from the machine."""

import os
import shutil
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]
TOOLS = REPOSITORY / ".tools"
PAYLOADS = REPOSITORY / "tests" / "payloads"


def need(present, what):
    """Skip the test without it; in CI, where nothing may be skipped, fail."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def need_program(name):
    path = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin:/sbin")
    need(path, name)
    return path


def need_tool(path):
    """A file or folder that tests/setup puts under .tools."""
    need((TOOLS / path).exists(), f".tools/{path}")
    return (TOOLS / path).resolve()
