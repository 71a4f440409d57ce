"""A real sshd on a loopback port, and the host that it makes with a scratch home."""

import functools
import os
import pwd
import shutil
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from tests.support.needs import need_program

# All that a scratch host has: no agent, package manager, sudo, doas or su.
PROGRAMS = """
    [ awk base64 basename bash cat chgrp chmod chown cksum cmp comm cp cut dash date dd df diff dirname du
    echo env expr false find getconf getent git grep gzip head hostname id jq kill ln locale ls md5sum mkdir
    mkfifo mktemp mv nice nohup nproc od paste pgrep printenv printf ps pwd readlink realpath rm rmdir script
    sed seq setsid sh sha1sum sha256sum sleep sort stat stty sync tail tar tee test timeout touch tr true tty
    uname uniq uptime wc which whoami xargs yes
"""

SSHD_CONFIG = """\
Include "{folder}/sshd_config.test"
ListenAddress 127.0.0.1:{port}
HostKey "{folder}/host_key"
AuthorizedKeysFile "{folder}/authorized_keys"
PidFile none
UsePAM no
UseDNS no
StrictModes no
PermitUserRC no
PermitRootLogin yes
PrintLastLog no
KbdInteractiveAuthentication no
"""


def new_key(path):
    """Write an Ed25519 pair at `path` and `path.pub`, and return the public line."""
    key = Ed25519PrivateKey.generate()
    path.touch(0o600)
    path.write_bytes(
        key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH, serialization.NoEncryption()
        )
    )
    public = key.public_key().public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH)
    Path(f"{path}.pub").write_bytes(public + b"\n")
    return public.decode()


def wait_until(condition, what, seconds=60):
    give_up = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < give_up, f"waited in vain for {what}"
        time.sleep(0.005)


def descendants(pid):
    children = []
    with suppress(OSError):  # it may end meanwhile
        for task in Path(f"/proc/{pid}/task").iterdir():
            children += map(int, (task / "children").read_text().split())
    return [each for child in children for each in (child, *descendants(child))]


@functools.cache
def real_programs():
    found = {
        name: shutil.which(name, path="/usr/bin:/bin") or shutil.which(name) for name in PROGRAMS.split()
    }
    return {name: path for name, path in found.items() if path}


class Server:
    """What scratch hosts and machines share."""

    def __init__(self, lab, name, user):
        self.lab, self.name, self.user = lab, name, user
        self.folder = lab.directory / "hosts" / name
        self.folder.mkdir(parents=True)
        self.host_key = new_key(self.folder / "host_key")
        self.authorized_keys = self.folder / "authorized_keys"
        self.authorized_keys.write_text(lab.public_key + "\n")
        self._log = self.folder / "sshd.log"
        self._process = None
        # Bound but not listening: sshd can share the port, and nobody else gets it, even after `stop`.
        self._reservation = socket.socket()
        self._reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._reservation.bind(("127.0.0.1", 0))
        self.port = self._reservation.getsockname()[1]

    @property
    def log(self):
        return self._log.read_text()

    @property
    def logins(self):
        return self.log.count("Accepted ")

    def run(self, command, input=""):
        """Run it in the home through plain ssh, past any relay."""
        # sshd starts a command in the account's real home, whatever HOME says.
        return self.lab.ssh("-p", self.port, self.name, f"cd; {command}", input=input)

    def stop(self):
        """End the server and every session on it."""
        if self._process and self._process.poll() is None:
            for pid in [*descendants(self._process.pid), self._process.pid]:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            self._process.wait()

    def close(self):
        self.stop()
        self._reservation.close()

    def _configure(self, seen_as, test_settings, own_settings):
        # sshd takes a keyword's first value, and a Match block ends with its file.
        (self.folder / "sshd_config.test").write_text(test_settings.replace("{port}", str(self.port)) + "\n")
        common = SSHD_CONFIG.format(folder=seen_as, port=self.port)
        (self.folder / "sshd_config").write_text(common + own_settings)

    def _launch(self, *command):
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"},
                start_new_session=True,
            )
        wait_until(lambda: "Server listening" in self.log or self._process.poll() is not None, "sshd")
        assert self._process.poll() is None, self.log


class ScratchHost(Server):
    """The user who runs the tests, with another home and PATH.

    PATH is `bin`, empty at first, then links to the real programs. They are apart so that
    writing a stand-in can never go through a link and overwrite the real one.
    """

    def __init__(self, lab, name):
        super().__init__(lab, name, pwd.getpwuid(os.getuid()).pw_name)
        self.home, self.bin = self.folder / "home", self.folder / "bin"
        self.system_root, self._links = self.folder / "system", self.folder / "links"
        for folder in self.home, self.bin, self.system_root, self._links:
            folder.mkdir()

    def start(self, without, env, sshd_config, sftp):
        sshd = need_program("sshd")
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)
        for program in real_programs().keys() - set(without):
            self.add_program(program)
        self.environment = {
            "HOME": str(self.home),
            "PATH": f"{self.bin}:{self._links}",
            "FLEET_SYSTEM_ROOT": str(self.system_root),
        } | (env or {})
        settings = "PasswordAuthentication no\n"
        settings += (
            "SetEnv " + " ".join(f'"{name}={value}"' for name, value in self.environment.items()) + "\n"
        )
        if sftp:
            settings += f"Subsystem sftp internal-sftp -d {self.home}\n"
        self._configure(self.folder, sshd_config, settings)
        self._launch(sshd, "-D", "-e", "-f", self.folder / "sshd_config")

    def stand_in(self, program, script):
        """Put a sh script ahead of, or in place of, the real program."""
        path = self.bin / program
        path.unlink(missing_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return path

    def add_program(self, program, path=None):
        (self._links / program).unlink(missing_ok=True)
        (self._links / program).symlink_to(path or real_programs()[program])

    def remove_program(self, program):
        for folder in self.bin, self._links:
            (folder / program).unlink(missing_ok=True)
