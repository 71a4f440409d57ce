"""`fleet export`: one script, its settings and its plugin, for machines that SSH does not reach at first."""

import json
import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from fleet.errors import InputError, Mistake
from fleet.inventory.model import Host, Inventory, Wrap
from fleet.inventory.reading.sharing import held_once
from fleet.inventory.wording import Unknown, listed, shown
from fleet.local_files import read_text, write_file
from fleet.rendering.command import KEY, WRAPPED_STEM, command_for, status_line_members, wrapped_file
from fleet.rendering.plugin import MANIFEST, PLUGIN_FILES, PLUGIN_FOLDER, mode_of, plugin_of
from fleet.rendering.rules import ask_rules
from fleet.rendering.script import render
from fleet.rendering.seal import is_exported, sealed, was_exported, was_exported_with
from fleet.rendering.spec import ScriptSpec

SCRIPT, SETTINGS = "statusline.sh", "settings.json"


@dataclass(frozen=True)
class Export:
    files: Sequence[Path]
    directory: str  # where they belong on a machine
    hosts: Sequence[str]  # those that the script knows by their hostname
    notes: Sequence[str]
    warnings: Sequence[str]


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
    wrapped = wrapped_file(wrap)
    command = command_for(
        f"{directory}/{SCRIPT}", next((command_for(f"{directory}/{name}") for name in wrapped), None)
    )
    settings = {KEY: status_line_members(spec, unlisted.refresh_interval, command, {} if wrap else None)}
    if rules := ask_rules(unlisted, setup.agent):
        settings["permissions"] = {"ask": rules}
    others = {
        SETTINGS: json.dumps(settings, indent=2) + "\n",
        **wrapped,
        **plugin_of(unlisted, setup.agent, SCRIPT),
    }
    modes = {SCRIPT: "755", **dict.fromkeys(wrapped, "700")}
    files = {SCRIPT: sealed(render(spec), others), **others}
    earlier = _earlier_output(folder, files)
    for name, text in files.items():
        write_file(folder / name, text.encode(), "check --to", int(modes.get(name) or mode_of(name), 8))
    for name in earlier - files.keys():
        _delete_with_empty_folders(folder, name)
    notes = list(_notes(hosts, unlisted, wrap))
    return Export(
        [folder / name for name in files],
        directory,
        [host.name for host in hosts],
        notes,
        list(_warnings(hosts, unlisted)),
    )


def _one_per_hostname(hosts: Sequence[Host]) -> tuple[Host, ...]:
    known: dict[str, Host] = {}
    for host in hosts:
        first = known.setdefault(host.machine_name, host)
        if (first.label, first.looks) != (host.label, host.looks):
            message = (
                f"{first.name} and {host.name} look different, but have one hostname, {host.machine_name}"
            )
            hint = f"run `fleet set {host.listed_name} hostname=NAME`, or leave one out with --exclude"
            raise InputError(Mistake("", message, hint))
    return tuple(known.values())


def _warnings(hosts: Sequence[Host], unlisted: Host) -> Iterator[str]:
    if unguarded := [host.name for host in hosts if set(host.confirm) - set(unlisted.confirm)]:
        yield (
            f"{listed(unguarded, most=5)} would show the name and badge, but lack rules of confirm until a "
            "deploy: the settings have one list for all. Make an export for their group, with --as GROUP"
        )


def _notes(hosts: Sequence[Host], unlisted: Host, wrap: Wrap | None) -> Iterator[str]:
    if unlisted.wrap and not wrap:
        yield f"wrap = {shown(unlisted.wrap.summary)} takes effect at a deploy; until then the layout shows"
    if any(host.frame for host in (unlisted, *hosts)):
        yield "frame is left out, since a theme holds one colour; it takes effect at a deploy"
    if any(host.reaches for host in (unlisted, *hosts)):
        yield "reaches is left out, since it names other hosts; it takes effect at a deploy"
    # A deploy takes away only what a deploy added.
    without = [
        host.name
        for host in hosts
        if unlisted.remind > host.remind or set(unlisted.confirm) - set(host.confirm)
    ]
    if without:
        names = listed(without, most=5)
        yield f"no deploy takes an export's plugin or rules away, so give {names} an export of their own"
    for key in ("config_dir", "wrap", "padding", "refresh_interval", "remind"):
        expected, left_out = held_once(unlisted)[key], without if key == "remind" else ()
        differing = [host.name for host in hosts if held_once(host)[key] != expected]
        if differing := [name for name in differing if name not in left_out]:
            yield f"the files hold one {key} for all; a deploy sets it for {listed(differing, most=5)}"


def _earlier_output(folder: Path, wanted: Collection[str]) -> set[str]:
    """The names of the files that an export left there. Someone's work in their place is refused."""
    script = read_text(folder / SCRIPT) if os.path.lexists(folder / SCRIPT) else ""
    earlier = (name for name in (*PLUGIN_FILES, f"{WRAPPED_STEM}.sh") if was_exported(name, script))
    present = sorted(name for name in {*wanted, *earlier} if os.path.lexists(folder / name))

    def is_untouched(name: str) -> bool:
        if (folder / name).is_symlink():
            return False
        return (
            is_exported(script)
            if name == SCRIPT
            else was_exported_with(name, read_text(folder / name), script)
        )

    others = [name for name in present if not is_untouched(name)]
    if MANIFEST in wanted and not was_exported(MANIFEST, script) and any((folder / PLUGIN_FOLDER).glob("*")):
        others = [PLUGIN_FOLDER, *(name for name in others if name not in PLUGIN_FILES)]
    if others:
        message = "was not written by fleet export, or was edited since"
        hint = "export replaces only its own earlier output: move this file away, or give --to another folder"
        raise InputError(*(Mistake(str(folder / name), message, hint) for name in others))
    return set(present)


def _delete_with_empty_folders(folder: Path, name: str) -> None:
    try:
        (folder / name).unlink()
    except OSError as error:
        raise InputError(
            Mistake(str(folder / name), f"cannot be deleted: {error.strerror}", "check --to")
        ) from None
    with suppress(OSError):
        os.removedirs((folder / name).parent)  # it stops at `folder`, which holds the script
