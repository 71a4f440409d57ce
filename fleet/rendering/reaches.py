"""The hosts of `reaches`, as the table that the plugin's module reads."""

import re
from collections.abc import Iterator
from functools import lru_cache

from fleet.inventory.model import Host, Origin
from fleet.inventory.select import hosts_named

# Through a tunnel these reach a host from the operator's machine, and something else from any other.
_LOOPBACK = re.compile(r"localhost|127\.[\d.]+|::1")


@lru_cache(maxsize=16)
def reaches_table(origin: Origin, targets: frozenset[str], mark: str) -> str:
    """Sorted, so that the order of the inventory's tables changes nothing."""
    labels = _label_by_name(origin)
    rows = {
        (
            host.label,
            host.color.foreground,
            host.look.badge,
            (host.look.badge_color or host.color).foreground,
            *sorted({name for name in _names(host) if labels[name] == host.label}),
        )
        for host in hosts_named(origin, targets)
    }
    heading = f"# Each host's label, colour, badge, badge colour, and names in a command. {mark}\n"
    return heading + "".join("\t".join(row) + "\n" for row in sorted(rows))


@lru_cache(maxsize=1)
def _label_by_name(origin: Origin) -> dict[str, str | None]:
    """An address or a hostname that several machines have stands for none. A host's own name always wins."""
    labels: dict[str, str | None] = {}
    for host in origin.hosts:
        for name in _names(host):
            is_unique = labels.get(name, host.label) == host.label and not _LOOPBACK.fullmatch(name)
            labels[name] = host.label if is_unique else None
    return labels | {host.listed_name.lower(): host.label for host in origin.hosts}


def _names(host: Host) -> Iterator[str]:
    return map(str.lower, (host.listed_name, host.endpoint.address, host.hostname or host.label))
