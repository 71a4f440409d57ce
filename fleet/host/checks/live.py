"""`verify --live`: boot the host's own client, and see our line on its screen."""

import json
from collections.abc import Iterator, Sequence

import pyte

from fleet.host.checks.overrides import Source
from fleet.host.checks.schema import check_schema
from fleet.host.dialogue import Answer, Call, remote_program
from fleet.host.files.facts import Facts, Installation
from fleet.host.files.settings import KEY
from fleet.host.outcome import Finding
from fleet.host.visit import Visit

BOOT_SECONDS = 30
COLUMNS, ROWS = 200, 50

# Managed settings reach the throw-away client too. Any other key could give it credentials, an address or
# a program to run, and new keys keep coming: so this lists what is safe, not what is not.
_HARMLESS_MANAGED_KEYS = {
    "$schema",
    "allowManagedHooksOnly",
    "allowManagedMcpServersOnly",
    "allowManagedPermissionRulesOnly",
    "allowedMcpServers",
    "attribution",
    "availableModels",
    "cleanupPeriodDays",
    "companyAnnouncements",
    "deniedMcpServers",
    "disableAllHooks",
    "includeCoAuthoredBy",
    "model",
    "outputStyle",
    "permissions",
    "strictKnownMarketplaces",
}


def check_live(
    visit: Visit,
    facts: Facts,
    installation: Installation,
    managed: Sequence[Source],
    starts_programs: str | None,
) -> Iterator[Finding]:
    agent, client = installation.agent, facts.clients.get(installation.agent.name)

    def not_booted(cause: str) -> Finding:
        hint = f"{visit.suggest('capture')} shows the payload of a client that is in use"
        return Finding("live", "warning", f"{agent.title} was not booted: {cause}", hint, agent.name)

    if cause := _why_unsafe(installation, facts, managed, starts_programs):
        yield not_booted(cause)
        return
    if client is None:
        yield not_booted("it is not installed")
        return
    deployed = installation.settings.settings.values[KEY]
    settings = json.dumps({KEY: deployed | {"command": remote_program("relay.sh")}})
    arguments = (client.program, COLUMNS, ROWS, settings, deployed["command"], agent.config_variable)
    with visit.deadline.own_time(BOOT_SECONDS + visit.deadline.seconds):
        boot = visit.dialogue.ask_one(Call("in_bash", "boot_client", BOOT_SECONDS, *arguments))
    if "obstacle" in boot:
        yield not_booted(boot["obstacle"])
        return
    yield _judge_screen(boot, installation, client.version, visit.suggest("capture"))
    if boot["payload"]:
        try:
            yield from check_schema(visit.host, agent, client.version, dict(json.loads(boot["payload"])))
        except (ValueError, TypeError, RecursionError):
            message = f"{agent.title} no longer sends one line with a JSON object"
            yield Finding("schema", "error", message, "upgrade fleet", agent.name)


def _why_unsafe(
    installation: Installation, facts: Facts, managed: Sequence[Source], starts_programs: str | None
) -> str | None:
    if not installation.agent.boots_offline:
        return "no way is known to start it without an account"
    if "jq" not in facts.machine.programs:
        return "jq is missing"
    if starts_programs:
        return f"{starts_programs.removeprefix(facts.machine.system_root)} would start programs"
    for source in managed:
        if not source.readable:
            return f"{source.path} cannot be read, and could supply credentials, an address or hooks"
        if keys := sorted(source.values.keys() - _HARMLESS_MANAGED_KEYS):
            return (
                f"{source.path} sets {', '.join(keys)}, which could supply credentials, an address or hooks"
            )
    return None


def _judge_screen(
    boot: Answer, installation: Installation, version: str | None, capture_command: str
) -> Finding:
    agent = installation.agent
    client = f"{agent.title} {version or ''}".strip()
    screen, line = _drawn(boot["screen"]), _drawn(boot["line"].replace("\n", "\r\n"))
    if line and any(line[0] in row for row in screen):
        return Finding("live", "note", f"{client} drew the line: {line[0]}", agent=agent.name)
    hint = f"start {agent.name} on the host and look; {capture_command} shows what it sends"
    if boot["payload"]:
        return Finding(
            "live", "error", f"{client} ran the command, but did not draw its line", hint, agent.name
        )
    last_words = f"; its screen ends: {' / '.join(screen[-3:])[:300]}" if screen else ""
    if "ended" in boot:
        # A client that does not start says nothing about the line, either way.
        return Finding(
            "live", "warning", f"{client} was not booted: it ended at once{last_words}", hint, agent.name
        )
    message = f"{client} did not run the command within {BOOT_SECONDS} s{last_words}"
    return Finding("live", "error", message, hint, agent.name)


def _drawn(output: str) -> list[str]:
    """The rows that a terminal would show, with single spaces: the client moves the cursor for spaces."""
    screen = pyte.Screen(COLUMNS, ROWS)
    pyte.Stream(screen).feed(output)
    rows = ("".join(screen.buffer[y][x].data for x in range(COLUMNS)) for y in range(ROWS))
    return [" ".join(row.split()) for row in rows if row.strip()]
