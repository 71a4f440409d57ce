import pytest

from tests.support.results import client_of, report


@pytest.fixture
def web(lab):
    host = lab.host("web-01")
    host.stand_in("claude", client_of("2.1.358"))
    return host


@pytest.fixture
def deployed(lab, web):
    assert report(lab, "deploy").status == "changed"
    return web
