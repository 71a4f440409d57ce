"""One home between several machines."""

from collections.abc import Sequence
from dataclasses import replace

from fleet.catalogue.colors import NONE
from fleet.inventory.model import Host, SharedHome
from fleet.inventory.wording import Refusal, shown


def held_once(host: Host) -> dict[str, object]:
    """By key, the values that the files of one config directory can hold only once."""
    return {
        "agents": {setup.agent.name for setup in host.agents},
        "config_dir": {(setup.agent.name, each) for setup in host.agents for each in setup.config_dirs},
        "wrap": host.wrap,
        "script": host.script,
        "padding": host.padding,
        "refresh_interval": host.refresh_interval,
        "confirm": set(host.confirm),
        "remind": host.remind,
        "frame": host.frame_setting,
        "reaches": set(host.reaches),
    }


def shared_homes(name: str, hosts: Sequence[Host], unlisted: Host) -> list[SharedHome]:
    """One, or with a list in `run_as`, one for each account."""
    if not (with_list := next((host for host in hosts if host.name != host.listed_name), None)):
        return [_shared_home(name, hosts, unlisted)]
    by_account: dict[str, list[Host]] = {}
    for host in hosts:
        if not (account := host.run_as or host.endpoint.user):
            raise Refusal(
                f"{with_list.listed_name} has a home {shown(name)} for each of its accounts, "
                f"but {host.name} names no account",
                f"set run_as or user on {host.name}",
            )
        by_account.setdefault(account, []).append(host)
    return [_shared_home(name, members, unlisted) for members in by_account.values()]


def _shared_home(name: str, members: Sequence[Host], unlisted: Host) -> SharedHome:
    first, by_hostname = members[0], dict[str, Host]()
    expected = held_once(first)
    for member in members:
        if member.frame_setting is True:
            raise Refusal(
                f"{member.name} has a frame in its own colour, but shares the home {shown(name)}",
                'a theme holds one colour for all who share it: set frame = "red", or false, on them all',
            )
        if differing := [key for key, value in held_once(member).items() if value != expected[key]]:
            raise Refusal(
                f"{first.name} and {member.name} share the home {shown(name)}, but differ in {differing[0]}",
                f"its files can hold only one: set {differing[0]} in a group that both are in",
            )
        if (other := by_hostname.setdefault(member.machine_name, member)) is not member:
            raise Refusal(
                f"{other.name} and {member.name} would both have the hostname {shown(member.machine_name)}",
                "set hostname on each to what `hostname -s` prints there",
            )
    # An unknown machine gets no badge: the inventory does not say that it is, for example, PROD.
    projects = tuple(replace(each, look=replace(each.look, badge="")) for each in unlisted.projects)
    plain = replace(unlisted, color=NONE, look=replace(unlisted.look, badge=""), projects=projects)
    return SharedHome(name, tuple(members), plain)
