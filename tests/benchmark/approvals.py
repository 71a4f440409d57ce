"""What `remind` and `confirm` add to a tool call that asks nothing, in the real client on a terminal."""

import json
import time
from functools import partial

from tests.benchmark.timing import medians, table
from tests.support.hosts import Lab
from tests.support.mock_api import MockApi, call
from tests.support.real_client import command_for, install
from tests.support.results import SETTINGS, write
from tests.support.terminal import Terminal

CALLS = 40
KEYS = {"neither": "", "`remind`": "remind = true", "`confirm`": 'confirm = "Bash(*migrate*)"'}


def approvals(folder):
    calls = [call("Bash", command=f"touch {number}") for number in range(CALLS)]
    with Lab(folder) as lab, MockApi({"go": calls}) as api:
        hosts = {name: lab.host(f"web-{number}") for number, name in enumerate(KEYS)}
        for host in hosts.values():
            install(host, "latest")
            write(host.home / SETTINGS, json.dumps({"permissions": {"allow": ["Bash"]}}))
        lab.inventory("".join(f"[hosts.{host.name}]\n{KEYS[name]}\n" for name, host in hosts.items()))
        assert lab.fleet("deploy").code == 0
        times = medians({name: partial(_one_call, lab, host, api) for name, host in hosts.items()}, rounds=7)
    rows = [
        [name, f"{taken * 1000:.1f} ms", f"{(taken - times['neither']) * 1000:+.1f} ms"]
        for name, taken in times.items()
    ]
    table(["One Bash call that asks nothing", "Time", "Added"], rows)


def _one_call(lab, host, api):
    command = command_for(lab, host, "api", api=api, arguments=["--permission-mode", "default"])[-1]
    with Terminal(["sh", "-c", command], 100, env=host.environment) as terminal:
        terminal.answer(f"{host.name} ~/api", "go")
        terminal.answer("\xa0go", "\r")
        start = time.perf_counter()
        terminal.wait_for("go: done")
        return (time.perf_counter() - start) / CALLS
