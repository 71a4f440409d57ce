"""fleet, the floor, pyinfra and Ansible on the same real sshd hosts, behind a round-trip time."""

import base64
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from fleet.rendering.samples import full_payload
from tests.benchmark.timing import CURRENT_JQ, medians, seconds, table
from tests.support.command import FLEET
from tests.support.hosts import Lab
from tests.support.needs import TOOLS
from tests.support.results import SCRIPT, SETTINGS, status_line, write

PEERS = Path(__file__).with_name("peers")
ROUND_TRIP = 0.08


@contextmanager
def servers(folder, count, round_trip=ROUND_TRIP):
    with Lab(folder) as lab:
        for number in range(count):
            host = lab.host(f"web-{number:03}")
            host.add_program("jq", CURRENT_JQ)
            if round_trip:
                lab.relay(host, round_trip)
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
        name: {
            "label": name,
            "home": str(host.home),
            "inputs": ["{}", "<>", '{"cwd": "/é"}', json.dumps(full_payload("/"))],
        }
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
            runs = [first_time(lab, lambda lab=lab: watched(lab, "deploy")) for _ in range(3)]
            results[count] = [statistics.median(figures) for figures in zip(*runs, strict=True)]
    (small, (_, _, few_cpu)), (large, (_, _, many_cpu)) = results.items()
    rows = [
        [str(count), f"{time:.2f} s", f"{time / results[small][0]:.1f}", f"{peak:.0f} MB", f"{cpu:.1f} s"]
        for count, (time, peak, cpu) in results.items()
    ]
    table(["Hosts", "First deploy under `ulimit -n 256`", "Times 50 hosts", "Peak memory", "Own CPU"], rows)
    print(f"\nOwn CPU for each further host: {(many_cpu - few_cpu) / (large - small) * 1000:.0f} ms")


def few(folder):
    with servers(folder, 3) as lab:
        logins = "".join(f"ssh -F {lab.ssh_config} {name} true & " for name in lab.hosts) + "wait"
        measures = {
            "`ssh HOST true`, to all at once": lambda: seconds(["sh", "-c", logins]),
            "first `fleet deploy`": lambda: first_time(lab, lambda: fleet(lab, "deploy")),
            "`fleet deploy`, no change": lambda: fleet(lab, "deploy"),
        }
        times = medians(measures, rounds=9)
        assert [host.logins for host in lab.hosts.values()] == [30] * 3  # so each ssh got through
    floor = next(iter(times.values()))
    table(
        ["3 hosts", "Time", "Times `ssh`"],
        [[name, f"{time:.2f} s", f"{time / floor:.2f}"] for name, time in times.items()],
    )


def memory(folder):
    rules = [f"Bash(command-{number:07}:*)" for number in range(253_000)]
    settings = json.dumps({"permissions": {"allow": rules}}, indent=1)
    rows = []
    for count in 16, 64:
        with servers(folder / str(count), count, round_trip=0) as lab:
            for host in lab.hosts.values():
                write(host.home / SETTINGS, settings)
            rows.append(
                [
                    f"{len(settings) / 1e6:.1f} MB of settings on each of {count} hosts",
                    *watched(lab, "deploy"),
                ]
            )
    with servers(folder / "known", 16, round_trip=0) as lab:
        key = lab.hosts["web-000"].host_key

        def hashed():
            return base64.b64encode(os.urandom(20)).decode()

        others = "".join(f"|1|{hashed()}|{hashed()} {key}\n" for _ in range(100_000))
        lab.known_hosts.write_text(others + lab.known_hosts.read_text())
        rows.append(["16 hosts, and a hashed `known_hosts` of 100,000 lines", *watched(lab, "deploy")])
    table(
        ["First deploy", "Time", "Peak memory"],
        [[name, f"{time:.1f} s", f"{peak:.0f} MB"] for name, time, peak, _ in rows],
    )


def watched(lab, command):
    """Seconds, peak megabytes, and the CPU seconds of fleet with the programs that it starts here."""
    start, peak = time.perf_counter(), 0
    limited = ["sh", "-c", 'ulimit -n 256 && exec "$@"', "sh", FLEET, *lab.arguments(command)]
    before = os.times()
    with (lab.directory / "output").open("w") as output, subprocess.Popen(limited, stdout=output) as process:
        # The kernel's own figure for a finished child would include this process, from before the exec.
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = max([peak, *map(int, re.findall(r"VmHWM:\s*(\d+)", status))])
            time.sleep(0.02)
    assert process.returncode == 0, (lab.directory / "output").read_text()[-3000:]
    return time.perf_counter() - start, peak / 1024, sum(os.times()[2:4]) - sum(before[2:4])
