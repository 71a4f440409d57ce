"""`fleet export`: one script and its settings, for machines that SSH does not reach when they are made."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from fleet.errors import InputError, Mistake
from fleet.inventory.model import Host, Inventory, Wrap
from fleet.inventory.reading.sharing import held_once
from fleet.inventory.wording import Unknown, listed, shown
from fleet.local_files import read_text, write_file
from fleet.rendering.command import KEY, command_for, status_line_members
from fleet.rendering.script import render
from fleet.rendering.seal import is_exported, sealed, was_exported_with
from fleet.rendering.spec import ScriptSpec

SCRIPT, SETTINGS = "statusline.sh", "settings.json"


@dataclass(frozen=True)
class Export:
    files: Sequence[Path]
    directory: str  # where they belong on a machine
    hosts: Sequence[str]  # those that the script knows by their hostname
    notes: Sequence[str]


def export(inventory: Inventory, hosts: Sequence[Host], folder: Path, like_group: str | None) -> Export:
    if like_group not in inventory.unlisted:
        unknown = Unknown("group", like_group, inventory.groups)
        raise InputError(Mistake("--as", unknown.message, unknown.hint))
    unlisted = inventory.unlisted[like_group]
    setup = unlisted.agents[0]
    directory = (*setup.config_dirs, f"~/{setup.agent.folder}")[0].rstrip("/")
    # A machine that is being made has no line of its own, and only a deploy pushes a file.
    wrap = unlisted.wrap if unlisted.wrap and unlisted.wrap.command else None
    spec = ScriptSpec(unlisted, setup.agent, wrap, unlisted.padding, _one_per_hostname(hosts))
    command = command_for(f"{directory}/{SCRIPT}", wrap.command if wrap else None)
    members = status_line_members(spec, unlisted.refresh_interval, command, {} if wrap else None)
    script, settings = folder / SCRIPT, folder / SETTINGS
    _refuse_other_work(script, settings)
    settings_text = json.dumps({KEY: members}, indent=2) + "\n"
    write_file(script, sealed(render(spec), settings_text).encode(), "check --to", 0o755)
    write_file(settings, settings_text.encode(), "check --to", 0o644)
    notes = list(_notes(hosts, unlisted, wrap))
    return Export((script, settings), directory, [host.name for host in hosts], notes)


def _one_per_hostname(hosts: Sequence[Host]) -> tuple[Host, ...]:
    known: dict[str, Host] = {}
    for host in hosts:
        first = known.setdefault(host.machine_name, host)
        if (first.label, first.looks) != (host.label, host.looks):
            message = (
                f"{first.name} and {host.name} look different, but have one hostname, {host.machine_name}"
            )
            raise InputError(
                Mistake("", message, "set hostname on one of them, or leave it out with --exclude")
            )
    return tuple(known.values())


def _notes(hosts: Sequence[Host], unlisted: Host, wrap: Wrap | None) -> Iterator[str]:
    if unlisted.wrap and not wrap:
        yield f"wrap = {shown(unlisted.wrap.summary)} takes effect at a deploy; until then the layout shows"
    for key in ("config_dir", "wrap", "padding", "refresh_interval"):
        expected = held_once(unlisted)[key]
        if differing := [host.name for host in hosts if held_once(host)[key] != expected]:
            yield f"the files hold one {key} for all; a deploy gives {listed(differing, most=5)} their own"


def _refuse_other_work(script: Path, settings: Path) -> None:
    hint = "export replaces only its own earlier output: move this file away, or give --to another folder"
    earlier = read_text(script) if os.path.lexists(script) else None
    others = [script] if earlier is not None and (script.is_symlink() or not is_exported(earlier)) else []
    if os.path.lexists(settings) and (
        settings.is_symlink() or not was_exported_with(read_text(settings), earlier or "")
    ):
        others.append(settings)
    if others:
        raise InputError(
            *(
                Mistake(str(path), "was not written by fleet export, or was edited since", hint)
                for path in others
            )
        )
