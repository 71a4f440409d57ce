"""Whether the client is allowed to run the line in a project."""

from collections.abc import Iterator
from functools import partial

from fleet.host.checks.verdict import Question
from fleet.host.facts.facts import Client, Facts, Installation, Machine
from fleet.host.outcome import Finding
from fleet.host.remote.dialogue import Answer, Call
from fleet.inventory.model import Host


def ask_about_trust(host: Host, installation: Installation, facts: Facts) -> Iterator[Question]:
    machine, client = facts.machine, facts.clients.get(installation.agent.name)
    for project in host.projects if "jq" in machine.programs else ():
        call = Call("observe_trust", machine.expand(installation.trust_file), machine.expand(project.path))
        yield Question(call, partial(_judge, installation, client, machine))


def _judge(
    installation: Installation, client: Client | None, machine: Machine, answer: Answer
) -> Iterator[Finding]:
    agent = installation.agent
    if "absent" in answer:
        message = f"the project {machine.shorten(answer['absent'])} is not a directory on this host"
        yield Finding("trust", "note", message, "if it should be, check its path in the inventory")
    # Trust in the home directory is never saved: the client asks each time.
    if not agent.asks_for_trust or "directory" not in answer or machine.shorten(answer["directory"]) == "~":
        return
    directory = machine.shorten(answer["directory"])
    if "unreadable" in answer:
        message = f"{installation.trust_file} cannot be read as JSON, so trust in {directory} was not checked"
        yield Finding(
            "trust", "warning", message, f"start {agent.name} there and see what it says", agent.name
        )
        return
    trusted = [path.rstrip("/") for path in answer["trusted"].splitlines()]
    until = agent.repositories_inherit_trust_until
    inherits = until is None or (client and client.is_older_than(until))
    if "repository" in answer and not inherits:
        trusted = [
            path
            for path in trusted
            if f"{path}/".startswith(f"{answer['repository']}/") or path == answer.get("main_worktree")
        ]
    if not trusted:
        message = (
            f"{directory} is not trusted in {installation.trust_file}, so the line does not run there yet"
        )
        hint = f"start {agent.name} in that directory and accept its trust dialog"
        yield Finding("trust", "warning", message, hint, agent.name)
