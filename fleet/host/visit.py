"""One command's stay on one host."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from fleet.hints import command_line
from fleet.host.outcome import Signature
from fleet.host.remote.dialogue import Dialogue
from fleet.host.scope import Scope
from fleet.inventory.git.checkout import Checkout
from fleet.inventory.model import Endpoint, Host
from fleet.rendering.cache import Scripts
from fleet.ssh.deadline import Deadline


@dataclass(frozen=True, kw_only=True)
class Job:
    """What the operator asked for, on every host alike."""

    signature: Signature
    adopt: bool = False
    force: bool = False  # deploy even from a stale checkout
    dry_run: bool = False  # for `rollback` and `remove`
    undoes: Mapping[str, Signature] = field(default_factory=dict)  # by host, the deploy that was chosen
    live: bool = False
    strict: bool = False  # a warning fails the host
    wait_seconds: int = 60  # for `capture`
    sudo_password: str | None = field(default=None, repr=False)
    # The files that the operator named, which hints repeat.
    inventory_path: Path | None = None
    ssh_config: Path | None = None

    def suggest(self, *words: str, connects: bool = True) -> str:
        return command_line(words, self.inventory_path, self.ssh_config if connects else None)


@dataclass(frozen=True)
class Visit:
    """What an operation works with."""

    job: Job
    host: Host
    scripts: Scripts
    dialogue: Dialogue
    deadline: Deadline
    scope: Scope  # what the command observes
    signature: Signature  # for the state, if the command changes the host
    checkout: Checkout | None  # None for a command that does not go by the inventory
    wrong_password_at: set[Endpoint]  # the logins of this run whose sudo has refused it

    def suggest(self, *command: str, connects: bool = True) -> str:
        return self.job.suggest(*command, self.host.name, connects=connects)

    def suggest_set(self, *assignments: str) -> str:
        return self.job.suggest("set", self.host.listed_name, *assignments, connects=False)
