"""Each command that connects to hosts, as one record."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name

from fleet.errors import InputError, Mistake
from fleet.host.outcome import Outcome
from fleet.host.scope import Scope
from fleet.host.visit import Visit
from fleet.inventory.wording import Unknown


@dataclass(frozen=True)
class Command:
    runs: str  # MODULE:FUNCTION in operations/, whose import can then wait until the logins are under way
    observes: Scope
    renders: bool = False  # whether it needs the hosts' scripts
    # The command that the state records for it; None if it changes no item. One step of a deploy
    # is recorded as a deploy, so that it can be rolled back.
    signs_as: str | None = None
    only_plans: bool = False  # the report shows its changes as diffs, not as done
    reports_clients: bool = False
    fetches: bool = False  # it brings something back from one host, so even an optional one must answer

    @property
    def name(self) -> str:
        return self.runs.partition(":")[2]

    def load_operation(self) -> Callable[[Visit, Outcome], None]:
        operation: Callable[[Visit, Outcome], None] = resolve_name(f"fleet.host.operations.{self.runs}")
        return operation


_DEPLOYING = Scope(clients=True, clock=True)
_ROLLING_BACK = Scope("ever", undoing=True, clock=True)

_COMMANDS = (
    Command("deploying:deploy", _DEPLOYING, renders=True, signs_as="deploy"),
    Command("steps:install_jq", Scope("none")),
    Command("steps:push_script", _DEPLOYING, renders=True, signs_as="deploy"),
    Command("steps:chmod_script", Scope(clock=True), renders=True, signs_as="deploy"),
    Command("steps:merge_settings", _DEPLOYING, renders=True, signs_as="deploy"),
    Command("steps:degradation_test", Scope(), renders=True),
    Command("inspecting:diff", Scope(), renders=True, only_plans=True),
    Command("inspecting:verify", Scope(clients=True), renders=True, reports_clients=True),
    Command("capture:capture", Scope("none"), fetches=True),
    Command("inspecting:identify", Scope("none")),
    Command("pull:pull", Scope(), fetches=True),
    Command("undoing:rollback", _ROLLING_BACK, signs_as="rollback"),
    Command("undoing:find_last_deploy", _ROLLING_BACK),
    Command("undoing:remove", Scope(undoing=True, clock=True), signs_as="remove"),
)
COMMANDS = {command.name: command for command in _COMMANDS}


def command_named(name: str) -> Command:
    if name not in COMMANDS:
        unknown = Unknown("command", name, COMMANDS)
        raise InputError(Mistake("", unknown.message, unknown.hint))
    return COMMANDS[name]
