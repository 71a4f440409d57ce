"""Who is running fleet, for the state on the hosts."""

import getpass
import os
import socket
import time

from fleet.host.outcome import Signature


def sign(command: str) -> Signature:
    try:
        user = getpass.getuser()
    except (KeyError, OSError):  # a user id with no account, as in a container
        user = f"uid-{os.getuid()}"
    operator = f"{user}@{socket.gethostname().partition('.')[0]}"
    now = time.time_ns()
    return Signature(
        command, operator, time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(now // 10**9)), str(now)
    )
