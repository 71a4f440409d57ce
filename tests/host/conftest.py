import pytest

from tests.host.sudo import PASSWORD
from tests.support.results import client_of, report, write


@pytest.fixture
def web(lab):
    host = lab.host("web-01")
    host.stand_in("claude", client_of("2.1.358"))
    return host


@pytest.fixture
def deployed(lab, web):
    assert report(lab, "deploy").status == "changed"
    return web


@pytest.fixture
def guarded(lab):
    """A machine with real sudo and doas, where a stand-in for apt-get brings jq back, if it runs as root."""
    machine = lab.machine("web-01", login="ann")
    machine.add_account("ann", password=PASSWORD)
    machine.add_account("agent")
    machine.as_root("mv /usr/bin/jq /usr/bin/jq.away; rm /usr/bin/apt-get")
    write(machine.path("/usr/bin/apt-get"), "#!/bin/sh\nmv /usr/bin/jq.away /usr/bin/jq\n", 0o755)
    return machine
