"""What `remind` and `confirm` add to a tool call that asks nothing, in the real client on a terminal."""

import json
import time
from functools import cache, partial

from tests.benchmark.timing import seconds
from tests.support.hosts import Lab
from tests.support.mock_api import MockApi, call
from tests.support.real_client import command_for, install
from tests.support.results import SETTINGS, write
from tests.support.terminal import Terminal

CALLS = 40
KEYS = {"neither": "", "`remind`": "remind = true", "`confirm`": 'confirm = "Bash(*migrate*)"'}


def approvals(bench):
    calls = [call("Bash", command=f"touch {number}") for number in range(CALLS)]
    with Lab(bench.folder) as lab, MockApi({"go": calls}) as api:

        @cache
        def host_with(key, program):
            host = lab.host(f"web-{len(lab.hosts)}")
            install(host, "latest")
            write(host.home / SETTINGS, json.dumps({"permissions": {"allow": ["Bash"]}}))
            lab.inventory(f"[hosts.{host.name}]\n{key}\n")
            seconds([program, *lab.arguments("deploy")])
            return host

        def measure(key, program):
            return _one_call(lab, host_with(key, program), api)

        rows = {name: partial(measure, key) for name, key in KEYS.items()}
        bench.compare("One Bash call that asks nothing", rows, 3)


def _one_call(lab, host, api):
    command = command_for(lab, host, "api", api=api, arguments=["--permission-mode", "default"])[-1]
    with Terminal(["sh", "-c", command], 100, env=host.environment) as terminal:
        terminal.answer(f"{host.name} ~/api", "go")
        terminal.answer("\xa0go", "\r")
        start = time.perf_counter()
        terminal.wait_for("go: done")
        return (time.perf_counter() - start) / CALLS
