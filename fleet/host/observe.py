"""Look at a host. Nothing here writes to it."""

import re
from collections.abc import Iterable, Mapping, Sequence

from fleet.agents import Agent
from fleet.host.dialogue import Answer, Call, Dialogue, Reply
from fleet.host.facts import (
    FILE_LIMIT,
    NEEDED_PROGRAMS,
    Client,
    Facts,
    File,
    Installation,
    Item,
    Machine,
    read_item,
)
from fleet.host.outcome import Failed, Finding
from fleet.host.state import STATE_FILE, Kind, Record, State, parse_state, settle
from fleet.inventory.model import Host

VERSION_SECONDS = 10

# A link in the script's place is replaced; one in the place of the settings is followed.
_HOW = {"script": "locate", "settings": "follow_links"}


def look_at(path: str, how: str = "follow_links") -> Call:
    return Call("observe_file", how, path, FILE_LIMIT)


def observe(dialogue: Dialogue, host: Host, command: str) -> Facts:
    """One exchange, and a second only for files that the state names and the inventory does not."""
    # Undoing goes by the state alone, whatever the inventory says today.
    state_only = command in ("rollback", "remove", "capture")
    with_clients = command in ("deploy", "verify")
    machine_call, state_call = Call("observe_machine"), look_at(STATE_FILE)
    places = [
        (setup.agent, *_look_in(directory, setup.agent, host.script))
        for setup in (() if state_only else host.agents)
        for directory in setup.config_dirs or ("",)
    ]
    client_calls = {
        setup.agent.name: Call("observe_client", setup.agent.name, setup.agent.folder, VERSION_SECONDS)
        for setup in (host.agents if with_clients else ())
    }
    file_calls = [call for _, *calls in places for call in calls]
    reply = dialogue.ask([machine_call, state_call, *file_calls, *client_calls.values()])

    machine = _machine(reply[machine_call])
    state_file = File(STATE_FILE, reply[state_call])
    state = _state(state_file)
    installations = tuple(
        _installation(agent, reply[script], reply[settings], machine) for agent, script, settings in places
    )
    wanted = [item for each in installations for item in (each.script, each.settings)]
    _refuse_shared_files(wanted)

    unseen = _unseen_records(state, wanted, given_back_too=command == "rollback") if state else {}
    others, backups = _observe_recorded(dialogue, unseen)
    actual = {item.path: item.actual for item in (*wanted, *others)}
    records, resuming = settle(state, actual) if state else ({}, False)
    others = _merge_respelled(wanted, others, records)
    clients = _clients(client_calls, reply)
    return Facts(
        machine, state_file, state, records, resuming, installations, (*wanted, *others), backups, clients
    )


def _look_in(directory: str, agent: Agent, script: str) -> tuple[Call, Call]:
    def look(kind: Kind, name: str) -> Call:
        place = (directory, agent.config_variable, agent.folder)
        return Call("observe_config_file", _HOW[kind], *place, name, FILE_LIMIT)

    return look("script", script), look("settings", "settings.json")


def _machine(seen: Answer) -> Machine:
    programs = {name: seen[name] for name in NEEDED_PROGRAMS if name in seen}
    return Machine(
        seen["home"],
        seen["hostname"],
        seen["system_root"],
        programs,
        tuple(seen.all("off_path")),
        "lock" in seen,
    )


def _state(file: File) -> State | None:
    if problem := file.unreadable_because:
        raise Failed(Finding("state", "error", f"{file.path} cannot be read: {problem[0]}", problem[1]))
    return None if file.content is None else parse_state(file.content)


def _installation(agent: Agent, script: Answer, settings: Answer, machine: Machine) -> Installation:
    if "relative" in script:
        message = f"{agent.config_variable} is a relative path on the host: {script['relative']}"
        hint = f"make it absolute, or set config_dir.{agent.name} in the inventory"
        raise Failed(Finding("settings", "error", message, hint, agent.name))
    return Installation(
        agent,
        read_item("script", agent.name, File(machine.shorten(script["path"]), script)),
        read_item("settings", agent.name, File(machine.shorten(settings["path"]), settings)),
        moved="moved" in script or script["path"].rpartition("/")[0] != machine.expand(f"~/{agent.folder}"),
    )


def _refuse_shared_files(items: Iterable[Item]) -> None:
    by_real_path: dict[str, Item] = {}
    for item in items:
        if (first := by_real_path.setdefault(item.file.real, item)) is not item:
            message = f"{first.path} and {item.path} are one file, which cannot serve two config directories"
            hint = "list only one of them in the inventory; the other shows its line through the shared file"
            raise Failed(Finding("settings", "error", message, hint, item.agent))


def _unseen_records(state: State, seen: Sequence[Item], *, given_back_too: bool) -> dict[str, Record]:
    moving = state.unfinished.moves if state.unfinished else {}
    return {
        path: record
        for path, record in state.every_record.items()
        if all(item.path != path for item in seen) and (record.intended or given_back_too or path in moving)
    }


def _observe_recorded(
    dialogue: Dialogue, records: Mapping[str, Record]
) -> tuple[list[Item], dict[str, File]]:
    if not records:
        return [], {}
    files = {path: look_at(path, _HOW[record.kind]) for path, record in records.items()}
    backups = {
        version.backup: look_at(version.backup, "locate")
        for record in records.values()
        for version in (record.original, record.previous)
        if record.kind == "script" and version and version.backup
    }
    reply = dialogue.ask([*files.values(), *backups.values()])
    items = [
        read_item(each.kind, each.agent, File(path, reply[files[path]])) for path, each in records.items()
    ]
    return items, {path: File(path, reply[call]) for path, call in backups.items()}


def _merge_respelled(
    wanted: Sequence[Item], others: Sequence[Item], records: dict[str, Record]
) -> list[Item]:
    """A recorded file that the inventory now reaches by another path is one file: its record moves there."""
    wanted_paths = {item.file.real: item.path for item in wanted}
    for item in others:
        if (path := wanted_paths.get(item.file.real)) and item.path in records:
            record = records.pop(item.path)
            # Where two files were joined by a link, the one that is no link has kept its history.
            if path not in records or "linked" not in item.file.seen:
                records[path] = record
    return [item for item in others if item.path in records]


def _clients(calls: Mapping[str, Call], reply: Reply) -> dict[str, Client]:
    clients = {}
    for agent, call in calls.items():
        if "program" in reply[call]:
            version = re.search(r"[0-9]{1,9}(?:\.[0-9]{1,9}){2}", reply[call]["version"])
            clients[agent] = Client(reply[call]["program"], version[0] if version else None)
    return clients
