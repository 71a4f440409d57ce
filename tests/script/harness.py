"""Render a host's script from an inventory, and run it with real bash and jq."""

import json
import os
import re
import shutil
import socket
import subprocess
import time

from wcwidth import wcswidth

from fleet.catalogue.agents import CLAUDE
from fleet.inventory.load import parse
from fleet.rendering.samples import full_payload
from fleet.rendering.script import render, with_hostname
from fleet.rendering.spec import ScriptSpec

# To test another bash, such as the 3.2 of macOS, name it in this variable.
BASH = os.environ.get("TEST_BASH") or shutil.which("bash")
HOSTNAME = socket.gethostname().split(".")[0]
CODES = re.compile(r"\x1b\[[0-9;]*m|\x1b\]8;;[!-~]*\x07")


def plain(text):
    return CODES.sub("", text)


def cells(row):
    return wcswidth(plain(row))


class Script:
    """The script of web-01. `toml` continues that host's table."""

    def __init__(self, folder, toml="", *, rows=None, agent=CLAUDE, hostname=None, jq=None):
        if rows:
            toml = f'layout = "mine"\n{toml}\n[layouts.mine]\nrows = {json.dumps(rows)}'
        self.home = folder / "home"
        (self.home / "api").mkdir(parents=True, exist_ok=True)
        self.state = self.home / ".local/state/fleet"
        self.host = parse(f"[hosts.web-01]\n{toml}", folder / "inventory.toml").hosts[0]
        self.spec = ScriptSpec.deployed(self.host, agent)
        self.text = render(self.spec)
        self.path = folder / "statusline.sh"
        self.path.write_text(with_hostname(self.text, hostname) if hostname else self.text)
        search = f"{jq.parent}:{os.environ['PATH']}" if jq else os.environ["PATH"]
        self.arguments = ["--wrap", self.host.wrap.command] if self.host.wrap else []
        self.environment = {"PATH": search, "HOME": str(self.home), "FLEET_SYSTEM_ROOT": str(folder)}

    def stretch_time_limits(self):
        """For tests of what a job prints, which a busy machine must not fail."""
        self.path.write_text(re.sub(r"(?m)^(  recall \w+ \d+) \S+", r"\1 30", self.path.read_text()))
        return self.limit_jobs_to(30)

    def limit_jobs_to(self, seconds):
        self.path.write_text(re.sub(r"(?m)^job_seconds=\d+", f"job_seconds={seconds}", self.path.read_text()))
        return self

    def payload(self, directory=None, **members):
        return full_payload(str(directory or self.home / "api")) | members

    def start(self, **environment):
        return subprocess.Popen(
            [BASH, self.path, *self.arguments],
            cwd=self.home,
            env=self.environment | {name: str(value) for name, value in environment.items()},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )

    def raw(self, payload=None, **environment):
        """Its output with the colours. Whatever it is given, it must exit 0 with nothing on stderr."""
        if not isinstance(payload, bytes):
            payload = json.dumps(self.payload() if payload is None else payload).encode() + b"\n"
        with self.start(**environment) as process:
            out, err = process.communicate(payload)
        assert (process.returncode, err) == (0, b"")
        return out.decode().removesuffix("\n")

    def __call__(self, payload=None, **environment):
        return plain(self.raw(payload, **environment))


def git(directory, *arguments, check=True):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    options = [*identity, "-c", "init.defaultBranch=main", "-c", "protocol.file.allow=always"]
    subprocess.run(["git", "-C", directory, *options, *arguments], check=check, capture_output=True)


def repository(directory):
    directory.mkdir(parents=True, exist_ok=True)
    git(directory, "init")
    (directory / "tracked").write_text("one\n")
    git(directory, "add", ".")
    git(directory, "commit", "-m", "First")
    return directory


def only_programs(folder, *names):
    """A PATH with these programs and no other."""
    folder = folder / "only-bin"
    folder.mkdir()
    for name in names:
        (folder / name).symlink_to(shutil.which(name))
    return str(folder)


def stand_in(script, name, body):
    """Put a shell script in place of a program."""
    program = script.home / "stand-ins" / name
    program.parent.mkdir(exist_ok=True)
    program.write_text(f"#!/bin/sh\n{body}\n")
    program.chmod(0o755)
    script.environment["PATH"] = f"{program.parent}:{script.environment['PATH']}"


def living_in_session(leader):
    """The commands of the processes that a script started and that still run."""
    listing = subprocess.run(["ps", "-o", "stat=,args=", "-s", str(leader)], capture_output=True, text=True)
    return [line for line in listing.stdout.splitlines() if not line.startswith("Z")]


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def files_under(folder):
    return sorted(folder.rglob("*"))


def request_capture(script):
    (script.state / "capture").mkdir(parents=True)
    (script.state / "capture/request").touch()
    return script.state / "capture/answer"
