"""`verify --live`: boot the host's own client, and see our line on its screen."""

import json

import pyte

from fleet.host.checks.plugin import sign_of_loading
from fleet.host.checks.schema import check_schema
from fleet.host.checks.scratch_home import why_not_started
from fleet.host.checks.sources import Managed
from fleet.host.checks.verdict import Verdict
from fleet.host.checks.wrapped import failure_of_wrapped
from fleet.host.facts.facts import Facts, Installation
from fleet.host.outcome import Finding
from fleet.host.remote.dialogue import Answer, Call
from fleet.host.remote.library import remote_program
from fleet.host.visit import Visit
from fleet.rendering.command import KEY

BOOT_SECONDS = 30
COLUMNS, ROWS = 200, 50


def check_live(
    visit: Visit, facts: Facts, installation: Installation, managed: Managed, *, passed_the_other_checks: bool
) -> Verdict:
    agent, client = installation.agent, facts.clients.get(installation.agent.name)
    if client is None:  # the check `client` warns of that, and a host may accept it
        message = f"{agent.title} was not booted: it is not installed"
        return Verdict([Finding("live", "note", message, agent=agent.name)])

    def not_booted(cause: str) -> Verdict:
        hint = f"{visit.suggest('capture')} shows the payload of a client that is in use"
        message = f"{agent.title} was not booted: {cause}"
        return Verdict(
            [Finding("live", "warning", message, hint if passed_the_other_checks else "", agent.name)]
        )

    # The booted client gets none of the user's other settings, so it would draw a line that those hide.
    if not passed_the_other_checks:
        return not_booted("the line must first pass the other checks")
    if cause := why_not_started(agent, managed):
        return not_booted(cause)
    deployed = installation.status_line.settings[KEY]
    directory = facts.machine.expand(installation.directory)
    settings = json.dumps({KEY: deployed | {"command": remote_program("relay.sh")}})
    plugin_sign = sign_of_loading(visit.host, installation, facts, managed.sources)
    arguments = (
        client.program,
        agent.config_variable,
        settings,
        COLUMNS,
        ROWS,
        deployed["command"],
        directory,
        installation.script.file.absolute,
        plugin_sign,
    )
    with visit.deadline.own_time(BOOT_SECONDS + visit.deadline.seconds):
        boot = visit.dialogue.ask_one(Call("in_bash", "boot_client", BOOT_SECONDS, *arguments))
    if "obstacle" in boot:
        return not_booted(boot["obstacle"])
    findings = [_judge_screen(boot, installation, client.version, visit.suggest("capture"))]
    if plugin_sign and boot["payload"]:
        findings.append(_judge_plugin(boot, installation))
    findings += failure_of_wrapped(boot, "in the booted client", agent.name)
    if boot["payload"]:
        try:
            findings += check_schema(visit.host, agent, client.version, dict(json.loads(boot["payload"])))
        except (ValueError, TypeError, RecursionError):
            message = f"{agent.title} no longer sends one line with a JSON object"
            findings.append(Finding("schema", "error", message, "upgrade fleet", agent.name))
    if client.version and all(finding.level == "note" for finding in findings):
        return Verdict(findings, drawn_by={agent.name: client.version})
    return Verdict(findings)


def _judge_screen(
    boot: Answer, installation: Installation, version: str | None, capture_command: str
) -> Finding:
    agent = installation.agent
    client = f"{agent.title} {version or ''}".strip()
    screen, line = _drawn(boot["screen"]), _drawn(boot["line"].replace("\n", "\r\n"))
    if line and any(line[0] in row for row in screen):
        return Finding(
            "live",
            "note",
            f"{client} drew the line: {line[0]} (given only the {KEY} of your settings)",
            agent=agent.name,
        )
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


def _judge_plugin(boot: Answer, installation: Installation) -> Finding:
    agent = installation.agent
    if "plugin_ran" in boot:
        return Finding("live", "note", f"{agent.title} loaded fleet's plugin", agent=agent.name)
    hint = f"upgrade fleet; {agent.name} --debug on the host logs the cause"
    return Finding("live", "error", f"{agent.title} did not load fleet's plugin", hint, agent.name)


def _drawn(output: str) -> list[str]:
    """The rows that a terminal would show, with single spaces: the client moves the cursor for spaces."""
    screen = pyte.Screen(COLUMNS, ROWS)
    pyte.Stream(screen).feed(output)
    rows = ("".join(screen.buffer[y][x].data for x in range(COLUMNS)) for y in range(ROWS))
    return [" ".join(row.split()) for row in rows if row.strip()]
