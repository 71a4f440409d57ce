"""Work that needs another account: reaching `run_as`, and installing packages as root."""

from collections.abc import Iterator

from fleet.host.dialogue import Answer, Call, remote_program
from fleet.host.facts import Machine
from fleet.host.outcome import Finding
from fleet.host.visit import Visit
from fleet.ssh.shell import Unreachable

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


def enter_account(visit: Visit) -> None:
    account = visit.host.run_as
    if account is None:
        return
    refusal = visit.dialogue.enter(account)
    if refusal and _password_would_help(refusal) and visit.job.sudo_password is not None:
        refusal = visit.dialogue.enter(account, visit.job.sudo_password)
    if refusal:
        cause, fix = _why_refused(refusal)
        raise Unreachable(f"cannot act as {account}: {cause}", fix or f"log in as {account}, without run_as")


def install_jq(visit: Visit, packages: list[str]) -> Answer:
    """Try to, as the login user, whose sudo rules count. Whether it worked is for a new look to tell."""
    arguments = (remote_program("packages.sh"), " ".join(packages))
    if visit.host.run_as:
        visit.dialogue.leave()
    with visit.deadline.own_time(INSTALL_SECONDS):
        answer = visit.dialogue.ask_one(Call("install_jq", *arguments))
        if _password_would_help(answer) and visit.job.sudo_password:
            answer = visit.dialogue.ask_one(Call("install_jq", *arguments, visit.job.sudo_password))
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
        return _why_refused(answer)
    return f"{answer['manager']} said: {_last_line(answer['output']) or 'nothing'}", ""


def _password_would_help(refusal: Answer) -> bool:
    # No wording is matched, since sudo and sudo-rs differ: asking is harmless where it does not help.
    return "refusal" in refusal and "sudo" in refusal.all("refused_by")


def _why_refused(answer: Answer) -> tuple[str, str]:
    complaint = answer["refusal"] or answer["complaint"] or answer["output"]
    if "wrong_password" in answer or "incorrect password" in complaint:
        return "sudo refused the password", "try --ask-sudo-pass again with the login user's password"
    if "refusal" in answer and "refused_by" not in answer:
        return "the host has neither sudo nor doas", ""
    if "must have a tty" in complaint:
        return "sudo wants a terminal (requiretty)", "add `Defaults:USER !requiretty` to sudoers"
    if _password_would_help(answer) and ("password" in complaint or "authentication" in complaint):
        return "sudo wants a password", "add --ask-sudo-pass"
    return _last_line(complaint) or "its shell ended at once", ""


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2][:300]
