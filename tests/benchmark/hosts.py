"""fleet, the floor, pyinfra and Ansible on the same real sshd hosts, behind a round-trip time."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from fleet.samples import full_payload
from tests.benchmark.timing import CURRENT_JQ, medians, seconds, table
from tests.support.command import FLEET
from tests.support.hosts import Lab
from tests.support.needs import TOOLS
from tests.support.results import SCRIPT, SETTINGS, status_line, write

PEERS = Path(__file__).with_name("peers")
ROUND_TRIP = 0.08


@contextmanager
def servers(folder, count):
    with Lab(folder) as lab:
        for number in range(count):
            host = lab.host(f"web-{number:03}")
            host.add_program("jq", CURRENT_JQ)
            lab.relay(host, ROUND_TRIP)
        yield lab


def first_time(lab, measure):
    """On hosts that have only settings of their own; and the job must really be done afterwards."""
    for host in lab.hosts.values():
        shutil.rmtree(host.home)
        write(host.home / SETTINGS, '{"permissions": {"deny": ["Bash(rm:*)"]}}\n')
    os.sync()  # or the first tool to flush a file would pay for this set-up
    result = measure()
    for host in lab.hosts.values():
        assert host.name in (host.home / SCRIPT).read_text()
        assert status_line(host.home)["command"].endswith(SCRIPT)
        assert "Bash(rm:*)" in (host.home / SETTINGS).read_text()
    return result


def fleet(lab, command):
    return seconds([FLEET, *lab.arguments(command)])


def prepare_peers(lab):
    """They get fleet's own script as their template, and absolute paths, so that `~` never comes into it."""
    shutil.copytree(PEERS, lab.directory, dirs_exist_ok=True)
    first = next(iter(lab.hosts))
    parts = lab.fleet("render", first).out.split(first)
    template = "{{ label }}".join(f"{{% raw %}}{part}{{% endraw %}}" for part in parts)
    (lab.directory / "statusline.sh.j2").write_text(template + "\n")
    hosts = {
        name: {"label": name, "home": str(host.home), "inputs": ["{}", "<>", json.dumps(full_payload("/"))]}
        for name, host in lab.hosts.items()
    }
    (lab.directory / "hosts.json").write_text(json.dumps({"all": {"hosts": hosts}}))


def rollout(folder):
    with servers(folder, 50) as lab:
        prepare_peers(lab)

        def peer(program, *arguments):
            return first_time(lab, lambda: seconds([TOOLS / "peers/bin" / program, *arguments], cwd=folder))

        times = medians(
            {
                "the floor": lambda: seconds([sys.executable, "floor.py", *lab.hosts], cwd=folder),
                "pyinfra": lambda: peer("pyinfra", "-y", "--parallel", "50", "inventory.py", "deploy.py"),
                "first `fleet deploy`": lambda: first_time(lab, lambda: fleet(lab, "deploy")),
                "`fleet deploy`, no change": lambda: fleet(lab, "deploy"),
                "`fleet verify`": lambda: fleet(lab, "verify"),
                "`fleet diff`": lambda: fleet(lab, "diff"),
            },
            rounds=5,
        )
        times["Ansible (one run)"] = peer("ansible-playbook", "-i", "hosts.json", "playbook.yml")
    floor, ours = times["the floor"], times["first `fleet deploy`"]
    rows = [
        [name, f"{time:.2f} s", f"{time / floor:.2f}", f"{time / ours:.2f}"] for name, time in times.items()
    ]
    table(["50 hosts", "Time", "Times the floor", "Times fleet's first deploy"], rows)


def scale(folder):
    results = {}
    for count in 50, 500:
        with servers(folder / str(count), count) as lab:
            peaks = []

            def deploy(lab=lab, peaks=peaks):
                return first_time(lab, lambda: watched_deploy(lab, peaks))

            results[count] = medians({"time": deploy}, rounds=5)["time"], max(peaks)
    rows = [
        [str(count), f"{time:.2f} s", f"{time / results[50][0]:.1f}", f"{peak / 1024:.0f} MB"]
        for count, (time, peak) in results.items()
    ]
    table(["Hosts", "First deploy under `ulimit -n 256`", "Times 50 hosts", "fleet's peak memory"], rows)


def watched_deploy(lab, peaks):
    start = time.perf_counter()
    command = ["sh", "-c", 'ulimit -n 256 && exec "$@"', "sh", FLEET, *lab.arguments("deploy")]
    with (lab.directory / "output").open("w") as output, subprocess.Popen(command, stdout=output) as process:
        # The kernel's own figure for a finished child would include this process, from before the exec.
        while process.poll() is None:
            peaks += map(int, re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()))
            time.sleep(0.02)
    assert process.returncode == 0, (lab.directory / "output").read_text()[-3000:]
    return time.perf_counter() - start
