import pytest

from tests.support.results import report


@pytest.fixture
def web(lab):
    host = lab.host("web-01")
    host.stand_in("claude", "echo '2.1.358 (Claude Code)'")
    return host


@pytest.fixture
def deployed(lab, web):
    assert report(lab, "deploy").status == "changed"
    return web
