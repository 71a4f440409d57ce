"""The demo's hosts, and the SSH configuration that reaches them and leaves ~/.ssh unread."""

import os
import pwd
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import paramiko

from fleet.demo.server import Server

# fleet asks `ssh -G` what its configuration means. Where ssh cannot run, this gives the same answers.
_SSH_STAND_IN = {"ssh": 'for host; do :; done; cat "${0%/*}/../$host.resolved"'}
_CLIENT_STAND_IN = 'if [ "$1" = doctor ]; then echo "Auto-update channel: stable"; else echo 9.9.9; fi'


@contextmanager
def running_hosts(folder: Path, names: list[str]) -> Iterator[Path]:
    """Each has `folder/NAME` for its home. Yields the SSH configuration."""
    key = paramiko.ECDSAKey.generate()
    key.write_private_key_file(str(folder / "key"))
    own_path = os.environ.get("PATH", os.defpath)
    # First on the PATH, so that the demo never runs a real client.
    stand_ins = {"claude": _CLIENT_STAND_IN} | ({} if _ssh_runs() else _SSH_STAND_IN)
    for program, script in stand_ins.items():
        write(folder / "bin" / program, f"#!/bin/sh\n{script}\n", 0o755)
    with ExitStack() as running:
        os.environ["PATH"] = path = f"{folder / 'bin'}:{own_path}"
        running.callback(os.environ.update, PATH=own_path)
        config = ""
        for name in names:
            (folder / name).mkdir()
            environment = {"HOME": str(folder / name), "PATH": path, "FLEET_SYSTEM_ROOT": str(folder)}
            server = running.enter_context(closing(Server(key, environment)))
            keywords = _keywords(folder, name, server)
            config += f"Host {name}\n" + "".join(f'  {word} "{value}"\n' for word, value in keywords.items())
            write(
                folder / f"{name}.resolved", "".join(f"{word} {value}\n" for word, value in keywords.items())
            )
        yield write(folder / "ssh_config", config)


def _ssh_runs() -> bool:
    try:
        pwd.getpwuid(os.getuid())  # ssh refuses a user id that has no account
    except KeyError:
        return False
    return shutil.which("ssh") is not None


def _keywords(folder: Path, name: str, server: Server) -> dict[str, object]:
    known = f"[127.0.0.1]:{server.port} {server.host_key.get_name()} {server.host_key.get_base64()}\n"
    return {
        "hostname": "127.0.0.1",
        "port": server.port,
        "user": "demo",
        "identityfile": folder / "key",
        "identityagent": "none",
        "userknownhostsfile": write(folder / f"{name}.known_hosts", known),
        "globalknownhostsfile": "/dev/null",
        "hostkeyalgorithms": server.host_key.get_name(),
        "kexalgorithms": "ecdh-sha2-nistp256",
        "ciphers": "aes128-ctr",
        "macs": "hmac-sha2-256",
    }


def write(path: Path, text: str, mode: int = 0o600) -> Path:
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    path.chmod(mode)
    return path
