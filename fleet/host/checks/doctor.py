"""Let the installed client judge the user's settings, since it skips a file that its schema rejects."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import repeat
from typing import Any

from fleet.host.checks.check import Check, Question, Subject
from fleet.host.checks.scratch_home import why_not_started
from fleet.host.outcome import Finding
from fleet.host.remote.dialogue import Answer, Call

DOCTOR_SECONDS = 20
MOST_COMPLAINTS = 10

# The keys most often edited, for a client that cannot be asked.
COMMON_SETTINGS: dict[str, tuple[type, str]] = {
    "model": (str, "text"),
    "cleanupPeriodDays": (float, "a number"),
    "env": (dict, "an object"),
    "permissions": (dict, "an object"),
    "permissions.allow": (list, "a list"),
    "permissions.ask": (list, "a list"),
    "permissions.deny": (list, "a list"),
}

# The doctor words some fatal faults like harmless ones. So the copy also changes a setting that the doctor
# prints: if that shows, the file was loaded.
_TELLTALE_KEY, _TELLTALE_VALUE = "autoUpdatesChannel", "stable"
_TELLTALE_SHOWN = re.compile(r"update channel: (?!latest\b)\w")  # any but the default; "rc" shows as "slow"
_COMPLAINT = re.compile(r"^- .*/config/settings\.json(?: \u203a (.*?))?: (.*)$", re.MULTILINE)
# The three ways in which it names a rule. What it says of the user's other rules is never shown.
_ABOUT_A_RULE = (
    r'^- (?:(?P<skipped>.*permissions\.ask: Invalid permission rule) "{rule}"'
    r'|Permission ask rule "{rule}"|Permission ask rule \(\S*\): {rule}) (?P<says>.*)$'
)
_ONLY_THAT_PART = re.compile(r"\b(ignored|skipped|removed)\b")
_RUNS_A_PROGRAM = re.compile(r"command|.*(Helper|Refresh|Export)")


def check_settings(subject: Subject) -> Iterator[Check]:
    wrong_types = list(_check_common_settings(subject))
    yield from wrong_types
    if subject.user.values and not wrong_types:
        yield _ask_the_doctor(subject)


def _check_common_settings(subject: Subject) -> Iterator[Finding]:
    for path, (wanted, words) in COMMON_SETTINGS.items() if subject.agent.judges_settings_since else ():
        parent, _, key = path.rpartition(".")
        values = (subject.user.inside(parent) if parent else subject.user).values
        if key in values and not isinstance(values[key], wanted):
            message = f"{path} in {subject.user.path} must be {words}, so the client {_skips(subject)}"
            yield subject.finding("settings", "error", message, "mend it there")


def _ask_the_doctor(subject: Subject) -> Check:
    """The question, or a note that says why it cannot be asked."""
    agent, client, since = subject.agent, subject.client, subject.agent.judges_settings_since
    if client is None:
        return _not_asked(subject, "it is not installed")
    if since is None:
        return _not_asked(subject, "no way to ask it is known")
    if client.version is None or subject.is_before(since):
        return _not_asked(subject, f"that needs {since} or newer")
    if cause := why_not_started(agent, subject.managed):
        return _not_asked(subject, cause)
    values = subject.user.values
    if values.get(_TELLTALE_KEY, "latest") == "latest":
        values = values | {_TELLTALE_KEY: _TELLTALE_VALUE}
    # A doctor that hangs must not use up the host's time, which would make it look unreachable.
    seconds = min(DOCTOR_SECONDS, math.ceil(subject.visit.deadline.remaining / 2))
    call = Call("ask_doctor", seconds, client.program, agent.config_variable, json.dumps(_disarmed(values)))
    return Question(call, partial(_judge, subject))


def _disarmed(value: Any, key: str = "") -> Any:
    """A copy of the settings with the same shape and types, but with `env` blanked and no program to run."""
    if isinstance(value, Mapping):
        if key == "env":
            return {f"FLEET_{number}": type(each)() for number, each in enumerate(value.values())}
        return dict(zip(value, map(_disarmed, value.values(), value), strict=True))
    if isinstance(value, list):
        return list(map(_disarmed, value, repeat(key)))
    if isinstance(value, str) and value and _RUNS_A_PROGRAM.fullmatch(key):
        return "true"
    return 0 if isinstance(value, float) and math.isinf(value) else value


def _judge(subject: Subject, answer: Answer) -> Iterator[Finding]:
    agent, path = subject.agent, subject.user.path
    output = answer["output"].replace("\\", "")  # it adds backslashes to some of the rules that it quotes
    for rule in (each.rule for each in subject.installation.rules):
        pattern = _ABOUT_A_RULE.format(rule=re.escape(rule.replace("\\", "")))
        if found := re.search(pattern, output, re.MULTILINE):
            output = output.replace(found[0], "")
            message = f"{agent.title} says that the rule {rule} {found['says'][:300]}"
            hosts = subject.visit.suggest("hosts", connects=False)
            hint = f"respell it in confirm; {hosts} shows where it comes from"
            yield subject.finding("confirm", "error" if found["skipped"] else "warning", message, hint)
    complaints, loaded = _COMPLAINT.findall(output), bool(_TELLTALE_SHOWN.search(output))
    fatal = [] if loaded else [each for each in complaints if not _ONLY_THAT_PART.search(each[1])]
    hint = f"mend it there; `{agent.name} doctor` on the host says more"
    for key, text in (fatal or complaints)[:MOST_COMPLAINTS]:
        place = f"{key} in {path}" if key else path
        if fatal:
            message = f"{agent.title} rejects {place}, so it {_skips(subject)}: {_without_values(text)}"
        else:
            message = f"{agent.title} ignores {place}: {_without_values(text)}"
        yield subject.finding("settings", "error" if fatal else "warning", message, hint)
    if not (loaded or fatal):
        yield _not_asked(subject, answer["obstacle"] or f"`{agent.name} doctor` gave no verdict")


def _skips(subject: Subject) -> str:
    return "skips the whole file" + (", and confirm is off too" if subject.installation.rules else "")


def _without_values(complaint: str) -> str:
    """What it quotes from the file may be a secret; a list of the allowed values is not."""
    if "Expected one of" not in complaint:
        complaint = re.sub(r'".*"', '"…"', complaint).partition(". ")[0]
    return complaint.partition(" — ")[0][:200]


def _not_asked(subject: Subject, cause: str) -> Finding:
    message = f"{subject.agent.title} could not be asked whether it accepts {subject.user.path}: {cause}"
    return subject.finding("client", "note", message)
