"""From hosts as they are spelled for `ssh` to the inventory's: one that is there, or a new table."""

import re
import socket
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from fleet.inventory.model import Endpoint
from fleet.inventory.reading import names, values
from fleet.inventory.wording import Refusal, shown
from fleet.inventory.writing.ranges import pieces
from fleet.inventory.writing.revision import Revision

# An IPv6 address takes a port only in brackets; any other brackets hold a range.
_IPV6_AND_PORT = re.compile(r"\[([^\[\]:]*:[^\[\]:]*:[^\[\]]*)\](?::(.*))?")
_NAME_AND_PORT = re.compile(r"((?:[^:\[]|\[[^\]]*\])*):([^:]*)")
_KEYS_OF_ONE_ACCOUNT = ("run_as", "config_dir", "shared_home")


class Logins:
    """Each method gives the names of the hosts that are meant, and makes the tables that they lack."""

    def __init__(self, revision: Revision) -> None:
        self._revision = revision
        self._endpoints: dict[str, Endpoint] = {}
        self._at_address: dict[str, list[str]] = {}
        for name, endpoint in {host.listed_name: host.endpoint for host in revision.before.hosts}.items():
            self._note(name, endpoint)

    def this_machine(self, called: Sequence[str]) -> list[str]:
        """`called` holds the name that the user gives it, if any."""
        if len(called) > 1:
            raise Refusal("--local takes one name, for this machine", "add other hosts in a second command")
        name = names.check_name(called[0]) if called else socket.gethostname().partition(".")[0]
        there = [each for each, endpoint in self._endpoints.items() if endpoint.transport == "local"]
        if name in self._endpoints and name not in there and (called or not there):
            hint = f"if it is this machine, run `fleet set {name} transport=local`, and then this again"
            raise Refusal(f"{name} is in the inventory already, and is reached over SSH", hint)
        if not there:
            self._add(name, Endpoint(name, transport="local"), {"transport": "local"})
        elif called and name not in there:
            hint = f"to show another name, run `fleet set {there[0]} label={name}`"
            raise Refusal(f"this machine is in the inventory already, as {there[0]}", hint)
        return [name] if called or not there else there

    def spelled(self, spelling: str) -> list[str]:
        wanted = _endpoint(spelling)
        addresses = names.checked_names(wanted.address)
        known = {each for each in addresses if each in self._endpoints or each in self._at_address}
        for pattern, is_known in pieces(wanted.address, known):
            if not is_known:
                self._add(pattern, wanted, {"user": wanted.user, "port": wanted.port})
        logins = (
            self._login(replace(wanted, address=each)) if each in known else [each] for each in addresses
        )
        return [name for found in logins for name in found]

    def _login(self, wanted: Endpoint) -> list[str]:
        """The address is in use, or is a host's name. A host without a port counts as port 22."""
        if named := self._endpoints.get(wanted.address):
            if wanted.user in (None, named.user) and wanted.port in (None, named.port or 22):
                return [wanted.address]
            there = [wanted.address, *self._at_address[named.address]]
        else:
            there = self._at_address[wanted.address]
        port = wanted.port or self._endpoints[there[0]].port or 22
        machine = [name for name in dict.fromkeys(there) if (self._endpoints[name].port or 22) == port]
        same = [name for name in machine if wanted.user in (None, self._endpoints[name].user)]
        return same or [
            self._account_on(machine[0], wanted) if machine else self._behind_port(there[0], wanted)
        ]

    def _account_on(self, name: str, wanted: Endpoint) -> str:
        """It is the same machine, so it has the same groups, marks and route."""
        table, first = self._revision.table_of(name), self._endpoints[name]
        if first.transport == "local":
            hint = f"for another account, run `fleet set {name} run_as=YOU,{wanted.user}`"
            raise Refusal(f"{name} is this machine, where fleet does not log in", hint)
        keys = {
            key: each for key, each in self._revision.get(table).items() if key not in _KEYS_OF_ONE_ACCOUNT
        }
        label = self._revision.value_for(name, "label") or names.label_of(name)
        keys |= {"address": first.address, "user": wanted.user, "label": label}
        new = f"{name}-{wanted.user}".replace("@", "-")
        self._add(new, replace(first, user=wanted.user), keys)
        if self._revision.value_for(new, "shared_home"):
            self._revision.put(("hosts", new, "shared_home"), "")
        return new

    def _behind_port(self, name: str, wanted: Endpoint) -> str:
        """Another port may lead to another machine, so only the route is taken over."""
        first, new = self._endpoints[name], f"{wanted.address}-{wanted.port}"
        label = f"{names.label_of(wanted.address)}-{wanted.port}"
        keys = {"address": first.address, "user": wanted.user, "port": wanted.port, "jump": first.jump}
        endpoint = replace(wanted, address=first.address, jump=first.jump)
        self._add(new, endpoint, keys | {"label": label})
        return new

    def _add(self, pattern: str, endpoint: Endpoint, keys: dict[str, Any]) -> None:
        if pattern in self._endpoints:
            hint = "give this one a Host in your SSH configuration"
            raise Refusal(f"another host has the name {shown(pattern)}", hint)
        self._revision.add_table(pattern, keys)
        for name in names.checked_names(pattern):
            self._note(name, replace(endpoint, address=keys.get("address", name)))

    def _note(self, name: str, endpoint: Endpoint) -> None:
        self._endpoints[name] = endpoint
        self._at_address.setdefault(endpoint.address, []).append(name)


def _endpoint(spelling: str) -> Endpoint:
    user, _, place = spelling.removeprefix("ssh://").rpartition("@")
    parts = _IPV6_AND_PORT.fullmatch(place) or _NAME_AND_PORT.fullmatch(place)
    address, port = parts.groups() if parts else (place, None)
    if not address or not (port is None or (re.fullmatch("[0-9]{1,5}", port) and 0 < int(port) < 65536)):
        hint = "give a name that ssh knows, or [user@]address[:port] with a port from 1 to 65535"
        raise Refusal(f"{shown(spelling)} is not a host", hint)
    if names.count(address) > names.MOST_HOSTS:
        raise Refusal(f"{shown(spelling)} is past the limit of {names.MOST_HOSTS:,} hosts", "check the range")
    return Endpoint(address, values.account(user) if user else None, int(port) if port else None)
