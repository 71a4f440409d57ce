"""Installing jq and bash with the host's package manager."""

from collections.abc import Iterator

from fleet.host.dialogue import Answer, Call, remote_program
from fleet.host.files.facts import Machine
from fleet.host.outcome import Finding
from fleet.host.privilege import enter_account, last_line, password_would_help, why_refused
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
    arguments = (remote_program("packages.sh"), " ".join(packages))
    if visit.host.run_as:
        visit.dialogue.leave()
    with visit.deadline.own_time(INSTALL_SECONDS):
        answer = visit.dialogue.ask_one(Call("install_programs", *arguments))
        if password_would_help(answer) and visit.job.sudo_password:
            answer = visit.dialogue.ask_one(Call("install_programs", *arguments, visit.job.sudo_password))
    enter_account(visit)
    return answer


def missing_programs(visit: Visit, machine: Machine, attempt: Answer | None = None) -> Iterator[Finding]:
    """An error for each; `attempt` is the install that failed to bring them."""
    for name in machine.missing_programs:
        message = f"{name} is not installed, so {_CONSEQUENCES[name]}"
        if attempt is None and visit.host.install_jq:
            yield Finding(name, "error", message, f"{visit.suggest('deploy')} installs it")
            continue
        answer = attempt or visit.dialogue.ask_one(Call("name_package_manager"))
        cause, fix = _why_not_installed(answer) if attempt else ("install_jq is false", "")
        hint = f"install {name} on the host"
        if command := _INSTALL_COMMANDS.get(answer["manager"]):
            hint = f"run on the host{'' if answer['manager'] == 'brew' else ', as root'}: {command} {name}"
        yield Finding(name, "error", f"{message}; {cause}", f"{fix}, or {hint}" if fix else hint)


def _why_not_installed(answer: Answer) -> tuple[str, str]:
    if "manager" not in answer:
        return "the host has no package manager that fleet knows", ""
    if "refusal" in answer or "incorrect password" in answer["output"]:
        return why_refused(answer)
    return f"{answer['manager']} said: {last_line(answer['output']) or 'nothing'}", ""
