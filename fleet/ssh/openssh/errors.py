"""Turn what the ssh program printed before it gave up into a cause and a fix."""

import re
from contextlib import suppress
from pathlib import Path

from fleet.ssh import failures
from fleet.ssh.config import HostConfig, place_of
from fleet.ssh.known_hosts import Entry, parse_entry
from fleet.ssh.shell import Unreachable

CHANGED_KEY = re.compile(
    r"for the (?P<kind>\S+) key sent by the remote host is (?P<digest>\S+?)\.? .*"
    r"Offending \S+ key in (?P<file>.+?):(?P<line>\d+) .*[Hh]ost key for (?P<name>\S+) has changed"
)


def explain_ssh_failure(said: str, config: HostConfig, obstacle: str) -> Unreachable:
    lines = [failures.printable(line).strip() for line in said.splitlines()]
    text = "\n".join(lines)
    return (
        host_key_failure(" ".join(lines), said, config)
        or login_failure(text, config, obstacle)
        or network_failure(text, config)
        or Unreachable(
            f"ssh failed: {failures.last_words(said)}", f"`ssh -v {config.endpoint.address}` shows more"
        )
    )


def host_key_failure(text: str, said: str, config: HostConfig) -> Unreachable | None:
    if "Bad server host key: Invalid key length" in text:
        return failures.short_host_key(config.place, config.required_rsa_bits)
    if "Host key verification failed" not in text:
        return None
    if revoked := re.search(r"host key for (\S+) is marked as revoked", text):
        return failures.revoked_key(revoked[1])
    changed = CHANGED_KEY.search(text)
    if changed and (old := entry_at(Path(changed["file"]), int(changed["line"]))):
        offered = f"{changed['kind']} {changed['digest']}"
        return failures.changed_key(changed["name"], offered, old.key.fingerprint, str(old.file), old.line)
    return Unreachable(
        f"ssh does not trust the host key: {failures.last_words(said)}",
        "for a new host, run again with --accept-new",
    )


def login_failure(text: str, config: HostConfig, obstacle: str) -> Unreachable | None:
    if refused := re.search(r"^(\S+)@\S+: Permission denied \((\S*)\)", text, re.MULTILINE):
        return failures.login_refused(refused[1], config.place, refused[2].split(","), obstacle)
    if "Too many authentication failures" in text:
        return Unreachable(
            f"{config.place} hung up after too many wrong keys",
            "name the right one: `fleet set HOST identity_file=KEY`, or IdentityFile with IdentitiesOnly",
        )
    return None


def network_failure(text: str, config: HostConfig) -> Unreachable | None:
    if unknown := re.search(r"Could not resolve hostname (\S+):", text):
        return failures.unknown_name(unknown[1])
    if unconnected := re.search(r"connect to host (\S+) port (\d+): (.+)", text):
        place = place_of(unconnected[1], int(unconnected[2]))
        if "timed out" in unconnected[3]:
            return failures.no_answer(place, config.connect_seconds)
        return failures.no_connection(place, unconnected[3])
    if "timed out during banner exchange" in text:
        return failures.no_answer(config.place, config.connect_seconds)
    if refused := re.search(r"channel \d+: open failed: (.+)", text):
        if "stdio forwarding failed" not in text:
            return failures.no_session(config.place)
        return failures.no_tunnel("in ProxyCommand", config.place, refused[1])
    # A proxy's own words say more.
    if "kex_exchange_identification" in text and not config.proxied:
        return failures.no_greeting(config.place)
    if not text.strip() or re.search(r"closed by remote host\.|client_loop: ", text):
        return failures.lost_connection(config.place)
    return None


def entry_at(file: Path, line: int) -> Entry | None:
    # A host can print the same words as ssh, so they count only if they lead to a real entry.
    with suppress(OSError, IndexError):
        if file.is_file():
            return parse_entry(file.read_bytes().split(b"\n")[line - 1].decode(errors="replace"), file, line)
    return None
