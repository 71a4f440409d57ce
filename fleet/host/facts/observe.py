"""Learn the facts of a host. Nothing here writes to it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress

from fleet.host.facts.directories import (
    Directory,
    ask_for_directory,
    installations_in,
    read_directory,
    without_twins,
)
from fleet.host.facts.facts import NEEDED_PROGRAMS, Client, Facts, Machine
from fleet.host.facts.ownership import OwnershipDecider, ScriptsByPath
from fleet.host.facts.sources import ask_for_managed, read_managed
from fleet.host.facts.variables import ask_for_variables, read_variables
from fleet.host.items import KINDS
from fleet.host.items.content import Content, Record
from fleet.host.items.file import File, ask_for_file
from fleet.host.items.item import Item
from fleet.host.items.status_line import StatusLine, command_in, wrapped_in
from fleet.host.outcome import Failed, Finding
from fleet.host.remote.dialogue import Answer, Call, Dialogue, Reply
from fleet.host.scope import Scope
from fleet.host.state.state import STATE_FILE, State, parse_state, settle
from fleet.inventory.model import Host
from fleet.rendering.command import invocation_in

VERSION_SECONDS = 10


def observe(dialogue: Dialogue, host: Host, scope: Scope) -> Facts:
    """One exchange. A second is for items that only the state names, a third for files that items name."""
    machine_call = Call(
        "observe_machine", "shared" if host.shared_home else "", "clock" if scope.clock else ""
    )
    state_call, variables_call = ask_for_file(STATE_FILE), ask_for_variables()
    directory_calls = {
        ask_for_directory(host, setup.agent, directory): setup.agent
        for setup in (() if scope.items == "none" else host.agents)
        for directory in setup.config_dirs or ("",)
    }
    agents = [setup.agent for setup in host.agents if scope.clients]
    client_calls = {
        each.name: Call("observe_client", each.name, each.folder, VERSION_SECONDS) for each in agents
    }
    managed_calls = {each.name: ask_for_managed(each) for each in agents}
    for_clients = [*client_calls.values(), *managed_calls.values(), variables_call] if scope.clients else []
    reply = dialogue.ask([machine_call, state_call, *directory_calls, *for_clients])

    machine = _machine(reply[machine_call])
    state_file = File(STATE_FILE, reply[state_call])
    stored = _state(state_file)
    state = stored if stored and (stored.items or stored.unfinished) else None
    directories: list[Directory] = []
    for call, agent in directory_calls.items():
        # The state says all that there is to undo. Without it, an unreadable file may hide fleet's work.
        with suppress(Failed) if scope.undoing and state else nullcontext():
            directories.append(read_directory(host, agent, reply[call], machine))
    standing_for = without_twins(directories, refuse=not scope.undoing)
    items = list(dict.fromkeys(standing_for.values()))

    records: dict[str, Record] = {}
    resuming = False
    if state and scope.items != "none":
        recorded = _observe_recorded(dialogue, state, items, given_back_too=scope.items == "ever")
        records, resuming = settle(state, {item.key: item.actual for item in (*items, *recorded)})
        records = _follow_respelled_paths(records, items, recorded)
        items += [item for item in recorded if item.key in records]
    if scope.undoing:
        directories = []

    scripts = ScriptsByPath(items)
    file_calls = dict(_files_named_by(items, scripts, records, directories, host))
    theme_calls = {
        each.trust_file: Call("observe_saved_theme", each.trust_file)
        for each in directories
        if each.needs_saved_theme
    }
    reply |= dialogue.ask([*file_calls.values(), *theme_calls.values()])
    files = {path: File(path, reply[call]) for path, call in file_calls.items()}
    decider = OwnershipDecider(items, scripts, records, files)
    owners = {item.key: decider.of(item) for item in items}
    return Facts(
        machine=machine,
        state_file=state_file,
        state=state,
        last_change=stored.deployed if stored else None,
        records=records,
        resuming=resuming,
        items=tuple(items),
        scripts=scripts,
        owners=owners,
        files=files,
        installations=tuple(installations_in(directories, host, standing_for, owners)),
        saved_themes={path: reply[call]["theme"].strip() for path, call in theme_calls.items()},
        clients=_clients(client_calls, reply),
        managed={
            name: read_managed(reply[call], machine.system_root) for name, call in managed_calls.items()
        },
        variables=read_variables(reply.get(variables_call, Answer())),
    )


def _machine(answer: Answer) -> Machine:
    programs = {name: answer[name] for name in NEEDED_PROGRAMS if name in answer}
    return Machine(
        answer["home"],
        answer["hostname"],
        answer["system_root"],
        programs,
        tuple(answer.all("off_path")),
        "lock" in answer,
        int(answer["now"]) if re.fullmatch(r"[0-9]{1,12}\n", answer["now"]) else 0,
    )


def _state(file: File) -> State | None:
    if problem := file.unreadable_because:
        raise Failed(Finding("state", "error", f"{file.path} cannot be read: {problem[0]}", problem[1]))
    return None if file.text is None else parse_state(file.text)


def _observe_recorded(
    dialogue: Dialogue, state: State, seen: Sequence[Item], *, given_back_too: bool
) -> list[Item]:
    """The items that the state names, and that have not been seen yet."""
    moving, known = state.unfinished.moves if state.unfinished else {}, {item.key for item in seen}
    unseen = [
        (KINDS[record.kind], record.agent, *KINDS[record.kind].split_key(key))
        for key, record in state.every_record.items()
        if key not in known and (record.intended or given_back_too or key in moving)
    ]
    # The items of one file must have been seen at one time, since they are written together.
    files = {item.path: item.file for item in seen}
    calls = {
        path: ask_for_file(path, follow_link=kind.follows_links)
        for kind, _, path, _ in unseen
        if path not in files
    }
    reply = dialogue.ask(list(calls.values()))
    files |= {path: File(path, reply[call]) for path, call in calls.items()}
    return [kind.read(agent, files[path], part) for kind, agent, path, part in unseen]


def _follow_respelled_paths(
    records: Mapping[str, Record], seen: Sequence[Item], recorded: Sequence[Item]
) -> dict[str, Record]:
    """Where the inventory now reaches a recorded file by another path, move its record to that path."""
    moved = dict(records)
    seen_keys = {item.real_key: item.key for item in seen}
    for item in recorded:
        if (key := seen_keys.get(item.real_key)) and item.key in moved:
            record = moved.pop(item.key)
            # Where two files were joined by a link, the one that is no link has kept its history.
            if key not in moved or "linked" not in item.file.answer:
                moved[key] = record
    return moved


def _files_named_by(
    items: Sequence[Item],
    scripts: ScriptsByPath,
    records: Mapping[str, Record],
    directories: Sequence[Directory],
    host: Host,
) -> Iterator[tuple[str, Call]]:
    """The program of each statusLine; and the backups and programs of what may have to come back."""
    asked_for = {item.key for each in directories for item in each.asked_for}
    for item in items:
        record = records.get(item.key)
        is_line = item.kind == StatusLine.kind
        may_go = item.key not in asked_for and bool(not directories or (record and record.intended))
        # Once a line is wrapped it stays so, even if its program is gone: verify then names that program.
        may_be_wrapped = host.wrap and host.wrap.existing and not (is_line and wrapped_in(item.actual))
        earlier: list[Content] = []
        if record and (may_go or may_be_wrapped):
            earlier = record.contents if may_go else record.users_own
        if is_line:
            commands = [*map(command_in, (item.actual, *earlier)), may_go and wrapped_in(item.actual)]
            programs = {each.program for each in map(invocation_in, commands) if each and each.is_path}
            yield from ((path, ask_for_file(path, size_limit=0)) for path in programs - scripts.keys())
        elif not item.part:
            backups = filter(None, (each.backup for each in earlier))
            yield from ((path, ask_for_file(path, follow_link=False)) for path in backups)


def _clients(calls: Mapping[str, Call], reply: Reply) -> dict[str, Client]:
    clients = {}
    for agent, call in calls.items():
        if "program" in reply[call]:
            version = re.search(r"[0-9]{1,9}(?:\.[0-9]{1,9}){2}", reply[call]["version"])
            clients[agent] = Client(reply[call]["program"], version[0] if version else None)
    return clients
