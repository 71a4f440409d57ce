"""Learn the facts of a host. Nothing here writes to it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from fleet.catalogue.agents import Agent
from fleet.host.files.facts import NEEDED_PROGRAMS, Client, Facts, Installation, Machine
from fleet.host.files.seen import FILE_LIMIT, File, TrackedFile, ask_for_file, read_script, read_settings
from fleet.host.files.state import STATE_FILE, Record, State, parse_state, settle
from fleet.host.files.variables import ask_for_variables, read_variables
from fleet.host.outcome import Failed, Finding
from fleet.host.remote.dialogue import Answer, Call, Dialogue, Reply
from fleet.inventory.model import Host

VERSION_SECONDS = 10


@dataclass(frozen=True)
class Scope:
    """What to observe, beside the machine and the state."""

    installations: bool = False  # the files that the inventory asks for
    # Of the files that the state names: "ever" adds those that the last deploy gave back.
    recorded: Literal["none", "current", "ever"] = "current"
    clients: bool = False  # and the variables that steer them


def observe(dialogue: Dialogue, host: Host, scope: Scope) -> Facts:
    """One exchange, and a second only for files that the state names and the inventory does not."""
    machine_call, state_call = Call("observe_machine"), ask_for_file(STATE_FILE)
    places = [
        (setup.agent, _ask_for_installation(directory, setup.agent, host))
        for setup in (host.agents if scope.installations else ())
        for directory in setup.config_dirs or ("",)
    ]
    client_calls = {
        setup.agent.name: Call("observe_client", setup.agent.name, setup.agent.folder, VERSION_SECONDS)
        for setup in (host.agents if scope.clients else ())
    }
    file_calls = [call for _, calls in places for call in calls]
    variables_call = ask_for_variables()
    for_clients = [*client_calls.values(), variables_call] if scope.clients else []
    reply = dialogue.ask([machine_call, state_call, *file_calls, *for_clients])

    machine = _machine(reply[machine_call])
    state_file = File(STATE_FILE, reply[state_call])
    state = _state(state_file)
    clients = _clients(client_calls, reply)
    variables = read_variables(reply.get(variables_call, Answer()))
    installations = tuple(
        _installation(agent, [reply[call] for call in calls], machine) for agent, calls in places
    )
    wanted = [file for each in installations for file in each.files]
    _refuse_shared_files(wanted)
    if state is None or scope.recorded == "none":
        return Facts(machine, state_file, state, {}, False, installations, (), {}, clients, variables)

    unseen = _unseen_records(state, wanted, given_back_too=scope.recorded == "ever")
    others, backups = _observe_recorded(dialogue, unseen)
    records, resuming = settle(state, {file.path: file.actual for file in (*wanted, *others)})
    records = _follow_respelled_paths(records, wanted, others)
    still_recorded = tuple(file for file in others if file.path in records)
    return Facts(
        machine,
        state_file,
        state,
        records,
        resuming,
        installations,
        still_recorded,
        backups,
        clients,
        variables,
    )


def _ask_for_installation(directory: str, agent: Agent, host: Host) -> list[Call]:
    """A link in the place of the settings is followed; one in a script's place is replaced."""
    place = (directory, agent.config_variable, agent.folder)
    scripts = filter(None, (host.script, host.wrap.name_on_host if host.wrap else None))
    return [
        Call("observe_config_file", "follow_links", *place, "settings.json", FILE_LIMIT),
        *(Call("observe_config_file", "locate", *place, name, FILE_LIMIT) for name in scripts),
    ]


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
    return None if file.text is None else parse_state(file.text)


def _installation(agent: Agent, answers: Sequence[Answer], machine: Machine) -> Installation:
    settings, script, *wrapped = (File(machine.shorten(seen["path"]), seen) for seen in answers)
    if "relative" in script.seen:
        message = f"{agent.config_variable} is a relative path on the host: {script.seen['relative']}"
        hint = f"make it absolute, or set config_dir.{agent.name} in the inventory"
        raise Failed(Finding("settings", "error", message, hint, agent.name))
    return Installation(
        agent,
        read_script(agent.name, script),
        read_settings(agent.name, settings),
        moved="moved" in script.seen or script.path.rpartition("/")[0] != f"~/{agent.folder}",
        wrapped=read_script(agent.name, wrapped[0]) if wrapped else None,
    )


def _refuse_shared_files(files: Iterable[TrackedFile]) -> None:
    by_real_path: dict[str, TrackedFile] = {}
    for file in files:
        if (first := by_real_path.setdefault(file.real, file)) is not file:
            message = f"{first.path} and {file.path} are one file, which cannot serve two config directories"
            hint = "list only one of them in the inventory; the other shows its line through the shared file"
            raise Failed(Finding("settings", "error", message, hint, file.agent))


def _unseen_records(state: State, seen: Sequence[TrackedFile], *, given_back_too: bool) -> dict[str, Record]:
    moving = state.unfinished.moves if state.unfinished else {}
    return {
        path: record
        for path, record in state.every_record.items()
        if all(file.path != path for file in seen) and (record.intended or given_back_too or path in moving)
    }


def _observe_recorded(
    dialogue: Dialogue, records: Mapping[str, Record]
) -> tuple[list[TrackedFile], dict[str, File]]:
    """Those files, and by path the backups that could bring them back."""
    calls = {path: ask_for_file(path, follow_link=each.kind == "settings") for path, each in records.items()}
    backups = {
        content.backup: ask_for_file(content.backup, follow_link=False)
        for record in records.values()
        for content in (record.original, record.previous, record.theirs)
        if record.kind == "script" and content and content.backup
    }
    reply = dialogue.ask([*calls.values(), *backups.values()])
    files: list[TrackedFile] = [
        (read_script if each.kind == "script" else read_settings)(each.agent, File(path, reply[calls[path]]))
        for path, each in records.items()
    ]
    return files, {path: File(path, reply[call]) for path, call in backups.items()}


def _follow_respelled_paths(
    records: Mapping[str, Record], wanted: Sequence[TrackedFile], others: Sequence[TrackedFile]
) -> dict[str, Record]:
    """Where the inventory now reaches a recorded file by another path, move its record to that path."""
    moved = dict(records)
    wanted_paths = {file.real: file.path for file in wanted}
    for file in others:
        if (path := wanted_paths.get(file.real)) and file.path in moved:
            record = moved.pop(file.path)
            # Where two files were joined by a link, the one that is no link has kept its history.
            if path not in moved or "linked" not in file.seen:
                moved[path] = record
    return moved


def _clients(calls: Mapping[str, Call], reply: Reply) -> dict[str, Client]:
    clients = {}
    for agent, call in calls.items():
        if "program" in reply[call]:
            version = re.search(r"[0-9]{1,9}(?:\.[0-9]{1,9}){2}", reply[call]["version"])
            clients[agent] = Client(reply[call]["program"], version[0] if version else None)
    return clients
