"""The scripts of a run's hosts, each rendered once."""

from collections.abc import Mapping
from threading import Lock

from fleet.inventory.model import Host
from fleet.rendering.script import render
from fleet.rendering.spec import ScriptSpec


class Scripts:
    def __init__(self) -> None:
        self._lock = Lock()
        self._by_home: dict[object, Mapping[str, str]] = {}

    def of(self, host: Host) -> Mapping[str, str]:
        """By agent. The members of a shared home have the same."""
        with self._lock:
            if (home := host.shared_home or (host.name, host.color)) not in self._by_home:
                self._by_home[home] = {
                    each.agent.name: render(ScriptSpec.deployed(host, each.agent)) for each in host.agents
                }
            return self._by_home[home]
