"""The lab: real SSH hosts on loopback, with the configuration and inventory that reach them."""

import subprocess
from contextlib import ExitStack
from pathlib import Path

from tests.support.command import run_fleet
from tests.support.machines import Machine
from tests.support.needs import need_program
from tests.support.relay import Relay
from tests.support.servers import ScratchHost, new_key

CONNECTING_COMMANDS = {"deploy", "diff", "verify", "rollback", "remove", "capture", "pull"}


class Lab:
    def __init__(self, directory):
        self.directory = Path(directory)
        self.directory.mkdir(parents=True, exist_ok=True)
        self.hosts = {}
        self.ssh_config = self.directory / "ssh_config"
        self.known_hosts = self.directory / "known_hosts"
        self.inventory_path = self.directory / "inventory.toml"
        self.key = self.directory / "id_ed25519"
        self.public_key = new_key(self.key)
        self.known_hosts.touch()
        self._ports = {}
        self._own_settings = ""
        self._own_inventory = False
        self._running = ExitStack()
        self._write_ssh_config()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._running.close()

    def host(self, name, without=(), env=None, sshd_config="", sftp=True):
        """A host for any user. `without` names the programs it lacks; `sshd_config` beats the lab's own."""
        host = ScratchHost(self, name)
        self._running.callback(host.close)
        host.start([without] if isinstance(without, str) else without, env, sshd_config, sftp)
        self._list(host, host.port)
        return host

    def machine(self, name, hostname=None, login="root", sshd_config="", openssh=None):
        """A machine of its own, for tests marked `root`. The account `login` is made for it.

        `openssh` is the folder of another OpenSSH release, whose server it then runs.
        """
        machine = Machine(self, name, login)
        self._running.callback(machine.close)
        machine.start(hostname or name, sshd_config, openssh)
        self._list(machine, machine.port)
        return machine

    def relay(self, host, delay=0):
        """From now on the host's name leads through this relay. `delay` is the round trip in seconds."""
        relay = Relay(host.port, delay)
        self._running.callback(relay.close)
        self._list(host, relay.port)
        return relay

    def configure(self, text):
        """Put these lines at the top of the SSH configuration, where they beat all others."""
        self._own_settings = f"{text}\nMatch all\n{self._own_settings}"
        self._write_ssh_config()

    def inventory(self, text):
        self._own_inventory = True
        self.inventory_path.write_text(text, encoding="utf-8")
        return self.inventory_path

    def arguments(self, command, *arguments):
        """What follows `fleet` on the command line, for a test that starts the process itself."""
        if not self._own_inventory:
            self.inventory_path.write_text("".join(f'[hosts."{name}"]\n' for name in self.hosts))
        connection = ["--ssh-config", self.ssh_config] if command in CONNECTING_COMMANDS else []
        return [str(each) for each in (command, "-i", self.inventory_path, *connection, *arguments)]

    def fleet(self, command, *arguments, env=None):
        return run_fleet(*self.arguments(command, *arguments), env=env)

    def ssh(self, *arguments, input=""):
        """Plain ssh, which never prompts."""
        return subprocess.run(
            [need_program("ssh"), "-F", self.ssh_config, "-o", "BatchMode=yes", *map(str, arguments)],
            input=input,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )

    def _list(self, host, port):
        self.hosts[host.name] = host
        self._ports[host.name] = port
        with self.known_hosts.open("a") as file:
            file.write(f"[127.0.0.1]:{port} {host.host_key}\n")
        self._write_ssh_config()

    def _write_ssh_config(self):
        hosts = "".join(
            f"Host {name}\n  HostName 127.0.0.1\n  Port {self._ports[name]}\n  User {host.user}\n"
            for name, host in self.hosts.items()
        )
        # ssh ignores HOME: without these it would read the real ~/.ssh.
        everywhere = (
            f'Host *\n  IdentityFile "{self.key}"\n  IdentityAgent none\n'
            f'  UserKnownHostsFile "{self.known_hosts}"\n  GlobalKnownHostsFile /dev/null\n'
        )
        self.ssh_config.write_text(self._own_settings + hosts + everywhere)
