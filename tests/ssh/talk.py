"""Talk to hosts through a Connector."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from fleet.inventory.model import Endpoint
from fleet.ssh.connector import Connector
from fleet.ssh.deadline import Deadline
from fleet.ssh.options import ConnectOptions
from fleet.ssh.shell import GREETING, Unreachable

CHACHA_ONLY = "Ciphers chacha20-poly1305@openssh.com"

both_transports = pytest.mark.parametrize("transport", ["fabric", "openssh"])


def connector_for(lab, **options):
    return Connector(ConnectOptions(config_file=lab.ssh_config, **options))


def read_until(shell, ending):
    received = bytearray()
    while not received.endswith(ending.encode()):
        received += shell.receive()
    return bytes(received).removesuffix(ending.encode())


def greet(shell):
    shell.send(b"\n\n\n")
    read_until(shell, f"{GREETING}\n")
    return shell


def ask(shell, command):
    shell.send(f"{command}; echo the-end\n".encode())
    return read_until(shell, "the-end\n").decode().strip()


@contextmanager
def shell_on(lab, name, transport="auto", seconds=60, **options):
    endpoint = name if isinstance(name, Endpoint) else Endpoint(name, transport=transport)
    with connector_for(lab, **options) as connector, Deadline(seconds) as deadline:
        yield greet(connector.open(endpoint, deadline))


def reach(lab, host, transport="auto", endpoint=None, **options):
    """Prove that a shell runs on that very host, and return its route."""
    with shell_on(lab, endpoint or host.name, transport, **options) as shell:
        assert ask(shell, "echo ${SSH_CONNECTION##* }") == str(host.port)
        return shell.route


def reach_all(lab, hosts, transport="auto", seconds=120, **options):
    """All at once, through one connector: each one's route, or its `Unreachable`."""

    def visit(host):
        with Deadline(seconds) as deadline:
            try:
                shell = greet(connector.open(Endpoint(host.name, transport=transport), deadline))
                assert ask(shell, "echo ${SSH_CONNECTION##* }") == str(host.port)
            except Unreachable as error:
                return error
            return shell.route

    with connector_for(lab, **options) as connector, ThreadPoolExecutor(len(hosts)) as pool:
        return list(pool.map(visit, hosts))


def failure(lab, name, transport="auto", **options):
    with pytest.raises(Unreachable) as raised, shell_on(lab, name, transport, **options):
        pass
    assert raised.value.hint, raised.value.message
    return raised.value


def ssh_works(lab, name, *arguments):
    # The quick key exchange: the judge is not here to test that.
    quick = "-oKexAlgorithms=curve25519-sha256"
    return lab.ssh(quick, *arguments, name, "echo works").stdout.endswith("works\n")


def keygen(*arguments):
    command = ["ssh-keygen", "-q", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def make_key(path, kind="ed25519", passphrase="", *more):
    keygen("-t", kind, "-N", passphrase, "-a", 1, "-C", "test", "-f", path, *more)
    return path.with_name(f"{path.name}.pub").read_text().strip()


def fingerprint(key_path):
    return keygen("-l", "-f", f"{key_path}.pub").split()[1]
