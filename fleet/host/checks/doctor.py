"""Let the installed client judge the user's settings, since it skips a file that its schema rejects."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import repeat
from typing import Any

from fleet.host.checks.scratch_home import why_not_started
from fleet.host.checks.sources import Managed
from fleet.host.checks.verdict import Question
from fleet.host.facts.facts import Facts, Installation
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
_ONLY_THAT_PART = re.compile(r"\b(ignored|skipped|removed)\b")
_RUNS_A_PROGRAM = re.compile(r"command|.*(Helper|Refresh|Export)")


def check_common_settings(installation: Installation) -> Iterator[Finding]:
    file = installation.status_line
    for path, (wanted, words) in COMMON_SETTINGS.items() if installation.agent.judges_settings_since else ():
        parent, _, key = path.rpartition(".")
        values = file.settings.get(parent) if parent else file.settings
        if isinstance(values, dict) and key in values and not isinstance(values[key], wanted):
            message = f"{path} in {file.path} must be {words}, so the client skips the whole file"
            yield Finding("settings", "error", message, "mend it there", file.agent)


def ask_the_doctor(installation: Installation, managed: Managed, facts: Facts) -> Question | Finding:
    """The question, or a note that says why it cannot be asked."""
    agent, client = installation.agent, facts.clients.get(installation.agent.name)
    since = agent.judges_settings_since
    if client is None:
        return _not_asked(installation, "it is not installed")
    if since is None:
        return _not_asked(installation, "no way to ask it is known")
    if client.version is None or client.is_older_than(since):
        return _not_asked(installation, f"that needs {since} or newer")
    if cause := why_not_started(agent, managed):
        return _not_asked(installation, cause)
    values = installation.status_line.settings
    if values.get(_TELLTALE_KEY, "latest") == "latest":
        values = values | {_TELLTALE_KEY: _TELLTALE_VALUE}
    copy = json.dumps(_disarmed(values))
    call = Call("ask_doctor", DOCTOR_SECONDS, client.program, agent.config_variable, copy)
    return Question(call, partial(_judge, installation))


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


def _judge(installation: Installation, answer: Answer) -> Iterator[Finding]:
    agent, path = installation.agent, installation.status_line.path
    complaints = [(key, text) for key, text in _COMPLAINT.findall(answer["output"])]
    loaded = bool(_TELLTALE_SHOWN.search(answer["output"]))
    fatal = [] if loaded else [each for each in complaints if not _ONLY_THAT_PART.search(each[1])]
    hint = f"mend it there; `{agent.name} doctor` on the host says more"
    for key, text in (fatal or complaints)[:MOST_COMPLAINTS]:
        place = f"{key} in {path}" if key else path
        if fatal:
            message = f"{agent.title} rejects {place}, so it skips the whole file: {_without_values(text)}"
        else:
            message = f"{agent.title} ignores {place}: {_without_values(text)}"
        yield Finding("settings", "error" if fatal else "warning", message, hint, agent.name)
    if not (loaded or fatal):
        yield _not_asked(installation, answer["obstacle"] or f"`{agent.name} doctor` gave no verdict")


def _without_values(complaint: str) -> str:
    """What it quotes from the file may be a secret; a list of the allowed values is not."""
    if "Expected one of" not in complaint:
        complaint = re.sub(r'".*"', '"…"', complaint).partition(". ")[0]
    return complaint.partition(" — ")[0][:200]


def _not_asked(installation: Installation, cause: str) -> Finding:
    agent = installation.agent
    message = f"{agent.title} could not be asked whether it accepts {installation.status_line.path}: {cause}"
    return Finding("client", "note", message, agent=agent.name)
