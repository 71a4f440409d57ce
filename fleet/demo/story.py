"""What the demo shows."""

import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

from fleet.api import Fleet
from fleet.demo.hosts import running_hosts, write
from fleet.report.outcomes import show_result
from fleet.report.text import paint, show

INVENTORY = """\
[defaults]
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


class _Surprise(Exception):
    """A step did not end as the story says."""


def run_demo() -> int:
    with tempfile.TemporaryDirectory(prefix="fleet-demo-") as name:
        folder = Path(name)
        inventory = write(folder / "inventory.toml", INVENTORY)
        with (
            running_hosts(folder, [host.name for host in Fleet(inventory).hosts()]) as ssh_config,
            chdir(folder),
        ):
            try:
                _play(folder, Fleet(ssh_config=ssh_config.name))  # so that hints hold no long paths
            except _Surprise:
                _tell("That did not go as it should: the messages above say why.")
                return 1
    if not shutil.which("jq"):
        _tell("This machine has no jq, so the demo's hosts had none. On real hosts, a deploy installs it.")
    _tell("The hosts are gone again. For your own: fleet add HOST..., then fleet deploy.")
    return 0


def _play(folder: Path, servers: Fleet) -> None:
    def step(story: str, command: str, expected_exit_code: int) -> None:
        _tell(story, f"fleet {command}")
        result = servers.run(command, servers.hosts())
        show_result(result)
        if result.interrupted:
            raise KeyboardInterrupt
        if result.exit_code != expected_exit_code or not all(each.deployed for each in result.outcomes):
            raise _Surprise

    # Without jq here, the hosts have none either, and fleet rightly calls them failed.
    well = 0 if shutil.which("jq") else 1
    _tell(
        "Three SSH hosts now run on loopback, with temporary homes and a stand-in client.",
        "cat inventory.toml",
    )
    show(INVENTORY.splitlines())
    write(folder / "db-01/.claude/settings.json", _OWN_SETTINGS)
    write(folder / "db-01/.claude/statusline.sh", "#!/bin/sh\necho my own line\n", 0o755)

    step("db-01 already has permission rules, and a status line of its own.", "deploy", well)
    step("After a client upgrade: does each line still work?", "verify", well)
    _tell("Someone edits the script on web-02.", "ssh web-02 \"echo 'echo hello' >> .claude/statusline.sh\"")
    with (folder / "web-02/.claude/statusline.sh").open("a") as script:
        script.write("echo hello\n")
    step("Which host differs, and how?", "diff", 3)
    step("A deploy repairs it, and keeps the edit.", "deploy", well)


def _tell(story: str, command: str = "") -> None:
    show(["", paint(f"# {story}", "2"), *([paint(f"$ {command}", "1")] if command else [])])
