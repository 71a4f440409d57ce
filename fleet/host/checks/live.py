"""`verify --live`: boot the host's own client, and see our line on its screen."""

import json
from collections.abc import Iterator
from functools import partial

from fleet.host.checks.check import Check, Question, Subject
from fleet.host.checks.live_passes import note_pass
from fleet.host.checks.plugin import reminds
from fleet.host.checks.schema import check_schema
from fleet.host.checks.scratch_home import why_not_started
from fleet.host.checks.wrapped import failure_of_wrapped
from fleet.host.outcome import Finding
from fleet.host.remote.dialogue import Answer, Call
from fleet.host.remote.library import remote_program
from fleet.rendering.command import KEY

BOOT_SECONDS = 30
COLUMNS, ROWS = 200, 50

_MODULE_RAN = "plugin-module"  # the file that the plugin's answer.sh leaves in a booted client


def check_live(subject: Subject, *, passed_the_other_checks: bool) -> Check:
    agent, installation = subject.agent, subject.installation
    if subject.client is None:  # the check `client` warns of that, and a host may accept it
        return subject.finding("live", "note", f"{agent.title} was not booted: it is not installed")
    # The booted client gets none of the user's other settings, so it would draw a line that those hide.
    if not passed_the_other_checks:
        return subject.finding("live", "warning", "--live counts only once the line passes the other checks")
    if cause := why_not_started(agent, subject.managed):
        return _not_booted(subject, cause)
    deployed = subject.user.values[KEY]
    arguments = (
        subject.client.program,
        agent.config_variable,
        json.dumps({KEY: deployed | {"command": remote_program("relay.sh")}}),
        COLUMNS,
        ROWS,
        deployed["command"],
        subject.facts.machine.expand(installation.directory),
        installation.script.file.absolute,
        _MODULE_RAN if reminds(subject) else "",
    )
    call = Call("in_bash", "boot_client", BOOT_SECONDS, *arguments)
    return Question(call, partial(_judge_and_remember, subject))


def _not_booted(subject: Subject, cause: str) -> Finding:
    hint = f"{subject.visit.suggest('capture')} shows the payload of a client that is in use"
    return subject.finding("live", "warning", f"{subject.agent.title} was not booted: {cause}", hint)


def _judge_and_remember(subject: Subject, boot: Answer) -> list[Finding]:
    if "obstacle" in boot:
        return [_not_booted(subject, boot["obstacle"])]
    findings = list(_judge(subject, boot))
    if subject.version and all(finding.level == "note" for finding in findings):
        note_pass(subject)
    return findings


def _judge(subject: Subject, boot: Answer) -> Iterator[Finding]:
    agent = subject.agent
    yield _judge_screen(subject, boot)
    yield from failure_of_wrapped(subject, "in the booted client", boot)
    if not boot["payload"]:
        return
    if "plugin_ran" in boot:
        yield subject.finding("live", "note", f"{agent.title} loaded fleet's plugin")
    elif reminds(subject):
        hint = f"upgrade fleet; {agent.name} --debug on the host logs the cause"
        yield subject.finding("live", "error", f"{agent.title} did not load fleet's plugin", hint)
    try:
        yield from check_schema(subject, dict(json.loads(boot["payload"])))
    except (ValueError, TypeError, RecursionError):
        message = f"{agent.title} no longer sends one line with a JSON object"
        yield subject.finding("schema", "error", message, "upgrade fleet")


def _judge_screen(subject: Subject, boot: Answer) -> Finding:
    client = subject.client_title
    screen, line = _drawn(boot["screen"]), _drawn(boot["line"].replace("\n", "\r\n"))
    if line and any(line[0] in row for row in screen):
        message = f"{client} drew the line: {line[0]} (given only the {KEY} of your settings)"
        return subject.finding("live", "note", message)
    capture = subject.visit.suggest("capture")
    hint = f"start {subject.agent.name} on the host and look; {capture} shows what it sends"
    if boot["payload"]:
        return subject.finding("live", "error", f"{client} ran the command, but did not draw its line", hint)
    last_words = f"; its screen ends: {' / '.join(screen[-3:])[:300]}" if screen else ""
    if "ended" in boot:  # a client that does not start says nothing about the line, either way
        message = f"{client} was not booted: it ended at once{last_words}"
        return subject.finding("live", "warning", message, hint)
    message = f"{client} did not run the command within {BOOT_SECONDS} s{last_words}"
    return subject.finding("live", "error", message, hint)


def _drawn(output: str) -> list[str]:
    """The rows that a terminal would show, with single spaces: the client moves the cursor for spaces."""
    import pyte  # it is slow to import

    screen = pyte.Screen(COLUMNS, ROWS)
    pyte.Stream(screen).feed(output)
    rows = ("".join(screen.buffer[y][x].data for x in range(COLUMNS)) for y in range(ROWS))
    return [" ".join(row.split()) for row in rows if row.strip()]
