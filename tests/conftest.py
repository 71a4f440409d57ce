import os
import signal
from functools import cache

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A run in the background ignores SIGINT, and would pass that on to the fleet that a test interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)
# Hundreds of tests start fleet, which would compile itself anew each time.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

pytest.register_assert_rewrite("tests.support", "tests.script.harness")

from tests.support.hosts import Lab  # noqa: E402
from tests.support.installing import RELEASES, install_release  # noqa: E402
from tests.support.needs import need  # noqa: E402


def pytest_runtest_setup(item):
    if item.get_closest_marker("root"):
        need(os.geteuid() == 0, "root")


@pytest.fixture(autouse=True)
def scratch_environment(tmp_path_factory, monkeypatch):
    """Keep every test away from the real home, its agent and its fleet settings."""
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("operator")))
    for name in list(os.environ):
        if name.startswith(("FLEET_", "XDG_", "CLAUDE", "VERBOO", "ANTHROPIC", "SSH_")) or name == "NO_COLOR":
            monkeypatch.delenv(name)


@pytest.fixture
def lab(tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("lab")) as lab:
        yield lab


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """Gives the `fleet` program of a released version."""
    return cache(lambda version: install_release(version, tmp_path_factory.mktemp("released")) / "fleet")


@pytest.fixture(scope="module", params=RELEASES)
def released(request, release):
    """That program, of each release in turn."""
    return release(request.param)
