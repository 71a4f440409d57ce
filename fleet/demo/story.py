"""What the demo sets up, and what it shows."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import paramiko

from fleet.demo.server import Server
from fleet.host.visit import Job
from fleet.inventory.load import parse
from fleet.report.outcomes import show_result
from fleet.report.text import paint, show
from fleet.rollout import Pace, roll_out, sign
from fleet.ssh.options import ConnectOptions

INVENTORY = """\
[defaults]
color = "distinct"
install_jq = false  # the demo installs nothing

[groups.prod]
badge = "PROD"

[hosts.web-01]
groups = ["prod"]

[hosts.web-02]

[hosts.db-01]
groups = ["prod"]
"""
_OWN_SETTINGS = """\
{
  "permissions": {"deny": ["Bash(dropdb:*)"]},
  "statusLine": {"type": "command", "command": "~/.claude/statusline.sh"}
}
"""


def run_demo() -> int:
    """Its exit code is 0 if every step ended as the story says."""
    with tempfile.TemporaryDirectory(prefix="fleet-demo-") as name:
        folder = Path(name)
        hosts = parse(INVENTORY, folder / "inventory.toml").hosts
        with _servers(folder, [host.name for host in hosts]) as ssh_config:
            surprises = []

            def step(story: str, command: str, expected_exit_code: int) -> None:
                _tell(story, f"fleet {command}")
                result = roll_out(Job(sign(command)), hosts, ConnectOptions(ssh_config), Pace())
                show_result(result)
                if result.interrupted:
                    raise KeyboardInterrupt
                surprises.append(result.exit_code != expected_exit_code)

            _tell(
                "Three throw-away SSH hosts now run on loopback, each with a temporary home.",
                "cat inventory.toml",
            )
            show(INVENTORY.splitlines())
            _write(folder / "db-01/.claude/settings.json", _OWN_SETTINGS)
            _write(folder / "db-01/.claude/statusline.sh", "#!/bin/sh\necho my own line\n", 0o755)
            # Without jq here, its hosts have none either, and fleet rightly calls them failed.
            has_jq = shutil.which("jq") is not None
            well = 0 if has_jq else 1

            step("db-01 already has permission rules, and a status line of its own.", "deploy", well)
            step("After a client upgrade: does each line still work?", "verify", well)
            _tell(
                "Someone edits the script on web-02.",
                "ssh web-02 \"echo 'echo hello' >> .claude/statusline.sh\"",
            )
            with (folder / "web-02/.claude/statusline.sh").open("a") as script:
                script.write("echo hello\n")
            step("Which host differs, and how?", "diff", 3)
            step("A deploy repairs it, and keeps the edit.", "deploy", well)

    if not has_jq:
        _tell(
            "This machine has no jq, so the demo's hosts had none. On real hosts, fleet deploy installs it."
        )
    if any(surprises):
        _tell("That did not go as it should: the messages above say why.")
        return 1
    _tell("The hosts are gone again. For your own: fleet init, then fleet deploy.")
    return 0


@contextmanager
def _servers(folder: Path, names: list[str]) -> Iterator[Path]:
    """Yields the SSH configuration that reaches them, and that leaves ~/.ssh unread."""
    key = paramiko.ECDSAKey.generate()
    key.write_private_key_file(str(folder / "key"))
    # It comes first on the PATH, so the demo never runs a real client.
    _write(folder / "bin/claude", "#!/bin/sh\necho '9.9.9 (a stand-in)'\n", 0o755)
    config = known_hosts = ""
    with ExitStack() as running:
        for name in names:
            (folder / name).mkdir()
            path = f"{folder / 'bin'}:{os.environ.get('PATH', os.defpath)}"
            environment = {"HOME": str(folder / name), "PATH": path, "FLEET_SYSTEM_ROOT": str(folder)}
            server = running.enter_context(closing(Server(key, environment)))
            config += f"Host {name}\n  HostName 127.0.0.1\n  Port {server.port}\n"
            known_hosts += (
                f"[127.0.0.1]:{server.port} {server.host_key.get_name()} {server.host_key.get_base64()}\n"
            )
        config += (
            f'Host *\n  User demo\n  IdentityFile "{folder}/key"\n  IdentityAgent none\n'
            f'  UserKnownHostsFile "{folder}/known_hosts"\n  GlobalKnownHostsFile /dev/null\n'
        )
        _write(folder / "known_hosts", known_hosts)
        _write(folder / "ssh_config", config)
        yield folder / "ssh_config"


def _write(path: Path, text: str, mode: int = 0o600) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    path.chmod(mode)


def _tell(story: str, command: str = "") -> None:
    show(["", paint(f"# {story}", "2"), *([paint(f"$ {command}", "1")] if command else [])])
