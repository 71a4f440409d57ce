"""Who is running fleet, for the state on the hosts."""

import getpass
import os
import socket
from datetime import UTC, datetime

from fleet.host.outcome import Signature


def sign(command: str) -> Signature:
    try:
        user = getpass.getuser()
    except (KeyError, OSError):  # a user id with no account, as in a container
        user = f"uid-{os.getuid()}"
    operator = f"{user}@{socket.gethostname().partition('.')[0]}"
    return Signature(command, operator, datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"))
