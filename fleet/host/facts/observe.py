"""Learn the facts of a host. Nothing here writes to it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from fleet.catalogue.agents import Agent
from fleet.host.facts.facts import NEEDED_PROGRAMS, Client, Facts, Installation, Machine
from fleet.host.facts.variables import ask_for_variables, read_variables
from fleet.host.items import KINDS
from fleet.host.items.content import Record
from fleet.host.items.file import FILE_LIMIT, File, ask_for_file
from fleet.host.items.item import Holdings, Item
from fleet.host.items.script import Script
from fleet.host.items.status_line import StatusLine
from fleet.host.outcome import Failed, Finding
from fleet.host.remote.dialogue import Answer, Call, Dialogue, Reply
from fleet.host.scope import Scope
from fleet.host.state.state import STATE_FILE, State, parse_state, settle
from fleet.inventory.model import Host
from fleet.inventory.reading.resolve import SCRIPT_BESIDE_WRAPPED

VERSION_SECONDS = 10

_SPARE_SCRIPT_NAMES = [SCRIPT_BESIDE_WRAPPED.replace(".", f"-{number}.") for number in range(2, 10)]

_Places = list[tuple[type[Item], Call]]  # the items of one config directory


def observe(dialogue: Dialogue, host: Host, scope: Scope) -> Facts:
    """Where the user has put the line to wrap in the place of fleet's script, that takes another name."""
    facts = _observe(dialogue, host, scope)
    may_move = _wraps_existing(host) and host.script == SCRIPT_BESIDE_WRAPPED
    for name in _SPARE_SCRIPT_NAMES if may_move and not (scope.undoing and facts.state) else ():
        if any(each.script.theirs(facts) for each in facts.installations):
            facts = _observe(dialogue, replace(host, script=name), scope)
    return facts


def _observe(dialogue: Dialogue, host: Host, scope: Scope) -> Facts:
    """One exchange. More follow only for files that the state or an item names, and not the inventory."""
    machine_call = Call("observe_machine", "shared" if host.shared_home else "")
    state_call, variables_call = ask_for_file(STATE_FILE), ask_for_variables()
    directories = [
        (setup.agent, _ask_for_installation(directory, setup.agent, host))
        for setup in (() if scope.items == "none" else host.agents)
        for directory in setup.config_dirs or ("",)
    ]
    client_calls = {
        setup.agent.name: Call("observe_client", setup.agent.name, setup.agent.folder, VERSION_SECONDS)
        for setup in (host.agents if scope.clients else ())
    }
    file_calls = dict.fromkeys(call for _, places in directories for _, call in places)
    for_clients = [*client_calls.values(), variables_call] if scope.clients else []
    reply = dialogue.ask([machine_call, state_call, *file_calls, *for_clients])

    machine = _machine(reply[machine_call])
    state_file = File(STATE_FILE, reply[state_call])
    state = _state(state_file)
    files = {call: File(machine.shorten(reply[call]["path"]), reply[call]) for call in file_calls}
    installations: list[Installation] = []
    for agent, places in directories:
        with suppress(*[Failed] * scope.undoing):
            installation = _installation(agent, places, files)
            _refuse_shared_files(item for each in (*installations, installation) for item in each.items)
            installations.append(installation)
    listed = [item for each in installations for item in each.items]

    records: dict[str, Record] = {}
    dropped: list[Item] = []
    resuming = False
    if state and scope.items != "none":
        others = _observe_recorded(dialogue, state, listed, given_back_too=scope.items == "ever")
        records, resuming = settle(state, {item.key: item.actual for item in (*listed, *others)})
        records = _follow_respelled_paths(records, listed, others)
        dropped = [item for item in others if item.key in records]
    elif not state:
        dropped = _observe_left_behind(dialogue, installations, listed)
    facts = Facts(
        items=(*listed, *dropped),
        records=records,
        other_files={},
        machine=machine,
        state_file=state_file,
        state=state,
        resuming=resuming,
        installations=tuple(installations),
        dropped=tuple(dropped),
        clients=_clients(client_calls, reply),
        variables=read_variables(reply.get(variables_call, Answer())),
    )
    calls: dict[str, Call] = {}
    for item in facts.items:
        calls |= item.files_to_see(
            facts, undoing=scope.undoing or item in dropped, wrapping=_wraps_existing(host)
        )
    reply = dialogue.ask(list(calls.values()))
    return replace(facts, other_files={path: File(path, reply[call]) for path, call in calls.items()})


def _wraps_existing(host: Host) -> bool:
    return bool(host.wrap and host.wrap.existing)


def _ask_for_installation(directory: str, agent: Agent, host: Host) -> _Places:
    """The items of one file share a call."""
    named = [(kind, name) for kind in KINDS.values() for name in kind.names_for(host, agent)]
    place = (directory, agent.config_variable, agent.folder)
    calls = {
        name: Call(
            "observe_config_file",
            "follow_links" if kind.follows_links else "locate",
            *place,
            name,
            FILE_LIMIT,
        )
        for kind, name in named
    }
    return [(kind, calls[name]) for kind, name in named]


def _machine(answer: Answer) -> Machine:
    programs = {name: answer[name] for name in NEEDED_PROGRAMS if name in answer}
    return Machine(
        answer["home"],
        answer["hostname"],
        answer["system_root"],
        programs,
        tuple(answer.all("off_path")),
        "lock" in answer,
    )


def _state(file: File) -> State | None:
    if problem := file.unreadable_because:
        raise Failed(Finding("state", "error", f"{file.path} cannot be read: {problem[0]}", problem[1]))
    return None if file.text is None else parse_state(file.text)


def _installation(agent: Agent, places: _Places, files: Mapping[Call, File]) -> Installation:
    answer = files[places[0][1]].answer
    if "relative" in answer:
        message = f"{agent.config_variable} is a relative path on the host: {answer['relative']}"
        hint = f"make it absolute, or set config_dir.{agent.name} in the inventory"
        raise Failed(Finding("settings", "error", message, hint, agent.name))
    items = [kind.read(agent.name, files[call]) for kind, call in places]
    [script] = [item for item in items if isinstance(item, Script)]
    [status_line] = [item for item in items if isinstance(item, StatusLine)]
    moved = "moved" in answer or script.directory != f"~/{agent.folder}"
    others = tuple(item for item in items if item not in (script, status_line))
    return Installation(agent, script, status_line, moved, others)


def _refuse_shared_files(items: Iterable[Item]) -> None:
    by_real_key: dict[str, Item] = {}
    for item in items:
        if (first := by_real_key.setdefault(_real_key(item), item)) is not item:
            message = f"{first.path} and {item.path} are one file, which cannot serve two config directories"
            hint = "list only one of them in the inventory; the other shows its line through the shared file"
            raise Failed(Finding("settings", "error", message, hint, item.agent))


def _observe_recorded(
    dialogue: Dialogue, state: State, listed: Sequence[Item], *, given_back_too: bool
) -> list[Item]:
    """The items that the state names and the inventory does not."""
    moving, known = state.unfinished.moves if state.unfinished else {}, {item.key for item in listed}
    unlisted = [
        (KINDS[record.kind], record.agent, key.removesuffix(KINDS[record.kind].key_suffix))
        for key, record in state.every_record.items()
        if key not in known and (record.intended or given_back_too or key in moving)
    ]
    files = _observe_files(dialogue, unlisted, listed)
    return [kind.read(agent, files[path]) for kind, agent, path in unlisted]


def _observe_left_behind(
    dialogue: Dialogue, installations: Sequence[Installation], listed: Sequence[Item]
) -> list[Item]:
    """With no state: the items beside a deployed script that are fleet's too, but no longer asked for."""
    known, held = {item.key for item in listed}, Holdings(items=tuple(listed), records={}, other_files={})
    unlisted = [
        (kind, each.agent.name, f"{each.directory}/{name}")
        for each in installations
        if each.script.is_unrecorded(held)
        for kind in KINDS.values()
        for name in kind.optional_names
        if f"{each.directory}/{name}{kind.key_suffix}" not in known
    ]
    files = _observe_files(dialogue, unlisted, listed)
    found = [
        kind.read(agent, files[path]) for kind, agent, path in unlisted if not files[path].unreadable_because
    ]
    return [item for item in found if item.is_unrecorded(replace(held, items=(*listed, *found)))]


def _observe_files(
    dialogue: Dialogue, unlisted: Sequence[tuple[type[Item], str, str]], listed: Sequence[Item]
) -> dict[str, File]:
    """By path. `unlisted` has each item's kind, agent and path."""
    calls = {path: ask_for_file(path, follow_link=kind.follows_links) for kind, _, path in unlisted}
    reply = dialogue.ask(list(calls.values()))
    # The items of one file must have been seen at one time, since they are written together.
    files = {path: File(path, reply[call]) for path, call in calls.items()}
    return files | {item.path: item.file for item in listed}


def _follow_respelled_paths(
    records: Mapping[str, Record], listed: Sequence[Item], others: Sequence[Item]
) -> dict[str, Record]:
    """Where the inventory now reaches a recorded file by another path, move its record to that path."""
    moved = dict(records)
    listed_keys = {_real_key(item): item.key for item in listed}
    for item in others:
        if (key := listed_keys.get(_real_key(item))) and item.key in moved:
            record = moved.pop(item.key)
            # Where two files were joined by a link, the one that is no link has kept its history.
            if key not in moved or "linked" not in item.file.answer:
                moved[key] = record
    return moved


def _real_key(item: Item) -> str:
    return item.file.real + item.key_suffix


def _clients(calls: Mapping[str, Call], reply: Reply) -> dict[str, Client]:
    clients = {}
    for agent, call in calls.items():
        if "program" in reply[call]:
            version = re.search(r"[0-9]{1,9}(?:\.[0-9]{1,9}){2}", reply[call]["version"])
            clients[agent] = Client(reply[call]["program"], version[0] if version else None)
    return clients
