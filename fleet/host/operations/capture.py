"""`fleet capture`: have the script pass on the next payload that a client gives it."""

import json

from fleet.host.operations.shared import learn_facts
from fleet.host.outcome import Failed, Finding, Outcome
from fleet.host.planning.transaction import write_failure
from fleet.host.remote.dialogue import Call
from fleet.host.visit import Visit


def capture(visit: Visit, outcome: Outcome) -> None:
    facts = learn_facts(visit, outcome)
    if not facts.state:
        raise Failed(Finding("script", "error", "never deployed", f"run {visit.suggest('deploy')}"))
    seconds = visit.job.wait_seconds
    with visit.deadline.own_time(seconds + visit.deadline.seconds):
        answer = visit.dialogue.ask_one(Call("capture_payload", seconds))
    if "cannot_write" in answer:
        raise Failed(write_failure(answer, facts.machine))
    if "busy" in answer:
        raise _failed("another capture is waiting on this host", "try again after it")
    if "payload" not in answer:
        verify = visit.suggest("verify")
        hint = f"send a message in a client there while capture waits; if its line is blank, run {verify}"
        raise _failed(f"no client ran the status line within {seconds} s", hint)
    try:
        outcome.payload = json.loads(answer["payload"])
    except (ValueError, RecursionError):
        raise _failed("the script was run with input that is not JSON", "try again") from None


def _failed(message: str, hint: str) -> Failed:
    return Failed(Finding("live", "error", message, hint))
