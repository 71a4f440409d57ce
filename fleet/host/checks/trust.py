"""Whether the client is allowed to run the line in a project."""

from collections.abc import Iterator
from functools import partial

from fleet.host.checks.check import Question, Subject
from fleet.host.outcome import Finding
from fleet.host.remote.dialogue import Answer, Call


def ask_about_trust(subject: Subject) -> Iterator[Question]:
    machine, trust_file = subject.facts.machine, subject.installation.trust_file
    for project in subject.visit.host.projects if "jq" in machine.programs else ():
        call = Call("observe_trust", machine.expand(trust_file), machine.expand(project.path))
        yield Question(call, partial(_judge, subject))


def _judge(subject: Subject, answer: Answer) -> Iterator[Finding]:
    agent, machine, trust_file = subject.agent, subject.facts.machine, subject.installation.trust_file
    if "absent" in answer:
        message = f"the project {machine.shorten(answer['absent'])} is not a directory on this host"
        yield Finding("trust", "note", message, "if it should be, check its path in the inventory")
    # Trust in the home directory is never saved: the client asks each time.
    if not agent.asks_for_trust or "directory" not in answer or machine.shorten(answer["directory"]) == "~":
        return
    directory = machine.shorten(answer["directory"])
    if "unreadable" in answer:
        message = f"{trust_file} cannot be read as JSON, so trust in {directory} was not checked"
        yield subject.finding("trust", "warning", message, f"start {agent.name} there and see what it says")
        return
    trusted = [path.rstrip("/") for path in answer["trusted"].splitlines()]
    until = agent.repositories_inherit_trust_until
    inherits = until is None or subject.is_before(until)
    if "repository" in answer and not inherits:
        trusted = [
            path
            for path in trusted
            if f"{path}/".startswith(f"{answer['repository']}/") or path == answer.get("main_worktree")
        ]
    if not trusted:
        message = f"{directory} is not trusted in {trust_file}, so the line does not run there yet"
        hint = f"start {agent.name} in that directory and accept its trust dialog"
        yield subject.finding("trust", "warning", message, hint)
