"""fleet, the floor, pyinfra and Ansible on the same real sshd hosts, behind a round-trip time."""

import base64
import json
import os
import re
import shutil
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from fleet.rendering.samples import full_payload
from tests.benchmark.timing import CURRENT_JQ, seconds, table
from tests.support.hosts import Lab
from tests.support.needs import TOOLS, need_tool
from tests.support.real_client import KEY
from tests.support.results import SCRIPT, SETTINGS, status_line, write

PEERS = Path(__file__).with_name("peers")
ROUND_TRIP = 0.08
OWN_SETTINGS = '{"permissions": {"deny": ["Bash(rm:*)"]}}\n'
WATCHED = ["Release", "Time", "Peak memory", "Own CPU"]
# With these the client has no account to use, and nothing to reach.
OFFLINE = {
    "ANTHROPIC_API_KEY": KEY,
    "ANTHROPIC_BASE_URL": "http://127.0.0.1:1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_AUTOUPDATER": "1",
}


class Servers(Lab):
    """Hosts on which releases take turns. Each measure first brings them into the state that it needs."""

    def start(self, count, *, client, round_trip=ROUND_TRIP):
        self.deployed_by = None
        for number in range(count):
            host = self.host(f"web-{number:03}", env=OFFLINE)
            host.add_program("jq", CURRENT_JQ)
            if round_trip:
                self.relay(host, round_trip)
        if client:
            self.install_client()

    def install_client(self):
        self.deployed_by = None
        for host in self.hosts.values():
            host.add_program("claude", need_tool("claude-latest/node_modules/.bin/claude"))

    def first_time(self, measure, settings=OWN_SETTINGS):
        """On hosts that have only settings of their own; and the job must really be done afterwards."""
        self.deployed_by = None
        for host in self.hosts.values():
            shutil.rmtree(host.home)
            write(host.home / SETTINGS, settings)
        os.sync()  # or the first tool to flush a file would pay for this set-up
        result = measure()
        for host in self.hosts.values():
            assert host.name in (host.home / SCRIPT).read_text()
            assert status_line(host.home)["command"].endswith(SCRIPT)
            assert "Bash(rm:*)" in (host.home / SETTINGS).read_text()
        return result

    def first_deploy(self, program):
        taken = self.first_time(lambda: seconds([program, *self.arguments("deploy")]))
        self.deployed_by = program
        return taken

    def after_deploy(self, *command):
        def measure(program):
            if self.deployed_by != program:
                self.first_deploy(program)
            return seconds([program, *self.arguments(*command)])

        return measure

    def rollback(self, program):
        taken = self.after_deploy("rollback", "--all")(program)
        self.deployed_by = None
        self.assert_rolled_back()
        return taken

    def assert_rolled_back(self):
        assert all((host.home / SETTINGS).read_text() == OWN_SETTINGS for host in self.hosts.values())

    def rows(self, *commands):
        return {
            "first `fleet deploy`": self.first_deploy,
            "`fleet deploy`, no change": self.after_deploy("deploy"),
            **{f"`fleet {command}`": self.after_deploy(*command.split()) for command in commands},
        }

    def peer(self, program, *arguments):
        command = [TOOLS / "peers/bin" / program, *arguments]
        return lambda: self.first_time(lambda: seconds(command, cwd=self.directory))


def one(bench):
    with Servers(bench.folder) as lab:
        lab.start(1, client=True)
        # sshd starts a command in the account's real home, whose settings the doctor would read.
        doctor = ["ssh", "-F", lab.ssh_config, "web-000", "cd && claude doctor"]
        floor = {"the floor: `ssh HOST claude doctor`": partial(seconds, doctor)}
        bench.compare("One host", lab.rows("verify", "verify --live"), 5, floor)


def few(bench):
    with Servers(bench.folder) as lab:
        lab.start(3, client=True)
        logins = "".join(f"ssh -F {lab.ssh_config} {name} true & " for name in lab.hosts) + "wait"

        def log_in():
            before = [host.logins for host in lab.hosts.values()]
            taken = seconds(["sh", "-c", logins])
            assert [host.logins - 1 for host in lab.hosts.values()] == before  # so each ssh got through
            return taken

        rows = lab.rows() | {"`fleet rollback --all`": lab.rollback}
        bench.compare("3 hosts", rows, 3, {"the floor: `ssh HOST true`, to all at once": log_in})


def rollout(bench):
    with Servers(bench.folder) as lab:
        lab.start(50, client=False)
        prepare_peers(lab)
        floor = {"the floor: a bare Fabric login": _bare_logins(lab)}
        pyinfra = {"pyinfra": lab.peer("pyinfra", "-y", "--parallel", "50", "inventory.py", "deploy.py")}
        bench.compare("50 hosts with no client", lab.rows("verify", "diff"), 3, floor | pyinfra)
        lab.install_client()
        rows = {"first `fleet deploy`": lab.first_deploy, "`fleet verify`": lab.after_deploy("verify")}
        bench.compare("50 hosts with the client", rows, 1, floor)


def ansible(bench):
    with Servers(bench.folder) as lab:
        lab.start(50, client=False)
        prepare_peers(lab)
        others = {
            "the floor: a bare Fabric login": _bare_logins(lab),
            "Ansible": lab.peer("ansible-playbook", "-i", "hosts.json", "playbook.yml"),
        }
        bench.compare("50 hosts with no client", {"first `fleet deploy`": lab.first_deploy}, 1, others)


def _bare_logins(lab):
    return partial(seconds, [sys.executable, "floor.py", *lab.hosts], cwd=lab.directory)


def prepare_peers(lab):
    """They get fleet's own script as their template, and absolute paths, so that `~` never comes into it."""
    shutil.copytree(PEERS, lab.directory, dirs_exist_ok=True)
    first = next(iter(lab.hosts))
    parts = lab.fleet("render", first).out.split(first)
    template = "{{ label }}".join(f"{{% raw %}}{part}{{% endraw %}}" for part in parts)
    (lab.directory / "statusline.sh.j2").write_text(template + "\n")
    hosts = {
        name: {
            "label": name,
            "home": str(host.home),
            "inputs": ["{}", "<>", '{"cwd": "/é"}', json.dumps(full_payload("/"))],
        }
        for name, host in lab.hosts.items()
    }
    (lab.directory / "hosts.json").write_text(json.dumps({"all": {"hosts": hosts}}))


def scale(bench):
    _many(bench, 500, then_roll_back=False)


def thousand(bench):
    _many(bench, 1000, then_roll_back=True)


def _many(bench, count, *, then_roll_back):
    rows = []
    with Servers(bench.folder) as lab:
        lab.start(count, client=False)
        for version, program in bench.chosen(bench.programs).items():
            figures = lab.first_time(partial(watched, lab, program, "deploy"))
            rows.append(["first `fleet deploy`", version, *figures])
            if then_roll_back:
                rows.append(["`fleet rollback --all`", version, *watched(lab, program, "rollback", "--all")])
                lab.assert_rolled_back()
    table([f"{count:,} hosts with no client, under `ulimit -n 256`", *WATCHED], sorted(rows))


def memory(bench):
    rules = [f"Bash(command-{number:07}:*)" for number in range(253_000)]
    large = json.dumps({"permissions": {"allow": rules, "deny": ["Bash(rm:*)"]}}, indent=1)
    cases = {
        f"{len(large) / 1e6:.1f} MB of settings on each of 16 hosts": (16, large, 0),
        "the same on each of 64 hosts": (64, large, 0),
        "16 hosts, and a hashed `known_hosts` of 100,000 lines": (16, OWN_SETTINGS, 100_000),
    }

    def hashed():
        return base64.b64encode(os.urandom(20)).decode()

    rows = []
    for name, (count, settings, known) in bench.chosen(cases).items():
        with Servers(bench.folder / str(len(rows))) as lab:
            lab.start(count, client=False, round_trip=0)
            key = lab.hosts["web-000"].host_key
            others = "".join(f"|1|{hashed()}|{hashed()} {key}\n" for _ in range(known))
            lab.known_hosts.write_text(others + lab.known_hosts.read_text())
            for version, program in bench.programs.items():
                figures = lab.first_time(partial(watched, lab, program, "deploy"), settings)
                rows.append([name, version, *figures])
    table(["One first deploy, with no relay", *WATCHED], rows)


def watched(lab, program, *command):
    """The time, the peak memory, and the CPU time of fleet with the programs that it starts here."""
    start, peak = time.perf_counter(), 0
    limited = ["sh", "-c", 'ulimit -n 256 && exec "$@"', "sh", program, *lab.arguments(*command)]
    before = os.times()
    with (lab.directory / "output").open("w") as output, subprocess.Popen(limited, stdout=output) as process:
        # The kernel's own figure for a finished child would include this process, from before the exec.
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = max([peak, *map(int, re.findall(r"VmHWM:\s*(\d+)", status))])
            time.sleep(0.02)
    assert process.returncode == 0, (lab.directory / "output").read_text()[-3000:]
    taken, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])
    return f"{taken:.1f} s", f"{peak / 1024:.0f} MB", f"{cpu:.1f} s"
