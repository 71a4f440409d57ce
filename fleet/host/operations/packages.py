"""Installing jq and bash with the host's package manager."""

import re
from collections.abc import Iterator

from fleet.host.facts.facts import Machine
from fleet.host.operations.privilege import (
    enter_account,
    last_line,
    password_was_wrong,
    try_sudo,
    why_refused,
)
from fleet.host.outcome import Finding
from fleet.host.remote.dialogue import Answer, Call
from fleet.host.remote.library import remote_program
from fleet.host.visit import Visit

INSTALL_SECONDS = 900

_INSTALL_COMMANDS = {
    "apt-get": "apt-get update && apt-get install",
    "dnf": "dnf install",
    "yum": "yum install",
    "apk": "apk add",
    "pacman": "pacman -S",
    "zypper": "zypper install",
    "brew": "brew install",
    "pkg": "pkg install",
}
_CONSEQUENCES = {"bash": "the script cannot run", "jq": "the line shows only host, directory and branch"}


def install_programs(visit: Visit, packages: list[str]) -> Answer:
    """Install them as the login user, whose sudo rules apply. The caller observes again for the result."""

    def install(*password: str) -> Answer:
        program = remote_program("packages.sh")
        return visit.dialogue.ask_one(Call("install_programs", program, " ".join(packages), *password))

    if visit.host.run_as:
        visit.dialogue.leave()
    with visit.deadline.own_time(INSTALL_SECONDS):
        answer = try_sudo(visit, install)
    enter_account(visit)
    return answer


def missing_programs(visit: Visit, machine: Machine, attempt: Answer | None = None) -> Iterator[Finding]:
    """An error for each; `attempt` is the install that failed to bring them."""
    for name in machine.missing_programs:
        obstacle, hint = remedy_for(visit, name, attempt)
        message = f"{name} is not installed, so {_CONSEQUENCES[name]}"
        yield Finding(name, "error", f"{message}; {obstacle}" if obstacle else message, hint)


def remedy_for(visit: Visit, name: str, attempt: Answer | None = None) -> tuple[str, str]:
    """Why a deploy does not install it, which is empty if it does, and the hint."""
    answer = attempt or visit.dialogue.ask_one(Call("name_package_manager"))
    if "manager" not in answer:
        return "the host has no package manager that fleet knows", f"install {name} on the host"
    if attempt:
        return _why_not_installed(attempt, name)
    if not visit.host.install_jq:
        return "install_jq is false", _by_hand(answer["manager"], name)
    return "", f"{visit.suggest('deploy')} installs it"


def _why_not_installed(attempt: Answer, name: str) -> tuple[str, str]:
    manager, output = attempt["manager"], attempt["output"]
    by_hand = _by_hand(manager, name)
    if "refusal" in attempt or password_was_wrong(attempt):
        cause, fix = why_refused(attempt)
        return cause, f"{fix}, or {by_hand}" if fix else by_hand
    if manager != "pacman":
        return f"{manager} said: {last_line(output) or 'nothing'}", by_hand
    if "unable to lock database" in output:
        fix = "if no package manager is running on the host, remove /var/lib/pacman/db.lck and deploy again"
        return "pacman's database is locked", fix
    if re.search(r"failed retrieving file .*(error: 404|open file)", output):
        cause = "pacman's package lists are older than its mirror, and refreshing them means a full upgrade"
        return cause, f"run on the host, as root: pacman -Syu {name}"
    # Its last line only says that errors occurred.
    errors = re.findall(r"^error: .*", output, re.MULTILINE)
    return f"pacman said: {last_line(errors[0] if errors else output) or 'nothing'}", by_hand


def _by_hand(manager: str, name: str) -> str:
    return f"run on the host{'' if manager == 'brew' else ', as root'}: {_INSTALL_COMMANDS[manager]} {name}"
