"""Which hosts share a login: the accounts that `run_as` reaches from it.

They take turns, so they need only one of sshd's MaxSessions, and only the first installs what is missing.
Each has a session of its own, so what one account leaves running cannot read the next one's settings.
"""

from collections import deque
from collections.abc import Sequence

from fleet.inventory.model import Host


def by_login(hosts: Sequence[Host]) -> list[deque[Host]]:
    """In the order of each login's first host."""
    with_accounts = {host.endpoint for host in hosts if host.run_as}
    logins: dict[object, deque[Host]] = {}
    for host in hosts:
        login = host.endpoint if host.endpoint in with_accounts else host.name
        logins.setdefault(login, deque()).append(host)
    return list(logins.values())
