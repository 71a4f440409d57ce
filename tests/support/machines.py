"""A whole throw-away machine: its own hostname, accounts, packages, mounts and processes. Needs root."""

import os
import shlex
import signal
import subprocess
from pathlib import Path

from tests.support.command import FLEET, run_fleet
from tests.support.needs import need_program, need_tool
from tests.support.servers import Server

BOOT = Path(__file__).with_name("boot.sh")
ROOT_ENVIRONMENT = {
    "PATH": "/usr/sbin:/usr/bin:/sbin:/bin",
    "HOME": "/root",
    "DEBIAN_FRONTEND": "noninteractive",
}


class Machine(Server):
    def start(self, hostname, sshd_config, openssh):
        self.hostname = hostname
        self.folder.chmod(0o755)
        self._configure("/etc/lab", sshd_config, "Subsystem sftp internal-sftp\n")
        namespaces = ["--uts", "--mount", "--pid", "--fork", "--kill-child"]
        sshd = [openssh / "bin/sshd", openssh] if openssh else [need_program("sshd")]
        self._launch(need_program("unshare"), *namespaces, BOOT, self.folder, hostname, *sshd)
        self._pid = int((self.folder / "pid").read_text())
        self._inside = ["nsenter", f"--target={self._pid}", "-m", "-u", "-p", "-r", "-w"]
        if self.user != "root":
            self.add_account(self.user)

    def stop(self):
        if self._process and self._process.poll() is None:
            # The end of a namespace's first process ends all the others, and then unshare.
            os.kill(int((self.folder / "pid").read_text()), signal.SIGKILL)
            self._process.wait()

    @property
    def home(self):
        return self.path("/root" if self.user == "root" else f"/home/{self.user}")

    def path(self, inside):
        """That file as seen from outside, while the machine runs.

        From outside, an absolute link leads to the real machine: follow those with `as_root` or `run`.
        """
        return Path(f"/proc/{self._pid}/root", str(inside).lstrip("/"))

    def mount(self, folder, inside, program=("mount", "--bind")):
        """Show a folder of the real machine there, as NFS would."""
        target = self.folder / "layers/root" / inside.lstrip("/")
        subprocess.run(["nsenter", f"--target={self._pid}", "-m", "-p", *program, folder, target], check=True)

    def as_root(self, command, input="", check=True):
        done = subprocess.run(
            [*self._inside, "sh", "-c", command],
            env=ROOT_ENVIRONMENT,
            input=input,
            capture_output=True,
            encoding="utf-8",
        )
        assert not check or done.returncode == 0, f"{command}: {done.stdout}{done.stderr}"
        return done

    def add_other_systems_programs(self):
        """Dropbear, ksh93, dnf, zypper and pacman, with the tools that make their repositories."""
        pack = ["tar", "-c", "-C", need_tool("debian/root"), "."]
        with subprocess.Popen(pack, stdout=subprocess.PIPE) as packing:
            # Unpacked inside, where no link can lead to the real machine.
            unpack = [*self._inside, "tar", "-x", "--skip-old-files", "--keep-directory-symlink", "-C", "/"]
            subprocess.run(unpack, stdin=packing.stdout, env=ROOT_ENVIRONMENT, check=True)

    def add_account(self, name, password=None, shell="/bin/bash"):
        """Add it, or change the one that is there; the lab's key opens it. Returns its home."""
        both = shlex.join(["-s", str(shell), name])
        self.as_root(f"usermod {both} || useradd -m -p '*' {both}")
        if password is not None:
            self.as_root("chpasswd --crypt-method SHA512", input=f"{name}:{password}\n")
        return self.path("/root" if name == "root" else f"/home/{name}")


def run_without_account(*arguments):
    """Run fleet as a container's `--user` does: under a user id with no account, name or home."""
    unset = ["-u", "USER", "-u", "LOGNAME", "-u", "LNAME", "-u", "USERNAME", "-u", "HOME"]
    as_nobody = [need_program("unshare"), "--map-user=54321", "--map-group=54321"]
    return run_fleet(*unset, *as_nobody, FLEET, *arguments, program="env")
